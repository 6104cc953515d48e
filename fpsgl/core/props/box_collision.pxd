# A box against a triangle or a box. The separating axis test picks a normal, and clipping finds the points.
#
# A mesh does not say which of its edges are seams, so three rules keep a box from catching on them. A triangle pushes
# along its own normal unless the box is well through its plane. Edges give the normal only when no face can. And what
# only grazes the rim of the box's face is no contact.

from fpsgl.core.common cimport (Basis, INFINITY, Vec3, absolute, add, along, component, cross, dot, fabs, highest, into,
                                lowest, negated, out_of, scaled, sqrt, sub, vec3)
from fpsgl.core.geometry cimport SPECK_AREA_SQUARED, TOUCHING_AXIS, Triangle, face_normal
from fpsgl.core.props.contact_points cimport CollisionPair, Polygon, clip_to_face, main_axis, may_close, unit_axis
from fpsgl.core.props.rigid_body cimport box_extent

cdef extern from *:
    const double FACE_BIAS "0.1"  # of the slop; a later axis must be this much better, so that choices do not flicker
    const double CROSSING_SINE_SQUARED "1e-6"  # edges that are nearer parallel give no axis

ctypedef struct SeparatingAxis:  # an axis along which the box could be freed
    Vec3 normal
    double gap


cdef inline void try_axis(SeparatingAxis* best, Vec3 axis, double extent, double low, double high,
                          double bias) noexcept nogil:
    """Along the axis, the box reaches `extent` each way, and the other thing spans from `low` to `high`."""
    cdef double gap = max(low, -high) - extent
    if gap > best.gap + bias:
        best.normal, best.gap = negated(axis) if low > -high else axis, gap


cdef inline bint find_edge_axis(int axis, Vec3 edge, Vec3* across) noexcept nogil:
    across[0] = cross(unit_axis(axis), edge)
    cdef double squared = dot(across[0], across[0])
    if squared <= CROSSING_SINE_SQUARED * dot(edge, edge) + SPECK_AREA_SQUARED:
        return False
    across[0] = scaled(across[0], 1 / sqrt(squared))
    return True


cdef inline void try_triangle(SeparatingAxis* best, Vec3 half, Vec3 axis, const Triangle* triangle,
                              double bias) noexcept nogil:
    cdef double a = dot(axis, triangle.a), b = dot(axis, triangle.b), c = dot(axis, triangle.c)
    try_axis(best, axis, box_extent(half, axis), min(a, b, c), max(a, b, c), bias)


cdef inline SeparatingAxis best_face_axis(Vec3 half, Vec3 low, Vec3 high) noexcept nogil:
    """Of the box's own three, against a thing with these bounds."""
    cdef SeparatingAxis best = SeparatingAxis(vec3(0, 1, 0), -INFINITY)
    try_axis(&best, unit_axis(0), half.x, low.x, high.x, 0)
    try_axis(&best, unit_axis(1), half.y, low.y, high.y, 0)
    try_axis(&best, unit_axis(2), half.z, low.z, high.z, 0)
    return best


cdef inline void collide_box_triangle(const CollisionPair* pair, Vec3 half, const Triangle* triangle) noexcept nogil:
    cdef SeparatingAxis face, best = best_face_axis(half, lowest(lowest(triangle.a, triangle.b), triangle.c),
                                                    highest(highest(triangle.a, triangle.b), triangle.c))
    cdef Polygon polygon
    cdef Vec3 across
    cdef int axis, edge
    if not may_close(pair, best.normal, best.gap):
        return
    face.normal = face_normal(triangle)
    cdef double height = -dot(face.normal, triangle.a)
    if (height if fabs(height) > TOUCHING_AXIS else out_of(pair.axes, face.normal).y) < 0:
        face.normal = negated(face.normal)
    face.gap = fabs(height) - box_extent(half, face.normal) if dot(face.normal, face.normal) else -INFINITY
    if not may_close(pair, face.normal, face.gap):
        return
    polygon.count, polygon.corners[0], polygon.corners[1], polygon.corners[2] = 3, triangle.a, triangle.b, triangle.c
    if max(face.gap, best.gap) < -pair.slop:
        for edge in range(3):
            for axis in range(3):
                if find_edge_axis(axis, sub(polygon.corners[(edge + 1) % 3], polygon.corners[edge]), &across):
                    try_triangle(&best, half, across, triangle, FACE_BIAS * pair.slop)
    if face.gap >= 2 * min(best.gap, 0.0) - pair.slop:
        best = face
    if may_close(pair, best.normal, best.gap):
        clip_to_face(pair, half, best.normal, &polygon, 0)


cdef inline void try_box(SeparatingAxis* best, Vec3 half, Vec3 axis, Vec3 centre, const Basis* spokes,
                         double bias) noexcept nogil:
    cdef double middle = dot(axis, centre), extent = box_extent(vec3(1, 1, 1), into(spokes, axis))
    try_axis(best, axis, box_extent(half, axis), middle - extent, middle + extent, bias)


cdef inline void collide_boxes(const CollisionPair* pair, Vec3 half, Vec3 centre, const Basis* axes,
                               Vec3 size) noexcept nogil:
    """The other box has these axes, and `size` is half of its own."""
    cdef Basis spokes = Basis(scaled(axes.x, size.x), scaled(axes.y, size.y), scaled(axes.z, size.z))
    cdef Vec3 extents = add(add(absolute(spokes.x), absolute(spokes.y)), absolute(spokes.z)), across
    cdef SeparatingAxis best = best_face_axis(half, sub(centre, extents), add(centre, extents))
    cdef const Vec3* edges = &axes.x
    cdef Polygon polygon
    cdef double bias = FACE_BIAS * pair.slop, middle
    cdef int axis, edge, i
    for axis in range(3):
        middle = dot(edges[axis], centre)
        try_axis(&best, edges[axis], box_extent(half, edges[axis]) + component(size, axis), middle, middle, bias)
    if best.gap < -pair.slop:
        for edge in range(3):
            for axis in range(3):
                if find_edge_axis(axis, edges[edge], &across):
                    try_box(&best, half, across, centre, &spokes, 2 * bias)
    if not may_close(pair, best.normal, best.gap):
        return
    across = into(axes, best.normal)
    axis, polygon.count, edges = main_axis(across), 4, &spokes.x
    centre = along(centre, edges[axis], 1 if component(across, axis) > 0 else -1)
    for i in range(4):
        polygon.corners[i] = along(along(centre, edges[(axis + 1) % 3], 1 if i < 2 else -1), edges[(axis + 2) % 3],
                                   1 if 0 < i < 3 else -1)
    clip_to_face(pair, half, best.normal, &polygon, 0)

# Where a prop touches one thing: a triangle, a box, or a sphere or capsule. Each test works in the axes of a box, about
# its centre, and lists spots.
#
# A mesh does not say which of its edges are seams, so three rules keep a box from catching on them. A triangle pushes
# along its own normal unless the box is well through its plane. Edges give the normal only when no face can. And what
# only grazes the rim of the box's face is no contact.

cdef const double FACE_BIAS = 0.1  # of the graze; a later axis must be this much better, so that choices do not flicker
cdef const double FLAT_ON = 0.1  # a normal with less than this along a box's axis meets that side's rim squarely
cdef const double CROSSING_SINE_SQUARED = 1e-6  # edges that are nearer parallel give no axis

cdef enum:
    MAX_CORNERS = 16  # a quadrilateral clipped four times has 8; with rounding, a clip can double them
    MAX_KEPT_SPOTS = 32
    AXIS_BISECTIONS = 30

ctypedef struct Spot:
    Vec3 arm  # from the prop's centre, in the world's axes
    Vec3 normal  # towards the prop
    double gap
    int32_t slot  # of the other thing

ctypedef struct Spots:
    Spot* items
    int32_t count
    int32_t capacity
    bint out_of_memory
    int kept_count
    Spot kept[MAX_KEPT_SPOTS]

ctypedef struct Meeting:  # of a prop and another thing
    Spots* spots
    int32_t slot
    const Basis* axes  # of the test,
    Vec3 origin  # and its origin from the prop's centre
    double side  # -1 where the box of the test is the other thing
    Vec3 motion  # of that box relative to what it meets, in its own axes
    double margin
    double graze

ctypedef struct Parting:  # an axis along which the box could be freed
    Vec3 normal
    double gap

ctypedef struct Polygon:
    int count
    Vec3 corners[MAX_CORNERS]


cdef inline bint may_close(const Meeting* meeting, Vec3 normal, double gap) noexcept nogil:
    return gap <= meeting.margin + max(-dot(meeting.motion, normal), 0.0)


cdef inline void add_spot(const Meeting* meeting, Vec3 point, Vec3 normal, double gap) noexcept nogil:
    cdef Spots* spots = meeting.spots
    if not may_close(meeting, normal, gap):
        return
    if spots.count == spots.capacity and not reserve(<void**>&spots.items, &spots.capacity, spots.count + 1,
                                                     sizeof(Spot)):
        spots.out_of_memory = True
        return
    spots.items[spots.count] = Spot(add(meeting.origin, out_of(meeting.axes, point)),
                                    scaled(out_of(meeting.axes, normal), meeting.side), gap, meeting.slot)
    spots.count += 1


cdef inline Vec3 unit_axis(int axis) noexcept nogil:
    return vec3(axis == 0, axis == 1, axis == 2)


cdef inline int main_axis(Vec3 v) noexcept nogil:
    v = absolute(v)
    return 0 if v.x >= max(v.y, v.z) else 1 if v.y >= v.z else 2


cdef inline Vec3 cycled(Vec3 v, int last) noexcept nogil:
    """With the axis `last` as z. Cycling by 1 - last, modulo 3, undoes it."""
    return vec3(v.y, v.z, v.x) if last == 0 else vec3(v.z, v.x, v.y) if last == 1 else v


cdef inline void clip_polygon(const Polygon* whole, int axis, double sign, double limit, Polygon* kept) noexcept nogil:
    """Keeps the part where `sign` times the coordinate is at most `limit`."""
    cdef const Vec3* end = &whole.corners[max(whole.count - 1, 0)]
    cdef const Vec3* start
    cdef double before, after = sign * component(end[0], axis) - limit
    cdef int i, count = 0
    for i in range(min(whole.count, MAX_CORNERS // 2)):
        start, before = end, after
        end = &whole.corners[i]
        after = sign * component(end[0], axis) - limit
        if (before > 0) != (after > 0):
            kept.corners[count] = along(start[0], sub(end[0], start[0]), before / (before - after))
            count += 1
        kept.corners[count] = end[0]
        count += after <= 0
    kept.count = count


cdef inline Box polygon_bounds(const Polygon* polygon) noexcept nogil:
    cdef Box box = Box(vec3(INFINITY, INFINITY, INFINITY), vec3(-INFINITY, -INFINITY, -INFINITY))
    cdef int i
    for i in range(polygon.count):
        box = box_union(box, Box(polygon.corners[i], polygon.corners[i]))
    return box


cdef void press_polygon(const Meeting* meeting, Vec3 half, Vec3 normal, Polygon* polygon, double radius) noexcept nogil:
    """Lists the part of a polygon that the box's leading face covers, seen along `normal`. Each corner becomes its
    place (x, y) on that face and its distance z from it; all three are linear, so they survive clipping."""
    cdef int i, axis = main_axis(normal)
    cdef Vec3 slant = cycled(normal, axis), size = cycled(half, axis), corner
    cdef double level = -size.z if slant.z > 0 else size.z, distance
    cdef Polygon room
    cdef Polygon* spare = &room
    for i in range(polygon.count):
        corner = cycled(polygon.corners[i], axis)
        distance = (level - corner.z) / slant.z
        polygon.corners[i] = vec3(corner.x + slant.x * distance, corner.y + slant.y * distance, distance)
    cdef Box span = polygon_bounds(polygon)
    for i in range(4):
        if component(span.high if i < 2 else negated(span.low), i & 1) > component(size, i & 1):
            clip_polygon(polygon, i & 1, 1 if i < 2 else -1, component(size, i & 1), spare)
            polygon, spare = spare, polygon
    span = polygon_bounds(polygon)
    if (fabs(slant.x) < FLAT_ON and max(span.low.x, -span.high.x) > size.x - meeting.graze
            or fabs(slant.y) < FLAT_ON and max(span.low.y, -span.high.y) > size.y - meeting.graze):
        return
    for i in range(polygon.count):
        corner = polygon.corners[i]
        add_spot(meeting, cycled(vec3(corner.x, corner.y, level), (4 - axis) % 3), normal, corner.z - radius)


cdef inline void try_parting(Parting* best, Vec3 half, Vec3 axis, double low, double high, double bias) noexcept nogil:
    """The other thing spans from `low` to `high` along the axis."""
    cdef double gap = max(low, -high) - box_extent(half, axis)
    if gap > best.gap + bias:
        best.normal, best.gap = negated(axis) if low > -high else axis, gap


cdef inline bint find_edge_axis(int axis, Vec3 edge, Vec3* across) noexcept nogil:
    across[0] = cross(unit_axis(axis), edge)
    cdef double squared = dot(across[0], across[0])
    if squared <= CROSSING_SINE_SQUARED * dot(edge, edge) + SPECK_AREA_SQUARED:
        return False
    across[0] = scaled(across[0], 1 / sqrt(squared))
    return True


cdef inline void try_triangle(Parting* best, Vec3 half, Vec3 axis, const Triangle* triangle,
                              double bias) noexcept nogil:
    cdef double a = dot(axis, triangle.a), b = dot(axis, triangle.b), c = dot(axis, triangle.c)
    try_parting(best, half, axis, min(a, b, c), max(a, b, c), bias)


cdef void box_meets_triangle(const Meeting* meeting, Vec3 half, const Triangle* triangle) noexcept nogil:
    cdef Parting face, best = Parting(vec3(0, 1, 0), -INFINITY)
    cdef Polygon polygon
    cdef Vec3 across
    cdef int axis, edge
    for axis in range(3):
        try_triangle(&best, half, unit_axis(axis), triangle, 0)
    if not may_close(meeting, best.normal, best.gap):
        return
    face.normal = face_normal(triangle)
    cdef double height = -dot(face.normal, triangle.a)
    if (height if fabs(height) > TOUCHING_AXIS else out_of(meeting.axes, face.normal).y) < 0:
        face.normal = negated(face.normal)
    face.gap = fabs(height) - box_extent(half, face.normal) if dot(face.normal, face.normal) else -INFINITY
    if not may_close(meeting, face.normal, face.gap):
        return
    polygon.count, polygon.corners[0], polygon.corners[1], polygon.corners[2] = 3, triangle.a, triangle.b, triangle.c
    if max(face.gap, best.gap) < -meeting.graze:
        for edge in range(3):
            for axis in range(3):
                if find_edge_axis(axis, sub(polygon.corners[(edge + 1) % 3], polygon.corners[edge]), &across):
                    try_triangle(&best, half, across, triangle, FACE_BIAS * meeting.graze)
    if face.gap >= 2 * min(best.gap, 0.0) - meeting.graze:
        best = face
    if may_close(meeting, best.normal, best.gap):
        press_polygon(meeting, half, best.normal, &polygon, 0)


cdef inline void try_box(Parting* best, Vec3 half, Vec3 axis, Vec3 centre, const Basis* spokes,
                         double bias) noexcept nogil:
    cdef double middle = dot(axis, centre), extent = box_extent(vec3(1, 1, 1), into(spokes, axis))
    try_parting(best, half, axis, middle - extent, middle + extent, bias)


cdef void box_meets_box(const Meeting* meeting, Vec3 half, Vec3 centre, const Basis* axes, Vec3 size) noexcept nogil:
    """The other box has these axes, and `size` is half of its own."""
    cdef Basis spokes = Basis(scaled(axes.x, size.x), scaled(axes.y, size.y), scaled(axes.z, size.z))
    cdef Parting best = Parting(vec3(0, 1, 0), -INFINITY)
    cdef Polygon polygon
    cdef Vec3 across
    cdef double bias = FACE_BIAS * meeting.graze
    cdef int axis, edge, i
    for axis in range(3):
        try_box(&best, half, unit_axis(axis), centre, &spokes, 0)
    for axis in range(3):
        try_box(&best, half, out_of(axes, unit_axis(axis)), centre, &spokes, bias)
    if best.gap < -meeting.graze:
        for edge in range(3):
            for axis in range(3):
                if find_edge_axis(axis, out_of(axes, unit_axis(edge)), &across):
                    try_box(&best, half, across, centre, &spokes, 2 * bias)
    if not may_close(meeting, best.normal, best.gap):
        return
    across = into(axes, best.normal)
    axis, polygon.count = main_axis(across), 4
    for i in range(4):
        polygon.corners[i] = add(centre, out_of(&spokes, cycled(
            vec3(1 if i < 2 else -1, 1 if 0 < i < 3 else -1, 1 if component(across, axis) > 0 else -1),
            (4 - axis) % 3)))
    press_polygon(meeting, half, best.normal, &polygon, 0)


cdef inline Vec3 way_into_box(Vec3 half, Vec3 point) noexcept nogil:
    return sub(lowest(highest(point, negated(half)), half), point)


cdef inline Vec3 nearest_on_segment(Vec3 start, Vec3 axis, Vec3 point) noexcept nogil:
    cdef double squared = dot(axis, axis)
    return along(start, axis, clamp(dot(sub(point, start), axis) / squared, 0, 1)) if squared else start


cdef Parting box_meets_sphere(const Meeting* meeting, Vec3 half, Vec3 centre, double radius,
                              const Triangle* whole) noexcept nogil:
    """The sphere is part of a capsule whose axis is `whole`. If it is deep inside, all of that must leave."""
    cdef Vec3 offset = way_into_box(half, centre)
    cdef Parting best = Parting(unit_or(offset, offset), length(offset))
    cdef int axis
    if best.gap <= TOUCHING_AXIS:
        best.gap = -INFINITY
        for axis in range(3):
            try_triangle(&best, half, unit_axis(axis), whole, 0)
    add_spot(meeting, add(centre, offset), best.normal, best.gap - radius)
    return best


cdef void box_meets_round(const Meeting* meeting, Vec3 half, Vec3 start, Vec3 axis, double radius) noexcept nogil:
    """A capsule from `start` along `axis`, which is zero for a sphere. Distance from a box is convex along it."""
    cdef Triangle segment = Triangle(start, start, add(start, axis))
    cdef Polygon polygon
    cdef Vec3 corner, offset
    cdef bint is_long = dot(axis, axis) > 0
    cdef double t = 0.5, stride = 0.25
    cdef int i
    for i in range(AXIS_BISECTIONS if is_long else 0):
        t += stride if dot(way_into_box(half, along(start, axis, t)), axis) > 0 else -stride
        stride /= 2
    cdef Parting best = box_meets_sphere(meeting, half, along(start, axis, t), radius, &segment)
    if not is_long or best.gap <= 0:
        return
    # The box may turn about that spot, and bring its face or a corner against the capsule's side.
    polygon.count, polygon.corners[0], polygon.corners[1] = 2, segment.a, segment.c
    press_polygon(meeting, half, best.normal, &polygon, radius)
    for i in range(8):
        corner = vec3(half.x if i & 1 else -half.x, half.y if i & 2 else -half.y, half.z if i & 4 else -half.z)
        offset = sub(corner, nearest_on_segment(start, axis, corner))
        add_spot(meeting, corner, unit_or(offset, best.normal), length(offset) - radius)


cdef void ball_meets_triangle(const Meeting* meeting, double radius, const Triangle* triangle) noexcept nogil:
    cdef Closest closest
    closest_to_axis(triangle, face_normal(triangle), vec3(0, 0, 0), 0, &closest)
    if closest.separation <= TOUCHING_AXIS and out_of(meeting.axes, closest.normal).y < 0:
        closest.normal = negated(closest.normal)
    add_spot(meeting, closest.point, closest.normal, closest.separation - radius)


cdef void ball_meets_round(const Meeting* meeting, double radius, Vec3 start, Vec3 axis, double other) noexcept nogil:
    cdef Vec3 nearest = nearest_on_segment(start, axis, vec3(0, 0, 0))
    cdef double distance = length(nearest)
    cdef Vec3 normal = scaled(nearest, -1 / distance) if distance > TOUCHING_AXIS else vec3(1, 0, 0)
    add_spot(meeting, scaled(normal, -radius), normal, distance - radius - other)

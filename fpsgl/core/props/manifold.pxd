# Choosing, from the many points where a prop touches things, the few that hold it as well as all would.

from fpsgl.core.common cimport INFINITY, Vec3, along, cross, dot, fabs, int32_t, negated, sub, unit_or, vec3
from fpsgl.core.props.constraints cimport SolverBody
from fpsgl.core.props.contact_points cimport ContactPoint, ContactPoints, MAX_KEPT_POINTS
from fpsgl.core.props.rigid_body cimport CachedContact, RigidBody

cdef extern from *:
    const double SAME_PATCH_COSINE "0.95"
    const double TOUCHING_BAND "0.5"  # of the slop: points this near to a patch's deepest bear load with it
    const double FLUSH "0.05"  # of the slop: a smaller difference is rounding

cdef enum:
    MAX_PATCHES = 6
    FEW_POINTS = 6  # are cheaper to solve than to thin


cdef inline bint is_alike(const ContactPoint* a, const ContactPoint* b) noexcept nogil:
    return a.slot == b.slot and dot(a.normal, b.normal) > SAME_PATCH_COSINE


cdef inline int32_t deepest_point(const ContactPoint* points, int32_t count) noexcept nogil:
    cdef int32_t i, best = 0
    for i in range(1, count):
        if points[i].gap < points[best].gap:
            best = i
    return best


cdef inline int32_t furthest_point(const ContactPoint* points, int32_t count, Vec3 start,
                                   Vec3 direction) noexcept nogil:
    """The furthest along the direction, or if that is zero from the start."""
    cdef bint is_radial = dot(direction, direction) == 0
    cdef double distance, furthest = -INFINITY
    cdef Vec3 offset
    cdef int32_t i, best = 0
    for i in range(count):
        offset = sub(points[i].arm, start)
        distance = dot(offset, offset if is_radial else direction)
        if distance > furthest:
            furthest, best = distance, i
    return best


cdef inline void keep_point(ContactPoints* points, ContactPoint point, double slop) noexcept nogil:
    """Unless one like it is kept already."""
    cdef Vec3 offset
    cdef int32_t i
    for i in range(points.kept_count):
        offset = sub(points.kept[i].arm, point.arm)
        if dot(offset, offset) < slop * slop and is_alike(&points.kept[i], &point):
            if point.gap < points.kept[i].gap:
                points.kept[i] = point
            return
    if points.kept_count < MAX_KEPT_POINTS:
        points.kept[points.kept_count] = point
        points.kept_count += 1


cdef inline void keep_outline(ContactPoints* points, const ContactPoint* patch, int32_t count,
                              double slop) noexcept nogil:
    """Keeps a long diagonal, the furthest point on each side of it, and the deepest if it is deeper than those."""
    cdef const ContactPoint* deepest = &patch[deepest_point(patch, count)]
    cdef const ContactPoint* start = &patch[furthest_point(patch, count, patch[0].arm, vec3(0, 0, 0))]
    cdef const ContactPoint* other = &patch[furthest_point(patch, count, start.arm, vec3(0, 0, 0))]
    cdef Vec3 sideways = unit_or(cross(sub(other.arm, start.arm), deepest.normal), vec3(0, 0, 0))
    cdef double least = min(start.gap, other.gap)
    cdef int _side
    keep_point(points, start[0], slop)
    keep_point(points, other[0], slop)
    for _side in range(2):
        other = &patch[furthest_point(patch, count, start.arm, sideways)]
        if dot(sub(other.arm, start.arm), sideways) > slop:
            keep_point(points, other[0], slop)
            least = min(least, other.gap)
        sideways = negated(sideways)
    if deepest.gap < least - FLUSH * slop:
        keep_point(points, deepest[0], slop)


cdef inline void keep_cached_points(ContactPoints* points, const RigidBody* prop, const SolverBody* bodies,
                                    double slop) noexcept nogil:
    """What bore the prop last time still does, or it would rock from one choice of points to the next."""
    cdef const CachedContact* load
    cdef const ContactPoint* point
    cdef const ContactPoint* best
    cdef Vec3 offset
    cdef int32_t i, j
    for i in range(prop.state.cached_count):
        load, best = &prop.cached[i], NULL
        for j in range(points.count if dot(load.force, load.normal) > 0 else 0):
            point = &points.items[j]
            offset = sub(point.arm, load.arm)
            if (dot(offset, offset) < slop * slop and bodies[point.slot].source == load.source
                    and dot(point.normal, load.normal) > SAME_PATCH_COSINE and (best == NULL or point.gap < best.gap)):
                best = point
        if best != NULL and points.kept_count < MAX_KEPT_POINTS // 2:
            keep_point(points, best[0], slop)


cdef inline int32_t gather_patch(ContactPoint* points, int32_t count, ContactPoint like,
                                 double widest_gap) noexcept nogil:
    """Puts first the points that face the same way on the same thing, and returns how many they are."""
    cdef int32_t i, size = 0
    for i in range(count):
        if points[i].gap <= widest_gap and is_alike(&points[i], &like):
            points[size], points[i] = points[i], points[size]
            size += 1
    return size


cdef inline void drop_buried_points(ContactPoints* points, double slop) noexcept nogil:
    """A box that is deep in a surface meets its seams from the side, and they must not hold it there."""
    cdef ContactPoint deepest = points.items[deepest_point(points.items, points.count)]
    cdef ContactPoint* point
    cdef int32_t i
    for i in range(points.count - 1 if deepest.gap < -slop else -1, -1, -1):
        point = &points.items[i]
        if (dot(point.normal, deepest.normal) < SAME_PATCH_COSINE
                and fabs(dot(sub(along(point.arm, point.normal, -point.gap), deepest.arm), deepest.normal)
                         + deepest.gap) < slop):
            points.count -= 1
            point[0] = points.items[points.count]


cdef inline void thin_box_points(ContactPoints* points, double slop) noexcept nogil:
    """Each patch has two outlines, or points that may soon touch would crowd out those that do."""
    cdef ContactPoint* rest = points.items
    cdef ContactPoint deepest
    cdef int32_t left = points.count, size
    cdef int _patch, outline
    for _patch in range(MAX_PATCHES):
        if left == 0:
            break
        deepest = rest[deepest_point(rest, left)]
        for outline in range(2):
            size = gather_patch(rest, left, deepest, INFINITY if outline else deepest.gap + TOUCHING_BAND * slop)
            if size:
                keep_outline(points, rest, size, slop)
            rest, left = rest + size, left - size


cdef inline void thin_sphere_points(ContactPoints* points, double slop) noexcept nogil:
    """A ball is wholly in front of its nearest point's plane, so it cannot reach what lies on that plane or behind it.
    That is every seam."""
    cdef ContactPoint nearest
    cdef int32_t i
    while points.count and points.kept_count < MAX_PATCHES:
        nearest = points.kept[points.kept_count] = points.items[deepest_point(points.items, points.count)]
        points.kept_count += 1
        for i in range(points.count - 1, -1, -1):
            if dot(sub(points.items[i].arm, nearest.arm), nearest.normal) <= FLUSH * slop:
                points.count -= 1
                points.items[i] = points.items[points.count]

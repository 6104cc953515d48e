# Where a prop touches another thing, or soon may. Each test works in the axes of a box, about its centre.

from fpsgl.core.common cimport (Basis, Box, INFINITY, Vec3, absolute, add, along, box_union, component, dot, fabs,
                                int32_t, negated, out_of, reserve, scaled, sub, vec3)

cdef extern from *:
    const double FLAT_ON "0.1"  # a normal with less than this along a box's axis meets that side's rim squarely

cdef enum:
    MAX_CORNERS = 16  # a quadrilateral clipped four times has 8; with rounding, a clip can double them
    MAX_KEPT_POINTS = 32

ctypedef struct ContactPoint:
    Vec3 arm  # from the prop's centre, in the world's axes
    Vec3 normal  # towards the prop
    double gap
    int32_t slot  # of the other thing

ctypedef struct ContactPoints:
    ContactPoint* items
    int32_t count
    int32_t capacity
    bint out_of_memory
    int kept_count
    ContactPoint kept[MAX_KEPT_POINTS]

ctypedef struct CollisionPair:  # of a prop and another thing
    ContactPoints* points
    int32_t slot
    const Basis* axes  # of the test,
    Vec3 origin  # and its origin from the prop's centre
    double side  # -1 where the box of the test is the other thing
    Vec3 motion  # of that box relative to what it meets, in its own axes
    double margin
    double slop

ctypedef struct Polygon:
    int count
    Vec3 corners[MAX_CORNERS]


cdef inline bint may_close(const CollisionPair* pair, Vec3 normal, double gap) noexcept nogil:
    return gap <= pair.margin + max(-dot(pair.motion, normal), 0.0)


cdef inline void add_point(const CollisionPair* pair, Vec3 point, Vec3 normal, double gap) noexcept nogil:
    cdef ContactPoints* points = pair.points
    if not may_close(pair, normal, gap):
        return
    if points.count == points.capacity and not reserve(<void**>&points.items, &points.capacity, points.count + 1,
                                                       sizeof(ContactPoint)):
        points.out_of_memory = True
        return
    points.items[points.count] = ContactPoint(add(pair.origin, out_of(pair.axes, point)),
                                              scaled(out_of(pair.axes, normal), pair.side), gap, pair.slot)
    points.count += 1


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


cdef inline void clip_to_face(const CollisionPair* pair, Vec3 half, Vec3 normal, Polygon* polygon,
                              double radius) noexcept nogil:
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
    if (fabs(slant.x) < FLAT_ON and max(span.low.x, -span.high.x) > size.x - pair.slop
            or fabs(slant.y) < FLAT_ON and max(span.low.y, -span.high.y) > size.y - pair.slop):
        return
    for i in range(polygon.count):
        corner = polygon.corners[i]
        add_point(pair, cycled(vec3(corner.x, corner.y, level), (4 - axis) % 3), normal, corner.z - radius)

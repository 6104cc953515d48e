# Where a prop touches another thing, or soon may. Each test works in the axes of a box, about its centre.

from fpsgl.core.common cimport (Basis, Vec3, absolute, add, along, component, copysign, dot, fabs, int32_t, lowest_bit,
                                out_of, reserve, scaled, sub, vec3)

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


cdef inline double widest_closing_gap(const CollisionPair* pair, Vec3 normal) noexcept nogil:
    return pair.margin + max(-dot(pair.motion, normal), 0.0)


cdef inline bint may_close(const CollisionPair* pair, Vec3 normal, double gap) noexcept nogil:
    return gap <= widest_closing_gap(pair, normal)


cdef inline bint reserve_points(ContactPoints* points, int extra) noexcept nogil:
    if reserve(<void**>&points.items, &points.capacity, points.count + extra, sizeof(ContactPoint)):
        return True
    points.out_of_memory = True
    return False


cdef inline void add_point(const CollisionPair* pair, Vec3 point, Vec3 normal, double gap) noexcept nogil:
    cdef ContactPoints* points = pair.points
    if may_close(pair, normal, gap) and reserve_points(points, 1):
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
        if (before > 0) ^ (after > 0):
            kept.corners[count] = along(start[0], sub(end[0], start[0]), before / (before - after))
            count += 1
        kept.corners[count] = end[0]
        count += after <= 0
    kept.count = count


cdef inline int sides_passed(Vec3 corner, double x, double y) noexcept nogil:
    """An outcode, with bits for +x, +y, -x and -y."""
    return (corner.x > x) | (corner.y > y) << 1 | (corner.x < -x) << 2 | (corner.y < -y) << 3


cdef inline void clip_to_face(const CollisionPair* pair, Vec3 half, Vec3 normal, Polygon* polygon,
                              double radius) noexcept nogil:
    """Lists the part of a polygon that the box's leading face covers, seen along `normal`. Each corner becomes its
    place (x, y) on that face and its distance z from it; all three are linear, so they survive clipping."""
    cdef int i, axis = main_axis(normal), any_passed = 0, all_passed = 15
    cdef Vec3 slant = cycled(normal, axis), size = cycled(half, axis), corner
    cdef double level = -copysign(size.z, slant.z), rate = 1 / slant.z, distance
    cdef Polygon room
    cdef Polygon* spare = &room
    for i in range(polygon.count):
        corner = cycled(polygon.corners[i], axis)
        distance = (level - corner.z) * rate
        corner = vec3(corner.x + slant.x * distance, corner.y + slant.y * distance, distance)
        polygon.corners[i] = corner
        any_passed |= sides_passed(corner, size.x, size.y)
        all_passed &= sides_passed(corner, size.x, size.y)
    if all_passed:
        return
    while any_passed:
        i = lowest_bit(any_passed)
        any_passed &= any_passed - 1
        clip_polygon(polygon, i & 1, 1 - (i & 2), component(size, i & 1), spare)
        polygon, spare = spare, polygon
    cdef int rims = 5 * (fabs(slant.x) < FLAT_ON) + 10 * (fabs(slant.y) < FLAT_ON)  # that it only grazes
    for i in range(polygon.count):
        rims &= sides_passed(polygon.corners[i], size.x - pair.slop, size.y - pair.slop)
    if not rims:
        add_face_points(pair, polygon, axis, level, normal, radius)


cdef inline void add_face_points(const CollisionPair* pair, const Polygon* polygon, int axis, double level, Vec3 normal,
                                 double radius) noexcept nogil:
    cdef const Vec3* axes = &pair.axes.x
    cdef ContactPoints* points = pair.points
    cdef ContactPoint point = ContactPoint(vec3(0, 0, 0), scaled(out_of(pair.axes, normal), pair.side), 0, pair.slot)
    cdef Vec3 middle = along(pair.origin, axes[axis], level), across = axes[(axis + 1) % 3], up = axes[(axis + 2) % 3]
    cdef double widest = widest_closing_gap(pair, normal)
    cdef int i
    for i in range(polygon.count if reserve_points(points, polygon.count) else 0):
        point.arm = along(along(middle, across, polygon.corners[i].x), up, polygon.corners[i].y)
        point.gap = polygon.corners[i].z - radius
        points.items[points.count] = point
        points.count += point.gap <= widest

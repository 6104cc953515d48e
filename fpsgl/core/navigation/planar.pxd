# Geometry as seen from above. Points keep their heights, which take no part unless a function says so.

from fpsgl.core.common cimport Box, Vec3, along, dot, flattened, sqrt, sub, unit_or, vec3


cdef extern from *:
    const double HALF_ROOT_TWO "0.7071067811865476"


cdef inline double orient(Vec3 a, Vec3 b, Vec3 c) noexcept nogil:
    """Twice the signed area. Where it is positive, c is said to be left of the line from a to b."""
    return (b.x - a.x) * (c.z - a.z) - (b.z - a.z) * (c.x - a.x)


cdef inline double flat_distance_squared(Vec3 a, Vec3 b) noexcept nogil:
    return (b.x - a.x) * (b.x - a.x) + (b.z - a.z) * (b.z - a.z)


cdef inline double flat_distance(Vec3 a, Vec3 b) noexcept nogil:
    return sqrt(flat_distance_squared(a, b))


cdef inline Vec3 flat_direction(Vec3 a, Vec3 b) noexcept nogil:
    return unit_or(flattened(sub(b, a)), vec3(0, 0, 0))


cdef inline Vec3 left_of(Vec3 direction) noexcept nogil:
    return vec3(-direction.z, 0, direction.x)


cdef inline Vec3 point_between(Vec3 a, Vec3 b, double fraction) noexcept nogil:
    return along(a, sub(b, a), fraction)


cdef inline Vec3 flat_nearest(Vec3 a, Vec3 b, Vec3 point) noexcept nogil:
    cdef double size = flat_distance_squared(a, b), pull = dot(flattened(sub(b, a)), sub(point, a))
    return a if pull <= 0 else b if pull >= size else point_between(a, b, pull / size)


cdef inline Vec3 nearest_on_triangle(Vec3 a, Vec3 b, Vec3 c, Vec3 point) noexcept nogil:
    """With the triangle's height there. Its orientation must be positive."""
    cdef double u = orient(b, c, point), v = orient(c, a, point), w = orient(a, b, point)
    if u >= 0 and v >= 0 and w >= 0 and u + v + w > 0:
        return vec3(point.x, a.y + (v * (b.y - a.y) + w * (c.y - a.y)) / (u + v + w), point.z)
    cdef Vec3 best = flat_nearest(a, b, point), other = flat_nearest(b, c, point)
    if flat_distance_squared(other, point) < flat_distance_squared(best, point):
        best = other
    other = flat_nearest(c, a, point)
    return other if flat_distance_squared(other, point) < flat_distance_squared(best, point) else best


cdef inline bint is_box_right_of(Vec3 a, Vec3 b, const Box* box) noexcept nogil:
    return orient(a, b, vec3(box.low.x if b.z > a.z else box.high.x, 0, box.high.z if b.x > a.x else box.low.z)) < 0


cdef inline bint segment_meets_box(Vec3 a, Vec3 b, const Box* box) noexcept nogil:
    return not (max(a.x, b.x) < box.low.x or min(a.x, b.x) > box.high.x or max(a.z, b.z) < box.low.z
                or min(a.z, b.z) > box.high.z or is_box_right_of(a, b, box) or is_box_right_of(b, a, box))


cdef inline Box box_of_column(Vec3 point, double reach, double below, double above) noexcept nogil:
    return Box(vec3(point.x - reach, point.y - below, point.z - reach),
               vec3(point.x + reach, point.y + above, point.z + reach))


cdef inline Vec3 box_corner(const Box* box, int index) noexcept nogil:
    return vec3(box.high.x if index & 1 else box.low.x, box.high.y if index & 2 else box.low.y,
                box.high.z if index & 4 else box.low.z)

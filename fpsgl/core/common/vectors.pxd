# Float64 vectors, passed by value.

from fpsgl.core.common.runtime cimport fabs, sqrt

ctypedef struct Vec3:
    double x
    double y
    double z


cdef inline Vec3 vec3(double x, double y, double z) noexcept nogil:
    cdef Vec3 v
    v.x, v.y, v.z = x, y, z
    return v


cdef inline Vec3 add(Vec3 a, Vec3 b) noexcept nogil:
    return vec3(a.x + b.x, a.y + b.y, a.z + b.z)


cdef inline Vec3 sub(Vec3 a, Vec3 b) noexcept nogil:
    return vec3(a.x - b.x, a.y - b.y, a.z - b.z)


cdef inline Vec3 scaled(Vec3 v, double factor) noexcept nogil:
    return vec3(v.x * factor, v.y * factor, v.z * factor)


cdef inline Vec3 negated(Vec3 v) noexcept nogil:
    return vec3(-v.x, -v.y, -v.z)


cdef inline Vec3 along(Vec3 start, Vec3 direction, double t) noexcept nogil:
    return vec3(start.x + direction.x * t, start.y + direction.y * t, start.z + direction.z * t)


cdef inline Vec3 flattened(Vec3 v) noexcept nogil:
    return vec3(v.x, 0, v.z)


cdef inline Vec3 raised(Vec3 v, double height) noexcept nogil:
    return vec3(v.x, v.y + height, v.z)


cdef inline Vec3 absolute(Vec3 v) noexcept nogil:
    return vec3(fabs(v.x), fabs(v.y), fabs(v.z))


cdef inline double dot(Vec3 a, Vec3 b) noexcept nogil:
    return a.x * b.x + a.y * b.y + a.z * b.z


cdef inline Vec3 cross(Vec3 a, Vec3 b) noexcept nogil:
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


cdef inline double length(Vec3 v) noexcept nogil:
    return sqrt(dot(v, v))


cdef inline Vec3 unit_or(Vec3 v, Vec3 fallback) noexcept nogil:
    cdef double size = length(v)
    return scaled(v, 1 / size) if size > 0 else fallback


cdef inline Vec3 capped(Vec3 v, double limit) noexcept nogil:
    return v if dot(v, v) <= limit * limit else scaled(v, limit / length(v))


cdef inline double component(Vec3 v, int axis) noexcept nogil:
    return v.x if axis == 0 else v.y if axis == 1 else v.z


cdef inline double clamp(double value, double low, double high) noexcept nogil:
    return low if value < low else high if value > high else value


cdef inline Vec3 lowest(Vec3 a, Vec3 b) noexcept nogil:
    return vec3(min(a.x, b.x), min(a.y, b.y), min(a.z, b.z))


cdef inline Vec3 highest(Vec3 a, Vec3 b) noexcept nogil:
    return vec3(max(a.x, b.x), max(a.y, b.y), max(a.z, b.z))


cdef inline tuple as_tuple(Vec3 v):
    return (v.x, v.y, v.z)

# Four vectors or colours at once, one in each SIMD lane.

from fpsgl.core.common.runtime cimport int32_t, memcpy
from fpsgl.core.common.simd cimport (f4, f4_add, f4_choose, f4_div, f4_from_bytes, f4_load, f4_max, f4_min, f4_mul,
                                     f4_splat, f4_sqrt, f4_store, f4_sub, f4_transpose)
from fpsgl.core.common.vectors cimport Vec3, vec3

ctypedef struct Vec3x4:
    f4 x
    f4 y
    f4 z


cdef inline f4 f4_of(float a, float b, float c, float d) noexcept nogil:
    cdef float lanes[4]
    lanes[0], lanes[1], lanes[2], lanes[3] = a, b, c, d
    return f4_load(lanes)


cdef inline f4 f4_of_vector(Vec3 v, double last) noexcept nogil:
    return f4_of(<float>v.x, <float>v.y, <float>v.z, <float>last)


cdef inline f4 f4_of_bits(int32_t bits) noexcept nogil:
    """An integer in every lane, only to be chosen and stored."""
    cdef float value
    memcpy(&value, &bits, 4)
    return f4_splat(value)


cdef inline float f4_lane(f4 a, int lane) noexcept nogil:
    cdef float lanes[4]
    f4_store(lanes, a)
    return lanes[lane]


cdef inline f4 f4_of_lanes(int lanes) noexcept nogil:
    """1 where a bit is set, and else 0."""
    return f4_from_bytes((lanes * 0x204081) & 0x01010101)


cdef inline f4 f4_scaled(f4 a, float factor) noexcept nogil:
    return f4_mul(a, f4_splat(factor))


cdef inline f4 f4_along(f4 start, f4 direction, f4 t) noexcept nogil:
    return f4_add(start, f4_mul(direction, t))


cdef inline f4 f4_line(f4 x, float slope, float offset) noexcept nogil:
    return f4_add(f4_scaled(x, slope), f4_splat(offset))


cdef inline f4 f4_mix(f4 a, f4 b, f4 t) noexcept nogil:
    return f4_along(a, f4_sub(b, a), t)


cdef inline f4 f4_square(f4 a) noexcept nogil:
    return f4_mul(a, a)


cdef inline f4 f4_complement(f4 a) noexcept nogil:
    return f4_sub(f4_splat(1), a)


cdef inline f4 f4_inverse(f4 a) noexcept nogil:
    return f4_div(f4_splat(1), a)


cdef inline f4 f4_abs(f4 a) noexcept nogil:
    return f4_max(a, f4_sub(f4_splat(0), a))


cdef inline f4 f4_at_least(f4 a, float least) noexcept nogil:
    return f4_max(a, f4_splat(least))


cdef inline f4 f4_clamp(f4 a, float low, float high) noexcept nogil:
    """A NaN gives `low`."""
    return f4_min(f4_choose(f4_splat(low), a, a, f4_splat(low)), f4_splat(high))


cdef inline f4 f4_saturate(f4 a) noexcept nogil:
    return f4_min(f4_at_least(a, 0), f4_splat(1))


cdef inline Vec3x4 vec3x4(f4 x, f4 y, f4 z) noexcept nogil:
    cdef Vec3x4 v
    v.x, v.y, v.z = x, y, z
    return v


cdef inline Vec3x4 lanes_of(const f4* rows) noexcept nogil:
    return vec3x4(rows[0], rows[1], rows[2])


cdef inline Vec3x4 grey4(f4 value) noexcept nogil:
    return vec3x4(value, value, value)


cdef inline Vec3x4 splat4(const float* v) noexcept nogil:
    return vec3x4(f4_splat(v[0]), f4_splat(v[1]), f4_splat(v[2]))


cdef inline Vec3x4 spread4(Vec3 v) noexcept nogil:
    return vec3x4(f4_splat(<float>v.x), f4_splat(<float>v.y), f4_splat(<float>v.z))


cdef inline Vec3x4 load4(const float* rows) noexcept nogil:
    """From four x, four y and four z."""
    return vec3x4(f4_load(rows), f4_load(rows + 4), f4_load(rows + 8))


cdef inline Vec3x4 transposed4(f4* rows, f4* last) noexcept nogil:
    """From four (x, y, z, last)."""
    f4_transpose(rows)
    last[0] = rows[3]
    return vec3x4(rows[0], rows[1], rows[2])


cdef inline Vec3x4 add4(Vec3x4 a, Vec3x4 b) noexcept nogil:
    return vec3x4(f4_add(a.x, b.x), f4_add(a.y, b.y), f4_add(a.z, b.z))


cdef inline Vec3x4 sub4(Vec3x4 a, Vec3x4 b) noexcept nogil:
    return vec3x4(f4_sub(a.x, b.x), f4_sub(a.y, b.y), f4_sub(a.z, b.z))


cdef inline Vec3x4 mul4(Vec3x4 a, Vec3x4 b) noexcept nogil:
    return vec3x4(f4_mul(a.x, b.x), f4_mul(a.y, b.y), f4_mul(a.z, b.z))


cdef inline Vec3x4 scaled4(Vec3x4 v, f4 factor) noexcept nogil:
    return mul4(v, grey4(factor))


cdef inline Vec3x4 along4(Vec3x4 start, Vec3x4 direction, f4 t) noexcept nogil:
    return add4(start, scaled4(direction, t))


cdef inline Vec3x4 mix4(Vec3x4 a, Vec3x4 b, f4 t) noexcept nogil:
    return along4(a, sub4(b, a), t)


cdef inline Vec3x4 choose4(f4 a, f4 b, Vec3x4 yes, Vec3x4 no) noexcept nogil:
    return vec3x4(f4_choose(a, b, yes.x, no.x), f4_choose(a, b, yes.y, no.y), f4_choose(a, b, yes.z, no.z))


cdef inline Vec3x4 clamp4(Vec3x4 v, float low, float high) noexcept nogil:
    return vec3x4(f4_clamp(v.x, low, high), f4_clamp(v.y, low, high), f4_clamp(v.z, low, high))


cdef inline f4 sum4(Vec3x4 v) noexcept nogil:
    return f4_add(f4_add(v.x, v.y), v.z)


cdef inline f4 least4(Vec3x4 v) noexcept nogil:
    return f4_min(f4_min(v.x, v.y), v.z)


cdef inline f4 most4(Vec3x4 v) noexcept nogil:
    return f4_max(f4_max(v.x, v.y), v.z)


cdef inline f4 dot4(Vec3x4 a, Vec3x4 b) noexcept nogil:
    return sum4(mul4(a, b))


cdef inline Vec3x4 cross4(Vec3x4 a, Vec3x4 b) noexcept nogil:
    return sub4(mul4(vec3x4(a.y, a.z, a.x), vec3x4(b.z, b.x, b.y)), mul4(vec3x4(a.z, a.x, a.y), vec3x4(b.y, b.z, b.x)))


cdef inline Vec3x4 unit4(Vec3x4 v) noexcept nogil:
    """Zero stays zero."""
    return scaled4(v, f4_inverse(f4_sqrt(f4_at_least(dot4(v, v), 1e-30))))


cdef inline Vec3 lane_vector(Vec3x4 v, int lane) noexcept nogil:
    return vec3(f4_lane(v.x, lane), f4_lane(v.y, lane), f4_lane(v.z, lane))


cdef inline Vec3 first_three(f4 lanes) noexcept nogil:
    return vec3(f4_lane(lanes, 0), f4_lane(lanes, 1), f4_lane(lanes, 2))

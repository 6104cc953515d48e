# Mipmapped images. A texel's four bytes are the square roots of its linear values, which one multiplication undoes.

from fpsgl.core.common cimport f4, f4_add, f4_splat, f4_sqrt, fabs, floor, int32_t, memcpy, uint32_t
from fpsgl.core.sensors.lanes cimport f4_from_bytes, f4_lane, f4_line, f4_mix, f4_of, f4_scaled, f4_square

cdef enum:
    MAX_MIP_LEVELS = 16

cdef enum AddressMode:
    ADDRESS_REPEAT
    ADDRESS_CLAMP
    ADDRESS_MIRROR

ctypedef struct MipLevel:
    uint32_t* texels
    int width
    int height

ctypedef struct MipChain:
    MipLevel levels[MAX_MIP_LEVELS]
    int count

ctypedef struct Sampler:
    int image  # -1 for none
    int uv_set
    int wrap[2]
    bint nearest_when_magnified
    bint nearest_when_minified
    bint mipmaps
    float transform[6]  # the columns of a 2 x 3 matrix


cdef inline f4 decode_texel(uint32_t texel) noexcept nogil:
    """Times 255 squared."""
    return f4_square(f4_from_bytes(texel))


cdef inline void halve_level(const MipLevel* source, MipLevel* half) noexcept nogil:
    cdef int x, y, right, channel
    cdef const uint32_t* above
    cdef const uint32_t* below
    cdef uint32_t texel
    cdef f4 total
    for y in range(half.height):
        above = source.texels + 2 * y * source.width
        below = source.texels + min(2 * y + 1, source.height - 1) * source.width
        for x in range(half.width):
            right, texel = min(2 * x + 1, source.width - 1), 0
            total = f4_add(f4_add(decode_texel(above[2 * x]), decode_texel(above[right])),
                           f4_add(decode_texel(below[2 * x]), decode_texel(below[right])))
            total = f4_line(f4_sqrt(total), 0.5, 0.5)
            for channel in range(4):
                texel |= <uint32_t>f4_lane(total, channel) << 8 * channel
            half.texels[y * half.width + x] = texel


cdef inline float wrapped_uv(float u, int wrap) noexcept nogil:
    """From 0 to 1, whatever it is given."""
    if wrap == ADDRESS_REPEAT:
        u -= <float>floor(u)
    elif wrap == ADDRESS_MIRROR:
        u = <float>(1 - fabs(u - 2 * floor(0.5 * u) - 1))
    return min(u, <float>1) if u > 0 else 0


cdef inline f4 sample_level(const MipLevel* level, float u, float v, bint repeats_u, bint repeats_v) noexcept nogil:
    """Bilinear."""
    cdef float x = u * level.width + <float>0.5, y = v * level.height + <float>0.5
    cdef int right = <int>x, bottom = <int>y, left = right - 1, top = bottom - 1
    cdef f4 across = f4_splat(x - right), down = f4_splat(y - bottom)
    if left < 0:
        left = level.width - 1 if repeats_u else 0
    if right >= level.width:
        right = 0 if repeats_u else left
    if top < 0:
        top = level.height - 1 if repeats_v else 0
    if bottom >= level.height:
        bottom = 0 if repeats_v else top
    cdef const uint32_t* above = level.texels + top * level.width
    cdef const uint32_t* below = level.texels + bottom * level.width
    return f4_scaled(f4_mix(f4_mix(decode_texel(above[left]), decode_texel(above[right]), across),
                            f4_mix(decode_texel(below[left]), decode_texel(below[right]), across), down), 1 / 65025.0)


cdef inline f4 sample_texture(const MipChain* chain, const Sampler* sampler, const float* uvs) noexcept nogil:
    """`uvs` are both sets of coordinates, then their change to the next pixel across, and to the next one down."""
    cdef const float* m = sampler.transform
    cdef const MipLevel* level = chain.levels
    uvs += 2 * sampler.uv_set
    cdef f4 given_u = f4_of(uvs[0], uvs[4], uvs[8], 0), given_v = f4_of(uvs[1], uvs[5], uvs[9], 0)
    cdef f4 us = f4_add(f4_scaled(given_u, m[0]), f4_scaled(given_v, m[2]))
    cdef f4 vs = f4_add(f4_scaled(given_u, m[1]), f4_scaled(given_v, m[3]))
    cdef f4 steps = f4_add(f4_square(f4_scaled(us, level.width)), f4_square(f4_scaled(vs, level.height)))
    cdef float footprint = max(f4_lane(steps, 1), f4_lane(steps, 2))  # in texels, squared
    cdef float u = wrapped_uv(f4_lane(us, 0) + m[4], sampler.wrap[0])
    cdef float v = wrapped_uv(f4_lane(vs, 0) + m[5], sampler.wrap[1])
    cdef int32_t bits
    memcpy(&bits, &footprint, 4)
    if sampler.mipmaps:
        level += min(max(((bits >> 23) - 126) >> 1, 0), chain.count - 1)  # the exponent is the logarithm
    if sampler.nearest_when_minified if footprint > 1 else sampler.nearest_when_magnified:
        return f4_scaled(decode_texel(level.texels[min(<int>(v * level.height), level.height - 1) * level.width
                                                   + min(<int>(u * level.width), level.width - 1)]), 1 / 65025.0)
    return sample_level(level, u, v, sampler.wrap[0] == ADDRESS_REPEAT, sampler.wrap[1] == ADDRESS_REPEAT)

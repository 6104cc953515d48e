# Mipmapped images. A texel's four bytes are the square roots of its linear values, which one multiplication undoes.

from fpsgl.core.common cimport (Vec3x4, f4, f4_abs, f4_add, f4_along, f4_choose, f4_clamp, f4_complement, f4_floor,
                                f4_from_bytes, f4_lane, f4_line, f4_min, f4_mix, f4_scaled, f4_splat, f4_sqrt,
                                f4_square, f4_store_whole, f4_sub, int32_t, memcpy, scaled4, transposed4, uint32_t)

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

ctypedef struct Rgba4:
    Vec3x4 rgb
    f4 alpha

ctypedef struct TexelPairs:  # along one axis
    f4 first
    f4 second
    f4 share  # of the second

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


cdef inline f4 wrapped_uv(f4 u, int wrap) noexcept nogil:
    """From 0 to 1, whatever it is given."""
    if wrap == ADDRESS_CLAMP:
        return f4_clamp(u, 0, 1)
    u = f4_clamp(u if wrap == ADDRESS_REPEAT else f4_scaled(u, 0.5), -1e9, 1e9)
    u = f4_sub(u, f4_floor(u))
    return u if wrap == ADDRESS_REPEAT else f4_complement(f4_abs(f4_line(u, 2, -1)))


cdef inline TexelPairs texel_pairs(f4 u, float size, bint repeats) noexcept nogil:
    cdef TexelPairs pairs
    cdef f4 place = f4_line(u, size, 0.5), second = f4_floor(place), first = f4_sub(second, f4_splat(1))
    pairs.first = f4_choose(f4_splat(0), first, first, f4_splat(size - 1 if repeats else 0))
    pairs.second = f4_choose(f4_splat(size), second, f4_splat(0 if repeats else size - 1), second)
    pairs.share = f4_sub(place, second)
    return pairs


cdef inline void sample_bilinear(const MipLevel* level, const Sampler* sampler, f4 u, f4 v, f4* found) noexcept nogil:
    cdef TexelPairs across = texel_pairs(u, level.width, sampler.wrap[0] == ADDRESS_REPEAT)
    cdef TexelPairs down = texel_pairs(v, level.height, sampler.wrap[1] == ADDRESS_REPEAT)
    cdef f4 above = f4_scaled(down.first, level.width), below = f4_scaled(down.second, level.width), share
    cdef const uint32_t* texels = level.texels
    cdef int32_t at[4][4]
    cdef int i
    f4_store_whole(at[0], f4_add(above, across.first))
    f4_store_whole(at[1], f4_add(above, across.second))
    f4_store_whole(at[2], f4_add(below, across.first))
    f4_store_whole(at[3], f4_add(below, across.second))
    for i in range(4):
        share = f4_splat(f4_lane(across.share, i))
        found[i] = f4_mix(f4_mix(decode_texel(texels[at[0][i]]), decode_texel(texels[at[1][i]]), share),
                          f4_mix(decode_texel(texels[at[2][i]]), decode_texel(texels[at[3][i]]), share),
                          f4_splat(f4_lane(down.share, i)))


cdef inline void sample_nearest(const MipLevel* level, f4 u, f4 v, f4* found) noexcept nogil:
    cdef f4 x = f4_min(f4_floor(f4_scaled(u, level.width)), f4_splat(level.width - 1))
    cdef f4 y = f4_min(f4_floor(f4_scaled(v, level.height)), f4_splat(level.height - 1))
    cdef int32_t at[4]
    cdef int i
    f4_store_whole(at, f4_along(x, y, f4_splat(level.width)))
    for i in range(4):
        found[i] = decode_texel(level.texels[at[i]])


cdef inline Rgba4 sample_texture(const MipChain* chain, const Sampler* sampler, f4 u, f4 v, f4 u_steps,
                                 f4 v_steps) noexcept nogil:
    """At four places, from one mipmap. The first two lanes of the steps are to the next pixel across, and down."""
    cdef const float* m = sampler.transform
    cdef const MipLevel* level = chain.levels
    cdef f4 steps = f4_add(
        f4_square(f4_scaled(f4_add(f4_scaled(u_steps, m[0]), f4_scaled(v_steps, m[2])), level.width)),
        f4_square(f4_scaled(f4_add(f4_scaled(u_steps, m[1]), f4_scaled(v_steps, m[3])), level.height)))
    cdef float footprint = max(f4_lane(steps, 0), f4_lane(steps, 1))  # in texels, squared
    cdef int32_t bits
    memcpy(&bits, &footprint, 4)
    if sampler.mipmaps:
        level += min(max(((bits >> 23) - 126) >> 1, 0), chain.count - 1)  # the exponent is the logarithm
    u, v = (wrapped_uv(f4_add(f4_scaled(u, m[0]), f4_line(v, m[2], m[4])), sampler.wrap[0]),
            wrapped_uv(f4_add(f4_scaled(u, m[1]), f4_line(v, m[3], m[5])), sampler.wrap[1]))
    cdef f4 found[4]
    if sampler.nearest_when_minified if footprint > 1 else sampler.nearest_when_magnified:
        sample_nearest(level, u, v, found)
    else:
        sample_bilinear(level, sampler, u, v, found)
    cdef Rgba4 value
    value.rgb = scaled4(transposed4(found, &value.alpha), f4_splat(1 / 65025.0))
    value.alpha = f4_scaled(value.alpha, 1 / 65025.0)
    return value

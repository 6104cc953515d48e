# One step of the glow's dual filter, as shaders/bloom.frag.glsl takes it.

from fpsgl.core.common cimport (Vec3x4, clamp, clamp4, f4, f4_add, f4_along, f4_at_least, f4_clamp, f4_div, f4_floor,
                                f4_line, f4_load, f4_min, f4_mix, f4_mul, f4_of, f4_scaled, f4_splat, f4_store,
                                f4_store_whole, f4_sub, f4_transpose, int32_t, memcpy, most4, scaled4, transposed4)

ctypedef struct FloatImage:
    float* texels  # four numbers each
    int width
    int height


cdef inline void sample_row(const FloatImage* image, double y, float* row) noexcept nogil:
    """The image at a height in texels. `row` gets its last texel twice."""
    y = clamp(y - 0.5, 0, image.height - 1)
    cdef const float* below = image.texels + 4 * <size_t>y * image.width
    cdef const float* above = image.texels + 4 * <size_t>min(<int>y + 1, image.height - 1) * image.width
    cdef f4 share = f4_splat(<float>(y - <int>y))
    cdef int x
    for x in range(image.width):
        f4_store(row + 4 * x, f4_mix(f4_load(below + 4 * x), f4_load(above + 4 * x), share))
    memcpy(row + 4 * image.width, row + 4 * image.width - 4, 4 * sizeof(float))


cdef inline void sample_columns(const float* row, int width, f4 x, f4* texels) noexcept nogil:
    """Four places along a row from `sample_row`."""
    cdef int32_t columns[4]
    cdef float shares[4]
    cdef int i
    x = f4_clamp(f4_sub(x, f4_splat(0.5)), 0, width - 1)
    f4_store_whole(columns, x)
    f4_store(shares, f4_sub(x, f4_floor(x)))
    for i in range(4):
        texels[i] = f4_mix(f4_load(row + 4 * columns[i]), f4_load(row + 4 * columns[i] + 4), f4_splat(shares[i]))


cdef inline void keep_bright(f4* texels) noexcept nogil:
    cdef float limit = 24
    cdef f4 unused
    cdef Vec3x4 light = clamp4(transposed4(texels, &unused), 0, 1e9)
    cdef f4 peak = f4_at_least(most4(light), 1), excess = f4_sub(peak, f4_splat(1))
    excess = f4_mul(excess, f4_min(f4_scaled(excess, 0.5), f4_splat(1)))
    light = scaled4(light, f4_div(excess, f4_mul(f4_line(excess, 1 / limit, 1), peak)))
    texels[0], texels[1], texels[2], texels[3] = light.x, light.y, light.z, f4_splat(0)
    f4_transpose(texels)


cdef inline void add_blurred(const FloatImage* source, FloatImage* target, float spread, bint is_bright_pass,
                             float* row) noexcept nogil:
    """`row` has room for one texel more than a row of the source."""
    cdef float scale = source.width / <float>target.width
    cdef f4 offsets = f4_of(scale / 2 - spread, scale / 2 + spread, 1.5 * scale - spread, 1.5 * scale + spread)
    cdef f4 taps[4]
    cdef float* out
    cdef int x, y, side
    for y in range(target.height):
        for side in range(-1, 2, 2):
            sample_row(source, (y + 0.5) * source.height / target.height + side * spread, row)
            for x in range(0, target.width, 2):
                sample_columns(row, source.width, f4_add(f4_splat(x * scale), offsets), taps)
                if is_bright_pass:
                    keep_bright(taps)
                out = target.texels + 4 * (<size_t>y * target.width + x)
                f4_store(out, f4_along(f4_load(out), f4_add(taps[0], taps[1]), f4_splat(0.25)))
                if x + 1 < target.width:
                    f4_store(out + 4, f4_along(f4_load(out + 4), f4_add(taps[2], taps[3]), f4_splat(0.25)))

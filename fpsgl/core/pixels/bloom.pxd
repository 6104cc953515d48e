# One step of the glow's dual filter, as shaders/bloom.frag.glsl takes it.

from fpsgl.core.common cimport (Vec3x4, clamp4, f4, f4_add, f4_along, f4_at_least, f4_div, f4_line, f4_load, f4_min,
                                f4_mul, f4_of, f4_scaled, f4_splat, f4_store, f4_sub, f4_transpose, most4, scaled4,
                                transposed4)
from fpsgl.core.pixels.float_images cimport FloatImage, sample_columns, sample_row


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
                             int start, int stop, float* row) noexcept nogil:
    """`row` has room for one texel more than a row of the source."""
    cdef float scale = source.width / <float>target.width
    cdef f4 offsets = f4_of(scale / 2 - spread, scale / 2 + spread, 1.5 * scale - spread, 1.5 * scale + spread)
    cdef f4 taps[4]
    cdef float* out
    cdef int x, y, side
    for y in range(start, stop):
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

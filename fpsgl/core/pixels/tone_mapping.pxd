# From linear light to sRGB bytes, as shaders/tone_map.frag.glsl does it.

from fpsgl.core.common cimport (Vec3x4, along4, clamp4, f4, f4_add, f4_of, f4_scaled, f4_splat, f4_store_whole, grey4,
                                int32_t, memcpy, transposed4, uint32_t, uint8_t)
from fpsgl.core.sensors cimport Blend4, SRGB_STEPS, shown_light
from fpsgl.core.pixels.float_images cimport FloatImage, load_quad, sample_columns, sample_row

ctypedef struct ToneMapping:
    const float* light  # four numbers a pixel
    uint8_t* shown  # four bytes a pixel
    int width
    int height
    int red  # its place among those bytes: 0 or 2
    const uint8_t* srgb  # for SRGB_STEPS + 1 even steps of light
    FloatImage glow  # a smaller picture to add; its texels may be NULL
    float glow_strength


cdef inline void tone_map_row(const ToneMapping* given, int y, float* glow_row) noexcept nogil:
    """`glow_row` has room for one texel more than a row of the glow."""
    cdef ToneMapping job = given[0]  # a copy, which the bytes written cannot alias
    cdef const float* light = job.light + 4 * <size_t>y * job.width
    cdef uint8_t* out = job.shown + 4 * <size_t>y * job.width
    cdef float scale = job.glow.width / <float>job.width
    cdef f4 texels[4]
    cdef int32_t steps[3][4]
    cdef uint32_t packed
    cdef Blend4 blend
    cdef Vec3x4 shown
    cdef f4 unused
    cdef int x, i, last = job.width - 1
    if job.glow.texels != NULL:
        sample_row(&job.glow, (y + 0.5) * job.glow.height / job.height, glow_row)
    for x in range(0, job.width, 4):
        load_quad(light, x, job.width, texels)
        blend.light = transposed4(texels, &blend.as_is)
        if job.glow.texels != NULL:
            sample_columns(glow_row, job.glow.width, f4_scaled(f4_add(f4_splat(x), f4_of(0.5, 1.5, 2.5, 3.5)), scale),
                           texels)
            blend.light = along4(blend.light, transposed4(texels, &unused), f4_splat(job.glow_strength))
        blend.light = clamp4(blend.light, 0, 1e9)
        shown = along4(grey4(f4_splat(0.5)), shown_light(&blend), f4_splat(SRGB_STEPS))
        f4_store_whole(steps[job.red], shown.x)
        f4_store_whole(steps[1], shown.y)
        f4_store_whole(steps[2 - job.red], shown.z)
        for i in range(4):
            if x + i <= last:
                packed = job.srgb[steps[0][i]] | job.srgb[steps[1][i]] << 8 | job.srgb[steps[2][i]] << 16 | 0xFF000000U
                memcpy(out + 4 * (x + i), &packed, 4)

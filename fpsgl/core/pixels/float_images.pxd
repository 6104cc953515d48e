# Reading pictures of four floats a texel.

from fpsgl.core.common cimport (clamp, f4, f4_clamp, f4_floor, f4_load, f4_mix, f4_splat, f4_store, f4_store_whole,
                                f4_sub, int32_t, memcpy)

ctypedef struct FloatImage:
    float* texels  # four numbers each
    int width
    int height


cdef inline void load_quad(const float* row, int x, int width, f4* texels) noexcept nogil:
    cdef int i
    for i in range(4):
        texels[i] = f4_load(row + 4 * min(x + i, width - 1))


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

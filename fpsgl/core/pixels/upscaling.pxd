# Enlarges a picture with Keys's cubic convolution (1981). A result is held between its two nearest pixels, so that
# edges come out sharp with no halo. Columns are stretched first, and the compiler vectorises both loops.

from fpsgl.core.common cimport calloc, floor, free, int16_t, int32_t, malloc, memcpy, uint32_t, uint8_t

cdef enum:
    WEIGHT_BITS = 6  # few enough for a sum of bytes to fit 16 bits
    STRIP = 16  # rows that are widened together
    ROW_GAP = 16  # pixels between those, which keeps them out of one set of the cache

cdef extern from *:
    const double SHARPNESS "0.8"  # Keys's -a; 0.5 is Catmull-Rom

ctypedef struct CubicTaps:
    int32_t first  # of four neighbouring pixels. It may be -2, and the last may be 2 past the end
    uint8_t weights[4]  # the outer two are taken away


cdef inline CubicTaps cubic_taps(int index, int count, int source_count) noexcept nogil:
    cdef double at = (index + 0.5) * source_count / count - 0.5, t = at - floor(at), unit = 1 << WEIGHT_BITS
    cdef double before = SHARPNESS * t * (1 - t) * (1 - t), after = SHARPNESS * t * t * (1 - t)
    cdef CubicTaps taps
    taps.first = <int32_t>floor(at) - 1
    taps.weights[0], taps.weights[3] = <uint8_t>(before * unit + 0.5), <uint8_t>(after * unit + 0.5)
    taps.weights[2] = <uint8_t>((t * t * (3 - 2 * t) + before) * unit + 0.5)
    taps.weights[1] = (1 << WEIGHT_BITS) + taps.weights[0] - taps.weights[2] + taps.weights[3]
    return taps


cdef inline void blend_rows(const uint8_t* a, const uint8_t* b, const uint8_t* c, const uint8_t* d, CubicTaps taps,
                            uint8_t* out, Py_ssize_t count) noexcept nogil:
    cdef int16_t total
    cdef Py_ssize_t i
    for i in range(count):
        total = <int16_t>(b[i] * taps.weights[1] + c[i] * taps.weights[2] - a[i] * taps.weights[0]
                          - d[i] * taps.weights[3] + (1 << WEIGHT_BITS - 1)) >> WEIGHT_BITS
        out[i] = <uint8_t>min(max(total, <int16_t>min(b[i], c[i])), <int16_t>max(b[i], c[i]))


cdef inline void widen_strip(const uint32_t* source, int width, int rows, const CubicTaps* taps, uint32_t* wide,
                             int wide_width, uint32_t* columns) noexcept nogil:
    """The rows are turned into columns, so that a pixel's taps serve them all. `columns` holds width + 4 of those."""
    cdef uint32_t blended[STRIP]
    cdef const uint8_t* first
    cdef int x, y
    for y in range(rows):
        for x in range(width):
            columns[(x + 2) * STRIP + y] = source[<Py_ssize_t>y * width + x]
    for x in range(2):
        memcpy(columns + x * STRIP, columns + 2 * STRIP, sizeof(blended))
        memcpy(columns + (width + 2 + x) * STRIP, columns + (width + 1) * STRIP, sizeof(blended))
    for x in range(wide_width):
        first = <const uint8_t*>(columns + (taps[x].first + 2) * STRIP)
        blend_rows(first, first + 4 * STRIP, first + 8 * STRIP, first + 12 * STRIP, taps[x], <uint8_t*>blended,
                   4 * STRIP)
        for y in range(STRIP):
            wide[<Py_ssize_t>y * (wide_width + ROW_GAP) + x] = blended[y]


cdef inline bint upscale_rows(const uint32_t* source, int width, int height, uint32_t* out, int out_width,
                              int out_height, bint turn_over, int start, int stop) noexcept nogil:
    """Fills these rows of `out`, which count from its last if it is turned over. False when out of memory."""
    cdef Py_ssize_t pitch = out_width + ROW_GAP
    cdef uint32_t* wide = <uint32_t*>calloc((pitch + width + 4) * STRIP, sizeof(uint32_t))
    cdef CubicTaps* across = <CubicTaps*>malloc(out_width * sizeof(CubicTaps))
    cdef const uint8_t* rows[4]
    cdef CubicTaps taps
    cdef int x, y, i, held = -2 * STRIP  # the first row of the source that is in `wide`
    cdef bint has_memory = wide != NULL and across != NULL
    for x in range(out_width if has_memory else 0):
        across[x] = cubic_taps(x, out_width, width)
    for y in range(start, stop if has_memory else 0):
        taps = cubic_taps(y, out_height, height)
        if min(taps.first + 3, height - 1) >= held + STRIP:
            held = max(taps.first, 0)
            widen_strip(source + <Py_ssize_t>held * width, width, min(STRIP, height - held), across, wide, out_width,
                        wide + pitch * STRIP)
        for i in range(4):
            rows[i] = <const uint8_t*>(wide + pitch * (min(max(taps.first + i, 0), height - 1) - held))
        blend_rows(rows[0], rows[1], rows[2], rows[3], taps,
                   <uint8_t*>(out + <Py_ssize_t>(out_height - 1 - y if turn_over else y) * out_width), 4 * out_width)
    free(wide)
    free(across)
    return has_memory

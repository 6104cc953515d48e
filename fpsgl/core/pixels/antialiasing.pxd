# Morphological anti-aliasing (MLAA: Reshetov, 2009). A slanted edge is drawn as a staircase. Each tread is a run of
# unlike pixels between two rows, or two columns, and the risers at its ends tell where the true edge passes.

from fpsgl.core.common cimport int32_t, memcmp, memcpy, uint32_t, uint8_t

cdef enum:
    EDGE_CONTRAST = 20  # of 255, in any channel
    LONGEST_TREAD = 64  # pixels; a longer one is smoothed only near its ends

ctypedef struct Staircases:
    const uint8_t* source  # four bytes a pixel
    uint8_t* smooth
    const uint8_t* risers  # for each pixel, whether it is unlike the one before it along the tread
    Py_ssize_t along  # pixels from one to the next, along a tread and across it
    Py_ssize_t across
    int length  # of a whole row or column


cdef inline void mark_edges(const uint8_t* first, const uint8_t* second, uint8_t* edges,
                            Py_ssize_t count) noexcept nogil:
    cdef uint8_t red, green, blue
    cdef Py_ssize_t i
    for i in range(count):
        red = max(first[4 * i], second[4 * i]) - min(first[4 * i], second[4 * i])
        green = max(first[4 * i + 1], second[4 * i + 1]) - min(first[4 * i + 1], second[4 * i + 1])
        blue = max(first[4 * i + 2], second[4 * i + 2]) - min(first[4 * i + 2], second[4 * i + 2])
        edges[i] = max(red, green, blue) > <uint8_t>EDGE_CONTRAST


cdef inline void blend_pixel(uint8_t* pixel, const uint8_t* other, uint32_t share) noexcept nogil:
    """By so many 256ths, two channels at a time."""
    cdef uint32_t a, b, mask = 0x00FF00FF, half = 0x00800080
    memcpy(&a, pixel, 4)
    memcpy(&b, other, 4)
    a = (((a & mask) * (256 - share) + (b & mask) * share + half) >> 8 & mask
         | ((a >> 8 & mask) * (256 - share) + (b >> 8 & mask) * share + half) & ~mask)
    memcpy(pixel, &a, 4)


cdef inline void smooth_half(const Staircases* stairs, Py_ssize_t pixel, Py_ssize_t step, int riser,
                             float reach) noexcept nogil:
    """The edge leaves the middle of the riser, and meets the tread after `reach` pixels. `riser` is 1 or -1."""
    cdef Py_ssize_t own = pixel if riser > 0 else pixel - stairs.across, other = own - riser * stairs.across
    cdef float slope = 128 / reach, left = reach
    while left > 0:
        blend_pixel(stairs.smooth + 4 * own, stairs.source + 4 * other,
                    <uint32_t>(slope * (left - <float>0.5 if left >= 1 else left * left / 2)))
        own, other, left = own + step, other + step, left - 1


cdef inline int riser_at(const Staircases* stairs, Py_ssize_t pixel) noexcept nogil:
    """1 on this pixel's side of a tread, -1 on the other, or 0. One over a pixel high is a true corner, and is kept."""
    cdef const uint8_t* risers = stairs.risers + pixel
    cdef int side = risers[0] - risers[-stairs.across]
    return 0 if side and risers[stairs.across if side > 0 else -2 * stairs.across] else side


cdef inline void smooth_tread(const Staircases* stairs, Py_ssize_t line, int start, int stop) noexcept nogil:
    """It lies between the row or column that begins at pixel `line`, and the one before."""
    cdef Py_ssize_t first = line + start * stairs.along, after = line + stop * stairs.along
    cdef int opening = riser_at(stairs, first) if start else 0
    cdef int closing = riser_at(stairs, after) if stop < stairs.length else 0
    # A step of one pixel is met both as a row and as a column, and gets half from each.
    cdef float reach = min(stop - start, LONGEST_TREAD) / <float>2 if stop - start > 1 else 0.25
    if opening:
        smooth_half(stairs, first, stairs.along, opening, reach)
    if closing:
        smooth_half(stairs, after - stairs.along, -stairs.along, closing, reach)


cdef inline int next_change(const uint8_t* flags, const uint8_t* before, int x, int width) noexcept nogil:
    """The first place from `x` where two rows of flags differ, or `width`."""
    while x + 8 <= width and not memcmp(flags + x, before + x, 8):
        x += 8
    while x < width and flags[x] == before[x]:
        x += 1
    return x


cdef inline void smooth_edges(const uint8_t* source, uint8_t* smooth, int width, int height, uint8_t* flags,
                              int32_t* starts) noexcept nogil:
    """`flags` is zeros, for 2 (height + 2) rows. `starts` has room for one row."""
    cdef Py_ssize_t area = <Py_ssize_t>width * height, line
    # Whether each pixel is unlike the one to its left, and the one below. Each has a row of zeros before and after.
    cdef uint8_t* upright = flags + width
    cdef uint8_t* level = upright + area + 2 * width
    cdef Staircases rows = Staircases(source, smooth, upright, 1, width, width)
    cdef Staircases columns = Staircases(source, smooth, level, width, 1, height)
    cdef int x, y, start
    memcpy(smooth, source, 4 * area)
    mark_edges(source, source + 4 * width, level + width, area - width)
    for y in range(height):
        line = <Py_ssize_t>y * width
        mark_edges(source + 4 * line, source + 4 * line + 4, upright + line + 1, width - 1)
    for y in range(height + 1):
        line = <Py_ssize_t>y * width
        x = next_change(level + line, flags, 0, width)
        while x < width:
            start = x
            while x < width and level[line + x]:
                x += 1
            smooth_tread(&rows, line, start, x)
            x = next_change(level + line, flags, x, width)
        x = next_change(upright + line, upright + line - width, 0, width)
        while x < width:
            if upright[line + x]:
                starts[x] = y
            else:
                smooth_tread(&columns, x, starts[x], y)
            x = next_change(upright + line, upright + line - width, x + 1, width)

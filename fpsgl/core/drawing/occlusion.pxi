# Which triangles of many small things can show in a picture with one sample a pixel, by a depth buffer of our own.
# Every test errs towards showing, so leaving the others out does not change the picture.

cdef double SUBPIXEL_MARGIN = 0.02  # pixels; rasterisers round vertices to a sixteenth or finer
cdef double DEPTH_MARGIN = 1e-6  # of clip space, which the GPU works out in float32
cdef int MOST_TESTED_PIXELS = 4096  # anything larger is drawn sooner than it is tested
cdef uint64_t WHOLE_ITEM = ~(<uint64_t>0)


cdef struct Canvas:
    double* depths  # at each pixel's centre, something opaque is at least this near
    int width, height


cdef struct Dot:
    double x, y, depth  # pixel centres are at whole numbers


cdef struct Patch:
    int left, right, bottom, top  # the pixels from left and bottom up to, but without, right and top


cdef inline bint to_canvas(const double* matrix, double x, double y, double z, Dot* dot) noexcept nogil:
    """False for a point that is not well beyond the near plane."""
    cdef double[4] clip
    cdef int k
    for k in range(4):
        clip[k] = x * matrix[k] + y * matrix[4 + k] + z * matrix[8 + k] + matrix[12 + k]
    cdef double nearness = 1 / clip[3]
    dot.x, dot.y, dot.depth = clip[0] * nearness, clip[1] * nearness, clip[2] * nearness
    return clip[3] > 0 and dot.depth > -1 and fabs(dot.x) + fabs(dot.y) < 1e5


cdef inline Patch patch_around(const Canvas* canvas, const Dot* dots, int count) noexcept nogil:
    cdef double left = dots[0].x, right = left, bottom = dots[0].y, top = bottom
    cdef int i
    for i in range(1, count):
        left, right = min(left, dots[i].x), max(right, dots[i].x)
        bottom, top = min(bottom, dots[i].y), max(top, dots[i].y)
    return Patch(
        max(<int>floor(left - SUBPIXEL_MARGIN) + 1, 0), min(<int>floor(right + SUBPIXEL_MARGIN) + 1, canvas.width),
        max(<int>floor(bottom - SUBPIXEL_MARGIN) + 1, 0), min(<int>floor(top + SUBPIXEL_MARGIN) + 1, canvas.height),
    )


cdef inline bint patch_shows(const Canvas* canvas, Patch patch, double depth) noexcept nogil:
    cdef int x, y
    for y in range(patch.bottom, patch.top):
        for x in range(patch.left, patch.right):
            if depth <= canvas.depths[<Py_ssize_t>y * canvas.width + x]:
                return True
    return False


cdef inline bint paint_triangle(Canvas* canvas, const Dot* dots, int front) noexcept nogil:
    """Whether it may show. `front` is 1 if only its anticlockwise side is drawn, -1 for the other, or 0 for both."""
    cdef Dot a = dots[0], b = dots[1], c = dots[2]
    cdef double area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)
    if area * front < 0 or area == 0:
        return False
    cdef Patch patch = patch_around(canvas, dots, 3)
    if patch.left >= patch.right or patch.bottom >= patch.top:
        return False
    cdef double slope_x = ((b.depth - a.depth) * (c.y - a.y) - (c.depth - a.depth) * (b.y - a.y)) / area
    cdef double slope_y = ((c.depth - a.depth) * (b.x - a.x) - (b.depth - a.depth) * (c.x - a.x)) / area
    cdef double doubt = (fabs(slope_x) + fabs(slope_y)) * SUBPIXEL_MARGIN + DEPTH_MARGIN
    cdef Dot[3] edges  # each gives the distance inwards from one edge, which is never overstated
    cdef double scale, inset, depth
    cdef int i, x, y
    for i in range(3):
        b, c = dots[i], dots[(i + 1) % 3]
        scale = copysign(1, area) / (fabs(c.x - b.x) + fabs(c.y - b.y))
        edges[i] = Dot((b.y - c.y) * scale, (c.x - b.x) * scale, (b.x * c.y - b.y * c.x) * scale)
    cdef bint shows = False
    cdef double* row
    for y in range(patch.bottom, patch.top):
        row = canvas.depths + <Py_ssize_t>y * canvas.width
        for x in range(patch.left, patch.right):
            inset = INFINITY
            for i in range(3):
                inset = min(inset, edges[i].x * x + edges[i].y * y + edges[i].depth)
            depth = a.depth + slope_x * (x - a.x) + slope_y * (y - a.y)
            shows |= (inset >= -SUBPIXEL_MARGIN) & (depth - doubt <= row[x])
            row[x] = min(row[x], depth + doubt if inset > SUBPIXEL_MARGIN else INFINITY)
    return shows


cdef uint64_t paint_item(
    Canvas* canvas, const double* matrix, const double* box, const float* corners, int64_t triangles, int front
) noexcept nogil:
    """A bit for each triangle that may show. With all 64 set, it must be drawn whole."""
    cdef Dot[8] dots
    cdef double nearest = INFINITY
    cdef int i
    for i in range(8):
        if not to_canvas(matrix, box[3 * (i & 1)], box[1 + 3 * (i >> 1 & 1)], box[2 + 3 * (i >> 2)], &dots[i]):
            return WHOLE_ITEM
        nearest = min(nearest, dots[i].depth)
    cdef Patch patch = patch_around(canvas, dots, 8)
    if <int64_t>(patch.right - patch.left) * (patch.top - patch.bottom) > MOST_TESTED_PIXELS:
        return WHOLE_ITEM
    if not patch_shows(canvas, patch, nearest - DEPTH_MARGIN):
        return 0
    cdef uint64_t shows = 0 if triangles else WHOLE_ITEM
    cdef int64_t triangle
    for triangle in range(triangles):
        for i in range(3):
            if not to_canvas(matrix, corners[3 * i], corners[3 * i + 1], corners[3 * i + 2], &dots[i]):
                return WHOLE_ITEM
        shows |= <uint64_t>paint_triangle(canvas, dots, front) << triangle
        corners += 9
    return shows


def visible_triangles(
    const float[:, ::1] placements, const double[:, :, ::1] bounds, const int64_t[:, ::1] faces,
    const float[:, :, ::1] triangles, const double[:, ::1] to_pixels, int width, int height
):
    """For each item, a bit for each triangle that may show past the items before it."""
    cdef Py_ssize_t count = placements.shape[0], item, k, axis
    if (
        (placements.shape[1], bounds.shape[0], bounds.shape[1], bounds.shape[2]) != (12, count, 2, 3)
        or (faces.shape[0], faces.shape[1], triangles.shape[1], triangles.shape[2]) != (count, 3, 3, 3)
        or (to_pixels.shape[0], to_pixels.shape[1]) != (4, 4) or min(width, height) < 1
    ):
        raise ValueError("the arrays' shapes do not agree")
    cdef double[:, ::1] depths = np.full((height, width), INFINITY)
    cdef Canvas canvas = Canvas(&depths[0, 0], width, height)
    shown = np.empty(count, np.uint64)
    cdef uint64_t[::1] shows = shown
    cdef double[16] matrix
    cdef const float* placement
    cdef int64_t first, length
    for item in range(count):
        placement, first, length = &placements[item, 0], faces[item, 0], faces[item, 1]
        if first < 0 or not 0 <= length <= min(triangles.shape[0] - first, 63):
            raise ValueError("an item's triangles are out of range")
        for k in range(4):
            matrix[12 + k] = to_pixels[3, k]
            for axis in range(3):
                matrix[12 + k] += placement[4 * axis + 3] * to_pixels[axis, k]
                matrix[4 * axis + k] = (
                    placement[4 * axis] * to_pixels[0, k] + placement[4 * axis + 1] * to_pixels[1, k]
                    + placement[4 * axis + 2] * to_pixels[2, k]
                )
        shows[item] = paint_item(
            &canvas, matrix, &bounds[item, 0, 0], &triangles[first, 0, 0] if length else NULL, length, faces[item, 2]
        )
    return shown

# Levels of detail for fpsgl/render/.

from fpsgl.core.common cimport Vec3, int32_t, uint8_t
from fpsgl.core.rendering cimport Collapser, Quadric, simplify_once, start_simplifying
# Uses arguments, baking


def simplify_triangles(positions, triangles, points, wedges, attributes, errors):
    """The triangles that are left at each of these rising errors. The other arguments are as in `Collapser`."""
    cdef Py_ssize_t count = len(positions)
    cdef list held = [], levels = []
    cdef Collapser s
    if not (0 < count <= MAX_ROWS and 0 < len(triangles) <= MAX_ROWS):
        raise ValueError(f"a mesh must have from 1 to {MAX_ROWS:,} vertices and triangles")
    corners = np.array(triangles, np.int32, order="C")
    for rows in corners, np.asarray(points), np.asarray(wedges):
        check_rows(rows, count)
    s.triangle_count, s.vertex_count, s.attribute_count = len(corners), count, np.shape(attributes)[1]
    s.corners = <int32_t*>array_data(held, corners, np.int32, (s.triangle_count, 3))
    s.positions = <const Vec3*>array_data(held, positions, float, (count, 3))
    s.points = <const int32_t*>array_data(held, points, np.int32, (count,))
    s.wedges = <const int32_t*>array_data(held, wedges, np.int32, (count,))
    s.attributes = <const float*>array_data(held, attributes, np.float32, (count, s.attribute_count))
    s.quadrics = <Quadric*>array_data(held, np.zeros(count * sizeof(Quadric), np.uint8), np.uint8, (-1,))
    s.fan_starts = <int32_t*>array_data(held, np.zeros(count + 1, np.int32), np.int32, (-1,))
    s.fans = <int32_t*>array_data(held, np.zeros(corners.size, np.int32), np.int32, (-1,))
    s.locked = <uint8_t*>array_data(held, np.zeros(count, np.uint8), np.uint8, (-1,))
    start_simplifying(&s)
    for error in errors:
        simplify_once(&s, error)
        levels.append(corners[:s.triangle_count].copy())
    return levels

# A triangle mesh as a 4-wide tree of boxes.
#
# A leaf keeps four triangles side by side and no boxes: their corners' minima and maxima cost less than the memory
# would, and every triangle still gets a SIMD box test.

from fpsgl.core.common cimport (Box, Vec3, Vec3x4, absolute, along, f4, f4_at_most, f4_load, f4_max, f4_min, f4_splat,
                                f4_sub, free, int32_t, load4, memset, prefetch, sub, vec3)
from fpsgl.core.geometry.triangle cimport Triangle

cdef enum:
    MAX_TRIANGLES = 100_000_000
    WHOLE_LEAF = 4
    NO_TRIANGLE = 0
    CACHE_LINE = 64  # bytes

cdef extern from *:
    const double FLOAT_ROUNDING "1.2e-7"
    const float NOWHERE "1e18f"  # unused lanes hold this point, which no query reaches and whose square is finite

# A part is a node (its index), a leaf or one triangle: ~(8 leaf + lane), with WHOLE_LEAF for the lane of a leaf.
ctypedef int32_t BvhRef

ctypedef struct Node:
    float low[3][4]
    float high[3][4]
    BvhRef child[4]

ctypedef struct Leaf:
    float corner[3][3][4]  # corner, axis, lane
    int32_t row[4]  # in the caller's array of triangles

ctypedef struct Mesh:
    Node* nodes
    Leaf* leaves
    int32_t node_count
    int32_t leaf_count
    BvhRef root
    Box bounds

ctypedef struct Boxes4:
    f4 low[3]
    f4 high[3]


cdef inline BvhRef leaf_part(int32_t leaf, int lane) noexcept nogil:
    return ~(8 * leaf + lane)


cdef inline bint is_triangle(BvhRef part) noexcept nogil:
    return part < 0 and (~part & 7) != WHOLE_LEAF


cdef inline bint has_triangle(const Mesh* mesh, BvhRef part) noexcept nogil:
    return mesh != NULL and is_triangle(part) and ~part >> 3 < mesh.leaf_count


cdef inline Vec3x4 leaf_corner(const Leaf* leaf, int corner) noexcept nogil:
    return load4(<const float*>leaf.corner[corner])


cdef inline void node_boxes(const Node* node, Boxes4* boxes) noexcept nogil:
    cdef int axis
    for axis in range(3):
        boxes.low[axis], boxes.high[axis] = f4_load(node.low[axis]), f4_load(node.high[axis])


cdef inline void child_boxes(const Mesh* mesh, BvhRef part, Boxes4* boxes) noexcept nogil:
    """Of a node's children, or a leaf's triangles."""
    cdef int axis
    cdef f4 a, b, c
    if part >= 0:
        node_boxes(&mesh.nodes[part], boxes)
        return
    cdef const Leaf* leaf = &mesh.leaves[~part >> 3]
    for axis in range(3):
        a, b, c = f4_load(leaf.corner[0][axis]), f4_load(leaf.corner[1][axis]), f4_load(leaf.corner[2][axis])
        boxes.low[axis], boxes.high[axis] = f4_min(f4_min(a, b), c), f4_max(f4_max(a, b), c)


cdef inline const void* prefetch_part(const Mesh* mesh, BvhRef part) noexcept nogil:
    """Returns the address of its node or leaf."""
    cdef size_t is_leaf = part >> 31  # all bits or none: a branch would be a coin toss
    cdef size_t start = (is_leaf & (<size_t>mesh.leaves + (~part >> 3) * sizeof(Leaf))
                         | ~is_leaf & (<size_t>mesh.nodes + part * sizeof(Node)))
    prefetch(<const void*>start)
    prefetch(<const void*>(start + CACHE_LINE))
    prefetch(<const void*>(start + sizeof(Node) - 1))
    return <const void*>start


cdef inline BvhRef child_part(const Mesh* mesh, BvhRef part, int lane) noexcept nogil:
    return mesh.nodes[part].child[lane] if part >= 0 else leaf_part(~part >> 3, lane)


cdef inline int32_t read_triangle(const Mesh* mesh, BvhRef part, Vec3 origin, Triangle* triangle) noexcept nogil:
    """Gives its corners relative to `origin`, and returns its row."""
    cdef const Leaf* leaf = &mesh.leaves[~part >> 3]
    cdef int lane = ~part & 3
    triangle.a = sub(vec3(leaf.corner[0][0][lane], leaf.corner[0][1][lane], leaf.corner[0][2][lane]), origin)
    triangle.b = sub(vec3(leaf.corner[1][0][lane], leaf.corner[1][1][lane], leaf.corner[1][2][lane]), origin)
    triangle.c = sub(vec3(leaf.corner[2][0][lane], leaf.corner[2][1][lane], leaf.corner[2][2][lane]), origin)
    return leaf.row[lane]


cdef inline void spread_box(Box box, Boxes4* spread) noexcept nogil:
    """One box in all four lanes, rounded outwards."""
    cdef Vec3 low = along(box.low, absolute(box.low), -FLOAT_ROUNDING)
    cdef Vec3 high = along(box.high, absolute(box.high), FLOAT_ROUNDING)
    spread.low[0], spread.high[0] = f4_splat(<float>low.x), f4_splat(<float>high.x)
    spread.low[1], spread.high[1] = f4_splat(<float>low.y), f4_splat(<float>high.y)
    spread.low[2], spread.high[2] = f4_splat(<float>low.z), f4_splat(<float>high.z)


cdef inline int overlapping_lanes(const Boxes4* a, const Boxes4* b) noexcept nogil:
    cdef f4 x = f4_max(f4_sub(a.low[0], b.high[0]), f4_sub(b.low[0], a.high[0]))
    cdef f4 y = f4_max(f4_sub(a.low[1], b.high[1]), f4_sub(b.low[1], a.high[1]))
    cdef f4 z = f4_max(f4_sub(a.low[2], b.high[2]), f4_sub(b.low[2], a.high[2]))
    return f4_at_most(f4_max(f4_max(x, y), z), f4_splat(0))


cdef inline size_t mesh_bytes(const Mesh* mesh) noexcept nogil:
    return mesh.node_count * sizeof(Node) + mesh.leaf_count * sizeof(Leaf)


cdef inline void free_mesh(Mesh* mesh) noexcept nogil:
    free(mesh.nodes)
    free(mesh.leaves)
    memset(mesh, 0, sizeof(Mesh))

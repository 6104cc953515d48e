# A scene's transform hierarchy: world matrices from each node's position, rotation and scale.

from fpsgl.core.common cimport Quat, Vec3, basis_of, int64_t, memcmp, memset, scaled, uint8_t
from fpsgl.core.skeletal.affine cimport Affine, affine_product, load_affine, store_affine

cdef enum:  # as in scene/table.py
    ROOT_ROW = 0
    ROW_TOUCHED = 1
    ROW_NEW_AXES = 3

cdef enum:
    ROW_UNSEEN
    ROW_STILL
    ROW_MOVED

ctypedef struct NodeColumns:  # those of a NodeTable
    Py_ssize_t count
    const int64_t* ids
    const Py_ssize_t* parents
    uint8_t* stale
    int64_t* revisions
    Vec3* positions
    Quat* rotations
    Vec3* scales
    double* local
    double* world
    const double* display
    double* world_display
    Py_ssize_t display_width
    uint8_t* seen  # these two are scratch
    Py_ssize_t* pending


cdef inline Py_ssize_t parent_row(const NodeColumns* nodes, Py_ssize_t row) noexcept nogil:
    return nodes.parents[row] if 0 <= nodes.parents[row] < nodes.count else ROOT_ROW


cdef inline Affine local_affine(const NodeColumns* nodes, Py_ssize_t row) noexcept nogil:
    """The stored axes may have shear, so they are kept until the rotation or the scale is set."""
    cdef Affine local
    if nodes.stale[row] == ROW_NEW_AXES:
        local.axes = basis_of(nodes.rotations[row])
        local.axes.x = scaled(local.axes.x, nodes.scales[row].x)
        local.axes.y = scaled(local.axes.y, nodes.scales[row].y)
        local.axes.z = scaled(local.axes.z, nodes.scales[row].z)
    else:
        local = load_affine(nodes.local + 16 * row)
    local.origin = nodes.positions[row]
    return local


cdef inline Affine world_affine(const NodeColumns* nodes, Py_ssize_t row) noexcept nogil:
    """Of one node as it stands now, with no update of the rest."""
    cdef Affine world = local_affine(nodes, row), above
    cdef Py_ssize_t _
    for _ in range(nodes.count):
        row = parent_row(nodes, row)
        if row == ROOT_ROW:
            break
        above = local_affine(nodes, row)
        world = affine_product(&world, &above)
    return world


cdef inline bint any_stale(const NodeColumns* nodes) noexcept nogil:
    return nodes.stale[0] or memcmp(nodes.stale, nodes.stale + 1, nodes.count - 1) != 0


cdef inline void update_row(NodeColumns* nodes, Py_ssize_t row, Py_ssize_t parent) noexcept nogil:
    cdef Affine local = local_affine(nodes, row), above = load_affine(nodes.world + 16 * parent)
    cdef Affine world = affine_product(&local, &above)
    cdef Py_ssize_t i, width = nodes.display_width
    store_affine(&local, nodes.local + 16 * row)
    store_affine(&world, nodes.world + 16 * row)
    for i in range(width):
        nodes.world_display[width * row + i] = nodes.display[width * row + i] * nodes.world_display[width * parent + i]


cdef inline void update_hierarchy(NodeColumns* nodes, int64_t revision) noexcept nogil:
    """Rows are in no order, so each first climbs to an ancestor that is done, and then works back down."""
    cdef Py_ssize_t first, row, parent, depth
    memset(nodes.seen, ROW_UNSEEN, nodes.count)
    nodes.seen[<int>ROOT_ROW], nodes.stale[<int>ROOT_ROW] = ROW_STILL, 0
    for first in range(nodes.count):
        row, depth = first, 0
        while nodes.seen[row] == ROW_UNSEEN:
            nodes.seen[row], nodes.pending[depth] = ROW_STILL, row
            row, depth = parent_row(nodes, row), depth + 1
        while depth:
            depth -= 1
            parent, row = row, nodes.pending[depth]
            if nodes.stale[row] or nodes.seen[parent] == ROW_MOVED:
                update_row(nodes, row, parent)
                nodes.seen[row], nodes.stale[row], nodes.revisions[row] = ROW_MOVED, 0, revision

# Triangles between the lattice's nodes. Vertex i is node i.

from fpsgl.core.common cimport Vec3, along, fabs, free, int32_t
from fpsgl.core.mover cimport ON_FACE, SKIN
from fpsgl.core.navigation.lattice cimport (DIRECTIONS, Lattice, LatticeNode, UNTRIED, column_slot, good_neighbour,
                                            neighbour_of, node_beside, node_near, step_x, step_z, top_node)
from fpsgl.core.navigation.navmesh cimport (NO_INDEX, NavData, add_nav_triangle, add_nav_vertex, next_edge, pair_edges,
                                            tail_of, twin_of, zeroed)
from fpsgl.core.navigation.planar cimport flat_direction, left_of, orient, point_between
from fpsgl.core.navigation.quadtree cimport Sheet, Square, lattice_point, sheet_height
from fpsgl.core.navigation.walker cimport Foothold, SHORT_STRIDE, walks_both_ways

cdef enum:
    DETOUR_EDGES = 3  # nodes that are joined by this few edges need no edge of their own

cdef extern from *:
    const double LEAST_AREA "1e-5"  # of a cell's
    const double SLIVER_WIDTH "0.002"  # of a cell


cdef inline void join_nodes(Lattice* lattice, int32_t node, int direction) noexcept nogil:
    lattice.nodes[node].joined |= 1 << (direction & 7)
    lattice.nodes[lattice.nodes[node].neighbour[direction & 7]].joined |= 1 << (direction + 4 & 7)


cdef inline bint is_open_corner(Lattice* lattice, int32_t node, int direction) noexcept nogil:
    """Whether the triangle of a node and its neighbours in `direction` and a quarter turn left can be walked."""
    cdef LatticeNode* nodes = lattice.nodes
    cdef int32_t first = good_neighbour(lattice, node, direction)
    if first == NO_INDEX or nodes[node].meshed >> direction & 1:
        return False
    cdef int32_t second = good_neighbour(lattice, node, direction + 2)
    if second == NO_INDEX or nodes[second].meshed >> (direction + 6 & 7) & 1:
        return False
    cdef const Foothold* a = &nodes[first].hold
    cdef const Foothold* b = &nodes[second].hold
    if orient(nodes[node].hold.foot, a.foot, b.foot) < LEAST_AREA * lattice.tree.cell * lattice.tree.cell:
        return False
    cdef int32_t far = good_neighbour(lattice, first, direction + 2)
    cdef int across = direction + 3 & 7
    if (nodes[first].neighbour[across] == UNTRIED and far != NO_INDEX
            and far == good_neighbour(lattice, second, direction) and is_level_quad(nodes, node, first, far, second)):
        nodes[first].neighbour[across], nodes[second].neighbour[across ^ 4] = second, first
    return good_neighbour(lattice, first, across) == second


cdef inline bint is_level_quad(const LatticeNode* nodes, int32_t a, int32_t b, int32_t c, int32_t d) noexcept nogil:
    """Nothing as wide as the capsule fits inside a cell, so where its sides are plain, so is its diagonal."""
    return (nodes[a].hold.support.kind == nodes[b].hold.support.kind == nodes[c].hold.support.kind
            == nodes[d].hold.support.kind == ON_FACE
            and fabs(nodes[a].hold.foot.y + nodes[c].hold.foot.y - nodes[b].hold.foot.y - nodes[d].hold.foot.y) < SKIN)


cdef inline int mesh_cell(NavData* nav, Lattice* lattice, const Square* cell) except -1:
    cdef LatticeNode* nodes = lattice.nodes
    cdef int32_t node, first, second
    cdef int corner, direction
    for corner in range(4):
        direction = 4 * (corner & 1) + (corner & 2)  # opposite corners in turn, as they share a diagonal
        node = top_node(lattice, cell.x + (direction == 2 or direction == 4), cell.z + (direction >= 4))
        while node != NO_INDEX:
            if is_open_corner(lattice, node, direction):
                first, second = nodes[node].neighbour[direction], nodes[node].neighbour[direction + 2 & 7]
                add_nav_triangle(nav, node, first, second)
                nodes[node].meshed |= 1 << direction
                nodes[second].meshed |= 1 << (direction + 6 & 7)
                join_nodes(lattice, node, direction)
                join_nodes(lattice, node, direction + 2)
                join_nodes(lattice, first, direction + 3)
            node = nodes[node].below
    return 0


cdef inline int fan_side(NavData* nav, Lattice* lattice, const Sheet* floor, int32_t hub, int32_t x, int32_t z,
                         int direction, int32_t size) except -1:
    """Triangles from the hub to one side of an open square, which is halved wherever a smaller square meets it."""
    cdef int32_t half = size // 2, dx = step_x(direction), dz = step_z(direction)
    if half and column_slot(lattice, x + half * dx, z + half * dz).used:
        fan_side(nav, lattice, floor, hub, x, z, direction, half)
        return fan_side(nav, lattice, floor, hub, x + half * dx, z + half * dz, direction, half)
    cdef int32_t a = node_on_sheet(lattice, floor, x, z)
    cdef int32_t b = node_on_sheet(lattice, floor, x + size * dx, z + size * dz)
    if a != NO_INDEX and b != NO_INDEX:
        add_nav_triangle(nav, a, b, hub)
        if size == 1:
            lattice.nodes[a].neighbour[direction], lattice.nodes[b].neighbour[direction ^ 4] = b, a
            join_nodes(lattice, a, direction)
    return 0


cdef inline int32_t node_on_sheet(const Lattice* lattice, const Sheet* floor, int32_t x, int32_t z) noexcept nogil:
    return node_near(lattice, x, z, sheet_height(floor, lattice_point(&lattice.tree, x, z)),
                     lattice.tree.capsule.height / 2)


cdef inline int mesh_open_square(NavData* nav, Lattice* lattice, const Square* square) except -1:
    cdef Vec3 middle = lattice_point(&lattice.tree, square.x + square.size // 2, square.z + square.size // 2)
    cdef int32_t corner
    cdef int direction
    for direction in range(0, DIRECTIONS, 2):
        corner = node_on_sheet(lattice, &square.floor, square.x + square.size * (direction == 2 or direction == 4),
                               square.z + square.size * (direction >= 4))
        middle.y += (lattice.nodes[corner].hold.foot.y if corner != NO_INDEX
                     else sheet_height(&square.floor, middle)) / 4
    cdef int32_t hub = add_nav_vertex(nav, middle)
    for direction in range(0, DIRECTIONS, 2):
        fan_side(nav, lattice, &square.floor, hub, square.x + square.size * (direction == 2 or direction == 4),
                 square.z + square.size * (direction >= 4), direction, square.size)
    return 0


cdef inline bint are_joined(const LatticeNode* nodes, int32_t start, int32_t goal, int edges) noexcept nogil:
    cdef const LatticeNode* node = &nodes[start]
    cdef int direction
    if start == goal or max(fabs(node.x - nodes[goal].x), fabs(node.z - nodes[goal].z)) > edges:
        return start == goal
    for direction in range(DIRECTIONS if edges else 0):
        if node.joined >> direction & 1 and are_joined(nodes, node.neighbour[direction], goal, edges - 1):
            return True
    return False


cdef inline int mesh_passage(NavData* nav, Lattice* lattice, int32_t node, int direction) except -1:
    """Where there is room to walk but none to step aside, the mesh is a sliver along the way."""
    cdef const LatticeNode* nodes = lattice.nodes
    if nodes[node].joined >> direction & 1 or nodes[node].neighbour[direction] == NO_INDEX:
        return 0
    if direction & 1 and nodes[node].meshed >> direction - 1 & 1:  # a triangle is in the way
        return 0
    cdef int32_t other = node_beside(lattice, node, direction)
    if (other == NO_INDEX or are_joined(nodes, node, other, DETOUR_EDGES)
            or neighbour_of(lattice, node, direction) == NO_INDEX):
        return 0
    if nodes[node].rough >> direction & 1 and not walks_both_ways(lattice.walker, &nodes[node].hold, &nodes[other].hold,
                                                                  SHORT_STRIDE):
        return 0
    cdef Vec3 a = nodes[node].hold.foot, b = nodes[other].hold.foot
    cdef Vec3 aside = along(point_between(a, b, 0.5), left_of(flat_direction(a, b)), SLIVER_WIDTH * lattice.tree.cell)
    add_nav_triangle(nav, node, other, add_nav_vertex(nav, aside))
    join_nodes(lattice, node, direction)
    return 0


cdef inline int mesh_passages(NavData* nav, Lattice* lattice, const Square* cell, bint diagonal) except -1:
    cdef int32_t node
    cdef int side
    for side in range(2):
        node = top_node(lattice, cell.x + (diagonal and side), cell.z)
        while node != NO_INDEX:
            mesh_passage(nav, lattice, node, 2 * side + diagonal)
            node = lattice.nodes[node].below
    return 0


cdef inline int pair_all_edges(NavData* nav) except -1:
    """Each edge is looked up at its lesser vertex, which is never a hub with its thousands."""
    cdef int32_t* first = <int32_t*>zeroed(nav.vertex_count + 4 * <size_t>nav.triangle_count, sizeof(int32_t))
    cdef int32_t* following = first + nav.vertex_count  # these two hold a half-edge plus one
    cdef int32_t edge, other, a, b
    for edge in range(4 * nav.triangle_count):
        if edge & 3 == 3:
            continue
        a, b = tail_of(nav, edge), tail_of(nav, next_edge(edge))
        other = first[min(a, b)] - 1
        while other != NO_INDEX and not (tail_of(nav, other) == b and tail_of(nav, next_edge(other)) == a
                                         and twin_of(nav, other) == NO_INDEX):
            other = following[other] - 1
        if other != NO_INDEX:
            pair_edges(nav, edge, other)
        else:
            following[edge], first[min(a, b)] = first[min(a, b)], edge + 1
    free(first)
    return 0


cdef inline int triangulate(NavData* nav, Lattice* lattice) except -1:
    cdef const Square* squares = lattice.tree.squares
    cdef int32_t i
    cdef bint diagonal
    for i in range(lattice.node_count):
        add_nav_vertex(nav, lattice.nodes[i].hold.foot)
    for i in range(lattice.tree.count):
        if squares[i].size > 1:
            mesh_open_square(nav, lattice, &squares[i])
    for i in range(lattice.tree.count):
        if squares[i].size == 1:
            mesh_cell(nav, lattice, &squares[i])
    for diagonal in range(2):
        for i in range(lattice.tree.count):
            if squares[i].size == 1:
                mesh_passages(nav, lattice, &squares[i], diagonal)
    return pair_all_edges(nav)

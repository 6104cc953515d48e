# Footholds on every floor at the quadtree's corners, and which of their neighbours can be walked to.
#
# As in dual contouring, a foothold may lie anywhere in the cell round its lattice point. Walls push it aside, so the
# mesh meets them exactly, and a door that the capsule only just fits has footholds down its middle.

from fpsgl.core.common cimport Vec3, fabs, free, int32_t, uint32_t, uint64_t, uint8_t
from fpsgl.core.mover cimport CharacterBody, ON_FACE, SKIN, Support, is_walkable
from fpsgl.core.navigation.navmesh cimport NO_INDEX, make_room, zeroed
from fpsgl.core.navigation.planar cimport flat_distance_squared, nearest_on_triangle
from fpsgl.core.navigation.quadtree cimport Quadtree, Square, headroom_column, is_under_water, lattice_point, mixed_bits
from fpsgl.core.navigation.scan cimport StaticScan, scan_next_triangle, start_static_scan
from fpsgl.core.navigation.walker cimport Foothold, Going, IMPASSABLE, ROUGH_GOING, Walker, find_foothold, going_between

cdef enum:
    MAX_SURFACES = 512  # over one lattice point
    UNTRIED = -2
    DIRECTIONS = 8  # from +x, turning left; the odd ones are diagonal

cdef extern from *:
    const double CELL_REACH "0.56"  # of a cell, from its middle: a little over a half, so that neighbours overlap
    const double SAME_FLOOR "0.1"  # of the capsule's height

ctypedef struct LatticeNode:
    Foothold hold
    int32_t x
    int32_t z
    int32_t below  # the next node of its column
    int32_t neighbour[DIRECTIONS]  # that it can walk to and from, or NO_INDEX, or UNTRIED
    uint8_t meshed  # a bit for each direction in which a triangle's half-edge leaves it
    uint8_t joined  # and for each in which the mesh has an edge
    uint8_t rough  # and for each in which the going is rough
    bint marginal  # its lattice point has no floor

ctypedef struct Column:
    int32_t x
    int32_t z
    int32_t top  # its first node, or NO_INDEX
    bint used

ctypedef struct Margin:  # a floor that enters a cell, but misses its middle
    Support floor
    int32_t x
    int32_t z
    bint tried

ctypedef struct Lattice:
    Walker* walker
    Quadtree tree
    Column* columns  # a hash table
    uint32_t column_count, slots
    LatticeNode* nodes
    int32_t node_count, node_capacity
    Margin* margins
    int32_t margin_count, margin_capacity


cdef inline int step_x(int direction) noexcept nogil:
    direction &= 7
    return (direction < 2 or direction == 7) - (2 < direction < 6)


cdef inline int step_z(int direction) noexcept nogil:
    return step_x(direction + 6)


cdef inline Column* column_slot(const Lattice* lattice, int32_t x, int32_t z) noexcept nogil:
    cdef uint32_t slot = <uint32_t>mixed_bits(<uint64_t><uint32_t>x << 32 | <uint32_t>z)
    cdef Column* column
    while True:
        column = &lattice.columns[slot & (lattice.slots - 1)]
        if not column.used or column.x == x and column.z == z:
            return column
        slot += 1


cdef inline int grow_columns(Lattice* lattice) except -1:
    cdef Column* old = lattice.columns
    cdef uint32_t i, slots = lattice.slots
    lattice.columns = <Column*>zeroed(max(4 * slots, 1024), sizeof(Column))
    lattice.slots = max(4 * slots, 1024)
    for i in range(slots):
        if old[i].used:
            column_slot(lattice, old[i].x, old[i].z)[0] = old[i]
    free(old)
    return 0


cdef inline int32_t top_node(const Lattice* lattice, int32_t x, int32_t z) noexcept nogil:
    cdef const Column* column = column_slot(lattice, x, z)
    return column.top if column.used else NO_INDEX


cdef inline int32_t node_near(const Lattice* lattice, int32_t x, int32_t z, double height, double reach) noexcept nogil:
    cdef int32_t node = top_node(lattice, x, z), best = NO_INDEX
    while node != NO_INDEX:
        if fabs(lattice.nodes[node].hold.foot.y - height) < reach:
            best, reach = node, fabs(lattice.nodes[node].hold.foot.y - height)
        node = lattice.nodes[node].below
    return best


cdef inline int try_floor(Lattice* lattice, int32_t x, int32_t z, const Support* floor, bint marginal) except -1:
    cdef Foothold hold
    cdef int direction
    if not find_foothold(lattice.walker, floor, lattice_point(&lattice.tree, x, z), CELL_REACH * lattice.tree.cell,
                         &hold):
        return 0
    make_room(&lattice.nodes, &lattice.node_capacity, lattice.node_count + 1, sizeof(LatticeNode))
    cdef Column* column = column_slot(lattice, x, z)
    cdef LatticeNode* node = &lattice.nodes[lattice.node_count]
    node.hold, node.x, node.z, node.below, node.marginal = hold, x, z, column.top, marginal
    node.meshed = node.joined = node.rough = 0
    for direction in range(DIRECTIONS):
        node.neighbour[direction] = UNTRIED
    column.top = lattice.node_count
    lattice.node_count += 1
    return 0


cdef inline int find_surfaces(const Lattice* lattice, Vec3 centre, Support* surfaces) noexcept nogil:
    """For each height, the nearest point to `centre` of a floor in its cell."""
    cdef const CharacterBody* capsule = lattice.tree.capsule
    cdef double reach = CELL_REACH * lattice.tree.cell, aside, other
    cdef StaticScan scan
    cdef Vec3 near
    cdef int i, count = 0
    start_static_scan(&scan, lattice.tree.filter, headroom_column(&lattice.tree, centre, centre, reach))
    while scan_next_triangle(&scan, capsule.slope_cosine):
        if not is_walkable(capsule, scan.normal):
            continue
        near = nearest_on_triangle(scan.triangle.a, scan.triangle.b, scan.triangle.c, centre)
        if max(fabs(near.x - centre.x), fabs(near.z - centre.z)) > reach:
            continue
        aside, i = flat_distance_squared(near, centre), 0
        while i < count and fabs(surfaces[i].point.y - near.y) > SAME_FLOOR * capsule.height:
            i += 1
        if i < count:
            other = flat_distance_squared(surfaces[i].point, centre)
            if other < aside or other == aside and surfaces[i].point.y >= near.y:
                continue
        if i < MAX_SURFACES:
            surfaces[i] = Support(near, scan.normal, ON_FACE, scan.shape.id, scan.part, scan.row)
            count = max(count, i + 1)
    return count


cdef inline int sample_column(Lattice* lattice, int32_t x, int32_t z) except -1:
    if 2 * lattice.column_count >= lattice.slots:
        grow_columns(lattice)
    cdef Column* column = column_slot(lattice, x, z)
    if column.used:
        return 0
    column[0] = Column(x, z, NO_INDEX, True)
    lattice.column_count += 1
    cdef Support surfaces[MAX_SURFACES]
    cdef Vec3 centre = lattice_point(&lattice.tree, x, z), point
    cdef int i, j, count = find_surfaces(lattice, centre, surfaces)
    for i in range(count):
        point = surfaces[i].point
        if (not lattice.tree.bounds.low.y - SKIN <= point.y <= lattice.tree.bounds.high.y
                or is_under_water(&lattice.tree, point)):
            continue
        for j in range(count):
            if (0 < surfaces[j].point.y - point.y < lattice.tree.capsule.height - lattice.tree.capsule.radius
                    and flat_distance_squared(surfaces[j].point, centre) == 0):
                break  # no headroom
        else:
            if flat_distance_squared(point, centre) == 0:
                try_floor(lattice, x, z, &surfaces[i], False)
            else:
                make_room(&lattice.margins, &lattice.margin_capacity, lattice.margin_count + 1, sizeof(Margin))
                lattice.margins[lattice.margin_count] = Margin(surfaces[i], x, z, False)
                lattice.margin_count += 1
    return 0


cdef inline bint is_needed(const Lattice* lattice, const Margin* margin) noexcept nogil:
    """A beam that misses the lattice needs its footholds, and so does a crack or a kerb between two floors. The rim of
    a wide floor does not, and paths are safer without it."""
    cdef const CharacterBody* capsule = lattice.tree.capsule
    cdef double height = margin.floor.point.y, reach = capsule.step_height + capsule.radius
    cdef int32_t ahead, behind
    cdef bint is_rim = False
    cdef int direction
    if node_near(lattice, margin.x, margin.z, height, capsule.height / 2) != NO_INDEX:
        return False
    for direction in range(0, 4, 2):
        ahead = node_near(lattice, margin.x + step_x(direction), margin.z + step_z(direction), height, reach)
        behind = node_near(lattice, margin.x - step_x(direction), margin.z - step_z(direction), height, reach)
        if ahead != NO_INDEX and behind != NO_INDEX:
            return True
        is_rim = is_rim or max(ahead, behind) != NO_INDEX and not lattice.nodes[max(ahead, behind)].marginal
    return not is_rim


cdef inline int sample_lattice(Lattice* lattice) except -1:
    cdef Square square
    cdef Margin* margin
    cdef int32_t i, corner
    grow_columns(lattice)
    for i in range(lattice.tree.count):
        square = lattice.tree.squares[i]
        for corner in range(4):
            sample_column(lattice, square.x + square.size * (corner & 1), square.z + square.size * (corner >> 1))
    for i in range(2 * lattice.margin_count):  # twice, as a beam's footholds make those at its ends needed
        margin = &lattice.margins[i % lattice.margin_count]
        if not margin.tried and is_needed(lattice, margin):
            margin.tried = True
            try_floor(lattice, margin.x, margin.z, &margin.floor, True)
    return 0


cdef inline int32_t node_beside(const Lattice* lattice, int32_t index, int direction) noexcept nogil:
    """The node of the next column that might be walked to."""
    cdef const LatticeNode* node = &lattice.nodes[index]
    cdef const CharacterBody* capsule = lattice.tree.capsule
    return node_near(lattice, node.x + step_x(direction), node.z + step_z(direction), node.hold.foot.y,
                     max(capsule.height / 2, capsule.step_height) + capsule.radius)


cdef inline int32_t neighbour_of(Lattice* lattice, int32_t index, int direction) noexcept nogil:
    """Tries the walk when it is first asked for."""
    direction &= 7
    cdef LatticeNode* node = &lattice.nodes[index]
    cdef int32_t other
    cdef Going going
    if node.neighbour[direction] == UNTRIED:
        node.neighbour[direction], other = NO_INDEX, node_beside(lattice, index, direction)
        if other != NO_INDEX and node_beside(lattice, other, direction + 4) == index:
            lattice.nodes[other].neighbour[direction ^ 4] = NO_INDEX
            going = going_between(lattice.walker, &node.hold, &lattice.nodes[other].hold)
            if going != IMPASSABLE:
                node.neighbour[direction], lattice.nodes[other].neighbour[direction ^ 4] = other, index
                node.rough |= (going == ROUGH_GOING) << direction
                lattice.nodes[other].rough |= (going == ROUGH_GOING) << (direction ^ 4)
    return node.neighbour[direction]


cdef inline int32_t good_neighbour(Lattice* lattice, int32_t index, int direction) noexcept nogil:
    cdef int32_t other = neighbour_of(lattice, index, direction)
    return NO_INDEX if lattice.nodes[index].rough >> (direction & 7) & 1 else other


cdef inline void free_lattice(Lattice* lattice) noexcept nogil:
    free(lattice.tree.squares)
    free(lattice.columns)
    free(lattice.nodes)
    free(lattice.margins)

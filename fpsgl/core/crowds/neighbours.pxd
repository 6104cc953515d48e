# Who is near whom, from a spatial hash of the ground plan that is sorted afresh for each move. The tree would take many
# times as long.

from fpsgl.core.common cimport Box, box_grown, boxes_overlap, floor, int32_t, int64_t, memset, uint32_t
from fpsgl.core.mover cimport BAND, SKIN
from fpsgl.core.crowds.members cimport CrowdTick, MAX_CROWD_NEIGHBOURS, Member, Occupant, PROBE_MARGIN, occupant_box

cdef extern from *:
    const double CELL_RADII "4.0"
    const double WIDEST_OCCUPANT "4.0"  # cells from its axis; with a wider one, searches would cost more than they save

cdef enum:
    MAX_CANDIDATES = 256  # round one member, or it does not speculate

ctypedef struct SpatialHash:
    int32_t* starts  # of each bucket in `sorted`, and the end of the last
    int32_t* sorted  # occupants
    int32_t* buckets  # of each occupant
    uint32_t mask
    uint32_t stride  # buckets from one row of cells to the next
    double inverse_cell
    double widest  # that any bounds reach from their start
    bint is_usable

ctypedef struct CellWalk:
    const SpatialHash* grid
    int64_t first_x
    int64_t last_x
    int64_t last_z
    int64_t x
    int64_t z


cdef inline int32_t bucket_count(int32_t occupants) noexcept nogil:
    cdef int32_t count = 256
    while count < 2 * occupants:
        count *= 2
    return count


cdef inline int64_t cell_of(const SpatialHash* grid, double coordinate) noexcept nogil:
    return <int64_t>floor(coordinate * grid.inverse_cell)


cdef inline int32_t bucket_of(const SpatialHash* grid, int64_t x, int64_t z) noexcept nogil:
    return (<uint32_t>x + <uint32_t>z * grid.stride) & grid.mask


cdef inline void fill_hash(const CrowdTick* tick, SpatialHash* grid) noexcept nogil:
    """A counting sort."""
    cdef const Occupant* occupant
    cdef int32_t i, buckets = bucket_count(tick.occupant_count)
    grid.mask, grid.stride = buckets - 1, <uint32_t>(0.382 * buckets) | 1  # the golden section spreads rows evenly
    grid.inverse_cell, grid.widest = 1 / (CELL_RADII * tick.occupants.radius + PROBE_MARGIN), 0
    memset(grid.starts, 0, (buckets + 1) * sizeof(int32_t))
    for i in range(tick.occupant_count):
        occupant = &tick.occupants[i]
        grid.widest = max(grid.widest, occupant.bounds.high.x - occupant.start.x)
        grid.buckets[i] = bucket_of(grid, cell_of(grid, occupant.start.x), cell_of(grid, occupant.start.z))
        grid.starts[grid.buckets[i]] += 1
    for i in range(buckets):
        grid.starts[i + 1] += grid.starts[i]
    for i in range(tick.occupant_count):
        grid.starts[grid.buckets[i]] -= 1
        grid.sorted[grid.starts[grid.buckets[i]]] = i
    grid.is_usable = grid.widest * grid.inverse_cell <= WIDEST_OCCUPANT


cdef inline CellWalk cells_round(const SpatialHash* grid, Box box) noexcept nogil:
    """Those where an occupant may start whose bounds come within a skin of the box."""
    box = box_grown(box, grid.widest + SKIN)
    return CellWalk(grid, cell_of(grid, box.low.x), cell_of(grid, box.high.x), cell_of(grid, box.high.z),
                    cell_of(grid, box.low.x), cell_of(grid, box.low.z))


cdef inline bint next_cells(CellWalk* walk, int32_t* start, int32_t* stop) noexcept nogil:
    """Gives the part of `sorted` for a run of cells along x. Far cells share buckets, so some will not be near."""
    if walk.z > walk.last_z or not walk.grid.is_usable:
        return False
    cdef int32_t first = bucket_of(walk.grid, walk.x, walk.z)
    cdef int64_t cells = min(walk.last_x - walk.x, <int64_t>walk.grid.mask - first) + 1
    start[0], stop[0] = walk.grid.starts[first], walk.grid.starts[first + cells]
    walk.x += cells
    if walk.x > walk.last_x:
        walk.x, walk.z = walk.first_x, walk.z + 1
    return True


cdef inline Box reach_of(const Occupant* occupant) noexcept nogil:
    return box_grown(occupant.bounds, PROBE_MARGIN)


cdef inline bint list_neighbours(const CrowdTick* tick, const SpatialHash* grid, int32_t row) noexcept nogil:
    """False if there are too many. Higher rows will not have moved by its turn."""
    cdef Member* member = &tick.members[row]
    cdef Box reach = box_grown(reach_of(&tick.occupants[row]), BAND), bounds
    cdef CellWalk walk = cells_round(grid, reach)
    cdef const Occupant* occupant
    cdef int32_t i, other, start = 0, stop = 0, candidates = 0
    member.neighbour_count = 0
    while next_cells(&walk, &start, &stop):
        candidates += stop - start
        if candidates > MAX_CANDIDATES:
            return False
        for i in range(start, stop):
            other = grid.sorted[i]
            occupant = &tick.occupants[other]
            bounds = occupant.bounds if other < row else occupant_box(occupant, occupant.start)
            if other != row and boxes_overlap(&bounds, &reach):
                if member.neighbour_count == MAX_CROWD_NEIGHBOURS:
                    return False
                member.neighbours[member.neighbour_count] = other
                member.neighbour_count += 1
    return grid.is_usable

# Divides the level, seen from above, into open squares of any size and the single cells that need a closer look.
#
# A square is open if all that is over it is sheets: unbroken, walkable, and nearly flat. So the work grows with the
# length of a level's walls and edges, and not with its area.

from fpsgl.core.common cimport (Box, INFINITY, Vec3, flattened, floor, highest, int32_t, lowest, memcpy, raised, sub,
                                uint64_t, vec3)
from fpsgl.core.geometry cimport TreeWalk, Triangle, next_item, start_walk
from fpsgl.core.space cimport QueryFilter, Shape, Space, TRIGGER, box_shape_holds, shape_bounds
from fpsgl.core.mover cimport CharacterBody, SKIN, axis_of, is_walkable, is_water, plane_rise, water_at
from fpsgl.core.navigation.navmesh cimport make_room
from fpsgl.core.navigation.planar cimport box_corner, segment_meets_box
from fpsgl.core.navigation.scan cimport StaticScan, scan_next_triangle, start_static_scan

cdef enum:
    MAX_SHEETS = 32
    MAX_SQUARES = 3_000_000

cdef enum SquareType:
    EMPTY_SQUARE
    OPEN_SQUARE
    MIXED_SQUARE

cdef extern from *:
    const double LATTICE_SHIFT "0.318"  # of a cell, so that walls at round numbers do not pass through lattice points
    const double SHEET_ERROR "0.05"  # of the capsule's height

ctypedef struct Sheet:
    Vec3 point
    Vec3 normal

ctypedef struct Square:
    int32_t x  # its least corner, on the lattice
    int32_t z
    int32_t size
    Sheet floor  # an open square is listed once for each floor

ctypedef struct Quadtree:
    const QueryFilter* filter
    const Space* space  # for its water
    const CharacterBody* capsule
    Box bounds
    double cell
    double wade_depth
    Square* squares
    int32_t count, capacity


cdef inline Vec3 lattice_point(const Quadtree* tree, int32_t x, int32_t z) noexcept nogil:
    return vec3((x + LATTICE_SHIFT) * tree.cell, 0, (z + LATTICE_SHIFT) * tree.cell)


cdef inline double sheet_height(const Sheet* sheet, Vec3 point) noexcept nogil:
    return sheet.point.y + plane_rise(sheet.normal, sub(point, sheet.point))


cdef inline void sheet_gaps(const Sheet* lower, const Sheet* upper, const Box* box, double* least,
                            double* most) noexcept nogil:
    cdef double gap
    cdef Vec3 point
    cdef int corner
    least[0], most[0] = INFINITY, -INFINITY
    for corner in range(4):
        point = box_corner(box, corner + (corner & 2))
        gap = sheet_height(upper, point) - sheet_height(lower, point)
        least[0], most[0] = min(least[0], gap), max(most[0], gap)


cdef inline uint64_t mixed_bits(uint64_t bits) noexcept nogil:
    bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15ULL
    return bits ^ bits >> 29


cdef inline uint64_t hashed_numbers(uint64_t seed, const double* numbers, int count) noexcept nogil:
    cdef uint64_t bits
    cdef int i
    for i in range(count):
        memcpy(&bits, &numbers[i], sizeof(bits))
        seed = mixed_bits(seed + bits + 1)
    return seed


cdef inline uint64_t edge_tally(Vec3 a, Vec3 b, const Box* box) noexcept nogil:
    """A hash that the same edge cancels from its other side. A sum of zero means that no floor ends in the box."""
    if not segment_meets_box(a, b, box):
        return 0
    cdef uint64_t first = hashed_numbers(0, <double*>&a, 3), second = hashed_numbers(0, <double*>&b, 3)
    return mixed_bits(first + 3 * second) - mixed_bits(second + 3 * first)


cdef inline double sheet_error(const Sheet* sheet, const StaticScan* scan, const Box* box) noexcept nogil:
    """The furthest that the scan's triangle is from the sheet, within the box."""
    cdef const Triangle* triangle = &scan.triangle
    cdef Sheet own = Sheet(triangle.a, scan.normal)
    cdef Box shared = Box(highest(box.low, lowest(lowest(triangle.a, triangle.b), triangle.c)),
                          lowest(box.high, highest(highest(triangle.a, triangle.b), triangle.c)))
    cdef double least, most
    sheet_gaps(sheet, &own, &shared, &least, &most)
    return max(-least, most)


cdef inline SquareType find_sheets(const Quadtree* tree, const Box* box, Sheet* sheets, int* count,
                                   double* error) noexcept nogil:
    cdef StaticScan scan
    cdef uint64_t tally = 0
    cdef bint steep = False
    cdef double apart
    cdef int i
    count[0], error[0] = 0, 0
    start_static_scan(&scan, tree.filter, box[0])
    while scan_next_triangle(&scan, 0):
        if not is_walkable(tree.capsule, scan.normal):
            steep = True
        else:
            tally += (edge_tally(scan.triangle.a, scan.triangle.b, box)
                      + edge_tally(scan.triangle.b, scan.triangle.c, box)
                      + edge_tally(scan.triangle.c, scan.triangle.a, box))
            for i in range(count[0]):
                apart = sheet_error(&sheets[i], &scan, box)
                if apart <= SHEET_ERROR * tree.capsule.height:
                    error[0] = max(error[0], apart)
                    break
                if apart <= 2 * SHEET_ERROR * tree.capsule.height:  # a sheet that bends away
                    return MIXED_SQUARE
            else:
                if count[0] == MAX_SHEETS:
                    return MIXED_SQUARE
                sheets[count[0]] = Sheet(scan.triangle.a, scan.normal)
                count[0] += 1
        if steep and count[0]:
            return MIXED_SQUARE
    return EMPTY_SQUARE if not count[0] else MIXED_SQUARE if tally else OPEN_SQUARE


cdef inline bint is_under_water(const Quadtree* tree, Vec3 point) noexcept nogil:
    cdef double depth
    return (tree.space.water_count and water_at(tree.space, tree.capsule.mask, point, tree.capsule.height / 2, &depth)
            and depth > tree.wade_depth)


cdef inline SquareType above_water(const Quadtree* tree, const Sheet* sheet, const Box* box,
                                   double error) noexcept nogil:
    """Whether all, none or some of a sheet is too shallow to have to swim."""
    cdef Sheet level = Sheet(vec3(0, 0, 0), vec3(0, 1, 0))
    cdef SquareType kind = OPEN_SQUARE
    cdef double least, most
    cdef TreeWalk walk
    cdef Box water
    cdef int corner, inside
    sheet_gaps(&level, sheet, box, &least, &most)
    start_walk(&walk, &tree.space.trees[<int>TRIGGER], box[0])
    while (shape := <const Shape*>next_item(&walk)) != NULL:
        if not (is_water(shape) and shape.layer & tree.capsule.mask):
            continue
        water, inside = shape_bounds(shape), 0
        water.low.y, water.high.y = water.low.y - tree.capsule.height / 2, water.high.y - tree.wade_depth
        if least - error >= water.high.y or most + error < water.low.y:
            continue
        for corner in range(8):
            inside += box_shape_holds(shape, raised(flattened(box_corner(box, corner)), shape.pose.position.y))
        if inside == 8 and water.low.y <= least - error and most + error < water.high.y:
            return EMPTY_SQUARE
        kind = MIXED_SQUARE
    return kind


cdef inline SquareType find_open_floors(const Quadtree* tree, const Box* box, Sheet* floors, int* count) noexcept nogil:
    """The sheets with headroom throughout. A square is mixed if any has it only in part."""
    cdef Sheet sheets[MAX_SHEETS]
    cdef double error, least, most, height = tree.capsule.height, tallest
    cdef int i, j, sheet_count
    cdef bint roofed
    cdef SquareType kind = find_sheets(tree, box, sheets, &sheet_count, &error)
    count[0] = 0
    if kind != OPEN_SQUARE:
        return kind
    for i in range(sheet_count):
        roofed = False
        for j in range(sheet_count):
            sheet_gaps(&sheets[i], &sheets[j], box, &least, &most)
            if i == j or most < -2 * error:
                continue
            tallest = axis_of(tree.capsule) + (tree.capsule.radius + SKIN) * (1 / sheets[i].normal.y
                                                                              + 1 / sheets[j].normal.y)
            if least > 2 * error and most < height - 2 * error:
                roofed = True
            elif least < tallest + 2 * error:
                return MIXED_SQUARE
        kind = EMPTY_SQUARE if roofed else above_water(tree, &sheets[i], box, error)
        if kind == MIXED_SQUARE:
            return kind
        if kind == OPEN_SQUARE:
            floors[count[0]] = sheets[i]
            count[0] += 1
    return OPEN_SQUARE


cdef inline int add_square(Quadtree* tree, Square square) except -1:
    if tree.count == MAX_SQUARES:
        raise ValueError(f"this level has too much detail for one navigation mesh with a radius of {tree.cell:g} m: "
                         "give `bounds` round the part that matters")
    make_room(&tree.squares, &tree.capacity, tree.count + 1, sizeof(Square))
    tree.squares[tree.count] = square
    tree.count += 1
    return 0


cdef inline Box headroom_column(const Quadtree* tree, Vec3 low, Vec3 high, double margin) noexcept nogil:
    return Box(vec3(low.x - margin, tree.bounds.low.y - SKIN, low.z - margin),
               vec3(high.x + margin, tree.bounds.high.y + 2 * tree.capsule.height, high.z + margin))


cdef inline int divide_square(Quadtree* tree, int32_t x, int32_t z, int32_t size) except -1:
    cdef Vec3 low = lattice_point(tree, x, z), high = lattice_point(tree, x + size, z + size)
    cdef const Box* bounds = &tree.bounds
    cdef Box column = headroom_column(tree, low, high, tree.capsule.radius + 2 * SKIN)
    cdef Sheet floors[MAX_SHEETS]
    cdef int32_t half = size // 2
    cdef int i, count
    if low.x >= bounds.high.x or low.z >= bounds.high.z:
        return 0
    cdef bint inside = high.x <= bounds.high.x and high.z <= bounds.high.z
    if size == 1:
        return add_square(tree, Square(x, z, 1, Sheet(low, low))) if inside else 0
    cdef SquareType kind = find_open_floors(tree, &column, floors, &count)
    if kind == OPEN_SQUARE and inside:
        for i in range(count):
            add_square(tree, Square(x, z, size, floors[i]))
    elif kind != EMPTY_SQUARE:
        for i in range(4):
            divide_square(tree, x + half * (i & 1), z + half * (i >> 1), half)
    return 0


cdef inline int build_quadtree(Quadtree* tree) except -1:
    cdef Vec3 extent = sub(tree.bounds.high, tree.bounds.low)
    cdef int32_t size = 2
    while size < max(extent.x, extent.z) / tree.cell + 2:
        size *= 2
    return divide_square(tree, <int32_t>floor(tree.bounds.low.x / tree.cell - LATTICE_SHIFT) + 1,
                         <int32_t>floor(tree.bounds.low.z / tree.cell - LATTICE_SHIFT) + 1, size)

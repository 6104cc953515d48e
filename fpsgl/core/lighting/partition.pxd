# Cuts one cell into convex pieces along the planes of its walls, largest first: a BSP tree.
# Everything here is in the cell's own unit cube.

from fpsgl.core.common cimport (Vec3, absolute, add, along, box_between, cross, dot, fabs, fmod, int16_t, int32_t,
                                length, lowest_bit, negated, reserve, scaled, sqrt, sub, uint32_t, unit_or, vec3)
from fpsgl.core.geometry cimport Boxes4, BvhRef, child_boxes, overlapping_lanes, spread_box
from fpsgl.core.space cimport SEARCH_STACK
from fpsgl.core.lighting.probe_grid cimport BspNode, PLANE_UNIT
from fpsgl.core.lighting.surfaces cimport (SurfaceHit, Surfaces, WALL_COVERAGE, brightness, coverage_at, filtered,
                                           front_normal, narrow, triangle_corner, widened)

cdef enum:
    MAX_PIECES = 26  # with the cube's six, a bit for each plane
    MAX_PIECE_CORNERS = 40
    MAX_POLYGON_CORNERS = 12
    PLANE_CANDIDATES = 6

cdef extern from *:
    const double NEAR_CELL "0.16"  # cells: further than a lookup is ever moved off its surface
    const double ON_PLANE "0.006"  # cells; well under LOOKUP_BIAS
    const double THINNEST_PIECE "0.001"
    const double SAME_FACING "0.9"  # a cosine
    const double LEAST_WALL "0.15"  # of the side of the piece that it would cut off: anything less is clutter

ctypedef struct CellPolygon:
    float corners[MAX_POLYGON_CORNERS][3]
    float normal[3]
    float centre[3]
    float area
    int32_t count, row
    int32_t piece  # -1 once it lies in a splitting plane, or if it is full of holes

ctypedef struct Piece:
    Vec3 corners[MAX_PIECE_CORNERS]
    uint32_t planes[MAX_PIECE_CORNERS]  # a bit for each that the corner is on. Those that share two share an edge.
    int count
    Vec3 centre
    double volume
    double wall_area  # that is left to split it by
    bint is_cluttered  # with walls that did not split it
    int32_t* link  # its parent's

ctypedef struct Partition:
    Vec3 low, width  # of the cell
    bint is_near  # to any triangle
    bint out_of_memory
    CellPolygon* polygons
    int32_t polygon_count, polygon_capacity
    Piece pieces[MAX_PIECES]
    BspNode nodes[MAX_PIECES]
    int32_t root  # links here are a node's index, or ~piece
    int piece_count


cdef inline Vec3 out_of_cell(const Partition* cell, Vec3 point) noexcept nogil:
    return add(cell.low, filtered(point, cell.width))


cdef inline void cut_polygon(CellPolygon* polygon, Vec3 normal, double offset) noexcept nogil:
    """Keeps what is in front."""
    cdef Vec3 corners[MAX_POLYGON_CORNERS]
    cdef double heights[MAX_POLYGON_CORNERS]
    cdef int i, j, count = polygon.count
    for i in range(count):
        corners[i] = widened(polygon.corners[i])
        heights[i] = dot(corners[i], normal) + offset
    polygon.count = 0
    for i in range(count):
        j = i + 1 if i + 1 < count else 0
        if heights[i] >= 0 and polygon.count < MAX_POLYGON_CORNERS:
            narrow(polygon.corners[polygon.count], corners[i])
            polygon.count += 1
        if (heights[i] >= 0) != (heights[j] >= 0) and polygon.count < MAX_POLYGON_CORNERS:
            narrow(polygon.corners[polygon.count],
                   along(corners[i], sub(corners[j], corners[i]), heights[i] / (heights[i] - heights[j])))
            polygon.count += 1


cdef inline void clip_to_cube(CellPolygon* polygon, double margin) noexcept nogil:
    cdef int axis, i
    cdef float least, most
    for axis in range(3):
        least, most = 0, 0
        for i in range(polygon.count):
            least, most = min(least, polygon.corners[i][axis]), max(most, polygon.corners[i][axis])
        if least < -margin:
            cut_polygon(polygon, vec3(axis == 0, axis == 1, axis == 2), margin)
        if most > 1 + margin:
            cut_polygon(polygon, negated(vec3(axis == 0, axis == 1, axis == 2)), 1 + margin)


cdef inline double fan_area(const CellPolygon* polygon, int i) noexcept nogil:
    """Of the triangle of corners 0, i and i + 1."""
    cdef Vec3 first = widened(polygon.corners[0])
    return length(cross(sub(widened(polygon.corners[i]), first), sub(widened(polygon.corners[i + 1]), first))) / 2


cdef inline void measure_polygon(CellPolygon* polygon) noexcept nogil:
    cdef Vec3 centre = vec3(0, 0, 0)
    cdef int i
    polygon.area = 0
    for i in range(polygon.count):
        centre = along(centre, widened(polygon.corners[i]), 1.0 / polygon.count)
    for i in range(1, polygon.count - 1):
        polygon.area += <float>fan_area(polygon, i)
    narrow(polygon.centre, centre)


cdef inline void keep_polygon(Partition* cell, const CellPolygon* polygon) noexcept nogil:
    if not reserve(<void**>&cell.polygons, &cell.polygon_capacity, cell.polygon_count + 1, sizeof(CellPolygon)):
        cell.out_of_memory = True
    elif polygon.area > 0:
        cell.polygons[cell.polygon_count] = polygon[0]
        cell.polygon_count += 1


cdef inline bint is_wall(const Surfaces* surfaces, int32_t row) noexcept nogil:
    cdef int i
    for i in range(4):
        if coverage_at(surfaces, SurfaceHit(0, 0.7 if i == 1 else 0.33 if i == 3 else 0.15,
                                            0.7 if i == 2 else 0.33 if i == 3 else 0.15, row)) <= WALL_COVERAGE:
            return False
    return True


cdef inline void take_triangle(Partition* cell, const Surfaces* surfaces, int32_t row) noexcept nogil:
    cdef CellPolygon polygon
    cdef int i
    cdef Vec3 per_width = vec3(1 / cell.width.x, 1 / cell.width.y, 1 / cell.width.z)
    cdef Vec3 normal = unit_or(filtered(front_normal(surfaces, row), cell.width), vec3(0, 1, 0))
    polygon.count, polygon.row = 3, row
    for i in range(3):
        narrow(polygon.corners[i], filtered(sub(triangle_corner(surfaces, row, i), cell.low), per_width))
    cdef double height = dot(normal, sub(widened(polygon.corners[0]), vec3(0.5, 0.5, 0.5)))
    if fabs(height) > (0.5 + NEAR_CELL) * 3 * brightness(absolute(normal)):
        return
    if not cell.is_near:
        clip_to_cube(&polygon, NEAR_CELL)
        cell.is_near = polygon.count > 0
    clip_to_cube(&polygon, 0)
    if polygon.count > 2:
        narrow(polygon.normal, normal)
        measure_polygon(&polygon)
        polygon.piece = 0 if is_wall(surfaces, row) else -1
        keep_polygon(cell, &polygon)


cdef inline void collect_polygons(Partition* cell, const Surfaces* surfaces) noexcept nogil:
    cdef BvhRef stack[SEARCH_STACK]
    cdef Boxes4 wanted, boxes
    cdef BvhRef part
    cdef int depth = 1, lanes, lane
    cdef Vec3 margin = vec3(NEAR_CELL, NEAR_CELL, NEAR_CELL)
    spread_box(box_between(out_of_cell(cell, negated(margin)), out_of_cell(cell, add(margin, vec3(1, 1, 1)))), &wanted)
    cell.polygon_count, cell.is_near, stack[0] = 0, False, surfaces.mesh.root
    while depth:
        depth -= 1
        part = stack[depth]
        child_boxes(&surfaces.mesh, part, &boxes)
        lanes = overlapping_lanes(&wanted, &boxes)
        while lanes:
            lane = lowest_bit(lanes)
            lanes &= lanes - 1
            if part < 0:
                take_triangle(cell, surfaces, surfaces.mesh.leaves[~part >> 3].row[lane])
            else:
                stack[depth] = surfaces.mesh.nodes[part].child[lane]
                depth += 1


cdef inline void measure_piece(Piece* piece) noexcept nogil:
    """The volume comes from the spread of its corners, which is exact for a box."""
    cdef Vec3 d, x = vec3(0, 0, 0), y = x, z = x
    cdef int i
    piece.centre = x
    for i in range(piece.count):
        piece.centre = along(piece.centre, piece.corners[i], 1.0 / piece.count)
    for i in range(piece.count):
        d = scaled(sub(piece.corners[i], piece.centre), 2 / sqrt(piece.count))
        x, y, z = along(x, d, d.x), along(y, d, d.y), along(z, d, d.z)
    piece.volume = sqrt(fabs(dot(x, cross(y, z))))


cdef inline bint cut_piece(const Piece* whole, Vec3 normal, double offset, uint32_t plane, Piece* front) noexcept nogil:
    """Gives what is in front of a plane; False if that is next to nothing."""
    cdef double heights[MAX_PIECE_CORNERS]
    cdef double highest_corner = 0
    cdef uint32_t shared
    cdef int i, j
    front.count, front.is_cluttered = 0, whole.is_cluttered
    for i in range(whole.count):
        heights[i] = dot(whole.corners[i], normal) + offset
        highest_corner = max(highest_corner, heights[i])
    for i in range(whole.count):
        for j in range(whole.count if heights[i] > 0 else 0):
            shared = whole.planes[i] & whole.planes[j]
            if front.count < MAX_PIECE_CORNERS and (i == j or (heights[j] <= 0 and shared & (shared - 1))):
                front.corners[front.count] = along(whole.corners[i], sub(whole.corners[j], whole.corners[i]),
                                                   0 if i == j else heights[i] / (heights[i] - heights[j]))
                front.planes[front.count] = shared if i == j else shared | plane
                front.count += 1
    measure_piece(front)
    return highest_corner > THINNEST_PIECE


cdef inline bint is_coplanar(const CellPolygon* polygon, Vec3 normal, double offset) noexcept nogil:
    cdef int i
    if fabs(dot(widened(polygon.normal), normal)) < SAME_FACING:
        return False
    for i in range(polygon.count):
        if fabs(dot(widened(polygon.corners[i]), normal) + offset) > ON_PLANE:
            return False
    return True


cdef inline const CellPolygon* largest_wall(const Partition* cell, int piece) noexcept nogil:
    """Of a few polygons picked by area, the one whose plane holds the most."""
    cdef const CellPolygon* best = NULL
    cdef const CellPolygon* polygon
    cdef double step = cell.pieces[piece].wall_area / PLANE_CANDIDATES, due = 0, area, most = -1
    cdef Vec3 normal
    cdef int32_t i, j
    for i in range(cell.polygon_count):
        polygon = &cell.polygons[i]
        if polygon.piece != piece:
            continue
        due -= polygon.area
        if due < 0:
            due, area, normal = step + fmod(due, step), 0, widened(polygon.normal)
            for j in range(cell.polygon_count):
                if cell.polygons[j].piece == piece and is_coplanar(&cell.polygons[j], normal,
                                                                   -dot(normal, widened(polygon.centre))):
                    area += cell.polygons[j].area
            if area > most:
                best, most = polygon, area
    return best


cdef inline void share_polygons(Partition* cell, int piece, int front, Vec3 normal, double offset) noexcept nogil:
    """Between a piece and the one cut from its front, which may be itself. Those in the plane are done with."""
    cdef CellPolygon other
    cdef CellPolygon* polygon
    cdef int32_t i
    for i in range(cell.polygon_count):
        polygon = &cell.polygons[i]
        if polygon.piece != piece:
            continue
        if is_coplanar(polygon, normal, offset):
            polygon.piece = -1
        elif front != piece:
            other = polygon[0]
            other.piece = front
            cut_polygon(&other, normal, offset)
            if other.count:
                cut_polygon(polygon, negated(normal), -offset)
                if polygon.count:
                    measure_polygon(polygon)
                    measure_polygon(&other)
                    keep_polygon(cell, &other)
                else:
                    polygon[0] = other
    cell.pieces[piece].wall_area = cell.pieces[front].wall_area = 0
    for i in range(cell.polygon_count):
        if cell.polygons[i].piece == piece or cell.polygons[i].piece == front:
            cell.pieces[cell.polygons[i].piece].wall_area += cell.polygons[i].area


cdef inline void split_piece(Partition* cell, int piece) noexcept nogil:
    cdef const CellPolygon* wall = largest_wall(cell, piece)
    cdef Piece* whole = &cell.pieces[piece]
    cdef int added = cell.piece_count, axis
    cdef Piece* front = &cell.pieces[added]
    cdef Piece back
    if wall == NULL:
        whole.wall_area = 0
        return
    cdef Vec3 normal = widened(wall.normal)
    cdef double offset = -dot(normal, widened(wall.centre)), side = whole.wall_area / LEAST_WALL, smaller
    cdef uint32_t plane = <uint32_t>32 << added
    if cut_piece(whole, normal, offset, plane, front) and cut_piece(whole, negated(normal), -offset, plane, &back):
        smaller = min(front.volume, back.volume)
        if side * side * side >= smaller * smaller:
            for axis in range(4):
                cell.nodes[added].plane[axis] = <int16_t>((offset if axis == 3 else wall.normal[axis]) * PLANE_UNIT)
            whole.link[0] = added
            back.link, front.link = &cell.nodes[added].child[0], &cell.nodes[added].child[1]
            back.link[0], front.link[0], whole[0] = ~piece, ~added, back
            cell.piece_count += 1
        else:
            whole.is_cluttered = True
    share_polygons(cell, piece, added if cell.piece_count > added else piece, normal, offset)


cdef inline void partition_cell(Partition* cell) noexcept nogil:
    cdef Piece* whole = &cell.pieces[0]
    cdef int i, most
    whole.count, whole.link, whole.wall_area, cell.root, cell.piece_count = 8, &cell.root, 0, ~0, 1
    whole.is_cluttered = False
    for i in range(8):
        whole.corners[i], whole.planes[i] = vec3(i & 1, i >> 1 & 1, i >> 2), i | (7 - i) << 3
    measure_piece(whole)
    for i in range(cell.polygon_count):
        whole.wall_area += cell.polygons[i].area if cell.polygons[i].piece == 0 else 0
    for _ in range(2 * MAX_PIECES):
        most = 0
        for i in range(cell.piece_count):
            most = i if cell.pieces[i].wall_area > cell.pieces[most].wall_area else most
        if cell.piece_count == MAX_PIECES or cell.pieces[most].wall_area <= 0:
            break
        split_piece(cell, most)


cdef inline int piece_at(const Partition* cell, Vec3 point) noexcept nogil:
    cdef int32_t link = cell.root
    cdef const int16_t* plane
    while link >= 0:
        plane = cell.nodes[link].plane
        link = cell.nodes[link].child[plane[0] * point.x + plane[1] * point.y + plane[2] * point.z + plane[3] > 0]
    return ~link

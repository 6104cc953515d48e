# Lays out regions, probes and samples. A corner of the grid gets one probe for each separate space round it, as in
# the virtual node algorithm (Molino, Bao and Fedkiw 2004), so light is continuous within a room and stops at its walls.

from fpsgl.core.common cimport (INFINITY, Vec3, absolute, add, along, component, dot, fabs, floor, int32_t, memset,
                                reserve, scaled, sqrt, sub, uint64_t, vec3)
from fpsgl.core.lighting.partition cimport (CellPolygon, MAX_PIECES, ON_PLANE, Partition, Piece, collect_polygons,
                                            fan_area, out_of_cell, partition_cell, piece_at)
from fpsgl.core.lighting.probe_grid cimport (BspNode, COARSE_LINK, COARSE_STRIDE, LOOKUP_BIAS, ProbeGrid, cell_edge,
                                             cell_index, contracted, find_region)
from fpsgl.core.lighting.regions cimport (Bake, Clustering, LEAST_VOLUME, MAX_CLUSTERED, Sample, add_region, add_sample,
                                          add_to_clustering, cluster_by_sight, sample_normal)
from fpsgl.core.lighting.surfaces cimport (ENDLESS, SurfaceHit, Surfaces, WALLS, brightness, filtered, first_surface,
                                           front_normal, in_sight, material_of, next_random, sphere_point, widened)

cdef enum:
    FAR_CELL = 0
    OPEN_CELL = 1  # no triangle is near, but a character may be
    SURFACE_CELL = 2
    NO_LINK = 0x7FFFFFFF
    SAMPLES_A_CELL = 8  # on a wall that crosses it
    SAMPLES_A_WIDE_CELL = 3  # which is far from the player
    BURIAL_RAYS = 8
    ESCAPE_RAYS = 2
    COARSE_REGIONS = 8

cdef extern from *:
    const double SEEN_IN_CELL "0.5"
    const double SEEN_AT_CORNER "0.22"
    const double AIR_AREA "0.03"  # cells: what a sample in the air counts as, beside those on surfaces
    const double GOLDEN_STEP "0.6180339887498949"
    const double ROOMY "0.4"  # an `openness`
    const double FLOOR_FACING "0.6"  # a normal's height


cdef inline double fraction_of(double x) noexcept nogil:
    return x - floor(x)


cdef inline int face_of(Vec3 normal) noexcept nogil:
    cdef Vec3 size = absolute(normal)
    cdef int axis = 0 if size.x >= max(size.y, size.z) else 1 if size.y >= size.z else 2
    return 2 * axis + (component(normal, axis) < 0)


cdef inline Vec3 cell_corner(const ProbeGrid* grid, int x, int y, int z) noexcept nogil:
    return vec3(cell_edge(grid, 0, x), cell_edge(grid, 1, y), cell_edge(grid, 2, z))


cdef inline int coarse_size(const ProbeGrid* grid, int axis) noexcept nogil:
    return (grid.size[axis] + COARSE_STRIDE - 1) // COARSE_STRIDE


cdef inline int32_t cell_count(const ProbeGrid* grid) noexcept nogil:
    return grid.size[0] * grid.size[1] * grid.size[2]


cdef inline Vec3 polygon_point(const CellPolygon* polygon, double area, double depth) noexcept nogil:
    """So much area round its fan, and such a share of the area out from the first corner."""
    cdef int i = 1
    while i < polygon.count - 2 and area > fan_area(polygon, i):
        area -= fan_area(polygon, i)
        i += 1
    cdef Vec3 first = widened(polygon.corners[0]), edge = widened(polygon.corners[i])
    edge = along(edge, sub(widened(polygon.corners[i + 1]), edge), min(area / (fan_area(polygon, i) + 1e-30), 1.0))
    return along(first, sub(edge, first), sqrt(depth))


cdef inline double side_facing(const Surfaces* surfaces, const CellPolygon* polygon, int face) noexcept nogil:
    """1 if its front is nearest this face of a cube, -1 if its back is and shows, and else 0."""
    cdef int own = face_of(widened(polygon.normal))
    return 1 if own == face else -1 if own ^ 1 == face and material_of(surfaces, polygon.row).double_sided else 0


cdef inline void sample_surfaces(Bake* bake, const Partition* cell, uint64_t* random) noexcept nogil:
    """Systematic samples by area, for each of the six ways that they may face."""
    cdef const CellPolygon* polygon
    cdef double area, step, due, side, depth
    cdef Vec3 normal, point
    cdef int32_t i
    cdef int face, density = SAMPLES_A_CELL if brightness(cell.width) < 1.1 else SAMPLES_A_WIDE_CELL
    for face in range(6):
        area = 0
        for i in range(cell.polygon_count):
            area += cell.polygons[i].area * fabs(side_facing(&bake.surfaces, &cell.polygons[i], face))
        step = area / min(floor(area * density + 0.95), 2.0 * density)
        due, depth = step * next_random(random), next_random(random)
        for i in range(cell.polygon_count if 0 < step < INFINITY else 0):
            polygon = &cell.polygons[i]
            side = side_facing(&bake.surfaces, polygon, face)
            while side != 0 and due < polygon.area:
                depth = fraction_of(depth + GOLDEN_STEP)
                normal = scaled(front_normal(&bake.surfaces, polygon.row), side)
                point = out_of_cell(cell, polygon_point(polygon, due, 0.001 + 0.998 * depth))
                add_sample(bake, along(point, normal, LOOKUP_BIAS), normal, step, 0)
                due += step
            due -= polygon.area * fabs(side)


cdef inline bint shows_nothing(const Surfaces* surfaces, SurfaceHit hit, Vec3 direction) noexcept nogil:
    """Whether a ray met the back of a one-sided triangle."""
    return (hit.row >= 0 and not material_of(surfaces, hit.row).double_sided
            and dot(front_normal(surfaces, hit.row), direction) > 0)


cdef inline bint is_buried(const Surfaces* surfaces, Vec3 point, bint is_faced) noexcept nogil:
    """Whether it is inside a solid, or behind a one-sided level. Where solids overlap, some fronts face it even so."""
    cdef SurfaceHit hit
    cdef Vec3 direction
    cdef int i, backs = 0, fronts = 0
    for i in range(BURIAL_RAYS):
        direction = sphere_point((i + 0.5) / BURIAL_RAYS, fraction_of(i * GOLDEN_STEP + 0.1))
        hit = first_surface(surfaces, point, direction, ENDLESS, WALLS, NULL)
        if shows_nothing(surfaces, hit, direction):
            backs += 1
        elif hit.row >= 0 or is_faced:
            fronts += 1 if hit.row >= 0 else BURIAL_RAYS
            if 2 * fronts >= BURIAL_RAYS:
                return False
    return 2 * backs > BURIAL_RAYS or (backs > 1 and fronts == 0)


cdef inline double openness(const Surfaces* surfaces, Vec3 point, Vec3 width) noexcept nogil:
    """From 0 inside a solid, to 1 with a cell's room all round."""
    cdef SurfaceHit hit
    cdef Vec3 direction
    cdef double total = 0
    cdef int i
    for i in range(BURIAL_RAYS):
        direction = filtered(sphere_point((i + 0.5) / BURIAL_RAYS, fraction_of(i * GOLDEN_STEP + 0.1)), width)
        hit = first_surface(surfaces, point, direction, 1, WALLS, NULL)
        total += -1 if shows_nothing(surfaces, hit, direction) else hit.distance
    return max(total / BURIAL_RAYS, 0.0)


cdef inline Vec3 piece_anchor(const Surfaces* surfaces, const Partition* cell, int index) noexcept nogil:
    """Its centre, unless that is inside a thing that was too small or too fine to cut out."""
    cdef const Piece* piece = &cell.pieces[index]
    cdef Vec3 best = out_of_cell(cell, piece.centre), point
    if not (piece.is_cluttered or piece.wall_area > 0):
        return best
    cdef double most = openness(surfaces, best, cell.width), room
    cdef int i
    for i in range(min(piece.count, 8) if most < ROOMY else 0):
        point = piece.corners[i * piece.count // min(piece.count, 8)]
        point = out_of_cell(cell, along(point, sub(piece.centre, point), 0.15))
        room = openness(surfaces, point, cell.width)
        if room > 1.5 * most:
            best, most = point, room
    return best


cdef inline int32_t copy_tree(Bake* bake, const Partition* cell, int32_t link, const int32_t* links) noexcept nogil:
    """Without the splits that have the same region on both sides, or none on one."""
    if link < 0:
        return links[~link]
    cdef BspNode node = cell.nodes[link]
    node.child[0] = copy_tree(bake, cell, node.child[0], links)
    node.child[1] = copy_tree(bake, cell, node.child[1], links)
    if node.child[0] == node.child[1] or node.child[0] == NO_LINK or node.child[1] == NO_LINK:
        return min(node.child[0], node.child[1])
    if not reserve(<void**>&bake.tree, &bake.node_capacity, bake.node_count + 1, sizeof(BspNode)):
        bake.out_of_memory = True
        return NO_LINK
    bake.tree[bake.node_count] = node
    bake.node_count += 1
    return bake.node_count - 1


cdef inline void set_root(Bake* bake, int32_t index, int32_t link) noexcept nogil:
    if 0 <= link < NO_LINK:  # the last node made
        bake.tree[index] = bake.tree[link]
        bake.node_count -= 1
    else:
        bake.tree[index].child[0] = bake.tree[index].child[1] = link


cdef inline int32_t link_pieces(Bake* bake, const Partition* cell, Clustering* c) noexcept nogil:
    """Makes a region of each cluster of pieces that is not buried, and returns the cell's tree."""
    cdef int32_t links[MAX_PIECES]
    cdef bint is_faced[MAX_PIECES]
    cdef const CellPolygon* polygon
    cdef Vec3 point
    cdef double volume
    cdef int32_t i, j
    cdef int side
    c.count = 0
    for i in range(cell.piece_count):
        add_to_clustering(c, piece_anchor(&bake.surfaces, cell, i), cell.pieces[i].volume, False)
        is_faced[i] = False
    cluster_by_sight(c, &bake.surfaces, SEEN_IN_CELL)
    for i in range(cell.polygon_count):
        polygon = &cell.polygons[i]
        for side in range(1 + material_of(&bake.surfaces, polygon.row).double_sided):
            point = along(widened(polygon.centre), widened(polygon.normal), (1 - 2 * side) * 2 * ON_PLANE)
            is_faced[c.leaders[piece_at(cell, point)]] = True
    for i in range(c.count):
        links[i], volume = NO_LINK, 0
        if c.leaders[i] == i and not is_buried(&bake.surfaces, c.anchors[i], is_faced[i]):
            for j in range(c.count):
                volume += cell.pieces[j].volume * (c.leaders[j] == i)
            links[i] = ~(2 * add_region(bake, c.anchors[i], volume))
    for i in range(c.count):
        links[i] = links[c.leaders[i]]
    return copy_tree(bake, cell, cell.root, links)


cdef inline void lay_out_cell(Bake* bake, Partition* cell, Clustering* c, int32_t index) noexcept nogil:
    """Cells must come in order."""
    cdef const ProbeGrid* grid = &bake.grid
    cdef int x = index % grid.size[0], y = index // grid.size[0] % grid.size[1]
    cdef int z = index // (grid.size[0] * grid.size[1]), above
    cdef int32_t i, link = NO_LINK, first_sample = bake.sample_count
    cdef uint64_t random = index
    cell.low = cell_corner(grid, x, y, z)
    cell.width = sub(cell_corner(grid, x + 1, y + 1, z + 1), cell.low)
    collect_polygons(cell, &bake.surfaces)
    if cell.is_near:
        bake.cell_kinds[index] = SURFACE_CELL
        sample_surfaces(bake, cell, &random)
        partition_cell(cell)
        link = link_pieces(bake, cell, c)
    elif bake.cell_kinds[index] == OPEN_CELL:
        link = ~(2 * add_region(bake, along(cell.low, cell.width, 0.5), 1))
    set_root(bake, index, link)
    bake.first_regions[index + 1] = bake.region_count
    bake.out_of_memory |= cell.out_of_memory
    for i in range(first_sample, bake.sample_count):
        if bake.samples[i].normal[1] > 127 * FLOOR_FACING:
            for above in range(y + 1, min(y + 1 + bake.headroom, grid.size[1])):
                bake.cell_kinds[cell_index(grid, x, above, z)] = OPEN_CELL
            break


cdef inline void lay_out_coarse_cell(Bake* bake, int32_t index) noexcept nogil:
    """Gives the cells in it that have no region one that they share, or a few where walls part them."""
    cdef const ProbeGrid* grid = &bake.grid
    cdef int wide = coarse_size(grid, 0), high = coarse_size(grid, 1), x, y, z, i
    cdef int32_t first = bake.region_count, region, cell
    cdef Vec3 centre
    for i in range(COARSE_STRIDE ** 3):  # from the middle outwards, where an anchor is best
        x = index % wide * COARSE_STRIDE + (i + 1) % COARSE_STRIDE
        y = index // wide % high * COARSE_STRIDE + (i // COARSE_STRIDE + 2) % COARSE_STRIDE
        z = index // (wide * high) * COARSE_STRIDE + (i // COARSE_STRIDE ** 2 + 1) % COARSE_STRIDE
        cell = cell_index(grid, x, y, z)
        if x >= grid.size[0] or y >= grid.size[1] or z >= grid.size[2] or bake.tree[cell].child[0] != NO_LINK:
            continue
        centre, region = scaled(add(cell_corner(grid, x, y, z), cell_corner(grid, x + 1, y + 1, z + 1)), 0.5), first
        while region < min(bake.region_count, first + COARSE_REGIONS) and not in_sight(
                &bake.surfaces, centre, widened(bake.regions[region].anchor)):
            region += 1
        if region == first + COARSE_REGIONS:
            region = first
        elif region == bake.region_count:
            region = add_region(bake, centre, 0)
        if bake.out_of_memory:
            return
        bake.regions[region].volume += 1.0 / COARSE_STRIDE ** 3
        set_root(bake, cell, ~(2 * region + COARSE_LINK))
    bake.first_regions[cell_count(grid) + index + 1] = bake.region_count


cdef inline void place_probes(Bake* bake, Clustering* c, int32_t index, bint is_coarse) noexcept nogil:
    """At one corner of the grid, or of the coarse grid."""
    cdef int32_t* slots[MAX_CLUSTERED]
    cdef int size[3]
    cdef int axis, corner, x, y, z, i
    cdef int32_t cell, region
    for axis in range(3):
        size[axis] = coarse_size(&bake.grid, axis) if is_coarse else bake.grid.size[axis]
    c.count = 0
    for corner in range(8):
        x, y = index % (size[0] + 1) - (corner & 1), index // (size[0] + 1) % (size[1] + 1) - (corner >> 1 & 1)
        z = index // ((size[0] + 1) * (size[1] + 1)) - (corner >> 2)
        if 0 <= x < size[0] and 0 <= y < size[1] and 0 <= z < size[2]:
            cell = (z * size[1] + y) * size[0] + x + is_coarse * cell_count(&bake.grid)
            for region in range(bake.first_regions[cell], bake.first_regions[cell + 1]):
                slots[c.count] = &bake.regions[region].probes[corner]
                add_to_clustering(c, widened(bake.regions[region].anchor), bake.regions[region].volume,
                                  not is_coarse and bake.cell_kinds[cell] == OPEN_CELL)
    cluster_by_sight(c, &bake.surfaces, SEEN_AT_CORNER)
    for i in range(c.count):
        if c.leaders[i] == i:
            slots[i][0] = bake.probe_count
            bake.probe_count += 1
    for i in range(c.count):
        slots[i][0] = slots[c.leaders[i]][0]


cdef inline bint reaches_anchor(const Bake* bake, const Sample* sample, uint64_t* random) noexcept nogil:
    """False for a sample that is shut away from its region, such as one on the floor under a crate."""
    cdef Vec3 point = widened(sample.position), anchor = widened(bake.regions[sample.region].anchor), aside
    if in_sight(&bake.surfaces, point, anchor):
        return True
    for _ in range(ESCAPE_RAYS):
        aside = along(point, add(sample_normal(sample), sphere_point(next_random(random), next_random(random))), 0.3)
        if in_sight(&bake.surfaces, point, aside) and in_sight(&bake.surfaces, aside, anchor):
            return True
    return False


cdef inline void locate_sample(Bake* bake, int32_t index) noexcept nogil:
    """Samples must come in order. Those that are kept move to the front."""
    cdef Sample* sample = &bake.samples[index]
    cdef uint64_t random = index
    cdef Vec3 within
    sample.region = find_region(&bake.grid, widened(sample.position), &within)
    if reaches_anchor(bake, sample, &random):
        bake.samples[bake.surface_sample_count] = sample[0]
        bake.surface_sample_count += 1


cdef inline void sample_air(Bake* bake) noexcept nogil:
    """Two samples for each region, back to back along an axis that changes from cell to cell; six if it is coarse."""
    cdef const ProbeGrid* grid = &bake.grid
    cdef int32_t index, first_coarse = bake.first_regions[cell_count(grid)]
    cdef Vec3 anchor, normal
    cdef int face, turn
    bake.sample_count = bake.surface_sample_count
    for index in range(bake.region_count):
        anchor = widened(bake.regions[index].anchor)
        turn = <int>contracted(grid, 0, anchor.x) + <int>contracted(grid, 1, anchor.y)
        turn = (turn + <int>contracted(grid, 2, anchor.z)) % 3
        for face in range(6):
            if face >> 1 == turn or index >= first_coarse:
                normal = scaled(vec3(face >> 1 == 0, face >> 1 == 1, face >> 1 == 2), 1 - 2 * (face & 1))
                add_sample(bake, anchor, normal, AIR_AREA * (bake.regions[index].volume + LEAST_VOLUME), index)


cdef inline void find_neighbours(Bake* bake) noexcept nogil:
    cdef const int32_t* probes
    cdef int32_t index
    cdef int corner, axis
    memset(bake.neighbours, 255, 6 * sizeof(int32_t) * bake.probe_count)
    for index in range(bake.region_count):
        probes = bake.regions[index].probes
        for corner in range(8):
            for axis in range(3):
                if bake.regions[index].volume > 0.25 or bake.neighbours[
                        6 * probes[corner] + 2 * axis + (corner >> axis & 1)] < 0:
                    bake.neighbours[6 * probes[corner] + 2 * axis + (corner >> axis & 1)] = probes[corner ^ 1 << axis]

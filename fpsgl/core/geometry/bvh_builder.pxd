# Builds a Mesh top down by the binned surface area heuristic (Wald 2007, "On fast construction of SAH-based
# bounding volume hierarchies"). Each node takes up to three binary splits.

from fpsgl.core.common cimport (INFINITY, Vec3, box_between, component, f4, f4_add, f4_div, f4_load, f4_max, f4_min,
                                f4_mul, f4_splat, f4_store, f4_sub, free, int32_t, malloc, memcmp, memcpy, memset,
                                qsort, reserve, shrink, uint32_t, vec3)
from fpsgl.core.geometry.bvh cimport BvhRef, Leaf, Mesh, NOWHERE, Node, WHOLE_LEAF, free_mesh, leaf_part

cdef enum:
    BINS = 16
    SMALL_RANGE = 16  # split by sorting, at a multiple of four, so that leaves are full
    MAX_HEURISTIC_DEPTH = 32  # deeper ranges are halved, which takes at most 14 more levels
    MAX_MESH_DEPTH = 48
    # An item's row rides in its box's spare lane. This bit makes it an ordinary float, and not a slow subnormal.
    ROW_TAG = 0x40000000

cdef extern from *:
    const float SMALLEST_SPREAD "1e-20f"

ctypedef struct Item:
    float low[3]
    int32_t tagged_row
    float high[4]

ctypedef struct Extent:
    f4 low
    f4 high

ctypedef struct Range:
    Item* items
    int32_t count
    Extent bounds

ctypedef struct Builder:
    Mesh* mesh
    const float* vertices
    const uint32_t* triangles
    int32_t node_capacity
    int32_t leaf_capacity
    bint out_of_memory

ctypedef struct Corners:
    float coordinates[9]
    Item item


cdef inline Extent no_extent() noexcept nogil:
    cdef Extent extent
    extent.low, extent.high = f4_splat(NOWHERE), f4_splat(-NOWHERE)
    return extent


cdef inline void extend(Extent* extent, f4 low, f4 high) noexcept nogil:
    extent.low, extent.high = f4_min(extent.low, low), f4_max(extent.high, high)


cdef inline void extend_by_item(Extent* extent, const Item* item) noexcept nogil:
    extend(extent, f4_load(<const float*>item), f4_load(item.high))


cdef inline f4 twice_centre(const Item* item) noexcept nogil:
    return f4_add(f4_load(<const float*>item), f4_load(item.high))


cdef inline float extent_area(Extent extent) noexcept nogil:
    cdef float size[4]
    f4_store(size, f4_sub(extent.high, extent.low))
    return size[0] * size[1] + size[1] * size[2] + size[2] * size[0]


cdef inline const float* corner_of(const Builder* builder, const Item* item, int corner) noexcept nogil:
    return builder.vertices + 3 * <size_t>builder.triangles[3 * <size_t>(item.tagged_row - ROW_TAG) + corner]


cdef inline Range range_of(Item* items, int32_t count) noexcept nogil:
    cdef Range whole
    cdef int32_t i
    whole.items, whole.count, whole.bounds = items, count, no_extent()
    for i in range(count):
        extend_by_item(&whole.bounds, &items[i])
    return whole


cdef inline int compare_corners(const void* a, const void* b) noexcept nogil:
    cdef int order = memcmp(a, b, 9 * sizeof(float))
    return order if order else (<const Corners*>a).item.tagged_row - (<const Corners*>b).item.tagged_row


cdef inline void drop_copies(Builder* builder, Range* whole) noexcept nogil:
    """Copies of a triangle share a centre, so no split parts them, and every query would test them all."""
    cdef Corners* listed = <Corners*>malloc(whole.count * sizeof(Corners))
    cdef int32_t i, kept = 0
    cdef int corner
    if listed == NULL:
        builder.out_of_memory = True
        return
    for i in range(whole.count):
        listed[i].item = whole.items[i]
        for corner in range(3):
            memcpy(&listed[i].coordinates[3 * corner], corner_of(builder, &whole.items[i], corner), 3 * sizeof(float))
    qsort(listed, whole.count, sizeof(Corners), compare_corners)
    for i in range(whole.count):
        if i == 0 or memcmp(&listed[i], &listed[i - 1], 9 * sizeof(float)):
            whole.items[kept] = listed[i].item
            kept += 1
    whole.count = kept
    free(listed)


cdef inline int32_t split_by_sorting(Range* whole, int axis) noexcept nogil:
    cdef Item* items = whole.items
    cdef Item item
    cdef Extent extent = no_extent()
    cdef float right_area[SMALL_RANGE]
    cdef float cost, least = INFINITY
    cdef int i, j, best = 4, count = whole.count
    for i in range(1, count):
        item, j = items[i], i
        while j and items[j - 1].low[axis] + items[j - 1].high[axis] > item.low[axis] + item.high[axis]:
            items[j] = items[j - 1]
            j -= 1
        items[j] = item
    for i in range(count - 1, 0, -1):
        extend_by_item(&extent, &items[i])
        right_area[i] = extent_area(extent)
    extent = no_extent()
    for i in range(1, count):
        extend_by_item(&extent, &items[i - 1])
        if (i + 3) // 4 + (count - i + 3) // 4 == (count + 3) // 4:  # needs no extra leaf
            cost = extent_area(extent) * i + right_area[i] * (count - i)
            if cost < least:
                least, best = cost, i
    return best


cdef inline int32_t split_by_bins(Range* whole, Extent centres) noexcept nogil:
    """Puts the items of the cheaper side first, and returns how many they are."""
    cdef Extent bins[3][BINS]
    cdef int32_t counts[3][BINS]
    cdef float right_cost[BINS]
    cdef float place[4]
    cdef float origin[4]
    cdef float scale[4]
    cdef f4 scales = f4_div(f4_splat(BINS - 0.01), f4_max(f4_sub(centres.high, centres.low), f4_splat(SMALLEST_SPREAD)))
    cdef Item* items = whole.items
    cdef Item item
    cdef Extent extent
    cdef float cost, least = INFINITY
    cdef int32_t i, count
    cdef int axis, slot, best_axis = 0, best_slot = 0
    memset(counts, 0, sizeof(counts))
    for axis in range(3):
        for slot in range(BINS):
            bins[axis][slot] = no_extent()
    for i in range(whole.count):
        f4_store(place, f4_mul(f4_sub(twice_centre(&items[i]), centres.low), scales))
        for axis in range(3):
            slot = <int>place[axis]
            counts[axis][slot] += 1
            extend_by_item(&bins[axis][slot], &items[i])
    for axis in range(3):
        extent, count = no_extent(), 0
        for slot in range(BINS - 1, 0, -1):
            extend(&extent, bins[axis][slot].low, bins[axis][slot].high)
            count += counts[axis][slot]
            right_cost[slot] = extent_area(extent) * count if count else INFINITY
        extent, count = no_extent(), 0
        for slot in range(1, BINS):
            extend(&extent, bins[axis][slot - 1].low, bins[axis][slot - 1].high)
            count += counts[axis][slot - 1]
            cost = extent_area(extent) * count + right_cost[slot]
            if cost < least:
                least, best_axis, best_slot = cost, axis, slot
    f4_store(origin, centres.low)
    f4_store(scale, scales)
    count = 0
    for i in range(whole.count):  # swaps every item, because a branch here would be a coin toss
        item = items[i]
        items[i], items[count] = items[count], item
        count += (item.low[best_axis] + item.high[best_axis] - origin[best_axis]) * scale[best_axis] < best_slot
    return count


cdef inline int32_t split(Builder* builder, Range* whole, int depth) noexcept nogil:
    """Orders the items and returns the size of the first part: all of them if, without copies, they fit a leaf."""
    cdef Extent centres = no_extent()
    cdef float spread[4]
    cdef int32_t i, first = 0
    for i in range(whole.count):
        extend(&centres, twice_centre(&whole.items[i]), twice_centre(&whole.items[i]))
    f4_store(spread, f4_sub(centres.high, centres.low))
    cdef int axis = 0 if spread[0] >= max(spread[1], spread[2]) else 1 if spread[1] >= spread[2] else 2
    if whole.count <= SMALL_RANGE:
        return split_by_sorting(whole, axis)
    if spread[axis] <= SMALLEST_SPREAD:
        drop_copies(builder, whole)
        if whole.count <= 4:
            return whole.count
    elif depth < MAX_HEURISTIC_DEPTH:
        first = split_by_bins(whole, centres)
    return first if 0 < first < whole.count else whole.count // 2


cdef inline bint reserve_one(Builder* builder, void** array, int32_t count, int32_t* capacity,
                             size_t size) noexcept nogil:
    if not reserve(array, capacity, count + 1, size):
        builder.out_of_memory = True
    return not builder.out_of_memory


cdef inline BvhRef build_leaf(Builder* builder, const Range* whole) noexcept nogil:
    cdef Mesh* mesh = builder.mesh
    cdef int lane, corner, axis
    if not reserve_one(builder, <void**>&mesh.leaves, mesh.leaf_count, &builder.leaf_capacity, sizeof(Leaf)):
        return 0
    cdef Leaf* leaf = &mesh.leaves[mesh.leaf_count]
    for lane in range(4):
        leaf.row[lane] = whole.items[lane].tagged_row - ROW_TAG if lane < whole.count else -1
        for corner in range(3):
            for axis in range(3):
                leaf.corner[corner][axis][lane] = (corner_of(builder, &whole.items[lane], corner)[axis]
                                                   if lane < whole.count else NOWHERE)
    mesh.leaf_count += 1
    return leaf_part(mesh.leaf_count - 1, WHOLE_LEAF)


cdef inline int next_to_split(const Range* parts, int count, int depth) noexcept nogil:
    """The part with the most area, or the most items where depth is short; -1 when all are leaves."""
    cdef int i, best = -1
    cdef float size, largest = -1
    for i in range(count):
        size = extent_area(parts[i].bounds) if depth < MAX_HEURISTIC_DEPTH else parts[i].count
        if parts[i].count > 4 and size > largest:
            largest, best = size, i
    return best


cdef inline BvhRef build_part(Builder* builder, const Range* whole, int depth) noexcept nogil:
    if whole.count <= 4:
        return build_leaf(builder, whole)
    cdef Mesh* mesh = builder.mesh
    cdef Range parts[4]
    cdef Node node
    cdef float low[4]
    cdef float high[4]
    cdef int count = 1, chosen = 0, lane, axis
    cdef int32_t first, index = mesh.node_count
    if not reserve_one(builder, <void**>&mesh.nodes, index, &builder.node_capacity, sizeof(Node)):
        return 0
    mesh.node_count += 1
    parts[0] = whole[0]
    while count < 4 and chosen >= 0:
        first = split(builder, &parts[chosen], depth)
        if first < parts[chosen].count:
            parts[count] = range_of(parts[chosen].items + first, parts[chosen].count - first)
            parts[chosen] = range_of(parts[chosen].items, first)
            count += 1
        chosen = next_to_split(parts, count, depth)
    for lane in range(4):
        f4_store(low, parts[lane].bounds.low if lane < count else f4_splat(NOWHERE))
        f4_store(high, parts[lane].bounds.high if lane < count else f4_splat(NOWHERE))
        for axis in range(3):
            node.low[axis][lane], node.high[axis][lane] = low[axis], high[axis]
        node.child[lane] = build_part(builder, &parts[lane], depth + 1) if lane < count else 0
    mesh.nodes[index] = node
    return index


cdef inline bint build_mesh(Mesh* mesh, const float* vertices, const uint32_t* triangles, int32_t count) noexcept nogil:
    """False when out of memory. The indices must be in range and the coordinates finite."""
    cdef Builder builder = Builder(mesh, vertices, triangles, 0, 0, False)
    cdef Item* items = <Item*>malloc(max(count, 1) * sizeof(Item))
    cdef const float* a
    cdef const float* b
    cdef const float* c
    cdef float low[4]
    cdef float high[4]
    cdef int32_t i
    cdef int axis
    if items == NULL:
        return False
    for i in range(count):
        items[i].tagged_row, items[i].high[3] = i + ROW_TAG, 0
        a, b = corner_of(&builder, &items[i], 0), corner_of(&builder, &items[i], 1)
        c = corner_of(&builder, &items[i], 2)
        for axis in range(3):
            items[i].low[axis], items[i].high[axis] = min(a[axis], b[axis], c[axis]), max(a[axis], b[axis], c[axis])
    cdef Range whole = range_of(items, count)
    if count:
        f4_store(low, whole.bounds.low)
        f4_store(high, whole.bounds.high)
        mesh.bounds = box_between(vec3(low[0], low[1], low[2]), vec3(high[0], high[1], high[2]))
    mesh.root = build_part(&builder, &whole, 0)
    free(items)
    if builder.out_of_memory:
        free_mesh(mesh)
        return False
    shrink(<void**>&mesh.nodes, mesh.node_count * sizeof(Node))
    shrink(<void**>&mesh.leaves, mesh.leaf_count * sizeof(Leaf))
    return True


cdef inline bint build_box_mesh(Mesh* mesh, Vec3 half) noexcept nogil:
    """Corner i is on the positive side of axis k where bit k of i is set."""
    cdef float vertices[8][3]
    cdef uint32_t triangles[36]
    cdef int i, axis
    triangles[:] = [0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1,
                    4, 5, 7, 4, 7, 6]
    for i in range(8):
        for axis in range(3):
            vertices[i][axis] = <float>component(half, axis) * (1 if i >> axis & 1 else -1)
    return build_mesh(mesh, &vertices[0][0], triangles, 12)

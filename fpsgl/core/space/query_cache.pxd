# A character's cut through the static trees: the few triangles and subtrees that touch a box round it. Queries inside
# the box start from these and not from the roots. It is only a cache: no result depends on it.
#
# It also keeps, for each triangle, the plane that last parted it from the capsule. That plane mostly parts it from the
# next sweep too, which spares the exact test: the temporal coherence of a cached separating axis.

from fpsgl.core.common cimport (Box, Vec3, Vec3x4, box_holds, component, dot, dot4, f4, f4_add, f4_at_most, f4_load,
                                f4_max, f4_min, f4_mul, f4_splat, f4_store, f4_sub, fabs, load4, lowest_bit, memset,
                                most4, spread4, sub, sub4, uint32_t, uint64_t, unit_or)
from fpsgl.core.geometry cimport (Boxes4, BvhRef, NOWHERE, Node, TreeWalk, Triangle, UNIT_ROUNDING, child_boxes,
                                  is_triangle, leaf_part, next_item, overlapping_lanes, prefetch_part, spread_box,
                                  start_walk)
from fpsgl.core.space.counters cimport IN_TREE, ProfileCounters, count_work, enter_phase
from fpsgl.core.space.shapes cimport STATIC, Shape, Space

cdef enum:
    CACHE_GROUPS = 8
    CACHE_SIZE = 4 * CACHE_GROUPS
    SPARSE_CACHE = 12
    CROWDED_CACHE = 24
    MAX_SPARSENESS = 3

cdef extern from *:
    const double PLANE_ROUNDING "1e-6"  # of the cached box's size

ctypedef struct CacheGroup:
    Node parts
    float plane[4][4]  # x, y, z and offset. A part is wholly where normal . (point - the box's low corner) <= offset.

ctypedef struct QueryCache:
    Box box
    uint64_t mesh_edits
    uint32_t mask
    int count  # -1 when more meshes touch the box than it can list
    uint32_t subtrees  # a bit for each part that is not one triangle
    uint32_t last_hit[2]  # the bit of the triangle that was met last: by any other sweep, and by one straight down
    int sparseness  # it rises while boxes hold few parts, so that the next can be larger
    CacheGroup groups[CACHE_GROUPS]
    const Shape* shapes[CACHE_SIZE]

ctypedef struct Candidate:
    const Shape* shape
    const float* box  # its lane of a node's six rows
    BvhRef part

cdef enum:
    CANDIDATE_RING = 64  # a power of two above CACHE_SIZE


cdef inline void keep_candidate(QueryCache* nearby, Candidate candidate) noexcept nogil:
    cdef CacheGroup* group = &nearby.groups[nearby.count >> 2]
    cdef int axis, lane = nearby.count & 3
    if lane == 0:
        memset(group.plane, 0, sizeof(group.plane))  # which parts nothing
        for axis in range(3):
            f4_store(group.parts.low[axis], f4_splat(NOWHERE))
            f4_store(group.parts.high[axis], f4_splat(NOWHERE))
    for axis in range(3):
        group.parts.low[axis][lane] = candidate.box[4 * axis]
        group.parts.high[axis][lane] = candidate.box[4 * (3 + axis)]
    group.parts.child[lane], nearby.shapes[nearby.count] = candidate.part, candidate.shape
    nearby.subtrees |= <uint32_t>(not is_triangle(candidate.part)) << nearby.count
    nearby.count += 1


cdef inline void refresh_cache(QueryCache* nearby, const Space* space, uint32_t mask, Box box,
                               ProfileCounters* counters) noexcept nogil:
    """Opens subtrees breadth first, while their children are sure to fit."""
    cdef Candidate ring[CANDIDATE_RING]
    cdef Candidate candidate
    cdef Node roots[CACHE_GROUPS]
    cdef Node* root
    cdef const Node* node
    cdef const Shape* shape
    cdef TreeWalk walk
    cdef Boxes4 region, boxes
    cdef float rows[6][4]
    cdef int head = 0, tail = 0, lanes, lane, axis
    cdef int phase = enter_phase(counters, IN_TREE)
    nearby.box, nearby.mesh_edits, nearby.mask, nearby.count, nearby.subtrees = box, space.mesh_edits, mask, 0, 0
    spread_box(box, &region)
    start_walk(&walk, &space.trees[<int>STATIC], box)
    while (shape := <const Shape*>next_item(&walk)) != NULL:
        if not shape.layer & mask:
            continue
        # Parts must share an origin and axes.
        if tail == CACHE_SIZE or not shape.aligned or dot(shape.pose.position, shape.pose.position) > 0:
            nearby.count, tail = -1, 0
            break
        root, lane = &roots[tail >> 2], tail & 3
        for axis in range(3):
            root.low[axis][lane] = <float>component(shape.mesh.bounds.low, axis)
            root.high[axis][lane] = <float>component(shape.mesh.bounds.high, axis)
        ring[tail] = Candidate(shape, <const float*>root + lane, shape.mesh.root)
        tail += 1
    while head < tail:
        candidate = ring[head & (CANDIDATE_RING - 1)]
        shape = candidate.shape
        head += 1
        if nearby.count + tail - head + 4 > CACHE_SIZE:
            keep_candidate(nearby, candidate)
            continue
        count_work(counters, 1, 0, 0)
        child_boxes(shape.mesh, candidate.part, &boxes)
        lanes = overlapping_lanes(&boxes, &region)
        if candidate.part >= 0:
            node = &shape.mesh.nodes[candidate.part]
            while lanes:
                lane = lowest_bit(lanes)
                lanes &= lanes - 1
                prefetch_part(shape.mesh, node.child[lane])
                ring[tail & (CANDIDATE_RING - 1)] = Candidate(shape, <const float*>node + lane, node.child[lane])
                tail += 1
            continue
        for axis in range(3):
            f4_store(rows[axis], boxes.low[axis])
            f4_store(rows[3 + axis], boxes.high[axis])
        while lanes:
            lane = lowest_bit(lanes)
            lanes &= lanes - 1
            keep_candidate(nearby, Candidate(shape, <const float*>rows + lane, leaf_part(~candidate.part >> 3, lane)))
    if nearby.count > CROWDED_CACHE or nearby.count < 0:
        nearby.sparseness //= 2
    elif nearby.count <= SPARSE_CACHE:
        nearby.sparseness = min(2 * nearby.sparseness + 1, <int>MAX_SPARSENESS)
    enter_phase(counters, phase)


cdef inline bint is_cached(const QueryCache* nearby, const Space* space, uint32_t mask, Box box) noexcept nogil:
    return nearby.mesh_edits == space.mesh_edits and nearby.mask == mask and box_holds(&nearby.box, box)


cdef inline void keep_plane(QueryCache* nearby, int entry, const Triangle* triangle, Vec3 origin,
                            Vec3 normal) noexcept nogil:
    """The triangle's corners are relative to `origin`. Any normal will do, since the offset is measured along it."""
    cdef CacheGroup* group = &nearby.groups[entry >> 2]
    cdef Vec3 size = sub(nearby.box.high, nearby.box.low)
    cdef int lane = entry & 3
    if fabs(dot(normal, normal) - 1) > UNIT_ROUNDING:
        normal = unit_or(normal, normal)
    group.plane[0][lane], group.plane[1][lane], group.plane[2][lane] = <float>normal.x, <float>normal.y, <float>normal.z
    group.plane[3][lane] = <float>(max(dot(normal, triangle.a), dot(normal, triangle.b), dot(normal, triangle.c))
                                   + dot(normal, sub(origin, nearby.box.low))
                                   + PLANE_ROUNDING * (size.x + size.y + size.z))


cdef inline uint32_t touched_entries(const QueryCache* nearby, Box swept, Vec3 origin, double axis, double radius,
                                     Vec3 motion) noexcept nogil:
    """A bit for each part that neither its box nor its plane keeps from a swept capsule. Rounding to float32 keeps
    numbers in order, so the boxes need no margin."""
    cdef Vec3x4 low = spread4(swept.low), high = spread4(swept.high), start = spread4(sub(origin, nearby.box.low))
    cdef Vec3x4 path = spread4(motion), normal
    cdef f4 zero = f4_splat(0), height = f4_splat(<float>axis), reach = f4_splat(<float>radius), gap
    cdef const CacheGroup* group = nearby.groups
    cdef uint32_t entries = 0
    cdef int first = 0
    while first < nearby.count:
        normal = load4(<const float*>group.plane)
        gap = f4_add(f4_sub(dot4(normal, start), f4_add(f4_load(group.plane[3]), reach)),
                     f4_add(f4_min(f4_mul(normal.y, height), zero), f4_min(dot4(normal, path), zero)))
        gap = f4_max(gap, f4_max(most4(sub4(load4(<const float*>group.parts.low), high)),
                                 most4(sub4(low, load4(<const float*>group.parts.high)))))
        entries |= <uint32_t>f4_at_most(gap, zero) << first
        first += 4
        group += 1
    return entries

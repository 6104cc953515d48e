# A character's cut through the static trees: the few triangles and subtrees that touch a box round it. Queries inside
# the box start from these and not from the roots. It is only a cache: no result depends on it.

from fpsgl.core.common cimport Box, box_holds, component, dot, f4_splat, f4_store, lowest_lane, uint32_t, uint64_t
from fpsgl.core.geometry cimport (Boxes4, BvhRef, NOWHERE, Node, TreeWalk, child_boxes, child_part, is_triangle,
                                  next_item, overlapping_lanes, spread_box, start_walk)
from fpsgl.core.space.counters cimport IN_TREE, ProfileCounters, count_work, enter_phase
from fpsgl.core.space.shapes cimport STATIC, Shape, Space

cdef enum:
    CACHE_GROUPS = 8
    CACHE_SIZE = 4 * CACHE_GROUPS

ctypedef struct QueryCache:
    Box box
    uint64_t mesh_edits
    uint32_t mask
    int count  # -1 when more meshes touch the box than it can list
    Node groups[CACHE_GROUPS]
    const Shape* shapes[CACHE_SIZE]

ctypedef struct Candidate:
    const Shape* shape
    BvhRef part
    float low[3]
    float high[3]

cdef enum:
    CANDIDATE_RING = 64  # a power of two above CACHE_SIZE


cdef inline void keep_candidate(QueryCache* nearby, const Candidate* candidate) noexcept nogil:
    cdef Node* group = &nearby.groups[nearby.count >> 2]
    cdef int axis, lane = nearby.count & 3
    for axis in range(3):
        if lane == 0:
            f4_store(group.low[axis], f4_splat(NOWHERE))
            f4_store(group.high[axis], f4_splat(NOWHERE))
        group.low[axis][lane], group.high[axis][lane] = candidate.low[axis], candidate.high[axis]
    group.child[lane], nearby.shapes[nearby.count] = candidate.part, candidate.shape
    nearby.count += 1


cdef inline void refresh_cache(QueryCache* nearby, const Space* space, uint32_t mask, Box box,
                               ProfileCounters* counters) noexcept nogil:
    """Opens subtrees breadth first, while their children are sure to fit."""
    cdef Candidate ring[CANDIDATE_RING]
    cdef Candidate* candidate
    cdef const Shape* shape
    cdef TreeWalk walk
    cdef Boxes4 region, boxes
    cdef Node opened
    cdef BvhRef part
    cdef int head = 0, tail = 0, lanes, lane, axis
    cdef int phase = enter_phase(counters, IN_TREE)
    nearby.box, nearby.mesh_edits, nearby.mask, nearby.count = box, space.mesh_edits, mask, 0
    spread_box(box, &region)
    start_walk(&walk, &space.trees[<int>STATIC], box)
    while (shape := <const Shape*>next_item(&walk)) != NULL:
        if not shape.layer & mask:
            continue
        # Parts must share an origin and axes.
        if tail == CACHE_SIZE or not shape.aligned or dot(shape.pose.position, shape.pose.position) > 0:
            nearby.count, tail = -1, 0
            break
        ring[tail].shape, ring[tail].part = shape, shape.mesh.root
        for axis in range(3):
            ring[tail].low[axis] = <float>component(shape.mesh.bounds.low, axis)
            ring[tail].high[axis] = <float>component(shape.mesh.bounds.high, axis)
        tail += 1
    while head < tail:
        candidate = &ring[head & (CANDIDATE_RING - 1)]
        shape, part = candidate.shape, candidate.part
        head += 1
        if nearby.count + tail - head + 4 > CACHE_SIZE or is_triangle(part):
            keep_candidate(nearby, candidate)
            continue
        count_work(counters, 1, 0, 0)
        child_boxes(shape.mesh, part, &boxes)
        lanes = overlapping_lanes(&boxes, &region)
        for axis in range(3):
            f4_store(opened.low[axis], boxes.low[axis])
            f4_store(opened.high[axis], boxes.high[axis])
        while lanes:
            lane = lowest_lane(lanes)
            lanes &= lanes - 1
            candidate = &ring[tail & (CANDIDATE_RING - 1)]
            candidate.shape, candidate.part = shape, child_part(shape.mesh, part, lane)
            for axis in range(3):
                candidate.low[axis], candidate.high[axis] = opened.low[axis][lane], opened.high[axis][lane]
            tail += 1
    enter_phase(counters, phase)


cdef inline bint is_cached(const QueryCache* nearby, const Space* space, uint32_t mask, Box box) noexcept nogil:
    return nearby.mesh_edits == space.mesh_edits and nearby.mask == mask and box_holds(&nearby.box, box)

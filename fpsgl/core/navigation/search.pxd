# A* over the mesh's half-edges and links.
#
# Costs between the middles of large triangles would choose poor corridors. So each state carries a funnel of its own:
# the last corner, and the two vertices that bound the view from it. Its cost is then close to the true length.

from fpsgl.core.common cimport Vec3, fabs, free, int32_t, uint32_t
from fpsgl.core.mover cimport IdList
from fpsgl.core.navigation.navmesh cimport (NO_INDEX, NavData, NavLink, NavPoint, UNCARVED, WALK_LINK, append_index,
                                            make_room, tail_of, twin_of)
from fpsgl.core.navigation.planar cimport flat_distance, flat_nearest, orient, point_between

cdef extern from *:
    const double LINK_PENALTY "2.0"  # metres that a path will go round, rather than drop, jump or climb
    const double GREED "1.05"  # weighted A*: it searches far less, for paths that are seldom any longer

ctypedef struct SearchState:  # having crossed half-edge i into its triangle, or taken link i - 4 triangle_count
    Vec3 apex
    double cost  # to the apex
    double estimate  # of the whole path
    int32_t left  # vertices, or NO_INDEX for a view all round
    int32_t right
    int32_t parent
    uint32_t visit  # the search that wrote it; one more once it is closed

ctypedef struct OpenState:
    double estimate
    int32_t state

ctypedef struct Corner:
    Vec3 position
    int32_t triangle  # one that it touches
    int32_t link  # the LinkType by which it is reached

ctypedef struct PathSearch:
    SearchState* states
    int32_t state_count, state_capacity
    uint32_t visit
    OpenState* heap
    int32_t heap_count, heap_capacity
    IdList corridor  # states, from the goal back
    Corner* corners
    int32_t corner_count, corner_capacity
    Vec3 goal


cdef inline void free_search(PathSearch* search) noexcept nogil:
    free(search.states)
    free(search.heap)
    free(search.corridor.ids)
    free(search.corners)


cdef inline int open_state(PathSearch* search, int32_t index, const SearchState* state) except -1:
    cdef SearchState* known = &search.states[index]
    cdef int32_t at = search.heap_count
    if known.visit == search.visit and known.estimate <= state.estimate:
        return 0
    make_room(&search.heap, &search.heap_capacity, at + 1, sizeof(OpenState))
    known[0], known.visit = state[0], search.visit
    while at and search.heap[at - 1 >> 1].estimate > state.estimate:
        search.heap[at], at = search.heap[at - 1 >> 1], at - 1 >> 1
    search.heap[at] = OpenState(state.estimate, index)
    search.heap_count += 1
    return 0


cdef inline int32_t pop_best(PathSearch* search) noexcept nogil:
    cdef OpenState* heap = search.heap
    cdef int32_t best = heap[0].state, at = 0, child
    search.heap_count -= 1
    while (child := 2 * at + 1) < search.heap_count:
        child += child + 1 < search.heap_count and heap[child + 1].estimate < heap[child].estimate
        if heap[child].estimate >= heap[search.heap_count].estimate:
            break
        heap[at], at = heap[child], child
    heap[at] = heap[search.heap_count]
    return best


cdef inline int32_t corner_towards(const NavData* nav, const SearchState* state, Vec3 point) noexcept nogil:
    """The vertex that hides a point from the apex, or NO_INDEX."""
    if state.left == NO_INDEX:
        return NO_INDEX
    if orient(state.apex, nav.vertices[state.left], point) > 0:
        return state.left
    return state.right if orient(state.apex, nav.vertices[state.right], point) < 0 else NO_INDEX


cdef inline double cost_to(const NavData* nav, const SearchState* state, Vec3 point) noexcept nogil:
    cdef int32_t corner = corner_towards(nav, state, point)
    if corner == NO_INDEX:
        return state.cost + flat_distance(state.apex, point)
    return state.cost + flat_distance(state.apex, nav.vertices[corner]) + flat_distance(nav.vertices[corner], point)


cdef inline Vec3 best_crossing(Vec3 start, Vec3 left, Vec3 right, Vec3 goal) noexcept nogil:
    """The point of a portal on the shortest way from start to goal, by mirroring a goal that is on the near side."""
    cdef double near = fabs(orient(left, right, start)), far = fabs(orient(left, right, goal))
    return flat_nearest(left, right, point_between(start, goal, near / (near + far)) if near > 0 else start)


cdef inline int cross_portal(const NavData* nav, PathSearch* search, int32_t parent, int32_t edge) except -1:
    cdef int32_t twin = twin_of(nav, edge)
    if twin == NO_INDEX or nav.triangles[twin >> 2].carving != UNCARVED or search.states[twin].visit > search.visit:
        return 0
    cdef SearchState state = search.states[parent]
    cdef int32_t left = tail_of(nav, twin), right = tail_of(nav, edge), corner = NO_INDEX
    cdef Vec3 left_point = nav.vertices[left], right_point = nav.vertices[right]
    if state.left != NO_INDEX:
        if orient(state.apex, nav.vertices[state.left], right_point) > 0:
            corner = state.left
        elif orient(state.apex, nav.vertices[state.right], left_point) < 0:
            corner = state.right
    if corner != NO_INDEX:
        state.cost += flat_distance(state.apex, nav.vertices[corner])
        state.apex, state.left = nav.vertices[corner], NO_INDEX
    if state.left == NO_INDEX or orient(state.apex, nav.vertices[state.right], right_point) >= 0:
        state.right = right
    if state.left == NO_INDEX or orient(state.apex, nav.vertices[state.left], left_point) <= 0:
        state.left = left
    cdef Vec3 crossing = best_crossing(state.apex, left_point, right_point, search.goal)
    if (corner := corner_towards(nav, &state, crossing)) != NO_INDEX:
        crossing = best_crossing(nav.vertices[corner], left_point, right_point, search.goal)
    state.estimate = cost_to(nav, &state, crossing) + GREED * flat_distance(crossing, search.goal)
    state.parent = parent
    return open_state(search, twin, &state)


cdef inline int take_links(const NavData* nav, PathSearch* search, int32_t parent, int32_t triangle) except -1:
    cdef int32_t index = nav.triangles[triangle].first_link
    cdef const NavLink* link
    cdef SearchState state
    while index != NO_INDEX:
        link = &nav.links[index]
        if search.states[4 * nav.triangle_count + index].visit <= search.visit:
            state = SearchState(link.end, cost_to(nav, &search.states[parent], link.start), 0, NO_INDEX, NO_INDEX,
                                parent, 0)
            if link.kind != WALK_LINK:
                state.cost += LINK_PENALTY + flat_distance(link.start, link.end) + fabs(link.end.y - link.start.y)
            state.estimate = state.cost + GREED * flat_distance(link.end, search.goal)
            open_state(search, 4 * nav.triangle_count + index, &state)
        index = link.next_link
    return 0


cdef inline int begin_search(const NavData* nav, PathSearch* search) except -1:
    cdef int32_t count = 4 * nav.triangle_count + nav.link_count + 2
    make_room(&search.states, &search.state_capacity, count, sizeof(SearchState))
    search.visit += 2
    if search.visit == 0:
        search.visit, search.state_count = 2, 0
    while search.state_count < count:
        search.states[search.state_count].visit = 0
        search.state_count += 1
    search.heap_count = search.corridor.count = search.corner_count = 0
    return 0


cdef inline bint find_corridor(const NavData* nav, PathSearch* search, NavPoint start, NavPoint goal) except -1:
    cdef int32_t links = 4 * nav.triangle_count, first = links + nav.link_count, last = first + 1, index, triangle, edge
    cdef SearchState state = SearchState(start.position, 0, 0, NO_INDEX, NO_INDEX, NO_INDEX, 0)
    begin_search(nav, search)
    search.goal = goal.position
    open_state(search, first, &state)
    while search.heap_count:
        index = pop_best(search)
        if search.states[index].visit > search.visit:
            continue
        search.states[index].visit += 1
        if index == last:
            while (index := search.states[index].parent) != first:
                append_index(&search.corridor, index)
            return True
        triangle = (index >> 2 if index < links else start.triangle if index == first
                    else nav.links[index - links].end_piece)
        if triangle == goal.triangle:
            state.estimate, state.parent = cost_to(nav, &search.states[index], goal.position), index
            open_state(search, last, &state)
            continue
        for edge in range(4 * triangle, 4 * triangle + 3):
            if edge != index:
                cross_portal(nav, search, index, edge)
        take_links(nav, search, index, triangle)
    return False

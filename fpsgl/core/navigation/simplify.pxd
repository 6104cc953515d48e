# From the lattice's many small triangles to a few large ones, by half-edge collapses and Delaunay flips.
#
# It works on the triangles' own connections, so storeys, ramps and spirals need no sorting into layers. Each triangle
# carries an estimate of its error in height, and each vertex of the outline a bound on how far that has moved.

from fpsgl.core.common cimport INFINITY, Vec3, dot, fabs, flattened, free, int32_t, memset, raised, shrink, sqrt, sub
from fpsgl.core.space cimport Contact
from fpsgl.core.mover cimport IdList, NEGLIGIBLE, SKIN
from fpsgl.core.navigation.navmesh cimport (HEIGHT_ERROR, NO_INDEX, NavData, NavPoint, NavTriangle, WALK_LINK, add_link,
                                            add_nav_vertex, append_index, make_room, next_edge, pair_edges,
                                            previous_edge, tail_of, tail_point, twin_of, zeroed)
from fpsgl.core.navigation.planar cimport (flat_distance, flat_distance_squared, flat_nearest, nearest_on_triangle,
                                           orient)
from fpsgl.core.navigation.walker cimport Walker, find_floor, is_sweep_clear

cdef enum:
    MAX_FAN = 24
    COLLAPSE_ATTEMPTS = 4
    MAX_ROUNDS = 64

cdef extern from *:
    const double OUTLINE_ERROR "0.5"  # of the radius
    const double STRAIGHT "1e-3"  # metres
    const double LEAST_ALTITUDE "1e-4"  # metres; no triangle is made thinner
    const double FLIP_MARGIN "1e-6"  # a lattice's squares are ties, which must not flip to and fro

ctypedef struct VertexState:
    int32_t edge  # a half-edge that leaves it, or NO_INDEX
    int32_t joint  # the next vertex in a ring of those at the same place, which is itself if there is no other
    int32_t changed  # the last round in which its triangles did
    float outline_error  # of the outline's edge that leaves it

ctypedef struct Simplifier:
    NavData* nav
    Walker* walker
    VertexState* states
    int32_t state_capacity
    float* errors
    int32_t round
    double tolerance

ctypedef struct Fan:  # the triangles round a vertex, turning left
    int32_t edges[MAX_FAN]  # that leave the vertex
    Vec3 rim[MAX_FAN + 1]
    Vec3 hub
    int count
    bint closed


cdef inline int32_t first_of_fan(const NavData* nav, int32_t start) noexcept nogil:
    cdef int32_t edge = start
    while twin_of(nav, edge) != NO_INDEX:
        edge = next_edge(twin_of(nav, edge))
        if edge == start:
            break
    return edge


cdef inline int separate_fans(Simplifier* work) except -1:
    """Gives each fan a vertex of its own, where several meet at one."""
    cdef NavData* nav = work.nav
    cdef int32_t edge, start, spoke, vertex, copy
    make_room(&work.states, &work.state_capacity, nav.vertex_count, sizeof(VertexState))
    for vertex in range(nav.vertex_count):
        work.states[vertex] = VertexState(NO_INDEX, vertex, 0, 0)
    for edge in range(4 * nav.triangle_count):
        if edge & 3 == 3 or <int>work.errors[edge >> 2] >> (edge & 3) & 1:  # `errors` holds marks until this is done
            continue
        copy = vertex = tail_of(nav, edge)
        spoke = start = first_of_fan(nav, edge)
        if work.states[vertex].edge != NO_INDEX:
            copy = add_nav_vertex(nav, nav.vertices[vertex])
            make_room(&work.states, &work.state_capacity, nav.vertex_count, sizeof(VertexState))
            work.states[copy], work.states[vertex].joint = work.states[vertex], copy
        work.states[copy].edge = start
        while spoke != NO_INDEX:
            nav.triangles[spoke >> 2].vertex[spoke & 3] = copy
            work.errors[spoke >> 2] += 1 << (spoke & 3)
            spoke = twin_of(nav, previous_edge(spoke))
            if spoke == start:
                break
    memset(work.errors, 0, nav.triangle_count * sizeof(float))
    return 0


cdef inline bint gather_fan(const NavData* nav, int32_t edge, Fan* fan) noexcept nogil:
    cdef int32_t start = first_of_fan(nav, edge)
    fan.hub, fan.count, edge = tail_point(nav, start), 0, start
    while fan.count < MAX_FAN:
        fan.edges[fan.count], fan.rim[fan.count] = edge, tail_point(nav, next_edge(edge))
        fan.count += 1
        fan.rim[fan.count] = tail_point(nav, previous_edge(edge))
        edge = twin_of(nav, previous_edge(edge))
        if edge == start or edge == NO_INDEX:
            fan.closed = edge == start
            return True
    return False


cdef inline bint is_sound(Vec3 a, Vec3 b, Vec3 c) noexcept nogil:
    cdef double area = orient(a, b, c)
    return area > 0 and area * area > LEAST_ALTITUDE * LEAST_ALTITUDE * (flat_distance_squared(a, b)
                                                                         + flat_distance_squared(a, c))


cdef inline double gap_at_crossing(Vec3 a, Vec3 b, Vec3 c, Vec3 d) noexcept nogil:
    """The height between two segments where they cross, or 0."""
    cdef double u = orient(c, d, a), v = orient(c, d, b), s, t
    if u * v >= 0:
        return 0
    s, t = orient(a, b, c), orient(a, b, d)
    if s * t > 0 or s == t:
        return 0
    return fabs(a.y + (b.y - a.y) * u / (u - v) - c.y - (d.y - c.y) * s / (s - t))


cdef inline double compounded(double old, double new) noexcept nogil:
    """Errors peak at different places, so their plain sum would be far too cautious."""
    return sqrt(old * old + new * new)


cdef inline double collapse_error(const Fan* fan, int target) noexcept nogil:
    """How far the surface moves if the hub goes to a vertex of the rim; infinite if a triangle would turn over."""
    cdef Vec3 apex = fan.rim[target], near
    cdef double error = 0, nearest = INFINITY, at_hub = 0
    cdef bint level = fabs(apex.y - fan.hub.y) < NEGLIGIBLE
    cdef int i, j, before = target - 1 if target or not fan.closed else fan.count - 1
    for i in range(fan.count):
        level = level and fabs(fan.rim[i].y - apex.y) + fabs(fan.rim[i + 1].y - apex.y) < NEGLIGIBLE
        if i != target and i != before and not is_sound(apex, fan.rim[i], fan.rim[i + 1]):
            return INFINITY
    for i in range(0 if level else fan.count):
        if i != target and i != before:
            if nearest > 0:
                near = nearest_on_triangle(apex, fan.rim[i], fan.rim[i + 1], fan.hub)
                if flat_distance_squared(near, fan.hub) < nearest:
                    nearest, at_hub = flat_distance_squared(near, fan.hub), fabs(near.y - fan.hub.y)
            for j in range(fan.count):
                error = max(error, gap_at_crossing(apex, fan.rim[i], fan.hub, fan.rim[j]))
    return max(error, at_hub)


cdef inline int32_t outline_before(const NavData* nav, const Fan* fan) noexcept nogil:
    return tail_of(nav, previous_edge(fan.edges[fan.count - 1]))


cdef inline double outline_shift(const Simplifier* work, const Fan* fan) noexcept nogil:
    """The outline's error without the hub. It may always move in a little, but out only over open floor."""
    cdef Vec3 start = fan.rim[fan.count], end = fan.rim[0], near = flat_nearest(start, end, fan.hub)
    cdef double shift = flat_distance(near, fan.hub)
    cdef double error = shift + max(work.states[tail_of(work.nav, fan.edges[0])].outline_error,
                                    work.states[outline_before(work.nav, fan)].outline_error)
    cdef Contact floor
    if error > OUTLINE_ERROR * work.nav.capsule.radius:
        return INFINITY
    if shift > STRAIGHT and orient(start, fan.hub, end) < 0 and not (
            find_floor(work.walker, raised(near, SKIN), work.nav.capsule.radius / 2, &floor)
            and is_sweep_clear(work.walker, start, end, SKIN / 2)):
        return INFINITY
    return error


cdef inline void drop_triangle(Simplifier* work, int32_t edge) noexcept nogil:
    """Removes the triangle of an edge that has shrunk to nothing, and closes the gap."""
    cdef NavData* nav = work.nav
    cdef int32_t after = twin_of(nav, next_edge(edge)), before = twin_of(nav, previous_edge(edge))
    cdef int32_t far = tail_of(nav, previous_edge(edge))
    pair_edges(nav, after, before)
    nav.triangles[edge >> 2].source = NO_INDEX
    work.states[far].edge = after if after != NO_INDEX else next_edge(before)


cdef inline void collapse(Simplifier* work, const Fan* fan, int target, double error) noexcept nogil:
    cdef NavData* nav = work.nav
    cdef int i, before = target - 1 if target or not fan.closed else fan.count - 1
    cdef int32_t edge, kept = (tail_of(nav, next_edge(fan.edges[target])) if target < fan.count
                               else outline_before(nav, fan))
    work.states[tail_of(nav, fan.edges[0])].edge = NO_INDEX
    for i in range(fan.count):
        edge = fan.edges[i]
        work.states[tail_of(nav, next_edge(edge))].changed = work.round
        work.states[tail_of(nav, previous_edge(edge))].changed = work.round
        nav.triangles[edge >> 2].vertex[edge & 3], work.errors[edge >> 2] = kept, error
        if i != target and i != before:
            work.states[kept].edge = edge
    if target < fan.count:
        drop_triangle(work, fan.edges[target])
    if before >= 0:
        drop_triangle(work, previous_edge(fan.edges[before]))


cdef inline bint remove_vertex(Simplifier* work, int32_t vertex) noexcept nogil:
    """By the shortest edge that allows it. A vertex of the outline goes along the outline."""
    cdef Fan fan
    cdef double inherited = 0, shift = 0, shortest, size, error
    cdef int i, best, tried = 0, _attempt
    if not gather_fan(work.nav, work.states[vertex].edge, &fan):
        return False
    if fan.count == 1:
        return clip_ear(work, &fan)
    if not fan.closed and (shift := outline_shift(work, &fan)) == INFINITY:
        return False
    for i in range(fan.count):
        inherited = max(inherited, work.errors[fan.edges[i] >> 2])
    for _attempt in range(COLLAPSE_ATTEMPTS):
        best, shortest = NO_INDEX, INFINITY
        for i in range(fan.count + (not fan.closed)):
            size = flat_distance_squared(fan.hub, fan.rim[i])
            if size < shortest and not tried >> i & 1 and (fan.closed or i == 0 or i == fan.count):
                best, shortest = i, size
        if best == NO_INDEX or fan.closed and fan.count < 3:
            break
        error, tried = compounded(inherited, collapse_error(&fan, best)), tried | 1 << best
        if error <= work.tolerance:
            if not fan.closed:
                work.states[outline_before(work.nav, &fan)].outline_error = shift
            collapse(work, &fan, best, error)
            return True
    return False


cdef inline bint clip_ear(Simplifier* work, const Fan* fan) noexcept nogil:
    """Removes a vertex that has one triangle."""
    cdef NavData* nav = work.nav
    cdef int32_t edge = fan.edges[0], base = twin_of(nav, next_edge(edge))
    if base == NO_INDEX:
        return False
    cdef double shift = outline_shift(work, fan)
    if shift == INFINITY:
        return False
    cdef VertexState* start = &work.states[tail_of(nav, base)]
    cdef VertexState* end = &work.states[tail_of(nav, next_edge(base))]
    start.edge, start.outline_error, end.edge = base, shift, next_edge(base)
    start.changed = end.changed = work.round
    work.states[tail_of(nav, edge)].edge = nav.triangles[edge >> 2].source = NO_INDEX
    pair_edges(nav, base, NO_INDEX)
    return True


cdef inline bint should_flip(const NavData* nav, int32_t edge) noexcept nogil:
    """Delaunay's rule: the two angles that face an edge add up to no more than half a turn."""
    cdef Vec3 a = tail_point(nav, edge), b = tail_point(nav, next_edge(edge)), c = tail_point(nav, previous_edge(edge))
    cdef Vec3 d = tail_point(nav, previous_edge(twin_of(nav, edge)))
    cdef double at_c = orient(a, b, c), at_d = orient(b, a, d)
    return (at_c * dot(flattened(sub(a, d)), sub(b, d)) + at_d * dot(flattened(sub(a, c)), sub(b, c))
            < -FLIP_MARGIN * at_c * at_d and is_sound(c, a, d) and is_sound(d, b, c))


cdef inline void flip_edge(NavData* nav, int32_t edge) noexcept nogil:
    """Triangles abc and bad become adc and bcd, where `edge` is ab and then ad."""
    cdef int32_t twin = twin_of(nav, edge), bc = next_edge(edge), ad = next_edge(twin)
    cdef int32_t outside_bc = twin_of(nav, bc), outside_ad = twin_of(nav, ad)
    nav.triangles[bc >> 2].vertex[bc & 3] = tail_of(nav, previous_edge(twin))
    nav.triangles[ad >> 2].vertex[ad & 3] = tail_of(nav, previous_edge(edge))
    pair_edges(nav, edge, outside_ad)
    pair_edges(nav, twin, outside_bc)
    pair_edges(nav, bc, ad)


cdef inline void touch_tail(Simplifier* work, int32_t edge) noexcept nogil:
    cdef VertexState* state = &work.states[tail_of(work.nav, edge)]
    state.edge, state.changed = edge, work.round


cdef inline bint try_flip(Simplifier* work, int32_t edge) noexcept nogil:
    cdef NavData* nav = work.nav
    cdef int32_t twin = twin_of(nav, edge)
    if twin < edge or not should_flip(nav, edge):
        return False
    cdef double error = compounded(max(work.errors[edge >> 2], work.errors[twin >> 2]), gap_at_crossing(
        tail_point(nav, edge), tail_point(nav, twin), tail_point(nav, previous_edge(edge)),
        tail_point(nav, previous_edge(twin))))
    if error > work.tolerance:
        return False
    flip_edge(nav, edge)
    work.errors[edge >> 2] = work.errors[twin >> 2] = error
    touch_tail(work, edge)
    touch_tail(work, twin)
    touch_tail(work, next_edge(edge))
    touch_tail(work, next_edge(twin))
    return True


cdef inline bint simplify_round(Simplifier* work, IdList* live) noexcept nogil:
    """No two neighbours go in one round, so triangles grow evenly. `live` lists the triangles that are left."""
    cdef NavData* nav = work.nav
    cdef const VertexState* state
    cdef const NavTriangle* triangle
    cdef int32_t i, side, count = 0
    cdef bint changed = False
    for i in range(nav.vertex_count):
        state = &work.states[i]
        if state.changed == work.round - 1 and state.edge != NO_INDEX and state.joint == i:
            changed |= remove_vertex(work, i)
    for i in range(live.count):
        triangle = &nav.triangles[live.ids[i]]
        if triangle.source != NO_INDEX:
            live.ids[count] = live.ids[i]
            count += 1
            for side in range(3):
                if work.states[triangle.vertex[side]].changed >= work.round - 1:
                    changed |= try_flip(work, 4 * live.ids[i] + side)
    live.count = count
    return changed


cdef inline int compact_mesh(Simplifier* work, const IdList* live) except -1:
    """Closes up both arrays, and links the fans that meet at a vertex."""
    cdef NavData* nav = work.nav
    cdef VertexState* states = work.states
    cdef NavTriangle* triangle
    cdef int32_t i, side, other, count = 0
    for i in range(live.count):
        nav.triangles[live.ids[i]].source = i
    for i in range(nav.vertex_count):
        other = states[i].joint
        while other != i:
            add_link(nav, WALK_LINK, NavPoint(nav.vertices[i], nav.triangles[states[i].edge >> 2].source),
                     NavPoint(nav.vertices[i], nav.triangles[states[other].edge >> 2].source))
            other = states[other].joint
        if states[i].edge != NO_INDEX:
            nav.vertices[count], states[i].changed = nav.vertices[i], count
            count += 1
    for i in range(live.count):
        triangle = &nav.triangles[live.ids[i]]
        for side in range(3):
            triangle.vertex[side], other = states[triangle.vertex[side]].changed, triangle.twin[side]
            if other != NO_INDEX:
                triangle.twin[side] = 4 * nav.triangles[other >> 2].source + (other & 3)
    for i in range(live.count):
        nav.triangles[i] = nav.triangles[live.ids[i]]
    nav.vertex_count, nav.triangle_count = count, live.count
    if count:
        shrink(<void**>&nav.vertices, count * sizeof(Vec3))
        shrink(<void**>&nav.triangles, live.count * sizeof(NavTriangle))
        nav.vertex_capacity, nav.triangle_capacity = count, live.count
    return 0


cdef inline int simplify_mesh(NavData* nav, Walker* walker) except -1:
    cdef Simplifier work = Simplifier(nav, walker, NULL, 0, NULL, 1, HEIGHT_ERROR / 1.5 * nav.capsule.height)
    cdef IdList live = IdList(NULL, 0, 0)
    cdef int32_t i
    try:
        work.errors = <float*>zeroed(nav.triangle_count, sizeof(float))
        separate_fans(&work)
        for i in range(nav.triangle_count):
            append_index(&live, i)
        while simplify_round(&work, &live) and work.round < MAX_ROUNDS:
            work.round += 1
        compact_mesh(&work, &live)
    finally:
        free(work.states)
        free(work.errors)
        free(live.ids)
    return 0

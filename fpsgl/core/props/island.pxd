# Props that may touch one another, and the memory for a pass over them. Nothing here outlasts a step. Whatever a tree
# finds is checked against exact bounds and sorted by id, because a tree's boxes and order depend on its history.

from fpsgl.core.common cimport Box, Vec3, box_grown, boxes_overlap, free, int32_t, int64_t, length, qsort, reserve, sub
from fpsgl.core.geometry cimport AabbTree, TreeNode, TreeWalk, next_item, start_walk
from fpsgl.core.space cimport KIND_COUNT, PLATFORM, PROP, Shape, ShapeList, Space, shape_bounds
from fpsgl.core.mover cimport Controller, KinematicBody, SKIN
from fpsgl.core.props.bundles cimport Solver, free_solver
from fpsgl.core.props.constraints cimport Constraint, SolverBody
from fpsgl.core.props.contact_points cimport ContactPoints
from fpsgl.core.props.rigid_body cimport MAX_LISTED, MAX_PARTNERS, NO_SLOT, PUSH_ACCELERATION, RigidBody

cdef extern from *:
    const double BLOW_SPEED "1.0"  # m/s; props that meet faster strike each other

cdef enum:
    MAX_WAITING = 16

ctypedef struct PinnedCharacters:  # characters that props bear on
    ShapeList yielding  # that ride one
    ShapeList cornered  # with nowhere to go

ctypedef struct Retreat:  # how a character can give way to a driven prop
    Controller* controller
    Vec3 way  # as far as it can go, or need
    Vec3 ride  # how far its ground has yet to carry it
    int32_t slot

ctypedef struct WaitingIsland:  # one that is in the solver, or the memory for one
    ShapeList props
    SolverBody* bodies
    int32_t body_count
    int32_t body_capacity
    Constraint* constraints
    int32_t constraint_count
    int32_t constraint_capacity
    double mass

ctypedef struct Island:
    Space* space
    ShapeList props
    ShapeList nearby
    PinnedCharacters pinned
    ContactPoints points
    int64_t edits  # counts the times that a prop came, went or jumped
    int32_t* found  # nodes of the props' tree
    int32_t found_capacity
    SolverBody* bodies  # those of the props, then the level's, then one for each pair with a moving thing
    int32_t body_count
    int32_t body_capacity
    Constraint* constraints
    int32_t constraint_count
    int32_t constraint_capacity
    Retreat* retreats
    int32_t retreat_count
    int32_t retreat_capacity
    bint out_of_memory
    double mass  # of all its props
    double platform_speed  # of the fastest near it, by which any prop may be sped up or stopped
    Vec3 drive  # see find_drive
    int32_t driver  # the platform that gives most of it
    double dt  # of the pass,
    double start  # which covers these fractions of the step
    double end
    double step_dt
    Solver solver
    int waiting_count
    WaitingIsland waiting[MAX_WAITING]


cdef inline void free_island(Island* island) noexcept nogil:
    cdef int i
    for i in range(MAX_WAITING):
        free(island.waiting[i].props.items)
        free(island.waiting[i].bodies)
        free(island.waiting[i].constraints)
    free_solver(&island.solver)
    free(island.props.items)
    free(island.nearby.items)
    free(island.pinned.yielding.items)
    free(island.pinned.cornered.items)
    free(island.points.items)
    free(island.found)
    free(island.bodies)
    free(island.constraints)
    free(island.retreats)


cdef inline void swap_island(Island* island, WaitingIsland* other) noexcept nogil:
    cdef WaitingIsland held = WaitingIsland(island.props, island.bodies, island.body_count, island.body_capacity,
                                            island.constraints, island.constraint_count, island.constraint_capacity,
                                            island.mass)
    island.props, island.mass = other.props, other.mass
    island.bodies, island.body_count, island.body_capacity = other.bodies, other.body_count, other.body_capacity
    island.constraints, island.constraint_count = other.constraints, other.constraint_count
    island.constraint_capacity = other.constraint_capacity
    other[0] = held


cdef inline bint meets_movers(const Island* island) noexcept nogil:
    return island.body_count > island.props.count + 1


cdef inline bint is_platform(const Island* island, int32_t slot) noexcept nogil:
    return slot > island.props.count and island.bodies[slot].source >= 0 and not island.bodies[slot].slippery


cdef inline bint grow(Island* island, void** array, int32_t* capacity, int64_t count, size_t size) noexcept nogil:
    if count > capacity[0] and not reserve(array, capacity, count, size):
        island.out_of_memory = True
    return not island.out_of_memory


cdef inline bint append_shape(Island* island, ShapeList* shapes, Shape* shape) noexcept nogil:
    if not grow(island, <void**>&shapes.items, &shapes.capacity, shapes.count + 1, sizeof(Shape*)):
        return False
    shapes.items[shapes.count] = shape
    shapes.count += 1
    return True


cdef inline int compare_ids(const void* a, const void* b) noexcept nogil:
    return (<Shape**>a)[0].id - (<Shape**>b)[0].id


cdef inline void sort_by_id(ShapeList* shapes) noexcept nogil:
    if shapes.count > 1:
        qsort(shapes.items, shapes.count, sizeof(Shape*), compare_ids)


cdef inline void list_nearby(Island* island, const RigidBody* prop, int kinds) noexcept nogil:
    cdef Box reach = box_grown(prop.reach, prop.slack + SKIN), bounds
    cdef TreeWalk walk
    cdef Shape* shape
    cdef int kind
    island.nearby.count = 0
    for kind in range(<int>KIND_COUNT):
        if not (kinds & island.space.touchable) >> kind & 1:
            continue
        start_walk(&walk, &island.space.trees[kind], reach)
        while (shape := <Shape*>next_item(&walk)) != NULL:
            bounds = (<KinematicBody*>shape).path if shape.moved and kind == PLATFORM else shape_bounds(shape)
            if shape.layer & prop.state.mask and boxes_overlap(&bounds, &reach):
                append_shape(island, &island.nearby, shape)
    sort_by_id(&island.nearby)


cdef inline bint is_nearer(const RigidBody* prop, const RigidBody* a, const RigidBody* b) noexcept nogil:
    cdef double to_a = length(sub(a.shape.pose.position, prop.shape.pose.position)) - a.outer
    cdef double to_b = length(sub(b.shape.pose.position, prop.shape.pose.position)) - b.outer
    return to_a < to_b or to_a == to_b and a.shape.id < b.shape.id


cdef inline void add_partner(RigidBody* prop, RigidBody* other) noexcept nogil:
    """The smaller of two props looks after their contact, since few larger things can be near it. The list is in
    order of id, and when it is full the furthest goes."""
    cdef int i, furthest = 0
    if other.outer < prop.outer or other.outer == prop.outer and other.shape.id > prop.shape.id:
        return
    if prop.partner_count == MAX_PARTNERS:
        for i in range(1, MAX_PARTNERS):
            if is_nearer(prop, prop.partners[furthest], prop.partners[i]):
                furthest = i
        if not is_nearer(prop, other, prop.partners[furthest]):
            return
        prop.partner_count -= 1
        for i in range(furthest, prop.partner_count):
            prop.partners[i] = prop.partners[i + 1]
    i = prop.partner_count
    while i and prop.partners[i - 1].shape.id > other.shape.id:
        prop.partners[i] = prop.partners[i - 1]
        i -= 1
    prop.partners[i] = other
    prop.partner_count += 1


cdef inline void add_to_island(Island* island, RigidBody* prop) noexcept nogil:
    if append_shape(island, &island.props, &prop.shape):
        prop.slot, prop.due, prop.state.asleep = island.props.count - 1, False, False


cdef inline int32_t list_props_near(Island* island, RigidBody* prop) noexcept nogil:
    """Lists in `found` the other leaves whose boxes meet its own, caches them if they are few, and returns their
    number. It starts from the siblings above its leaf, and goes breadth first with no branch to mispredict."""
    cdef const AabbTree* tree = &island.space.trees[<int>PROP]
    cdef const TreeNode* node
    cdef Box reach = tree.nodes[prop.shape.proxy].box
    cdef int32_t* queue
    cdef int32_t index = prop.shape.proxy, head = 0, tail = 0, count = 0
    cdef bint meets, is_leaf
    if not grow(island, <void**>&island.found, &island.found_capacity, tree.used + 2, sizeof(int32_t)):
        return 0
    queue = island.found
    while index != tree.root:
        node = &tree.nodes[tree.nodes[index].parent]
        queue[tail], index = node.child[0] + node.child[1] - index, tree.nodes[index].parent
        tail += 1
    while head < tail:
        index = queue[head]
        node = &tree.nodes[index]
        meets, is_leaf = boxes_meet(&node.box, &reach), node.item != NULL
        queue[count], queue[tail], queue[tail + 1] = index, node.child[0], node.child[1]
        head, count, tail = head + 1, count + (meets & is_leaf), tail + 2 * (meets & (not is_leaf))
    if count <= MAX_LISTED:
        prop.listed_at, prop.listed_count = island.edits + 1, count
        for index in range(count):
            prop.listed[index] = <RigidBody*>tree.nodes[queue[index]].item
    return count


cdef inline bint boxes_meet(const Box* a, const Box* b) noexcept nogil:
    """boxes_overlap with no early exit."""
    return ((a.low.x <= b.high.x) & (b.low.x <= a.high.x) & (a.low.y <= b.high.y) & (b.low.y <= a.high.y)
            & (a.low.z <= b.high.z) & (b.low.z <= a.high.z))


cdef inline void spread_island(Island* island, bint takes_any) noexcept nogil:
    """Adds every prop within reach of a member. After an island's first pass it takes even those that have had their
    turn, which is better than a struck prop flying through them."""
    cdef RigidBody* prop
    cdef RigidBody* other
    cdef double travel
    cdef int32_t i = 0, j, count
    while i < island.props.count:
        prop = <RigidBody*>island.props.items[i]
        i += 1
        prop.partner_count, prop.is_struck = 0, False
        prop.slack = PUSH_ACCELERATION * island.dt * island.dt * prop.state.push_count
        count = prop.listed_count if prop.listed_at == island.edits + 1 else list_props_near(island, prop)
        for j in range(count):
            other = (prop.listed[j] if count <= MAX_LISTED
                     else <RigidBody*>island.space.trees[<int>PROP].nodes[island.found[j]].item)
            if not (boxes_meet(&other.reach, &prop.reach) and other.shape.layer & prop.state.mask
                    and prop.shape.layer & other.state.mask):
                continue
            if other.slot == NO_SLOT and (takes_any or other.due or other.state.asleep):
                add_to_island(island, other)
            if other.slot != NO_SLOT:
                add_partner(prop, other)
                travel = 2 * length(sub(other.shape.velocity, prop.shape.velocity)) * island.dt
                prop.is_struck |= travel > 2 * BLOW_SPEED * island.dt
                if travel > prop.inner:  # a blow could knock its centre past something
                    prop.slack = max(prop.slack, travel)
    sort_by_id(&island.props)
    island.mass = 0
    for i in range(island.props.count):
        prop = <RigidBody*>island.props.items[i]
        prop.slot = i
        island.mass += prop.mass

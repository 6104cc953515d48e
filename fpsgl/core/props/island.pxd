# Props that may touch one another, and the memory for a pass over them. Nothing here outlasts a step. Whatever a tree
# finds is checked against exact bounds and sorted by id, because a tree's boxes and order depend on its history.

from fpsgl.core.common cimport Box, Vec3, box_grown, boxes_overlap, free, int32_t, int64_t, length, qsort, reserve, sub
from fpsgl.core.geometry cimport TreeWalk, next_item, start_walk
from fpsgl.core.space cimport KIND_COUNT, PLATFORM, PROP, Shape, ShapeList, Space, shape_bounds
from fpsgl.core.mover cimport Controller, KinematicBody, SKIN
from fpsgl.core.props.contact_points cimport ContactPoints
from fpsgl.core.props.rigid_body cimport MAX_PARTNERS, NO_SLOT, PUSH_ACCELERATION, RigidBody
from fpsgl.core.props.solver cimport Constraint, SolverBody

cdef extern from *:
    const double BLOW_SPEED "1.0"  # m/s; props that meet faster strike each other

ctypedef struct PinnedCharacters:  # characters that props bear on
    ShapeList yielding  # that ride one
    ShapeList cornered  # with nowhere to go

ctypedef struct Retreat:  # how a character can give way to a driven prop
    Controller* controller
    Vec3 way  # as far as it can go, or need
    Vec3 ride  # how far its ground has yet to carry it
    int32_t slot

ctypedef struct Island:
    Space* space
    ShapeList props
    ShapeList nearby
    PinnedCharacters pinned
    ContactPoints points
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


cdef inline void free_island(Island* island) noexcept nogil:
    free(island.props.items)
    free(island.nearby.items)
    free(island.pinned.yielding.items)
    free(island.pinned.cornered.items)
    free(island.points.items)
    free(island.bodies)
    free(island.constraints)
    free(island.retreats)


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


cdef inline void spread_island(Island* island, bint takes_any) noexcept nogil:
    """Adds every prop within reach of a member. After an island's first pass it takes even those that have had their
    turn, which is better than a struck prop flying through them."""
    cdef TreeWalk walk
    cdef RigidBody* prop
    cdef RigidBody* other
    cdef double travel
    cdef int32_t i = 0
    while i < island.props.count:
        prop = <RigidBody*>island.props.items[i]
        i += 1
        prop.partner_count, prop.is_struck = 0, False
        prop.slack = PUSH_ACCELERATION * island.dt * island.dt * prop.state.push_count
        start_walk(&walk, &island.space.trees[<int>PROP], prop.reach)
        while (other := <RigidBody*>next_item(&walk)) != NULL:
            if other == prop or not (other.shape.layer & prop.state.mask and prop.shape.layer & other.state.mask
                                     and boxes_overlap(&other.reach, &prop.reach)):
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

# Entering and leaving triggers. Each straight leg of a move is swept, so a thin trigger cannot be skipped; and a box
# is convex, so a leg passes through it at most once. A step is a leg too, in the frame of each trigger that moved.

from fpsgl.core.common cimport (INFINITY, Pose, Vec3, box_of_capsule, box_swept, int32_t, length, raised, reserve, sub,
                                to_local, to_world, unit_or, vec3)
from fpsgl.core.geometry cimport TreeWalk, next_item, start_walk
from fpsgl.core.space cimport (CHARACTER, Contact, OVERLAP, Query, SWEEP, Shape, ShapeList, Space, TRIGGER,
                               box_shape_holds, find_shape, new_query, same_pose, swept_bounds, test_mesh, update_proxy)
from fpsgl.core.mover.body cimport (CharacterBody, Controller, Crossing, IdList, MoveResult, Mover, PLACED, axis_of,
                                    lower_centre, start_mover)
from fpsgl.core.mover.depenetration cimport OVERLAP_TOLERANCE

cdef extern from *:
    const double TRIGGER_JUMP "2.0"  # metres; a trigger at rest that is put further away than this has teleported

cdef enum VolumeKind:
    PLAIN_TRIGGER
    WATER
    LADDER

ctypedef struct TriggerVolume:  # a trigger
    Shape shape  # first, so that its Shape* is its TriggerVolume*
    Pose swept_from  # where its motion in the coming step starts
    VolumeKind kind
    bint reports_props
    IdList props  # inside it
    IdList prop_crossings  # of the last step: an id on entering, and its complement on leaving


cdef inline int32_t index_in(const IdList* listed, int32_t id) noexcept nogil:
    """Of a list in rising order; -1 if it is not there."""
    cdef int32_t low = 0, high = listed.count, middle
    while low < high:
        middle = (low + high) // 2
        if listed.ids[middle] < id:
            low = middle + 1
        else:
            high = middle
    return low if low < listed.count and listed.ids[low] == id else -1


cdef inline bint is_inside(const CharacterBody* body, Vec3 foot, const Shape* trigger) noexcept nogil:
    cdef Contact contact
    cdef Query query = new_query(OVERLAP, raised(foot, body.radius), axis_of(body), body.radius, vec3(0, 0, 0), 0,
                                 &contact)
    if box_shape_holds(trigger, query.origin):
        return True
    test_mesh(&query, trigger)
    return contact.shape != NULL


cdef inline double fraction_to_trigger(const CharacterBody* body, const Shape* trigger, Vec3 start,
                                       Vec3 end) noexcept nogil:
    """Of the way from start to end; infinite for a miss. The capsule is a hair thinner than in is_inside, so that
    stopping at the surface is not taken for a pass."""
    cdef Vec3 leg = sub(end, start)
    cdef Contact contact
    cdef Query query = new_query(SWEEP, raised(start, body.radius), axis_of(body), body.radius - OVERLAP_TOLERANCE,
                                 unit_or(leg, leg), length(leg), &contact)
    test_mesh(&query, trigger)
    return INFINITY if contact.shape == NULL else contact.distance / length(leg)


cdef inline bint comes_before(const Crossing* a, const Crossing* b) noexcept nogil:
    if a.when != b.when:
        return a.when < b.when
    return a.trigger < b.trigger if a.entered == b.entered else b.entered


cdef inline void record_crossing(Mover* mover, int32_t leg_start, Crossing crossing) noexcept nogil:
    cdef MoveResult* result = mover.result
    cdef int32_t i = result.crossing_count if result else 0
    if result == NULL or not reserve(<void**>&result.crossings, &result.crossing_capacity, i + 1, sizeof(Crossing)):
        return
    while (i > leg_start and result.crossings[i - 1].trigger != crossing.trigger
           and comes_before(&crossing, &result.crossings[i - 1])):
        result.crossings[i] = result.crossings[i - 1]
        i -= 1
    result.crossings[i] = crossing
    result.crossing_count += 1


cdef inline void remember_id(IdList* inside, int32_t id) noexcept nogil:
    """In order of id, so that a snapshot does not depend on the order of the tree."""
    cdef int32_t i = inside.count
    if reserve(<void**>&inside.ids, &inside.capacity, i + 1, sizeof(int32_t)):
        while i and inside.ids[i - 1] > id:
            inside.ids[i] = inside.ids[i - 1]
            i -= 1
        inside.ids[i] = id
        inside.count += 1


cdef inline Vec3 carried(const Pose* start, const Pose* end, Vec3 point) noexcept nogil:
    return to_world(end, to_local(start, point))


cdef inline Vec3 leg_start_for(const CharacterBody* body, const Shape* trigger, bint in_step) noexcept nogil:
    """Where the foot began, as seen from the trigger's present pose."""
    if not (in_step and trigger.moved):
        return body.trigger_position
    cdef Vec3 middle = raised(body.trigger_position, body.height / 2)
    return raised(carried(&trigger.previous, &trigger.pose, middle), -body.height / 2)


cdef inline void cross_triggers_on_leg(Mover* mover, bint in_step) noexcept nogil:
    cdef CharacterBody* body = mover.body
    cdef IdList* inside = &mover.controller.triggers
    cdef const Shape* trigger
    cdef TreeWalk walk
    cdef Vec3 start, end = body.position
    cdef double fraction
    cdef int32_t i, kept = 0, leg_start = mover.result.crossing_count if mover.result else 0
    start_walk(&walk, &mover.filter.space.trees[<int>TRIGGER],
               box_swept(box_of_capsule(lower_centre(body), axis_of(body), body.radius),
                         sub(body.trigger_position, end)))
    while (trigger := <const Shape*>next_item(&walk)) != NULL:
        if trigger.layer & body.mask and mover.controller.shape.enabled and index_in(inside, trigger.id) < 0:
            start = leg_start_for(body, trigger, in_step)
            fraction = fraction_to_trigger(body, trigger, start, end)
            if in_step and is_inside(body, start, trigger):  # it moved before the last move, which has reported that
                fraction = INFINITY
            if fraction < INFINITY or is_inside(body, end, trigger):
                record_crossing(mover, leg_start, Crossing(min(fraction, 1.0), trigger.id, True))
                remember_id(inside, trigger.id)
    for i in range(inside.count):
        trigger = find_shape(mover.filter.space, inside.ids[i])
        if trigger == NULL or trigger.kind != TRIGGER:
            continue
        if (trigger.enabled and trigger.layer & body.mask and mover.controller.shape.enabled
                and is_inside(body, end, trigger)):
            inside.ids[kept] = trigger.id
            kept += 1
        else:
            fraction = max(1 - fraction_to_trigger(body, trigger, end, leg_start_for(body, trigger, in_step)), 0.0)
            record_crossing(mover, leg_start, Crossing(fraction, trigger.id, False))
    inside.count = kept


cdef inline void cross_triggers(Mover* mover, bint in_step) noexcept nogil:
    """Ends a leg."""
    if mover.filter.space.touchable & (1 << TRIGGER) or mover.controller.triggers.count:
        cross_triggers_on_leg(mover, in_step)
    mover.body.trigger_position = mover.body.position


cdef inline void move_triggers(Space* space) noexcept nogil:
    """They are where they were put already. This takes the way there as their motion in the step."""
    cdef const ShapeList* triggers = &space.members[<int>TRIGGER]
    cdef Shape* shape
    cdef bint was_moving
    cdef int32_t i
    if not space.triggers_moving:
        return
    space.triggers_moving = False
    for i in range(triggers.count):
        shape = triggers.items[i]
        shape.previous, (<TriggerVolume*>shape).swept_from = (<TriggerVolume*>shape).swept_from, shape.pose
        was_moving, shape.moved = shape.moved, not same_pose(&shape.previous, &shape.pose)
        if not was_moving and length(sub(shape.pose.position, shape.previous.position)) > TRIGGER_JUMP:
            shape.previous = shape.pose
        if shape.moved:
            space.triggers_moving = True
            update_proxy(space, shape, swept_bounds(shape))


cdef inline void cross_triggers_in_step(Space* space) noexcept nogil:
    """For characters that were carried or pushed, and triggers that moved. The next move reports the crossings."""
    cdef const ShapeList* characters = &space.members[<int>CHARACTER]
    cdef Controller* controller
    cdef Mover mover
    cdef int32_t i
    for i in range(characters.count if space.touchable & (1 << TRIGGER) else 0):
        controller = <Controller*>characters.items[i]
        if (controller.shape.enabled
                and (space.triggers_moving and controller.body.placement != PLACED
                     or length(sub(controller.body.position, controller.body.trigger_position)) > 0)):
            start_mover(&mover, space, controller, controller.result, NULL)
            cross_triggers(&mover, True)

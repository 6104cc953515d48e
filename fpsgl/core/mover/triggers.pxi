# Entering and leaving triggers. Each straight leg of a move is swept, so a thin trigger cannot be skipped; and a box
# is convex, so a leg passes through it at most once.


cdef inline int32_t index_in(const IdList* listed, int32_t id) noexcept nogil:
    cdef int32_t i
    for i in range(listed.count):
        if listed.ids[i] == id:
            return i
    return -1


cdef bint is_inside(const Body* body, const Shape* trigger) noexcept nogil:
    cdef Contact contact
    cdef Query query = new_query(OVERLAP, lower_centre(body), axis_of(body), body.radius, vec3(0, 0, 0), 0, &contact)
    if box_shape_holds(trigger, query.origin):
        return True
    test_mesh(&query, trigger)
    return contact.shape != NULL


cdef double distance_to_trigger(const Body* body, const Shape* trigger, Vec3 start, Vec3 end) noexcept nogil:
    """Infinite for a miss. The capsule is a hair thinner than in is_inside, so that stopping at the surface is not
    taken for a pass."""
    cdef Vec3 leg = sub(end, start)
    cdef Contact contact
    cdef Query query = new_query(SWEEP, raised(start, body.radius), axis_of(body), body.radius - OVERLAP_TOLERANCE,
                                 unit_or(leg, leg), length(leg), &contact)
    test_mesh(&query, trigger)
    return INFINITY if contact.shape == NULL else contact.distance


cdef inline bint comes_before(const Crossing* a, const Crossing* b) noexcept nogil:
    if a.when != b.when:
        return a.when < b.when
    return a.trigger < b.trigger


cdef void note_crossing(Mover* mover, int32_t leg_start, Crossing crossing) noexcept nogil:
    cdef Journal* journal = mover.journal
    cdef int32_t i = journal.crossing_count if journal else 0
    if journal == NULL or not reserve(<void**>&journal.crossings, &journal.crossing_capacity, i + 1, sizeof(Crossing)):
        return
    while i > leg_start and journal.crossings[i - 1].trigger != crossing.trigger and comes_before(
            &crossing, &journal.crossings[i - 1]):
        journal.crossings[i] = journal.crossings[i - 1]
        i -= 1
    journal.crossings[i] = crossing
    journal.crossing_count += 1


cdef void remember_trigger(IdList* inside, int32_t id) noexcept nogil:
    """In order of id, so that a snapshot does not depend on the order of the tree."""
    cdef int32_t i = inside.count
    if reserve(<void**>&inside.ids, &inside.capacity, i + 1, sizeof(int32_t)):
        while i and inside.ids[i - 1] > id:
            inside.ids[i] = inside.ids[i - 1]
            i -= 1
        inside.ids[i] = id
        inside.count += 1


cdef void cross_triggers_on_leg(Mover* mover, Vec3 start, Vec3 end) noexcept nogil:
    cdef Body* body = mover.body
    cdef IdList* inside = &mover.walker.triggers
    cdef const Shape* trigger
    cdef TreeWalk walk
    cdef double when, whole = length(sub(end, start))
    cdef int32_t i, kept = 0, leg_start = mover.journal.crossing_count if mover.journal else 0
    start_walk(&walk, &mover.scope.space.trees[<int>TRIGGER],
               box_swept(box_of_capsule(lower_centre(body), axis_of(body), body.radius), sub(start, end)))
    while (trigger := <const Shape*>next_item(&walk)) != NULL:
        if trigger.layer & body.mask and index_in(inside, trigger.id) < 0:
            when = distance_to_trigger(body, trigger, start, end)
            if when < INFINITY or is_inside(body, trigger):
                note_crossing(mover, leg_start, Crossing(min(when, whole), trigger.id, True))
                remember_trigger(inside, trigger.id)
    for i in range(inside.count):
        trigger = find_shape(mover.scope.space, inside.ids[i])
        if trigger == NULL or trigger.kind != TRIGGER:
            continue
        if trigger.enabled and trigger.layer & body.mask and is_inside(body, trigger):
            inside.ids[kept] = trigger.id
            kept += 1
        else:
            when = max(whole - distance_to_trigger(body, trigger, end, start), 0.0)
            note_crossing(mover, leg_start, Crossing(when, trigger.id, False))
    inside.count = kept


cdef inline void cross_triggers(Mover* mover) noexcept nogil:
    """Ends a leg of the move."""
    cdef Body* body = mover.body
    if mover.scope.space.touchable & (1 << TRIGGER) or mover.walker.triggers.count:
        cross_triggers_on_leg(mover, body.trigger_position, body.position)
    body.trigger_position = body.position

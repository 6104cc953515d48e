# Props on a character's head. A jump or standing up cannot wait for the next step, so it lifts them at once, with all
# that lies on them, if there is room and their weight is within its push force. A prop's slack is how far it must rise.

cdef enum:
    MAX_LIFTS = 256  # of one prop by another


cdef inline Meeting start_rising(Island* island, const Rigid* prop, double distance) noexcept nogil:
    island.spots.count = 0
    return Meeting(&island.spots, 0, &prop.shape.basis, vec3(0, 0, 0), 1, into(&prop.shape.basis, vec3(0, distance, 0)),
                   0, graze_of(prop))


cdef double overshoot(const Spots* spots, double distance) noexcept nogil:
    """How far past the listed spots a rise of the prop would go. It may be a fall."""
    cdef double most = 0, slope
    cdef int32_t i
    for i in range(spots.count):
        slope = -spots.items[i].normal.y * copysign(1, distance)
        if slope > OVERHEAD:
            most = max(most, fabs(distance) - max(spots.items[i].gap, 0.0) / slope)
    return most


cdef inline void plan_lift(Island* island, Rigid* prop, double distance) noexcept nogil:
    if distance > (NEGLIGIBLE if prop.slot == NO_SLOT else prop.slack + NEGLIGIBLE) and append_shape(
            island, &island.props, &prop.shape):
        island.mass += prop.mass if prop.slot == NO_SLOT else 0
        prop.slot, prop.slack = 0, distance


cdef bint has_room_above(Island* island, const Rigid* prop, const Walker* lifter) noexcept nogil:
    """Props in the way are lifted too."""
    cdef Rigid swept = prop[0]
    cdef Shape* shape
    cdef Meeting meeting
    cdef int32_t i
    swept.reach, swept.slack = box_swept(shape_bounds(&prop.shape), vec3(0, prop.slack, 0)), 0
    list_nearby(island, &swept, SOLIDS)
    for i in range(island.nearby.count):
        shape, meeting = island.nearby.items[i], start_rising(island, prop, prop.slack)
        if shape.kind == PROP:
            if shape != &prop.shape and prop.shape.layer & (<Rigid*>shape).condition.mask:
                list_prop_spots(&meeting, prop, <Rigid*>shape)
                plan_lift(island, <Rigid*>shape, overshoot(&island.spots, prop.slack))
            continue
        if shape.kind != CHARACTER:
            list_mesh_spots(&meeting, prop, shape.mesh, shape.pose)
        elif shape != &lifter.shape and prop.shape.layer & (<Walker*>shape).body.mask:
            meet_round(&meeting, prop, shape.pose.position, shape.axis, shape.radius)
        if overshoot(&island.spots, prop.slack) > 0:
            return False
    return True


cdef bint plan_lifts(Island* island, const Walker* walker, double distance) noexcept nogil:
    cdef const Body* body = &walker.body
    cdef Vec3 head = raised(body.position, body.height - body.radius)
    cdef Rigid swept
    cdef Rigid* prop
    cdef Meeting meeting
    cdef int32_t i
    swept.reach, swept.slack, swept.condition.mask = box_of_capsule(head, distance, body.radius), 0, body.mask
    list_nearby(island, &swept, PROPS)
    for i in range(island.nearby.count):
        prop = <Rigid*>island.nearby.items[i]
        meeting = start_rising(island, prop, -distance)
        meet_round(&meeting, prop, head, 0, body.radius + SKIN)
        plan_lift(island, prop, overshoot(&island.spots, -distance))
    i = 0
    while i < island.props.count:
        if (i == MAX_LIFTS or island.mass * max(-island.space.gravity.y, 0.0) >= body.push_force
                or not has_room_above(island, <Rigid*>island.props.items[i], walker)):
            return False
        i += 1
    return i > 0 and not (island.out_of_memory or island.spots.out_of_memory)


cdef bint lift_props(Space* space, Walker* walker, double distance, double speed) noexcept nogil:
    """Clears this much room over its head, or does nothing. The props go on rising at `speed`."""
    cdef Island island
    cdef Mover mover
    cdef Rigid* prop
    cdef int32_t i
    if distance <= 0 or not space.touchable & PROPS:
        return False
    start_mover(&mover, space, walker, NULL, NULL)
    mover.scope.kinds = MESHES | CHARACTERS
    if headroom(&mover, distance) < distance:
        return False
    memset(&island, 0, sizeof(Island))
    island.space = space
    cdef bint lifts = plan_lifts(&island, walker, distance + BAND)
    for i in range(island.props.count):
        prop = <Rigid*>island.props.items[i]
        if lifts and prop.slot != NO_SLOT:
            wake_around(space, &prop.shape)
            prop.shape.pose.position.y += prop.slack
            prop.shape.previous.position.y += prop.slack
            set_motion(prop, raised(prop.shape.velocity, max(speed - prop.shape.velocity.y, 0.0)), prop.shape.spin)
            set_reach(space, prop, 0)
            wake(space, prop)
        prop.slot = NO_SLOT
    free_island(&island)
    return lifts


cdef void finish_rise(Space* space, Walker* walker, double speed, double dt) noexcept nogil:
    """After a move that a prop cut short."""
    cdef Body* body = &walker.body
    cdef double left = (speed - body.velocity.y) * dt
    cdef Mover mover
    cdef Contact hit
    if not body.grounded and lift_props(space, walker, left, speed):
        start_mover(&mover, space, walker, NULL, NULL)
        body.velocity.y += advance(&mover, vec3(0, 1, 0), left, &hit) / max(dt, SHORTEST_DT)
        body.flags &= ~ABOVE
        keep_in_bounds(body)
        publish(space, walker)

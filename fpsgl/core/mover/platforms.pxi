# Moving meshes, and how they and props carry and push characters. It all happens in the world's step, so nobody lags
# a tick and riders never meet each other half carried.

cdef enum:
    MAX_PUSHERS = 32  # moving platforms at one character that are followed through the step; more jump to their ends

ctypedef struct Slab:  # a platform
    Shape shape  # first, so that its Shape* is its Slab*
    Pose target
    Box path  # all that it passed through in the last step


cdef void move_platforms(Space* space, double dt) noexcept nogil:
    cdef const ShapeList* platforms = &space.members[<int>PLATFORM]
    cdef Shape* shape
    cdef Vec3 turn
    cdef double rate = 1 / max(dt, SHORTEST_DT) if dt > 0 else 0
    cdef int32_t i
    for i in range(platforms.count):
        shape = platforms.items[i]
        shape.previous, shape.velocity, shape.spin = shape.pose, vec3(0, 0, 0), vec3(0, 0, 0)
        shape.moved = not same_pose(&shape.pose, &(<Slab*>shape).target)
        if not shape.moved:
            continue
        set_pose(shape, (<Slab*>shape).target)
        turn = rotation_vector(turn_between(shape.previous.rotation, shape.pose.rotation))
        shape.velocity, shape.spin = scaled(sub(shape.pose.position, shape.previous.position), rate), scaled(turn, rate)
        (<Slab*>shape).path = swept_bounds(shape)
        cover(space, shape, (<Slab*>shape).path)


cdef inline double travel_at(const Shape* shape, Vec3 point) noexcept nogil:
    """At least as far as the shape's material near a point went in the last step."""
    cdef double angle = length(rotation_vector(turn_between(shape.previous.rotation, shape.pose.rotation)))
    cdef double arm = min(length(sub(point, shape.pose.position)), length(sub(point, shape.previous.position)))
    cdef double shift = length(sub(shape.pose.position, shape.previous.position))
    return shift + angle * (arm + shift)


cdef void ride(Mover* mover, const Pose* start, const Pose* end) noexcept nogil:
    """Carries the lower centre, not the foot, so that the gap stays the same as the ground tilts."""
    cdef Body* body = mover.body
    cdef Vec3 centre = lower_centre(body)
    shift_body(mover, sub(carried(start, end, centre), centre), STATICS)  # what moves pushes afterwards
    body.support.point = carried(start, end, body.support.point)


cdef void note_ride(Body* body, const Shape* ground, double dt) noexcept nogil:
    cdef Quat turn = turn_between(ground.previous.rotation, ground.pose.rotation)
    cdef Vec3 centre = lower_centre(body)
    body.carried_yaw += 2 * atan2_degrees(turn.y, turn.w)
    if dt > 0:
        body.carried_velocity = scaled(sub(centre, carried(&ground.pose, &ground.previous, centre)),
                                       1 / max(dt, SHORTEST_DT))


cdef int find_pushers(const Space* space, const Body* body, Box reach, Shape** pushers) noexcept nogil:
    """The moving platforms in reach with the lowest ids, in order."""
    cdef TreeWalk walk
    cdef Shape* shape
    cdef int count = 0, i
    start_walk(&walk, &space.trees[<int>PLATFORM], reach)
    while (shape := <Shape*>next_item(&walk)) != NULL:
        if shape.moved and shape.layer & body.mask and boxes_overlap(&(<Slab*>shape).path, &reach):
            i = count
            while i and pushers[i - 1].id > shape.id:
                pushers[i] = pushers[i - 1]
                i -= 1
            pushers[i] = shape
            count = min(count + 1, <int>MAX_PUSHERS)
    return count


cdef void carry_and_push(Space* space, Walker* walker, double dt) noexcept nogil:
    cdef Body* body = &walker.body
    cdef Shape* pushers[MAX_PUSHERS + 1]
    cdef Shape* ground = find_shape(space, body.support.shape) if body.grounded else NULL
    cdef Vec3 middle = raised(body.position, body.height / 2), start = body.position, before
    cdef Box reach = box_of_capsule(lower_centre(body), axis_of(body), body.radius + SKIN)
    cdef Pose ground_start, ground_end, earlier, later
    cdef Mover mover
    cdef double travel = 0
    cdef bint is_stuck = body.crushed and not is_penetrated(body)  # it was put where there is no room
    cdef int i, stride
    if ground != NULL and not (ground.moved and ground.enabled and ground.layer & body.mask):
        ground = NULL
    if ground != NULL:
        ground_start, ground_end = ground.previous, ground.pose
        travel = travel_at(ground, middle)
    for i in range(body.penetrations.count):
        reach = box_union(reach, box_swept(reach, body.penetrations.vectors[i]))
    cdef int count = find_pushers(space, body, box_grown(reach, travel), pushers)
    if count == 0 and ground == NULL and body.penetrations.count == 0:
        return
    for i in range(count):
        travel = max(travel, travel_at(pushers[i], middle) + body.height * length(pushers[i].spin) * dt)
    cdef int strides = 1 + <int>min(travel / (PUSH_SUBSTEP * body.radius), MAX_PUSH_SUBSTEPS - 1.0)
    start_mover(&mover, space, walker, NULL, NULL)
    earlier = ground_start
    for stride in range(1, strides + 1):
        if strides > 1:
            for i in range(count):
                set_pose(pushers[i], pose_between(&pushers[i].previous, &(<Slab*>pushers[i]).target,
                                                  <double>stride / strides))
        if ground != NULL:
            later = pose_between(&ground_start, &ground_end, <double>stride / strides)
            ride(&mover, &earlier, &later)
            earlier = later
        before = body.position
        if is_stuck:
            separate(&mover, PLATFORMS, STATICS, CONTACT_DISTANCE, NUDGE)
        else:
            yield_to_platforms(&mover, travel / strides)
            reduce_penetrations(&mover)
        body.support.point = add(body.support.point, sub(body.position, before))
    set_crushed(&mover, is_stuck or is_penetrated(body))
    if ground != NULL:
        note_ride(body, ground, dt)
    keep_in_bounds(body)
    publish(space, walker)
    if space.touchable & CHARACTERS and dot(sub(body.position, start), sub(body.position, start)) > 0:
        unsettle(body, JOSTLED)


cdef void carry_characters(Space* space, double dt) noexcept nogil:
    cdef const ShapeList* characters = &space.members[<int>CHARACTER]
    cdef Walker* walker
    cdef int32_t i
    for i in range(characters.count):
        walker = <Walker*>characters.items[i]
        catch_up_with_edits(space, walker)
        if walker.body.carry_is_spent:
            walker.body.carried_yaw = 0
        walker.body.carried_velocity = walker.shape.velocity = vec3(0, 0, 0)
        walker.body.carry_is_spent = walker.body.cornered = False
        if walker.shape.enabled and walker.body.placement != PLACED:
            carry_and_push(space, walker, dt)
    for i in range(characters.count):
        walker = <Walker*>characters.items[i]
        if walker.shape.enabled:
            make_way(space, walker)

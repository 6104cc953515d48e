# A character's push. A move only leaves a shove on the prop. The next step solves it with the prop's contacts, as a
# motor of limited force, so it is steady against a wall and the same at any tick rate.

cdef const double SHOVE_PACE = 0.99  # of the walker's speed; a prop that kept up would not be met by the next move
cdef const double SHOVE_ACCELERATION = 100  # m/s^2 at most, or a light prop would be pressed into walls
cdef const double SHOVE_MEMORY = 0.1  # seconds of pushing that may wait for a step
cdef const double SIDE_ON = 0.3  # with a more level normal, the capsule's side lies along the box
cdef const double HAND_HEIGHT = 0.75  # of the character's

ctypedef struct Pinned:  # characters that props bear on
    ShapeList yielding  # that ride one
    ShapeList cornered  # with nowhere to go


cdef Vec3 shove_arm(const Rigid* prop, const Body* body, const Touch* touch, Vec3 direction) noexcept nogil:
    """Along a face any height would do. A squat box is pushed level with its centre, so that it slides, and a box
    that is taller than it is deep is pushed higher, so that it topples."""
    cdef const Shape* shape = &prop.shape
    cdef Vec3 arm = sub(touch.point, shape.pose.position)
    if is_ball(prop):
        return vec3(0, 0, 0)
    if fabs(touch.normal.y) < SIDE_ON:
        arm.y = max(box_extent(prop.half, into(&shape.basis, vec3(0, 1, 0)))
                    - box_extent(prop.half, into(&shape.basis, direction)), 0.0) / 2
        arm.y = clamp(shape.pose.position.y + arm.y - body.position.y, 0, HAND_HEIGHT * body.height) + (
            body.position.y - shape.pose.position.y)
    return capped(arm, prop.outer)


cdef void push_prop(Space* space, Walker* walker, const Touch* touch, Vec3 velocity, double dt) noexcept nogil:
    if touch.normal.y < -OVERHEAD and velocity.y > 0:
        finish_rise(space, walker, velocity.y, dt)
    elif touch.normal.y < -CEILING_COSINE:  # it is walking up a slope or a step
        lift_props(space, walker, min(length(flattened(velocity)) * dt, walker.body.step_height), 0)
    shove_prop(space, walker, touch, velocity, walker.body.push_force, dt)


cdef void shove_prop(Space* space, const Walker* walker, const Touch* touch, Vec3 velocity, double force,
                     double dt) noexcept nogil:
    cdef const Body* body = &walker.body
    cdef Rigid* prop = <Rigid*>find_shape(space, touch.shape)
    cdef Condition* condition = &prop.condition
    cdef Vec3 direction = unit_or(flattened(negated(touch.normal)), vec3(0, 0, 0))
    cdef double speed = SHOVE_PACE * dot(velocity, direction)
    cdef int i = 0
    while i < condition.shove_count and condition.shoves[i].walker != walker.shape.id:
        i += 1
    if i == MAX_SHOVES or speed <= 0 or dt == 0 or force == 0 or touch.shape == body.support.shape:
        return
    condition.shoves[i] = Shove(
        shove_arm(prop, body, touch, direction), direction,
        clamp(speed + dot(body.carried_velocity, direction), -MAX_PROP_SPEED, MAX_PROP_SPEED),
        force, min(condition.shoves[i].seconds + dt, max(dt, SHOVE_MEMORY)), walker.shape.id)
    condition.shove_count = max(condition.shove_count, i + 1)
    wake(space, prop)


cdef void pass_on_push(Space* space, Walker* walker, Vec3 direction, double reach, double speed,
                       double dt) noexcept nogil:
    """A platform's push goes through a character to the prop behind it, whatever that weighs."""
    cdef Mover mover
    cdef Contact hit
    cdef Touch touch
    start_mover(&mover, space, walker, NULL, NULL)
    mover.scope.kinds = PROPS
    if dot(direction, direction) and feel(&mover, direction, reach, &hit):
        touch = touch_of(&hit)
        shove_prop(space, walker, &touch, scaled(direction, speed / (SHOVE_PACE * SHOVE_PACE)), MAX_FORCE, dt)


cdef void pass_on_platforms(Space* space, Walker* walker, double dt) noexcept nogil:
    """It starts early enough for the prop to be up to speed when the character is pushed against it."""
    cdef const Body* body = &walker.body
    cdef Shape* pushers[MAX_PUSHERS + 1]
    cdef Vec3 centre = lower_centre(body), travel, direction
    cdef Query query
    cdef Contact hit
    cdef double speed, reach
    cdef int i
    for i in range(find_pushers(space, body, box_of_capsule(centre, axis_of(body), 2 * body.radius), pushers)):
        travel = flattened(sub(carried(&pushers[i].previous, &pushers[i].pose, centre), centre))
        direction, speed = unit_or(travel, travel), min(length(travel) / dt, MAX_PROP_SPEED)
        if speed == 0 or pushers[i].id == body.support.shape:
            continue
        reach = length(travel) + speed * speed / SHOVE_ACCELERATION + SKIN
        query = new_query(SWEEP, add(centre, travel), axis_of(body), body.radius, negated(direction), reach, &hit)
        test_mesh(&query, pushers[i])
        if hit.shape != NULL:
            pass_on_push(space, walker, direction, reach - hit.distance, speed, dt)


cdef void spend_shoves(Condition* condition, double dt) noexcept nogil:
    cdef Shove shove
    cdef int i, count = condition.shove_count
    condition.shove_count = 0
    for i in range(count):
        shove = condition.shoves[i]
        shove.seconds -= dt
        memset(&condition.shoves[i], 0, sizeof(Shove))
        if shove.seconds > SHORTEST_PROP_STEP:
            condition.shoves[condition.shove_count] = shove
            condition.shove_count += 1


cdef void give_way_to_props(Space* space, Pinned* pinned) noexcept nogil:
    """Ends a step, and empties the lists."""
    cdef Walker* walker
    cdef Mover mover
    cdef Vec3 start
    cdef int32_t i
    for i in range(pinned.cornered.count):
        (<Walker*>pinned.cornered.items[i]).body.cornered = True
    for i in range(pinned.yielding.count):
        walker = <Walker*>pinned.yielding.items[i]
        start = walker.body.position
        start_mover(&mover, space, walker, NULL, NULL)
        separate(&mover, PROPS, MESHES, CONTACT_DISTANCE, NUDGE if walker.body.cornered else walker.body.height)
        walker.body.support.point = add(walker.body.support.point, sub(walker.body.position, start))
        unsettle(&walker.body, JOSTLED)
        publish(space, walker)
    pinned.yielding.count = pinned.cornered.count = 0

# A character's push. A move only leaves a push on the prop. The next step solves it with the prop's contacts, as a
# motor of limited force, so it is steady against a wall and the same at any tick rate.

from fpsgl.core.common cimport (Vec3, add, box_of_capsule, capped, clamp, dot, fabs, flattened, int32_t, into, length,
                                memset, negated, scaled, sub, unit_or, vec3)
from fpsgl.core.space cimport Contact, MESHES, PROPS, Query, SWEEP, Shape, Space, find_shape, new_query, test_mesh
from fpsgl.core.mover cimport (CEILING_COSINE, CONTACT_DISTANCE, CharacterBody, Controller, JOSTLED, MAX_FORCE,
                               MAX_PUSHERS, MoveHit, Mover, NUDGE, OVERHEAD, SKIN, axis_of, carried, depenetrate,
                               find_pushers, hit_of, lower_centre, make_way, start_mover, sweep_capsule, sync_shape,
                               unsettle)
from fpsgl.core.props.island cimport PinnedCharacters
from fpsgl.core.props.lifting cimport finish_rise, lift_props
from fpsgl.core.props.rigid_body cimport (BodyState, MAX_PROP_PUSHES, MAX_PROP_SPEED, PUSH_ACCELERATION, Push,
                                          RigidBody, SHORTEST_PROP_STEP, box_extent, is_sphere, wake)

cdef extern from *:
    const double PUSH_PACE "0.99"  # of the character's speed; a prop that kept up would not be met by the next move
    const double PUSH_MEMORY "0.1"  # seconds of pushing that may wait for a step
    const double SIDE_ON "0.3"  # with a more level normal, the capsule's side lies along the box
    const double HAND_HEIGHT "0.75"  # of the character's


cdef inline Vec3 push_arm(const RigidBody* prop, const CharacterBody* body, const MoveHit* touch,
                          Vec3 direction) noexcept nogil:
    """Along a face any height would do. A squat box is pushed level with its centre, so that it slides, and a box
    that is taller than it is deep is pushed higher, so that it topples."""
    cdef const Shape* shape = &prop.shape
    cdef Vec3 arm = sub(touch.point, shape.pose.position)
    if is_sphere(prop):
        return vec3(0, 0, 0)
    if fabs(touch.normal.y) < SIDE_ON:
        arm.y = max(box_extent(prop.half, into(&shape.basis, vec3(0, 1, 0)))
                    - box_extent(prop.half, into(&shape.basis, direction)), 0.0) / 2
        arm.y = clamp(shape.pose.position.y + arm.y - body.position.y, 0, HAND_HEIGHT * body.height) + (
            body.position.y - shape.pose.position.y)
    return capped(arm, prop.outer)


cdef inline bint push_props(Space* space, Controller* controller, Vec3 velocity, double dt) noexcept nogil:
    """Those that its move met. Returns whether it lifted any."""
    cdef const MoveHit* touch
    cdef bint has_lifted = False
    cdef int i
    for i in range(controller.push_count):
        touch = &controller.pushes[i]
        if touch.normal.y < -OVERHEAD and velocity.y > 0:
            has_lifted |= finish_rise(space, controller, velocity.y, dt)
        elif touch.normal.y < -CEILING_COSINE:  # it is walking up a slope or a step
            has_lifted |= lift_props(space, controller,
                                     min(length(flattened(velocity)) * dt, controller.body.step_height), 0)
        start_push(space, controller, touch, velocity, controller.body.push_force, dt)
    return has_lifted


cdef inline void start_push(Space* space, const Controller* controller, const MoveHit* touch, Vec3 velocity,
                            double force, double dt) noexcept nogil:
    cdef const CharacterBody* body = &controller.body
    cdef RigidBody* prop = <RigidBody*>find_shape(space, touch.shape)
    cdef BodyState* state = &prop.state
    cdef Vec3 direction = unit_or(flattened(negated(touch.normal)), vec3(0, 0, 0))
    cdef double speed = PUSH_PACE * dot(velocity, direction)
    cdef int i = 0
    while i < state.push_count and state.pushes[i].controller != controller.shape.id:
        i += 1
    if i == MAX_PROP_PUSHES or speed <= 0 or dt == 0 or force == 0 or touch.shape == body.support.shape:
        return
    state.pushes[i] = Push(push_arm(prop, body, touch, direction), direction,
                           clamp(speed + dot(body.carried_velocity, direction), -MAX_PROP_SPEED, MAX_PROP_SPEED), force,
                           min(state.pushes[i].seconds + dt, max(dt, PUSH_MEMORY)), controller.shape.id)
    state.push_count = max(state.push_count, i + 1)
    wake(space, prop)


cdef inline void pass_on_push(Space* space, Controller* controller, Vec3 direction, double reach, double speed,
                              double dt) noexcept nogil:
    """A platform's push goes through a character to the prop behind it, whatever that weighs."""
    cdef Mover mover
    cdef Contact hit
    cdef MoveHit touch
    start_mover(&mover, space, controller, NULL, NULL)
    mover.filter.kinds = PROPS
    if dot(direction, direction) and sweep_capsule(&mover, direction, reach, &hit):
        touch = hit_of(&hit)
        start_push(space, controller, &touch, scaled(direction, speed / (PUSH_PACE * PUSH_PACE)), MAX_FORCE, dt)


cdef inline void pass_on_platforms(Space* space, Controller* controller, double dt) noexcept nogil:
    """It starts early enough for the prop to be up to speed when the character is pushed against it."""
    cdef const CharacterBody* body = &controller.body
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
        reach = length(travel) + speed * speed / PUSH_ACCELERATION + SKIN
        query = new_query(SWEEP, add(centre, travel), axis_of(body), body.radius, negated(direction), reach, &hit)
        test_mesh(&query, pushers[i])
        if hit.shape != NULL:
            pass_on_push(space, controller, direction, reach - hit.distance, speed, dt)


cdef inline void spend_pushes(BodyState* state, double dt) noexcept nogil:
    cdef Push push
    cdef int i, count = state.push_count
    state.push_count = 0
    for i in range(count):
        push = state.pushes[i]
        push.seconds -= dt
        memset(&state.pushes[i], 0, sizeof(Push))
        if push.seconds > SHORTEST_PROP_STEP:
            state.pushes[state.push_count] = push
            state.push_count += 1


cdef inline void give_way_to_props(Space* space, PinnedCharacters* pinned) noexcept nogil:
    """Ends a step, and empties the lists."""
    cdef Controller* controller
    cdef Mover mover
    cdef Vec3 start
    cdef int32_t i
    for i in range(pinned.cornered.count):
        (<Controller*>pinned.cornered.items[i]).body.cornered = True
    for i in range(pinned.yielding.count):
        controller = <Controller*>pinned.yielding.items[i]
        start = controller.body.position
        start_mover(&mover, space, controller, NULL, NULL)
        depenetrate(&mover, PROPS, MESHES, CONTACT_DISTANCE, NUDGE if controller.body.cornered
                    else controller.body.height)
        controller.body.support.point = add(controller.body.support.point, sub(controller.body.position, start))
        unsettle(&controller.body, JOSTLED)
        sync_shape(space, controller)
    pinned.yielding.count = pinned.cornered.count = 0


cdef inline void finish_move(Space* space, Controller* controller, Vec3 velocity, double dt) noexcept nogil:
    """The part of a move that writes to the space."""
    sync_shape(space, controller)
    make_way(space, controller)
    if controller.push_count:
        push_props(space, controller, velocity, dt)

# A player's tick: take a gait, turn input into a wish, move, then advance what the camera and animator show.

cdef const double SHORTEST_TICK = 1e-9  # a shorter one is none
cdef const double FAST_FLIGHT = 3

ctypedef struct Orders:
    Vec3 stick  # right, up, forward
    bint run
    bint jump
    const uint8_t* gaits  # those asked for, best first, then the one that a low roof forces
    int gait_count


cdef int tick_player(Rig* rig, Character character, const Orders* orders, double dt) except -1:
    """Returns what happened."""
    cdef RigState* state = &rig.state
    if dt < SHORTEST_TICK:
        if orders.jump:
            press_jump(&state.motion)
        return 0
    state.before = state.now
    state.time += dt
    smooth_look(&state.look, &rig.tuning.look, dt)
    cdef int happened = tick_in_flight(rig, character, orders, dt) if state.flying else tick_on_foot(
        rig, character, orders, dt)
    cdef Sightline line
    state.travel, state.foot = sub(character.body.position, state.foot), character.body.position
    if state.third_person:
        follow_body(&state.now.boom, &rig.tuning.boom, state.travel, dt)
        line = sightline_at(rig, character.body, 1)
        ease_reach(&state.now.boom, &rig.tuning.boom, boom_share(state, character, &line, 1), dt)
    return happened | (CROSSED if character.undelivered else 0)


cdef int tick_on_foot(Rig* rig, Character character, const Orders* orders, double dt) except -1:
    cdef RigState* state = &rig.state
    cdef const Body* body = character.body
    if body.placement == PLACED:
        find_footing(rig, character, orders)
    if body.carried_yaw != 0 and not body.carry_is_spent:
        carry_look(&state.look, body.carried_yaw)
        state.now.heading.yaw += body.carried_yaw
    take_gait(rig, character, orders, body.grounded)
    cdef Intent intent = intent_of(rig, body, orders, dt)
    cdef Vec3 velocity = begin_locomotion(&state.motion, &rig.tuning.move, &rig.gaits[state.gait].motion, body,
                                          intent.wish, orders.jump, dt)
    if body.grounded:
        state.last_ground = body.support.shape
    character._move(velocity, dt)
    state.motion.pushing = character.walker.push_count > 0
    cdef int happened = end_locomotion(&state.motion, &rig.tuning.move, body, dt)
    if advance_feel(rig, body, &intent, happened & TOUCHED_DOWN, dt):
        happened |= FOOTSTEP
    return happened


cdef int find_footing(Rig* rig, Character character, const Orders* orders) except -1:
    """A player put on the ground can walk and jump in its very first tick, and one under a low roof crouches."""
    cdef Mover mover
    start_mover(&mover, character.writable_space(), &character.walker, NULL, NULL)
    mover.body.squeezed = is_roofed(&mover)
    take_gait(rig, character, orders, True)
    settle(&mover)
    touch_down(&mover)
    rig.state.foot = mover.body.position
    return 0


cdef int take_gait(Rig* rig, Character character, const Orders* orders, bint grounded) except -1:
    """The first that there is room for. With room for none, the gait stays."""
    cdef const Body* body = character.body
    cdef const Gait* gait
    cdef int rank, forced = orders.gait_count - 1
    for rank in range(orders.gait_count):
        if orders.gaits[rank] >= rig.gait_count:
            raise ValueError("no such gait")
        gait = &rig.gaits[orders.gaits[rank]]
        if not (gait.in_air or grounded or rank == forced) or body.squeezed and gait.height >= body.height:
            continue
        if gait.height == body.height and gait.radius == body.radius or character._resize(gait.height, gait.radius):
            rig.state.gait = orders.gaits[rank]
            break
    return 0


cdef inline Vec3 at_most_unit(Vec3 v) noexcept nogil:
    return vector_towards(vec3(0, 0, 0), v, 1)


cdef Intent intent_of(Rig* rig, const Body* body, const Orders* orders, double dt) noexcept nogil:
    cdef RigState* state = &rig.state
    cdef const Gait* gait = &rig.gaits[state.gait]
    cdef Vec3 ahead = ahead_of(state.look.yaw), stick = at_most_unit(flattened(orders.stick))
    cdef Intent intent = Intent(along(scaled(ahead, stick.z), right_of(ahead), stick.x), stick.z * gait.pace, 0)
    if not state.third_person:
        return intent
    cdef double pace = WALKING_PACE if orders.run and rig.tuning.run_by_default else gait.pace
    intent = turn_body(&state.now.heading, &rig.tuning.heading, intent.wish, pace, dt)
    if rig.tuning.heading.steers:
        ahead = heading_vector(state.now.heading.yaw)
        intent.wish = scaled(ahead, steered_share(intent.forward, gait.share_at_half))
        if body.grounded:
            state.motion.own = scaled(ahead, length(state.motion.own))
    return intent


cdef bint advance_feel(Rig* rig, const Body* body, const Intent* intent, bint landed, double dt) noexcept nogil:
    """Returns whether a footstep sounds."""
    cdef Shown* now = &rig.state.now
    cdef const Gait* gait = &rig.gaits[rig.state.gait]
    cdef const FeelTuning* tuning = &rig.tuning.feel
    cdef double speed = length(flattened(body.velocity)) / rig.state.motion.slope_share
    advance_eye(&now.feel, tuning, gait, body.stepped, landed, dt)
    cdef bint strode = advance_stride(&now.feel, tuning, gait, speed if body.grounded and not landed else 0, dt)
    cdef double cycles = (now.feel.stride - rig.state.before.feel.stride) / (2 * tuning.step_interval)
    cdef bint planted = advance_animation(&now.animation, &rig.tuning.animation, gait, intent, body, cycles, dt)
    return gait.footsteps and (planted if rig.state.third_person and gait.cycle_length.count else strode)


cdef int tick_in_flight(Rig* rig, Character character, const Orders* orders, double dt) except -1:
    cdef RigState* state = &rig.state
    cdef Vec3 edge = vec3(MAX_COORDINATE, MAX_COORDINATE, MAX_COORDINATE), stick = at_most_unit(orders.stick)
    cdef Vec3 wish = rotated(view_rotation(&state.look, &rig.tuning.look, 1), vec3(stick.x, 0, -stick.z))
    wish = at_most_unit(raised(wish, stick.y))
    state.flight = scaled(wish, rig.tuning.fly_speed * (FAST_FLIGHT if orders.run else 1))
    character._glide(highest(lowest(along(character.body.position, state.flight, dt), edge), negated(edge)))
    character._teleport(character.body.position)
    state.now.feel.kick = ramped(state.now.feel.kick, 0, rig.tuning.feel.narrow_time, dt)
    if state.third_person:
        turn_body(&state.now.heading, &rig.tuning.heading, flattened(wish), 1, dt)
    return 0

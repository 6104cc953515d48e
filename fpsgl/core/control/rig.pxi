# All that a player is, besides its character: what the settings say, and what changes.

ctypedef struct RigTuning:
    LookTuning look
    MoveTuning move
    HeadingTuning heading
    FeelTuning feel
    AnimationTuning animation
    BoomTuning boom
    double fly_speed
    bint run_by_default

ctypedef struct Shown:  # what frames blend between two ticks
    Heading heading
    Feel feel
    Animation animation
    Boom boom

ctypedef struct RigState:  # plain data, saved as it is: doubles, then the locomotion's and its own integers
    Look look
    Shown before
    Shown now
    Vec3 foot  # at the end of the last tick
    Vec3 travel  # of the foot in that tick
    Vec3 flight  # velocity
    double time
    Locomotion motion
    int gait
    int32_t last_ground  # a shape's id
    bint third_person
    bint flying

ctypedef struct Rig:
    RigState state
    RigTuning tuning
    Gait* gaits
    int gait_count


cdef int read_rig_tuning(object settings, RigTuning* tuning) except -1:
    read_look_tuning(settings, &tuning.look)
    read_move_tuning(settings, &tuning.move)
    read_heading_tuning(settings, &tuning.heading)
    read_feel_tuning(settings, &tuning.feel)
    read_animation_tuning(settings, &tuning.animation)
    read_boom_tuning(settings, &tuning.boom)
    tuning.fly_speed, tuning.run_by_default = settings.move.fly_speed, settings.move.run_by_default
    return 0


cdef int tune_rig(Rig* rig, object settings, object strides, int gait) except -1:
    """Takes all of the new settings, or none."""
    cdef RigTuning tuning
    cdef int index, count = len(settings.gaits)
    if not 0 <= gait < count:
        raise ValueError("no such gait")
    memset(&tuning, 0, sizeof(tuning))
    read_rig_tuning(settings, &tuning)
    cdef Gait* gaits = <Gait*>calloc(count, sizeof(Gait))
    if not gaits:
        raise MemoryError
    try:
        for index, name in zip(range(count), settings.gaits):
            read_gait(settings, name, strides.get(name, ()), &gaits[index])
        gaits, rig.gaits, rig.gait_count, rig.state.gait = rig.gaits, gaits, count, gait
    finally:
        free(gaits)

    cdef Shown* now = &rig.state.now
    if tuning.boom.distance != rig.tuning.boom.distance:
        now.boom.zoom = tuning.boom.distance
    rig.tuning = tuning
    zoom_boom(&now.boom, &tuning.boom, 0)
    retune_look(&rig.state.look, &tuning.look)
    now.feel.next_footstep = min(now.feel.next_footstep, now.feel.stride + tuning.feel.step_interval)
    return 0


cdef void come_to_rest(Rig* rig, const Body* body) noexcept nogil:
    """Leaves no velocity, and nothing for frames to blend."""
    cdef RigState* state = &rig.state
    cdef Shown* now = &state.now
    memset(&state.motion, 0, sizeof(Locomotion))
    state.foot = body.position
    state.travel = state.flight = now.boom.lag = vec3(0, 0, 0)
    state.look.tick_yaw = state.look.tick_pitch = now.heading.spin = 0
    now.feel.step_lag = now.feel.bob_weight = now.feel.dip_left = 0
    now.animation.forward = now.animation.turn = now.animation.speed = 0
    now.feel.eye_height, now.boom.distance, now.boom.reach = rig.gaits[state.gait].eye_height, now.boom.zoom, 1
    state.before = state.now


cdef void switch_view(RigState* state, bint third_person) noexcept nogil:
    cdef Shown* now = &state.now
    if third_person and not state.third_person:
        now.heading.yaw, now.heading.spin = angle_about(state.look.yaw, UP_AXIS), 0
        now.boom.lag, now.boom.distance, now.boom.reach = vec3(0, 0, 0), now.boom.zoom, 1
        state.before.heading, state.before.boom = now.heading, now.boom
    state.third_person = third_person


cdef bint is_sane_state(const RigState* state, int gait_count) noexcept nogil:
    cdef const Quat* rotations = &state.look.yaw
    cdef int index
    for index in range(4):
        if not fabs(quat_dot(rotations[index], rotations[index]) - 1) < UNIT_TOLERANCE:
            return False
    return (are_sane(<const double*>state, <const double*>&state.motion.happened - <const double*>state)
            and 0 <= state.gait < gait_count)

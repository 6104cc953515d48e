# A character motor: turns one tick's input into a velocity, and takes in what the move met.

from fpsgl.core.common cimport Vec3, along, calloc, flattened, free, int32_t, length, memset, scaled, sub, vec3
from fpsgl.core.mover cimport CharacterBody
from fpsgl.core.control.animation cimport Animation, AnimationTuning, advance_animation
from fpsgl.core.control.easing cimport lerp, shorter_way, vector_towards
from fpsgl.core.control.gait cimport Gait, WALKING_PACE, read_gait
from fpsgl.core.control.heading cimport (Heading, HeadingTuning, Intent, heading_vector, read_heading_tuning, spring_by,
                                         steered_speed, turn_body)
from fpsgl.core.control.locomotion cimport FOOTSTEP, Locomotion, MoveTuning, TOUCHED_DOWN, read_move_tuning
from fpsgl.core.control.look cimport (Look, LookTuning, ahead_of, angle_about, carry_look, read_look_tuning,
                                      retune_look, right_of, smooth_look)
from fpsgl.core.control.stride cimport MAX_STEP_LAG, Stride, StrideTuning, advance_stride

ctypedef struct MotorTuning:
    LookTuning look
    MoveTuning move
    HeadingTuning heading
    StrideTuning stride
    AnimationTuning animation
    double wade_speed
    bint run_by_default
    bint mantles

ctypedef struct MoveCommand:
    Vec3 stick  # right, up, forward
    double dt
    bint run
    bint jump
    bint jump_released
    bint aim

ctypedef struct Interpolated:  # what frames blend between two ticks
    Heading heading
    Stride stride
    Animation animation
    double mode_phase

ctypedef struct MotorState:  # plain data, saved as it is: doubles, then the locomotion's and its own integers
    Look look
    Interpolated before
    Interpolated now
    Vec3 foot  # at the end of the last tick
    Vec3 travel  # of the foot in that tick
    double time
    double water_depth
    double splash_speed
    Locomotion motion
    int gait
    int32_t last_ground  # a shape's id
    bint third_person
    bint noclip

ctypedef struct MotorData:
    MotorState state
    MotorTuning tuning
    MoveCommand command
    Gait* gaits
    int gait_count


cdef inline int tune_motor(MotorData* motor, object settings, object strides, int gait) except -1:
    """Takes all of the new settings, or none."""
    cdef MotorTuning tuning
    cdef int index, count = len(settings.gaits)
    if not 0 <= gait < count:
        raise ValueError("no such gait")
    read_look_tuning(settings, &tuning.look)
    read_move_tuning(settings, &tuning.move)
    read_heading_tuning(settings, &tuning.heading)
    tuning.animation = AnimationTuning(settings.animation.damping_time, settings.animation.speed_multiplier)
    tuning.stride = StrideTuning(settings.bob.step_interval, settings.camera.step_smoothing,
                                 MAX_STEP_LAG * settings.body.step_height)
    tuning.run_by_default, tuning.wade_speed = settings.move.run_by_default, settings.swim.wade_speed
    tuning.mantles = settings.mantle.height > 0
    cdef Gait* gaits = <Gait*>calloc(count, sizeof(Gait))
    if not gaits:
        raise MemoryError
    try:
        for index, name in zip(range(count), settings.gaits):
            read_gait(settings, name, strides.get(name, ()), &gaits[index])
        gaits, motor.gaits, motor.gait_count, motor.state.gait = motor.gaits, gaits, count, gait
    finally:
        free(gaits)
    motor.tuning = tuning
    retune_look(&motor.state.look, &tuning.look)
    cdef Stride* stride = &motor.state.now.stride
    stride.next_footstep = min(stride.next_footstep, stride.total + tuning.stride.step_interval)
    return 0


cdef inline void come_to_rest(MotorState* state, const CharacterBody* body) noexcept nogil:
    """Leaves no velocity, and nothing for frames to blend."""
    memset(&state.motion, 0, sizeof(Locomotion))
    state.foot, state.travel = body.position, vec3(0, 0, 0)
    state.look.tick_yaw = state.look.tick_pitch = state.now.heading.turn_rate = state.now.stride.step_lag = 0
    state.now.animation.forward = state.now.animation.turn = state.now.animation.speed = 0
    state.before = state.now


cdef inline void begin_tick(MotorData* motor, const CharacterBody* body) noexcept nogil:
    cdef MotorState* state = &motor.state
    state.before = state.now
    state.time += motor.command.dt
    smooth_look(&state.look, &motor.tuning.look, motor.command.dt)
    if body.carried_yaw != 0 and not body.moved_since_step:
        carry_look(&state.look, body.carried_yaw)
        state.now.heading.yaw += body.carried_yaw
    if body.grounded:
        state.last_ground = body.support.shape


cdef inline Vec3 at_most_unit(Vec3 v) noexcept nogil:
    return vector_towards(vec3(0, 0, 0), v, 1)


cdef inline Vec3 level_wish(const Look* look, Vec3 stick) noexcept nogil:
    cdef Vec3 ahead = ahead_of(look.yaw)
    stick = at_most_unit(flattened(stick))
    return along(scaled(ahead, stick.z), right_of(ahead), stick.x)


cdef inline bint is_strafing(const MotorData* motor) noexcept nogil:
    return motor.state.third_person and (motor.tuning.heading.strafes or motor.command.aim)


cdef inline void face_view(MotorData* motor) noexcept nogil:
    cdef Heading* heading = &motor.state.now.heading
    spring_by(heading, shorter_way(angle_about(motor.state.look.yaw, vec3(0, 1, 0)) - heading.yaw),
              motor.tuning.heading.smooth_time, motor.command.dt)


cdef inline double wading_factor(const MotorData* motor, const CharacterBody* body) noexcept nogil:
    """Of the gait's speed. Water slows a walk steadily, until it is waist deep."""
    return lerp(1, motor.tuning.wade_speed, min(2 * motor.state.water_depth / body.height, 1.0))


cdef inline Intent intent_of(MotorData* motor, const CharacterBody* body) noexcept nogil:
    cdef MotorState* state = &motor.state
    cdef const Gait* gait = &motor.gaits[state.gait]
    cdef Vec3 wish = level_wish(&state.look, motor.command.stick)
    if is_strafing(motor):
        face_view(motor)
    if not state.third_person or is_strafing(motor):
        return Intent(wish, at_most_unit(flattened(motor.command.stick)).z * gait.pace, 0)
    cdef double pace = WALKING_PACE if motor.command.run and motor.tuning.run_by_default else gait.pace
    cdef Intent intent = turn_body(&state.now.heading, &motor.tuning.heading, wish, pace, motor.command.dt)
    if motor.tuning.heading.steers:
        wish = heading_vector(state.now.heading.yaw)
        intent.wish = scaled(wish, steered_speed(intent.forward, gait.speed_at_half))
        if body.grounded:
            state.motion.own = scaled(wish, length(state.motion.own))
    return intent


cdef inline int finish_tick(MotorData* motor, const CharacterBody* body, const Intent* intent) noexcept nogil:
    """Returns the tick's events."""
    cdef MotorState* state = &motor.state
    cdef const Gait* gait = &motor.gaits[state.gait]
    cdef double dt = motor.command.dt
    cdef double speed = length(flattened(body.velocity)) / state.motion.slope_factor if body.grounded else 0
    cdef bint strode = advance_stride(&state.now.stride, &motor.tuning.stride, gait, 0 if state.motion.overridden
                                      else speed, body.stepped, state.motion.events & TOUCHED_DOWN, dt)
    cdef double cycles = (state.now.stride.total - state.before.stride.total) / (2 * motor.tuning.stride.step_interval)
    cdef bint planted = advance_animation(&state.now.animation, &motor.tuning.animation, gait, intent, body, cycles, dt)
    state.travel, state.foot = sub(body.position, state.foot), body.position
    if gait.footsteps and not state.motion.overridden and (
            planted if state.third_person and gait.cycle_length.count else strode):
        state.motion.events |= FOOTSTEP
    return state.motion.events


cdef inline Vec3 foot_at(const MotorState* state, const CharacterBody* body, double alpha) noexcept nogil:
    return along(body.position, state.travel, alpha - 1)

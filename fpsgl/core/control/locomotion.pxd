# The controller step round one move: acceleration, gravity, jumping and landing. Players and crowds share it.

from fpsgl.core.common cimport (Vec3, add, along, clamp, dot, exponential, fabs, flattened, length, memset, scaled,
                                sqrt, sub, unit_or, vec3)
from fpsgl.core.mover cimport ABOVE, CharacterBody, ON_FACE, SIDES
from fpsgl.core.control.easing cimport CLOSED_GAP, TIME_SLACK, damped, vector_towards

cdef enum SpeedChange:
    INSTANT
    ACCELERATE
    DAMP
    CHASE

cdef enum:  # the events of a tick
    FOOTSTEP = 1
    JUMPED = 2
    TOUCHED_DOWN = 4
    CROSSED = 8
    SPLASHED = 16

cdef extern from *:
    const double HARD_LANDING "3.0"  # m/s; a movement mode that comes down more gently sets no landing off
    const double DAMPED_STOP "0.005"  # m/s; damping never arrives, so a smaller gap closes at once

ctypedef struct MoveTuning:
    SpeedChange speed_change
    bint along_slope
    double acceleration
    double deceleration
    double damping_time
    double chase_time
    double chase_snap
    double air_control
    double gravity
    double terminal_speed
    double coyote_time
    double jump_buffer
    double jump_timeout
    double jump_cut
    double fall_timeout
    int air_jumps

ctypedef struct GaitTuning:
    double speed
    double jump_speed

ctypedef struct Locomotion:
    Vec3 own  # the horizontal velocity that input steers
    Vec3 drift  # horizontal velocity from knockback or a platform that was left, which input cannot cancel
    Vec3 opposed  # the part of `own` that added velocity in `drift` cancels
    Vec3 kick  # added since the last tick
    Vec3 ground_velocity  # of the last ground
    Vec3 request  # what the last move was asked for
    Vec3 blocked  # the way in which the last move lost speed to a wall, or zero
    double rise  # vertical velocity
    double altitude  # after the last move
    double slope_factor  # of the speed along the ground that is horizontal
    double air_time
    double jump_age  # seconds since the press
    double jump_wait  # seconds before the ground can be jumped from
    double fall_speed  # at the last landing
    int events
    int air_jumps  # made since it last had a footing
    bint jump_wanted
    bint jump_released  # since the press
    bint may_cut  # its rise is a jump's, and still whole
    bint launched  # it left the ground upwards, rather than off an edge
    bint walked_off
    bint was_grounded
    bint overridden  # a movement mode gave the last move its velocity
    bint pushing  # the move met a prop; whoever moves the body sets it


cdef inline int read_move_tuning(object settings, MoveTuning* tuning) except -1:
    move, air = settings.move, settings.air
    tuning.speed_change = <SpeedChange><int>("instant", "accelerate", "damp", "chase").index(move.speed_change)
    tuning.along_slope, tuning.air_control = move.along_slope, move.air_control
    tuning.acceleration, tuning.deceleration = move.acceleration, move.deceleration
    tuning.damping_time, tuning.chase_time, tuning.chase_snap = move.damping_time, 1 / move.chase_rate, move.chase_snap
    tuning.gravity, tuning.terminal_speed, tuning.jump_timeout = air.gravity, air.terminal_speed, air.jump_timeout
    tuning.coyote_time, tuning.jump_buffer, tuning.fall_timeout = air.coyote_time, air.jump_buffer, air.fall_timeout
    tuning.air_jumps, tuning.jump_cut = air.jumps - 1, air.jump_cut
    return 0


cdef inline int read_gait_tuning(object settings, str name, GaitTuning* gait) except -1:
    gait.speed = settings.gaits[name].speed * settings.move.speed_multiplier
    gait.jump_speed = settings.gaits[name].jump_speed
    return 0


cdef inline Vec3 steered(const Locomotion* motion, Vec3 target, const MoveTuning* tuning, double control,
                         double dt) noexcept nogil:
    cdef Vec3 own = motion.own
    if control < 1:
        return vector_towards(own, target, tuning.acceleration * control * dt)
    if tuning.speed_change == INSTANT:
        return target
    cdef double wanted = length(target)
    if tuning.speed_change == ACCELERATE:
        return vector_towards(own, target, (tuning.acceleration if wanted > 0 else tuning.deceleration) * dt)
    if dot(target, motion.blocked) > 0:
        # Turning to the wall anew each tick would lose the speed along it, and the more so the shorter the tick.
        return along(own, sub(target, own), 1 - exponential(-dt / tuning.chase_time))
    # The other two take the new direction at once, and ease the speed alone.
    cdef double speed = length(own)
    cdef bint chases = tuning.speed_change == CHASE
    if fabs(speed - wanted) <= (tuning.chase_snap if chases else DAMPED_STOP) or chases and wanted == 0:
        return target
    cdef double eased = damped(speed, wanted, tuning.chase_time if chases else tuning.damping_time, dt)
    return scaled(target, eased / wanted) if wanted > 0 else scaled(own, eased / speed)


cdef inline double slope_factor_of(Vec3 velocity, Vec3 normal) noexcept nogil:
    """On ground that climbs by `grade` a metre along the velocity, 1 / sqrt(1 + grade^2)."""
    cdef double run = dot(velocity, velocity) * normal.y * normal.y, climb = dot(velocity, normal)
    return sqrt(run / (run + climb * climb)) if run > 0 else 1


cdef inline void launch(Locomotion* motion, double rise) noexcept nogil:
    motion.rise, motion.launched, motion.walked_off, motion.may_cut = rise, True, False, False


cdef inline void take_kick(Locomotion* motion) noexcept nogil:
    cdef Vec3 ahead = unit_or(motion.own, motion.own)
    if dot(motion.kick, ahead) != 0:
        motion.opposed = scaled(ahead, clamp(dot(sub(motion.opposed, motion.kick), ahead), 0, length(motion.own)))
    motion.drift = add(motion.drift, flattened(motion.kick))
    if motion.kick.y > 0:
        launch(motion, motion.rise + motion.kick.y)
    elif not motion.was_grounded:
        motion.rise += motion.kick.y
    motion.kick = vec3(0, 0, 0)


cdef inline void release_opposed(Locomotion* motion) noexcept nogil:
    """Speed that was cancelled cannot be lost a second time: as `own` gives it up, so does the drift against it."""
    cdef double size = length(motion.opposed)
    cdef Vec3 ahead = scaled(motion.opposed, 1 / size)
    size = clamp(-dot(motion.drift, ahead), 0, size)
    cdef double kept = clamp(dot(motion.own, ahead), 0, size)
    motion.drift, motion.opposed = along(motion.drift, ahead, size - kept), scaled(ahead, kept)


cdef inline void press_jump(Locomotion* motion) noexcept nogil:
    motion.jump_wanted, motion.jump_age, motion.jump_released = True, 0, False


cdef inline void try_jump(Locomotion* motion, const MoveTuning* tuning, double jump_speed, double dt) noexcept nogil:
    cdef bint in_coyote_time = motion.walked_off and motion.air_time <= tuning.coyote_time + TIME_SLACK
    if motion.jump_wait > TIME_SLACK:  # the press waits too
        return
    if jump_speed > 0 and (in_coyote_time or motion.was_grounded and not motion.launched):
        launch(motion, jump_speed + max(motion.rise, 0))
    elif jump_speed > 0 and motion.air_jumps < tuning.air_jumps and not motion.was_grounded:
        launch(motion, max(jump_speed, motion.rise))
        motion.air_jumps += 1
    else:
        motion.jump_age += dt
        motion.jump_wanted = motion.jump_age <= tuning.jump_buffer + TIME_SLACK
        return
    motion.events, motion.jump_wanted, motion.may_cut = JUMPED, False, True


cdef inline Vec3 begin_locomotion(Locomotion* motion, const MoveTuning* tuning, const GaitTuning* gait,
                                  const CharacterBody* body, Vec3 wish, bint jump, double dt) noexcept nogil:
    """The velocity to move by. `wish` is the input, horizontal and in world space; dt is above 0."""
    motion.events, motion.was_grounded, motion.slope_factor, motion.overridden = 0, body.grounded, 1, False
    if body.grounded:
        motion.rise, motion.launched, motion.ground_velocity = 0, False, body.carried_velocity
    elif 0 < motion.rise < motion.ground_velocity.y and body.position.y > motion.altitude:
        motion.rise -= motion.ground_velocity.y  # the lift that it left has caught up and pushed it, so it lands
    if dot(motion.kick, motion.kick) > 0:
        take_kick(motion)
    motion.own = steered(motion, scaled(wish, gait.speed), tuning, 1 if body.grounded else tuning.air_control, dt)
    motion.blocked = vec3(0, 0, 0)
    if dot(motion.opposed, motion.opposed) > 0:
        release_opposed(motion)
    if jump:
        press_jump(motion)
    if motion.jump_wanted:
        try_jump(motion, tuning, gait.jump_speed, dt)
    if motion.jump_released and motion.may_cut and not motion.events:
        motion.rise, motion.may_cut = motion.rise - max(motion.rise, 0) * tuning.jump_cut, False

    cdef double start = max(motion.rise, -tuning.terminal_speed)
    if motion.launched or not body.grounded:
        motion.rise = max(start - tuning.gravity * dt, -tuning.terminal_speed)
    elif tuning.along_slope and body.support.kind == ON_FACE:  # the edge of a stair is no hill
        motion.slope_factor = slope_factor_of(motion.own, body.support.normal)
    motion.request = along(motion.drift, motion.own, motion.slope_factor)
    motion.request.y = (start + motion.rise) / 2  # the mean over the tick follows the parabola exactly
    return motion.request


cdef inline void lose_blocked_speed(Locomotion* motion, const MoveTuning* tuning,
                                    const CharacterBody* body) noexcept nogil:
    cdef Vec3 blocked = flattened(sub(motion.request, body.velocity))
    cdef double lost = length(blocked)
    if lost < CLOSED_GAP:
        return
    blocked = scaled(blocked, 1 / lost)
    cdef double from_drift = clamp(dot(motion.drift, blocked), 0, lost)
    motion.drift = along(motion.drift, blocked, -from_drift)
    # With no air control the take-off velocity is kept, or a jump from beside a ledge could never land on it. Against
    # a prop the speed is kept too: it is what the push aims for, and one tick's gain would depend on the tick rate.
    if (tuning.speed_change == ACCELERATE or tuning.speed_change == CHASE) and not motion.pushing and (
            body.grounded or tuning.air_control > 0):
        motion.own = along(motion.own, blocked, -clamp(dot(motion.own, blocked), 0, lost - from_drift))
        motion.blocked = blocked


cdef inline void touch_ground(Locomotion* motion, const MoveTuning* tuning, const CharacterBody* body,
                              double dt) noexcept nogil:
    cdef double start = 2 * motion.request.y - motion.rise
    if motion.launched or motion.air_time > 0 and motion.air_time >= tuning.fall_timeout - TIME_SLACK:
        # v^2 = u^2 + 2 g h gives the speed at the moment of contact, wherever in the tick that was.
        motion.fall_speed = min(sqrt(max(start * start - 2 * tuning.gravity * body.velocity.y * dt, 0)),
                                max(-motion.rise, 0))
        motion.events |= TOUCHED_DOWN
        motion.jump_wait = tuning.jump_timeout
    if motion.was_grounded:
        motion.drift = vector_towards(motion.drift, vec3(0, 0, 0), tuning.deceleration * dt)
    else:
        motion.own = sub(motion.own, motion.opposed)
        motion.drift = motion.opposed = vec3(0, 0, 0)
    motion.rise, motion.air_time, motion.launched, motion.walked_off = 0, 0, False, False
    motion.air_jumps, motion.may_cut = 0, False


cdef inline void inherit_ground_velocity(Locomotion* motion) noexcept nogil:
    """Keeps the ground's velocity, except that a descending lift takes nothing from a jump."""
    motion.drift = add(motion.drift, flattened(motion.ground_velocity))
    motion.rise += max(motion.ground_velocity.y, 0) if motion.launched else motion.ground_velocity.y
    motion.walked_off = not motion.launched


cdef inline void end_locomotion(Locomotion* motion, const MoveTuning* tuning, const CharacterBody* body,
                                double dt) noexcept nogil:
    """Takes in what the move met."""
    motion.jump_wait = max(motion.jump_wait - dt, 0) if body.grounded else 0
    if body.flags & SIDES:
        lose_blocked_speed(motion, tuning, body)
    if body.grounded:
        touch_ground(motion, tuning, body, dt)
    else:
        if motion.was_grounded:
            inherit_ground_velocity(motion)
        if body.flags & ABOVE:
            motion.rise = min(motion.rise, 0)
        motion.air_time += dt
    motion.altitude = body.position.y


cdef inline void set_velocity(Locomotion* motion, CharacterBody* body, Vec3 velocity) noexcept nogil:
    """The vertical part goes in as a kick, which knows how to leave the ground."""
    motion.own = motion.request = body.velocity = flattened(velocity)
    motion.drift = motion.opposed = motion.blocked = vec3(0, 0, 0)
    motion.kick, motion.rise, motion.may_cut = vec3(0, velocity.y, 0), 0, False


cdef inline void override_locomotion(Locomotion* motion, const CharacterBody* body, Vec3 velocity, bint was_grounded,
                                     double dt) noexcept nogil:
    """In place of both halves of the step, after a move that a movement mode asked for."""
    cdef int air_jumps = 0 if body.grounded else motion.air_jumps
    cdef double air_time = 0 if body.grounded else motion.air_time + dt
    cdef bint launched = not body.grounded and (motion.launched or velocity.y > 0)
    memset(motion, 0, sizeof(Locomotion))
    motion.request, motion.rise, motion.slope_factor, motion.overridden = velocity, velocity.y, 1, True
    motion.air_jumps, motion.air_time, motion.launched, motion.altitude = air_jumps, air_time, launched, body.position.y
    if body.grounded and not was_grounded and velocity.y < -HARD_LANDING:
        motion.events, motion.fall_speed = TOUCHED_DOWN, -velocity.y

# The camera and the body at any moment of the last tick. Nothing here writes to the simulation.

include "camera_collision.pxi"

cdef const double EYE_CLEARANCE = 0.1


cdef inline Vec3 foot_at(const RigState* state, const Body* body, double alpha) noexcept nogil:
    return along(body.position, state.travel, alpha - 1)


cdef Sightline sightline_at(const Rig* rig, const Body* body, double alpha) noexcept nogil:
    cdef const Shown* before = &rig.state.before
    cdef const Shown* now = &rig.state.now
    cdef Sightline line
    cdef double eye_height = blended(before.feel.eye_height + before.feel.step_lag,
                                     now.feel.eye_height + now.feel.step_lag, alpha)
    cdef double anchor_height = clamp(eye_height, body.radius, body.height - body.radius)
    line.rotation = view_rotation(&rig.state.look, &rig.tuning.look, alpha)
    line.anchor = raised(foot_at(&rig.state, body, alpha), anchor_height)
    line.alpha = alpha
    if rig.state.third_person:
        line.offset = boom_offset(&before.boom, &now.boom, &rig.tuning.boom, line.rotation, alpha)
        line.clearance = min(rig.tuning.boom.clearance, body.radius)
    else:
        line.offset = head_offset(&before.feel, &now.feel, &rig.tuning.feel, rotated(line.rotation, RIGHT_AXIS), alpha)
        line.clearance = min(EYE_CLEARANCE, body.radius)
    line.offset.y += eye_height - anchor_height
    return line


cdef double boom_share(const RigState* state, Character character, const Sightline* line, double most) except -1:
    """How much of the way from the anchor the camera can go, up to `most`."""
    cdef double size = length(line.offset), radius = character.body.radius
    if size + line.clearance <= radius or size == 0 or state.flying or character._world is None:
        return most
    character._world.check_readable()
    cdef Scope scope = Scope(&character._world.space, character.body.mask, STATICS, NULL, 0, NULL,
                             &character.walker.nearby, NULL)
    cdef Vec3 direction = scaled(line.offset, 1 / size)
    cdef double reach = size * most
    cdef Contact hit
    cdef double clear = cast_drawn(&scope, line, SWEEP, line.anchor, direction, reach, &hit)
    if clear == reach:
        return most
    if state.third_person and not is_broad(&hit, 2 * radius):
        scope.nearby = NULL  # it serves no rays
        clear = past_thin_obstacles(&scope, line, direction, clear, reach, radius)
    return most if clear == reach else clear / size


cdef tuple camera_at(const Rig* rig, Character character, double alpha):
    """Position, rotation, field of view, and the metres round the position that are free."""
    cdef const RigState* state = &rig.state
    cdef Sightline line = sightline_at(rig, character.body, alpha)
    cdef double reach = boom_share(state, character, &line, blended(
        state.before.boom.reach, state.now.boom.reach, alpha) if state.third_person else 1)
    cdef double fov = field_of_view(&rig.tuning.feel, blended(state.before.feel.kick, state.now.feel.kick, alpha))
    return as_tuple(along(line.anchor, line.offset, reach)), quat_tuple(line.rotation), fov, line.clearance


cdef dict animation_at(const Rig* rig, const Body* body, double alpha):
    """The fields of `AnimationParameters` that are simulated here."""
    cdef const Shown* before = &rig.state.before
    cdef const Shown* now = &rig.state.now
    cdef double cycles = blended(before.animation.cycles, now.animation.cycles, alpha)
    cdef double step_lag = blended(before.feel.step_lag, now.feel.step_lag, alpha)
    cdef double yaw = (shorter_way(blended(before.heading.yaw, now.heading.yaw, alpha)) if rig.state.third_person
                       else angle_about(yaw_at(&rig.state.look, alpha), UP_AXIS))
    cdef bint striding = body.grounded and now.animation.speed > MOVING_SPEED
    return {
        "position": as_tuple(raised(foot_at(&rig.state, body, alpha), step_lag)),
        "yaw": yaw,
        "forward": blended(before.animation.forward, now.animation.forward, alpha),
        "turn": blended(before.animation.turn, now.animation.turn, alpha),
        "speed": blended(before.animation.speed, now.animation.speed, alpha),
        "jump_leg": now.animation.jump_leg,
        "phase": cycles - floor(cycles),
        "playback_rate": rig.tuning.animation.speed_multiplier if striding else 1,
    }

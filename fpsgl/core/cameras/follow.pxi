# A camera that follows a motor, in first or third person, at any moment of the last tick. It only reads the motor.

cdef const double EYE_CLEARANCE = 0.1

ctypedef struct CameraState:
    Head head
    Boom boom

ctypedef struct CameraData:
    CameraState before
    CameraState now
    HeadTuning head
    BoomTuning boom


cdef Sightline sightline_at(const CameraData* camera, const MotorData* motor, const Body* body,
                            double alpha) noexcept nogil:
    cdef const MotorState* state = &motor.state
    cdef Sightline line
    cdef double eye_height = blended(camera.before.head.eye_height + state.before.stride.step_lag,
                                     camera.now.head.eye_height + state.now.stride.step_lag, alpha)
    cdef double anchor_height = clamp(eye_height, body.radius, body.height - body.radius)
    line.rotation, line.alpha = view_rotation(&state.look, &motor.tuning.look, alpha), alpha
    line.anchor = raised(foot_at(state, body, alpha), anchor_height)
    if state.third_person:
        line.offset = boom_offset(&camera.before.boom, &camera.now.boom, &camera.boom, line.rotation, alpha)
    else:
        line.offset = head_offset(
            &camera.before.head, &camera.now.head, &camera.head,
            blended(state.before.stride.total, state.now.stride.total, alpha) / motor.tuning.stride.step_interval,
            rotated(line.rotation, vec3(1, 0, 0)), alpha)
    line.clearance = min(camera.boom.clearance if state.third_person else EYE_CLEARANCE, body.radius)
    line.offset.y += eye_height - anchor_height
    return line


cdef double clear_fraction(const Space* space, const Walker* walker, const MotorState* state, const Sightline* line,
                           double most) noexcept nogil:
    """How much of the way from the anchor the camera can go, up to `most`."""
    cdef double size = length(line.offset), radius = walker.body.radius, reach = size * most
    if size + line.clearance <= radius or size == 0 or state.noclip or space == NULL:
        return most
    cdef Scope scope = Scope(space, walker.body.mask, STATICS, NULL, 0, NULL, &walker.nearby, NULL)
    cdef Vec3 direction = scaled(line.offset, 1 / size)
    cdef Contact hit
    cdef double clear = cast_drawn(&scope, line, SWEEP, line.anchor, direction, reach, &hit)
    if clear < reach and state.third_person and not is_broad(&hit, 2 * radius):
        scope.nearby = NULL  # it serves no rays
        clear = past_thin_obstacles(&scope, line, direction, clear, reach, radius)
    return most if clear == reach else clear / size

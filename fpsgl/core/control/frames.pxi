# The camera and the body at any moment of the last tick. Nothing here writes to the simulation.

cdef const double EYE_CLEARANCE = 0.1
cdef const double PROP_TRAVEL = 1  # metres; a prop that went further in the tick may be missed
cdef const double CAST_MARGIN = 1e-4  # keeps rounding from taking anything off the clearance

ctypedef struct Sightline:
    Vec3 anchor  # the point of the capsule's axis nearest the eye, which is a radius from everything
    Vec3 offset  # to where the camera would be with nothing in the way
    Vec3 carry_left  # how much further the ground has gone by the end of the tick
    Quat rotation
    double clearance
    double alpha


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
    line.carry_left, line.alpha = scaled(rig.state.carry, 1 - alpha), alpha
    if rig.state.third_person:
        line.offset = boom_offset(&before.boom, &now.boom, &rig.tuning.boom, line.rotation, alpha)
        line.clearance = min(rig.tuning.boom.clearance, body.radius)
    else:
        line.offset = head_offset(&before.feel, &now.feel, &rig.tuning.feel, rotated(line.rotation, RIGHT_AXIS), alpha)
        line.clearance = min(EYE_CLEARANCE, body.radius)
    line.offset.y += eye_height - anchor_height
    return line


cdef double clear_of_drawn(const Scope* scope, Kind kind, const Sightline* line, Vec3 direction,
                           double limit) noexcept nogil:
    """Platforms and props are drawn part way through the tick, so the line is carried with each to the tick's end."""
    cdef double radius = line.clearance + CAST_MARGIN
    cdef const Shape* shape
    cdef Vec3 start, way
    cdef TreeWalk walk
    cdef Contact hit
    cdef Query query
    cdef Pose drawn
    start_walk(&walk, &scope.space.trees[<int>kind], box_swept(
        box_of_capsule(line.anchor, 0, radius + (PROP_TRAVEL if kind == PROP else 0)), scaled(direction, limit)))
    while (shape := <const Shape*>next_item(&walk)) != NULL:
        if not is_in_scope(scope, shape):
            continue
        start, way = line.anchor, direction
        if shape.moved:
            drawn = pose_between(&shape.previous, &shape.pose, line.alpha)
            start = carried(&drawn, &shape.pose, start)
            way = rotated(turn_between(drawn.rotation, shape.pose.rotation), way)
        query = new_query(SWEEP, start, 0, radius, way, limit, &hit)
        test_shape(&query, shape)
        limit = hit.distance
    return limit


cdef double clear_share(const RigState* state, Character character, const Sightline* line) except -1:
    """How much of the way from the anchor the camera can go and keep its clearance."""
    cdef double size = length(line.offset), radius = line.clearance + CAST_MARGIN
    if size + line.clearance <= character.body.radius or size == 0 or state.flying or character._world is None:
        return 1
    cdef Vec3 direction = scaled(line.offset, 1 / size)
    cdef Mover mover
    cdef Contact hit
    character._world.check_readable()
    start_mover(&mover, &character._world.space, &character.walker, NULL, NULL)
    mover.scope.kinds = STATICS
    cast_capsule(&mover.scope, line.anchor, 0, radius, direction, size, &hit)
    # Characters are where the tick left them. A rider meets them from its own place then, or it would judder.
    mover.scope.kinds = CHARACTERS
    cast_capsule(&mover.scope, add(line.anchor, line.carry_left), 0, radius, direction, hit.distance, &hit)
    hit.distance = clear_of_drawn(&mover.scope, PLATFORM, line, direction, hit.distance)
    return clear_of_drawn(&mover.scope, PROP, line, direction, hit.distance) / size


cdef tuple camera_at(const Rig* rig, Character character, double alpha):
    """Position, rotation, field of view, and the metres round the position that are free."""
    cdef const RigState* state = &rig.state
    cdef Sightline line = sightline_at(rig, character.body, alpha)
    cdef double reach = clear_share(state, character, &line)
    cdef double fov = field_of_view(&rig.tuning.feel, blended(state.before.feel.kick, state.now.feel.kick, alpha))
    if state.third_person:
        reach = min(reach, blended(state.before.boom.reach, state.now.boom.reach, alpha))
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

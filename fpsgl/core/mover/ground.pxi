# Walking: short strides, each a horizontal pass and then a drop back to the ground.

cdef const double STRIDE = 0.7  # of the radius; shorter than it, so that no stride clears a nose without touching it
cdef const double ZIGZAG = 0.15  # strides to and fro that gain less than this part of their length are going nowhere

cdef enum:
    MAX_STRIDES = 4096  # the rest of a longer move is flown


cdef inline bint is_at(const Body* body, Vec3 foot) noexcept nogil:
    return body.position.x == foot.x and body.position.y == foot.y and body.position.z == foot.z


cdef inline bint is_futile(const Body* body, Vec3 stride, Vec3 heading, Outcome outcome) noexcept nogil:
    """Whether a hindered stride gets nowhere, but slides back, loses the ground or undoes the last one. Repeated, that
    is jitter."""
    cdef double progress = dot(stride, heading), size = length(stride)
    if progress <= NEGLIGIBLE:
        return size > 0 or outcome != HELD
    if outcome > SLID:
        return progress < BAND and stride.y > 0
    return dot(stride, body.deflection) < 0 and (
        fabs(progress) + fabs(dot(body.deflection, heading)) < min(BAND, ZIGZAG * (size + length(body.deflection))))


cdef Outcome stay_put(Mover* mover, Vec3 start, const Support* earlier) noexcept nogil:
    """Takes a stride back. What held it before still does, unless that can have moved."""
    cdef Body* body = mover.body
    body.position, body.support = start, earlier[0]
    cdef Outcome outcome = drop(mover, earlier, start, 0)  # for the journal, too
    if (outcome <= SLID and length(sub(body.position, start)) < 2 * BAND) or (
            earlier.footing != IN_WEDGE and static_ground(mover, earlier) != NULL):
        body.position, body.support = start, earlier[0]
        return HELD
    return outcome


cdef inline Outcome take_stride(Mover* mover, Vec3 wish, double run, Vec3 velocity) noexcept nogil:
    cdef Body* body = mover.body
    cdef Vec3 start = body.position
    cdef Support earlier = body.support
    cdef Pass across = move_across(mover, wish, STEPPING)
    cdef Vec3 above = body.position
    cdef int phase = enter_phase(mover.scope.tally, IN_GROUND)
    cdef Outcome outcome = HELD if is_still_on_face(mover) else drop(mover, &earlier, start, run)
    enter_phase(mover.scope.tally, phase)
    if across.lifted and outcome != HELD and (outcome != SLID or body.position.y < start.y + LEAST_LIFT):
        body.position, body.support = start, earlier  # it looked like a step, but does not hold
        across = move_across(mover, wish, SHUFFLING)
        above = body.position
        outcome = drop(mover, &earlier, start, run)
    cdef bint hindered = run > 0 and (across.blocked or outcome == SLID)
    if hindered and is_futile(body, sub(body.position, start), scaled(wish, 1 / run), outcome):
        outcome = stay_put(mover, start, &earlier)
    elif outcome == HELD and body.support.footing == ON_NOSE and not across.lifted and leaps_off(
            mover, velocity, above.y):
        body.position = above
        return UNSUPPORTED
    if not hindered:
        body.deflection = vec3(0, 0, 0)
    elif not is_at(body, start):
        body.deflection = sub(body.position, start)
    if outcome <= SLID:
        if across.lifted or earlier.footing != ON_FACE or body.support.footing != ON_FACE:
            body.stepped += body.position.y - start.y - plane_rise(body.face_normal, sub(body.position, start))
        if body.support.footing == ON_FACE or body.support.footing == IN_WEDGE:
            body.face_normal = body.support.normal
    return outcome


cdef inline double walk(Mover* mover, Vec3 velocity, double dt) noexcept nogil:
    """Returns the time left when the ground ran out."""
    cdef Body* body = mover.body
    cdef double speed = length(velocity), longest = STRIDE * body.radius, span
    cdef Vec3 start, wish
    cdef Support earlier
    cdef Outcome outcome
    cdef int _stride
    for _stride in range(MAX_STRIDES):
        span = dt if speed * dt <= longest else longest / speed
        start, earlier, wish = body.position, body.support, scaled(velocity, span)
        look_around(mover, wish, drop_reach(body, speed * span) + body.radius)
        outcome = take_stride(mover, wish, speed * span, velocity)
        if outcome == TOO_FAR_DOWN and min(longest, speed * span) > SHORT_STRIDE * body.radius:
            # It may have skipped a tread.
            body.position, body.support, longest = start, earlier, SHORT_STRIDE * body.radius
            continue
        dt -= span
        if outcome > SLID:
            break
        if dt <= 0 or is_at(body, start):
            return 0
        cross_triggers(mover)
    leave_ground(body)
    return dt

# Walking: short substeps, each a horizontal pass and then a drop back to the ground.

from fpsgl.core.common cimport Vec3, add, dot, fabs, length, scaled, sub, vec3
from fpsgl.core.space cimport IN_GROUND, enter_phase
from fpsgl.core.mover.body cimport (BAND, CharacterBody, IN_WEDGE, Mover, NEGLIGIBLE, ON_FACE, ON_NOSE, Support,
                                    cache_surroundings, is_way_clear, leave_ground)
from fpsgl.core.mover.ground_snap cimport (GroundSnap, HELD, SHORT_SUBSTEP, SLID, TOO_FAR_DOWN, UNSUPPORTED, drop_reach,
                                           is_still_on_face, leaps_off, snap_to_ground, static_ground)
from fpsgl.core.mover.horizontal cimport LEAST_LIFT, SHUFFLING, STEPPING, SlideResult, slide_across
from fpsgl.core.mover.support cimport plane_rise
from fpsgl.core.mover.triggers cimport cross_triggers

cdef extern from *:
    const double SUBSTEP "0.7"  # of the radius; shorter than it, so that no substep clears a nose without touching it
    const double ZIGZAG "0.15"  # substeps to and fro that gain less than this part of their length are going nowhere

cdef enum:
    MAX_SUBSTEPS = 4096  # the rest of a longer move is flown


cdef inline bint is_at(const CharacterBody* body, Vec3 foot) noexcept nogil:
    return body.position.x == foot.x and body.position.y == foot.y and body.position.z == foot.z


cdef inline bint is_futile(const CharacterBody* body, Vec3 substep, Vec3 heading, GroundSnap outcome) noexcept nogil:
    """Whether a hindered substep gets nowhere, but slides back, loses the ground or undoes the last one. Repeated, that
    is jitter."""
    cdef double progress = dot(substep, heading), size = length(substep)
    if progress <= NEGLIGIBLE:
        return size > 0 or outcome != HELD
    if outcome > SLID:
        return progress < BAND and substep.y > 0
    return (dot(substep, body.deflection) < 0
            and (fabs(progress)
                 + fabs(dot(body.deflection, heading)) < min(BAND, ZIGZAG * (size + length(body.deflection)))))


cdef inline GroundSnap stay_put(Mover* mover, Vec3 start, const Support* earlier) noexcept nogil:
    """Takes a substep back. What held it before still does, unless that can have moved."""
    cdef CharacterBody* body = mover.body
    body.position, body.support = start, earlier[0]
    cdef GroundSnap outcome = snap_to_ground(mover, earlier, start, vec3(0, 0, 0), 0)  # for the result, too
    if (outcome <= SLID and length(sub(body.position, start)) < 2 * BAND) or (earlier.kind != IN_WEDGE
                                                                              and static_ground(mover,
                                                                                                earlier) != NULL):
        body.position, body.support = start, earlier[0]
        return HELD
    return outcome


cdef inline GroundSnap take_substep(Mover* mover, const Support* earlier, Vec3 wish, double run,
                                    Vec3 velocity) noexcept nogil:
    """`earlier` is a copy of its support."""
    cdef CharacterBody* body = mover.body
    cdef Vec3 start = body.position
    cdef SlideResult across = SlideResult(0, False, False)
    cdef Vec3 motion = vec3(wish.x, plane_rise(body.support.normal, wish), wish.z)
    # One that a wall has just turned will most likely meet it again.
    if dot(body.deflection, body.deflection) == 0 and is_way_clear(mover, motion):
        body.position = add(start, motion)
    else:
        cache_surroundings(mover, motion, drop_reach(body, run) + body.radius)
        across = slide_across(mover, wish, STEPPING)
    cdef Vec3 above = body.position
    cdef int phase = enter_phase(mover.filter.counters, IN_GROUND)
    cdef GroundSnap outcome = HELD if is_still_on_face(mover) else snap_to_ground(mover, earlier, start, wish, run)
    enter_phase(mover.filter.counters, phase)
    if across.lifted and outcome != HELD and (outcome != SLID or body.position.y < start.y + LEAST_LIFT):
        body.position, body.support = start, earlier[0]  # it looked like a step, but does not hold
        across = slide_across(mover, wish, SHUFFLING)
        above = body.position
        outcome = snap_to_ground(mover, earlier, start, wish, run)
    cdef bint hindered = run > 0 and (across.blocked or outcome == SLID)
    if hindered and is_futile(body, sub(body.position, start), scaled(wish, 1 / run), outcome):
        outcome = stay_put(mover, start, earlier)
    elif outcome == HELD and body.support.kind == ON_NOSE and not across.lifted and leaps_off(mover, velocity, above.y):
        body.position = above
        return UNSUPPORTED
    if not hindered:
        body.deflection = vec3(0, 0, 0)
    elif not is_at(body, start):
        body.deflection = sub(body.position, start)
    if outcome <= SLID:
        if across.lifted or earlier.kind != ON_FACE or body.support.kind != ON_FACE:
            body.stepped += body.position.y - start.y - plane_rise(body.face_normal, sub(body.position, start))
        if body.support.kind == ON_FACE or body.support.kind == IN_WEDGE:
            body.face_normal = body.support.normal
    return outcome


cdef inline double walk(Mover* mover, Vec3 velocity, double dt) noexcept nogil:
    """Returns the time left when the ground ran out."""
    cdef CharacterBody* body = mover.body
    cdef double speed = length(velocity), longest = SUBSTEP * body.radius, span
    cdef Vec3 start, wish
    cdef Support earlier
    cdef GroundSnap outcome
    cdef int _substep
    for _substep in range(MAX_SUBSTEPS):
        span = dt if speed * dt <= longest else longest / speed
        start, earlier, wish = body.position, body.support, scaled(velocity, span)
        outcome = take_substep(mover, &earlier, wish, speed * span, velocity)
        if outcome == TOO_FAR_DOWN and min(longest, speed * span) > SHORT_SUBSTEP * body.radius:
            # It may have skipped a tread.
            body.position, body.support, longest = start, earlier, SHORT_SUBSTEP * body.radius
            continue
        dt -= span
        if outcome > SLID:
            break
        if dt <= 0 or is_at(body, start):
            return 0
        cross_triggers(mover, False)
    leave_ground(body)
    return dt

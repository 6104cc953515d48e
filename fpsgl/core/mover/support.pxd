# What counts as a step, and what holds a character up.

from fpsgl.core.common cimport (Planes, Vec3, along, dot, fabs, flattened, length, nearest_allowed, negated, raised,
                                scaled, sub, unit_or, vec3)
from fpsgl.core.geometry cimport EDGE, FACE, ROUND, VERTEX
from fpsgl.core.space cimport Contact, IN_STEP, cast_capsule, enter_phase
from fpsgl.core.mover.body cimport (CONTACT_DISTANCE, CharacterBody, IN_WEDGE, MAX_PROBES, MoveResult, Mover, ON_BANK,
                                    ON_EDGE, ON_FACE, ON_NOSE, ProbeRecord, SKIN, STEP_TOLERANCE, Support, SupportType,
                                    is_walkable, lower_centre, record_hit, slope_tangent)

cdef extern from *:
    const double LEAST_TREAD "0.1"  # metres; narrower ledges make a cliff, not a stair
    const double PROBE_RADIUS "0.001"
    const double PROBE_CLEARANCE "0.01"  # above a tread, and past the reach of a slope at the limit
    const double PROBE_RUN_UP "0.005"  # a probe starts this far before the contact, inside the skin

cdef enum:
    MAX_PROBE_BENDS = 3


cdef inline double plane_rise(Vec3 normal, Vec3 offset) noexcept nogil:
    return -(normal.x * offset.x + normal.z * offset.z) / normal.y


cdef inline double rise_towards(const Support* support, Vec3 point) noexcept nogil:
    """How much the ground would rise if it carried on to `point`."""
    if support.kind == ON_FACE or support.kind == IN_WEDGE:
        return plane_rise(support.normal, sub(point, support.point))
    return 0


cdef inline double step_base(const Support* support, Vec3 point) noexcept nogil:
    """The height from which an obstacle is measured: a kerb on a hill starts where the hill meets it."""
    return support.point.y + max(rise_towards(support, point), 0.0)


cdef inline double step_top(const CharacterBody* body, const Support* support, Vec3 point) noexcept nogil:
    return step_base(support, point) + body.step_height + STEP_TOLERANCE


cdef inline double descent_between(const Support* upper, const Support* lower) noexcept nogil:
    """The height of the step between two supports, leaving out what their slopes explain."""
    cdef double explained = max(-rise_towards(upper, lower.point), 0.0)
    if lower.kind != ON_NOSE and lower.kind != ON_BANK:
        explained = max(explained, plane_rise(lower.normal, sub(upper.point, lower.point)))
    return upper.point.y - lower.point.y - explained


cdef inline void record_probe(Mover* mover, Vec3 start, Vec3 end, bint blocked) noexcept nogil:
    cdef MoveResult* result = mover.result
    if result != NULL and result.tracing and result.probe_count < MAX_PROBES:
        result.probes[result.probe_count] = ProbeRecord(start, end, blocked)
        result.probe_count += 1


cdef inline bint is_open(Mover* mover, Vec3 start, Vec3 inwards, double reach) noexcept nogil:
    """Whether nothing steep stands within a level `reach` of `start`, from its height up.

    The probe is a thin upright rod, because a ray would pass between slats. It rides up walkable ground."""
    cdef const CharacterBody* body = mover.body
    cdef Vec3 direction = inwards
    cdef double rod = min(body.step_height, body.radius), stretch = 1
    cdef Contact hit
    cdef bint met = False, blocked = False
    cdef int _bend, phase = enter_phase(mover.filter.counters, IN_STEP)
    start, reach = raised(start, PROBE_RADIUS), reach - 2 * PROBE_RADIUS
    for _bend in range(MAX_PROBE_BENDS):
        met = cast_capsule(&mover.filter, start, rod, PROBE_RADIUS, direction, reach * stretch, &hit)
        blocked = met and not is_walkable(body, hit.normal)
        record_probe(mover, start, along(start, direction, hit.distance), blocked)
        if blocked or not met:
            break
        start = raised(along(start, direction, hit.distance), PROBE_RADIUS)
        reach -= hit.distance / stretch
        direction = raised(inwards, plane_rise(hit.normal, inwards))
        stretch = length(direction)
        direction = scaled(direction, 1 / stretch)
    enter_phase(mover.filter.counters, phase)
    return not blocked


cdef inline bint is_open_beyond(Mover* mover, const Contact* contact, double height, double reach) noexcept nogil:
    cdef Vec3 inwards = unit_or(flattened(negated(contact.normal)), vec3(1, 0, 0))
    return is_open(mover, along(vec3(contact.point.x, height, contact.point.z), inwards, -PROBE_RUN_UP), inwards,
                   reach + PROBE_RUN_UP)


cdef inline bint is_ground(Mover* mover, const Contact* hit) noexcept nogil:
    """A round foot meets a low ledge with a walkable normal, but a ledge above the step height is a wall."""
    cdef const CharacterBody* body = mover.body
    if not is_walkable(body, hit.normal):
        return False
    if hit.feature == FACE or hit.feature == ROUND or not body.grounded:
        return True
    cdef double top = step_top(body, &body.support, hit.point)
    if hit.point.y <= top:
        return True
    cdef Vec3 start = raised(body.position, max(top - body.position.y, -CONTACT_DISTANCE))
    cdef Vec3 path = flattened(sub(hit.point, start))
    return is_open(mover, start, unit_or(path, vec3(1, 0, 0)), length(path) + PROBE_CLEARANCE)


cdef inline bint is_nose(Mover* mover, const Contact* contact) noexcept nogil:
    """A corner or a gently sloped edge, with a tread behind it."""
    if contact.feature == EDGE:
        if fabs(contact.edge.y) > mover.body.slope_sine * length(contact.edge):
            return False
    elif contact.feature != VERTEX:
        return False
    return is_open_beyond(mover, contact, contact.point.y + PROBE_CLEARANCE, LEAST_TREAD)


cdef inline bint ends_below(Mover* mover, const Contact* contact, double top) noexcept nogil:
    """Whether the steep thing touched gives way to a tread by the height `top`."""
    cdef double remaining = top - contact.point.y, level = length(flattened(contact.normal))
    if remaining < 0 or contact.feature == ROUND or level == 0:
        return False
    # Look as far as its own slope needs to get there, and a tread more; but no further than walkable ground would.
    cdef double own_run = remaining * max(contact.normal.y, 0.0) / level + LEAST_TREAD
    cdef double walkable_run = max(remaining / slope_tangent(mover.body) + PROBE_CLEARANCE, LEAST_TREAD)
    return is_open_beyond(mover, contact, top, min(own_run, walkable_run))


cdef inline Support support_at(const Contact* contact, SupportType kind) noexcept nogil:
    return Support(contact.point, contact.normal if kind <= ON_EDGE
                   else vec3(0, 1, 0), kind, contact.shape.id, contact.part, contact.row)


cdef inline Support walkable_support(const Contact* contact) noexcept nogil:
    return support_at(contact, ON_FACE if contact.feature == FACE else ON_EDGE)


cdef inline void land(CharacterBody* body, const Support* support) noexcept nogil:
    body.grounded, body.support, body.face_normal = True, support[0], support.normal


cdef inline void land_on(Mover* mover, const Contact* walkable) noexcept nogil:
    cdef Support support = walkable_support(walkable)
    land(mover.body, &support)
    record_hit(mover, walkable)


cdef inline bint find_bank(Mover* mover, const Contact* contact, Support* found) noexcept nogil:
    """A steep face holds a character while the whole of it is no more than a step above the ground it rises from."""
    cdef const CharacterBody* body = mover.body
    cdef double base = step_base(&body.support, contact.point)
    cdef Contact floor
    # That ground is under the foot, or else where the climb began.
    if cast_capsule(&mover.filter, lower_centre(body), 0, PROBE_RADIUS, vec3(0, -1, 0),
                    body.radius + SKIN + body.step_height, &floor) and is_walkable(body, floor.normal):
        found[0] = walkable_support(&floor)
        base = step_base(found, contact.point)
    if contact.point.y <= base or not ends_below(mover, contact, base + body.step_height + STEP_TOLERANCE):
        return False
    found[0] = support_at(contact, ON_BANK)
    found.point.y = base
    return True


cdef inline bint find_support(Mover* mover, const Contact* contact, Support* found) noexcept nogil:
    """Whether one contact beneath the capsule holds it."""
    cdef const CharacterBody* body = mover.body
    if is_ground(mover, contact):
        found[0] = walkable_support(contact)
        return True
    cdef double top = (step_top(body, &body.support, contact.point) if body.grounded
                       else body.position.y + body.step_height)
    if contact.point.y <= top and is_nose(mover, contact):
        found[0] = support_at(contact, ON_NOSE)
        return True
    return body.grounded and find_bank(mover, contact, found)


cdef inline bint holds_together(const Planes* planes, Vec3 pull, double sine, Vec3* slide, Vec3* normal) noexcept nogil:
    """Whether the planes act as one that a unit pull slides along no faster than `sine`. Gives the slide, and that
    plane's normal."""
    nearest_allowed(planes, pull, slide)
    if dot(slide[0], slide[0]) > sine * sine:
        return False
    normal[0] = unit_or(sub(slide[0], pull), negated(pull))
    return True

# The ground as feet find it, by rays into a character's world.

from fpsgl.core.common cimport INFINITY, Vec3, add, along, dot, fabs, length, raised, scaled, vec3
from fpsgl.core.space cimport CHARACTER, Contact, MAX_COORDINATE, QueryFilter, cast_ray

cdef extern from *:
    const double STEEPEST_SOLE "(0.6)"  # of a normal's y: feet are not tilted for a steeper face
    const double SAME_TREAD "(0.012)"  # metres
    # Costs of a foothold, in sole lengths of shift: for a sole that is wholly in the air, for its ball or its middle to
    # be, and for each sample of room that it lacks.
    const double OVERHANG_COST "(0.8)"
    const double TEETER_COST "(2.0)"
    const double CRAMPED_COST "(0.3)"

cdef enum:  # in samples of the ground
    SOLE_SAMPLES = 9
    SOLE_MIDDLE = 3  # from its heel
    SOLE_BALL = 5
    SOLE_ROOM = 2  # that a shin or a heel would like between the sole and a riser
    SOLE_SHIFTS = 6  # a foothold is tried this far each way
    PROFILE_SAMPLES = SOLE_SAMPLES + 2 * (SOLE_ROOM + SOLE_SHIFTS)

ctypedef struct FootGround:
    QueryFilter filter
    Vec3 lag  # platforms are drawn between ticks but collide where the tick left them, so rays move by the difference
    double rise  # by which a platform carried the body since the last frame

ctypedef struct SolePlace:
    bint found
    Vec3 place
    Vec3 slope  # the rise along x and along z


cdef inline bint probe_down(const FootGround* ground, Vec3 at, double top, double bottom, Contact* hit) noexcept nogil:
    cdef Vec3 start = add(vec3(at.x, top, at.z), ground.lag)
    if not (length(start) <= 2 * MAX_COORDINATE and top - bottom <= 4 * MAX_COORDINATE):
        return False
    cast_ray(&ground.filter, start, vec3(0, -1, 0), max(top - bottom, 0), hit)
    return hit.shape != NULL and hit.shape.kind != CHARACTER


cdef inline double height_under(const FootGround* ground, Vec3 at, double top, double bottom) noexcept nogil:
    """Minus infinity where there is none between those heights."""
    cdef Contact hit
    return top - hit.distance if probe_down(ground, at, top, bottom, &hit) else -INFINITY


cdef inline Vec3 slope_under(const FootGround* ground, Vec3 at, double top, double bottom) noexcept nogil:
    cdef Contact hit
    if not probe_down(ground, at, top, bottom, &hit) or hit.normal.y < STEEPEST_SOLE:
        return vec3(0, 0, 0)
    return vec3(-hit.normal.x / hit.normal.y, 0, -hit.normal.z / hit.normal.y)


cdef inline double tread_level(const FootGround* ground, Vec3 near, Vec3 step, int i, double reach) noexcept nogil:
    """The height so many samples on, less what the slope accounts for."""
    cdef Vec3 at = along(near, step, i)
    return height_under(ground, at, at.y + reach, at.y - reach) - step.y * i


cdef inline double foothold_cost(const double* under, double top) noexcept nogil:
    """`under` are the heights from the heel on, with room before and after them."""
    cdef int i, in_air = 0, cramped = 0
    for i in range(SOLE_SAMPLES):
        in_air += under[i] < top - SAME_TREAD
    for i in range(-SOLE_ROOM, SOLE_SAMPLES + SOLE_ROOM):
        cramped += under[i] > top + SAME_TREAD
    cdef int teeters = (under[<int>SOLE_BALL] < top - SAME_TREAD) + (under[<int>SOLE_MIDDLE] < top - SAME_TREAD)
    return OVERHANG_COST * in_air / SOLE_SAMPLES + TEETER_COST * teeters + CRAMPED_COST * cramped


cdef inline SolePlace choose_foothold(const FootGround* ground, Vec3 near, Vec3 toes, double sole,
                                      double reach) noexcept nogil:
    """The nearest place, ahead or behind, where a sole fits on one tread within `reach` of this height."""
    cdef SolePlace best = SolePlace(False, near, slope_under(ground, near, near.y + reach, near.y - reach))
    cdef Vec3 step = scaled(raised(toes, dot(best.slope, toes)), sole / (SOLE_SAMPLES - 1))
    cdef int i, shift, end = SOLE_SAMPLES // 2 + SOLE_ROOM
    cdef double behind = tread_level(ground, near, step, -end, reach), here = tread_level(ground, near, step, 0, reach)
    cdef double ahead = tread_level(ground, near, step, end, reach), top, cost, least = INFINITY
    if max(behind, here, ahead) - min(behind, here, ahead) < SAME_TREAD:
        return SolePlace(True, vec3(near.x, max(behind, here, ahead), near.z), best.slope)
    cdef double profile[PROFILE_SAMPLES]
    cdef const double* under
    for i in range(PROFILE_SAMPLES):
        profile[i] = tread_level(ground, near, step, i - end - SOLE_SHIFTS, reach)
    for shift in range(-SOLE_SHIFTS, SOLE_SHIFTS + 1):
        under, top = &profile[shift + SOLE_SHIFTS + SOLE_ROOM], -INFINITY
        for i in range(SOLE_SAMPLES):
            top = max(top, under[i])
        cost = fabs(shift) / (SOLE_SAMPLES - 1) + foothold_cost(under, top)
        if top > -INFINITY and cost < least:
            best.found, best.place, least = True, along(vec3(near.x, top, near.z), step, shift), cost
    return best

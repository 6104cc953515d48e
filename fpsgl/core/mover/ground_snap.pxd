# Finding the ground again at the end of a substep.

from fpsgl.core.common cimport Vec3, along, dot, flattened, length, sub, unit_or, vec3
from fpsgl.core.geometry cimport ALL_EDGES, FACE, Triangle, edges_passed_outside, has_triangle
from fpsgl.core.space cimport (Contact, IN_GROUND, STATIC, Shape, cast_capsule, count_work, enter_phase, find_shape,
                               mesh_point, placed_triangle)
from fpsgl.core.mover.body cimport (BAND, CONTACT_DISTANCE, CharacterBody, Mover, NEGLIGIBLE, ON_EDGE, ON_FACE, ON_NOSE,
                                    SKIN, STEP_TOLERANCE, Support, is_walkable, lower_centre, record_touch,
                                    slope_tangent)
from fpsgl.core.mover.support cimport LEAST_TREAD, PROBE_RADIUS, descent_between, walkable_support
from fpsgl.core.mover.vertical cimport LANDED, LANDED_AFTER_SLIDING, Landing, NO_LANDING, fall

cdef extern from *:
    const double SHORT_SUBSTEP "0.15"  # of the radius
    const double LONGEST_SNAP_SLIDE "0.1"  # of the radius, beyond the length of the substep
    const double LEAP_SPEED "3.0"  # m/s. Faster than this, a fall would clear a ledge and not roll round it.

cdef enum GroundSnap:
    HELD
    SLID  # and then held
    TOO_FAR_DOWN
    UNSUPPORTED


cdef inline double drop_reach(const CharacterBody* body, double run) noexcept nogil:
    """Far enough below a support to find any ground that is a step or a walkable slope from it."""
    return body.step_height + (run + body.radius) * slope_tangent(body) + SKIN


cdef inline const Shape* static_ground(Mover* mover, const Support* support) noexcept nogil:
    """The support's mesh, if that is static and still there."""
    cdef const Shape* shape = find_shape(mover.filter.space, support.shape)
    if shape == NULL or shape.kind != STATIC or not shape.enabled or not shape.layer & mover.body.mask:
        return NULL
    return shape


cdef inline bint is_still_on_face(Mover* mover) noexcept nogil:
    """Most substeps end on the triangle that they followed, a skin above it, and need no sweep to find it."""
    cdef CharacterBody* body = mover.body
    cdef Support* support = &body.support
    cdef const Shape* shape = static_ground(mover, support) if support.kind == ON_FACE else NULL
    cdef Vec3 centre = lower_centre(body), normal = support.normal
    cdef Triangle triangle
    if shape == NULL or not has_triangle(shape.mesh, support.part):
        return False
    count_work(mover.filter.counters, 0, 1, 0)
    placed_triangle(shape, support.part, mesh_point(shape, centre), &triangle)
    cdef double height = -dot(normal, triangle.a)
    cdef int outside = edges_passed_outside(&triangle, vec3(0, 0, 0), normal, 0)  # all, if it is wound downwards
    if not body.radius < height <= body.radius + SKIN + NEGLIGIBLE or 0 < outside < ALL_EDGES:
        return False
    cdef Vec3 point = along(centre, normal, -height)
    support.point = point
    record_touch(mover, point, normal, 0, support.shape, support.row)
    return True


cdef inline bint is_in_reach(const CharacterBody* body, const Support* earlier, const Support* found, double sunk,
                             double run) noexcept nogil:
    # A foot that hangs on a nose rolls down as far as its radius without leaving it.
    cdef double deepest = max(body.step_height, body.radius) if earlier.kind == ON_NOSE else body.step_height
    if descent_between(earlier, found) <= deepest + STEP_TOLERANCE:
        return True
    # On rough ground the contact skips from bump to bump, but the foot goes down no faster than on a slope.
    return (earlier.kind <= ON_EDGE and found.kind <= ON_EDGE and run <= SHORT_SUBSTEP * body.radius + NEGLIGIBLE
            and sunk <= run * slope_tangent(body) + BAND)


cdef inline GroundSnap snap_to_ground(Mover* mover, const Support* earlier, Vec3 start, Vec3 wish,
                                      double run) noexcept nogil:
    """Leaves the body where it is unless it finds support."""
    cdef CharacterBody* body = mover.body
    cdef Vec3 above = body.position
    cdef Support found
    cdef int hit_count = mover.result.hit_count if mover.result else 0
    cdef int phase = enter_phase(mover.filter.counters, IN_GROUND)
    cdef Landing landing = fall(mover, max(above.y - earlier.point.y, 0.0) + drop_reach(body, run), &found)
    enter_phase(mover.filter.counters, phase)
    cdef Vec3 gone = flattened(sub(body.position, start))
    # That much of a steep slope takes time to slide down. A slide back only shows that the substep was futile.
    if (landing == LANDED_AFTER_SLIDING and length(gone) > run + LONGEST_SNAP_SLIDE * body.radius
            and dot(gone, wish) >= 0):
        landing = NO_LANDING
    if landing != NO_LANDING and is_in_reach(body, earlier, &found, start.y - body.position.y, run):
        body.support = found
        return HELD if landing == LANDED else SLID
    body.position = above
    if mover.result:
        mover.result.hit_count = hit_count
    return UNSUPPORTED if landing == NO_LANDING else TOO_FAR_DOWN


cdef inline bint leaps_off(Mover* mover, Vec3 velocity, double height) noexcept nogil:
    """Whether a character on a nose is leaving it fast, with no ground to step to beyond it."""
    cdef const CharacterBody* body = mover.body
    cdef Vec3 nose = body.support.point
    cdef Vec3 outwards = unit_or(flattened(sub(body.position, nose)), vec3(0, 0, 0))
    cdef Contact hit
    if dot(outwards, velocity) < LEAP_SPEED:
        return False
    if cast_capsule(&mover.filter, along(nose, outwards, LEAST_TREAD / 2), 0, PROBE_RADIUS, vec3(0, -1, 0),
                    body.step_height + STEP_TOLERANCE, &hit):
        return False
    cdef Vec3 clear = along(vec3(nose.x, height + body.radius, nose.z), outwards, body.radius + 2 * SKIN)
    if not cast_capsule(&mover.filter, clear, 0, body.radius + CONTACT_DISTANCE, vec3(0, -1, 0),
                        max(height - nose.y, 0.0) + drop_reach(body, body.radius), &hit):
        return True
    if hit.feature != FACE or not is_walkable(body, hit.normal):
        return False
    cdef Support below = walkable_support(&hit)
    return descent_between(&body.support, &below) > body.step_height + STEP_TOLERANCE

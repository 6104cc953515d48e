# Getting out of things. Sweeps never lead into anything, so this is only for what was put there or moved in.

from fpsgl.core.common cimport (MAX_PLANES, Planes, Vec3, add, add_plane, along, clamp, dot, flattened, length,
                                nearest_allowed, negated, raised, scaled, sin_cos_degrees, sub, unit_or, vec3)
from fpsgl.core.space cimport (CHARACTERS, Contact, MESHES, PROPS, QueryFilter, SOLIDS, STATIC, Space, cast_capsule,
                               cast_ray, deepest_overlap)
from fpsgl.core.mover.body cimport (BAND, CONTACT_DISTANCE, CharacterBody, Controller, JOSTLED, Mover, SKIN, axis_of,
                                    lower_centre, move_until_hit, start_mover, unsettle)
from fpsgl.core.mover.vertical cimport MAX_SLIDES

cdef extern from *:
    const double OVERLAP_TOLERANCE "1e-6"  # metres
    const double OVERHEAD "0.1"  # a normal that points down by more than this is not a wall's
    const double NUDGE "0.02"  # all that frees a crushed character, or it would pop out beyond what crushes it
    const double GOLDEN_ANGLE "137.5"
    const double SEARCH_SPACING "0.5"  # of the radius

cdef enum:
    SEARCH_SHELLS = 8


cdef inline bint overlaps(Mover* mover, int kinds, double clearance, Contact* hit) noexcept nogil:
    cdef const CharacterBody* body = mover.body
    cdef QueryFilter filter = mover.filter
    filter.kinds = kinds
    return deepest_overlap(&filter, lower_centre(body), axis_of(body), body.radius + clearance - OVERLAP_TOLERANCE, hit)


cdef inline bint depenetrate(Mover* mover, int kinds, int blockers, double clearance, double limit) noexcept nogil:
    """Makes the least move, up to `limit`, that leaves `clearance` from things of these kinds. Each round adds the
    deepest contact's plane, or the plane of a blocker in the way. On failure the body stays as far as it got."""
    cdef CharacterBody* body = mover.body
    cdef Vec3 start = body.position, offset, motion
    cdef Planes planes
    cdef Contact hit
    cdef double distance
    cdef int every_kind = mover.filter.kinds
    cdef bint blocked = False
    planes.count = 0
    while planes.count < MAX_PLANES:
        if not blocked and not overlaps(mover, kinds, clearance, &hit):
            return True
        add_plane(&planes, hit.normal,
                  dot(hit.normal, sub(body.position, start)) + (0 if blocked else hit.depth + 2 * OVERLAP_TOLERANCE))
        if not nearest_allowed(&planes, vec3(0, 0, 0), &offset) or length(offset) > limit:
            break
        motion = sub(add(start, offset), body.position)
        distance = length(motion)
        if distance == 0:
            break
        mover.filter.kinds = blockers
        blocked = move_until_hit(mover, scaled(motion, 1 / distance), distance, &hit) < distance
        mover.filter.kinds = every_kind
    return False


cdef inline void set_crushed(Mover* mover, bint crushed) noexcept nogil:
    """It is squeezed, too, if its head is what has no room."""
    mover.body.crushed, mover.body.squeezed = crushed, crushed and is_roofed(mover)


cdef inline bint is_roofed(Mover* mover) noexcept nogil:
    cdef Contact roof
    return find_roof(mover, &roof)


cdef inline bint find_roof(Mover* mover, Contact* roof) noexcept nogil:
    cdef const CharacterBody* body = mover.body
    return cast_capsule(&mover.filter, lower_centre(body), 0, body.radius, vec3(0, 1, 0), axis_of(body) + SKIN + BAND,
                        roof) and roof.normal.y < -OVERHEAD


cdef inline double stooped_height(Mover* mover) noexcept nogil:
    """One that was put under too low a roof moves as if it fitted, or every seam overhead would hold it."""
    cdef Contact roof
    if find_roof(mover, &roof) and roof.shape.kind == STATIC:
        return 2 * mover.body.radius + clamp(roof.distance - SKIN, 0, axis_of(mover.body))
    return mover.body.height


cdef inline bint is_in_sight(Mover* mover, Vec3 foot) noexcept nogil:
    """Whether a line joins the capsule's middle to where it would be with its foot there."""
    cdef const CharacterBody* body = mover.body
    cdef QueryFilter filter = mover.filter
    cdef Vec3 offset = sub(foot, body.position)
    cdef Contact hit
    filter.kinds, filter.nearby = MESHES, NULL
    return not cast_ray(&filter, raised(body.position, body.height / 2), unit_or(offset, vec3(0, 1, 0)), length(offset),
                        &hit)


cdef inline bint search_for_room(Mover* mover, int kinds, bint in_sight) noexcept nogil:
    """Tries spots at growing distances: eight level with the foot, then one above it."""
    cdef CharacterBody* body = mover.body
    cdef Vec3 start = body.position, direction
    cdef double spacing = SEARCH_SPACING * body.radius
    cdef int shell, spoke
    for shell in range(1, SEARCH_SHELLS + 1):
        for spoke in range(9):
            direction = vec3(0, spoke == 8, 0)
            if spoke < 8:
                sin_cos_degrees(45 * spoke, &direction.z, &direction.x)
            body.position = along(start, direction, shell * spacing)
            if depenetrate(mover, kinds, 0, SKIN, spacing) and (not in_sight or is_in_sight(mover, start)):
                return True
    body.position = start
    return False


cdef inline bint find_free_space(Mover* mover, int kinds) noexcept nogil:
    cdef CharacterBody* body = mover.body
    cdef Vec3 start = body.position
    cdef Contact hit
    if not overlaps(mover, kinds, CONTACT_DISTANCE, &hit):
        return True
    if depenetrate(mover, kinds, 0, SKIN, body.height) and is_in_sight(mover, start):
        return True
    body.position = start
    if depenetrate(mover, kinds, 0, 0, body.radius):  # it fits, though its skin does not
        return True
    body.position = start
    return search_for_room(mover, kinds, True) or search_for_room(mover, kinds, False)


cdef inline void collide_and_slide(Mover* mover, Vec3 motion, int blockers) noexcept nogil:
    """Slides along things of these kinds, and through the rest."""
    cdef Vec3 allowed
    cdef Planes planes
    cdef Contact hit
    cdef double distance
    planes.count, mover.filter.kinds = 0, blockers
    while planes.count < MAX_SLIDES:
        nearest_allowed(&planes, motion, &allowed)
        distance = length(allowed)
        if distance == 0:
            break
        motion = scaled(motion, 1 - move_until_hit(mover, scaled(allowed, 1 / distance), distance, &hit) / distance)
        if hit.shape == NULL:
            break
        add_plane(&planes, hit.normal, 0)
    mover.filter.kinds = SOLIDS


cdef inline bint step_aside(Mover* mover) noexcept nogil:
    """Gets clear of other characters. Where they hem it in, it leans into them, and they give way in their turn."""
    cdef CharacterBody* body = mover.body
    cdef Vec3 start = body.position, away
    cdef bint coincides
    cdef Contact hit
    if depenetrate(mover, CHARACTERS, MESHES | PROPS, CONTACT_DISTANCE, body.radius):
        return True
    body.position = start
    if overlaps(mover, CHARACTERS, CONTACT_DISTANCE, &hit):
        away = flattened(hit.normal)
        coincides = hit.depth > body.radius + hit.shape.radius
        if coincides:  # each takes a way of its own
            sin_cos_degrees(GOLDEN_ANGLE * mover.controller.shape.id, &away.z, &away.x)
        away = scaled(away, min(hit.depth + BAND, body.radius))
        collide_and_slide(mover, away, MESHES | PROPS)
        if coincides and length(sub(body.position, start)) < BAND:
            collide_and_slide(mover, negated(away), MESHES | PROPS)
    return False


cdef inline void make_way(Space* space, Controller* controller) noexcept nogil:
    """If it is still inside another character, that one steps aside too."""
    cdef Mover mover
    cdef Contact hit
    if controller.body.placement == JOSTLED and controller.shape.layer:
        start_mover(&mover, space, controller, NULL, NULL)
        if overlaps(&mover, CHARACTERS, CONTACT_DISTANCE, &hit):
            unsettle(&(<Controller*>hit.shape).body, JOSTLED)


cdef inline double headroom(Mover* mover, double limit) noexcept nogil:
    """How much taller the capsule could be, up to `limit`."""
    cdef const CharacterBody* body = mover.body
    cdef Contact hit
    cast_capsule(&mover.filter, raised(body.position, body.height - body.radius), 0,
                 body.radius + CONTACT_DISTANCE - OVERLAP_TOLERANCE, vec3(0, 1, 0), limit, &hit)
    return hit.distance


cdef inline bint resize(Mover* mover, double height, double radius) noexcept nogil:
    cdef CharacterBody* body = mover.body
    cdef double growth = height - body.height
    cdef Contact hit
    if radius == body.radius:
        if growth > 0 and headroom(mover, growth) < growth:
            return False
        body.height = height
        return True
    # A wider foot meets a slope sooner, so it may have to shift a little.
    cdef CharacterBody earlier = body[0]
    body.height, body.radius = height, radius
    if overlaps(mover, SOLIDS, CONTACT_DISTANCE, &hit) and not depenetrate(mover, SOLIDS, 0, SKIN, earlier.radius):
        body[0] = earlier
        return False
    return True

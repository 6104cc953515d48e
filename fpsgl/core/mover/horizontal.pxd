# One horizontal pass. It keeps the wished x and z and takes y from the ground plane, so slopes cost no speed and turn
# no heading.

from fpsgl.core.common cimport (INFINITY, Planes, Vec3, add, add_plane, along, dot, flattened, length, nearest_allowed,
                                negated, scaled, unit_or, vec3)
from fpsgl.core.geometry cimport GRAZING
from fpsgl.core.space cimport Contact, IN_STEP, enter_phase
from fpsgl.core.mover.body cimport (ABOVE, CEILING_COSINE, CharacterBody, IN_WEDGE, Mover, NEGLIGIBLE, ON_NOSE, SIDES,
                                    SKIN, is_walkable, is_way_clear, move_until_hit, record_hit)
from fpsgl.core.mover.support cimport (ends_below, holds_together, is_ground, is_nose, land_on, plane_rise, step_top,
                                       support_at, walkable_support)
from fpsgl.core.mover.vertical cimport record_push

cdef extern from *:
    const double HEAD_ON "1e-4"  # a wish with less than this part along a wall does not creep along it
    const double LEAST_LIFT "1e-4"  # metres

cdef enum:
    MAX_HITS = 14

cdef enum SlideMode:
    GLIDING  # in the air: lands on walkable ground
    STEPPING
    SHUFFLING  # on the ground, with every step taken for a wall

ctypedef struct SlideResult:
    double left  # the part of the wish that remains when a glide meets the ground
    bint lifted
    bint blocked


cdef inline Vec3 along_walls(const Planes* walls, Vec3 plane, Vec3 wish) noexcept nogil:
    """On ground with gradient (a, b), a wall's normal n allows the x and z for which (nx + ny a) x + (nz + ny b) z is
    not negative."""
    cdef Planes level
    cdef Vec3 normal, allowed
    cdef int i
    level.count = 0
    for i in range(walls.count):
        normal = flattened(along(walls.normal[i], plane, -walls.normal[i].y / plane.y))
        add_plane(&level, unit_or(normal, normal), 0)
    nearest_allowed(&level, wish, &allowed)
    return allowed if dot(allowed, allowed) > HEAD_ON * HEAD_ON * dot(wish, wish) else vec3(0, 0, 0)


cdef inline bint step_onto(Mover* mover, const Contact* hit) noexcept nogil:
    """Lifts the foot to the contact and no higher, because a whole step would jam in a doorway."""
    cdef CharacterBody* body = mover.body
    cdef double top = step_top(body, &body.support, hit.point), lift = hit.point.y + SKIN - body.position.y
    cdef Contact roof
    if hit.point.y > top or lift < LEAST_LIFT:
        return False
    cdef bint nose = is_nose(mover, hit)
    if not nose and not ends_below(mover, hit, top):
        return False
    cdef int phase = enter_phase(mover.filter.counters, IN_STEP)
    cdef double gained = move_until_hit(mover, vec3(0, 1, 0), lift, &roof)
    enter_phase(mover.filter.counters, phase)
    if roof.shape != NULL:
        record_push(mover.controller, &roof)
    if nose and gained == lift:
        body.support = support_at(hit, ON_NOSE)
    return gained >= LEAST_LIFT


cdef inline bint duck(const CharacterBody* body, Vec3 normal, Vec3 motion, Vec3* plane) noexcept nogil:
    """The plane may have overshot a crest, so try passing under a roof. If there is no room, the next sweep meets the
    ground again."""
    if is_walkable(body, negated(normal)):
        plane[0] = negated(normal)
        return True
    if normal.y < -GRAZING and motion.y > 0:
        plane[0] = vec3(0, 1, 0)
        return True
    return False


cdef inline bint follow_gully(Mover* mover, const Planes* walls, Vec3* plane) noexcept nogil:
    """Between steep faces the ground is their crease, and it changes where they do."""
    cdef Vec3 slide, normal
    if not holds_together(walls, vec3(0, -1, 0), mover.body.slope_sine, &slide, &normal):
        return False
    plane[0] = normal
    return True


cdef inline void record_wall(Mover* mover, const Contact* hit) noexcept nogil:
    mover.body.flags |= ABOVE if hit.normal.y < -CEILING_COSINE else SIDES
    record_hit(mover, hit)
    record_push(mover.controller, hit)


cdef inline SlideResult slide_across(Mover* mover, Vec3 wish, SlideMode mode) noexcept nogil:
    cdef CharacterBody* body = mover.body
    cdef Vec3 up = vec3(0, 1, 0), plane = body.support.normal, motion, start
    cdef SlideResult result = SlideResult(1, False, False)
    cdef Planes walls
    cdef Contact hit
    cdef double distance, ducked_at = INFINITY
    cdef int _hit
    walls.count = 0
    for _hit in range(MAX_HITS):
        start, motion = body.position, scaled(wish, result.left)
        if walls.count:
            motion = along_walls(&walls, plane, motion)
        motion.y = plane_rise(plane, motion)
        if walls.count and not mover.controller.nearby.subtrees and is_way_clear(mover, motion):
            body.position = add(start, motion)
            break
        distance = length(motion)
        if distance < NEGLIGIBLE:
            break
        result.left *= 1 - move_until_hit(mover, scaled(motion, 1 / distance), distance, &hit) / distance
        if hit.shape == NULL:
            body.position = add(start, motion)  # the same bits, whether or not the cache knew
            break
        if result.left * distance < NEGLIGIBLE:
            break
        if is_ground(mover, &hit):
            if mode == GLIDING:
                land_on(mover, &hit)
                return result
            body.support, plane = walkable_support(&hit), hit.normal
        elif mode == STEPPING and step_onto(mover, &hit):
            result.lifted, plane = True, up
        elif mode != GLIDING and result.left < ducked_at and duck(body, hit.normal, motion, &plane):
            ducked_at = result.left
            record_push(mover.controller, &hit)
        else:
            result.blocked = True
            record_wall(mover, &hit)
            add_plane(&walls, hit.normal, 0)
            if body.support.kind == IN_WEDGE and walls.count > 1:
                follow_gully(mover, &walls, &plane)
    result.left = 0
    return result

# A character that tries the level out, with the real mover, so that the mesh holds only what can be done.

from fpsgl.core.common cimport (Vec3, along, clamp, dot, fabs, flattened, length, memset, raised, scaled, sqrt, sub,
                                unit_or, vec3)
from fpsgl.core.geometry cimport FACE, NO_NODE
from fpsgl.core.space cimport Contact, KIND_COUNT, STATIC, STATICS, Space, cast_capsule, cast_ray, deepest_overlap
from fpsgl.core.mover cimport (BAND, CONTACT_DISTANCE, CharacterBody, Controller, LEAST_TREAD, Mover, NEGLIGIBLE,
                               ON_FACE, SETTLED, SKIN, STEP_TOLERANCE, Support, axis_of, find_support, is_walkable,
                               land, move_controller, place, plane_rise, start_mover, step_top, walkable_support)
from fpsgl.core.navigation.navmesh cimport HEIGHT_ERROR
from fpsgl.core.navigation.planar cimport flat_direction, flat_distance

cdef enum:
    MAX_PUSHES_OUT = 5
    SPARE_STRIDES = 3  # for sliding round a corner

cdef extern from *:
    const double TRIAL_SPEED "3.0"  # m/s
    const double TRIAL_STRIDE "0.5"  # of the radius
    const double LEAST_PROGRESS "0.1"  # of a stride
    const double ARRIVAL "0.02"  # metres
    const double STAIR_STEPS "2.5"  # on steep stairs the foot rests this many steps above the tread beneath it
    const double LEAST_SIDEWAYS "0.2"  # a push out along a normal with less of a level part would go too far

ctypedef struct Walker:
    Space space  # a view of the world's, with only its static meshes
    Controller controller
    Mover mover

ctypedef struct Foothold:
    Vec3 foot
    Support support


cdef inline void start_walker(Walker* walker, const Space* space, const CharacterBody* capsule) noexcept nogil:
    cdef int kind
    memset(walker, 0, sizeof(Walker))
    walker.space = space[0]
    walker.space.touchable &= STATICS
    for kind in range(<int>STATIC + 1, <int>KIND_COUNT):
        walker.space.members[kind].count, walker.space.trees[kind].root = 0, NO_NODE
    walker.controller.body, walker.controller.mesh_edits = capsule[0], space.mesh_edits
    walker.controller.shape.penetrations = &walker.controller.body.penetrations
    walker.controller.nearby.count = -1
    start_mover(&walker.mover, &walker.space, &walker.controller, NULL, NULL)


cdef inline void put_walker(Walker* walker, const Foothold* hold) noexcept nogil:
    place(&walker.controller, hold.foot)
    walker.controller.body.placement = SETTLED
    land(&walker.controller.body, &hold.support)


cdef inline void move_walker(Walker* walker, Vec3 velocity, double dt) noexcept nogil:
    move_controller(&walker.space, &walker.controller, velocity, dt, NULL, NULL)


cdef inline bint is_obstructed(Walker* walker, Vec3 foot, double lift, Contact* hit) noexcept nogil:
    """Whether the capsule, less its lowest `lift` metres, is nearer to anything than the mover would go."""
    cdef const CharacterBody* body = &walker.controller.body
    return deepest_overlap(&walker.mover.filter, raised(foot, body.radius + lift), axis_of(body) - lift,
                           body.radius + CONTACT_DISTANCE + BAND / 4, hit)


cdef inline bint find_floor(Walker* walker, Vec3 point, double depth, Contact* hit) noexcept nogil:
    return (cast_ray(&walker.mover.filter, point, vec3(0, -1, 0), depth, hit)
            and is_walkable(&walker.controller.body, hit.normal))


cdef inline bint rests_on(Walker* walker, const Contact* hit, Foothold* hold) noexcept nogil:
    """Whether a contact under the foot holds it, for one who has come from the floor that is `hold`'s support."""
    cdef CharacterBody* body = &walker.controller.body
    cdef Contact tread
    put_walker(walker, hold)
    if hit.point.y > step_top(body, &body.support, hit.point):  # on stairs, it came by the tread before this nose
        if not find_floor(walker, along(hit.point, flat_direction(hit.point, hold.foot), LEAST_TREAD / 2),
                          body.step_height + STEP_TOLERANCE, &tread) or hit.feature == FACE:
            return False
        body.support = walkable_support(&tread)
    return find_support(&walker.mover, hit, &hold.support)


cdef inline bint push_out(const CharacterBody* body, const Contact* hit, Vec3* foot) noexcept nogil:
    """Moves the foot, on the level, to a skin from what was hit."""
    cdef Vec3 outwards = flattened(hit.normal), offset = sub(raised(foot[0], body.radius), hit.point)
    cdef double level = length(outwards), clear = body.radius + SKIN, gap
    if level < LEAST_SIDEWAYS:
        return False
    offset.y += clamp(-offset.y, 0, axis_of(body))
    if hit.feature == FACE:
        gap = (clear - dot(offset, hit.normal)) / level
    else:
        gap = sqrt(max(clear * clear - offset.y * offset.y, 0.0)) - dot(offset, outwards) / level
    foot[0] = along(foot[0], outwards, gap / level)
    return gap > NEGLIGIBLE


cdef inline bint find_foothold(Walker* walker, const Support* floor, Vec3 centre, double reach,
                               Foothold* hold) noexcept nogil:
    """Where the capsule rests over `floor`'s point, or as near as walls allow, within a square round `centre`."""
    cdef CharacterBody* body = &walker.controller.body
    cdef double lift = min(STAIR_STEPS * body.step_height + SKIN, axis_of(body))
    cdef double hover = (body.radius + SKIN) / floor.normal.y - body.radius
    cdef Vec3 foot = raised(floor.point, hover)
    cdef Contact hit, roof
    cdef bint blocked
    cdef int pushes
    for pushes in range(MAX_PUSHES_OUT):
        blocked = is_obstructed(walker, foot, 0, &hit)
        hold[0] = Foothold(foot, floor[0])
        if not blocked and not pushes:
            return True
        if not blocked or not is_obstructed(walker, foot, lift, &hit):
            if not cast_capsule(&walker.mover.filter, raised(foot, body.radius + lift * blocked), 0,
                                body.radius + CONTACT_DISTANCE, vec3(0, -1, 0),
                                lift * blocked + body.step_height + SKIN, &hit):
                return False
            hold.foot.y += lift * blocked - hit.distance + BAND / max(hit.normal.y, LEAST_SIDEWAYS)
            if rests_on(walker, &hit, hold) and not (blocked and is_obstructed(walker, hold.foot, 0, &roof)):
                # A push must not leave it hanging off an edge.
                return not pushes or hit.feature == FACE or cast_ray(&walker.mover.filter, hold.foot, vec3(0, -1, 0),
                                                                     lift + hover, &roof)
        if not push_out(body, &hit, &foot) or max(fabs(foot.x - centre.x), fabs(foot.z - centre.z)) > reach:
            return False
        foot.y = floor.point.y + hover + plane_rise(floor.normal, sub(foot, floor.point))
    return False


cdef inline bint settle_on_floor(Walker* walker, Vec3 point, Foothold* hold) noexcept nogil:
    """Where the capsule really rests, for a point of the mesh."""
    cdef const CharacterBody* body = &walker.controller.body
    cdef double error = HEIGHT_ERROR * body.height
    cdef Contact hit
    if not (find_floor(walker, raised(point, error), 2 * error + STAIR_STEPS * body.step_height + body.radius, &hit)):
        return False
    cdef Support floor = walkable_support(&hit)
    return find_foothold(walker, &floor, point, body.radius, hold)


cdef inline bint is_sweep_clear(Walker* walker, Vec3 start, Vec3 end) noexcept nogil:
    """It goes a skin higher, to clear the crests of uneven ground."""
    cdef const CharacterBody* body = &walker.controller.body
    cdef Vec3 motion = sub(end, start)
    cdef Contact hit
    return not cast_capsule(&walker.mover.filter, raised(start, body.radius + SKIN), max(axis_of(body) - SKIN, 0.0),
                            body.radius + CONTACT_DISTANCE, unit_or(motion, vec3(1, 0, 0)), length(motion), &hit)


cdef inline bint is_plain_going(Walker* walker, const Foothold* a, const Foothold* b) noexcept nogil:
    """Whether one walkable slope joins two near footholds with nothing between, so that no trial is needed."""
    if a.support.kind != ON_FACE or b.support.kind != ON_FACE:
        return False
    cdef Vec3 offset = sub(b.foot, a.foot)
    cdef double first = plane_rise(a.support.normal, offset), second = plane_rise(b.support.normal, offset)
    return (min(first, second) - SKIN <= offset.y <= max(first, second) + SKIN
            and is_sweep_clear(walker, a.foot, b.foot))


cdef inline bint walks_to(Walker* walker, const Foothold* start, Vec3 goal) noexcept nogil:
    """Whether steering straight at the goal gets there, without leaving the ground."""
    cdef const CharacterBody* body = &walker.controller.body
    cdef double stride = TRIAL_STRIDE * body.radius, gap = flat_distance(start.foot, goal), before, run
    cdef int _stride
    put_walker(walker, start)
    for _stride in range(<int>(gap / stride) + 1 + SPARE_STRIDES):
        if gap < ARRIVAL:
            break
        before, run = gap, min(stride, gap)
        move_walker(walker, scaled(flat_direction(body.position, goal), TRIAL_SPEED), run / TRIAL_SPEED)
        gap = flat_distance(body.position, goal)
        if not body.grounded or before - gap < LEAST_PROGRESS * run:
            return False
    return gap < ARRIVAL and fabs(body.position.y - goal.y) < body.radius / 2


cdef inline bint walks_both_ways(Walker* walker, const Foothold* a, const Foothold* b) noexcept nogil:
    if a.foot.y > b.foot.y:  # uphill first, which fails more often
        a, b = b, a
    return is_plain_going(walker, a, b) or walks_to(walker, a, b.foot) and walks_to(walker, b, a.foot)

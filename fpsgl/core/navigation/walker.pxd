# A character that tries the level out, with the real mover, so that the mesh holds only what can be done.

from fpsgl.core.common cimport (Vec3, add, along, box_of_capsule, clamp, dot, fabs, flattened, length, memset, raised,
                                scaled, sqrt, sub, unit_or, vec3)
from fpsgl.core.geometry cimport ClosestPoint, FACE, NO_NODE, Triangle, closest_to_axis, face_normal
from fpsgl.core.space cimport (Contact, KIND_COUNT, STATIC, STATICS, Space, cast_capsule, cast_ray, mesh_point,
                               placed_triangle)
from fpsgl.core.mover cimport (BAND, CONTACT_DISTANCE, CharacterBody, Controller, LEAST_TREAD, Mover, NEGLIGIBLE,
                               ON_FACE, ON_NOSE, SETTLED, SKIN, STEP_TOLERANCE, Support, axis_of, find_support,
                               is_walkable, land, move_controller, place, plane_rise, start_mover, step_top,
                               walkable_support)
from fpsgl.core.navigation.navmesh cimport HEIGHT_ERROR
from fpsgl.core.navigation.planar cimport HALF_ROOT_TWO, flat_direction, flat_distance
from fpsgl.core.navigation.scan cimport StaticScan, narrow_scan, scan_next_part, start_static_scan

cdef enum:
    MAX_PUSHES_OUT = 5
    SPARE_STRIDES = 3  # for sliding round a corner

cdef enum Going:
    IMPASSABLE
    ROUGH_GOING  # perhaps a scramble, which would fail along any other line
    GOOD_GOING

cdef extern from *:
    const double TRIAL_SPEED "3.0"  # m/s
    const double LONG_STRIDE "0.5"  # of the radius
    const double SHORT_STRIDE "0.167"
    const double LEVEL_COSINE "0.9999"
    const double LEAST_PROGRESS "0.1"  # of a stride
    const double ARRIVAL "0.02"  # metres
    const double STAIR_STEPS "2.5"  # on steep stairs the foot rests this many steps above the tread beneath it
    const double WIDEST_GAP "1.5"  # radii, which a foot crosses without sinking far
    const double LOW_STEP "0.8"  # of the step height
    const double LOW_BUMP "0.25"  # of that or the radius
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


cdef inline bint is_obstructed(Walker* walker, Vec3 foot, double lift, double hopeless, Contact* hit) noexcept nogil:
    """Whether the capsule, less its lowest `lift` metres, is nearer to anything than the mover would go.

    It gives the deepest contact, or the first that is `hopeless` metres deep. Unlike an overlap query, it narrows the
    search as it goes, which matters among furniture."""
    cdef const CharacterBody* body = &walker.controller.body
    cdef double axis = axis_of(body) - lift, clear = body.radius + CONTACT_DISTANCE + BAND / 4, least = clear, height
    cdef Vec3 centre = raised(foot, body.radius + lift), normal
    cdef StaticScan scan
    cdef Triangle triangle
    cdef ClosestPoint closest
    start_static_scan(&scan, &walker.mover.filter, box_of_capsule(centre, axis, clear))
    while scan_next_part(&scan):
        placed_triangle(scan.shape, scan.part, mesh_point(scan.shape, centre), &triangle)
        normal = face_normal(&triangle)
        height = -dot(normal, triangle.a)
        if min(height, height + normal.y * axis) >= least or max(height, height + normal.y * axis) <= -least:
            continue
        closest_to_axis(&triangle, normal, vec3(0, 0, 0), axis, &closest)
        if closest.separation < least:
            least, hit.feature = closest.separation, closest.feature
            hit.point, hit.normal, hit.depth = add(centre, closest.point), closest.normal, clear - least
            if hit.depth >= hopeless or least <= 0:
                break
            narrow_scan(&scan, box_of_capsule(centre, axis, least))
    return least < clear


cdef inline bint find_floor(Walker* walker, Vec3 point, double depth, Contact* hit) noexcept nogil:
    return (cast_ray(&walker.mover.filter, point, vec3(0, -1, 0), depth, hit)
            and is_walkable(&walker.controller.body, hit.normal))


cdef inline bint find_tread(Walker* walker, const Contact* hit, Vec3 foot, Contact* tread) noexcept nogil:
    """The floor just before a contact, and no more than a step under it."""
    return find_floor(walker, along(hit.point, flat_direction(hit.point, foot), LEAST_TREAD / 2),
                      walker.controller.body.step_height + STEP_TOLERANCE, tread)


cdef inline bint is_walled(Walker* walker, Vec3 foot, double lift, double hopeless, Contact* hit) noexcept nogil:
    """Whether the capsule meets what it could not rest on by rising up to `lift`."""
    cdef Contact tread
    if not is_obstructed(walker, foot, min(walker.controller.body.step_height, lift), hopeless, hit):
        return False
    return not find_tread(walker, hit, foot, &tread) or is_obstructed(walker, foot, lift, hopeless, hit)


cdef inline bint rests_on(Walker* walker, const Contact* hit, Foothold* hold) noexcept nogil:
    """Whether a contact under the foot holds it, for one who has come from the floor that is `hold`'s support."""
    cdef CharacterBody* body = &walker.controller.body
    cdef Contact tread
    put_walker(walker, hold)
    if hit.point.y > step_top(body, &body.support, hit.point):  # on stairs, it came by the tread before this nose
        if hit.feature == FACE or not find_tread(walker, hit, hold.foot, &tread):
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
    cdef double hopeless = reach / HALF_ROOT_TWO
    cdef Vec3 foot = raised(floor.point, hover)
    cdef Contact hit, roof
    cdef bint blocked
    cdef int pushes
    for pushes in range(MAX_PUSHES_OUT):
        blocked = is_obstructed(walker, foot, 0, 0, &hit)
        hold[0] = Foothold(foot, floor[0])
        if not blocked and not pushes:
            return True
        if not blocked or not is_walled(walker, foot, lift, hopeless, &hit):
            if not cast_capsule(&walker.mover.filter, raised(foot, body.radius + lift * blocked), 0,
                                body.radius + CONTACT_DISTANCE, vec3(0, -1, 0),
                                lift * blocked + body.step_height + SKIN, &hit):
                return False
            hold.foot.y += lift * blocked - hit.distance + BAND / max(hit.normal.y, LEAST_SIDEWAYS)
            if rests_on(walker, &hit, hold) and not (blocked and is_obstructed(walker, hold.foot, 0, 0, &roof)):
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


cdef inline bint is_sweep_clear(Walker* walker, Vec3 start, Vec3 end, double lift) noexcept nogil:
    cdef const CharacterBody* body = &walker.controller.body
    cdef Vec3 motion = sub(end, start)
    cdef Contact hit
    return not cast_capsule(&walker.mover.filter, raised(start, body.radius + lift), axis_of(body),
                            body.radius + CONTACT_DISTANCE, unit_or(motion, vec3(1, 0, 0)), length(motion), &hit)


cdef inline bint is_gentle(const CharacterBody* body, const Support* support) noexcept nogil:
    """Ground that is near the slope limit may well be past it nearby."""
    return support.kind != ON_FACE or 1 - support.normal.y <= (1 - body.slope_cosine) / 4


cdef inline bint is_plain_going(Walker* walker, const Foothold* a, const Foothold* b) noexcept nogil:
    """Whether two near footholds are on one slope or a low step apart, with nothing between: it needs no trial."""
    cdef const CharacterBody* body = &walker.controller.body
    cdef Vec3 offset = sub(b.foot, a.foot)
    cdef double first = plane_rise(a.support.normal, offset), second = plane_rise(b.support.normal, offset)
    if max(a.support.kind, b.support.kind) > ON_NOSE or flat_distance(a.foot, b.foot) > WIDEST_GAP * body.radius:
        return False
    if (is_gentle(body, &a.support) and is_gentle(body, &b.support)
            and max(fabs(offset.y), fabs(b.support.point.y - a.support.point.y)) <= LOW_STEP * body.step_height):
        return is_sweep_clear(walker, a.foot, b.foot, LOW_BUMP * min(body.step_height, body.radius))
    return (a.support.kind == b.support.kind == ON_FACE
            and min(first, second) - SKIN <= offset.y <= max(first, second) + SKIN
            and is_sweep_clear(walker, a.foot, b.foot, SKIN))


cdef inline bint walks_to(Walker* walker, const Foothold* start, Vec3 goal, double radii) noexcept nogil:
    """Whether steering straight at the goal gets there, without leaving the ground."""
    cdef const CharacterBody* body = &walker.controller.body
    cdef double stride = radii * body.radius, gap = flat_distance(start.foot, goal), before, run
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


cdef inline bint walks_both_ways(Walker* walker, const Foothold* a, const Foothold* b, double stride) noexcept nogil:
    if a.foot.y > b.foot.y:  # uphill first, which fails more often
        a, b = b, a
    return walks_to(walker, a, b.foot, stride) and walks_to(walker, b, a.foot, stride)


cdef inline bint is_level(const Foothold* hold) noexcept nogil:
    return hold.support.kind <= ON_NOSE and hold.support.normal.y > LEVEL_COSINE


cdef inline Going going_between(Walker* walker, const Foothold* a, const Foothold* b) noexcept nogil:
    """On uneven ground, a step's height depends on just where it is met. So there, good going has some to spare."""
    cdef CharacterBody* body = &walker.controller.body
    cdef double step_height = body.step_height
    if is_plain_going(walker, a, b):
        return GOOD_GOING
    if is_level(a) and is_level(b):
        return GOOD_GOING if walks_both_ways(walker, a, b, LONG_STRIDE) else IMPASSABLE
    body.step_height *= LOW_STEP
    cdef bint easily = walks_both_ways(walker, a, b, LONG_STRIDE)
    body.step_height = step_height
    return GOOD_GOING if easily else ROUGH_GOING

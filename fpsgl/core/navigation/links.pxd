# Off-mesh links: drops and jumps from the mesh's outline, and ladders. Each is tried with the mover before it is kept.

from fpsgl.core.common cimport (Box, Vec3, add, along, capped, clamp, copysign, dot, flattened, int32_t, length, raised,
                                scaled, sqrt, sub, vec3)
from fpsgl.core.space cimport Contact, Shape, cast_ray, shape_bounds
from fpsgl.core.mover cimport ABOVE, CharacterBody, NEGLIGIBLE, SKIN
from fpsgl.core.navigation.navmesh cimport (DROP_LINK, HEIGHT_ERROR, JUMP_LINK, LADDER_LINK, NO_INDEX, NavData,
                                            NavOptions, NavPoint, add_link, locate, next_edge, tail_point, twin_of)
from fpsgl.core.navigation.planar cimport flat_direction, flat_distance, left_of, orient, point_between
from fpsgl.core.navigation.quadtree cimport mixed_bits
from fpsgl.core.navigation.triangulation cimport SLIVER_WIDTH
from fpsgl.core.navigation.walker cimport (Foothold, LONG_STRIDE, TRIAL_SPEED, Walker, move_walker, put_walker,
                                           settle_on_floor, walks_to)

cdef enum:
    MAX_FLIGHT_TICKS = 120
    MAX_JUMP_TARGETS = 32

cdef extern from *:
    const double LINK_SPACING "4.0"  # radii along the outline
    const double FLIGHT_TICK "0.04"  # seconds
    const double LEDGE_RADII "2.5"  # a ledge is within this of the outline
    const double LADDER_RADII "3.0"  # and a ladder's ends within this of the mesh


cdef inline double take_off_speed(const NavOptions* options) noexcept nogil:
    return sqrt(2 * options.gravity * options.jump_height)


cdef inline Vec3 jump_velocity(const NavOptions* options, Vec3 foot, double rise, Vec3 target,
                               double dt) noexcept nogil:
    """The level velocity that reaches the target as a body that is rising at `rise` comes down to its height."""
    cdef double landing_speed = sqrt(max(rise * rise + 2 * options.gravity * (foot.y - target.y), 0.0))
    cdef double left = (rise + landing_speed) / options.gravity
    return capped(scaled(flattened(sub(target, foot)), 1 / max(left, dt)),
                  options.jump_distance * options.gravity / take_off_speed(options))


cdef inline NavPoint mesh_under_walker(const NavData* nav, const Walker* walker) noexcept nogil:
    cdef double error = HEIGHT_ERROR * nav.capsule.height
    return locate(nav, nav.statics, walker.controller.body.position, nav.capsule.radius / 2, error, error)


cdef inline int try_drop(NavData* nav, Walker* walker, NavPoint start, const Foothold* hold, Vec3 outwards) except -1:
    """The link ends where one who walks straight off lands, so a follower is on the ground before it turns."""
    cdef const CharacterBody* body = &walker.controller.body
    cdef Vec3 velocity = scaled(outwards, TRIAL_SPEED)
    cdef NavPoint end
    cdef bint fell = False
    cdef int _tick
    put_walker(walker, hold)
    for _tick in range(MAX_FLIGHT_TICKS):
        velocity.y = (0 if body.grounded else velocity.y) - nav.options.gravity * FLIGHT_TICK
        move_walker(walker, velocity, FLIGHT_TICK)
        if dot(body.velocity, outwards) < TRIAL_SPEED / 2 or hold.foot.y - body.position.y > nav.options.max_drop:
            return 0
        fell = fell or not body.grounded
        if not fell and flat_distance(hold.foot, body.position) > LEDGE_RADII * body.radius:
            return 0
        if fell and body.grounded and (end := mesh_under_walker(nav, walker)).triangle != NO_INDEX:
            return add_link(nav, DROP_LINK, start, end) if end.position.y < start.position.y - body.step_height else 0
    return 0


cdef inline bint lands_jump(const NavData* nav, Walker* walker, const Foothold* hold, Vec3 target) noexcept nogil:
    cdef const CharacterBody* body = &walker.controller.body
    cdef double rise = take_off_speed(&nav.options), fall = nav.options.gravity * FLIGHT_TICK
    cdef int _tick
    put_walker(walker, hold)
    for _tick in range(MAX_FLIGHT_TICKS):
        move_walker(walker, raised(jump_velocity(&nav.options, body.position, rise, target, FLIGHT_TICK),
                                   rise - fall / 2), FLIGHT_TICK)
        rise = min(rise - fall, 0.0) if body.flags & ABOVE else rise - fall
        if body.grounded or rise < 0 and body.position.y < target.y - body.radius:
            break
    return body.grounded and length(sub(body.position, target)) < body.radius


cdef inline int try_jumps(NavData* nav, Walker* walker, NavPoint start, const Foothold* hold, Vec3 outwards) except -1:
    """Links to the first floor ahead that is as high or higher, and to the first that is lower and beyond a drop."""
    cdef double radius = nav.capsule.radius, step = nav.capsule.step_height
    cdef double spacing = max(radius, nav.options.jump_distance / MAX_JUMP_TARGETS), reach = 2 * radius
    cdef bint wants_lower = True, lower
    cdef NavPoint end
    while reach <= nav.options.jump_distance + 2 * radius:
        for lower in range(1 + (wants_lower and reach > 2 * LEDGE_RADII * radius)):
            end = locate(nav, nav.statics, raised(along(hold.foot, outwards, reach), -step if lower else 0), NEGLIGIBLE,
                         nav.options.max_drop - step if lower else step, 0 if lower else nav.options.jump_height)
            if end.triangle == NO_INDEX or locate(nav, nav.statics, along(end.position, outwards, -radius / 2),
                                                  NEGLIGIBLE, radius, radius).triangle == NO_INDEX:
                continue  # not far enough in to land safely
            if not lower and walks_to(walker, hold, end.position, LONG_STRIDE):
                return 0
            if lands_jump(nav, walker, hold, end.position):
                add_link(nav, JUMP_LINK, start, end)
                if not lower:
                    return 0
                wants_lower = False
        reach += spacing
    return 0


cdef inline int link_outline_point(NavData* nav, Walker* walker, NavPoint start, Vec3 outwards) except -1:
    cdef const CharacterBody* capsule = &nav.capsule
    cdef double reach = LEDGE_RADII * capsule.radius
    cdef Vec3 waist = raised(start.position, capsule.height / 2)
    cdef Foothold hold
    cdef Contact hit
    cdef bint drops = (
        nav.options.max_drop > capsule.step_height and not cast_ray(&walker.mover.filter, waist, outwards, reach, &hit)
        and cast_ray(&walker.mover.filter, along(waist, outwards, reach), vec3(0, -1, 0),
                     capsule.height / 2 + nav.options.max_drop, &hit)
        and hit.point.y < start.position.y - capsule.step_height)
    if (drops or nav.options.jump_height > 0) and settle_on_floor(walker, start.position, &hold):
        start.position = hold.foot
        if drops:
            try_drop(nav, walker, start, &hold, outwards)
        if nav.options.jump_height > 0:
            try_jumps(nav, walker, start, &hold, outwards)
    return 0


cdef inline bint is_sliver(const NavData* nav, int32_t triangle) noexcept nogil:
    """The top of a wall is a row of these, each a radius long, and only some of them need links."""
    cdef const int32_t* twins = nav.statics[triangle].twin
    return twins[0] == twins[1] == twins[2] == NO_INDEX and (
        orient(tail_point(nav, 4 * triangle), tail_point(nav, 4 * triangle + 1), tail_point(nav, 4 * triangle + 2))
        < 4 * SLIVER_WIDTH * nav.capsule.radius * nav.capsule.radius)


cdef inline int link_outline(NavData* nav, Walker* walker) except -1:
    cdef int32_t edge, i, count
    cdef Vec3 a, b
    for edge in range(4 * nav.static_count):
        if edge & 3 == 3 or twin_of(nav, edge) != NO_INDEX:
            continue
        if is_sliver(nav, edge >> 2) and (edge & 3 == 2 or mixed_bits(edge >> 2) % <int>LINK_SPACING):
            continue
        a, b = tail_point(nav, edge), tail_point(nav, next_edge(edge))
        count = <int32_t>(flat_distance(a, b) / (LINK_SPACING * nav.capsule.radius)) + 1
        for i in range(count):
            link_outline_point(nav, walker, NavPoint(point_between(a, b, (i + 0.5) / count), edge >> 2),
                               left_of(flat_direction(b, a)))
    return 0


cdef inline bint climbs(Walker* walker, Vec3 bottom, Vec3 top) noexcept nogil:
    """Straight up, and then across."""
    cdef Foothold hold
    cdef const CharacterBody* body = &walker.controller.body
    if not settle_on_floor(walker, bottom, &hold):
        return False
    put_walker(walker, &hold)
    move_walker(walker, vec3(0, top.y + body.step_height - bottom.y, 0), 1)
    move_walker(walker, flattened(sub(top, body.position)), 1)
    return flat_distance(body.position, top) < body.radius / 2 and body.position.y > top.y - body.radius / 2


cdef inline int link_ladder(NavData* nav, Walker* walker, const Shape* ladder) except -1:
    """From the floor before each face to every floor that the ladder passes or reaches, and back."""
    cdef Box bounds = shape_bounds(ladder)
    cdef double radius = nav.capsule.radius, storey = nav.capsule.height / 2, reach = LADDER_RADII * radius
    cdef double height, last
    cdef Vec3 half = scaled(ladder.basis.y, copysign(ladder.mesh.bounds.high.y, ladder.basis.y.y)), facing, rung
    cdef Vec3 base = sub(ladder.pose.position, half), tip = add(ladder.pose.position, half)
    cdef NavPoint bottom, top
    cdef int side
    for side in range(-1, 2, 2):
        facing = flat_direction(vec3(0, 0, 0), scaled(ladder.basis.z, side))
        bottom = locate(nav, nav.statics, along(base, facing, ladder.mesh.bounds.high.z + radius + 2 * SKIN), radius,
                        storey, storey)
        if bottom.triangle == NO_INDEX or half.y < radius:
            continue
        height = last = bottom.position.y
        while height < bounds.high.y:
            height += storey
            rung = point_between(base, tip, clamp((height - base.y) / (tip.y - base.y), 0, 1))
            top = locate(nav, nav.statics, along(vec3(rung.x, height, rung.z), facing, -reach / 2), reach, storey / 2,
                         storey / 2)
            if (top.triangle != NO_INDEX and last + nav.capsule.step_height < top.position.y <= bounds.high.y + radius
                    and climbs(walker, bottom.position, top.position)):
                add_link(nav, LADDER_LINK, bottom, top)
                add_link(nav, LADDER_LINK, top, bottom)
                last = top.position.y
    return 0

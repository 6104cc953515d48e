# A character gives way to props that a platform drives. The prop meets it where it could retreat to, and after the pass
# it goes as much of that way as the prop took. So it is never overtaken, and once it is cornered the prop stops.

from fpsgl.core.common cimport Vec3, add, along, dot, flattened, int32_t, length, negated, scaled, sub, unit_or, vec3
from fpsgl.core.space cimport MESHES, PROPS, Shape, Space, find_shape
from fpsgl.core.mover cimport (CEILING_COSINE, CharacterBody, Controller, JOSTLED, Mover, NEGLIGIBLE, NUDGE,
                               SQUIRT_RATIO, carried, collide_and_slide, headroom, is_walkable, keep_in_bounds,
                               start_mover, sync_shape, unsettle)
from fpsgl.core.props.constraints cimport Constraint
from fpsgl.core.props.contact_points cimport ContactPoint
from fpsgl.core.props.contacts cimport add_contact, add_immovable
from fpsgl.core.props.island cimport Island, Retreat, append_shape, grow, is_platform
from fpsgl.core.props.manifold cimport deepest_point
from fpsgl.core.props.pushing cimport pass_on_push
from fpsgl.core.props.rigid_body cimport JAM_RECOVERY, RigidBody, top_speed


cdef inline bint find_drive(Island* island) noexcept nogil:
    """After a solve in which characters stood fast: how moving platforms pushed the island, leaving out floors. Returns
    whether a character was in the way."""
    cdef const Constraint* c
    cdef double strongest = 0
    cdef bint is_in_the_way = False
    cdef int32_t i
    for i in range(island.constraint_count):
        c = &island.constraints[i]
        if is_platform(island, c.b) and c.normal.y < CEILING_COSINE:
            island.drive = along(island.drive, c.normal, c.impulse)
            if c.impulse > strongest:
                strongest, island.driver = c.impulse, island.bodies[c.b].source
        is_in_the_way |= c.impulse > 0 and island.bodies[c.b].slippery
    return is_in_the_way and dot(island.drive, island.drive) > 0


cdef inline bint add_retreat(Island* island, Retreat plan) noexcept nogil:
    if not grow(island, <void**>&island.retreats, &island.retreat_capacity, island.retreat_count + 1, sizeof(Retreat)):
        return False
    island.retreats[island.retreat_count] = plan
    island.retreat_count += 1
    return True


cdef inline void collide_rider(Island* island, const RigidBody* prop, Controller* controller) noexcept nogil:
    """A platform can raise a prop only until the head of whoever stands on it meets a roof."""
    cdef const CharacterBody* body = &controller.body
    cdef Vec3 zero = vec3(0, 0, 0)
    cdef double risen = carried(&prop.shape.previous, &prop.shape.pose, body.position).y - body.position.y
    cdef double reach = max(risen, 0.0) + 2 * (top_speed(prop) + island.platform_speed) * island.dt + NUDGE
    cdef Mover mover
    start_mover(&mover, island.space, controller, NULL, NULL)
    mover.filter.kinds = MESHES
    cdef double room = headroom(&mover, reach)
    if room == reach:
        return
    cdef int32_t slot = add_immovable(island, prop, controller.shape.id, zero, zero)
    cdef Constraint* c = NULL
    if add_retreat(island, Retreat(controller, zero, zero, slot)):
        island.bodies[slot].slippery = True
        c = add_contact(island, prop, ContactPoint(zero, vec3(0, -1, 0), max(room - risen, 0.0), slot))
    if c != NULL:  # a stalled platform does not keep it level, so this does
        c.rolling, c.rebound = prop.outer, 0


cdef inline Vec3 way_back(const Island* island, Controller* controller, Vec3 ride, Vec3 motion) noexcept nogil:
    """How far it would get. Platforms are already where the step leaves them, so it tries from the end of its ride,
    and leaves out the driver, which may be past it."""
    cdef Shape* driver = find_shape(island.space, island.driver)
    cdef Controller trial = controller[0]
    cdef Mover mover
    cdef Vec3 start = add(controller.body.position, ride)
    start_mover(&mover, island.space, &trial, NULL, NULL)
    if driver != NULL and driver.id != controller.body.support.shape:
        mover.filter.ignored, mover.filter.ignored_count = &driver.owner, 1
    trial.body.position = start
    collide_and_slide(&mover, motion, MESHES | PROPS)
    return sub(trial.body.position, start)


cdef inline void plan_retreat(Island* island, const RigidBody* prop, Controller* controller, Vec3 ride) noexcept nogil:
    """Widens the gaps of the listed points."""
    cdef ContactPoint* point = &island.points.items[deepest_point(island.points.items, island.points.count)]
    cdef Vec3 away = negated(point.normal)
    cdef int32_t i
    if dot(island.drive, away) <= 0:
        return
    if away.y > 0 and not is_walkable(&controller.body, away):
        away = unit_or(flattened(away), away)
    cdef double travel = max(top_speed(prop), island.platform_speed) * island.dt + NUDGE
    cdef Vec3 way = way_back(island, controller, ride, scaled(away, SQUIRT_RATIO * travel))
    if dot(way, away) < length(way) / SQUIRT_RATIO:
        way = vec3(0, 0, 0)
    add_retreat(island, Retreat(controller, way, ride, point.slot))
    for i in range(island.points.count):
        point = &island.points.items[i]
        point.gap += max(-dot(way, point.normal), 0.0)


cdef inline void retreat(Island* island, const Retreat* plan) noexcept nogil:
    cdef Controller* controller = plan.controller
    cdef const Constraint* c
    cdef double fraction = 0, room
    cdef bint is_cornered = False
    cdef int32_t i
    for i in range(island.constraint_count):
        c = &island.constraints[i]
        if c.b == plan.slot:
            is_cornered |= c.impulse > 0
            if (room := -dot(plan.way, c.normal)) > NEGLIGIBLE:
                fraction = max(fraction, 1 - max(c.gap, 0.0) / room)
    if fraction > 0:
        shift_controller(island.space, controller, way_back(island, controller, plan.ride, scaled(plan.way, fraction)))
    if is_cornered:
        append_shape(island, &island.pinned.cornered, <Shape*>controller)
        pass_on_push(island.space, controller, unit_or(flattened(island.drive), vec3(0, 0, 0)), NUDGE,
                     island.platform_speed + JAM_RECOVERY, island.step_dt)


cdef inline void shift_controller(Space* space, Controller* controller, Vec3 shift) noexcept nogil:
    controller.body.position = add(controller.body.position, shift)
    controller.body.support.point = add(controller.body.support.point, shift)
    keep_in_bounds(&controller.body)
    unsettle(&controller.body, JOSTLED)
    sync_shape(space, controller)

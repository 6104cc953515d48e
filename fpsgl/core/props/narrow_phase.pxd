# Finding all that one prop touches.

from fpsgl.core.common cimport Vec3, along, cross, int32_t, negated, scaled, sub, vec3
from fpsgl.core.space cimport CHARACTERS, MESHES, PROP, Shape, find_shape
from fpsgl.core.mover cimport BAND, CharacterBody, Controller, PLACED, SKIN, axis_of, carried, is_walkable, lower_centre
from fpsgl.core.props.constraints cimport Constraint
from fpsgl.core.props.contact_points cimport CollisionPair, ContactPoint
from fpsgl.core.props.contacts cimport (LEVEL_SOURCE, add_contact, add_immovable, add_manifold, collide_mesh,
                                        collide_prop, collide_round, start_pair)
from fpsgl.core.props.island cimport Island, append_shape, list_nearby
from fpsgl.core.props.jams cimport collide_jam
from fpsgl.core.props.retreat cimport collide_rider, plan_retreat
from fpsgl.core.props.rigid_body cimport PUSH_ACCELERATION, Push, RigidBody, find_jam, slop_of, solver_mass


cdef inline int32_t add_rider(Island* island, const RigidBody* prop, const Controller* controller, Vec3 ride,
                              double yaw_rate) noexcept nogil:
    """It turns with its platform. Taken along a chord of its own, it would seem to close on a prop that rides beside
    it, and make that slip."""
    cdef Vec3 spin = vec3(0, yaw_rate, 0)
    cdef Vec3 orbit = cross(spin, sub(prop.shape.pose.position, controller.body.position))
    cdef Vec3 velocity = along(along(orbit, cross(spin, orbit), island.dt / 2), ride, 1 / island.step_dt)
    return add_immovable(island, prop, controller.shape.id, velocity, spin)


cdef inline void collide_character(Island* island, const RigidBody* prop, Controller* controller) noexcept nogil:
    """A slippery capsule with its skin. Riders are carried after props, so it is taken to be where it will be."""
    cdef const CharacterBody* body = &controller.body
    cdef const Shape* ground = find_shape(island.space, body.support.shape) if body.grounded else NULL
    cdef bint is_on_prop = ground != NULL and ground.kind == PROP
    cdef Vec3 centre = lower_centre(body), ride = vec3(0, 0, 0)
    cdef ContactPoint* point
    cdef double yaw_rate = 0
    cdef int32_t i
    if is_on_prop:  # which may tip into it, or carry it into others
        append_shape(island, &island.pinned.yielding, <Shape*>controller)
    if ground == &prop.shape and (island.platform_speed or prop.state.jam_count):
        collide_rider(island, prop, controller)
    if ground == &prop.shape or not prop.shape.layer & body.mask:
        return
    if is_on_prop:
        ride = scaled(body.carried_velocity, island.step_dt)
    elif ground != NULL and ground.moved and ground.enabled:
        ride = sub(carried(&ground.previous, &ground.pose, centre), centre)
        yaw_rate = ground.angular_velocity.y
    cdef CollisionPair pair = start_pair(island, prop, add_rider(island, prop, controller, ride, yaw_rate))
    collide_round(&pair, prop, along(centre, ride, island.start), axis_of(body), body.radius + SKIN)
    for i in range(island.points.count):
        point = &island.points.items[i]
        if is_on_prop and is_walkable(body, negated(point.normal)):  # it stands on this prop too
            island.points.count = 0
            return
        if point.gap < 0:  # a character may come into the band, and one that was just placed gets out by itself
            point.gap = 0 if body.placement == PLACED else min(point.gap + BAND, 0.0)
    if island.points.count and body.placement != PLACED:
        plan_retreat(island, prop, controller, ride)
    island.bodies[pair.slot].slippery = True
    add_manifold(island, prop, pair.slop)


cdef inline void add_push_motor(Island* island, const RigidBody* prop, const Push* push) noexcept nogil:
    cdef int32_t slot = add_immovable(island, prop, LEVEL_SOURCE - 1 - <int32_t>push.controller,
                                      scaled(push.direction, push.speed), vec3(0, 0, 0))
    cdef Constraint* c = add_contact(island, prop, ContactPoint(push.arm, push.direction, 0, slot))
    if c != NULL:
        c.friction = c.rolling = c.rebound = 0
        c.force_limit = min(push.force, PUSH_ACCELERATION * solver_mass(prop)) * min(push.seconds / island.dt, 1.0)
        c.is_motor = True


cdef inline void find_contacts(Island* island, const RigidBody* prop) noexcept nogil:
    """What cannot give way comes last, so that it has the solver's last word."""
    cdef int32_t i
    for i in range(prop.state.push_count):
        add_push_motor(island, prop, &prop.state.pushes[i])
    for i in range(prop.partner_count):
        collide_prop(island, prop, prop.partners[i])
    list_nearby(island, prop, CHARACTERS)
    for i in range(island.nearby.count):
        collide_character(island, prop, <Controller*>island.nearby.items[i])
    for i in range(prop.state.jam_count):
        collide_jam(island, prop, &prop.state.jams[i])
    list_nearby(island, prop, MESHES)
    for i in range(island.nearby.count):
        if find_jam(prop, island.nearby.items[i].id) == NULL:
            collide_mesh(island, prop, island.nearby.items[i], NULL)
    add_manifold(island, prop, slop_of(prop))

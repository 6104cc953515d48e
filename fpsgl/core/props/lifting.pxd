# Props on a character's head. A jump or standing up cannot wait for the next step, so it lifts them at once, with all
# that lies on them, if there is room and their weight is within its push force. A prop's slack is how far it must rise.

from fpsgl.core.common cimport Vec3, box_of_capsule, box_swept, copysign, fabs, int32_t, into, memset, raised, vec3
from fpsgl.core.space cimport CHARACTER, CHARACTERS, Contact, MESHES, PROP, PROPS, SOLIDS, Shape, Space, shape_bounds
from fpsgl.core.mover cimport (ABOVE, BAND, CharacterBody, Controller, Mover, NEGLIGIBLE, OVERHEAD, SHORTEST_DT, SKIN,
                               headroom, keep_in_bounds, move_until_hit, start_mover, sync_shape)
from fpsgl.core.props.contact_points cimport CollisionPair, ContactPoints
from fpsgl.core.props.contacts cimport collide_round, list_mesh_points, list_prop_points
from fpsgl.core.props.island cimport Island, append_shape, free_island, list_nearby
from fpsgl.core.props.rigid_body cimport NO_SLOT, RigidBody, set_motion, set_reach, slop_of, wake, wake_around

cdef enum:
    MAX_LIFTS = 256  # of one prop by another


cdef inline CollisionPair start_rising(Island* island, const RigidBody* prop, double distance) noexcept nogil:
    island.points.count = 0
    return CollisionPair(&island.points, 0, &prop.shape.basis, vec3(0, 0, 0), 1,
                         into(&prop.shape.basis, vec3(0, distance, 0)), 0, slop_of(prop))


cdef inline double overshoot(const ContactPoints* points, double distance) noexcept nogil:
    """How far past the listed points a rise of the prop would go. It may be a fall."""
    cdef double most = 0, slope
    cdef int32_t i
    for i in range(points.count):
        slope = -points.items[i].normal.y * copysign(1, distance)
        if slope > OVERHEAD:
            most = max(most, fabs(distance) - max(points.items[i].gap, 0.0) / slope)
    return most


cdef inline void plan_lift(Island* island, RigidBody* prop, double distance) noexcept nogil:
    if distance > (NEGLIGIBLE if prop.slot == NO_SLOT else prop.slack + NEGLIGIBLE) and append_shape(
            island, &island.props, &prop.shape):
        island.mass += prop.mass if prop.slot == NO_SLOT else 0
        prop.slot, prop.slack = 0, distance


cdef inline bint has_room_above(Island* island, const RigidBody* prop, const Controller* lifter) noexcept nogil:
    """Props in the way are lifted too."""
    cdef RigidBody swept = prop[0]
    cdef Shape* shape
    cdef CollisionPair pair
    cdef int32_t i
    swept.reach, swept.slack = box_swept(shape_bounds(&prop.shape), vec3(0, prop.slack, 0)), 0
    list_nearby(island, &swept, SOLIDS)
    for i in range(island.nearby.count):
        shape, pair = island.nearby.items[i], start_rising(island, prop, prop.slack)
        if shape.kind == PROP:
            if shape != &prop.shape and prop.shape.layer & (<RigidBody*>shape).state.mask:
                list_prop_points(&pair, prop, <RigidBody*>shape)
                plan_lift(island, <RigidBody*>shape, overshoot(&island.points, prop.slack))
            continue
        if shape.kind != CHARACTER:
            list_mesh_points(&pair, prop, shape, shape.pose)
        elif shape != &lifter.shape and prop.shape.layer & (<Controller*>shape).body.mask:
            collide_round(&pair, prop, shape.pose.position, shape.axis, shape.radius)
        if overshoot(&island.points, prop.slack) > 0:
            return False
    return True


cdef inline bint plan_lifts(Island* island, const Controller* controller, double distance) noexcept nogil:
    cdef const CharacterBody* body = &controller.body
    cdef Vec3 head = raised(body.position, body.height - body.radius)
    cdef RigidBody swept
    cdef RigidBody* prop
    cdef CollisionPair pair
    cdef int32_t i
    swept.reach, swept.slack, swept.state.mask = box_of_capsule(head, distance, body.radius), 0, body.mask
    list_nearby(island, &swept, PROPS)
    for i in range(island.nearby.count):
        prop = <RigidBody*>island.nearby.items[i]
        pair = start_rising(island, prop, -distance)
        collide_round(&pair, prop, head, 0, body.radius + SKIN)
        plan_lift(island, prop, overshoot(&island.points, -distance))
    i = 0
    while i < island.props.count:
        if (i == MAX_LIFTS or island.mass * max(-island.space.gravity.y, 0.0) >= body.push_force
                or not has_room_above(island, <RigidBody*>island.props.items[i], controller)):
            return False
        i += 1
    return i > 0 and not (island.out_of_memory or island.points.out_of_memory)


cdef inline bint lift_props(Space* space, Controller* controller, double distance, double speed) noexcept nogil:
    """Clears this much room over its head, or does nothing. The props go on rising at `speed`."""
    cdef Island island
    cdef Mover mover
    cdef RigidBody* prop
    cdef int32_t i
    if distance <= 0 or not space.touchable & PROPS:
        return False
    start_mover(&mover, space, controller, NULL, NULL)
    mover.filter.kinds = MESHES | CHARACTERS
    if headroom(&mover, distance) < distance:
        return False
    memset(&island, 0, sizeof(Island))
    island.space = space
    cdef bint lifts = plan_lifts(&island, controller, distance + BAND)
    for i in range(island.props.count):
        prop = <RigidBody*>island.props.items[i]
        if lifts and prop.slot != NO_SLOT:
            wake_around(space, &prop.shape)
            prop.shape.pose.position.y += prop.slack
            prop.shape.previous.position.y += prop.slack
            set_motion(prop, raised(prop.shape.velocity, max(speed - prop.shape.velocity.y, 0.0)),
                       prop.shape.angular_velocity)
            set_reach(space, prop, 0)
            wake(space, prop)
        prop.slot = NO_SLOT
    free_island(&island)
    return lifts


cdef inline bint finish_rise(Space* space, Controller* controller, double speed, double dt) noexcept nogil:
    """After a move that a prop cut short. Returns whether it lifted any."""
    cdef CharacterBody* body = &controller.body
    cdef double left = (speed - body.velocity.y) * dt
    cdef Mover mover
    cdef Contact hit
    if body.grounded or not lift_props(space, controller, left, speed):
        return False
    start_mover(&mover, space, controller, NULL, NULL)
    body.velocity.y += move_until_hit(&mover, vec3(0, 1, 0), left, &hit) / max(dt, SHORTEST_DT)
    body.flags &= ~ABOVE
    keep_in_bounds(body)
    sync_shape(space, controller)
    return True

# Finding all that one prop touches, as constraints for the solver.

cdef const double BOUNCE_SPEED = 1  # m/s; a slower hit does not bounce
cdef const double ROLLING_RESISTANCE = 0.03  # of the radius; without it a ball would never stop

cdef enum:
    MAX_PARTS = 1024  # of one mesh at one prop
    LEVEL_SOURCE = -1  # all static meshes are one thing. A shove's source is this less 1, less its walker's id.


cdef int32_t add_immovable(Island* island, const Rigid* prop, int32_t source, Vec3 velocity, Vec3 spin) noexcept nogil:
    """A thing with this velocity at the prop's centre. Returns its slot: out of memory, the level's."""
    if not grow(island, <void**>&island.solids, &island.solid_capacity, island.solid_count + 1, sizeof(Solid)):
        return island.props.count
    cdef Solid* solid = &island.solids[island.solid_count]
    memset(solid, 0, sizeof(Solid))
    solid.centre, solid.source = prop.shape.pose.position, source
    solid.velocity, solid.spin = capped(velocity, MAX_PROP_SPEED), capped(spin, MAX_PROP_SPEED / prop.outer)
    solid.acceleration = cross(solid.spin, solid.velocity)
    island.solid_count += 1
    return island.solid_count - 1


cdef Constraint* add_contact(Island* island, const Rigid* prop, Spot spot) noexcept nogil:
    """NULL when out of memory."""
    cdef double friction = prop.condition.friction, restitution = prop.condition.restitution
    cdef const Rigid* partner
    if spot.slot < island.props.count:
        partner = <Rigid*>island.props.items[spot.slot]
        friction = sqrt(friction * partner.condition.friction)
        restitution = max(restitution, partner.condition.restitution)
    elif island.solids[spot.slot].slippery:
        friction = 0
    island.solids[prop.slot].sunk |= spot.gap < -graze_of(prop)
    if not grow(island, <void**>&island.constraints, &island.constraint_capacity, island.constraint_count + 1,
                sizeof(Constraint)):
        return NULL
    cdef Constraint* c = &island.constraints[island.constraint_count]
    cdef const Solid* other = &island.solids[spot.slot]
    island.constraint_count += 1
    c.a.slot, c.a.arm = prop.slot, scaled(spot.normal, -prop.inner) if is_ball(prop) else spot.arm
    c.b.slot, c.b.arm = spot.slot, add(c.a.arm, sub(prop.shape.pose.position, other.centre))
    c.normal, c.gap, c.friction, c.force_limit = spot.normal, spot.gap, friction, INFINITY
    c.grip = c.brake = vec3(0, 0, 0)
    c.impulse, c.struck, c.is_motor = 0, False, False
    c.rolling = ROLLING_RESISTANCE * prop.shape.radius if friction else 0
    prepare_constraint(c, &island.solids[prop.slot], other)
    cdef double pull = 0 if other.inverse_mass else -dot(island.space.gravity, c.normal), approach
    c.rebound = 0
    if restitution and (approach := -parting_speed(c, &island.solids[prop.slot], other)) > BOUNCE_SPEED:
        c.rebound = restitution * sqrt(max(approach * approach + 2 * pull * max(c.gap, 0.0), 0.0))  # after the gap
    return c


cdef void hold_spots(Island* island, const Rigid* prop, double graze) noexcept nogil:
    """Turns the listed spots into constraints."""
    cdef int32_t i
    if is_ball(prop):
        thin_ball_spots(&island.spots, graze)
    elif island.spots.count <= FEW_SPOTS:
        for i in range(island.spots.count):
            keep_spot(&island.spots, island.spots.items[i], graze)
    else:
        drop_buried_spots(&island.spots, graze)
        keep_loaded_spots(&island.spots, prop, island.solids, graze)
        thin_box_spots(&island.spots, graze)
    for i in range(island.spots.kept_count):
        add_contact(island, prop, island.spots.kept[i])
    island.spots.count = island.spots.kept_count = 0


cdef inline Meeting start_meeting(Island* island, const Rigid* prop, int32_t slot) noexcept nogil:
    cdef const Solid* other = &island.solids[slot]
    cdef Vec3 motion = scaled(sub(prop.shape.velocity, other.velocity), island.dt)
    cdef double margin = CONTACT_MARGIN + prop.swing + prop.slack
    if not is_ball(prop):  # when one corner is stopped the others swing, and may come on at twice the speed
        margin, motion = margin + length(motion) / 2, scaled(motion, 2)
    if not other.inverse_mass:
        motion = along(motion, island.space.gravity, island.dt * island.dt)
    return Meeting(&island.spots, slot, &prop.shape.basis, vec3(0, 0, 0), 1, into(&prop.shape.basis, motion), margin,
                   graze_of(prop))


cdef inline Basis basis_within(const Basis* frame, const Basis* axes) noexcept nogil:
    return Basis(into(frame, axes.x), into(frame, axes.y), into(frame, axes.z))


cdef int list_triangles(const Mesh* mesh, Box box, Part* triangles) noexcept nogil:
    """Opens subtrees breadth first. Once MAX_PARTS are waiting each keeps one child, which samples a very fine mesh
    evenly."""
    cdef Part ring[MAX_PARTS]
    cdef Boxes4 region, boxes
    cdef Part part
    cdef int head = 0, tail = 1, count = 0, lanes
    spread_box(box, &region)
    ring[0] = mesh.root
    while head < tail:
        part = ring[head & (MAX_PARTS - 1)]
        head += 1
        if is_triangle(part):
            triangles[count] = part
            count += 1
            continue
        child_boxes(mesh, part, &boxes)
        lanes = overlapping_lanes(&boxes, &region)
        while lanes and count + tail - head < MAX_PARTS:
            ring[tail & (MAX_PARTS - 1)] = child_part(mesh, part, lowest_lane(lanes))
            lanes &= lanes - 1
            tail += 1
    return count


cdef Pose pose_on_arc(const Shape* platform, double alpha) noexcept nogil:
    """Part way through the step. A platform's origin may be far from its axis, and goes round it, not straight."""
    cdef Pose pose = pose_between(&platform.previous, &platform.pose, alpha)
    cdef Vec3 turn = rotation_vector(turn_between(platform.previous.rotation, platform.pose.rotation))
    pose.position = along(pose.position, cross(turn, sub(platform.pose.position, platform.previous.position)),
                          alpha * (alpha - 1) / 2)
    return pose


cdef void list_mesh_spots(const Meeting* meeting, const Rigid* prop, const Mesh* mesh, Pose pose) noexcept nogil:
    cdef Part parts[MAX_PARTS]
    cdef Triangle triangle
    cdef Basis mesh_axes = basis_of(pose.rotation)
    cdef Basis axes = basis_within(&mesh_axes, &prop.shape.basis)  # the prop's, as the mesh sees them
    cdef Vec3 centre = into(&mesh_axes, sub(prop.shape.pose.position, pose.position))
    cdef Box box = (box_of_capsule(centre, 0, prop.inner) if is_ball(prop)
                    else box_placed(prop.shape.mesh.bounds, &axes, centre))
    cdef int i
    for i in range(list_triangles(mesh, box_grown(box_swept(box, out_of(&axes, meeting.motion)), meeting.margin),
                                  parts)):
        read_triangle(mesh, parts[i], centre, &triangle)
        triangle = Triangle(into(&axes, triangle.a), into(&axes, triangle.b), into(&axes, triangle.c))
        if is_ball(prop):
            ball_meets_triangle(meeting, prop.inner, &triangle)
        else:
            box_meets_triangle(meeting, prop.half, &triangle)


cdef inline Vec3 platform_velocity(const Island* island, const Shape* platform, Vec3 point) noexcept nogil:
    """Its mean over the pass."""
    cdef Pose pose = pose_on_arc(platform, island.start), later = pose_on_arc(platform, island.end)
    return scaled(sub(carried(&pose, &later, point), point), 1 / island.dt)


cdef void meet_mesh(Island* island, const Rigid* prop, const Shape* shape, const Jam* jam) noexcept nogil:
    """The jam is optional."""
    cdef Pose pose = shape.pose
    cdef Vec3 velocity = vec3(0, 0, 0), spin = velocity, lag = jam.lag if jam else velocity
    cdef int32_t slot = island.props.count
    if shape.moved:
        pose = pose_on_arc(shape, island.start)
        velocity = platform_velocity(island, shape, add(prop.shape.pose.position, lag))
        spin = scaled(rotation_vector(turn_between(pose.rotation, pose_on_arc(shape, island.end).rotation)),
                      1 / island.dt)
    if jam:
        pose.position = sub(pose.position, lag)
        velocity = along(velocity, lag_made_up(lag, velocity, island.dt), 1 / island.dt)
    if shape.moved or jam:
        slot = add_immovable(island, prop, shape.id, velocity, spin)
    cdef Meeting meeting = start_meeting(island, prop, slot)
    meeting.margin += prop.outer * min(length(island.solids[slot].spin) * island.dt, 1.0)
    list_mesh_spots(&meeting, prop, shape.mesh, pose)


cdef inline void meet_round(const Meeting* meeting, const Rigid* prop, Vec3 centre, double axis,
                            double radius) noexcept nogil:
    cdef Vec3 start = into(meeting.axes, sub(centre, prop.shape.pose.position))
    cdef Vec3 up = into(meeting.axes, vec3(0, axis, 0))
    if is_ball(prop):
        ball_meets_round(meeting, prop.inner, start, up, radius)
    else:
        box_meets_round(meeting, prop.half, start, up, radius)


cdef inline void list_prop_spots(Meeting* meeting, const Rigid* prop, const Rigid* other) noexcept nogil:
    cdef Vec3 offset = sub(other.shape.pose.position, prop.shape.pose.position)
    cdef Basis axes
    if is_ball(other):
        meet_round(meeting, prop, other.shape.pose.position, 0, other.inner)
    elif is_ball(prop):
        meeting.motion = negated(into(&other.shape.basis, out_of(meeting.axes, meeting.motion)))
        meeting.axes, meeting.origin, meeting.side = &other.shape.basis, offset, -1
        box_meets_round(meeting, other.half, into(meeting.axes, negated(offset)), vec3(0, 0, 0), prop.inner)
    else:
        axes = basis_within(meeting.axes, &other.shape.basis)
        box_meets_box(meeting, prop.half, into(meeting.axes, offset), &axes, other.half)


cdef void meet_prop(Island* island, const Rigid* prop, const Rigid* other) noexcept nogil:
    cdef Meeting meeting = start_meeting(island, prop, other.slot)
    meeting.margin += other.swing + other.slack
    meeting.graze = min(meeting.graze, graze_of(other))
    list_prop_spots(&meeting, prop, other)
    hold_spots(island, prop, meeting.graze)


cdef void meet_character(Island* island, const Rigid* prop, Walker* walker) noexcept nogil:
    """A slippery capsule with its skin. Riders are carried after props, so it is taken to be where it will be."""
    cdef const Body* body = &walker.body
    cdef const Shape* ground = find_shape(island.space, body.support.shape) if body.grounded else NULL
    cdef bint is_on_prop = ground != NULL and ground.kind == PROP
    cdef Vec3 centre = lower_centre(body), ride = vec3(0, 0, 0)
    cdef Spot* spot
    cdef int32_t i
    if is_on_prop:  # which may tip into it, or carry it into others
        append_shape(island, &island.pinned.yielding, <Shape*>walker)
    if ground == &prop.shape and (island.platform_speed or prop.condition.jam_count):
        meet_rider(island, prop, walker)
    if ground == &prop.shape or not prop.shape.layer & body.mask:
        return
    if is_on_prop:
        ride = scaled(body.carried_velocity, island.step_dt)
    elif ground != NULL and ground.moved and ground.enabled:
        ride = sub(carried(&ground.previous, &ground.pose, centre), centre)
    cdef Meeting meeting = start_meeting(island, prop, add_immovable(
        island, prop, walker.shape.id, scaled(ride, 1 / island.step_dt), vec3(0, 0, 0)))
    meet_round(&meeting, prop, along(centre, ride, island.start), axis_of(body), body.radius + SKIN)
    for i in range(island.spots.count):
        spot = &island.spots.items[i]
        if is_on_prop and is_walkable(body, negated(spot.normal)):  # it stands on this prop too
            island.spots.count = 0
            return
        if spot.gap < 0:  # a walker may come into the band, and one that was just placed gets out by itself
            spot.gap = 0 if body.placement == PLACED else min(spot.gap + BAND, 0.0)
    if island.spots.count and body.placement != PLACED:
        plan_retreat(island, prop, walker, ride)
    island.solids[meeting.slot].slippery = True
    hold_spots(island, prop, meeting.graze)


cdef void meet_shove(Island* island, const Rigid* prop, const Shove* shove) noexcept nogil:
    cdef int32_t slot = add_immovable(island, prop, LEVEL_SOURCE - 1 - <int32_t>shove.walker,
                                      scaled(shove.direction, shove.speed), vec3(0, 0, 0))
    cdef Constraint* c = add_contact(island, prop, Spot(shove.arm, shove.direction, 0, slot))
    if c != NULL:
        c.friction = c.rolling = c.rebound = 0
        c.force_limit = min(shove.force, SHOVE_ACCELERATION * solver_mass(prop)) * min(shove.seconds / island.dt, 1.0)
        c.is_motor = True


cdef void meet_everything(Island* island, const Rigid* prop) noexcept nogil:
    """What cannot give way comes last, so that it has the solver's last word."""
    cdef int32_t i
    for i in range(prop.condition.shove_count):
        meet_shove(island, prop, &prop.condition.shoves[i])
    for i in range(prop.partner_count):
        meet_prop(island, prop, prop.partners[i])
    list_nearby(island, prop, CHARACTERS)
    for i in range(island.nearby.count):
        meet_character(island, prop, <Walker*>island.nearby.items[i])
    for i in range(prop.condition.jam_count):
        meet_jam(island, prop, &prop.condition.jams[i])
    list_nearby(island, prop, MESHES)
    for i in range(island.nearby.count):
        if find_jam(prop, island.nearby.items[i].id) == NULL:
            meet_mesh(island, prop, island.nearby.items[i], NULL)
    hold_spots(island, prop, graze_of(prop))

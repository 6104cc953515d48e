# One pass over an island: find its contacts, solve them, and move its props.

include "mass_scaling.pxi"
include "jams.pxi"
include "retreat.pxi"
include "lifting.pxi"

cdef const double SAME_LOAD_COSINE = 0.9
cdef const double REUSE_LEEWAY = 0.25  # of the graze
cdef const double LARGEST_LOAD = 1e18  # newtons
cdef const double CORE = 0.25  # of a prop's inner radius: the sphere that nothing can force through the level
cdef const double REST_SPEED = 0.1  # m/s, of any part of a prop
cdef const double ROCKING_DAMPING = 4  # a second, below that speed; a box on two close points would rock for minutes

cdef enum:
    MAX_SOLVES = 6  # of one pass
    MAX_ROUNDS = 24  # in a substep, where a platform or a character bears on the island,
    ROUND_BUDGET = 128  # and times the number of its props


cdef inline void add_load(Constraint* c, const Rigid* prop, const Load* load, double h) noexcept nogil:
    """A force that was found in a much shorter substep may have been a blow, and is not kept up."""
    cdef Vec3 impulse = scaled(load.force, min(h, 2 * prop.condition.load_time))
    cdef double pressure = dot(impulse, c.normal)
    if pressure > 0:
        c.impulse, c.grip = c.impulse + pressure, add(c.grip, along(impulse, c.normal, -pressure))


cdef void recall_loads(Island* island, const Rigid* prop, int32_t first, double h) noexcept nogil:
    """Each old force goes to the nearest like contact, so their total lasts however contacts come and go."""
    cdef const Load* load
    cdef Constraint* c
    cdef Constraint* nearest
    cdef double distance, least
    cdef int32_t i, j
    for i in range(prop.condition.load_count):
        load, nearest, least = &prop.loads[i], NULL, INFINITY
        for j in range(first, island.constraint_count if dot(load.force, load.normal) > 0 else first):
            c = &island.constraints[j]
            distance = dot(sub(c.a.arm, load.arm), sub(c.a.arm, load.arm))
            if (distance < least and island.solids[c.b.slot].source == load.source
                    and dot(c.normal, load.normal) > SAME_LOAD_COSINE):
                nearest, least = c, distance
        if nearest != NULL:
            add_load(nearest, prop, load, h)


cdef bint reuse_loads(Island* island, Rigid* prop, double h) noexcept nogil:
    """Takes the last contacts for the present ones, if next to nothing has moved since they were found."""
    cdef const Load* load
    cdef const Rigid* other
    cdef Constraint* c
    cdef double speed = 0
    cdef int32_t i, j
    for j in range(prop.partner_count):
        speed = max(speed, top_speed(prop.partners[j]), prop.partners[j].condition.pace)
    prop.condition.leeway -= (speed + max(top_speed(prop), prop.condition.pace)) * island.dt
    if prop.condition.leeway <= 0 or prop.condition.jam_count:
        return False
    list_nearby(island, prop, CHARACTERS)
    if island.nearby.count:
        return False
    for i in range(prop.condition.load_count):
        load, other = &prop.loads[i], NULL
        for j in range(prop.partner_count):
            if prop.partners[j].shape.id == load.source:
                other = prop.partners[j]
        if other != NULL or load.source == LEVEL_SOURCE:
            c = add_contact(island, prop, Spot(load.arm, load.normal, load.gap,
                                               other.slot if other else island.props.count))
            if c != NULL:
                add_load(c, prop, load, h)
    return True


cdef void list_contacts(Island* island, Rigid* prop, double h) noexcept nogil:
    cdef int32_t first = island.constraint_count, solids = island.solid_count
    if not reuse_loads(island, prop, h):
        meet_everything(island, prop)
        recall_loads(island, prop, first, h)
        prop.condition.leeway = REUSE_LEEWAY * graze_of(prop) if island.solid_count == solids else 0


cdef void keep_loads(Island* island, double h) noexcept nogil:
    """A prop that a character or a moving platform bears on is not at rest, for nothing would wake it. A platform's
    blow is not kept up."""
    cdef const Constraint* c
    cdef Rigid* prop
    cdef double largest = min(BLOW_RATIO * jam_force(island), LARGEST_LOAD) if island.platform_speed else LARGEST_LOAD
    cdef int32_t i
    for i in range(island.props.count):
        prop = <Rigid*>island.props.items[i]
        prop.condition.load_count, prop.condition.load_time = 0, h
    for i in range(island.constraint_count):
        c = &island.constraints[i]
        prop = <Rigid*>island.props.items[c.a.slot]
        island.solids[c.a.slot].touched = island.solids[c.b.slot].touched = True
        if c.impulse > 0 and c.b.slot > island.props.count:
            prop.condition.rest_time = 0
        if grow(island, <void**>&prop.loads, &prop.load_capacity, prop.condition.load_count + 1, sizeof(Load)):
            prop.loads[prop.condition.load_count] = Load(
                c.a.arm, c.normal, capped(scaled(along(c.grip, c.normal, c.impulse), 1 / h), largest), c.gap,
                island.solids[c.b.slot].source)
            prop.condition.load_count += 1


cdef void stop_core(const Space* space, const Rigid* prop, Solid* solid) noexcept nogil:
    """Contacts are soft and can be overpowered. This cannot."""
    cdef Scope scope = Scope(space, prop.condition.mask, STATICS, NULL, 0, NULL, NULL, NULL)
    cdef double distance = length(solid.shift), radius = CORE * prop.inner
    cdef Contact hit, surface
    if not cast_capsule(&scope, solid.centre, 0, radius, unit_or(solid.shift, solid.shift), distance, &hit):
        return
    if not deepest_overlap(&scope, solid.centre, 0, TOUCHING_AXIS, &surface):  # on it, it has no side to keep to
        solid.shift = along(capped(solid.shift, hit.distance), hit.normal, OVERLAP_TOLERANCE)
        solid.velocity = along(solid.velocity, hit.normal, max(-dot(solid.velocity, hit.normal), 0.0))


cdef void note_rest(Rigid* prop, const Solid* solid, double dt) noexcept nogil:
    """Rest is staying within a graze of one pose, so a faint rocking counts. What touches nothing must be still."""
    cdef Condition* condition = &prop.condition
    if condition.rest_time == 0:
        condition.drift = condition.twist = vec3(0, 0, 0)
    condition.drift, condition.twist = add(condition.drift, solid.shift), add(condition.twist, solid.turn)
    if (length(condition.drift) + length(condition.twist) * prop.outer > (graze_of(prop) if solid.touched else 0)
            or top_speed(prop) > REST_SPEED or condition.jam_count):
        condition.rest_time = 0
    else:
        condition.rest_time += dt


cdef void move_prop(Island* island, Rigid* prop, Solid* solid) noexcept nogil:
    cdef Shape* shape = &prop.shape
    cdef Vec3 edge = scaled(vec3(2, 2, 2), MAX_COORDINATE)
    solid.turn = capped(solid.turn, MAX_PROP_SPEED / prop.outer * island.dt)
    solid.shift = capped(solid.shift, MAX_PROP_SPEED * island.dt)
    if solid.sunk or length(solid.shift) > prop.inner / 2:
        stop_core(island.space, prop, solid)
    cdef Vec3 position = add(solid.centre, solid.shift)
    cdef Vec3 excess = way_into_box(edge, position)
    if dot(excess, excess):  # the edge of the world
        position = add(position, excess)
        solid.velocity = solid.spin = solid.shift = solid.turn = vec3(0, 0, 0)
    set_pose(shape, Pose(position, quat_normalised(quat_product(
        quat_about(unit_or(solid.turn, solid.turn), length(solid.turn) / RADIANS_PER_DEGREE), shape.pose.rotation))))
    set_motion(prop, solid.velocity, solid.spin)
    shape.moved = True
    prop.condition.pace = (length(solid.shift) + length(solid.turn) * prop.outer) / island.dt
    note_rest(prop, solid, island.dt)
    if solid.touched and top_speed(prop) < REST_SPEED and not is_ball(prop) and not meets_movers(island):
        shape.spin = scaled(shape.spin, 1 - ROCKING_DAMPING * island.dt)
    spend_shoves(&prop.condition, island.dt)


cdef inline Solid solid_of(const Rigid* prop, Vec3 gravity) noexcept nogil:
    """Added mass has no weight."""
    cdef Vec3 zero = vec3(0, 0, 0)
    cdef double share = prop.mass / solver_mass(prop)
    cdef Basis response = turning_response(prop)
    return Solid(prop.shape.velocity, prop.shape.spin, zero, zero, 1 / solver_mass(prop),
                 Basis(scaled(response.x, share), scaled(response.y, share), scaled(response.z, share)),
                 scaled(gravity, share), prop.shape.pose.position, zero, zero, prop.shape.id, False, False, False)


cdef bint solve_pass(Island* island, double h) noexcept nogil:
    """Moves no prop, so it can be done again. False when out of memory."""
    cdef int32_t i, count = island.props.count
    cdef Solid* solid
    if not grow(island, <void**>&island.solids, &island.solid_capacity, count + 1, sizeof(Solid)):
        return False
    for i in range(count):
        island.solids[i] = solid_of(<Rigid*>island.props.items[i], island.space.gravity)
    island.solid_count, island.constraint_count, island.retreat_count = count, 0, 0
    add_immovable(island, <Rigid*>island.props.items[0], LEVEL_SOURCE, vec3(0, 0, 0), vec3(0, 0, 0))
    for i in range(count):
        list_contacts(island, <Rigid*>island.props.items[i], h)
    island.out_of_memory |= island.spots.out_of_memory
    if island.out_of_memory:
        return False
    for i in range(count, island.solid_count):  # a platform's velocity is its mean, which it has half way through
        solid = &island.solids[i]
        solid.velocity = along(solid.velocity, solid.acceleration, -(island.dt + h) / 2)
    solve_substeps(island.solids, island.solid_count, island.constraints, island.constraint_count, h,
                   min(ROUND_BUDGET // count, <int>MAX_ROUNDS) if meets_movers(island) else 1)
    return True


cdef bint is_overpowered(const Island* island, double h) noexcept nogil:
    """Whether the solve left a prop pressed into something, or on its way in."""
    cdef double closing
    cdef const Constraint* c
    cdef int32_t i
    for i in range(island.constraint_count):
        c = &island.constraints[i]
        closing = max(-parting_speed(c, &island.solids[c.a.slot], &island.solids[c.b.slot]), 0.0)
        if c.force_limit == INFINITY and c.gap - closing * h < -graze_of(<Rigid*>island.props.items[c.a.slot]):
            return True
    return False


cdef void run_pass(Island* island) noexcept nogil:
    cdef double h = island.dt / SUBSTEPS
    cdef Rigid* prop
    cdef bint failed, has_new_jam
    cdef int32_t i
    cdef int solves
    island.drive, island.driver = vec3(0, 0, 0), NO_SHAPE
    for i in range(island.props.count):
        prop = <Rigid*>island.props.items[i]
        prop.slack = max(prop.slack, island.platform_speed * island.dt)
        drop_lost_jams(island.space, prop)
        if prop.is_struck and not island.platform_speed:  # a blow meets its true mass
            prop.condition.added_mass = 0
    for solves in range(1, MAX_SOLVES + 1):
        if not solve_pass(island, h):
            return
        if solves == MAX_SOLVES or not meets_movers(island):
            break
        if solves == 1 and find_drive(island):
            continue
        failed = is_overpowered(island, h)
        has_new_jam = start_jams(island, h, failed)
        if not (failed and match_heaviest(island) or has_new_jam):
            break
    keep_loads(island, h)
    scale_masses(island, h)
    if meets_movers(island):
        update_jams(island)
    bounce(island.solids, island.constraints, island.constraint_count)
    for i in range(island.props.count):
        move_prop(island, <Rigid*>island.props.items[i], &island.solids[i])
    for i in range(island.retreat_count):
        retreat(island, &island.retreats[i])

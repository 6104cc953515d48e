# One pass over an island: find its contacts, solve them, and move its props.

from fpsgl.core.common cimport (Basis, INFINITY, Pose, Quat, RADIANS_PER_DEGREE, Vec3, add, along, capped, dot, fabs,
                                int32_t, length, quat, quat_about, quat_normalised, quat_product, scaled, sqrt, sub,
                                unit_or, vec3)
from fpsgl.core.geometry cimport TOUCHING_AXIS
from fpsgl.core.space cimport (CHARACTERS, Contact, MAX_COORDINATE, NO_SHAPE, QueryFilter, STATICS, Shape, Space,
                               cast_capsule, deepest_overlap, set_pose)
from fpsgl.core.mover cimport OVERLAP_TOLERANCE
from fpsgl.core.props.bundles cimport add_to_solver
from fpsgl.core.props.buoyancy cimport float_prop
from fpsgl.core.props.constraints cimport Constraint, SolverBody, bounce, separating_speed
from fpsgl.core.props.contact_points cimport ContactPoint
from fpsgl.core.props.contacts cimport LEVEL_SOURCE, add_contact, add_immovable
from fpsgl.core.props.island cimport Island, grow, list_nearby, meets_movers
from fpsgl.core.props.jams cimport BLOW_RATIO, drop_lost_jams, jam_force, start_jams, update_jams
from fpsgl.core.props.mass_scaling cimport match_heaviest, scale_masses
from fpsgl.core.props.narrow_phase cimport find_contacts
from fpsgl.core.props.pushing cimport spend_pushes
from fpsgl.core.props.retreat cimport find_drive, retreat
from fpsgl.core.props.rigid_body cimport (BodyState, CachedContact, MAX_PROP_SPEED, RigidBody, inverse_inertia_of,
                                          is_sphere, set_motion, slop_of, solver_mass, top_speed)
from fpsgl.core.props.round_collision cimport way_into_box
from fpsgl.core.props.solver cimport SUBSTEPS, run_solver

cdef extern from *:
    const double SAME_CONTACT_COSINE "0.9"
    const double REUSE_LEEWAY "0.25"  # of the slop
    const double LARGEST_LOAD "1e18"  # newtons
    const double CORE "0.25"  # of a prop's inner radius: the sphere that nothing can force through the level
    const double SMALL_TURN "0.05"  # radians; up to here a short series gives the tangent to the last digit or so
    const double REST_SPEED "0.1"  # m/s, of any part of a prop
    const double ROCKING_DAMPING "4.0"  # a second, below that speed; a box on two close points would rock for minutes

cdef enum:
    MAX_SOLVES = 6  # of one pass
    MAX_ITERATIONS = 24  # in a substep, where a platform or a character bears on the island,
    ITERATION_BUDGET = 128  # and times the number of its props


cdef inline void warm_start_contact(Constraint* c, const RigidBody* prop, const CachedContact* load,
                                    double h) noexcept nogil:
    """A force that was found in a much shorter substep may have been a blow, and is not kept up."""
    cdef Vec3 impulse = scaled(load.force, min(h, 2 * prop.state.cached_dt))
    cdef double pressure = dot(impulse, c.normal)
    if pressure > 0:
        c.impulse, c.friction_impulse = c.impulse + pressure, add(c.friction_impulse,
                                                                  along(impulse, c.normal, -pressure))


cdef inline void warm_start(Island* island, const RigidBody* prop, int32_t first, double h) noexcept nogil:
    """Each old force goes to the nearest like contact, so their total lasts however contacts come and go."""
    cdef const CachedContact* load
    cdef Constraint* c
    cdef Constraint* nearest
    cdef double distance, least
    cdef int32_t i, j
    for i in range(prop.state.cached_count):
        load, nearest, least = &prop.cached[i], NULL, INFINITY
        for j in range(first, island.constraint_count if dot(load.force, load.normal) > 0 else first):
            c = &island.constraints[j]
            if island.bodies[c.b].source != load.source:
                continue
            distance = dot(sub(c.arm_a, load.arm), sub(c.arm_a, load.arm))
            if (distance < least) & (dot(c.normal, load.normal) > SAME_CONTACT_COSINE):
                nearest, least = c, distance
        if nearest != NULL:
            warm_start_contact(nearest, prop, load, h)


cdef inline bint reuse_contacts(Island* island, RigidBody* prop, double h) noexcept nogil:
    """Takes the last contacts for the present ones, if next to nothing has moved since they were found."""
    cdef const CachedContact* load
    cdef const RigidBody* other
    cdef Constraint* c
    cdef double speed = 0
    cdef int32_t i, j
    for j in range(prop.partner_count):
        speed = max(speed, prop.partners[j].speed)
    prop.state.leeway -= (speed + prop.speed) * island.dt
    if prop.state.leeway <= 0 or prop.state.jam_count:
        return False
    list_nearby(island, prop, CHARACTERS)
    if island.nearby.count:
        return False
    for i in range(prop.state.cached_count):
        load, other = &prop.cached[i], NULL
        for j in range(prop.partner_count):
            if prop.partners[j].shape.id == load.source:
                other = prop.partners[j]
        if other != NULL or load.source == LEVEL_SOURCE:
            c = add_contact(island, prop,
                            ContactPoint(load.arm, load.normal, load.gap, other.slot if other else island.props.count))
            if c != NULL:
                warm_start_contact(c, prop, load, h)
    return True


cdef inline void list_contacts(Island* island, RigidBody* prop, double h) noexcept nogil:
    cdef int32_t first = island.constraint_count, bodies = island.body_count
    if not reuse_contacts(island, prop, h):
        find_contacts(island, prop)
        warm_start(island, prop, first, h)
        prop.state.leeway = REUSE_LEEWAY * slop_of(prop) if island.body_count == bodies else 0


cdef inline void cache_contacts(Island* island, double h) noexcept nogil:
    """A prop that a character or a moving platform bears on is not at rest, for nothing would wake it. A platform's
    blow is not kept up."""
    cdef const Constraint* c
    cdef RigidBody* prop
    cdef double largest = min(BLOW_RATIO * jam_force(island), LARGEST_LOAD) if island.platform_speed else LARGEST_LOAD
    cdef double rate = 1 / h
    cdef Vec3 force
    cdef int32_t i
    for i in range(island.props.count):
        prop = <RigidBody*>island.props.items[i]
        prop.state.cached_count, prop.state.cached_dt = 0, h
    for i in range(island.constraint_count):
        c = &island.constraints[i]
        prop = <RigidBody*>island.props.items[c.a]
        island.bodies[c.a].touched = island.bodies[c.b].touched = True
        if c.impulse > 0 and c.b > island.props.count:
            prop.state.rest_time = 0
        if grow(island, <void**>&prop.cached, &prop.cached_capacity, prop.state.cached_count + 1,
                sizeof(CachedContact)):
            force = scaled(along(c.friction_impulse, c.normal, c.impulse), rate)
            if c.impulse * (1 + c.friction) * rate > largest:
                force = capped(force, largest)
            prop.cached[prop.state.cached_count] = CachedContact(c.arm_a, c.normal, force, c.gap,
                                                                 island.bodies[c.b].source)
            prop.state.cached_count += 1


cdef inline void stop_core(const Space* space, const RigidBody* prop, SolverBody* body) noexcept nogil:
    """Contacts are soft and can be overpowered. This cannot."""
    cdef QueryFilter filter = QueryFilter(space, prop.state.mask, STATICS, NULL, 0, NULL, NULL, NULL)
    cdef double distance = length(body.shift), radius = CORE * prop.inner
    cdef Contact hit, surface
    if not cast_capsule(&filter, body.centre, 0, radius, unit_or(body.shift, body.shift), distance, &hit):
        return
    if not deepest_overlap(&filter, body.centre, 0, TOUCHING_AXIS, &surface):  # on it, it has no side to keep to
        body.shift = along(capped(body.shift, hit.distance), hit.normal, OVERLAP_TOLERANCE)
        body.velocity = along(body.velocity, hit.normal, max(-dot(body.velocity, hit.normal), 0.0))


cdef inline void update_sleep_timer(RigidBody* prop, const SolverBody* body, bint is_slow, double dt) noexcept nogil:
    """Rest is staying within a slop of one pose, so a faint rocking counts. What touches nothing must be still."""
    cdef BodyState* state = &prop.state
    if state.rest_time == 0:
        state.drift = state.twist = vec3(0, 0, 0)
    state.drift, state.twist = add(state.drift, body.shift), add(state.twist, body.turn)
    if (not is_slow or state.jam_count
            or length(state.drift) + length(state.twist) * prop.outer > (slop_of(prop) if body.touched else 0)):
        state.rest_time = 0
    else:
        state.rest_time += dt


cdef inline Quat integrated(Quat rotation, Vec3 turn) noexcept nogil:
    """By a rotation vector. Before it is normalised, the turn by an angle a is (tan(a / 2) axis, 1)."""
    cdef double q = dot(turn, turn)
    if q > SMALL_TURN * SMALL_TURN:
        return quat_normalised(quat_product(quat_about(scaled(turn, 1 / sqrt(q)), sqrt(q) / RADIANS_PER_DEGREE),
                                            rotation))
    turn = scaled(turn, 0.5 + q * (1.0 / 24 + q * (1.0 / 240 + q * (17.0 / 40320))))
    return quat_normalised(quat_product(quat(turn.x, turn.y, turn.z, 1), rotation))


cdef inline void move_prop(Island* island, RigidBody* prop, SolverBody* body) noexcept nogil:
    cdef Shape* shape = &prop.shape
    cdef Vec3 edge = scaled(vec3(2, 2, 2), MAX_COORDINATE)
    body.turn = capped(body.turn, MAX_PROP_SPEED / prop.outer * island.dt)
    body.shift = capped(body.shift, MAX_PROP_SPEED * island.dt)
    if body.sunk or 4 * dot(body.shift, body.shift) > prop.inner * prop.inner:
        stop_core(island.space, prop, body)
    cdef Vec3 position = add(body.centre, body.shift)
    if max(fabs(position.x), fabs(position.y), fabs(position.z)) > edge.x:  # the edge of the world
        position = add(position, way_into_box(edge, position))
        body.velocity = body.angular_velocity = body.shift = body.turn = vec3(0, 0, 0)
    set_pose(shape, Pose(position, integrated(shape.pose.rotation, body.turn)))
    set_motion(prop, body.velocity, body.angular_velocity)
    shape.moved = True
    prop.state.pace = (length(body.shift) + length(body.turn) * prop.outer) / island.dt
    cdef bint is_slow = top_speed(prop) < REST_SPEED
    update_sleep_timer(prop, body, is_slow, island.dt)
    if body.touched and is_slow and not is_sphere(prop) and not meets_movers(island):
        shape.angular_velocity = scaled(shape.angular_velocity, 1 - ROCKING_DAMPING * island.dt)
    spend_pushes(&prop.state, island.dt)


cdef inline SolverBody solver_body_of(const RigidBody* prop, Vec3 gravity) noexcept nogil:
    """Added mass has no weight."""
    cdef Vec3 zero = vec3(0, 0, 0)
    cdef double fraction = prop.mass / solver_mass(prop)
    cdef Basis response = inverse_inertia_of(prop)
    return SolverBody(prop.shape.velocity, prop.shape.angular_velocity, zero, zero, 1 / solver_mass(prop),
                      Basis(scaled(response.x, fraction), scaled(response.y, fraction), scaled(response.z, fraction)),
                      scaled(gravity, fraction), prop.shape.pose.position, prop.shape.id, False, False, False)


cdef inline bint list_constraints(Island* island, double h) noexcept nogil:
    """Moves no prop, so it can be done again. False when out of memory."""
    cdef int32_t i, count = island.props.count
    cdef RigidBody* prop
    cdef SolverBody* body
    if not grow(island, <void**>&island.bodies, &island.body_capacity, count + 1, sizeof(SolverBody)):
        return False
    for i in range(count):
        prop = <RigidBody*>island.props.items[i]
        prop.speed, island.bodies[i] = max(top_speed(prop), prop.state.pace), solver_body_of(prop, island.space.gravity)
        if island.space.water_count:
            float_prop(island.space, prop, &island.bodies[i], island.dt)
    island.body_count, island.constraint_count, island.retreat_count = count, 0, 0
    add_immovable(island, <RigidBody*>island.props.items[0], LEVEL_SOURCE, vec3(0, 0, 0), vec3(0, 0, 0))
    for i in range(count):
        list_contacts(island, <RigidBody*>island.props.items[i], h)
    island.out_of_memory |= island.points.out_of_memory
    if island.out_of_memory:
        return False
    for i in range(count, island.body_count):  # a platform's velocity is its mean, which it has half way through
        body = &island.bodies[i]
        body.velocity = along(body.velocity, body.acceleration, -(island.dt + h) / 2)
    return True


cdef inline bint submit_island(Island* island) noexcept nogil:
    if not add_to_solver(&island.solver, island.bodies, island.props.count, island.body_count, island.constraints,
                         island.constraint_count):
        island.out_of_memory = True
    return not island.out_of_memory


cdef inline bint is_overpowered(const Island* island, double h) noexcept nogil:
    """Whether the solve left a prop pressed into something, or on its way in."""
    cdef double closing
    cdef const Constraint* c
    cdef int32_t i
    for i in range(island.constraint_count):
        c = &island.constraints[i]
        closing = max(-separating_speed(c, &island.bodies[c.a], &island.bodies[c.b]), 0.0)
        if c.force_limit == INFINITY and c.gap - closing * h < -slop_of(<RigidBody*>island.props.items[c.a]):
            return True
    return False


cdef inline bint start_pass(Island* island) noexcept nogil:
    """False when out of memory."""
    cdef RigidBody* prop
    cdef int32_t i
    island.drive, island.driver = vec3(0, 0, 0), NO_SHAPE
    for i in range(island.props.count):
        prop = <RigidBody*>island.props.items[i]
        prop.slack = max(prop.slack, island.platform_speed * island.dt)
        drop_lost_jams(island.space, prop)
        if prop.is_struck and not island.platform_speed:  # a blow meets its true mass
            prop.state.added_mass = 0
    return list_constraints(island, island.dt / SUBSTEPS)


cdef inline bint solve_pass(Island* island) noexcept nogil:
    """Where platforms or characters bear on the island, a solve may show that it must be set up anew. False when out
    of memory."""
    cdef double h = island.dt / SUBSTEPS
    cdef bint failed, has_new_jam
    cdef int solves
    for solves in range(1, MAX_SOLVES + 1):
        if solves > 1 and not list_constraints(island, h) or not submit_island(island):
            return False
        run_solver(&island.solver, h,
                   min(ITERATION_BUDGET // island.props.count, <int>MAX_ITERATIONS) if meets_movers(island) else 1)
        if solves == MAX_SOLVES or not meets_movers(island):
            break
        if solves == 1 and find_drive(island):
            continue
        failed = is_overpowered(island, h)
        has_new_jam = start_jams(island, h, failed)
        if not (failed and match_heaviest(island) or has_new_jam):
            break
    return True


cdef inline void end_pass(Island* island) noexcept nogil:
    cdef double h = island.dt / SUBSTEPS
    cdef int32_t i
    cache_contacts(island, h)
    scale_masses(island, h)
    if meets_movers(island):
        update_jams(island)
    bounce(island.bodies, island.constraints, island.constraint_count)
    for i in range(island.props.count):
        move_prop(island, <RigidBody*>island.props.items[i], &island.bodies[i])
    for i in range(island.retreat_count):
        retreat(island, &island.retreats[i])

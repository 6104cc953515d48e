# Contacts with meshes and other props, as constraints for the solver.

from fpsgl.core.common cimport (Basis, Box, INFINITY, Pose, Vec3, add, along, basis_of, box_grown, box_of_capsule,
                                box_placed, box_scaled, box_swept, capped, cross, dot, int32_t, into, length,
                                lowest_bit, memset, negated, out_of, pose_between, rotation_vector, scaled, sqrt, sub,
                                turn_between, vec3)
from fpsgl.core.geometry cimport (Boxes4, BvhRef, Mesh, Triangle, child_boxes, child_part, is_triangle,
                                  overlapping_lanes, read_triangle, spread_box)
from fpsgl.core.space cimport Shape, scale_triangle
from fpsgl.core.mover cimport carried
from fpsgl.core.props.box_collision cimport collide_box_triangle, collide_boxes
from fpsgl.core.props.constraints cimport Constraint, SolverBody, separating_speed
from fpsgl.core.props.contact_points cimport CollisionPair, ContactPoint
from fpsgl.core.props.island cimport Island, grow
from fpsgl.core.props.manifold cimport (FEW_POINTS, drop_buried_points, keep_cached_points, keep_point, thin_box_points,
                                        thin_sphere_points)
from fpsgl.core.props.rigid_body cimport CONTACT_MARGIN, Jam, MAX_PROP_SPEED, RigidBody, is_sphere, lag_made_up, slop_of
from fpsgl.core.props.round_collision cimport collide_box_capsule, collide_sphere_capsule, collide_sphere_triangle

cdef extern from *:
    const double BOUNCE_SPEED "1.0"  # m/s; a slower hit does not bounce
    const double ROLLING_RESISTANCE "0.03"  # of the radius; without it a ball would never stop

cdef enum:
    MAX_PARTS = 1024  # of one mesh at one prop
    LEVEL_SOURCE = -1  # all static meshes are one thing. A push's source is this less 1, less its character's id.


cdef inline int32_t add_immovable(Island* island, const RigidBody* prop, int32_t source, Vec3 velocity,
                                  Vec3 angular_velocity) noexcept nogil:
    """A thing with this velocity at the prop's centre. Returns its slot: out of memory, the level's."""
    if not grow(island, <void**>&island.bodies, &island.body_capacity, island.body_count + 1, sizeof(SolverBody)):
        return island.props.count
    cdef SolverBody* solver_body = &island.bodies[island.body_count]
    memset(solver_body, 0, sizeof(SolverBody))
    solver_body.centre, solver_body.source = prop.shape.pose.position, source
    solver_body.velocity, solver_body.angular_velocity = (
        capped(velocity, MAX_PROP_SPEED), capped(angular_velocity, MAX_PROP_SPEED / prop.outer))
    solver_body.acceleration = cross(solver_body.angular_velocity, solver_body.velocity)
    island.body_count += 1
    return island.body_count - 1


cdef inline Constraint* add_contact(Island* island, const RigidBody* prop, ContactPoint point) noexcept nogil:
    """NULL when out of memory."""
    cdef double friction = prop.state.friction, restitution = prop.state.restitution
    cdef const RigidBody* partner
    if point.slot < island.props.count:
        partner = <RigidBody*>island.props.items[point.slot]
        if friction != partner.state.friction:
            friction = sqrt(friction * partner.state.friction)
        restitution = max(restitution, partner.state.restitution)
    elif island.bodies[point.slot].slippery:
        friction = 0
    island.bodies[prop.slot].sunk |= point.gap < -slop_of(prop)
    if not grow(island, <void**>&island.constraints, &island.constraint_capacity, island.constraint_count + 1,
                sizeof(Constraint)):
        return NULL
    cdef Constraint* c = &island.constraints[island.constraint_count]
    cdef const SolverBody* other = &island.bodies[point.slot]
    island.constraint_count += 1
    c.a, c.arm_a = prop.slot, scaled(point.normal, -prop.inner) if is_sphere(prop) else point.arm
    c.b, c.arm_b = point.slot, add(c.arm_a, sub(prop.shape.pose.position, other.centre))
    c.normal, c.gap, c.friction, c.force_limit = point.normal, point.gap, friction, INFINITY
    c.friction_impulse = vec3(0, 0, 0)
    c.impulse, c.total_impulse, c.is_motor = 0, 0, False
    c.rolling = ROLLING_RESISTANCE * prop.shape.radius if friction else 0
    cdef double pull = 0 if other.inverse_mass else -dot(island.space.gravity, c.normal), approach
    c.rebound = 0
    if restitution and (approach := -separating_speed(c, &island.bodies[prop.slot], other)) > BOUNCE_SPEED:
        c.rebound = restitution * sqrt(max(approach * approach + 2 * pull * max(c.gap, 0.0), 0.0))  # after the gap
    return c


cdef inline void add_manifold(Island* island, const RigidBody* prop, double slop) noexcept nogil:
    """Turns the listed points into constraints."""
    cdef int32_t i
    if is_sphere(prop):
        thin_sphere_points(&island.points, slop)
    elif island.points.count <= FEW_POINTS:
        for i in range(island.points.count):
            keep_point(&island.points, island.points.items[i], slop)
    else:
        drop_buried_points(&island.points, slop)
        keep_cached_points(&island.points, prop, island.bodies, slop)
        thin_box_points(&island.points, slop)
    for i in range(island.points.kept_count):
        add_contact(island, prop, island.points.kept[i])
    island.points.count = island.points.kept_count = 0


cdef inline CollisionPair start_pair(Island* island, const RigidBody* prop, int32_t slot) noexcept nogil:
    cdef const SolverBody* other = &island.bodies[slot]
    cdef Vec3 motion = scaled(sub(prop.shape.velocity, other.velocity), island.dt)
    cdef double margin = CONTACT_MARGIN + prop.swing + prop.slack
    if not is_sphere(prop):  # when one corner is stopped the others swing, and may come on at twice the speed
        margin, motion = margin + length(motion) / 2, scaled(motion, 2)
    if not other.inverse_mass:
        motion = along(motion, island.space.gravity, island.dt * island.dt)
    return CollisionPair(&island.points, slot, &prop.shape.basis, vec3(0, 0, 0), 1, into(&prop.shape.basis, motion),
                         margin, slop_of(prop))


cdef inline Basis basis_within(const Basis* frame, const Basis* axes) noexcept nogil:
    return Basis(into(frame, axes.x), into(frame, axes.y), into(frame, axes.z))


cdef inline int list_triangles(const Mesh* mesh, Box box, BvhRef* triangles) noexcept nogil:
    """Opens subtrees breadth first. Once MAX_PARTS are waiting each keeps one child, which samples a very fine mesh
    evenly."""
    cdef BvhRef ring[MAX_PARTS]
    cdef Boxes4 region, boxes
    cdef BvhRef part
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
            ring[tail & (MAX_PARTS - 1)] = child_part(mesh, part, lowest_bit(lanes))
            lanes &= lanes - 1
            tail += 1
    return count


cdef inline Pose pose_on_arc(const Shape* platform, double alpha) noexcept nogil:
    """Part way through the step. A platform's origin may be far from its axis, and goes round it, not straight."""
    cdef Pose pose = pose_between(&platform.previous, &platform.pose, alpha)
    cdef Vec3 turn = rotation_vector(turn_between(platform.previous.rotation, platform.pose.rotation))
    pose.position = along(pose.position, cross(turn, sub(platform.pose.position, platform.previous.position)),
                          alpha * (alpha - 1) / 2)
    return pose


cdef inline void list_mesh_points(const CollisionPair* pair, const RigidBody* prop, const Shape* shape,
                                  Pose pose) noexcept nogil:
    cdef BvhRef parts[MAX_PARTS]
    cdef Triangle triangle
    cdef Basis mesh_axes = basis_of(pose.rotation)
    cdef Basis axes = basis_within(&mesh_axes, &prop.shape.basis)  # the prop's, as the mesh sees them
    cdef Vec3 centre = into(&mesh_axes, sub(prop.shape.pose.position, pose.position))
    cdef Box box = (box_of_capsule(centre, 0, prop.inner) if is_sphere(prop)
                    else box_placed(prop.shape.mesh.bounds, &axes, centre))
    cdef int i
    box = box_grown(box_swept(box, out_of(&axes, pair.motion)), pair.margin)
    if shape.scale != 1:
        box, centre = box_scaled(box, 1 / shape.scale), scaled(centre, 1 / shape.scale)
    for i in range(list_triangles(shape.mesh, box, parts)):
        read_triangle(shape.mesh, parts[i], centre, &triangle)
        scale_triangle(&triangle, shape.scale)
        triangle = Triangle(into(&axes, triangle.a), into(&axes, triangle.b), into(&axes, triangle.c))
        if is_sphere(prop):
            collide_sphere_triangle(pair, prop.inner, &triangle)
        else:
            collide_box_triangle(pair, prop.half, &triangle)


cdef inline Vec3 platform_velocity(const Island* island, const Shape* platform, Vec3 point) noexcept nogil:
    """Its mean over the pass."""
    cdef Pose pose = pose_on_arc(platform, island.start), later = pose_on_arc(platform, island.end)
    return scaled(sub(carried(&pose, &later, point), point), 1 / island.dt)


cdef inline void collide_mesh(Island* island, const RigidBody* prop, const Shape* shape, const Jam* jam) noexcept nogil:
    """The jam is optional."""
    cdef Pose pose = shape.pose
    cdef Vec3 velocity = vec3(0, 0, 0), angular_velocity = velocity, lag = jam.lag if jam else velocity
    cdef int32_t slot = island.props.count
    if shape.moved:
        pose = pose_on_arc(shape, island.start)
        velocity = platform_velocity(island, shape, add(prop.shape.pose.position, lag))
        angular_velocity = scaled(rotation_vector(turn_between(pose.rotation, pose_on_arc(shape, island.end).rotation)),
                                  1 / island.dt)
    if jam:
        pose.position = sub(pose.position, lag)
        velocity = along(velocity, lag_made_up(lag, velocity, island.dt), 1 / island.dt)
    if shape.moved or jam:
        slot = add_immovable(island, prop, shape.id, velocity, angular_velocity)
    cdef CollisionPair pair = start_pair(island, prop, slot)
    pair.margin += prop.outer * min(length(island.bodies[slot].angular_velocity) * island.dt, 1.0)
    list_mesh_points(&pair, prop, shape, pose)


cdef inline void collide_round(const CollisionPair* pair, const RigidBody* prop, Vec3 centre, double axis,
                               double radius) noexcept nogil:
    cdef Vec3 start = into(pair.axes, sub(centre, prop.shape.pose.position))
    cdef Vec3 up = into(pair.axes, vec3(0, axis, 0))
    if is_sphere(prop):
        collide_sphere_capsule(pair, prop.inner, start, up, radius)
    else:
        collide_box_capsule(pair, prop.half, start, up, radius)


cdef inline void list_prop_points(CollisionPair* pair, const RigidBody* prop, const RigidBody* other) noexcept nogil:
    cdef Vec3 offset = sub(other.shape.pose.position, prop.shape.pose.position)
    cdef Basis axes
    if is_sphere(other):
        collide_round(pair, prop, other.shape.pose.position, 0, other.inner)
    elif is_sphere(prop):
        pair.motion = negated(into(&other.shape.basis, out_of(pair.axes, pair.motion)))
        pair.axes, pair.origin, pair.side = &other.shape.basis, offset, -1
        collide_box_capsule(pair, other.half, into(pair.axes, negated(offset)), vec3(0, 0, 0), prop.inner)
    else:
        axes = basis_within(pair.axes, &other.shape.basis)
        collide_boxes(pair, prop.half, into(pair.axes, offset), &axes, other.half)


cdef inline void collide_prop(Island* island, const RigidBody* prop, const RigidBody* other) noexcept nogil:
    cdef CollisionPair pair = start_pair(island, prop, other.slot)
    pair.margin += other.swing + other.slack
    pair.slop = min(pair.slop, slop_of(other))
    list_prop_points(&pair, prop, other)
    add_manifold(island, prop, pair.slop)

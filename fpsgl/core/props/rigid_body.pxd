# A prop's state, and waking it. docs/props.md explains the whole solver.

from fpsgl.core.common cimport (Basis, Box, Vec3, absolute, add, along, basis_inverse, box_grown, box_holds, box_swept,
                                boxes_overlap, capped, cross, dot, int16_t, int32_t, int64_t, length, out_of, scaled,
                                sub, uint32_t, unit_or, vec3)
from fpsgl.core.geometry cimport NO_NODE, TreeWalk, next_item, start_walk
from fpsgl.core.space cimport MESHES, PROP, PROPS, Shape, Space, shape_bounds, update_proxy
from fpsgl.core.mover cimport is_water

cdef extern from *:
    const double MAX_PROP_SPEED "200.0"  # m/s, of its centre, and of its rim about its centre
    const double HEAVIEST_PROP "1e9"  # kilograms
    const double SHORTEST_PROP_STEP "1e-9"  # seconds
    const double CONTACT_MARGIN "0.004"  # metres; things this near are in contact even when at rest
    const double LINEAR_SLOP "0.004"  # metres; a box passes over a lower lip,
    const double SMALL_PROP_SLOP "0.1"  # or for a small one this part of its inner radius
    const double PUSH_ACCELERATION "100.0"  # m/s^2 at most, or a light prop would be pressed into walls
    const double JAM_RECOVERY "1.0"  # m/s at which it pushes a prop back out
    const double PROXY_PASSES "3.0"  # more like this one, that a box in the tree has room for
    const double LEAST_INERTIA "0.02"  # of the largest; a thinner rod would spin too readily to be stable

cdef enum:
    MAX_PROP_PUSHES = 4
    MAX_JAMS = 4
    MAX_PARTNERS = 24
    MAX_LISTED = 24
    NO_SLOT = -1

ctypedef struct Push:  # a character's push. Like CachedContact it is all doubles, ids too, and is saved as it is.
    Vec3 arm  # from the prop's centre
    Vec3 direction
    double speed
    double force
    double seconds  # that it has yet to act for
    double controller

ctypedef struct Jam:  # a platform that has passed into the prop
    Vec3 lag  # the prop meets it this far back from where it is
    double platform

ctypedef struct CachedContact:  # one contact and its force, from which the next solve starts
    Vec3 arm
    Vec3 normal
    Vec3 force
    double gap
    double source

ctypedef struct BodyState:  # plain data with no padding, saved as it is: doubles, then integers
    double friction
    double restitution
    double cached_dt  # the substep in which its cached contacts were found
    double leeway  # how much more it and its partners may move before its contacts must be found anew
    double pace  # of its fastest part over the last pass; being pushed out of something leaves no velocity
    double rest_time
    Vec3 drift  # how far it has moved in that time,
    Vec3 twist  # and turned
    double added_mass  # see mass_scaling.pxd
    Push pushes[MAX_PROP_PUSHES]
    Jam jams[MAX_JAMS]
    uint32_t mask
    int32_t push_count
    int32_t cached_count
    int16_t jam_count
    int16_t asleep

ctypedef struct RigidBody:
    Shape shape  # first, so that a prop's Shape* is its RigidBody*
    BodyState state
    CachedContact* cached
    int32_t cached_capacity
    double mass
    Vec3 half  # of its size
    Vec3 inverse_inertia  # about its own axes
    double inner  # the radius of the largest sphere inside it,
    double outer  # and of the smallest round it
    Box reach  # all that it may touch in the coming pass
    RigidBody* listed[MAX_LISTED]  # a cache of the props whose boxes in the tree meet its own,
    int listed_count
    int64_t listed_at  # good while this is one more than the island's `edits`
    # The rest means nothing between steps.
    bint due  # it has yet to be moved through this slice
    bint is_struck  # by a partner, or about to be
    int32_t slot  # in the island being solved
    double speed  # of its fastest part, now or over the last pass
    double swing  # how far turning can bring its surface towards anything
    double slack  # how far it may be driven, beyond where its velocity takes it
    double total_load  # the sum of the sizes of its contacts' impulses,
    Vec3 net_load  # and their sum
    int partner_count
    RigidBody* partners[MAX_PARTNERS]


cdef inline bint is_sphere(const RigidBody* prop) noexcept nogil:
    return prop.shape.radius > 0


cdef inline double box_extent(Vec3 half, Vec3 direction) noexcept nogil:
    return dot(half, absolute(direction))


cdef inline double slop_of(const RigidBody* prop) noexcept nogil:
    return min(LINEAR_SLOP, SMALL_PROP_SLOP * prop.inner)


cdef inline double solver_mass(const RigidBody* prop) noexcept nogil:
    return prop.mass + prop.state.added_mass


cdef inline void set_mass(RigidBody* prop, Vec3 half, double mass) noexcept nogil:
    """Of a solid box, or of a solid ball if the shape has a radius."""
    cdef Vec3 squares = vec3(half.x * half.x, half.y * half.y, half.z * half.z)
    cdef Vec3 inertia = scaled(vec3(squares.y + squares.z, squares.z + squares.x, squares.x + squares.y),
                               mass / (5 if is_sphere(prop) else 3))
    cdef double least = LEAST_INERTIA * max(inertia.x, inertia.y, inertia.z)
    prop.inverse_inertia = vec3(1 / max(inertia.x, least), 1 / max(inertia.y, least), 1 / max(inertia.z, least))
    prop.mass, prop.half, prop.inner, prop.slot = mass, half, min(half.x, half.y, half.z), NO_SLOT
    prop.outer = prop.inner if is_sphere(prop) else length(half)


cdef inline Basis inverse_inertia_of(const RigidBody* prop) noexcept nogil:
    """The inverse inertia about the world's axes: R diag(inverse) R^T."""
    cdef const Basis* axes = &prop.shape.basis
    cdef Basis rows = basis_inverse(axes)
    cdef Basis weighted = Basis(scaled(axes.x, prop.inverse_inertia.x), scaled(axes.y, prop.inverse_inertia.y),
                                scaled(axes.z, prop.inverse_inertia.z))
    return Basis(out_of(&weighted, rows.x), out_of(&weighted, rows.y), out_of(&weighted, rows.z))


cdef inline void set_motion(RigidBody* prop, Vec3 velocity, Vec3 angular_velocity) noexcept nogil:
    prop.shape.velocity, prop.shape.angular_velocity = (
        capped(velocity, MAX_PROP_SPEED), capped(angular_velocity, MAX_PROP_SPEED / prop.outer))


cdef inline void apply_impulse(RigidBody* prop, Vec3 impulse, Vec3 arm) noexcept nogil:
    cdef Basis response = inverse_inertia_of(prop)
    set_motion(prop, along(prop.shape.velocity, impulse, 1 / prop.mass),
               add(prop.shape.angular_velocity, out_of(&response, cross(arm, impulse))))


cdef inline double top_speed(const RigidBody* prop) noexcept nogil:
    return length(prop.shape.velocity) + length(prop.shape.angular_velocity) * prop.outer


cdef inline void set_reach(Space* space, RigidBody* prop, double dt) noexcept nogil:
    cdef Vec3 motion = scaled(along(prop.shape.velocity, space.gravity, dt), dt)
    prop.swing = 0 if is_sphere(prop) else prop.outer * min(length(prop.shape.angular_velocity) * dt, 1.0)
    prop.reach = box_grown(box_swept(shape_bounds(&prop.shape), motion), CONTACT_MARGIN + prop.swing)
    if prop.shape.proxy == NO_NODE or not box_holds(&space.trees[<int>PROP].nodes[prop.shape.proxy].box, prop.reach):
        move_proxy(space, prop, box_swept(prop.reach, capped(scaled(motion, PROXY_PASSES), prop.outer)))


cdef inline void move_proxy(Space* space, RigidBody* prop, Box box) noexcept nogil:
    """Those that it now meets must list their neighbours again."""
    cdef TreeWalk walk
    cdef RigidBody* other
    update_proxy(space, &prop.shape, box)
    if prop.shape.proxy != NO_NODE:
        start_walk(&walk, &space.trees[<int>PROP], space.trees[<int>PROP].nodes[prop.shape.proxy].box)
        while (other := <RigidBody*>next_item(&walk)) != NULL:
            other.listed_at = 0


cdef inline void activate(Space* space, RigidBody* prop) noexcept nogil:
    prop.state.asleep, prop.state.rest_time, space.props_awake = False, 0, True


cdef inline void wake(Space* space, RigidBody* prop) noexcept nogil:
    """What it touches may have changed."""
    activate(space, prop)
    prop.state.leeway = 0


cdef inline void set_gravity(Space* space, Vec3 gravity) noexcept nogil:
    cdef int32_t i
    if length(sub(gravity, space.gravity)):
        for i in range(space.members[<int>PROP].count):
            wake(space, <RigidBody*>space.members[<int>PROP].items[i])
    space.gravity = gravity


cdef inline void wake_within(Space* space, Box box, uint32_t layers) noexcept nogil:
    cdef TreeWalk walk
    cdef RigidBody* prop
    start_walk(&walk, &space.trees[<int>PROP], box)
    while (prop := <RigidBody*>next_item(&walk)) != NULL:
        if prop.state.mask & layers and boxes_overlap(&prop.reach, &box):
            wake(space, prop)


cdef inline void wake_around(Space* space, const Shape* shape) noexcept nogil:
    """Call where a shape comes, goes or jumps. Props that lean on a character never sleep."""
    if space.touchable & PROPS and ((1 << shape.kind) & (MESHES | PROPS) or is_water(shape)):
        wake_within(space, shape_bounds(shape), ~(<uint32_t>0))


cdef inline Jam* find_jam(const RigidBody* prop, int32_t platform) noexcept nogil:
    cdef int i
    for i in range(prop.state.jam_count):
        if prop.state.jams[i].platform == platform:
            return <Jam*>&prop.state.jams[i]
    return NULL


cdef inline Vec3 lag_made_up(Vec3 lag, Vec3 velocity, double dt) noexcept nogil:
    """In one pass, if nothing resists. A platform that backs away takes none of the stalled one with it."""
    return capped(lag, (JAM_RECOVERY + max(-dot(velocity, unit_or(lag, lag)), 0.0)) * dt)

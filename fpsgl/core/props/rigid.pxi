# A prop's state, and waking it. docs/props.md explains the whole solver.

from libc.stdint cimport int16_t

cdef const double MAX_PROP_SPEED = 200  # m/s, of its centre, and of its rim about its centre
cdef const double HEAVIEST_PROP = 1e9  # kilograms
cdef const double SHORTEST_PROP_STEP = 1e-9  # seconds
cdef const double CONTACT_MARGIN = 0.004  # metres; things this near are in contact even when at rest
cdef const double GRAZE = 0.004  # metres; a box passes over a lower lip,
cdef const double SMALL_GRAZE = 0.1  # or for a small one this part of its inner radius
cdef const double LEAST_INERTIA = 0.02  # of the largest; a thinner rod would spin too readily to be stable

cdef enum:
    MAX_SHOVES = 4
    MAX_JAMS = 4
    MAX_PARTNERS = 24
    NO_SLOT = -1

ctypedef struct Shove:  # a character's push. Like Load it is all doubles, ids too, and is saved as it is.
    Vec3 arm  # from the prop's centre
    Vec3 direction
    double speed
    double force
    double seconds  # that it has yet to act for
    double walker

ctypedef struct Jam:  # a platform that has passed into the prop
    Vec3 lag  # the prop meets it this far back from where it is
    double platform

ctypedef struct Load:  # one contact and its force, from which the next solve starts
    Vec3 arm
    Vec3 normal
    Vec3 force
    double gap
    double source

ctypedef struct Condition:  # plain data with no padding, saved as it is: doubles, then integers
    double friction
    double restitution
    double load_time  # the substep in which its loads were found
    double leeway  # how much more it and its partners may move before its contacts must be found anew
    double pace  # of its fastest part over the last pass; being pushed out of something leaves no velocity
    double rest_time
    Vec3 drift  # how far it has moved in that time,
    Vec3 twist  # and turned
    double added_mass  # see mass_scaling.pxi
    Shove shoves[MAX_SHOVES]
    Jam jams[MAX_JAMS]
    uint32_t mask
    int32_t shove_count
    int32_t load_count
    int16_t jam_count
    int16_t asleep

ctypedef struct Rigid:
    Shape shape  # first, so that a prop's Shape* is its Rigid*
    Condition condition
    Load* loads
    int32_t load_capacity
    double mass
    Vec3 half  # of its size
    Vec3 inverse_inertia  # about its own axes
    double inner  # the radius of the largest sphere inside it,
    double outer  # and of the smallest round it
    Box reach  # all that it may touch in the coming pass
    # The rest means nothing between steps.
    bint due  # it has yet to be moved through this slice
    bint is_struck  # by a partner, or about to be
    int32_t slot  # in the island being solved
    double swing  # how far turning can bring its surface towards anything
    double slack  # how far it may be driven, beyond where its velocity takes it
    double total_load  # the sum of the sizes of its contacts' impulses,
    Vec3 net_load  # and their sum
    int partner_count
    Rigid* partners[MAX_PARTNERS]


cdef inline bint is_ball(const Rigid* prop) noexcept nogil:
    return prop.shape.radius > 0


cdef inline double box_extent(Vec3 half, Vec3 direction) noexcept nogil:
    return dot(half, absolute(direction))


cdef inline double graze_of(const Rigid* prop) noexcept nogil:
    return min(GRAZE, SMALL_GRAZE * prop.inner)


cdef inline double solver_mass(const Rigid* prop) noexcept nogil:
    return prop.mass + prop.condition.added_mass


cdef void set_bulk(Rigid* prop, Vec3 half, double mass) noexcept nogil:
    """Of a solid box, or of a solid ball if the shape has a radius."""
    cdef Vec3 squares = vec3(half.x * half.x, half.y * half.y, half.z * half.z)
    cdef Vec3 inertia = scaled(vec3(squares.y + squares.z, squares.z + squares.x, squares.x + squares.y),
                               mass / (5 if is_ball(prop) else 3))
    cdef double least = LEAST_INERTIA * max(inertia.x, inertia.y, inertia.z)
    prop.inverse_inertia = vec3(1 / max(inertia.x, least), 1 / max(inertia.y, least), 1 / max(inertia.z, least))
    prop.mass, prop.half, prop.inner, prop.slot = mass, half, min(half.x, half.y, half.z), NO_SLOT
    prop.outer = prop.inner if is_ball(prop) else length(half)


cdef inline Basis turning_response(const Rigid* prop) noexcept nogil:
    """The inverse inertia about the world's axes: R diag(inverse) R^T."""
    cdef const Basis* axes = &prop.shape.basis
    cdef Basis rows = basis_inverse(axes)
    cdef Basis weighted = Basis(scaled(axes.x, prop.inverse_inertia.x), scaled(axes.y, prop.inverse_inertia.y),
                                scaled(axes.z, prop.inverse_inertia.z))
    return Basis(out_of(&weighted, rows.x), out_of(&weighted, rows.y), out_of(&weighted, rows.z))


cdef inline void set_motion(Rigid* prop, Vec3 velocity, Vec3 spin) noexcept nogil:
    prop.shape.velocity, prop.shape.spin = capped(velocity, MAX_PROP_SPEED), capped(spin, MAX_PROP_SPEED / prop.outer)


cdef void strike(Rigid* prop, Vec3 impulse, Vec3 arm) noexcept nogil:
    cdef Basis response = turning_response(prop)
    set_motion(prop, along(prop.shape.velocity, impulse, 1 / prop.mass),
               add(prop.shape.spin, out_of(&response, cross(arm, impulse))))


cdef inline double top_speed(const Rigid* prop) noexcept nogil:
    return length(prop.shape.velocity) + length(prop.shape.spin) * prop.outer


cdef inline void set_reach(Space* space, Rigid* prop, double dt) noexcept nogil:
    cdef Vec3 motion = scaled(along(prop.shape.velocity, space.gravity, dt), dt)
    prop.swing = 0 if is_ball(prop) else prop.outer * min(length(prop.shape.spin) * dt, 1.0)
    prop.reach = box_grown(box_swept(shape_bounds(&prop.shape), motion), CONTACT_MARGIN + prop.swing)
    cover(space, &prop.shape, prop.reach)


cdef inline void rouse(Space* space, Rigid* prop) noexcept nogil:
    prop.condition.asleep, prop.condition.rest_time, space.props_stirring = False, 0, True


cdef inline void wake(Space* space, Rigid* prop) noexcept nogil:
    """What it touches may have changed."""
    rouse(space, prop)
    prop.condition.leeway = 0


cdef void set_gravity(Space* space, Vec3 gravity) noexcept nogil:
    cdef int32_t i
    if length(sub(gravity, space.gravity)):
        for i in range(space.members[<int>PROP].count):
            wake(space, <Rigid*>space.members[<int>PROP].items[i])
    space.gravity = gravity


cdef void wake_within(Space* space, Box box, uint32_t layers) noexcept nogil:
    cdef TreeWalk walk
    cdef Rigid* prop
    start_walk(&walk, &space.trees[<int>PROP], box)
    while (prop := <Rigid*>next_item(&walk)) != NULL:
        if prop.condition.mask & layers and boxes_overlap(&prop.reach, &box):
            wake(space, prop)


cdef inline void wake_around(Space* space, const Shape* shape) noexcept nogil:
    """Call where a shape comes, goes or jumps. Props that lean on a character never sleep."""
    if space.touchable & PROPS and (1 << shape.kind) & (MESHES | PROPS):
        wake_within(space, shape_bounds(shape), ~(<uint32_t>0))

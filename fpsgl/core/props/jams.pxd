# Props that a platform has jammed. Nothing stops a platform, so it passes into the prop. The prop still meets it as
# if it had stalled: held back by a lag, and pressing with a limited force. So the prop keeps to its own side however
# deep the platform goes, and the lag is made up as soon as there is room.

from fpsgl.core.common cimport Box, Vec3, add, along, box_grown, boxes_overlap, capped, dot, int32_t, length, sub, vec3
from fpsgl.core.space cimport MAX_COORDINATE, PLATFORM, Shape, Space, find_shape, shape_bounds
from fpsgl.core.mover cimport KinematicBody
from fpsgl.core.props.constraints cimport Constraint
from fpsgl.core.props.contacts cimport add_manifold, collide_mesh, platform_velocity
from fpsgl.core.props.island cimport Island, is_platform
from fpsgl.core.props.manifold cimport MAX_PATCHES
from fpsgl.core.props.rigid_body cimport (BodyState, Jam, MAX_JAMS, RigidBody, find_jam, lag_made_up, slop_of,
                                          solver_mass)
from fpsgl.core.props.solver cimport SUBSTEPS

cdef extern from *:
    const double JAM_ACCELERATION "20.0"  # m/s^2 that a stalled platform can give an island, on top of bearing it
    const double BLOW_RATIO "5.0"  # a force of this many times a jam's is a blow
    const double HEAD_ON_FRACTION "0.5"
    const double STALLED "0.99"  # of a contact's force limit
    const double JAM_RANGE "5.0"  # metres; a platform that has gone further past the prop has left it behind


cdef inline void drop_jam(BodyState* state, int i) noexcept nogil:
    state.jam_count -= 1
    state.jams[i] = state.jams[state.jam_count]


cdef inline void drop_lost_jams(const Space* space, RigidBody* prop) noexcept nogil:
    cdef const Shape* shape
    cdef Box bounds, near
    cdef int i
    for i in range(prop.state.jam_count - 1, -1, -1):
        shape = find_shape(space, <int32_t>prop.state.jams[i].platform)
        if shape != NULL and shape.kind == PLATFORM and shape.enabled and shape.layer & prop.state.mask:
            bounds = (<KinematicBody*>shape).path if shape.moved else shape_bounds(shape)
            near = box_grown(prop.reach, JAM_RANGE)
            if boxes_overlap(&bounds, &near):
                continue
        drop_jam(&prop.state, i)


cdef inline double jam_force(const Island* island) noexcept nogil:
    return (JAM_ACCELERATION + length(island.space.gravity)) * island.mass


cdef inline double momentum_against(const Island* island, Vec3 normal) noexcept nogil:
    cdef const RigidBody* prop
    cdef double total = 0
    cdef int32_t i
    for i in range(island.props.count):
        prop = <RigidBody*>island.props.items[i]
        total -= solver_mass(prop) * dot(prop.shape.velocity, normal)
    return max(total, 0.0)


cdef inline void collide_jam(Island* island, const RigidBody* prop, const Jam* jam) noexcept nogil:
    """A stalled platform still stops what comes at it. The contacts that touch share the force."""
    cdef Constraint* c
    cdef int32_t i, first = island.constraint_count, touching = 0
    collide_mesh(island, prop, find_shape(island.space, <int32_t>jam.platform), jam)
    add_manifold(island, prop, slop_of(prop))
    for i in range(first, island.constraint_count):
        touching += island.constraints[i].gap < slop_of(prop)
    for i in range(first, island.constraint_count):
        c = &island.constraints[i]
        c.force_limit = (jam_force(island) + momentum_against(island, c.normal) / island.dt) / max(touching, 1)
        c.rebound = 0


cdef inline double pressure_of(const Constraint* c) noexcept nogil:
    """An impulse in one substep. A prop that is squeezed out of true may bear none in the last."""
    return max(c.impulse, c.total_impulse / SUBSTEPS)


cdef inline bint is_resisted(const Island* island, const Constraint* push, double least,
                             double fraction) noexcept nogil:
    """Whether the level, characters and other platforms push back with this impulse, and this fraction of the push."""
    cdef const Constraint* c
    cdef double back = 0, forth = 0
    cdef int32_t i
    for i in range(island.constraint_count):
        c = &island.constraints[i]
        if c.b == push.b:
            forth += pressure_of(c)
        elif (c.b >= island.props.count and not c.is_motor
              and (island.bodies[c.b].source != island.bodies[push.b].source)):
            back += pressure_of(c) * max(-dot(c.normal, push.normal), 0.0)
    return min(back, forth) > least and back > fraction * forth


cdef inline bint start_jams(Island* island, double h, bint failed) noexcept nogil:
    """Returns whether any began. While the solve holds, it takes a great force, met head on."""
    cdef const Constraint* c
    cdef RigidBody* prop
    cdef bint began = False
    cdef double least
    cdef int32_t i, platform
    for i in range(island.constraint_count):
        c = &island.constraints[i]
        prop, platform = <RigidBody*>island.props.items[c.a], island.bodies[c.b].source
        least = h * (JAM_ACCELERATION * prop.mass if failed else BLOW_RATIO * jam_force(island))
        if (pressure_of(c) > least / MAX_PATCHES and is_platform(island, c.b) and prop.state.jam_count < MAX_JAMS
                and find_jam(prop, platform) == NULL
                and is_resisted(island, c, least, 0 if failed else HEAD_ON_FRACTION)):
            prop.state.jams[prop.state.jam_count] = Jam(vec3(0, 0, 0), platform)
            prop.state.jam_count += 1
            began = True
    return began


cdef inline void update_jams(Island* island) noexcept nogil:
    """Each lag grows by as much as the stalled platform entered its prop. A jam ends once its lag is made up and the
    platform no longer presses with all its force."""
    cdef const Constraint* c
    cdef const Shape* shape
    cdef RigidBody* prop
    cdef Jam* jam
    cdef Vec3 entered, velocity
    cdef int32_t i, k, first, end = 0
    cdef int j
    cdef bint is_stalled
    for i in range(island.props.count):
        prop, first = <RigidBody*>island.props.items[i], end
        while end < island.constraint_count and island.constraints[end].a == i:
            end += 1
        for j in range(prop.state.jam_count - 1, -1, -1):
            jam = &prop.state.jams[j]
            shape, entered, velocity = find_shape(island.space, <int32_t>jam.platform), vec3(0, 0, 0), vec3(0, 0, 0)
            is_stalled = False
            for k in range(first, end):
                c = &island.constraints[k]
                if island.bodies[c.b].source == shape.id:
                    is_stalled |= c.impulse * SUBSTEPS > STALLED * c.force_limit * island.dt
                    entered = along(entered, c.normal, max(-c.gap - slop_of(prop) / 2 - dot(entered, c.normal), 0.0))
            if shape.moved:
                velocity = platform_velocity(island, shape, add(prop.shape.pose.position, jam.lag))
            jam.lag = capped(add(sub(jam.lag, lag_made_up(jam.lag, velocity, island.dt)), entered), MAX_COORDINATE / 2)
            if dot(jam.lag, jam.lag) == 0 and not is_stalled:
                drop_jam(&prop.state, j)

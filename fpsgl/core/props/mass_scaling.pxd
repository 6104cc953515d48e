# Mass scaling. A contact is only as stiff as the lighter of its props is heavy, and impulses pass slowly through a
# light prop to a heavy one. So a prop that is pressed from both sides is solved with more inertia, and the same weight.
# Every balance of forces stays as it was.

from fpsgl.core.common cimport along, int32_t, length, vec3
from fpsgl.core.props.constraints cimport Constraint
from fpsgl.core.props.island cimport Island
from fpsgl.core.props.rigid_body cimport HEAVIEST_PROP, RigidBody, solver_mass
from fpsgl.core.props.solver cimport SUBSTEPS

cdef extern from *:
    const double BEARING_ACCELERATION "10.0"  # m/s^2; a prop has the mass to which its load would give this,
    const double PUSHED_ACCELERATION "30.0"  # or this in a row that a character pushes, which would feel heavy
    const double MASS_EASING "0.5"  # of the way up in a pass, so that masses and loads do not chase each other


cdef inline double sum_loads(Island* island) noexcept nogil:
    """Returns the impulse from all that is not a prop."""
    cdef const Constraint* c
    cdef RigidBody* prop
    cdef double outside = 0
    cdef int32_t i
    for i in range(island.props.count):
        prop = <RigidBody*>island.props.items[i]
        prop.total_load, prop.net_load = 0, vec3(0, 0, 0)
    for i in range(island.constraint_count):
        c = &island.constraints[i]
        prop = <RigidBody*>island.props.items[c.a]
        prop.total_load, prop.net_load = prop.total_load + c.impulse, along(prop.net_load, c.normal, c.impulse)
        if c.b < island.props.count:
            prop = <RigidBody*>island.props.items[c.b]
            prop.total_load, prop.net_load = prop.total_load + c.impulse, along(prop.net_load, c.normal, -c.impulse)
        else:
            outside += c.impulse
    return outside


cdef inline double compression(const RigidBody* prop) noexcept nogil:
    """The impulse that passes through it."""
    return (prop.total_load - length(prop.net_load)) / 2


cdef inline void scale_masses(Island* island, double h) noexcept nogil:
    """Props in free flight get nothing, and so keep their momentum."""
    cdef RigidBody* prop = <RigidBody*>island.props.items[0]
    cdef double acceleration = BEARING_ACCELERATION, wanted
    cdef int32_t i
    if island.props.count == 1:
        prop.state.added_mass = 0
        return
    cdef double outside = sum_loads(island)
    for i in range(island.props.count):
        if (<RigidBody*>island.props.items[i]).state.push_count:
            acceleration = PUSHED_ACCELERATION
    for i in range(island.props.count):
        prop = <RigidBody*>island.props.items[i]
        wanted = max(min(min(compression(prop), outside) / (h * acceleration), island.mass, HEAVIEST_PROP) - prop.mass,
                     0.0)
        prop.state.added_mass = wanted - (1 - MASS_EASING) * max(wanted - prop.state.added_mass, 0.0)


cdef inline bint match_heaviest(Island* island) noexcept nogil:
    """After a solve that failed, makes each prop that was crushed as heavy as the heaviest. Returns
    whether that changed much."""
    cdef RigidBody* prop
    cdef double heaviest = 0, h = island.dt / SUBSTEPS
    cdef bint changed = False
    cdef int32_t i
    sum_loads(island)
    for i in range(island.props.count):
        prop = <RigidBody*>island.props.items[i]
        heaviest = max(heaviest, min(solver_mass(prop), HEAVIEST_PROP))
    for i in range(island.props.count):
        prop = <RigidBody*>island.props.items[i]
        if heaviest > 2 * solver_mass(prop) and compression(prop) > PUSHED_ACCELERATION * solver_mass(prop) * h:
            prop.state.added_mass, changed = heaviest - prop.mass, True
    return changed

# What the solver is given: props' velocities, and the constraints between them.

from fpsgl.core.common cimport Basis, Vec3, add, along, cross, dot, int32_t, out_of

cdef enum:
    BOUNCE_ITERATIONS = 4

ctypedef struct SolverBody:  # a prop, or with no inverse mass anything that props cannot move
    Vec3 velocity
    Vec3 angular_velocity
    Vec3 shift  # over the pass,
    Vec3 turn  # and as a rotation vector
    double inverse_mass
    Basis response  # the inverse inertia
    Vec3 acceleration
    Vec3 centre
    int32_t source  # what cached contacts know it by
    bint slippery
    bint touched
    bint sunk  # in something, by more than a slop

ctypedef struct Constraint:  # pushes a along the normal, and b against it. Each vector is loaded with what follows it.
    Vec3 normal
    double gap
    Vec3 arm_a
    double friction
    Vec3 arm_b
    double force_limit  # finite for a push or a jammed platform
    Vec3 friction_impulse
    double impulse  # in one substep
    int32_t a  # slots
    int32_t b
    double rolling  # the torque that resists rolling, for a unit of force
    double rebound  # the speed to part at
    double total_impulse  # over all substeps
    bint is_motor  # it has a speed to reach, and no gap to keep


cdef inline double speed_at(const SolverBody* body, Vec3 arm, Vec3 normal) noexcept nogil:
    return dot(add(body.velocity, cross(body.angular_velocity, arm)), normal)


cdef inline double separating_speed(const Constraint* c, const SolverBody* a, const SolverBody* b) noexcept nogil:
    return speed_at(a, c.arm_a, c.normal) - speed_at(b, c.arm_b, c.normal)


cdef inline void bounce_once(Constraint* c, SolverBody* a, SolverBody* b) noexcept nogil:
    cdef Vec3 lever_a = cross(c.arm_a, c.normal), lever_b = cross(c.arm_b, c.normal)
    cdef Vec3 spin_a = out_of(&a.response, lever_a), spin_b = out_of(&b.response, lever_b)
    cdef double inverse_mass = a.inverse_mass + b.inverse_mass + dot(lever_a, spin_a) + dot(lever_b, spin_b)
    cdef double change = max((c.rebound - separating_speed(c, a, b)) / inverse_mass, -c.impulse)
    c.impulse += change
    a.velocity = along(a.velocity, c.normal, change * a.inverse_mass)
    b.velocity = along(b.velocity, c.normal, -change * b.inverse_mass)
    a.angular_velocity = along(a.angular_velocity, spin_a, change)
    b.angular_velocity = along(b.angular_velocity, spin_b, -change)


cdef inline void bounce(SolverBody* bodies, Constraint* constraints, int32_t count) noexcept nogil:
    """Comes last, and spoils the impulses."""
    cdef Constraint* c
    cdef bint bounces = False
    cdef int32_t i
    cdef int _round
    for _round in range(BOUNCE_ITERATIONS):
        for i in range(count):
            c = &constraints[i]
            if c.rebound and c.total_impulse:
                bounce_once(c, &bodies[c.a], &bodies[c.b])
                bounces = True
        if not bounces:
            return

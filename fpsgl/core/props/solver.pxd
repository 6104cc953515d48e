# Sequential impulses in substeps, with soft contacts (Catto 2024, "Solver2D": the soft step). Each substep solves once
# with springs that push overlaps out, moves, and solves again without them, so that they add no energy.
#
# A contact may have a gap, which it lets close and no more. So props stop at a surface and need not first enter it.

from fpsgl.core.common cimport (Basis, Vec3, add, along, capped, clamp, cross, dot, fabs, int32_t, out_of, sub, unit_or,
                                vec3)

cdef extern from *:
    # Radians a second. At 60 Hz a stack sways without end; at 30 Hz five crates sag 7 mm.
    const double CONTACT_FREQUENCY "(2 * 3.141592653589793 * 40)"
    const double CONTACT_DAMPING "10.0"  # of critical
    const double PUSH_OUT_SPEED "3.0"  # m/s at most

    const double FRICTION_RELAXATION "1.6"  # under 2, so that friction converges however unlike its two directions are
    const double SOLVED_SPEED "0.005"  # m/s; after a larger change, a prop's contacts are solved again
    const double NEGLIGIBLE_SPEED "2e-5"  # a smaller change is not worth making

cdef enum:
    SUBSTEPS = 4
    MAX_REPEATS = 4
    BOUNCE_ITERATIONS = 4

ctypedef struct SolverBody:  # a prop, or with no inverse mass anything that props cannot move
    Vec3 velocity
    Vec3 angular_velocity
    Vec3 shift  # since the pass began,
    Vec3 turn  # and as a rotation vector
    double inverse_mass
    Basis response  # the inverse inertia
    Vec3 acceleration
    Vec3 centre
    Vec3 last_velocity  # before this substep
    Vec3 last_angular_velocity
    int32_t source  # what Loads know it by
    bint slippery
    bint touched
    bint sunk  # in something, by more than a slop

ctypedef struct ConstraintSide:  # one side of a constraint
    Vec3 arm
    Vec3 lever  # arm x normal
    Vec3 response  # the spin from a unit impulse along the normal
    int32_t slot

ctypedef struct Constraint:  # pushes a along the normal, and b against it
    ConstraintSide a
    ConstraintSide b
    Vec3 normal
    double gap
    double mass
    double impulse  # in one substep
    double force_limit  # finite for a push or a jammed platform
    Vec3 friction_impulse  # the impulse of friction
    double friction_mass
    double friction
    double rolling  # the torque that resists rolling, for a unit of force,
    Vec3 rolling_impulse  # and its impulse
    double rebound  # the speed to part at
    bint struck
    bint is_motor  # it has a speed to reach, and no gap to keep

ctypedef struct Iteration:  # one visit to every constraint
    double h
    double inverse_h
    double rate  # of pushing out, for a unit of depth; zero in a round with no springs
    double give  # the part of the impulse that a spring lets go


cdef inline double prepare_end(ConstraintSide* end, const SolverBody* body, Vec3 normal, double* trace) noexcept nogil:
    """Returns the inverse mass along the normal, and adds to `trace` its sum along any three square axes."""
    cdef const Basis* response = &body.response
    end.lever = cross(end.arm, normal)
    if not body.inverse_mass:
        return 0
    end.response = out_of(response, end.lever)
    trace[0] += (3 * body.inverse_mass + (response.x.x + response.y.y + response.z.z) * dot(end.arm, end.arm)
                 - dot(end.arm, out_of(response, end.arm)))
    return body.inverse_mass + dot(end.lever, end.response)


cdef inline void prepare_constraint(Constraint* c, const SolverBody* a, const SolverBody* b) noexcept nogil:
    """Friction has one mass for every direction, so that it opposes sliding exactly."""
    cdef double trace = 0
    cdef double along_normal = prepare_end(&c.a, a, c.normal, &trace) + prepare_end(&c.b, b, c.normal, &trace)
    c.mass, c.friction_mass = 1 / along_normal, FRICTION_RELAXATION / (trace - along_normal)


cdef inline double separating_speed(const Constraint* c, const SolverBody* a, const SolverBody* b) noexcept nogil:
    return dot(sub(a.velocity, b.velocity),
               c.normal) + (dot(a.angular_velocity, c.a.lever) - dot(b.angular_velocity, c.b.lever))


cdef inline void apply_normal_impulse(const Constraint* c, SolverBody* a, SolverBody* b, double impulse) noexcept nogil:
    a.velocity, a.angular_velocity = along(a.velocity, c.normal, impulse * a.inverse_mass), along(a.angular_velocity,
                                                                                                  c.a.response, impulse)
    if b.inverse_mass:
        b.velocity = along(b.velocity, c.normal, -impulse * b.inverse_mass)
        b.angular_velocity = along(b.angular_velocity, c.b.response, -impulse)


cdef inline void apply_contact_impulse(const Constraint* c, SolverBody* a, SolverBody* b, Vec3 impulse) noexcept nogil:
    a.velocity = along(a.velocity, impulse, a.inverse_mass)
    a.angular_velocity = add(a.angular_velocity, out_of(&a.response, cross(c.a.arm, impulse)))
    if b.inverse_mass:
        b.velocity = along(b.velocity, impulse, -b.inverse_mass)
        b.angular_velocity = sub(b.angular_velocity, out_of(&b.response, cross(c.b.arm, impulse)))


cdef inline bint solve_normal(Constraint* c, SolverBody* a, SolverBody* b, Iteration terms) noexcept nogil:
    """Returns whether it changed much."""
    cdef double wanted = min(-c.gap * terms.rate, PUSH_OUT_SPEED), kept = 1 - terms.give
    if c.gap >= 0:
        wanted, kept = -c.gap * terms.inverse_h, 1
    cdef double impulse = (c.impulse + c.mass * wanted - c.mass * separating_speed(c, a, b)) * kept
    impulse = clamp(impulse, 0, c.force_limit * terms.h)
    cdef double change = impulse - c.impulse
    if fabs(change) > NEGLIGIBLE_SPEED * c.mass or impulse == 0 and change:
        apply_normal_impulse(c, a, b, change)
        c.impulse, c.struck = impulse, True
    return fabs(change) > SOLVED_SPEED * c.mass


cdef inline void solve_friction(Constraint* c, SolverBody* a, SolverBody* b) noexcept nogil:
    if c.impulse == 0 and dot(c.friction_impulse, c.friction_impulse) == 0:
        return
    cdef Vec3 slip = sub(add(a.velocity, cross(a.angular_velocity, c.a.arm)),
                         add(b.velocity, cross(b.angular_velocity, c.b.arm)))
    cdef Vec3 friction_impulse = capped(along(c.friction_impulse, along(slip, c.normal, -dot(slip, c.normal)),
                                              -c.friction_mass), c.friction * c.impulse)
    cdef Vec3 change = sub(friction_impulse, c.friction_impulse)
    cdef double least = NEGLIGIBLE_SPEED * c.friction_mass if c.impulse else 0
    if dot(change, change) > least * least:
        apply_contact_impulse(c, a, b, change)
        c.friction_impulse = friction_impulse


cdef inline void resist_rolling(Constraint* c, SolverBody* a, SolverBody* b) noexcept nogil:
    cdef Vec3 roll = sub(a.angular_velocity, b.angular_velocity)
    cdef Vec3 axis = unit_or(roll, vec3(0, 1, 0))
    cdef double inertia = 1 / dot(axis, add(out_of(&a.response, axis), out_of(&b.response, axis)))
    cdef Vec3 rolling_impulse = capped(along(c.rolling_impulse, roll, -inertia), c.rolling * c.impulse)
    a.angular_velocity = add(a.angular_velocity, out_of(&a.response, sub(rolling_impulse, c.rolling_impulse)))
    b.angular_velocity = sub(b.angular_velocity, out_of(&b.response, sub(rolling_impulse, c.rolling_impulse)))
    c.rolling_impulse = rolling_impulse


cdef inline bint solve_iteration(SolverBody* bodies, Constraint* constraints, int32_t count,
                                 Iteration terms) noexcept nogil:
    """A prop at a time, so that only one that is being hit pays for repeats. Friction waits for a round with no
    springs. Returns whether anything changed much."""
    cdef Constraint* c
    cdef SolverBody* a
    cdef int32_t i, first, end = 0
    cdef int _repeat
    cdef bint changed, any_changed = False
    while end < count:
        first, a = end, &bodies[constraints[end].a.slot]
        while end < count and constraints[end].a.slot == constraints[first].a.slot:
            end += 1
        for _repeat in range(MAX_REPEATS):
            changed = False
            for i in range(first, end):
                c = &constraints[i]
                changed |= solve_normal(c, a, &bodies[c.b.slot], terms)
            for i in range(first, end if terms.rate == 0 else first):
                c = &constraints[i]
                solve_friction(c, a, &bodies[c.b.slot])
                if c.rolling:
                    resist_rolling(c, a, &bodies[c.b.slot])
            if not changed:
                break
            any_changed = True
    return any_changed


cdef inline void solve_iterations(SolverBody* bodies, Constraint* constraints, int32_t count, Iteration terms,
                                  int most) noexcept nogil:
    while solve_iteration(bodies, constraints, count, terms) and most > 1:
        most -= 1


cdef inline void solve_substep(SolverBody* bodies, int32_t body_count, Constraint* constraints, int32_t count, double h,
                               int rounds) noexcept nogil:
    """A spring of frequency w and damping z, stepped implicitly, is a rigid constraint that pushes out at
    w / (2 z + h w) and lets go of 1 / (1 + h w (2 z + h w)) of its impulse."""
    cdef double drag_term = 2 * CONTACT_DAMPING + h * CONTACT_FREQUENCY
    cdef Constraint* c
    cdef int32_t i
    solve_iterations(bodies, constraints, count, Iteration(h, 1 / h, CONTACT_FREQUENCY / drag_term,
                                                           1 / (1 + h * CONTACT_FREQUENCY * drag_term)), rounds)
    for i in range(body_count):
        bodies[i].shift = along(bodies[i].shift, bodies[i].velocity, h)
        bodies[i].turn = along(bodies[i].turn, bodies[i].angular_velocity, h)
    for i in range(count):
        c = &constraints[i]
        if not c.is_motor:
            c.gap += h * separating_speed(c, &bodies[c.a.slot], &bodies[c.b.slot])
    solve_iterations(bodies, constraints, count, Iteration(h, 1 / h, 0, 0), rounds)


cdef inline void solve_substeps(SolverBody* bodies, int32_t body_count, Constraint* constraints, int32_t count,
                                double h, int rounds) noexcept nogil:
    """Each starts by applying gravity and the last impulses again. After the first, that is only to repeat each
    solid's change of velocity."""
    cdef Constraint* c
    cdef SolverBody* body
    cdef int32_t i
    cdef int substep
    for substep in range(SUBSTEPS):
        for i in range(body_count):
            body = &bodies[i]
            if substep:
                body.velocity, body.last_velocity = (add(body.velocity, sub(body.velocity, body.last_velocity)),
                                                     body.velocity)
                body.angular_velocity, body.last_angular_velocity = (add(body.angular_velocity,
                                                                         sub(body.angular_velocity,
                                                                             body.last_angular_velocity)),
                                                                     body.angular_velocity)
            else:
                body.last_velocity, body.last_angular_velocity = body.velocity, body.angular_velocity
                body.velocity = along(body.velocity, body.acceleration, h)
        for i in range(0 if substep else count):
            c = &constraints[i]
            if c.impulse:
                apply_contact_impulse(c, &bodies[c.a.slot], &bodies[c.b.slot],
                                      along(c.friction_impulse, c.normal, c.impulse))
        solve_substep(bodies, body_count, constraints, count, h, rounds)


cdef inline void bounce(SolverBody* bodies, Constraint* constraints, int32_t count) noexcept nogil:
    """Comes last, and spoils the impulses."""
    cdef Constraint* c
    cdef double impulse
    cdef int32_t i
    cdef int _round
    for _round in range(BOUNCE_ITERATIONS):
        for i in range(count):
            c = &constraints[i]
            if c.rebound and c.struck:
                impulse = max(c.impulse
                              + c.mass * (c.rebound - separating_speed(c, &bodies[c.a.slot], &bodies[c.b.slot])), 0.0)
                apply_normal_impulse(c, &bodies[c.a.slot], &bodies[c.b.slot], impulse - c.impulse)
                c.impulse = impulse

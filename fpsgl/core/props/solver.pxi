# Sequential impulses in substeps, with soft contacts (Catto 2024, "Solver2D": the soft step). Each substep solves once
# with springs that push overlaps out, moves, and solves again without them, so that they add no energy.
#
# A contact may have a gap, which it lets close and no more. So props stop at a surface and need not first enter it.

# Radians a second. At 60 Hz a stack sways without end; at 30 Hz five crates sag 7 mm.
cdef const double CONTACT_FREQUENCY = 2 * 3.141592653589793 * 45
cdef const double CONTACT_DAMPING = 10  # of critical
cdef const double PUSH_OUT_SPEED = 3  # m/s at most

cdef const double SOLVED_SPEED = 0.005  # m/s; after a larger change, a prop's contacts are solved again

cdef enum:
    SUBSTEPS = 4
    MAX_REPEATS = 6
    BOUNCE_ROUNDS = 4

ctypedef struct Solid:  # a prop, or with no inverse mass anything that props cannot move
    Vec3 velocity
    Vec3 spin
    Vec3 shift  # since the pass began,
    Vec3 turn  # and as a rotation vector
    double inverse_mass
    Basis response  # the inverse inertia
    Vec3 acceleration
    Vec3 centre
    int32_t source  # what Loads know it by
    bint touched

ctypedef struct End:  # one side of a constraint
    Vec3 arm
    Vec3 lever  # arm x normal
    Vec3 response  # the spin from a unit impulse along the normal
    int32_t slot

ctypedef struct Constraint:  # pushes a along the normal, and b against it
    End a
    End b
    Vec3 normal
    double gap
    double mass
    double impulse  # in one substep
    double force_limit  # finite for a shove, which has no gap to keep
    Vec3 grip  # the impulse of friction
    double grip_mass  # zero until it is needed
    double friction
    double rolling  # the torque that resists rolling, for a unit of force
    double rebound  # the speed to part at
    bint struck

ctypedef struct Spring:
    double rate  # of pushing out, for a unit of depth
    double give  # the part of the impulse that is let go


cdef inline double inverse_mass_along(const Solid* solid, Vec3 arm, Vec3 direction) noexcept nogil:
    cdef Vec3 lever = cross(arm, direction)
    return solid.inverse_mass + dot(lever, out_of(&solid.response, lever))


cdef inline double prepare_end(End* end, const Solid* solid, Vec3 normal) noexcept nogil:
    end.lever = cross(end.arm, normal)
    end.response = out_of(&solid.response, end.lever)
    return solid.inverse_mass + dot(end.lever, end.response)


cdef double grip_mass(const Constraint* c, const Solid* a, const Solid* b) noexcept nogil:
    """One mass for every direction, so that friction opposes sliding exactly."""
    cdef Vec3 across = cross(c.normal, vec3(1, 0, 0) if fabs(c.normal.x) < 0.5 else vec3(0, 1, 0))
    across = scaled(across, 1 / length(across))
    cdef Vec3 onward = cross(c.normal, across)
    return 1 / max(inverse_mass_along(a, c.a.arm, across) + inverse_mass_along(b, c.b.arm, across),
                   inverse_mass_along(a, c.a.arm, onward) + inverse_mass_along(b, c.b.arm, onward))


cdef inline double parting_speed(const Constraint* c, const Solid* a, const Solid* b) noexcept nogil:
    return dot(sub(a.velocity, b.velocity), c.normal) + (dot(a.spin, c.a.lever) - dot(b.spin, c.b.lever))


cdef inline void press(const Constraint* c, Solid* a, Solid* b, double impulse) noexcept nogil:
    a.velocity, a.spin = along(a.velocity, c.normal, impulse * a.inverse_mass), along(a.spin, c.a.response, impulse)
    if b.inverse_mass:
        b.velocity = along(b.velocity, c.normal, -impulse * b.inverse_mass)
        b.spin = along(b.spin, c.b.response, -impulse)


cdef inline void drag(const Constraint* c, Solid* a, Solid* b, Vec3 impulse) noexcept nogil:
    a.velocity = along(a.velocity, impulse, a.inverse_mass)
    a.spin = add(a.spin, out_of(&a.response, cross(c.a.arm, impulse)))
    if b.inverse_mass:
        b.velocity = along(b.velocity, impulse, -b.inverse_mass)
        b.spin = sub(b.spin, out_of(&b.response, cross(c.b.arm, impulse)))


cdef inline bint solve_pressure(Constraint* c, Solid* a, Solid* b, Spring spring, double h) noexcept nogil:
    """Returns whether it changed much."""
    cdef double wanted = c.gap * (-1 / h) if c.gap > 0 else min(-c.gap * spring.rate, PUSH_OUT_SPEED)
    cdef double give = spring.give if c.gap < 0 else 0
    cdef double impulse = clamp((c.impulse + c.mass * (wanted - parting_speed(c, a, b))) * (1 - give), 0,
                                c.force_limit * h)
    cdef double change = impulse - c.impulse
    if change:
        press(c, a, b, change)
        c.impulse, c.struck = impulse, True
    return fabs(change) > SOLVED_SPEED * c.mass


cdef inline void solve_friction(Constraint* c, Solid* a, Solid* b) noexcept nogil:
    if c.impulse == 0 and dot(c.grip, c.grip) == 0:
        return
    if c.grip_mass == 0:
        c.grip_mass = grip_mass(c, a, b)
    cdef Vec3 slip = sub(add(a.velocity, cross(a.spin, c.a.arm)), add(b.velocity, cross(b.spin, c.b.arm)))
    cdef Vec3 grip = capped(along(c.grip, along(slip, c.normal, -dot(slip, c.normal)), -c.grip_mass),
                            c.friction * c.impulse)
    drag(c, a, b, sub(grip, c.grip))
    c.grip = grip


cdef void resist_rolling(const Constraint* c, Solid* a, Solid* b) noexcept nogil:
    cdef Vec3 roll = sub(a.spin, b.spin)
    cdef Vec3 axis = unit_or(roll, vec3(0, 1, 0))
    cdef Vec3 of_a = out_of(&a.response, axis), of_b = out_of(&b.response, axis)
    cdef double impulse = min(length(roll) / dot(axis, add(of_a, of_b)), c.rolling * c.impulse)
    a.spin, b.spin = along(a.spin, of_a, -impulse), along(b.spin, of_b, impulse)


cdef void solve_round(Solid* solids, Constraint* constraints, int32_t count, Spring spring, double h) noexcept nogil:
    """A prop at a time, so that only one that is being hit pays for repeats. Friction waits for the round with no
    springs."""
    cdef Constraint* c
    cdef Solid* a
    cdef int32_t i, first, end = 0
    cdef int _repeat
    cdef bint changed
    while end < count:
        first, a = end, &solids[constraints[end].a.slot]
        while end < count and constraints[end].a.slot == constraints[first].a.slot:
            end += 1
        for _repeat in range(MAX_REPEATS):
            changed = False
            for i in range(first, end):
                c = &constraints[i]
                changed |= solve_pressure(c, a, &solids[c.b.slot], spring, h)
            for i in range(first, end if spring.rate == 0 else first):
                c = &constraints[i]
                solve_friction(c, a, &solids[c.b.slot])
            if not changed:
                break


cdef void solve_substep(Solid* solids, int32_t solid_count, Constraint* constraints, int32_t count,
                        double h) noexcept nogil:
    """A spring of frequency w and damping z, stepped implicitly, is a rigid constraint that pushes out at
    w / (2 z + h w) and lets go of 1 / (1 + h w (2 z + h w)) of its impulse."""
    cdef double drag_term = 2 * CONTACT_DAMPING + h * CONTACT_FREQUENCY
    cdef Constraint* c
    cdef int32_t i
    for i in range(solid_count):
        solids[i].velocity = along(solids[i].velocity, solids[i].acceleration, h)
    for i in range(count):
        c = &constraints[i]
        if c.impulse:
            drag(c, &solids[c.a.slot], &solids[c.b.slot], along(c.grip, c.normal, c.impulse))
    solve_round(solids, constraints, count,
                Spring(CONTACT_FREQUENCY / drag_term, 1 / (1 + h * CONTACT_FREQUENCY * drag_term)), h)
    for i in range(solid_count):
        solids[i].shift = along(solids[i].shift, solids[i].velocity, h)
        solids[i].turn = along(solids[i].turn, solids[i].spin, h)
    for i in range(count):
        c = &constraints[i]
        if c.force_limit == INFINITY:
            c.gap += h * parting_speed(c, &solids[c.a.slot], &solids[c.b.slot])
    solve_round(solids, constraints, count, Spring(0, 0), h)
    for i in range(count):
        c = &constraints[i]
        if c.rolling:
            resist_rolling(c, &solids[c.a.slot], &solids[c.b.slot])


cdef void bounce(Solid* solids, Constraint* constraints, int32_t count) noexcept nogil:
    """Comes last, and spoils the impulses."""
    cdef Constraint* c
    cdef double impulse
    cdef int32_t i
    cdef int _round
    for _round in range(BOUNCE_ROUNDS):
        for i in range(count):
            c = &constraints[i]
            if c.rebound and c.struck:
                impulse = max(c.impulse + c.mass * (c.rebound - parting_speed(c, &solids[c.a.slot], &solids[c.b.slot])),
                              0.0)
                press(c, &solids[c.a.slot], &solids[c.b.slot], impulse - c.impulse)
                c.impulse = impulse

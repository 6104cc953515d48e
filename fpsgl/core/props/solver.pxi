# Sequential impulses in substeps, with soft contacts (Catto 2024, "Solver2D": the soft step). Each substep solves once
# with springs that push overlaps out, moves, and solves again without them, so that they add no energy.
#
# A contact may have a gap, which it lets close and no more. So props stop at a surface and need not first enter it.

# Radians a second. At 60 Hz a stack sways without end; at 30 Hz five crates sag 7 mm.
cdef const double CONTACT_FREQUENCY = 2 * 3.141592653589793 * 40
cdef const double CONTACT_DAMPING = 10  # of critical
cdef const double PUSH_OUT_SPEED = 3  # m/s at most

cdef const double GRIP_RELAXATION = 1.6  # under 2, so that friction converges however unlike its two directions are
cdef const double SOLVED_SPEED = 0.005  # m/s; after a larger change, a prop's contacts are solved again
cdef const double NEGLIGIBLE_SPEED = 2e-5  # a smaller change is not worth making

cdef enum:
    SUBSTEPS = 4
    MAX_REPEATS = 4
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
    Vec3 last_velocity  # before this substep
    Vec3 last_spin
    int32_t source  # what Loads know it by
    bint slippery
    bint touched
    bint sunk  # in something, by more than a graze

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
    double force_limit  # finite for a shove or a jammed platform
    Vec3 grip  # the impulse of friction
    double grip_mass
    double friction
    double rolling  # the torque that resists rolling, for a unit of force,
    Vec3 brake  # and its impulse
    double rebound  # the speed to part at
    bint struck
    bint is_motor  # it has a speed to reach, and no gap to keep

ctypedef struct Round:  # one visit to every constraint
    double h
    double inverse_h
    double rate  # of pushing out, for a unit of depth; zero in a round with no springs
    double give  # the part of the impulse that a spring lets go


cdef inline double prepare_end(End* end, const Solid* solid, Vec3 normal, double* trace) noexcept nogil:
    """Returns the inverse mass along the normal, and adds to `trace` its sum along any three square axes."""
    cdef const Basis* response = &solid.response
    end.lever = cross(end.arm, normal)
    if not solid.inverse_mass:
        return 0
    end.response = out_of(response, end.lever)
    trace[0] += (3 * solid.inverse_mass + (response.x.x + response.y.y + response.z.z) * dot(end.arm, end.arm)
                 - dot(end.arm, out_of(response, end.arm)))
    return solid.inverse_mass + dot(end.lever, end.response)


cdef inline void prepare_constraint(Constraint* c, const Solid* a, const Solid* b) noexcept nogil:
    """Friction has one mass for every direction, so that it opposes sliding exactly."""
    cdef double trace = 0
    cdef double along_normal = prepare_end(&c.a, a, c.normal, &trace) + prepare_end(&c.b, b, c.normal, &trace)
    c.mass, c.grip_mass = 1 / along_normal, GRIP_RELAXATION / (trace - along_normal)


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


cdef inline bint solve_pressure(Constraint* c, Solid* a, Solid* b, Round terms) noexcept nogil:
    """Returns whether it changed much."""
    cdef double wanted = min(-c.gap * terms.rate, PUSH_OUT_SPEED), kept = 1 - terms.give
    if c.gap >= 0:
        wanted, kept = -c.gap * terms.inverse_h, 1
    cdef double impulse = (c.impulse + c.mass * wanted - c.mass * parting_speed(c, a, b)) * kept
    impulse = clamp(impulse, 0, c.force_limit * terms.h)
    cdef double change = impulse - c.impulse
    if fabs(change) > NEGLIGIBLE_SPEED * c.mass or impulse == 0 and change:
        press(c, a, b, change)
        c.impulse, c.struck = impulse, True
    return fabs(change) > SOLVED_SPEED * c.mass


cdef inline void solve_friction(Constraint* c, Solid* a, Solid* b) noexcept nogil:
    if c.impulse == 0 and dot(c.grip, c.grip) == 0:
        return
    cdef Vec3 slip = sub(add(a.velocity, cross(a.spin, c.a.arm)), add(b.velocity, cross(b.spin, c.b.arm)))
    cdef Vec3 grip = capped(along(c.grip, along(slip, c.normal, -dot(slip, c.normal)), -c.grip_mass),
                            c.friction * c.impulse)
    cdef Vec3 change = sub(grip, c.grip)
    cdef double least = NEGLIGIBLE_SPEED * c.grip_mass if c.impulse else 0
    if dot(change, change) > least * least:
        drag(c, a, b, change)
        c.grip = grip


cdef void resist_rolling(Constraint* c, Solid* a, Solid* b) noexcept nogil:
    cdef Vec3 roll = sub(a.spin, b.spin)
    cdef Vec3 axis = unit_or(roll, vec3(0, 1, 0))
    cdef double inertia = 1 / dot(axis, add(out_of(&a.response, axis), out_of(&b.response, axis)))
    cdef Vec3 brake = capped(along(c.brake, roll, -inertia), c.rolling * c.impulse)
    a.spin = add(a.spin, out_of(&a.response, sub(brake, c.brake)))
    b.spin = sub(b.spin, out_of(&b.response, sub(brake, c.brake)))
    c.brake = brake


cdef bint solve_round(Solid* solids, Constraint* constraints, int32_t count, Round terms) noexcept nogil:
    """A prop at a time, so that only one that is being hit pays for repeats. Friction waits for a round with no
    springs. Returns whether anything changed much."""
    cdef Constraint* c
    cdef Solid* a
    cdef int32_t i, first, end = 0
    cdef int _repeat
    cdef bint changed, any_changed = False
    while end < count:
        first, a = end, &solids[constraints[end].a.slot]
        while end < count and constraints[end].a.slot == constraints[first].a.slot:
            end += 1
        for _repeat in range(MAX_REPEATS):
            changed = False
            for i in range(first, end):
                c = &constraints[i]
                changed |= solve_pressure(c, a, &solids[c.b.slot], terms)
            for i in range(first, end if terms.rate == 0 else first):
                c = &constraints[i]
                solve_friction(c, a, &solids[c.b.slot])
                if c.rolling:
                    resist_rolling(c, a, &solids[c.b.slot])
            if not changed:
                break
            any_changed = True
    return any_changed


cdef void solve_rounds(Solid* solids, Constraint* constraints, int32_t count, Round terms, int most) noexcept nogil:
    while solve_round(solids, constraints, count, terms) and most > 1:
        most -= 1


cdef void solve_substep(Solid* solids, int32_t solid_count, Constraint* constraints, int32_t count,
                        double h, int rounds) noexcept nogil:
    """A spring of frequency w and damping z, stepped implicitly, is a rigid constraint that pushes out at
    w / (2 z + h w) and lets go of 1 / (1 + h w (2 z + h w)) of its impulse."""
    cdef double drag_term = 2 * CONTACT_DAMPING + h * CONTACT_FREQUENCY
    cdef Constraint* c
    cdef int32_t i
    solve_rounds(solids, constraints, count,
                 Round(h, 1 / h, CONTACT_FREQUENCY / drag_term, 1 / (1 + h * CONTACT_FREQUENCY * drag_term)), rounds)
    for i in range(solid_count):
        solids[i].shift = along(solids[i].shift, solids[i].velocity, h)
        solids[i].turn = along(solids[i].turn, solids[i].spin, h)
    for i in range(count):
        c = &constraints[i]
        if not c.is_motor:
            c.gap += h * parting_speed(c, &solids[c.a.slot], &solids[c.b.slot])
    solve_rounds(solids, constraints, count, Round(h, 1 / h, 0, 0), rounds)


cdef void solve_substeps(Solid* solids, int32_t solid_count, Constraint* constraints, int32_t count,
                         double h, int rounds) noexcept nogil:
    """Each starts by applying gravity and the last impulses again. After the first, that is only to repeat each
    solid's change of velocity."""
    cdef Constraint* c
    cdef Solid* solid
    cdef int32_t i
    cdef int substep
    for substep in range(SUBSTEPS):
        for i in range(solid_count):
            solid = &solids[i]
            if substep:
                solid.velocity, solid.last_velocity = (add(solid.velocity, sub(solid.velocity, solid.last_velocity)),
                                                       solid.velocity)
                solid.spin, solid.last_spin = add(solid.spin, sub(solid.spin, solid.last_spin)), solid.spin
            else:
                solid.last_velocity, solid.last_spin = solid.velocity, solid.spin
                solid.velocity = along(solid.velocity, solid.acceleration, h)
        for i in range(0 if substep else count):
            c = &constraints[i]
            if c.impulse:
                drag(c, &solids[c.a.slot], &solids[c.b.slot], along(c.grip, c.normal, c.impulse))
        solve_substep(solids, solid_count, constraints, count, h, rounds)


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

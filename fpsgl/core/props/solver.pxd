# Sequential impulses in substeps, with soft contacts (Catto 2024, "Solver2D": the soft step). Each substep solves once
# with springs that push overlaps out, moves, and solves again without them, so that they add no energy.
#
# A contact may have a gap, which it lets close and no more. So props stop at a surface and need not first enter it.

from fpsgl.core.common cimport (Vec3x4, add, add4, along, along4, choose4, dot4, f4, f4_abs, f4_add, f4_along,
                                f4_at_least, f4_at_most, f4_choose, f4_div, f4_inverse, f4_max, f4_min, f4_mul,
                                f4_of_lanes, f4_of_vector, f4_scaled, f4_splat, f4_sqrt, f4_square, f4_sub, first_three,
                                int32_t, memset, scaled, scaled4, sub4, unit4)
from fpsgl.core.props.bundles cimport ALL_LANES, Bundle, IDLE, Motion, Row, Solver, Twist
from fpsgl.core.props.constraints cimport SolverBody
from fpsgl.core.props.packing cimport (Pairs, Twists, finite, gather, gather_pairs, pack_impulses, pack_normals,
                                       scatter, scatter_pairs, speed_along, spin_from, unpack_bundle)

cdef extern from *:
    # Radians a second. At 60 Hz a stack sways without end; at 30 Hz five crates sag 7 mm.
    const double CONTACT_FREQUENCY "(2 * 3.141592653589793 * 40)"
    const double CONTACT_DAMPING "10.0"  # of critical
    const double PUSH_OUT_SPEED "3.0"  # m/s at most

    const double SOLVED_SPEED "0.005"  # m/s; after a larger change, a prop's contacts are solved again
    const double LEAST_SQUARE "1e-36"  # that is divided by

cdef enum:
    SUBSTEPS = 4
    MAX_REPEATS = 4

ctypedef struct Iteration:  # one visit to every constraint
    float inverse_h
    float rate  # of pushing out, for a unit of depth; zero in a round with no springs
    float kept  # the part of the impulse that a spring does not let go


cdef inline void apply_row(const Bundle* bundle, const Row* row, Pairs* pairs, f4 impulse) noexcept nogil:
    pairs.a.linear = along4(pairs.a.linear, row.direction, f4_mul(impulse, bundle.inverse_mass_a))
    pairs.a.angular = along4(pairs.a.angular, row.spin_a, impulse)
    if pairs.has_b:
        pairs.b.linear = sub4(pairs.b.linear, scaled4(row.direction, f4_mul(impulse, bundle.inverse_mass_b)))
        pairs.b.angular = sub4(pairs.b.angular, scaled4(row.spin_b, impulse))


cdef inline void set_impulse(const Bundle* bundle, Row* row, Pairs* pairs, f4 impulse, int lanes) noexcept nogil:
    if lanes != ALL_LANES:
        impulse = f4_choose(f4_of_lanes(lanes), f4_splat(0), row.impulse, impulse)
    apply_row(bundle, row, pairs, f4_sub(impulse, row.impulse))
    row.impulse = impulse


cdef inline f4 speed_missing(const Bundle* bundle, const Pairs* pairs, const Iteration* terms) noexcept nogil:
    """Along the normal: a gap may close and no more, and an overlap is pushed out."""
    cdef f4 rate = f4_choose(f4_splat(0), bundle.gap, f4_splat(-terms.inverse_h), f4_splat(-terms.rate))
    cdef f4 wanted = f4_min(f4_mul(bundle.gap, rate), f4_splat(<float>PUSH_OUT_SPEED))
    return f4_sub(wanted, speed_along(&bundle.normal, pairs))


cdef inline int solve_normals(Bundle* bundle, Pairs* pairs, f4 missing, const Iteration* terms,
                              int lanes) noexcept nogil:
    """Returns the lanes that changed much."""
    cdef Row* row = &bundle.normal
    cdef f4 zero = f4_splat(0), earlier = row.impulse
    cdef f4 impulse = f4_mul(f4_along(earlier, bundle.mass, missing),
                             f4_choose(zero, bundle.gap, f4_splat(1), f4_splat(terms.kept)))
    set_impulse(bundle, row, pairs, f4_min(f4_max(impulse, zero), bundle.impulse_limit), lanes)
    return ALL_LANES ^ f4_at_most(f4_abs(f4_sub(row.impulse, earlier)), f4_scaled(bundle.mass, <float>SOLVED_SPEED))


cdef inline f4 part_within(f4 squared, f4 limit) noexcept nogil:
    """The factor that caps a vector, from the square of its length."""
    return f4_min(f4_div(limit, f4_sqrt(f4_at_least(squared, LEAST_SQUARE))), f4_splat(1))


cdef inline f4 impulse_to_hold(const Bundle* bundle, const Row* row, const Pairs* pairs) noexcept nogil:
    return f4_sub(row.impulse, f4_mul(bundle.friction_mass, speed_along(row, pairs)))


cdef inline void solve_friction(Bundle* bundle, Pairs* pairs, int lanes) noexcept nogil:
    cdef f4 u = impulse_to_hold(bundle, &bundle.tangents[0], pairs)
    cdef f4 v = impulse_to_hold(bundle, &bundle.tangents[1], pairs)
    cdef f4 part = part_within(f4_along(f4_square(u), v, v), f4_mul(bundle.friction, bundle.normal.impulse))
    set_impulse(bundle, &bundle.tangents[0], pairs, f4_mul(u, part), lanes)
    set_impulse(bundle, &bundle.tangents[1], pairs, f4_mul(v, part), lanes)


cdef inline void resist_rolling(Bundle* bundle, int lanes) noexcept nogil:
    cdef Twists a = gather(bundle.a), b = gather(bundle.b)
    cdef Vec3x4 roll = add4(bundle.roll, sub4(a.angular, b.angular)), axis = unit4(roll)
    cdef f4 give = dot4(axis, add4(spin_from(&bundle.response_a, axis), spin_from(&bundle.response_b, axis)))
    cdef f4 inertia = f4_choose(give, f4_splat(LEAST_SQUARE), f4_splat(0), f4_inverse(f4_at_least(give, LEAST_SQUARE)))
    cdef Vec3x4 impulse = sub4(bundle.rolling_impulse, scaled4(roll, inertia))
    impulse = scaled4(impulse, part_within(dot4(impulse, impulse), f4_mul(bundle.rolling, bundle.normal.impulse)))
    impulse = choose4(f4_of_lanes(lanes), f4_splat(0), bundle.rolling_impulse, impulse)
    a.angular = add4(a.angular, spin_from(&bundle.response_a, sub4(impulse, bundle.rolling_impulse)))
    b.angular = sub4(b.angular, spin_from(&bundle.response_b, sub4(impulse, bundle.rolling_impulse)))
    bundle.rolling_impulse = impulse
    scatter(bundle.a, &a)
    scatter(bundle.b, &b)


cdef inline int lanes_to_repeat(const Bundle* bundle, int32_t round) noexcept nogil:
    cdef int lane, lanes = 0
    for lane in range(4):
        lanes |= (bundle.a[lane].repeats[(round - 1) & 1] == round - 1) << lane
    return lanes


cdef inline int solve_bundle(Bundle* bundle, const Iteration* terms, int lanes, bint has_b) noexcept nogil:
    """Friction waits for a round with no springs. Returns the lanes that changed much."""
    cdef Pairs pairs
    gather_pairs(bundle, &pairs, has_b)
    cdef f4 missing = speed_missing(bundle, &pairs, terms)
    if bundle.is_slack:
        if f4_at_most(missing, f4_splat(0)) == ALL_LANES:
            return 0
        pack_impulses(bundle)
    cdef int changed = solve_normals(bundle, &pairs, missing, terms, lanes) & lanes
    if terms.rate == 0:
        solve_friction(bundle, &pairs, lanes)
    scatter_pairs(bundle, &pairs)
    if terms.rate == 0 and bundle.rolls:
        resist_rolling(bundle, lanes)
    return changed


cdef inline bint solve_round(Solver* solver, const Iteration* terms, bint is_repeat) noexcept nogil:
    """A repeat is only for props whose constraints changed much in the last round. Returns whether any did in this."""
    cdef Bundle* bundle
    cdef Motion* motion
    cdef int32_t i
    cdef int lane, lanes, changed
    cdef bint any_changed = False
    solver.round += 1
    for i in range(solver.count):
        bundle = &solver.bundles[i]
        lanes = lanes_to_repeat(bundle, solver.round) if is_repeat else ALL_LANES
        if not lanes:
            continue
        changed = (solve_bundle(bundle, terms, lanes, False) if bundle.is_steady
                   else solve_bundle(bundle, terms, lanes, True))
        if changed:
            any_changed = True
            for lane in range(4):
                motion = bundle.a[lane]
                motion.repeats[solver.round & 1] = max(motion.repeats[solver.round & 1],
                                                       solver.round * (changed >> lane & 1))
    return any_changed


cdef inline void solve_iterations(Solver* solver, Iteration terms, int most) noexcept nogil:
    cdef int _iteration, _repeat
    for _iteration in range(max(most, 1)):
        if not solve_round(solver, &terms, False):
            return
        for _repeat in range(MAX_REPEATS - 1):
            if not solve_round(solver, &terms, True):
                break


cdef inline Twist twist_sum(Twist a, Twist b) noexcept nogil:
    return Twist(f4_add(a.linear, b.linear), f4_add(a.angular, b.angular))


cdef inline void solve_substep(Solver* solver, double h, int iterations) noexcept nogil:
    """A spring of frequency w and damping z, stepped implicitly, is a rigid constraint that pushes out at
    w / (2 z + h w) and lets go of 1 / (1 + h w (2 z + h w)) of its impulse."""
    cdef double drag_term = 2 * CONTACT_DAMPING + h * CONTACT_FREQUENCY
    cdef Bundle* bundle
    cdef Pairs pairs
    cdef int32_t i
    solve_iterations(solver, Iteration(<float>(1 / h), <float>(CONTACT_FREQUENCY / drag_term),
                                       <float>(1 - 1 / (1 + h * CONTACT_FREQUENCY * drag_term))), iterations)
    for i in range(solver.motion_count):
        solver.motions[i].total = twist_sum(solver.motions[i].total, solver.motions[i].change)
    for i in range(solver.count):
        bundle = &solver.bundles[i]
        gather_pairs(bundle, &pairs, not bundle.is_steady)
        bundle.gap = f4_along(bundle.gap, bundle.gap_time, speed_along(&bundle.normal, &pairs))
    solve_iterations(solver, Iteration(<float>(1 / h), 0, 1), iterations)
    for i in range(solver.count):
        bundle = &solver.bundles[i]
        if bundle.is_slack:
            continue
        bundle.normal.total = f4_add(bundle.normal.total, bundle.normal.impulse)
        bundle.tangents[0].total = f4_add(bundle.tangents[0].total, bundle.tangents[0].impulse)
        bundle.tangents[1].total = f4_add(bundle.tangents[1].total, bundle.tangents[1].impulse)


cdef inline void start_solve(Solver* solver, double h) noexcept nogil:
    """Applies gravity, and the last impulses again."""
    cdef Twist zero = Twist(f4_splat(0), f4_splat(0))
    cdef Motion* motion
    cdef Bundle* bundle
    cdef Pairs pairs
    cdef int32_t i, slack = solver.queues[0].count
    memset(&solver.motions[<int>IDLE], 0, sizeof(Motion))
    solver.motions[<int>IDLE].diagonal = f4_splat(1)
    for i in range(IDLE + 1, solver.motion_count):
        motion = &solver.motions[i]
        motion.change = Twist(f4_of_vector(scaled(motion.body.acceleration, h), 0), zero.angular)
        motion.earlier = motion.total = zero
    for i in range(solver.count):
        bundle = &solver.bundles[i]
        pack_normals(bundle, &solver.queues[0].items[i] if i < slack else &solver.queues[1].items[i - slack],
                     solver.motions, h)
        if i < slack:
            continue
        pack_impulses(bundle)
        gather_pairs(bundle, &pairs, not bundle.is_steady)
        apply_row(bundle, &bundle.normal, &pairs, bundle.normal.impulse)
        apply_row(bundle, &bundle.tangents[0], &pairs, bundle.tangents[0].impulse)
        apply_row(bundle, &bundle.tangents[1], &pairs, bundle.tangents[1].impulse)
        scatter_pairs(bundle, &pairs)


cdef inline void end_solve(Solver* solver, double h) noexcept nogil:
    cdef const Motion* motion
    cdef SolverBody* body
    cdef int32_t i
    for i in range(IDLE + 1, solver.motion_count):
        motion = &solver.motions[i]
        body = motion.body
        body.shift = scaled(along(first_three(finite(motion.total.linear)), body.velocity, SUBSTEPS), h)
        body.turn = scaled(along(first_three(finite(motion.total.angular)), body.angular_velocity, SUBSTEPS), h)
        body.velocity = along(body.velocity, body.acceleration, SUBSTEPS * h)
        body.angular_velocity = add(body.angular_velocity, first_three(finite(motion.change.angular)))
    for i in range(solver.count):
        unpack_bundle(&solver.bundles[i])
    solver.motion_count = solver.count = solver.queues[0].count = solver.queues[1].count = solver.round = 0


cdef inline void run_solver(Solver* solver, double h, int iterations) noexcept nogil:
    """Solves all that was added, and is then empty. To apply gravity and the last impulses again in a later substep
    is only to repeat each body's change of velocity."""
    cdef Motion* motion
    cdef Twist gain
    cdef int32_t i
    cdef int substep
    start_solve(solver, h)
    for substep in range(SUBSTEPS):
        for i in range(solver.motion_count if substep else 0):
            motion = &solver.motions[i]
            gain = Twist(f4_sub(motion.change.linear, motion.earlier.linear),
                         f4_sub(motion.change.angular, motion.earlier.angular))
            motion.earlier = motion.change
            motion.change = twist_sum(motion.change, gain)
        solve_substep(solver, h, iterations)
    end_solve(solver, h)

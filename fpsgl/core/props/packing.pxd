# Moving constraints and velocities into a bundle's lanes, and out again.

from fpsgl.core.common cimport (Vec3, Vec3x4, add4, along, along4, cross4, dot4, f4, f4_add, f4_along, f4_choose,
                                f4_clamp, f4_div, f4_from_doubles, f4_inverse, f4_mul, f4_of, f4_of_lanes, f4_scaled,
                                f4_splat, f4_store, f4_store_doubles, f4_sub, f4_transpose, grey4, mul4, scaled4, sub4,
                                transposed4, vec3, vec3x4)
from fpsgl.core.props.bundles cimport ALL_LANES, Bundle, InverseInertias, Lanes, Motion, Row, Twist
from fpsgl.core.props.constraints cimport Constraint, SolverBody

cdef extern from *:
    const double FRICTION_RELAXATION "1.6"  # under 2, so that friction converges however unlike its two directions are
    const double LARGEST_LANE "1e30"  # what overflows comes back as this

ctypedef struct Twists:  # of four bodies
    Vec3x4 linear
    Vec3x4 angular

ctypedef struct Pairs:  # the changes of velocity on both sides of a bundle
    Twists a
    Twists b
    bint has_b  # a steady body's is zero, and is left out


cdef inline Vec3x4 vectors_of(f4 a, f4 b, f4 c, f4 d, f4* last) noexcept nogil:
    cdef f4 rows[4]
    rows[0], rows[1], rows[2], rows[3] = a, b, c, d
    return transposed4(rows, last)


cdef inline void spread_vectors(Vec3x4 vectors, f4 last, f4* rows) noexcept nogil:
    rows[0], rows[1], rows[2], rows[3] = vectors.x, vectors.y, vectors.z, last
    f4_transpose(rows)


cdef inline Twists twists_of(const Twist* a, const Twist* b, const Twist* c, const Twist* d) noexcept nogil:
    cdef f4 unused
    return Twists(vectors_of(a.linear, b.linear, c.linear, d.linear, &unused),
                  vectors_of(a.angular, b.angular, c.angular, d.angular, &unused))


cdef inline Twists gather(Motion** motions) noexcept nogil:
    return twists_of(&motions[0].change, &motions[1].change, &motions[2].change, &motions[3].change)


cdef inline void scatter(Motion** motions, const Twists* twists) noexcept nogil:
    cdef f4 linear[4]
    cdef f4 angular[4]
    cdef int lane
    spread_vectors(twists.linear, f4_splat(0), linear)
    spread_vectors(twists.angular, f4_splat(0), angular)
    for lane in range(4):
        motions[lane].change.linear, motions[lane].change.angular = linear[lane], angular[lane]


cdef inline InverseInertias responses_of(Motion** m, f4* inverse_mass) noexcept nogil:
    cdef f4 unused
    return InverseInertias(vectors_of(m[0].diagonal, m[1].diagonal, m[2].diagonal, m[3].diagonal, inverse_mass),
                           vectors_of(m[0].products, m[1].products, m[2].products, m[3].products, &unused))


cdef inline Vec3x4 spin_from(const InverseInertias* response, Vec3x4 torque) noexcept nogil:
    cdef Vec3x4 p = response.products
    return add4(add4(mul4(response.diagonal, torque),
                     mul4(vec3x4(p.z, p.x, p.y), vec3x4(torque.y, torque.z, torque.x))),
                mul4(vec3x4(p.y, p.z, p.x), vec3x4(torque.z, torque.x, torque.y)))


cdef inline void gather_pairs(const Bundle* bundle, Pairs* pairs, bint has_b) noexcept nogil:
    pairs.a, pairs.has_b = gather(<Motion**>bundle.a), has_b
    if has_b:
        pairs.b = gather(<Motion**>bundle.b)


cdef inline void scatter_pairs(Bundle* bundle, const Pairs* pairs) noexcept nogil:
    scatter(bundle.a, &pairs.a)
    if pairs.has_b:
        scatter(bundle.b, &pairs.b)


cdef inline f4 speed_along(const Row* row, const Pairs* pairs) noexcept nogil:
    cdef f4 turning = f4_add(row.speed, dot4(pairs.a.angular, row.lever_a))
    if not pairs.has_b:
        return f4_add(turning, dot4(pairs.a.linear, row.direction))
    return f4_add(turning, f4_sub(dot4(sub4(pairs.a.linear, pairs.b.linear), row.direction),
                                  dot4(pairs.b.angular, row.lever_b)))


cdef inline void set_tangents(Bundle* bundle) noexcept nogil:
    """Duff et al. 2017, "Building an orthonormal basis, revisited"."""
    cdef Vec3x4 n = bundle.normal.direction
    cdef f4 zero = f4_splat(0), one = f4_splat(1)
    cdef f4 sign = f4_choose(zero, n.z, one, f4_splat(-1))
    cdef f4 a = f4_div(f4_splat(-1), f4_add(sign, n.z)), x = f4_mul(sign, n.x), y = f4_mul(n.y, a)
    bundle.tangents[0].direction = vec3x4(f4_along(one, x, f4_mul(n.x, a)), f4_mul(x, y), f4_sub(zero, x))
    bundle.tangents[1].direction = vec3x4(f4_mul(n.x, y), f4_along(sign, n.y, y), f4_sub(zero, n.y))


cdef inline Vec3x4 vectors_at(const Vec3* a, const Vec3* b, const Vec3* c, const Vec3* d, f4* last) noexcept nogil:
    """With the number that follows each."""
    return vectors_of(f4_from_doubles(&a.x), f4_from_doubles(&b.x), f4_from_doubles(&c.x), f4_from_doubles(&d.x), last)


cdef inline Twists starts_of(Motion** motions) noexcept nogil:
    return twists_of(&motions[0].start, &motions[1].start, &motions[2].start, &motions[3].start)


cdef inline void aim_row(const Bundle* bundle, Row* row) noexcept nogil:
    row.lever_a, row.speed = cross4(bundle.arm_a, row.direction), dot4(bundle.velocity, row.direction)
    if not bundle.is_steady:
        row.lever_b = cross4(bundle.arm_b, row.direction)


cdef inline void pack_normals(Bundle* bundle, const Lanes* lanes, Motion* motions, double h) noexcept nogil:
    """All that a slack bundle needs."""
    cdef Constraint** c = <Constraint**>lanes.constraints
    cdef int i, motors = 0
    bundle.is_steady, bundle.is_slack, bundle.rolls = lanes.is_steady, True, False
    bundle.lanes = lanes
    for i in range(4):
        bundle.a[i], bundle.b[i] = &motions[lanes.a[i]], &motions[lanes.b[i]]
        motors |= c[i].is_motor << i
    bundle.gap_time = f4_scaled(f4_of_lanes(ALL_LANES ^ motors), <float>h)
    bundle.normal.direction = vectors_at(&c[0].normal, &c[1].normal, &c[2].normal, &c[3].normal, &bundle.gap)
    bundle.arm_a = vectors_at(&c[0].arm_a, &c[1].arm_a, &c[2].arm_a, &c[3].arm_a, &bundle.friction)
    bundle.arm_b = vectors_at(&c[0].arm_b, &c[1].arm_b, &c[2].arm_b, &c[3].arm_b, &bundle.impulse_limit)
    bundle.impulse_limit = f4_scaled(bundle.impulse_limit, <float>h)
    cdef Twists a = starts_of(bundle.a), b = starts_of(bundle.b)
    bundle.velocity = sub4(add4(a.linear, cross4(a.angular, bundle.arm_a)),
                           add4(b.linear, cross4(b.angular, bundle.arm_b)))
    aim_row(bundle, &bundle.normal)


cdef inline f4 weigh_row(const Bundle* bundle, Row* row) noexcept nogil:
    """Returns its inverse mass."""
    row.spin_a, row.total = spin_from(&bundle.response_a, row.lever_a), f4_splat(0)
    cdef f4 inverse_mass = f4_add(bundle.inverse_mass_a, dot4(row.lever_a, row.spin_a))
    if bundle.is_steady:
        return inverse_mass
    row.spin_b = spin_from(&bundle.response_b, row.lever_b)
    return f4_add(inverse_mass, f4_add(bundle.inverse_mass_b, dot4(row.lever_b, row.spin_b)))


cdef inline void pack_impulses(Bundle* bundle) noexcept nogil:
    """The rest. Friction has one mass for every direction, so that it opposes sliding exactly."""
    cdef Constraint** c = <Constraint**>bundle.lanes.constraints
    cdef Vec3x4 friction_impulse = vectors_at(&c[0].friction_impulse, &c[1].friction_impulse, &c[2].friction_impulse,
                                              &c[3].friction_impulse, &bundle.normal.impulse)
    cdef f4 inverse_mass = f4_splat(0)
    cdef int i
    bundle.is_slack, bundle.rolls = False, c[0].rolling + c[1].rolling + c[2].rolling + c[3].rolling > 0
    bundle.response_a = responses_of(bundle.a, &bundle.inverse_mass_a)
    if bundle.rolls or not bundle.is_steady:
        bundle.response_b = responses_of(bundle.b, &bundle.inverse_mass_b)
    set_tangents(bundle)
    for i in range(2):
        aim_row(bundle, &bundle.tangents[i])
        bundle.tangents[i].impulse = dot4(friction_impulse, bundle.tangents[i].direction)
        inverse_mass = f4_add(inverse_mass, weigh_row(bundle, &bundle.tangents[i]))
    bundle.mass = f4_inverse(weigh_row(bundle, &bundle.normal))
    bundle.friction_mass = f4_div(f4_splat(<float>FRICTION_RELAXATION), inverse_mass)
    if bundle.rolls:
        bundle.rolling = f4_of(<float>c[0].rolling, <float>c[1].rolling, <float>c[2].rolling, <float>c[3].rolling)
        bundle.roll = sub4(starts_of(bundle.a).angular, starts_of(bundle.b).angular)
        bundle.rolling_impulse = grey4(f4_splat(0))


cdef inline f4 finite(f4 lanes) noexcept nogil:
    return f4_clamp(lanes, -LARGEST_LANE, LARGEST_LANE)


cdef inline void unpack_bundle(const Bundle* bundle) noexcept nogil:
    """Velocities come from the impulses, in float64, so that momentum is kept exactly."""
    cdef const Lanes* lanes = bundle.lanes
    cdef const Row* u = &bundle.tangents[0]
    cdef const Row* v = &bundle.tangents[1]
    cdef f4 impulses[4]
    cdef f4 totals[4]
    cdef float gaps[4]
    cdef double total[4]
    cdef SolverBody* body
    cdef int i
    f4_store(gaps, finite(bundle.gap))
    for i in range(lanes.count):
        lanes.constraints[i].gap = gaps[i]
    if bundle.is_slack:
        return
    spread_vectors(along4(scaled4(u.direction, u.impulse), v.direction, v.impulse), bundle.normal.impulse, impulses)
    spread_vectors(along4(along4(scaled4(u.direction, u.total), v.direction, v.total), bundle.normal.direction,
                          bundle.normal.total), bundle.normal.total, totals)
    for i in range(lanes.count):
        f4_store_doubles(&lanes.constraints[i].friction_impulse.x, finite(impulses[i]))
        f4_store_doubles(total, finite(totals[i]))
        lanes.constraints[i].total_impulse = total[3]
        body = bundle.a[i].body
        body.velocity = along(body.velocity, vec3(total[0], total[1], total[2]), body.inverse_mass)
        if not bundle.is_steady:
            body = bundle.b[i].body
            body.velocity = along(body.velocity, vec3(total[0], total[1], total[2]), -body.inverse_mass)

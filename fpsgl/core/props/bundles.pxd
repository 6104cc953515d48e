# Constraints in bundles of four that share no prop, one in each SIMD lane. A constraint goes in the first bundle with
# room after all that come before it on its props, so the result is that of solving them one by one, in order.
#
# A slack constraint has a gap and no impulse. Most stay so and need only a check, so they are bundled apart.
#
# Lanes are float32, so they hold only the change in each velocity over a pass.

from fpsgl.core.common cimport Basis, Vec3x4, dot, f4, f4_of_vector, free, int32_t, int64_t, reserve, vec3
from fpsgl.core.props.constraints cimport Constraint, SolverBody

cdef extern from *:
    const double SLACK_GAP "1e-4"  # metres; a narrower one is likely to close

cdef enum:
    IDLE = 0  # the motion of an empty lane
    ALL_LANES = 15

ctypedef struct Twist:  # a velocity and an angular velocity, each in the first three lanes
    f4 linear
    f4 angular

ctypedef struct Motion:  # of a body
    Twist change  # since the pass began,
    Twist earlier  # before this substep,
    Twist total  # and summed over the substeps
    Twist start
    f4 diagonal  # of the inverse inertia, then the inverse mass
    f4 products  # its yz, zx and xy
    SolverBody* body
    bint is_steady  # its velocity cannot change
    int32_t next_bundle[2]  # in each queue, after the last that it is in
    int32_t repeats[2]  # the last even and odd rounds in which its own constraints changed much

ctypedef struct InverseInertias:
    Vec3x4 diagonal
    Vec3x4 products

ctypedef struct Row:  # one direction of each constraint
    Vec3x4 direction
    Vec3x4 lever_a  # arm x direction
    Vec3x4 lever_b
    Vec3x4 spin_a  # from a unit impulse
    Vec3x4 spin_b
    f4 speed  # at the start of the pass
    f4 impulse  # in one substep,
    f4 total  # and in all

ctypedef struct Lanes:  # who is in a bundle
    Constraint* constraints[4]
    int32_t a[4]  # motions
    int32_t b[4]
    int32_t count
    int32_t next_open  # itself while it has room; else a later one, with none between that has
    bint is_steady  # so is every b

ctypedef struct BundleQueue:
    Lanes* items
    int32_t count
    int32_t capacity

ctypedef struct Bundle:
    const Lanes* lanes
    bint is_steady
    bint is_slack  # until it is not, only what gives the normal speeds is set
    bint rolls
    Motion* a[4]
    Motion* b[4]
    f4 inverse_mass_a
    f4 inverse_mass_b
    f4 gap
    f4 gap_time  # a substep; for a motor, zero
    f4 mass
    f4 impulse_limit
    Row normal
    f4 friction
    f4 friction_mass
    Row tangents[2]
    Vec3x4 arm_a  # from here on, only for packing and rolling
    Vec3x4 arm_b
    Vec3x4 velocity  # of a's point from b's, at the start of the pass
    InverseInertias response_a
    InverseInertias response_b
    f4 rolling
    Vec3x4 roll  # at the start of the pass
    Vec3x4 rolling_impulse

ctypedef struct Solver:  # takes any number of islands, so that small ones fill its lanes too
    Motion* motions
    BundleQueue queues[2]  # of the slack constraints, which are solved first, and the rest
    Bundle* bundles
    int32_t motion_count
    int32_t count  # of bundles
    int32_t motion_capacity
    int32_t bundle_capacity
    int32_t round
    Constraint blank  # all zero, for empty lanes


cdef inline void free_solver(Solver* solver) noexcept nogil:
    free(solver.motions)
    free(solver.queues[0].items)
    free(solver.queues[1].items)
    free(solver.bundles)


cdef inline void start_motion(Motion* motion, SolverBody* body) noexcept nogil:
    cdef const Basis* response = &body.response
    motion.start = Twist(f4_of_vector(body.velocity, 0), f4_of_vector(body.angular_velocity, 0))
    motion.diagonal = f4_of_vector(vec3(response.x.x, response.y.y, response.z.z), body.inverse_mass)
    motion.products = f4_of_vector(vec3(response.y.z, response.z.x, response.x.y), 0)
    motion.body, motion.is_steady = body, body.inverse_mass == 0 and dot(body.acceleration, body.acceleration) == 0
    motion.next_bundle[0] = motion.next_bundle[1] = motion.repeats[0] = motion.repeats[1] = 0


cdef inline int32_t first_open_bundle(BundleQueue* queue, int32_t index, Constraint* blank) noexcept nogil:
    """From this one on. It halves the paths that it follows, as union-find does."""
    cdef Lanes* lanes = queue.items
    cdef int i
    while index < queue.count and lanes[index].next_open != index:
        if lanes[index].next_open < queue.count:
            lanes[index].next_open = lanes[lanes[index].next_open].next_open
        index = lanes[index].next_open
    if index == queue.count:
        for i in range(4):
            lanes[index].constraints[i], lanes[index].a[i], lanes[index].b[i] = blank, IDLE, IDLE
        lanes[index].count, lanes[index].next_open, lanes[index].is_steady = 0, index, True
        queue.count += 1
    return index


cdef inline bint reserve_bundles(Solver* solver, int64_t extra) noexcept nogil:
    cdef BundleQueue* queue
    cdef int i
    for i in range(2):
        queue = &solver.queues[i]
        if not reserve(<void**>&queue.items, &queue.capacity, queue.count + extra, sizeof(Lanes)):
            return False
    return reserve(<void**>&solver.bundles, &solver.bundle_capacity, solver.count + extra, sizeof(Bundle))


cdef inline bint add_to_solver(Solver* solver, SolverBody* bodies, int32_t level, int32_t body_count,
                               Constraint* constraints, int32_t count) noexcept nogil:
    """Props' bodies come before the level's, and movers' after it. All must stay where they are until the solver has
    run. False, with no change, when out of memory."""
    cdef int32_t i, index, a, b, first = max(solver.motion_count, IDLE + 1)
    cdef Motion* motions
    cdef Constraint* c
    cdef Lanes* lanes
    cdef bint keeps_order = body_count > level + 1  # against a mover, the level must have the last word
    cdef int queue
    if not (reserve(<void**>&solver.motions, &solver.motion_capacity, <int64_t>first + body_count, sizeof(Motion))
            and reserve_bundles(solver, count)):
        return False
    motions, solver.motion_count = solver.motions, first + body_count
    for i in range(body_count):
        start_motion(&motions[first + i], &bodies[i])
    for i in range(count):
        c = &constraints[i]
        a, b, queue = first + c.a, first + c.b, keeps_order | (c.impulse > 0) | (c.gap < SLACK_GAP)
        index = first_open_bundle(&solver.queues[queue], max(motions[a].next_bundle[queue],
                                                             motions[b].next_bundle[queue]), &solver.blank)
        lanes = &solver.queues[queue].items[index]
        lanes.constraints[lanes.count], lanes.a[lanes.count], lanes.b[lanes.count] = c, a, b
        lanes.count += 1
        lanes.next_open += lanes.count == 4
        lanes.is_steady &= motions[b].is_steady
        motions[a].next_bundle[queue], motions[b].next_bundle[queue] = index + 1, (index + 1) * (c.b < level)
    solver.count = solver.queues[0].count + solver.queues[1].count
    return True

# A lower bound on how far a query travels before it can touch each of four boxes, in float32. Every rounding errs
# towards visiting a box, so the exact tests alone decide a result.

cdef const double PRUNE_PADDING = 2e-6  # of the lengths involved
cdef const double NEVER_ARRIVES = 1e18  # stands for 1 / 0, and gives no NaN when multiplied by 0

ctypedef struct Pruner:
    Boxes4 core  # the bounds of the capsule's axis
    f4 direction[3]
    f4 inverse[3]
    f4 radius


cdef inline double reciprocal(double rate) noexcept nogil:
    return 1 / rate if fabs(rate) > 1 / NEVER_ARRIVES else NEVER_ARRIVES


cdef inline double padded_radius(double radius, double axis) noexcept nogil:
    return radius + PRUNE_PADDING * (1 + radius + axis)


cdef inline void aim_pruner(Pruner* pruner, Box core, double radius, Vec3 direction) noexcept nogil:
    cdef int axis
    spread_box(core, &pruner.core)
    pruner.radius = f4_splat(<float>radius)
    for axis in range(3):
        pruner.direction[axis] = f4_splat(<float>component(direction, axis))
        pruner.inverse[axis] = f4_splat(<float>reciprocal(component(direction, axis)))


cdef inline int reachable_lanes(const Pruner* pruner, const Boxes4* boxes, float limit, bint is_node,
                                float* distances) noexcept nogil:
    cdef f4 zero = f4_splat(0), enters = f4_splat(-NOWHERE), leaves = f4_splat(limit)
    cdef f4 low, high, first, second, squared = zero, towards = zero
    cdef f4 offset[3]
    cdef int axis
    for axis in range(3):  # slabs, which take the capsule for a box
        low, high = f4_sub(boxes.low[axis], pruner.core.high[axis]), f4_sub(boxes.high[axis], pruner.core.low[axis])
        offset[axis] = f4_add(f4_max(low, zero), f4_min(high, zero))
        first = f4_mul(f4_sub(low, pruner.radius), pruner.inverse[axis])
        second = f4_mul(f4_add(high, pruner.radius), pruner.inverse[axis])
        enters, leaves = f4_max(enters, f4_min(first, second)), f4_min(leaves, f4_max(first, second))
    leaves = f4_mul(leaves, f4_splat(<float>(1 + PRUNE_PADDING)))
    cdef int lanes = f4_at_most(f4_max(enters, zero), leaves)
    if lanes & (lanes - is_node):  # a lone child is cheaper to open than to test again
        # With g from the axis to the box, the plane across g parts them until (|g| - radius) / (unit g . direction).
        # This spares the many triangles in the corners of the capsule's box.
        for axis in range(3):
            squared = f4_add(squared, f4_mul(offset[axis], offset[axis]))
            towards = f4_add(towards, f4_mul(offset[axis], pruner.direction[axis]))
        first = f4_sqrt(squared)
        towards = f4_max(f4_add(towards, f4_mul(first, f4_splat(<float>PRUNE_PADDING))), f4_splat(1 / NOWHERE))
        enters = f4_max(enters, f4_div(f4_mul(f4_sub(first, pruner.radius), first), towards))
        lanes &= f4_at_most(enters, leaves)
    f4_store(distances, enters)
    return lanes


cdef inline double distance_to_box(const Box* box, const Box* moving, Vec3 inverse, double limit) noexcept nogil:
    """The slab test for one box of the broad phase. Infinite for a miss."""
    cdef Vec3 low = sub(box.low, moving.high), high = sub(box.high, moving.low)
    cdef Vec3 first = vec3(low.x * inverse.x, low.y * inverse.y, low.z * inverse.z)
    cdef Vec3 second = vec3(high.x * inverse.x, high.y * inverse.y, high.z * inverse.z)
    low, high = lowest(first, second), highest(first, second)
    cdef double enters = max(low.x, low.y, low.z, 0.0)
    return enters if enters <= min(high.x, high.y, high.z, limit) else INFINITY

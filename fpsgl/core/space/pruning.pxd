# A lower bound on how far a query travels before it can touch each of four boxes, in float32. Every rounding errs
# towards visiting a box, so the exact tests alone decide a result.

from fpsgl.core.common cimport (Box, INFINITY, Vec3, Vec3x4, along4, choose4, component, dot4, f4, f4_add, f4_along,
                                f4_at_least, f4_at_most, f4_div, f4_max, f4_min, f4_mul, f4_scaled, f4_splat, f4_sqrt,
                                f4_square, f4_store, f4_sub, fabs, highest, lanes_of, least4, lowest, lowest_bit, most4,
                                mul4, scaled4, sub, sub4, sum4, vec3, vec3x4)
from fpsgl.core.geometry cimport Boxes4, BvhRef, Leaf, MAX_MESH_DEPTH, NOWHERE, child_part, leaf_corner, spread_box
from fpsgl.core.space.query cimport Query
from fpsgl.core.space.query_cache cimport CACHE_SIZE
from fpsgl.core.space.shapes cimport Shape

cdef extern from *:
    const double PRUNE_PADDING "2e-6"  # of the lengths involved
    const double NEVER_ARRIVES "1e18"  # stands for 1 / 0, and gives no NaN when multiplied by 0

cdef enum:
    SEARCH_STACK = 3 * MAX_MESH_DEPTH + CACHE_SIZE + 4

ctypedef struct StackEntry:
    float distance
    BvhRef part
    const Shape* shape

ctypedef struct SweepPruner:
    Boxes4 core  # the bounds of the capsule's axis
    f4 direction[3]
    f4 inverse[3]
    f4 radius

ctypedef struct Approach:  # to four boxes
    f4 enters
    f4 squared  # |g|^2
    f4 towards  # g . direction


cdef inline double reciprocal(double rate) noexcept nogil:
    return 1 / rate if fabs(rate) > 1 / NEVER_ARRIVES else NEVER_ARRIVES


cdef inline double padded_radius(double radius, double axis) noexcept nogil:
    return radius + PRUNE_PADDING * (1 + radius + axis)


cdef inline void aim_pruner(SweepPruner* pruner, Box core, double radius, Vec3 direction) noexcept nogil:
    cdef int axis
    spread_box(core, &pruner.core)
    pruner.radius = f4_splat(<float>radius)
    for axis in range(3):
        pruner.direction[axis] = f4_splat(<float>component(direction, axis))
        pruner.inverse[axis] = f4_splat(<float>reciprocal(component(direction, axis)))


cdef inline int reachable_lanes(const SweepPruner* pruner, const Boxes4* boxes, float limit,
                                Approach* approach) noexcept nogil:
    """With g from the axis to a box, the plane across g parts them until (|g| - radius) / (unit g . direction). That
    spares the many triangles in the corners of the capsule's box. Squared, the test takes no root and no division."""
    cdef f4 zero = f4_splat(0), enters = zero, leaves = f4_splat(limit), squared = zero, towards = zero
    cdef f4 low, high, first, second, offset
    cdef int axis
    for axis in range(3):  # slabs, which take the capsule for a box
        low, high = f4_sub(boxes.low[axis], pruner.core.high[axis]), f4_sub(boxes.high[axis], pruner.core.low[axis])
        first = f4_mul(f4_sub(low, pruner.radius), pruner.inverse[axis])
        second = f4_mul(f4_add(high, pruner.radius), pruner.inverse[axis])
        enters, leaves = f4_max(enters, f4_min(first, second)), f4_min(leaves, f4_max(first, second))
        offset = f4_add(f4_max(low, zero), f4_min(high, zero))
        squared, towards = f4_along(squared, offset, offset), f4_along(towards, offset, pruner.direction[axis])
    approach.enters, approach.squared, approach.towards = enters, squared, towards
    cdef f4 excess = f4_max(f4_sub(squared, f4_scaled(f4_max(towards, zero), limit)), zero)
    cdef f4 allowed = f4_mul(f4_square(f4_add(pruner.radius, f4_splat(limit * <float>PRUNE_PADDING))), squared)
    return f4_at_most(enters, f4_scaled(leaves, <float>(1 + PRUNE_PADDING))) & f4_at_most(f4_square(excess), allowed)


cdef inline void store_distances(const SweepPruner* pruner, const Approach* approach, float* distances) noexcept nogil:
    cdef f4 gap = f4_sqrt(approach.squared)
    cdef f4 towards = f4_at_least(f4_along(approach.towards, gap, f4_splat(<float>PRUNE_PADDING)), 1 / NOWHERE)
    f4_store(distances, f4_max(approach.enters, f4_div(f4_mul(f4_sub(gap, pruner.radius), gap), towards)))


cdef inline Vec3x4 offset_to_edge(Vec3x4 start, Vec3x4 end, f4 height) noexcept nogil:
    """From an upright axis that rises from the origin, as closer_edge finds it."""
    cdef Vec3x4 edge = sub4(end, start)
    cdef f4 zero = f4_splat(0), flat = f4_at_least(f4_along(f4_square(edge.x), edge.z, edge.z), 1 / NOWHERE)
    cdef f4 pull = f4_sub(zero, f4_along(f4_mul(start.x, edge.x), start.z, edge.z))
    cdef f4 y = f4_along(start.y, edge.y, f4_div(f4_min(f4_max(pull, zero), flat), flat))
    cdef f4 squared = f4_along(flat, edge.y, edge.y)
    pull = f4_along(pull, f4_sub(f4_min(f4_max(y, zero), height), start.y), edge.y)
    cdef Vec3x4 point = along4(start, edge, f4_div(f4_min(f4_max(pull, zero), squared), squared))
    point.y = f4_sub(point.y, f4_min(f4_max(point.y, zero), height))
    return point


cdef inline Vec3x4 shorter4(Vec3x4 a, Vec3x4 b) noexcept nogil:
    return choose4(dot4(a, a), dot4(b, b), a, b)


cdef inline f4 parted_until(const SweepPruner* pruner, const Vec3x4* corners, Vec3x4 size, f4 radius,
                            Vec3x4 way) noexcept nogil:
    """How far the capsule goes before it reaches the plane across `way` that the triangles are behind."""
    cdef f4 span = f4_sqrt(dot4(way, way))
    cdef Vec3x4 own = mul4(way, size)
    cdef f4 reach = sum4(vec3x4(f4_at_least(own.x, 0), f4_at_least(own.y, 0), f4_at_least(own.z, 0)))
    cdef f4 gap = f4_sub(least4(vec3x4(dot4(way, corners[0]), dot4(way, corners[1]), dot4(way, corners[2]))),
                         f4_along(reach, span, radius))
    cdef f4 towards = f4_along(dot4(way, lanes_of(pruner.direction)), span, f4_splat(<float>PRUNE_PADDING))
    return f4_div(gap, f4_at_least(towards, 1 / NOWHERE))


cdef inline int reachable_triangles(const SweepPruner* pruner, const Leaf* leaf, float limit,
                                    float* distances) noexcept nogil:
    """By the planes across the way to each triangle's nearest edge: from the start, and from where the capsule passes
    it. Those ways need not be exact, since the corners are measured along them."""
    cdef Vec3x4 low = lanes_of(pruner.core.low), size = sub4(lanes_of(pruner.core.high), low)
    cdef Vec3x4 a = sub4(leaf_corner(leaf, 0), low), b = sub4(leaf_corner(leaf, 1), low)
    cdef Vec3x4 c = sub4(leaf_corner(leaf, 2), low), direction = lanes_of(pruner.direction)
    cdef Vec3x4[3] corners = [a, b, c]
    cdef Vec3x4 way = shorter4(shorter4(offset_to_edge(a, b, size.y), offset_to_edge(b, c, size.y)),
                               offset_to_edge(c, a, size.y))
    cdef f4 farthest = f4_sqrt(most4(vec3x4(dot4(a, a), dot4(b, b), dot4(c, c))))
    cdef f4 radius = f4_along(pruner.radius, farthest, f4_splat(<float>PRUNE_PADDING))
    cdef f4 enters = parted_until(pruner, corners, size, radius, way), end = f4_splat(limit)
    cdef int lanes = f4_at_most(enters, end)
    f4_store(distances, enters)
    if lanes:
        way = sub4(way, scaled4(direction, f4_min(f4_at_least(dot4(way, direction), 0), end)))
        lanes &= f4_at_most(parted_until(pruner, corners, size, radius, way), end)
    return lanes


cdef inline double distance_to_box(const Box* box, const Box* moving, Vec3 inverse, double limit) noexcept nogil:
    """The slab test for one box of the broad phase. Infinite for a miss."""
    cdef Vec3 low = sub(box.low, moving.high), high = sub(box.high, moving.low)
    cdef Vec3 first = vec3(low.x * inverse.x, low.y * inverse.y, low.z * inverse.z)
    cdef Vec3 second = vec3(high.x * inverse.x, high.y * inverse.y, high.z * inverse.z)
    low, high = lowest(first, second), highest(first, second)
    cdef double enters = max(low.x, low.y, low.z, 0.0)
    return enters if enters <= min(high.x, high.y, high.z, limit) else INFINITY


cdef inline int push_sorted(StackEntry* stack, int base, int depth, float distance, BvhRef part,
                            const Shape* shape) noexcept nogil:
    """Keeps the entries from `base` up with the nearest on top. Returns the new depth."""
    cdef int place = depth
    while place > base and stack[place - 1].distance < distance:
        stack[place] = stack[place - 1]
        place -= 1
    stack[place] = StackEntry(distance, part, shape)
    return depth + 1


cdef inline float search_limit(const Query* query) noexcept nogil:
    return <float>(query.best.distance * (1 + PRUNE_PADDING))


cdef inline int push_all_but_nearest(StackEntry* stack, int* depth, const Shape* shape, BvhRef parent, int lanes,
                                     const float* distances) noexcept nogil:
    """Returns the nearest lane, which is better kept in hand than stacked."""
    cdef int nearest = lowest_bit(lanes), other, base = depth[0]
    lanes &= lanes - 1
    while lanes:
        other = lowest_bit(lanes)
        lanes &= lanes - 1
        if distances[other] < distances[nearest]:
            nearest, other = other, nearest
        depth[0] = push_sorted(stack, base, depth[0], distances[other], child_part(shape.mesh, parent, other), shape)
    return nearest

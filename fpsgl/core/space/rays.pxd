# A ray through one mesh. It has steps of its own, because a ray needs half the arithmetic that a capsule does. Which
# boxes a ray enters is a coin toss, so the steps sort and push them without a branch.

from fpsgl.core.common cimport (INFINITY, Vec3, Vec3x4, absolute, component, copysign, f4, f4_add, f4_at_most,
                                f4_choose, f4_load, f4_max, f4_min, f4_mul, f4_scaled, f4_splat, f4_sub, fabs, int32_t,
                                int64_t, least4, lowest_bit, memcpy, most4, splat4, sub4, uint32_t, uint64_t, vec3x4)
from fpsgl.core.geometry cimport (BvhRef, ClosestPoint, FLOAT_ROUNDING, Leaf, MAX_MESH_DEPTH, Node, Triangle, leaf_part,
                                  ray_triangle)
from fpsgl.core.space.pruning cimport PRUNE_PADDING, reciprocal, search_limit
from fpsgl.core.space.query cimport Query, record_contact
from fpsgl.core.space.shapes cimport Shape, mesh_point, mesh_vector, placed_triangle

cdef extern from *:
    const float SHEAR_ROUNDING "1e-6f"  # of the coordinates involved

cdef enum:
    RAY_STACK_SIZE = 3 * MAX_MESH_DEPTH + 5
    NO_PART = -8  # ~7, and no leaf has a lane 7

ctypedef struct Ray:  # in a mesh's frame
    f4 inverse[3]
    f4 near_origin[3]  # rounded so that it errs towards entering a box
    f4 far_origin[3]
    size_t near_row[3]  # bytes into a node: a ray enters through the high side of an axis that it runs down
    size_t far_row[3]
    float limit
    int depth
    int64_t stack[RAY_STACK_SIZE]  # a distance's bits above a part's, so that they sort as integers

ctypedef struct Shear:  # takes a ray to the z axis (Woop et al. 2013, "Watertight ray/triangle intersection")
    size_t axes[3]
    float origin[3]
    float slope[2]
    float sign
    float rate  # z a metre
    float remoteness  # of the origin

ctypedef struct MeshRay:
    const Shape* shape
    Vec3 origin
    Shear shear
    Ray ray


cdef inline void start_ray(Ray* ray, float limit) noexcept nogil:
    ray.limit, ray.depth, ray.stack[0] = limit, 1, <uint32_t>NO_PART


cdef inline size_t row_offset(int axis, int is_high) noexcept nogil:
    return sizeof(f4) * (axis + 3 * is_high)


cdef inline void aim_ray(Ray* ray, Vec3 origin, Vec3 direction) noexcept nogil:
    cdef double rate, start, margin
    cdef int axis, falls
    for axis in range(3):
        rate, start = reciprocal(component(direction, axis)), component(origin, axis)
        falls, margin = rate < 0, copysign(PRUNE_PADDING + FLOAT_ROUNDING * fabs(start), rate)
        ray.inverse[axis] = f4_splat(<float>rate)
        ray.near_origin[axis] = f4_splat(<float>(start + margin))
        ray.far_origin[axis] = f4_splat(<float>(start - margin))
        ray.near_row[axis], ray.far_row[axis] = row_offset(axis, falls), row_offset(axis, 1 - falls)


cdef inline void order_pair(int64_t* entries, int far, int near) noexcept nogil:
    entries[far], entries[near] = max(entries[far], entries[near]), min(entries[far], entries[near])


cdef inline f4 node_row(const Node* node, size_t offset) noexcept nogil:
    return f4_load(<const float*>(<const char*>node + offset))


cdef inline void push_parts(Ray* ray, f4 enters, const BvhRef* parts) noexcept nogil:
    """Those that it enters, the nearest last. The others have a negative distance."""
    cdef uint32_t distances[4]
    cdef int64_t entries[4]
    cdef int i, depth = ray.depth
    memcpy(distances, &enters, sizeof(distances))
    for i in range(4):
        entries[i] = <int64_t>(<uint64_t>distances[i] << 32 | <uint32_t>parts[i])
    order_pair(entries, 0, 1)
    order_pair(entries, 2, 3)
    order_pair(entries, 0, 2)
    order_pair(entries, 1, 3)
    order_pair(entries, 1, 2)
    for i in range(4):  # misses are negative, so they come last and are left above the top
        ray.stack[depth + i] = entries[i]
    ray.depth = <int>(depth + 4 + (entries[0] >> 63) + (entries[1] >> 63) + (entries[2] >> 63) + (entries[3] >> 63))


cdef inline void open_node(Ray* ray, const Node* node) noexcept nogil:
    cdef f4 enters = f4_splat(0), leaves = f4_splat(ray.limit)
    cdef int i
    for i in range(3):
        enters = f4_max(f4_mul(f4_sub(node_row(node, ray.near_row[i]), ray.near_origin[i]), ray.inverse[i]), enters)
        leaves = f4_min(f4_mul(f4_sub(node_row(node, ray.far_row[i]), ray.far_origin[i]), ray.inverse[i]), leaves)
    push_parts(ray, f4_choose(enters, f4_scaled(leaves, <float>(1 + PRUNE_PADDING)), enters, f4_splat(-1)), node.child)


cdef inline BvhRef next_part(Ray* ray) noexcept nogil:
    """NO_PART, once, when none is left."""
    ray.depth -= 1
    return <BvhRef><uint32_t>ray.stack[ray.depth]


cdef inline void shorten_ray(Ray* ray, float limit) noexcept nogil:
    """Drops the parts that begin beyond the new limit."""
    cdef uint32_t bits
    cdef int i, kept = 1
    memcpy(&bits, &limit, sizeof(bits))
    for i in range(1, ray.depth):
        ray.stack[kept] = ray.stack[i]
        kept += ray.stack[i] >> 32 <= bits
    ray.limit, ray.depth = limit, kept


cdef inline void aim_shear(Shear* shear, Vec3 origin, Vec3 direction) noexcept nogil:
    cdef float[3] start = [<float>origin.x, <float>origin.y, <float>origin.z]
    cdef float[3] rates = [<float>direction.x, <float>direction.y, <float>direction.z]
    cdef Vec3 size = absolute(direction)
    cdef int is_z = (size.z > size.x) & (size.z > size.y)
    cdef int z = 2 * is_z + ((size.y > size.x) & ~is_z), x = (z + 1) % 3, y = 3 - x - z
    cdef float rate = <float>fabs(rates[z])
    shear.axes[0], shear.axes[1], shear.axes[2] = x, y, z
    shear.origin[0], shear.origin[1], shear.origin[2] = start[x], start[y], start[z]
    shear.slope[0], shear.slope[1] = rates[x] / rate, rates[y] / rate
    shear.sign, shear.rate = <float>copysign(1, rates[z]), rate
    shear.remoteness = <float>(fabs(origin.x) + fabs(origin.y) + fabs(origin.z))


cdef inline Vec3x4 sheared_corner(const Shear* shear, const Leaf* leaf, int corner) noexcept nogil:
    cdef Vec3x4 point = sub4(vec3x4(f4_load(leaf.corner[corner][shear.axes[0]]),
                                    f4_load(leaf.corner[corner][shear.axes[1]]),
                                    f4_load(leaf.corner[corner][shear.axes[2]])), splat4(shear.origin))
    cdef f4 z = f4_scaled(point.z, shear.sign)
    return vec3x4(f4_sub(point.x, f4_scaled(z, shear.slope[0])), f4_sub(point.y, f4_scaled(z, shear.slope[1])), z)


cdef inline f4 edge_function(Vec3x4 a, Vec3x4 b) noexcept nogil:
    return f4_sub(f4_mul(a.x, b.y), f4_mul(a.y, b.x))


cdef inline int crossed_lanes(const MeshRay* local, const Leaf* leaf) noexcept nogil:
    """The triangles of a leaf that float32 cannot rule out."""
    cdef const Shear* shear = &local.shear
    cdef Vec3x4 a = sheared_corner(shear, leaf, 0), b = sheared_corner(shear, leaf, 1)
    cdef Vec3x4 c = sheared_corner(shear, leaf, 2)
    cdef Vec3x4 sides = vec3x4(edge_function(a, b), edge_function(b, c), edge_function(c, a))
    cdef Vec3x4 x = vec3x4(a.x, b.x, c.x), y = vec3x4(a.y, b.y, c.y), z = vec3x4(a.z, b.z, c.z)
    cdef f4 zero = f4_splat(0), nearest = least4(z), behind = f4_sub(zero, most4(z))
    cdef f4 width = f4_max(f4_max(most4(x), most4(y)), f4_sub(zero, f4_min(least4(x), least4(y))))
    cdef f4 extent = f4_sub(f4_add(width, f4_splat(shear.remoteness)), f4_min(nearest, behind))
    cdef f4 error = f4_scaled(extent, SHEAR_ROUNDING)
    cdef f4 outside = f4_min(most4(sides), f4_sub(zero, least4(sides)))
    outside = f4_sub(outside, f4_mul(f4_scaled(error, 4), f4_add(width, error)))
    cdef f4 beyond = f4_sub(f4_max(behind, f4_sub(nearest, f4_splat(local.ray.limit * shear.rate))), error)
    return f4_at_most(f4_max(outside, beyond), zero)


cdef inline void test_lanes(Query* query, MeshRay* local, BvhRef part, int lanes) noexcept nogil:
    cdef Triangle triangle
    cdef ClosestPoint closest
    cdef double distance
    cdef int32_t row
    cdef BvhRef one
    while lanes:
        one = leaf_part(~part >> 3, lowest_bit(lanes))
        lanes &= lanes - 1
        row = placed_triangle(local.shape, one, local.origin, &triangle)
        distance = ray_triangle(&triangle, query.direction, query.best.distance, &closest)
        if distance < INFINITY:
            record_contact(query, distance, 0, &closest, local.shape, row, one)
    shorten_ray(&local.ray, search_limit(query))


cdef inline BvhRef enter_mesh(MeshRay* local, const Query* query, const Shape* shape) noexcept nogil:
    """Returns the first part to visit."""
    cdef Vec3 origin = mesh_point(shape, query.origin), direction = mesh_vector(shape, query.direction)
    local.shape, local.origin = shape, origin
    start_ray(&local.ray, search_limit(query))
    aim_ray(&local.ray, origin, direction)
    aim_shear(&local.shear, origin, direction)
    return shape.mesh.root


cdef inline void trace_ray(Query* query, const Shape* shape) noexcept nogil:
    cdef MeshRay local
    cdef BvhRef part = enter_mesh(&local, query, shape)
    cdef int lanes
    while part != NO_PART:
        if part >= 0:
            open_node(&local.ray, &shape.mesh.nodes[part])
        elif (lanes := crossed_lanes(&local, &shape.mesh.leaves[~part >> 3])):
            test_lanes(query, &local, part, lanes)
        part = next_part(&local.ray)

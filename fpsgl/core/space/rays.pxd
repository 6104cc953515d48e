# A ray through one mesh. It has a loop of its own, because a ray needs half the arithmetic that a capsule does.

from fpsgl.core.common cimport (INFINITY, Vec3, component, copysign, f4, f4_at_most, f4_load, f4_max, f4_min, f4_mul,
                                f4_splat, f4_store, f4_sub, fabs, int32_t, lowest_bit)
from fpsgl.core.geometry cimport (Boxes4, BvhRef, ClosestPoint, FLOAT_ROUNDING, Node, Triangle, child_boxes, leaf_part,
                                  ray_triangle)
from fpsgl.core.space.pruning cimport (PRUNE_PADDING, SEARCH_STACK, StackEntry, push_all_but_nearest, reciprocal,
                                       search_limit)
from fpsgl.core.space.query cimport Query, record_contact
from fpsgl.core.space.shapes cimport Shape, placed_triangle

ctypedef struct Ray:
    f4 inverse[3]
    f4 near_origin[3]  # rounded so that it errs towards entering a box
    f4 far_origin[3]
    int near_row[3]  # of the six in a node: a ray enters through the high side of an axis that it runs down
    int far_row[3]


cdef inline void aim_ray(Ray* ray, Vec3 origin, Vec3 direction) noexcept nogil:
    cdef double rate, start, margin
    cdef int axis
    for axis in range(3):
        rate, start = reciprocal(component(direction, axis)), component(origin, axis)
        margin = copysign(PRUNE_PADDING + FLOAT_ROUNDING * fabs(start), rate)
        ray.inverse[axis] = f4_splat(<float>rate)
        ray.near_origin[axis] = f4_splat(<float>(start + margin))
        ray.far_origin[axis] = f4_splat(<float>(start - margin))
        ray.near_row[axis], ray.far_row[axis] = axis + 3 * (rate < 0), axis + 3 * (rate > 0)


cdef inline int pierced_lanes(const Ray* ray, const float* rows, float limit, float* distances) noexcept nogil:
    cdef f4 enters[3]
    cdef f4 leaves[3]
    cdef int axis
    for axis in range(3):
        enters[axis] = f4_mul(f4_sub(f4_load(rows + 4 * ray.near_row[axis]), ray.near_origin[axis]), ray.inverse[axis])
        leaves[axis] = f4_mul(f4_sub(f4_load(rows + 4 * ray.far_row[axis]), ray.far_origin[axis]),
                              f4_mul(ray.inverse[axis], f4_splat(<float>(1 + PRUNE_PADDING))))
    cdef f4 latest = f4_max(f4_max(enters[0], enters[1]), f4_max(enters[2], f4_splat(0)))
    f4_store(distances, latest)
    return f4_at_most(latest, f4_min(f4_min(leaves[0], leaves[1]), f4_min(leaves[2], f4_splat(limit))))


cdef inline void trace_leaf(Query* query, const Ray* ray, const Shape* shape, BvhRef part, Vec3 origin) noexcept nogil:
    cdef Boxes4 boxes
    cdef Triangle triangle
    cdef ClosestPoint closest
    cdef float distances[4]
    cdef double distance
    cdef int32_t row
    cdef BvhRef one
    child_boxes(shape.mesh, part, &boxes)
    cdef int lanes = pierced_lanes(ray, <const float*>&boxes, search_limit(query), distances)
    while lanes:
        one = leaf_part(~part >> 3, lowest_bit(lanes))
        lanes &= lanes - 1
        row = placed_triangle(shape, one, origin, &triangle)
        distance = ray_triangle(&triangle, query.direction, query.best.distance, &closest)
        if distance < INFINITY:
            record_contact(query, distance, 0, &closest, shape, row, one)


cdef inline void trace_ray(Query* query, const Shape* shape, Vec3 origin, Vec3 direction) noexcept nogil:
    """`origin` and `direction` are in the mesh's frame."""
    cdef StackEntry stack[SEARCH_STACK]
    cdef float distances[4]
    cdef float limit = search_limit(query)
    cdef const Node* nodes = shape.mesh.nodes
    cdef const Node* node
    cdef BvhRef part = shape.mesh.root
    cdef int depth = 0, lanes
    cdef Ray ray
    aim_ray(&ray, origin, direction)
    while True:
        if part < 0:
            trace_leaf(query, &ray, shape, part, origin)
            limit = search_limit(query)
        else:
            node = &nodes[part]
            lanes = pierced_lanes(&ray, <const float*>node, limit, distances)
            if lanes:
                part = node.child[push_all_but_nearest(stack, &depth, shape, part, lanes, distances)]
                continue
        while depth and stack[depth - 1].distance > limit:
            depth -= 1
        if depth == 0:
            return
        depth -= 1
        part = stack[depth].part

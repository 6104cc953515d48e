# A capsule through a mesh's tree, or through a query cache, nearest box first.

from fpsgl.core.common cimport INFINITY, Vec3, add, box_between, box_of_capsule, int32_t, lowest_lane, vec3
from fpsgl.core.geometry cimport (Boxes4, BvhRef, ClosestPoint, Triangle, child_boxes, child_part, closest_to_axis,
                                  face_normal, is_triangle, node_boxes, sweep_triangle)
from fpsgl.core.space.counters cimport IN_TREE, IN_TRIANGLES, ProfileCounters, count_work, enter_phase
from fpsgl.core.space.pruning cimport (SEARCH_STACK, StackEntry, SweepPruner, aim_pruner, padded_radius,
                                       push_all_but_nearest, push_sorted, reachable_lanes, search_limit)
from fpsgl.core.space.query cimport Query, RAY, SWEEP, record_contact
from fpsgl.core.space.query_cache cimport QueryCache
from fpsgl.core.space.rays cimport trace_ray
from fpsgl.core.space.shapes cimport Shape, mesh_point, mesh_vector, placed_triangle


cdef inline double touch_triangle(const Query* query, const Triangle* triangle, double radius,
                                  ClosestPoint* closest) noexcept nogil:
    if query.query_type == SWEEP:
        return sweep_triangle(triangle, query.axis, radius, query.direction, query.best.distance,
                              query.tolerated_depth, closest)
    closest_to_axis(triangle, face_normal(triangle), vec3(0, 0, 0), query.axis, closest)
    return 0 if closest.separation < radius else INFINITY


cdef inline void test_triangle(Query* query, const Shape* shape, BvhRef part, Vec3 local_origin) noexcept nogil:
    cdef Triangle triangle
    cdef ClosestPoint closest
    cdef int32_t row = placed_triangle(shape, part, local_origin, &triangle)
    cdef double distance = touch_triangle(query, &triangle, query.radius, &closest)
    if distance < INFINITY:
        record_contact(query, distance, query.radius - closest.separation, &closest, shape, row, part)


cdef inline void traverse(Query* query, const SweepPruner* pruner, Vec3 local_origin, StackEntry* stack,
                          int depth) noexcept nogil:
    cdef Boxes4 boxes
    cdef float distances[4]
    cdef float limit = search_limit(query)
    cdef ProfileCounters* counters = query.counters
    cdef const Shape* shape
    cdef BvhRef part
    cdef int lanes
    while depth:
        depth -= 1
        if stack[depth].distance > limit:
            continue
        shape, part = stack[depth].shape, stack[depth].part
        while not is_triangle(part):
            count_work(counters, 1, 0, 0)
            child_boxes(shape.mesh, part, &boxes)
            lanes = reachable_lanes(pruner, &boxes, limit, part >= 0, distances)
            if not lanes:
                break
            part = child_part(shape.mesh, part, push_all_but_nearest(stack, &depth, shape, part, lanes, distances))
        else:
            count_work(counters, 0, 1, 0)
            enter_phase(counters, IN_TRIANGLES)
            test_triangle(query, shape, part, local_origin)
            enter_phase(counters, IN_TREE)
            limit = search_limit(query)


cdef inline double pruning_radius(const Query* query) noexcept nogil:
    return padded_radius(query.radius, query.axis)


cdef inline void test_mesh(Query* query, const Shape* shape) noexcept nogil:
    cdef StackEntry stack[SEARCH_STACK]
    cdef SweepPruner pruner
    cdef Vec3 origin = mesh_point(shape, query.origin), axis = vec3(0, query.axis, 0), direction = query.direction
    cdef double radius = pruning_radius(query)
    if not shape.aligned:
        axis, direction, radius = mesh_vector(shape, axis), mesh_vector(shape, direction), radius / shape.scale
    if query.query_type == RAY:
        trace_ray(query, shape, origin, direction)
        return
    aim_pruner(&pruner, box_between(origin, add(origin, axis)), radius, direction)
    stack[0] = StackEntry(0, shape.mesh.root, shape)
    traverse(query, &pruner, origin, stack, 1)


cdef inline void test_cached(Query* query, const QueryCache* nearby) noexcept nogil:
    cdef StackEntry stack[SEARCH_STACK]
    cdef SweepPruner pruner
    cdef Boxes4 boxes
    cdef float distances[4]
    cdef int group, lanes, lane, depth = 0, groups = (nearby.count + 3) >> 2
    aim_pruner(&pruner, box_of_capsule(query.origin, query.axis, 0), pruning_radius(query), query.direction)
    for group in range(groups):
        node_boxes(&nearby.groups[group], &boxes)
        lanes = reachable_lanes(&pruner, &boxes, search_limit(query), False, distances)
        while lanes:
            lane = lowest_lane(lanes)
            lanes &= lanes - 1
            depth = push_sorted(stack, 0, depth, distances[lane], nearby.groups[group].child[lane],
                                nearby.shapes[4 * group + lane])
    count_work(query.counters, groups, 0, 0)
    if depth:
        traverse(query, &pruner, query.origin, stack, depth)

# A capsule through a mesh's tree, or through a query cache, nearest box first.

from fpsgl.core.common cimport (Box, INFINITY, Vec3, add, box_between, box_of_capsule, box_swept, int32_t, lowest_bit,
                                scaled, uint32_t, vec3)
from fpsgl.core.geometry cimport (Boxes4, BvhRef, ClosestPoint, Triangle, child_boxes, child_part, closest_to_axis,
                                  face_normal, is_triangle, node_boxes, read_triangle, sweep_triangle)
from fpsgl.core.space.counters cimport IN_TREE, IN_TRIANGLES, ProfileCounters, count_work, enter_phase
from fpsgl.core.space.pruning cimport (Approach, SEARCH_STACK, StackEntry, SweepPruner, aim_pruner, padded_radius,
                                       push_all_but_nearest, push_sorted, reachable_lanes, reachable_triangles,
                                       search_limit, store_distances)
from fpsgl.core.space.query cimport Query, RAY, SWEEP, record_contact
from fpsgl.core.space.query_cache cimport QueryCache, keep_plane, touched_entries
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
    cdef Approach approach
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
            lanes = reachable_lanes(pruner, &boxes, limit, &approach)
            if part < 0 and lanes:
                lanes &= reachable_triangles(pruner, &shape.mesh.leaves[~part >> 3], limit, distances)
            elif lanes & (lanes - 1):
                store_distances(pruner, &approach, distances)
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


cdef inline Box query_bounds(const Query* query) noexcept nogil:
    """As far as its best contact yet."""
    return box_swept(box_of_capsule(query.origin, query.axis, pruning_radius(query)),
                     scaled(query.direction, query.best.distance))


cdef inline void test_mesh(Query* query, const Shape* shape) noexcept nogil:
    if query.query_type == RAY:
        trace_ray(query, shape)
    else:
        sweep_mesh(query, shape)


cdef inline void sweep_mesh(Query* query, const Shape* shape) noexcept nogil:
    cdef StackEntry stack[SEARCH_STACK]
    cdef SweepPruner pruner
    cdef Vec3 origin = mesh_point(shape, query.origin), axis = vec3(0, query.axis, 0), direction = query.direction
    cdef double radius = pruning_radius(query)
    if not shape.aligned:
        axis, direction, radius = mesh_vector(shape, axis), mesh_vector(shape, direction), radius / shape.scale
    aim_pruner(&pruner, box_between(origin, add(origin, axis)), radius, direction)
    stack[0] = StackEntry(0, shape.mesh.root, shape)
    traverse(query, &pruner, origin, stack, 1)


cdef inline void test_cached_subtrees(Query* query, const QueryCache* nearby, uint32_t entries) noexcept nogil:
    cdef StackEntry stack[SEARCH_STACK]
    cdef SweepPruner pruner
    cdef Boxes4 boxes
    cdef Approach approach
    cdef float distances[4]
    cdef int group = 0, lanes, lane, depth = 0
    aim_pruner(&pruner, box_of_capsule(query.origin, query.axis, 0), pruning_radius(query), query.direction)
    while entries:
        if entries & 15:
            node_boxes(&nearby.groups[group].parts, &boxes)
            lanes = entries & reachable_lanes(&pruner, &boxes, search_limit(query), &approach)
            if lanes:
                store_distances(&pruner, &approach, distances)
            while lanes:
                lane = lowest_bit(lanes)
                lanes &= lanes - 1
                depth = push_sorted(stack, 0, depth, distances[lane], nearby.groups[group].parts.child[lane],
                                    nearby.shapes[4 * group + lane])
        entries >>= 4
        group += 1
    traverse(query, &pruner, query.origin, stack, depth)


cdef inline bint test_cached_triangle(Query* query, QueryCache* nearby, int entry) noexcept nogil:
    """Returns whether it is the best so far."""
    cdef const Shape* shape = nearby.shapes[entry]
    cdef BvhRef part = nearby.groups[entry >> 2].parts.child[entry & 3]
    cdef Triangle triangle
    cdef ClosestPoint closest
    count_work(query.counters, 0, 1, 0)
    enter_phase(query.counters, IN_TRIANGLES)
    cdef int32_t row = read_triangle(shape.mesh, part, query.origin, &triangle)
    cdef double distance = touch_triangle(query, &triangle, query.radius, &closest)
    keep_plane(nearby, entry, &triangle, query.origin, closest.normal)
    enter_phase(query.counters, IN_TREE)
    return distance < INFINITY and record_contact(query, distance, query.radius - closest.separation, &closest, shape,
                                                  row, part)


cdef inline uint32_t entries_in_reach(const Query* query, const QueryCache* nearby) noexcept nogil:
    count_work(query.counters, (nearby.count + 3) >> 2, 0, 0)
    return touched_entries(nearby, query_bounds(query), query.origin, query.axis, pruning_radius(query),
                           scaled(query.direction, query.best.distance))


cdef inline void test_cached(Query* query, QueryCache* nearby) noexcept nogil:
    """The triangle that the last such sweep met goes first, since a near hit puts most others out of reach."""
    cdef uint32_t entries = entries_in_reach(query, nearby), triangles
    cdef uint32_t* last_hit = &nearby.last_hit[query.direction.y == -1]
    cdef int entry
    while (triangles := entries & ~nearby.subtrees):
        entry = lowest_bit(triangles & last_hit[0] or triangles)
        entries ^= 1U << entry
        if test_cached_triangle(query, nearby, entry):
            last_hit[0] = 1U << entry
            if entries:
                entries &= entries_in_reach(query, nearby)
    if entries:
        test_cached_subtrees(query, nearby, entries)

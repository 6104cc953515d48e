# A capsule through a mesh's tree, or through a neighbourhood, nearest box first.

cdef enum:
    SEARCH_STACK = 3 * MAX_MESH_DEPTH + NEARBY_PARTS + 4

ctypedef struct Pending:
    float distance
    Part part
    const Shape* shape


cdef double touch_triangle(const Query* query, const Triangle* triangle, double radius,
                           Closest* closest) noexcept nogil:
    if query.question == SWEEP:
        return sweep_triangle(triangle, query.axis, radius, query.direction, query.best.distance,
                              query.tolerated_depth, closest)
    closest_to_axis(triangle, face_normal(triangle), vec3(0, 0, 0), query.axis, closest)
    return 0 if closest.separation < radius else INFINITY


cdef inline void test_triangle(Query* query, const Shape* shape, Part part, Vec3 local_origin) noexcept nogil:
    cdef Triangle triangle
    cdef Closest closest
    cdef int32_t row = placed_triangle(shape, part, local_origin, &triangle)
    cdef double distance = touch_triangle(query, &triangle, query.radius, &closest)
    if distance < INFINITY:
        offer(query, distance, query.radius - closest.separation, &closest, shape, row, part)


cdef inline int push_sorted(Pending* stack, int base, int depth, float distance, Part part,
                            const Shape* shape) noexcept nogil:
    """Keeps the entries from `base` up with the nearest on top. Returns the new depth."""
    cdef int place = depth
    while place > base and stack[place - 1].distance < distance:
        stack[place] = stack[place - 1]
        place -= 1
    stack[place] = Pending(distance, part, shape)
    return depth + 1


cdef inline float search_limit(const Query* query) noexcept nogil:
    return <float>(query.best.distance * (1 + PRUNE_PADDING))


cdef inline int push_all_but_nearest(Pending* stack, int* depth, const Shape* shape, Part parent, int lanes,
                                     const float* distances) noexcept nogil:
    """Returns the nearest lane, which is better kept in hand than stacked."""
    cdef int nearest = lowest_lane(lanes), other, base = depth[0]
    lanes &= lanes - 1
    while lanes:
        other = lowest_lane(lanes)
        lanes &= lanes - 1
        if distances[other] < distances[nearest]:
            nearest, other = other, nearest
        depth[0] = push_sorted(stack, base, depth[0], distances[other], child_part(shape.mesh, parent, other), shape)
    return nearest


cdef void search(Query* query, const Pruner* pruner, Vec3 local_origin, Pending* stack, int depth) noexcept nogil:
    cdef Boxes4 boxes
    cdef float distances[4]
    cdef float limit = search_limit(query)
    cdef Tally* tally = query.tally
    cdef const Shape* shape
    cdef Part part
    cdef int lanes
    while depth:
        depth -= 1
        if stack[depth].distance > limit:
            continue
        shape, part = stack[depth].shape, stack[depth].part
        while not is_triangle(part):
            count_work(tally, 1, 0, 0)
            child_boxes(shape.mesh, part, &boxes)
            lanes = reachable_lanes(pruner, &boxes, limit, part >= 0, distances)
            if not lanes:
                break
            part = child_part(shape.mesh, part, push_all_but_nearest(stack, &depth, shape, part, lanes, distances))
        else:
            count_work(tally, 0, 1, 0)
            enter_phase(tally, IN_TRIANGLES)
            test_triangle(query, shape, part, local_origin)
            enter_phase(tally, IN_TREE)
            limit = search_limit(query)


cdef inline double pruning_radius(const Query* query) noexcept nogil:
    return padded_radius(query.radius, query.axis)


cdef void test_mesh(Query* query, const Shape* shape) noexcept nogil:
    cdef Pending stack[SEARCH_STACK]
    cdef Pruner pruner
    cdef Vec3 origin = mesh_point(shape, query.origin), axis = vec3(0, query.axis, 0), direction = query.direction
    if shape.kind != STATIC:
        axis, direction = into(&shape.basis, axis), into(&shape.basis, direction)
    if query.question == RAY:
        trace_ray(query, shape, origin, direction)
        return
    aim_pruner(&pruner, box_between(origin, add(origin, axis)), pruning_radius(query), direction)
    stack[0] = Pending(0, shape.mesh.root, shape)
    search(query, &pruner, origin, stack, 1)


cdef inline void test_neighbourhood(Query* query, const Neighbourhood* nearby) noexcept nogil:
    cdef Pending stack[SEARCH_STACK]
    cdef Pruner pruner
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
    count_work(query.tally, groups, 0, 0)
    if depth:
        search(query, &pruner, query.origin, stack, depth)

# Rays, sweeps and overlaps. All three find one contact, by the same nearest-first search.
#
# Each triangle's answer is its own, and ties go to the deeper contact, then the lower id, then the lower row. So the
# result does not depend on the order of the search.

cdef enum:
    SEARCH_STACK = 3 * MAX_MESH_DEPTH + NEARBY_PARTS + 4

cdef enum Question:
    RAY
    SWEEP
    OVERLAP

ctypedef struct Scope:  # what a query may touch
    const Space* space
    uint32_t mask
    int kinds
    const Shape* asker  # optional; it does not touch itself
    int ignored_count
    void** ignored  # owners
    const Neighbourhood* nearby  # optional
    Tally* tally  # optional

ctypedef struct Contact:
    double distance  # travelled
    double depth
    Vec3 point
    Vec3 normal
    Vec3 edge
    Feature feature
    int32_t row
    Part part
    const Shape* shape

ctypedef struct Query:
    Question question
    Vec3 origin  # of a capsule, its lower centre
    double axis
    double radius
    Vec3 direction  # of unit length
    double tolerated_depth  # see sweep_triangle
    Tally* tally
    Contact* best  # its distance is the limit, until something is found

ctypedef struct Pending:
    float distance
    Part part
    const Shape* shape


cdef inline Query new_query(Question question, Vec3 origin, double axis, double radius, Vec3 direction,
                            double limit, Contact* best) noexcept nogil:
    best.distance, best.shape = limit, NULL
    return Query(question, origin, axis, radius, direction, INFINITY, NULL, best)


cdef inline void offer(Query* query, double distance, double depth, const Closest* closest, const Shape* shape,
                       int32_t row, Part part) noexcept nogil:
    cdef Contact* best = query.best
    if distance > best.distance:
        return
    if distance == best.distance and best.shape != NULL:
        if depth < best.depth or depth == best.depth and (
                shape.id > best.shape.id or shape == best.shape and row > best.row):
            return
    best.distance, best.depth, best.shape, best.row, best.part = distance, depth, shape, row, part
    best.point, best.normal, best.feature = add(query.origin, closest.point), closest.normal, closest.feature
    if closest.feature == EDGE:
        best.edge = closest.edge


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


cdef void test_round(Query* query, const Shape* shape) noexcept nogil:
    """A sphere or a capsule is a triangle with no area, and its radius adds to the query's."""
    cdef Vec3 bottom = sub(shape.pose.position, query.origin)
    cdef Triangle segment = Triangle(bottom, bottom, raised(bottom, shape.axis))
    cdef double radius = query.radius + shape.radius, distance
    cdef Closest closest
    if query.question == RAY:
        distance = sweep_triangle(&segment, 0, radius, query.direction, query.best.distance, INFINITY, &closest)
        if distance == 0 and closest.separation < radius:
            return
    else:
        distance = touch_triangle(query, &segment, radius, &closest)
    if distance < INFINITY:
        closest.point, closest.feature = along(closest.point, closest.normal, shape.radius), ROUND
        offer(query, distance, radius - closest.separation, &closest, shape, -1, NO_TRIANGLE)


cdef void test_shape(Query* query, const Shape* shape) noexcept nogil:
    if shape.mesh == NULL:
        test_round(query, shape)
    elif shape.kind != PROP or not box_shape_holds(shape, query.origin):
        test_mesh(query, shape)
    elif query.question == OVERLAP or query.tolerated_depth < INFINITY:
        offer_way_out_of_box(query, shape)


cdef void offer_way_out_of_box(Query* query, const Shape* shape) noexcept nogil:
    """A box is solid throughout, where a mesh is only its surface. The way out is through the top of its bounds."""
    cdef Closest closest
    cdef double rise = shape_bounds(shape).high.y - query.origin.y
    closest.point, closest.normal, closest.feature = vec3(0, rise, 0), vec3(0, 1, 0), FACE
    offer(query, 0, query.radius + rise, &closest, shape, -1, NO_TRIANGLE)


cdef inline bint is_in_scope(const Scope* scope, const Shape* shape) noexcept nogil:
    cdef int i
    if not shape.layer & scope.mask or shape == scope.asker:
        return False
    for i in range(scope.ignored_count):
        if scope.ignored[i] == shape.owner:
            return False
    return True


cdef inline void test_kind(Query* query, const Scope* scope, int kind) noexcept nogil:
    cdef const BoxTree* tree = &scope.space.trees[kind]
    cdef const Shape* only = <const Shape*>tree.nodes[tree.root].item
    if only == NULL or kind != <int>STATIC:
        test_tree(query, scope, tree)
    elif is_in_scope(scope, only):  # a level of one mesh, whose bounds would reject nothing
        test_mesh(query, only)


cdef void test_tree(Query* query, const Scope* scope, const BoxTree* tree) noexcept nogil:
    cdef Box start = box_of_capsule(query.origin, query.axis, pruning_radius(query))
    cdef Vec3 inverse = vec3(reciprocal(query.direction.x), reciprocal(query.direction.y),
                             reciprocal(query.direction.z))
    cdef int32_t stack[TREE_STACK]
    cdef double distances[TREE_STACK]
    cdef const TreeNode* node
    cdef int32_t near, far
    cdef double to_near, to_far
    cdef int depth = 1
    stack[0], distances[0] = tree.root, distance_to_box(&tree.nodes[tree.root].box, &start, inverse, INFINITY)
    while depth:
        depth -= 1
        if distances[depth] > query.best.distance:
            continue
        node = &tree.nodes[stack[depth]]
        if node.item:
            if is_in_scope(scope, <const Shape*>node.item):
                test_shape(query, <const Shape*>node.item)
            continue
        near, far = node.child[0], node.child[1]
        to_near = distance_to_box(&tree.nodes[near].box, &start, inverse, query.best.distance)
        to_far = distance_to_box(&tree.nodes[far].box, &start, inverse, query.best.distance)
        if to_far < to_near:
            near, far, to_near, to_far = far, near, to_far, to_near
        stack[depth], distances[depth] = far, to_far
        depth += to_far < INFINITY
        stack[depth], distances[depth] = near, to_near
        depth += to_near < INFINITY


cdef bint answer(const Scope* scope, Query* query) noexcept nogil:
    cdef int kind, kinds = scope.kinds & scope.space.touchable, phase = enter_phase(scope.tally, IN_TREE)
    query.tally = scope.tally
    count_work(scope.tally, 0, 0, 1)
    if kinds & STATICS and scope.nearby != NULL and scope.nearby.count >= 0 and is_surveyed(
            scope.nearby, scope.space, scope.mask,
            box_swept(box_of_capsule(query.origin, query.axis, pruning_radius(query)),
                      scaled(query.direction, query.best.distance))):
        test_neighbourhood(query, scope.nearby)
        kinds -= STATICS
    if kinds:
        for kind in range(<int>KIND_COUNT):
            if kinds >> kind & 1:
                test_kind(query, scope, kind)
    enter_phase(scope.tally, phase)
    return query.best.shape != NULL


cdef inline bint cast_ray(const Scope* scope, Vec3 origin, Vec3 direction, double limit, Contact* hit) noexcept nogil:
    cdef Query query = new_query(RAY, origin, 0, 0, direction, limit, hit)
    return answer(scope, &query)


cdef inline bint cast_capsule(const Scope* scope, Vec3 centre, double axis, double radius, Vec3 direction,
                              double limit, Contact* hit) noexcept nogil:
    cdef Query query = new_query(SWEEP, centre, axis, radius, direction, limit, hit)
    return answer(scope, &query)


cdef inline bint deepest_overlap(const Scope* scope, Vec3 centre, double axis, double radius,
                                 Contact* hit) noexcept nogil:
    cdef Query query = new_query(OVERLAP, centre, axis, radius, vec3(0, 0, 0), 0, hit)
    return answer(scope, &query)

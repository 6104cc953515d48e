# Rays, sweeps and overlaps against a whole space. Each finds one contact.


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
    if shape.kind == PLATFORM and scope.asker != NULL and penetration_index(scope.asker.penetrations, shape.id) >= 0:
        return False  # see test_penetrating
    for i in range(scope.ignored_count):
        if scope.ignored[i] == shape.owner:
            return False
    return True


cdef inline void test_kind(Query* query, const Scope* scope, int kind, const Box* swept) noexcept nogil:
    cdef const BoxTree* tree = &scope.space.trees[kind]
    cdef const TreeNode* root = &tree.nodes[tree.root]
    if not boxes_overlap(&root.box, swept):
        return
    if root.item == NULL:
        test_tree(query, scope, tree)
    elif is_in_scope(scope, <const Shape*>root.item):
        test_shape(query, <const Shape*>root.item)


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


cdef void test_penetrating(Query* query, const Scope* scope) noexcept nogil:
    """Platforms that have gone into the asker are met from where it would be if it had had room."""
    cdef const Penetrations* penetrations = scope.asker.penetrations
    cdef const Shape* shape
    cdef Vec3 origin = query.origin
    cdef int i
    for i in range(penetrations.count):
        shape = find_shape(scope.space, penetrations.ids[i])
        if shape != NULL and shape.kind == PLATFORM and shape.enabled and shape.layer & scope.mask:
            query.origin = add(origin, penetrations.vectors[i])
            test_mesh(query, shape)
            if query.best.shape == shape:
                query.best.point = sub(query.best.point, penetrations.vectors[i])
    query.origin = origin


cdef bint answer(const Scope* scope, Query* query) noexcept nogil:
    cdef int kind, kinds = scope.kinds & scope.space.touchable, phase = enter_phase(scope.tally, IN_TREE)
    query.tally = scope.tally
    count_work(scope.tally, 0, 0, 1)
    cdef Box swept = box_swept(box_of_capsule(query.origin, query.axis, pruning_radius(query)),
                               scaled(query.direction, query.best.distance))
    if kinds & STATICS and scope.nearby != NULL and scope.nearby.count >= 0 and is_surveyed(
            scope.nearby, scope.space, scope.mask, swept):
        test_neighbourhood(query, scope.nearby)
        kinds -= STATICS
    if kinds:
        for kind in range(<int>KIND_COUNT):
            if kinds >> kind & 1:
                test_kind(query, scope, kind, &swept)
        if kinds & PLATFORMS and scope.asker != NULL and scope.asker.penetrations.count:
            test_penetrating(query, scope)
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

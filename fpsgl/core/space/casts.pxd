# Rays, sweeps and overlaps against a whole space. Each finds one contact.

from fpsgl.core.common cimport (Box, INFINITY, Vec3, add, along, box_of_capsule, box_swept, box_union, boxes_overlap,
                                int32_t, lowest_bit, raised, sub, vec3)
from fpsgl.core.geometry cimport (AabbTree, ClosestPoint, FACE, NO_TRIANGLE, ROUND, TREE_STACK, TreeNode, TreeWalk,
                                  Triangle, next_item, start_walk, sweep_triangle)
from fpsgl.core.space.counters cimport IN_TREE, count_work, enter_phase
from fpsgl.core.space.pruning cimport distance_to_box, padded_radius, reciprocal
from fpsgl.core.space.query cimport Contact, OVERLAP, Query, QueryFilter, RAY, SWEEP, new_query, record_contact
from fpsgl.core.space.query_cache cimport QueryCache, is_cached, touched_entries
from fpsgl.core.space.shapes cimport (KIND_COUNT, PLATFORM, PLATFORMS, PROP, Penetrations, STATICS, Shape,
                                      box_shape_holds, find_shape, penetration_index, shape_bounds)
from fpsgl.core.space.traversal cimport pruning_radius, query_bounds, test_cached, test_mesh, touch_triangle


cdef inline void test_round(Query* query, const Shape* shape) noexcept nogil:
    """A sphere or a capsule is a triangle with no area, and its radius adds to the query's."""
    cdef Vec3 bottom = sub(shape.pose.position, query.origin)
    cdef Triangle segment = Triangle(bottom, bottom, raised(bottom, shape.axis))
    cdef double radius = query.radius + shape.radius, distance
    cdef ClosestPoint closest
    if query.query_type == RAY:
        distance = sweep_triangle(&segment, 0, radius, query.direction, query.best.distance, INFINITY, &closest)
        if distance == 0 and closest.separation < radius:
            return
    else:
        distance = touch_triangle(query, &segment, radius, &closest)
    if distance < INFINITY:
        closest.point, closest.feature = along(closest.point, closest.normal, shape.radius), ROUND
        record_contact(query, distance, radius - closest.separation, &closest, shape, -1, NO_TRIANGLE)


cdef inline void test_shape(Query* query, const Shape* shape) noexcept nogil:
    if shape.mesh == NULL:
        test_round(query, shape)
    elif shape.kind != PROP or not box_shape_holds(shape, query.origin):
        test_mesh(query, shape)
    elif query.query_type == OVERLAP or query.tolerated_depth < INFINITY:
        offer_way_out_of_box(query, shape)


cdef inline void offer_way_out_of_box(Query* query, const Shape* shape) noexcept nogil:
    """A box is solid throughout, where a mesh is only its surface. The way out is through the top of its bounds."""
    cdef ClosestPoint closest
    cdef double rise = shape_bounds(shape).high.y - query.origin.y
    closest.point, closest.normal, closest.feature = vec3(0, rise, 0), vec3(0, 1, 0), FACE
    record_contact(query, 0, query.radius + rise, &closest, shape, -1, NO_TRIANGLE)


cdef inline bint is_in_scope(const QueryFilter* filter, const Shape* shape) noexcept nogil:
    cdef int i
    if not shape.layer & filter.mask or shape == filter.asker:
        return False
    if shape.kind == PLATFORM and filter.asker != NULL and penetration_index(filter.asker.penetrations, shape.id) >= 0:
        return False  # see test_penetrating
    for i in range(filter.ignored_count):
        if filter.ignored[i] == shape.owner:
            return False
    return True


cdef inline void test_kind(Query* query, const QueryFilter* filter, int kind, const Box* swept) noexcept nogil:
    cdef const AabbTree* tree = &filter.space.trees[kind]
    cdef const TreeNode* root = &tree.nodes[tree.root]
    if not boxes_overlap(&root.box, swept):
        return
    if root.item == NULL:
        test_tree(query, filter, tree)
    elif is_in_scope(filter, <const Shape*>root.item):
        test_shape(query, <const Shape*>root.item)


cdef inline void test_tree(Query* query, const QueryFilter* filter, const AabbTree* tree) noexcept nogil:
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
            if is_in_scope(filter, <const Shape*>node.item):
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


cdef inline void test_penetrating(Query* query, const QueryFilter* filter) noexcept nogil:
    """Platforms that have gone into the asker are met from where it would be if it had had room."""
    cdef const Penetrations* penetrations = filter.asker.penetrations
    cdef const Shape* shape
    cdef Vec3 origin = query.origin
    cdef int i
    for i in range(penetrations.count):
        shape = find_shape(filter.space, penetrations.ids[i])
        if shape != NULL and shape.kind == PLATFORM and shape.enabled and shape.layer & filter.mask:
            query.origin = add(origin, penetrations.vectors[i])
            test_mesh(query, shape)
            if query.best.shape == shape:
                query.best.point = sub(query.best.point, penetrations.vectors[i])
    query.origin = origin


cdef inline bint run_query(const QueryFilter* filter, Query* query) noexcept nogil:
    cdef int kind, kinds = filter.kinds & filter.space.touchable, phase = enter_phase(filter.counters, IN_TREE)
    query.counters = filter.counters
    count_work(filter.counters, 0, 0, 1)
    cdef Box swept = query_bounds(query)
    if kinds & STATICS and filter.nearby != NULL and filter.nearby.count >= 0 and is_cached(filter.nearby, filter.space,
                                                                                            filter.mask, swept):
        test_cached(query, filter.nearby)
        kinds -= STATICS
    if kinds:
        for kind in range(<int>KIND_COUNT):
            if kinds >> kind & 1:
                test_kind(query, filter, kind, &swept)
        if kinds & PLATFORMS and filter.asker != NULL and filter.asker.penetrations.count:
            test_penetrating(query, filter)
        if filter.space.searched != NULL:
            filter.space.searched[0] = box_union(filter.space.searched[0], query_bounds(query))
    enter_phase(filter.counters, phase)
    return query.best.shape != NULL


cdef inline bint is_surely_clear(const QueryFilter* filter, Vec3 centre, double axis, double radius,
                                 Vec3 motion) noexcept nogil:
    """Whether bounds and cached planes alone show that a sweep would meet nothing. It takes no square root."""
    cdef int kind, kinds = filter.kinds & filter.space.touchable & ~STATICS
    cdef const QueryCache* nearby = filter.nearby
    cdef const Shape* shape
    cdef TreeWalk walk
    radius = padded_radius(radius, axis)
    cdef Box swept = box_swept(box_of_capsule(centre, axis, radius), motion)
    if nearby == NULL or nearby.count < 0 or not is_cached(nearby, filter.space, filter.mask, swept):
        return False
    count_work(filter.counters, (nearby.count + 3) >> 2, 0, 0)
    if touched_entries(nearby, swept, centre, axis, radius, motion):
        return False
    if kinds:
        if filter.asker != NULL and filter.asker.penetrations.count:
            return False
        while kinds:
            kind = lowest_bit(kinds)
            kinds &= kinds - 1
            start_walk(&walk, &filter.space.trees[kind], swept)
            while (shape := <const Shape*>next_item(&walk)) != NULL:
                if is_in_scope(filter, shape):
                    return False
        if filter.space.searched != NULL:
            filter.space.searched[0] = box_union(filter.space.searched[0], swept)
    count_work(filter.counters, 0, 0, 1)
    return True


cdef inline bint cast_ray(const QueryFilter* filter, Vec3 origin, Vec3 direction, double limit,
                          Contact* hit) noexcept nogil:
    cdef Query query = new_query(RAY, origin, 0, 0, direction, limit, hit)
    return run_query(filter, &query)


cdef inline bint cast_capsule(const QueryFilter* filter, Vec3 centre, double axis, double radius, Vec3 direction,
                              double limit, Contact* hit) noexcept nogil:
    cdef Query query = new_query(SWEEP, centre, axis, radius, direction, limit, hit)
    return run_query(filter, &query)


cdef inline bint deepest_overlap(const QueryFilter* filter, Vec3 centre, double axis, double radius,
                                 Contact* hit) noexcept nogil:
    cdef Query query = new_query(OVERLAP, centre, axis, radius, vec3(0, 0, 0), 0, hit)
    return run_query(filter, &query)

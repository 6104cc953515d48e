# Platforms and props are carved out of the mesh where they stand. Only the triangles under them are touched, and the
# result depends on nothing but their poses.

from fpsgl.core.common cimport (Box, INFINITY, Pose, Vec3, add, box_grown, box_union, dot, f4_store, fabs, flattened,
                                free, int32_t, out_of, raised, scaled, sub, uint64_t, unit_or, vec3)
from fpsgl.core.geometry cimport Boxes4, BvhRef, NOWHERE, Node, Triangle, child_boxes, child_part, is_triangle
from fpsgl.core.space cimport Contact, PLATFORM, PLATFORMS, PROP, PROPS, QueryFilter, Shape, Space, cast_ray
from fpsgl.core.mover cimport CharacterBody, IdList, SKIN, STEP_TOLERANCE
from fpsgl.core.navigation.navmesh cimport (BEING_CARVED, CARVED_OUT, NO_INDEX, NavData, NavLink, NavTriangle, UNCARVED,
                                            WALK_LINK, add_nav_triangle, add_nav_vertex, append_index, link_bend,
                                            nearest_in, next_edge, next_static_triangle, pair_edges, previous_edge,
                                            scan_navmesh, tail_of, tail_point, twin_of)
from fpsgl.core.navigation.planar cimport (HALF_ROOT_TWO, box_corner, flat_distance, flat_distance_squared, left_of,
                                           point_between)
from fpsgl.core.navigation.quadtree cimport hashed_numbers, mixed_bits
from fpsgl.core.navigation.scan cimport MeshScan, world_triangle
from fpsgl.core.navigation.simplify cimport flip_edge, should_flip

cdef enum:
    FOOTPRINT_SIDES = 8

cdef extern from *:
    const double ON_LINE "1e-6"  # metres

ctypedef struct Footprint:  # an octagon round all the places where the capsule would touch a convex thing
    Vec3 normals[FOOTPRINT_SIDES]
    double offsets[FOOTPRINT_SIDES]
    Box box  # of the feet that it obstructs


cdef inline bint is_obstacle(const NavData* nav, const Shape* shape) noexcept nogil:
    return shape.enabled and shape.layer & nav.capsule.mask


cdef inline uint64_t obstacles_hash(const NavData* nav, const Space* space) noexcept nogil:
    cdef uint64_t total = mixed_bits(space.mesh_edits + 1)
    cdef const Shape* shape
    cdef int32_t i
    cdef int kind
    for kind in range(<int>PLATFORM, <int>PROP + 1):
        for i in range(space.members[kind].count):
            shape = space.members[kind].items[i]
            if is_obstacle(nav, shape):
                total += hashed_numbers(shape.id, <const double*>&shape.pose, sizeof(Pose) // sizeof(double))
    return total


cdef inline void outline_points(const CharacterBody* capsule, const Vec3* points, int count, double radius,
                                Footprint* footprint) noexcept nogil:
    """Its first side faces along the longest of the edges that leave the first point."""
    cdef Vec3 normal = vec3(ON_LINE, 0, 0)
    cdef int i, side
    footprint.box = Box(points[0], points[0])
    for i in range(1, count):
        footprint.box = box_union(footprint.box, Box(points[i], points[i]))
        if i & (i - 1) == 0 and flat_distance_squared(points[0], points[i]) > dot(normal, normal):
            normal = flattened(sub(points[i], points[0]))
    footprint.box = box_grown(footprint.box, radius)
    footprint.box.low.y -= capsule.height
    footprint.box.high.y -= capsule.step_height + STEP_TOLERANCE
    radius += capsule.radius + SKIN
    footprint.box.low = sub(footprint.box.low, vec3(2 * radius, 0, 2 * radius))
    footprint.box.high = add(footprint.box.high, vec3(2 * radius, 0, 2 * radius))
    normal = unit_or(normal, normal)
    for side in range(FOOTPRINT_SIDES):
        footprint.normals[side], footprint.offsets[side] = normal, -INFINITY
        for i in range(count):
            footprint.offsets[side] = max(footprint.offsets[side], dot(normal, points[i]) + radius)
        normal = scaled(add(normal, left_of(normal)), HALF_ROOT_TWO) if side == 3 else left_of(normal)


cdef inline double outside_by(const Footprint* footprint, int side, Vec3 point) noexcept nogil:
    return dot(footprint.normals[side], point) - footprint.offsets[side]


cdef inline bint is_outside_side(const NavData* nav, int32_t triangle, const Footprint* footprint,
                                 int side) noexcept nogil:
    return min(outside_by(footprint, side, tail_point(nav, 4 * triangle)),
               outside_by(footprint, side, tail_point(nav, 4 * triangle + 1)),
               outside_by(footprint, side, tail_point(nav, 4 * triangle + 2))) >= -ON_LINE


cdef inline int note_cut(NavData* nav, int32_t triangle) except -1:
    """Call it before a triangle, or which half-edges it is paired with, changes."""
    return append_index(&nav.cut, triangle) if 0 <= triangle < nav.static_count else 0


cdef inline int32_t split_triangle(NavData* nav, int32_t edge, int32_t vertex, IdList* candidates) except -1:
    """The edge now ends at the vertex. Returns the half-edge that goes on from there, in a new piece."""
    cdef int32_t after = next_edge(edge), outside = twin_of(nav, after)
    cdef int32_t piece = add_nav_triangle(nav, vertex, tail_of(nav, after), tail_of(nav, previous_edge(edge)))
    cdef NavTriangle* old = &nav.triangles[edge >> 2]
    cdef NavTriangle* added = &nav.triangles[piece]
    note_cut(nav, edge >> 2)
    note_cut(nav, outside >> 2)
    added.source, added.carving, added.next_piece, old.next_piece = old.source, old.carving, old.next_piece, piece
    old.vertex[after & 3] = vertex
    pair_edges(nav, 4 * piece + 1, outside)
    pair_edges(nav, 4 * piece + 2, after)
    if added.carving == BEING_CARVED:
        append_index(candidates, piece)
    return 4 * piece


cdef inline int cut_along_side(NavData* nav, int32_t triangle, const Footprint* footprint, int side,
                               IdList* candidates) except -1:
    """Splits each of a triangle's edges that crosses the side's line."""
    cdef int32_t edge, twin, vertex, onward
    cdef double start, end
    for edge in range(4 * triangle, 4 * triangle + 3):
        start = outside_by(footprint, side, tail_point(nav, edge))
        end = outside_by(footprint, side, tail_point(nav, next_edge(edge)))
        if min(start, end) < -ON_LINE and max(start, end) > ON_LINE:
            twin = twin_of(nav, edge)
            vertex = add_nav_vertex(nav, point_between(tail_point(nav, edge), tail_point(nav, next_edge(edge)),
                                                       start / (start - end)))
            onward = split_triangle(nav, edge, vertex, candidates)
            if twin != NO_INDEX:
                pair_edges(nav, edge, split_triangle(nav, twin, vertex, candidates))
                pair_edges(nav, twin, onward)
    return 0


cdef inline bint is_under(const NavData* nav, int32_t triangle, const Footprint* footprint) noexcept nogil:
    cdef int side
    for side in range(FOOTPRINT_SIDES):
        if is_outside_side(nav, triangle, footprint, side):
            return False
    cdef Vec3 middle = point_between(footprint.box.low, footprint.box.high, 0.5)
    return footprint.box.low.y < nearest_in(nav, &nav.triangles[triangle], middle).y - SKIN < footprint.box.high.y


cdef inline int tidy_pieces(NavData* nav, int32_t first, IdList* stack) except -1:
    """Lawson's flips from the newest pieces. Without them, every later cut would cross a fan of slivers."""
    cdef int32_t piece, edge, twin
    stack.count = 0
    for piece in range(first, nav.triangle_count):
        append_index(stack, piece)
    while stack.count:
        stack.count -= 1
        piece = stack.ids[stack.count]
        for edge in range(4 * piece, 4 * piece + 3):
            twin = twin_of(nav, edge)
            if (twin != NO_INDEX and nav.triangles[piece].source == nav.triangles[twin >> 2].source
                    and nav.triangles[piece].carving == nav.triangles[twin >> 2].carving == UNCARVED
                    and should_flip(nav, edge)):
                note_cut(nav, twin_of(nav, next_edge(edge)) >> 2)
                note_cut(nav, twin_of(nav, next_edge(twin)) >> 2)
                flip_edge(nav, edge)
                append_index(stack, piece)
                append_index(stack, twin >> 2)
                break
    return 0


cdef inline int carve_footprint(NavData* nav, const Footprint* footprint, IdList* candidates) except -1:
    cdef MeshScan scan
    cdef int32_t piece, i, kept, first = nav.triangle_count
    cdef int side
    candidates.count = 0
    scan_navmesh(&scan, nav, box_grown(footprint.box, SKIN))
    while (piece := next_static_triangle(&scan)) != NO_INDEX:
        while piece != NO_INDEX:
            if nav.triangles[piece].carving == UNCARVED and is_under(nav, piece, footprint):
                note_cut(nav, piece)
                append_index(candidates, piece)
                nav.triangles[piece].carving = BEING_CARVED
            piece = nav.triangles[piece].next_piece
    for side in range(FOOTPRINT_SIDES):
        i = kept = 0
        while i < candidates.count:
            cut_along_side(nav, candidates.ids[i], footprint, side, candidates)
            i += 1
        for i in range(candidates.count):
            if is_outside_side(nav, candidates.ids[i], footprint, side):
                nav.triangles[candidates.ids[i]].carving = UNCARVED
            else:
                candidates.ids[kept] = candidates.ids[i]
                kept += 1
        candidates.count = kept
    for i in range(candidates.count):
        nav.triangles[candidates.ids[i]].carving = CARVED_OUT
    return tidy_pieces(nav, first, candidates)


cdef inline bint is_slender(const CharacterBody* capsule, Vec3 size) noexcept nogil:
    """Whether a box has no room for a way through it."""
    return max(size.x, size.z) < 2 * capsule.radius


cdef inline int carve_part(NavData* nav, const Shape* shape, BvhRef part, Box box, IdList* candidates) except -1:
    """A prop counts as its box. A platform may be a cage or an arch, so it goes by its triangles and slender parts."""
    cdef Vec3 points[8]
    cdef Footprint footprint
    cdef Boxes4 boxes
    cdef Node opened
    cdef int i
    if is_triangle(part):
        world_triangle(shape, part, <Triangle*>points)
        outline_points(&nav.capsule, points, 3, 0, &footprint)
        return carve_footprint(nav, &footprint, candidates)
    if shape.kind == PROP or is_slender(&nav.capsule, sub(box.high, box.low)):
        for i in range(8):
            points[i] = add(shape.pose.position, out_of(&shape.basis, box_corner(&box, i)))
        outline_points(&nav.capsule, points, 8, 0, &footprint)
        return carve_footprint(nav, &footprint, candidates)
    child_boxes(shape.mesh, part, &boxes)
    for i in range(3):
        f4_store(opened.low[i], boxes.low[i])
        f4_store(opened.high[i], boxes.high[i])
    for i in range(4):
        if opened.low[0][i] < NOWHERE:
            carve_part(nav, shape, child_part(shape.mesh, part, i),
                       Box(vec3(opened.low[0][i], opened.low[1][i], opened.low[2][i]),
                           vec3(opened.high[0][i], opened.high[1][i], opened.high[2][i])), candidates)
    return 0


cdef inline int32_t uncarved_piece(const NavData* nav, int32_t source, Vec3 point) noexcept nogil:
    """The piece of a static triangle that is nearest a point, or NO_INDEX if that is carved out."""
    cdef int32_t piece = source, best = source
    cdef double least = INFINITY, aside
    while piece != NO_INDEX and nav.triangles[source].next_piece != NO_INDEX:
        aside = flat_distance_squared(nearest_in(nav, &nav.triangles[piece], point), point)
        if aside < least:
            best, least = piece, aside
        piece = nav.triangles[piece].next_piece
    return best if nav.triangles[best].carving == UNCARVED else NO_INDEX


cdef inline bint is_link_barred(const NavData* nav, const Space* space, const NavLink* link) noexcept nogil:
    """By a door at the top of a drop, or a hatch over a ladder."""
    cdef QueryFilter filter = QueryFilter(space, nav.capsule.mask, PLATFORMS | PROPS, NULL, 0, NULL, NULL, NULL)
    cdef Vec3 high = raised(link.end if link.start.y < link.end.y else link.start, nav.capsule.height / 2)
    cdef Vec3 bend = raised(link_bend(link), nav.capsule.height / 2)
    cdef Contact hit
    return link.kind != WALK_LINK and space.touchable & filter.kinds and (
        cast_ray(&filter, high, unit_or(sub(bend, high), vec3(1, 0, 0)), flat_distance(high, bend), &hit)
        or cast_ray(&filter, bend, vec3(0, -1, 0), fabs(link.end.y - link.start.y), &hit))


cdef inline void attach_links(NavData* nav, const Space* space) noexcept nogil:
    cdef NavLink* link
    cdef int32_t i
    for i in range(nav.link_count):
        link = &nav.links[i]
        link.start_piece = uncarved_piece(nav, link.start_source, link.start)
        link.end_piece = uncarved_piece(nav, link.end_source, link.end)
        if link.start_piece == NO_INDEX or link.end_piece == NO_INDEX or is_link_barred(nav, space, link):
            link.start_piece = NO_INDEX
        else:
            link.next_link = nav.triangles[link.start_piece].first_link
            nav.triangles[link.start_piece].first_link = i


cdef inline int carve_obstacles(NavData* nav, const Space* space) except -1:
    cdef IdList candidates = IdList(NULL, 0, 0)
    cdef Footprint footprint
    cdef const Shape* shape
    cdef int32_t i
    cdef int kind
    for i in range(nav.cut.count):
        nav.triangles[nav.cut.ids[i]] = nav.statics[nav.cut.ids[i]]
    for i in range(nav.link_count):
        nav.triangles[nav.links[i].start_source].first_link = NO_INDEX
    nav.cut.count, nav.triangle_count, nav.vertex_count = 0, nav.static_count, nav.static_vertex_count
    try:
        for kind in range(<int>PLATFORM, <int>PROP + 1):
            for i in range(space.members[kind].count):
                shape = space.members[kind].items[i]
                if not is_obstacle(nav, shape):
                    continue
                if shape.mesh == NULL:
                    outline_points(&nav.capsule, &shape.pose.position, 1, shape.radius, &footprint)
                    carve_footprint(nav, &footprint, &candidates)
                elif shape.mesh.leaf_count:
                    carve_part(nav, shape, shape.mesh.root, shape.mesh.bounds, &candidates)
    finally:
        free(candidates.ids)
    attach_links(nav, space)
    return 0

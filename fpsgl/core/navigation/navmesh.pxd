# A navigation mesh: triangles on which the capsule's foot can be, joined across edges and by off-mesh links.
#
# Half-edge 4 t + k runs from corner k of triangle t to the next, and has the triangle on its left.

from fpsgl.core.common cimport (Box, INFINITY, Vec3, calloc, free, int32_t, int64_t, memcpy, memset, raised, reserve,
                                sub, uint32_t, vec3)
from fpsgl.core.geometry cimport BvhRef, Mesh, NO_TRIANGLE, build_mesh, free_mesh
from fpsgl.core.space cimport Contact, QueryFilter, STATICS, Space, cast_capsule
from fpsgl.core.mover cimport CharacterBody, IdList, NEGLIGIBLE, SKIN
from fpsgl.core.navigation.planar cimport box_of_column, flat_distance_squared, nearest_on_triangle, orient
from fpsgl.core.navigation.scan cimport MeshScan, next_scanned, start_mesh_scan

cdef enum:
    NO_INDEX = -1

cdef enum LinkType:
    WALK_LINK  # of no length, where two parts of the mesh share only a vertex
    DROP_LINK
    JUMP_LINK
    LADDER_LINK

cdef enum Carving:
    UNCARVED
    BEING_CARVED
    CARVED_OUT

cdef extern from *:
    const double HEIGHT_ERROR "0.15"  # of the capsule's height: how far the mesh may lie from the foot's true height
    const double STOREY_WEIGHT "4.0"
    const double SNAP_RADII "3.0"  # a path's end may be this many radii to the side of the mesh

ctypedef struct NavTriangle:
    int32_t vertex[3]
    int32_t twin[3]  # the half-edge across each side
    int32_t source  # the static triangle that it is a piece of
    int32_t next_piece  # of that source
    int32_t first_link
    Carving carving

ctypedef struct NavLink:  # one way
    Vec3 start
    Vec3 end
    LinkType kind
    int32_t start_source
    int32_t end_source
    int32_t start_piece  # these three change with the obstacles
    int32_t end_piece
    int32_t next_link  # from the same piece

ctypedef struct NavOptions:
    double max_drop
    double jump_height
    double jump_distance
    double gravity
    double wade_depth
    bint ladders

ctypedef struct NavData:
    CharacterBody capsule
    NavOptions options
    Vec3* vertices
    int32_t vertex_count, vertex_capacity, static_vertex_count
    NavTriangle* triangles  # as obstacles have cut them
    int32_t triangle_count, triangle_capacity
    NavTriangle* statics  # as they were built
    int32_t static_count
    int32_t* islands  # for each static triangle, a label that it shares with all that are joined to it either way
    NavLink* links
    int32_t link_count, link_capacity
    IdList cut  # the static triangles that differ in `triangles`
    Mesh tree  # of the static triangles, relative to
    Vec3 origin

ctypedef struct NavPoint:
    Vec3 position
    int32_t triangle  # or NO_INDEX


cdef inline int make_room(void* array, int32_t* capacity, int64_t count, size_t item_size) except -1:
    """`array` is the address of the array's pointer."""
    if not reserve(<void**>array, capacity, count, item_size):
        raise MemoryError
    return 0


cdef inline void* zeroed(size_t count, size_t item_size) except NULL:
    cdef void* memory = calloc(count + 1, item_size)
    if memory == NULL:
        raise MemoryError
    return memory


cdef inline int append_index(IdList* indices, int32_t index) except -1:
    make_room(&indices.ids, &indices.capacity, indices.count + 1, sizeof(int32_t))
    indices.ids[indices.count] = index
    indices.count += 1
    return 0


cdef inline int32_t next_edge(int32_t edge) noexcept nogil:
    return edge - 2 if edge & 3 == 2 else edge + 1


cdef inline int32_t previous_edge(int32_t edge) noexcept nogil:
    return edge + 2 if edge & 3 == 0 else edge - 1


cdef inline int32_t twin_of(const NavData* nav, int32_t edge) noexcept nogil:
    return nav.triangles[edge >> 2].twin[edge & 3]


cdef inline int32_t tail_of(const NavData* nav, int32_t edge) noexcept nogil:
    return nav.triangles[edge >> 2].vertex[edge & 3]


cdef inline Vec3 tail_point(const NavData* nav, int32_t edge) noexcept nogil:
    return nav.vertices[tail_of(nav, edge)]


cdef inline void pair_edges(NavData* nav, int32_t edge, int32_t twin) noexcept nogil:
    """Either may be NO_INDEX."""
    if edge != NO_INDEX:
        nav.triangles[edge >> 2].twin[edge & 3] = twin
    if twin != NO_INDEX:
        nav.triangles[twin >> 2].twin[twin & 3] = edge


cdef inline int32_t add_nav_vertex(NavData* nav, Vec3 position) except -1:
    make_room(&nav.vertices, &nav.vertex_capacity, nav.vertex_count + 1, sizeof(Vec3))
    nav.vertices[nav.vertex_count] = position
    nav.vertex_count += 1
    return nav.vertex_count - 1


cdef inline int32_t add_nav_triangle(NavData* nav, int32_t a, int32_t b, int32_t c) except -1:
    make_room(&nav.triangles, &nav.triangle_capacity, nav.triangle_count + 1, sizeof(NavTriangle))
    cdef NavTriangle* added = &nav.triangles[nav.triangle_count]
    added.vertex[0], added.vertex[1], added.vertex[2] = a, b, c
    added.twin[0] = added.twin[1] = added.twin[2] = added.next_piece = added.first_link = NO_INDEX
    added.source, added.carving = nav.triangle_count, UNCARVED
    nav.triangle_count += 1
    return nav.triangle_count - 1


cdef inline int add_link(NavData* nav, LinkType kind, NavPoint start, NavPoint end) except -1:
    make_room(&nav.links, &nav.link_capacity, nav.link_count + 1, sizeof(NavLink))
    nav.links[nav.link_count] = NavLink(start.position, end.position, kind, start.triangle, end.triangle, NO_INDEX,
                                        NO_INDEX, NO_INDEX)
    nav.link_count += 1
    return 0


cdef inline Vec3 link_bend(const NavLink* link) noexcept nogil:
    """Over its lower end, and level with the higher."""
    cdef Vec3 low = link.start if link.start.y < link.end.y else link.end
    return vec3(low.x, max(link.start.y, link.end.y), low.z)


cdef inline Vec3 nearest_in(const NavData* nav, const NavTriangle* triangle, Vec3 point) noexcept nogil:
    return nearest_on_triangle(nav.vertices[triangle.vertex[0]], nav.vertices[triangle.vertex[1]],
                               nav.vertices[triangle.vertex[2]], point)


cdef inline int32_t next_static_triangle(MeshScan* scan) noexcept nogil:
    cdef BvhRef part = next_scanned(scan)
    return NO_INDEX if part == NO_TRIANGLE else scan.mesh.leaves[~part >> 3].row[~part & 3]


cdef inline void scan_navmesh(MeshScan* scan, const NavData* nav, Box box) noexcept nogil:
    start_mesh_scan(scan, &nav.tree, Box(sub(box.low, nav.origin), sub(box.high, nav.origin)))


cdef inline NavPoint nearest_on_mesh(const NavData* nav, const NavTriangle* triangles, Vec3 point, double reach,
                                     double below, double above, double height_weight) noexcept nogil:
    """Of `triangles`, which is one of the mesh's two arrays, and within an upright cylinder."""
    cdef NavPoint best = NavPoint(point, NO_INDEX)
    cdef double least = INFINITY, aside, rise, cost
    cdef MeshScan scan
    cdef Vec3 near
    cdef int32_t piece
    scan_navmesh(&scan, nav, box_of_column(point, reach, below, above))
    while (piece := next_static_triangle(&scan)) != NO_INDEX:
        while piece != NO_INDEX:
            if triangles[piece].carving == UNCARVED:
                near = nearest_in(nav, &triangles[piece], point)
                aside, rise = flat_distance_squared(near, point), near.y - point.y
                cost = aside + rise * rise * height_weight
                if cost < least and aside <= reach * reach and -below <= rise <= above:
                    best, least = NavPoint(near, piece), cost
            piece = triangles[piece].next_piece
    return best


cdef inline NavPoint locate(const NavData* nav, const NavTriangle* triangles, Vec3 point, double reach, double below,
                            double above) noexcept nogil:
    """The nearest point, with a liking for the same floor."""
    return nearest_on_mesh(nav, triangles, point, reach, below, above, STOREY_WEIGHT)


cdef inline NavPoint snap_to_mesh(const NavData* nav, const Space* space, Vec3 point) noexcept nogil:
    """Where a character at `point` stands, or will land. A point on the mesh is kept as it is."""
    cdef double radius = nav.capsule.radius, height = nav.capsule.height, error = HEIGHT_ERROR * height
    cdef NavPoint found = locate(nav, nav.triangles, point, NEGLIGIBLE, error, error)
    cdef QueryFilter filter = QueryFilter(space, nav.capsule.mask, STATICS, NULL, 0, NULL, NULL, NULL)
    cdef Contact ground
    if found.triangle != NO_INDEX:
        return NavPoint(point, found.triangle)
    if (cast_capsule(&filter, raised(point, radius + SKIN), 0, radius, vec3(0, -1, 0), 2 * height, &ground)
            and ground.normal.y > 0):
        point.y = ground.point.y
    return locate(nav, nav.triangles, point, SNAP_RADII * radius, height / 2, height / 2)


cdef inline bint is_straight_walk(const NavData* nav, NavPoint start, NavPoint end) noexcept nogil:
    """Whether the mesh holds the whole line between two points, each strictly inside its triangle."""
    cdef int32_t triangle = start.triangle, edge, _step
    for _step in range(nav.triangle_count):
        if triangle == end.triangle:
            return True
        for edge in range(4 * triangle, 4 * triangle + 3):
            if (orient(start.position, end.position, tail_point(nav, edge)) <= 0
                    < orient(start.position, end.position, tail_point(nav, next_edge(edge)))):
                break
        else:
            return False
        triangle = twin_of(nav, edge) >> 2
        if (triangle == NO_INDEX or nav.triangles[triangle].carving != UNCARVED
                or orient(tail_point(nav, edge), tail_point(nav, next_edge(edge)), end.position) > 0):
            return False
    return False


cdef inline int index_triangles(NavData* nav) except -1:
    """Takes the triangles as the static ones, and builds their tree."""
    cdef float* corners = NULL
    cdef uint32_t* indices = NULL
    cdef Vec3 offset
    cdef int32_t i
    nav.static_count, nav.static_vertex_count = nav.triangle_count, nav.vertex_count
    nav.origin = nav.vertices[nav.vertex_count // 2] if nav.vertex_count else vec3(0, 0, 0)
    nav.statics = <NavTriangle*>zeroed(nav.static_count, sizeof(NavTriangle))
    try:
        corners = <float*>zeroed(nav.vertex_count, 3 * sizeof(float))
        indices = <uint32_t*>zeroed(nav.static_count, 3 * sizeof(uint32_t))
        for i in range(nav.vertex_count):
            offset = sub(nav.vertices[i], nav.origin)
            corners[3 * i], corners[3 * i + 1], corners[3 * i + 2] = offset.x, offset.y, offset.z
        for i in range(nav.static_count):
            nav.statics[i] = nav.triangles[i]
            memcpy(&indices[3 * i], nav.triangles[i].vertex, 3 * sizeof(uint32_t))
        if not build_mesh(&nav.tree, corners, indices, nav.static_count):
            raise MemoryError
    finally:
        free(corners)
        free(indices)
    return 0


cdef inline int32_t island_root(int32_t* parents, int32_t triangle) noexcept nogil:
    while parents[triangle] != triangle:
        parents[triangle] = parents[parents[triangle]]
        triangle = parents[triangle]
    return triangle


cdef inline void join_islands(int32_t* parents, int32_t a, int32_t b) noexcept nogil:
    a, b = island_root(parents, a), island_root(parents, b)
    parents[max(a, b)] = min(a, b)


cdef inline int label_islands(NavData* nav) except -1:
    """Union-find, so that a search need not flood the mesh to learn that there is no way."""
    cdef int32_t i, side
    nav.islands = <int32_t*>zeroed(nav.static_count, sizeof(int32_t))
    for i in range(nav.static_count):
        nav.islands[i] = i
        for side in range(3):
            if 0 <= nav.statics[i].twin[side] < 4 * i:
                join_islands(nav.islands, i, nav.statics[i].twin[side] >> 2)
    for i in range(nav.link_count):
        join_islands(nav.islands, nav.links[i].start_source, nav.links[i].end_source)
    for i in range(nav.static_count):
        nav.islands[i] = island_root(nav.islands, i)
    return 0


cdef inline void clear_navmesh(NavData* nav) noexcept nogil:
    """Keeps only the capsule and the options."""
    free(nav.vertices)
    free(nav.triangles)
    free(nav.statics)
    free(nav.islands)
    free(nav.links)
    free(nav.cut.ids)
    free_mesh(&nav.tree)
    memset(&nav.vertices, 0, <char*>(nav + 1) - <char*>&nav.vertices)

# Mesh simplification by half-edge collapse, with quadric errors (Garland and Heckbert, 1997). A point moves onto a
# neighbour, so every level of detail is only a list of indices into the mesh's own vertices.
#
# Vertices at one place share a point. Those that share texture coordinates too share a wedge, and seams part wedges.

from fpsgl.core.common cimport (INFINITY, Vec3, add, along, clamp, cross, dot, int32_t, length, memmove, memset, sub,
                                uint8_t, unit_or, vec3)

cdef enum:
    MAX_VALENCE = 32  # a point with more triangles stays, and takes no others

ctypedef struct Quadric:  # a sum of squared distances to planes: p.(A p) + 2 b.p + c
    Vec3 squares  # A's diagonal
    Vec3 products  # and its yz, zx and xy
    Vec3 b
    double c

ctypedef struct Collapser:
    int32_t* corners  # three vertices for each triangle that is left
    int32_t triangle_count
    int32_t vertex_count
    const Vec3* positions
    const int32_t* points  # for each vertex, the one that stands for its point, and for its wedge
    const int32_t* wedges
    const float* attributes  # for each vertex. A change in these costs its square, times the area that it spreads over
    int attribute_count
    Quadric* quadrics  # by point
    int32_t* fan_starts  # by point, and one more
    int32_t* fans  # the corners at each point
    uint8_t* locked  # by point: its fan has changed in this pass


cdef inline void add_quadric_plane(Quadric* q, Vec3 n, Vec3 through) noexcept nogil:
    cdef double d = -dot(n, through)
    q.squares = add(q.squares, vec3(n.x * n.x, n.y * n.y, n.z * n.z))
    q.products = add(q.products, vec3(n.y * n.z, n.z * n.x, n.x * n.y))
    q.b, q.c = along(q.b, n, d), q.c + d * d


cdef inline double quadric_error(const Quadric* q, Vec3 p) noexcept nogil:
    return (dot(q.squares, vec3(p.x * p.x, p.y * p.y, p.z * p.z))
            + 2 * (dot(q.products, vec3(p.y * p.z, p.z * p.x, p.x * p.y)) + dot(q.b, p)) + q.c)


cdef inline int32_t next_corner(int32_t corner) noexcept nogil:
    return corner - 2 if corner % 3 == 2 else corner + 1


cdef inline int32_t point_at(const Collapser* s, int32_t corner) noexcept nogil:
    return s.points[s.corners[corner]]


cdef inline bint is_crowded(const Collapser* s, int32_t point) noexcept nogil:
    return s.fan_starts[point + 1] - s.fan_starts[point] > MAX_VALENCE


cdef inline Vec3 corner_normal(const Collapser* s, int32_t corner, Vec3 at) noexcept nogil:
    """Twice its triangle's area long, were the corner at this place."""
    return cross(sub(s.positions[s.corners[next_corner(corner)]], at),
                 sub(s.positions[s.corners[next_corner(next_corner(corner))]], at))


cdef inline void list_fans(Collapser* s) noexcept nogil:
    """It also drops the triangles that have collapsed."""
    cdef int32_t corner, point, kept = 0
    memset(s.fan_starts, 0, (s.vertex_count + 1) * sizeof(int32_t))
    for corner in range(0, 3 * s.triangle_count, 3):
        if point_at(s, corner) != point_at(s, corner + 1) != point_at(s, corner + 2) != point_at(s, corner):
            memmove(s.corners + kept, s.corners + corner, 3 * sizeof(int32_t))
            kept += 3
    s.triangle_count = kept // 3
    for corner in range(kept):
        s.fan_starts[point_at(s, corner)] += 1
    for point in range(s.vertex_count):
        s.fan_starts[point + 1] += s.fan_starts[point]
    for corner in range(kept):
        s.fan_starts[point_at(s, corner)] -= 1
        s.fans[s.fan_starts[point_at(s, corner)]] = corner


cdef inline bint is_border(const Collapser* s, int32_t corner) noexcept nogil:
    """Whether the edge that leaves a corner is open, or on a seam."""
    cdef int32_t start = s.corners[corner], end = s.corners[next_corner(corner)], i
    if is_crowded(s, s.points[end]):
        return True
    for i in range(s.fan_starts[s.points[end]], s.fan_starts[s.points[end] + 1]):
        if (s.wedges[s.corners[s.fans[i]]] == s.wedges[end]
                and s.wedges[s.corners[next_corner(s.fans[i])]] == s.wedges[start]):
            return False
    return True


cdef inline void start_simplifying(Collapser* s) noexcept nogil:
    """The quadrics must be zeros. A border gets a plane across its triangle, which keeps its outline."""
    cdef Vec3 at, normal, none = vec3(0, 0, 0)
    cdef int32_t corner
    list_fans(s)
    for corner in range(3 * s.triangle_count):
        at = s.positions[s.corners[corner]]
        normal = unit_or(corner_normal(s, corner, at), none)
        add_quadric_plane(&s.quadrics[point_at(s, corner)], normal, at)
        if is_border(s, corner):
            normal = unit_or(cross(normal, sub(s.positions[s.corners[next_corner(corner)]], at)), none)
            add_quadric_plane(&s.quadrics[point_at(s, corner)], normal, at)
            add_quadric_plane(&s.quadrics[point_at(s, next_corner(corner))], normal, at)


cdef inline int32_t corner_beside(const Collapser* s, int32_t corner, int32_t point) noexcept nogil:
    """The one of the same triangle that is at this point, or -1."""
    corner = next_corner(corner)
    if point_at(s, corner) != point:
        corner = next_corner(corner)
    return corner if point_at(s, corner) == point else -1


cdef inline float attribute_distance(const Collapser* s, int32_t first, int32_t second) noexcept nogil:
    cdef const float* a = s.attributes + <size_t>first * s.attribute_count
    cdef const float* b = s.attributes + <size_t>second * s.attribute_count
    cdef float total = 0
    cdef int i
    for i in range(s.attribute_count):
        total += (a[i] - b[i]) * (a[i] - b[i])
    return total


cdef inline double plan_collapse(const Collapser* s, int32_t point, int32_t onto, int32_t* vertices) noexcept nogil:
    """Finds a vertex for each corner of the point's fan. Returns the cost in attributes, or infinity."""
    cdef const int32_t* fan = s.fans + s.fan_starts[point]
    cdef int32_t beside[MAX_VALENCE]
    cdef int32_t count = s.fan_starts[point + 1] - s.fan_starts[point], i, j, wedge, vertex
    cdef double cost = 0, least, distance
    cdef Vec3 before, after
    for i in range(count):
        beside[i] = corner_beside(s, fan[i], onto)
    for i in range(count):
        vertices[i] = onto
        if beside[i] >= 0:
            continue
        before, after = corner_normal(s, fan[i], s.positions[point]), corner_normal(s, fan[i], s.positions[onto])
        wedge = -1
        for j in range(count):
            if beside[j] >= 0 and s.wedges[s.corners[fan[j]]] == s.wedges[s.corners[fan[i]]]:
                wedge = s.wedges[s.corners[beside[j]]]
        if wedge < 0 or dot(before, after) < 0:  # it would leave its seam, or turn over
            return INFINITY
        least = INFINITY
        for j in range(s.fan_starts[onto], s.fan_starts[onto + 1]):
            vertex = s.corners[s.fans[j]]
            distance = attribute_distance(s, s.corners[fan[i]], vertex) if s.wedges[vertex] == wedge else INFINITY
            if distance < least:
                least, vertices[i] = distance, vertex
        cost += least * length(after) / 2
    return cost


cdef inline void collapse_point(Collapser* s, int32_t point, double limit) noexcept nogil:
    """Onto its cheapest neighbour, if that costs less than the limit."""
    cdef const int32_t* fan = s.fans + s.fan_starts[point]
    cdef int32_t count = s.fan_starts[point + 1] - s.fan_starts[point], best = -1, onto, i
    cdef int32_t vertices[MAX_VALENCE]
    cdef Quadric* own = &s.quadrics[point]
    # The farthest plane is taken to be twice as far as their RMS. The cap keeps a wide flat from outvoting its border.
    cdef double cost, extra, share = 1 / clamp((own.squares.x + own.squares.y + own.squares.z) / 4, 1, 16)
    for i in range(count):
        onto = point_at(s, next_corner(fan[i]))
        cost = share * quadric_error(own, s.positions[onto])
        if cost < limit and not (s.locked[onto] or is_crowded(s, onto)):
            cost += plan_collapse(s, point, onto, vertices)
            if cost < limit:
                limit, best = cost, onto
    if best < 0:
        return
    extra = plan_collapse(s, point, best, vertices)
    for i in range(count):
        s.corners[fan[i]] = vertices[i]
    s.locked[point] = s.locked[best] = True
    cdef Quadric* other = &s.quadrics[best]
    other[0] = Quadric(add(other.squares, own.squares), add(other.products, own.products), add(other.b, own.b),
                       other.c + own.c + extra)


cdef inline void simplify_once(Collapser* s, double error) noexcept nogil:
    cdef int32_t point
    memset(s.locked, 0, s.vertex_count)
    for point in range(s.vertex_count):
        if not (s.locked[point] or is_crowded(s, point)):
            collapse_point(s, point, error * error)
    list_fans(s)

# Exact tests of one triangle against an upright capsule or a ray, in float64.
#
# Coordinates are relative to the query, so they are small however far from the origin it is. The capsule's axis runs
# from (0, 0, 0) to (0, axis, 0).

cdef const double SWEEP_PRECISION = 1e-10  # metres; 1e-6 gives false normals at seams
cdef const double GRAZING = 1e-9  # a slower approach, per metre moved, is rounding and not a hit
cdef const double SLIVER_SINE_SQUARED = 1e-14  # a thinner triangle has no trustworthy normal, and is only its edges
cdef const double SPECK_AREA_SQUARED = 1e-26  # nor has a smaller one
cdef const double TOUCHING_AXIS = 1e-9  # nearer than this, the offset has no trustworthy direction

cdef enum:
    MAX_NEWTON_STEPS = 48

cdef enum Feature:
    FACE
    EDGE
    VERTEX
    ROUND  # a sphere or a capsule

ctypedef struct Triangle:
    Vec3 a
    Vec3 b
    Vec3 c

ctypedef struct Closest:
    double separation  # from the axis; negative when the axis pierces the face
    Vec3 normal  # towards the axis
    Vec3 point
    Vec3 edge  # its direction, when the feature is an edge
    Feature feature


cdef inline Vec3 face_normal(const Triangle* triangle) noexcept nogil:
    """Of unit length, or zero for a sliver."""
    cdef Vec3 ab = sub(triangle.b, triangle.a), ac = sub(triangle.c, triangle.a)
    cdef Vec3 normal = cross(ab, ac)
    cdef double squared = dot(normal, normal)
    if squared <= SLIVER_SINE_SQUARED * dot(ab, ab) * dot(ac, ac) + SPECK_AREA_SQUARED:
        return vec3(0, 0, 0)
    return scaled(normal, 1 / sqrt(squared))


cdef inline bint is_over_face(const Triangle* triangle, Vec3 point, Vec3 direction) noexcept nogil:
    """Whether the line through `point` meets the triangle. Two triangles get exactly opposite volumes for the edge
    that they share, so no line slips between them."""
    cdef Vec3 a = sub(triangle.a, point), b = sub(triangle.b, point), c = sub(triangle.c, point)
    cdef double u = dot(direction, cross(b, c)), v = dot(direction, cross(c, a)), w = dot(direction, cross(a, b))
    return (u >= 0 and v >= 0 and w >= 0) or (u <= 0 and v <= 0 and w <= 0)


cdef inline void closer_edge(Vec3 start, Vec3 end, double axis, Closest* best) noexcept nogil:
    """Keeps the edge if it is the nearest so far. Here `separation` is squared and `normal` is the whole offset.

    Seen from above the axis is a point. If the edge's nearest point to that is above or below the axis, convexity
    puts the answer at that end of the axis."""
    cdef Vec3 edge = sub(end, start)
    cdef double flat = edge.x * edge.x + edge.z * edge.z, pull = -(start.x * edge.x + start.z * edge.z)
    cdef double u = 0 if pull <= 0 else 1 if pull >= flat else pull / flat
    cdef double y = start.y + u * edge.y, squared
    if y < 0 or y > axis:
        pull += (clamp(y, 0, axis) - start.y) * edge.y
        squared = flat + edge.y * edge.y
        u = 0 if pull <= 0 else 1 if pull >= squared else pull / squared
    cdef Vec3 point = along(start, edge, u)
    cdef Vec3 offset = vec3(-point.x, clamp(point.y, 0, axis) - point.y, -point.z)
    squared = dot(offset, offset)
    if squared < best.separation:
        best.separation, best.normal, best.point, best.edge = squared, offset, point, edge
        best.feature = EDGE if 0 < u < 1 else VERTEX


cdef inline void closest_to_axis(const Triangle* triangle, Vec3 normal, Vec3 foot, double axis,
                                 Closest* closest) noexcept nogil:
    """For the axis moved to start at `foot`. `normal` is the triangle's face_normal."""
    cdef double bottom = dot(normal, sub(foot, triangle.a))
    cdef double top = bottom + normal.y * axis
    cdef bint has_face = dot(normal, normal) > 0
    cdef Vec3 nearest
    if bottom + top < 0:
        normal, bottom, top = negated(normal), -bottom, -top
    cdef double height = min(bottom, top)
    if has_face:
        # The end nearer the plane, or else where the axis crosses it.
        nearest = raised(foot, axis * bottom / (bottom - top) if height < 0 else 0 if bottom <= top else axis)
        if is_over_face(triangle, nearest, normal):
            closest.separation, closest.normal, closest.feature = height, normal, FACE
            closest.point = along(nearest, normal, -max(height, 0))
            return
    cdef Vec3 a = sub(triangle.a, foot), b = sub(triangle.b, foot), c = sub(triangle.c, foot)
    closest.separation = INFINITY
    closer_edge(a, b, axis, closest)
    closer_edge(b, c, axis, closest)
    closer_edge(c, a, axis, closest)
    closest.separation, closest.point = sqrt(closest.separation), add(closest.point, foot)
    if closest.separation > TOUCHING_AXIS:
        closest.normal = scaled(closest.normal, 1 / closest.separation)
    else:
        closest.normal = normal if has_face else vec3(1, 0, 0)


cdef inline double sweep_triangle(const Triangle* triangle, double axis, double radius, Vec3 direction, double limit,
                                  double tolerated_depth, Closest* closest) noexcept nogil:
    """Metres to the first touch, or infinity if that is past `limit`. A capsule that starts in the triangle by no
    more than `tolerated_depth` hits it only when moving further in.

    The separation is convex in the distance moved, so Newton's steps never overshoot, and once it stops falling it
    never falls again."""
    cdef Vec3 normal = face_normal(triangle)
    cdef double bottom = -dot(normal, triangle.a), approach = -dot(normal, direction), distance = 0
    cdef double top = bottom + normal.y * axis
    cdef double gap = min(bottom, top) - radius
    cdef int _step
    if bottom + top < 0:
        gap, approach = -max(bottom, top) - radius, -approach
    if gap > SWEEP_PRECISION:  # clear of the whole plane
        if approach <= GRAZING:
            return INFINITY
        distance = gap / approach
    for _step in range(MAX_NEWTON_STEPS):
        if distance > limit:
            return INFINITY
        closest_to_axis(triangle, normal, scaled(direction, distance), axis, closest)
        gap, approach = closest.separation - radius, -dot(closest.normal, direction)
        if approach <= GRAZING and gap >= -tolerated_depth:
            return INFINITY
        if gap <= SWEEP_PRECISION:
            break
        distance += gap / approach
    return distance if distance <= limit else INFINITY


cdef inline double ray_triangle(const Triangle* triangle, Vec3 direction, double limit,
                                Closest* closest) noexcept nogil:
    if not is_over_face(triangle, vec3(0, 0, 0), direction):
        return INFINITY
    cdef Vec3 normal = face_normal(triangle)
    cdef double rate = dot(normal, direction)
    if fabs(rate) <= GRAZING:
        return INFINITY
    cdef double distance = dot(normal, triangle.a) / rate
    if not 0 <= distance <= limit:
        return INFINITY
    closest.separation, closest.feature, closest.point = 0, FACE, scaled(direction, distance)
    closest.normal = normal if rate < 0 else negated(normal)
    return distance

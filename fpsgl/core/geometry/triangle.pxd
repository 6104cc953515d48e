# Exact tests of one triangle against an upright capsule or a ray, in float64.
#
# Coordinates are relative to the query, so they are small however far from the origin it is. The capsule's axis runs
# from (0, 0, 0) to (0, axis, 0).

from fpsgl.core.common cimport (INFINITY, Vec3, add, along, clamp, copysign, cross, dot, fabs, flattened, length,
                                negated, raised, scaled, sqrt, sub, unit_or, vec3)

cdef extern from *:
    const double SWEEP_PRECISION "1e-10"  # metres; 1e-6 gives false normals at seams
    const double PLANE_MARGIN "1e-7"  # leaves close calls to the exact test, so that they do not depend on the limit
    const double RAY_SLACK "1e-15"  # covers rounding, so that no ray slips between triangles at a shared corner
    const double GRAZING "1e-9"  # a slower approach, per metre moved, is rounding and not a hit
    const double SLIVER_SINE_SQUARED "1e-14"  # a thinner triangle has no trustworthy normal, and is only its edges
    const double SPECK_AREA_SQUARED "1e-26"  # nor has a smaller one
    const double UNIT_ROUNDING "1e-13"  # in the square of a unit vector
    const double TOUCHING_AXIS "1e-9"  # nearer than this, the offset has no trustworthy direction

cdef enum:
    MAX_NEWTON_STEPS = 48
    ALL_EDGES = 7

cdef enum Feature:
    FACE
    EDGE
    VERTEX
    ROUND  # a sphere or a capsule

ctypedef struct Triangle:
    Vec3 a
    Vec3 b
    Vec3 c

ctypedef struct ClosestPoint:
    double separation  # from the axis; negative when the axis pierces the face
    Vec3 normal  # towards the axis
    Vec3 point
    Vec3 edge  # its direction, when the feature is an edge
    double fraction  # of the way along that edge
    Feature feature


cdef inline Vec3 area_normal(const Triangle* triangle) noexcept nogil:
    """As long as twice the area, or zero for a sliver."""
    cdef Vec3 ab = sub(triangle.b, triangle.a), ac = sub(triangle.c, triangle.a)
    cdef Vec3 normal = cross(ab, ac)
    if dot(normal, normal) <= SLIVER_SINE_SQUARED * dot(ab, ab) * dot(ac, ac) + SPECK_AREA_SQUARED:
        return vec3(0, 0, 0)
    return normal


cdef inline Vec3 face_normal(const Triangle* triangle) noexcept nogil:
    """Of unit length, or zero for a sliver."""
    return unit_or(area_normal(triangle), vec3(0, 0, 0))


cdef inline int edges_passed_outside(const Triangle* triangle, Vec3 point, Vec3 direction, double slack) noexcept nogil:
    """Bits for ab, bc and ca, for a line through `point` along the side of the normal."""
    cdef Vec3 a = sub(triangle.a, point), b = sub(triangle.b, point), c = sub(triangle.c, point)
    return ((dot(direction, cross(a, b)) < -slack) | (dot(direction, cross(b, c)) < -slack) << 1
            | (dot(direction, cross(c, a)) < -slack) << 2)


cdef inline void closer_edge(Vec3 start, Vec3 end, double axis, ClosestPoint* best) noexcept nogil:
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
        best.fraction, best.feature = u, EDGE if 0 < u < 1 else VERTEX


cdef inline void closest_on_edges(const Triangle* triangle, int edges, Vec3 foot, double axis, Vec3 fallback_normal,
                                  ClosestPoint* closest) noexcept nogil:
    cdef Vec3 a = sub(triangle.a, foot), b = sub(triangle.b, foot), c = sub(triangle.c, foot)
    closest.separation = INFINITY
    if edges & 1:
        closer_edge(a, b, axis, closest)
    if edges & 2:
        closer_edge(b, c, axis, closest)
    if edges & 4:
        closer_edge(c, a, axis, closest)
    closest.separation, closest.point = sqrt(closest.separation), add(closest.point, foot)
    if closest.separation > TOUCHING_AXIS:
        closest.normal = scaled(closest.normal, 1 / closest.separation)
    else:
        closest.normal = fallback_normal


cdef inline void closest_to_axis(const Triangle* triangle, Vec3 normal, Vec3 foot, double axis,
                                 ClosestPoint* closest) noexcept nogil:
    """For the axis moved to start at `foot`. `normal` is the triangle's face_normal."""
    if dot(normal, normal) == 0:
        closest_on_edges(triangle, ALL_EDGES, foot, axis, vec3(1, 0, 0), closest)
        return
    if max(triangle.a.y, triangle.b.y, triangle.c.y) <= foot.y:
        axis = 0
    cdef double bottom = dot(normal, sub(foot, triangle.a))
    cdef double top = bottom + normal.y * axis
    cdef Vec3 facing = normal
    if bottom + top < 0:
        facing, bottom, top = negated(normal), -bottom, -top
    cdef double height = min(bottom, top)
    # The end nearer the plane, or else where the axis crosses it.
    cdef Vec3 nearest = raised(foot, axis * bottom / (bottom - top) if height < 0 else 0 if bottom <= top else axis)
    cdef int edges = edges_passed_outside(triangle, nearest, normal, 0)
    if edges:  # a lone point is nearest to an edge that it is outside of
        closest_on_edges(triangle, ALL_EDGES if axis else edges, foot, axis, facing, closest)
    else:
        closest.separation, closest.normal, closest.feature = height, facing, FACE
        closest.point = along(nearest, facing, -max(height, 0))


cdef inline bint solve_feature(const Triangle* triangle, double axis, double radius, Vec3 direction, double* distance,
                               ClosestPoint* closest) noexcept nogil:
    """Goes straight to the touch, if the nearest edge or corner is still the nearest then. False leaves all as it was.

    While the same features are nearest, the offset between them is linear in the distance moved, so its length reaches
    the radius at the root of a quadratic."""
    cdef bint side_on = closest.normal.y == 0  # the nearest point of the axis slides along it
    cdef Vec3 drift = flattened(direction) if side_on else direction
    cdef Vec3 edge = flattened(closest.edge) if side_on else closest.edge
    cdef double slide = 0  # edge lengths a metre
    if closest.feature == EDGE and dot(edge, edge) > 0:
        slide = dot(drift, edge) / dot(edge, edge)
        drift = along(drift, edge, -slide)
    cdef Vec3 offset = scaled(closest.normal, closest.separation)
    cdef double closing = -dot(offset, direction)
    cdef double excess = (closest.separation - radius) * (closest.separation + radius)
    cdef double discriminant = closing * closing - dot(drift, drift) * excess
    if discriminant <= GRAZING * radius * radius:
        return False
    cdef double further = excess / (closing + sqrt(discriminant))
    cdef Vec3 normal = scaled(along(offset, drift, further), 1 / radius)
    cdef Vec3 point = along(closest.point, closest.edge, slide * further)
    cdef double height = point.y - (distance[0] + further) * direction.y
    if not (fabs(dot(normal, normal) - 1) < UNIT_ROUNDING
            and (closest.feature == VERTEX or 0 < closest.fraction + slide * further < 1)
            and (0 <= height <= axis if side_on else axis == 0 or normal.y * closest.normal.y > 0)
            and max(dot(normal, sub(triangle.a, point)), dot(normal, sub(triangle.b, point)),
                    dot(normal, sub(triangle.c, point))) <= SWEEP_PRECISION):
        return False
    distance[0] += further
    closest.separation, closest.normal, closest.point = radius, normal, point
    return True


cdef inline double sweep_triangle(const Triangle* triangle, double axis, double radius, Vec3 direction, double limit,
                                  double tolerated_depth, ClosestPoint* closest) noexcept nogil:
    """Metres to the first touch, or infinity if that is past `limit`. A capsule that starts in the triangle by no
    more than `tolerated_depth` hits it only when moving further in. After a miss, `closest` has only a
    normal, of any length: that of the plane which showed it.

    The separation is convex in the distance moved, so Newton's steps never overshoot, and once it stops falling it
    never falls again."""
    cdef Vec3 normal = area_normal(triangle)
    cdef double bottom = -dot(normal, triangle.a), approach = -dot(normal, direction), distance = 0
    cdef double top = bottom + normal.y * axis, size = dot(normal, normal)
    cdef double height = min(bottom, top), at_least
    cdef int _step
    closest.normal = normal
    if bottom + top < 0:
        height, approach, closest.normal = -max(bottom, top), -approach, negated(normal)
    # Most triangles stay clear by their plane alone, and that takes no square root.
    cdef double gap = height - max(approach, 0.0) * limit
    if gap > 0 and gap * gap > (radius + PLANE_MARGIN) * (radius + PLANE_MARGIN) * size:
        return INFINITY
    if size > 0:
        size = sqrt(size)
        normal, gap = scaled(normal, 1 / size), height - radius * size
        if gap > SWEEP_PRECISION * size:
            if approach <= GRAZING * size:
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
        at_least = distance + gap / approach
        if at_least <= limit and closest.feature != FACE and solve_feature(triangle, axis, radius, direction, &distance,
                                                                           closest):
            distance = max(distance, at_least)  # or rounding would make the answer depend on the limit
            break
        distance = at_least
    return distance if distance <= limit else INFINITY


cdef inline double ray_triangle(const Triangle* triangle, Vec3 direction, double limit,
                                ClosestPoint* closest) noexcept nogil:
    cdef Vec3 normal = area_normal(triangle)
    cdef double rate = dot(normal, direction)
    if rate * rate <= GRAZING * GRAZING * dot(normal, normal):
        return INFINITY
    cdef double size = dot(triangle.a, triangle.a) + dot(triangle.b, triangle.b) + dot(triangle.c, triangle.c)
    if edges_passed_outside(triangle, vec3(0, 0, 0), scaled(direction, copysign(1, rate)), RAY_SLACK * size):
        return INFINITY
    cdef double distance = dot(normal, triangle.a) / rate
    if not 0 <= distance <= limit:
        return INFINITY
    closest.separation, closest.feature, closest.point = 0, FACE, scaled(direction, distance)
    closest.normal = scaled(normal, -copysign(1, rate) / length(normal))
    return distance

# Keeping a camera out of the level. Characters never block it.

from fpsgl.core.common cimport (Pose, Quat, Vec3, add, along, box_of_capsule, box_swept, cross, length, pose_between,
                                rotated, scaled, sin_cos_degrees, sqrt, sub, turn_between, unit_or, vec3)
from fpsgl.core.geometry cimport (FACE, TreeWalk, Triangle, area_normal, has_triangle, next_item, read_triangle,
                                  start_walk)
from fpsgl.core.space cimport (Contact, OVERLAP, PLATFORM, PROP, Query, QueryFilter, QueryType, RAY, SWEEP, Shape,
                               is_in_scope, new_query, run_query, scale_triangle, test_shape)
from fpsgl.core.mover cimport GOLDEN_ANGLE, carried

cdef extern from *:
    const double PROP_TRAVEL "1.0"  # metres; a prop that went further in the tick may be missed
    const double CAST_MARGIN "1e-4"  # keeps rounding from taking anything off the clearance

cdef enum:
    OCCLUSION_RAYS = 24
    MAX_RETREATS = 48

ctypedef struct CameraRay:
    Vec3 anchor  # the point of the capsule's axis nearest the eye, which is a radius from everything
    Vec3 offset  # to where the camera would be with nothing in the way
    Quat rotation
    double clearance
    double alpha


cdef inline double cast_drawn(const QueryFilter* filter, const CameraRay* line, QueryType query_type, Vec3 origin,
                              Vec3 direction, double limit, Contact* nearest) noexcept nogil:
    """How far a ray, or the camera's sphere, gets. An overlap gives 0 if there is one.

    Platforms and props are drawn part way through the tick, so the cast is carried with each to the tick's end."""
    cdef double radius = 0 if query_type == RAY else line.clearance + CAST_MARGIN
    cdef const Shape* shape
    cdef Vec3 start, way
    cdef TreeWalk walk
    cdef Contact hit
    cdef Pose drawn
    cdef int kind
    cdef Query query = new_query(query_type, origin, 0, radius, direction, 0 if query_type == OVERLAP else limit, &hit)
    if run_query(filter, &query):
        limit, nearest[0] = hit.distance, hit
    for kind in range(<int>PLATFORM, <int>PROP + 1):
        start_walk(&walk, &filter.space.trees[kind],
                   box_swept(box_of_capsule(origin, 0, radius + (PROP_TRAVEL if kind == PROP else 0)),
                             scaled(direction, limit)))
        while (shape := <const Shape*>next_item(&walk)) != NULL:
            if not is_in_scope(filter, shape):
                continue
            start, way = origin, direction
            if shape.moved:
                drawn = pose_between(&shape.previous, &shape.pose, line.alpha)
                start = carried(&drawn, &shape.pose, start)
                way = rotated(turn_between(drawn.rotation, shape.pose.rotation), way)
            query = new_query(query_type, start, 0, radius, way, 0 if query_type == OVERLAP else limit, &hit)
            test_shape(&query, shape)
            if hit.shape != NULL:
                limit, nearest[0] = hit.distance, hit
    return limit


cdef inline bint is_broad(const Contact* hit, double width) noexcept nogil:
    """Whether it is on the face of a triangle that is at least so wide in every direction."""
    cdef Triangle triangle
    if hit.feature != FACE or not has_triangle(hit.shape.mesh, hit.part):
        return False
    read_triangle(hit.shape.mesh, hit.part, vec3(0, 0, 0), &triangle)
    scale_triangle(&triangle, hit.shape.scale)
    return length(area_normal(&triangle)) >= width * max(
        length(sub(triangle.a, triangle.b)), length(sub(triangle.b, triangle.c)), length(sub(triangle.c, triangle.a)))


cdef inline double past_thin_obstacles(const QueryFilter* filter, const CameraRay* line, Vec3 direction,
                                       double first_hit, double reach, double body_radius) noexcept nogil:
    """The furthest place on the arm, from its first hit on, that is clear and sees a third of the body's width.

    Rays run beside the arm from a Fibonacci disc, which no row of bars lines up with."""
    cdef Vec3 offsets[OCCLUSION_RAYS]
    cdef double distances[OCCLUSION_RAYS]
    cdef Vec3 right = unit_or(cross(direction, vec3(0, 1, 0)), vec3(1, 0, 0)), up = cross(right, direction), place
    cdef double sine, cosine, spread, distance = reach
    cdef double retreat = max(line.clearance, (reach - first_hit) / MAX_RETREATS)
    cdef Contact hit
    cdef int i, seeing, _retreat
    for i in range(OCCLUSION_RAYS):
        sin_cos_degrees(GOLDEN_ANGLE * i, &sine, &cosine)
        spread = body_radius * sqrt((i + 0.5) / OCCLUSION_RAYS)
        offsets[i] = along(scaled(right, spread * cosine), up, spread * sine)
        distances[i] = cast_drawn(filter, line, RAY, add(line.anchor, offsets[i]), direction, reach, &hit)
    for _retreat in range(MAX_RETREATS + 1):
        if distance <= first_hit:
            break
        place, seeing = along(line.anchor, direction, distance), 0
        for i in range(OCCLUSION_RAYS):
            seeing += distances[i] >= distance
        if 3 * seeing > OCCLUSION_RAYS and cast_drawn(filter, line, OVERLAP, place, vec3(0, 0, 0), 1, &hit) > 0:
            for i in range(OCCLUSION_RAYS):  # a way to one of those rays shows that it is not inside something
                spread = length(offsets[i])
                if distances[i] >= distance and cast_drawn(filter, line, RAY, place, scaled(offsets[i], 1 / spread),
                                                           spread, &hit) == spread:
                    return distance + cast_drawn(filter, line, SWEEP, place, direction, min(retreat, reach - distance),
                                                 &hit)
        distance -= retreat
    return first_hit

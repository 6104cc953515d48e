# Contact points where either thing is a sphere or a capsule.

from fpsgl.core.common cimport (INFINITY, Vec3, add, along, clamp, dot, highest, length, lowest, negated, out_of,
                                scaled, sub, unit_or, vec3)
from fpsgl.core.geometry cimport ClosestPoint, TOUCHING_AXIS, Triangle, closest_to_axis, face_normal
from fpsgl.core.props.box_collision cimport SeparatingAxis, try_triangle
from fpsgl.core.props.contact_points cimport CollisionPair, Polygon, add_point, clip_to_face, unit_axis

cdef enum:
    AXIS_BISECTIONS = 30


cdef inline Vec3 way_into_box(Vec3 half, Vec3 point) noexcept nogil:
    return sub(lowest(highest(point, negated(half)), half), point)


cdef inline Vec3 nearest_on_segment(Vec3 start, Vec3 axis, Vec3 point) noexcept nogil:
    cdef double squared = dot(axis, axis)
    return along(start, axis, clamp(dot(sub(point, start), axis) / squared, 0, 1)) if squared else start


cdef inline SeparatingAxis collide_box_sphere(const CollisionPair* pair, Vec3 half, Vec3 centre, double radius,
                                              const Triangle* whole) noexcept nogil:
    """The sphere is part of a capsule whose axis is `whole`. If it is deep inside, all of that must leave."""
    cdef Vec3 offset = way_into_box(half, centre)
    cdef SeparatingAxis best = SeparatingAxis(unit_or(offset, offset), length(offset))
    cdef int axis
    if best.gap <= TOUCHING_AXIS:
        best.gap = -INFINITY
        for axis in range(3):
            try_triangle(&best, half, unit_axis(axis), whole, 0)
    add_point(pair, add(centre, offset), best.normal, best.gap - radius)
    return best


cdef inline void collide_box_capsule(const CollisionPair* pair, Vec3 half, Vec3 start, Vec3 axis,
                                     double radius) noexcept nogil:
    """A capsule from `start` along `axis`, which is zero for a sphere. Distance from a box is convex along it."""
    cdef Triangle segment = Triangle(start, start, add(start, axis))
    cdef Polygon polygon
    cdef Vec3 corner, offset
    cdef bint is_long = dot(axis, axis) > 0
    cdef double t = 0.5, stride = 0.25
    cdef int i, _bisection
    for _bisection in range(AXIS_BISECTIONS if is_long else 0):
        t += stride if dot(way_into_box(half, along(start, axis, t)), axis) > 0 else -stride
        stride /= 2
    cdef SeparatingAxis best = collide_box_sphere(pair, half, along(start, axis, t), radius, &segment)
    if not is_long or best.gap <= 0:
        return
    # The box may turn about that point, and bring its face or a corner against the capsule's side.
    polygon.count, polygon.corners[0], polygon.corners[1] = 2, segment.a, segment.c
    clip_to_face(pair, half, best.normal, &polygon, radius)
    for i in range(8):
        corner = vec3(half.x if i & 1 else -half.x, half.y if i & 2 else -half.y, half.z if i & 4 else -half.z)
        offset = sub(corner, nearest_on_segment(start, axis, corner))
        add_point(pair, corner, unit_or(offset, best.normal), length(offset) - radius)


cdef inline void collide_sphere_triangle(const CollisionPair* pair, double radius,
                                         const Triangle* triangle) noexcept nogil:
    cdef ClosestPoint closest
    closest_to_axis(triangle, face_normal(triangle), vec3(0, 0, 0), 0, &closest)
    if closest.separation <= TOUCHING_AXIS and out_of(pair.axes, closest.normal).y < 0:
        closest.normal = negated(closest.normal)
    add_point(pair, closest.point, closest.normal, closest.separation - radius)


cdef inline void collide_sphere_capsule(const CollisionPair* pair, double radius, Vec3 start, Vec3 axis,
                                        double other) noexcept nogil:
    cdef Vec3 nearest = nearest_on_segment(start, axis, vec3(0, 0, 0))
    cdef double distance = length(nearest)
    cdef Vec3 normal = scaled(nearest, -1 / distance) if distance > TOUCHING_AXIS else vec3(1, 0, 0)
    add_point(pair, scaled(normal, -radius), normal, distance - radius - other)

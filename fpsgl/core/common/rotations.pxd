# Unit quaternions (x, y, z, w), rotation matrices and rigid poses.

from fpsgl.core.common.elementary cimport RADIANS_PER_DEGREE, atan2_degrees, sin_cos_degrees
from fpsgl.core.common.runtime cimport sqrt
from fpsgl.core.common.vectors cimport Vec3, add, along, cross, dot, length, scaled, sub, unit_or, vec3

ctypedef struct Quat:
    double x
    double y
    double z
    double w

ctypedef struct Basis:  # the columns of a rotation matrix
    Vec3 x
    Vec3 y
    Vec3 z

ctypedef struct Pose:
    Vec3 position
    Quat rotation


cdef inline Quat quat(double x, double y, double z, double w) noexcept nogil:
    cdef Quat q
    q.x, q.y, q.z, q.w = x, y, z, w
    return q


cdef inline Quat quat_about(Vec3 axis, double degrees) noexcept nogil:
    cdef double sine, cosine
    sin_cos_degrees(degrees / 2, &sine, &cosine)
    return quat(axis.x * sine, axis.y * sine, axis.z * sine, cosine)


cdef inline Quat quat_product(Quat a, Quat b) noexcept nogil:
    """Turns by b, then by a."""
    return quat(a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z)


cdef inline Quat quat_inverse(Quat q) noexcept nogil:
    return quat(-q.x, -q.y, -q.z, q.w)


cdef inline double quat_dot(Quat a, Quat b) noexcept nogil:
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w


cdef inline Quat quat_normalised(Quat q) noexcept nogil:
    cdef double size = sqrt(quat_dot(q, q))
    return quat(q.x / size, q.y / size, q.z / size, q.w / size)


cdef inline Vec3 rotated(Quat q, Vec3 v) noexcept nogil:
    cdef Vec3 axis = vec3(q.x, q.y, q.z)
    cdef Vec3 twice = scaled(cross(axis, v), 2)
    return add(along(v, twice, q.w), cross(axis, twice))


cdef inline Basis basis_of(Quat q) noexcept nogil:
    cdef Basis basis
    basis.x = vec3(1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.z * q.w), 2 * (q.x * q.z - q.y * q.w))
    basis.y = vec3(2 * (q.x * q.y - q.z * q.w), 1 - 2 * (q.x * q.x + q.z * q.z), 2 * (q.y * q.z + q.x * q.w))
    basis.z = vec3(2 * (q.x * q.z + q.y * q.w), 2 * (q.y * q.z - q.x * q.w), 1 - 2 * (q.x * q.x + q.y * q.y))
    return basis


cdef inline Vec3 out_of(const Basis* basis, Vec3 local) noexcept nogil:
    return along(along(scaled(basis.x, local.x), basis.y, local.y), basis.z, local.z)


cdef inline Vec3 into(const Basis* basis, Vec3 v) noexcept nogil:
    return vec3(dot(basis.x, v), dot(basis.y, v), dot(basis.z, v))


cdef inline Vec3 to_world(const Pose* pose, Vec3 local) noexcept nogil:
    return add(rotated(pose.rotation, local), pose.position)


cdef inline Vec3 to_local(const Pose* pose, Vec3 point) noexcept nogil:
    return rotated(quat_inverse(pose.rotation), sub(point, pose.position))


cdef inline Basis basis_inverse(const Basis* basis) noexcept nogil:
    cdef Basis inverse
    inverse.x = vec3(basis.x.x, basis.y.x, basis.z.x)
    inverse.y = vec3(basis.x.y, basis.y.y, basis.z.y)
    inverse.z = vec3(basis.x.z, basis.y.z, basis.z.z)
    return inverse


cdef inline Quat turn_between(Quat start, Quat end) noexcept nogil:
    """The shorter rotation that takes start to end."""
    cdef Quat turn = quat_product(end, quat_inverse(start))
    return turn if turn.w >= 0 else quat(-turn.x, -turn.y, -turn.z, -turn.w)


cdef inline Vec3 rotation_vector(Quat turn) noexcept nogil:
    """The axis times the angle in radians."""
    cdef Vec3 axis = vec3(turn.x, turn.y, turn.z)
    return scaled(unit_or(axis, axis), 2 * atan2_degrees(length(axis), turn.w) * RADIANS_PER_DEGREE)


cdef inline Pose pose_between(const Pose* start, const Pose* end, double alpha) noexcept nogil:
    if alpha >= 1:
        return end[0]
    cdef Vec3 turn = rotation_vector(turn_between(start.rotation, end.rotation))
    cdef Pose pose
    pose.position = along(start.position, sub(end.position, start.position), alpha)
    pose.rotation = quat_product(quat_about(unit_or(turn, turn), alpha * length(turn) / RADIANS_PER_DEGREE),
                                 start.rotation)
    return pose

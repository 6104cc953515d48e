# One channel's keys, sampled as glTF defines. They move platforms, so every operation keeps its order.

from fpsgl.core.common cimport Quat, Vec3, add, memcpy, quat, quat_dot, quat_inverse, quat_normalised, sqrt, vec3
from fpsgl.core.skeletal.blending cimport BonePose, frame_before

cdef extern from *:
    const double NEARLY_PARALLEL_COSINE "(0.9999)"  # at which a straight blend is within 1e-7 radians of the arc
    const double SHORTEST_QUATERNION "(1e-100)"

cdef enum:
    MOST_HALVINGS = 64  # unit quaternions need 7

ctypedef struct ChannelKeys:
    Py_ssize_t count
    Py_ssize_t width
    const double* times
    const double* values  # [count, width]
    const double* tangents  # [count, 2, width], in and out; or NULL
    bint steps
    bint is_rotation


cdef inline Quat unit_or_identity(Quat q) noexcept nogil:
    return quat_normalised(q) if sqrt(quat_dot(q, q)) > SHORTEST_QUATERNION else quat(0, 0, 0, 1)


cdef inline Quat slerp(Quat a, Quat b, double t) noexcept nogil:
    """By the shorter way. Their normalised sum is exactly halfway, so halve the arc."""
    cdef Quat middle
    cdef int _
    if quat_dot(a, b) < 0:
        b = quat(-b.x, -b.y, -b.z, -b.w)
    for _ in range(MOST_HALVINGS):
        if not quat_dot(a, b) < NEARLY_PARALLEL_COSINE:
            break
        middle = unit_or_identity(quat(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w))
        if t >= 0.5:
            a, t = middle, 2 * t - 1
        else:
            b, t = middle, 2 * t
    return unit_or_identity(quat(a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t, a.z + (b.z - a.z) * t,
                                 a.w + (b.w - a.w) * t))


cdef inline void blend_values(const ChannelKeys* keys, const double* a, const double* b, double t,
                              double* value) noexcept nogil:
    cdef Py_ssize_t i
    if keys.is_rotation:
        (<Quat*>value)[0] = slerp((<const Quat*>a)[0], (<const Quat*>b)[0], t)
    else:
        for i in range(keys.width):
            value[i] = a[i] + (b[i] - a[i]) * t


cdef inline void sample_channel(const ChannelKeys* keys, double time, double* value) noexcept nogil:
    cdef Py_ssize_t i, width = keys.width, key = frame_before(keys.times, keys.count, time)
    cdef const double* a = keys.values + key * width
    cdef const double* b = a + width
    if keys.steps or key == keys.count - 1 or not time >= keys.times[0]:
        memcpy(value, a, width * sizeof(double))
        return
    cdef double span = keys.times[key + 1] - keys.times[key], t = (time - keys.times[key]) / span
    if keys.tangents == NULL:
        blend_values(keys, a, b, t, value)
        return
    cdef const double* leaving = keys.tangents + (2 * key + 1) * width
    cdef const double* arriving = leaving + width
    for i in range(width):
        value[i] = (a[i] + t * t * (3 - 2 * t) * (b[i] - a[i])
                    + span * t * (1 - t) * ((1 - t) * leaving[i] - t * arriving[i]))
    if keys.is_rotation:
        (<Quat*>value)[0] = unit_or_identity((<Quat*>value)[0])


cdef inline Quat chained(Quat a, Quat b) noexcept nogil:
    """`quat_product`, with its sums in the order of scene/transforms.py."""
    return quat(a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
                a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x,
                a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z)


cdef inline void append_link(BonePose* pose, const BonePose* child) noexcept nogil:
    """From a node's pose in the world to its child's, with no shear."""
    cdef Vec3 at = child.position, scale = pose.scale
    cdef Quat turn = child.rotation
    cdef Quat offset = quat(at.x * scale.x, at.y * scale.y, at.z * scale.z, 0)
    offset = chained(chained(pose.rotation, offset), quat_inverse(pose.rotation))
    pose.position = add(vec3(offset.x, offset.y, offset.z), pose.position)
    # Seen in a mirror, a turn about an axis in the mirror's plane goes the other way.
    turn = quat(-turn.x if scale.y * scale.z < 0 else turn.x, -turn.y if scale.x * scale.z < 0 else turn.y,
                -turn.z if scale.x * scale.y < 0 else turn.z, turn.w)
    pose.rotation = chained(pose.rotation, turn)
    pose.scale = vec3(scale.x * child.scale.x, scale.y * child.scale.y, scale.z * child.scale.z)

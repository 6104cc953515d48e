# The view's direction as two quaternions: yaw about Y, which the body shares in first person, and pitch about X.

from fpsgl.core.common cimport (Quat, Vec3, atan2_degrees, clamp, dot, quat, quat_about, quat_inverse, quat_normalised,
                                quat_product, vec3)
from fpsgl.core.control.easing cimport damped

ctypedef struct LookTuning:
    Quat lowest
    Quat highest
    double pitch_offset
    double smoothing_time  # 0 is off
    bint clamps

ctypedef struct Look:
    Quat yaw
    Quat pitch
    Quat target_yaw  # where smoothing is heading
    Quat target_pitch
    double tick_yaw  # degrees that smoothing and platforms turned it in the last tick; frames spread them out
    double tick_pitch


cdef inline int read_look_tuning(object settings, LookTuning* tuning) except -1:
    look = settings.look
    tuning.lowest, tuning.highest = quat_about(vec3(1, 0, 0), look.min_pitch), quat_about(vec3(1, 0, 0), look.max_pitch)
    tuning.pitch_offset, tuning.clamps = look.pitch_offset, look.clamp_pitch
    tuning.smoothing_time = 1 / look.smoothing_rate if look.smoothing else 0
    return 0


cdef inline Quat turned(Quat q, Vec3 axis, double degrees) noexcept nogil:
    return quat_normalised(quat_product(q, quat_about(axis, degrees))) if degrees != 0 else q


cdef inline double angle_about(Quat q, Vec3 axis) noexcept nogil:
    """Degrees, from -180 to 180, of a rotation that is about `axis`."""
    cdef double sine = dot(vec3(q.x, q.y, q.z), axis)
    return 2 * (atan2_degrees(sine, q.w) if q.w >= 0 else atan2_degrees(-sine, -q.w))


cdef inline Vec3 ahead_of(Quat yaw) noexcept nogil:
    return vec3(0 - 2 * yaw.y * yaw.w, 0, yaw.y * yaw.y - yaw.w * yaw.w)


cdef inline Vec3 right_of(Vec3 ahead) noexcept nogil:
    return vec3(-ahead.z, 0, ahead.x)


cdef inline bint pitched_above(Quat a, Quat b) noexcept nogil:
    """The x of a b* is the sine of half the angle between them, so its sign holds for gaps up to 360 degrees."""
    return a.x * b.w - a.w * b.x > 0


cdef inline Quat clamped_pitch(Quat pitch, const LookTuning* tuning) noexcept nogil:
    if not tuning.clamps:
        return pitch
    if pitch.w < 0:
        pitch = quat(-pitch.x, 0, 0, -pitch.w)
    if pitched_above(pitch, tuning.highest):
        return tuning.highest
    return tuning.lowest if pitched_above(tuning.lowest, pitch) else pitch


cdef inline Quat pitched(Quat pitch, const LookTuning* tuning, double up) noexcept nogil:
    if not tuning.clamps:
        return turned(pitch, vec3(1, 0, 0), up)
    # No move need be over 180 degrees to reach a limit, and only the limit in its direction can stop it.
    pitch = turned(pitch, vec3(1, 0, 0), clamp(up, -180, 180))
    if up > 0:
        return tuning.highest if pitched_above(pitch, tuning.highest) else pitch
    return tuning.lowest if pitched_above(tuning.lowest, pitch) else pitch


cdef inline void turn_look(Look* look, const LookTuning* tuning, double right, double up) noexcept nogil:
    look.target_yaw = turned(look.target_yaw, vec3(0, 1, 0), -right)
    look.target_pitch = pitched(look.target_pitch, tuning, up)
    if tuning.smoothing_time == 0:
        look.yaw, look.pitch = look.target_yaw, look.target_pitch


cdef inline void retune_look(Look* look, const LookTuning* tuning) noexcept nogil:
    look.pitch, look.target_pitch = clamped_pitch(look.pitch, tuning), clamped_pitch(look.target_pitch, tuning)
    if tuning.smoothing_time == 0:
        look.target_yaw, look.target_pitch = look.yaw, look.pitch


cdef inline double slerp_about(Quat* q, Quat target, Vec3 axis, double time, double dt) noexcept nogil:
    """Eases towards the target, and returns the degrees turned. About one axis, slerp is linear in the angle."""
    cdef double gap = angle_about(quat_product(quat_inverse(q[0]), target), axis)
    cdef double left = damped(gap, 0, time, dt)
    q[0] = turned(target, axis, -left)
    return gap - left


cdef inline void smooth_look(Look* look, const LookTuning* tuning, double dt) noexcept nogil:
    look.tick_yaw = look.tick_pitch = 0
    if tuning.smoothing_time > 0:
        look.tick_yaw = slerp_about(&look.yaw, look.target_yaw, vec3(0, 1, 0), tuning.smoothing_time, dt)
        look.tick_pitch = slerp_about(&look.pitch, look.target_pitch, vec3(1, 0, 0), tuning.smoothing_time, dt)


cdef inline void carry_look(Look* look, double degrees) noexcept nogil:
    look.yaw, look.target_yaw = turned(look.yaw, vec3(0, 1, 0), degrees), turned(look.target_yaw, vec3(0, 1, 0),
                                                                                 degrees)
    look.tick_yaw += degrees


cdef inline Quat yaw_at(const Look* look, double alpha) noexcept nogil:
    return turned(look.yaw, vec3(0, 1, 0), look.tick_yaw * (alpha - 1))


cdef inline Quat view_rotation(const Look* look, const LookTuning* tuning, double alpha) noexcept nogil:
    cdef Quat pitch = turned(look.pitch, vec3(1, 0, 0), tuning.pitch_offset + look.tick_pitch * (alpha - 1))
    return quat_product(yaw_at(look, alpha), pitch)

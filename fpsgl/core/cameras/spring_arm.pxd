# The third-person camera's arm: how it trails the body, zooms, and eases out from walls.

from fpsgl.core.common cimport Quat, Vec3, add, along, clamp, exponential, length, rotated, scaled, sub, vec3
from fpsgl.core.control cimport damped, lerp

cdef extern from *:
    const double ZOOM_PER_NOTCH "0.12"  # of the distance's logarithm
    const double ZOOM_TIME "0.08"
    const double AIM_TIME "0.06"

ctypedef struct SpringArmTuning:
    double distance
    double min_distance
    double max_distance
    double shoulder
    double follow_time
    double ease_time
    double clearance
    double aim_distance
    double aim_shoulder

ctypedef struct SpringArm:
    Vec3 lag  # of the pivot behind the body
    double zoom  # the distance asked for
    double distance  # eases to the zoom
    double aim  # eases from 0 to 1 while aiming
    double reach  # the fraction of the arm that walls leave


cdef inline int read_arm_tuning(object settings, SpringArmTuning* tuning) except -1:
    orbit = settings.orbit
    tuning.min_distance, tuning.max_distance = orbit.min_distance, orbit.max_distance
    tuning.distance, tuning.shoulder, tuning.clearance = orbit.distance, orbit.shoulder, orbit.clearance
    tuning.follow_time, tuning.ease_time = orbit.follow_damping, orbit.ease_time
    tuning.aim_distance, tuning.aim_shoulder = orbit.aim_distance, orbit.aim_shoulder
    return 0


cdef inline void zoom_arm(SpringArm* arm, const SpringArmTuning* tuning, double notches) noexcept nogil:
    # A distance set outside the zoom's range stays within reach of the wheel.
    arm.zoom = clamp(arm.zoom * exponential(-notches * ZOOM_PER_NOTCH), min(tuning.min_distance, tuning.distance),
                     max(tuning.max_distance, tuning.distance))


cdef inline void follow_body(SpringArm* arm, const SpringArmTuning* tuning, Vec3 travel, bint aims,
                             double dt) noexcept nogil:
    """At a steady velocity v the lag tends to -v T, and this is the exact way there."""
    cdef Vec3 steady = scaled(travel, -tuning.follow_time / dt), gap = sub(arm.lag, steady)
    cdef double size = length(gap)
    arm.lag = along(steady, gap, damped(size, 0, tuning.follow_time, dt) / size) if size > 0 else steady
    arm.distance = damped(arm.distance, arm.zoom, ZOOM_TIME, dt)
    arm.aim = damped(arm.aim, aims, AIM_TIME, dt)


cdef inline void ease_reach(SpringArm* arm, const SpringArmTuning* tuning, double clear, double dt) noexcept nogil:
    arm.reach = min(damped(arm.reach, clear, tuning.ease_time, dt), clear)


cdef inline Vec3 arm_offset(const SpringArm* before, const SpringArm* now, const SpringArmTuning* tuning, Quat rotation,
                            double alpha) noexcept nogil:
    cdef Vec3 lag = along(now.lag, sub(before.lag, now.lag), 1 - alpha)
    cdef Vec3 offset = vec3(tuning.shoulder, 0, lerp(before.distance, now.distance, alpha))
    cdef double aim = lerp(before.aim, now.aim, alpha)
    if aim > 0:  # with no lag, which would pull the crosshair off its target
        lag = scaled(lag, 1 - aim)
        offset = along(offset, sub(vec3(tuning.aim_shoulder, 0, min(tuning.aim_distance, offset.z)), offset), aim)
    return add(lag, rotated(rotation, offset))

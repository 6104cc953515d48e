# The stride, which times footsteps and head bob, and the smoothing of the body's height on stairs.

from fpsgl.core.common cimport clamp, floor
from fpsgl.core.control.easing cimport TIME_SLACK, damped
from fpsgl.core.control.gait cimport Gait

cdef extern from *:
    const double MOVING_SPEED "1e-3"  # m/s; slower is standing still
    const double STRIDE_AFTER_LANDING "0.5"  # until the next footstep
    const double MAX_STEP_LAG "2.0"  # in step heights

ctypedef struct StrideTuning:
    double step_interval
    double step_smoothing
    double max_step_lag

ctypedef struct Stride:
    double total
    double next_footstep  # the total at which it falls
    double step_lag  # metres that the drawn body and the eye trail the foot on stairs


cdef inline bint advance_stride(Stride* stride, const StrideTuning* tuning, const Gait* gait, double speed,
                                double stepped, bint landed, double dt) noexcept nogil:
    """`speed` is along the ground, and 0 off it. Returns whether a foot fell."""
    stride.step_lag = clamp(damped(stride.step_lag - stepped, 0, tuning.step_smoothing, dt),
                            -tuning.max_step_lag, tuning.max_step_lag)
    if landed:
        stride.next_footstep = stride.total + STRIDE_AFTER_LANDING
    if landed or speed <= MOVING_SPEED:
        return False
    stride.total += (speed + gait.motion.speed * gait.stride_factor) * dt
    cdef double past = stride.total - stride.next_footstep + TIME_SLACK
    if past < 0:
        return False
    stride.next_footstep += tuning.step_interval * (floor(past / tuning.step_interval) + 1)
    return True

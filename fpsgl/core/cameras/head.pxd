# The eye's height, head bob, the dip on landing and the FOV kick.

from fpsgl.core.common cimport Vec3, clamp, fabs, scaled
from fpsgl.core.control cimport (Curve, Gait, MotorData, TOUCHED_DOWN, hermite_at, lerp, move_towards, ramped,
                                 read_curve, repeating_at)

cdef extern from *:
    const double MIN_FOV "1.0"
    const double MAX_FOV "170.0"

ctypedef struct HeadTuning:
    double eye_speed
    double bob_sideways  # the sizes are 0 for effects that are off
    double bob_vertical
    double bob_ratio
    double bob_ease_time
    double dip_depth
    double dip_time
    double fov
    double kick_degrees
    double widen_time
    double narrow_time
    Curve bob_curve
    Curve kick_curve

ctypedef struct Head:
    double eye_height
    double bob_weight
    double dip_left  # counts down from 2: above 1 the eye sinks, and below it rises
    double fov_kick  # t


cdef inline int read_head_tuning(object settings, HeadTuning* tuning) except -1:
    camera, bob, dip, kick = settings.camera, settings.bob, settings.dip, settings.fov_kick
    cdef bint moves = not camera.reduce_motion
    tuning.eye_speed, tuning.fov = camera.eye_speed, camera.fov
    tuning.bob_sideways, tuning.bob_vertical = (bob.sideways, bob.vertical) if moves and bob.enabled else (0, 0)
    tuning.bob_ratio, tuning.bob_ease_time = bob.vertical_ratio, bob.ease_time
    tuning.dip_depth, tuning.dip_time = dip.depth if moves and dip.enabled else 0, dip.time
    tuning.kick_degrees = kick.degrees if moves and kick.enabled else 0
    tuning.widen_time, tuning.narrow_time = kick.widen_time, kick.narrow_time
    read_curve(bob.curve, &tuning.bob_curve)
    return read_curve(kick.curve, &tuning.kick_curve)


cdef inline double dip_fraction(const Head* head) noexcept nogil:
    return 1 - fabs(head.dip_left - 1)


cdef inline void advance_head(Head* head, const HeadTuning* tuning, const MotorData* motor) noexcept nogil:
    cdef const Gait* gait = &motor.gaits[motor.state.gait]
    cdef double dt = motor.command.dt, earlier_stride = motor.state.before.stride.total
    cdef bint widens = gait.fov_kick and not motor.state.motion.overridden
    cdef bint strides = motor.state.now.stride.total > earlier_stride
    head.eye_height = move_towards(head.eye_height, gait.eye_height, tuning.eye_speed * dt)
    head.fov_kick = ramped(head.fov_kick, widens, tuning.widen_time if widens else tuning.narrow_time, dt)
    head.dip_left = ramped(head.dip_left, 0, tuning.dip_time, dt)
    if motor.state.motion.events & TOUCHED_DOWN:  # from wherever the last dip has got to
        head.dip_left = 2 - dip_fraction(head)
    # The curve's start needs no easing in.
    head.bob_weight = 1 if strides and not earlier_stride else ramped(head.bob_weight, strides, tuning.bob_ease_time,
                                                                      dt)


cdef inline Vec3 head_offset(const Head* before, const Head* now, const HeadTuning* tuning, double phase, Vec3 right,
                             double alpha) noexcept nogil:
    """Bob and dip. The phase is blended and not the offset, so that frames follow the curve between ticks."""
    cdef double weight = lerp(before.bob_weight, now.bob_weight, alpha)
    cdef Vec3 offset = scaled(right, weight * tuning.bob_sideways * repeating_at(&tuning.bob_curve, phase))
    offset.y = (weight * tuning.bob_vertical * repeating_at(&tuning.bob_curve, phase * tuning.bob_ratio)
                - tuning.dip_depth * lerp(dip_fraction(before), dip_fraction(now), alpha))
    return offset


cdef inline double field_of_view(const HeadTuning* tuning, double kick) noexcept nogil:
    return clamp(tuning.fov + tuning.kick_degrees * hermite_at(&tuning.kick_curve, kick), MIN_FOV, MAX_FOV)

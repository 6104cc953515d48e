# What walking feels like: stride and footsteps, head bob, landing dip, FOV kick, and the eye's height.

cdef const double MOVING_SPEED = 1e-3  # m/s; slower is standing still
cdef const double STRIDE_AFTER_LANDING = 0.5  # until the next footstep
cdef const double MAX_STEP_LAG = 2  # in step heights
cdef const double MIN_FOV = 1
cdef const double MAX_FOV = 170

ctypedef struct FeelTuning:
    double eye_speed
    double step_smoothing
    double max_step_lag
    double step_interval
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

ctypedef struct Feel:
    double eye_height
    double step_lag  # metres that the eye trails the foot on stairs
    double stride
    double next_footstep  # the stride at which it falls
    double bob_weight
    double dip_left  # counts down from 2: above 1 the eye sinks, and below it rises
    double kick  # t


cdef int read_feel_tuning(object settings, FeelTuning* tuning) except -1:
    camera, bob, dip, kick = settings.camera, settings.bob, settings.dip, settings.fov_kick
    cdef bint moves = not camera.reduce_motion
    tuning.eye_speed, tuning.step_smoothing, tuning.fov = camera.eye_speed, camera.step_smoothing, camera.fov
    tuning.max_step_lag = MAX_STEP_LAG * settings.body.step_height
    tuning.bob_sideways, tuning.bob_vertical = (bob.sideways, bob.vertical) if moves and bob.enabled else (0, 0)
    tuning.step_interval, tuning.bob_ratio, tuning.bob_ease_time = bob.step_interval, bob.vertical_ratio, bob.ease_time
    tuning.dip_depth, tuning.dip_time = dip.depth if moves and dip.enabled else 0, dip.time
    tuning.kick_degrees = kick.degrees if moves and kick.enabled else 0
    tuning.widen_time, tuning.narrow_time = kick.widen_time, kick.narrow_time
    read_curve(bob.curve, &tuning.bob_curve)
    return read_curve(kick.curve, &tuning.kick_curve)


cdef inline double dip_share(const Feel* feel) noexcept nogil:
    return 1 - fabs(feel.dip_left - 1)


cdef inline void advance_eye(Feel* feel, const FeelTuning* tuning, const Gait* gait, double stepped, bint landed,
                             double dt) noexcept nogil:
    feel.eye_height = towards(feel.eye_height, gait.eye_height, tuning.eye_speed * dt)
    feel.step_lag = clamp(damped(feel.step_lag - stepped, 0, tuning.step_smoothing, dt),
                          -tuning.max_step_lag, tuning.max_step_lag)
    feel.kick = ramped(feel.kick, gait.fov_kick, tuning.widen_time if gait.fov_kick else tuning.narrow_time, dt)
    feel.dip_left = ramped(feel.dip_left, 0, tuning.dip_time, dt)
    if landed:  # from wherever the last dip has got to
        feel.dip_left = 2 - dip_share(feel)
        feel.next_footstep = feel.stride + STRIDE_AFTER_LANDING


cdef inline bint advance_stride(Feel* feel, const FeelTuning* tuning, const Gait* gait, double speed,
                                double dt) noexcept nogil:
    """`speed` is along the ground, and 0 off it. Returns whether a foot fell."""
    cdef bint moving = speed > MOVING_SPEED
    feel.bob_weight = ramped(feel.bob_weight, moving, tuning.bob_ease_time, dt)
    if not moving:
        return False
    if feel.stride == 0:  # the curve's start needs no easing in
        feel.bob_weight = 1
    feel.stride += (speed + gait.motion.speed * gait.stride_factor) * dt
    cdef double past = feel.stride - feel.next_footstep + TIME_SLACK
    if past < 0:
        return False
    feel.next_footstep += tuning.step_interval * (floor(past / tuning.step_interval) + 1)
    return True


cdef Vec3 head_offset(const Feel* before, const Feel* now, const FeelTuning* tuning, Vec3 right,
                      double alpha) noexcept nogil:
    """Bob and dip. The phase is blended and not the offset, so that frames follow the curve between ticks."""
    cdef double phase = blended(before.stride, now.stride, alpha) / tuning.step_interval
    cdef double weight = blended(before.bob_weight, now.bob_weight, alpha)
    cdef Vec3 offset = scaled(right, weight * tuning.bob_sideways * repeating_at(&tuning.bob_curve, phase))
    offset.y = (weight * tuning.bob_vertical * repeating_at(&tuning.bob_curve, phase * tuning.bob_ratio)
                - tuning.dip_depth * blended(dip_share(before), dip_share(now), alpha))
    return offset


cdef inline double field_of_view(const FeelTuning* tuning, double kick) noexcept nogil:
    return clamp(tuning.fov + tuning.kick_degrees * hermite_at(&tuning.kick_curve, kick), MIN_FOV, MAX_FOV)

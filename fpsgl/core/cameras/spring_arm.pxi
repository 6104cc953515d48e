# The third-person camera's boom: how it trails the body, zooms, and eases out from walls.

cdef const double ZOOM_PER_NOTCH = 0.12  # of the distance's logarithm
cdef const double ZOOM_TIME = 0.08

ctypedef struct BoomTuning:
    double distance
    double min_distance
    double max_distance
    double shoulder
    double follow_time
    double ease_time
    double clearance

ctypedef struct Boom:
    Vec3 lag  # of the pivot behind the body
    double zoom  # the distance asked for
    double distance  # eases to the zoom
    double reach  # the share of the boom that walls leave


cdef int read_boom_tuning(object settings, BoomTuning* tuning) except -1:
    orbit = settings.orbit
    tuning.min_distance, tuning.max_distance = orbit.min_distance, orbit.max_distance
    tuning.distance, tuning.shoulder, tuning.clearance = orbit.distance, orbit.shoulder, orbit.clearance
    tuning.follow_time, tuning.ease_time = orbit.follow_damping, orbit.ease_time
    return 0


cdef inline void zoom_boom(Boom* boom, const BoomTuning* tuning, double notches) noexcept nogil:
    # A distance set outside the zoom's range stays within reach of the wheel.
    boom.zoom = clamp(boom.zoom * exponential(-notches * ZOOM_PER_NOTCH),
                      min(tuning.min_distance, tuning.distance), max(tuning.max_distance, tuning.distance))


cdef inline void follow_body(Boom* boom, const BoomTuning* tuning, Vec3 travel, double dt) noexcept nogil:
    """At a steady velocity v the lag tends to -v T, and this is the exact way there."""
    cdef Vec3 steady = scaled(travel, -tuning.follow_time / dt), gap = sub(boom.lag, steady)
    cdef double size = length(gap)
    boom.lag = along(steady, gap, damped(size, 0, tuning.follow_time, dt) / size) if size > 0 else steady
    boom.distance = damped(boom.distance, boom.zoom, ZOOM_TIME, dt)


cdef inline void ease_reach(Boom* boom, const BoomTuning* tuning, double clear, double dt) noexcept nogil:
    boom.reach = min(damped(boom.reach, clear, tuning.ease_time, dt), clear)


cdef inline Vec3 boom_offset(const Boom* before, const Boom* now, const BoomTuning* tuning, Quat rotation,
                             double alpha) noexcept nogil:
    cdef Vec3 lag = along(now.lag, sub(before.lag, now.lag), 1 - alpha)
    return add(lag, rotated(rotation, vec3(tuning.shoulder, 0, blended(before.distance, now.distance, alpha))))

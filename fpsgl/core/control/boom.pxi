# The third-person camera's boom, and the cast that keeps either camera out of walls.

cdef const double ZOOM_PER_NOTCH = 0.12  # of the distance's logarithm
cdef const double ZOOM_TIME = 0.08
cdef const double EYE_CLEARANCE = 0.1
cdef const double CAST_MARGIN = 1e-4  # keeps rounding from taking anything off the clearance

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
    boom.zoom = clamp(max(boom.zoom, tuning.min_distance) * exponential(-notches * ZOOM_PER_NOTCH),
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


cdef inline Vec3 camera_anchor(const Body* body, Vec3 foot, double eye_height) noexcept nogil:
    """The point of the capsule's axis nearest the eye. It is always a radius from everything."""
    return vec3(foot.x, foot.y + clamp(eye_height, body.radius, body.height - body.radius), foot.z)


cdef double clear_share(Character character, Vec3 anchor, Vec3 offset, double clearance) except -1:
    """How much of the way from the anchor a camera can go and keep its clearance."""
    cdef double size = length(offset)
    cdef Mover mover
    cdef Contact hit
    if size + clearance <= character.body.radius or character._world is None:
        return 1
    character._world.check_readable()
    start_mover(&mover, &character._world.space, &character.walker, NULL, NULL)
    if cast_capsule(&mover.scope, anchor, 0, clearance + CAST_MARGIN, scaled(offset, 1 / size), size, &hit):
        return hit.distance / size
    return 1

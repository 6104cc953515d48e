# Which way the body faces in third person, and the ways in which input turns it.

from fpsgl.core.common cimport (RADIANS_PER_DEGREE, Vec3, atan2_degrees, clamp, dot, exponential, fabs, sin_cos_degrees,
                                vec3)
from fpsgl.core.control.easing cimport CLOSED_GAP, lerp
from fpsgl.core.control.look cimport right_of

ctypedef struct HeadingTuning:
    bint steers
    bint strafes
    double smooth_time
    double standing_turn_speed
    double moving_turn_speed

ctypedef struct Heading:
    double yaw  # degrees, never wrapped, so that frames can blend it
    double turn_rate  # degrees a second, of the spring

ctypedef struct Intent:
    Vec3 wish  # for locomotion
    double forward  # the input in the body's frame
    double turn  # radians, to the right


cdef inline int read_heading_tuning(object settings, HeadingTuning* tuning) except -1:
    move = settings.move
    tuning.steers, tuning.smooth_time = move.turning == "steer", move.turn_smooth_time
    tuning.strafes = move.turning == "strafe"
    tuning.standing_turn_speed, tuning.moving_turn_speed = move.standing_turn_speed, move.moving_turn_speed
    return 0


cdef inline Vec3 heading_vector(double yaw) noexcept nogil:
    cdef double sine, cosine
    sin_cos_degrees(yaw, &sine, &cosine)
    return vec3(0 - sine, 0, 0 - cosine)


cdef inline void spring_by(Heading* heading, double degrees, double smooth_time, double dt) noexcept nogil:
    """A critically damped spring, solved exactly: x(t) = (x0 + (v0 + w x0) t) exp(-w t), with w = 2 / smooth time."""
    if smooth_time < CLOSED_GAP or fabs(degrees) + fabs(heading.turn_rate) < CLOSED_GAP:
        heading.yaw, heading.turn_rate = heading.yaw + degrees, 0
        return
    cdef double rate = 2 / smooth_time, decay = exponential(-rate * dt)
    cdef double growth = (heading.turn_rate - rate * degrees) * dt
    heading.yaw += degrees + (growth - degrees) * decay
    heading.turn_rate = (heading.turn_rate - rate * growth) * decay


cdef inline Intent turn_body(Heading* heading, const HeadingTuning* tuning, Vec3 wish, double pace,
                             double dt) noexcept nogil:
    """Turns towards the wish. `pace` scales the input: a half for walking."""
    cdef Intent intent
    intent.wish, intent.forward, intent.turn = wish, 0, 0
    if wish.x == 0 and wish.z == 0:
        heading.turn_rate = 0
        return intent
    cdef Vec3 ahead = heading_vector(heading.yaw)
    cdef double degrees = atan2_degrees(dot(wish, right_of(ahead)), dot(wish, ahead)), rate
    intent.forward, intent.turn = dot(wish, ahead) * pace, degrees * RADIANS_PER_DEGREE
    if tuning.steers:
        rate = lerp(tuning.standing_turn_speed, tuning.moving_turn_speed, clamp(intent.forward, 0, 1))
        heading.yaw -= degrees * min(rate * RADIANS_PER_DEGREE * dt, 1)
    else:
        spring_by(heading, -degrees, tuning.smooth_time, dt)
    return intent


cdef inline double steered_speed(double forward, double speed_at_half) noexcept nogil:
    """The part of the gait's speed: piecewise linear in `forward`, through 0, `speed_at_half` and 1."""
    if forward <= 0.5:
        return max(forward, 0) * 2 * speed_at_half
    return lerp(speed_at_half, 1, forward * 2 - 1)

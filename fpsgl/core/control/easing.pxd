# Ways for a value to follow another, the same at any tick rate, and curves through keys.

from fpsgl.core.common cimport Vec3, along, clamp, dot, exponential, fabs, floor, sqrt, sub

cdef enum:
    MAX_KEYS = 32

cdef extern from *:
    const double CLOSED_GAP "1e-6"  # a smaller gap closes, so that things come exactly to rest
    const double TIME_SLACK "1e-9"  # a sum of ticks that should equal a duration may miss it by this

ctypedef struct Curve:
    int count
    double time[MAX_KEYS]
    double value[MAX_KEYS]
    double slope[MAX_KEYS]


cdef inline double lerp(double start, double end, double fraction) noexcept nogil:
    """Exact at a fraction of 1."""
    return end - (end - start) * (1 - fraction)


cdef inline double damped(double value, double target, double time, double dt) noexcept nogil:
    """Closes the gap exponentially: 63% of it in `time`."""
    if time <= 0 or fabs(value - target) < CLOSED_GAP:
        return target
    return target + (value - target) * exponential(-dt / time)


cdef inline double move_towards(double value, double target, double reach) noexcept nogil:
    return clamp(target, value - reach, value + reach)


cdef inline double ramped(double value, double target, double time, double dt) noexcept nogil:
    """Moves steadily, by 1 in `time`."""
    return move_towards(value, target, dt / time) if time > 0 else target


cdef inline Vec3 vector_towards(Vec3 value, Vec3 target, double reach) noexcept nogil:
    cdef Vec3 gap = sub(target, value)
    cdef double squared = dot(gap, gap)
    return target if squared <= reach * reach else along(value, gap, reach / sqrt(squared))


cdef inline double shorter_way(double degrees) noexcept nogil:
    return degrees - 360 * floor(degrees / 360 + 0.5)


cdef inline int read_curve(object keys, Curve* curve) except -1:
    """Keys are (time, value) or (time, value, slope), in rising order of time."""
    cdef int index
    if len(keys) > MAX_KEYS:
        raise ValueError(f"a curve has at most {MAX_KEYS} keys")
    curve.count = len(keys)
    for index in range(curve.count):
        key = keys[index]
        curve.time[index], curve.value[index], curve.slope[index] = key[0], key[1], key[2] if len(key) > 2 else 0
    return 0


cdef inline int key_before(const Curve* curve, double time, double* fraction) noexcept nogil:
    """The span that holds `time`, and how far along it that is. Needs two keys; holds the ends."""
    cdef int index = 0
    while index < curve.count - 2 and time > curve.time[index + 1]:
        index += 1
    fraction[0] = clamp((time - curve.time[index]) / (curve.time[index + 1] - curve.time[index]), 0, 1)
    return index


cdef inline double linear_at(const Curve* curve, double time) noexcept nogil:
    if curve.count < 2:
        return curve.value[0]
    cdef double fraction
    cdef int index = key_before(curve, time, &fraction)
    return lerp(curve.value[index], curve.value[index + 1], fraction)


cdef inline double hermite_at(const Curve* curve, double time) noexcept nogil:
    cdef double t
    cdef int index = key_before(curve, time, &t)
    cdef double span = curve.time[index + 1] - curve.time[index]
    return (lerp(curve.value[index], curve.value[index + 1], t * t * (3 - 2 * t))
            + span * t * (1 - t) * (curve.slope[index] * (1 - t) - curve.slope[index + 1] * t))


cdef inline double repeating_at(const Curve* curve, double time) noexcept nogil:
    cdef double period = curve.time[max(curve.count - 1, 0)] - curve.time[0]
    return hermite_at(curve, time - period * floor((time - curve.time[0]) / period))

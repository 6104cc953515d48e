# Sine, cosine, arctangent and exponential from + - * / and sqrt alone. libm's differ between systems in the last
# bit, and a replay would drift. Each reduces its argument, then sums a Taylor series by Horner's rule.

from fpsgl.core.common.runtime cimport fabs, floor, fmod, ldexp, sqrt
from fpsgl.core.common.vectors cimport clamp

cdef extern from *:
    const double RADIANS_PER_DEGREE "(3.141592653589793 / 180)"
    const double LN2_HIGH "0.6931471803691238"  # few enough bits that a multiple of it is exact
    const double LN2_LOW "1.9082149292705877e-10"


cdef inline void sin_cos_degrees(double degrees, double* sine, double* cosine) noexcept nogil:
    """Exact at multiples of 90, because degrees reduce without rounding."""
    if fabs(degrees) > 360:
        degrees = fmod(degrees, 360)
    cdef double quarters = floor(degrees / 90 + 0.5)
    cdef double x = (degrees - 90 * quarters) * RADIANS_PER_DEGREE
    cdef double q = x * x
    cdef double s = x * (1 + q * (-1.0 / 6 + q * (1.0 / 120 + q * (-1.0 / 5040 + q * (1.0 / 362880 + q * (
        -1.0 / 39916800 + q * (1 / 6227020800.0 - q * (1 / 1307674368000.0))))))))
    cdef double c = 1 + q * (-0.5 + q * (1.0 / 24 + q * (-1.0 / 720 + q * (1.0 / 40320 + q * (-1.0 / 3628800 + q * (
        1.0 / 479001600 + q * (-1 / 87178291200.0 + q * (1 / 20922789888000.0))))))))
    cdef int quadrant = <int>quarters & 3
    sine[0] = s if quadrant == 0 else c if quadrant == 1 else 0 - s if quadrant == 2 else -c
    cosine[0] = c if quadrant == 0 else 0 - s if quadrant == 1 else -c if quadrant == 2 else s


cdef inline double atan2_degrees(double y, double x) noexcept nogil:
    """The angle of (x, y), from -180 to 180; 0 for the zero vector."""
    cdef double large = max(fabs(x), fabs(y))
    if large == 0:
        return 0
    cdef double t = min(fabs(x), fabs(y)) / large, total = 0
    cdef int term
    # tan(a / 2) = t / (1 + sqrt(1 + t^2)), twice, leaves t under 0.2.
    t = t / (1 + sqrt(1 + t * t))
    t = t / (1 + sqrt(1 + t * t))
    for term in range(21, 0, -2):
        total = 1.0 / term - t * t * total
    cdef double angle = 4 * t * total / RADIANS_PER_DEGREE
    if fabs(y) > fabs(x):
        angle = 90 - angle
    if x < 0:
        angle = 180 - angle
    return -angle if y < 0 else angle


cdef inline double exponential(double x) noexcept nogil:
    x = clamp(x, -750, 710)  # beyond these the result is 0 or infinite anyway
    cdef double doublings = floor(x / (LN2_HIGH + LN2_LOW) + 0.5), total = 1
    cdef double rest = (x - doublings * LN2_HIGH) - doublings * LN2_LOW
    cdef int term
    for term in range(13, 0, -1):
        total = 1 + total * (rest / term)
    return ldexp(total, <int>doublings)

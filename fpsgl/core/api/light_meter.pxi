# The sum behind automatic exposure, for render/exposure.py.

from fpsgl.core.common cimport fabs
from fpsgl.core.rendering cimport cbrt

cdef const double BRIGHTEST_READING = 1e6


def mean_lightness(const float[:, :, :] readings not None, const double[:, :] weights not None, double exposure,
                   double sky_luminance, bint sky_counts):
    if not (readings.shape[0] == weights.shape[0] and readings.shape[1] == weights.shape[1] and readings.shape[2] == 4):
        raise ValueError("there must be four readings for each weight")
    cdef double luminance, weight, total = 0, weighed = 0
    cdef Py_ssize_t y, x
    for y in range(weights.shape[0]):
        for x in range(weights.shape[1]):
            if fabs(readings[y, x, 2]) > 0:
                luminance, weight = sky_luminance, sky_counts
            else:  # a comparison with NaN is false, so that counts as 0
                luminance = min(readings[y, x, 0], BRIGHTEST_READING) / exposure if readings[y, x, 0] > 0 else 0
                weight = min(readings[y, x, 1], 1) if readings[y, x, 1] > 0 else 0
            total += weight * weights[y, x] * cbrt(luminance)
            weighed += weight * weights[y, x]
    return total, weighed

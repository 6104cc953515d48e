# The point nearest to a wish among those that some half-spaces allow. Sliding and pushing out both come to this.
#
# It is Seidel's incremental method: if the best point for the first i planes breaks plane i, the best for i + 1 lies
# on plane i, which leaves the same problem with one dimension fewer.

from fpsgl.core.common.runtime cimport INFINITY
from fpsgl.core.common.vectors cimport Vec3, along, clamp, cross, dot, length, scaled, vec3

cdef enum:
    MAX_PLANES = 16

cdef extern from *:
    const double PLANE_SLACK "1e-12"  # rounding, for wishes of about unit length
    const double PARALLEL_SINE "1e-7"

ctypedef struct Planes:  # x is allowed where normal . x >= offset
    int count
    Vec3 normal[MAX_PLANES]
    double offset[MAX_PLANES]


cdef inline void add_plane(Planes* planes, Vec3 normal, double offset) noexcept nogil:
    if planes.count < MAX_PLANES:
        planes.normal[planes.count], planes.offset[planes.count] = normal, offset
        planes.count += 1


cdef inline double shortfall(const Planes* planes, int i, Vec3 point) noexcept nogil:
    return planes.offset[i] - dot(planes.normal[i], point)


cdef inline bint nearest_on_crease(const Planes* planes, int i, int j, Vec3* point) noexcept nogil:
    """Moves `point`, the best on plane i, to the best on planes i and j that those before j allow."""
    cdef Vec3 crease = cross(planes.normal[i], planes.normal[j])
    cdef double sine = length(crease), low = -INFINITY, high = INFINITY, rate, missing
    cdef int k
    if sine < PARALLEL_SINE:
        return dot(planes.normal[i], planes.normal[j]) > 0 or shortfall(planes, j, point[0]) < PARALLEL_SINE
    crease = scaled(crease, 1 / sine)
    cdef Vec3 foot = cross(crease, planes.normal[i])  # within plane i, straight towards plane j
    foot = along(point[0], foot, shortfall(planes, j, point[0]) / sine)
    for k in range(j):
        rate, missing = dot(planes.normal[k], crease), shortfall(planes, k, foot) - PLANE_SLACK
        if rate > PARALLEL_SINE:
            low = max(low, missing / rate)
        elif rate < -PARALLEL_SINE:
            high = min(high, missing / rate)
        elif missing > PARALLEL_SINE:
            return False
    point[0] = along(foot, crease, clamp(0, low, high))
    return low <= high


cdef inline bint nearest_allowed(const Planes* planes, Vec3 wish, Vec3* point) noexcept nogil:
    """False, with the zero vector, when the planes allow nothing."""
    cdef int i, j
    cdef Vec3 on_plane
    point[0] = wish
    for i in range(planes.count):
        if shortfall(planes, i, point[0]) <= PLANE_SLACK:
            continue
        on_plane = along(wish, planes.normal[i], shortfall(planes, i, wish))
        point[0] = on_plane
        for j in range(i):
            if shortfall(planes, j, point[0]) > PLANE_SLACK:
                point[0] = on_plane
                if not nearest_on_crease(planes, i, j, point):
                    point[0] = vec3(0, 0, 0)
                    return False
    return True

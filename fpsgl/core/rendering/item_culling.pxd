# Which draw items a camera, a shadow map of the sun or a face of a lamp's cube can see.

from fpsgl.core.common cimport Vec3, absolute, component, dot, highest, sub, vec3
from fpsgl.core.rendering.draw_items cimport DrawItem

cdef extern from *:
    # Metres across: a part no larger than this casts no shadow from a lamp within its box.
    const double BULB "(0.4)"
    const double GLOWING_BULB "(1.5)"
    const double CARRIED "(0.2)"  # metres from a character's box, within which a lamp is taken to be its own torch

cdef enum:
    MAX_FRUSTUM_PLANES = 6

ctypedef struct CullingFrustum:  # a point is inside where dot(normal, point) + offset is positive
    int count
    Vec3 normals[MAX_FRUSTUM_PLANES]
    double offsets[MAX_FRUSTUM_PLANES]

ctypedef struct MapRectangle:  # of a shadow map, from -1 to 1
    double left
    double bottom
    double right
    double top


cdef inline bint reaches_frustum(const DrawItem* item, const CullingFrustum* frustum) noexcept nogil:
    cdef int i
    for i in range(frustum.count):
        if not (dot(frustum.normals[i], item.centre) + dot(absolute(frustum.normals[i]), item.reach)
                >= -frustum.offsets[i]):
            return False
    return True


cdef inline void extrude_frustum(CullingFrustum* frustum, Vec3 to_sun) noexcept nogil:
    """To all that can cast a shadow into it. A shadow cannot come back in through a plane that the light is leaving."""
    cdef int i, kept = 0
    for i in range(frustum.count):
        if dot(frustum.normals[i], to_sun) >= 0:
            frustum.normals[kept], frustum.offsets[kept] = frustum.normals[i], frustum.offsets[i]
            kept += 1
    frustum.count = kept


cdef inline bint shadow_exceeds(const DrawItem* item, Vec3 eye, Vec3 to_sun, double angle) noexcept nogil:
    """Whether it may take up that angle, wherever along the sun's ray it falls."""
    cdef Vec3 offset = sub(item.centre, eye)
    cdef double ahead = dot(offset, to_sun)
    return dot(item.reach, item.reach) > (dot(offset, offset) - ahead * ahead) * angle * angle


cdef inline double rectangle_area(MapRectangle rectangle) noexcept nogil:
    return (rectangle.right - rectangle.left) * (rectangle.top - rectangle.bottom)


cdef inline int cube_faces_reached(Vec3 offset, Vec3 half, double reach, double share) noexcept nogil:
    """A bit for each of +X, -X, +Y and so on, for a box at that offset from a lamp. Faces are 1 / share wide."""
    cdef Vec3 gap = highest(sub(absolute(offset), half), vec3(0, 0, 0))
    cdef double aside
    cdef int axis, faces = 0
    if dot(gap, gap) <= reach * reach:
        for axis in range(3):
            aside = share * max(component(gap, (axis + 1) % 3), component(gap, (axis + 2) % 3))
            faces |= <int>(component(half, axis) + component(offset, axis) >= aside) << 2 * axis
            faces |= <int>(component(half, axis) - component(offset, axis) >= aside) << 2 * axis + 1
    return faces


cdef inline bint holds_lamp(const DrawItem* item, Vec3 position, double node_id) noexcept nogil:
    """Whether it is the lamp's own bulb, or whoever carries it."""
    cdef Vec3 gaps = sub(absolute(sub(item.centre, position)), item.half)
    cdef double gap = max(gaps.x, gaps.y, gaps.z)
    cdef double largest = GLOWING_BULB if item.self_lit or item.instance.node_id == <float>node_id else BULB
    if item.skinned and gap <= CARRIED:
        return True
    return gap <= 0 and not item.clustered and 2 * max(item.half.x, item.half.y, item.half.z) <= largest

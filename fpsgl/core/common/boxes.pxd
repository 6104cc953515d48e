# Axis-aligned boxes.

from fpsgl.core.common.rotations cimport Basis, out_of
from fpsgl.core.common.vectors cimport Vec3, absolute, add, along, highest, lowest, scaled, sub, vec3

ctypedef struct Box:
    Vec3 low
    Vec3 high


cdef inline Box box_between(Vec3 a, Vec3 b) noexcept nogil:
    cdef Box box
    box.low, box.high = lowest(a, b), highest(a, b)
    return box


cdef inline Box box_union(Box a, Box b) noexcept nogil:
    a.low, a.high = lowest(a.low, b.low), highest(a.high, b.high)
    return a


cdef inline Box box_grown(Box box, double margin) noexcept nogil:
    box.low, box.high = sub(box.low, vec3(margin, margin, margin)), add(box.high, vec3(margin, margin, margin))
    return box


cdef inline Box box_scaled(Box box, double scale) noexcept nogil:
    """About the origin, by a positive factor."""
    return Box(scaled(box.low, scale), scaled(box.high, scale))


cdef inline Box box_swept(Box box, Vec3 motion) noexcept nogil:
    box.low, box.high = add(box.low, lowest(motion, vec3(0, 0, 0))), add(box.high, highest(motion, vec3(0, 0, 0)))
    return box


cdef inline Box box_of_capsule(Vec3 centre, double axis, double radius) noexcept nogil:
    """`centre` is that of the lower sphere, and `axis` the height of the upper one's above it."""
    cdef Box box
    box.low, box.high = centre, vec3(centre.x, centre.y + axis, centre.z)
    return box_grown(box, radius)


cdef inline Box box_placed(Box box, const Basis* basis, Vec3 position) noexcept nogil:
    """The bounds of a box after it is turned and moved."""
    cdef Vec3 half = scaled(sub(box.high, box.low), 0.5)
    cdef Vec3 centre = add(position, out_of(basis, add(box.low, half)))
    cdef Vec3 reach = along(along(scaled(absolute(basis.x), half.x), absolute(basis.y), half.y),
                            absolute(basis.z), half.z)
    box.low, box.high = sub(centre, reach), add(centre, reach)
    return box


cdef inline bint box_holds(const Box* outer, Box inner) noexcept nogil:
    return (outer.low.x <= inner.low.x and outer.low.y <= inner.low.y and outer.low.z <= inner.low.z
            and inner.high.x <= outer.high.x and inner.high.y <= outer.high.y and inner.high.z <= outer.high.z)


cdef inline bint boxes_overlap(const Box* a, const Box* b) noexcept nogil:
    return (a.low.x <= b.high.x and b.low.x <= a.high.x and a.low.z <= b.high.z and b.low.z <= a.high.z
            and a.low.y <= b.high.y and b.low.y <= a.high.y)


cdef inline double box_area(Box box) noexcept nogil:
    cdef Vec3 size = sub(box.high, box.low)
    return size.x * size.y + size.y * size.z + size.z * size.x

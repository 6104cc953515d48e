# Affine transforms, and their storage as a scene's 4 x 4 matrices: three rows of axes, then the translation.

from fpsgl.core.common cimport Basis, Vec3, add, cross, dot, fabs, out_of, scaled, vec3

ctypedef struct Affine:
    Basis axes
    Vec3 origin


cdef inline Affine load_affine(const double* m) noexcept nogil:
    cdef Affine affine
    affine.axes.x, affine.axes.y = vec3(m[0], m[1], m[2]), vec3(m[4], m[5], m[6])
    affine.axes.z, affine.origin = vec3(m[8], m[9], m[10]), vec3(m[12], m[13], m[14])
    return affine


cdef inline void store_affine(const Affine* affine, double* m) noexcept nogil:
    m[0], m[1], m[2], m[3] = affine.axes.x.x, affine.axes.x.y, affine.axes.x.z, 0
    m[4], m[5], m[6], m[7] = affine.axes.y.x, affine.axes.y.y, affine.axes.y.z, 0
    m[8], m[9], m[10], m[11] = affine.axes.z.x, affine.axes.z.y, affine.axes.z.z, 0
    m[12], m[13], m[14], m[15] = affine.origin.x, affine.origin.y, affine.origin.z, 1


cdef inline Vec3 affine_point(const Affine* affine, Vec3 point) noexcept nogil:
    return add(out_of(&affine.axes, point), affine.origin)


cdef inline Affine affine_product(const Affine* child, const Affine* parent) noexcept nogil:
    cdef Affine product
    product.axes.x, product.axes.y = out_of(&parent.axes, child.axes.x), out_of(&parent.axes, child.axes.y)
    product.axes.z, product.origin = out_of(&parent.axes, child.axes.z), affine_point(parent, child.origin)
    return product


cdef inline double axes_determinant(const Basis* axes) noexcept nogil:
    return dot(axes.x, cross(axes.y, axes.z))


cdef inline Vec3 in_axes(const Basis* axes, Vec3 v) noexcept nogil:
    """The inverse of `out_of` for any axes, by Cramer's rule. Flat axes give zero."""
    cdef double volume = axes_determinant(axes)
    if not fabs(volume) > 1e-100:
        return vec3(0, 0, 0)
    return scaled(vec3(dot(v, cross(axes.y, axes.z)), dot(v, cross(axes.z, axes.x)), dot(v, cross(axes.x, axes.y))),
                  1 / volume)

# The filters of KHR_meshopt_compression. Each rewrites one element in place; `size` is the bytes in a component.

from fpsgl.core.common cimport copysign, fabs, int32_t, ldexpf, memcpy, sqrt, uint32_t, uint8_t
from fpsgl.core.codecs.stream cimport load_little_endian, store_little_endian


cdef inline int32_t sign_extend(uint32_t value, int bits) noexcept nogil:
    cdef int32_t sign = 1 << (bits - 1)
    return (<int32_t>(value & (2 * sign - 1)) ^ sign) - sign


cdef inline int32_t load_signed(const uint8_t* element, int size, int component) noexcept nogil:
    return sign_extend(load_little_endian(element + component * size, size), 8 * size)


cdef inline void store_snorm(uint8_t* element, int size, int component, double value) noexcept nogil:
    cdef double scaled = min(max(value, -1.0), 1.0) * ((1 << (8 * size - 1)) - 1)
    store_little_endian(element + component * size, size, <uint32_t><int32_t>(scaled + copysign(0.5, scaled)))


cdef inline void unfilter_octahedral(uint8_t* element, int size) noexcept nogil:
    cdef double one = max(load_signed(element, size, 2), 1)
    cdef double x = load_signed(element, size, 0) / one, y = load_signed(element, size, 1) / one
    cdef double z = 1 - fabs(x) - fabs(y), fold = min(z, 0.0)
    x, y = x - copysign(fold, x), y - copysign(fold, y)
    cdef double length = sqrt(x * x + y * y + z * z)
    store_snorm(element, size, 0, x / length)
    store_snorm(element, size, 1, y / length)
    store_snorm(element, size, 2, z / length)


cdef inline void unfilter_quaternion(uint8_t* element) noexcept nogil:
    """The largest component is left out, and the last holds its place in two bits and the scale in the rest."""
    cdef int32_t i, last = load_signed(element, 2, 3)
    cdef double rest = 1
    cdef double[3] others
    for i in range(3):
        others[i] = load_signed(element, 2, i) * sqrt(0.5) / (last | 3)
        rest -= others[i] * others[i]
    for i in range(3):
        store_snorm(element, 2, (last + 1 + i) & 3, others[i])
    store_snorm(element, 2, last & 3, sqrt(max(rest, 0.0)))


cdef inline void unfilter_exponential(uint8_t* number) noexcept nogil:
    """A 24-bit mantissa under an 8-bit exponent, to a float."""
    cdef uint32_t bits = load_little_endian(number, 4)
    cdef float value = ldexpf(<float>sign_extend(bits, 24), sign_extend(bits >> 24, 8))
    memcpy(&bits, &value, 4)
    store_little_endian(number, 4, bits)


cdef inline void unfilter_color(uint8_t* element, int size) noexcept nogil:
    """YCoCg with K bits a component, where the highest set bit of alpha gives K, to RGBA."""
    cdef int32_t luma = load_little_endian(element, size), marked = load_little_endian(element + 3 * size, size)
    cdef int32_t i, orange = load_signed(element, size, 1), green = load_signed(element, size, 2), full = 1
    while full < marked:
        full = 2 * full + 1
    cdef int32_t alpha = (marked << 1 & full) | (marked & 1)
    cdef int32_t[4] color = [luma + orange - green, luma + green, luma - orange - green, alpha]
    cdef double scale = <double>((1 << 8 * size) - 1) / full
    for i in range(4):
        store_little_endian(element + i * size, size, <uint32_t>(min(max(color[i], 0), full) * scale + 0.5))

# The operations of simd.h.

cdef extern from "simd.h" nogil:
    const char* FPSGL_SIMD

    ctypedef struct f4:
        pass

    f4 f4_load(const float* lanes)
    void f4_store(float* lanes, f4 a)
    f4 f4_splat(float value)
    f4 f4_add(f4 a, f4 b)
    f4 f4_sub(f4 a, f4 b)
    f4 f4_mul(f4 a, f4 b)
    f4 f4_div(f4 a, f4 b)
    f4 f4_min(f4 a, f4 b)
    f4 f4_max(f4 a, f4 b)
    f4 f4_sqrt(f4 a)
    int f4_at_most(f4 a, f4 b)  # bit i is set where a[i] <= b[i]


cdef inline int lowest_lane(int lanes) noexcept nogil:
    """The lowest set bit of a four-bit mask, from a table of two bits an entry."""
    return (0x12131210 >> (2 * lanes)) & 3

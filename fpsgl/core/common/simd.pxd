# The operations of simd.h.

from fpsgl.core.common.runtime cimport int32_t, uint32_t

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
    f4 f4_choose(f4 a, f4 b, f4 yes, f4 no)  # the bits of yes[i] where a[i] <= b[i], and else of no[i]
    f4 f4_floor(f4 a)  # these two take numbers that an int32_t can hold
    void f4_store_whole(int32_t* lanes, f4 a)  # rounds towards zero
    f4 f4_from_bytes(uint32_t bytes)  # the lowest byte first
    f4 f4_field(f4 words, int shift, int32_t mask)  # the number in some of each lane's bits
    f4 f4_from_doubles(const double* numbers)
    void f4_store_doubles(double* numbers, f4 a)
    void f4_transpose(f4* rows)

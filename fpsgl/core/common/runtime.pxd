# What the core takes from the C library, and growing arrays.

from libc.math cimport INFINITY, copysign, fabs, floor, fmod, ldexp, ldexpf, sqrt
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free, malloc, qsort, realloc
from libc.string cimport memcmp, memcpy, memmove, memset

cdef enum:
    MAX_ARRAY_ITEMS = 1_000_000_000

cdef extern from * nogil:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static inline int lowest_bit(unsigned bits) { unsigned long place; _BitScanForward(&place, bits); return place; }
    #define prefetch(address) ((void)(address))
    #else
    #define lowest_bit __builtin_ctz
    #define prefetch __builtin_prefetch
    #endif
    """
    int lowest_bit(uint32_t bits)  # the place of the lowest that is set, of one or more
    void prefetch(const void* address)


cdef inline bint reserve(void** array, int32_t* capacity, int64_t count, size_t item_size) noexcept nogil:
    """Makes room for `count` items. False, with no change, when out of memory."""
    if count <= capacity[0]:
        return True
    if count > MAX_ARRAY_ITEMS:
        return False
    cdef int64_t wanted = max(count, 2 * <int64_t>capacity[0])
    cdef void* grown = realloc(array[0], wanted * item_size)
    if grown == NULL:
        return False
    array[0], capacity[0] = grown, <int32_t>wanted
    return True


cdef inline void shrink(void** array, size_t size) noexcept nogil:
    cdef void* smaller = realloc(array[0], size) if size else NULL
    if smaller != NULL:
        array[0] = smaller

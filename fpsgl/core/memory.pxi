# Growing arrays.

cdef enum:
    MAX_ARRAY_ITEMS = 1_000_000_000


cdef bint reserve(void** array, int32_t* capacity, int64_t count, size_t item_size) noexcept nogil:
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


cdef void shrink(void** array, size_t size) noexcept nogil:
    cdef void* smaller = realloc(array[0], size) if size else NULL
    if smaller != NULL:
        array[0] = smaller

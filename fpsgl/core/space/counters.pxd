# What the profiler counts. Queries and moves carry a pointer to them, which is NULL unless they are profiled.

from fpsgl.core.common cimport int64_t

cdef extern from *:
    """
    #ifndef FPSGL_COUNTERS
    #define FPSGL_COUNTERS 1
    #endif
    """
    const bint FPSGL_COUNTERS  # the "uncounted" build clears it, to measure what idle counters cost

cdef enum Phase:
    OUTSIDE_MOVE
    IN_TREE
    IN_TRIANGLES
    IN_SLIDE
    IN_STEP
    IN_GROUND

ctypedef struct ProfileCounters:
    int64_t nodes  # tests of four boxes
    int64_t triangles
    int64_t sweeps
    int phase  # for another thread to sample: reading a clock here would cost more than the work


cdef inline void count_work(ProfileCounters* counters, int nodes, int triangles, int sweeps) noexcept nogil:
    if FPSGL_COUNTERS and counters != NULL:
        counters.nodes += nodes
        counters.triangles += triangles
        counters.sweeps += sweeps


cdef inline int enter_phase(ProfileCounters* counters, int phase) noexcept nogil:
    """Returns the phase to go back to."""
    if not FPSGL_COUNTERS or counters == NULL:
        return OUTSIDE_MOVE
    cdef volatile int* current = &counters.phase
    cdef int earlier = current[0]
    current[0] = phase
    return earlier

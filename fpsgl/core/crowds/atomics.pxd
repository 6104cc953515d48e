# Counters and flags that threads share. MSVC has no <stdatomic.h> by default.

from fpsgl.core.common cimport int32_t

cdef extern from * nogil:
    """
    #ifdef _WIN32
    __declspec(dllimport) int __stdcall SwitchToThread(void);
    #define yield_thread SwitchToThread
    #else
    #include <sched.h>
    #define yield_thread sched_yield
    #endif
    #ifdef _MSC_VER
    #include <intrin.h>
    #define fetch_add(counter, amount) _InterlockedExchangeAdd((volatile long *)(counter), amount)
    #define load_acquire(flag) fetch_add(flag, 0)
    #define store_release(flag, value) _InterlockedExchange((volatile long *)(flag), value)
    #else
    #define fetch_add(counter, amount) __atomic_fetch_add(counter, amount, __ATOMIC_ACQ_REL)
    #define load_acquire(flag) __atomic_load_n(flag, __ATOMIC_ACQUIRE)
    #define store_release(flag, value) __atomic_store_n(flag, value, __ATOMIC_RELEASE)
    #endif
    """
    void yield_thread()
    int32_t fetch_add(int32_t* counter, int32_t amount)
    int32_t load_acquire(int32_t* flag)
    void store_release(int32_t* flag, int32_t value)

ctypedef struct Stage:  # work that threads share. A thread that comes late holds nobody up.
    int32_t claimed
    int32_t done
    int32_t over


cdef inline bint claim(Stage* stage, int32_t count, int32_t most, int32_t* start, int32_t* stop) noexcept nogil:
    start[0] = fetch_add(&stage.claimed, most)
    stop[0] = min(start[0] + most, count)
    return start[0] < count


cdef inline bint is_last_to_finish(Stage* stage, int32_t count, int32_t finished) noexcept nogil:
    return fetch_add(&stage.done, finished) + finished == count


cdef inline void wait_for(int32_t* flag) noexcept nogil:
    while not load_acquire(flag):
        yield_thread()

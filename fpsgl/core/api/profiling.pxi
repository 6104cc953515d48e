# The profiler's way in: makes a list of moves with nothing between them, timing or counting each.

from fpsgl.core.common cimport FPSGL_SIMD, Vec3, int64_t, uint8_t
from fpsgl.core.space cimport MAX_COORDINATE, ProfileCounters
from fpsgl.core.mover cimport Controller, move_controller, place, sync_shape
# Uses arguments, character, threads

from cpython.time cimport PyTime_PerfCounterRaw

SIMD = FPSGL_SIMD.decode()
PHASES = ("outside", "tree", "triangle tests", "slide", "step", "ground")  # in the order of Phase


@cython.final
cdef class MoveMeter(Batch):
    """Makes a character's moves again and again. Where a row of `restarts` is set, it first goes to that of `feet`."""
    cdef Character character
    cdef const double[:, ::1] velocities, feet
    cdef const uint8_t[::1] restarts
    cdef double dt
    cdef ProfileCounters counters
    cdef bint counting, timing
    cdef int64_t[:, ::1] results

    def __init__(self, Character character not None, velocities, feet, restarts, dt):
        self.velocities = read_rows(velocities, "velocities", MAX_SPEED)
        self.feet = read_rows(feet, "feet", 2 * MAX_COORDINATE, 3, len(self.velocities))
        self.restarts = np.array(restarts, np.uint8).reshape(len(self.velocities))
        self.character, self.dt, self.count = character, read_dt(dt), len(self.velocities)

    @property
    def phase(self):
        """Where `counts` is at this instant, as an index into PHASES. It is for another thread to sample."""
        return self.counters.phase

    def run_plain(self):
        """Makes the moves and measures nothing."""
        self.measure(False, False)

    def nanoseconds(self):
        """For each move, less the time that reading the clock takes."""
        results = self.measure(False, True)
        return np.maximum(results[:, 0] - (np.median(results[:, 1]) if len(results) else 0), 0)

    def counts(self):
        """Nodes, triangles and sweeps: one row a move."""
        return self.measure(True, False)

    cdef object measure(self, bint counting, bint timing):
        results = np.zeros((self.count, 3), np.int64)
        if self.character is None:
            raise ValueError("this MoveMeter has no character")
        self.character.writable_space()
        self.world, self.results, self.counting, self.timing = self.character._world, results, counting, timing
        self.run(1, True)
        self.character.publish()
        return results

    cdef void work(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        cdef Controller* controller = &self.character.controller
        cdef ProfileCounters* counters = &self.counters if self.counting else NULL
        cdef int64_t began = 0
        cdef Py_ssize_t i
        for i in range(start, stop):
            if self.restarts[i]:
                place(controller, (<const Vec3*>&self.feet[i, 0])[0])
            if self.timing:
                self.results[i, 1] = -PyTime_PerfCounterRaw()
                began = PyTime_PerfCounterRaw()
            move_controller(&self.world.space, controller, (<const Vec3*>&self.velocities[i, 0])[0], self.dt,
                            &self.character.result, counters)
            sync_shape(&self.world.space, controller)
            if self.timing:
                self.results[i, 0] = PyTime_PerfCounterRaw() - began
                self.results[i, 1] += began
            if counters:
                self.results[i, 0], self.results[i, 1], self.results[i, 2] = (
                    counters.nodes, counters.triangles, counters.sweeps)
                counters.nodes = counters.triangles = counters.sweeps = 0

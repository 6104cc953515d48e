# Many characters behind arrays.

from fpsgl.core.common cimport Vec3, calloc, free, int32_t, int64_t, memcpy, memset, uint32_t, uint8_t, vec3
from fpsgl.core.space cimport CHARACTER, MAX_COORDINATE, Space
from fpsgl.core.mover cimport CharacterBody, Controller, DISTURBED, place, sync_shape, unsettle
from fpsgl.core.control cimport Locomotion, read_gait_tuning, read_move_tuning
# Uses arguments, collider, controllers, crowd_batches, saving, threads, world

cdef enum:
    MAX_CROWD = 10_000_000


@cython.final
cdef class Crowd(Collider):
    """Characters that are moved together, without the GIL. The result is the same at any thread count."""
    cdef Controller* controllers
    cdef Locomotion* motions
    cdef object scratch  # for speculation; made when it is first needed
    cdef int _threads

    def __init__(self, World world not None, feet, threads=1, *, radius=0.3, height=1.8, step_height=0.3,
                 slope_limit=45, layer=0, mask=ALL_LAYERS, push_force=400, name=""):
        cdef CharacterBody body
        cdef int32_t i
        if len(as_rows(feet, "feet", 3, "fiu")) > MAX_CROWD:
            raise ValueError(f"a crowd can have {MAX_CROWD:,} characters, not {len(feet):,}")
        cdef const double[:, ::1] starts = read_rows(feet, "feet", MAX_COORDINATE)
        cdef int32_t count = starts.shape[0]
        read_body(&body, radius, height, step_height, slope_limit, mask, push_force)
        cdef uint32_t bits = read_bits(layer, "layer")
        cdef int thread_count = read_threads(threads)
        if self.controllers != NULL:
            raise TypeError("this Crowd is made already")
        self.name, self._threads, self.controllers = name, thread_count, <Controller*>calloc(max(count, 1),
                                                                                             sizeof(Controller))
        self.motions = <Locomotion*>calloc(max(count, 1), sizeof(Locomotion))
        if self.controllers == NULL or self.motions == NULL:
            raise MemoryError
        for i in range(count):
            self.controllers[i].row = i
            init_controller(&self.controllers[i], &body, vec3(starts[i, 0], starts[i, 1], starts[i, 2]))
        self.join(world, &self.controllers.shape, CHARACTER, bits, count)

    def __dealloc__(self):
        cdef int32_t i
        for i in range(self.shape_count):
            free(self.controllers[i].triggers.ids)
        free(self.controllers)
        free(self.motions)

    def __len__(self):
        return self.shape_count

    cdef Shape* nth_shape(self, int32_t index) noexcept:
        return &self.controllers[index].shape

    cdef void appear_or_vanish(self) noexcept:
        cdef int32_t i
        for i in range(self.shape_count):
            unsettle(&self.controllers[i].body, DISTURBED)

    @property
    def threads(self):
        return self._threads

    @threads.setter
    def threads(self, threads):
        self._threads = read_threads(threads)

    def move(self, velocities, dt):
        """Character.move for each, with a row of [N, 3] velocities."""
        cdef CrowdMove batch = CrowdMove()
        batch.velocities = read_rows(velocities, "velocities", MAX_SPEED, 3, self.shape_count)
        batch.start(self, read_dt(dt))

    def step(self, settings, moves, dt, *, run=False, jump=False):
        """A player's controller step for each, by the speeds, acceleration, gravity and jump of `settings`.

        `moves` is [N, 2]: the input along the world's x and z, with 1 for full speed. `run` and `jump` are one
        boolean, or one for each."""
        cdef CrowdStep batch = CrowdStep()
        batch.moves = read_rows(moves, "moves", MAX_SPEED, 2, self.shape_count)
        batch.run_held, batch.jump_pressed = self.read_flags(run, "run"), self.read_flags(jump, "jump")
        if not hasattr(settings, "gaits"):
            raise TypeError(f"settings must come from load_settings, not be a {type(settings).__name__}")
        read_move_tuning(settings, &batch.tuning)
        read_gait_tuning(settings, "walk", &batch.gaits[0])
        read_gait_tuning(settings, "run", &batch.gaits[1])
        batch.velocities, batch.motions = np.empty((self.shape_count, 3)), self.motions
        cdef double seconds = read_dt(dt)
        if seconds > 0:
            batch.start(self, seconds)

    cdef object read_flags(self, object flags, str name):
        if np.shape(flags) not in ((), (self.shape_count,)):
            raise ValueError(f"{name} must be one boolean or {self.shape_count}, not {list(np.shape(flags))}")
        return np.full(self.shape_count, np.asarray(flags).astype(bool, casting="safe"), np.uint8)

    def teleport(self, rows, feet):
        """Character.teleport for some: `rows` is any numpy index, and `feet` one position or one for each."""
        cdef const int64_t[::1] chosen
        try:
            chosen = np.arange(self.shape_count, dtype=np.int64)[rows].flatten()
        except IndexError as error:
            raise ValueError(f"rows must index a crowd of {self.shape_count}: {error}") from None
        cdef const double[:, ::1] targets = read_rows(np.broadcast_to(feet, (len(chosen), 3)), "feet", MAX_COORDINATE)
        cdef Space* space = self.writable_space()
        cdef Py_ssize_t i
        for i in range(chosen.shape[0]):
            place(&self.controllers[chosen[i]], vec3(targets[i, 0], targets[i, 1], targets[i, 2]))
            sync_shape(space, &self.controllers[chosen[i]])
            memset(&self.motions[chosen[i]], 0, sizeof(Locomotion))

    cdef object gather(self, const void* first, size_t size, object array):
        """Copies one field of every character."""
        cdef uint8_t[::1] target = array.reshape(-1).view(np.uint8)
        cdef int32_t i
        if self._world is not None:
            self._world.check_readable()
        for i in range(self.shape_count):
            memcpy(&target[i * size], <const char*>first + i * sizeof(Controller), size)
        return array

    @property
    def positions(self):
        return self.gather(self.first_body(), sizeof(Vec3), np.empty((self.shape_count, 3)))

    @property
    def velocities(self):
        return self.gather(&self.first_body().velocity, sizeof(Vec3), np.empty((self.shape_count, 3)))

    @property
    def grounded(self):
        return self.gather(&self.first_body().grounded, sizeof(int), np.empty(self.shape_count, np.intc)) != 0

    cdef const CharacterBody* first_body(self) except NULL:
        if self.controllers == NULL:
            raise ValueError("this Crowd is not in a world")
        return &self.controllers.body

    cdef bytes state(self):
        return ((<char*>self.motions)[:self.shape_count * sizeof(Locomotion)]
                + save_controllers(&self._world.space, self.controllers, self.shape_count))

    cdef bint is_valid_state(self, bytes state) except -1:
        cdef Locomotion motion
        cdef int32_t i
        if not load_controllers(NULL, NULL, self.shape_count, state[self.shape_count * sizeof(Locomotion):]):
            return False
        for i in range(self.shape_count):
            memcpy(&motion, <const char*>state + i * sizeof(Locomotion), sizeof(Locomotion))
            if not are_sane(<double*>&motion, <double*>&motion.events - <double*>&motion):
                return False
        return True

    cdef int set_state(self, bytes state) except -1:
        cdef size_t size = self.shape_count * sizeof(Locomotion)
        load_controllers(self.writable_space(), self.controllers, self.shape_count, state[size:])
        memcpy(self.motions, <const char*>state, size)
        return 0

    cdef object definition(self):
        return self.shape_count, self._threads

    cdef int define(self, World world, object definition) except -1:
        count, threads = definition
        Crowd.__init__(self, world, np.zeros((count, 3)), threads, name=self.name)
        return 0

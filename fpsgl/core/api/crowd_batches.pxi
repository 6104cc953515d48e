# The work of Crowd.move and Crowd.step.


@cython.internal
cdef class CrowdMove(Batch):
    cdef Walker* walkers
    cdef Space* space
    cdef double dt
    cdef bint in_turn
    cdef double[:, ::1] velocities

    cdef int start(self, Crowd crowd, double dt) except -1:
        cdef Py_ssize_t i
        self.space, self.world = crowd.writable_space(), crowd._world
        self.walkers, self.count, self.dt = crowd.walkers, crowd.shape_count, dt
        if not crowd.shape.enabled:
            return 0
        # Members that can touch each other move one after another, so that none is ever inside another.
        self.in_turn = crowd.shape.layer & crowd.walkers.body.mask
        self.run(1 if self.in_turn else crowd._threads, True)
        if not self.in_turn and (crowd.shape.layer or self.space.touchable & PROPS):
            for i in range(self.count):
                finish_move(self.space, &self.walkers[i], self.velocity(i)[0], dt)
        return 0

    @cython.final
    cdef inline Vec3* velocity(self, Py_ssize_t i) noexcept nogil:
        return <Vec3*>&self.velocities[i, 0]

    @cython.final
    cdef inline void move_member(self, Py_ssize_t i) noexcept nogil:
        cdef Walker* walker = &self.walkers[i]
        move_walker(self.space, walker, self.velocity(i)[0], self.dt, NULL, NULL)
        if self.in_turn:
            finish_move(self.space, walker, self.velocity(i)[0], self.dt)
        elif not walker.shape.layer:
            match_shape(walker)

    cdef void work(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(start, stop):
            self.move_member(i)


@cython.final
@cython.internal
cdef class CrowdStep(CrowdMove):
    cdef Locomotion* motions
    cdef MoveTuning tuning
    cdef GaitTuning gaits[2]  # walk and run
    cdef const double[:, ::1] moves
    cdef const uint8_t[::1] run_held, jump_pressed

    cdef void work(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        cdef Py_ssize_t i
        cdef Vec3 wish
        cdef const Body* body
        for i in range(start, stop):
            wish, body = capped(vec3(self.moves[i, 0], 0, self.moves[i, 1]), 1), &self.walkers[i].body
            self.velocity(i)[0] = begin_locomotion(&self.motions[i], &self.tuning, &self.gaits[self.run_held[i]], body,
                                                   wish, self.jump_pressed[i], self.dt)
            self.move_member(i)
            self.motions[i].pushing = self.walkers[i].push_count > 0
            end_locomotion(&self.motions[i], &self.tuning, body, self.dt)

# The work of Crowd.move and Crowd.step.

from fpsgl.core.common cimport Vec3, capped, uint8_t, vec3
from fpsgl.core.space cimport PROPS, Space
from fpsgl.core.mover cimport CharacterBody, Controller, match_shape, move_controller
from fpsgl.core.props cimport finish_move
from fpsgl.core.control cimport GaitTuning, Locomotion, MoveTuning, begin_locomotion, end_locomotion
# Uses crowd, threads


@cython.internal
cdef class CrowdMove(Batch):
    cdef Controller* controllers
    cdef Space* space
    cdef double dt
    cdef bint in_turn
    cdef double[:, ::1] velocities

    cdef int start(self, Crowd crowd, double dt) except -1:
        cdef Py_ssize_t i
        self.space, self.world = crowd.writable_space(), crowd._world
        self.controllers, self.count, self.dt = crowd.controllers, crowd.shape_count, dt
        if not crowd.shape.enabled:
            return 0
        # Members that can touch each other move one after another, so that none is ever inside another.
        self.in_turn = crowd.shape.layer & crowd.controllers.body.mask
        self.run(1 if self.in_turn else crowd._threads, True)
        if not self.in_turn and (crowd.shape.layer or self.space.touchable & PROPS):
            for i in range(self.count):
                finish_move(self.space, &self.controllers[i], self.velocity(i)[0], dt)
        return 0

    @cython.final
    cdef inline Vec3* velocity(self, Py_ssize_t i) noexcept nogil:
        return <Vec3*>&self.velocities[i, 0]

    @cython.final
    cdef inline void move_member(self, Py_ssize_t i) noexcept nogil:
        cdef Controller* controller = &self.controllers[i]
        move_controller(self.space, controller, self.velocity(i)[0], self.dt, NULL, NULL)
        if self.in_turn:
            finish_move(self.space, controller, self.velocity(i)[0], self.dt)
        elif not controller.shape.layer:
            match_shape(controller)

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
        cdef const CharacterBody* body
        for i in range(start, stop):
            wish, body = capped(vec3(self.moves[i, 0], 0, self.moves[i, 1]), 1), &self.controllers[i].body
            self.velocity(i)[0] = begin_locomotion(&self.motions[i], &self.tuning, &self.gaits[self.run_held[i]], body,
                                                   wish, self.jump_pressed[i], self.dt)
            self.move_member(i)
            self.motions[i].pushing = self.controllers[i].push_count > 0
            end_locomotion(&self.motions[i], &self.tuning, body, self.dt)

# The work of Crowd.move and Crowd.step.

from fpsgl.core.common cimport Vec3, capped, int32_t, uint8_t, vec3
from fpsgl.core.space cimport CHARACTER, PROPS, Space
from fpsgl.core.mover cimport Controller, match_shape, move_controller
from fpsgl.core.props cimport finish_move
from fpsgl.core.crowds cimport (CrowdTick, Member, Occupant, Schedule, SpatialHash, Stage, add_other_characters,
                                bucket_count, claim, commit_move, fill_hash, is_last_to_finish, lead_proxies,
                                list_neighbours, predict_bounds, sort_by_level, speculate_all, store_release, wait_for)
from fpsgl.core.control cimport GaitTuning, Locomotion, MoveTuning, begin_locomotion, end_locomotion
# Uses crowd, threads

cdef enum:
    SPECULATING_CROWD = 32  # members; in a smaller one the tree is as quick
    MOST_OTHERS = 16  # characters in the world for each member, or listing them would cost more than it saves


@cython.internal
cdef class CrowdMove(Batch):
    cdef Crowd crowd
    cdef CrowdTick tick
    cdef bint collides  # its members can touch each other
    cdef double[:, ::1] velocities

    cdef int start(self, Crowd crowd, double dt) except -1:
        cdef Space* space = crowd.writable_space()
        self.crowd, self.world, self.count = crowd, crowd._world, crowd.shape_count
        if not crowd.shape.enabled or self.count == 0:
            return 0
        self.tick.space, self.tick.controllers, self.tick.count = space, crowd.controllers, crowd.shape_count
        self.tick.velocities, self.tick.dt = self.velocity(0), dt
        self.collides = crowd.shape.layer & crowd.controllers.body.mask != 0
        return self.run(crowd._threads, True)

    @cython.final
    cdef inline Vec3* velocity(self, Py_ssize_t i) noexcept nogil:
        return <Vec3*>&self.velocities[i, 0]

    cdef void begin_move(self, Py_ssize_t i) noexcept nogil:
        pass

    cdef void end_move(self, Py_ssize_t i) noexcept nogil:
        pass

    cdef int run_stages(self) except -1:
        cdef CrowdTick* tick = &self.tick
        cdef int32_t i
        if self.collides:
            if self.count >= SPECULATING_CROWD and tick.space.members[<int>CHARACTER].count <= MOST_OTHERS * self.count:
                return CrowdSpeculation().start(self)
            self.threads = 1
        self.on_each_thread(self.share)
        if not self.collides and (tick.controllers.shape.layer or tick.space.touchable & PROPS):
            for i in range(tick.count):
                finish_move(tick.space, &tick.controllers[i], tick.velocities[i], tick.dt)
        return 0

    cdef void work(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        cdef Controller* controller
        cdef Py_ssize_t i
        for i in range(start, stop):
            controller = &self.tick.controllers[i]
            self.begin_move(i)
            move_controller(self.tick.space, controller, self.velocity(i)[0], self.tick.dt, NULL, NULL)
            if self.collides:
                finish_move(self.tick.space, controller, self.velocity(i)[0], self.tick.dt)
            elif not controller.shape.layer:
                match_shape(controller)
            self.end_move(i)


@cython.final
@cython.internal
cdef class CrowdSpeculation:
    """The stages of crowds/members.pxd. Every thread runs them all, and takes what work is left of each."""
    cdef CrowdMove batch
    cdef SpatialHash grid
    cdef Schedule schedule
    cdef Stage predicting, listing

    cdef int start(self, CrowdMove batch) except -1:
        cdef CrowdTick* tick = &batch.tick
        cdef Py_ssize_t count = tick.count, characters = tick.space.members[<int>CHARACTER].count
        cdef Py_ssize_t size = (count * sizeof(Member) + characters * sizeof(Occupant)
                                + (3 * count + 2 * characters + bucket_count(characters) + 1) * sizeof(int32_t))
        cdef int32_t i
        if batch.crowd.scratch is None or len(batch.crowd.scratch) < size:
            batch.crowd.scratch = np.empty(size, np.uint8)
        cdef uint8_t[::1] scratch = batch.crowd.scratch
        tick.occupants = <Occupant*>&scratch[0]
        tick.members = <Member*>(tick.occupants + characters)
        cdef int32_t* lists = <int32_t*>(tick.members + count)
        self.schedule.order, self.schedule.levels, self.schedule.starts = lists, lists + count, lists + 2 * count
        lists += 3 * count
        self.grid.sorted, self.grid.buckets, self.grid.starts = lists, lists + characters, lists + 2 * characters
        self.batch = batch
        batch.on_each_thread(self.share)
        with nogil:
            for i in range(count):
                commit_move(tick, &self.grid, i)
                self.batch.end_move(i)
        return 0

    def share(self, int thread):
        cdef CrowdTick* tick = &self.batch.tick
        cdef int32_t i, start = 0, stop = 0
        with nogil:
            while claim(&self.predicting, tick.count, BLOCK, &start, &stop):
                for i in range(start, stop):
                    self.batch.begin_move(i)
                    predict_bounds(tick, i)
                if is_last_to_finish(&self.predicting, tick.count, stop - start):
                    add_other_characters(tick)
                    fill_hash(tick, &self.grid)
                    store_release(&self.predicting.over, True)
            wait_for(&self.predicting.over)
            while claim(&self.listing, tick.count, BLOCK, &start, &stop):
                for i in range(start, stop):
                    tick.members[i].speculates = tick.members[i].speculates and list_neighbours(tick, &self.grid, i)
                if is_last_to_finish(&self.listing, tick.count, stop - start):
                    sort_by_level(tick, &self.schedule)
                    store_release(&self.listing.over, True)
            wait_for(&self.listing.over)
            if thread == 0:
                lead_proxies(tick)
            speculate_all(tick, &self.schedule)


@cython.final
@cython.internal
cdef class CrowdStep(CrowdMove):
    cdef Locomotion* motions
    cdef MoveTuning tuning
    cdef GaitTuning gaits[2]  # walk and run
    cdef const double[:, ::1] moves
    cdef const uint8_t[::1] run_held, jump_pressed

    cdef void begin_move(self, Py_ssize_t i) noexcept nogil:
        cdef Vec3 wish = capped(vec3(self.moves[i, 0], 0, self.moves[i, 1]), 1)
        self.velocity(i)[0] = begin_locomotion(&self.motions[i], &self.tuning, &self.gaits[self.run_held[i]],
                                               &self.tick.controllers[i].body, wish, self.jump_pressed[i], self.tick.dt)

    cdef void end_move(self, Py_ssize_t i) noexcept nogil:
        self.motions[i].pushing = self.tick.controllers[i].push_count > 0
        end_locomotion(&self.motions[i], &self.tuning, &self.tick.controllers[i].body, self.tick.dt)

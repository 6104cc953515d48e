# A player's whole tick in one call, and its camera for any moment of the last tick.

cdef const double MAX_ANGLE = 1e12
cdef const double MAX_INPUT = 1e12
cdef const double MAX_KICK = 1e6
cdef const double MIN_DT = 1e-9  # a shorter tick is none
cdef const double FAST_FLIGHT = 3

ctypedef struct ControllerTuning:
    LookTuning look
    MoveTuning move
    HeadingTuning heading
    FeelTuning feel
    AnimationTuning animation
    BoomTuning boom
    double fly_speed
    bint run_by_default

ctypedef struct Shown:  # what frames blend between two ticks
    Heading heading
    Feel feel
    Animation animation
    Boom boom

ctypedef struct ControllerState:  # plain data: a snapshot is a copy of it
    Look look
    Locomotion motion
    Shown before
    Shown now
    Vec3 foot  # at the end of the last tick; a platform may have carried the body on since
    Vec3 travel  # of the foot in that tick
    Vec3 flight  # velocity
    double time
    int gait
    bint third_person
    bint flying

ctypedef struct Sightline:
    Vec3 anchor
    Vec3 offset  # to where the camera would be with nothing in the way
    Quat rotation
    double clearance


cdef inline int read_pair(object value, str name, double limit, double* first, double* second) except -1:
    cdef tuple numbers = <tuple>value if type(value) is tuple and len(<tuple>value) == 2 else as_numbers(value, name, 2)
    first[0], second[0] = read_number(numbers[0], name, -limit, limit), read_number(numbers[1], name, -limit, limit)
    return 0


@cython.final
cdef class Controller:
    """The compiled half of `Player`, which checks settings and chooses among gaits before they come here."""

    cdef ControllerState state
    cdef ControllerTuning tuning
    cdef Gait* gaits
    cdef int gait_count
    cdef readonly Character character
    cdef readonly object takeoff_ground

    def __cinit__(self, Character character not None, settings, strides):
        self.character = character
        self.state.look.yaw = self.state.look.target_yaw = quat(0, 0, 0, 1)
        self.state.look.pitch = self.state.look.target_pitch = quat(0, 0, 0, 1)
        self.tune(settings, strides, 0)
        self.state.now.feel.next_footstep = self.tuning.feel.step_interval
        self._come_to_rest()

    def __dealloc__(self):
        free(self.gaits)

    def tune(self, settings, strides, int gait):
        cdef ControllerTuning tuning
        cdef int index, count = len(settings.gaits)
        if not 0 <= gait < count:
            raise ValueError("no such gait")
        memset(&tuning, 0, sizeof(tuning))
        read_look_tuning(settings, &tuning.look)
        read_move_tuning(settings, &tuning.move)
        read_heading_tuning(settings, &tuning.heading)
        read_feel_tuning(settings, &tuning.feel)
        read_animation_tuning(settings, &tuning.animation)
        read_boom_tuning(settings, &tuning.boom)
        tuning.fly_speed, tuning.run_by_default = settings.move.fly_speed, settings.move.run_by_default
        cdef Gait* gaits = <Gait*>calloc(count, sizeof(Gait))
        if not gaits:
            raise MemoryError
        try:
            for index, name in zip(range(count), settings.gaits):
                read_gait(settings, name, strides.get(name, ()), &gaits[index])
            gaits, self.gaits, self.gait_count, self.state.gait = self.gaits, gaits, count, gait
        finally:
            free(gaits)

        cdef Shown* now = &self.state.now
        if memcmp(&tuning.boom, &self.tuning.boom, sizeof(BoomTuning)):
            now.boom.zoom = tuning.boom.distance
        self.tuning = tuning
        retune_look(&self.state.look, &tuning.look)
        now.feel.next_footstep = min(now.feel.next_footstep, now.feel.stride + tuning.feel.step_interval)

    def look(self, right, up):
        turn_look(&self.state.look, &self.tuning.look,
                  read_number(right, "right", -MAX_ANGLE, MAX_ANGLE), read_number(up, "up", -MAX_ANGLE, MAX_ANGLE))

    def zoom(self, notches):
        zoom_boom(&self.state.now.boom, &self.tuning.boom, read_number(notches, "notches", -MAX_INPUT, MAX_INPUT))

    def add_velocity(self, velocity):
        cdef Vec3 kick
        read_vector(velocity, "velocity", MAX_KICK, &kick)
        if not self.state.flying:
            self.state.motion.kick = add(self.state.motion.kick, kick)

    def teleport(self, foot, yaw, pitch):
        cdef Look look = self.state.look
        cdef Heading heading = self.state.now.heading
        if yaw is not None:
            heading.yaw = shorter_way(read_number(yaw, "yaw", -MAX_ANGLE, MAX_ANGLE))
            look.yaw = look.target_yaw = quat_about(UP_AXIS, heading.yaw)
        if pitch is not None:
            look.pitch = look.target_pitch = pitched(
                quat(0, 0, 0, 1), &self.tuning.look, read_number(pitch, "pitch", -MAX_ANGLE, MAX_ANGLE))
            retune_look(&look, &self.tuning.look)
        self.character.teleport(foot)
        self.state.look, self.state.now.heading = look, heading
        self._come_to_rest()

    cdef void _come_to_rest(self) noexcept:
        cdef ControllerState* state = &self.state
        cdef Shown* now = &state.now
        memset(&state.motion, 0, sizeof(Locomotion))
        state.foot = self.character.body.position
        state.travel = state.flight = now.boom.lag = vec3(0, 0, 0)
        state.look.tick_yaw = state.look.tick_pitch = now.heading.spin = 0
        now.feel.step_lag = now.feel.bob_weight = now.feel.dip_left = 0
        now.animation.forward = now.animation.turn = now.animation.speed = 0
        now.feel.eye_height, now.boom.distance, now.boom.reach = self.gaits[state.gait].eye_height, now.boom.zoom, 1
        state.before = state.now

    def step(self, bytes gaits not None, right, forward, bint run, bint jump, look, rise, dt):
        """`gaits` are the indices of those asked for, best first, then the one that a low roof forces."""
        cdef ControllerState* state = &self.state
        cdef double seconds = read_dt(dt), look_right, look_up
        cdef Vec3 stick = vec3(read_number(right, "move", -MAX_INPUT, MAX_INPUT),
                               read_number(rise, "rise", -MAX_INPUT, MAX_INPUT),
                               read_number(forward, "move", -MAX_INPUT, MAX_INPUT))
        read_pair(look, "look", MAX_ANGLE, &look_right, &look_up)
        self.character.writable_space()
        if look_right != 0 or look_up != 0:
            turn_look(&state.look, &self.tuning.look, look_right, look_up)
        if seconds < MIN_DT:
            if jump:
                press_jump(&state.motion)
            return 0
        state.before = state.now
        state.time += seconds
        smooth_look(&state.look, &self.tuning.look, seconds)
        if state.flying:
            return self._fly(vector_towards(vec3(0, 0, 0), stick, 1), run, seconds)
        if self.character.body.placement == PLACED:
            self._find_footing(gaits)
        self._take_gait(gaits, self.character.body.grounded)
        return self._walk(vector_towards(vec3(0, 0, 0), flattened(stick), 1), run, jump, seconds)

    cdef int _find_footing(self, bytes gaits) except -1:
        """A player put on the ground can walk and jump in its very first tick, and one under a low roof crouches."""
        cdef Mover mover
        start_mover(&mover, self.character.writable_space(), &self.character.walker, NULL, NULL)
        mover.body.squeezed = is_roofed(&mover)
        self._take_gait(gaits, True)
        settle(&mover)
        descend(&mover, 0)
        self.state.foot = mover.body.position
        return 0

    cdef int _take_gait(self, bytes indices, bint grounded) except -1:
        """The first that there is room for. With room for none, the gait stays."""
        cdef const Body* body = self.character.body
        cdef const Gait* gait
        cdef Py_ssize_t place, forced = len(indices) - 1
        cdef uint8_t index
        for place in range(forced + 1):
            index = (<const uint8_t*>indices)[place]
            if index >= self.gait_count:
                raise ValueError("no such gait")
            gait = &self.gaits[index]
            if not (gait.in_air or grounded or place == forced) or body.squeezed and gait.height >= body.height:
                continue
            if (gait.height == body.height and gait.radius == body.radius
                    or self.character._resize(gait.height, gait.radius)):
                self.state.gait = index
                break
        return 0

    cdef Intent _intent(self, Vec3 stick, bint run, double dt) noexcept:
        cdef ControllerState* state = &self.state
        cdef const Gait* gait = &self.gaits[state.gait]
        cdef Vec3 ahead = ahead_of(state.look.yaw)
        cdef Intent intent
        intent.wish = along(scaled(ahead, stick.z), right_of(ahead), stick.x)
        if not state.third_person:
            intent.forward, intent.turn = stick.z * gait.pace, 0
            return intent
        cdef double pace = WALKING_PACE if run and self.tuning.run_by_default else gait.pace
        intent = turn_body(&state.now.heading, &self.tuning.heading, intent.wish, pace, dt)
        if self.tuning.heading.steers:
            ahead = heading_vector(state.now.heading.yaw)
            intent.wish = scaled(ahead, steered_share(intent.forward, gait.share_at_half))
            if self.character.body.grounded:
                state.motion.own = scaled(ahead, length(state.motion.own))
        return intent

    cdef int _walk(self, Vec3 stick, bint run, bint jump, double dt) except -1:
        cdef ControllerState* state = &self.state
        cdef Locomotion* motion = &state.motion
        cdef const Body* body = self.character.body
        if body.carried_yaw != 0 and not body.carry_is_spent:
            carry_look(&state.look, body.carried_yaw)
            state.now.heading.yaw += body.carried_yaw
        cdef Intent intent = self._intent(stick, run, dt)
        cdef Vec3 velocity = begin_locomotion(motion, &self.tuning.move, &self.gaits[state.gait].motion, body,
                                              intent.wish, jump, dt)
        if motion.happened & JUMPED:
            self.takeoff_ground = self.character.ground
        self.character._move(velocity, dt)
        cdef int happened = end_locomotion(motion, &self.tuning.move, body, dt)
        state.travel, state.foot = sub(body.position, state.foot), body.position
        if self._advance_feel(&intent, happened & TOUCHED_DOWN, dt):
            happened |= FOOTSTEP
        if state.third_person:
            self._advance_boom(dt)
        return happened | (CROSSED if self.character.journal.crossing_count else 0)

    cdef bint _advance_feel(self, const Intent* intent, bint landed, double dt) noexcept:
        """Returns whether a footstep sounds."""
        cdef Shown* now = &self.state.now
        cdef const Body* body = self.character.body
        cdef const Gait* gait = &self.gaits[self.state.gait]
        cdef const FeelTuning* tuning = &self.tuning.feel
        cdef double speed = length(flattened(body.velocity)) / self.state.motion.slope_share
        advance_eye(&now.feel, tuning, gait, body.stepped, landed, dt)
        cdef bint strode = advance_stride(&now.feel, tuning, gait, speed if body.grounded and not landed else 0, dt)
        cdef double cycles = (now.feel.stride - self.state.before.feel.stride) / (2 * tuning.step_interval)
        cdef bint planted = advance_animation(&now.animation, &self.tuning.animation, gait, intent, body, cycles, dt)
        return gait.footsteps and (planted if self.state.third_person and gait.cycle_length.count else strode)

    cdef int _advance_boom(self, double dt) except -1:
        follow_body(&self.state.now.boom, &self.tuning.boom, self.state.travel, dt)
        cdef Sightline line = self._sightline(1)
        ease_reach(&self.state.now.boom, &self.tuning.boom, self._clear_share(&line), dt)
        return 0

    cdef int _fly(self, Vec3 stick, bint run, double dt) except -1:
        cdef ControllerState* state = &self.state
        cdef Vec3 start = self.character.body.position, edge = vec3(MAX_COORDINATE, MAX_COORDINATE, MAX_COORDINATE)
        cdef Vec3 wish = rotated(view_rotation(&state.look, &self.tuning.look, 1), vec3(stick.x, 0, -stick.z))
        wish = vector_towards(vec3(0, 0, 0), along(wish, UP_AXIS, stick.y), 1)
        state.flight = scaled(wish, self.tuning.fly_speed * (FAST_FLIGHT if run else 1))
        self.character._teleport(highest(lowest(along(start, state.flight, dt), edge), negated(edge)))
        state.travel, state.foot = sub(self.character.body.position, start), self.character.body.position
        state.now.feel.kick = ramped(state.now.feel.kick, 0, self.tuning.feel.narrow_time, dt)
        if state.third_person:
            turn_body(&state.now.heading, &self.tuning.heading, flattened(wish), 1, dt)
            self._advance_boom(dt)
        return 0

    cdef inline Vec3 _foot(self, double alpha) noexcept:
        return along(self.character.body.position, self.state.travel, alpha - 1)

    cdef Sightline _sightline(self, double alpha) noexcept:
        cdef const Shown* before = &self.state.before
        cdef const Shown* now = &self.state.now
        cdef Sightline line
        cdef Vec3 foot = self._foot(alpha)
        cdef double eye_height = blended(before.feel.eye_height + before.feel.step_lag,
                                         now.feel.eye_height + now.feel.step_lag, alpha)
        line.rotation = view_rotation(&self.state.look, &self.tuning.look, alpha)
        line.anchor = camera_anchor(self.character.body, foot, eye_height)
        if self.state.third_person:
            line.offset = boom_offset(&before.boom, &now.boom, &self.tuning.boom, line.rotation, alpha)
            line.clearance = min(self.tuning.boom.clearance, self.character.body.radius)
        else:
            line.offset = head_offset(&before.feel, &now.feel, &self.tuning.feel,
                                      rotated(line.rotation, RIGHT_AXIS), alpha)
            line.clearance = min(EYE_CLEARANCE, self.character.body.radius)
        line.offset.y += foot.y + eye_height - line.anchor.y
        return line

    cdef double _clear_share(self, const Sightline* line) except -1:
        return 1 if self.state.flying else clear_share(self.character, line.anchor, line.offset, line.clearance)

    def camera(self, alpha):
        """Position, rotation, field of view, and the metres round the position that are free."""
        cdef double share = read_number(alpha, "alpha", 0, 1)
        cdef const Shown* before = &self.state.before
        cdef const Shown* now = &self.state.now
        cdef Sightline line = self._sightline(share)
        cdef double reach = self._clear_share(&line)
        if self.state.third_person:
            reach = min(reach, blended(before.boom.reach, now.boom.reach, share))
        return (as_tuple(along(line.anchor, line.offset, reach)),
                (line.rotation.x, line.rotation.y, line.rotation.z, line.rotation.w),
                field_of_view(&self.tuning.feel, blended(before.feel.kick, now.feel.kick, share)), line.clearance)

    def animation(self, alpha):
        """The fields of `AnimationParameters` that are simulated here."""
        cdef double share = read_number(alpha, "alpha", 0, 1)
        cdef const Shown* before = &self.state.before
        cdef const Shown* now = &self.state.now
        cdef double cycles = blended(before.animation.cycles, now.animation.cycles, share)
        cdef double lag = blended(before.feel.step_lag, now.feel.step_lag, share)
        cdef double yaw = (shorter_way(blended(before.heading.yaw, now.heading.yaw, share)) if self.state.third_person
                           else angle_about(yaw_at(&self.state.look, share), UP_AXIS))
        cdef bint striding = self.character.body.grounded and now.animation.speed > MOVING_SPEED
        return {
            "position": as_tuple(along(self._foot(share), UP_AXIS, lag)),
            "yaw": yaw,
            "forward": blended(before.animation.forward, now.animation.forward, share),
            "turn": blended(before.animation.turn, now.animation.turn, share),
            "speed": blended(before.animation.speed, now.animation.speed, share),
            "jump_leg": now.animation.jump_leg,
            "phase": cycles - floor(cycles),
            "playback_rate": self.tuning.animation.speed_multiplier if striding else 1,
        }

    def save(self):
        return (<const char*>&self.state)[:sizeof(ControllerState)] + self.character._save()

    def load(self, bytes data not None, bint with_character=True):
        cdef ControllerState state
        if <size_t>len(data) < sizeof(ControllerState):
            raise ValueError("the snapshot is cut short")
        memcpy(&state, <const char*>data, sizeof(ControllerState))
        if not 0 <= state.gait < self.gait_count:
            raise ValueError("the snapshot is of a player with other gaits")
        if with_character:
            self.character._load(data[sizeof(ControllerState):])
        self.state = state

    @property
    def third_person(self):
        return self.state.third_person

    @third_person.setter
    def third_person(self, bint third_person):
        cdef Shown* now = &self.state.now
        if third_person and not self.state.third_person:
            now.heading.yaw, now.heading.spin = angle_about(self.state.look.yaw, UP_AXIS), 0
            now.boom.lag, now.boom.distance, now.boom.reach = vec3(0, 0, 0), now.boom.zoom, 1
            self.state.before.heading, self.state.before.boom = now.heading, now.boom
        self.state.third_person = third_person

    @property
    def flying(self):
        return self.state.flying

    @flying.setter
    def flying(self, bint flying):
        if flying != self.state.flying:
            self.character._teleport(self.character.body.position)
            self.state.flying = flying
            self._come_to_rest()

    @property
    def velocity(self):
        if self.state.flying:
            return as_tuple(self.state.flight)
        return as_tuple(add(self.character.body.velocity, self.state.motion.kick))

    @property
    def facing(self):
        if self.state.third_person:
            return as_tuple(heading_vector(self.state.now.heading.yaw))
        return as_tuple(ahead_of(self.state.look.yaw))

    @property
    def yaw(self):
        return angle_about(self.state.look.yaw, UP_AXIS)

    @property
    def pitch(self):
        return angle_about(self.state.look.pitch, RIGHT_AXIS)

    @property
    def gait(self):
        return self.state.gait

    @property
    def air_state(self):
        return <int>air_state(&self.state.motion, &self.tuning.move)

    @property
    def ground_triangle(self):
        cdef const Journal* journal = &self.character.journal
        cdef int index
        for index in reversed(range(journal.touch_count)):
            if journal.touches[index].shape == self.character.body.support.shape:
                return journal.touches[index].row
        return -1

    @property
    def fall_speed(self):
        return self.state.motion.fall_speed

    @property
    def eye_height(self):
        return self.state.now.feel.eye_height

    @property
    def time(self):
        return self.state.time

# The Python face of a motor. A tick is `step`, and then, if that leaves it to the state machine, `walk` or `move`.

from fpsgl.core.common cimport (INFINITY, Quat, Vec3, add, along, as_tuple, atan2_degrees, fabs, flattened, floor, free,
                                highest, int32_t, length, lowest, negated, quat, quat_about, quat_dot, raised, rotated,
                                unit_or, vec3)
from fpsgl.core.space cimport MAX_COORDINATE, Shape, TRIGGER
from fpsgl.core.mover cimport (CharacterBody, IdList, Mover, PLACED, PLAIN_TRIGGER, TriggerVolume, is_roofed,
                               resolve_overlaps, start_mover, touch_down, walk, water_round)
from fpsgl.core.control cimport (CROSSED, Gait, GaitTuning, Heading, Intent, Interpolated, JUMPED, Locomotion, Look,
                                 MOVING_SPEED, MotorData, MotorState, MoveCommand, MoveTuning, SPLASHED, ahead_of,
                                 angle_about, at_most_unit, begin_locomotion, begin_tick, come_to_rest, end_locomotion,
                                 face_view, finish_tick, foot_at, heading_vector, intent_of, is_strafing, lerp,
                                 level_wish, override_locomotion, pitched, press_jump, retune_look, set_velocity,
                                 shorter_way, tune_motor, turn_body, turn_look, view_rotation, wading_factor, yaw_at)
# Uses arguments, character, collider, saving

cdef enum:
    NO_TICK = -2
    BEGUN = -1

cdef const double MAX_INPUT = 1e12
cdef const double MAX_KICK = 1e6
cdef const double TURNING_SPEED = 0.1  # m/s; a mode that goes slower sideways does not turn the body
cdef const double SHORTEST_TICK = 1e-9  # a shorter one is none


cdef inline double read_input(object value, str name) except? -1:
    return read_number(value, name, -MAX_INPUT, MAX_INPUT)


cdef inline Vec3 read_pair(object value, str name) except *:
    """As x and z."""
    cdef tuple pair = <tuple>value if type(value) is tuple and len(<tuple>value) == 2 else as_numbers(value, name, 2)
    return vec3(read_input(pair[0], name), 0, read_input(pair[1], name))


@cython.final
cdef class Motor:
    """The compiled part of `Player`, whose state machine chooses the gait and the movement mode."""
    cdef MotorData data
    cdef MotorState* state
    cdef readonly Character character
    cdef public bint steady  # the state machine sets it, and whatever could change its mind clears it
    cdef readonly bint near_mode  # false if no built-in movement mode could start in this tick
    cdef int conditions
    cdef bint in_tick, was_turned
    cdef MotorState earlier  # before this tick, unless it is steady,
    cdef Vec3 earlier_velocity  # and the character's

    def __cinit__(self, Character character not None, settings, strides):
        cdef Look* look = &self.data.state.look
        self.state, self.character, character.undelivered = &self.data.state, character, character.undelivered or []
        look.yaw = look.target_yaw = look.pitch = look.target_pitch = quat(0, 0, 0, 1)
        self.state.now.stride.next_footstep = INFINITY
        tune_motor(&self.data, settings, strides, 0)
        come_to_rest(self.state, character.body)

    def __dealloc__(self):
        free(self.data.gaits)

    def tune(self, settings, strides, int gait):
        tune_motor(&self.data, settings, strides, gait)
        self.steady = False

    def step(self, move, look, rise, bint run, bint jump, bint jump_released, bint crouch, actions, dt):
        """Checks the input, turns the view and begins a tick. While it is steady it also walks, and returns the bits
        of the events. Otherwise it returns BEGUN, or NO_TICK if `dt` is too short for one."""
        cdef Vec3 turn = read_pair(look, "look"), stick = read_pair(move, "move")
        cdef MoveCommand command = MoveCommand(vec3(stick.x, read_input(rise, "rise"), stick.z), read_dt(dt), run, jump,
                                               jump_released, actions and "aim" in actions)
        cdef const CharacterBody* body = self.character.body
        cdef bint moving = stick.x != 0 or stick.z != 0
        cdef int conditions = moving + 2 * run + 4 * crouch + 8 * body.grounded
        self.character.writable_space()
        cdef const Gait* gait = &self.data.gaits[self.state.gait]
        self.near_mode = self.is_in_volume() or self.data.tuning.mantles and moving and not body.grounded
        if (not self.steady or conditions != self.conditions or body.squeezed or body.placement == PLACED
                or body.height != gait.height or body.radius != gait.radius or self.near_mode):
            self.conditions, self.steady = conditions, False
            self.earlier, self.earlier_velocity = self.data.state, body.velocity
        if turn.x != 0 or turn.z != 0:
            turn_look(&self.state.look, &self.data.tuning.look, turn.x, turn.z)
        if command.dt < SHORTEST_TICK:
            if command.jump:
                press_jump(&self.state.motion)
            self.state.motion.jump_released |= command.jump_released
            return NO_TICK
        self.data.command, self.in_tick, self.was_turned = command, True, False
        begin_tick(&self.data, body)
        return self.walk() if self.steady else BEGUN

    cdef inline bint is_in_volume(self) noexcept:
        cdef const IdList* inside = &self.character.controller.triggers
        cdef const Shape* shape
        cdef int32_t i
        for i in range(inside.count):
            shape = self.character.find(inside.ids[i])
            if shape != NULL and shape.kind == TRIGGER and (<const TriggerVolume*>shape).kind != PLAIN_TRIGGER:
                return True
        return False

    def cancel(self):
        """Takes back `step`, and whatever has been done to the motor since, on a tick that was not steady."""
        self.data.state, self.character.body.velocity, self.in_tick = self.earlier, self.earlier_velocity, False

    def set_gait(self, int index):
        """Returns False, and changes nothing, if there is no room for it."""
        if not 0 <= index < self.data.gait_count:
            raise ValueError("no such gait")
        cdef const Gait* gait = &self.data.gaits[index]
        cdef CharacterBody* body = self.character.body
        cdef Mover mover
        if body.placement == PLACED:
            start_mover(&mover, self.character.writable_space(), &self.character.controller, NULL, NULL)
            body.squeezed = body.squeezed or is_roofed(&mover)
        if body.squeezed and gait.height >= body.height or not (
                gait.height == body.height and gait.radius == body.radius
                or self.character._resize(gait.height, gait.radius)):
            return False
        self.state.gait = index
        return True

    def find_ground(self):
        """For a character that has just been placed, so that it can walk and jump in its very first tick."""
        cdef Mover mover
        start_mover(&mover, self.character.writable_space(), &self.character.controller, NULL, NULL)
        resolve_overlaps(&mover)
        touch_down(&mover)
        self.state.foot = mover.body.position
        if mover.body.grounded:
            self.state.last_ground = mover.body.support.shape
        self.character.publish()

    cpdef int walk(self) except -1:
        """The controller step: acceleration, gravity, the jump and the move. Returns the bits of the events."""
        cdef const CharacterBody* body = self.character.body
        cdef Locomotion* motion = &self.state.motion
        cdef const MoveTuning* tuning = &self.data.tuning.move
        cdef double dt = self.data.command.dt
        cdef Intent intent = intent_of(&self.data, body)
        cdef GaitTuning gait = self.data.gaits[self.state.gait].motion
        cdef bint leapt = motion.overridden and motion.kick.y > 0 and self.data.command.jump  # a mode took the press
        if self.state.water_depth > 0:
            gait.speed *= wading_factor(&self.data, body)
        if self.data.command.jump and not leapt:
            press_jump(motion)
        motion.jump_released |= self.data.command.jump_released
        self.character._move(begin_locomotion(motion, tuning, &gait, body, intent.wish, False, dt), dt)
        motion.pushing = self.character.controller.push_count > 0
        end_locomotion(motion, tuning, body, dt)
        return self.finish(&intent) | (JUMPED if leapt else 0)

    def checked_velocity(self, velocity, phase):
        cdef Vec3 checked
        read_input(phase, "a movement mode's phase")
        read_vector(velocity, "a movement mode's velocity", MAX_KICK, &checked)
        return as_tuple(checked)

    def move(self, velocity, phase, bint restores_jumps):
        """In place of `walk`: goes by a movement mode's velocity."""
        cdef CharacterBody* body = self.character.body
        cdef Vec3 wish, edge = vec3(MAX_COORDINATE, MAX_COORDINATE, MAX_COORDINATE)
        read_vector(velocity, "velocity", MAX_KICK, &wish)
        cdef double dt = self.data.command.dt
        cdef bint was_grounded = body.grounded
        cdef Intent intent = Intent(wish, 0, 0)
        self.state.now.mode_phase = read_input(phase, "phase")
        if not self.state.motion.overridden:
            self.state.before.mode_phase = self.state.now.mode_phase
        if self.state.noclip:
            self.character._glide(highest(lowest(along(body.position, wish, dt), edge), negated(edge)))
            self.character._teleport(body.position)
            body.velocity = wish
        else:
            self.character._move(wish, dt)
        if is_strafing(&self.data) and not self.was_turned:
            face_view(&self.data)
        elif self.state.third_person and not self.was_turned and length(flattened(wish)) > TURNING_SPEED:
            turn_body(&self.state.now.heading, &self.data.tuning.heading, unit_or(flattened(wish), wish), 1, dt)
        override_locomotion(&self.state.motion, body, wish, was_grounded, dt)
        if restores_jumps:
            self.state.motion.air_jumps = 0
        return self.finish(&intent)

    cdef inline int finish(self, const Intent* intent) except -1:
        cdef double depth = self.state.water_depth
        cdef int events = finish_tick(&self.data, self.character.body, intent)
        water_round(&self.character._world.space, &self.character.controller, &self.state.water_depth)
        if depth == 0 < self.state.water_depth and not self.state.noclip:
            self.state.splash_speed, events = max(-self.state.motion.request.y, 0), events | SPLASHED
        self.in_tick = False
        self.character.publish()
        return events | (CROSSED if self.character.undelivered else 0)

    def hand_over(self):
        """Gives walking the last velocity of the mode that has ended."""
        if self.state.motion.overridden:
            set_velocity(&self.state.motion, self.character.body,
                         add(self.state.motion.request, self.state.motion.kick))

    def leave_base(self):
        """The character keeps its base's velocity, as it does its ground's."""
        cdef CharacterBody* body = self.character.body
        if body.has_base and not body.grounded:
            self.state.motion.kick = add(self.state.motion.kick, body.carried_velocity)
        body.base, body.has_base = 0, False

    def move_direction(self, move, rise, bint along_view):
        cdef Vec3 stick = read_pair(move, "move")
        if not along_view:
            return as_tuple(level_wish(&self.state.look, stick))
        stick = at_most_unit(raised(stick, read_input(rise, "rise")))
        cdef Quat view = view_rotation(&self.state.look, &self.data.tuning.look, 1)
        return as_tuple(at_most_unit(raised(rotated(view, vec3(stick.x, 0, -stick.z)), stick.y)))

    def take_crossings(self):
        """Those of every move since the last call, a user's own moves of the character included."""
        codes, self.character.undelivered = self.character.undelivered, []
        return self.character.decoded_crossings(codes)

    def look(self, right, up):
        turn_look(&self.state.look, &self.data.tuning.look, read_input(right, "right"), read_input(up, "up"))

    def add_velocity(self, velocity):
        cdef Vec3 kick
        read_vector(velocity, "velocity", MAX_KICK, &kick)
        if not self.state.noclip:
            self.state.motion.kick = add(self.state.motion.kick, kick)

    def stop(self):
        """A teleport to where it is."""
        self.character._teleport(self.character.body.position)
        come_to_rest(self.state, self.character.body)
        self.steady = False

    def teleport(self, foot, yaw, pitch):
        cdef Look look = self.state.look
        cdef Heading heading = self.state.now.heading
        if yaw is not None:
            heading.yaw = shorter_way(read_input(yaw, "yaw"))
            look.yaw = look.target_yaw = quat_about(vec3(0, 1, 0), heading.yaw)
        if pitch is not None:
            look.pitch = look.target_pitch = pitched(quat(0, 0, 0, 1), &self.data.tuning.look,
                                                     read_input(pitch, "pitch"))
            retune_look(&look, &self.data.tuning.look)
        self.character.teleport(foot)
        self.state.look, self.state.now.heading = look, heading
        come_to_rest(self.state, self.character.body)

    def animation(self, alpha):
        """The fields of `AnimationParameters` that are simulated here."""
        cdef double at = read_number(alpha, "alpha", 0, 1)
        cdef const Interpolated* before = &self.state.before
        cdef const Interpolated* now = &self.state.now
        cdef double cycles = lerp(before.animation.cycles, now.animation.cycles, at)
        cdef double step_lag = lerp(before.stride.step_lag, now.stride.step_lag, at)
        cdef bint striding = self.character.body.grounded and now.animation.speed > MOVING_SPEED
        cdef double yaw = (shorter_way(lerp(before.heading.yaw, now.heading.yaw, at)) if self.state.third_person
                           else angle_about(yaw_at(&self.state.look, at), vec3(0, 1, 0)))
        return {"position": as_tuple(raised(foot_at(self.state, self.character.body, at), step_lag)), "yaw": yaw,
                "forward": lerp(before.animation.forward, now.animation.forward, at),
                "turn": lerp(before.animation.turn, now.animation.turn, at),
                "speed": lerp(before.animation.speed, now.animation.speed, at),
                "mode_phase": lerp(before.mode_phase, now.mode_phase, at),
                "jump_leg": now.animation.jump_leg, "phase": cycles - floor(cycles),
                "playback_rate": self.data.tuning.animation.speed_multiplier if striding else 1}

    def save(self):
        return (<const char*>self.state)[:sizeof(MotorState)] + self.character._save()

    def load(self, bytes data not None, bint with_character):
        cdef MotorState state
        cdef const Quat* rotations = &state.look.yaw
        if not (unpack(data[:sizeof(state)], &state, sizeof(state)) and 0 <= state.gait < self.data.gait_count
                and are_sane(<double*>&state, <double*>&state.motion.events - <double*>&state)
                and all([fabs(quat_dot(rotations[i], rotations[i]) - 1) < UNIT_TOLERANCE for i in range(4)])):
            raise ValueError("the snapshot is damaged")
        if with_character:
            self.character._load(data[sizeof(state):])
        self.data.state, self.steady = state, False

    @property
    def third_person(self):
        return self.state.third_person

    @third_person.setter
    def third_person(self, bint third_person):
        if third_person and not self.state.third_person:
            self.state.before.heading = self.state.now.heading = Heading(self.angles[0], 0)
        self.state.third_person = third_person

    @property
    def noclip(self):
        return self.state.noclip

    @noclip.setter
    def noclip(self, bint noclip):
        self.state.noclip = noclip

    @property
    def placed(self):
        """Whether the character has been put somewhere since its last move."""
        return self.character.body.placement == PLACED

    @property
    def velocity(self):
        return as_tuple(add(self.character.body.velocity, self.state.motion.kick))

    @velocity.setter
    def velocity(self, velocity):
        cdef Vec3 wanted
        read_vector(velocity, "velocity", MAX_KICK, &wanted)
        self.character.writable_space()
        set_velocity(&self.state.motion, self.character.body, wanted)

    @property
    def facing(self):
        return as_tuple(heading_vector(self.state.now.heading.yaw) if self.state.third_person
                        else ahead_of(self.state.look.yaw))

    @facing.setter
    def facing(self, facing):
        cdef Vec3 ahead
        cdef Look* look = &self.state.look
        read_vector(facing, "facing", MAX_INPUT, &ahead)
        if ahead.x == ahead.z == 0:
            raise ValueError("facing must have a horizontal part")
        cdef double yaw = atan2_degrees(-ahead.x, -ahead.z), turn = shorter_way(yaw - self.state.now.heading.yaw)
        self.state.now.heading, self.was_turned = Heading(self.state.now.heading.yaw + turn, 0), True
        if not self.in_tick:  # frames blend only a turn that is made within a tick
            self.state.before.heading = self.state.now.heading
        if not self.state.third_person:
            look.yaw, look.target_yaw, look.tick_yaw = quat_about(vec3(0, 1, 0), yaw), quat_about(vec3(0, 1, 0), yaw), 0

    @property
    def splash(self):
        """The water that it is in, the height of its surface, and the speed downwards at which it went in."""
        cdef double depth
        cdef const Shape* water = water_round(self.character.writable_space(), &self.character.controller, &depth)
        return (<Collider>water.owner if water else None, self.character.body.position.y + depth,
                self.state.splash_speed)

    @property
    def angles(self):
        """The view's yaw and pitch."""
        return angle_about(self.state.look.yaw, vec3(0, 1, 0)), angle_about(self.state.look.pitch, vec3(1, 0, 0))

    @property
    def gait(self):
        return self.state.gait

    @property
    def airborne(self):
        """Whether it left the ground upwards, its vertical velocity, and its seconds in the air."""
        return self.state.motion.launched, self.state.motion.rise, self.state.motion.air_time

    @property
    def last_ground(self):
        """What it stood on before the last move, or before it left the ground."""
        cdef const Shape* shape = self.character.find(self.state.last_ground)
        return <Collider>shape.owner if shape else None

    @property
    def strafing(self):
        return is_strafing(&self.data)

    @property
    def ground_triangle(self):
        return self.character.body.support.row

    @property
    def fall_speed(self):
        return self.state.motion.fall_speed

    @property
    def time(self):
        return self.state.time

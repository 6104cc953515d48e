# The Python face of a player's rig.

cdef const double MAX_INPUT = 1e12
cdef const double MAX_KICK = 1e6
cdef bytes PLAYER_TAG = b"fpsgl player\0"


cdef inline double read_input(object value, str name) except? -1:
    return read_number(value, name, -MAX_INPUT, MAX_INPUT)


@cython.final
cdef class Controller:
    """The compiled half of `Player`, which checks settings and chooses among gaits before they come here."""
    cdef Rig rig
    cdef readonly Character character

    def __cinit__(self, Character character not None, settings, strides):
        cdef RigState* state = &self.rig.state
        self.character, character.undelivered = character, character.undelivered or []
        state.look.yaw = state.look.target_yaw = state.look.pitch = state.look.target_pitch = quat(0, 0, 0, 1)
        tune_rig(&self.rig, settings, strides, 0)
        state.now.feel.next_footstep = self.rig.tuning.feel.step_interval
        come_to_rest(&self.rig, character.body)

    def __dealloc__(self):
        free(self.rig.gaits)

    def tune(self, settings, strides, int gait):
        tune_rig(&self.rig, settings, strides, gait)

    def step(self, bytes gaits not None, right, forward, bint run, bint jump, look, rise, dt):
        cdef Vec3 stick = vec3(read_input(right, "move"), read_input(rise, "rise"), read_input(forward, "move"))
        cdef Orders orders = Orders(stick, run, jump, <const uint8_t*>gaits, len(gaits))
        cdef tuple pair = <tuple>look if type(look) is tuple and len(<tuple>look) == 2 else as_numbers(look, "look", 2)
        cdef double look_right = read_input(pair[0], "look"), look_up = read_input(pair[1], "look")
        cdef double seconds = read_dt(dt)
        self.character.writable_space()
        if look_right != 0 or look_up != 0:
            turn_look(&self.rig.state.look, &self.rig.tuning.look, look_right, look_up)
        return tick_player(&self.rig, self.character, &orders, seconds)

    def take_crossings(self):
        """Those of every move since the last call, a user's own moves of the character included."""
        codes, self.character.undelivered = self.character.undelivered, []
        return self.character.decoded_crossings(codes)

    def look(self, right, up):
        turn_look(&self.rig.state.look, &self.rig.tuning.look, read_input(right, "right"), read_input(up, "up"))

    def zoom(self, notches):
        zoom_boom(&self.rig.state.now.boom, &self.rig.tuning.boom, read_input(notches, "notches"))

    def add_velocity(self, velocity):
        cdef Vec3 kick
        read_vector(velocity, "velocity", MAX_KICK, &kick)
        if not self.rig.state.flying:
            self.rig.state.motion.kick = add(self.rig.state.motion.kick, kick)

    def teleport(self, foot, yaw, pitch):
        cdef Look look = self.rig.state.look
        cdef Heading heading = self.rig.state.now.heading
        if yaw is not None:
            heading.yaw = shorter_way(read_input(yaw, "yaw"))
            look.yaw = look.target_yaw = quat_about(UP_AXIS, heading.yaw)
        if pitch is not None:
            look.pitch = look.target_pitch = pitched(quat(0, 0, 0, 1), &self.rig.tuning.look,
                                                     read_input(pitch, "pitch"))
            retune_look(&look, &self.rig.tuning.look)
        self.character.teleport(foot)
        self.rig.state.look, self.rig.state.now.heading = look, heading
        come_to_rest(&self.rig, self.character.body)

    def camera(self, alpha):
        return camera_at(&self.rig, self.character, read_number(alpha, "alpha", 0, 1))

    def animation(self, alpha):
        return animation_at(&self.rig, self.character.body, read_number(alpha, "alpha", 0, 1))

    def save(self, bytes digest not None):
        """`digest` stands for the settings."""
        return sealed(PLAYER_TAG, digest + (<const char*>&self.rig.state)[:sizeof(RigState)] + self.character._save())

    def load(self, bytes digest not None, data, bint with_character=True):
        cdef bytes payload = unsealed(PLAYER_TAG, data)
        cdef RigState state
        cdef Py_ssize_t end = len(digest) + sizeof(RigState)
        if not payload.startswith(digest):
            raise ValueError("the snapshot was taken with other settings")
        if not (unpack(payload[len(digest):end], &state, sizeof(RigState))
                and is_sane_state(&state, self.rig.gait_count)):
            raise ValueError("the snapshot is damaged")
        if with_character:
            self.character._load(payload[end:])
        self.rig.state = state

    @property
    def third_person(self):
        return self.rig.state.third_person

    @third_person.setter
    def third_person(self, bint third_person):
        switch_view(&self.rig.state, third_person)

    @property
    def flying(self):
        return self.rig.state.flying

    @flying.setter
    def flying(self, bint flying):
        if flying != self.rig.state.flying:
            self.character._teleport(self.character.body.position)
            self.rig.state.flying = flying
            come_to_rest(&self.rig, self.character.body)

    @property
    def velocity(self):
        if self.rig.state.flying:
            return as_tuple(self.rig.state.flight)
        return as_tuple(add(self.character.body.velocity, self.rig.state.motion.kick))

    @property
    def facing(self):
        if self.rig.state.third_person:
            return as_tuple(heading_vector(self.rig.state.now.heading.yaw))
        return as_tuple(ahead_of(self.rig.state.look.yaw))

    @property
    def yaw(self):
        return angle_about(self.rig.state.look.yaw, UP_AXIS)

    @property
    def pitch(self):
        return angle_about(self.rig.state.look.pitch, RIGHT_AXIS)

    @property
    def gait(self):
        return self.rig.state.gait

    @property
    def air_state(self):
        return <int>air_state(&self.rig.state.motion, &self.rig.tuning.move)

    @property
    def last_ground(self):
        """What it stood on before the last move, or before it left the ground."""
        cdef const Shape* shape = self.character.find(self.rig.state.last_ground)
        return <Collider>shape.owner if shape else None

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
        return self.rig.state.motion.fall_speed

    @property
    def eye_height(self):
        return self.rig.state.now.feel.eye_height

    @property
    def time(self):
        return self.rig.state.time

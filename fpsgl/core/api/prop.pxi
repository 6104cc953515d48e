# The Python face of a prop.

cdef const double SMALLEST_PROP = 1e-3  # metres across
cdef const double LARGEST_PROP = 1e3
cdef const double LIGHTEST_PROP = 1e-3  # kilograms
cdef const double MAX_FRICTION = 100
cdef const double MAX_GRAVITY = 1e4

ctypedef struct PropState:  # its loads follow
    Pose pose
    Pose previous
    Vec3 velocity
    Vec3 spin
    Condition condition


cdef double read_friction(object friction) except -1:
    return read_number(friction, "friction", 0, MAX_FRICTION)


cdef double read_restitution(object restitution) except -1:
    return read_number(restitution, "restitution", 0, 1)


cdef Prop new_box(object size, object mass):
    x, y, z = [read_number(side, "size", SMALLEST_PROP, LARGEST_PROP) for side in as_numbers(size, "size", 3)]
    cdef Prop prop = Prop.__new__(Prop)
    prop.build(vec3(x / 2, y / 2, z / 2), 0, mass)
    return prop


cdef Prop new_sphere(object radius, object mass):
    cdef double metres = read_number(radius, "radius", SMALLEST_PROP / 2, LARGEST_PROP / 2)
    cdef Prop prop = Prop.__new__(Prop)
    prop.build(vec3(metres, metres, metres), metres, mass)
    return prop


cdef bint is_sane_shove(const Shove* shove) noexcept:
    return (length(shove.arm) <= LARGEST_PROP and fabs(length(shove.direction) - 1) < UNIT_TOLERANCE
            and 0 <= shove.force <= MAX_FORCE and shove.seconds > 0 and 0 <= shove.walker <= MAX_ARRAY_ITEMS)


cdef bint is_sane_load(const Load* load) noexcept:
    return (are_sane(<const double*>load, sizeof(Load) // sizeof(double)) and length(load.arm) <= 2 * LARGEST_PROP
            and fabs(length(load.normal) - 1) < UNIT_TOLERANCE)


cdef bint is_sane_prop(const PropState* saved) noexcept:
    cdef const Condition* condition = &saved.condition
    cdef int i
    if not (0 <= condition.shove_count <= MAX_SHOVES and 0 <= condition.jam_count <= MAX_JAMS):
        return False
    for i in range(MAX_JAMS):
        if not (0 <= condition.jams[i].platform <= MAX_ARRAY_ITEMS and length(condition.jams[i].lag) <= MAX_COORDINATE):
            return False
    for i in range(MAX_SHOVES):
        if not (is_sane_shove(&condition.shoves[i]) if i < condition.shove_count else condition.shoves[i].seconds == 0):
            return False
    return (are_sane(<const double*>saved, <const double*>&condition.mask - <const double*>saved)
            and is_sane_pose(&saved.pose) and is_sane_pose(&saved.previous)
            and length(saved.velocity) <= 2 * MAX_PROP_SPEED
            and length(saved.spin) <= 4 * MAX_PROP_SPEED / SMALLEST_PROP
            and 0 <= condition.friction <= MAX_FRICTION and 0 <= condition.restitution <= 1
            and condition.load_time >= 0 and 0 <= condition.added_mass <= HEAVIEST_PROP)


@cython.final
cdef class Prop(Collider):
    """A box or a sphere that falls, tumbles and is pushed about."""
    cdef Rigid rigid

    def __dealloc__(self):
        free(self.rigid.loads)

    cdef int build(self, Vec3 half, double radius, object mass) except -1:
        self.rigid.shape.radius = radius
        set_bulk(&self.rigid, half, read_number(mass, "mass", LIGHTEST_PROP, HEAVIEST_PROP))
        if radius == 0 and not build_box_mesh(&self.mesh, half):
            raise MemoryError
        return 0

    cdef Prop enter(self, World world, position, rotation, friction, restitution, layer, mask, name):
        cdef Condition* condition = &self.rigid.condition
        cdef Pose pose
        read_pose(position, rotation, &pose)
        condition.friction, condition.restitution = read_friction(friction), read_restitution(restitution)
        condition.mask, self.name = read_bits(mask, "mask"), name
        set_pose(&self.rigid.shape, pose)
        self.join(world, &self.rigid.shape, PROP, read_bits(layer, "layer"))
        self.appear_or_vanish()
        return self

    cdef void appear_or_vanish(self) noexcept:
        set_reach(&self._world.space, &self.rigid, 0)
        wake(&self._world.space, &self.rigid)

    cdef Rigid* disturbed(self) except NULL:
        """Call it after reading arguments, and before any change."""
        rouse(self.writable_space(), &self.rigid)
        return &self.rigid

    cdef int put(self, Pose pose) except -1:
        cdef Space* space = self.writable_space()
        wake_around(space, self.shape)
        set_pose(self.shape, pose)
        self.shape.previous, self.rigid.condition.load_count = pose, 0
        self.rigid.condition.added_mass = self.rigid.condition.jam_count = 0
        spend_shoves(&self.rigid.condition, INFINITY)
        wake_around(space, self.shape)
        self.appear_or_vanish()
        return 0

    @property
    def position(self):
        """Of its centre. Setting it, or the rotation, is a teleport that keeps the velocity."""
        return as_tuple(self.rigid.shape.pose.position)

    @position.setter
    def position(self, position):
        cdef Vec3 centre
        read_vector(position, "position", MAX_COORDINATE, &centre)
        self.put(Pose(centre, self.rigid.shape.pose.rotation))

    @property
    def rotation(self):
        return quat_tuple(self.rigid.shape.pose.rotation)

    @rotation.setter
    def rotation(self, rotation):
        cdef Quat turn
        read_rotation(rotation, &turn)
        self.put(Pose(self.rigid.shape.pose.position, turn))

    @property
    def velocity(self):
        return as_tuple(self.rigid.shape.velocity)

    @velocity.setter
    def velocity(self, velocity):
        cdef Vec3 wanted
        read_vector(velocity, "velocity", MAX_SPEED, &wanted)
        set_motion(self.disturbed(), wanted, self.rigid.shape.spin)

    @property
    def angular_velocity(self):
        """Degrees a second about each of the world's axes."""
        return as_tuple(scaled(self.rigid.shape.spin, 1 / RADIANS_PER_DEGREE))

    @angular_velocity.setter
    def angular_velocity(self, angular_velocity):
        cdef Vec3 wanted
        read_vector(angular_velocity, "angular_velocity", MAX_SPEED, &wanted)
        set_motion(self.disturbed(), self.rigid.shape.velocity, scaled(wanted, RADIANS_PER_DEGREE))

    @property
    def friction(self):
        return self.rigid.condition.friction

    @friction.setter
    def friction(self, friction):
        cdef double value = read_friction(friction)
        self.disturbed().condition.friction = value

    @property
    def restitution(self):
        return self.rigid.condition.restitution

    @restitution.setter
    def restitution(self, restitution):
        cdef double value = read_restitution(restitution)
        self.disturbed().condition.restitution = value

    @property
    def mask(self):
        return self.rigid.condition.mask

    @mask.setter
    def mask(self, mask):
        cdef uint32_t bits = read_bits(mask, "mask")
        self.disturbed().condition.mask = bits
        wake_around(&self._world.space, self.shape)
        self.appear_or_vanish()

    @property
    def mass(self):
        return self.rigid.mass

    @property
    def asleep(self):
        return self.rigid.condition.asleep != 0

    def apply_impulse(self, impulse, point=None):
        """In newton seconds, at a point in the world or else at the centre."""
        cdef Vec3 blow, at
        read_vector(impulse, "impulse", MAX_FORCE, &blow)
        if point is not None:
            read_vector(point, "point", 2 * MAX_COORDINATE, &at)
        strike(self.disturbed(), blow, vec3(0, 0, 0) if point is None else sub(at, self.rigid.shape.pose.position))

    def pose(self, alpha=1.0):
        """Position and rotation blended over the last step, for drawing."""
        return blended_pose(&self.rigid.shape, alpha)

    cdef bytes state(self):
        cdef const Shape* shape = self.shape
        cdef PropState state = PropState(shape.pose, shape.previous, shape.velocity, shape.spin, self.rigid.condition)
        return (<char*>&state)[:sizeof(state)] + (
            (<char*>self.rigid.loads)[:state.condition.load_count * sizeof(Load)] if self.rigid.loads else b"")

    cdef bint is_valid_state(self, bytes state) except -1:
        """It makes room for the loads, so that set_state cannot fail."""
        cdef PropState saved
        cdef Load load
        cdef int32_t i
        if not (unpack(state[:sizeof(saved)], &saved, sizeof(saved)) and is_sane_prop(&saved)
                and len(state) - <int64_t>sizeof(saved) == saved.condition.load_count * <int64_t>sizeof(Load)):
            return False
        for i in range(saved.condition.load_count):
            memcpy(&load, <const char*>state + sizeof(saved) + i * sizeof(Load), sizeof(Load))
            if not is_sane_load(&load):
                return False
        if not reserve(<void**>&self.rigid.loads, &self.rigid.load_capacity, saved.condition.load_count, sizeof(Load)):
            raise MemoryError
        return True

    cdef int set_state(self, bytes state) except -1:
        cdef Space* space = self.writable_space()
        cdef Shape* shape = self.shape
        cdef PropState saved
        memcpy(&saved, <const char*>state, sizeof(saved))
        if saved.condition.load_count:
            memcpy(self.rigid.loads, <const char*>state + sizeof(saved), len(state) - sizeof(saved))
        set_pose(shape, saved.pose)
        shape.previous, shape.velocity, shape.spin = saved.previous, saved.velocity, saved.spin
        self.rigid.condition = saved.condition
        shape.moved = space.props_stirring = True  # so that the next step brings `previous` up to date
        set_reach(space, &self.rigid, 0)
        return 0

    cdef uint32_t fingerprint(self) except? 0:
        cdef double bulk[5]
        bulk[:] = [self.rigid.half.x, self.rigid.half.y, self.rigid.half.z, self.rigid.shape.radius, self.rigid.mass]
        return zlib.crc32((<char*>bulk)[:sizeof(bulk)])

    cdef object definition(self):
        return self.rigid.half, self.rigid.shape.radius, self.rigid.mass

    cdef int define(self, World world, object definition) except -1:
        half, radius, mass = definition
        self.build(half, radius, mass)
        self.enter(world, (0, 0, 0), (0, 0, 0, 1), 0, 0, 0, 0, self.name)
        return 0

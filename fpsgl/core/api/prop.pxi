# The Python face of a prop.

from fpsgl.core.common cimport (INFINITY, MAX_ARRAY_ITEMS, Pose, Quat, RADIANS_PER_DEGREE, Vec3, as_tuple, fabs, free,
                                int32_t, int64_t, length, memcpy, reserve, scaled, sub, uint32_t, vec3)
from fpsgl.core.geometry cimport build_box_mesh
from fpsgl.core.space cimport MAX_COORDINATE, PROP, Shape, Space, set_pose
from fpsgl.core.mover cimport MAX_FORCE
from fpsgl.core.props cimport (BodyState, CachedContact, HEAVIEST_PROP, MAX_JAMS, MAX_PROP_PUSHES, MAX_PROP_SPEED, Push,
                               RigidBody, activate, apply_impulse, set_mass, set_motion, set_reach, spend_pushes, wake,
                               wake_around)
# Uses arguments, collider, saving, world

cdef const double SMALLEST_PROP = 1e-3  # metres across
cdef const double LARGEST_PROP = 1e3
cdef const double LIGHTEST_PROP = 1e-3  # kilograms
cdef const double MAX_FRICTION = 100
cdef const double MAX_GRAVITY = 1e4

ctypedef struct PropState:  # its cached contacts follow
    Pose pose
    Pose previous
    Vec3 velocity
    Vec3 angular_velocity
    BodyState state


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


cdef bint is_sane_push(const Push* push) noexcept:
    return (length(push.arm) <= LARGEST_PROP and fabs(length(push.direction) - 1) < UNIT_TOLERANCE
            and 0 <= push.force <= MAX_FORCE and push.seconds > 0 and 0 <= push.controller <= MAX_ARRAY_ITEMS)


cdef bint is_sane_contact(const CachedContact* load) noexcept:
    return (are_sane(<const double*>load, sizeof(CachedContact) // sizeof(double))
            and length(load.arm) <= 2 * LARGEST_PROP and fabs(length(load.normal) - 1) < UNIT_TOLERANCE)


cdef bint is_sane_prop(const PropState* saved) noexcept:
    cdef const BodyState* body_state = &saved.state
    cdef int i
    if not (0 <= body_state.push_count <= MAX_PROP_PUSHES and 0 <= body_state.jam_count <= MAX_JAMS):
        return False
    for i in range(MAX_JAMS):
        if not (0 <= body_state.jams[i].platform <= MAX_ARRAY_ITEMS
                and length(body_state.jams[i].lag) <= MAX_COORDINATE):
            return False
    for i in range(MAX_PROP_PUSHES):
        if not (is_sane_push(&body_state.pushes[i]) if i < body_state.push_count
                else body_state.pushes[i].seconds == 0):
            return False
    return (are_sane(<const double*>saved, <const double*>&body_state.mask - <const double*>saved)
            and is_sane_pose(&saved.pose) and is_sane_pose(&saved.previous)
            and length(saved.velocity) <= 2 * MAX_PROP_SPEED
            and length(saved.angular_velocity) <= 4 * MAX_PROP_SPEED / SMALLEST_PROP
            and 0 <= body_state.friction <= MAX_FRICTION and 0 <= body_state.restitution <= 1
            and body_state.cached_dt >= 0 and 0 <= body_state.added_mass <= HEAVIEST_PROP)


@cython.final
cdef class Prop(Collider):
    """A box or a sphere that falls, tumbles and is pushed about."""
    cdef RigidBody body

    def __dealloc__(self):
        free(self.body.cached)

    cdef int build(self, Vec3 half, double radius, object mass) except -1:
        self.body.shape.radius = radius
        set_mass(&self.body, half, read_number(mass, "mass", LIGHTEST_PROP, HEAVIEST_PROP))
        if radius == 0 and not build_box_mesh(&self.mesh, half):
            raise MemoryError
        return 0

    cdef Prop enter(self, World world, position, rotation, friction, restitution, layer, mask, name):
        cdef BodyState* body_state = &self.body.state
        cdef Pose pose
        read_pose(position, rotation, &pose)
        body_state.friction, body_state.restitution = read_friction(friction), read_restitution(restitution)
        body_state.mask, self.name = read_bits(mask, "mask"), name
        set_pose(&self.body.shape, pose)
        self.join(world, &self.body.shape, PROP, read_bits(layer, "layer"))
        self.appear_or_vanish()
        return self

    cdef void appear_or_vanish(self) noexcept:
        self._world.island.edits += 1
        set_reach(&self._world.space, &self.body, 0)
        wake(&self._world.space, &self.body)

    cdef RigidBody* disturbed(self) except NULL:
        """Call it after reading arguments, and before any change."""
        activate(self.writable_space(), &self.body)
        return &self.body

    cdef int put(self, Pose pose) except -1:
        cdef Space* space = self.writable_space()
        wake_around(space, self.shape)
        set_pose(self.shape, pose)
        self.shape.previous, self.body.state.cached_count = pose, 0
        self.body.state.added_mass = self.body.state.jam_count = 0
        spend_pushes(&self.body.state, INFINITY)
        wake_around(space, self.shape)
        self.appear_or_vanish()
        return 0

    @property
    def position(self):
        """Of its centre. Setting it, or the rotation, is a teleport that keeps the velocity."""
        return as_tuple(self.body.shape.pose.position)

    @position.setter
    def position(self, position):
        cdef Vec3 centre
        read_vector(position, "position", MAX_COORDINATE, &centre)
        self.put(Pose(centre, self.body.shape.pose.rotation))

    @property
    def rotation(self):
        return quat_tuple(self.body.shape.pose.rotation)

    @rotation.setter
    def rotation(self, rotation):
        cdef Quat turn
        read_rotation(rotation, &turn)
        self.put(Pose(self.body.shape.pose.position, turn))

    @property
    def velocity(self):
        return as_tuple(self.body.shape.velocity)

    @velocity.setter
    def velocity(self, velocity):
        cdef Vec3 wanted
        read_vector(velocity, "velocity", MAX_SPEED, &wanted)
        set_motion(self.disturbed(), wanted, self.body.shape.angular_velocity)

    @property
    def angular_velocity(self):
        """Degrees a second about each of the world's axes."""
        return as_tuple(scaled(self.body.shape.angular_velocity, 1 / RADIANS_PER_DEGREE))

    @angular_velocity.setter
    def angular_velocity(self, angular_velocity):
        cdef Vec3 wanted
        read_vector(angular_velocity, "angular_velocity", MAX_SPEED, &wanted)
        set_motion(self.disturbed(), self.body.shape.velocity, scaled(wanted, RADIANS_PER_DEGREE))

    @property
    def friction(self):
        return self.body.state.friction

    @friction.setter
    def friction(self, friction):
        cdef double value = read_friction(friction)
        self.disturbed().state.friction = value

    @property
    def restitution(self):
        return self.body.state.restitution

    @restitution.setter
    def restitution(self, restitution):
        cdef double value = read_restitution(restitution)
        self.disturbed().state.restitution = value

    @property
    def mask(self):
        return self.body.state.mask

    @mask.setter
    def mask(self, mask):
        cdef uint32_t bits = read_bits(mask, "mask")
        self.disturbed().state.mask = bits
        wake_around(&self._world.space, self.shape)
        self.appear_or_vanish()

    @property
    def mass(self):
        return self.body.mass

    @property
    def asleep(self):
        return self.body.state.asleep != 0

    def apply_impulse(self, impulse, point=None):
        """In newton seconds, at a point in the world or else at the centre."""
        cdef Vec3 blow, at
        read_vector(impulse, "impulse", MAX_FORCE, &blow)
        if point is not None:
            read_vector(point, "point", 2 * MAX_COORDINATE, &at)
        apply_impulse(self.disturbed(), blow, vec3(0, 0, 0) if point is None
                      else sub(at, self.body.shape.pose.position))

    def pose(self, alpha=1.0):
        """Position and rotation blended over the last step, for drawing."""
        return blended_pose(&self.body.shape, alpha)

    cdef bytes state(self):
        cdef const Shape* shape = self.shape
        cdef PropState saved = PropState(shape.pose, shape.previous, shape.velocity, shape.angular_velocity,
                                         self.body.state)
        return (<char*>&saved)[:sizeof(saved)] + (
            (<char*>self.body.cached)[:saved.state.cached_count * sizeof(CachedContact)] if self.body.cached else b"")

    cdef bint is_valid_state(self, bytes state) except -1:
        """It makes room for the cached contacts, so that set_state cannot fail."""
        cdef PropState saved
        cdef CachedContact load
        cdef int32_t i
        if not (unpack(state[:sizeof(saved)], &saved, sizeof(saved)) and is_sane_prop(&saved)
                and len(state) - <int64_t>sizeof(saved) == saved.state.cached_count * <int64_t>sizeof(CachedContact)):
            return False
        for i in range(saved.state.cached_count):
            memcpy(&load, <const char*>state + sizeof(saved) + i * sizeof(CachedContact), sizeof(CachedContact))
            if not is_sane_contact(&load):
                return False
        if not reserve(<void**>&self.body.cached, &self.body.cached_capacity, saved.state.cached_count,
                       sizeof(CachedContact)):
            raise MemoryError
        return True

    cdef int set_state(self, bytes state) except -1:
        cdef Space* space = self.writable_space()
        cdef Shape* shape = self.shape
        cdef PropState saved
        memcpy(&saved, <const char*>state, sizeof(saved))
        if saved.state.cached_count:
            memcpy(self.body.cached, <const char*>state + sizeof(saved), len(state) - sizeof(saved))
        set_pose(shape, saved.pose)
        shape.previous, shape.velocity, shape.angular_velocity = saved.previous, saved.velocity, saved.angular_velocity
        self.body.state = saved.state
        shape.moved = space.props_awake = True  # so that the next step brings `previous` up to date
        set_reach(space, &self.body, 0)
        return 0

    cdef uint32_t fingerprint(self) except? 0:
        cdef double bulk[5]
        bulk[:] = [self.body.half.x, self.body.half.y, self.body.half.z, self.body.shape.radius, self.body.mass]
        return zlib.crc32((<char*>bulk)[:sizeof(bulk)])

    cdef object definition(self):
        return self.body.half, self.body.shape.radius, self.body.mass

    cdef int define(self, World world, object definition) except -1:
        half, radius, mass = definition
        self.build(half, radius, mass)
        self.enter(world, (0, 0, 0), (0, 0, 0, 1), 0, 0, 0, 0, self.name)
        return 0

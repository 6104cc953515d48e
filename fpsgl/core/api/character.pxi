# The Python face of one character.

from fpsgl.core.common cimport Vec3, as_tuple, dot, free, int32_t, reserve, uint32_t
from fpsgl.core.space cimport CHARACTER, MAX_COORDINATE, Shape, Space, TRIGGER, find_shape
from fpsgl.core.mover cimport (ABOVE, BELOW, CharacterBody, Controller, Crossing, DISTURBED, IdList, MoveHit,
                               MoveResult, Mover, PLAIN_TRIGGER, ProbeRecord, SIDES, SKIN, TriggerVolume, clear_result,
                               cross_triggers, is_walkable, leave_ground, move_controller, place, resize,
                               set_slope_limit, start_mover, sync_shape, unsettle, water_round)
from fpsgl.core.props cimport finish_move, lift_props
# Uses arguments, collider, controllers, hits, saving, slots, trigger, world

import enum

Collision = enum.IntFlag("Collision", {"SIDES": SIDES, "ABOVE": ABOVE, "BELOW": BELOW}, module=__name__)
cdef tuple COLLISIONS = tuple([Collision(flags) for flags in range(8)])  # made once: calling an enum is slow

SKIN_WIDTH = SKIN
cdef const double SAME_NORMAL_COSINE = 0.9999


@cython.final
cdef class Character(Collider):
    """An upright capsule that slides, climbs steps and follows the ground. Its position is its lowest point."""
    cdef Controller controller
    cdef CharacterBody* body
    cdef MoveResult result
    cdef list undelivered  # if it is a player's: the crossings that are not yet events, as encoded_crossings has them
    cdef PyObject* position_slot  # see `publish`
    cdef PyObject* grounded_slot

    def __cinit__(self):
        self.body, self.controller.result = &self.controller.body, &self.result
        self.publish()

    def __init__(self, World world not None, foot, radius=0.3, height=1.8, step_height=0.3, slope_limit=45, layer=1, *,
                 mask=ALL_LAYERS, push_force=400, name=""):
        cdef CharacterBody body
        cdef Vec3 start
        read_vector(foot, "foot", MAX_COORDINATE, &start)
        read_body(&body, radius, height, step_height, slope_limit, mask, push_force)
        cdef uint32_t bits = read_bits(layer, "layer")
        if self.shape != NULL:
            raise TypeError("this Character is made already")
        self.name, self.controller.row = name, -1
        init_controller(&self.controller, &body, start)
        self.join(world, &self.controller.shape, CHARACTER, bits)
        self.publish()

    def __dealloc__(self):
        free(self.controller.triggers.ids)
        free(self.result.crossings)
        Py_XDECREF(self.position_slot)
        Py_XDECREF(self.grounded_slot)

    cdef inline int publish(self) except -1:
        """Brings `position` and `grounded` up to date. It can collect garbage, so call it when done with the space."""
        store_slot(&self.grounded_slot, self.controller.body.grounded)
        return store_vector(&self.position_slot, self.controller.body.position)

    def move(self, velocity, dt):
        """Moves by velocity * dt as far as the level allows, and returns the sides that touched. It adds no gravity."""
        cdef Vec3 wish
        read_vector(velocity, "velocity", MAX_SPEED, &wish)
        cdef int flags = self._move(wish, read_dt(dt))
        self.publish()
        return COLLISIONS[flags]

    cdef inline int _move(self, Vec3 velocity, double dt) except -1:
        """The caller must `publish`, as after `_glide`."""
        cdef Space* space = self.writable_space()
        if not self.controller.shape.enabled:
            self._glide(self.body.position)  # it leaves its triggers
            return 0
        move_controller(space, &self.controller, velocity, dt, &self.result, NULL)
        finish_move(space, &self.controller, velocity, dt)
        if self.result.crossing_count:
            self.report_crossings()
        return self.body.flags

    cdef int _glide(self, Vec3 foot) except -1:
        """A move that only triggers notice."""
        cdef Mover mover
        clear_result(&self.result)
        start_mover(&mover, self.writable_space(), &self.controller, &self.result, NULL)
        self.body.position = foot
        cross_triggers(&mover, False)
        return self.report_crossings()

    cdef int report_crossings(self) except -1:
        self.result.reported_count = self.result.crossing_count
        if self.undelivered is not None:
            self.undelivered += self.encoded_crossings(0, self.result.crossing_count)
        return 0

    cdef list encoded_crossings(self, int32_t start, int32_t stop):
        """A trigger's id on entering, and its complement on leaving."""
        cdef const Crossing* crossings = self.result.crossings
        return [crossings[i].trigger if crossings[i].entered else ~crossings[i].trigger for i in range(start, stop)]

    cdef list decoded_crossings(self, list codes):
        cdef list crossings = []
        cdef const Shape* shape
        cdef int32_t code
        for code in codes:
            shape = self.find(code if code >= 0 else ~code)
            if shape != NULL and shape.kind == TRIGGER and (<const TriggerVolume*>shape).kind == PLAIN_TRIGGER:
                crossings.append(("enter" if code >= 0 else "exit", <Collider>shape.owner))
        return crossings

    def resize(self, height, radius=None):
        """The feet stay put. Returns False, and changes nothing, without room."""
        cdef double width = self.body.radius if radius is None else read_radius(radius)
        return self._resize(read_capsule_height(height, width), width) == 1

    cdef int _resize(self, double height, double radius) except -1:
        cdef Space* space = self.writable_space()
        cdef Mover mover
        start_mover(&mover, space, &self.controller, NULL, NULL)
        lift_props(space, &self.controller, height - self.body.height, 0)
        cdef bint fitted = resize(&mover, height, radius)
        sync_shape(space, &self.controller)
        self.publish()
        return fitted

    def teleport(self, foot):
        """Be there at once, at rest and in the air. If that is inside something, the next move gets out."""
        cdef Vec3 target
        read_vector(foot, "foot", MAX_COORDINATE, &target)
        self._teleport(target)

    cdef int _teleport(self, Vec3 foot) except -1:
        cdef Space* space = self.writable_space()
        place(&self.controller, foot)
        sync_shape(space, &self.controller)
        self.result.hit_count = self.result.probe_count = 0
        return self.publish()

    cdef void appear_or_vanish(self) noexcept:
        unsettle(self.body, DISTURBED)

    @property
    def velocity(self):
        return as_tuple(self.body.velocity)

    @property
    def radius(self):
        return self.body.radius

    @property
    def height(self):
        return self.body.height

    @property
    def ground_normal(self):
        return as_tuple(self.body.support.normal)

    @property
    def ground(self):
        cdef const Shape* shape = self.find(self.body.support.shape)
        return <Collider>shape.owner if shape else None

    @property
    def base(self):
        """What carries it in place of its ground, until it is set to None or the character teleports."""
        cdef const Shape* shape = self.find(self.body.base) if self.body.has_base else NULL
        return <Collider>shape.owner if shape else None

    @base.setter
    def base(self, Collider base):
        self.writable_space()
        if base is not None and base._world is not self._world:
            raise ValueError(f"{base!r} is not in this character's world")
        self.body.base, self.body.has_base = 0 if base is None else base.shape.id, base is not None

    @property
    def triggers(self):
        """Those that it is inside, water and ladders included."""
        cdef const IdList* inside = &self.controller.triggers
        found = [self._world.members.get(inside.ids[i]) for i in range(0 if self._world is None else inside.count)]
        return [trigger for trigger in found if isinstance(trigger, Trigger)]

    @property
    def water_depth(self):
        """Metres from the foot up to the surface of the water that it is in, or 0."""
        cdef double depth = 0
        if self._world is not None:
            self._world.check_readable()
            water_round(&self._world.space, &self.controller, &depth)
        return depth

    @property
    def crushed(self):
        return self.body.crushed or self.body.cornered

    cdef const Shape* find(self, int32_t id) noexcept:
        return NULL if self._world is None else find_shape(&self._world.space, id)

    @property
    def hits(self):
        """Each surface touched in the last move, the ground included."""
        cdef list found = []
        cdef const MoveHit* hits = self.result.hits
        cdef const Shape* shape
        cdef int i, later, count = self.result.hit_count
        for i in range(count):
            for later in range(i + 1, count):
                if (hits[later].shape == hits[i].shape
                        and dot(hits[later].normal, hits[i].normal) > SAME_NORMAL_COSINE):
                    break
            else:
                if (shape := self.find(hits[i].shape)) != NULL:
                    found.append(new_hit(shape, hits[i]))
        return found

    @property
    def crossings(self):
        """("enter" or "exit", trigger) for each crossed in the last move or the steps before it, in order."""
        return self.decoded_crossings(self.encoded_crossings(0, self.result.reported_count))

    @property
    def probes(self):
        """How the last move looked for steps, while `tracing` is on."""
        cdef const ProbeRecord* probes = self.result.probes
        return [Probe(as_tuple(probes[i].start), as_tuple(probes[i].end),
                      probes[i].blocked) for i in range(self.result.probe_count)]

    @property
    def tracing(self):
        return self.result.tracing

    @tracing.setter
    def tracing(self, bint tracing):
        self.result.tracing = tracing

    @property
    def mask(self):
        return self.body.mask

    @mask.setter
    def mask(self, mask):
        cdef uint32_t bits = read_bits(mask, "mask")
        self.writable_space()
        self.body.mask = bits
        self.appear_or_vanish()

    @property
    def step_height(self):
        return self.body.step_height

    @step_height.setter
    def step_height(self, step_height):
        self.body.step_height = read_step_height(step_height)

    @property
    def slope_limit(self):
        return self.body.slope_limit

    @slope_limit.setter
    def slope_limit(self, slope_limit):
        set_slope_limit(self.body, read_slope_limit(slope_limit))
        if not is_walkable(self.body, self.body.support.normal):
            leave_ground(self.body)
            self.publish()

    @property
    def push_force(self):
        return self.body.push_force

    @push_force.setter
    def push_force(self, push_force):
        self.body.push_force = read_push_force(push_force)

    cdef bytes state(self):
        return (pack_ids(self.encoded_crossings(self.result.reported_count, self.result.crossing_count))
                + pack_ids(self.undelivered or []) + save_controllers(&self._world.space, &self.controller, 1))

    cdef bint is_valid_state(self, bytes state) except -1:
        """It makes room for the crossings, so that set_state cannot fail."""
        pending, rest = unpack_ids(state)
        if not reserve(<void**>&self.result.crossings, &self.result.crossing_capacity, len(pending), sizeof(Crossing)):
            raise MemoryError
        return load_controllers(NULL, NULL, 1, unpack_ids(rest)[1])

    cdef int set_state(self, bytes state) except -1:
        cdef int32_t i, code
        pending, rest = unpack_ids(state)
        undelivered, rest = unpack_ids(rest)
        load_controllers(self.writable_space(), &self.controller, 1, rest)
        self.result.hit_count = self.result.probe_count = self.result.reported_count = 0
        self.result.crossing_count = len(pending)
        for i, code in enumerate(pending):
            self.result.crossings[i] = Crossing(0, code if code >= 0 else ~code, code >= 0)
        if undelivered or self.undelivered is not None:
            self.undelivered = undelivered
        return self.publish()

    cdef bytes _save(self):
        self.writable_space()
        return self.state()

    cdef int _load(self, bytes data) except -1:
        if not self.is_valid_state(data):
            raise ValueError("the snapshot is damaged")
        return self.set_state(data)

    cdef object definition(self):
        return None

    cdef int define(self, World world, object definition) except -1:
        name = self.name
        Character.__init__(self, world, (0, 0, 0), layer=0, name=name)
        return 0


cdef PyMemberDef position_member, grounded_member
cdef Character blank_character = Character.__new__(Character)
add_slot(blank_character, &blank_character.position_slot, &position_member, "position")
add_slot(blank_character, &blank_character.grounded_slot, &grounded_member, "grounded")

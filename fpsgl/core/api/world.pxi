# The Python face of a Space.

from fpsgl.core.common cimport INFINITY, Pose, Vec3, as_tuple, int32_t, raised, uint32_t, vec3
from fpsgl.core.geometry cimport mesh_bytes
from fpsgl.core.space cimport (CHARACTER, Contact, MAX_COORDINATE, QueryFilter, Shape, ShapeList, Space, TRIGGER,
                               cast_ray, free_space, remove_shapes)
from fpsgl.core.mover cimport (Controller, TriggerVolume, VolumeKind, carry_characters, cross_triggers_in_step,
                               move_platforms, move_triggers, water_at)
from fpsgl.core.props cimport Island, cross_triggers_with_props, free_island, give_way_to_props, move_props, set_gravity
# Uses arguments, character, collider, hits, platform, prop, ray_batch, saving, triangle_mesh, trigger


cdef int refuse_to_write() except -1:  # apart, so that the check inlines
    raise RuntimeError("another thread is running a batch in this World; take turns with a lock")


@cython.final
cdef class World:
    """Meshes, platforms, props, triggers and characters, and the queries that find them."""
    cdef Space space
    cdef Island island
    cdef dict members  # id to collider, in order of id
    cdef set entered  # the ids of triggers with a character inside,
    cdef bint knows_occupied  # unless something has changed since
    cdef int batches  # running without the GIL
    cdef bint batch_writes
    cdef object __weakref__

    def __cinit__(self):
        self.members = {}

    def __init__(self, gravity=(0, -9.81, 0)):
        self.gravity = gravity

    def __dealloc__(self):
        free_space(&self.space)
        free_island(&self.island)

    @property
    def gravity(self):
        """For props. A character's is its controller's business."""
        return as_tuple(self.space.gravity)

    @gravity.setter
    def gravity(self, gravity):
        cdef Vec3 pull
        read_vector(gravity, "gravity", MAX_GRAVITY, &pull)
        self.check_writable()
        set_gravity(&self.space, pull)

    cdef inline int check_readable(self) except -1:
        if self.batch_writes:
            raise RuntimeError("another thread is moving a crowd in this World; take turns with a lock")
        return 0

    cdef inline int check_writable(self) except -1:
        if self.batches:
            refuse_to_write()
        self.knows_occupied = False
        return 0

    cdef set occupied_triggers(self):
        cdef Controller** controllers = <Controller**>self.space.members[<int>CHARACTER].items
        cdef int32_t i, j
        self.check_readable()
        if not self.knows_occupied:
            self.entered, self.knows_occupied = set(), True
            for i in range(self.space.members[<int>CHARACTER].count):
                for j in range(controllers[i].triggers.count if controllers[i].shape.enabled else 0):
                    self.entered.add(controllers[i].triggers.ids[j])
        return self.entered

    def add_mesh(self, vertices, triangles, bint kinematic=False, *, layer=1, name=""):
        """Copies [N, 3] vertices and [M, 3] indices. The mesh is solid from both sides."""
        cdef uint32_t bits = read_bits(layer, "layer")
        cdef Collider collider = Platform.__new__(Platform) if kinematic else StaticMesh.__new__(StaticMesh)
        cdef Vec3 origin = vec3(0, 0, 0)
        read_mesh(vertices, triangles, &collider.mesh, NULL if kinematic else &origin)
        collider.name = name
        if kinematic:
            (<Platform>collider).enter(self, bits, origin_pose())
        else:
            (<StaticMesh>collider).enter(self, origin, bits)
        return collider

    def add_instance(self, TriangleMesh mesh not None, position=(0, 0, 0), rotation=(0, 0, 0, 1), scale=1, *,
                     bint kinematic=False, layer=1, name=""):
        """A collider that shares the mesh's triangles and tree: v' = R (scale v) + position."""
        cdef Pose pose
        read_pose(position, rotation, &pose)
        cdef double size = read_number(scale, "scale", MIN_INSTANCE_SCALE, MAX_INSTANCE_SCALE)
        collider = new_instance(self, mesh, pose, size, kinematic, read_bits(layer, "layer"))
        collider.name = name
        return collider

    def add_box(self, size, position, mass=10, *, rotation=(0, 0, 0, 1), friction=0.5, restitution=0.0, layer=1,
                mask=ALL_LAYERS, name=""):
        """A prop, by its full extents and its centre."""
        return new_box(size, mass).enter(self, position, rotation, friction, restitution, layer, mask, name)

    def add_sphere(self, radius, position, mass=1, *, rotation=(0, 0, 0, 1), friction=0.5, restitution=0.3, layer=1,
                   mask=ALL_LAYERS, name=""):
        return new_sphere(radius, mass).enter(self, position, rotation, friction, restitution, layer, mask, name)

    def add_trigger(self, size, position, *, rotation=(0, 0, 0, 1), layer=1, name="", bint props=False, kind=None):
        """A box, by its full extents and its centre, that reports characters, and with `props` those too."""
        cdef Trigger trigger = Trigger.__new__(Trigger)
        cdef Pose pose
        if kind not in VOLUME_KINDS:
            raise ValueError(f"kind must be 'water', 'ladder' or None, not {kind!r}")
        trigger.volume.kind = <VolumeKind><int>VOLUME_KINDS.index(kind)
        read_pose(position, rotation, &pose)
        trigger.build(size, &trigger.mesh)
        trigger.name = name
        trigger.enter(self, pose, read_bits(layer, "layer"), props)
        return trigger

    def remove(self, Collider collider not None):
        if collider._world is not self:
            raise ValueError(f"{collider!r} is not in this world")
        collider.set_filter(collider.shape.layer, False)
        remove_shapes(&self.space, collider.shape, collider.shape_count)
        if isinstance(collider, Trigger):
            (<Trigger>collider).count_in(&self.space, -1)
        collider._world = None
        del self.members[collider.shape.id]

    def step(self, dt):
        """Moves platforms and props, and the characters that they carry or push."""
        cdef double seconds = read_dt(dt)
        self.check_writable()
        move_platforms(&self.space, seconds)
        move_triggers(&self.space)
        cdef bint had_memory = move_props(&self.space, &self.island, seconds)
        carry_characters(&self.space, seconds)
        give_way_to_props(&self.space, &self.island.pinned)
        cross_triggers_in_step(&self.space)
        cross_triggers_with_props(&self.space)
        self.publish_characters()
        if not had_memory:
            raise MemoryError

    cdef int publish_characters(self) except -1:
        """From the last, so that none is missed if a finaliser removes one meanwhile."""
        cdef const ShapeList* characters = &self.space.members[<int>CHARACTER]
        cdef int32_t i
        for i in range(characters.count - 1, -1, -1):
            if i < characters.count and (<const Controller*>characters.items[i]).row < 0:
                (<Character>characters.items[i].owner).publish()
        return 0

    @property
    def colliders(self):
        return list(self.members.values())

    @property
    def occupied(self):
        """The triggers that are `occupied`, oldest first."""
        cdef const ShapeList* triggers = &self.space.members[<int>TRIGGER]
        cdef set ids = self.occupied_triggers().copy()
        cdef int32_t i
        for i in range(triggers.count if self.space.prop_triggers else 0):
            if (<const TriggerVolume*>triggers.items[i]).props.count:
                ids.add(triggers.items[i].id)
        found = [self.members.get(id) for id in sorted(ids)]
        return [trigger for trigger in found if isinstance(trigger, Trigger) and trigger.occupied]

    def collider(self, id):
        """The collider with this id, as raycast_batch gives them."""
        if id not in self.members:
            raise ValueError(f"this world has no collider with the id {id}")
        return self.members[id]

    @property
    def nbytes(self):
        """Memory kept for triangles and their trees."""
        cdef Collider collider
        cdef dict sizes = {}  # by address, so that a shared mesh counts once
        for collider in self.members.values():
            sizes[<size_t>collider.mesh.leaves] = mesh_bytes(&collider.mesh)
        return sum(sizes.values())

    def raycast(self, origin, direction, max_distance=INFINITY, *, mask=ALL_LAYERS, ignore=None):
        """The nearest hit, or None."""
        cdef Vec3 start, heading
        cdef QueryFilter filter
        cdef Contact contact
        read_vector(origin, "origin", 2 * MAX_COORDINATE, &start)
        read_vector(direction, "direction", MAX_SPEED, &heading)
        if heading.x == heading.y == heading.z == 0:
            raise ValueError("direction cannot be zero")
        cdef double reach = read_reach(max_distance)
        _ignored = read_scope(self, mask, ignore, &filter)
        self.check_readable()
        cast_ray(&filter, start, direction_of(heading), reach, &contact)
        return hit_or_none(&contact)

    def raycast_batch(self, origins, directions, max_distance=INFINITY, *, mask=ALL_LAYERS, ignore=None, threads=1):
        """Many rays, without the GIL. One origin, or one direction, can serve for all."""
        return cast_rays(self, origins, directions, max_distance, mask, ignore, threads)

    def sweep_capsule(self, foot, radius, height, motion, *, mask=ALL_LAYERS, ignore=None):
        """The first touch of an upright capsule, or None."""
        cdef Vec3 start
        read_vector(foot, "foot", 2 * MAX_COORDINATE, &start)
        cdef double size = read_number(radius, "radius", SMALLEST_SIZE, MAX_CAPSULE_SIZE)
        cdef double axis = read_capsule_height(height, size) - 2 * size
        return sweep(self, raised(start, size), axis, size, motion, mask, ignore)

    def sweep_sphere(self, centre, radius, motion, *, mask=ALL_LAYERS, ignore=None):
        """The first touch of a sphere, or None."""
        cdef Vec3 start
        read_vector(centre, "centre", 2 * MAX_COORDINATE, &start)
        return sweep(self, start, 0, read_number(radius, "radius", SMALLEST_SIZE, MAX_CAPSULE_SIZE), motion, mask,
                     ignore)

    def capsule_fits(self, foot, radius, height, *, mask=ALL_LAYERS, ignore=None):
        """Whether an upright capsule would be clear of everything. Touching is allowed."""
        return self.sweep_capsule(foot, radius, height, (0, 0, 0), mask=mask, ignore=ignore) is None

    def water_at(self, point, *, mask=ALL_LAYERS):
        """The water that a point is in, or None."""
        cdef Vec3 place
        cdef double depth
        read_vector(point, "point", 4 * MAX_COORDINATE, &place)
        cdef uint32_t bits = read_bits(mask, "mask")
        self.check_readable()
        cdef const Shape* water = water_at(&self.space, bits, place, 0, &depth)
        return <Collider>water.owner if water else None

    def snapshot(self):
        """Everything that can change, as bytes. They are for one run of one version."""
        return save_world(self)

    def restore(self, data):
        """Goes back to a snapshot of the same set of things, or raises ValueError and changes nothing."""
        restore_world(self, data)

    def __reduce__(self):
        return World, (), pack_world(self)

    def __setstate__(self, tuple state not None):
        unpack_world(self, state)

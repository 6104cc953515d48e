# The Python face of a trigger.


@cython.final
cdef class Trigger(Collider):
    """A box that reports characters coming and going, and never blocks."""
    cdef Shape zone

    cdef int enter(self, World world, Pose pose, uint32_t layer) except -1:
        set_pose(&self.zone, pose)
        return self.join(world, &self.zone, TRIGGER, layer)

    cdef int put(self, Pose pose) except -1:
        cdef Space* space = self.writable_space()
        set_pose(&self.zone, pose)
        cover(space, &self.zone, shape_bounds(&self.zone))
        return 0

    def _resize(self, size):
        """For `Level`, whose snapshots hold the size."""
        cdef Vec3 half
        cdef Mesh mesh
        read_half_size(size, &half)
        memset(&mesh, 0, sizeof(Mesh))
        if not build_box_mesh(&mesh, half):
            raise MemoryError
        self.take_mesh(&mesh)

    @property
    def position(self):
        return as_tuple(self.zone.pose.position)

    @position.setter
    def position(self, position):
        cdef Pose pose = self.zone.pose
        read_vector(position, "position", MAX_COORDINATE, &pose.position)
        self.put(pose)

    @property
    def rotation(self):
        return quat_tuple(self.zone.pose.rotation)

    @rotation.setter
    def rotation(self, rotation):
        cdef Pose pose = self.zone.pose
        read_rotation(rotation, &pose.rotation)
        self.put(pose)

    @property
    def size(self):
        return as_tuple(scaled(self.mesh.bounds.high, 2))

    @property
    def occupied(self):
        """Whether an enabled character was inside at the end of its last move."""
        if self._world is None or not self.zone.enabled:
            return False
        self._world.check_readable()
        cdef const ShapeList* characters = &self._world.space.members[<int>CHARACTER]
        cdef int32_t i
        for i in range(characters.count):
            if characters.items[i].enabled and index_in(&(<Walker*>characters.items[i]).triggers, self.zone.id) >= 0:
                return True
        return False

    cdef bytes state(self):
        return (<char*>&self.zone.pose)[:sizeof(Pose)]

    cdef bint is_valid_state(self, bytes state) except -1:
        cdef Pose saved
        return unpack(state, &saved, sizeof(saved)) and is_sane_pose(&saved)

    cdef int set_state(self, bytes state) except -1:
        cdef Pose saved
        unpack(state, &saved, sizeof(saved))
        return self.put(saved)

    cdef int define(self, World world, object definition) except -1:
        unpack_mesh(definition, &self.mesh)
        return self.enter(world, origin_pose(), 0)

# The Python face of a trigger.

from fpsgl.core.common cimport (Pose, Vec3, along, as_tuple, free, int32_t, int64_t, memcpy, memset, reserve, scaled,
                                uint32_t, vec3)
from fpsgl.core.geometry cimport Mesh, build_box_mesh
from fpsgl.core.space cimport MAX_COORDINATE, Space, TRIGGER, same_pose, set_pose, shape_bounds, update_proxy
from fpsgl.core.mover cimport IdList, LADDER, LADDER_REACH, TriggerVolume, VolumeKind, WATER
from fpsgl.core.props cimport wake_around
# Uses arguments, collider, saving, world

cdef tuple VOLUME_KINDS = (None, "water", "ladder")  # in the order of VolumeKind

ctypedef struct TriggerState:  # the ids of the props inside it follow
    Pose pose
    Pose swept_from
    int64_t moved


@cython.final
cdef class Trigger(Collider):
    """A box that reports characters coming and going, and props if asked to. It never blocks."""
    cdef TriggerVolume volume

    def __dealloc__(self):
        free(self.volume.props.ids)
        free(self.volume.prop_crossings.ids)

    cdef int enter(self, World world, Pose pose, uint32_t layer, bint reports_props) except -1:
        set_pose(&self.volume.shape, pose)
        self.volume.swept_from, self.volume.reports_props = pose, reports_props
        self.join(world, &self.volume.shape, TRIGGER, layer)
        self.count_in(&world.space, 1)
        return 0

    cdef void count_in(self, Space* space, int change) noexcept:
        space.prop_triggers += change * self.volume.reports_props
        space.water_count += change * (self.volume.kind == WATER)

    cdef double reach(self) noexcept:
        return LADDER_REACH if self.volume.kind == LADDER else 0

    cdef int build(self, object size, Mesh* mesh) except -1:
        cdef Vec3 half
        read_half_size(size, &half)
        if not build_box_mesh(mesh, along(half, vec3(1, 1, 1), self.reach())):
            raise MemoryError
        return 0

    cdef int put(self, Pose pose) except -1:
        cdef Space* space = self.writable_space()
        cdef bint moves = not same_pose(&pose, &self.shape.pose)
        if moves:
            wake_around(space, self.shape)
        set_pose(self.shape, pose)
        if moves:
            wake_around(space, self.shape)
        update_proxy(space, self.shape, shape_bounds(self.shape))
        space.triggers_moving = True
        return 0

    def set_size(self, size):
        """For `Level`, whose snapshots hold the size."""
        cdef Mesh mesh
        memset(&mesh, 0, sizeof(Mesh))
        self.build(size, &mesh)
        self.take_mesh(&mesh)

    def teleport(self, position, rotation=(0, 0, 0, 1)):
        """Be there at once, meeting nobody on the way."""
        cdef Pose pose
        read_pose(position, rotation, &pose)
        self.put(pose)
        self.volume.swept_from = pose

    @property
    def position(self):
        """Setting it, or the rotation, moves the trigger at once. The next step finds whom it passed on the way."""
        return as_tuple(self.volume.shape.pose.position)

    @position.setter
    def position(self, position):
        cdef Pose pose = self.volume.shape.pose
        read_vector(position, "position", MAX_COORDINATE, &pose.position)
        self.put(pose)

    @property
    def rotation(self):
        return quat_tuple(self.volume.shape.pose.rotation)

    @rotation.setter
    def rotation(self, rotation):
        cdef Pose pose = self.volume.shape.pose
        read_rotation(rotation, &pose.rotation)
        self.put(pose)

    @property
    def size(self):
        return as_tuple(scaled(along(self.mesh.bounds.high, vec3(1, 1, 1), -self.reach()), 2))

    @property
    def kind(self):
        return VOLUME_KINDS[<int>self.volume.kind]

    @property
    def occupied(self):
        """Whether an enabled character, or a prop that it reports, is inside."""
        if self._world is None or not self.shape.enabled:
            return False
        return self.shape.id in self._world.occupied_triggers() or len(self.props) > 0

    @property
    def props(self):
        """Those inside it at the end of the last step."""
        if self._world is None:
            return []
        found = [self._world.members.get(self.volume.props.ids[i]) for i in range(self.volume.props.count)]
        return [prop for prop in found if prop is not None]

    @property
    def crossings(self):
        """("enter" or "exit", prop) for each prop that crossed it in the last step."""
        if self._world is None:
            return []
        ids = [self.volume.prop_crossings.ids[i] for i in range(self.volume.prop_crossings.count)]
        found = [("enter", self._world.members.get(id)) if id >= 0 else ("exit", self._world.members.get(~id))
                 for id in ids]
        return [crossing for crossing in found if crossing[1] is not None]

    cdef bytes state(self):
        cdef TriggerState state = TriggerState(self.shape.pose, self.volume.swept_from, self.shape.moved)
        cdef const IdList* props = &self.volume.props
        return (<char*>&state)[:sizeof(state)] + (<char*>props.ids)[:props.count * sizeof(int32_t)]

    cdef bint is_valid_state(self, bytes state) except -1:
        """It makes room for the props, so that set_state cannot fail."""
        cdef TriggerState saved
        if not (unpack(state[:sizeof(saved)], &saved, sizeof(saved)) and is_sane_pose(&saved.pose)
                and is_sane_pose(&saved.swept_from) and len(state) % sizeof(int32_t) == 0):
            return False
        if not reserve(<void**>&self.volume.props.ids, &self.volume.props.capacity, len(state) // sizeof(int32_t),
                       sizeof(int32_t)):
            raise MemoryError
        return True

    cdef int set_state(self, bytes state) except -1:
        cdef TriggerState saved
        memcpy(&saved, <const char*>state, sizeof(saved))
        memcpy(self.volume.props.ids, <const char*>state + sizeof(saved), len(state) - sizeof(saved))
        self.volume.props.count, self.volume.prop_crossings.count = (len(state) - sizeof(saved)) // sizeof(int32_t), 0
        self.volume.swept_from, self.shape.moved = saved.swept_from, saved.moved != 0
        set_pose(self.shape, saved.pose)  # so that it wakes nothing
        return self.put(saved.pose)

    cdef object definition(self):
        return pack_mesh(&self.mesh), self.volume.reports_props, <int>self.volume.kind

    cdef int define(self, World world, object definition) except -1:
        unpack_mesh(definition[0], &self.mesh)
        self.volume.kind = <VolumeKind><int>definition[2]
        return self.enter(world, origin_pose(), 0, definition[1])

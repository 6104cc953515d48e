# The Python faces of shapes. A collider owns its shapes' memory, and its world keeps it alive until it is removed.

from fpsgl.core.common cimport (MAX_ARRAY_ITEMS, Pose, Quat, Vec3, as_tuple, int32_t, memset, pose_between, quat,
                                uint32_t, vec3)
from fpsgl.core.geometry cimport Leaf, Mesh, free_mesh
from fpsgl.core.space cimport (NO_SHAPE, STATIC, Shape, ShapeType, Space, add_shape, reserve_shapes, reset_proxy,
                               same_pose, set_pose)
from fpsgl.core.props cimport wake_around
# Uses arguments, saving, triangle_mesh, world

import copyreg


cdef class Collider:
    """Anything in a world. `name` and `data` are the user's."""
    cdef public object name
    cdef public object data
    cdef World _world
    cdef Shape* shape  # the first of shape_count; NULL until it joins a world
    cdef int32_t shape_count
    cdef Mesh mesh
    cdef TriangleMesh shared  # the owner of the mesh's memory, for an instance
    cdef bint is_instance  # the garbage collector may clear `shared` before this is freed
    cdef Pose drawn_pose  # see changed_since_drawn
    cdef bint drawn_enabled
    cdef object _fingerprint
    cdef object __weakref__

    def __init__(self):
        raise TypeError(f"a {type(self).__name__} is made by a World's add_ methods")

    def __dealloc__(self):
        if not self.is_instance:
            free_mesh(&self.mesh)

    def __repr__(self):
        return f"<{type(self).__name__} {self.name!r}>" if self.name else f"<{type(self).__name__} {self.id}>"

    cdef Shape* nth_shape(self, int32_t index) noexcept:
        return self.shape

    cdef void share(self, TriangleMesh shared) noexcept:
        self.mesh, self.shared, self.is_instance, self._fingerprint = shared.mesh, shared, True, shared.checksum

    cdef int join(self, World world, Shape* shape, ShapeType kind, uint32_t layer, int32_t count=1) except -1:
        """The last step of making a collider. Its shapes have their poses and sizes already."""
        cdef int32_t i
        cdef Shape* member
        world.check_writable()
        if not reserve_shapes(&world.space, kind, count) or world.space.next_id == MAX_ARRAY_ITEMS:
            raise MemoryError
        world.members[world.space.next_id] = self
        self._world, self.shape, self.shape_count = world, shape, count
        shape.id, shape.kind, shape.layer, shape.enabled = world.space.next_id, kind, layer, True
        world.space.next_id += count == 0  # an empty crowd still needs an id
        for i in range(count):
            member = self.nth_shape(i)
            member.kind, member.layer, member.enabled, member.owner = kind, layer, True, <void*>self
            member.mesh = &self.mesh if self.mesh.leaves != NULL else NULL
            add_shape(&world.space, member)
        wake_around(&world.space, shape)
        return 0

    cdef inline Space* writable_space(self) except NULL:
        """Call it after reading arguments, which can run any Python code."""
        if self._world is None:
            self.raise_not_in_world()
        self._world.check_writable()
        return &self._world.space

    cdef int raise_not_in_world(self) except -1:
        raise ValueError(f"this {type(self).__name__} is not in a world")

    cdef int set_filter(self, uint32_t layer, bint enabled) except -1:
        cdef Space* space = self.writable_space()
        cdef int32_t i
        cdef Shape* shape
        if (layer, enabled) == (self.shape.layer, self.shape.enabled):
            return 0
        self.shape.layer, self.shape.enabled = layer, enabled
        for i in range(self.shape_count):
            shape = self.nth_shape(i)
            shape.layer, shape.enabled = layer, enabled
            reset_proxy(space, shape)
        wake_around(space, self.shape)
        self.appear_or_vanish()
        return 0

    cdef int take_mesh(self, Mesh* mesh) except -1:
        """Swaps it for its own, and frees whichever is left over. To snapshots it stays the same thing."""
        cdef Space* space
        try:
            self.fingerprint()
            space = self.writable_space()
            wake_around(space, self.shape)
            self.mesh, mesh[0] = mesh[0], self.mesh
            if self.is_instance:
                memset(mesh, 0, sizeof(Mesh))
                self.shared, self.is_instance = None, False
            reset_proxy(space, self.shape)
            wake_around(space, self.shape)
        finally:
            free_mesh(mesh)
        return 0

    cdef void appear_or_vanish(self) noexcept:
        """Its layer or `enabled` has changed."""

    @property
    def id(self):
        return self.shape.id if self.shape else NO_SHAPE

    @property
    def world(self):
        return self._world

    @property
    def layer(self):
        return self.shape.layer if self.shape else 0

    @layer.setter
    def layer(self, layer):
        self.set_filter(read_bits(layer, "layer"), self.enabled)

    @property
    def enabled(self):
        return self.shape != NULL and self.shape.enabled

    @enabled.setter
    def enabled(self, bint enabled):
        self.set_filter(self.layer, enabled)

    # Snapshots hold what can change, and pickles add what cannot.

    cdef bytes state(self):
        return b""

    cdef bint is_valid_state(self, bytes state) except -1:
        return len(state) == 0

    cdef int set_state(self, bytes state) except -1:
        return 0

    cdef uint32_t fingerprint(self) except? 0:
        """Tells a different thing that happens to have the same id."""
        if self._fingerprint is None:
            self._fingerprint = zlib.crc32((<char*>self.mesh.leaves)[:self.mesh.leaf_count * sizeof(Leaf)]
                                           if self.mesh.leaves else b"", self.shape_count)
        return self._fingerprint

    cdef object definition(self):
        return pack_mesh(&self.mesh)

    cdef int define(self, World world, object definition) except -1:
        """Joins `world` as `definition` describes; its state follows."""
        raise NotImplementedError

    def __reduce__(self):
        return copyreg.__newobj__, (type(self),), (self._world, self.name, self.data)

    def __setstate__(self, state):
        _, self.name, self.data = state  # its world, unpickled with it, fills in the rest


cdef inline Pose origin_pose() noexcept nogil:
    return Pose(vec3(0, 0, 0), quat(0, 0, 0, 1))


cdef inline tuple quat_tuple(Quat q):
    return (q.x, q.y, q.z, q.w)


def changed_since_drawn(dict colliders):
    """Those keys that are on the move, or were moved or switched since this last returned them."""
    cdef list changed = []
    cdef Collider collider
    cdef const Shape* shape
    for collider in colliders:
        shape = NULL if collider is None or collider._world is None else collider.shape
        if shape == NULL:
            continue
        if not same_pose(&shape.previous, &shape.pose):
            memset(&collider.drawn_pose, 0, sizeof(Pose))  # as at first: no pose has a rotation of zero
        elif same_pose(&collider.drawn_pose, &shape.pose) and collider.drawn_enabled == shape.enabled:
            continue
        else:
            collider.drawn_pose, collider.drawn_enabled = shape.pose, shape.enabled
        changed.append(collider)
    return changed


cdef tuple blended_pose(const Shape* shape, object alpha):
    cdef Pose pose = pose_between(&shape.previous, &shape.pose, read_number(alpha, "alpha", 0, 1))
    return as_tuple(pose.position), quat_tuple(pose.rotation)


@cython.final
cdef class StaticMesh(Collider):
    """Triangles that never move, solid from both sides."""
    cdef Shape fixed

    cdef int enter(self, World world, Vec3 origin, uint32_t layer) except -1:
        set_pose(&self.fixed, Pose(origin, quat(0, 0, 0, 1)))
        self.fixed.aligned = True
        return self.join(world, &self.fixed, STATIC, layer)

    cdef int enter_as_instance(self, World world, TriangleMesh shared, Pose pose, double scale,
                               uint32_t layer) except -1:
        self.share(shared)
        self._fingerprint = zlib.crc32(repr((pose, scale)).encode(), shared.checksum)
        set_pose(&self.fixed, pose)
        self.fixed.scale = scale
        return self.join(world, &self.fixed, STATIC, layer)

    cdef object definition(self):
        if self.is_instance:
            return self.shared, self.fixed.pose, self.fixed.scale
        return pack_mesh(&self.mesh), self.fixed.pose.position

    cdef int define(self, World world, object definition) except -1:
        if isinstance(definition[0], TriangleMesh):
            return self.enter_as_instance(world, definition[0], definition[1], definition[2], 0)
        unpack_mesh(definition[0], &self.mesh)
        return self.enter(world, definition[1], 0)

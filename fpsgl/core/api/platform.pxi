# The Python face of a moving mesh.

from fpsgl.core.common cimport Pose, Quat, Vec3, as_tuple, memset, uint32_t, vec3
from fpsgl.core.geometry cimport Mesh
from fpsgl.core.space cimport MAX_COORDINATE, PLATFORM, Shape, Space, reset_proxy, set_pose
from fpsgl.core.mover cimport KinematicBody
from fpsgl.core.props cimport wake_around
# Uses arguments, collider, saving, triangle_mesh, world

ctypedef struct PlatformState:
    Pose pose
    Pose previous
    Pose target
    Vec3 velocity
    Vec3 angular_velocity


@cython.final
cdef class Platform(Collider):
    """A mesh that is moved from outside. It carries what stands on it and pushes what is in its way."""
    cdef KinematicBody slab
    cdef Quat rest  # its rotation when none is given

    cdef int enter(self, World world, uint32_t layer, Pose pose) except -1:
        self.slab.target, self.rest = pose, pose.rotation
        set_pose(&self.slab.shape, self.slab.target)
        return self.join(world, &self.slab.shape, PLATFORM, layer)

    cdef int read_target(self, object position, object rotation, Pose* pose) except -1:
        pose.rotation = self.rest
        read_vector(position, "position", MAX_COORDINATE, &pose.position)
        return 0 if rotation is None else read_rotation(rotation, &pose.rotation)

    def move_to(self, position, rotation=None):
        """The pose to reach in the next World.step: v' = R v + position."""
        cdef Pose pose
        self.read_target(position, rotation, &pose)
        self.writable_space()
        self.slab.target = pose

    def teleport(self, position, rotation=None):
        """Be there at once, carrying and pushing nothing."""
        cdef Pose pose
        self.read_target(position, rotation, &pose)
        cdef Space* space = self.writable_space()
        wake_around(space, self.shape)
        self.put(PlatformState(pose, pose, pose, vec3(0, 0, 0), vec3(0, 0, 0)))
        wake_around(space, self.shape)

    def set_mesh(self, vertices, triangles):
        """For `Level`, whose snapshots hold the shape. Characters that the new one overlaps step out of it."""
        cdef Mesh mesh
        memset(&mesh, 0, sizeof(Mesh))
        read_mesh(vertices, triangles, &mesh)
        self.take_mesh(&mesh)

    cdef int put(self, PlatformState state) except -1:
        cdef Space* space = self.writable_space()
        cdef Shape* shape = self.shape
        set_pose(shape, state.pose)
        shape.previous, shape.velocity, shape.angular_velocity = state.previous, state.velocity, state.angular_velocity
        shape.moved, self.slab.target = False, state.target
        reset_proxy(space, shape)
        return 0

    @property
    def position(self):
        return as_tuple(self.slab.shape.pose.position)

    @property
    def rotation(self):
        return quat_tuple(self.slab.shape.pose.rotation)

    def pose(self, alpha=1.0):
        """Position and rotation blended over the last step, for drawing."""
        return blended_pose(&self.slab.shape, alpha)

    cdef bytes state(self):
        cdef const Shape* shape = self.shape
        cdef PlatformState state = PlatformState(shape.pose, shape.previous, self.slab.target, shape.velocity,
                                                 shape.angular_velocity)
        return (<char*>&state)[:sizeof(state)]

    cdef bint is_valid_state(self, bytes state) except -1:
        cdef PlatformState saved
        return (unpack(state, &saved, sizeof(saved)) and are_sane(<double*>&saved, sizeof(saved) // sizeof(double))
                and is_sane_pose(&saved.pose) and is_sane_pose(&saved.previous) and is_sane_pose(&saved.target))

    cdef int set_state(self, bytes state) except -1:
        cdef PlatformState saved
        unpack(state, &saved, sizeof(saved))
        return self.put(saved)

    cdef object definition(self):
        return self.shared if self.is_instance else pack_mesh(&self.mesh), self.rest

    cdef int define(self, World world, object definition) except -1:
        if isinstance(definition[0], TriangleMesh):
            self.share(definition[0])
        else:
            unpack_mesh(definition[0], &self.mesh)
        return self.enter(world, 0, Pose(vec3(0, 0, 0), definition[1]))

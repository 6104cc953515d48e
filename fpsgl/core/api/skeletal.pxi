# The Python face of skeletal animation: a scene's hierarchy, tracks of poses, and the poser that blends them into it.

from fpsgl.core.common cimport (Quat, Vec3, as_tuple, clamp, int64_t, memcpy, memset, quat_about, quat_product, uint8_t,
                                vec3)
from fpsgl.core.mover cimport place
from fpsgl.core.skeletal cimport (Affine, BonePose, Keyframes, MOVES_POSITION, MOVES_ROTATION, NodeColumns, PoseLayer,
                                  ROOT_ROW, affine_point, affine_product, any_stale, blend_layer, load_affine,
                                  shift_bone, solve_two_bones, store_affine, turn_bone, update_hierarchy, world_affine,
                                  write_bone)
# Uses arguments

cdef const double MAX_POSE_NUMBER = 1e300


@cython.final
cdef class Hierarchy:
    """Works in place on the columns of a scene's `NodeTable`."""
    cdef NodeColumns nodes
    cdef list columns  # kept alive

    def __reduce__(self):
        return Hierarchy, ()  # its table binds it again

    def bind(self, const int64_t[::1] ids, const Py_ssize_t[::1] parents, uint8_t[::1] stale, int64_t[::1] revisions,
             double[:, ::1] positions, double[:, ::1] rotations, double[:, ::1] scales, double[:, :, ::1] local,
             double[:, :, ::1] world, const double[:, ::1] display, double[:, ::1] world_display):
        columns = [ids, parents, stale, revisions, positions, rotations, scales, local, world, display, world_display]
        count, width = len(ids), display.shape[1]
        shapes = [(count, *row) for row in ((), (), (), (), (3,), (4,), (3,), (4, 4), (4, 4), (width,), (width,))]
        if not (count and width and [np.shape(column) for column in columns] == shapes):
            raise ValueError("these are not the columns of a node table")
        cdef uint8_t[::1] seen = np.empty(count, np.uint8)
        cdef Py_ssize_t[::1] pending = np.empty(count, np.intp)
        self.columns = [*columns, seen, pending]
        self.nodes = NodeColumns(count, &ids[0], &parents[0], &stale[0], &revisions[0], <Vec3*>&positions[0, 0],
                                 <Quat*>&rotations[0, 0], <Vec3*>&scales[0, 0], &local[0, 0, 0], &world[0, 0, 0],
                                 &display[0, 0], &world_display[0, 0], width, &seen[0], &pending[0])

    def update(self, int64_t revision):
        if not (self.nodes.count and any_stale(&self.nodes)):
            return False
        update_hierarchy(&self.nodes, revision)
        return True

    def joint_matrices(self, const Py_ssize_t[::1] rows not None, const double[:, :, :] inverse_bind not None):
        if not (inverse_bind.shape[0] == rows.shape[0] and inverse_bind.shape[1] == inverse_bind.shape[2] == 4):
            raise ValueError("inverse_bind must have a 4 x 4 matrix for each joint")
        result = np.empty((rows.shape[0], 4, 4))
        cdef double[:, :, ::1] matrices = result
        cdef Affine bind, world
        cdef Py_ssize_t joint, i
        for joint in range(rows.shape[0]):
            if not 0 <= rows[joint] < self.nodes.count:
                raise ValueError(f"joint {joint} is not in the scene")
            for i in range(16):
                matrices[joint, i >> 2, i & 3] = inverse_bind[joint, i >> 2, i & 3]
            bind, world = load_affine(&matrices[joint, 0, 0]), load_affine(self.nodes.world + 16 * rows[joint])
            world = affine_product(&bind, &world)
            store_affine(&world, &matrices[joint, 0, 0])
        return result


@cython.final
cdef class Track:
    cdef Keyframes keys
    cdef Py_ssize_t last_bone
    cdef tuple arrays

    def __cinit__(self, times, poses, bones):
        times, poses = np.array(times, np.float64), np.array(poses, np.float64, order="C")
        bones = np.array(bones, np.intp)
        if not (times.ndim == bones.ndim == 1 and len(times) and poses.shape == (len(times), len(bones), 10)):
            raise ValueError("poses must have the shape [times, bones, 10], with one time or more")
        if not (np.isfinite(times).all() and np.isfinite(poses).all() and (bones >= 0).all()):
            raise ValueError("a track's numbers must be finite, and its bones not negative")
        cdef const double[::1] key_times = times
        cdef const double[::1] numbers = poses.reshape(-1)
        cdef const Py_ssize_t[::1] places = bones
        self.arrays, self.last_bone = (times, poses, bones), bones.max(initial=-1)
        self.keys = Keyframes(len(times), len(bones), &key_times[0], NULL, NULL)
        if len(bones):
            self.keys.poses, self.keys.bones = <const BonePose*>&numbers[0], &places[0]

    def __reduce__(self):
        return Track, self.arrays


@cython.final
cdef class Poser:
    """One copy's skeleton in a scene. A bone whose node has been removed is passed over."""
    cdef Hierarchy hierarchy
    cdef Py_ssize_t count
    cdef const Py_ssize_t[::1] rows
    cdef const int64_t[::1] ids
    cdef const double[:, ::1] rest
    cdef double[:, ::1] blended
    cdef uint8_t[::1] moved, moved_before

    def __cinit__(self, Hierarchy hierarchy not None, rows, ids, rest):
        self.hierarchy, self.rows, self.ids = hierarchy, np.array(rows, np.intp), np.array(ids, np.int64)
        self.count = len(self.rows)
        if not self.count or len(self.ids) != self.count:
            raise ValueError("a skeleton needs one bone or more, each with a row and an id")
        self.rest = read_rows(rest, "rest", MAX_POSE_NUMBER, 10, self.count)
        self.blended = np.empty((self.count, 10))
        self.moved, self.moved_before = np.zeros(self.count, np.uint8), np.zeros(self.count, np.uint8)

    def __reduce__(self):
        return Poser, (self.hierarchy, np.asarray(self.rows), np.asarray(self.ids), np.asarray(self.rest))

    cdef inline Py_ssize_t live_row(self, Py_ssize_t bone) noexcept:
        """The root's row stands for a bone that is gone."""
        cdef Py_ssize_t row = self.rows[bone]
        cdef const NodeColumns* nodes = &self.hierarchy.nodes
        return row if 0 < row < nodes.count and nodes.ids[row] == self.ids[bone] else ROOT_ROW

    cdef Py_ssize_t row_of(self, Py_ssize_t bone) except -1:
        if not 0 <= bone < self.count or self.live_row(bone) == ROOT_ROW:
            raise ValueError(f"bone {bone} is not in the scene")
        return self.rows[bone]

    cdef int read_layer(self, tuple given, PoseLayer* layer) except -1:
        track, time, weight, mask, additive = given
        if not isinstance(track, Track) or (<Track>track).last_bone >= self.count:
            raise ValueError("a layer must begin with a Track of this skeleton")
        if mask is not None and (type(mask) is not bytes or len(<bytes>mask) != self.count):
            raise ValueError("a mask must have a byte for each bone")
        layer.keys, layer.mask, layer.additive = &(<Track>track).keys, NULL, additive
        layer.time = read_number(time, "time", -MAX_POSE_NUMBER, MAX_POSE_NUMBER)
        layer.weight = clamp(read_number(weight, "weight", -1, 2), 0, 1)
        if mask is not None:
            layer.mask = <bytes>mask
        return 0

    cpdef pose(self, list layers):
        cdef BonePose* pose = <BonePose*>&self.blended[0, 0]
        cdef PoseLayer layer
        cdef Py_ssize_t bone, row
        memcpy(pose, &self.rest[0, 0], self.count * sizeof(BonePose))
        memset(&self.moved[0], 0, self.count)
        for given in layers:
            self.read_layer(given, &layer)
            blend_layer(&layer, pose, &self.moved[0])
        for bone in range(self.count):
            row = self.live_row(bone)
            # What no layer moves any more goes back to rest once, and is then the program's to set.
            if row != ROOT_ROW and self.moved[bone] | self.moved_before[bone]:
                write_bone(&self.hierarchy.nodes, row, pose + bone, self.moved[bone] | self.moved_before[bone])
            self.moved_before[bone] = self.moved[bone]

    cpdef place(self, Py_ssize_t bone, position, yaw, pitch, roll):
        cdef BonePose pose
        read_vector(position, "position", MAX_POSE_NUMBER, &pose.position)
        pose.rotation = quat_about(vec3(0, 1, 0), read_degrees(yaw))
        pose.rotation = quat_product(pose.rotation, quat_about(vec3(1, 0, 0), read_degrees(pitch)))
        pose.rotation = quat_product(pose.rotation, quat_about(vec3(0, 0, 1), read_degrees(roll)))
        write_bone(&self.hierarchy.nodes, self.row_of(bone), &pose, MOVES_POSITION | MOVES_ROTATION)

    def point(self, Py_ssize_t bone, local=(0.0, 0.0, 0.0)):
        cdef Vec3 offset = read_offset(local)
        cdef Affine world = world_affine(&self.hierarchy.nodes, self.row_of(bone))
        return as_tuple(affine_point(&world, offset))

    def shift(self, Py_ssize_t bone, offset):
        cdef Vec3 move = read_offset(offset)
        shift_bone(&self.hierarchy.nodes, self.row_of(bone), move)

    def turn(self, Py_ssize_t bone, axis, degrees):
        cdef Vec3 about = read_offset(axis)
        cdef double angle = read_degrees(degrees)
        turn_bone(&self.hierarchy.nodes, self.row_of(bone), about, angle)

    def reach(self, Py_ssize_t upper, Py_ssize_t lower, Py_ssize_t end, target, pole):
        cdef Vec3 goal = read_offset(target), bend = read_offset(pole)
        solve_two_bones(&self.hierarchy.nodes, self.row_of(upper), self.row_of(lower), self.row_of(end), goal, bend)


cdef inline double read_degrees(object value) except? -1:
    return read_number(value, "an angle", -MAX_POSE_NUMBER, MAX_POSE_NUMBER)


cdef inline Vec3 read_offset(object value) except *:
    cdef Vec3 vector
    read_vector(value, "a point", MAX_POSE_NUMBER, &vector)
    return vector


def pose_skeletons(list jobs not None):
    for poser, layers, bone, position, yaw, pitch, roll in jobs:
        (<Poser?>poser).place(bone, position, yaw, pitch, roll)
        (<Poser>poser).pose(layers)

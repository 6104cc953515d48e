# A level's own animation: the value of a channel at one time, and the pose at the end of a chain of nodes.

from fpsgl.core.common cimport as_tuple, quat, vec3
from fpsgl.core.skeletal cimport BonePose, ChannelKeys, append_link, blend_values, sample_channel
# Uses baking


@cython.final
cdef class ChannelSampler:
    cdef ChannelKeys keys
    cdef tuple arguments
    cdef list held
    cdef double[::1] scratch

    def __cinit__(self, times, values, tangents, bint steps, bint is_rotation):
        times, values = np.array(times, np.float64), np.array(values, np.float64, order="C")
        tangents = None if tangents is None else np.array(tangents, np.float64, order="C")
        if not (times.ndim == 1 and values.ndim == 2 and 0 < len(times) == len(values)):
            raise ValueError("there must be one time or more, and a row of values for each")
        width = values.shape[1]
        if is_rotation and width != 4 or tangents is not None and tangents.shape != (len(times), 2, width):
            raise ValueError("a rotation has four numbers, and a key has two tangents of its own width")
        self.arguments, self.scratch = (times, values, tangents, steps, is_rotation), np.empty(2 * width + 1)
        self.held, self.keys = [], ChannelKeys(len(times), width, NULL, NULL, NULL, steps, is_rotation)
        self.keys.times = <const double*>array_data(self.held, times, np.float64, times.shape)
        self.keys.values = <const double*>array_data(self.held, values, np.float64, values.shape)
        if tangents is not None:
            self.keys.tangents = <const double*>array_data(self.held, tangents, np.float64, tangents.shape)

    def __reduce__(self):
        return ChannelSampler, self.arguments

    def at(self, double time):
        sample_channel(&self.keys, time, &self.scratch[0])
        return [self.scratch[i] for i in range(self.keys.width)]

    def between(self, double start, double end, double amount):
        cdef double* value = &self.scratch[0]
        sample_channel(&self.keys, start, value)
        sample_channel(&self.keys, end, value + self.keys.width)
        blend_values(&self.keys, value, value + self.keys.width, amount, value)
        return [value[i] for i in range(self.keys.width)]


def rigid_pose(line):
    cdef BonePose child, pose = BonePose(vec3(0, 0, 0), quat(0, 0, 0, 1), vec3(1, 1, 1))
    for position, rotation, scale in line:
        child.position.x, child.position.y, child.position.z = position
        child.rotation.x, child.rotation.y, child.rotation.z, child.rotation.w = rotation
        child.scale.x, child.scale.y, child.scale.z = scale
        append_link(&pose, &child)
    return as_tuple(pose.position), (pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w)

# Samples tracks of poses, and blends them in layers.

from fpsgl.core.common cimport (Quat, Vec3, along, clamp, copysign, quat, quat_dot, quat_inverse, quat_product, sqrt,
                                sub, uint8_t, vec3)
from fpsgl.core.skeletal.hierarchy cimport NodeColumns, ROW_NEW_AXES, ROW_TOUCHED

cdef enum:  # the bits of a bone mask
    MOVES_POSITION = 1
    MOVES_ROTATION = 2
    MOVES_SCALE = 4

ctypedef struct BonePose:
    Vec3 position
    Quat rotation
    Vec3 scale

ctypedef struct Keyframes:
    Py_ssize_t frame_count
    Py_ssize_t bone_count
    const double* times
    const BonePose* poses  # [frames, bones]
    const Py_ssize_t* bones  # each one's place in the skeleton

ctypedef struct PoseLayer:
    const Keyframes* keys
    double time
    double weight
    const uint8_t* mask  # for each bone of the skeleton; optional
    bint additive  # adds its difference from its first frame


cdef inline Vec3 vector_between(Vec3 start, Vec3 end, double amount) noexcept nogil:
    return along(start, sub(end, start), amount)


cdef inline Quat nlerp(Quat a, Quat b, double amount) noexcept nogil:
    """By the shorter way."""
    cdef double s = 1 - amount, t = copysign(amount, quat_dot(a, b))
    cdef Quat q = quat(s * a.x + t * b.x, s * a.y + t * b.y, s * a.z + t * b.z, s * a.w + t * b.w)
    cdef double squared = quat_dot(q, q)
    if not squared > 0:
        return quat(0, 0, 0, 1)
    s = 1 / sqrt(squared)
    return quat(s * q.x, s * q.y, s * q.z, s * q.w)


cdef inline double scale_ratio(double scale, double reference, double weight) noexcept nogil:
    return 1 + weight * (scale / reference - 1) if reference != 0 else 1


cdef inline Py_ssize_t frame_before(const double* times, Py_ssize_t count, double time) noexcept nogil:
    cdef Py_ssize_t low = 0, high = count, middle
    while high - low > 1:
        middle = (low + high) // 2
        if times[middle] <= time:
            low = middle
        else:
            high = middle
    return low


cdef inline BonePose added_pose(const BonePose* base, const BonePose* sample, const BonePose* reference,
                                double weight) noexcept nogil:
    cdef Quat turn = quat_product(quat_inverse(reference.rotation), sample.rotation)
    return BonePose(along(base.position, sub(sample.position, reference.position), weight),
                    quat_product(base.rotation, nlerp(quat(0, 0, 0, 1), turn, weight)),
                    vec3(base.scale.x * scale_ratio(sample.scale.x, reference.scale.x, weight),
                         base.scale.y * scale_ratio(sample.scale.y, reference.scale.y, weight),
                         base.scale.z * scale_ratio(sample.scale.z, reference.scale.z, weight)))


cdef inline void blend_layer(const PoseLayer* layer, BonePose* pose, uint8_t* moved) noexcept nogil:
    """Lays it over the pose, and adds to the mask `moved`."""
    cdef const Keyframes* keys = layer.keys
    cdef Py_ssize_t i, frame = frame_before(keys.times, keys.frame_count, layer.time)
    cdef Py_ssize_t following = min(frame + 1, keys.frame_count - 1)
    cdef double span = keys.times[following] - keys.times[frame], weight = layer.weight
    cdef double amount = clamp((layer.time - keys.times[frame]) / span, 0, 1) if span > 0 else 0
    cdef const BonePose* before = keys.poses + frame * keys.bone_count
    cdef const BonePose* after = keys.poses + following * keys.bone_count
    cdef BonePose* bone
    cdef BonePose sample
    cdef uint8_t bits
    for i in range(keys.bone_count):
        bits = layer.mask[keys.bones[i]] if layer.mask != NULL else MOVES_POSITION | MOVES_ROTATION | MOVES_SCALE
        if not bits:
            continue
        bone = pose + keys.bones[i]
        moved[keys.bones[i]] |= bits
        sample = BonePose(vector_between(before[i].position, after[i].position, amount),
                          nlerp(before[i].rotation, after[i].rotation, amount),
                          vector_between(before[i].scale, after[i].scale, amount))
        if layer.additive:
            sample = added_pose(bone, &sample, keys.poses + i, weight)
        elif weight < 1:
            sample = BonePose(vector_between(bone.position, sample.position, weight),
                              nlerp(bone.rotation, sample.rotation, weight),
                              vector_between(bone.scale, sample.scale, weight))
        if bits & MOVES_POSITION:
            bone.position = sample.position
        if bits & MOVES_ROTATION:
            bone.rotation = sample.rotation
        if bits & MOVES_SCALE:
            bone.scale = sample.scale


cdef inline void write_bone(NodeColumns* nodes, Py_ssize_t row, const BonePose* bone, uint8_t bits) noexcept nogil:
    if bits & MOVES_POSITION:
        nodes.positions[row] = bone.position
    if bits & MOVES_ROTATION:
        nodes.rotations[row] = bone.rotation
    if bits & MOVES_SCALE:
        nodes.scales[row] = bone.scale
    nodes.stale[row] |= ROW_TOUCHED if bits == MOVES_POSITION else ROW_NEW_AXES

# A humanoid's legs, and how a pose's feet and pelvis are moved to where foot IK wants them.

from fpsgl.core.common cimport Vec3, add, atan2_degrees, fabs, flattened, length, sin_cos_degrees, sqrt, sub, vec3
from fpsgl.core.skeletal.affine cimport Affine, affine_point
from fpsgl.core.skeletal.blending cimport vector_between
from fpsgl.core.skeletal.hierarchy cimport NodeColumns, world_affine
from fpsgl.core.skeletal.ik cimport shift_bone, solve_two_bones, turn_bone

cdef extern from *:
    # Of a leg's length.
    const double STRAIGHTEST_LEG "(0.985)"
    const double TIGHTEST_FOLD "(0.17)"
    const double NEGLIGIBLE_SHIFT "(1e-3)"

cdef enum:
    SOLE_POINTS = 6  # from the heel to the toe

ctypedef struct Leg:  # its bones are rows of a scene
    Py_ssize_t upper
    Py_ssize_t lower
    Py_ssize_t end
    Py_ssize_t sole_bones[SOLE_POINTS]
    Vec3 sole[SOLE_POINTS]  # each in its bone's axes
    bint is_detached  # `end` hangs from elsewhere,
    Vec3 tip  # and this is where the lower bone ends

ctypedef struct LegRig:
    Py_ssize_t hips
    Py_ssize_t spine
    Leg legs[2]
    double leg_length  # these two are in body heights
    double foot_length

ctypedef struct FootPlacement:  # what is done to one foot of the animated pose
    Vec3 shift
    double twist  # degrees about the body's axis
    Vec3 slope

ctypedef struct LegPose:
    double pelvis
    FootPlacement feet[2]


cdef inline Vec3 turned_about_y(Vec3 v, double degrees) noexcept nogil:
    cdef double sine, cosine
    sin_cos_degrees(degrees, &sine, &cosine)
    return vec3(v.x * cosine + v.z * sine, v.y, v.z * cosine - v.x * sine)


cdef inline Vec3 toes_towards(double yaw) noexcept nogil:
    return turned_about_y(vec3(0, 0, -1), yaw)


cdef inline Vec3 bone_point(const NodeColumns* nodes, Py_ssize_t row, Vec3 local) noexcept nogil:
    cdef Affine world = world_affine(nodes, row)
    return affine_point(&world, local)


cdef inline Vec3 moved_with_foot(Vec3 point, Vec3 axis, Vec3 shift, double twist) noexcept nogil:
    axis = flattened(axis)
    return add(add(axis, turned_about_y(sub(point, axis), twist)), shift)


cdef inline void tilt_foot(NodeColumns* nodes, Py_ssize_t row, Vec3 slope) noexcept nogil:
    turn_bone(nodes, row, vec3(-slope.z, 0, slope.x), atan2_degrees(length(slope), 1))


cdef inline double highest_pelvis(const NodeColumns* nodes, const Leg* leg, double leg_length, Vec3 position,
                                  const FootPlacement* foot) noexcept nogil:
    cdef Vec3 hip = world_affine(nodes, leg.upper).origin, ankle = world_affine(nodes, leg.end).origin
    cdef Vec3 span = sub(moved_with_foot(ankle, position, foot.shift, foot.twist), hip)
    cdef double reach = max(length(sub(hip, ankle)), STRAIGHTEST_LEG * leg_length), drop = ankle.y - hip.y
    # A leg that is flung out level cannot be helped by the pelvis.
    return span.y + sqrt(max(reach * reach - span.x * span.x - span.z * span.z, drop * drop / 2))


cdef inline LegPose leg_pose_between(LegPose pose, const LegPose* other, double amount) noexcept nogil:
    cdef int side
    pose.pelvis += amount * (other.pelvis - pose.pelvis)
    for side in range(2):
        pose.feet[side].shift = vector_between(pose.feet[side].shift, other.feet[side].shift, amount)
        pose.feet[side].slope = vector_between(pose.feet[side].slope, other.feet[side].slope, amount)
        pose.feet[side].twist += amount * (other.feet[side].twist - pose.feet[side].twist)
    return pose


cdef inline bint moves_legs(const LegPose* pose) noexcept nogil:
    cdef const double* numbers = <const double*>pose
    cdef size_t i
    for i in range(sizeof(LegPose) // sizeof(double)):
        if fabs(numbers[i]) >= NEGLIGIBLE_SHIFT:
            return True
    return False


cdef inline void pose_legs(NodeColumns* nodes, const LegRig* rig, const LegPose* pose, Vec3 position, double yaw,
                           double size, double hips_twist) noexcept nogil:
    """The hips turn by `hips_twist`, and the feet do not."""
    cdef double twist = hips_twist + (pose.feet[0].twist + pose.feet[1].twist) / 4
    cdef double span, nearest = TIGHTEST_FOLD * rig.leg_length * size
    cdef Vec3 hip, up = vec3(0, 1, 0)
    cdef Vec3 targets[2]
    cdef const FootPlacement* foot
    cdef const Leg* leg
    cdef int side
    for side in range(2):
        leg, foot = &rig.legs[side], &pose.feet[side]
        targets[side] = moved_with_foot(world_affine(nodes, leg.end).origin, position, foot.shift, foot.twist)
    shift_bone(nodes, rig.hips, vec3(0, pose.pelvis, 0))
    turn_bone(nodes, rig.hips, up, twist)
    turn_bone(nodes, rig.spine, up, hips_twist - twist)
    for side in range(2):
        leg, foot = &rig.legs[side], &pose.feet[side]
        if leg.is_detached:
            turn_bone(nodes, leg.end, up, foot.twist)
            shift_bone(nodes, leg.end, sub(bone_point(nodes, leg.lower, leg.tip), world_affine(nodes, leg.end).origin))
        else:
            turn_bone(nodes, leg.upper, up, foot.twist - twist)
        hip = world_affine(nodes, leg.upper).origin
        span = length(sub(targets[side], hip))
        if NEGLIGIBLE_SHIFT < span < nearest:  # or the knee would whip round the hip
            targets[side] = vector_between(hip, targets[side], nearest / span)
        solve_two_bones(nodes, leg.upper, leg.lower, leg.end, targets[side], toes_towards(yaw + foot.twist))
        tilt_foot(nodes, leg.end, foot.slope)

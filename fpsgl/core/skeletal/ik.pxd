# Inverse kinematics: edits to a posed skeleton, given in the world's axes.

from fpsgl.core.common cimport (INFINITY, Quat, Vec3, add, along, clamp, copysign, cross, dot, fabs, length, out_of,
                                quat, quat_about, quat_dot, quat_normalised, quat_product, rotated, scaled, sqrt, sub,
                                unit_or, vec3)
from fpsgl.core.skeletal.affine cimport Affine, axes_determinant, in_axes
from fpsgl.core.skeletal.hierarchy cimport NodeColumns, ROW_NEW_AXES, ROW_TOUCHED, parent_row, world_affine

cdef extern from *:
    const double STRAIGHTEST_LIMB "0.9995"  # of its length
    const double POLE_BIAS "0.02"  # of its length: a limb that is bent by less than this follows the pole


cdef inline Quat shortest_arc(Vec3 start, Vec3 end) noexcept nogil:
    """The identity if either is zero, or if they are opposite."""
    cdef Vec3 axis = cross(start, end)
    cdef Quat turn = quat(axis.x, axis.y, axis.z, length(start) * length(end) + dot(start, end))
    return quat_normalised(turn) if 1e-200 < quat_dot(turn, turn) < INFINITY else quat(0, 0, 0, 1)


cdef inline void shift_bone(NodeColumns* nodes, Py_ssize_t row, Vec3 offset) noexcept nogil:
    cdef Affine parent = world_affine(nodes, parent_row(nodes, row))
    nodes.positions[row] = add(nodes.positions[row], in_axes(&parent.axes, offset))
    nodes.stale[row] |= ROW_TOUCHED


cdef inline void turn_in_parent(NodeColumns* nodes, Py_ssize_t row, Quat turn) noexcept nogil:
    nodes.rotations[row] = quat_normalised(quat_product(turn, nodes.rotations[row]))
    nodes.stale[row] = ROW_NEW_AXES


cdef inline void turn_bone(NodeColumns* nodes, Py_ssize_t row, Vec3 axis, double degrees) noexcept nogil:
    cdef Affine parent = world_affine(nodes, parent_row(nodes, row))
    axis = in_axes(&parent.axes, axis)
    if 0 < length(axis) < INFINITY:  # in a mirror, it turns the other way
        turn_in_parent(nodes, row, quat_about(scaled(axis, copysign(1, axes_determinant(&parent.axes)) / length(axis)),
                                              degrees))


cdef inline void swing_bone(NodeColumns* nodes, Py_ssize_t row, Vec3 start, Vec3 end) noexcept nogil:
    """Turns it so that what pointed along `start` points along `end`."""
    cdef Affine parent = world_affine(nodes, parent_row(nodes, row))
    turn_in_parent(nodes, row, shortest_arc(in_axes(&parent.axes, start), in_axes(&parent.axes, end)))


cdef inline void solve_two_bones(NodeColumns* nodes, Py_ssize_t upper, Py_ssize_t lower, Py_ssize_t end, Vec3 target,
                                 Vec3 pole) noexcept nogil:
    """Bends a limb so that `end` comes as near as it can to `target`, and faces as it did.

    `end` need not be under `lower`: rigs that were made for IK hang their feet from the root.
    """
    cdef Affine shin = world_affine(nodes, lower), foot = world_affine(nodes, end), now
    cdef Vec3 hip = world_affine(nodes, upper).origin, thigh = sub(shin.origin, hip), limb = sub(foot.origin, hip)
    cdef Vec3 ankle = in_axes(&shin.axes, sub(foot.origin, shin.origin)), nothing = vec3(0, 0, 0)
    cdef double a = length(thigh), b = length(sub(foot.origin, shin.origin))
    cdef double span = clamp(length(sub(target, hip)), fabs(a - b), max(STRAIGHTEST_LIMB * (a + b), length(limb)))
    if not (a > 0 and b > 0 and span > 0 and a + b < INFINITY):
        return
    # The knee stays on the side to which it was bent, and the law of cosines says how far out.
    cdef Vec3 line = unit_or(limb, nothing), way = unit_or(sub(target, hip), line)
    cdef Vec3 side = along(thigh, pole, POLE_BIAS * (a + b))
    side = rotated(shortest_arc(line, way), unit_or(along(side, line, -dot(side, line)), nothing))
    cdef double down = (a * a - b * b + span * span) / (2 * span)
    target = along(hip, way, span)
    swing_bone(nodes, upper, thigh, along(scaled(way, down), side, sqrt(max(a * a - down * down, 0))))
    shin = world_affine(nodes, lower)
    swing_bone(nodes, lower, out_of(&shin.axes, ankle), sub(target, shin.origin))
    now = world_affine(nodes, end)
    shift_bone(nodes, end, sub(target, now.origin))
    swing_bone(nodes, end, now.axes.x, foot.axes.x)
    swing_bone(nodes, end, world_affine(nodes, end).axes.y, foot.axes.y)

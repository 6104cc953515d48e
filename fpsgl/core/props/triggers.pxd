# Props entering and leaving the triggers that ask for them.

from fpsgl.core.common cimport (Basis, Pose, Vec3, absolute, basis_of, box_grown, cross, dot, fabs, highest, int32_t,
                                into, length, out_of, pose_between, quat_inverse, quat_product, reserve, sub, to_local,
                                vec3)
from fpsgl.core.geometry cimport GRAZING, TreeWalk, next_item, start_walk
from fpsgl.core.space cimport PROP, Shape, ShapeList, Space, TRIGGER, find_shape, shape_bounds, swept_bounds
from fpsgl.core.mover cimport IdList, TriggerVolume, carried, index_in, remember_id
from fpsgl.core.props.rigid_body cimport RigidBody

cdef enum:
    MAX_OVERLAP_SAMPLES = 1024  # along one prop's way through one step


cdef inline bint is_separating_axis(Vec3 axis, Vec3 half, const Basis* other, Vec3 other_half,
                                    Vec3 offset) noexcept nogil:
    return fabs(dot(axis, offset)) > dot(half, absolute(axis)) + dot(other_half, absolute(into(other, axis))) + GRAZING


cdef inline bint prop_overlaps(const Shape* trigger, const Shape* prop, double alpha) noexcept nogil:
    """Part way through the step, in the trigger's frame. Boxes take the separating axis test."""
    cdef Pose volume = pose_between(&trigger.previous, &trigger.pose, alpha if trigger.moved else 1)
    cdef Pose pose = pose_between(&prop.previous, &prop.pose, alpha if prop.moved else 1)
    cdef Vec3 half = trigger.mesh.bounds.high, offset = to_local(&volume, pose.position), own, other
    if prop.mesh == NULL:
        return length(highest(sub(absolute(offset), half), vec3(0, 0, 0))) <= prop.radius
    cdef Basis basis = basis_of(quat_product(quat_inverse(volume.rotation), pose.rotation))
    cdef int i, j
    for i in range(4):
        for j in range(4 if i < 3 else 3):  # the trigger's axes, the prop's, and each pair's cross product
            own, other = vec3(i == 0, i == 1, i == 2), out_of(&basis, vec3(j == 0, j == 1, j == 2))
            if is_separating_axis(own if j == 3 else other if i == 3 else cross(own, other), half, &basis,
                                  prop.mesh.bounds.high, offset):
                return False
    return True


cdef inline bint prop_passed_through(const Shape* trigger, const Shape* prop) noexcept nogil:
    """It is outside at both ends of the step. Samples are closer than the two are thick together."""
    cdef Vec3 start = prop.previous.position if prop.moved else prop.pose.position
    if trigger.moved:
        start = carried(&trigger.previous, &trigger.pose, start)
    cdef Vec3 half = trigger.mesh.bounds.high
    cdef Vec3 own = prop.mesh.bounds.high if prop.mesh else vec3(prop.radius, prop.radius, prop.radius)
    cdef double spacing = min(half.x, half.y, half.z) + min(own.x, own.y, own.z)
    cdef int i, samples = <int>min(length(sub(prop.pose.position, start)) / spacing, <double>MAX_OVERLAP_SAMPLES)
    for i in range(samples):
        if prop_overlaps(trigger, prop, (i + 1.0) / (samples + 1)):
            return not prop_overlaps(trigger, prop, 0)
    return False


cdef inline void append_id(IdList* listed, int32_t id) noexcept nogil:
    if reserve(<void**>&listed.ids, &listed.capacity, listed.count + 1, sizeof(int32_t)):
        listed.ids[listed.count] = id
        listed.count += 1


cdef inline void cross_with_props(const Space* space, TriggerVolume* volume, double furthest) noexcept nogil:
    cdef const Shape* trigger = &volume.shape
    cdef const Shape* prop
    cdef IdList* entered = &volume.prop_crossings
    cdef TreeWalk walk
    cdef int32_t i, kept = 0
    entered.count = 0
    start_walk(&walk, &space.trees[<int>PROP],
               box_grown(swept_bounds(trigger) if trigger.moved else shape_bounds(trigger), furthest))
    while trigger.enabled and (prop := <const Shape*>next_item(&walk)) != NULL:
        if (index_in(&volume.props, prop.id) < 0 and (<RigidBody*>prop).state.mask & trigger.layer
                and (prop_overlaps(trigger, prop, 1) or prop_passed_through(trigger, prop))):
            remember_id(entered, prop.id)
    for i in range(entered.count):
        remember_id(&volume.props, entered.ids[i])
    for i in range(volume.props.count):
        prop = find_shape(space, volume.props.ids[i])
        if prop == NULL or prop.kind != PROP:
            continue
        if (trigger.enabled and prop.enabled and (<RigidBody*>prop).state.mask & trigger.layer
                and prop_overlaps(trigger, prop, 1)):
            volume.props.ids[kept] = prop.id
            kept += 1
        else:
            append_id(&volume.prop_crossings, ~prop.id)
    volume.props.count = kept


cdef inline void cross_triggers_with_props(Space* space) noexcept nogil:
    cdef const ShapeList* props = &space.members[<int>PROP]
    cdef TriggerVolume** volumes = <TriggerVolume**>space.members[<int>TRIGGER].items
    cdef double furthest = 0
    cdef int32_t i
    if space.prop_triggers == 0:
        return
    for i in range(props.count):
        if props.items[i].moved:
            furthest = max(furthest, length(sub(props.items[i].pose.position, props.items[i].previous.position)))
    for i in range(space.members[<int>TRIGGER].count):
        if volumes[i].reports_props:
            cross_with_props(space, volumes[i], furthest)

# Moving meshes, and how they and props carry and push characters. It all happens in the world's step, so nobody lags
# a tick and riders never meet each other half carried.

from fpsgl.core.common cimport (Box, Pose, Quat, Vec3, add, atan2_degrees, box_grown, box_of_capsule, box_swept,
                                box_union, boxes_overlap, dot, int32_t, length, pose_between, raised, rotation_vector,
                                scaled, sub, turn_between, vec3)
from fpsgl.core.geometry cimport TreeWalk, next_item, start_walk
from fpsgl.core.space cimport (CHARACTER, CHARACTERS, PLATFORM, PLATFORMS, STATICS, Shape, ShapeList, Space, TRIGGER,
                               find_shape, same_pose, set_pose, swept_bounds, update_proxy)
from fpsgl.core.mover.body cimport (CONTACT_DISTANCE, CharacterBody, Controller, JOSTLED, Mover, PLACED, SKIN, axis_of,
                                    lower_centre, start_mover, sync_shape, unsettle)
from fpsgl.core.mover.crushing cimport (MAX_PUSH_SUBSTEPS, PUSH_SUBSTEP, is_penetrated, reduce_penetrations,
                                        yield_to_platforms)
from fpsgl.core.mover.depenetration cimport NUDGE, collide_and_slide, depenetrate, make_way, set_crushed
from fpsgl.core.mover.move cimport SHORTEST_DT, catch_up_with_edits, keep_in_bounds
from fpsgl.core.mover.triggers cimport carried

cdef enum:
    MAX_PUSHERS = 32  # moving platforms at one character that are followed through the step; more jump to their ends

ctypedef struct KinematicBody:  # a platform
    Shape shape  # first, so that its Shape* is its KinematicBody*
    Pose target
    Box path  # all that it passed through in the last step


cdef inline void move_platforms(Space* space, double dt) noexcept nogil:
    cdef const ShapeList* platforms = &space.members[<int>PLATFORM]
    cdef Shape* shape
    cdef Vec3 turn
    cdef double rate = 1 / max(dt, SHORTEST_DT) if dt > 0 else 0
    cdef int32_t i
    for i in range(platforms.count):
        shape = platforms.items[i]
        shape.previous, shape.velocity, shape.angular_velocity = shape.pose, vec3(0, 0, 0), vec3(0, 0, 0)
        shape.moved = not same_pose(&shape.pose, &(<KinematicBody*>shape).target)
        if not shape.moved:
            continue
        set_pose(shape, (<KinematicBody*>shape).target)
        turn = rotation_vector(turn_between(shape.previous.rotation, shape.pose.rotation))
        shape.velocity, shape.angular_velocity = scaled(sub(shape.pose.position, shape.previous.position),
                                                        rate), scaled(turn, rate)
        (<KinematicBody*>shape).path = swept_bounds(shape)
        update_proxy(space, shape, (<KinematicBody*>shape).path)


cdef inline double travel_at(const Shape* shape, Vec3 point) noexcept nogil:
    """At least as far as the shape's material near a point went in the last step."""
    cdef double angle = length(rotation_vector(turn_between(shape.previous.rotation, shape.pose.rotation)))
    cdef double arm = min(length(sub(point, shape.pose.position)), length(sub(point, shape.previous.position)))
    cdef double shift = length(sub(shape.pose.position, shape.previous.position))
    return shift + angle * (arm + shift)


cdef inline void ride(Mover* mover, const Pose* start, const Pose* end) noexcept nogil:
    """Carries the lower centre, not the foot, so that the gap stays the same as the ground tilts."""
    cdef CharacterBody* body = mover.body
    cdef Vec3 centre = lower_centre(body)
    collide_and_slide(mover, sub(carried(start, end, centre), centre), STATICS)  # what moves pushes afterwards
    body.support.point = carried(start, end, body.support.point)


cdef inline void record_ride(CharacterBody* body, const Shape* ground, double dt) noexcept nogil:
    cdef Quat turn = turn_between(ground.previous.rotation, ground.pose.rotation)
    cdef Vec3 centre = lower_centre(body)
    body.carried_yaw += 2 * atan2_degrees(turn.y, turn.w)
    if dt > 0:
        body.carried_velocity = scaled(sub(centre, carried(&ground.pose, &ground.previous, centre)),
                                       1 / max(dt, SHORTEST_DT))


cdef inline int find_pushers(const Space* space, const CharacterBody* body, Box reach, Shape** pushers) noexcept nogil:
    """The moving platforms in reach with the lowest ids, in order."""
    cdef TreeWalk walk
    cdef Shape* shape
    cdef int count = 0, i
    start_walk(&walk, &space.trees[<int>PLATFORM], reach)
    while (shape := <Shape*>next_item(&walk)) != NULL:
        if shape.moved and shape.layer & body.mask and boxes_overlap(&(<KinematicBody*>shape).path, &reach):
            i = count
            while i and pushers[i - 1].id > shape.id:
                pushers[i] = pushers[i - 1]
                i -= 1
            pushers[i] = shape
            count = min(count + 1, <int>MAX_PUSHERS)
    return count


cdef inline void carry_and_push(Space* space, Controller* controller, double dt) noexcept nogil:
    cdef CharacterBody* body = &controller.body
    cdef Shape* pushers[MAX_PUSHERS + 1]
    cdef Shape* ground = (find_shape(space, body.base if body.has_base else body.support.shape)
                          if body.grounded or body.has_base else NULL)
    cdef Vec3 middle = raised(body.position, body.height / 2), start = body.position, before
    cdef Box reach = box_of_capsule(lower_centre(body), axis_of(body), body.radius + SKIN)
    cdef Pose ground_start, ground_end, earlier, later
    cdef Mover mover
    cdef double travel = 0
    cdef bint is_stuck = body.crushed and not is_penetrated(body)  # it was put where there is no room
    cdef int i, substep
    if ground != NULL and not (ground.moved and ground.enabled and ground.layer & body.mask and ground.kind != TRIGGER):
        ground = NULL
    if ground != NULL:
        ground_start, ground_end = ground.previous, ground.pose
        travel = travel_at(ground, middle)
    for i in range(body.penetrations.count):
        reach = box_union(reach, box_swept(reach, body.penetrations.vectors[i]))
    cdef int count = find_pushers(space, body, box_grown(reach, travel), pushers)
    if count == 0 and ground == NULL and body.penetrations.count == 0:
        return
    for i in range(count):
        travel = max(travel, travel_at(pushers[i], middle) + body.height * length(pushers[i].angular_velocity) * dt)
    cdef int substeps = 1 + <int>min(travel / (PUSH_SUBSTEP * body.radius), MAX_PUSH_SUBSTEPS - 1.0)
    start_mover(&mover, space, controller, NULL, NULL)
    earlier = ground_start
    for substep in range(1, substeps + 1):
        if substeps > 1:
            for i in range(count):
                set_pose(pushers[i], pose_between(&pushers[i].previous, &(<KinematicBody*>pushers[i]).target,
                                                  <double>substep / substeps))
        if ground != NULL:
            later = pose_between(&ground_start, &ground_end, <double>substep / substeps)
            ride(&mover, &earlier, &later)
            earlier = later
        before = body.position
        if is_stuck:
            depenetrate(&mover, PLATFORMS, STATICS, CONTACT_DISTANCE, NUDGE)
        else:
            yield_to_platforms(&mover, travel / substeps)
            reduce_penetrations(&mover)
        body.support.point = add(body.support.point, sub(body.position, before))
    set_crushed(&mover, is_stuck or is_penetrated(body))
    if ground != NULL:
        record_ride(body, ground, dt)
    keep_in_bounds(body)
    sync_shape(space, controller)
    if space.touchable & CHARACTERS and dot(sub(body.position, start), sub(body.position, start)) > 0:
        unsettle(body, JOSTLED)


cdef inline void carry_characters(Space* space, double dt) noexcept nogil:
    cdef const ShapeList* characters = &space.members[<int>CHARACTER]
    cdef Controller* controller
    cdef int32_t i
    for i in range(characters.count):
        controller = <Controller*>characters.items[i]
        catch_up_with_edits(space, controller)
        if controller.body.moved_since_step:
            controller.body.carried_yaw = 0
        controller.body.carried_velocity = controller.shape.velocity = vec3(0, 0, 0)
        controller.body.moved_since_step = controller.body.cornered = False
        if controller.shape.enabled and controller.body.placement != PLACED:
            carry_and_push(space, controller, dt)
    for i in range(characters.count):
        controller = <Controller*>characters.items[i]
        if controller.shape.enabled:
            make_way(space, controller)

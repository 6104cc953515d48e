# What Character and Crowd share: reading a capsule's settings, and saving its state.

from fpsgl.core.common cimport Vec3, int32_t, length, memcpy, memset, reserve
from fpsgl.core.space cimport MAX_COORDINATE, MAX_PENETRATIONS, Space, set_pose
from fpsgl.core.mover cimport (CharacterBody, Controller, MAX_FORCE, catch_up_with_edits, match_shape, place,
                               set_slope_limit, sync_shape)
# Uses arguments, collider, saving

cdef const double SMALLEST_RADIUS = 0.02  # twice the skin


cdef double read_radius(object radius) except -1:
    return read_number(radius, "radius", SMALLEST_RADIUS, MAX_CAPSULE_SIZE)


cdef double read_step_height(object step_height) except -1:
    return read_number(step_height, "step_height", 0, MAX_CAPSULE_SIZE)


cdef double read_slope_limit(object slope_limit) except -1:
    return read_number(slope_limit, "slope_limit", 0, 90)


cdef double read_push_force(object push_force) except -1:
    return read_number(push_force, "push_force", 0, MAX_FORCE)


cdef int read_body(CharacterBody* body, radius, height, step_height, slope_limit, mask, push_force) except -1:
    memset(body, 0, sizeof(CharacterBody))
    body.radius = read_radius(radius)
    body.height = read_capsule_height(height, body.radius)
    body.step_height, body.push_force = read_step_height(step_height), read_push_force(push_force)
    body.mask = read_bits(mask, "mask")
    set_slope_limit(body, read_slope_limit(slope_limit))
    return 0


cdef void init_controller(Controller* controller, const CharacterBody* body, Vec3 foot) noexcept:
    controller.body, controller.shape.penetrations = body[0], &controller.body.penetrations
    place(controller, foot)
    set_pose(&controller.shape, origin_pose())
    match_shape(controller)


cdef bint is_sane_body(const CharacterBody* body) noexcept:
    return (are_sane(<const double*>body, <const double*>&body.support.kind - <const double*>body)
            and are_sane(<const double*>body.penetrations.vectors, 3 * MAX_PENETRATIONS)
            and 0 <= body.penetrations.count <= MAX_PENETRATIONS and length(body.position) <= 4 * MAX_COORDINATE
            and length(body.trigger_position) <= 4 * MAX_COORDINATE and SMALLEST_RADIUS <= body.radius
            and 2 * body.radius <= body.height <= MAX_CAPSULE_SIZE and 0 <= body.step_height <= MAX_CAPSULE_SIZE
            and body.slope_cosine > UNIT_TOLERANCE and 0 < body.slope_sine <= 1
            and body.support.normal.y > UNIT_TOLERANCE and body.face_normal.y > UNIT_TOLERANCE)


cdef bytes save_controllers(const Space* space, Controller* controllers, int32_t count):
    """Each is its CharacterBody, then the number of triggers that it is inside and their ids."""
    cdef size_t size = 0
    cdef int32_t i
    for i in range(count):
        size += sizeof(CharacterBody) + sizeof(int32_t) * (1 + controllers[i].triggers.count)
    cdef bytearray data = bytearray(size)
    cdef char* at = data
    for i in range(count):
        catch_up_with_edits(space, &controllers[i])
        memcpy(at, &controllers[i].body, sizeof(CharacterBody))
        memcpy(at + sizeof(CharacterBody), &controllers[i].triggers.count, sizeof(int32_t))
        at += sizeof(CharacterBody) + sizeof(int32_t)
        if controllers[i].triggers.count:
            memcpy(at, controllers[i].triggers.ids, controllers[i].triggers.count * sizeof(int32_t))
            at += controllers[i].triggers.count * sizeof(int32_t)
    return bytes(data)


cdef bint load_controllers(Space* space, Controller* controllers, int32_t count, bytes data) except -1:
    """With no space, it only checks the data."""
    cdef const char* at = data
    cdef Py_ssize_t left = len(data)
    cdef CharacterBody body
    cdef Controller* controller
    cdef int32_t i, inside
    for i in range(count):
        left -= sizeof(CharacterBody) + sizeof(int32_t)
        if left < 0:
            return False
        memcpy(&body, at, sizeof(CharacterBody))
        memcpy(&inside, at + sizeof(CharacterBody), sizeof(int32_t))
        at += sizeof(CharacterBody) + sizeof(int32_t)
        left -= inside * <Py_ssize_t>sizeof(int32_t)
        if inside < 0 or left < 0 or not is_sane_body(&body):
            return False
        if space:
            controller = &controllers[i]
            if not reserve(<void**>&controller.triggers.ids, &controller.triggers.capacity, inside, sizeof(int32_t)):
                raise MemoryError
            if inside:
                memcpy(controller.triggers.ids, at, inside * sizeof(int32_t))
            controller.body, controller.triggers.count, controller.mesh_edits = body, inside, space.mesh_edits
            sync_shape(space, controller)
        at += inside * sizeof(int32_t)
    return left == 0

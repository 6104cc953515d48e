# What Character and Crowd share: reading a capsule's settings, and saving its state.

cdef const double SMALLEST_RADIUS = 0.02  # twice the skin
cdef const double MAX_FORCE = 1e12


cdef double read_radius(object radius) except -1:
    return read_number(radius, "radius", SMALLEST_RADIUS, MAX_CAPSULE_SIZE)


cdef double read_step_height(object step_height) except -1:
    return read_number(step_height, "step_height", 0, MAX_CAPSULE_SIZE)


cdef double read_slope_limit(object slope_limit) except -1:
    return read_number(slope_limit, "slope_limit", 0, 90)


cdef double read_push_force(object push_force) except -1:
    return read_number(push_force, "push_force", 0, MAX_FORCE)


cdef int read_body(Body* body, radius, height, step_height, slope_limit, mask, push_force) except -1:
    memset(body, 0, sizeof(Body))
    body.radius = read_radius(radius)
    body.height = read_capsule_height(height, body.radius)
    body.step_height, body.push_force = read_step_height(step_height), read_push_force(push_force)
    body.mask = read_bits(mask, "mask")
    set_slope_limit(body, read_slope_limit(slope_limit))
    return 0


cdef void start_walker(Walker* walker, const Body* body, Vec3 foot) noexcept:
    walker.body, walker.shape.penetrations = body[0], &walker.body.penetrations
    place(walker, foot)
    set_pose(&walker.shape, origin_pose())
    match_shape(walker)


cdef bint is_sane_body(const Body* body) noexcept:
    return (are_sane(<const double*>body, <const double*>&body.support.footing - <const double*>body)
            and are_sane(<const double*>body.penetrations.vectors, 3 * MAX_PENETRATIONS)
            and 0 <= body.penetrations.count <= MAX_PENETRATIONS
            and length(body.position) <= 4 * MAX_COORDINATE and length(body.trigger_position) <= 4 * MAX_COORDINATE
            and SMALLEST_RADIUS <= body.radius and 2 * body.radius <= body.height <= MAX_CAPSULE_SIZE
            and 0 <= body.step_height <= MAX_CAPSULE_SIZE
            and body.slope_cosine > UNIT_TOLERANCE and 0 < body.slope_sine <= 1
            and body.support.normal.y > UNIT_TOLERANCE and body.face_normal.y > UNIT_TOLERANCE)


cdef bytes save_walkers(const Space* space, Walker* walkers, int32_t count):
    """Each is its Body, then the number of triggers that it is inside and their ids."""
    cdef size_t size = 0
    cdef int32_t i
    for i in range(count):
        size += sizeof(Body) + sizeof(int32_t) * (1 + walkers[i].triggers.count)
    cdef bytearray data = bytearray(size)
    cdef char* at = data
    for i in range(count):
        catch_up_with_edits(space, &walkers[i])
        memcpy(at, &walkers[i].body, sizeof(Body))
        memcpy(at + sizeof(Body), &walkers[i].triggers.count, sizeof(int32_t))
        at += sizeof(Body) + sizeof(int32_t)
        if walkers[i].triggers.count:
            memcpy(at, walkers[i].triggers.ids, walkers[i].triggers.count * sizeof(int32_t))
            at += walkers[i].triggers.count * sizeof(int32_t)
    return bytes(data)


cdef bint load_walkers(Space* space, Walker* walkers, int32_t count, bytes data) except -1:
    """With no space, it only checks the data."""
    cdef const char* at = data
    cdef Py_ssize_t left = len(data)
    cdef Body body
    cdef Walker* walker
    cdef int32_t i, inside
    for i in range(count):
        left -= sizeof(Body) + sizeof(int32_t)
        if left < 0:
            return False
        memcpy(&body, at, sizeof(Body))
        memcpy(&inside, at + sizeof(Body), sizeof(int32_t))
        at += sizeof(Body) + sizeof(int32_t)
        left -= inside * <Py_ssize_t>sizeof(int32_t)
        if inside < 0 or left < 0 or not is_sane_body(&body):
            return False
        if space:
            walker = &walkers[i]
            if not reserve(<void**>&walker.triggers.ids, &walker.triggers.capacity, inside, sizeof(int32_t)):
                raise MemoryError
            if inside:
                memcpy(walker.triggers.ids, at, inside * sizeof(int32_t))
            walker.body, walker.triggers.count, walker.mesh_edits = body, inside, space.mesh_edits
            publish(space, walker)
        at += inside * sizeof(int32_t)
    return left == 0

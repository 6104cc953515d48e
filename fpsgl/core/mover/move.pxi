# A whole move. It reads the space and writes only its own walker, so that many can run at once.

cdef const double LONGEST_MOVE = 1e5  # metres; float64 finds a contact this far off to within the sweep's precision
cdef const double SHORTEST_DT = 1e-12  # keeps the achieved velocity finite

cdef enum:
    MAX_LANDINGS = 64  # in one move


cdef void move_walker(const Space* space, Walker* walker, Vec3 velocity, double dt, Journal* journal,
                      Tally* tally) noexcept nogil:
    cdef Mover mover
    cdef Body* body = &walker.body
    cdef double left = dt, speed_squared = dot(velocity, velocity)
    cdef int _landing, phase = enter_phase(tally, IN_SLIDE)
    start_mover(&mover, space, walker, journal, tally)
    body.flags = walker.push_count = 0
    body.stepped = 0
    if journal:
        clear_journal(journal)
    if body.carry_is_spent:
        body.carried_yaw = 0
    body.carry_is_spent = True
    catch_up_with_edits(space, walker)
    if body.placement != SETTLED or body.crushed or body.penetrations.count:
        leave_passed_platforms(body, velocity)
        settle(&mover)
    cdef Vec3 start = body.position
    cdef double height = body.height
    if body.squeezed and not body.penetrations.count:
        body.height = stooped_height(&mover)
    if speed_squared * dt * dt > LONGEST_MOVE * LONGEST_MOVE:
        left = LONGEST_MOVE / sqrt(speed_squared)
    if velocity.y > 0 and dt > 0:
        leave_ground(body)
    for _landing in range(MAX_LANDINGS):
        left = walk(&mover, flattened(velocity), left) if body.grounded else fly(&mover, velocity, left)
        if left <= 0:
            break
    body.height = height
    keep_in_bounds(body)
    cross_triggers(&mover)
    if dt > 0:
        body.velocity = scaled(sub(body.position, start), 1 / max(dt, SHORTEST_DT))
    if body.grounded:
        body.flags |= BELOW
    enter_phase(tally, phase)


cdef inline void catch_up_with_edits(const Space* space, Walker* walker) noexcept nogil:
    if walker.mesh_edits != space.mesh_edits:
        walker.mesh_edits = space.mesh_edits
        unsettle(&walker.body, DISTURBED)


cdef inline void keep_in_bounds(Body* body) noexcept nogil:
    """The edge of the world is a little outside every mesh, so stopping there is never inside one."""
    cdef double edge = 2 * MAX_COORDINATE
    body.position = lowest(highest(body.position, vec3(-edge, -edge, -edge)), vec3(edge, edge, edge))


cdef inline void finish_move(Space* space, Walker* walker, Vec3 velocity, double dt) noexcept nogil:
    """The part of a move that writes to the space."""
    cdef int i
    publish(space, walker)
    make_way(space, walker)
    for i in range(walker.push_count):
        push_prop(space, walker, &walker.pushes[i], velocity, dt)

# Flying: one sweep, and after a hit the vertical and horizontal parts in turn. Apart, neither can be turned into the
# other, so running at a cliff gains no height and pressing on a wall does not slow a fall.


cdef inline void descend(Mover* mover, double distance) noexcept nogil:
    cdef Support found
    cdef int phase = enter_phase(mover.scope.tally, IN_GROUND)
    if fall(mover, distance, &found) != NO_LANDING:
        land(mover.body, &found)
    enter_phase(mover.scope.tally, phase)


cdef void touch_down(Mover* mover) noexcept nogil:
    """A move that is nearly level does not feel the ground that it rests on, so this does."""
    cdef Body* body = mover.body
    cdef Vec3 above = body.position
    descend(mover, min(BAND / body.slope_cosine - BAND, SKIN) + BAND)
    if not body.grounded:
        body.position = above


cdef void skim(Mover* mover, Vec3 velocity, double dt) noexcept nogil:
    """A rising character has met ground that rises faster. It walks that, and stays in the air."""
    cdef Body* body = mover.body
    cdef double height = body.position.y, stepped = body.stepped
    dt = walk(mover, velocity, dt)
    leave_ground(body)
    body.stepped = stepped
    if body.position.y < height:
        rise(mover, height - body.position.y)
    move_across(mover, scaled(velocity, dt), GLIDING)
    leave_ground(body)


cdef double fly(Mover* mover, Vec3 velocity, double dt) noexcept nogil:
    """Returns the time left on landing."""
    cdef Body* body = mover.body
    cdef Vec3 motion = scaled(velocity, dt), level = flattened(velocity)
    cdef double distance = length(motion)
    cdef Contact hit
    hit.shape = NULL
    look_around(mover, motion, 0)
    if distance > 0:
        dt *= 1 - advance(mover, scaled(motion, 1 / distance), distance, &hit) / distance
    if hit.shape != NULL:
        cross_triggers(mover)
        if motion.y > 0:
            rise(mover, velocity.y * dt)
        elif is_walkable(body, hit.normal):
            land_on(mover, &hit)
            return dt
        distance = -velocity.y * dt
        dt *= move_across(mover, scaled(level, dt), GLIDING).left
        if motion.y > 0:
            if body.grounded:
                skim(mover, level, dt)
            return 0
        if body.grounded:
            return dt
        descend(mover, distance)
    if not body.grounded and -BAND < motion.y <= 0:
        touch_down(mover)
    return 0

# Flying: one sweep, and after a hit the vertical and horizontal parts in turn. Apart, neither can be turned into the
# other, so running at a cliff gains no height and pressing on a wall does not slow a fall.


cdef inline void land(Body* body, Support support) noexcept nogil:
    body.grounded, body.support = True, support
    body.face_normal = support.normal


cdef inline void descend(Mover* mover, double distance) noexcept nogil:
    cdef Support found
    cdef int phase = enter_phase(mover.scope.tally, IN_GROUND)
    if fall(mover, distance, &found) != NO_LANDING:
        land(mover.body, found)
    enter_phase(mover.scope.tally, phase)


cdef void skim(Mover* mover, Vec3 velocity, double dt) noexcept nogil:
    """A rising character has met ground that rises faster. It walks that, and stays in the air."""
    cdef Body* body = mover.body
    cdef double height = body.position.y, stepped = body.stepped
    descend(mover, 0)
    if body.grounded:
        dt = walk(mover, velocity, dt)
        leave_ground(body)
        body.stepped = stepped
        if body.position.y < height:
            rise(mover, height - body.position.y)
    move_across(mover, scaled(velocity, dt), GLIDING)


cdef double fly(Mover* mover, Vec3 velocity, double dt) noexcept nogil:
    """Returns the time left on landing."""
    cdef Body* body = mover.body
    cdef Vec3 motion = scaled(velocity, dt), level = flattened(velocity)
    cdef double distance = length(motion), left
    cdef Contact hit
    look_around(mover, motion, 0)
    if distance > 0:
        dt *= 1 - advance(mover, scaled(motion, 1 / distance), distance, &hit) / distance
        if hit.shape == NULL:
            if -BAND < motion.y <= 0:  # too level for the sweep to have felt the ground
                descend(mover, 0)
            return 0
        cross_triggers(mover)
        if motion.y > 0:
            rise(mover, velocity.y * dt)
            left = move_across(mover, scaled(level, dt), GLIDING).left
            if left > 0:
                skim(mover, level, left * dt)
            return 0
        if is_walkable(body, hit.normal):
            land(body, walkable_support(&hit))
            note_touch(mover, touch_of(&hit))
            return dt
    left = move_across(mover, scaled(level, dt), GLIDING).left
    descend(mover, -velocity.y * dt)
    return left * dt

# Flying: one sweep, and after a hit the vertical and horizontal parts in turn. Apart, neither can be turned into the
# other, so running at a cliff gains no height and pressing on a wall does not slow a fall.

from fpsgl.core.common cimport Vec3, flattened, length, scaled
from fpsgl.core.space cimport Contact, IN_GROUND, enter_phase
from fpsgl.core.mover.body cimport (BAND, CharacterBody, Mover, SKIN, Support, cache_surroundings, is_walkable,
                                    leave_ground, move_until_hit)
from fpsgl.core.mover.ground cimport walk
from fpsgl.core.mover.horizontal cimport GLIDING, slide_across
from fpsgl.core.mover.support cimport land, land_on
from fpsgl.core.mover.triggers cimport cross_triggers
from fpsgl.core.mover.vertical cimport NO_LANDING, fall, rise


cdef inline void descend(Mover* mover, double distance) noexcept nogil:
    cdef Support found
    cdef int phase = enter_phase(mover.filter.counters, IN_GROUND)
    if fall(mover, distance, &found) != NO_LANDING:
        land(mover.body, &found)
    enter_phase(mover.filter.counters, phase)


cdef inline void touch_down(Mover* mover) noexcept nogil:
    """A move that is nearly level does not feel the ground that it rests on, so this does."""
    cdef CharacterBody* body = mover.body
    cdef Vec3 above = body.position
    descend(mover, min(BAND / body.slope_cosine - BAND, SKIN) + BAND)
    if not body.grounded:
        body.position = above


cdef inline void skim(Mover* mover, Vec3 velocity, double dt) noexcept nogil:
    """A rising character has met ground that rises faster. It walks that, and stays in the air."""
    cdef CharacterBody* body = mover.body
    cdef double height = body.position.y, stepped = body.stepped
    dt = walk(mover, velocity, dt)
    leave_ground(body)
    body.stepped = stepped
    if body.position.y < height:
        rise(mover, height - body.position.y)
    slide_across(mover, scaled(velocity, dt), GLIDING)
    leave_ground(body)


cdef inline double fly(Mover* mover, Vec3 velocity, double dt) noexcept nogil:
    """Returns the time left on landing."""
    cdef CharacterBody* body = mover.body
    cdef Vec3 motion = scaled(velocity, dt), level = flattened(velocity)
    cdef double distance = length(motion)
    cdef Contact hit
    hit.shape = NULL
    cache_surroundings(mover, motion, 0)
    if distance > 0:
        dt *= 1 - move_until_hit(mover, scaled(motion, 1 / distance), distance, &hit) / distance
    if hit.shape != NULL:
        cross_triggers(mover, False)
        if motion.y > 0:
            rise(mover, velocity.y * dt)
        elif is_walkable(body, hit.normal):
            land_on(mover, &hit)
            return dt
        distance = -velocity.y * dt
        dt *= slide_across(mover, scaled(level, dt), GLIDING).left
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

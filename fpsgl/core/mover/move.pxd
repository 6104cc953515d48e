# A whole move. It reads the space and writes only its own character, so that many can run at once.

from fpsgl.core.common cimport Vec3, add, dot, flattened, highest, lowest, scaled, sqrt, sub, vec3
from fpsgl.core.space cimport IN_SLIDE, MAX_COORDINATE, MESHES, PROPS, ProfileCounters, Space, enter_phase
from fpsgl.core.mover.air cimport fly
from fpsgl.core.mover.body cimport (BELOW, CONTACT_DISTANCE, CharacterBody, Controller, DISTURBED, JOSTLED, MoveResult,
                                    Mover, PLACED, SETTLED, cache_surroundings, clear_result, leave_ground, start_mover,
                                    unsettle)
from fpsgl.core.mover.crushing cimport is_penetrated, leave_passed_platforms, reduce_penetrations
from fpsgl.core.mover.depenetration cimport NUDGE, depenetrate, find_free_space, set_crushed, step_aside, stooped_height
from fpsgl.core.mover.ground cimport walk
from fpsgl.core.mover.ground_snap cimport drop_reach
from fpsgl.core.mover.triggers cimport cross_triggers

cdef extern from *:
    const double LONGEST_MOVE "1e5"  # metres; float64 finds a contact this far off to within the sweep's precision
    const double SHORTEST_DT "1e-12"  # keeps the achieved velocity finite

cdef enum:
    MAX_LANDINGS = 64  # in one move


cdef inline void resolve_overlaps(Mover* mover) noexcept nogil:
    """Begins a move that may start inside something."""
    cdef CharacterBody* body = mover.body
    cdef Vec3 start = body.position
    cdef bint has_room = True
    if body.penetrations.count:
        reduce_penetrations(mover)
    elif body.crushed:
        has_room = depenetrate(mover, MESHES, 0, CONTACT_DISTANCE, NUDGE)
        if not has_room:
            body.position = start
    if body.placement >= DISTURBED and not body.crushed:
        has_room = find_free_space(mover, MESHES | (PROPS if body.placement == PLACED else 0))
    set_crushed(mover, not has_room or is_penetrated(body))
    body.placement = SETTLED if step_aside(mover) else JOSTLED
    body.support.point = add(body.support.point, sub(body.position, start))
    body.trigger_position = add(body.trigger_position, sub(body.position, start))


cdef inline void move_controller(const Space* space, Controller* controller, Vec3 velocity, double dt,
                                 MoveResult* result, ProfileCounters* counters) noexcept nogil:
    cdef Mover mover
    cdef CharacterBody* body = &controller.body
    cdef double left = dt, speed_squared = dot(velocity, velocity)
    cdef int _landing, phase = enter_phase(counters, IN_SLIDE)
    start_mover(&mover, space, controller, result, counters)
    body.flags = controller.push_count = 0
    body.stepped = 0
    if result:
        clear_result(result)
    if body.moved_since_step:
        body.carried_yaw = 0
    body.moved_since_step = True
    catch_up_with_edits(space, controller)
    if body.placement != SETTLED or body.crushed or body.penetrations.count:
        leave_passed_platforms(body, velocity)
        cache_surroundings(&mover, scaled(flattened(velocity), dt), drop_reach(body, body.radius) + body.radius)
        resolve_overlaps(&mover)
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
    cross_triggers(&mover, False)
    if dt > 0:
        body.velocity = scaled(sub(body.position, start), 1 / max(dt, SHORTEST_DT))
    if body.grounded:
        body.flags |= BELOW
    enter_phase(counters, phase)


cdef inline void catch_up_with_edits(const Space* space, Controller* controller) noexcept nogil:
    if controller.mesh_edits != space.mesh_edits:
        controller.mesh_edits = space.mesh_edits
        unsettle(&controller.body, DISTURBED)


cdef inline void keep_in_bounds(CharacterBody* body) noexcept nogil:
    """The edge of the world is a little outside every mesh, so stopping there is never inside one."""
    cdef double edge = 2 * MAX_COORDINATE
    body.position = lowest(highest(body.position, vec3(-edge, -edge, -edge)), vec3(edge, edge, edge))

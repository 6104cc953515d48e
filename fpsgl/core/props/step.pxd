# The props' part of a step. It is cut into slices, and in each slice props whose reaches overlap form an island. An
# island takes as many passes as its fastest prop needs, and sleeps and wakes as one. Small islands that need one pass
# and meet only the level wait for each other, so that together they fill the solver's lanes.

from fpsgl.core.common cimport Vec3, box_grown, box_swept, clamp, dot, int32_t, length, scaled, sub, vec3
from fpsgl.core.space cimport (CHARACTER, CHARACTERS, MESHES, PLATFORM, PLATFORMS, PROP, PROPS, Shape, ShapeList, Space,
                               shape_bounds)
from fpsgl.core.mover cimport Controller, KinematicBody, SKIN
from fpsgl.core.props.contacts cimport platform_velocity
from fpsgl.core.props.island cimport (Island, MAX_WAITING, add_to_island, list_nearby, meets_movers, spread_island,
                                      swap_island)
from fpsgl.core.props.passes cimport REST_SPEED, end_pass, solve_pass, start_pass, submit_island
from fpsgl.core.props.pushing cimport pass_on_platforms
from fpsgl.core.props.rigid_body cimport (MAX_PROP_SPEED, NO_SLOT, RigidBody, SHORTEST_PROP_STEP, is_sphere, set_motion,
                                          set_reach, top_speed, wake_within)
from fpsgl.core.props.solver cimport SUBSTEPS, run_solver

cdef extern from *:
    const double SLICE "(1.0 / 60)"  # seconds, at most
    const double PASS_TRAVEL "0.1"  # metres in one pass, or a prop's inner radius if that is more
    const double CLOSE_PASS_TRAVEL "0.03"  # near a platform, or a character, whose curved side a box can swing into
    const double PASS_TURN "0.4"  # radians
    const double SLEEP_DELAY "0.5"  # seconds at rest

cdef enum:
    MAX_SLICES = 60  # props miss the rest of a longer step
    MAX_PASSES = 32
    ENOUGH_BUNDLES = 48  # to solve at once; more would not stay in the fastest cache


cdef inline int32_t pieces(double ratio, int32_t most) noexcept nogil:
    """Rounded up, unless it is only just over a whole number, as a dt of 0.0167 is over a slice."""
    return 1 + <int32_t>clamp(ratio - 0.01, 0, most - 1)


cdef inline double closing_speed(Island* island, const RigidBody* prop) noexcept nogil:
    """The fastest that a platform near it moves, as the prop sees it. Raises the island's platform speed too."""
    cdef const Shape* shape
    cdef Vec3 velocity
    cdef double speed = 0
    cdef int32_t i
    list_nearby(island, prop, PLATFORMS)
    for i in range(island.nearby.count):
        shape = island.nearby.items[i]
        if shape.moved:
            velocity = platform_velocity(island, shape, prop.shape.pose.position)
            speed = max(speed, length(sub(velocity, prop.shape.velocity)))
            island.platform_speed = clamp(length(velocity), island.platform_speed, MAX_PROP_SPEED)
    return speed


cdef inline int32_t passes_needed(Island* island) noexcept nogil:
    cdef const RigidBody* prop = <RigidBody*>island.props.items[0]
    cdef double rate = 0, close_rate
    cdef int32_t i
    for i in range(island.props.count):
        prop = <RigidBody*>island.props.items[i]
        rate = max(rate, length(prop.shape.velocity) / max(prop.inner, PASS_TRAVEL), 0.0 if is_sphere(prop)
                   else length(prop.shape.angular_velocity) / PASS_TURN)
        if island.space.touchable & PLATFORMS:
            rate = max(rate, closing_speed(island, prop) / CLOSE_PASS_TRAVEL)
        close_rate = top_speed(prop) / CLOSE_PASS_TRAVEL
        if close_rate * island.dt > 1 and not is_sphere(prop):
            list_nearby(island, prop, CHARACTERS)
            if island.nearby.count:
                rate = max(rate, close_rate)
    if island.props.count == 1 and rate * island.dt > 1:
        list_nearby(island, prop, MESHES | CHARACTERS)
        if island.nearby.count == 0:  # as for one that falls for ever
            return 1
    return pieces(rate * island.dt, MAX_PASSES)


cdef inline void release_island(Island* island) noexcept nogil:
    cdef RigidBody* prop
    cdef bint sleeps = True
    cdef int32_t i
    for i in range(island.props.count):
        sleeps &= (<RigidBody*>island.props.items[i]).state.rest_time >= SLEEP_DELAY
    for i in range(island.props.count):
        prop = <RigidBody*>island.props.items[i]
        prop.slot, prop.state.asleep = NO_SLOT, sleeps
        if sleeps:
            set_motion(prop, vec3(0, 0, 0), vec3(0, 0, 0))
        set_reach(island.space, prop, 0)


cdef inline void move_waiting_islands(Island* island) noexcept nogil:
    """They are solved together, and have met nothing but the level. The present island may be part way through."""
    cdef double platform_speed = island.platform_speed
    cdef int32_t retreat_count = island.retreat_count
    cdef int i
    if island.waiting_count == 0:
        return
    run_solver(&island.solver, island.dt / SUBSTEPS, 1)
    island.platform_speed = island.retreat_count = 0
    for i in range(island.waiting_count):
        swap_island(island, &island.waiting[i])
        end_pass(island)
        release_island(island)
        swap_island(island, &island.waiting[i])
    island.waiting_count, island.platform_speed, island.retreat_count = 0, platform_speed, retreat_count


cdef inline void put_off_island(Island* island) noexcept nogil:
    swap_island(island, &island.waiting[island.waiting_count])
    island.waiting_count += 1
    if island.waiting_count == MAX_WAITING or island.solver.count > ENOUGH_BUNDLES:
        move_waiting_islands(island)


cdef inline void move_island(Island* island, RigidBody* seed, double dt, double start, double fraction) noexcept nogil:
    """For `dt` seconds, which are this fraction of the step."""
    cdef int32_t done, i
    island.props.count, island.dt, island.start, island.end = 0, dt, start, start + fraction
    island.platform_speed = 0
    add_to_island(island, seed)
    spread_island(island, False)
    cdef int32_t passes = 0 if island.out_of_memory else passes_needed(island)
    if passes > 1:  # it may come to reach them
        move_waiting_islands(island)
    for done in range(passes):
        island.dt = dt / passes
        island.start, island.end = start + fraction * done / passes, start + fraction * (done + 1) / passes
        if passes > 1:
            for i in range(island.props.count):
                set_reach(island.space, <RigidBody*>island.props.items[i], island.dt)
            spread_island(island, done > 0)
        if not start_pass(island):
            break
        if passes == 1 and not (island.platform_speed or meets_movers(island)) and submit_island(island):
            put_off_island(island)
            return
        move_waiting_islands(island)
        if solve_pass(island):
            end_pass(island)
    release_island(island)


cdef inline void wake_by_movers(Space* space, double dt) noexcept nogil:
    """Platforms, and characters that are being carried or pushed."""
    cdef const ShapeList* platforms = &space.members[<int>PLATFORM]
    cdef const ShapeList* characters = &space.members[<int>CHARACTER]
    cdef const Shape* shape
    cdef int32_t i
    for i in range(platforms.count):
        shape = platforms.items[i]
        if shape.moved and shape.enabled:
            wake_within(space, (<KinematicBody*>shape).path, shape.layer)
    for i in range(characters.count if space.touchable & CHARACTERS else 0):
        shape = characters.items[i]
        if shape.enabled and space.touchable & PLATFORMS and dt >= SHORTEST_PROP_STEP:
            pass_on_platforms(space, <Controller*>shape, dt)
        if shape.enabled and dot(shape.velocity, shape.velocity) > REST_SPEED * REST_SPEED:
            wake_within(space, box_grown(box_swept(shape_bounds(shape), scaled(shape.velocity, dt)), SKIN), shape.layer)


cdef inline bint move_props(Space* space, Island* island, double dt) noexcept nogil:
    """False when out of memory, with some props not moved."""
    cdef RigidBody** props = <RigidBody**>space.members[<int>PROP].items
    cdef int32_t i, done, count = space.members[<int>PROP].count
    if space.touchable & PROPS:
        wake_by_movers(space, dt)
    if not space.props_awake:
        return True
    space.props_awake = False
    for i in range(count):
        if props[i].shape.moved:
            props[i].shape.previous, props[i].shape.moved = props[i].shape.pose, False
        space.props_awake |= props[i].shape.enabled and not props[i].state.asleep
    cdef int32_t slices = pieces(dt / SLICE, MAX_SLICES) if space.props_awake and dt >= SHORTEST_PROP_STEP else 0
    island.space, island.step_dt = space, min(dt, MAX_SLICES * SLICE)
    island.out_of_memory = island.points.out_of_memory = False
    for done in range(slices):
        for i in range(count):
            props[i].due = props[i].shape.enabled and not props[i].state.asleep
            if props[i].due:
                set_reach(space, props[i], island.step_dt / slices)
        for i in range(count):
            if props[i].due:
                move_island(island, props[i], island.step_dt / slices, <double>done / slices, 1.0 / slices)
        move_waiting_islands(island)
    return not island.out_of_memory

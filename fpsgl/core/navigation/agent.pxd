# An agent's state, and how it follows a path and takes links.

from fpsgl.core.common cimport Vec3, along, capped, dot, fabs, flattened, int32_t, length, raised, scaled, sqrt, sub
from fpsgl.core.space cimport Contact, QueryFilter, STATICS, Space, cast_capsule
from fpsgl.core.mover cimport ABOVE, CharacterBody, Controller, NEGLIGIBLE, SIDES, lower_centre
from fpsgl.core.control cimport Heading, Locomotion, MoveTuning
from fpsgl.core.navigation.links cimport jump_velocity, take_off_speed
from fpsgl.core.navigation.navmesh cimport (DROP_LINK, HEIGHT_ERROR, JUMP_LINK, LADDER_LINK, NO_INDEX, NavData,
                                            NavOptions, NavPoint, WALK_LINK, is_straight_walk, locate)
from fpsgl.core.navigation.planar cimport flat_direction, flat_distance
from fpsgl.core.navigation.search cimport Corner, PathSearch
from fpsgl.core.navigation.walker cimport TRIAL_SPEED

cdef enum:
    KEPT_CORNERS = 8  # it plans again before it runs out
    MAX_NEIGHBOURS = 6

cdef enum Errand:
    NO_ERRAND
    GOING
    FOLLOWING

cdef extern from *:
    const double REPLAN_TIME "0.5"  # seconds
    const double PATH_LIFE "2.0"  # seconds
    const double CORNER_REACH "0.05"  # metres
    const double PASSING_REACH "1.0"  # metres to the side, within which going past a corner counts as reaching it
    const double BRAKING "0.5"  # of its acceleration, that it counts on before a corner
    const double SLOWEST_TURN "0.3"  # of its speed
    const double CLIMB_SPEED "2.2"  # m/s
    const double LIFT_OFF "1e-3"  # m/s; any rise leaves the ground
    const double LINK_PATIENCE "1.5"  # seconds without headway before it lets go

ctypedef struct AgentState:  # plain data, saved as it is: doubles, then the locomotion's and its own integers
    Vec3 goal
    Vec3 rest  # where it arrived,
    Vec3 rest_goal  # and its goal then
    Vec3 leg_start  # where it set out for the next corner
    Vec3 intent  # the velocity that it would have if others made way
    Vec3 anchor  # where it last made headway
    Vec3 travel  # of the foot in the last tick
    Vec3 corners[KEPT_CORNERS]
    Heading heading
    double last_yaw
    double step_lag  # from the foot to where it is drawn, which smooths stairs
    double last_step_lag
    double speed
    double distance  # that it keeps from what it follows
    double beyond  # metres of path after the next corner
    double replan_in  # seconds
    double path_age
    double look_in
    double crowd_radius  # metres to its furthest neighbour
    double stalled  # seconds at the anchor
    double rank  # the lesser has the right of way
    double jump_rise
    Locomotion motion
    int32_t links[KEPT_CORNERS]  # the LinkType by which each corner is reached
    int32_t neighbours[MAX_NEIGHBOURS]  # shapes' ids, nearest first
    int32_t neighbour_count
    int32_t corner_count
    int32_t next_corner
    int32_t errand
    int32_t target  # the id of the shape that it follows
    int32_t link  # the LinkType that it is on
    int32_t pushed_by  # how many agents the right of way has passed through, to reach it
    bint has_more  # its path goes on after its corners
    bint arrived
    bint in_group  # of those who have arrived at its goal
    bint no_way

ctypedef struct AgentData:
    AgentState state
    MoveTuning tuning
    Controller* controller
    const NavData* nav


cdef inline bint has_path(const AgentState* state) noexcept nogil:
    return state.next_corner < state.corner_count


cdef inline bint is_on_last_leg(const AgentState* state) noexcept nogil:
    return state.next_corner == state.corner_count - 1 and not state.has_more


cdef inline double distance_left(const AgentState* state, Vec3 foot) noexcept nogil:
    return flat_distance(foot, state.corners[state.next_corner]) + state.beyond


cdef inline void drop_path(AgentState* state) noexcept nogil:
    """One who is on a link finishes it."""
    state.corner_count, state.has_more = state.next_corner + (state.link != WALK_LINK), state.link != WALK_LINK


cdef inline void arrive(AgentState* state, Vec3 foot) noexcept nogil:
    state.arrived, state.rest, state.rest_goal = True, foot, state.goal
    drop_path(state)


cdef inline void take_path(AgentState* state, const PathSearch* search, Vec3 foot) noexcept nogil:
    cdef const Corner* corners = search.corners
    cdef int32_t i
    state.corner_count = state.next_corner = 0
    state.leg_start, state.beyond, state.has_more, state.path_age = foot, 0, False, 0
    for i in range(corners[1].link == WALK_LINK, search.corner_count):
        if corners[i].triangle == NO_INDEX:  # a ladder's bend
            continue
        if state.corner_count:
            state.beyond += flat_distance(corners[i - 1].position, corners[i].position)
        if state.corner_count == KEPT_CORNERS:
            state.has_more = True
        else:
            state.corners[state.corner_count], state.links[state.corner_count] = corners[i].position, corners[i].link
            state.corner_count += 1


cdef inline void pass_corner(AgentState* state) noexcept nogil:
    state.leg_start = state.corners[state.next_corner]
    state.next_corner += 1
    if has_path(state):
        state.beyond = max(state.beyond - flat_distance(state.leg_start, state.corners[state.next_corner]), 0.0)
    elif state.has_more:
        state.replan_in = 0


cdef inline int32_t link_ahead(const AgentState* state) noexcept nogil:
    return state.links[state.next_corner + 1] if state.next_corner + 1 < state.corner_count else WALK_LINK


cdef inline bint is_at_corner(const AgentState* state, const CharacterBody* body) noexcept nogil:
    cdef Vec3 corner = state.corners[state.next_corner]
    cdef double gap = flat_distance(body.position, corner)
    if fabs(corner.y - body.position.y) > body.height / 2:
        return False
    if is_on_last_leg(state) or link_ahead(state) != WALK_LINK:
        return gap < CORNER_REACH and body.grounded
    return gap < CORNER_REACH or gap < PASSING_REACH and dot(flattened(sub(body.position, corner)),
                                                             sub(corner, state.leg_start)) > 0


cdef inline void follow_corners(AgentData* agent) noexcept nogil:
    cdef AgentState* state = &agent.state
    while state.link == WALK_LINK and has_path(state) and is_at_corner(state, &agent.controller.body):
        if is_on_last_leg(state):
            arrive(state, agent.controller.body.position)
            return
        state.link = link_ahead(state)
        pass_corner(state)
        if state.link != WALK_LINK:
            state.jump_rise, state.stalled = take_off_speed(&agent.nav.options), 0


cdef inline bint is_path_good(const AgentData* agent) noexcept nogil:
    """Whether a recent path to a fixed goal still leads on from here. Looking costs far less than planning."""
    cdef const AgentState* state = &agent.state
    cdef const CharacterBody* body = &agent.controller.body
    if not has_path(state) or state.errand != GOING or state.path_age > PATH_LIFE:
        return False
    cdef Vec3 corner = state.corners[state.next_corner]
    cdef double error = HEIGHT_ERROR * body.height
    cdef NavPoint start = locate(agent.nav, agent.nav.triangles, body.position, NEGLIGIBLE, error, error)
    cdef NavPoint end = locate(agent.nav, agent.nav.triangles,
                               along(corner, flat_direction(corner, body.position), CORNER_REACH), NEGLIGIBLE, error,
                               error)
    return start.triangle != NO_INDEX and end.triangle != NO_INDEX and is_straight_walk(agent.nav, start, end)


cdef inline Vec3 preferred_velocity(const AgentData* agent, double dt) noexcept nogil:
    """Straight at the next corner, and no faster than lets it stop or turn there."""
    cdef const AgentState* state = &agent.state
    cdef Vec3 foot = agent.controller.body.position, corner = state.corners[state.next_corner]
    cdef Vec3 ahead = flat_direction(foot, corner)
    cdef double gap = flat_distance(foot, corner), onward = 0
    if state.next_corner + 1 < state.corner_count and link_ahead(state) == WALK_LINK:
        onward = state.speed * max(dot(ahead, flat_direction(corner, state.corners[state.next_corner + 1])),
                                   SLOWEST_TURN)
    return scaled(ahead, min(state.speed, sqrt(onward * onward + 2 * BRAKING * agent.tuning.acceleration * gap),
                             max(gap / dt, onward)))


cdef inline Vec3 ladder_velocity(const AgentData* agent, const Space* space, double dt) noexcept nogil:
    cdef const CharacterBody* body = &agent.controller.body
    cdef Vec3 end = agent.state.corners[agent.state.next_corner], ahead = flat_direction(body.position, end)
    cdef double gap = flat_distance(body.position, end), rise = end.y - body.position.y
    cdef Vec3 across = scaled(ahead, min(CLIMB_SPEED, gap / dt))
    cdef QueryFilter filter = QueryFilter(space, body.mask, STATICS, NULL, 0, NULL, NULL, NULL)
    cdef Contact rungs
    if end.y < agent.state.leg_start.y:
        return raised(across, -CLIMB_SPEED)
    if rise > 0:  # it keeps to a ladder that leans, but must not stray under the floor above
        return raised(scaled(across, cast_capsule(&filter, lower_centre(body), 0, body.radius, ahead, gap, &rungs)),
                      CLIMB_SPEED)
    return raised(across, CLIMB_SPEED if body.flags & SIDES and -rise < body.step_height else LIFT_OFF)


cdef inline Vec3 link_velocity(AgentData* agent, const Space* space, double dt) noexcept nogil:
    """Each link is taken as it was when the mesh tried it."""
    cdef AgentState* state = &agent.state
    cdef const CharacterBody* body = &agent.controller.body
    cdef const NavOptions* options = &agent.nav.options
    cdef Vec3 end = state.corners[state.next_corner], across
    if state.link == LADDER_LINK:
        return ladder_velocity(agent, space, dt)
    if state.link == JUMP_LINK:
        across = jump_velocity(options, body.position, state.jump_rise, end, dt)
    else:
        across = capped(scaled(flattened(sub(end, body.position)), 1 / dt), TRIAL_SPEED)
    if body.flags & ABOVE or state.link == DROP_LINK and body.grounded:
        state.jump_rise = 0 if body.grounded else min(state.jump_rise, 0.0)
    state.jump_rise -= options.gravity * dt
    return raised(across, state.jump_rise + options.gravity * dt / 2)


cdef inline void check_link(AgentState* state, const CharacterBody* body) noexcept nogil:
    """Ends a link that is done, or has gone wrong."""
    cdef Vec3 end = state.corners[state.next_corner]
    cdef bint landed = body.grounded and (state.link == JUMP_LINK or body.position.y < end.y + body.radius / 2)
    cdef bint there = flat_distance(body.position, end) < CORNER_REACH
    if state.link == LADDER_LINK and end.y > state.leg_start.y:
        landed = there and body.position.y >= end.y
    if landed or there and body.grounded or state.stalled > LINK_PATIENCE:
        if state.link == LADDER_LINK:
            state.motion.rise, state.motion.launched = 0, False
        state.link = WALK_LINK
        pass_corner(state)
        state.replan_in = 0


cdef inline void note_headway(AgentState* state, const CharacterBody* body, double dt) noexcept nogil:
    cdef double headway = min(2 * body.radius, state.speed)
    state.stalled += dt
    if not has_path(state) or length(sub(body.position, state.anchor)) >= headway:
        state.anchor, state.stalled = body.position, 0

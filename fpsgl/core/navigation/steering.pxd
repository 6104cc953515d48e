# One agent's tick, either side of its move.

from fpsgl.core.common cimport Vec3, atan2_degrees, clamp, copysign, dot, flattened, length, raised, scaled, sub, vec3
from fpsgl.core.space cimport Shape, Space, find_shape
from fpsgl.core.mover cimport CharacterBody
from fpsgl.core.control cimport (GaitTuning, begin_locomotion, damped, end_locomotion, heading_vector,
                                 override_locomotion, right_of, spring_by)
from fpsgl.core.navigation.agent cimport (AgentData, AgentState, CLIMB_SPEED, FOLLOWING, NO_ERRAND, REPLAN_TIME,
                                          SLOWEST_TURN, arrive, check_link, distance_left, drop_path, follow_corners,
                                          has_path, link_ahead, link_velocity, note_headway, preferred_velocity)
from fpsgl.core.navigation.avoidance cimport (AT_REST, Neighbours, Roster, avoiding_velocity, has_reached_group,
                                              is_goal_taken, is_ladder_busy, measure_neighbours, own_rank)
from fpsgl.core.navigation.navmesh cimport LADDER_LINK, WALK_LINK
from fpsgl.core.navigation.planar cimport flat_direction, flat_distance

cdef extern from *:
    const double TURN_TIME "0.12"  # seconds
    const double STEP_SMOOTHING "0.08"  # seconds
    const double FOLLOW_SLACK "0.5"  # metres that a target may go before a follower sets off again
    const double STUCK_TIME "5.0"  # seconds without headway
    const double LONGEST_FALL "1.0"  # seconds in the air before it tries to plan all the same


cdef inline bint is_stuck(const AgentState* state) noexcept nogil:
    return state.no_way or state.stalled > STUCK_TIME and not state.arrived


cdef inline bint wants_path(AgentData* agent, const Space* space, double dt) noexcept nogil:
    """Whether it is time to plan. It first takes its goal from what it follows."""
    cdef AgentState* state = &agent.state
    cdef const CharacterBody* body = &agent.controller.body
    cdef const Shape* target
    state.replan_in -= dt
    state.path_age += dt
    if (state.errand == NO_ERRAND or state.replan_in > 0 or state.link != WALK_LINK
            or not body.grounded and state.motion.air_time < LONGEST_FALL):
        return False
    state.replan_in = REPLAN_TIME
    if state.errand == FOLLOWING:
        target = find_shape(space, state.target)
        if target == NULL:
            state.errand, state.arrived, state.no_way = NO_ERRAND, False, True
            drop_path(state)
            return False
        state.goal, state.replan_in = raised(target.pose.position, -target.radius), REPLAN_TIME / 2
        if state.arrived and length(sub(state.goal, state.rest_goal)) > FOLLOW_SLACK:
            state.arrived = False
    # One that was jostled from where it arrived goes back.
    return not state.arrived or has_path(state) or flat_distance(body.position, state.rest) > body.radius


cdef inline Vec3 begin_agent_move(AgentData* agent, const Space* space, const Roster* roster, double dt) noexcept nogil:
    """The velocity to move by."""
    cdef AgentState* state = &agent.state
    cdef const CharacterBody* body = &agent.controller.body
    cdef Vec3 velocity = vec3(0, 0, 0)
    cdef GaitTuning gait = GaitTuning(1, 0)
    cdef Neighbours near
    cdef bint waits = has_path(state) and state.link == WALK_LINK and is_ladder_busy(agent, roster)
    if not waits:
        follow_corners(agent)
    state.rank, state.pushed_by, state.motion.was_grounded = AT_REST if waits else own_rank(agent), 0, body.grounded
    if state.link != WALK_LINK:
        velocity = link_velocity(agent, space, dt)
        state.intent = flattened(velocity)
        return velocity
    measure_neighbours(agent, space, roster, dt, &near)
    state.in_group = has_path(state) and has_reached_group(agent, &near, roster)
    if has_path(state) and (is_goal_taken(agent, &near) or state.errand == FOLLOWING
                            and distance_left(state, body.position) < state.distance
                            and link_ahead(state) == WALK_LINK):
        arrive(state, body.position)
    if has_path(state) and not waits:
        velocity = preferred_velocity(agent, dt)
    return begin_locomotion(&state.motion, &agent.tuning, &gait, body, avoiding_velocity(agent, &near, velocity), False,
                            dt)


cdef inline void face_travel(AgentState* state, const CharacterBody* body, double dt) noexcept nogil:
    """It faces a ladder whichever way it climbs, and keeps facing its way while it is jostled."""
    cdef Vec3 wanted = flattened(body.velocity), end, ahead
    state.last_yaw = state.heading.yaw
    if state.link == LADDER_LINK:
        end = state.corners[state.next_corner]
        wanted = scaled(flat_direction(state.leg_start, end), copysign(CLIMB_SPEED, end.y - state.leg_start.y))
    if length(wanted) <= SLOWEST_TURN * min(state.speed, 1.0):
        state.heading.turn_rate = 0
        return
    ahead = heading_vector(state.heading.yaw)
    spring_by(&state.heading, -atan2_degrees(dot(wanted, right_of(ahead)), dot(wanted, ahead)), TURN_TIME, dt)


cdef inline void end_agent_move(AgentData* agent, Vec3 start, Vec3 velocity, double dt) noexcept nogil:
    cdef AgentState* state = &agent.state
    cdef const CharacterBody* body = &agent.controller.body
    state.travel, state.last_step_lag = sub(body.position, start), state.step_lag
    state.step_lag = damped(clamp(state.step_lag - body.stepped, -body.step_height, body.step_height), 0,
                            STEP_SMOOTHING, dt)
    note_headway(state, body, dt)
    face_travel(state, body, dt)
    if state.link == WALK_LINK:
        state.motion.pushing = agent.controller.push_count > 0
        end_locomotion(&state.motion, &agent.tuning, body, dt)
    else:
        override_locomotion(&state.motion, body, velocity, state.motion.was_grounded, dt)
        state.motion.own = flattened(body.velocity)
        check_link(state, body)

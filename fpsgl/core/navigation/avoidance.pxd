# How agents keep out of each other's way.
#
# From afar, each veers to pass whoever it would meet. Up close there is a strict right of way, which is what clears a
# door: the agent with the least way left to go keeps going, and others step aside or back. One that gives way passes
# the right on to whoever is behind it, as in priority inheritance.

from fpsgl.core.common cimport (Vec3, along, capped, dot, flattened, fmod, int32_t, length, memcpy, scaled, sqrt, sub,
                                unit_or, vec3)
from fpsgl.core.geometry cimport TreeWalk, next_item, start_walk
from fpsgl.core.space cimport CHARACTER, Shape, Space, find_shape
from fpsgl.core.mover cimport CharacterBody, Controller, NEGLIGIBLE
from fpsgl.core.navigation.agent cimport (AgentData, AgentState, CLIMB_SPEED, FOLLOWING, MAX_NEIGHBOURS, NO_ERRAND,
                                          SLOWEST_TURN, distance_left, has_path, is_on_last_leg, link_ahead)
from fpsgl.core.navigation.navmesh cimport LADDER_LINK, NO_INDEX, NavPoint, WALK_LINK, locate
from fpsgl.core.navigation.planar cimport box_of_column, flat_distance, flat_distance_squared, left_of

cdef enum:
    LONGEST_CHAIN = 12

cdef extern from *:
    const double SIGHT "0.6"  # seconds at its speed, beyond touching
    const double SHORTEST_SIGHT "0.9"  # metres
    const double LOOK_TIME "0.065"  # seconds for which it keeps its list of neighbours
    const double HORIZON "1.0"  # seconds
    const double REACTION "0.2"  # seconds in which a gap may close
    const double ELBOW_ROOM "0.05"  # metres
    const double SIDESTEP "0.8"  # of the speed of whoever comes at it
    const double EDGE_LOOKAHEAD "0.08"  # seconds
    const double GROUP_SPREAD "1.3"  # n discs fit loosely within this times sqrt(n) of their radius
    const double PATIENCE "2.0"  # seconds stalled, after which it gives up the right of way for as long
    const double DEMOTED "1e8"  # ranks, beyond any length of path
    const double RETURNING "1e9"
    const double AT_REST "1e10"
    const double INHERITED "1e-3"

ctypedef struct AgentEntry:
    int32_t id  # of its shape
    AgentData* agent

ctypedef struct Roster:  # in order of id
    AgentEntry* entries
    int32_t count

ctypedef struct Neighbour:
    const Shape* shape
    const AgentState* state  # NULL for a player, or any other character
    Vec3 offset
    double distance
    double gap

ctypedef struct Neighbours:  # nearest first
    Neighbour items[MAX_NEIGHBOURS]
    int count


cdef inline const AgentData* find_agent(const Roster* roster, int32_t id) noexcept nogil:
    cdef int32_t low = 0, high = roster.count, middle
    while low < high:
        middle = (low + high) // 2
        if roster.entries[middle].id < id:
            low = middle + 1
        else:
            high = middle
    return roster.entries[low].agent if low < roster.count and roster.entries[low].id == id else NULL


cdef inline void look_round(AgentData* agent, const Space* space) noexcept nogil:
    """Lists the nearest characters. In a crowd, it looks little further than the last of them was the time before."""
    cdef AgentState* state = &agent.state
    cdef const CharacterBody* body = &agent.controller.body
    cdef double reach = 2 * body.radius + max(SIGHT * state.speed * has_path(state), SHORTEST_SIGHT), apart, rise
    cdef double distances[MAX_NEIGHBOURS + 1]  # squared
    cdef int32_t ids[MAX_NEIGHBOURS + 1]
    cdef TreeWalk walk
    cdef int at, count = 0
    if state.neighbour_count == MAX_NEIGHBOURS:
        reach = min(reach, state.crowd_radius + body.radius)
    start_walk(&walk, &space.trees[<int>CHARACTER], box_of_column(body.position, reach, 0, 2 * body.height))
    while (shape := <const Shape*>next_item(&walk)) != NULL:
        apart = flat_distance_squared(shape.pose.position, body.position)
        rise = shape.pose.position.y - shape.radius - body.position.y
        if (apart > reach * reach or shape == &agent.controller.shape or not shape.layer & body.mask
                or not -shape.axis - 2 * shape.radius < rise < body.height + body.radius):
            continue
        at, count = count, count + (count < MAX_NEIGHBOURS)
        while at and (apart < distances[at - 1] or apart == distances[at - 1] and shape.id < ids[at - 1]):
            distances[at], ids[at], at = distances[at - 1], ids[at - 1], at - 1
        distances[at], ids[at] = apart, shape.id
    memcpy(state.neighbours, ids, count * sizeof(int32_t))
    state.neighbour_count, state.crowd_radius = count, sqrt(distances[count - 1]) if count else 0


cdef inline void measure_neighbours(AgentData* agent, const Space* space, const Roster* roster, double dt,
                                    Neighbours* found) noexcept nogil:
    cdef AgentState* state = &agent.state
    cdef const CharacterBody* body = &agent.controller.body
    cdef const AgentData* listed
    cdef Neighbour* other
    cdef int i
    state.look_in -= dt
    if state.look_in <= 0:
        state.look_in = max(state.look_in + LOOK_TIME, 0.0)
        look_round(agent, space)
    found.count = 0
    for i in range(state.neighbour_count):
        other, listed = &found.items[found.count], find_agent(roster, state.neighbours[i])
        other.shape = &listed.controller.shape if listed != NULL else find_shape(space, state.neighbours[i])
        if other.shape != NULL and other.shape.kind == CHARACTER:
            other.state = &listed.state if listed != NULL else NULL
            other.offset = flattened(sub(other.shape.pose.position, body.position))
            other.distance = length(other.offset)
            other.gap = other.distance - other.shape.radius - body.radius - ELBOW_ROOM
            found.count += 1


cdef inline Vec3 velocity_of(const Neighbour* other) noexcept nogil:
    return flattened((<const Controller*>other.shape).body.velocity)


cdef inline Vec3 away_from(const Neighbour* other) noexcept nogil:
    return scaled(other.offset, -1 / other.distance) if other.distance > NEGLIGIBLE else vec3(1, 0, 0)


cdef inline bint is_at_same_goal(const AgentState* state, const AgentState* other, double radius) noexcept nogil:
    return (other != NULL and other.arrived and state.errand == other.errand != NO_ERRAND
            and (state.target == other.target if state.errand == FOLLOWING
                 else length(sub(state.goal, other.goal)) < 2 * radius))


cdef inline bint has_reached_group(const AgentData* agent, const Neighbours* near, const Roster* roster) noexcept nogil:
    """Whether it is within the disc that those who have arrived at its goal need. Further out, they make way."""
    cdef const AgentState* state = &agent.state
    cdef const CharacterBody* body = &agent.controller.body
    cdef int32_t i, count = 0
    for i in range(near.count):
        count += is_at_same_goal(state, near.items[i].state, body.radius)
    if count == 0:
        return False
    count = 0
    for i in range(roster.count):
        count += is_at_same_goal(state, &roster.entries[i].agent.state, body.radius)
    return state.arrived or distance_left(state, body.position) < body.radius * (3 + GROUP_SPREAD * sqrt(count)) + (
        state.distance if state.errand == FOLLOWING else 0)


cdef inline bint is_goal_taken(const AgentData* agent, const Neighbours* near) noexcept nogil:
    """Whether it has come up against one who stands on its goal, or against the group that has gathered there."""
    cdef const AgentState* state = &agent.state
    cdef const CharacterBody* body = &agent.controller.body
    cdef const Neighbour* other
    cdef double theirs
    cdef int i
    for i in range(near.count):
        other = &near.items[i]
        theirs = flat_distance(other.shape.pose.position, state.goal)
        if other.gap > 2 * ELBOW_ROOM or theirs > flat_distance(body.position, state.goal):
            continue
        if state.in_group and is_at_same_goal(state, other.state, body.radius):
            return True
        if (other.state == NULL and is_on_last_leg(state) and theirs < other.distance - other.gap
                and length(velocity_of(other)) < SLOWEST_TURN * state.speed):
            return True
    return False


cdef inline Vec3 veered(const AgentData* agent, const Neighbours* near, Vec3 preferred) noexcept nogil:
    """Turns aside by enough to miss each neighbour, by the time of their closest approach."""
    cdef double left = distance_left(&agent.state, agent.controller.body.position), when, needed, closing
    cdef Vec3 velocity = preferred, relative, miss, side
    cdef const Neighbour* other
    cdef int i
    for i in range(near.count):
        other = &near.items[i]
        relative = sub(preferred, velocity_of(other))
        closing = dot(other.offset, relative)
        if closing <= 0 or dot(other.offset, preferred) <= 0 or other.gap > left:
            continue
        when = closing / dot(relative, relative)
        miss = along(other.offset, relative, -when)
        needed = other.distance - other.gap + ELBOW_ROOM - length(miss)
        if when < HORIZON and needed > 0:
            side = left_of(unit_or(relative, relative))  # head on, both keep to the same hand
            needed = -needed if dot(miss, side) > ELBOW_ROOM else needed
            velocity = along(velocity, side, needed / max(when, REACTION))
    return capped(velocity, length(preferred))


cdef inline double own_rank(const AgentData* agent) noexcept nogil:
    cdef const AgentState* state = &agent.state
    if state.link != WALK_LINK:
        return 0
    if not has_path(state):
        return AT_REST
    return distance_left(state, agent.controller.body.position) + (
        RETURNING if state.arrived else DEMOTED if fmod(state.stalled, 2 * PATIENCE) > PATIENCE else 1)


cdef inline bint outranks(const Neighbour* other, double rank, int32_t id) noexcept nogil:
    return other.state != NULL and (other.state.rank < rank or other.state.rank == rank and other.shape.id < id)


cdef inline const Neighbour* find_pusher(const AgentData* agent, const Neighbours* near) noexcept nogil:
    """Of those who outrank it and are about to walk into it, the first in rank."""
    cdef const Neighbour* pusher = NULL
    cdef const Neighbour* other
    cdef double rank = agent.state.rank
    cdef int32_t id = agent.controller.shape.id
    cdef int i
    for i in range(near.count):
        other = &near.items[i]
        if (outranks(other, rank, id) and other.state.pushed_by < LONGEST_CHAIN and other.state.rank < AT_REST
                and dot(other.state.intent, away_from(other)) * REACTION > max(other.gap, 0.0) - (
                    other.state.link == LADDER_LINK and other.gap < ELBOW_ROOM)
                and not (other.state.in_group and not other.state.pushed_by
                         and is_at_same_goal(other.state, &agent.state, other.shape.radius))):
            pusher, rank, id = other, other.state.rank, other.shape.id
    return pusher


cdef inline Vec3 given_way(const AgentData* agent, const Neighbour* pusher, Vec3 velocity) noexcept nogil:
    """Backs off as fast as the gap closes, and steps out of the pusher's line."""
    cdef Vec3 away = away_from(pusher), intent = pusher.state.intent, side = left_of(unit_or(intent, away))
    cdef double approach = dot(intent, away), retreat = approach - pusher.gap / REACTION
    if dot(velocity, away) >= retreat:
        return velocity
    return along(scaled(away, retreat), side, SIDESTEP * approach * (1 if dot(side, away) > 0 else -1))


cdef inline Vec3 kept_on_mesh(const AgentData* agent, Vec3 velocity) noexcept nogil:
    """Slides along the mesh's outline, so that nobody is jostled over an edge."""
    cdef const CharacterBody* body = &agent.controller.body
    cdef double time = min(EDGE_LOOKAHEAD, body.radius / length(velocity)), rise = body.height / 2
    cdef Vec3 ahead = along(body.position, velocity, time)
    cdef NavPoint found = locate(agent.nav, agent.nav.statics, ahead, NEGLIGIBLE, body.step_height, body.step_height)
    if found.triangle != NO_INDEX:
        return velocity
    found = locate(agent.nav, agent.nav.statics, ahead, 2 * body.radius, rise, rise)
    if found.triangle == NO_INDEX:
        return vec3(0, 0, 0)
    return capped(scaled(flattened(sub(found.position, body.position)), 1 / time), length(velocity))


cdef inline Vec3 held_back(const Neighbours* near, Vec3 velocity) noexcept nogil:
    """Takes out whatever would close a gap within the reaction time."""
    cdef Vec3 away
    cdef double excess
    cdef int i
    for i in range(near.count - 1, -1, -1):
        away = away_from(&near.items[i])
        excess = -dot(velocity, away) - max(
            (near.items[i].gap + ELBOW_ROOM / 2) / REACTION - dot(velocity_of(&near.items[i]), away), 0.0)
        if excess > 0:
            velocity = along(velocity, away, excess)
    return velocity


cdef inline Vec3 avoiding_velocity(AgentData* agent, const Neighbours* near, Vec3 preferred) noexcept nogil:
    cdef AgentState* state = &agent.state
    cdef Vec3 velocity = veered(agent, near, preferred) if has_path(state) else preferred, yielding
    cdef const Neighbour* pusher = find_pusher(agent, near)
    if pusher != NULL:
        yielding = capped(given_way(agent, pusher, velocity), max(state.speed, CLIMB_SPEED))
        state.rank, state.pushed_by = pusher.state.rank + INHERITED, pusher.state.pushed_by + 1
        velocity = yielding
    if flat_distance_squared(velocity, preferred) > 0 and dot(velocity, velocity) > 0:
        velocity = kept_on_mesh(agent, velocity)
        if pusher != NULL:  # along a wall, it must hurry to clear the way as soon
            velocity = capped(scaled(velocity, 1 / SLOWEST_TURN), length(yielding))
    state.intent = velocity
    velocity = held_back(near, velocity)
    if flat_distance_squared(velocity, state.intent) > 0 and dot(velocity, velocity) > 0:
        return kept_on_mesh(agent, velocity)
    return velocity


cdef inline bint is_ladder_busy(const AgentData* agent, const Roster* roster) noexcept nogil:
    """Whether another is coming the other way along the ladder that it is about to take."""
    cdef const AgentState* state = &agent.state
    cdef const AgentState* other
    cdef Vec3 start = state.corners[state.next_corner]
    cdef double radius = agent.controller.body.radius
    cdef int32_t i
    if link_ahead(state) != LADDER_LINK or flat_distance(agent.controller.body.position, start) > 4 * radius:
        return False
    for i in range(roster.count):
        other = &roster.entries[i].agent.state
        if other.link == LADDER_LINK and length(sub(other.corners[other.next_corner], start)) < radius:
            return True
    return False

# The Python face of an agent, and the tick of many.

from fpsgl.core.common cimport Vec3, along, as_tuple, free, length, memset, raised, sub, vec3
from fpsgl.core.space cimport MAX_COORDINATE, Space
from fpsgl.core.mover cimport CharacterBody, SKIN
from fpsgl.core.control cimport Heading, Locomotion, lerp, read_move_tuning, shorter_way
from fpsgl.core.navigation cimport (AT_REST, AgentData, AgentEntry, AgentState, CORNER_REACH, Errand, FOLLOWING, GOING,
                                    KEPT_CORNERS, LADDER_LINK, LOOK_TIME, MAX_NEIGHBOURS, NO_ERRAND, REPLAN_TIME,
                                    Roster, WALK_LINK, begin_agent_move, drop_path, end_agent_move, has_path,
                                    is_path_good, is_stuck, take_path, wants_path, zeroed)
# Uses arguments, character, collider, motor, navmesh, saving

cdef const double MAX_AGENT_SPEED = 1e3
cdef const int STAGGERED = 32


cdef class AgentMotor:
    """The compiled part of `Agent`: a character that finds its own way."""
    cdef AgentData data
    cdef readonly Character character
    cdef NavMesh _navmesh

    def __init__(self, NavMesh navmesh not None, foot, speed, settings, yaw=0, *, layer=1, mask=ALL_LAYERS, name=""):
        cdef const CharacterBody* capsule = &navmesh.nav.capsule
        if self.character is not None:
            raise TypeError("this Agent is made already")
        self.speed = speed
        self.data.state.heading.yaw = self.data.state.last_yaw = read_number(yaw, "yaw", -MAX_INPUT, MAX_INPUT)
        self.data.state.rank = AT_REST
        read_move_tuning(settings, &self.data.tuning)
        self.bind(Character(navmesh.world, foot, capsule.radius, capsule.height, capsule.step_height,
                            capsule.slope_limit, layer, mask=mask, name=name), navmesh)
        self.data.state.look_in = LOOK_TIME * self.stagger()

    cdef void bind(self, Character character, NavMesh navmesh) noexcept:
        self.character, self._navmesh = character, navmesh
        self.data.controller, self.data.nav = &character.controller, &navmesh.nav

    cdef double stagger(self) noexcept:
        """A fraction that differs between agents, so that they do not all plan in the same tick."""
        return (1 + self.character.shape.id % STAGGERED) / <double>STAGGERED

    cdef const CharacterBody* body(self) except NULL:
        if self.character is None or self.character._world is None:
            raise ValueError("this agent is not in a level")
        return self.character.body

    cdef bint plan(self) except -1:
        cdef AgentState* state = &self.data.state
        cdef Vec3 foot = self.data.controller.body.position
        cdef bint on_link = state.link != WALK_LINK
        state.no_way = not self._navmesh.plan(state.corners[state.next_corner] if on_link else foot, state.goal)
        if state.no_way or on_link:
            drop_path(state)
            state.arrived = False
        else:
            take_path(state, &self._navmesh.search, foot)
        return not state.no_way

    cdef bint set_out(self, Errand errand, Vec3 goal) except -1:
        cdef AgentState* state = &self.data.state
        if state.errand == errand == GOING and state.arrived and length(sub(goal, state.rest_goal)) < CORNER_REACH:
            return True
        state.errand, state.goal, state.arrived = errand, goal, False
        state.replan_in = REPLAN_TIME * self.stagger()
        return self.plan()

    def go_to(self, point):
        """Sets off for a point. Where there is no way it stops, and returns False."""
        cdef Vec3 goal = read_point(point, "point")
        self.body()
        if not self.set_out(GOING, goal):
            self.data.state.errand = NO_ERRAND
        return not self.data.state.no_way

    def _follow(self, Collider target not None, distance):
        cdef double kept = read_number(distance, "distance", 0, MAX_COORDINATE)
        self.body()
        if target._world is not self.character._world or target is self.character:
            raise ValueError(f"an agent can only follow another thing in its own level, not {target!r}")
        self.data.state.target, self.data.state.distance = target.shape.id, kept
        return self.set_out(FOLLOWING, raised(target.shape.pose.position, -target.shape.radius))

    def stop(self):
        """Forgets its goal. On a link, it first goes on to the end."""
        cdef AgentState* state = &self.data.state
        state.errand, state.arrived, state.no_way, state.stalled = NO_ERRAND, False, False, 0
        drop_path(state)

    def teleport(self, foot):
        """It keeps its goal."""
        cdef AgentState* state = &self.data.state
        self.body()
        self.character.teleport(foot)
        memset(&state.motion, 0, sizeof(Locomotion))
        state.link, state.replan_in, state.arrived, state.travel = WALK_LINK, 0, False, vec3(0, 0, 0)
        drop_path(state)

    @property
    def navmesh(self):
        return self._navmesh

    @navmesh.setter
    def navmesh(self, NavMesh navmesh not None):
        self.body()
        if navmesh.world is not self.character._world:
            raise ValueError("an agent's navmesh must be of its own world")
        self.bind(self.character, navmesh)
        self.data.state.link, self.data.state.replan_in = WALK_LINK, 0
        drop_path(&self.data.state)

    @property
    def speed(self):
        return self.data.state.speed

    @speed.setter
    def speed(self, speed):
        self.data.state.speed = read_number(speed, "speed", 0, MAX_AGENT_SPEED)

    @property
    def position(self):
        return self.character.position

    @property
    def velocity(self):
        return self.character.velocity

    @property
    def yaw(self):
        return shorter_way(self.data.state.heading.yaw)

    @yaw.setter
    def yaw(self, yaw):
        self.data.state.heading = Heading(read_number(yaw, "yaw", -MAX_INPUT, MAX_INPUT), 0)
        self.data.state.last_yaw = self.data.state.heading.yaw

    @property
    def goal(self):
        return None if self.data.state.errand == NO_ERRAND else as_tuple(self.data.state.goal)

    @property
    def arrived(self):
        return self.data.state.arrived

    @property
    def stuck(self):
        """There is no way to its goal, or it has made no headway for some seconds."""
        return is_stuck(&self.data.state)

    @property
    def link(self):
        return None if self.data.state.link == WALK_LINK else LINK_NAMES[self.data.state.link]

    @property
    def corners(self):
        """[N, 3]: the next few of its path."""
        cdef const AgentState* state = &self.data.state
        return array_of(&state.corners[state.next_corner], (state.corner_count - state.next_corner, 3), np.float64)

    def _drawn(self, double alpha):
        """Its soles and its yaw, part of the way through the last tick; and whether a jump is under way."""
        cdef const AgentState* state = &self.data.state
        cdef Vec3 foot = along(self.body().position, state.travel, alpha - 1)
        return (as_tuple(raised(foot, lerp(state.last_step_lag, state.step_lag, alpha) - SKIN)),
                lerp(state.last_yaw, state.heading.yaw, alpha), state.motion.launched, state.motion.air_time)

    def _save(self):
        return (<const char*>&self.data.state)[:sizeof(AgentState)]

    def _load(self, bytes data not None):
        cdef AgentState state
        if not (unpack(data, &state, sizeof(state)) and 0 <= state.next_corner <= state.corner_count <= KEPT_CORNERS
                and 0 <= state.neighbour_count <= MAX_NEIGHBOURS
                and are_sane(<double*>&state, <double*>&state.motion.events - <double*>&state)
                and all([WALK_LINK <= state.links[i] <= LADDER_LINK for i in range(KEPT_CORNERS)])
                and (state.link == WALK_LINK or has_path(&state) and state.link == state.links[state.next_corner])):
            raise ValueError("the snapshot is damaged")
        self.data.state = state

    def __reduce__(self):
        return copyreg.__newobj__, (type(self),), (self.character, self._navmesh, self.data.tuning, self._save(),
                                                   getattr(self, "__dict__", {}))

    def __setstate__(self, tuple state not None):
        cdef Character character
        cdef NavMesh navmesh
        character, navmesh, self.data.tuning, saved, attributes = state
        self.bind(character, navmesh)
        self._load(saved)
        getattr(self, "__dict__", {}).update(attributes)


AGENT_STATE_SIZE = sizeof(AgentState)


def step_agents(list agents not None, dt):
    """A tick for each in turn. They are of one world and in the order in which they were made."""
    cdef double seconds = read_dt(dt)
    cdef Roster roster = Roster(<AgentEntry*>zeroed(len(agents), sizeof(AgentEntry)), 0)
    cdef AgentMotor agent
    cdef NavMesh fresh = None
    cdef Space* space
    cdef Vec3 start, velocity
    try:
        agents = [agent for agent in agents if seconds >= SHORTEST_TICK and agent.character._world is not None
                  and agent.character.shape.enabled]
        for agent in agents:
            roster.entries[roster.count] = AgentEntry(agent.character.shape.id, &agent.data)
            roster.count += 1
        for agent in agents:
            space = agent.character.writable_space()
            if agent._navmesh is not fresh:
                fresh = agent._navmesh
                fresh.refresh_statics()
            if wants_path(&agent.data, space, seconds):
                fresh.refresh()
                if not is_path_good(&agent.data):
                    agent.plan()
            start, velocity = agent.character.body.position, begin_agent_move(&agent.data, space, &roster, seconds)
            agent.character._move(velocity, seconds)
            end_agent_move(&agent.data, start, velocity, seconds)
            agent.character.publish()
    finally:
        free(roster.entries)

"""`Agent`: a character that finds its own way, with the model that shows it; and all those of a level."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any

from fpsgl._core import AGENT_STATE_SIZE, AgentMotor, Character, Collider, NavMesh, Platform, Prop, Trigger, step_agents
from fpsgl.animation import AnimatedCharacter, LocomotionParameters, animate_all
from fpsgl.control import Player, Settings, load_settings
from fpsgl.scene import Scene, values
from fpsgl.scene.values import Numbers

FALL_TIME = 0.15  # seconds in the air before it looks like a fall


class Agent(AgentMotor):
    """Made by `Level.add_agent`. `avatar` is its animated model, if it has one, and `data` is the user's."""

    avatar: AnimatedCharacter | None = None
    data: Any = None

    def follow(self, target: "Player | Agent | Collider", distance: float = 1.5) -> bool:
        """Keeps within `distance` of a thing that moves. It returns whether there is a way now, and keeps trying."""
        body = target.character if isinstance(target, Player | Agent) else target
        if not isinstance(body, Character | Prop | Platform | Trigger):
            raise TypeError(f"an agent follows a player, an agent or a collider that moves, not {target!r}")
        return self._follow(body, distance)

    def __repr__(self) -> str:
        return f"<Agent {self.character.name or self.character.id!r}>"

    def _motion(self, alpha: float) -> LocomotionParameters:
        soles, yaw, launched, air_time = self._drawn(alpha)
        x, rise, z = self.velocity
        state = "climb" if self.link == "ladder" else "jump" if launched else "fall" if air_time > FALL_TIME else "walk"
        return LocomotionParameters(
            soles,
            yaw,
            math.hypot(x, z),
            state=state,
            grounded=state == "walk",
            vertical_speed=rise,
            mode_phase=soles[1],
            alpha=alpha,
        )


class Agents:
    """They move in the order in which they were added."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._all: list[Agent] = []
        self._unposed = 0.0  # seconds stepped since their models last moved on

    def __iter__(self) -> Iterator[Agent]:
        """One whose character has been taken out of the world is gone."""
        return (agent for agent in self._all if agent.character.world is not None)

    def add(
        self, navmesh: NavMesh, foot: Numbers, model: Scene | None, speed: float, settings: Any, **options: Any
    ) -> Agent:
        settings = _default_settings() if settings is None else values.instance_of(Settings)(settings, "settings")
        agent = Agent(navmesh, foot, speed, settings, **options)
        if model is not None:
            try:
                name = agent.character.name or "agent"
                agent.avatar = AnimatedCharacter(model, self._scene, settings.animation.clips, name=name)
            except BaseException:
                navmesh.world.remove(agent.character)
                raise
            agent.avatar.fit(navmesh.height)
            agent.avatar.collider = agent.character
            agent.avatar.animate(agent._motion(1), 0)
        self._all.append(agent)
        return agent

    def remove(self, thing: object) -> bool:
        """Whether `thing` was one of them, or the character of one."""
        for agent in self._all:
            if thing is agent or thing is agent.character:
                self._all.remove(agent)
                if agent.character.world is not None:
                    agent.character.world.remove(agent.character)
                if agent.avatar:
                    agent.avatar.remove()
                return True
        return False

    def step(self, dt: float) -> None:
        step_agents(self._all, dt)
        self._unposed += dt

    def pose(self, alpha: float) -> None:
        """Animations advance by ticks alone, so that a replay shows the same poses at any frame rate."""
        shown = {agent: agent.avatar for agent in self._all if agent.avatar and agent.avatar.node.scene}
        for agent, avatar in shown.items():
            if agent.character.world is None:
                avatar.remove()
        present = [agent for agent in shown if agent.character.world is not None]
        seconds, self._unposed = self._unposed, 0.0
        animate_all([shown[agent] for agent in present], [agent._motion(alpha) for agent in present], seconds)

    def save(self) -> bytes:
        return b"".join(agent._save() for agent in self)

    @property
    def state_size(self) -> int:
        return AGENT_STATE_SIZE * sum(1 for _ in self)

    def load(self, data: bytes) -> None:
        for index, agent in enumerate(self):
            agent._load(data[index * AGENT_STATE_SIZE : (index + 1) * AGENT_STATE_SIZE])


@cache
def _default_settings() -> Settings:
    return load_settings("default")

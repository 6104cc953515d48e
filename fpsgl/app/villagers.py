"""The people who stroll round the playground."""

import random

import numpy as np

from fpsgl.animation import built_in_model
from fpsgl.level import Level
from fpsgl.navigation import Agent

TINTS = (1.0, 0.72, 0.62), (0.66, 0.82, 1.0), (0.76, 1.0, 0.7), (1.0, 0.94, 0.6)
SPEEDS, PAUSES = (1.1, 1.6), (1.0, 5.0)  # m/s, and seconds
NEAREST, FURTHEST = 7.0, 30.0  # metres from the spawn
ROOMY = 2.0  # square metres: the middle of a smaller triangle may be in the player's way on a stair or in a door


class Villagers:
    """Each walks to a spot from which it can get back, and waits a while. Every run is the same."""

    def __init__(self, level: Level) -> None:
        navmesh, self._random = level.navmesh, random.Random(0)
        middles = navmesh.vertices[navmesh.triangles].mean(axis=1)
        away = np.linalg.norm(middles - level.spawn, axis=1)
        joined = navmesh.reachable(level.spawn) & navmesh.reachable(level.spawn, back=True)
        self._spots = middles[joined & (navmesh.areas > ROOMY) & (away > NEAREST) & (away < FURTHEST)].tolist()
        self._waits: dict[Agent, float] = {}
        for tint, foot in zip(TINTS, self._random.sample(self._spots, min(len(TINTS), len(self._spots))), strict=False):
            agent = level.add_agent(foot, built_in_model(), self._random.uniform(*SPEEDS), name="villager")
            assert agent.avatar
            agent.avatar.node.tint = tint
            self._waits[agent] = 0.0

    def step(self, dt: float) -> None:
        for agent in self._waits:
            if agent.goal is None or agent.arrived or agent.stuck:
                self._waits[agent] -= dt
                if self._waits[agent] < 0 and agent.character.world:
                    agent.go_to(self._random.choice(self._spots))
                    self._waits[agent] = self._random.uniform(*PAUSES)

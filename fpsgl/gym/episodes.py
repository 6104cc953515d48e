"""Draws starts and goals that a path joins."""

import math

import numpy as np

from fpsgl._core import NavMesh
from fpsgl.scene.values import Numbers, Vector

LARGEST_WEIGHT = 4.0  # m² that one triangle counts for, so that a ground plane does not outweigh the town on it
START_ATTEMPTS = 200
GOAL_ATTEMPTS = 64  # for each start
STOREY = 1.5  # metres up or down from a drawn point to the floor that it stands for
ON_THE_MESH = 0.01  # metres sideways


class EpisodeSampler:
    """Starts are where the spawn leads. Goals are spread evenly over the floor at a path distance in range."""

    def __init__(self, navmesh: NavMesh, spawn: Numbers, min_distance: float, max_distance: float) -> None:
        reached = navmesh.reachable(spawn)
        if not reached.any():
            raise ValueError(f"there is nowhere to walk from the level's spawn at {tuple(spawn)}")
        self._navmesh, self._range = navmesh, (min_distance, max_distance)
        self._corners = navmesh.vertices[navmesh.triangles[reached]]
        self._weights = np.cumsum(np.minimum(navmesh.areas[reached], LARGEST_WEIGHT))
        self._low, self._high = self._corners.min(axis=(0, 1)), self._corners.max(axis=(0, 1))

    def sample(self, random: np.random.Generator) -> tuple[Vector, Vector]:
        for _ in range(START_ATTEMPTS):
            triangle = np.searchsorted(self._weights, random.uniform(0, self._weights[-1]))
            start = self._navmesh.nearest(random.dirichlet((1, 1, 1)) @ self._corners[triangle])
            if start and (goal := self._goal_for(start, random)):
                return start, goal
        raise ValueError("found no two places from {:g} to {:g} m apart by a path in this level".format(*self._range))

    def _goal_for(self, start: Vector, random: np.random.Generator) -> Vector | None:
        nearest, farthest = self._range
        low, high = np.maximum(self._low, np.subtract(start, farthest)), np.minimum(self._high, np.add(start, farthest))
        for x, y, z in random.uniform(low, high, (GOAL_ATTEMPTS, 3)).tolist():
            goal = self._navmesh.nearest((x, y, z), STOREY)
            beneath = goal is not None and math.hypot(goal[0] - x, goal[2] - z) < ON_THE_MESH
            if goal and beneath and nearest <= self._navmesh.distance(start, goal) <= farthest:
                return goal
        return None

"""PointGoal navigation (Anderson et al. 2018, "On Evaluation of Embodied Navigation Agents"), for a batch of agents."""

import math
import os
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from fpsgl._core import Crowd, NavMesh
from fpsgl.control import Settings, load_settings
from fpsgl.files import ASSETS
from fpsgl.gym.episodes import EpisodeSampler
from fpsgl.level import Level, load_level
from fpsgl.scene import Scene, values
from fpsgl.scene.values import Array
from fpsgl.sensors import CameraSensor

FORWARD, LEFT, RIGHT = range(3)
TICK = 1 / 60
FARTHEST_GOAL = 1e4  # metres that the "goal" observation is clipped to
MAX_BATCH_BYTES = 2**30  # of one step's observations
VIEW_BYTES = {"color": 3, "depth": 4}  # for a pixel
AGENT_BYTES = 4096  # its character, its generator and its rows


class PointGoal:
    """Each agent walks to a goal of its own. Arrays have a row for each, and agents neither see nor touch each other.

    For another task, override any of `begin`, `act`, `observe`, `evaluate` and `info`, and the spaces.
    """

    ticks = 6  # of the controller, in one step
    turn_angle = 15.0  # degrees
    success_distance = 0.5  # metres
    success_reward = 2.5
    slack_reward = -0.01  # on every step

    def __init__(
        self,
        count: int,
        level: str | os.PathLike[str] | Scene | Level | None = None,
        *,
        views: Collection[str] = ("color", "depth"),
        size: tuple[int, int] = (64, 64),
        fov: float = 90,
        max_depth: float = 20,
        min_distance: float = 2,
        max_distance: float = 20,
        settings: str | os.PathLike[str] | Settings = "default",
        scale: float = 1,
        threads: int = 1,
    ) -> None:
        self.views = tuple(values.one_of(*VIEW_BYTES)(view, "views") for view in _names(views))
        self.max_depth = values.between(1e-3)(max_depth, "max_depth")
        min_distance = values.between(0, FARTHEST_GOAL)(min_distance, "min_distance")
        max_distance = values.between(min_distance, FARTHEST_GOAL)(max_distance, "max_distance")
        width, height = size
        needed = count * (AGENT_BYTES + width * height * sum(VIEW_BYTES[view] for view in self.views))
        if needed > MAX_BATCH_BYTES:
            raise ValueError(
                f"{count:,} agents at {width}x{height} need {needed / 2**30:,.1f} GiB for each step; "
                f"the limit is {MAX_BATCH_BYTES / 2**30:g} GiB"
            )

        self.settings = settings if isinstance(settings, Settings) else load_settings(settings)
        body, walk = self.settings.body, self.settings.gaits["walk"]
        capsule: dict[str, Any] = {"radius": body.radius, "height": walk.height, "slope_limit": body.slope_limit}
        self.level = _opened(level, scale, capsule)
        self.level.pose()
        world = self.level.world
        self.sensor = CameraSensor(self.level, size=size, fov=fov, threads=threads)
        self.navmesh = NavMesh(world, body.radius, walk.height, body.step_height, body.slope_limit)
        self._sampler = EpisodeSampler(self.navmesh, self.level.spawn, min_distance, max_distance)
        self._eye = np.array([0, walk.eye_height, 0])
        feet = np.tile(self.level.spawn, (count, 1))
        self.crowd = Crowd(world, feet, threads, step_height=body.step_height, push_force=0, **capsule)

        self.yaws = np.zeros(count)  # degrees, anticlockwise from -Z as seen from above
        self.goals = np.zeros((count, 3))
        self.distances = np.zeros(count)  # by the shortest path, from here and from the start
        self.shortest = np.zeros(count)
        self.walked = np.zeros(count)

        low, high = np.array([[0, -math.pi, -FARTHEST_GOAL], [FARTHEST_GOAL, math.pi, FARTHEST_GOAL]], np.float32)
        pictures: dict[str, spaces.Space[Any]] = {
            "color": spaces.Box(0, 255, (height, width, 3), np.uint8),
            "depth": spaces.Box(0, self.max_depth, (height, width, 1), np.float32),
        }
        self.observation_space: spaces.Space[Any] = spaces.Dict(
            {"goal": spaces.Box(low, high), **{view: pictures[view] for view in self.views}}
        )
        self.action_space: spaces.Space[Any] = spaces.Discrete(3)

    def begin(self, rows: Array, generators: Sequence[np.random.Generator]) -> None:
        """Starts an episode for each of some agents, with that agent's generator."""
        starts = np.empty((len(rows), 3))
        for index, (row, random) in enumerate(zip(rows, generators, strict=True)):
            starts[index], self.goals[row] = self._sampler.sample(random)
            self.shortest[row] = self.distances[row] = self.navmesh.distance(starts[index], self.goals[row])
            self.yaws[row], self.walked[row] = random.uniform(-180, 180), 0
        self.crowd.teleport(rows, starts)

    def act(self, actions: Array) -> None:
        self.yaws += np.select([actions == LEFT, actions == RIGHT], [self.turn_angle, -self.turn_angle])
        self.walk(self.headings * (actions == FORWARD)[:, None])

    def walk(self, moves: Array) -> None:
        """Runs one step's ticks with [N, 2] inputs along the world's x and z."""
        before = self.crowd.positions
        for _ in range(self.ticks):
            self.crowd.step(self.settings, moves, TICK)
        self.walked += np.linalg.norm(self.crowd.positions - before, axis=1)

    def evaluate(self) -> tuple[Array, Array]:
        """The rewards for the step just taken, and which episodes it ended."""
        feet, before = self.crowd.positions, self.distances
        now = np.fromiter(map(self.navmesh.distance, feet.tolist(), self.goals.tolist()), float, len(feet))
        self.distances = np.where(np.isfinite(now), now, before)  # there is no path from mid-air
        arrived = self.arrived
        rewards = before - self.distances + self.slack_reward + self.success_reward * arrived
        return rewards, arrived | (feet[:, 1] < self.level.floor_limit)

    def observe(self, rows: Array) -> dict[str, Array]:
        offsets = self.goals[rows] - self.crowd.positions[rows]
        distances, heights = np.hypot(offsets[:, 0], offsets[:, 2]), offsets[:, 1]
        goal = np.column_stack([distances, self._bearings(offsets, rows), heights]).clip(-FARTHEST_GOAL, FARTHEST_GOAL)
        return {"goal": goal.astype(np.float32), **self.look(rows, self.views)}

    def look(self, rows: Array, views: Collection[str]) -> dict[str, Array]:
        """What some agents see."""
        if not views:
            return {}
        halves = np.radians(self.yaws[rows]) / 2
        rotations = np.zeros((len(rows), 4))
        rotations[:, 1], rotations[:, 3] = np.sin(halves), np.cos(halves)
        seen = self.sensor.capture(self.crowd.positions[rows] + self._eye, rotations, outputs=views)
        pictures = {view: getattr(seen, view) for view in views}
        if "depth" in pictures:
            pictures["depth"] = np.minimum(pictures["depth"], np.float32(self.max_depth))[..., None]
        return pictures

    def info(self) -> dict[str, Array]:
        """SPL is success weighted by path length: the shortest path over the one walked, or 0 without success."""
        arrived = self.arrived
        spl = np.divide(self.shortest, self.walked, out=np.ones(len(arrived)), where=self.walked > self.shortest)
        return {"success": arrived, "spl": spl * arrived, "distance_to_goal": self.distances.copy()}

    def shortest_path_actions(self) -> Array:
        """What a follower of the navigation mesh would do: a baseline, or a teacher."""
        feet = self.crowd.positions
        targets = self.goals.copy()
        for row, foot in enumerate(feet):
            if (path := self.navmesh.path(foot, targets[row])) is not None:
                ahead = np.linalg.norm((path - foot)[:, ::2], axis=1) > self.settings.body.radius
                targets[row] = path[ahead.argmax() if ahead.any() else -1]
        bearings = np.degrees(self._bearings(targets - feet, slice(None)))
        return np.select([bearings > self.turn_angle * 0.75, bearings < -self.turn_angle * 0.75], [LEFT, RIGHT])

    def close(self) -> None:
        if self.crowd.world:
            self.level.world.remove(self.crowd)

    @property
    def headings(self) -> Array:
        """[N, 2] unit vectors along the world's x and z."""
        yaws = np.radians(self.yaws)
        return -np.column_stack([np.sin(yaws), np.cos(yaws)])

    @property
    def arrived(self) -> Array:
        """Near the goal by the path too, and so not through a wall."""
        straight = np.linalg.norm(self.goals - self.crowd.positions, axis=1)
        return np.asarray(np.maximum(straight, self.distances) < self.success_distance)

    def _bearings(self, offsets: Array, rows: Array | slice) -> Array:
        """Radians to turn left."""
        turns = np.arctan2(-offsets[:, 0], -offsets[:, 2]) - np.radians(self.yaws[rows])
        return np.asarray((turns + math.pi) % math.tau - math.pi)


def _names(views: Collection[str]) -> Collection[str]:
    return (views,) if isinstance(views, str) else views


def _opened(level: str | os.PathLike[str] | Scene | Level | None, scale: float, capsule: dict[str, Any]) -> Level:
    if not isinstance(level, Scene | Level):
        path = ASSETS / "playground.glb" if level is None else level
        return load_level(path, scale, **capsule)
    if scale != 1:
        raise ValueError("scale applies to a level's file; give it to load_scene or load_level instead")
    return level if isinstance(level, Level) else Level(level, **capsule)

"""A task as a Gymnasium environment, for one agent or for many in one world."""

import operator
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from fpsgl.gym.point_goal import TICK, PointGoal
from fpsgl.scene import values
from fpsgl.scene.values import Array

Observation = dict[str, Array]
METADATA = {"render_modes": ["rgb_array"], "render_fps": round(1 / (TICK * PointGoal.ticks))}
RENDER_MODE = values.one_of(None, "rgb_array")
FIRST = np.array([0])


def register(name: str, task: type[PointGoal], max_episode_steps: int = 200) -> None:
    """Lets `gymnasium.make` and `gymnasium.make_vec` find a task by name."""
    gymnasium.register(
        name,
        entry_point=f"{__name__}:TaskEnv",
        vector_entry_point=f"{__name__}:TaskVectorEnv",
        max_episode_steps=max_episode_steps,
        kwargs={"task": task},
    )


class TaskEnv(gymnasium.Env[Observation, Any]):
    """One agent. `options` go to the task."""

    metadata = METADATA

    def __init__(
        self, level: Any = None, *, task: type[PointGoal] = PointGoal, render_mode: str | None = None, **options: Any
    ) -> None:
        self.render_mode = RENDER_MODE(render_mode, "render_mode")
        self.task = task(1, level, **options)
        self.observation_space, self.action_space = self.task.observation_space, self.task.action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.task.begin(FIRST, [self.np_random])
        return _row(self.task.observe(FIRST), 0), self._info()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        self.task.act(_checked(action, self.action_space)[None])
        rewards, ended = self.task.evaluate()
        return _row(self.task.observe(FIRST), 0), float(rewards[0]), bool(ended[0]), False, self._info()

    def render(self) -> Any:
        return self.task.look(FIRST, ["color"])["color"][0] if self.render_mode else None

    def close(self) -> None:
        self.task.close()

    def _info(self) -> dict[str, Any]:
        return {name: column.tolist()[0] for name, column in self.task.info().items()}


class TaskVectorEnv(VectorEnv[Observation, Array, Array]):
    """Many agents in one world, moved in one call and drawn in one. Each lives as a `TaskEnv` with its seed would."""

    def __init__(
        self,
        num_envs: int = 1,
        level: Any = None,
        *,
        task: type[PointGoal] = PointGoal,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        if operator.index(num_envs) < 1:
            raise ValueError(f"num_envs must be at least 1, not {num_envs}")
        self.num_envs, self.max_episode_steps = num_envs, max_episode_steps
        self.render_mode = RENDER_MODE(render_mode, "render_mode")
        self.metadata = {**METADATA, "autoreset_mode": AutoresetMode(autoreset_mode)}
        self.task = task(num_envs, level, **options)
        self.single_observation_space, self.single_action_space = self.task.observation_space, self.task.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._rows = np.arange(num_envs)
        self._generators: dict[int, np.random.Generator] = {}
        self._steps = np.zeros(num_envs, int)
        self._over = np.zeros(num_envs, bool)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Agent i gets `seed + i`, or its own of a list. `options={"reset_mask": flags}` resets only some."""
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + self.num_envs)
        seeds = [None] * self.num_envs if seed is None else seed
        if len(seeds) != self.num_envs:
            raise ValueError(f"give one seed or {self.num_envs}, not {len(seeds)}")
        rows = np.flatnonzero(np.broadcast_to((options or {}).get("reset_mask", True), self.num_envs))
        for row in rows.tolist():
            if seeds[row] is not None or row not in self._generators:
                self._generators[row] = np_random(seeds[row])[0]
        self._begin(rows)
        return self.task.observe(self._rows), self._info()

    def step(self, actions: Array) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        mode = self.metadata["autoreset_mode"]
        if len(self._generators) < self.num_envs or (mode is AutoresetMode.DISABLED and self._over.any()):
            raise gymnasium.error.ResetNeeded("call reset before step")
        self.task.act(_checked(actions, self.action_space))
        rewards, terminated = self.task.evaluate()
        self._steps += 1
        if len(waiting := self._rows[self._over]):
            self._begin(waiting)
            rewards[waiting], terminated[waiting] = 0, False
        truncated = self._steps >= (self.max_episode_steps or np.inf)
        self._over = terminated | truncated
        final = self._restart() if mode is AutoresetMode.SAME_STEP and self._over.any() else {}
        return self.task.observe(self._rows), rewards, terminated, truncated, self._info() | final

    def render(self) -> Any:
        return tuple(self.task.look(self._rows, ["color"])["color"]) if self.render_mode else None

    def close_extras(self, **_: Any) -> None:
        self.task.close()

    def _begin(self, rows: Array) -> None:
        self.task.begin(rows, [self._generators[row] for row in rows.tolist()])
        self._steps[rows], self._over[rows] = 0, False

    def _restart(self) -> dict[str, Any]:
        """Begins again the episodes that are over, and returns how they ended, as entries of `info`."""
        over, rows = self._over.copy(), self._rows[self._over]
        seen, observations = self.task.observe(rows), np.full(self.num_envs, None)
        observations[rows] = [_row(seen, index) for index in range(len(rows))]
        final = {"final_obs": observations, "_final_obs": over, "final_info": self._info(over), "_final_info": over}
        self._begin(rows)
        return final

    def _info(self, present: Array | None = None) -> dict[str, Any]:
        """Beside each entry, Gymnasium wants "_name": which rows have it."""
        info = self.task.info()
        return info | {f"_{name}": np.ones(self.num_envs, bool) if present is None else present for name in info}


def _row(observations: Observation, index: int) -> Observation:
    return {name: batch[index] for name, batch in observations.items()}


def _checked(action: Any, space: gymnasium.Space[Any]) -> Array:
    """Continuous actions are often a little out of bounds, and are left to the task."""
    given = np.asarray(action)
    if not (given.shape == space.shape if isinstance(space, gymnasium.spaces.Box) else space.contains(given)):
        raise ValueError(f"{action!r} is not in the action space, {space}")
    return given

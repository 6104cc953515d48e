"""Gymnasium environments in any level. Importing this registers PointGoal-v0."""

from fpsgl.gym.envs import TaskEnv, TaskVectorEnv, register
from fpsgl.gym.point_goal import PointGoal

__all__ = ["PointGoal", "TaskEnv", "TaskVectorEnv", "register"]

register("PointGoal-v0", PointGoal)

"""Collects rollouts from several Ray workers. The level is sent once, and a worker that dies is replaced.

    pip install "fpsgl[ray]"
    python rollouts.py castle.glb [WORKERS]

It joins the cluster that RAY_ADDRESS names, or else starts Ray on this machine.
"""

import os
import sys
import time

if "RAY_ADDRESS" not in os.environ:  # Ray reads these as it is imported
    os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # on any system: listen on loopback alone
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")

import gymnasium
import numpy as np
import ray

import fpsgl


class Worker:
    def __init__(self, level, agents=64):
        self.envs = gymnasium.make_vec("fpsgl.gym:PointGoal-v0", num_envs=agents, level=level)

    def rollout(self, number, steps=32):
        """It depends on its number alone, so one that is done again after a failure comes out the same."""
        seen, _ = self.envs.reset(seed=number * self.envs.num_envs)
        frames = []
        for _ in range(steps):
            actions = self.envs.task.shortest_path_actions()  # your policy goes here
            next_seen, rewards, terminated, truncated, _ = self.envs.step(actions)
            frames.append({**seen, "action": actions, "reward": rewards, "done": terminated | truncated})
            seen = next_seen
        return {name: np.stack([frame[name] for frame in frames]) for name in frames[0]}


def start_workers(level, count, **options):
    shared = ray.put(level)
    actor = ray.remote(num_cpus=1, max_restarts=3, max_task_retries=3)(Worker)
    return [actor.remote(shared, **options) for _ in range(count)], shared  # a restart needs `shared` to be alive


def collect(workers, numbers):
    """Yields the rollouts in order, each made by whichever worker was free."""
    return ray.util.ActorPool(workers).map(lambda worker, number: worker.rollout.remote(number), numbers)


if __name__ == "__main__":
    ray.init(include_dashboard=False)
    workers, shared = start_workers(fpsgl.load_level(sys.argv[1]), int([*sys.argv[2:], 2][0]))
    ray.get([worker.rollout.remote(0, steps=1) for worker in workers])
    began = time.perf_counter()
    steps = sum(rollout["reward"].size for rollout in collect(workers, range(24)))
    print(f"{len(workers)} workers: {steps / (time.perf_counter() - began):,.0f} steps a second")

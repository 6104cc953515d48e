"""Trains a small policy with PPO on the CPU, then tries it on goals that it has not seen.

pip install "fpsgl[gym]" stable-baselines3
python train.py [LEVEL] [STEPS]
"""

import sys

import gymnasium
import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

LEVEL, STEPS = [*sys.argv[1:], None][0], int([*sys.argv[2:], 1_000_000][0])
OPTIONS = {"level": LEVEL, "views": ["depth"], "size": (16, 8), "max_depth": 6}


class Batch(VecEnv):
    """Stable-Baselines3 has a vector interface of its own."""

    def __init__(self, envs):
        self.envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self):
        return self.envs.reset(seed=0)[0]

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        seen, rewards, terminated, truncated, info = self.envs.step(self.actions)
        infos = [{} for _ in rewards]
        for row in np.flatnonzero(truncated & ~terminated):
            infos[row] = {"TimeLimit.truncated": True, "terminal_observation": info["final_obs"][row]}
        return seen, rewards, terminated | truncated, infos

    def get_attr(self, name, indices=None):
        return [getattr(self.envs, name)] * self.num_envs

    def close(self):
        self.envs.close()

    set_attr = env_method = env_is_wrapped = None


def score(name, policy):
    """One episode for each agent, from seeds that training never used."""
    seen, _ = trial.reset(seed=1_000_000)
    playing, success, spl = np.ones(trial.num_envs, bool), 0, 0
    while playing.any():
        seen, _, terminated, truncated, info = trial.step(policy(seen))
        success, spl = success + info["success"] * playing, spl + info["spl"] * playing
        playing &= ~(terminated | truncated)
    print(f"{name:14} success {success.mean():6.1%}   SPL {spl.mean():.2f}")


envs = gymnasium.make_vec("fpsgl.gym:PointGoal-v0", num_envs=128, autoreset_mode="SameStep", **OPTIONS)
batch = VecNormalize(Batch(envs), norm_reward=False)
model = PPO("MultiInputPolicy", batch, 1e-3, n_steps=32, batch_size=512, n_epochs=4, gamma=0.98, ent_coef=0.02, seed=0)
model.learn(STEPS)

trial = gymnasium.make_vec("fpsgl.gym:PointGoal-v0", num_envs=500, **OPTIONS)
trial.action_space.seed(0)
score("random", lambda seen: trial.action_space.sample())
score("PPO", lambda seen: model.predict(batch.normalize_obs(seen))[0])
score("shortest path", lambda seen: trial.task.shortest_path_actions())

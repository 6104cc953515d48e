import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

KILL_A_WORKER = """
import os, runpy, signal
example = runpy.run_path("examples/gym/rollouts.py", run_name="example")
import numpy as np, ray, fpsgl
from tests.gym.test_point_goal import rooms

def pid_of(worker):
    return ray.get(worker.__ray_call__.remote(lambda _: os.getpid()))

ray.init(num_cpus=2, include_dashboard=False, object_store_memory=100_000_000)
workers, shared = example["start_workers"](fpsgl.Level(rooms()), 2, agents=4)
victim, _ = map(pid_of, workers)
alone = example["Worker"](rooms(), agents=4)
for number, rollout in enumerate(example["collect"](workers, range(12))):
    if number == 0:
        os.kill(victim, signal.SIGTERM if os.name == "nt" else signal.SIGKILL)
    assert all(np.array_equal(rollout[name], expected) for name, expected in alone.rollout(number).items())
assert number == 11 and pid_of(workers[0]) != victim
"""


def python(*arguments, **environment):
    env = {name: value for name, value in os.environ.items() if name != "RAY_ADDRESS"} | environment
    done = subprocess.run([sys.executable, *arguments], cwd=ROOT, env=env, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_rollouts_from_ray_are_all_there_and_right_after_a_worker_is_killed(tmp_path):
    pytest.importorskip("ray")
    # Without this file in its home folder, Ray asks the cloud providers' metadata addresses where it runs.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    python("-c", KILL_A_WORKER, HOME=str(tmp_path), USERPROFILE=str(tmp_path))


@pytest.mark.skipif("FPSGL_TRAIN" not in os.environ, reason="set FPSGL_TRAIN, with stable-baselines3 installed")
def test_a_short_training_beats_the_random_policy():
    printed = python("examples/gym/train.py", "assets/playground.glb", "100000")
    random, trained, shortest = map(float, re.findall(r"success +([\d.]+)%", printed))
    assert 3 * random < trained < shortest

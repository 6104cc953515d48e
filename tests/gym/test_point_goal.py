import math
import subprocess
import sys
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import fpsgl
import fpsgl.gym

NAME = "fpsgl.gym:PointGoal-v0"
FORWARD, LEFT, RIGHT = range(3)


def rooms():
    """Two rooms and a doorway, and a slab overhead that nothing leads to."""
    scene = fpsgl.Scene()
    boxes = [((12, 1, 8), (0, -0.5, 0)), ((0.1, 3, 6), (0, 1.5, -1)), ((4, 0.2, 4), (3, 6, 0))]
    boxes += [((0.2, 3, 8), (x, 1.5, 0)) for x in (-6, 6)] + [((12, 3, 0.2), (0, 1.5, z)) for z in (-4, 4)]
    for size, position in boxes:
        scene.add(fpsgl.Mesh.box(size), position=position)
    scene.add(name="spawn", position=(-3, 0, 0))
    return scene


def make(**options):
    return gymnasium.make(NAME, **{"level": rooms(), "size": (16, 12), **options})


def make_vec(count, **options):
    return gymnasium.make_vec(NAME, count, **{"level": rooms(), "size": (16, 12), **options})


def put(task, foot, goal, yaw=0):
    task.crowd.teleport([0], foot)
    task.goals[0], task.yaws[0] = goal, yaw
    task.shortest[0] = task.distances[0] = task.navmesh.distance(foot, goal)


def run(envs, steps=40):
    random = np.random.default_rng(1)
    results = [envs.reset(seed=5)]
    results += [envs.step(random.choice(3, envs.num_envs, p=(0.7, 0.2, 0.1))) for _ in range(steps)]
    envs.close()
    return results


@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_passes():
    check_env(make(render_mode="rgb_array").unwrapped)


def test_starts_and_goals_are_on_the_floor_that_can_be_reached_and_at_the_distance_asked():
    envs = make_vec(200, views=(), min_distance=3, max_distance=6)
    _, info = envs.reset(seed=0)
    assert ((info["distance_to_goal"] >= 3) & (info["distance_to_goal"] <= 6)).all()
    for points in envs.task.crowd.positions, envs.task.goals:
        assert np.abs(points[:, 1]).max() < 0.05
        assert 0.3 < (points[:, 0] > 0).mean() < 0.7
        assert len(np.unique(points, axis=0)) == 200


def test_following_the_shortest_path_arrives_and_earns_its_length():
    envs = make_vec(50, views=())
    _, first = envs.reset(seed=0)
    playing, earned, steps, left, spl = np.ones(50, bool), 0, 0, 0, 0
    while playing.any():
        _, rewards, terminated, truncated, info = envs.step(envs.task.shortest_path_actions())
        assert not (truncated & playing).any()
        assert (info["success"] == terminated).all()
        earned, steps, spl = earned + rewards * playing, steps + playing, spl + info["spl"] * playing
        left = left + info["distance_to_goal"] * (playing & terminated)
        playing &= ~terminated
    assert earned == pytest.approx(first["distance_to_goal"] - left + 2.5 - 0.01 * steps)
    assert spl.mean() > 0.95


def test_a_detour_lowers_spl():
    env = make(views=())
    env.reset(seed=0)
    put(env.unwrapped.task, (-3, 0, 0), (-3, 0, 2))
    turn_round = [LEFT] * 12
    for action in [FORWARD] * 5 + turn_round + [FORWARD] * 20:
        *_, terminated, _, info = env.step(action)
        if terminated:
            break
    assert info["success"] is True
    assert info["spl"] == pytest.approx(2 / (2 + 2 + 1.6), abs=0.05)


def test_a_goal_just_through_a_wall_is_not_reached():
    env = make(views=())
    env.reset(seed=0)
    env.unwrapped.task.success_distance = 1
    put(env.unwrapped.task, (-0.4, 0, -3), (0.4, 0, -3))
    *_, terminated, _, info = env.step(LEFT)
    assert not terminated
    assert info["distance_to_goal"] > 10


def test_the_agent_sees_the_wall_ahead_and_the_goal_to_its_left():
    env = make()
    env.reset(seed=0)
    put(env.unwrapped.task, (-3, 0, 0), (-3, 0, -2), yaw=-75)
    seen, *_ = env.step(RIGHT)
    assert seen["goal"] == pytest.approx([2, math.pi / 2, 0], abs=0.02)
    assert seen["depth"][6, 8, 0] == pytest.approx(2.95, abs=0.01)
    assert seen["depth"].max() == 20
    assert seen in env.observation_space


def test_walking_off_the_level_ends_the_episode_without_success():
    scene = fpsgl.Scene()
    scene.add(fpsgl.Mesh.box((6, 1, 6)))
    env = make(level=scene, views=())
    env.reset(seed=0)
    put(env.unwrapped.task, (0, 0.5, -2), (0, 0.5, 2))
    steps = [env.step(FORWARD) for _ in range(20)]
    assert steps[-1][2] and not steps[-1][4]["success"]
    assert np.isfinite([step[1] for step in steps]).all()


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_native_batch_is_what_separate_environments_would_be(mode):
    native = make_vec(3, max_episode_steps=15, autoreset_mode=mode, threads=2)
    separate = gymnasium.vector.SyncVectorEnv([partial(make, max_episode_steps=15)] * 3, autoreset_mode=mode)
    assert isinstance(native, fpsgl.gym.TaskVectorEnv)
    for ours, theirs in zip(run(native), run(separate), strict=True):
        assert data_equivalence(ours[:-1], theirs[:-1], exact=True)
        assert ours[-1].keys() == theirs[-1].keys()
        assert (ours[-1]["distance_to_goal"] == theirs[-1]["distance_to_goal"]).all()
        for row in np.flatnonzero(ours[-1].get("_final_obs", [])):
            assert data_equivalence(ours[-1]["final_obs"][row], theirs[-1]["final_obs"][row], exact=True)


@pytest.mark.parametrize("context", ["fork", "spawn"] if sys.platform == "linux" else ["spawn"])
def test_it_works_in_the_processes_of_an_async_vector_env(context):
    expected = run(make_vec(2, threads=2), 5)
    apart = make_vec(2, threads=2, vectorization_mode="async", vector_kwargs={"context": context})
    for ours, theirs in zip(expected, run(apart, 5), strict=True):
        assert data_equivalence(ours[:-1], theirs[:-1], exact=True)


def test_without_autoreset_a_mask_starts_some_agents_again():
    envs = make_vec(2, views=(), max_episode_steps=1, autoreset_mode="Disabled")
    envs.reset(seed=0)
    envs.step([LEFT, LEFT])
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step([LEFT, LEFT])
    goals = envs.task.goals.copy()
    envs.reset(options={"reset_mask": np.array([False, True])})
    assert (goals == envs.task.goals).all(axis=1).tolist() == [True, False]


def test_a_subclass_with_its_own_actions_and_reward_has_both_forms():
    class East(fpsgl.gym.PointGoal):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            self.action_space = gymnasium.spaces.Box(-1, 1, (2,))

        def act(self, actions):
            self.walk(actions)

        def evaluate(self):
            return self.crowd.velocities[:, 0], np.zeros(len(self.crowd), bool)

    fpsgl.gym.register("East-v0", East)
    env, envs = gymnasium.make("East-v0", level=rooms()), gymnasium.make_vec("East-v0", 2, level=rooms())
    env.reset(seed=1), envs.reset(seed=1)
    assert env.step([0.1, 0])[1] == envs.step([[0.1, 0], [0, 0]])[1][0] == pytest.approx(0.4)


def test_a_level_is_left_as_it_was_given():
    level = fpsgl.Level(rooms())
    crate = level.add_box((0.5, 0.5, 0.5), (-3, 0.25, -1))
    env = make(level=level, views=())
    env.reset(seed=0)
    put(env.unwrapped.task, (-3, 0, 0), (-3, 0, 3))
    for _ in range(10):
        env.step(FORWARD)
    env.close(), env.close()
    assert crate.position == (-3, 0.25, -1)
    assert crate.velocity == (0, 0, 0)
    assert env.unwrapped.task.crowd.world is None


@pytest.mark.parametrize(
    ("count", "options", "message"),
    [
        (10**7, {}, "GiB"),
        (1, {"size": (10**5, 10**5)}, "GiB"),
        (0, {}, "num_envs"),
        (1, {"views": ["colour"]}, "views"),
        (1, {"min_distance": 5, "max_distance": 4}, "max_distance"),
        (1, {"min_distance": 90, "max_distance": 100}, "no two places"),
        (1, {"level": fpsgl.Scene()}, "nowhere to walk"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(count, options, message):
    with pytest.raises(ValueError, match=message):
        make_vec(count, **options).reset(seed=0)


@pytest.mark.parametrize("actions", [[0], [0, 3], [0.5, 1], [[0, 1]]])
def test_actions_outside_the_space_are_refused(actions):
    envs = make_vec(2, views=())
    envs.reset(seed=0)
    with pytest.raises(ValueError, match="action space"):
        envs.step(actions)


def test_only_fpsgl_gym_loads_gymnasium_and_it_loads_no_gl():
    code = (
        "import sys, fpsgl; fpsgl.CameraSensor; assert 'gymnasium' not in sys.modules; import gymnasium;"
        f"gymnasium.make('{NAME}').reset(); assert not {{'moderngl', 'ray'}} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)

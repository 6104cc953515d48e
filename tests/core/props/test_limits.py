import math

import numpy as np
import pytest

import fpsgl
from tests.core.props.yard import DT, block, flat_world, grid, run


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("size", (1, 0, 1)),
        ("size", (1, 1, 1e4)),
        ("size", (1, 1)),
        ("position", (0, math.nan, 0)),
        ("mass", 0),
        ("mass", math.inf),
        ("rotation", (0, 0, 0, 0)),
        ("friction", -1),
        ("restitution", 1.5),
        ("layer", 2**40),
        ("mask", 2**40),
    ],
)
def test_a_bad_argument_is_named_and_adds_nothing(name, value):
    world = fpsgl.World()
    with pytest.raises(ValueError, match=name):
        world.add_box(**{"size": (1, 1, 1), "position": (0, 0, 0), name: value})
    assert world.colliders == []


@pytest.mark.parametrize("name", ["position", "velocity", "angular_velocity", "friction", "restitution", "gravity"])
def test_a_bad_value_changes_nothing(name):
    world = flat_world()
    ball = world.add_sphere(1, (0, 1, 0))
    run(world, 1)
    before, target = world.snapshot(), world if name == "gravity" else ball
    with pytest.raises(ValueError, match=name):
        setattr(target, name, np.multiply(getattr(target, name), math.nan))
    assert world.snapshot() == before


def test_a_removed_prop_can_be_read_and_not_changed():
    world = fpsgl.World()
    ball = world.add_sphere(1, (1, 2, 3), 4)
    world.remove(ball)
    assert (ball.position, ball.mass) == ((1, 2, 3), 4)
    with pytest.raises(ValueError, match="not in a world"):
        ball.apply_impulse((1, 0, 0))


def test_a_step_of_no_time_moves_nothing_and_a_huge_one_lasts_a_second():
    world = fpsgl.World()
    ball = world.add_sphere(1, (0, 0, 0))
    world.step(0)
    assert ball.position == ball.velocity == (0, 0, 0)
    world.step(1e6)
    assert ball.velocity == pytest.approx((0, -9.81, 0))


def test_a_prop_at_an_absurd_speed_is_slowed_and_stopped_by_a_wall():
    world = flat_world()
    ball = world.add_sphere(0.001, (0, 1, 0), restitution=0)
    ball.velocity = (0, -1e9, 0)
    assert ball.velocity == pytest.approx((0, -200, 0))
    run(world, 0.5)
    assert ball.position[1] == pytest.approx(0.001, abs=5e-4)


def test_a_prop_that_falls_for_ever_sleeps_at_the_edge_of_the_world():
    world = fpsgl.World(gravity=(0, -1e4, 0))
    crate = world.add_box((1, 1, 1), (0, -1e7, 0))
    for _ in range(51_000):
        world.step(1)
    assert crate.asleep
    assert crate.position == (0, -2e7, 0)


def test_a_thousand_boxes_in_one_spot_stay_above_the_floor():
    world = flat_world()
    crates = [world.add_box((1, 1, 1), (0, 0.5, 0)) for _ in range(1000)]
    run(world, 3 * DT)
    assert all(0 < crate.position[1] < 2 for crate in crates)


def test_a_box_rests_on_a_quarter_of_a_million_tiny_triangles():
    world = fpsgl.World()
    world.add_mesh(*grid(1.2, 354))
    crate = world.add_box((1, 1, 1), (0, 0.6, 0))
    run(world, 1.5)
    assert crate.asleep
    assert crate.position == pytest.approx((0, 0.5, 0), abs=0.002)


def test_a_crate_rests_far_from_the_origin_on_one_huge_triangle():
    world = fpsgl.World()
    world.add_mesh([(-1e7, 0, -1e7), (1e7, 0, -1e7), (1e7, 0, 1e7)], [(0, 1, 2), (0, 0, 1), (2, 2, 2)])
    crate = world.add_box((1, 1, 1), (9e6, 1, 0))
    run(world, 1.5)
    assert crate.asleep
    assert crate.position == pytest.approx((9e6, 0.5, 0), abs=0.002)


@pytest.mark.parametrize("seed", range(25))
def test_extreme_props_keep_a_state_that_can_be_saved(seed):
    rng = np.random.default_rng(seed)

    def extreme(low, high, count=None):
        return 10.0 ** rng.choice([low, high, rng.uniform(low, high)], count)

    world = flat_world(gravity=rng.uniform(-1, 1, 3) * extreme(-3, 4))
    platform = world.add_mesh(*block((3, 3, 3), (0, 0, 0)), kinematic=True)
    body = fpsgl.Character(world, (0, 0, 0), push_force=extreme(0, 12))
    props = []
    for ball in rng.random(8) < 0.5:
        add, size = (world.add_sphere, extreme(-3, 2)) if ball else (world.add_box, extreme(-3, 3, 3))
        position = rng.integers(-1, 2, 3)
        props.append(add(size, position, extreme(-3, 9), friction=extreme(-3, 2), restitution=rng.integers(2)))
    for _ in range(20):
        props[rng.integers(8)].apply_impulse(rng.uniform(-1, 1, 3) * extreme(-3, 12), rng.normal(size=3))
        platform.move_to(rng.uniform(-1, 1, 3) * extreme(-3, rng.choice([0, 7])), rng.normal(size=4))
        dt = rng.choice([0, 1e-300, 1e-9, 1e-4, DT, DT, DT, 0.1])
        world.step(dt)
        body.move(rng.uniform(-1, 1, 3) * extreme(0, 3), dt)
        saved = world.snapshot()
        world.restore(saved)
        assert world.snapshot() == saved

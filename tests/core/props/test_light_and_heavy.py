"""Forces that pass through light props: in rows, on heads and in stacks."""

import numpy as np
import pytest

import fpsgl
from tests.core.props.yard import DT, block, flat_world, run, ticks, walk


def row_of(world, masses, gap=0, balls=()):
    """Half-metre props along x from 0."""
    return [
        world.add_sphere(0.25, (0.25 + (0.5 + gap) * i, 0.25, 0), mass, friction=0.1, restitution=0)
        if i in balls
        else world.add_box((0.5, 0.5, 0.5), (0.25 + (0.5 + gap) * i, 0.25, 0), mass)
        for i, mass in enumerate(masses)
    ]


ROWS = [(1, 20), (0.001, 50), (0.05, 0.05, 0.05, 30), (20, 0.01, 20), (0.1, 5, 0.01, 1, 0.1, 40)]


@pytest.mark.parametrize("masses", ROWS)
@pytest.mark.parametrize(("gap", "speed", "rate"), [(0, 2, 60), (0.3, 4, 30), (0.1, 2, 144)])
def test_a_push_passes_along_a_row_whatever_its_masses(masses, gap, speed, rate):
    world = flat_world()
    row, body = row_of(world, masses, gap), fpsgl.Character(world, (-0.5, 0.01, 0))
    seen = walk(world, body, (speed, 0, 0), 3, lambda: [prop.position[0] for prop in row], 1 / rate)
    assert row[-1].velocity[0] > 0.9 * speed
    assert np.diff(seen).min() > 0.47


def test_a_push_passes_through_a_light_ball():
    world = flat_world()
    row = row_of(world, (1, 0.05, 20), balls=[1])
    walk(world, fpsgl.Character(world, (-0.5, 0.01, 0)), (2, 0, 0), 2)
    assert row[-1].position[0] > 4


@pytest.mark.parametrize("masses", [*ROWS, (0.05, 500)])
def test_a_row_against_a_wall_blocks(masses):
    world = flat_world()
    world.add_mesh(*block((1, 3, 9), (len(masses) / 2 + 0.5, 1.5, 0)))
    row_of(world, masses)
    body = fpsgl.Character(world, (-0.5, 0.01, 0))
    seen = walk(world, body, (4, 0, 0), 3, lambda: body.position[0])
    assert seen.max() < -0.29
    assert np.ptp(seen[-60:]) < 0.001


def under(masses, height=1.8, ceiling=None, is_ball=False):
    """A world, and 0.3 m props stacked over the origin from this height."""
    world = flat_world()
    if ceiling:
        world.add_mesh(*block((9, 1, 9), (0, ceiling + 0.5, 0)))
    add, size = (world.add_sphere, 0.15) if is_ball else (world.add_box, (0.3, 0.3, 0.3))
    return world, [add(size, (0, height + 0.175 + 0.3 * i, 0), mass) for i, mass in enumerate(masses)]


def jump_height(world):
    player, heights = fpsgl.Player(world, (0, 0.01, 0)), []
    for tick, _ in enumerate(ticks(world, 1.5)):
        player.step(fpsgl.Input(jump=tick == 30), DT)
        heights.append(player.position[1])
        assert world.capsule_fits(np.add(player.position, (0, 0.02, 0)), 0.28, 1.76, ignore=player.character)
    return max(heights)


@pytest.mark.parametrize(("masses", "is_ball"), [([0.05], False), ([0.05], True), ([0.05, 5, 0.2], False)])
def test_light_props_on_the_head_take_nothing_from_a_jump(masses, is_ball):
    assert jump_height(under(masses, is_ball=is_ball)[0]) == pytest.approx(jump_height(flat_world()), abs=0.01)


@pytest.mark.parametrize(
    ("masses", "ceiling", "most"), [([100], None, 0.03), ([5, 60], None, 0.03), ([0.05], 2.5, 0.4)]
)
def test_a_heavy_or_jammed_prop_on_the_head_stops_a_jump(masses, ceiling, most):
    world, props = under(masses, ceiling=ceiling)
    assert jump_height(world) < most
    assert props[0].position[1] < 2


def test_a_light_board_on_the_head_does_not_stop_a_climb():
    world = flat_world()
    for step in range(9):
        world.add_mesh(*block((9, 0.4 * (step + 1), 4), (4.85 + 0.3 * step, 0, 0)))
    world.add_box((1.5, 0.1, 1.5), (0, 1.88, 0), 0.05)
    body = fpsgl.Character(world, (0, 0.01, 0))
    walk(world, body, (3, 0, 0), 1.5)
    assert body.position[1] == pytest.approx(1.81, abs=0.01)


@pytest.mark.parametrize("rate", [20, 60, 90, 240])
@pytest.mark.parametrize("side", [0.1, 0.25, 1])
@pytest.mark.parametrize("gap", [0, 0.02])
def test_a_stack_of_fifteen_stands_and_sleeps(rate, side, gap):
    world = flat_world()
    cubes = [world.add_box([side] * 3, (0, side * ((1 + gap) * level + 0.5), 0)) for level in range(15)]
    run(world, 8, 1 / rate)
    assert all(cube.asleep for cube in cubes)
    assert cubes[-1].position == pytest.approx((0, 14.5 * side, 0), abs=0.02)


@pytest.mark.parametrize(
    ("masses", "ceiling", "stands"),
    [([0.05], None, True), ([0.05, 9], 2.5, True), ([0.05, 9], 2.3, False), ([0.05], 2, False), ([5, 60], None, False)],
)
def test_standing_up_lifts_light_props_that_have_room(masses, ceiling, stands):
    world, props = under(masses, 1.2, ceiling)
    body = fpsgl.Character(world, (0, 0.01, 0), height=1.2)
    walk(world, body, (0, 0, 0), 0.5)
    assert body.resize(1.8) == stands
    walk(world, body, (0, 0, 0), 0.5)
    assert props[0].position[1] == pytest.approx(1.97 if stands else 1.37, abs=0.01)

"""Props that platforms jam against the level, each other and characters."""

import numpy as np
import pytest

import fpsgl
from tests.core.props.yard import DT, block, corners, flat_world, rotate, run, ticks, turn

SEEDS = 20


def there_and_back(distance, speed, dt=DT, pause=0.3):
    """How far a platform has gone at each tick."""
    out = np.minimum(np.arange(1, distance / (speed * dt) + 1) * speed * dt, distance)
    return [*out, *[distance] * round(pause / dt), *out[::-1], 0]


def drive(world, body, platform, direction, path):
    """Whether the character was crushed on the way, and is not at the end."""
    crushed = []
    for distance in path:
        body.move((0, -5, 0), DT)
        platform.move_to(np.multiply(direction, distance))
        world.step(DT)
        crushed.append(body.crushed)
    return any(crushed) and not crushed[-1]


def add_prop(world, is_ball, side, centre, mass=10):
    if is_ball:
        return world.add_sphere(side / 2, centre, mass, restitution=0)
    return world.add_box([side] * 3, centre, mass)


def span(prop, is_ball, side):
    """The lowest and highest corner of its bounds."""
    points = np.add(prop.position, [[-side / 2], [side / 2]]) if is_ball else corners(prop, [side] * 3)
    return points.min(axis=0), points.max(axis=0)


def distance_to_axis(prop, is_ball, side, body):
    axis = np.add(body.position, np.linspace((0, 0.3, 0), (0, 1.5, 0), 61)) - prop.position
    if is_ball:
        return np.linalg.norm(axis, axis=1).min() - side / 2
    local = rotate(np.multiply(prop.rotation, (-1, -1, -1, 1)), axis)
    return np.linalg.norm(np.maximum(np.abs(local) - side / 2, 0), axis=1).min()


def random_row(rng, world, start):
    """One to four props along x, and where they end."""
    row = []
    for _ in range(rng.integers(1, 5)):
        is_ball, side = rng.random() < 0.3, rng.uniform(0.4, 0.7)
        row.append(
            (add_prop(world, is_ball, side, (start + side / 2, side / 2, 0), 10 ** rng.uniform(-1, 2.5)), is_ball, side)
        )
        start += side + rng.choice([0, 0.2])
    return row, start


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_door_leaves_whatever_it_jammed_between_itself_and_the_wall(seed):
    rng = np.random.default_rng(seed)
    world, dt = flat_world(), 1 / rng.choice([30, 60, 144])
    thickness, speed = rng.choice([0.02, 0.3, 3]), rng.choice([1, 4, 20])
    door = world.add_mesh(*block((thickness, 9, 90), (-thickness / 2, 4, 0)), kinematic=True)
    row, wall = random_row(rng, world, 0.2)
    world.add_mesh(*block((0.02, 40, 90), (wall + 0.01, 0, 0)))
    for x in there_and_back(wall + rng.uniform(-0.3, 0.3), speed, dt):
        door.move_to((x, 0, 0))
        world.step(dt)
        for low, high in (span(*item) for item in row):
            assert low[1] > -0.04
            assert high[0] < wall + 0.04
    assert min(span(*item)[0][0] for item in row) > -0.02


@pytest.mark.parametrize("seed", [*range(SEEDS), 25, 98, 150, 157, 329])  # in these a box is all but wrung out
def test_a_lift_brings_down_on_its_deck_whatever_it_jammed_against_a_ceiling(seed):
    rng = np.random.default_rng(seed)
    world, dt = fpsgl.World(), 1 / rng.choice([30, 60, 144])
    thickness, speed, side = rng.choice([0.02, 0.3, 3]), rng.choice([1, 4, 20]), rng.uniform(0.15, 0.8)
    lift = world.add_mesh(*block((90, thickness, 90), (0, -thickness / 2, 0)), kinematic=True)
    world.add_mesh(*block((90, 0.02, 90), (0, 3.01, 0)))
    balls = rng.random(rng.integers(1, 4)) < 0.3
    props = [
        add_prop(world, ball, side, (0, side * (i + 0.5), 0), 10 ** rng.uniform(0, 1.5)) for i, ball in enumerate(balls)
    ]
    for y in there_and_back(3 + rng.uniform(-0.9, 0.3) * side, speed, dt):
        lift.move_to((0, y, 0))
        world.step(dt)
        assert max(span(prop, ball, side)[1][1] for prop, ball in zip(props, balls, strict=True)) < 3.04
    run(world, 1.5, dt)
    assert min(span(prop, ball, side)[0][1] for prop, ball in zip(props, balls, strict=True)) == pytest.approx(
        0, abs=0.01
    )


@pytest.mark.parametrize("is_ball", [False, True])
@pytest.mark.parametrize("speed", [1, 30])
@pytest.mark.parametrize("thickness", [0.02, 2])
def test_a_press_leaves_a_prop_where_it_was(is_ball, speed, thickness):
    world = flat_world()
    press = world.add_mesh(*block((4, thickness, 4), (0, 1 + thickness / 2, 0)), kinematic=True)
    prop = add_prop(world, is_ball, 0.5, (0.3, 0.25, 0))
    for y in there_and_back(1.1, speed):
        press.move_to((0, -y, 0))
        world.step(DT)
        assert prop.position[1] == pytest.approx(0.25, abs=0.01)
    run(world, 1)
    assert prop.position == pytest.approx((0.3, 0.25, 0), abs=0.01)
    assert prop.asleep


@pytest.mark.parametrize("is_ball", [False, True])
@pytest.mark.parametrize("speed", [45, 720])
@pytest.mark.parametrize("thickness", [0.04, 0.5])
def test_a_swinging_door_leaves_a_prop_on_the_side_of_the_wall(is_ball, speed, thickness):
    world = flat_world()
    world.add_mesh(*block((90, 9, 0.1), (0, 0, -0.05)))
    world.add_mesh(*block((0.1, 9, 9), (2.1, 0, 0)))
    door = world.add_mesh(*block((thickness, 3, 2), (-thickness / 2, 1.5, 1)), kinematic=True)
    prop = add_prop(world, is_ball, 0.5, (1.2, 0.25, 0.4))
    for degrees in there_and_back(90, speed):
        door.move_to((0, 0, 0), turn((0, 1, 0), degrees))
        world.step(DT)
        low, high = span(prop, is_ball, 0.5)
        assert min(low[1], low[2], 2.05 - high[0]) > -0.03
    assert span(prop, is_ball, 0.5)[0][0] > -0.01


@pytest.mark.parametrize("speed", [1, 15])
def test_two_doors_leave_a_crate_between_them(speed):
    world = flat_world()
    doors = {side: world.add_mesh(*block((0.05, 3, 4), (side, 1.5, 0)), kinematic=True) for side in (-1, 1)}
    crate = world.add_box((0.6, 0.6, 0.6), (0.2, 0.3, 0))
    for x in there_and_back(0.975, speed):
        for side, door in doors.items():
            door.move_to((-side * x, 0, 0))
        world.step(DT)
    run(world, 1)
    assert crate.position == pytest.approx((0, 0.3, 0), abs=0.68)


def test_a_jam_repeats_after_a_restore():
    world = flat_world()
    world.add_mesh(*block((1, 4, 4), (1.5, 2, 0)))
    door = world.add_mesh(*block((1, 3, 4), (-0.5, 1.5, 0)), kinematic=True)
    world.add_box((0.6, 0.6, 0.6), (0.5, 0.3, 0))

    def play(path):
        for x in path:
            door.move_to((x, 0, 0))
            world.step(DT)
        return world.snapshot()

    path = there_and_back(0.9, 1)
    saved, expected = play(path[:50]), play(path[50:])
    world.restore(saved)
    assert play(path[50:]) == expected


@pytest.mark.parametrize("seed", range(SEEDS))
def test_props_driven_at_a_character_corner_it_and_do_not_enter_it(seed):
    rng = np.random.default_rng(seed)
    world, dt = flat_world(), 1 / rng.choice([30, 60, 144])
    thickness, speed = rng.choice([0.02, 3]), rng.choice([1, 4, 20])
    door = world.add_mesh(*block((thickness, 9, 9), (-thickness / 2, 4, 0)), kinematic=True)
    row, end = random_row(rng, world, 0.2)
    world.add_mesh(*block((0.02, 40, 90), (end + 2.01, 0, 0)))
    body, crushed = fpsgl.Character(world, (end + 0.5, 0.01, 0)), False
    for x in there_and_back(end + 1.3, speed, dt):
        body.move((0, -1, 0), dt)
        door.move_to((x, 0, 0))
        world.step(dt)
        crushed |= body.crushed
        assert min(distance_to_axis(*item, body) for item in row) > 0.27
        assert x < body.position[0] < end + 1.705
    assert crushed or any(is_ball for _, is_ball, _ in row) or len(row) > 1
    run(world, 0.5, dt)
    assert not body.crushed


@pytest.mark.parametrize("speed", [10, 50, 200])
@pytest.mark.parametrize("is_ball", [False, True])
@pytest.mark.parametrize("mass", [0.1, 500])
def test_a_heavy_crate_does_not_knock_a_prop_into_a_cornered_character(speed, is_ball, mass):
    world = flat_world()
    world.add_mesh(*block((1, 4, 9), (0.81, 2, 0)))
    body = fpsgl.Character(world, (0, 0.01, 0))
    body.move((0, -1, 0), DT)
    prop = add_prop(world, is_ball, 0.8, (-0.8, 0.4, 0), mass)
    crate = world.add_box((0.8, 0.8, 0.8), (-3, 0.4, 0), 500)
    crate.velocity = (speed, 0, 0)
    for _ in ticks(world, 0.6):
        body.move((0, -1, 0), DT)
        assert min(distance_to_axis(prop, is_ball, 0.8, body), distance_to_axis(crate, False, 0.8, body)) > 0.26
    assert body.position == pytest.approx((0, 0.01, 0), abs=0.01)


@pytest.mark.parametrize("speed", [1, 10, 60])
@pytest.mark.parametrize("is_ball", [False, True])
def test_a_thin_door_drives_a_prop_and_a_character_all_the_way_to_the_wall(speed, is_ball):
    world = flat_world()
    world.add_mesh(*block((1, 4, 9), (2.5, 2, 0)))
    door = world.add_mesh(*block((0.1, 4, 9), (-1.5, 2, 0)), kinematic=True)
    prop, body = add_prop(world, is_ball, 0.8, (-0.9, 0.4, 0)), fpsgl.Character(world, (0, 0.01, 0))
    assert drive(world, body, door, (1, 0, 0), there_and_back(2.5, speed))
    assert body.position[:2] == pytest.approx((1.69, 0.01), abs=0.01)
    assert 0.9 < prop.position[0] < body.position[0] - 0.3


@pytest.mark.parametrize("speed", [1, 6])
@pytest.mark.parametrize("thickness", [0.05, 1])
def test_a_lift_crushes_one_who_stands_on_a_crate_and_brings_both_down(speed, thickness):
    world = fpsgl.World()
    world.add_mesh(*block((9, 0.1, 9), (0, 4.05, 0)))
    lift = world.add_mesh(*block((4, thickness, 4), (0, -thickness / 2, 0)), kinematic=True)
    crate, body = world.add_box((1, 0.6, 1), (0, 0.3, 0)), fpsgl.Character(world, (0, 0.61, 0))
    assert drive(world, body, lift, (0, 1, 0), there_and_back(2.1, speed) + [0] * 90)
    assert (*crate.position, *body.position) == pytest.approx((0, 0.3, 0, 0, 0.61, 0), abs=0.03)


@pytest.mark.parametrize("speed", [0.5, 2, 8])
@pytest.mark.parametrize("mass", [0.1, 20, 500])
def test_a_door_pushes_a_crate_through_a_character_and_crushes_it_only_at_the_wall(speed, mass):
    world = flat_world()
    world.add_mesh(*block((1, 4, 9), (3.5, 2, 0)))
    door = world.add_mesh(*block((0.1, 4, 9), (-1, 2, 0)), kinematic=True)
    body, crate = fpsgl.Character(world, (0, 0.01, 0)), world.add_box((0.8, 0.8, 0.8), (1, 0.4, 0), mass)
    for x in there_and_back(2.9, speed):
        body.move((0, -1, 0), DT)
        door.move_to((x, 0, 0))
        world.step(DT)
        assert distance_to_axis(crate, False, 0.8, body) > 0.28
        assert body.crushed == (x > 2.55) or abs(x - 2.55) < 0.1
    assert (body.position[0], crate.position[0]) == pytest.approx((1.89, 2.6), abs=0.03)

import math

import numpy as np
import pytest

import fpsgl
from tests.core.props.yard import DT, block, flat_world, rotate, run, ticks, turn


def deck_with_crate(position, centre=(0, 0, 0)):
    world = fpsgl.World()
    deck = world.add_mesh(*block((12, 0.2, 12), np.add(centre, (0, -0.1, 0))), kinematic=True)
    crate = world.add_box((1, 1, 1), position)
    run(world, 1)
    assert crate.asleep
    return world, deck, crate


@pytest.mark.parametrize("rate", [30, 60, 144])
def test_a_crate_rides_a_lift_beside_a_character(rate):
    world, lift, crate = deck_with_crate((0, 0.5, 0))
    body = fpsgl.Character(world, (0.81, 0.01, 0))
    for time in np.arange(1, 4 * rate) / rate:
        body.move((0, -1, 0), 1 / rate)
        lift.move_to((0.5 - 0.5 * math.cos(2 * time), 2 - 2 * math.cos(2 * time), 0))
        world.step(1 / rate)
        assert np.subtract(crate.position, lift.position) == pytest.approx((0, 0.5, 0), abs=0.01)
        assert np.subtract(body.position, lift.position) == pytest.approx((0.81, 0.01, 0), abs=0.01)


@pytest.mark.parametrize("speed", [2, 10, 50])
def test_a_lift_that_starts_at_once_does_not_pass_through_a_crate(speed):
    world, lift, crate = deck_with_crate((0, 0.5, 0))
    for tick in range(1, 30):
        lift.move_to((0, speed * tick * DT, 0))
        world.step(DT)
        assert crate.position[1] - lift.position[1] == pytest.approx(0.5, abs=0.002 * speed)


@pytest.mark.parametrize("axis", [(0, 0, 0), (30, 0, -20)])
def test_a_crate_keeps_its_spot_on_a_turntable_beside_a_character(axis):
    world, table, crate = deck_with_crate(np.add(axis, (2, 0.5, 0)), axis)
    body = fpsgl.Character(world, np.add(axis, (2, 0.01, 0.81)))
    for time in np.arange(1, 1200) * DT:
        body.move((0, -1, 0), DT)
        rotation = turn((0, 1, 0), 60 * (time - 1 + math.exp(-time)))
        table.move_to(axis - rotate(rotation, axis), rotation)
        world.step(DT)
    assert np.subtract(crate.position, axis) == pytest.approx(rotate(rotation, (2, 0.5, 0)), abs=0.02)
    assert crate.angular_velocity == pytest.approx((0, 60, 0), abs=0.5)


def test_a_moving_wall_wakes_and_pushes_props():
    world = flat_world()
    wall = world.add_mesh(*block((0.1, 2, 6), (-1, 1, 0)), kinematic=True)
    crate, ball = world.add_box((1, 1, 1), (0, 0.5, -1)), world.add_sphere(0.5, (0, 0.5, 1), restitution=0)
    run(world, 1)
    for tick in range(1, 121):
        wall.move_to((tick * DT, 0, 0))
        world.step(DT)
    assert (crate.position[0], ball.position[0]) == pytest.approx((1.55, 1.55), abs=0.005)


def test_a_press_does_not_force_a_prop_through_the_floor():
    world = flat_world()
    press = world.add_mesh(*block((6, 1, 6), (0, 2, 0)), kinematic=True)
    props = [world.add_box((0.5, 0.5, 0.5), (-1, 0.25, 0)), world.add_sphere(0.25, (1, 0.25, 0))]
    for time in ticks(world, 3):
        press.move_to((0, -min(time, 1.5), 0))
        assert min(prop.position[1] for prop in props) > 0


def test_a_rider_knocks_a_sleeping_ball_off_a_post():
    world = flat_world()
    world.add_mesh(*block((0.1, 1, 0.1), (2, 0.5, 0.5)))
    ball = world.add_sphere(0.4, (2, 1.4, 0.5))
    cart = world.add_mesh(*block((0.6, 0.2, 0.6), (0, 0.1, 0)), kinematic=True)
    body = fpsgl.Character(world, (0, 0.21, 0))
    for time in ticks(world, 4):
        body.move((0, -1, 0), DT)
        cart.move_to((time, 0, 0))
        assert math.dist(ball.position[::2], body.position[::2]) > 0.69
    assert ball.position[1] < 0.5


@pytest.mark.parametrize("rate", [30, 60, 240])
@pytest.mark.parametrize("kind", ["crate", "ball", "two crates"])
def test_a_prop_that_a_wall_drives_at_a_cornered_character_stops_and_crushes_it(kind, rate):
    world = flat_world()
    world.add_mesh(*block((1, 4, 9), (1.5, 2, 0)))
    wall = world.add_mesh(*block((1, 4, 9), (-3 if kind == "two crates" else -2, 2, 0)), kinematic=True)
    prop = world.add_sphere(0.5, (-0.9, 0.5, 0)) if kind == "ball" else world.add_box((1, 1, 1), (-0.9, 0.5, 0))
    if kind == "two crates":
        world.add_box((1, 1, 1), (-1.95, 0.5, 0), mass=500)
    body = fpsgl.Character(world, (0, 0.01, 0))
    for time in ticks(world, 1.2, 1 / rate):
        body.move((0, -1, 0), 1 / rate)
        wall.move_to((time, 0, 0))
        assert body.position[0] - prop.position[0] > 0.8 - 2 / rate
        assert not body.crushed or body.position[0] > 0.68
    assert body.crushed
    assert body.position == pytest.approx((0.69, 0.01, 0), abs=0.005)
    wall.teleport((-5, 0, 0))
    run(world, 0.1, 1 / rate)
    assert not body.crushed

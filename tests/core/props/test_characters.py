import math

import numpy as np
import pytest

import fpsgl
from tests.core.props.yard import DT, block, corners, flat_world, rotate, run, ticks, tilt, turn, walk


def yard_with(size, mass, **options):
    """A crate whose near face is at x = 0, and a character facing it."""
    world = flat_world()
    crate = world.add_box(size, (size[0] / 2, size[1] / 2, 0), mass)
    return world, crate, fpsgl.Character(world, (-0.5, 0.01, 0), **options)


@pytest.mark.parametrize("side", [0.4, 0.6, 1, 1.5])
@pytest.mark.parametrize("speed", [1, 4])
def test_a_10_kg_crate_slides_steadily_ahead_of_a_walker(side, speed):
    world, crate, body = yard_with([side] * 3, 10)
    seen = walk(world, body, (speed, 0, 0), 3, lambda: (crate.velocity[0], body.velocity[0], tilt(crate)))
    assert seen[60:, :2] == pytest.approx(0.985 * speed, rel=0.01)
    assert seen[:, 0].max() <= speed
    assert seen[:, 2].max() < 1


def test_a_500_kg_crate_does_not_move():
    world, crate, body = yard_with((1, 1, 1), 500)
    walk(world, body, (4, 0, 0.2), 2)
    assert crate.position == pytest.approx((0.5, 0.5, 0), abs=0.001)
    assert body.position[0] == pytest.approx(-0.31, abs=0.003)


@pytest.mark.parametrize(("force", "moves"), [(0, False), (230, False), (260, True)])
def test_a_crate_moves_only_if_the_push_beats_its_friction(force, moves):
    world, crate, body = yard_with((1, 1, 1), 50, push_force=force)
    walk(world, body, (2, 0, 0), 2)
    assert crate.position[0] > 0.8 if moves else crate.position[0] < 0.501


def test_pushing_is_the_same_at_any_tick_rate():
    for rate in (30, 60, 144, 240):
        world, crate, body = yard_with((1, 1, 1), 60)
        body.teleport((-0.311, 0.01, 0))
        body.move((4, -1, 0), 1 / rate)
        walk(world, body, (4, 0, 0), 1, dt=1 / rate)
        assert crate.velocity[0] == pytest.approx(400 / 60 - 0.5 * 9.81, rel=0.02)


@pytest.mark.parametrize("size", [(0.5, 2, 0.5), (0.6, 1.3, 0.6), (0.4, 1.8, 1)])
@pytest.mark.parametrize("speed", [1, 4])
def test_a_tall_crate_topples_away_from_the_walker(size, speed):
    world, crate, body = yard_with(size, 20)
    walk(world, body, (speed, 0, 0), 1.5)
    run(world, 2)
    assert rotate(crate.rotation, (0, 1, 0)) == pytest.approx((1, 0, 0), abs=0.05)


@pytest.mark.parametrize("radius", [0.15, 0.3, 0.8])
def test_a_ball_rolls_ahead_of_a_walker(radius):
    world = flat_world()
    ball = world.add_sphere(radius, (1, radius, 0))
    walk(world, fpsgl.Character(world, (-0.5, 0.01, 0)), (2, 0, 0), 2)
    assert ball.velocity[0] == pytest.approx(2, abs=0.1)
    assert math.radians(-ball.angular_velocity[2]) * radius == pytest.approx(2, abs=0.1)


def test_a_crate_pushed_near_its_edge_turns():
    world, crate, body = yard_with((0.6, 0.6, 2), 10)
    body.teleport((-0.5, 0.01, 0.9))
    walk(world, body, (2, 0, 0), 0.6)
    assert crate.rotation[1] > 0.1


@pytest.mark.parametrize("mass", [0.1, 1, 10, 50])
@pytest.mark.parametrize(("speed", "yaw"), [(2, 0), (8, 0), (4, 8)])
def test_a_crate_pushed_into_a_wall_sinks_under_5_mm_and_does_not_shake(mass, speed, yaw):
    world, crate, body = yard_with((1, 1, 1), mass)
    crate.rotation = turn((0, 1, 0), yaw)
    world.add_mesh(*block((1, 3, 10), (2, 1.5, 0)))
    seen = walk(world, body, (speed, 0, 0), 4, lambda: corners(crate, (1, 1, 1)))
    assert 1.499 < seen[:, :, 0].max() < 1.505
    assert np.ptp(seen[-60:], axis=0).max() < 1e-4


def test_a_walker_pushes_a_row_of_crates():
    world, _, body = yard_with((0.8, 0.8, 0.8), 10)
    last = [world.add_box((0.8, 0.8, 0.8), (x, 0.4, 0)) for x in (1.4, 2.4)][-1]
    walk(world, body, (2, 0, 0), 2)
    assert last.velocity[0] == pytest.approx(2, abs=0.05)


def test_two_walkers_move_what_one_cannot():
    world = flat_world()
    crate = world.add_box((1, 1, 2), (0.5, 0.5, 0), 120)
    crowd = fpsgl.Crowd(world, [(-0.5, 0.01, -0.5), (-0.5, 0.01, 0.5)])
    for pushers, moved in ((1, False), (2, True)):
        for _ in ticks(world, 1):
            crowd.move([(2, -1, 0), (2 * (pushers - 1), -1, 0)], DT)
        assert (crate.position[0] > 0.51) == moved


@pytest.mark.parametrize("mass", [0.5, 10])
def test_one_can_stand_and_walk_on_a_crate_without_pushing_it(mass):
    world = flat_world()
    crate = world.add_box((2, 1, 2), (0, 0.5, 0), mass)
    body = fpsgl.Character(world, (-0.8, 1.3, 0.5))
    walk(world, body, (0, 0, 0), 1)
    walk(world, body, (1, 0, -0.5), 1.5)
    assert body.ground is crate
    assert crate.asleep
    assert crate.position == pytest.approx((0, 0.5, 0), abs=0.001)


def test_a_sliding_crate_carries_whoever_stands_on_it():
    world = flat_world()
    crate = world.add_box((2, 1, 2), (0, 0.5, 0), friction=0)
    body = fpsgl.Character(world, (0.5, 1.02, 0))
    walk(world, body, (0, 0, 0), 0.2)
    crate.velocity = (3, 0, 0)
    walk(world, body, (0, 0, 0), 1)
    assert (crate.position[0], body.position[0]) == pytest.approx((3, 3.5), abs=0.002)


@pytest.mark.parametrize("seed", range(30))
def test_a_thrown_prop_does_not_enter_or_move_a_character(seed):
    rng = np.random.default_rng(seed)
    world = flat_world()
    body = fpsgl.Character(world, (0, 0.01, 0))
    walk(world, body, (0, 0, 0), seed % 2 * 0.1)
    foot, start, mass = body.position, (-1.6, rng.uniform(0.8, 1.5), rng.uniform(-0.1, 0.1)), rng.uniform(1, 500)
    if seed % 3:
        prop = world.add_box(rng.uniform(0.2, 1, 3), start, mass, rotation=rng.normal(size=4))
    else:
        prop = world.add_sphere(rng.uniform(0.05, 0.5), start, mass)
    speed = rng.choice([5, 15, 50])
    prop.velocity = (speed, 0, 0)
    for _ in ticks(world, 1):
        assert world.capsule_fits(np.add(foot, (0, 0.01, 0)), 0.29, 1.78, ignore=body)
    assert prop.velocity[0] < 0.7 * speed
    assert body.position == foot


def test_a_plank_that_leans_on_a_character_falls_when_it_leaves():
    world = flat_world()
    body = fpsgl.Character(world, (0, 0.01, 0))
    plank = world.add_box((0.1, 1.5, 1), (-0.6, 0.75, 0), rotation=turn((0, 0, 1), -15), friction=1)
    walk(world, body, (0, 0, 0), 2)
    assert tilt(plank) < 25
    walk(world, body, (3, 0, 0), 2)
    assert tilt(plank) == pytest.approx(90, abs=1)


def test_a_character_placed_in_a_crate_gets_out_and_leaves_it_be():
    world, crate, body = yard_with((1, 1, 1), 10)
    body.teleport((-0.1, 0.01, 0))
    walk(world, body, (0, 0, 0), 1)
    assert crate.position == pytest.approx((0.5, 0.5, 0), abs=0.001)
    assert body.position[0] < -0.3


@pytest.mark.parametrize("options", [{"layer": 0}, {"mask": 2}])
def test_props_pass_through_a_character_that_cannot_touch_them(options):
    world = fpsgl.World(gravity=(0, 0, 0))
    fpsgl.Character(world, (0, 0, 0), **options)
    ball = world.add_sphere(0.2, (-1, 1, 0))
    ball.velocity = (2, 0, 0)
    run(world, 1)
    assert ball.position == pytest.approx((1, 1, 0))


def test_a_crate_driven_by_a_moving_wall_shoves_a_character_along():
    world, crate, body = yard_with((1, 1, 1), 10)
    wall = world.add_mesh(*block((1, 3, 6), (1.6, 1.5, 0)), kinematic=True)
    for time in ticks(world, 2):
        body.move((0, -1, 0), DT)
        wall.move_to((-1.5 * time, 0, 0))
        assert body.position[0] < crate.position[0] - 0.795
    assert crate.position == pytest.approx((-2.37, 0.5, 0), abs=0.03)


@pytest.mark.parametrize("preset", ["default", "classic", "shooter"])
def test_a_player_pushes_a_crate_at_close_to_walking_speed(preset):
    speeds = []
    for has_crate in (False, True):
        world = flat_world()
        world.add_box((1, 1, 1), (0, 0.5, -1.5)).enabled = has_crate
        player = fpsgl.Player(world, (0, 0.01, 0), fpsgl.load_settings(preset))
        track = []
        for _ in ticks(world, 4):
            player.step(fpsgl.Input(move=(0, 1)), DT)
            track.append(player.position[2])
        speeds.append(np.diff(track)[-60:])
    assert speeds[1] == pytest.approx(speeds[0], rel=0.03)


@pytest.mark.parametrize("seed", range(16, 22))
def test_a_walker_in_a_room_full_of_props_stays_out_of_them_and_they_stay_in(seed):
    rng = np.random.default_rng(seed)
    world = fpsgl.World()
    world.add_mesh(*block((6, 5, 6), (0, 2.5, 0)))
    body, props = fpsgl.Character(world, (0, 0.01, 0)), []
    for i in range(20):
        start = (rng.uniform(-2.4, 2.4), rng.uniform(2.4, 4.3), rng.uniform(-2.4, 2.4))
        if i % 4:
            props.append(world.add_box(rng.uniform(0.2, 1, 3), start, rng.uniform(1, 40), rotation=rng.normal(size=4)))
        else:
            props.append(world.add_sphere(rng.uniform(0.1, 0.5), start))
    for tick, _ in enumerate(ticks(world, 20)):
        if tick % 40 == 0:
            velocity = (rng.normal() * 4, -3, rng.normal() * 4)
        body.move(velocity, DT)
        assert world.capsule_fits(np.add(body.position, (0, 0.015, 0)), 0.285, 1.77, ignore=body)
    assert np.abs([np.subtract(prop.position, (0, 2.5, 0)) for prop in props]).max() < 3

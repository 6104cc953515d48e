import itertools
import math

import numpy as np
import pytest
from pytest import approx

import fpsgl
from fpsgl import Input
from tests.control.stage import (
    AHEAD,
    CREEP,
    DT,
    JUMP,
    RUN,
    STILL,
    add_block,
    eye_offset,
    flat_world,
    ground_speed,
    play,
    standing,
    tick,
    watch,
)

RIGHT = Input(move=(1, 0))


def body_yaw(player):
    return player.animation().yaw


def test_orbit_moves_at_once_relative_to_the_camera():
    player = standing("orbit")
    player.look(90, -20)
    assert player.facing == (0, 0, -1)
    tick(player, RIGHT)
    assert np.divide(player.velocity, ground_speed(player)) == approx((0, 0, 1), abs=1e-9)


@pytest.mark.parametrize("rate", [30, 240])
def test_orbit_turns_on_a_critically_damped_spring(rate):
    player = standing("orbit")
    turns = 2 / 0.12 * np.arange(1, rate // 2 + 1) / rate
    assert watch(player, RIGHT, 0.5, lambda: body_yaw(player), 1 / rate) == approx(
        -90 * (1 - (1 + turns) / np.exp(turns))
    )


def test_orbit_turns_by_the_shorter_way():
    player = standing("orbit", yaw=170)
    player.look(-20, 0)
    assert np.abs(watch(player, AHEAD, 1, lambda: body_yaw(player))).min() > 169.9


def test_orbit_closes_the_gap_at_10_a_second_snaps_and_stops_at_once():
    player = standing("orbit")
    speeds = watch(player, RUN, 0.5, lambda: ground_speed(player))
    assert speeds[5] == approx(5 * (1 - math.exp(-1)))
    assert speeds[23:25] == approx([5 * (1 - math.exp(-4)), 5])
    tick(player)
    assert player.velocity == (0, 0, 0)


@pytest.mark.parametrize(
    ("input", "gait", "speed"),
    [
        (AHEAD, "run", 5.8),
        (RUN, "walk", 1.6),
        (CREEP, "crouch", 1),
        (Input(move=(0, 0.75)), "run", 3.7),
        (Input(move=(0, 0.25)), "run", 0.8),
        (Input(move=(0, 0.5), run=True), "walk", 0.8),
    ],
)
def test_adventure_speed_is_piecewise_linear_in_forward_and_damped(input, gait, speed):
    player = standing("adventure")
    play(player, input, 0.1)
    assert ground_speed(player) == approx(speed * (1 - math.exp(-1)))
    play(player, input, 1)
    assert (player.gait, ground_speed(player)) == (gait, approx(speed))


@pytest.mark.parametrize(("degrees", "turn_speed"), [(135, 180), (90, 180), (60, 270), (-60, 270)])
def test_adventure_turns_faster_the_more_the_input_is_ahead(degrees, turn_speed):
    player, angle = standing("adventure"), math.radians(degrees)
    tick(player, Input(move=(math.sin(angle), math.cos(angle))))
    assert body_yaw(player) == approx(-angle * turn_speed * DT)
    assert (ground_speed(player) > 1e-9) == (abs(degrees) < 90)


def test_adventure_moves_where_the_body_faces():
    player = standing("adventure")
    play(player, AHEAD, 1)
    for _ in range(90):
        tick(player, Input(move=(0.1, -1)))
        assert player.velocity == approx(np.multiply(player.facing, ground_speed(player)), abs=1e-9)


def test_the_multipliers_scale_speed_and_playback():
    plain = standing("orbit")
    player = standing("orbit", changes={"move.speed_multiplier": 2, "animation.speed_multiplier": 3})
    assert player.animation().playback_rate == 1
    for each in (plain, player):
        each.strides = {"walk": [(0, 30)]}
        play(each, AHEAD, 1)
    assert (ground_speed(player), player.animation().playback_rate) == (approx(3), 3)
    assert player.animation().phase == approx(-3 * player.position[2] / 30)
    tick(player, JUMP)
    assert player.animation().playback_rate == 1


def test_forward_and_turn_are_damped_over_a_tenth_of_a_second():
    player = standing("adventure", changes={"move.standing_turn_speed": 0, "move.moving_turn_speed": 0})
    play(player, Input(move=(0.6, 0.8)), 0.1)
    parameters = player.animation()
    assert (parameters.forward, parameters.turn) == approx(np.array([0.8, math.atan2(0.6, 0.8)]) * (1 - math.exp(-1)))


def test_the_jump_leg_follows_the_cycle_and_is_frozen_at_take_off():
    player = standing("adventure")
    for _ in range(70):
        tick(player, AHEAD)
        now = player.animation()
        assert now.jump_leg == (now.forward if (now.phase + 0.2) % 1 < 0.5 else -now.forward)
    tick(player, JUMP)
    play(player, STILL, 0.2)
    in_air = player.animation()
    assert (in_air.jump_leg, in_air.phase, in_air.on_ground) == (now.jump_leg, now.phase, False)
    assert in_air.vertical_speed == approx(6 - 19.62 * (0.2 + DT / 2))


def test_footsteps_fall_on_the_foot_plants_of_a_characters_clips():
    player = standing("orbit")
    player.strides = {"walk": [(1, 1), (2, 2)]}
    play(player, AHEAD, 1)
    plants = [player.animation().phase for _ in range(240) if tick(player, AHEAD)]
    assert len(plants) == 8
    assert all(phase % 0.5 <= DT + 1e-9 for phase in plants)


def test_the_camera_hangs_behind_the_shoulder_and_faces_exactly_the_look_direction():
    player = standing("orbit")
    assert eye_offset(player) == approx((0.2, 1.375, 4))
    player.look(90, -30)
    play(player, RUN, 0.3)
    assert player.camera(0.4).forward == approx((math.cos(math.radians(30)), -0.5, 0))


@pytest.mark.parametrize("rate", [30, 240])
def test_follow_damping_trails_by_its_time_at_any_tick_rate(rate):
    player = standing("orbit")
    play(player, RUN, 2, 1 / rate)
    assert eye_offset(player)[2] == approx(4 + 5 * 0.05)


@pytest.mark.parametrize(("notches", "distance"), [(100, 1), (-100, 10), (2, 4 * math.exp(-0.24))])
def test_the_wheel_zooms_within_limits(notches, distance):
    player = standing("orbit")
    player.zoom(notches)
    play(player, STILL, 2)
    assert eye_offset(player)[2] == approx(distance)


def test_a_wall_pulls_the_camera_in_at_once_and_it_eases_back_out():
    world = flat_world()
    add_block(world, (-9, 0, -3), (9, 9, -2))
    player = standing("orbit", world)
    player.look(180, 0)
    assert player.camera().position[2] == approx(-1.9, abs=1e-3)
    tick(player)
    player.look(180, 0)
    distances = watch(player, STILL, 4, lambda: eye_offset(player)[2])
    assert distances[0] < 2.1
    assert (np.diff(distances) >= 0).all()
    assert distances[-1] == approx(4)


def near_corners(camera, aspect):
    half = camera.near * math.tan(math.radians(camera.fov / 2))
    axes = np.array([camera.right, camera.up, camera.forward])
    return (
        camera.position
        + np.array([(x * half * aspect, y * half, camera.near) for x in (-1, 1) for y in (-1, 1)]) @ axes
    )


@pytest.mark.parametrize(
    ("preset", "roof", "fov"), [("orbit", 3, 60), ("orbit", 1.25, 110), ("adventure", 0.85, 60), ("classic", 1.85, 90)]
)
def test_no_corner_of_the_near_plane_enters_a_wall_while_spinning_in_a_corner(preset, roof, fov):
    world, crouch = flat_world(), roof < 1.8
    add_block(world, (1, 0, -9), (2, 9, 9))
    add_block(world, (-9, 0, -2), (9, 9, -1))
    player = standing(preset, world, changes={"camera.fov": fov})
    play(player, Input(crouch=crouch), 0.1)
    add_block(world, (-99, roof, -99), (99, 9, 99))
    for count, alpha in itertools.product(range(120), (0.25, 0.5, 0.75, 1)):
        if alpha == 0.25:
            ahead = player.camera().forward
            tick(player, Input(move=(-ahead[2] - ahead[0], ahead[0] - ahead[2]), crouch=crouch))
        player.look(720 * DT / 4, 3 if count % 26 < 13 else -3)
        camera = player.camera(alpha)
        for points, gap in ((near_corners(camera, 32 / 9), 0), (np.array([camera.position]), 0.1)):
            x, y, z = points.T
            assert min((1 - x).min(), (z + 1).min(), y.min(), (roof - y).min()) >= gap - 1e-7


def test_the_body_fades_as_the_camera_closes_in():
    world = flat_world()
    add_block(world, (-9, 0, 0.3), (9, 9, 1))
    player = standing("orbit", world)
    opacities = [player.body_opacity(player.camera())]
    opacities += list(watch(player, AHEAD, 2, lambda: player.body_opacity(player.camera())))
    assert (opacities[0], opacities[-1]) == (0, 1)
    assert 0 <= np.diff(opacities).min() <= np.diff(opacities).max() < 0.2


def test_switching_view_keeps_the_place_and_look():
    player = standing("adventure")
    player.look(90, 0)
    player.view = "first"
    assert player.facing == approx((1, 0, 0))
    assert (eye_offset(player), player.body_opacity(player.camera())) == (approx((0, 1.4, 0)), 0)
    player.look(90, 0)
    player.view = "third"
    assert player.facing == approx((0, 0, 1))
    assert player.camera(0).position[2] == approx(-3.5)


@pytest.mark.parametrize("rate", [30, 60, 240])
def test_orbit_runs_along_a_wall_as_fast_at_any_tick_rate(rate):
    world = flat_world()
    add_block(world, (-99, 0, -2), (99, 9, -1))
    player = standing("orbit", world)
    play(player, Input(move=(1, 1), run=True), 2, 1 / rate)
    assert player.velocity == approx((5 / math.sqrt(2), 0, 0), abs=1e-3)


def test_orbit_starts_from_rest_when_the_wall_that_stopped_it_goes():
    world = flat_world()
    wall = add_block(world, (-9, 0, -2), (9, 9, -1))
    player = standing("orbit", world)
    play(player, RUN, 1)
    world.remove(wall)
    tick(player, RUN)
    assert ground_speed(player) == approx(5 * (1 - math.exp(-10 * DT)))


def test_the_camera_meets_a_moving_wall_where_it_is_drawn():
    world = flat_world()
    wall = add_block(world, (-9, 0, 0), (9, 9, 1), kinematic=True)
    wall.teleport((0, 0, 3))
    player = standing("orbit", world)
    for count in range(1, 20):
        wall.move_to((0, 0, 3 - 0.1 * count))
        tick(player)
        for alpha in (0.1, 0.5, 1):
            assert wall.pose(alpha)[0][2] - player.camera(alpha).position[2] == approx(0.1, abs=1e-3)


def camera_path(player, move, ticks=120):
    path = []
    for count in range(ticks):
        move(count / 20 - 3)
        tick(player)
        path += [player.camera(alpha).position for alpha in (0.5, 1)]
    return np.array(path)


@pytest.mark.parametrize("behind", [0.6, 2, 3.7])
@pytest.mark.parametrize("bars", [[(0, 0.2)], [(x / 5, 0.03) for x in range(-5, 5)]], ids=["post", "railings"])
def test_something_thin_that_passes_behind_does_not_move_the_camera(behind, bars):
    player = standing("orbit")
    world = player.character.world
    things = [add_block(world, (x, 0, behind), (x + width, 3, behind + width / 2), kinematic=True) for x, width in bars]
    for thing in things:
        thing.teleport((-3, 0, 0))
    path = camera_path(player, lambda x: [thing.move_to((x, 0, 0)) for thing in things])
    assert np.ptp(path, axis=0).max() < 1e-6


def test_a_character_that_passes_behind_does_not_move_the_camera():
    player = standing("orbit")
    other = fpsgl.Character(player.character.world, (-3, 0, 1.2))
    assert np.ptp(camera_path(player, lambda x: other.teleport((x, 0, 1.2))), axis=0).max() < 1e-6


@pytest.mark.parametrize("depth", [0.1, 3])
def test_the_camera_gives_way_to_a_post_or_an_end_on_wall_that_comes_right_through_it(depth):
    player = standing("orbit")
    post = add_block(player.character.world, (-0.12, 0, 3.95), (0.12, 3, 3.95 + depth), kinematic=True)
    post.teleport((-3, 0, -depth / 2))
    for count in range(120):
        post.move_to((count / 20 - 3, 0, -depth / 2))
        tick(player)
        x, _, z = np.subtract(player.camera().position, post.position)
        assert math.hypot(max(abs(x) - 0.12, 0), max(3.95 - z, z - 3.95 - depth, 0)) >= 0.1
        assert player.camera().position[2] > 3.8 - depth / 2

import math

import numpy as np
import pytest
from pytest import approx

from fpsgl import Input
from tests.control.stage import AHEAD, DT, STILL, ground_speed, play, standing, tick


def camera_pitch(player, alpha=1.0):
    return math.degrees(math.asin(np.clip(player.camera(alpha).forward[1], -1, 1)))


def test_a_new_player_faces_minus_z_and_yaw_grows_to_the_left():
    assert standing().facing == (0, 0, -1)
    assert standing(yaw=90).facing == approx((-1, 0, 0))


def test_looking_right_shows_before_any_tick_and_turns_the_body():
    player = standing()
    player.look(90, 0)
    assert player.yaw == approx(-90)
    assert player.facing == player.camera(0).forward == approx((1, 0, 0))


def test_looking_up_turns_the_camera_alone_and_costs_no_speed():
    player = standing("shooter")
    player.look(0, 80)
    tick(player, AHEAD)
    assert (player.facing, camera_pitch(player), ground_speed(player)) == ((0, 0, -1), approx(80), approx(6))


@pytest.mark.parametrize(
    ("preset", "down", "up"), [("classic", -90, 90), ("shooter", -90, 90), ("adventure", -75, 45), ("orbit", -30, 70)]
)
def test_any_mouse_move_lands_on_the_limit_in_its_direction(preset, down, up):
    player = standing(preset)
    for degrees in (181, 200, 359, 360, 450, 720, 1e9):
        for sign, limit in ((1, up), (1, up), (-1, down), (-1, down)):
            player.look(0, sign * degrees)
            assert player.pitch == approx(limit)


def test_random_mouse_moves_match_plain_clamped_angles():
    player, yaw, pitch = standing("orbit"), 0, 0
    for right, up in np.random.default_rng(0).normal(0, 60, (2000, 2)):
        player.look(right, up)
        yaw, pitch = yaw - right, np.clip(pitch + up, -30, 70)
        assert player.pitch == approx(pitch, abs=1e-9)
    assert player.yaw == approx((yaw + 180) % 360 - 180)
    assert player.camera().right[1] == approx(0, abs=1e-12)


def test_without_the_clamp_the_view_goes_over_the_top_and_comes_back_when_it_returns():
    player = standing(changes={"look.clamp_pitch": False})
    player.look(0, 135)
    assert player.camera().forward == approx((0, math.sqrt(0.5), math.sqrt(0.5)))
    player.settings = player.settings.replace({"look.clamp_pitch": True})
    assert player.pitch == approx(89)


def test_the_pitch_offset_tilts_the_camera():
    assert camera_pitch(standing(changes={"look.pitch_offset": -10})) == approx(-10)


@pytest.mark.parametrize("rate", [30, 60, 240])
def test_smoothing_closes_the_gap_at_5_a_second_at_any_tick_rate(rate):
    player = standing(changes={"look.smoothing": True})
    player.look(60, 30)
    assert player.yaw == 0
    play(player, STILL, 0.2, 1 / rate)
    assert (player.yaw, player.pitch) == approx(np.array([-60, 30]) * (1 - math.exp(-1)))


def test_a_smoothed_view_is_blended_between_ticks():
    player = standing(changes={"look.smoothing": True})
    player.look(0, 30)
    tick(player)
    assert [camera_pitch(player, alpha) for alpha in (0, 0.5)] == approx([0, player.pitch / 2], abs=1e-9)


def test_an_inputs_look_is_applied_before_its_step():
    player = standing("shooter")
    player.step(Input(move=(0, 1), look=(90, 0)), DT)
    assert player.velocity == approx((6, 0, 0), abs=1e-9)

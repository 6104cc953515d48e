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
    until,
    watch,
)

CROUCH = Input(crouch=True)


def tunnel_world(clearance):
    """A roof from z = -2 to z = -6."""
    world = flat_world()
    add_block(world, (-5, clearance, -6), (5, 3, -2))
    return world


@pytest.mark.parametrize(
    ("preset", "radius", "heights", "eyes"),
    [
        ("classic", 0.5, (1.8, 1.2), (1.7, 1.1)),
        ("shooter", 0.3, (1.8, 1.3), (1.65, 1.15)),
        ("adventure", 0.3, (1.6, 0.8), (1.4, 0.7)),
        ("orbit", 0.28, (1.8, 1.2), (1.375, 0.9)),
    ],
)
def test_crouching_lowers_capsule_and_eye_and_keeps_the_feet_in_place(preset, radius, heights, eyes):
    player = standing(preset)
    foot = player.position
    for input, height, eye in zip((STILL, CROUCH), heights, eyes, strict=True):
        play(player, input, 0.5)
        assert (player.character.radius, player.character.height, player.position) == (radius, height, foot)
        assert eye_offset(player)[1] == approx(eye)


def test_the_eye_moves_at_a_steady_speed():
    player = standing("shooter")
    assert np.diff(watch(player, CROUCH, 0.1, lambda: eye_offset(player)[1])) == approx(-4 * DT)


def test_standing_waits_for_headroom_and_needs_no_new_key_press():
    player = standing("shooter", tunnel_world(1.4))
    until(player, CREEP, lambda: player.position[2] < -3)
    play(player, RUN, 0.5)
    assert (player.state, player.character.height, ground_speed(player)) == ("crouch", 1.3, approx(2))
    until(player, AHEAD, lambda: player.state == "walk")
    assert -6.5 < player.position[2] < -6


@pytest.mark.parametrize("preset", ["default", "adventure"])
def test_a_player_put_under_a_low_roof_crouches_on_the_spot(preset):
    player = standing(preset, tunnel_world(1.3), (0, 0, -4))
    assert (player.gait, player.position) == ("crouch", approx((0, 0.01, -4), abs=0.003))


def test_the_eye_never_enters_a_roof_that_it_is_still_sinking_under():
    player = standing("shooter", tunnel_world(1.35), (0, 0, -1.6), {"camera.eye_speed": 0.1})
    for _ in range(60):
        tick(player, CREEP)
        for alpha in (0, 0.5, 1):
            _, y, z = player.camera(alpha).position
            assert z > -2 or y <= 1.25


@pytest.mark.parametrize(
    ("preset", "move", "gait"), [("shooter", 1, "run"), ("shooter", 0, "crouch"), ("classic", 1, "crouch")]
)
def test_run_and_crouch_held_together(preset, move, gait):
    player = standing(preset)
    tick(player, Input(move=(0, move), run=True, crouch=True))
    assert player.gait == gait


def test_adventure_crouches_only_on_the_ground_and_never_jumps_from_a_crouch():
    player = standing("adventure")
    assert play(player, Input(crouch=True, jump=True), 0.3) == []
    tick(player, JUMP)
    tick(player, CROUCH)
    assert (player.state, player.gait, player.character.height) == ("jump", "idle", 1.6)


def test_prone_needs_settings_alone(tmp_path):
    path = tmp_path / "prone.toml"
    path.write_text('preset = "shooter"\n[gaits.prone]\nspeed = 0.8\nheight = 0.5\n[keys]\nprone = "Z"\n')
    settings = fpsgl.load_settings(path)
    assert settings.keys["prone"] == ("z",)
    player = fpsgl.Player(tunnel_world(0.6), (0, 0, 0), settings)
    until(player, Input(move=(0, 1), held=["prone"]), lambda: player.position[2] < -3)
    play(player, RUN, 0.5)
    assert (player.gait, player.state, ground_speed(player)) == ("prone", "crouch", approx(0.8))
    assert eye_offset(player)[1] == approx(0.442)
    until(player, AHEAD, lambda: player.gait == "walk")
    assert (player.character.height, player.character.radius) == (1.8, 0.3)


def test_a_gait_that_runs_applies_only_while_moving():
    player = standing(changes={"gaits.dash": {"state": "run", "speed": 12}})
    tick(player, Input(held={"dash"}))
    assert player.gait == "idle"
    play(player, Input(move=(0, 1), held={"dash"}), 1)
    assert (player.gait, player.state, ground_speed(player)) == ("dash", "run", approx(12))


def test_new_settings_take_hold_in_mid_jump_and_keep_place_look_and_velocity():
    player = standing("shooter")
    tick(player, Input(move=(0, 1), jump=True, look=(20, 10)))
    before = player.position, player.velocity, player.yaw, player.pitch, player.state
    player.settings = fpsgl.load_settings("orbit")
    assert (player.position, player.velocity, player.yaw, player.pitch, player.state) == before
    play(player, AHEAD, 2)
    character = player.character
    assert (player.view, character.radius, character.step_height) == ("third", 0.28, 0.25)
    assert ground_speed(player) == approx(1.5)


def test_tuning_keeps_the_view_that_was_switched_to_and_survives_losing_the_gait_in_force():
    player = standing(changes={"gaits.prone.height": 0.6})
    player.view = "third"
    tick(player, Input(held=("prone",)))
    player.settings = fpsgl.load_settings()
    tick(player)
    assert (player.view, player.gait, player.character.height) == ("third", "idle", 1.8)

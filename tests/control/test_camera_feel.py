import numpy as np
import pytest
from pytest import approx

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
    kinds,
    play,
    stairs_world,
    standing,
    tick,
    until,
    watch,
)


def classic_curve(phase):
    half, t = divmod(phase % 2 * 2, 1)
    start, end = (0, 1, 0, -1, 0)[int(half) : int(half) + 2]
    return start + (end - start) * t * t * (3 - 2 * t)


@pytest.mark.parametrize("rate", [30, 240])
@pytest.mark.parametrize(("input", "count"), [(AHEAD, 20), (RUN, 34), (STILL, 0)])
def test_classic_footsteps_in_ten_seconds(input, count, rate):
    assert kinds(play(standing("classic"), input, 10, 1 / rate)) == ["footstep"] * count


def test_walking_into_a_wall_makes_no_footsteps():
    world = flat_world()
    add_block(world, (-5, 0, -2), (5, 3, -0.6))
    assert play(standing("classic", world), AHEAD, 3) == []


def test_the_first_footstep_after_landing_comes_half_a_unit_later():
    player = standing("classic")
    tick(player, JUMP)
    until(player, AHEAD, lambda: player.grounded)
    assert [kinds(tick(player, AHEAD)) for _ in range(3)] == [[], [], ["footstep"]]


@pytest.mark.parametrize(("input", "pitches"), [(AHEAD, {1.0}), (RUN, {1.3}), (CREEP, set())])
def test_shooter_footsteps_by_gait(input, pitches):
    assert {event.pitch for event in play(standing("shooter"), input, 5)} == pitches


def test_the_bob_follows_its_curve_in_every_frame():
    player = standing("classic")
    for count in range(90):
        tick(player, AHEAD)
        for alpha in (0.25, 1) if count else (1,):
            phase = 10 * (count + alpha) * DT / 5
            expected = 0.1 * classic_curve(phase), 1.7 + 0.1 * classic_curve(2 * phase)
            assert eye_offset(player, alpha)[:2] == approx(expected, abs=1e-9)


def test_the_bob_eases_out_over_a_fifth_of_a_second():
    player = standing("classic")
    play(player, AHEAD, 0.25)
    assert watch(player, STILL, 0.2, lambda: eye_offset(player)[0]) == approx(np.linspace(0.1, 0, 13)[1:], abs=1e-9)


def test_a_users_own_bob_curve():
    player = standing("classic", changes={"bob.curve": [[0, 0, 1], [1, 1, 1]]})
    play(player, AHEAD, 0.7)
    assert eye_offset(player)[0] == approx(0.1 * 0.4)


def test_landing_dips_the_eye_and_raises_it_again():
    player = standing("classic")
    tick(player, JUMP)
    until(player, STILL, lambda: player.grounded)
    expected = 1.7 - 0.1 * np.interp(np.arange(1, 31) * DT, (0, 0.2, 0.4), (0, 1, 0))
    assert watch(player, STILL, 0.5, lambda: eye_offset(player)[1]) == approx(expected)


def test_the_kick_follows_the_gait_and_reverses_from_where_it_stands():
    player = standing("classic", changes={"fov_kick.narrow_time": 2})
    for input, seconds, t in ((Input(run=True), 1, 0), (RUN, 0.5, 0.5), (AHEAD, 0.5, 0.25), (RUN, 2, 1)):
        play(player, input, seconds)
        assert player.camera().fov == approx(60 + 3 * t * t)
    play(player, Input(run=True), 2)
    assert player.camera().fov == approx(60)


@pytest.mark.parametrize(("preset", "changes"), [("classic", {"camera.reduce_motion": True}), ("shooter", {})])
def test_with_effects_off_the_eye_is_steady(preset, changes):
    player = standing(preset, changes=changes)
    tick(player, JUMP)
    seen = watch(player, RUN, 3, lambda: (*eye_offset(player), player.camera().fov))
    assert np.ptp(seen, axis=0) == approx(0, abs=1e-9)


def test_an_effect_works_in_any_preset_once_it_is_on():
    player = standing("shooter", changes={"fov_kick.enabled": True})
    play(player, RUN, 1)
    assert player.camera().fov == approx(66)


@pytest.mark.parametrize(("foot", "yaw"), [((0, 0, 0), 0), ((0, 2.2, -5), 180)])
def test_the_eye_glides_on_stairs(foot, yaw):
    def roughness(smoothing):
        changes = {"camera.step_smoothing": smoothing, "gaits.walk.speed": 3}
        player = standing("shooter", stairs_world(), foot, changes, yaw=yaw)
        return np.abs(np.diff(watch(player, AHEAD, 2.5, lambda: player.camera().position[1]), 2)).max()

    assert roughness(0.08) < 0.3 * roughness(0)


def test_frames_blend_the_last_two_ticks_and_never_change_the_simulation():
    player = standing("shooter")
    tick(player, AHEAD)
    before = player.snapshot()
    assert [player.camera(alpha).position[2] for alpha in (0, 0.25, 1)] == approx([0, -0.025, -0.1])
    assert player.snapshot() == before

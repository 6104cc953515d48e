import numpy as np
import pytest
from pytest import approx

import fpsgl
from fpsgl import Input, Mesh, Scene
from fpsgl.control import PRESETS
from tests.control.stage import AHEAD, DT, STILL, ground_speed, kinds, play, tick, until, watch
from tests.core.geometry import block, mesh, ribbon


def pool(depth=6, bank=0.5, flat=True):
    """The surface is at y = 0. A bank is at z = -6, and a beach rises towards +X."""
    scene = Scene()
    scene.add(Mesh(*mesh(ribbon([(-30, -depth), (5, -depth), (5 + 2.5 * (depth + 1), 1), (90, 1)]))))
    scene.add(Mesh(*mesh(block((-30, 5), (-depth, bank), (-30, -6)))))
    water = Mesh.plane((60, 60)) if flat else Mesh(*mesh(block((-30, 30), (-depth, 0), (-30, 30))))
    scene.add(water, name="Sea-water")
    return fpsgl.Level(scene)


def swimmer(level, preset="default", changes=None, foot=(0, 3, 0), **options):
    player = fpsgl.Player(level.world, foot, fpsgl.load_settings(preset).replace(changes or {}), **options)
    play(player, STILL, 8)
    return player


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("start", [8, -5.9])
def test_with_no_input_it_comes_to_rest_with_its_eyes_above_the_surface(preset, flat, start):
    player = swimmer(pool(flat=flat), preset, foot=(0, start, 0))
    play(player, STILL, 3)
    assert (player.mode, player.state, player.velocity) == ("swim", "swim", (0, 0, 0))
    assert 0.1 < player.position[1] + player.eye_height < 0.35


def test_a_fall_into_water_is_one_splash_and_no_trigger_event():
    level = pool()
    (event,) = play(fpsgl.Player(level.world, (0, 5, 0)), STILL, 6)
    assert (event.kind, event.collider, event.position) == ("splash", level.colliders["Sea"], approx((0, 0, 0)))
    assert event.speed == approx(14, abs=1)


def test_shallows_slow_a_walk_more_the_deeper_they_are():
    speeds = []
    for depth in 0.001, 0.3, 0.6, 1.1:
        player = swimmer(pool(depth), foot=(0, 0, 20))
        play(player, AHEAD, 1)
        assert player.mode == "walk"
        speeds.append(ground_speed(player) / player.settings.gaits["walk"].speed)
    assert speeds == approx([1, 0.84, 0.67, 0.5], abs=0.01)


def test_it_dives_along_the_view_and_keeps_to_the_surface_looking_up():
    player = swimmer(pool(), foot=(0, 0, 20), pitch=-45)
    play(player, AHEAD, 1.5)
    assert player.velocity == approx(np.array([0, -1, -1]) * 2.2 / 2**0.5, abs=0.01)
    player.look(0, 120)
    assert set(watch(player, AHEAD, 5, lambda: player.mode)) == {"swim"}
    assert player.character.water_depth == approx(1.44, abs=0.02) and ground_speed(player) == approx(2.2, abs=0.01)


@pytest.mark.parametrize("preset", PRESETS)
def test_it_leaves_by_a_beach_once(preset):
    player = swimmer(pool(3), preset, yaw=-90)
    modes = watch(player, AHEAD, 12, lambda: player.mode)
    assert (modes[1:] != modes[:-1]).sum() == 1 and player.position[1] == approx(1.01, abs=0.01)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("changes", [{}, {"gaits.standing.jump_speed": 0, "air.gravity": 90, "move.air_control": 0}])
@pytest.mark.parametrize(("bank", "leaves"), [(0.05, True), (0.5, True), (0.7, False)])
def test_a_jump_at_a_low_bank_climbs_out(preset, changes, bank, leaves):
    player = swimmer(pool(bank=bank), preset, changes, (0, -1, -4))
    play(player, AHEAD, 2)
    assert player.mode == "swim"
    tick(player, Input(move=(0, 1), jump=True))
    play(player, AHEAD, 2)
    assert (player.grounded and player.position[1] > bank) == leaves


@pytest.mark.parametrize("preset", ["default", "platformer"])
@pytest.mark.parametrize("degrees", [48, 55, 63, 70, 80])
def test_a_jump_climbs_out_at_a_bank_too_steep_to_walk(preset, degrees):
    scene = Scene()
    scene.add(Mesh(*mesh(ribbon([(-30, -4), (4 - 4.3 / np.tan(np.radians(degrees)), -4), (4, 0.3), (30, 0.3)]))))
    scene.add(Mesh.plane((60, 60)), name="Sea-water")
    player = swimmer(fpsgl.Level(scene), preset, foot=(0, -1, 0), yaw=-90)
    play(player, AHEAD, 3)
    tick(player, Input(move=(0, 1), jump=True))
    play(player, AHEAD, 2)
    assert player.grounded and player.position[1] > 0.3


def test_it_swims_on_to_a_ledge_under_water():
    player = swimmer(pool(bank=-0.6), foot=(0, -1, -4))
    until(player, AHEAD, lambda: player.grounded and player.mode == "walk")
    assert player.position[1] == approx(-0.59, abs=0.01)


def test_a_room_under_a_pool_stays_dry():
    scene = Scene()
    scene.add(Mesh.plane((30, 30)))
    scene.add(Mesh.box((9, 0.1, 9)), position=(0, 2, 0))
    scene.add(Mesh.plane((8, 8)), name="Pool-Water.001", position=(0, 4, 0))
    level = fpsgl.Level(scene)
    player = fpsgl.Player(level.world, (0, 0, 0))
    assert "splash" not in kinds(tick(player, Input(jump=True)) + play(player, STILL, 1))
    assert level.world.water_at((0, 2.1, 0)) and not level.world.water_at((0, 1.8, 0))


@pytest.mark.parametrize("rate", [30, 60, 240])
@pytest.mark.parametrize("density", [5, 250, 700, 1300])
@pytest.mark.parametrize("is_ball", [False, True])
def test_a_prop_floats_or_sinks_by_its_density_and_sleeps(rate, density, is_ball):
    world = pool().world
    if is_ball:
        prop = world.add_sphere(0.2, (0, 2, 0), density * 4 / 3 * np.pi * 0.008)
    else:
        prop = world.add_box((1, 0.4, 1), (0, 2, 0), density * 0.4, rotation=(0.2, 0.3, 0.1, 1))
    heights = [world.step(1 / rate) or prop.position[1] for _ in range(20 * rate)]
    part = min((0.2 - heights[-1]) / 0.4, 1)
    assert prop.asleep and max(heights[rate:]) < 0.6
    assert (part * part * (3 - 2 * part) if is_ball else part) == approx(min(density / 1000, 1), abs=0.02)
    assert (heights[-1] < -5.7) == (density > 1000)


def test_rising_water_lifts_a_sleeping_crate():
    level = pool()
    crate, water = level.add_box((1, 0.5, 1), (0, 0, 0), 250), level.colliders["Sea"]
    for count in range(1200):
        water.position = np.add(water.position, (0, 0.005 * (600 < count <= 800), 0))
        level.step(DT)
    assert crate.position[1] == approx(1, abs=0.02)

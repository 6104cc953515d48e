import math
import pickle

import numpy as np
import pytest
from pytest import approx

import fpsgl
from fpsgl import Input, Mesh, Scene
from fpsgl.control import PRESETS
from fpsgl.scene import transforms
from tests.control.stage import AHEAD, DT, JUMP, STILL, kinds, play, tick, until, watch
from tests.core import brute_force
from tests.core.geometry import block, mesh

HEIGHT = 4


def rungs(length, width=0.5):
    rails = [block((x - 0.025, x + 0.025), (0, length), (0.06, 0.11)) for x in (-width / 2, width / 2)]
    bars = [block((-width / 2, width / 2), (y, y + 0.03), (0.07, 0.1)) for y in np.arange(0.3, length - 0.1, 0.3)]
    return np.concatenate(rails + bars)


def tower(lean=0, extra=0, solid=False, roof=None):
    """A wall at z = 0 with its landing towards -Z. The ladder's lean is baked into its vertices."""
    scene, length = Scene(), (HEIGHT + extra) / math.cos(math.radians(lean))
    scene.add(Mesh.plane((60, 60)))
    scene.add(Mesh(*mesh(block((-9, 9), (HEIGHT - 0.2 if lean < 0 else 0, HEIGHT), (-25, 0)))))
    if roof:
        scene.add(Mesh(*mesh(block((-9, 9), (roof, roof + 0.1), (0, 9)))))
    soup = block((-0.3, 0.3), (0, length), (0, 0.1)) if solid else rungs(length)
    soup = soup @ transforms.compose((0, 0, 0), transforms.quat_from_euler(pitch=-math.radians(lean)))[:3, :3]
    scene.add(Mesh(*mesh(soup + np.array([0, 0, HEIGHT * math.tan(math.radians(lean))]))), name="Iron-ladder")
    return fpsgl.Level(scene)


def walker(level, foot, preset="default", yaw=0):
    return fpsgl.Player(level.world, foot, fpsgl.load_settings(preset), yaw)


def follow(level, player, input, done, dt=DT):
    """Checks on the way that it is never inside anything, nor thrown. Returns the modes that it went through."""
    feet, modes = [player.position], []
    for _ in range(round(12 / dt)):
        level.step(dt)
        player.step(input, dt)
        feet.append(player.position)
        modes += [player.mode] if modes[-1:] != [player.mode] else []
        if done():
            break
    assert done(), (player.position, modes)
    vertices, triangles = level.scene.triangles()
    body, sample = player.character, feet[1 :: len(feet) // 30]
    assert brute_force.capsule_depths(sample, body.radius, body.height, vertices[triangles]).max() < 1e-3
    assert np.diff(feet, axis=0)[:, 1].max() < max(5 * dt, body.step_height + 0.02)
    return modes


def on_landing(player):
    return lambda: player.grounded and player.position[1] > HEIGHT - 0.01 and player.position[2] < -1


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("solid", [False, True])
@pytest.mark.parametrize(("lean", "extra"), [(0, 0), (0, 1), (0, -0.3), (15, 0), (15, 0.8), (40, 0), (-12, 0)])
def test_holding_forward_climbs_a_ladder_and_steps_off_on_to_its_landing(preset, solid, lean, extra):
    level = tower(lean, extra, solid)
    player = walker(level, (0.1, 0, 6), preset)
    assert "climb" in follow(level, player, AHEAD, on_landing(player))


@pytest.mark.parametrize("rate", [20, 240])
@pytest.mark.parametrize("yaw", [-60, -30, 45])
def test_a_slanted_approach_climbs_too(yaw, rate):
    level = tower()
    player = walker(level, (2.6 * math.tan(math.radians(yaw)), 0, 3), yaw=yaw)
    assert follow(level, player, AHEAD, on_landing(player), 1 / rate) == ["walk", "climb", "walk"]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("run", [False, True])
@pytest.mark.parametrize(("lean", "extra"), [(0, 0), (0, 1), (20, 0)])
def test_walking_off_the_top_catches_the_ladder_and_goes_down_it(preset, run, lean, extra):
    level = tower(lean, extra, solid=True)
    player, falls = walker(level, (0, HEIGHT, -3), preset, yaw=180), []

    def is_down():
        falls.append(player.velocity[1])
        return player.grounded and player.position[1] < 0.1

    assert "climb" in follow(level, player, Input(move=(0, 1), run=run), is_down)
    assert min(falls) > -4.5


def half_way(preset="default", **options):
    level = tower(**options)
    player = walker(level, (0, 0, 2), preset)
    until(player, AHEAD, lambda: player.position[1] > 1.5)
    return level, player


def test_with_no_input_it_hangs_still_and_backwards_goes_down():
    _, player = half_way()
    play(player, STILL, 0.5)
    assert not np.ptp(watch(player, STILL, 1, lambda: player.position), axis=0).any()
    assert (player.state, player.mode) == ("climb", "climb")
    play(player, Input(move=(0, -1)), 2)
    assert player.grounded and player.mode == "walk" and player.position[2] > 2


@pytest.mark.parametrize("preset", ["default", "platformer"])
def test_a_jump_leaves_the_ladder(preset):
    _, player = half_way(preset)
    assert kinds(tick(player, JUMP)) == ["jump"]
    assert player.mode == "walk" and player.velocity[1] < player.settings.climb.jump_speed and player.velocity[2] > 2
    until(player, STILL, lambda: player.grounded)


def test_a_ceiling_stops_a_climb():
    level, player = half_way(roof=3.6)
    follow(level, player, AHEAD, lambda: player.time > 4)
    assert (player.mode, player.position[1]) == ("climb", approx(1.79, abs=0.01))


def test_walking_past_a_ladder_along_its_wall_takes_no_hold():
    level = tower()
    player = walker(level, (-3, 0, 0.45))
    assert set(watch(player, Input(move=(1, 0)), 2, lambda: player.mode)) == {"walk"}


def test_removing_a_ladder_drops_its_climber():
    level, player = half_way()
    level.remove(level.colliders["Iron"])
    until(player, STILL, lambda: player.grounded)


def test_a_climb_rolls_back_and_is_pickled():
    level, player = half_way()
    saved, twin = (level.snapshot(), player.snapshot()), pickle.loads(pickle.dumps(player))
    first = watch(player, AHEAD, 2, lambda: player.position)
    level.restore(saved[0])
    player.restore(saved[1])
    assert (watch(player, AHEAD, 2, lambda: player.position) == first).all()
    assert (watch(twin, AHEAD, 2, lambda: twin.position) == first).all()


@pytest.mark.parametrize("spin", [0, 40])
def test_a_ladder_on_a_platform_carries_its_climber(spin):
    world = fpsgl.World()
    soup = block((-9, 9), (-1, 0), (-9, 9)), block((-3, 3), (0, HEIGHT), (-9, 0)), rungs(HEIGHT)
    ship = world.add_mesh(*mesh(*soup), kinematic=True)
    centre = (0, HEIGHT / 2, 0.085)
    ladder, player = world.add_trigger((0.55, HEIGHT, 0.05), centre, kind="ladder"), fpsgl.Player(world, (0, 0, 2))
    for count in range(330):
        pose = (8 * count * DT, 2 * count * DT, 0), transforms.quat_from_euler(math.radians(spin * count * DT))
        ship.move_to(*pose)
        ladder.position, ladder.rotation = transforms.rotate(centre, pose[1], pose[0]), pose[1]
        assert kinds(tick(player, STILL if 70 < count < 170 else AHEAD)) in ([], ["footstep"])
        assert player.mode == "climb" or not 60 < count < 170
    assert player.character.ground is ship and player.position[1] - ship.position[1] == approx(HEIGHT, abs=0.02)

"""Feet on the ground that is there, hands on ladders and ledges, and bodies that strafe, swim and look."""

import numpy as np
import pytest

from fpsgl import Input, Level, Mesh, Scene, World
from fpsgl.scene.transforms import quat_from_euler
from tests.animation.walkers import DT, FORWARD, Walker

RISER, TREAD, STEPS = 0.17, 0.29, 12
STAIRS = [((8, RISER, 9), (0, RISER * (row + 0.5), -5.5 - row * TREAD)) for row in range(STEPS)]


def world_of(*boxes):
    world = World()
    for size, position in boxes:
        box = Mesh.box(size)
        world.add_mesh(box.vertices + np.array(position), box.triangles)
    return world


def boots(walker):
    """The vertices of the left and of the right, for a walker that stands on the level and faces -Z."""
    body = walker.body()
    return [np.flatnonzero((body[:, 1] < 0.12) & (side * body[:, 0] > 0)) for side in (-1, 1)]


BOOTS = boots(Walker())


def gaps(walker):
    """From each boot's lowest point to whatever is under it."""
    vertices, ignored = walker.vertices(), walker.player.character
    rays = (walker.world.raycast_batch(vertices[boot] + (0, 0.3, 0), (0, -1, 0), ignore=ignored) for boot in BOOTS)
    return np.array([hits.distance.min() - 0.3 for hits in rays])


def at(walker, bone):
    return np.array(walker.avatar.bone(bone).world_position)


@pytest.mark.parametrize("run", [False, True])
@pytest.mark.parametrize("down", [False, True])
def test_on_stairs_boots_neither_sink_hover_nor_jump(run, down):
    walker = Walker(world=world_of(*STAIRS))
    walker.player.teleport((0, RISER * STEPS + 0.01, -6) if down else (0, 0.01, 1), yaw=190 if down else 10)
    depths, planted, joints, rows = [], [], [], np.arange(STEPS + 1)
    for _ in range(260):
        walker.tick(Input(move=(0, 1), run=run))
        if -4.2 < walker.player.position[2] < -1.1:
            _, y, z = walker.vertices()[np.concatenate(BOOTS)].T[:, :, None]
            behind = np.maximum(-z - 1 - rows * TREAD, 0) * (rows < STEPS)
            depths.append(np.hypot(behind, np.maximum(rows * RISER - y, 0)).min(axis=1).max())
            side, since = divmod(walker.player.animation().phase, 0.5)
            planted += [gaps(walker)[int(side)]] if 0.04 < since < (0.2 if run else 0.45) else []
            joints.append([at(walker, bone)[1] for bone in ("Hips", "Foot.L", "Foot.R")])
        elif joints:
            break
    assert max(depths) < 0.05
    assert max(planted) < 0.03
    assert np.abs(np.diff(joints, axis=0)).max() < (0.18 if run else 0.09)


@pytest.mark.parametrize("yaw", [0, 90, 215])
def test_on_a_slope_both_soles_lie_flat(yaw):
    world = World()
    world.add_mesh([(-9, 0, 4), (9, 0, 4), (0, 6, -8)], [(0, 1, 2)])
    walker = Walker(world=world)
    walker.player.teleport((0, 2.05, 0), yaw=yaw)
    walker.run(Input(), 0.8)
    assert gaps(walker) == pytest.approx(0, abs=0.01)
    for side in "LR":
        assert walker.avatar.bone(f"Foot.{side}").world_matrix[1, :3] @ (0, 0.894, 0.447) > 0.98


@pytest.mark.parametrize("thing", ["kerb", "prop"])
def test_one_foot_stands_on_what_the_other_is_beside(thing):
    kerb = (1, 0.2, 1), (0.52, 0.1, 0)
    world = world_of(kerb) if thing == "kerb" else World()
    if thing == "prop":
        world.add_box(*kerb, mass=200)
    walker = Walker(world=world, start=(0, 0.22, 0)).run(Input(), 0.8)
    assert at(walker, "Foot.R")[1] - at(walker, "Foot.L")[1] == pytest.approx(0.2, abs=0.02)
    assert gaps(walker) == pytest.approx(0, abs=0.01)


def test_a_foot_does_not_reach_down_a_cliff():
    walker = Walker(world=world_of(((2, 3, 2), (1.02, 1.5, 0))), start=(0, 3.02, 0)).run(Input(), 0.6)
    assert at(walker, "Foot.L")[1] > 3 and at(walker, "Hips")[1] > 3.9


def test_feet_ride_a_rising_turning_platform_without_a_step():
    world, deck = World(), Mesh.box((4, 0.2, 4))
    platform = world.add_mesh(deck.vertices, deck.triangles, kinematic=True)
    walker = Walker(world=world, start=(1, 0.11, 0))
    for tick in range(60):
        platform.move_to((0, 3 * tick * DT, 0), quat_from_euler(2 * tick * DT))
        world.step(DT), walker.player.step(Input(), DT)
        walker.draw(alpha := 0.1 + tick * 0.37 % 0.9)
        soles = [walker.vertices()[boot, 1].min() for boot in BOOTS]
        assert soles == pytest.approx([platform.pose(alpha)[0][1] + 0.1] * 2, abs=0.01)


def test_turning_on_the_spot_is_done_in_steps():
    walker, places = Walker(**{"move.turning": "strafe"}), []
    for tick in range(130):
        walker.tick(Input(look=(2 * (tick < 60), 0)))
        places.append([at(walker, f"Foot.{side}") for side in "LR"])
    places = np.array(places)
    lifted, moves = places[..., 1] > places[0, :, 1] + 0.002, np.linalg.norm(np.diff(places, axis=0), axis=2)
    assert lifted.any(axis=0).all() and not lifted.all(axis=1).any()
    assert moves[~(lifted[1:] | lifted[:-1])].max() < 0.004
    assert walker.avatar.bone("Foot.L").world_matrix[2, :3] @ walker.player.facing > 0.9


def test_foot_ik_can_be_turned_off():
    walker = Walker(world=world_of(((1, 0.2, 1), (0.52, 0.1, 0))), start=(0, 0.22, 0), **{"animation.foot_ik": False})
    assert at(walker.run(Input(), 0.3), "Foot.R")[1] == pytest.approx(at(walker, "Foot.L")[1], abs=0.005)


@pytest.mark.parametrize("move", [(1, 0), (-0.7, 0.7), (0, -1), (-0.7, -0.7)])
def test_a_strafing_body_faces_the_view_and_its_feet_do_not_slide(move):
    walker = Walker(**{"move.turning": "strafe"})
    for run in False, True:
        assert walker.slide(Input(move=move, run=run), np.concatenate(BOOTS)) < 0.1
        assert walker.avatar.bone("Head").world_matrix[2, 2] < -0.9


def test_an_aiming_body_strafes_and_points_where_the_view_does():
    walker, aim = Walker(), Input(move=(1, 0), actions={"aim"})
    walker.avatar.play("Aim", loop=True, mask="spine")
    walker.player.look(0, 25 - walker.player.pitch)
    assert walker.slide(aim, np.concatenate(BOOTS)) < 0.1
    assert walker.avatar.bone("Grip.R").world_matrix[2, :3] @ walker.player.camera().forward > 0.96


@pytest.mark.parametrize("point", [(3, 3, -2), (-2, 0, -1)])
def test_the_head_turns_to_a_point_and_back(point):
    walker = Walker()
    feet = at(walker, "Foot.L")
    walker.avatar.look_at(point)
    walker.run(Input(), 0.6)
    way = point - at(walker, "Head")
    assert walker.avatar.bone("Head").world_matrix[2, :3] @ way / np.linalg.norm(way) > 0.97
    assert at(walker, "Foot.L") == pytest.approx(feet, abs=0.002)
    walker.avatar.look_at(None)
    assert walker.run(Input(), 0.6).avatar.bone("Head").world_matrix[2, 2] < -0.97


@pytest.mark.parametrize(("lean", "spacing"), [(0, 0.3), (15, 0.27)])
def test_hands_hold_still_on_the_rungs_of_a_ladder(lean, spacing):
    scene = Scene()
    scene.add(Mesh.plane((9, 9)))
    ladder = scene.add(name="a-ladder", position=(0, 0, -1), rotation=quat_from_euler(pitch=-np.radians(lean)))
    for rung in range(1, 25):
        scene.add(Mesh.box((0.6, 0.04, 0.04)), parent=ladder, position=(0, spacing * rung, 0))
    walker = Walker(world=Level(scene).world).run(FORWARD, 1)
    grips = np.array([np.append(at(walker.run(FORWARD, DT), "Grip.R"), 1) for _ in range(70)])
    assert walker.player.mode == "climb"
    _, up, out, _ = (grips @ np.linalg.inv(ladder.world_matrix)).T
    holding = np.abs(np.diff(up)) < 0.004
    assert holding.mean() > 0.3
    assert np.abs((up[1:][holding] + spacing / 2) % spacing - spacing / 2).max() < 0.06
    assert np.abs(out[1:][holding]).max() < 0.08


def test_no_hand_climbs_the_air_above_a_ladder():
    scene = Scene()
    scene.add(Mesh.plane((9, 9)))
    scene.add(Mesh.box((3, 3, 3)), position=(0, 1.5, -2.5))
    scene.add(Mesh.box((0.6, 3, 0.1)), name="a-ladder", position=(0, 1.5, -0.95))
    walker = Walker(world=Level(scene).world)
    hands = [at(walker, "Grip.L")[1] for _ in range(130) if walker.run(FORWARD, DT).player.position[1] < 2.7]
    assert 3 < max(hands) < 3.5 and walker.player.position[1] > 3


def test_hands_press_on_the_ledge_of_a_mantle():
    walker = Walker(world=world_of(((2, 2.4, 3), (0, 1.2, -1.85))), **{"mantle.height": 1.7})
    walker.tick(Input(move=(0, 1), jump=True))
    hands = [at(walker, "Grip.L") for _ in range(70) if walker.run(FORWARD, DT).player.mode == "mantle"]
    assert np.mean([abs(y - 2.44) < 0.05 and z < -0.35 for _, y, z in hands]) > 0.3


def test_a_swimmer_treads_water_upright_strokes_level_and_dives_head_first():
    scene = Scene()
    scene.add(Mesh.plane((60, 60)))
    scene.add(Mesh.box((60, 9, 60)), name="sea-water", position=(0, 4.5, 0))
    walker = Walker(world=Level(scene).world, start=(0, 7.4, 0))

    def trunk():
        return (at(walker, "Head") - at(walker, "Hips"))[1]

    walker.player.look(0, -walker.player.pitch)
    assert walker.run(Input(), 1).player.mode == "swim"
    assert trunk() > 0.45 and at(walker, "Head")[1] == pytest.approx(9, abs=0.12)
    walker.run(FORWARD, 1.2)
    assert 0 < trunk() < 0.33 and at(walker, "Head")[1] == pytest.approx(9, abs=0.15)
    walker.player.look(0, -70)
    walker.run(Input(move=(0, 1), crouch=True), 1)
    assert trunk() < 0

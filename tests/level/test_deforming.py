"""What is drawn is what collides, however a clip changes it."""

import copy

import numpy as np
import pytest

from fpsgl import Level, Mesh, Scene
from fpsgl.scene import Skin, transforms
from tests.level.shapes import DT, about_y, animate, assert_solid_where_drawn, ground, run, stand

DOOR = Mesh.box((0.2, 2, 2))


def yard():
    scene = ground(40)
    scene.add(name="spawn", position=(15, 0, 15))
    return scene


def scaling_door(opened, interpolation="linear", on_parent=False):
    scene = yard()
    frame = scene.add(position=(0, 1, 0))
    door = scene.add(DOOR, name="Door", parent=frame, position=(0, 0, 0.3))
    animate(frame if on_parent else door, "scale", [0, 0.5], [(1, 1, 1), opened], "Open-hold", interpolation)
    return Level(scene)


def skinned_door(mesh=DOOR, name="Door"):
    """Its top follows one joint, and its foot another."""
    scene = yard()
    top = scene.add(position=(0, 1, 0))
    foot = scene.add(parent=top)
    joints = (mesh.vertices[:, 1:2] < 0) * (1, 0, 0, 0)
    skinned = Mesh(mesh.vertices, mesh.indices, joints=joints, weights=np.tile((1, 0, 0, 0), (len(joints), 1)))
    scene.add(skinned, name=name).skin = Skin([top, foot])
    animate(foot, "position", [0, 0.5], [(0, 0, 0), (0, 1.95, 0)], "Open-hold")
    return Level(scene)


def morphing_door():
    scene = yard()
    moves = (DOOR.vertices[:, 1:2] < 0) * (0, 1.95, 0)
    door = scene.add(Mesh(DOOR.vertices, DOOR.indices, morph_positions=[moves]), name="Door", position=(0, 1, 0))
    animate(door, "morph_weights", [0, 0.5], [[0], [1]], "Open-hold")
    return Level(scene)


DOORS = {
    "to nothing": lambda: scaling_door((0, 0, 0)),
    "to a speck": lambda: scaling_door((0.01, 0.01, 0.01)),
    "flat": lambda: scaling_door((1, 0, 1)),
    "stepped": lambda: scaling_door((0, 0, 0), "step"),
    "by its parent": lambda: scaling_door((1, 1, 0), on_parent=True),
    "skinned": skinned_door,
    "morphing": morphing_door,
}


def gets_through(level):
    body = stand(level, (-2, 0.02, 0.1))
    run(level, 1.5, body, (3, -1, 0))
    level.world.remove(body)
    return body.position[0] > 1


@pytest.mark.parametrize("door", DOORS)
def test_a_door_that_changes_shape_blocks_only_while_it_is_shut(door):
    level = DOORS[door]()
    assert not gets_through(level)
    level.clips["Open"].play()
    run(level, 0.6)
    assert gets_through(level)
    level.clips["Open"].play(-1)
    run(level, 0.6)
    assert not gets_through(level)


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize("seconds", [0.2, 0.6])
def test_a_restore_brings_back_the_shape_and_the_same_bits(door, seconds):
    level = DOORS[door]()
    body = stand(level, (-1, 0.02, 0))
    level.add_box((0.3, 0.3, 0.3), (0, 2.15, 0.8))
    level.clips["Open"].play()
    run(level, seconds, body, (1, -1, 0))
    level.clips["Open"].play(-1)
    saved, endings = level.snapshot(), []
    for _ in range(2):
        run(level, 1, body, (1, -1, 0))
        endings.append(level.snapshot())
        level.restore(saved)
    assert endings[0] == endings[1] != saved == level.snapshot()
    assert copy.deepcopy(level.world).snapshot() == level.world.snapshot()


@pytest.mark.parametrize("seed", range(16))
def test_a_mesh_is_felt_where_it_is_drawn_under_any_stretching_parents(seed):
    random = np.random.default_rng(seed)
    scene, node = Scene(), None
    for depth in range(4):
        scales = random.uniform(0.5, 2, (2, random.choice([1, 3]))) * random.choice([-1, 1], 3)
        node = scene.add(parent=node, position=random.normal(size=3), rotation=random.normal(size=4), scale=scales[0])
        keys = {"scale": scales, "position": random.normal(size=(2, 3))}
        keys["rotation"] = transforms.normalized(random.normal(size=(2, 4)))
        for target, values in keys.items():
            if random.random() < 0.3 or (depth, target) == (seed % 4, "position"):
                animate(node, target, [0, 2], values)
    plate = scene.add(Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0)]), parent=node, instances=[(1, 2, 3)])
    level = Level(scene)
    run(level, 0.7)
    level.pose()
    assert_solid_where_drawn(level, plate)


def test_a_pillar_that_grows_and_shrinks_keeps_its_rider_and_a_crate_on_top():
    scene = yard()
    pillar = scene.add(Mesh.box((4, 2, 4)), name="Pillar")
    animate(pillar, "scale", [0, 0.5, 2.5, 4.5, 9], [(1, height, 1) for height in (1, 1, 4, 1, 1)])
    level = Level(scene)
    body, crate = stand(level, (0, 1.02, 0)), level.add_box((0.5, 0.5, 0.5), (1.2, 1.25, 0))
    for _ in range(300):
        run(level, DT, body)
        level.pose()
        assert body.grounded and body.position[1] == pytest.approx(pillar.scale[1], abs=0.03)
        assert crate.position[1] - 0.25 == pytest.approx(pillar.scale[1], abs=0.2)


def test_a_door_that_starts_scaled_away_is_solid_once_it_appears():
    scene = yard()
    door = scene.add(DOOR, position=(0, 1, 0), rotation=about_y(180), scale=0)
    animate(door, "scale", [0, 0.1], [(0, 0, 0), (1, 1, 1)], "Shut-hold")
    level = Level(scene)
    assert gets_through(level)
    level.clips["Shut"].play()
    assert not gets_through(level)


def test_a_trigger_grows_and_vanishes_with_its_node():
    scene = yard()
    animate(scene.add(name="Zone-trigger", position=(0, 1, 0)), "scale", [0, 1, 2, 9], np.outer([1, 4, 0, 0], [1] * 3))
    level = Level(scene)
    zone, far, seen = level.colliders["Zone"], stand(level, (3, 0.02, 0)), []
    for _ in range(130):
        run(level, DT, far)
        seen += [kind for kind, _ in far.crossings]
    near = stand(level, (0, 0.02, 0))
    assert seen == ["enter", "exit"] and not near.crossings and not zone.occupied


def test_a_lift_on_one_joint_carries_its_rider_sideways():
    scene, deck = yard(), Mesh.box((3, 0.2, 3))
    joint, count = scene.add(position=(0, 1, 0)), len(deck.vertices)
    mesh = Mesh(deck.vertices, deck.indices, joints=np.zeros((count, 4), int), weights=[(1, 0, 0, 0)] * count)
    scene.add(mesh).skin = Skin([joint])
    animate(joint, "position", [0, 2], [(0, 1, 0), (4, 1, 0)])
    level = Level(scene)
    body = stand(level, (0, 1.12, 0))
    run(level, 1, body)
    assert body.position[0] == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize(("name", "solid"), [("Figure", False), ("Figure-col", True)])
def test_a_fine_skinned_figure_is_solid_only_if_marked(name, solid):
    fine = Mesh(DOOR.vertices, np.tile(DOOR.indices, (200, 1)))
    assert ("Figure" in skinned_door(fine, name).colliders) == solid

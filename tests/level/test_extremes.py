"""Levels that are far away, very full, or keyed in odd ways."""

import copy
import gc
import weakref

import numpy as np
import pytest

from fpsgl import Level, Mesh, Scene, World
from fpsgl.errors import LoadWarning
from fpsgl.level.shapes import WORLD_EDGE
from tests.level.shapes import DT, about_y, animate, block, ground, run, stand

SURVEY = np.array([612345.67, 312.4, -9912345.89])


@pytest.mark.parametrize("added_later", [False, True])
def test_stairs_in_survey_coordinates_are_climbed_as_at_the_origin(added_later):
    def climb(origin):
        scene = Scene()
        block(scene, origin - (9, 1, 9), np.add(origin, (9, 0, 9)))
        steps = [(Mesh.box((4, 0.15 * n, 0.3)), np.add(origin, (0, 0.075 * n, -1 - 0.3 * n))) for n in range(1, 9)]
        for mesh, position in [] if added_later else steps:
            scene.add(mesh, position=position)
        level = Level(scene)
        for step in steps if added_later else []:
            level.add_solid(*step)
        crate, body = (
            level.add_box((0.2, 0.2, 0.2), np.add(origin, (1, 1, -1.9))),
            stand(level, np.add(origin, (0, 0.02, 0))),
        )
        run(level, 1.5, body, (0, -1, -2))
        hit = copy.deepcopy(level.world).raycast(np.add(origin, (1.5, 5, -1.6)), (0, -1, 0))
        return np.array([body.position, crate.position, hit.point]) - origin

    near = climb(np.zeros(3))
    assert near[0, 1] > 0.6
    assert climb(SURVEY) == pytest.approx(near, abs=2e-3)


def test_the_edge_of_the_world_is_the_cores():
    World().add_trigger((1, 1, 1), (WORLD_EDGE, 0, 0))
    with pytest.raises(ValueError):
        World().add_trigger((1, 1, 1), (WORLD_EDGE + 1, 0, 0))


@pytest.mark.parametrize("name", ["spawn", "Wall", "Crate-prop", "Zone-trigger", "Fence-colonly"])
def test_a_node_beyond_the_edge_of_the_world_is_named(name):
    scene = ground()
    scene.add(Mesh.box(), name=name, position=(0, -1e9, 0))
    with pytest.raises(ValueError, match=name):
        Level(scene)


@pytest.mark.parametrize("child", ["Deck", "Zone-trigger"])
@pytest.mark.parametrize(
    ("target", "keys", "interpolation"),
    [
        ("position", [(0, 0, 0), (2e7, 0, 0)], "linear"),
        ("position", [[(0, 0, 0), (0, 0, 0), (1e9, 0, 0)], [(0, 0, 0)] * 3], "cubic"),
        ("scale", [(1, 1, 1), (1, 1e30, 1)], "step"),
    ],
)
def test_a_key_beyond_the_edge_of_the_world_is_refused_at_load(child, target, keys, interpolation):
    scene = ground()
    crane = scene.add(name="Crane")
    scene.add(Mesh.box(), name=child, parent=crane, position=(0, 3, 0))
    animate(crane, target, [0, 1], keys, interpolation=interpolation)
    with pytest.raises(ValueError, match=r"Crane.*edge of the world"):
        Level(scene)


def test_a_lift_in_survey_coordinates_is_not_refused():
    scene = Scene()
    animate(scene.add(Mesh.box(), name="Lift"), "position", [0, 2], [SURVEY, np.add(SURVEY, (0, 4, 0))])
    level = Level(scene)
    run(level, 1)
    assert level.colliders["Lift"].position == pytest.approx(np.add(SURVEY, (0, 2, 0)), abs=1e-6)


def test_an_empty_marked_colonly_is_an_unseen_box_but_a_group_is_not():
    scene = ground()
    fence = scene.add(name="Fence-colonly", position=(0, 1, -5), scale=(3, 1, 0.5))
    scene.add(Mesh.box(), parent=scene.add(name="Group-colonly", position=(0, 1, 5)))
    scene.add(name="Nothing-col")
    with pytest.warns(LoadWarning, match="Nothing-col"):
        level = Level(scene)
    assert [level.world.raycast((0, 1, 0), (0, 0, z)).distance for z in (-1, 1)] == pytest.approx([4.5, 4.5])
    assert not fence.visible and level.node(level.colliders["Fence"]) is fence


@pytest.mark.parametrize("speed", [1, -1])
@pytest.mark.parametrize("first", [1 / 24, 1 / 60, 0.5])
def test_a_turntable_keyed_from_a_later_frame_never_stalls_at_its_loop(first, speed):
    scene = ground()
    table = scene.add(Mesh.box(), position=(0, 2, 0))
    animate(table, "rotation", first + np.arange(4) / 3, [about_y(120 * key) for key in range(4)])
    level, fronts = Level(scene), []
    level.clips["clip"].play(speed)
    run(level, 0.6)
    for _ in range(150):
        level.step(DT)
        for alpha in 0.5, 1:
            level.pose(alpha)
            fronts.append(table.world_matrix[2, :3])
    for time in np.arange(1, 3, DT / 2):
        scene.animations[0].apply(time)
        fronts.append(table.world_matrix[2, :3])
    turns = np.delete(np.linalg.norm(np.diff(fronts, axis=0), axis=1), 299)
    assert turns == pytest.approx(np.pi / 60, rel=0.01)


@pytest.mark.parametrize("plays", ["clip", "Door"])
def test_each_copy_of_a_doorway_opens_only_its_own_door(plays):
    scene, doorway = ground(40), Scene()
    animate(doorway.add(Mesh.box(), name="Door"), "position", [0, 1], [(0, 0, 0), (0, 3, 0)])
    doorway.add(name="Mat-trigger", scale=3).extras["plays"] = plays
    for z in 0, 10:
        scene.add_scene(doorway, position=(0, 1, z))
    level = Level(scene)
    run(level, 1.2, stand(level, (2, 0.02, 10)))
    assert [door.position[1] for door in level.world.colliders if door.name == "Door"] == [1, 4]


def test_nothing_keeps_what_is_removed():
    scene = ground()
    for name, target in ("Lift", "position"), ("Iris", "scale"), ("Mat-trigger", "position"):
        node = scene.add(Mesh.box(), name=name)
        animate(node, target, [0, 1], [(1, 1, 1), (2, 2, 2)], name)
    node.extras["plays"] = "Lift"
    level = Level(scene)
    level.add_platform(Mesh.box(), name="Added")
    level.add_box((1, 1, 1), (0, 5, 0), name="Crate")
    kept = [weakref.ref(level.colliders[name]) for name in ("Lift", "Iris", "Mat", "Added", "Crate")]
    for collider in kept:
        level.remove(collider())
    run(level, 0.1)
    level.pose()
    level.restore(level.snapshot())
    gc.collect()
    assert [collider() for collider in kept] == [None] * 5

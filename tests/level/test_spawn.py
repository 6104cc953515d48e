import json
import math

import numpy as np
import pytest

import fpsgl
from fpsgl import Level, Mesh, Scene
from tests.level.shapes import about_y, block, ground, inside_out, room, stand


def ahead(level):
    """Metres of free space in front of the eye."""
    forward = -math.sin(math.radians(level.yaw)), 0, -math.cos(math.radians(level.yaw))
    hit = level.world.raycast(np.add(level.spawn, (0, 1.6, 0)), forward, 100)
    return hit.distance if hit else 100


def closed_box(flip):
    scene, mesh = Scene(), Mesh.box((8, 3, 8))
    scene.add(inside_out(mesh) if flip else mesh, position=(0, 1.5, 0))
    return scene


def under_dome(scene, radius, flip=True):
    scene.add(inside_out(Mesh.sphere(radius)) if flip else Mesh.sphere(radius))
    return scene


def with_block(scene, low, high):
    block(scene, low, high)
    return scene


def shuffled_faces():
    vertices, triangles = room(ground(8.4)).triangles()
    flipped = np.random.default_rng(0).random(len(triangles)) < 0.5
    scene = Scene()
    scene.add(Mesh(vertices, np.where(flipped[:, None], triangles[:, ::-1], triangles)))
    return scene


def hill_over_a_plane():
    scene = Scene()
    scene.add(Mesh.plane((2000, 2000)), position=(0, -6, 0))
    scene.add(Mesh.plane((40, 40)))
    return with_block(scene, (2, 0, 2), (5, 3, 5))


LEVELS = {  # each with its floor at 0, and how far from the middle a spawn may be
    "a bare floor": (ground, 8),
    "a closed room": (lambda: room(ground(8.4)), 3),
    "a room of one cube": (lambda: closed_box(False), 3),
    "a room of one cube turned inside out": (lambda: closed_box(True), 3),
    "a room whose faces point either way": (shuffled_faces, 3),
    "a house on a vast lawn": (lambda: room(ground(2000)), 15),
    "a solid house on a lawn": (lambda: with_block(ground(60), (-10, 0, -10), (10, 6, 10)), 28),
    "a hall with a tower on its roof": (lambda: with_block(room(ground(30), 29), (0, 3.2, 0), (5, 9, 5)), 14),
    "a roof terrace": (lambda: room(room(ground(12), 11.6), 11.6, base=3.2), 5),
    "a thick slab with a crate": (
        lambda: with_block(with_block(Scene(), (-9, -6, -9), (9, 0, 9)), (0, 0, 0), (1, 1, 1)),
        8,
    ),
    "a floor in a sky dome": (lambda: under_dome(ground(), 500), 9),
    "a floor in a sky dome that faces out": (lambda: under_dome(ground(), 500, flip=False), 9),
    "a house in a small sky dome": (lambda: under_dome(room(ground(30)), 25), 14),
    "a terrain over a ground plane": (hill_over_a_plane, 19),
    "a large table": (lambda: with_block(room(ground(8.4)), (-3.5, 0.7, -3.5), (0, 0.8, 3.5)), 3.5),
}


@pytest.mark.parametrize("name", LEVELS)
def test_the_spawn_is_on_the_floor_and_faces_open_space(name):
    build, reach = LEVELS[name]
    level = Level(build())
    x, y, z = level.spawn
    assert y == pytest.approx(0, abs=0.03)
    assert max(abs(x), abs(z)) < reach
    assert ahead(level) > 3
    assert stand(level, level.spawn).position == pytest.approx(level.spawn, abs=0.03)
    assert level.scale_hint is None


def test_the_spawn_is_not_inside_a_solid_house():
    x, _, z = Level(LEVELS["a solid house on a lawn"][0]()).spawn
    assert max(abs(x), abs(z)) > 10


def test_a_corridor_is_faced_along_its_length():
    scene = with_block(Scene(), (-15, -1, -1), (15, 0, 1))
    for z in -1.2, 1:
        block(scene, (-15, 0, z), (15, 3, z + 0.2))
    assert abs(Level(scene).yaw) == 90


def test_the_spawn_has_room_for_the_players_own_size():
    def floor_for(height):
        scene = with_block(room(ground(8.4), height=1.2), (20, 4, -3), (26, 5, 3))
        block(scene, (-4.2, 1.4, -4.2), (4.2, 2.3, 4.2))
        block(scene, (-5, 3.1, -5), (5, 3.2, 5))
        return Level(scene, radius=0.2, height=height).spawn[1]

    assert floor_for(0.9) < 0.1 < 3 < floor_for(1.8)


def test_the_same_level_gives_the_same_spawn():
    first, second = Level(room(ground())), Level(room(ground()))
    assert (first.spawn, first.yaw) == (second.spawn, second.yaw)


@pytest.mark.parametrize("name", ["spawn", "Spawn", "SPAWN.001"])
def test_a_spawn_node_gives_the_foot_and_facing_and_is_neither_drawn_nor_solid(name):
    scene = ground()
    parent = scene.add(position=(1, 0, 2), rotation=about_y(90))
    marker = scene.add(Mesh.box(), name=name, parent=parent, position=(0, 0, -3), rotation=about_y(30))
    level = Level(scene)
    assert (*level.spawn, level.yaw) == pytest.approx((-2, 0, 2, 120))
    assert not marker.visible
    assert level.world.capsule_fits((-2, 0.02, 2), 0.3, 1.8)


def test_an_obj_marks_its_spawn_with_an_object(tmp_path):
    floor = "v -9 0 -9\nv -9 0 9\nv 9 0 0\nf 1 2 3\n"
    (tmp_path / "a.obj").write_text(floor + "o spawn\nv 1 0 3\nv 3 0 3\nv 2 1 5\nf 4 5 6\n")
    assert fpsgl.load_level(tmp_path / "a.obj", scale=2).spawn == pytest.approx((4, 0, 8))


def test_with_nowhere_to_stand_the_spawn_is_overhead():
    scene = Scene()
    scene.add(Mesh([(0, 0, 0), (8, 0, 0), (0, 5, 0)]))
    assert Level(scene).spawn == pytest.approx((4, 5, 0), abs=0.03)


def test_public_levels_start_on_open_ground_and_get_no_scale_hint(corpus):
    for model in json.loads((corpus / "manifest.json").read_text("utf-8")):
        if "spawn" in model:
            level = fpsgl.load_level(corpus / model["path"], model["scale"])
            assert level.world.capsule_fits(level.spawn, 0.3, 1.8), model["path"]
            assert ahead(level) > 3, model["path"]
            assert level.floor_limit < model["bounds"][0][1] * model["scale"]
            assert level.scale_hint is None
            stand(level, level.spawn)

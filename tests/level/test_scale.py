import json

import numpy as np
import pytest

import fpsgl
from fpsgl import Level, Mesh, Scene
from tests.level.shapes import about_y, block, ground, room


def stairs():
    scene = ground(30)
    for step in range(8):
        block(scene, (-1, 0, 0.3 * step), (1, 0.18 * (step + 1), 0.3 * step + 0.3))
    return scene


def gateway():
    scene = ground(30)
    for left, bottom, right in (-6, 0, -0.6), (-0.6, 2.2, 0.6), (0.6, 0, 6):
        block(scene, (left, bottom, 0), (right, 3, 0.3))
    return scene


def house():
    return room(ground(12))


def hint(scene, factor=1, **options):
    scaled = Scene()
    scaled.add_scene(scene, scale=factor, rotation=about_y(25))
    return Level(scaled, **options).scale_hint


@pytest.mark.parametrize("factor", [0.01, 0.1, 10, 32, 39.37, 100, 1000])
@pytest.mark.parametrize("build", [stairs, gateway, house])
def test_a_level_in_other_units_gets_a_scale_that_mends_it(build, factor):
    assert float(hint(build(), factor).split("--scale")[1]) * factor == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize(("build", "reason"), [(stairs, "steps are 18 m"), (gateway, "doorways are 220 m")])
def test_the_hint_says_what_it_measured(build, reason):
    assert reason in hint(build(), 100)


def test_a_map_on_quakes_grid_gets_quakes_scale():
    scene = room(ground(1024), 1024, 256, thickness=16)
    for step in range(8):
        block(scene, (-64, 0, 32 * step), (64, 16 * (step + 1), 32 * step + 32))
    assert Level(scene).scale_hint.endswith("--scale 0.03125")


def test_a_players_own_height_sets_what_is_too_large():
    assert hint(stairs(), 10, radius=3, height=18) is None


def test_the_hint_allows_for_the_scale_that_was_given(tmp_path):
    vertices, triangles = stairs().triangles()
    lines = [f"v {x} {y} {z}" for x, y, z in vertices] + [f"f {a} {b} {c}" for a, b, c in triangles + 1]
    (tmp_path / "a.obj").write_text("\n".join(lines))
    assert fpsgl.load_level(tmp_path / "a.obj", 32).scale_hint.endswith("--scale 1")


def test_large_places_of_the_right_size_get_no_hint():
    cathedral, town, hangar = room(stairs(), 29, 30), ground(3000), room(ground(200), 120, 15)
    for x, z in np.random.default_rng(0).uniform(-1400, 1400, (60, 2)):
        block(town, (x, 0, z), (x + 20, 25, z + 20))
    assert [hint(scene) for scene in (stairs(), gateway(), cathedral, town, hangar)] == [None] * 5


@pytest.mark.parametrize("seed", range(20))
def test_any_heap_of_triangles_gives_a_hint_or_none(seed):
    random, scene = np.random.default_rng(seed), Scene()
    for _ in range(random.integers(1, 4)):
        scene.add(Mesh(random.integers(0, 2, (3 * random.integers(1, 9), 3)) * 10.0 ** random.integers(-8, 7)))
    assert "--scale" in (Level(scene).scale_hint or "--scale")


@pytest.mark.parametrize("factor", [0.01, 100])
def test_public_levels_in_other_units_get_their_own_scale_back(corpus, factor):
    for model in json.loads((corpus / "manifest.json").read_text("utf-8")):
        if "spawn" in model:
            assert fpsgl.load_level(corpus / model["path"], factor).scale_hint.endswith("--scale 1"), model["path"]

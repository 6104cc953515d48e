"""Whole pictures against references. Run with FPSGL_UPDATE_PICTURES=1 to replace those, then look at them."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from fpsgl import Camera, Light, Material, Mesh, Scene, load_scene

REFERENCES = Path(__file__).parent / "references"
# Rasterisers differ in which pixels an edge covers, so pictures are compared at half size, and a few pixels may stray.
MEAN_LEVELS, STRAY_LEVELS, STRAY_SHARE = 1.0, 12, 0.01


def courtyard(night):
    scene = Scene()
    scene.add(Mesh.plane((30, 30)))
    scene.add(Mesh.box((5, 3, 0.5)), Material((0.85, 0.5, 0.3)), position=(-2, 1.5, -3))
    scene.add(Mesh.cylinder(0.3, 2.5), Material((0.9, 0.9, 0.9)), position=(2.6, 1.25, -1))
    scene.add(Mesh.box(), Material((0.2, 0.5, 0.9), alpha=0.5), position=(-2.2, 0.501, 0))
    for x, color, metallic, roughness in (-0.8, (0.9, 0.7, 0.3), 1, 0.2), (0.4, (0.8, 0.1, 0.1), 0, 0.3):
        scene.add(Mesh.sphere(), Material(color, metallic=metallic, roughness=roughness), position=(x, 0.5, 0))
    if night:
        environment = scene.environment
        environment.sun_intensity, environment.sky_color, environment.horizon_color = 0, (0, 0, 0.1), (0.1, 0.12, 0.2)
        environment.ground_color = 0.1, 0.1, 0.1
        scene.add(light=Light(color=(1, 0.8, 0.6), intensity=6), position=(-1.5, 1.8, -1))
        scene.add(
            light=Light("spot", color=(0.6, 0.8, 1), intensity=20), position=(1.5, 2.5, 0), rotation=(-1, 0, 0, 1)
        )
    return scene


@pytest.mark.parametrize(("name", "quality"), [("day-low", "low"), ("day-high", "high"), ("night", "low")])
def test_a_courtyard_looks_as_it_did(renderer, tmp_path, name, quality):
    renderer.quality, path = quality, REFERENCES / f"{name}.png"
    camera = Camera.look_at((0, 1.7, 3.5), (0, 1, 0))
    picture = Image.fromarray(renderer.capture(courtyard(name == "night"), camera, (256, 144)).color).reduce(2)
    if os.environ.get("FPSGL_UPDATE_PICTURES"):
        picture.save(path, optimize=True)
    picture.save(tmp_path / path.name)
    difference = np.abs(np.asarray(picture, int) - np.asarray(Image.open(path)))
    assert difference.mean() < MEAN_LEVELS, f"see {tmp_path}"
    assert (difference.max(axis=2) > STRAY_LEVELS).mean() < STRAY_SHARE, f"see {tmp_path}"


def test_every_public_sample_is_drawn_where_its_triangles_are(renderer, corpus):
    for model in json.loads((corpus / "manifest.json").read_text("utf-8")):
        if "screenshot" not in model:
            continue
        scene = load_scene(corpus / model["path"])
        scene.environment.sun_intensity = 0
        for node in scene.nodes:
            node.light = None
            node.parts = [
                (mesh, Material(unlit=True, double_sided=True)) for mesh, _ in node.parts if len(mesh.triangles)
            ]
        baked, bounds = Scene(), np.array(model["bounds"])
        baked.add(Mesh(*scene.triangles()), Material(unlit=True, double_sided=True))
        centre, size = bounds.mean(axis=0), np.linalg.norm(bounds[1] - bounds[0])
        camera = Camera.look_at(centre + size * np.array([0.3, 0.2, 0.9]), centre, near=size / 10)
        drawn, expected = (renderer.capture(one, camera, (48, 48)).depth for one in (scene, baked))
        assert np.isfinite(expected).any(), model["path"]
        assert np.isclose(drawn, expected, atol=size / 1000).mean() > 0.995, model["path"]

"""A sensor beside the renderer."""

import json
from importlib.resources import files

import numpy as np
import pytest

import fpsgl
from fpsgl import Camera, CameraSensor, Light, Material, Mesh, Scene, Texture
from fpsgl.animation import built_in_model
from fpsgl.render import Renderer
from tests.render.studio import CORNERS, UVS, card

SIZE = 72, 48
EYE = Camera.look_at((0.3, 1.4, 2.5), (0, 0.7, 0), fov=70)
NOISE = np.random.default_rng(0).integers(0, 256, (4, 4, 4), np.uint8).repeat(4, 0).repeat(4, 1)


@pytest.fixture(scope="module")
def renderer():
    with Renderer(quality="low") as renderer:
        yield renderer


def differences(renderer, scene, cameras, sensor=None):
    """The share of pixels whose depth is within 1%, that of equal ids, and the mean difference of colour."""
    sensor = sensor or CameraSensor(scene, SIZE, cameras[0].fov)
    views = sensor.capture([one.position for one in cameras], [one.rotation for one in cameras])
    frames = [renderer.capture(scene, camera, SIZE) for camera in cameras]
    depth, ids, color = (np.array([getattr(frame, name) for frame in frames]) for name in ("depth", "ids", "color"))
    close = np.isclose(views.depth, depth, rtol=0.01).mean()
    return close, (views.ids == ids).mean(), np.abs(views.color - color.astype(int)).mean()


def stage(**environment):
    scene = Scene()
    for name, value in {"grid": False, "bloom": 0, **environment}.items():
        setattr(scene.environment, name, value)
    scene.add(Mesh.plane((12, 12)), Material((0.6, 0.6, 0.5)))
    return scene


def screen(material, mesh=None, **placement):
    scene = stage()
    scene.add(mesh or card(), material, position=(0, 1, 0), **placement)
    return scene


def ball(material=None, **environment):
    scene = stage(**environment)
    scene.add(Mesh.sphere(0.9), material, position=(0, 0.9, 0))
    return scene


def lamp_lit(light, **placement):
    scene = ball(sun_intensity=0, ambient=0.1)
    scene.add(light=light, position=(-1.5, 2.5, 1), **placement).look_at((0, 0, 0))
    return scene


def layered():
    scene = screen(Material((1, 0, 0), alpha=0.4))
    scene.add(card(), Material((0, 0, 1), alpha=0.7), position=(0.6, 1, -0.5))
    scene.add(card(), Material((0, 0.5, 0), alpha_mode="add", unlit=True), position=(-0.9, 1, 0.4), scale=0.5)
    return scene


def morphed():
    scene = screen(Material(), card(morph_positions=[CORNERS * (-0.5, 0, 0) + (0.7, 0, 0)]))
    scene.nodes[-1].morph_weights = [0.8]
    return scene


def domed():
    scene = ball()
    scene.add(Mesh.sphere(60), Material((0.2, 0.3, 0.6), unlit=True, double_sided=True), name="Sky")
    return scene


def baked():
    scene = ball(Material((0.9, 0.2, 0.2)))
    scene.add(Mesh.box((5, 0.2, 5)), position=(0, 2.2, 0))
    fpsgl.bake_lighting(scene, detail=0.25)
    return scene


def sealed():
    scene = ball(Material(roughness=0.4))
    scene.add(Mesh.box((8, 8, 8)), Material(double_sided=True))
    fpsgl.bake_lighting(scene, detail=0.25)
    return scene


SCENES = {
    "matte": ball,
    "glossy": lambda: ball(Material((0.1, 0.3, 0.8), roughness=0.3)),
    "metal": lambda: ball(Material((0.9, 0.7, 0.3), roughness=0.2, metallic=1)),
    "fog and exposure": lambda: ball(fog_distance=6, exposure=2),
    "plain background": lambda: ball(background=(0.3, 0.1, 0.2), fog_distance=10),
    "panorama": lambda: ball(map=NOISE[..., :3].repeat(8, 0).repeat(16, 1) / 200),
    "repeated": lambda: screen(Material(color_map=Texture(NOISE, scale=(1.5, 2), rotation=20, offset=(0.3, 0)))),
    "clamped and mirrored": lambda: screen(
        Material(color_map=Texture(NOISE, wrap=("clamp", "mirror"), uv_set=1)), card(uvs2=UVS * 2.5 - 1)
    ),
    "minified": lambda: screen(Material(color_map=Texture(NOISE, scale=(50, 50)))),
    "other maps": lambda: screen(
        Material(
            emissive=(0.4, 0.4, 0.4),
            metallic=1,
            **dict.fromkeys(("emissive_map", "metallic_roughness_map", "occlusion_map"), Texture(NOISE)),
        )
    ),
    "vertex colours": lambda: screen(Material(), card(colors=np.eye(4)[:, :3])),
    "cut out": lambda: screen(Material(color_map=Texture(NOISE, mag_filter="nearest"), alpha_mode="mask")),
    "blended map": lambda: screen(Material(color_map=Texture(NOISE, mag_filter="nearest"), alpha_mode="blend")),
    "layers": layered,
    "glass": lambda: screen(Material((0.6, 0.9, 0.7), transmission=1, roughness=0)),
    "back": lambda: screen(Material(), rotation=(0, 1, 0, 0)),
    "double sided": lambda: screen(Material(double_sided=True), card(normals=[(0, 0, 1)] * 4), rotation=(0, 1, 0, 0)),
    "mirrored": lambda: screen(Material(), Mesh.sphere(), scale=(-2, 1, 1)),
    "no shadow": lambda: screen(Material(), Mesh.box(), casts_shadow=False),
    "morphed": morphed,
    "point light": lambda: lamp_lit(Light(intensity=20, range=8)),
    "bulb": lambda: lamp_lit(Light(intensity=20), mesh=Mesh.sphere(0.1)),
    "spot light": lambda: lamp_lit(Light("spot", intensity=30, inner_angle=15, outer_angle=30)),
    "directional light": lambda: lamp_lit(Light("directional", intensity=3, color=(1, 0.6, 0.4))),
    "sky dome": domed,
    "baked": baked,
    "baked in the dark": sealed,
}


@pytest.mark.parametrize("name", SCENES)
def test_a_feature_looks_as_the_renderer_draws_it(renderer, name):
    depth, ids, color = differences(renderer, SCENES[name](), [EYE])
    assert depth > 0.995 and ids > 0.995 and color < 1.5


def test_a_character_is_seen_in_each_new_pose(renderer):
    scene = stage()
    model = scene.add_scene(built_in_model(), animations=False, position=(0, 0, 1.2))
    animator, sensor, last = fpsgl.Animator(model), CameraSensor(scene, SIZE, EYE.fov), None
    animator.play(next(clip.name for clip in model.animations if "run" in clip.name.lower()), fade=0)
    for _ in range(3):
        animator.update(0.17)
        depth, ids, color = differences(renderer, scene, [EYE], sensor)
        assert depth > 0.995 and ids > 0.995 and color < 2
        seen = sensor.capture([EYE.position], [EYE.rotation]).ids > 1
        assert seen.mean() > 0.03 and not np.array_equal(seen, last)
        last = seen


def around(feet):
    turns = np.random.default_rng(0).uniform(0, np.pi, len(feet))
    eyes = np.add(feet, (0, 1.6, 0))
    return [Camera(eye, (0, np.sin(turn), 0, np.cos(turn)), 90) for eye, turn in zip(eyes, turns, strict=True)]


def test_the_playground_agrees(renderer):
    level = fpsgl.load_level(str(files("fpsgl.assets") / "playground.glb"))
    depth, ids, color = differences(renderer, level.scene, around([level.spawn] * 4))
    assert depth > 0.99 and ids > 0.99 and color < 5


def test_public_levels_agree(renderer, corpus):
    for model in json.loads((corpus / "manifest.json").read_text(encoding="utf-8")):
        if "starts" in model:
            scene = fpsgl.load_scene(corpus / model["path"], model["scale"])
            depth, _, color = differences(renderer, scene, around(model["starts"][::8]))
            assert depth > 0.99 and color < 8, model["path"]

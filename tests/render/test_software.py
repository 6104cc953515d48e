"""What the core does for a software rasteriser, against the shaders that a GPU runs."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from fpsgl import Camera, Light, Material, Mesh, Scene, bake_lighting
from fpsgl._core import antialias_picture, upscale_picture
from fpsgl.render import Frame, Quality, Renderer
from fpsgl.scene.environment_map import EnvironmentMap
from fpsgl.scene.view_model import ViewModel

EYE = Camera.look_at((0.4, 1.7, 4.5), (0, 1, 0))
HALF = replace(Quality.named("low"), max_pixels=48 * 32)


@pytest.fixture
def with_shaders(renderer):
    if not renderer._device.is_software:
        pytest.skip("needs a software rasteriser")
    with Renderer(renderer.ctx, quality="low") as other:
        other._device.is_software = False
        yield other


def porch():
    scene = Scene()
    scene.add(Mesh.plane((300, 300)), Material((0.5, 0.6, 0.3), roughness=0.9))
    scene.add(Mesh.box((5, 3, 0.4)), Material((0.85, 0.5, 0.3), roughness=0.5), position=(-1, 1.5, -2))
    scene.add(Mesh.box((3, 0.2, 3)), Material(roughness=1), position=(-2, 2.6, -0.5))
    scene.add(Mesh.sphere(), Material((0.9, 0.7, 0.3), metallic=1, roughness=0.3), position=(-1, 0.5, 0))
    scene.add(Mesh.sphere(), Material((0.8, 0.1, 0.1), roughness=0.3), position=(1, 0.5, 1), name="ball")
    return scene


def with_lamps(scene):
    scene.environment.sun_intensity = 0.2
    scene.add(light=Light(color=(1, 0.8, 0.6), intensity=9, range=4), position=(-2, 1.8, 0.5))
    scene.add(light=Light("spot", intensity=30), position=(1.3, 2.5, 1), rotation=(-1, 0, 0, 1))
    scene.add(light=Light(intensity=3, casts_shadow=False), position=(2, 1, -1))


def with_a_glow(scene):
    scene.find("ball").material = Material(emissive=(1, 0.5, 0.1), emissive_strength=20)
    scene.environment.bloom = 0.5


def with_a_map(scene):
    scene.environment.map = EnvironmentMap(np.random.default_rng(1).random((8, 16, 3)).astype("f4"))


CHANGES = {
    "sun": lambda scene: None,
    "baked": lambda scene: bake_lighting(scene, detail=0.02),
    "lamps": with_lamps,
    "glow": with_a_glow,
    "map": with_a_map,
    "background": lambda scene: setattr(scene.environment, "background", (0.1, 0.2, 0.3)),
}


def assert_alike(first, second):
    difference = np.abs(first.color.astype(int) - second.color).max(axis=2)
    assert difference.mean() < 0.7
    assert (difference > 6).mean() < 0.004
    assert (first.ids == second.ids).all()


@pytest.mark.parametrize("change", CHANGES)
def test_the_core_and_the_shaders_draw_one_picture(renderer, with_shaders, change):
    CHANGES[change](scene := porch())
    assert_alike(*(one.capture(scene, EYE, (131, 77)) for one in (renderer, with_shaders)))


def test_they_agree_in_an_orthographic_view(renderer, with_shaders):
    camera, scene = Camera.look_at((20, 20, 30), (0, 1, 0), ortho_height=6), porch()
    assert_alike(*(one.capture(scene, camera, (131, 77)) for one in (renderer, with_shaders)))


@pytest.mark.parametrize("change", [*CHANGES, "glass", "lines"])
def test_they_agree_on_a_view_model_with_a_narrower_lens(renderer, with_shaders, change):
    CHANGES.get(change, with_lamps)(scene := porch())
    if change == "glass":
        scene.add(Mesh.box((9, 9, 0.1)), Material(transmission=1, thickness=0.5, roughness=0), position=(0, 1, 3))
    (model := ViewModel()).fov = 35
    model.add(Mesh.sphere(0.12), Material((0.9, 0.7, 0.3), metallic=1, roughness=0.3), position=(0.25, -0.1, -0.8))
    model.add(Mesh.box((0.1, 0.1, 0.5)), Material(emissive=(0, 0.4, 0.4)), position=(-0.2, -0.15, -0.8))
    target, pictures = renderer.ctx.simple_framebuffer((131, 77)), []
    for one in renderer, with_shaders:
        if change == "lines":
            one.debug.line((-9, -0.5, 0), (9, -0.5, 0))
        target.use()
        one.draw(scene, replace(EYE, fov=90, view_model=model))
        pictures.append(Frame(np.frombuffer(target.read(), np.uint8).reshape(77, 131, 3), None, np.zeros(1), None))
    assert_alike(*pictures)


def test_the_cores_copy_of_the_shadows_follows_what_moves(renderer, with_shaders):
    with_lamps(scene := porch())
    scene.environment.sun_intensity = 3
    for step in range(6):
        scene.find("ball").position = 1.5 - step / 2, 0.7, 1
        scene.find("ball").visible = step != 3
        camera = Camera.look_at((0.4, 1.7, 4.5 + step), (0, 1, 0))
        assert_alike(*(one.capture(scene, camera, (131, 77)) for one in (renderer, with_shaders)))


def test_a_tumbling_plank_leaves_no_shadow_behind(renderer):
    plank = (scene := porch()).add(Mesh.box((3, 0.1, 0.4)), position=(1, 2, 0))
    camera = Camera.look_at((1, 9, 3), (1, 0, 0))
    for rotation in np.random.default_rng(0).normal(size=(8, 4)):
        plank.rotation = rotation
        last = renderer.capture(scene, camera, (131, 77))
    with Renderer(renderer.ctx, quality="low") as fresh:
        assert np.abs(last.color.astype(int) - fresh.capture(scene, camera, (131, 77)).color).max() < 10


@pytest.mark.parametrize("samples", [0, 4])
def test_a_stretched_picture_fills_its_viewport_the_right_way_up(renderer, samples):
    ctx, scene = renderer.ctx, porch()
    target, plain = ctx.simple_framebuffer((120, 80), samples=samples), ctx.simple_framebuffer((120, 80))
    target.clear(1, 0, 1)
    target.viewport, renderer.quality = (16, 8, 96, 64), HALF
    target.use()
    renderer.draw(scene, EYE)
    ctx.copy_framebuffer(plain, target)
    drawn = np.frombuffer(plain.read(), np.uint8).reshape(80, 120, 3)[::-1].astype(int)
    assert np.abs(drawn[8:72, 16:112] - renderer.capture(scene, EYE, (96, 64)).color).mean() < 6
    drawn[8:72, 16:112] = 255, 0, 255
    assert (drawn == (255, 0, 255)).all()


def test_depth_is_stretched_too_unless_it_is_not_wanted(renderer, with_shaders):
    target, scene = renderer.ctx.simple_framebuffer((96, 64)), porch()
    renderer.quality = with_shaders.quality = replace(HALF, mesh_error=0)

    def depths(drawer, **options):
        target.clear(depth=0)
        target.use()
        drawer.draw(scene, EYE, **options)
        return np.frombuffer(target.read(components=1, attachment=-1, dtype="f4"), "f4")

    assert (depths(renderer) == depths(with_shaders)).all()
    assert not depths(renderer, depth=False).any()


def enlarged(grey, size):
    source = np.ascontiguousarray(np.dstack([grey] * 4), np.uint8)
    antialias_picture(source, smooth := np.empty_like(source))
    upscale_picture(smooth, out := np.empty((size[1], size[0], 4), np.uint8), False, 0, size[1])
    return out[..., 0].astype(int)


@pytest.mark.parametrize("slope", [0.08, -0.3, 0.85, 5.0])
def test_a_slanted_edge_is_enlarged_truer_than_by_bilinear_filtering(slope):
    def edge(side):
        y, x = (np.mgrid[:side, :side] + 0.5) / side - 0.503
        return np.where(y > slope * x, 220, 30).astype(np.uint8)

    true = np.asarray(Image.fromarray(edge(512)).reduce(4), int)
    bilinear = np.asarray(Image.fromarray(edge(64)).resize((128, 128), Image.Resampling.BILINEAR), int)
    ours, theirs = (
        np.square(picture - true)[16:-16, 16:-16].sum() for picture in (enlarged(edge(64), (128, 128)), bilinear)
    )
    assert ours < theirs


def test_a_square_keeps_its_straight_sides_and_gets_no_halo():
    square = np.pad(np.full((20, 20), 200), 6, constant_values=50)
    large = enlarged(square, (64, 64))
    assert (large.min(), large.max()) == (50, 200)
    assert (large[12, 14:50] == large[12, 32]).all()
    assert large[12, 32] - large[11, 32] > 75  # bilinear filtering's steepest step


def test_pictures_of_any_size_are_enlarged_whole():
    random = np.random.default_rng(2)
    for width, height in [(1, 1), (1, 40), (40, 1), *random.integers(2, 60, (20, 2))]:
        size = width + random.integers(90), height + random.integers(90)
        assert (enlarged(np.full((height, width), 77), size) == 77).all()
        large = enlarged(random.integers(40, 200, (height, width)), size)
        assert 40 <= large.min() <= large.max() < 200


@pytest.mark.parametrize("heading", [(1, 0, 0), (-1, 0, -1), (0, 0.3, 1)])
def test_shadow_maps_that_scroll_with_the_eye_match_ones_drawn_whole(renderer, with_shaders, heading):
    scene, random = porch(), np.random.default_rng(5)
    for x, z in random.uniform(-40, 40, (300, 2)):
        scene.add(Mesh.box((0.7, 3, 0.7)), position=(x, 1.5, z))
    for step in range(12):
        eye = np.multiply(heading, 2.2 * step) + np.array([0, 9, 0])
        scene.find("ball").position = eye[0], 0.7, eye[2] - 3
        camera = Camera.look_at(eye, (eye[0], 0, eye[2] - 2), fov=110)
        assert_alike(*(one.capture(scene, camera, (100, 70)) for one in (renderer, with_shaders)))


INTERRUPTED_BANDS = """
import random, signal
from fpsgl.render.software.bands import in_bands

signal.signal(signal.SIGALRM, signal.default_int_handler)
in_bands(lambda start, stop: None, 640, 360)
for _ in range(1500):
    try:
        signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-4, 5e-4))
        while True:
            in_bands(lambda start, stop: None, 640, 360)
    except KeyboardInterrupt:
        pass
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs an interval timer")
def test_ctrl_c_while_rows_are_shared_out_never_hangs():
    assert subprocess.run([sys.executable, "-c", INTERRUPTED_BANDS], timeout=60, check=False).returncode == 0

"""Several cameras on one renderer, and the list of passes."""

import numpy as np
import pytest

from fpsgl import Camera, Mesh
from fpsgl.render import Renderer, lighting, passes, programs, quality, views
from tests.render.studio import GREEN, RED, SIZE, colors, flat, middle, showing, void


def field():
    scene = void()
    scene.add(Mesh.plane((200, 200)))
    scene.add(Mesh.box(), instances=[(x, 0.5, z) for x in range(-60, 61, 6) for z in range(-60, 61, 6)])
    return scene


def camera_at(x):
    return Camera.look_at((x, 2, 3), (x, 0, 0))


@pytest.fixture
def fresh(renderer):
    with Renderer(renderer.ctx, quality="low") as own:
        yield own


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("apart", ["cameras", "scenes"])
def test_cameras_that_take_turns_draw_what_each_does_alone(fresh, apart, count):
    scene = field()
    shots = [(scene, camera_at(24 * n - 36)) if apart == "cameras" else (field(), camera_at(0)) for n in range(count)]

    def draw(shot):
        return colors(fresh, *shot).tobytes(), fresh.stats.triangles

    for shot in shots * 4:
        draw(shot)
    in_turn = [draw(shot) for shot in shots]
    assert in_turn == [[draw(shot), draw(shot)][1] for shot in shots]


@pytest.mark.parametrize("seed", range(2))
def test_a_wandering_camera_in_a_changing_scene_draws_what_a_new_renderer_does(fresh, renderer, seed):
    random, scene, x = np.random.default_rng(seed), field(), 0.0
    for step in range(40):
        x += random.choice([0.5, 3, 7, 20]) * random.choice([-1, 1]) - x / 8
        if step > 5 and random.random() < 0.4:
            scene.add(Mesh.box(), position=(x + 2, 1, 0))
        picture = colors(fresh, scene, camera_at(x))
        if step % 4 == 3:
            with Renderer(renderer.ctx, quality="low") as new:
                assert np.abs(picture - colors(new, scene, camera_at(x))).mean() < 0.5


def test_a_change_between_turns_reaches_both_cameras_shadows(fresh, renderer):
    scene, cameras = field(), [camera_at(-24), camera_at(24)]
    for camera in cameras * 3:
        colors(fresh, scene, camera)
    for x in -24, 24:
        scene.add(Mesh.box(), position=(x + 2, 1, 0))
        for camera in cameras:
            assert np.abs(colors(fresh, scene, camera) - colors(renderer, scene, camera)).mean() < 0.5


def test_a_fast_flight_keeps_one_view_and_a_crowd_of_cameras_only_so_many(fresh):
    scene = field()
    for x in range(-60, 60, 10):
        colors(fresh, scene, camera_at(x))
    assert len(fresh._views._views) == 1
    for x in np.random.default_rng(0).integers(-5, 5, 80):
        fresh.capture(scene, camera_at(12 * x), SIZE if x % 3 else (32, 32))
        assert len(fresh._views._views) <= views.MAX_VIEWS


def test_a_view_that_is_no_longer_drawn_is_freed(fresh, monkeypatch):
    monkeypatch.setattr(views, "IDLE_DRAWS", 2)
    for size in [(8, 8)] + [SIZE] * 3:
        fresh.capture(void(), Camera(), size)
    assert [view.size for view in fresh._views._views] == [SIZE]


def test_a_function_in_the_list_is_a_render_pass(fresh):
    def paint_green(c):
        c.ctx.enable_only(0)
        c.device.fullscreen_pass("sky", "BACKGROUND", background=(0, 1, 0))

    scene = showing(flat(RED))
    passes.SCENE_PASSES.insert(passes.SCENE_PASSES.index(passes.resolve_pass), paint_green)
    try:
        assert middle(fresh, scene) == GREEN
    finally:
        passes.SCENE_PASSES.remove(paint_green)
    assert middle(fresh, scene) == RED


def test_the_uniform_dtypes_have_the_layout_that_opengl_gives_the_blocks(fresh):
    program = fresh._device.programs.get(programs.ShaderVariant("mesh", "mesh")).gl
    fresh._device.set_view(np.eye(4), (0, 0, 0))
    sizes = lighting.FRAME_BLOCK.itemsize, fresh._device._blocks["View"].size
    assert (program["Frame"].size, program["View"].size) == sizes
    assert len(np.zeros((), lighting.FRAME_BLOCK)["light_colors"]) == quality.MAX_LIGHTS
    assert len(np.zeros((), lighting.FRAME_BLOCK)["cascades"]) == quality.MAX_CASCADES

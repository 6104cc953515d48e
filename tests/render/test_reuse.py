import dataclasses
import gc
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import moderngl
import numpy as np
import pytest

from fpsgl import Camera, Material, Mesh, Scene
from fpsgl.render import ContextError, Quality, Renderer
from fpsgl.render.context import HeadlessContext
from tests.render.studio import (
    AHEAD,
    BLUE,
    GREEN,
    QUADRANTS,
    RED,
    SIZE,
    WHITE,
    card,
    colors,
    flat,
    middle,
    quadrants,
    sharp,
    showing,
    void,
)

GL_OBJECTS = "buffer", "texture", "depth_texture", "renderbuffer", "depth_renderbuffer", "framebuffer", "program"


@pytest.fixture
def target(renderer):
    framebuffer = renderer.ctx.simple_framebuffer(SIZE)
    framebuffer.use()
    yield framebuffer
    renderer.ctx.detect_framebuffer(0).use()
    for resource in (framebuffer, *framebuffer.color_attachments, framebuffer.depth_attachment):
        resource.release()


def read(framebuffer, components=3):
    return np.frombuffer(framebuffer.read(components=components), np.uint8).reshape(*SIZE, components)[::-1]


def furnished():
    scene = showing(Material(color_map=sharp(QUADRANTS.copy())))
    scene.add(Mesh.box((0.2, 0.2, 0.2)), Material(alpha=0.5), position=(0.2, 0, -0.7))
    scene.add(card(morph_positions=np.ones((1, 4, 3))), flat(), position=(0, 0, -9))
    return scene


@pytest.mark.parametrize("quality", ["low", "high"])
def test_draw_gives_what_capture_does_whatever_state_the_caller_left(renderer, target, quality):
    ctx, scene, renderer.quality = renderer.ctx, furnished(), quality
    expected = colors(renderer, scene)
    ctx.enable(moderngl.BLEND | moderngl.CULL_FACE | moderngl.RASTERIZER_DISCARD)
    ctx.front_face, ctx.depth_func, ctx.wireframe, ctx.blend_func = "cw", ">", True, moderngl.ADDITIVE_BLENDING
    renderer.draw(scene, AHEAD)
    assert np.array_equal(read(target), expected)
    assert (read(target, 4)[..., 3] == 255).all()
    assert (ctx.fbo, ctx.front_face, ctx.wireframe) == (target, "ccw", False)


def test_draw_keeps_to_the_viewport_and_leaves_it_bound(renderer, target):
    target.clear(0, 0, 1)
    target.viewport = 32, 0, 32, 32
    renderer.draw(showing(flat(RED)), AHEAD)
    assert [tuple(pixel) for pixel in read(target)[16::32, 16::32].reshape(4, 3)] == [BLUE, BLUE, BLUE, RED]
    assert renderer.ctx.viewport == (32, 0, 32, 32)


def test_draw_goes_into_the_framebuffer_of_a_scope(renderer, target):
    ctx = renderer.ctx
    elsewhere = ctx.simple_framebuffer((8, 8))
    elsewhere.use()
    with ctx.scope(target):
        renderer.draw(showing(flat(RED)), AHEAD)
    assert tuple(read(target)[32, 32]) == RED
    target.use()
    elsewhere.release()


def test_the_caller_can_draw_its_own_things_against_the_scenes_depth(renderer, target):
    ctx, scene = renderer.ctx, void()
    scene.add(card(), flat(RED), position=(-1, 0, -1))
    renderer.draw(scene, AHEAD)
    program = ctx.program(
        "#version 330\nuniform mat4 m; in vec3 p; void main() { gl_Position = m * vec4(p, 1); }",
        "#version 330\nout vec4 c; void main() { c = vec4(0, 1, 0, 0); }",
    )
    program["m"].write((AHEAD.view_matrix() @ AHEAD.projection_matrix(1)).astype("f4"))
    clockwise = ctx.buffer(np.array([(0, 9, -1.01), (9, -9, -1.01), (-9, -9, -1.01)], "f4"))
    ctx.enable(moderngl.DEPTH_TEST)
    ctx.vertex_array(program, [(clockwise, "3f", "p")]).render()
    assert [tuple(pixel) for pixel in read(target)[32, 16::32]] == [RED, GREEN]


def test_a_large_viewport_is_filled_from_a_smaller_picture_but_a_capture_is_not(renderer, target):
    renderer.quality = dataclasses.replace(renderer.quality, max_pixels=16 * 16)
    scene = showing(flat(color_map=sharp(QUADRANTS)))
    renderer.draw(scene, AHEAD)
    assert (tuple(read(target)[0, 0]), tuple(read(target)[63, 63])) == (RED, WHITE)
    assert tuple(read(target)[0, 31]) != RED
    assert tuple(colors(renderer, scene)[0, 31]) == RED


def test_debug_lines_show_once_and_faintly_where_hidden(renderer):
    scene = void()
    scene.add(card(), flat(BLUE), position=(-1, 0, -1))
    renderer.debug.line((-2, 0.02, -2), (2, 0.02, -2), (1, 0, 0))
    frame = renderer.capture(scene, AHEAD, SIZE)
    assert tuple(frame.color[31, 48]) == RED
    assert 40 < frame.color[31, 16, 0] < 160
    assert frame.depth[31, 48] == np.inf
    assert not colors(renderer, scene)[..., 0].any()


@pytest.mark.parametrize(
    ("shape", "arguments", "extent"),
    [
        ("box", ((0, 0, -50), (2, 4, 0)), (2, 4)),
        ("sphere", ((0, 0, -50), 2), (4, 4)),
        ("capsule", ((0, -3, -50), 1, 6), (2, 6)),
    ],
)
def test_debug_shapes_have_their_size(renderer, shape, arguments, extent):
    getattr(renderer.debug, shape)(*arguments)
    rows, columns = np.nonzero(colors(renderer, void(), Camera(fov=np.degrees(2 * np.arctan(4 / 50)))).any(axis=2))
    assert (np.ptp(columns), np.ptp(rows)) == pytest.approx(np.multiply(extent, 8), abs=1)


def test_text_stands_over_its_point_or_at_its_pixel_and_never_behind_the_eye(renderer):
    renderer.debug.text((0.5, -0.5, -1), "Hi", (1, 0, 0))
    renderer.debug.text((2, 2), "A\nB", (0, 1, 0))
    renderer.debug.text((0, 0, 1), "behind", (0, 0, 1))
    renderer.debug.text((0, 0), "")
    red, green, blue = (np.argwhere(channel > 100) for channel in colors(renderer, void()).transpose(2, 0, 1))
    assert red.mean(axis=0) == pytest.approx((41, 48), abs=3)
    assert green.min(axis=0) == pytest.approx((6, 3), abs=3)
    assert not len(blue)


@pytest.fixture
def alive(renderer, monkeypatch):
    """Counts the GL objects made during the test and not yet released."""
    made = []
    for kind in (*GL_OBJECTS, "sampler", "vertex_array"):

        def record(*arguments, make=getattr(renderer.ctx, kind), **options):  # noqa: B008
            made.append(make(*arguments, **options))
            return made[-1]

        monkeypatch.setattr(renderer.ctx, kind, record, raising=False)
    return lambda: Counter(type(one).__name__ for one in made if not isinstance(one.mglo, moderngl.InvalidObject))


def test_release_frees_every_gl_object_and_leaves_the_callers_context_working(renderer, target, alive):
    with Renderer(renderer.ctx, quality="high") as guest:
        scene = furnished()
        for size in range(8, 14):
            guest.debug.text((0, 0), str(size))
            guest.debug.line((0, 0, 0), (1, 1, 1))
            guest.capture(scene, AHEAD, (size, size))
            scene.find("card").position = 0, 0, -size
        guest.quality = "low"
        guest.draw(scene, AHEAD)
        assert alive()
    assert not alive()
    guest.release()
    with pytest.raises(ValueError, match="released"):
        guest.capture(scene, AHEAD)
    assert middle(renderer, showing(flat(RED))) == RED


def test_dropped_scenes_give_back_their_gpu_memory_without_being_asked(renderer, alive):
    gc.disable()
    try:
        with Renderer(renderer.ctx) as guest:
            counts = []
            for _ in range(12):
                colors(guest, furnished())
                counts.append(alive().total())
    finally:
        gc.enable()
    assert max(counts[6:]) <= max(counts[:6])


def test_two_headless_renderers_take_turns_and_one_outlives_the_other(renderer):
    scene = showing(flat(color_map=sharp(QUADRANTS)))
    with Renderer() as other:
        for each in renderer, other, renderer:
            assert quadrants(each, scene) == [RED, GREEN, BLUE, WHITE]
        with pytest.raises(ValueError, match="no framebuffer is bound"):
            other.draw(scene, AHEAD)
    assert quadrants(renderer, scene) == [RED, GREEN, BLUE, WHITE]


def test_renderers_made_one_after_another_share_a_context_unless_the_caller_had_it(monkeypatch):
    with Renderer() as first:
        lent = first.ctx
    assert isinstance(lent.mglo, moderngl.InvalidObject)
    Renderer().release()
    monkeypatch.delattr(moderngl, "create_context")
    for color in RED, GREEN:
        with Renderer() as later:
            assert middle(later, showing(flat(color))) == color


def test_a_headless_renderer_refuses_another_thread(renderer):
    with ThreadPoolExecutor(1) as pool, pytest.raises(RuntimeError, match="thread"):
        pool.submit(colors, renderer, Scene()).result()


@pytest.mark.parametrize(("name", "level"), [("llvmpipe (LLVM 15)", "low"), ("NVIDIA GeForce RTX 3060", "high")])
def test_the_default_quality_suits_the_rasteriser(renderer, monkeypatch, name, level):
    monkeypatch.setitem(renderer.ctx.info, "GL_RENDERER", name)
    with Renderer(renderer.ctx) as guest:
        assert guest.quality == Quality.named(level)


def test_with_no_opengl_one_line_says_what_to_do(monkeypatch):
    def fail(**_):
        raise Exception("libEGL.so.1\nnot loaded")

    monkeypatch.setattr(moderngl, "create_context", fail)
    monkeypatch.setattr(HeadlessContext, "_spare", [])
    with pytest.raises(ContextError, match=r"^cannot start OpenGL 3\.3 \(libEGL.so.1 not loaded\): .*driver$"):
        Renderer()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda renderer: renderer.capture(Scene(), AHEAD, (0, 8)), "size"),
        (lambda renderer: renderer.capture(Scene(), AHEAD, (10**6, 8)), "size"),
        (lambda renderer: renderer.capture(AHEAD, Scene()), "must be a Scene"),
        (lambda renderer: setattr(renderer, "quality", "ultra"), "low, medium, high"),
        (lambda renderer: Quality(cascades=9), "cascades"),
        (lambda renderer: renderer.debug.lines(np.zeros((3, 3))), "segments"),
    ],
)
def test_bad_arguments_are_explained(renderer, call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call(renderer)

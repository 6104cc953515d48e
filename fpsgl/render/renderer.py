"""The renderer's public face."""

import gc
import math
import operator
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Self

import moderngl

from fpsgl.render.context import Driver, HeadlessContext, check_version, is_software
from fpsgl.render.debug import Debug
from fpsgl.render.device import GL_DEPTH_CLAMP, GL_FRAMEBUFFER_SRGB, OVER, Device, Unit
from fpsgl.render.interrupts import signals_deferred
from fpsgl.render.lamp_shadows import LampShadows
from fpsgl.render.overlay import Overlay
from fpsgl.render.pass_context import PassContext, Request
from fpsgl.render.pass_timer import PassTimer
from fpsgl.render.passes import SCENE_PASSES
from fpsgl.render.post import POST_PASSES, Effect
from fpsgl.render.quality import Quality
from fpsgl.render.render_scene import RenderScene
from fpsgl.render.resources import Owner, WeakCache
from fpsgl.render.submitter import DrawSubmitter, Stats
from fpsgl.render.targets import Frame, Targets
from fpsgl.render.views import ViewCache
from fpsgl.scene import Camera, Scene, Texture
from fpsgl.scene.values import Array, between, instance_of, optional
from fpsgl.timing import Zone

RELOAD_SECONDS = 0.1  # between `draw`'s looks at the shader files


class _Resources(Owner):
    """All of one renderer's GL objects."""


class Renderer:
    """Draws scenes in the context given, or in a headless one of its own. Use it from the thread that made it.

    `quality` is "low", "medium", "high" or a `Quality`. It defaults to low on a software rasteriser, else to high.
    `effects` are post-process shaders, run in order. With `auto_exposure`, `draw` adapts to the light as time passes.
    """

    def __init__(self, ctx: moderngl.Context | None = None, *, quality: Quality | str | None = None) -> None:
        chosen = None if quality is None else _quality(quality)
        self._headless = HeadlessContext() if ctx is None else None
        self._ctx: moderngl.Context = (
            self._headless.ctx if self._headless else instance_of(moderngl.Context)(ctx, "ctx")
        )
        Driver.check()
        Driver.claim(self._ctx, started_elsewhere=True)
        check_version(self._ctx)
        self._free_dropped_renderers()
        self._quality = chosen or Quality.named("low" if is_software(self._ctx) else "high")
        self.debug, self.stats = Debug(), Stats()
        self.effects: list[Effect] = []
        self.auto_exposure = False
        self._released = self._unfinished = False
        self._resources = _Resources()
        # The collector may run with any context current, so the objects wait in moderngl's queue for this one.
        self._finalizer = weakref.finalize(self, self._ctx.objects.append, self._resources)
        self._device = self._resources.own(Device(self._ctx))
        self._scenes = self._resources.own(WeakCache[RenderScene]())
        self._lamp_shadows = self._resources.own(WeakCache[LampShadows]())
        self._views = self._resources.own(ViewCache(self._device))
        self._overlay = self._resources.own(Overlay(self._device, self._scenes))
        self._timer = PassTimer(self._ctx)
        self._expected_scenes, self._next_reload = 2, 0.0
        self._no_framebuffer = self._ctx.detect_framebuffer(0)

    @property
    def ctx(self) -> moderngl.Context:
        """If it is the renderer's own, asking for it makes it current."""
        self._make_current()
        if self._headless:
            self._headless.lent = True
        return self._ctx

    @property
    def quality(self) -> Quality:
        return self._quality

    @quality.setter
    def quality(self, quality: Quality | str) -> None:
        self._quality = _quality(quality)

    @property
    def shader_errors(self) -> list[str]:
        """One "file:line: message" for each shader whose last save failed, and whose last good version is in use."""
        return list(self._device.programs.errors.values())

    def draw(self, scene: Scene, camera: Camera, *, depth: bool = True) -> None:
        """Fills the bound framebuffer's viewport with sRGB colour, and with depth for `camera.projection_matrix`.

        `depth=False` says that you have no use for the depth, which saves a software rasteriser time.
        """
        with self._drawing() as destination:
            if destination is None:
                raise ValueError("no framebuffer is bound: call use() on one first, or call capture() instead")
            width, height = destination.viewport[2:]
            if width <= 0 or height <= 0:  # a minimised window
                self.debug.take()
                return
            shrink = min(math.sqrt((self._quality.max_pixels or math.inf) / (width * height)), 1)
            size = max(round(width * shrink), 1), max(round(height * shrink), 1)
            request = Request(camera, *self.debug.take(), self.effects, destination, wants_depth=depth)
            self._render(scene, size, request, self.auto_exposure, time.perf_counter())

    def draw_to(self, texture: Texture, scene: Scene, camera: Camera) -> None:
        """Draws into a texture, at its size, for materials to show. It stays on the GPU: `image` is unchanged."""
        with self._drawing():
            image = self._device.textures.target(instance_of(Texture)(texture, "texture"))
            targets, _ = self._render(scene, image.size, Request(camera, [], [], []))
            with signals_deferred():
                framebuffer = self._ctx.framebuffer([image])
                framebuffer.use()
                self._ctx.enable_only(moderngl.NOTHING)
                shown = targets.shown.color_attachments[0]
                self._device.fullscreen_pass("present", color=shown, depth=targets.depth, upwards=-1)
                self._no_framebuffer.use()
                framebuffer.release()
            image.build_mipmaps()

    def capture(
        self,
        scene: Scene,
        camera: Camera,
        size: tuple[int, int] = (640, 360),
        *,
        linear: bool = False,
        auto_exposure: bool = False,
        time: float | None = None,
    ) -> Frame:
        """Draws offscreen, at `size` (width, height), and reads back colour, depth, node ids and, if asked, radiance.

        `auto_exposure` exposes for the view: at once, or gradually if a film's frames give their `time` in seconds.
        """
        width, height = map(operator.index, size)
        if not (0 < width <= self._device.max_size and 0 < height <= self._device.max_size):
            raise ValueError(f"size must be from 1 to {self._device.max_size} pixels each way, not {size!r}")
        with self._drawing():
            request = Request(camera, *self.debug.take(), self.effects, wants_ids=True)
            now = optional(between(-1e30))(time, "time")
            targets, radiance = self._render(scene, (width, height), request, auto_exposure, now, linear)
            return targets.read(radiance)

    def release(self) -> None:
        """Frees everything that it made, and its context if that is its own. A second call does nothing."""
        if self._released or Driver.is_inherited():  # after a fork, they are the parent's to free
            return
        self._make_current()
        with signals_deferred():
            self._released = True
            self._finalizer.detach()
            self._resources.release()
            if self._headless:
                self._headless.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def _make_current(self) -> None:
        if self._released:
            raise ValueError("this renderer has been released")
        Driver.check()
        if self._headless:
            self._headless.make_current()

    def _free_dropped_renderers(self) -> None:
        queue: Any = self._ctx.objects
        for dropped in [one for one in list(queue) if isinstance(one, _Resources)]:
            dropped.release()
            queue.remove(dropped)

    @contextmanager
    def _drawing(self) -> Iterator[moderngl.Framebuffer | None]:
        """Starts from known GL state, and leaves it as the docs say, even after an error."""
        self._make_current()
        self._free_dropped_renderers()
        if self._unfinished:  # an error or an interrupt may have left these half updated
            self._scenes.release()
            self._lamp_shadows.release()
            self._views.release()
        ctx: Any = self._ctx
        used = ctx.fbo
        # Inside a moderngl scope, only the inner object knows what is bound.
        bound = None if used is None or isinstance(used.mglo, moderngl.InvalidObject) else ctx.mglo.fbo
        # moderngl rebinds the last framebuffer when it makes one, so that must never be one that was released.
        resting = self._no_framebuffer if bound is None else bound
        resting.use()
        self._reset_state()
        ctx.depth_func = "<="
        try:
            with Zone("render: prepare"):
                yield bound
        finally:
            self._reset_state()
            resting.use()
            ctx.fbo = used

    def _reset_state(self) -> None:
        ctx = self._ctx
        ctx.enable_only(moderngl.NOTHING)
        ctx.disable_direct(GL_FRAMEBUFFER_SRGB)
        ctx.disable_direct(GL_DEPTH_CLAMP)
        ctx.depth_func, ctx.front_face, ctx.cull_face, ctx.wireframe = "<", "ccw", "back", False
        ctx.blend_func, ctx.blend_equation = OVER, moderngl.FUNC_ADD  # type: ignore[assignment]
        ctx.polygon_offset = 0.0, 0.0
        ctx.clear_samplers(0, Unit.end)

    def _render(
        self,
        scene: Scene,
        size: tuple[int, int],
        request: Request,
        adapts: bool = False,
        now: float | None = None,
        linear: bool = False,
    ) -> tuple[Targets, Array | None]:
        instance_of(Scene)(scene, "scene")
        instance_of(Camera)(request.camera, "camera")
        self._unfinished = True
        prepared = self._prepare(scene, live=request.destination is not None)
        mesh_error = self._quality.mesh_error if request.destination else 0
        submitter, environment = DrawSubmitter(self._device, prepared, Stats(), mesh_error), scene.environment
        view = self._views.get(self._quality, size, (id(scene), request.camera.position))
        lamp_shadows = self._lamp_shadows.get(scene, lambda: LampShadows(self._device))
        self.stats, radiance, drawn = submitter.stats, None, None

        def drawn_at(exposure: float, adaptation: float) -> PassContext:
            """Light is stored already exposed, beside colours that are not, so another exposure is another drawing."""
            if drawn and (drawn.exposure, drawn.adaptation) == (exposure, adaptation):
                return drawn
            context = PassContext(submitter, self._overlay, view, lamp_shadows, request, exposure, adaptation)
            self._run(SCENE_PASSES, context)
            return context

        if linear:
            drawn = drawn_at(1, 1)
            radiance = view.targets.read_light()
        if adapts and not view.exposure.follows(now):
            drawn = drawn_at(1, 1)
            view.exposure.measure(view.targets, 1)
        adaptation = view.exposure.adapt(submitter.scene, now) if adapts else 1
        drawn = drawn_at(environment.exposure, adaptation)
        if adapts and now is not None:
            with self._timer.measure("render: exposure"):
                view.exposure.measure(view.targets, environment.exposure * adaptation)
        self._run(POST_PASSES, drawn)
        self._unfinished = False
        return view.targets, radiance

    def _run(self, passes: Iterable[Callable[[PassContext], None]], context: PassContext) -> None:
        for render_pass in passes:
            with self._timer.measure(f"render: {render_pass.__name__.removesuffix('_pass').replace('_', ' ')}"):
                render_pass(context)

    def _prepare(self, scene: Scene, live: bool) -> RenderScene:
        """Catches up with what changed since the last frame: dead objects, saved shaders, the quality and the scene."""
        # A dropped scene is a cycle of references, and Python's collector cannot see the GPU memory that it holds.
        if len(self._scenes) > self._expected_scenes:
            gc.collect()
            self._expected_scenes = 2 * len(self._scenes) + 1
        self._scenes.collect()
        self._lamp_shadows.collect()
        self._device.panoramas.collect()
        self._device.meshes.collect()
        self._device.textures.collect()
        if not (live and time.perf_counter() < self._next_reload):
            self._device.programs.reload()
            self._next_reload = time.perf_counter() + RELOAD_SECONDS
        # llvmpipe's anisotropic filter has no bound on its work: one frame can take minutes.
        self._device.textures.anisotropy = 1 if self._device.is_software else self._quality.anisotropy
        prepared = self._scenes.get(scene, lambda: RenderScene(self._device))
        prepared.update(scene)
        return prepared


def _quality(quality: Quality | str) -> Quality:
    return quality if isinstance(quality, Quality) else Quality.named(quality)

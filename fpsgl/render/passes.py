"""The render passes of a forward renderer. To add one, write a function of a `PassContext` and put it in `PASSES`."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import moderngl
import numpy as np

from fpsgl.render import culling
from fpsgl.render.batch import DEPTH_PASS, MeshPass
from fpsgl.render.debug import Label
from fpsgl.render.device import OVER, Device, Unit
from fpsgl.render.grid import Grid
from fpsgl.render.lighting import frame_uniforms
from fpsgl.render.overlay import Overlay
from fpsgl.render.sorting import back_to_front
from fpsgl.render.submitter import DrawSubmitter
from fpsgl.render.views import View
from fpsgl.scene import Camera
from fpsgl.scene.values import Array

DEPTH_ALPHA = 0.51  # as in shaders/mesh.frag.glsl


@dataclass
class PassContext:
    """One picture in the making. The scene is culled and sorted into queues before the first pass."""

    device: Device
    submitter: DrawSubmitter
    overlay: Overlay
    view: View
    camera: Camera
    lines: list[Array]
    labels: list[Label]
    destination: moderngl.Framebuffer | None  # None for a capture, which wants depth and ids too

    def __post_init__(self) -> None:
        scene, camera, quality, targets = self.submitter.scene, self.camera, self.view.quality, self.view.targets
        self.ctx, self.scene, self.quality, self.targets = self.device.ctx, scene, quality, targets
        self.output_size = self.destination.viewport[2:] if self.destination else targets.size
        self.to_clip = camera.view_matrix() @ camera.projection_matrix(self.output_size[0] / self.output_size[1])
        self.eye, self.planes = np.array(camera.position), culling.frustum_planes(self.to_clip)
        self.uniforms = frame_uniforms(scene, camera, targets.size[0] / targets.size[1], self.planes, quality.lamps)

        visible = scene.visible & culling.inside(scene, self.planes)
        self.opaque = culling.front_to_back(scene, visible & ~scene.blended & (scene.opacity == 1), self.eye)
        self.faded = np.flatnonzero(visible & ~scene.blended & (scene.opacity < 1))
        self.transparent = np.flatnonzero(visible & scene.blended)

        # Averaging samples would invent depths and ids, and SSAO needs the depth before any shading.
        self.has_prepass = quality.ambient_occlusion or (not self.destination and targets.samples > 0)
        self.resolved = targets.picture if self.destination or self.has_prepass else targets.picture_with_ids
        self.canvas = targets.multisampled if targets.samples else self.resolved
        grid = Grid.least_claim(scene.environment.grid, scene.is_grey_box)
        defines = ("PUNCTUAL_LIGHTS",) if scene.lights else ()
        self.shading = MeshPass(defines, shades=True, matte_highlights=quality.matte_highlights, grid=grid)

    def clear(self, framebuffer: moderngl.Framebuffer) -> None:
        framebuffer.use()
        framebuffer.clear()
        self.ctx.enable_only(moderngl.DEPTH_TEST)


def shadow_pass(c: PassContext) -> None:
    if c.quality.cascades and c.scene.sun_intensity > 0:
        c.device.set_block("Frame", c.uniforms)  # a material's own shader may read it while casting
        pixel_angle = 2 * math.tan(math.radians(c.camera.fov) / 2) / c.view.size[1]
        c.view.shadows.draw(c.submitter, c.eye, c.planes, pixel_angle, c.uniforms).use(Unit.shadow_map)
        c.shading = c.shading.plus(f"CASCADES {c.quality.cascades}", f"SHADOW_TAPS {c.quality.shadow_taps}")


def bind_camera(c: PassContext) -> None:
    """Passes before this one may look from elsewhere, and add to `uniforms`."""
    c.device.set_block("Frame", c.uniforms)
    c.device.set_view(c.to_clip, c.eye)


def depth_prepass(c: PassContext) -> None:
    if c.has_prepass:
        c.clear(c.targets.prepass)
        c.submitter.draw(c.opaque, DEPTH_PASS)


def ssao_pass(c: PassContext) -> None:
    if c.quality.ambient_occlusion:
        first, second = c.targets.ssao
        c.ctx.enable_only(moderngl.NOTHING)
        first.use()
        c.device.fullscreen_pass("ssao", depth_id=c.targets.depth_id)
        for source, target, direction in (first, second, (1, 0)), (second, first, (0, 1)):
            target.use()
            c.device.fullscreen_pass("ssao_blur", source=source.color_attachments[0], direction=direction)
        first.color_attachments[0].use(Unit.ssao_map)


def transparent_id_pass(c: PassContext) -> None:
    """Adds the depth and ids of what is more than half opaque. It comes after SSAO, which must not see them."""
    if c.has_prepass and not c.destination:
        c.targets.prepass.use()
        c.ctx.enable_only(moderngl.DEPTH_TEST)
        items = np.sort(np.append(c.faded, c.transparent))
        c.submitter.draw(items[c.scene.opacity[items] >= DEPTH_ALPHA], DEPTH_PASS)


def opaque_pass(c: PassContext) -> None:
    c.clear(c.canvas)
    c.submitter.draw(c.opaque, c.shading.plus("HAS_SSAO") if c.quality.ambient_occlusion else c.shading)
    # The opaque texels of blended things write depth, so that they are right in any order.
    c.submitter.draw(c.transparent[c.scene.may_be_opaque[c.transparent]], c.shading.plus("OPAQUE_TEXELS"))


def sky_pass(c: PassContext) -> None:
    c.ctx.enable_only(moderngl.DEPTH_TEST)
    if c.scene.environment.background is None:
        c.device.fullscreen_pass("sky", cloud_map=c.device.textures.clouds)
    else:
        c.device.fullscreen_pass("background", color=c.scene.environment.background)


def transparent_pass(c: PassContext) -> None:
    """Faded nodes, then blended materials, then debug lines."""
    c.ctx.enable(moderngl.BLEND)
    # A faded node's depth goes first, so that only its nearest surface shows, and not the limbs behind it.
    for c.ctx.blend_func in (moderngl.ZERO, moderngl.ONE), OVER:
        c.submitter.draw(c.faded, c.shading)
    c.canvas.depth_mask = False
    if len(c.transparent):
        items, ranges = back_to_front(c.scene, c.transparent, c.eye)
        c.submitter.draw(items, c.shading._replace(blends=True), ranges)
    c.overlay.draw_lines(c.lines)
    c.canvas.depth_mask = True


def resolve_pass(c: PassContext) -> None:
    """From here on the picture is in `targets.color`."""
    if c.targets.samples:
        c.ctx.copy_framebuffer(c.resolved, c.canvas)


def present_pass(c: PassContext) -> None:
    if c.destination:
        c.destination.use()
        c.ctx.enable_only(moderngl.DEPTH_TEST)
        c.ctx.depth_func = "1"
        c.device.fullscreen_pass("present", color=c.targets.color, depth=c.targets.depth)


def label_pass(c: PassContext) -> None:
    (c.destination or c.targets.picture).use()
    c.ctx.enable_only(moderngl.BLEND)
    c.ctx.blend_func = *OVER, moderngl.ZERO, moderngl.ONE  # type: ignore[assignment]  # alpha stays 1
    c.overlay.draw_labels(c.labels, c.to_clip, c.output_size)


PASSES: list[Callable[[PassContext], None]] = [
    shadow_pass,
    bind_camera,
    depth_prepass,
    ssao_pass,
    transparent_id_pass,
    opaque_pass,
    sky_pass,
    transparent_pass,
    resolve_pass,
    present_pass,
    label_pass,
]

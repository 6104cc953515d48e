"""What the render passes of one picture share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import moderngl
import numpy as np

from fpsgl.render.batch import MeshPass
from fpsgl.render.debug import Label
from fpsgl.render.depth_map import DepthMap
from fpsgl.render.detail import Tolerance
from fpsgl.render.device import Unit
from fpsgl.render.grid import Grid
from fpsgl.render.lamp_shadows import LampShadows
from fpsgl.render.lighting import Plane, frame_uniforms, set_lights
from fpsgl.render.overlay import Overlay
from fpsgl.render.render_scene import RenderScene
from fpsgl.render.sprites import SpriteQueue
from fpsgl.render.submitter import DrawSubmitter
from fpsgl.render.view_model import ViewModelQueues
from fpsgl.render.views import View
from fpsgl.scene import Camera, Scene
from fpsgl.scene.values import Array

LONGEST_OVERHANG = 0.015  # of a pixel's depth: how far towards the eye its light is looked up, with MSAA
ORTHOGRAPHIC_DISTANCE = 100  # picture heights behind the camera, from where rays are parallel enough to sort by


def frustum_planes(to_clip: Array) -> list[Plane]:
    """Left, bottom, near, right, top and far."""
    *axes, (x, y, z, w) = to_clip.T.tolist()
    return [(x + side * a, y + side * b, z + side * c, w + side * d) for side in (1, -1) for a, b, c, d in axes]


class Request(NamedTuple):
    """What the caller asked for."""

    camera: Camera
    lines: list[Array]
    labels: list[Label]
    effects: list[Any]
    destination: moderngl.Framebuffer | None = None  # without one, the picture is left in the view's targets
    wants_ids: bool = False
    wants_depth: bool = True  # in the destination


@dataclass
class PassContext:
    """One picture in the making. The scene is culled and sorted into queues before the first pass."""

    submitter: DrawSubmitter
    overlay: Overlay
    view: View
    lamp_shadows: LampShadows
    request: Request
    exposure: float
    adaptation: float  # automatic exposure's factor

    def __post_init__(self) -> None:
        scene, quality, targets = self.submitter.scene, self.view.quality, self.view.targets
        self.device, self.scene, self.quality, self.targets = self.submitter.device, scene, quality, targets
        self.ctx, self.destination = self.device.ctx, self.request.destination
        self.camera = camera = self.request.camera
        self.output_size = self.destination.viewport[2:] if self.destination else targets.size
        self.aspect = aspect = self.output_size[0] / self.output_size[1]
        self.to_clip = camera.view_matrix() @ camera.projection_matrix(aspect)
        self.eye, self.planes = np.array(camera.position), frustum_planes(self.to_clip)
        self.sorting_eye = self.eye
        if camera.ortho_height:
            self.sorting_eye = self.eye - np.multiply(camera.forward, ORTHOGRAPHIC_DISTANCE * camera.ortho_height)
        self.uniforms = frame_uniforms(scene, camera, aspect, self.exposure, self.adaptation)
        self.pixel_angle = 0 if camera.ortho_height else 2 * camera.reach(1)[1] / targets.size[1]
        self.pixel = Tolerance((camera.ortho_height or 0) / targets.size[1], self.pixel_angle, camera.position)
        self.uniforms["overhang"] = min(2 * self.pixel_angle, LONGEST_OVERHANG)
        self.lamps = set_lights(self.uniforms, scene, camera.position, self.planes, quality)

        self.opaque, self.faded, self.transparent = scene.table.queues(self.planes, camera.position)
        self.opaque_left = self.opaque  # those that the G-buffer has not taken
        self.emission: Array | None = None  # room for the G-buffer's, if it has any

        # Averaging samples would invent depths and ids, and SSAO needs the depth before any shading.
        self.has_prepass = quality.ambient_occlusion or (self.request.wants_ids and targets.samples > 0)
        self.resolved = targets.picture_with_ids if self.request.wants_ids and not self.has_prepass else targets.picture
        self.canvas = targets.multisampled if targets.samples else self.resolved
        grid = Grid.least_claim(scene.environment.grid, scene.is_grey_box)
        defines = ("PUNCTUAL_LIGHTS",) * bool(scene.lights) + ("MULTISAMPLED",) * bool(targets.samples)
        self.shading = MeshPass(defines, shades=True, matte_highlights=quality.matte_highlights, grid=grid)
        self.sun_map: DepthMap | None = None
        self.lamp_map: DepthMap | None = None
        self.has_sky = False  # whether a pass has drawn it
        self.light = targets.light  # the latest picture, which each effect replaces
        self.glow: moderngl.Texture | None = None
        self.sprites: SpriteQueue | None = None  # those still to draw

    @cached_property
    def view_model(self) -> ViewModelQueues | None:
        if (model := self.camera.view_model) is None or not model.shows:
            return None
        return ViewModelQueues(model, self.camera, self.aspect, self.submitter_for)

    def submitter_for(self, scene: Scene) -> DrawSubmitter:
        """For a second scene, which the first one's light falls on."""
        prepared = self.overlay.scenes.get(scene, lambda: RenderScene(self.device))
        prepared.update(scene)
        return DrawSubmitter(self.device, prepared, self.submitter.stats)

    def bind_lens(self) -> None:
        self.device.set_view(self.to_clip, self.eye, self.targets.size[1] / self.output_size[1])

    def copy_behind_glass(self, blurs: bool) -> None:
        targets = self.targets
        self.ctx.copy_framebuffer(targets.behind_glass, self.canvas if targets.samples else targets.picture)
        image = targets.behind_glass.color_attachments[0]
        image.filter = moderngl.LINEAR, moderngl.LINEAR
        if blurs:
            image.build_mipmaps()
        image.use(Unit.behind_glass)

    def clear(self, framebuffer: moderngl.Framebuffer) -> None:
        framebuffer.use()
        framebuffer.clear()
        self.ctx.enable_only(moderngl.DEPTH_TEST)

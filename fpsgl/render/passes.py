"""One frame, pass by pass: shadows, depth and occlusion, solid things, sky, clear things, lines."""

import math

import moderngl
import numpy as np

from fpsgl.render import visibility
from fpsgl.render.batch import Pass
from fpsgl.render.device import OVER, Device, Unit
from fpsgl.render.frame_block import FrameBlock
from fpsgl.render.grid import Grid
from fpsgl.render.overlay import Overlay
from fpsgl.render.painter import Painter
from fpsgl.render.quality import Quality
from fpsgl.render.resources import Owner
from fpsgl.render.shadows import Shadows
from fpsgl.render.sky import Sky
from fpsgl.render.sorting import back_to_front
from fpsgl.render.stage import Stage
from fpsgl.render.targets import Targets
from fpsgl.scene import Camera, Scene
from fpsgl.scene.values import Array

DEPTH_PASS = Pass(("DEPTH_PASS",))
TEXELS_A_PIXEL, SMALLEST_SHADOW_MAP = 8, 512
SOLID_OPACITY = 0.51  # as SOLID_ALPHA in shaders/mesh.frag.glsl


class Passes(Owner):
    """All that depends on the quality."""

    def __init__(self, device: Device, painter: Painter, overlay: Overlay, quality: Quality) -> None:
        super().__init__()
        self._device, self._ctx, self._painter, self._overlay = device, device.ctx, painter, overlay
        self.quality = quality
        self._shadows: dict[int, Shadows] = {}
        self._sky = self.own(Sky(device))

    def draw(
        self,
        scene: Scene,
        stage: Stage,
        camera: Camera,
        to_clip: Array,
        lines: list[Array],
        targets: Targets,
        with_ids: bool,
    ) -> moderngl.Framebuffer:
        """Returns the framebuffer that holds the picture."""
        ctx, eye, planes = self._ctx, np.array(camera.position), visibility.frustum_planes(to_clip)
        defines = self._light(scene, stage, camera, planes, targets.size)
        self._device.look(to_clip, eye)
        seen = stage.seen & visibility.inside(stage, planes)
        faded = seen & ~stage.blended & (stage.opacity < 1)
        solid = visibility.nearest_first(stage, seen & ~stage.blended & ~faded, eye)
        clear = np.flatnonzero(seen & stage.blended)

        # Averaging samples would invent depths and ids, and occlusion needs the depth before any shading.
        occlusion: tuple[str, ...] = ()
        ids_apart = self.quality.ambient_occlusion or (with_ids and targets.samples > 0)
        if ids_apart:
            self._begin(targets.ids_alone)
            self._painter.draw(stage, solid, DEPTH_PASS)
        if self.quality.ambient_occlusion:
            targets.ambient_occlusion().use(Unit.screen_occlusion)
            occlusion = ("SCREEN_OCCLUSION",)
        if ids_apart and with_ids:
            targets.ids_alone.use()
            ctx.enable_only(moderngl.DEPTH_TEST)
            see_through = (faded | (seen & stage.blended)) & (stage.opacity >= SOLID_OPACITY)
            self._painter.draw(stage, np.flatnonzero(see_through), DEPTH_PASS)

        result = targets.picture_with_ids if with_ids and not ids_apart else targets.picture
        canvas = targets.multisampled if targets.samples else result
        self._begin(canvas)
        grid = Grid.least_claim(scene.environment.grid, stage.is_grey_box)
        shade = Pass(defines, shades=True, matte_highlights=self.quality.matte_highlights, grid=grid)
        self._painter.draw(stage, solid, shade._replace(defines=defines + occlusion))
        # The opaque texels of blended things write depth, so that they are right in any order.
        self._painter.draw(
            stage, clear[stage.may_be_opaque[clear]], shade._replace(defines=(*defines, "OPAQUE_TEXELS"))
        )
        ctx.enable_only(moderngl.DEPTH_TEST)
        self._sky.draw(scene.environment)

        ctx.enable(moderngl.BLEND)
        if faded.any():
            # Its depth goes first, so that only the nearest surface shows, and not the limbs behind it.
            for ctx.blend_func in (moderngl.ZERO, moderngl.ONE), OVER:
                self._painter.draw(stage, np.flatnonzero(faded), shade)
        canvas.depth_mask = False
        try:
            if len(clear):
                clear, ranges = back_to_front(stage, clear, eye)
                self._painter.draw(stage, clear, shade._replace(blends=True), ranges)
            self._overlay.draw_lines(lines)
        finally:
            canvas.depth_mask = True
        if targets.samples:
            ctx.copy_framebuffer(result, canvas)
        return result

    def _light(
        self, scene: Scene, stage: Stage, camera: Camera, planes: Array, size: tuple[int, int]
    ) -> tuple[str, ...]:
        """Draws the shadows and fills the frame block. Returns the defines that shading needs."""
        quality, block = self.quality, FrameBlock(scene, stage.lamp_ids, camera, size[0] / size[1])
        block.choose_lamps(planes, quality.lamps)
        block.set_footing(stage)
        defines = ["LAMPS"] if block.has_lamps else []
        if quality.cascades and block.has_sun:
            self._device.fill_block("Frame", block.rows)  # a material's own shader may read it while casting
            shadows, eye, moving = self._shadows_for(size), np.array(camera.position), stage.moving_casters
            pixel_angle = 2 * math.tan(math.radians(camera.fov) / 2) / size[1]
            if moving.any():
                moving = moving & visibility.shadow_shows(stage, planes, eye, block.to_sun, pixel_angle)
            shadow_map, rows = shadows.draw(stage, eye, block.to_sun, moving, pixel_angle)
            shadow_map.use(Unit.shadow_map)
            block.set_shadows(rows, shadows.size)
            defines += [f"CASCADES {quality.cascades}", f"SHADOW_TAPS {quality.shadow_taps}"]
        self._device.fill_block("Frame", block.rows)
        return tuple(defines)

    def _shadows_for(self, picture: tuple[int, int]) -> Shadows:
        """A small picture gets small maps."""
        useful = max(TEXELS_A_PIXEL << (max(picture) - 1).bit_length(), SMALLEST_SHADOW_MAP)
        size = min(self.quality.shadow_size, self._device.max_size // self.quality.cascades, useful)
        if size not in self._shadows:
            self._shadows[size] = self.own(Shadows(self._device, self._painter, self.quality, size))
        return self._shadows[size]

    def _begin(self, framebuffer: moderngl.Framebuffer) -> None:
        framebuffer.use()
        framebuffer.clear()
        self._ctx.enable_only(moderngl.DEPTH_TEST)

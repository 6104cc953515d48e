"""The sun's cascaded shadow maps.

Cascades are nested spheres around the eye, so turning the head changes nothing. Each map is a little wider than its
sphere and lies on a fixed lattice of texels, so it is redrawn only every few metres, and its edges never crawl.
Still things are drawn once, into a map of their own. Moving things are drawn over a copy of it, and rubbed out again.
"""

import math
from dataclasses import dataclass, field

import moderngl
import numpy as np

from fpsgl.render.batch import Pass
from fpsgl.render.device import GL_DEPTH_CLAMP, Device, VertexArrays, refill
from fpsgl.render.painter import Painter
from fpsgl.render.programs import Recipe
from fpsgl.render.quality import MAX_CASCADES, Quality
from fpsgl.render.resources import Owner
from fpsgl.render.stage import Stage
from fpsgl.render.visibility import inside
from fpsgl.scene.transforms import normalized
from fpsgl.scene.values import Array

CASCADE_RATIO = 4.0  # of each reach to the one inside it
SLACK = 0.2  # of a cascade's reach: how far the eye may go before the map follows
BORDER = 8  # texels kept free at a map's edge, for the filter
POLYGON_OFFSET = 0.25, 64.0
SHADOW_PASS = Pass(("SHADOW_PASS",))
WHOLE_MAP = np.array([[-1.0, -1.0, 1.0, 1.0]])
NOWHERE = np.zeros((0, 4))


@dataclass
class Cascade:
    shows: tuple[object, ...] = ()  # all that the still map depends on, but its centre and what casts
    casters: object = field(default_factory=object)  # the stage's `still_revision`
    centre: Array = field(default_factory=lambda: np.zeros(3))  # in the sun's axes
    moving: tuple[object, ...] = ()  # what is drawn over the copy
    overdrawn: Array = field(default_factory=lambda: WHOLE_MAP)  # rectangles where the copy differs from the still map


class Shadows(Owner):
    def __init__(self, device: Device, painter: Painter, quality: Quality, size: int) -> None:
        super().__init__()
        self._device, self._painter, self._distance = device, painter, quality.shadow_distance
        self._cascades = [Cascade() for _ in range(quality.cascades)]
        self.size = size
        self._maps: dict[str, tuple[moderngl.Texture, moderngl.Framebuffer]] = {}
        self._rectangles = self.own(device.ctx.buffer(reserve=16, dynamic=True))
        self._eraser = self.own(VertexArrays(device.ctx, [device.corners, (self._rectangles, "4f/i", "in_rectangle")]))

    def draw(
        self, stage: Stage, eye: Array, to_sun: Array, moving: Array, pixel_angle: float
    ) -> tuple[moderngl.Texture, Array]:
        """Returns the map, and the rows of the frame block from `to_light` to `cascades`.

        `moving` picks the moving items to draw.
        """
        ctx, axes = self._device.ctx, _light_axes(to_sun)
        focus, outer_reach = self._focus(stage, eye)
        block = np.zeros((5 + MAX_CASCADES, 4))
        block[:3, :3], block[3, :3] = axes, (eye - focus) @ axes
        has_moving = bool(moving.any())
        movers = stage.revision, moving.tobytes()
        ctx.enable_only(moderngl.DEPTH_TEST)
        ctx.enable_direct(GL_DEPTH_CLAMP)  # flattens what is nearer the sun onto the map's near plane
        for index, cascade in enumerate(self._cascades):
            reach = outer_reach / CASCADE_RATIO ** (len(self._cascades) - 1 - index)
            width = 2 * reach * (1 + SLACK) * self.size / (self.size - 2 * BORDER)
            if reach < outer_reach and CASCADE_RATIO * width / self.size < pixel_angle * math.dist(eye, focus):
                block[4, index] = -1  # the next map's texels are already smaller than any pixel
                continue
            shows, (before, changed) = (reach, *to_sun), stage.still_change
            outdated = shows != cascade.shows or np.abs(focus @ axes - cascade.centre).max() > reach * SLACK
            if outdated:
                cascade.centre = np.round(focus @ axes * self.size / width) * width / self.size
            to_clip = np.eye(4)
            to_clip[:3, :3], to_clip[3, :3] = axes * 2 / width, -cascade.centre * 2 / width
            spoilt = NOWHERE
            if outdated or cascade.casters not in (stage.still_revision, before):
                spoilt = WHOLE_MAP
            elif cascade.casters is before:
                spoilt = self._footprints(changed[:, 0], changed[:, 1], to_clip)
            stirred = has_moving and (len(spoilt) > 0 or cascade.moving != movers)
            if len(spoilt) or stirred:
                self._device.look(to_clip, axes @ cascade.centre)
            if len(spoilt):
                self._redraw_still(stage, index, _around(spoilt), to_clip)
                cascade.moving, cascade.overdrawn = (), _merged(np.vstack([cascade.overdrawn, spoilt]))
            cascade.shows, cascade.casters = shows, stage.still_revision
            if stirred:
                cascade.moving = movers
                framebuffer = self._use("all", index)
                chosen = moving & inside(stage, _planes(WHOLE_MAP[0], to_clip))
                if stage.still_casters.any():
                    self._restore(cascade.overdrawn)
                else:
                    framebuffer.clear(viewport=ctx.viewport)
                cascade.overdrawn = self._footprints(stage.centres[chosen], stage.reaches[chosen], to_clip)
                self._cast(stage, chosen, to_clip)
            block[4, index], block[5 + index] = reach, (*(cascade.centre - focus @ axes), 1 / width)
        ctx.disable_direct(GL_DEPTH_CLAMP)
        shadow_map = self._maps["all" if has_moving else "still"][0]
        shadow_map.compare_func = "<="
        return shadow_map, block

    def _focus(self, stage: Stage, eye: Array) -> tuple[Array, float]:
        """Seen from afar, shadows reach further, from the scene's nearest point. In a small scene they are finer."""
        focus = np.clip(eye, *stage.bounds)
        wanted = min(max(self._distance, 4 * math.dist(eye, focus)), 1.2 * math.dist(*stage.bounds))
        return focus, self._distance * 2.0 ** math.ceil(math.log2(max(wanted / self._distance, 1e-6)))

    def _use(self, name: str, index: int) -> moderngl.Framebuffer:
        if name not in self._maps:
            texture = self.own(self._device.ctx.depth_texture((self.size * len(self._cascades), self.size)))
            texture.repeat_x = texture.repeat_y = False
            self._maps[name] = texture, self.own(self._device.ctx.framebuffer(depth_attachment=texture))
        framebuffer = self._maps[name][1]
        framebuffer.viewport = index * self.size, 0, self.size, self.size
        framebuffer.use()
        return framebuffer

    def _redraw_still(self, stage: Stage, index: int, rectangle: Array, to_clip: Array) -> None:
        framebuffer, (low, high) = self._use("still", index), (rectangle.reshape(2, 2) + 1) / 2 * self.size
        (left, bottom), (width, height) = low.astype(int).tolist(), (high.astype(int) - low.astype(int)).tolist()
        framebuffer.scissor = index * self.size + left, bottom, width, height
        framebuffer.clear(viewport=framebuffer.scissor)
        margin = np.array([-2, -2, 2, 2]) / self.size  # the scissor is rounded to texels
        self._cast(stage, stage.still_casters & inside(stage, _planes(rectangle + margin, to_clip)), to_clip)

    def _cast(self, stage: Stage, chosen: Array, to_clip: Array) -> None:
        items = np.flatnonzero(chosen)
        depths = np.einsum("ni,i->n", stage.centres.take(items, axis=0), to_clip[:3, 2])
        items = items[np.lexsort((depths, stage.mirrored[items], stage.items.batch_of[items]))]
        self._device.ctx.polygon_offset = POLYGON_OFFSET
        self._painter.draw(stage, items, SHADOW_PASS, casting=True)
        self._device.ctx.polygon_offset = 0.0, 0.0

    def _restore(self, rectangles: Array) -> None:
        if not len(rectangles):
            return
        ctx, still = self._device.ctx, self._maps["still"][0]
        still.compare_func = ""
        refill(self._rectangles, rectangles.astype("f4"))
        ctx.depth_func = "1"
        program = self._device.program(Recipe("restore", "restore"), still=still)
        self._eraser[program].render(moderngl.TRIANGLE_STRIP, 4, instances=len(rectangles))
        ctx.depth_func = "<="

    def _footprints(self, centres: Array, halves: Array, to_clip: Array) -> Array:
        """Rectangles of the map that cover the shadows of these boxes."""
        centres, halves = centres @ to_clip[:3, :2] + to_clip[3, :2], halves @ np.abs(to_clip[:3, :2]) + 4 / self.size
        rectangles = np.clip(np.hstack([centres - halves, centres + halves]), -1, 1)
        return _merged(rectangles[_areas(rectangles) > 0])


def _areas(rectangles: Array) -> Array:
    return np.asarray((rectangles[..., 2] - rectangles[..., 0]) * (rectangles[..., 3] - rectangles[..., 1]))


def _around(rectangles: Array) -> Array:
    sides = rectangles.T.copy()
    return np.append(sides[:2].min(axis=1), sides[2:].max(axis=1))


def _merged(rectangles: Array) -> Array:
    """One rectangle around them all, if that is smaller."""
    if len(rectangles) and _areas(rectangles).sum() > _areas(around := _around(rectangles)):
        return around[None]
    return rectangles


def _planes(rectangle: Array, to_clip: Array) -> Array:
    """Around all that can cast into a rectangle of the map, however near the sun."""
    (left, bottom, right, top), (x, y, z, w) = rectangle, to_clip.T
    return np.array([x - left * w, y - bottom * w, right * w - x, top * w - y, w - z])


def _light_axes(to_sun: Array) -> Array:
    """Columns: across the map, up it, and along the light."""
    across = normalized(np.cross((0, 1, 0) if abs(to_sun[1]) < 0.999 else (0, 0, 1), to_sun))
    return np.column_stack([across, np.cross(to_sun, across), -to_sun])

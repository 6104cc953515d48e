"""The sun's cascaded shadow maps.

Cascades are nested spheres around the eye, so turning the head changes nothing. Each map is a little wider than its
sphere and lies on a fixed lattice of texels, so it is redrawn only every few metres, and its edges never crawl.
Static casters are drawn once, into a map of their own. Dynamic ones are drawn over a copy of it, and erased again.
"""

import math
from dataclasses import dataclass, field

import moderngl
import numpy as np

from fpsgl.render.batch import SHADOW_PASS
from fpsgl.render.culling import inside, shadow_in_view
from fpsgl.render.device import GL_DEPTH_CLAMP, Device
from fpsgl.render.quality import Quality
from fpsgl.render.render_scene import RenderScene
from fpsgl.render.resources import Owner
from fpsgl.render.submitter import DrawSubmitter
from fpsgl.scene.transforms import normalized
from fpsgl.scene.values import Array

CASCADE_RATIO = 4.0  # of each reach to the one inside it
SLACK = 0.2  # of a cascade's reach: how far the eye may go before the map follows
BORDER = 8  # texels kept free at a map's edge, for the filter
TEXELS_A_PIXEL, SMALLEST_MAP = 8, 512  # a small picture gets small maps
POLYGON_OFFSET = 0.25, 64.0
WHOLE_MAP = np.array([[-1.0, -1.0, 1.0, 1.0]])
NOWHERE = np.zeros((0, 4))


@dataclass
class Cascade:
    projection: tuple[object, ...] = ()  # all that the static map depends on, but its centre and what casts
    casters: object = field(default_factory=object)  # the scene's `static_revision`
    centre: Array = field(default_factory=lambda: np.zeros(3))  # in the sun's axes
    dynamic_key: tuple[object, ...] = ()  # what is drawn over the copy
    overdrawn: Array = field(default_factory=lambda: WHOLE_MAP)  # rectangles where the copy differs from the static map


class CascadedShadowMap(Owner):
    def __init__(self, device: Device, quality: Quality, picture: tuple[int, int]) -> None:
        self._device, self._distance = device, quality.shadow_distance
        self._cascades = [Cascade() for _ in range(quality.cascades)]
        useful = max(TEXELS_A_PIXEL << (max(picture) - 1).bit_length(), SMALLEST_MAP)
        self.size = min(quality.shadow_size, device.max_size // max(quality.cascades, 1), useful)
        self.slack = math.inf  # metres that the eye may go before a map must be redrawn
        self._maps: dict[str, tuple[moderngl.Texture, moderngl.Framebuffer]] = {}

    def draw(
        self,
        submitter: DrawSubmitter,
        eye: Array,
        planes: Array,
        pixel_angle: float,
        uniforms: Array,
        sphere: tuple[Array, float] | None = None,
    ) -> moderngl.Texture:
        """Brings the map up to date, and fills its fields of the frame's uniforms. A `sphere` is what it must cover."""
        ctx, scene = self._device.ctx, submitter.scene
        axes, (focus, outer_reach) = _light_axes(scene.to_sun), self._focus(scene, eye, sphere)
        uniforms["to_light"][:, :3], uniforms["shadow_texel"] = (*axes, (eye - focus) @ axes), 1 / self.size
        dynamic, self.slack = scene.dynamic_casters, math.inf
        if dynamic.any():
            dynamic = dynamic & shadow_in_view(scene, planes, eye, pixel_angle)
        has_dynamic, dynamic_key = bool(dynamic.any()), (scene.revision, dynamic.tobytes())
        ctx.enable_only(moderngl.DEPTH_TEST)
        ctx.enable_direct(GL_DEPTH_CLAMP)  # flattens what is nearer the sun onto the map's near plane
        for index, cascade in enumerate(self._cascades):
            reach = outer_reach / CASCADE_RATIO ** (len(self._cascades) - 1 - index)
            width = 2 * reach * (1 + SLACK) * self.size / (self.size - 2 * BORDER)
            if reach < outer_reach and CASCADE_RATIO * width / self.size < pixel_angle * math.dist(eye, focus):
                uniforms["cascade_reach"][index] = -1  # the next map's texels are already smaller than any pixel
                continue
            projection, (before, changed) = (reach, *scene.to_sun), scene.static_change
            outdated = projection != cascade.projection or np.abs(focus @ axes - cascade.centre).max() > reach * SLACK
            if outdated:
                cascade.centre = np.round(focus @ axes * self.size / width) * width / self.size
            to_clip = np.eye(4)
            to_clip[:3, :3], to_clip[3, :3] = axes * 2 / width, -cascade.centre * 2 / width
            dirty = NOWHERE
            if outdated or cascade.casters not in (scene.static_revision, before):
                dirty = WHOLE_MAP
            elif cascade.casters is before:
                dirty = self._footprints(changed[:, 0], changed[:, 1], to_clip)
            redraw_dynamic = has_dynamic and (len(dirty) > 0 or cascade.dynamic_key != dynamic_key)
            if len(dirty) or redraw_dynamic:
                self._device.set_view(to_clip, axes @ cascade.centre)
            if len(dirty):
                self._redraw_static(submitter, index, _around(dirty), to_clip)
                cascade.dynamic_key, cascade.overdrawn = (), _merged(np.vstack([cascade.overdrawn, dirty]))
            cascade.projection, cascade.casters = projection, scene.static_revision
            if redraw_dynamic:
                cascade.dynamic_key = dynamic_key
                framebuffer = self._use("all", index)
                chosen = dynamic & inside(scene, _planes(WHOLE_MAP[0], to_clip))
                if scene.static_casters.any():
                    restore(self._device, self._maps["static"][0], cascade.overdrawn)
                else:
                    framebuffer.clear(viewport=ctx.viewport)
                cascade.overdrawn = self._footprints(scene.centres[chosen], scene.reaches[chosen], to_clip)
                cast(submitter, np.flatnonzero(chosen), to_clip)
            uniforms["cascade_reach"][index], self.slack = reach, min(self.slack, reach * SLACK)
            uniforms["cascades"][index] = *(cascade.centre - focus @ axes), 1 / width
        ctx.disable_direct(GL_DEPTH_CLAMP)
        shadow_map = self._maps["all" if has_dynamic else "static"][0]
        shadow_map.compare_func = "<="
        return shadow_map

    def _focus(self, scene: RenderScene, eye: Array, sphere: tuple[Array, float] | None) -> tuple[Array, float]:
        """Seen from afar, shadows reach further, from the scene's nearest point. In a small scene they are finer."""
        nearest = np.clip(eye, *scene.bounds)
        focus, reach = sphere or (nearest, max(self._distance, 4 * math.dist(eye, nearest)))
        wanted = min(reach, 1.2 * math.dist(*scene.bounds))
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

    def _redraw_static(self, submitter: DrawSubmitter, index: int, rectangle: Array, to_clip: Array) -> None:
        framebuffer, (low, high) = self._use("static", index), (rectangle.reshape(2, 2) + 1) / 2 * self.size
        (left, bottom), (width, height) = low.astype(int).tolist(), (high.astype(int) - low.astype(int)).tolist()
        framebuffer.scissor = index * self.size + left, bottom, width, height
        framebuffer.clear(viewport=framebuffer.scissor)
        margin = np.array([-2, -2, 2, 2]) / self.size  # the scissor is rounded to texels
        within = inside(submitter.scene, _planes(rectangle + margin, to_clip))
        cast(submitter, np.flatnonzero(submitter.scene.static_casters & within), to_clip)

    def _footprints(self, centres: Array, halves: Array, to_clip: Array) -> Array:
        """Rectangles of the map that cover the shadows of these boxes."""
        centres, halves = centres @ to_clip[:3, :2] + to_clip[3, :2], halves @ np.abs(to_clip[:3, :2]) + 4 / self.size
        rectangles = np.clip(np.hstack([centres - halves, centres + halves]), -1, 1)
        return _merged(rectangles[_areas(rectangles) > 0])


def cast(submitter: DrawSubmitter, items: Array, to_clip: Array) -> None:
    """Draws items into the shadow map that is bound."""
    scene, ctx = submitter.scene, submitter.device.ctx
    depths = np.einsum("ni,i->n", scene.centres.take(items, axis=0), to_clip[:3, 2])
    ctx.polygon_offset = POLYGON_OFFSET
    submitter.draw(items[np.lexsort((depths, scene.mirrored[items], scene.items.batch_of[items]))], SHADOW_PASS)
    ctx.polygon_offset = 0.0, 0.0


def restore(device: Device, static_map: moderngl.Texture, rectangles: Array) -> None:
    """Copies these rectangles of the viewport from the static casters' map."""
    static_map.compare_func, device.ctx.depth_func = "", "1"
    device.draw_rectangles("copy_depth", rectangles, static_map=static_map)
    device.ctx.depth_func = "<="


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

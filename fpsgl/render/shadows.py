"""The sun's cascaded shadow maps.

Cascades are nested spheres around the eye, so turning the head changes nothing. Each map is a little wider than its
sphere and lies on a fixed lattice of texels, so it moves only every few metres, and its edges never crawl. On a
software rasteriser it then scrolls, and only the strip that comes into it is drawn.
Static casters are drawn once, into a map of their own. Dynamic ones are drawn over a copy of it, and erased again.
"""

import math
from dataclasses import dataclass, field

import moderngl
import numpy as np

from fpsgl._core import shadow_footprints
from fpsgl.render.batch import SHADOW_PASS
from fpsgl.render.depth_map import DepthMap
from fpsgl.render.detail import Tolerance
from fpsgl.render.device import GL_DEPTH_CLAMP, Device
from fpsgl.render.lighting import Plane
from fpsgl.render.quality import Quality
from fpsgl.render.render_scene import RenderScene
from fpsgl.render.resources import Owner
from fpsgl.render.submitter import DrawSubmitter
from fpsgl.scene.transforms import dot
from fpsgl.scene.values import Array, Numbers, Vector

Rectangle = tuple[float, float, float, float]  # of a map, from -1 to 1: left, bottom, right and top

CASCADE_RATIO = 4.0  # of each reach to the one inside it
SLACK = 0.2  # of a cascade's reach: how far the eye may go before the map follows
DEPTH_RATIO = 4  # of a map's range of depths to its width, as in shaders/lib/shadow.glsl
BORDER = 8  # texels kept free at a map's edge, for the filter
TEXELS_A_PIXEL, SMALLEST_MAP = 8, 512  # a small picture gets small maps
POLYGON_OFFSET = 0.25, 64.0
SMALLEST_CASTER = 1.0  # pixels from the middle of a dynamic thing's shadow to its edge
WHOLE_MAP: Rectangle = -1.0, -1.0, 1.0, 1.0


@dataclass
class Cascade:
    projection: tuple[object, ...] = ()  # all that the static map depends on, but its centre and what casts
    casters: object = field(default_factory=object)  # the scene's `static_revision`
    centre: Numbers = 0, 0, 0  # in the sun's axes
    width: float = 1.0
    to_clip: Array = field(default_factory=lambda: np.eye(4))
    origin: Vector = 0, 0, 0  # its centre in the world
    planes: list[Plane] = field(default_factory=list)  # round all that can cast into it
    dynamic_key: tuple[object, ...] = ()  # what is drawn over the copy
    overdrawn: list[Rectangle] = field(default_factory=lambda: [WHOLE_MAP])  # where that differs from the static map

    def move(self, axes: list[Vector], centre: Numbers, width: float) -> None:
        self.centre, self.origin = centre, tuple((np.transpose(axes) @ centre).tolist())
        self.to_clip[:3, :3], self.to_clip[3, :3] = np.transpose(axes) * 2 / width, np.multiply(centre, -2) / width
        self.to_clip[:, 2] /= DEPTH_RATIO
        self.planes, self.width = _planes(WHOLE_MAP, self.to_clip), width


class CascadedShadowMap(Owner):
    def __init__(self, device: Device, quality: Quality, picture: tuple[int, int]) -> None:
        self._device, self._distance = device, quality.shadow_distance
        self._cascades = [Cascade() for _ in range(quality.cascades)]
        useful = max(TEXELS_A_PIXEL << (max(picture) - 1).bit_length(), SMALLEST_MAP)
        self.size = min(quality.shadow_size, device.max_size // max(quality.cascades, 1), useful)
        self.slack = math.inf  # metres that the eye may go before a map must be redrawn
        self._maps: dict[str, DepthMap] = {}

    def draw(
        self,
        submitter: DrawSubmitter,
        eye: Array,
        planes: list[Plane],
        pixel_angle: float,
        uniforms: Array,
        sphere: tuple[Array, float] | None = None,
    ) -> DepthMap:
        """Brings the map up to date, and fills its fields of the frame's uniforms. A `sphere` is what it must cover."""
        ctx, scene = self._device.ctx, submitter.scene
        position, axes = eye.tolist(), _light_axes(scene.to_sun)
        focus, outer_reach = self._focus(scene, position, sphere)
        x, y, z = middle = [dot(focus, axis) for axis in axes]
        offset = tuple(a - b for a, b in zip(position, focus, strict=True))
        uniforms["to_light"][:, :3] = *zip(*axes, strict=True), [dot(offset, axis) for axis in axes]
        uniforms["shadow_texel"], self.slack = 1 / self.size, math.inf
        dynamic = scene.table.dynamic_shadows(planes, position, scene.to_sun, SMALLEST_CASTER * pixel_angle)
        has_dynamic, dynamic_key = len(dynamic) > 0, (scene.revision, dynamic.tobytes())
        ctx.enable_only(moderngl.DEPTH_TEST)
        ctx.enable_direct(GL_DEPTH_CLAMP)  # flattens what is nearer the sun onto the map's near plane
        for index, cascade in enumerate(self._cascades):
            reach = outer_reach / CASCADE_RATIO ** (len(self._cascades) - 1 - index)
            width = 2 * reach * (1 + SLACK) * self.size / (self.size - 2 * BORDER)
            if reach < outer_reach and CASCADE_RATIO * width / self.size < pixel_angle * math.hypot(*offset):
                uniforms["cascade_reach"][index] = -1  # the next map's texels are already smaller than any pixel
                continue
            projection, (before, changed) = (reach, *scene.to_sun), scene.static_change
            is_valid = projection == cascade.projection and cascade.casters in (scene.static_revision, before)
            dirty, to_clip = self._follow(index, axes, middle, reach, width, is_valid), cascade.to_clip
            if cascade.casters is before and WHOLE_MAP not in dirty:
                boxes = changed[:, 0], changed[:, 1, :, None] * np.eye(3)
                footprints = shadow_footprints(*boxes, to_clip, 4 / self.size)
                dirty += [_around(footprints)] if footprints else []
            redraw_dynamic = has_dynamic and (dirty or cascade.dynamic_key != dynamic_key)
            if dirty or redraw_dynamic:
                self._device.set_view(to_clip, cascade.origin)
            for rectangle in dirty:
                self._redraw_static(submitter, index, rectangle, to_clip)
                cascade.dynamic_key, cascade.overdrawn = (), _merged([*cascade.overdrawn, rectangle])
            cascade.projection, cascade.casters = projection, scene.static_revision
            if redraw_dynamic:
                cascade.dynamic_key = dynamic_key
                self._redraw_dynamic(submitter, index, scene.table.inside(dynamic, cascade.planes))
            uniforms["cascade_reach"][index], self.slack = reach, min(self.slack, reach * SLACK)
            uniforms["cascades"][index] = cascade.centre[0] - x, cascade.centre[1] - y, cascade.centre[2] - z, 1 / width
        ctx.disable_direct(GL_DEPTH_CLAMP)
        shadow_map = self._maps["all" if has_dynamic else "static"]
        shadow_map.texture.compare_func = "<="
        return shadow_map

    def _follow(
        self, index: int, axes: list[Vector], middle: list[float], reach: float, width: float, is_valid: bool
    ) -> list[Rectangle]:
        """Moves a cascade if the focus has strayed from it. Returns what must be drawn."""
        cascade, texel = self._cascades[index], width / self.size
        x, y, z = (at - old for at, old in zip(middle, cascade.centre, strict=True))
        steps = [round(away / texel) if abs(away) > reach * SLACK else 0 for away in (x, y)]
        is_valid = is_valid and abs(z) < (DEPTH_RATIO - 1) / 2 * width
        if is_valid and not any(steps):
            return []
        if not (is_valid and self._device.is_software and max(map(abs, steps)) < self.size / 3):
            cascade.move(axes, tuple(round(at / texel) * texel for at in middle), width)
            return [WHOLE_MAP]
        cascade.move(axes, np.add(cascade.centre, np.multiply([*steps, 0], texel)).tolist(), width)
        viewport = self._use("all", index).viewport
        self._maps["static"].scroll_with(self._maps["all"], viewport, -steps[0], -steps[1], self._device.gl)
        x, y = (2 * step / self.size for step in steps)
        moved = np.clip(np.reshape(cascade.overdrawn, (-1, 4)) - (x, y, x, y), -1, 1)
        cascade.overdrawn = list(map(tuple, moved.tolist()))
        strips = (1 - x, -1, 1, 1), (-1, -1, -1 - x, 1), (-1, 1 - y, 1, 1), (-1, -1, 1, -1 - y)
        return [strip for strip in strips if _area(strip) > 0]

    def _focus(self, scene: RenderScene, eye: Numbers, sphere: tuple[Array, float] | None) -> tuple[Vector, float]:
        """Seen from afar, shadows reach further, from the scene's nearest point. In a small scene they are finer."""
        nearest = [min(max(at, low), high) for at, low, high in zip(eye, *scene.bounds, strict=True)]
        focus, reach = sphere or (nearest, max(self._distance, 4 * math.dist(eye, nearest)))
        wanted = min(reach, 1.2 * math.dist(*scene.bounds))
        x, y, z = map(float, focus)
        return (x, y, z), self._distance * 2.0 ** math.ceil(math.log2(max(wanted / self._distance, 1e-6)))

    def _use(self, name: str, index: int) -> moderngl.Framebuffer:
        if name not in self._maps:
            self._maps[name] = self.own(DepthMap(self._device.ctx, (self.size * len(self._cascades), self.size)))
        framebuffer = self._maps[name].framebuffer
        framebuffer.viewport = framebuffer.scissor = index * self.size, 0, self.size, self.size
        framebuffer.use()
        return framebuffer

    def _redraw_static(self, submitter: DrawSubmitter, index: int, rectangle: Rectangle, to_clip: Array) -> None:
        framebuffer, (low, high) = self._use("static", index), (np.reshape(rectangle, (2, 2)) + 1) / 2 * self.size
        (left, bottom), (width, height) = np.rint([low, np.rint(high) - np.rint(low)]).astype(int).tolist()
        framebuffer.scissor = index * self.size + left, bottom, width, height
        framebuffer.clear(viewport=framebuffer.scissor)
        self._maps["static"].changed(framebuffer.scissor)
        margin = np.array([-2, -2, 2, 2]) / self.size  # the scissor is rounded to texels
        casters, planes = np.flatnonzero(submitter.scene.static_casters), _planes(margin + rectangle, to_clip)
        cast(submitter, submitter.scene.table.inside(casters, planes), to_clip)

    def _redraw_dynamic(self, submitter: DrawSubmitter, index: int, items: Array) -> None:
        scene, cascade, framebuffer = submitter.scene, self._cascades[index], self._use("all", index)
        if scene.has_static_casters:
            restore(self._device, self._maps["static"].texture, cascade.overdrawn)
        else:
            framebuffer.clear(viewport=framebuffer.viewport)
        boxes = scene.centres[items], scene.table.half_axes(items)
        footprints = shadow_footprints(*boxes, cascade.to_clip, 4 / self.size)
        for rectangle in _merged(cascade.overdrawn + footprints) if cascade.overdrawn else footprints:
            left, bottom, right, top = (int((edge + 1) / 2 * self.size + 0.5) for edge in rectangle)
            self._maps["all"].changed((index * self.size + left, bottom, right - left, top - bottom))
        cascade.overdrawn = footprints
        cast(submitter, items, cascade.to_clip, Tolerance(cascade.width / self.size))


def cast(submitter: DrawSubmitter, items: Array, to_clip: Array, texel: Tolerance | None = None) -> None:
    """Draws items into the shadow map that is bound."""
    if len(items):
        submitter.device.ctx.polygon_offset = POLYGON_OFFSET
        submitter.draw(submitter.scene.table.by_batch(items, to_clip[:3, 2]), SHADOW_PASS, tolerance=texel)
        submitter.device.ctx.polygon_offset = 0.0, 0.0


def restore(device: Device, static_map: moderngl.Texture, rectangles: list[Rectangle]) -> None:
    """Copies these rectangles of the viewport from the static casters' map."""
    static_map.compare_func, device.ctx.depth_func = "", "1"
    device.draw_rectangles("copy_depth", rectangles, static_map=static_map)
    device.ctx.depth_func = "<="


def _area(rectangle: Rectangle) -> float:
    left, bottom, right, top = rectangle
    return (right - left) * (top - bottom)


def _around(rectangles: list[Rectangle]) -> Rectangle:
    lefts, bottoms, rights, tops = zip(*rectangles, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def _merged(rectangles: list[Rectangle]) -> list[Rectangle]:
    """One rectangle around them all, if that is smaller."""
    return [around] if sum(map(_area, rectangles)) > _area(around := _around(rectangles)) else rectangles


def _planes(rectangle: Numbers, to_clip: Array) -> list[Plane]:
    """Around all that can cast into a rectangle of the map, however near the sun."""
    (left, bottom, right, top), (x, y, z, w) = rectangle, to_clip.T
    return [tuple(plane.tolist()) for plane in (x - left * w, y - bottom * w, right * w - x, top * w - y, w - z)]


def _light_axes(to_sun: Numbers) -> list[Vector]:
    """Across the map, up it, and along the light."""
    x, y, z = to_sun
    a, b, c = (z, 0.0, -x) if abs(y) < 0.999 else (-y, x, 0.0)
    length = math.sqrt(a * a + b * b + c * c)
    a, b, c = a / length, b / length, c / length
    return [(a, b, c), (y * c - z * b, z * a - x * c, x * b - y * a), (-x, -y, -z)]

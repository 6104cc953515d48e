"""Shadows of point and spot lights: the six faces of a cube round each, as tiles of one atlas that all views share.

A face is drawn again only when something in it changes. As for the sun, static casters have an atlas of their own, and
dynamic ones are drawn over a copy of it.
"""

import math
from dataclasses import dataclass, field

import moderngl
import numpy as np

from fpsgl.render.device import Device
from fpsgl.render.lighting import Lamp
from fpsgl.render.quality import Quality
from fpsgl.render.render_scene import NODE_ID, RenderScene
from fpsgl.render.resources import Owner
from fpsgl.render.shadows import WHOLE_MAP, cast, restore
from fpsgl.render.submitter import DrawSubmitter
from fpsgl.scene.values import Array

NEAR = 0.02  # as in shaders/lib/lamp_shadow.glsl
BORDER = 4  # texels at a tile's edge that overlap the next face, for the filter
SMALLEST_TILE = 32
BULB, GLOWING_BULB = 0.4, 1.5  # metres across: a part no larger than this casts no shadow from a light within its box
CARRIED = 0.2  # metres from a character's box, within which a light is taken to be its own torch
CHARACTER_SHARE = 4  # characters cast shadows from one in so many of the budget's lamps, the brightest
FACE_DIRECTIONS = np.array([sign * axis for axis in np.eye(3) for sign in (1, -1)])
FACE_ANGLE = math.radians(57)  # from the middle of a face to its corner, and a little more


@dataclass
class Cube:
    """What the six tiles of one lamp hold."""

    slot: int
    position: tuple[float, ...] = ()
    reach: float = 0
    casters: object = None  # the scene's `static_revision`
    is_drawn: Array = field(default_factory=lambda: np.zeros(6, bool))  # with static casters
    copied: list[object] = field(default_factory=lambda: [None] * 6)  # the dynamic ones that are over each copy


class LampShadows(Owner):
    def __init__(self, device: Device) -> None:
        self._device = device
        self._across = self._tile = self._shadow_size = 0
        self._cubes: dict[int, Cube] = {}  # by node, the least recently used first
        self._atlases: dict[str, tuple[moderngl.Texture, moderngl.Framebuffer]] = {}

    def draw(self, submitter: DrawSubmitter, lamps: list[Lamp], quality: Quality, uniforms: Array) -> moderngl.Texture:
        """Brings the lamps' tiles up to date, and fills their fields of the frame's uniforms."""
        scene = submitter.scene
        self._lay_out(min(len(scene.lights), quality.lamp_shadows), quality.shadow_size)
        uniforms["tiles_across"], uniforms["tile_size"], uniforms["face_share"] = self._across, self._tile, self._share
        self._device.ctx.enable_only(moderngl.DEPTH_TEST)
        dynamic = np.flatnonzero(scene.dynamic_casters)
        name = "all" if len(dynamic) else "static"
        for index, (lamp, cube) in enumerate(zip(lamps, self._cubes_of(lamps), strict=True)):
            uniforms["light_tiles"][index, 0] = 6 * cube.slot
            is_lit = np.ones(6, bool)
            if lamp.cone:
                is_lit = FACE_DIRECTIONS @ lamp.cone[0] >= math.cos(lamp.cone[1] + FACE_ANGLE)
            self._draw_static(submitter, lamp, cube, is_lit)
            if index == math.ceil(quality.lamp_shadows / CHARACTER_SHARE):
                dynamic = dynamic[~scene.skinned[dynamic]]
            if name == "all":
                self._draw_dynamic(submitter, lamp, cube, is_lit, dynamic)
        atlas = self._atlas(name)[0]
        atlas.compare_func = "<="
        return atlas

    @property
    def _share(self) -> float:
        return 1 - 2 * BORDER / self._tile

    def _lay_out(self, lamps: int, shadow_size: int) -> None:
        """The atlas is at most twice as wide as one of the sun's maps, so many lamps get smaller tiles."""
        across = math.ceil(math.sqrt(6 << (lamps - 1).bit_length()))
        tile = max(min(shadow_size // 4, min(2 * shadow_size, self._device.max_size) // across), SMALLEST_TILE)
        if across > self._across or (shadow_size != self._shadow_size):
            self.release()
            self._across, self._tile, self._shadow_size, self._cubes, self._atlases = across, tile, shadow_size, {}, {}

    def _cubes_of(self, lamps: list[Lamp]) -> list[Cube]:
        kept = {lamp.node_id: self._cubes.pop(lamp.node_id, None) for lamp in lamps}
        taken = {cube.slot for cube in (*kept.values(), *self._cubes.values()) if cube}
        free, cubes = [slot for slot in range(self._across**2 // 6) if slot not in taken], {}
        for node_id, cube in kept.items():
            cubes[node_id] = cube or Cube(free.pop() if free else self._cubes.pop(next(iter(self._cubes))).slot)
        self._cubes |= cubes
        return list(cubes.values())

    def _draw_static(self, submitter: DrawSubmitter, lamp: Lamp, cube: Cube, is_lit: Array) -> None:
        scene, (before, changed) = submitter.scene, submitter.scene.static_change
        position = tuple(lamp.position.tolist())
        if position != cube.position or lamp.reach > cube.reach or cube.casters not in (scene.static_revision, before):
            cube.position, cube.reach, cube.is_drawn[:] = position, 2 * lamp.reach, False  # room for it to flicker
        elif cube.casters is before:
            cube.is_drawn &= ~self._faces(changed[:, 0] - lamp.position, changed[:, 1], cube.reach).any(axis=1)
        cube.casters = scene.static_revision
        if len(due := np.flatnonzero(is_lit & ~cube.is_drawn)):
            casters = self._casters(scene, np.flatnonzero(scene.static_casters), lamp, cube.reach)
            for face in due.tolist():
                framebuffer, to_clip = self._use("static", lamp, cube, face)
                framebuffer.clear(viewport=framebuffer.viewport)
                cast(submitter, casters[face], to_clip)
                cube.is_drawn[face], cube.copied[face] = True, None

    def _draw_dynamic(self, submitter: DrawSubmitter, lamp: Lamp, cube: Cube, is_lit: Array, items: Array) -> None:
        scene = submitter.scene
        for face, casters in enumerate(self._casters(scene, items, lamp, lamp.reach)):
            key = scene.keys[casters].tobytes(), scene.changed_at[casters].tobytes()
            if is_lit[face] and key != cube.copied[face]:
                _, to_clip = self._use("all", lamp, cube, face)
                restore(self._device, self._atlas("static")[0], WHOLE_MAP)
                cast(submitter, casters, to_clip)
                cube.copied[face] = key

    def _casters(self, scene: RenderScene, items: Array, lamp: Lamp, reach: float) -> list[Array]:
        """Those of the items that are in each face, but for the lamp's own bulb and whoever carries it."""
        offsets, halves = scene.centres[items] - lamp.position, scene.halves[items]
        may_be_large = scene.self_lit[items] | (scene.instance_data[items, NODE_ID] == lamp.node_id)
        is_small = ~scene.clustered[items] & (2 * halves.max(axis=1) <= np.where(may_be_large, GLOWING_BULB, BULB))
        gaps = (np.abs(offsets) - halves).max(axis=1)
        is_exempt = (is_small & (gaps <= 0)) | (scene.skinned[items] & (gaps <= CARRIED))
        return [items[within & ~is_exempt] for within in self._faces(offsets, halves, reach)]

    def _faces(self, offsets: Array, halves: Array, reach: float) -> Array:
        """[6, N]: which boxes may be in each face."""
        gaps = np.maximum(np.abs(offsets) - halves, 0).T
        aside = np.maximum(gaps[[1, 2, 0]], gaps[[2, 0, 1]]).repeat(2, axis=0)
        ahead = np.stack([halves.T + offsets.T, halves.T - offsets.T], axis=1).reshape(6, -1)
        return np.asarray((ahead >= aside * self._share) & ((gaps**2).sum(axis=0) <= reach**2))

    def _atlas(self, name: str) -> tuple[moderngl.Texture, moderngl.Framebuffer]:
        if name not in self._atlases:
            ctx, side = self._device.ctx, self._across * self._tile
            texture = self.own(ctx.depth_texture((side, side)))
            self._atlases[name] = texture, self.own(ctx.framebuffer(depth_attachment=texture))
        return self._atlases[name]

    def _use(self, name: str, lamp: Lamp, cube: Cube, face: int) -> tuple[moderngl.Framebuffer, Array]:
        """Readies a tile, and looks out through it, with no far plane."""
        framebuffer, (row, column) = self._atlas(name)[1], divmod(6 * cube.slot + face, self._across)
        framebuffer.viewport = column * self._tile, row * self._tile, self._tile, self._tile
        framebuffer.use()
        ahead, to_clip = FACE_DIRECTIONS[face], np.zeros((4, 4))
        to_clip[:3] = np.column_stack(
            [-np.roll(ahead, 1) * self._share, np.roll(abs(ahead), 2) * self._share, ahead, ahead]
        )
        to_clip[3] = -lamp.position @ to_clip[:3] - (0, 0, 2 * NEAR, 0)
        self._device.set_view(to_clip, lamp.position)
        return framebuffer, to_clip

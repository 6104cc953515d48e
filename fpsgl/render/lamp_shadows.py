"""Shadows of point and spot lights: the six faces of a cube round each, as tiles of one atlas that all views share.

A face is drawn again only when something in it changes. As for the sun, static casters have an atlas of their own, and
dynamic ones are drawn over a copy of it.
"""

import math
from dataclasses import dataclass, field

import moderngl
import numpy as np

from fpsgl._core import cube_faces
from fpsgl.render.depth_map import DepthMap
from fpsgl.render.detail import Tolerance
from fpsgl.render.device import Device
from fpsgl.render.lighting import Lamp
from fpsgl.render.quality import Quality
from fpsgl.render.resources import Owner
from fpsgl.render.shadows import WHOLE_MAP, cast, restore
from fpsgl.render.submitter import DrawSubmitter
from fpsgl.scene.values import Array

NEAR = 0.02  # as in shaders/lib/lamp_shadow.glsl
BORDER = 4  # texels at a tile's edge that overlap the next face, for the filter
SMALLEST_TILE = 32
CHARACTER_SHARE = 4  # characters cast shadows from one in so many of the budget's lamps, the brightest
FACE_AXES = [  # columns: across a face, up it, and twice the way that it looks
    np.pad(np.column_stack([-np.roll(ahead, 1), np.roll(abs(ahead), 2), ahead, ahead]), ((0, 1), (0, 0)))
    for ahead in (sign * axis for axis in np.eye(3) for sign in (1, -1))
]
FACE_ANGLE = math.radians(57)  # from the middle of a face to its corner, and a little more


@dataclass
class Cube:
    """What the six tiles of one lamp hold."""

    slot: int
    position: tuple[float, ...] = ()
    reach: float = 0
    casters: object = None  # the scene's `static_revision`
    drawn: set[int] = field(default_factory=set)  # the faces that have their static casters
    copied: list[object] = field(default_factory=lambda: [None] * 6)  # the dynamic ones that are over each copy


class LampShadows(Owner):
    def __init__(self, device: Device) -> None:
        self._device = device
        self._across = self._tile = self._shadow_size = 0
        self._cubes: dict[int, Cube] = {}  # by node, the least recently used first
        self._atlases: dict[str, DepthMap] = {}

    def draw(self, submitter: DrawSubmitter, lamps: list[Lamp], quality: Quality, uniforms: Array) -> DepthMap:
        """Brings the lamps' tiles up to date, and fills their fields of the frame's uniforms."""
        scene = submitter.scene
        self._lay_out(min(len(scene.lights), quality.lamp_shadows), quality.shadow_size)
        uniforms["tiles_across"], uniforms["tile_size"], uniforms["face_share"] = self._across, self._tile, self._share
        self._device.ctx.enable_only(moderngl.DEPTH_TEST)
        dynamic = np.flatnonzero(scene.dynamic_casters)
        name = "all" if len(dynamic) else "static"
        for index, (lamp, cube) in enumerate(zip(lamps, self._cubes_of(lamps), strict=True)):
            uniforms["light_tiles"][index, 0] = 6 * cube.slot
            faces = list(range(6))
            if lamp.cone:
                (x, y, z), least = lamp.cone[0], math.cos(lamp.cone[1] + FACE_ANGLE)
                faces = [face for face, cosine in enumerate((x, -x, y, -y, z, -z)) if cosine >= least]
            self._draw_static(submitter, lamp, cube, faces)
            if index == math.ceil(quality.lamp_shadows / CHARACTER_SHARE):
                dynamic = dynamic[~scene.skinned[dynamic]]
            if name == "all":
                self._draw_dynamic(submitter, lamp, cube, faces, dynamic)
        atlas = self._atlas(name)
        atlas.texture.compare_func = "<="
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

    def _draw_static(self, submitter: DrawSubmitter, lamp: Lamp, cube: Cube, faces: list[int]) -> None:
        scene, (before, changed), position = submitter.scene, submitter.scene.static_change, lamp.position
        if position != cube.position or lamp.reach > cube.reach or cube.casters not in (scene.static_revision, before):
            cube.position, cube.reach, cube.drawn = position, 2 * lamp.reach, set()  # room for it to flicker
        elif cube.casters is before:
            cube.drawn.difference_update(cube_faces(changed, position, cube.reach, self._share))
        cube.casters = scene.static_revision
        if due := [face for face in faces if face not in cube.drawn]:
            items = np.flatnonzero(scene.static_casters)
            casters = scene.table.lamp_casters(items, position, lamp.node_id, cube.reach, self._share)
            for face in due:
                framebuffer, to_clip = self._use("static", lamp, cube, face)
                framebuffer.clear(viewport=framebuffer.viewport)
                cast(submitter, np.array(casters[face], np.intp), to_clip)
                cube.drawn.add(face)
                cube.copied[face] = None

    def _draw_dynamic(self, submitter: DrawSubmitter, lamp: Lamp, cube: Cube, faces: list[int], items: Array) -> None:
        table = submitter.scene.table
        casters = table.lamp_casters(items, lamp.position, lamp.node_id, lamp.reach, self._share)
        for face in faces:
            if (key := table.shadow_key(casters[face])) != cube.copied[face]:
                _, to_clip = self._use("all", lamp, cube, face)
                restore(self._device, self._atlas("static").texture, [WHOLE_MAP])
                cast(submitter, np.array(casters[face], np.intp), to_clip, Tolerance(0, 2 / self._tile, lamp.position))
                cube.copied[face] = key

    def _atlas(self, name: str) -> DepthMap:
        if name not in self._atlases:
            self._atlases[name] = self.own(DepthMap(self._device.ctx, (self._across * self._tile,) * 2))
        return self._atlases[name]

    def _use(self, name: str, lamp: Lamp, cube: Cube, face: int) -> tuple[moderngl.Framebuffer, Array]:
        """Readies a tile, and looks out through it, with no far plane."""
        framebuffer, (row, column) = self._atlas(name).framebuffer, divmod(6 * cube.slot + face, self._across)
        framebuffer.viewport = column * self._tile, row * self._tile, self._tile, self._tile
        framebuffer.use()
        self._atlas(name).changed(framebuffer.viewport)
        to_clip, position = FACE_AXES[face] * (self._share, self._share, 1, 1), np.array(lamp.position)
        to_clip[3] = -position @ to_clip[:3] - (0, 0, 2 * NEAR, 0)
        self._device.set_view(to_clip, lamp.position)
        return framebuffer, to_clip

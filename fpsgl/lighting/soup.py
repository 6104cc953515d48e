"""A scene's still surfaces as one list of triangles, with the colours that they reflect and emit."""

import math
from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from typing import NamedTuple

import numpy as np

from fpsgl._core import BAKE_MATERIAL
from fpsgl.scene import Material, Mesh, Node, Scene, Texture
from fpsgl.scene.color import srgb_to_linear
from fpsgl.scene.skydome import Candidate, SkyDomes, widest
from fpsgl.scene.values import Array

MOST_TRIANGLES = 2_000_000  # past this, the most finely modelled parts are lit but block nothing
MAP_SIZE, MAP_SAMPLES = 64, 4  # texels along a texture's side, and the pixels averaged along each texel's
BRIGHTEST_ALBEDO = 0.92
BULB, GLOWING_BULB = 0.4, 1.5  # metres across: a smaller part round a lamp does not shadow it, as in the renderer
WRAPS = "repeat", "clamp", "mirror"
LINEAR_BYTES = srgb_to_linear(np.arange(256) / 255).astype("f4")


class Part(NamedTuple):
    """The copies of one mesh in one material."""

    mesh: Mesh
    material: Material
    vertices: Array
    matrices: Array  # [N, 4, 4]
    tints: Array  # [N, 3], sRGB
    casts_shadow: Array  # [N]
    nodes: list[Node]  # N of them

    def copies(self, chosen: Array) -> "Part":
        columns = self.matrices[chosen], self.tints[chosen], self.casts_shadow[chosen]
        return Part(self.mesh, self.material, self.vertices, *columns, [self.nodes[i] for i in np.flatnonzero(chosen)])

    @property
    def has_light(self) -> Array:
        return np.array([node.light is not None for node in self.nodes])

    def boxes(self) -> tuple[Array, Array]:
        """The centres and half sizes of the copies."""
        low, high = self.mesh.bounds
        axes = self.matrices[:, :3, :3]
        return (low + high) / 2 @ axes + self.matrices[:, 3, :3], (high - low) / 2 @ np.abs(axes)


def still_nodes(scene: Scene, exclude: Iterable[Node]) -> list[Node]:
    """All but skinned nodes, those that clips move, those excluded, and what hangs from any of them."""
    nodes, moving = scene.nodes, set[Node]()
    joints = [joint for skin in {node.skin for node in nodes} if skin for joint in skin.joints]
    for root in *exclude, *joints, *(channel.node for clip in scene.animations for channel in clip.channels):
        if root not in moving and root.scene is scene:
            moving.update(root.walk())
    return [node for node in nodes if node not in moving and node.skin is None]


def collect_parts(scene: Scene, nodes: Iterable[Node]) -> list[Part]:
    """A quick copy of what shows, which another thread can read while the scene changes."""
    buffers, groups = scene.buffers(), defaultdict[tuple[Mesh, Material, Node | None], list[Node]](list)
    shows = (buffers.visible * buffers.opacity > 0.5).tolist()
    for node in nodes:
        for mesh, material in node.parts if shows[node.row] else ():
            if len(mesh.triangles) and material.coverage > 0:
                groups[mesh, material, node if node.instances is not None or mesh.morph_count else None].append(node)
    parts, materials = [], {material: copy(material) for _, material, _ in groups}
    for (mesh, material, single), members in groups.items():
        rows = [node.row for node in members]
        matrices, tints, casts = buffers.world[rows], buffers.tint[rows], buffers.casts_shadow[rows] > 0
        if single and single.instances is not None:
            count, colors = len(single.instances), single.instance_colors
            matrices, casts, members = single.instances @ matrices[0], casts.repeat(count), members * count
            tints = tints * (np.ones((count, 3)) if colors is None else colors[:, :3])
        vertices = mesh.posed(single.morph_weights) if single else mesh.vertices
        parts.append(Part(copy(mesh), materials[material], vertices, matrices, tints, casts, members))
    return _without_sky_domes([part for part in parts if part.nodes])


def _without_sky_domes(parts: list[Part]) -> list[Part]:
    if not parts:
        return parts
    centres, halves = map(np.concatenate, zip(*(part.boxes() for part in parts), strict=True))
    starts, candidates = np.cumsum([0, *(len(part.nodes) for part in parts)]), []
    for item in widest(halves):
        number = int(starts.searchsorted(item, "right")) - 1
        part, at, own = parts[number], item - starts[number], np.arange(len(centres)) == item
        candidates += Candidate.of(part.nodes[at], part.mesh, part.material, part.matrices[at], own)
    is_sky = np.split(SkyDomes().find(candidates, centres, halves), starts[1:-1])
    return [part.copies(~sky) if sky.any() else part for part, sky in zip(parts, is_sky, strict=True) if not sky.all()]


class Soup:
    """The arrays of core/lighting/surfaces.pxd. Vertices are in world space until `place` is called."""

    def __init__(self, parts: list[Part], lamps: Array) -> None:
        """`lamps` are [N, 3] positions."""
        self._maps: dict[object, Array] = {None: np.ones((1, 1, 4), "f4")}
        self._firsts: dict[object, int] = {None: 0}
        parts = [split for part in _within_limit(parts) for split in _by_shadow(part, lamps)]
        self.materials = np.array([self._material(part) for part in parts], BAKE_MATERIAL)
        self.texels = np.concatenate([texels.reshape(-1, 4) for texels in self._maps.values()])
        counts = np.array([(len(part.vertices), len(part.mesh.triangles)) for part in parts], int).reshape(-1, 2)
        counts *= np.array([len(part.nodes) for part in parts], int)[:, None]
        self.vertices, self.triangles = np.empty((counts[:, 0].sum(), 3)), np.empty((counts[:, 1].sum(), 3), "u4")
        self.uvs, self.colors = np.zeros((len(self.vertices), 4), "f4"), np.ones((len(self.vertices), 4), "f4")
        self.material_rows = np.arange(len(parts), dtype="i4").repeat(counts[:, 1])
        for part, ends, sizes in zip(parts, counts.cumsum(axis=0), counts, strict=True):
            self._fill(part, *map(slice, ends - sizes, ends))
        a, b, c = (self.vertices.take(corners, axis=0) for corners in self.triangles.T)
        self.areas = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
        self._powers = np.array([self._power(part.material) for part in parts], float)

    def place(self, origin: Array, spacing: float, daylight: float) -> None:
        """Puts it in a grid's units, and lists by their power the triangles that outshine the sky's mean radiance."""
        self._powers *= self.materials["emission"].mean(axis=1) > daylight
        self.vertices = ((self.vertices - origin) / spacing).clip(-1e9, 1e9).astype("f4")
        powers = self._powers[self.material_rows] * self.areas / spacing**2
        self.emitters, total = np.flatnonzero(powers), powers.sum() or 1
        self.emitter_shares = powers[self.emitters].cumsum() / total
        self.materials["emitter_density"] = self._powers / total

    def _fill(self, part: Part, vertices: slice, triangles: slice) -> None:
        mesh, count = part.mesh, len(part.nodes)
        placed = part.vertices @ part.matrices[:, :3, :3] + part.matrices[:, 3:, :3]
        self.vertices[vertices] = placed.reshape(-1, 3)
        corners = mesh.triangles + (vertices.start + len(part.vertices) * np.arange(count))[:, None, None]
        mirrored = np.linalg.det(part.matrices[:, :3, :3]) < 0
        corners[mirrored] = corners[mirrored, :, ::-1]
        self.triangles[triangles] = corners.reshape(-1, 3)
        colors, uvs = self.colors[vertices].reshape(count, -1, 4), self.uvs[vertices].reshape(count, -1, 2, 2)
        if mesh.colors is not None:
            colors[..., : mesh.colors.shape[1]] = np.column_stack(
                [srgb_to_linear(mesh.colors[:, :3]), mesh.colors[:, 3:]]
            )
        colors[..., :3] *= srgb_to_linear(part.tints)[:, None]
        for slot, texture in enumerate(_textures(part.material)):
            if texture and (own := mesh.uvs2 if texture.uv_set and mesh.uvs2 is not None else mesh.uvs) is not None:
                sine, cosine = math.sin(math.radians(texture.rotation)), math.cos(math.radians(texture.rotation))
                uvs[:, :, slot] = own * texture.scale @ [(cosine, -sine), (sine, cosine)] + texture.offset

    def _material(self, part: Part) -> tuple[object, ...]:
        material, maps = part.material, [self._map(texture) for texture in _textures(part.material)]
        albedo, emission = (
            srgb_to_linear(material.color),
            srgb_to_linear(material.emissive) * material.emissive_strength,
        )
        if material.unlit:  # it shows its colour, whatever falls on it
            albedo, emission = 0 * albedo, albedo * (1 if part.mesh.colors is None else _mean_color(part.mesh))
        is_mask = material.alpha_mode == "mask"
        has_alpha = is_mask or material.alpha_mode == "blend" or (material.alpha_mode is None and material.alpha < 1)
        coverage, cutoff = (
            material.coverage * (material.alpha if is_mask else 1),
            material.alpha_cutoff if is_mask else -1,
        )
        flags = has_alpha, material.double_sided, part.casts_shadow[0]
        return albedo.clip(0, BRIGHTEST_ALBEDO), emission.clip(0, 1e12), coverage, cutoff, 0, *flags, maps

    def _power(self, material: Material) -> float:
        """For each unit of area. Unlit surfaces are dim, and not worth aiming rays at."""
        texels = self._maps[material.emissive_map and id(material.emissive_map.image)] if not material.unlit else None
        if texels is None or not any(material.emissive):
            return 0
        return float((texels[..., :3] * srgb_to_linear(material.emissive)).mean() * material.emissive_strength)

    def _map(self, texture: Texture | None) -> tuple[int, ...]:
        key = texture and id(texture.image)
        if texture and key not in self._maps:
            last = next(reversed(self._maps))
            self._firsts[key] = self._firsts[last] + self._maps[last].size // 4
            self._maps[key] = _shrunk(texture.pixels())
        height, width, _ = self._maps[key].shape
        return self._firsts[key], width, height, *(map(WRAPS.index, texture.wrap) if texture else (0, 0))


def _textures(material: Material) -> tuple[Texture | None, Texture | None]:
    return material.color_map, material.color_map if material.unlit else material.emissive_map


def _mean_color(mesh: Mesh) -> Array:
    assert mesh.colors is not None
    return np.asarray(srgb_to_linear(mesh.colors[:, :3]).mean(axis=0))


def _shrunk(pixels: Array) -> Array:
    """Linear RGBA."""
    sizes = [min(side, MAP_SIZE) for side in pixels.shape[:2]]
    rows, columns = (
        ((np.arange(size * MAP_SAMPLES) + 0.5) * side / (size * MAP_SAMPLES)).astype(int)
        for size, side in zip(sizes, pixels.shape, strict=False)
    )
    picked, channels = pixels[rows][:, columns], pixels.shape[2]
    texels = np.ones((*picked.shape[:2], 4), "f4")
    texels[..., :3] = LINEAR_BYTES[picked[..., : 3 if channels > 2 else 1]]
    if channels in (2, 4):
        texels[..., 3] = picked[..., -1] / 255
    return np.asarray(texels.reshape(sizes[0], MAP_SAMPLES, sizes[1], MAP_SAMPLES, 4).mean(axis=(1, 3)))


def _within_limit(parts: list[Part]) -> list[Part]:
    if sum(len(part.mesh.triangles) * len(part.nodes) for part in parts) <= MOST_TRIANGLES:
        return parts
    kept, left = [], MOST_TRIANGLES
    for part in sorted(parts, key=lambda part: -(part.boxes()[1] ** 2).mean() / len(part.mesh.triangles)):
        if (count := len(part.mesh.triangles) * len(part.nodes)) <= left or len(part.nodes) == 1:
            kept.append(part)
            left -= count
    return kept


def _by_shadow(part: Part, lamps: Array) -> list[Part]:
    """The copies that cast shadows, and those that do not."""
    casts, (centres, halves) = part.casts_shadow.copy(), part.boxes()
    glows = part.material.unlit or any(part.material.emissive)
    small = np.flatnonzero(2 * halves.max(axis=1) < np.where(part.has_light | glows, GLOWING_BULB, BULB))
    for lamp in lamps if len(small) else ():
        casts[small[(np.abs(centres[small] - lamp) <= halves[small]).all(axis=1)]] = False
    return [part._replace(casts_shadow=casts).copies(chosen) for chosen in (casts, ~casts) if chosen.any()]

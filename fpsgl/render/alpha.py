"""Finds which triangles of a blended mesh are opaque. Exporters mark whole models and atlases as blended."""

from weakref import WeakKeyDictionary

import numpy as np

from fpsgl.render.materials import GpuMaterial
from fpsgl.render.textures import OPAQUE_ALPHA, Textures
from fpsgl.scene import Mesh, Texture
from fpsgl.scene.material import uv_transform
from fpsgl.scene.mesh import ARRAYS
from fpsgl.scene.values import Array

UV_TOLERANCE = 1e-6  # a triangle that ends on a texel's edge does not touch the next


class AlphaSplitter:
    def __init__(self, textures: Textures) -> None:
        self._textures = textures
        self._splits: WeakKeyDictionary[Mesh, WeakKeyDictionary[object, list[tuple[Mesh | None, bool]]]] = (
            WeakKeyDictionary()
        )

    def split(self, mesh: Mesh, material: GpuMaterial) -> list[tuple[Mesh, bool]]:
        """The meshes to draw in its place, and whether each can go without the blending that its material asks for."""
        is_updated = mesh.revision or (material.maps[0] and material.maps[0].revision)
        if not material.may_be_opaque or material.shader or is_updated:
            return [(mesh, False)]
        texture, splits = material.maps[0], self._splits.setdefault(mesh, WeakKeyDictionary())
        if (key := texture or mesh) not in splits:
            transparent = np.zeros(len(mesh.indices), bool)
            if mesh.colors is not None and mesh.colors.shape[1] == 4:
                transparent |= (mesh.colors[:, 3] < OPAQUE_ALPHA)[mesh.indices].any(axis=1)
            if texture and (cells := self._textures.translucent_cells(texture)).any():
                transparent |= _touches(mesh, texture, cells)
            if transparent.all() or not transparent.any():
                splits[key] = [(None, not transparent.any())]  # naming the mesh here would keep it alive
            else:
                splits[key] = [(_submesh(mesh, ~transparent), True), (_submesh(mesh, transparent), False)]
        return [(piece or mesh, is_opaque) for piece, is_opaque in splits[key]]


def _touches(mesh: Mesh, texture: Texture, cells: Array) -> Array:
    """Which triangles have one of these cells within the rectangle round their UVs, by a summed-area table."""
    uvs = mesh.uvs2 if texture.uv_set and mesh.uvs2 is not None else mesh.uvs
    transform = np.reshape(uv_transform(texture), (3, 2))
    uvs = (np.zeros((len(mesh.vertices), 2)) if uvs is None else uvs) @ transform[:2] + transform[2]
    spans = []
    for axis, corners, wrap in zip((1, 0), uvs.T[:, mesh.indices.T], texture.wrap, strict=True):
        low, high, count = corners.min(axis=0), corners.max(axis=0), cells.shape[axis]
        first, last = np.floor((low + UV_TOLERANCE) * count), np.floor((high - UV_TOLERANCE) * count)
        first, last = np.minimum(first, last), np.maximum(first, last)
        if wrap == "clamp":
            first, last = first.clip(0, count - 1), last.clip(0, count - 1)
        else:  # two periods hold any span
            period = np.concatenate([cells, np.flip(cells, axis)], axis) if wrap == "mirror" else cells
            cells, count = np.concatenate([period, period], axis), period.shape[axis]
            first, last = first % count, first % count + np.minimum(last - first, count - 1)
        spans.append((first.astype(int), last.astype(int) + 1))
    sums, ((left, right), (top, bottom)) = np.pad(cells.cumsum(axis=0).cumsum(axis=1), (1, 0)), spans
    return np.asarray(sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left] > 0)


def _submesh(mesh: Mesh, triangles: Array) -> Mesh:
    used, indices = np.unique(mesh.indices[triangles], return_inverse=True)
    arrays = {name: values.take(used, axis=-2) for name in ARRAYS[2:] if (values := getattr(mesh, name)) is not None}
    return Mesh(mesh.vertices[used], indices.reshape(-1, mesh.indices.shape[1]), **arrays)

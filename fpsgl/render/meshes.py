"""Meshes on the GPU. A large one is cut into clusters, so that the part out of view costs nothing."""

from bisect import bisect
from collections import Counter
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import moderngl
import numpy as np

from fpsgl.render.detail import levels_of_detail
from fpsgl.render.device import Device, fill_data_texture, refill
from fpsgl.render.resources import Owner
from fpsgl.scene import Mesh
from fpsgl.scene.color import srgb_to_linear
from fpsgl.scene.transforms import face_normals, normalized
from fpsgl.scene.values import Array

CLUSTER_TRIANGLES = 512
MAX_CLUSTERS = 128  # each is a draw call
SIMPLE_TRIANGLES = 63  # the most in a mesh that is tested for convexity
FLATNESS = 1e-5  # of a mesh's size: how far a vertex may stand before a face of something convex


class IndexRanges(NamedTuple):
    """An index buffer, and ranges of it that can be drawn alone."""

    indices: moderngl.Buffer
    ranges: Array  # [N, 2]: first index and count
    bounds: Array  # [N, 2, 3]


class GpuMesh(Owner):
    """It keeps no reference to the mesh, whose death frees it."""

    def __init__(self, device: Device, mesh: Mesh) -> None:
        self._ctx = device.ctx
        self.mode = (moderngl.POINTS, moderngl.LINES, moderngl.TRIANGLES)[mesh.indices.shape[1] - 1]
        self.content: list[tuple[Any, ...]] = []
        self.defines: tuple[str, ...] = () if self.mode == moderngl.TRIANGLES else ("NO_FACES",)
        self._pieces: dict[bool, IndexRanges] = {}
        self._buffers: dict[str, tuple[moderngl.Buffer, Array]] = {}  # with the mesh's array that each was filled from
        self._errors: list[float] = []  # of its levels of detail, and their ranges
        self._levels: list[tuple[int, int]] = []
        self._revision = -1
        self.update(mesh)
        if mesh.joints is not None:
            self._attach(mesh.influences[0], "in_joints")
            self._attach(mesh.influences[1], "in_weights")
        if mesh.morph_positions is not None and mesh.morph_count:
            texels = np.zeros((mesh.morph_count, len(mesh.vertices), 2, 4), "f4")
            texels[..., 0, :3] = mesh.morph_positions
            texels[..., 1, :3] = 0 if mesh.morph_normals is None else mesh.morph_normals
            self.morphs = self.own(device.data_texture(texels.size // 4))
            fill_data_texture(self.morphs, texels.reshape(-1, 4))
            self.morph_reach = np.abs(mesh.morph_positions).max(axis=1)

    def update(self, mesh: Mesh) -> None:
        """Refills the buffers whose arrays have been replaced."""
        if self._revision == mesh.revision:
            return
        self.simple_triangles = mesh.vertices[mesh.triangles[: 0 if len(mesh.triangles) > SIMPLE_TRIANGLES else None]]
        vars(self).pop("is_convex", None)
        self._attach(mesh.vertices, "in_position")
        if mesh.normals is not None and mesh.normals.any():
            self._attach(mesh.normals, "in_normal", "NORMALS")
            self._attach(mesh.tangents, "in_tangent", "TANGENTS")
        self._attach(mesh.uvs, "in_uv", "UVS")
        self._attach(mesh.uvs2, "in_uv2", "UVS2")
        self._attach(mesh.colors, "in_color", "COLORS")
        if mesh.joints is not None:
            self.joint_bounds = _joint_bounds(mesh)
        if whole := self._pieces.get(False):
            refill(whole.indices, mesh.indices)
            self._pieces[False] = IndexRanges(whole.indices, np.array([(0, mesh.indices.size)]), mesh.bounds[None])
        self._revision = mesh.revision

    @cached_property
    def is_convex(self) -> bool:
        """Whether it is simple, closed and convex, so that its front faces hide all the rest."""
        corners = self.simple_triangles.astype(float)
        ends = np.concatenate([corners, np.roll(corners, 1, axis=1)], axis=2).reshape(-1, 6)
        edges = Counter(map(tuple, ends.tolist()))
        if not edges or any(edges[edge[3:] + edge[:3]] != count for edge, count in edges.items()):
            return False
        normals = normalized(face_normals(corners))
        heights = np.einsum("fpi,fi->fp", ends[:, :3] - corners[:, :1], normals)
        return bool(heights.max() <= FLATNESS * -heights.min() > 0)

    def _attach(self, numbers: Array | None, attribute: str, *defines: str) -> None:
        buffer, source = self._buffers.get(attribute, (None, None))
        if numbers is None or numbers is source:
            return
        data = np.ascontiguousarray(_linear_rgba(numbers) if attribute == "in_color" else numbers, "f4")
        if buffer is None:
            buffer = self.own(self._ctx.buffer(data))
            self.content.append((buffer, f"{data.shape[1]}f", attribute))
            self.defines += defines
        else:
            refill(buffer, data)
        self._buffers[attribute] = buffer, numbers

    def pieces(self, mesh: Mesh, clustered: bool) -> IndexRanges:
        clustered = clustered and not mesh.revision and len(mesh.triangles) > 2 * CLUSTER_TRIANGLES
        if clustered not in self._pieces:
            indices, counts, bounds = mesh.indices, np.array([mesh.indices.size]), mesh.bounds[None]
            if clustered:
                indices, counts, bounds = _clusters(mesh)
            ranges = np.column_stack([counts.cumsum() - counts, counts])
            self._pieces[clustered] = IndexRanges(self.own(self._ctx.buffer(indices)), ranges, bounds)
        return self._pieces[clustered]

    def level_of_detail(self, mesh: Mesh, error: float) -> tuple[int, int]:
        """The range of the coarsest within this error. They follow the whole mesh in its index buffer."""
        if not self._levels:
            self._errors, levels = map(list, zip(*levels_of_detail(mesh), strict=True))
            refill(self._pieces[False].indices, np.concatenate(levels).astype(mesh.indices.dtype))
            sizes = [level.size for level in levels]
            self._levels = list(zip(accumulate(sizes, initial=0), sizes, strict=False))
        return self._levels[bisect(self._errors, error) - 1]


def _linear_rgba(colors: Array) -> Array:
    return np.column_stack(
        [srgb_to_linear(colors[:, :3]), colors[:, 3] if colors.shape[1] == 4 else np.ones(len(colors))]
    )


def _clusters(mesh: Mesh) -> tuple[Array, Array, Array]:
    """Halves the triangles along their longest side, over and over. Within a cluster they keep their order."""
    corners = np.ascontiguousarray(mesh.vertices.T).take(mesh.indices.T, axis=1)
    low, high = corners.min(axis=1), corners.max(axis=1)
    centres = low / 2 + high / 2
    largest = max(CLUSTER_TRIANGLES, -(-len(mesh.indices) // MAX_CLUSTERS))
    pending, clusters = [np.arange(len(mesh.indices))], []
    while pending:
        members = pending.pop()
        if len(members) <= largest:
            clusters.append(np.sort(members))
            continue
        points = centres.take(members, axis=1)
        order = points[np.ptp(points, axis=1).argmax()].argpartition(len(members) // 2)
        pending += np.split(members[order], [len(members) // 2])
    order, counts = np.concatenate(clusters), np.array([len(members) for members in clusters])
    starts = counts.cumsum() - counts
    bounds = np.minimum.reduceat(low[:, order], starts, axis=1), np.maximum.reduceat(high[:, order], starts, axis=1)
    return mesh.indices[order], 3 * counts, np.array(bounds, float).transpose(2, 0, 1)


def _joint_bounds(mesh: Mesh) -> tuple[Array, Array]:
    """The joints that move any vertex, and a box around the vertices that each one moves."""
    joints, weights = mesh.influences
    vertices, slots = np.nonzero(weights)
    order = joints[vertices, slots].argsort()
    used, starts = np.unique(joints[vertices, slots][order], return_index=True)
    points = mesh.vertices[vertices[order]].astype(float)
    return used.astype(np.intp), np.stack(
        [np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)], axis=1
    )

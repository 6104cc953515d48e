"""Meshes joined under one BVH, and posed."""

import numpy as np

from fpsgl._core import SensorMesh
from fpsgl.scene import Mesh, Node
from fpsgl.scene.color import srgb_to_linear
from fpsgl.scene.values import Array

FAR_FROM_ORIGIN = 1024.0  # past this, a mesh is stored about its own middle, so that float32 can place rays on it


class JoinedMesh:
    """Some parts of one node. One tree for all is much quicker than overlapping trees for each."""

    def __init__(self, meshes: tuple[Mesh, ...], is_posed: bool) -> None:
        self._meshes, self._revisions = meshes, [mesh.revision for mesh in meshes]
        firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
        self._spans = list(map(slice, firsts, firsts[1:]))
        triangles = np.empty((sum(len(mesh.triangles) for mesh in meshes), 4), np.uint32)
        triangles[:, :3] = np.concatenate([mesh.triangles + first for mesh, first in zip(meshes, firsts, strict=False)])
        triangles[:, 3] = np.arange(len(meshes)).repeat([len(mesh.triangles) for mesh in meshes])
        vertices = self._joined([mesh.vertices for mesh in meshes])
        middle = np.mean([mesh.bounds for mesh in meshes], axis=(0, 1))
        self.origin = (middle.round() * (not is_posed and np.abs(middle).max() > FAR_FROM_ORIGIN)).astype("f4")
        attributes = [
            self._joined(arrays, blank) if any(array is not None for array in arrays) else None
            for read, blank in ((lambda mesh: mesh.normals, 0), (_both_uvs, 0), (_colors, 1))
            for arrays in [list(map(read, meshes))]
        ]
        self.core = SensorMesh(vertices[:, :3] - self.origin, triangles, *attributes)
        self._rest = (vertices, self._joined([mesh.normals for mesh in meshes])) if is_posed else None
        self._influences: list[Array] = []
        self._pose: object = None

    def _joined(self, arrays: list[Array | None], blank: float = 0) -> Array:
        joined = np.full((self._spans[-1].stop, 4), blank, np.float32)
        for span, array in zip(self._spans, arrays, strict=True):
            if array is not None:
                joined[span, : array.shape[1]] = array
        return joined

    def is_outdated(self) -> bool:
        return [mesh.revision for mesh in self._meshes] != self._revisions

    def pose(self, node: Node, is_skinned: bool) -> Array | None:
        """Morphs and skins it as the node now is. A skin gives the point in the world that it is then relative to."""
        assert self._rest is not None
        (vertices, normals), weights = self._rest, node.morph_weights
        matrices = origin = None
        if is_skinned and node.skin:
            matrices = np.array(node.skin.matrices())
            origin = matrices[0, 3, :3].copy()
            matrices[:, 3, :3] -= origin
            matrices = matrices.clip(-1e30, 1e30).astype("f4")
            if not self._influences:
                self._influences = list(
                    map(np.concatenate, zip(*(one.influences for one in self._meshes), strict=True))
                )
        if (pose := (weights.tobytes(), matrices is None or matrices.tobytes())) == self._pose:
            return origin
        if weights.any():
            vertices, normals = self._joined([mesh.posed(weights) for mesh in self._meshes]), normals.copy()
            for span, mesh in zip(self._spans, self._meshes, strict=True):
                if mesh.morph_normals is not None and mesh.normals is not None:
                    targets = np.flatnonzero(weights[: mesh.morph_count])
                    normals[span, :3] += np.einsum("t,tnc->nc", weights[targets], mesh.morph_normals[targets])
        joints, shares = self._influences if matrices is not None else (None, None)
        self.core.pose(vertices, normals, joints, shares, matrices)
        self._pose = pose
        return origin


def _both_uvs(mesh: Mesh) -> Array | None:
    if mesh.uvs is None and mesh.uvs2 is None:
        return None
    first = np.zeros((len(mesh.vertices), 2), "f4") if mesh.uvs is None else mesh.uvs
    return np.hstack([first, first if mesh.uvs2 is None else mesh.uvs2])


def _colors(mesh: Mesh) -> Array | None:
    return None if mesh.colors is None else np.hstack([srgb_to_linear(mesh.colors[:, :3]), mesh.colors[:, 3:]])

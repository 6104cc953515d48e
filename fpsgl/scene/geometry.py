"""Nodes flattened into triangles in world space."""

from collections.abc import Iterable

import numpy as np

from fpsgl.scene.mesh import Mesh
from fpsgl.scene.node import Node
from fpsgl.scene.skin import Skin
from fpsgl.scene.transforms import transform
from fpsgl.scene.values import Array


def world_triangles(nodes: Iterable[Node]) -> tuple[Array, Array]:
    all_vertices, all_triangles, count = [np.empty((0, 3))], [np.empty((0, 3), np.uint32)], 0
    for node in nodes:
        for mesh, _ in node.parts:
            if not len(mesh.triangles):
                continue
            vertices = _morphed(mesh, node.morph_weights)
            if node.skin is not None and mesh.joints is not None:
                copies, mirrored = _skinned(vertices, mesh, node.skin)[None], np.array([False])
            else:
                matrices = node.world_matrix[None] if node.instances is None else node.instances @ node.world_matrix
                copies, mirrored = transform(vertices, matrices), np.linalg.det(matrices) < 0
            starts = count + len(mesh.vertices) * np.arange(len(copies), dtype=np.uint32)
            triangles = mesh.triangles + starts[:, None, None]
            triangles[mirrored] = triangles[mirrored, :, ::-1]
            all_vertices.append(copies.reshape(-1, 3))
            all_triangles.append(triangles.reshape(-1, 3))
            count += len(all_vertices[-1])
    return np.concatenate(all_vertices), np.concatenate(all_triangles)


def _morphed(mesh: Mesh, weights: Array) -> Array:
    if mesh.morph_positions is None:
        return mesh.vertices
    count = min(len(weights), mesh.morph_count)
    return np.asarray(mesh.vertices + np.tensordot(weights[:count], mesh.morph_positions[:count], axes=1))


def _skinned(vertices: Array, mesh: Mesh, skin: Skin) -> Array:
    """By glTF's formula, with the weights that are drawn, which sum to 1."""
    (joints, weights), matrices = mesh.influences, skin.matrices()
    origin = matrices[0, 3, :3]  # float32 weights sum to 1 too roughly to multiply survey coordinates
    skinned = np.tile(origin, (len(vertices), 1))
    for joint, weight in zip(joints.T, weights.T, strict=True):
        skinned += weight[:, None] * (transform(vertices[:, None], matrices[joint])[:, 0] - origin)
    return skinned

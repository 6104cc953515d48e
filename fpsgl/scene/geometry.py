"""Nodes flattened into triangles in world space."""

from collections.abc import Iterable

import numpy as np

from fpsgl.scene.node import Node
from fpsgl.scene.transforms import transform
from fpsgl.scene.values import Array


def world_triangles(nodes: Iterable[Node]) -> tuple[Array, Array]:
    all_vertices, all_triangles, count = [np.empty((0, 3))], [np.empty((0, 3), np.uint32)], 0
    for node in nodes:
        for mesh, _ in node.parts:
            if not len(mesh.triangles):
                continue
            if node.skin is not None and mesh.joints is not None:
                copies, mirrored = mesh.posed(node.morph_weights, node.skin.matrices())[None], np.array([False])
            else:
                matrices = node.world_matrix[None] if node.instances is None else node.instances @ node.world_matrix
                copies, mirrored = transform(mesh.posed(node.morph_weights), matrices), np.linalg.det(matrices) < 0
            starts = count + len(mesh.vertices) * np.arange(len(copies), dtype=np.uint32)
            triangles = mesh.triangles + starts[:, None, None]
            triangles[mirrored] = triangles[mirrored, :, ::-1]
            all_vertices.append(copies.reshape(-1, 3))
            all_triangles.append(triangles.reshape(-1, 3))
            count += len(all_vertices[-1])
    return np.concatenate(all_vertices), np.concatenate(all_triangles)

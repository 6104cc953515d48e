"""Automatic levels of detail (LOD): fewer triangles of a mesh's own vertices, for when it is small in a picture."""

import math
from typing import NamedTuple

import numpy as np

from fpsgl._core import simplify_triangles
from fpsgl.scene import Mesh
from fpsgl.scene.transforms import face_normals
from fpsgl.scene.values import Array, Numbers

MOST_TRIANGLES = 100_000  # more would hold up a frame
FINEST, COARSEST, STEPS = 2**-10, 2**-4, 19  # errors, as shares of the mesh's diagonal
WORTHWHILE = 0.8  # a level is kept if it has at most this share of the last one's triangles,
LEAST_AREA = 0.7  # and at least this share of the mesh's area: leaves that are each too small to see must not all go
# Errors across, on average. Larger triangles are cheap, and may be layers whose order the least error would upset.
WIDEST_TRIANGLES = 3.0
# How far a point is taken to have moved, over the width of its triangles, when each of these changes by 1.
NORMAL_WEIGHT, COLOR_WEIGHT, SKIN_WEIGHT = 0.1, 0.5, 0.3


class Tolerance(NamedTuple):
    """How far a surface may be from its place: so many metres, and more with its distance from the eye."""

    metres: float
    angle: float = 0.0
    eye: Numbers = 0, 0, 0


def has_levels(mesh: Mesh) -> bool:
    return 0 < len(mesh.triangles) <= MOST_TRIANGLES and not (mesh.morph_count or mesh.revision)


def levels_of_detail(mesh: Mesh) -> list[tuple[float, Array]]:
    """The error and the triangles of each, starting with the mesh's own."""
    errors = np.geomspace(FINEST, COARSEST, STEPS) * math.dist(*mesh.bounds)
    wedges = np.hstack([mesh.vertices, *(uvs for uvs in (mesh.uvs, mesh.uvs2) if uvs is not None)])
    positions = mesh.vertices - mesh.bounds.mean(axis=0)
    steps = simplify_triangles(
        positions, mesh.triangles, _firsts(mesh.vertices), _firsts(wedges), _attributes(mesh), errors
    )
    levels, area = [(0.0, mesh.triangles)], _area(positions[mesh.triangles])
    for error, triangles in zip(errors.tolist(), steps, strict=True):
        if len(triangles) <= WORTHWHILE * len(levels[-1][1]) and _area(positions[triangles]) > LEAST_AREA * area:
            levels.append((max(error, math.sqrt(area / len(triangles)) / WIDEST_TRIANGLES), triangles))
    return levels


def _area(corners: Array) -> float:
    return float(np.linalg.norm(face_normals(corners), axis=1).sum()) / 2


def _firsts(rows: Array) -> Array:
    """For each row, the first that equals it."""
    rows = np.ascontiguousarray(rows + 0.0)  # which has no -0
    _, firsts, inverse = np.unique(rows.view(f"V{rows[0].nbytes}").ravel(), return_index=True, return_inverse=True)
    return firsts[inverse]


def _attributes(mesh: Mesh) -> Array:
    columns = [np.zeros((len(mesh.vertices), 1))]
    if mesh.normals is not None:
        columns.append(NORMAL_WEIGHT * mesh.normals)
    if mesh.colors is not None:
        columns.append(COLOR_WEIGHT * mesh.colors)
    if mesh.joints is not None:
        # Each joint stands for a point on a curve that never comes back near itself, and a vertex for their mean.
        joints, weights = mesh.influences
        phases = joints[:, :, None] * np.array([2.4, 1.3, 0.7]) + (0, 1, 2)
        columns.append(SKIN_WEIGHT * np.einsum("vj,vjk->vk", weights, np.cos(phases)))
    return np.hstack(columns)

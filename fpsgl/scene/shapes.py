"""Vertices, triangles, normals and UVs of the simple shapes, each centred on the origin."""

from typing import TypeAlias

import numpy as np

from fpsgl.scene.values import Array, Vector

Shape: TypeAlias = tuple[Array, Array, Array, Array]

_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
# Right and up of each face, seen from outside. The top comes first, because a plane is that face alone.
_FACES = np.array(
    [
        [(1, 0, 0), (0, 0, -1)],
        [(1, 0, 0), (0, 0, 1)],
        [(1, 0, 0), (0, 1, 0)],
        [(-1, 0, 0), (0, 1, 0)],
        [(0, 0, -1), (0, 1, 0)],
        [(0, 0, 1), (0, 1, 0)],
    ]
)


def box(size: Vector, faces: int = 6) -> Shape:
    axes = _FACES[:faces]
    normals = np.cross(axes[:, 0], axes[:, 1]).repeat(4, axis=0)
    vertices = ((_CORNERS @ axes).reshape(-1, 3) + normals) * size / 2
    triangles = (4 * np.arange(faces)[:, None] + (0, 1, 2, 0, 2, 3)).reshape(-1, 3)
    return vertices, triangles, normals, np.tile(_CORNERS * (0.5, -0.5) + 0.5, (faces, 1))


def capsule(radius: float, height: float, segments: int) -> Shape:
    angles = np.linspace(0, np.pi / 2, max(segments // 4, 2) + 1)
    normals = np.column_stack([np.sin(angles), np.cos(angles)])
    top = normals * radius + (0, height / 2 - radius)
    return _lathe(np.vstack([top, top[::-1] * (1, -1)]), np.vstack([normals, normals[::-1] * (1, -1)]), segments)


def cylinder(radius: float, height: float, segments: int) -> Shape:
    outline = np.array([(0, 1), (1, 1), (1, 1), (1, -1), (1, -1), (0, -1)]) * (radius, height / 2)
    return _lathe(outline, np.array([(0, 1), (0, 1), (1, 0), (1, 0), (0, -1), (0, -1)]), segments)


def _lathe(outline: Array, outline_normals: Array, segments: int) -> Shape:
    """Turns (radius, y) points, top first, about Y. A repeated point makes a sharp edge."""
    around = np.linspace(0, 1, segments + 1)
    angles = around % 1 * 2 * np.pi
    ring = np.column_stack([-np.sin(angles), np.ones_like(angles), -np.cos(angles)])
    vertices, normals = ((part[:, None, (0, 1, 0)] * ring).reshape(-1, 3) for part in (outline, outline_normals))
    lengths = np.linalg.norm(np.diff(outline, axis=0), axis=1)
    down = np.append(0, lengths.cumsum()) / lengths.sum()
    uvs = np.stack(np.meshgrid(around, down), axis=-1).reshape(-1, 2)
    first = np.arange(len(vertices)).reshape(len(outline), -1)[:-1, :-1, None]
    below = segments + 1
    upper = first[(lengths > 0) & (outline[:-1, 0] > 0)] + (0, below, 1)
    lower = first[(lengths > 0) & (outline[1:, 0] > 0)] + (1, below, below + 1)
    return vertices, np.vstack([upper.reshape(-1, 3), lower.reshape(-1, 3)]), normals, uvs

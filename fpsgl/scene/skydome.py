"""Finds a level's own sky dome or sky box. It stands for what is infinitely far away, so it casts no shadow."""

import re
from typing import NamedTuple

import numpy as np

from fpsgl.scene.material import Material
from fpsgl.scene.mesh import Mesh
from fpsgl.scene.node import Node
from fpsgl.scene.values import Array

SMALLEST_DOME = np.array([20.0, 10.0, 20.0])  # metres, unless it is named as a sky
VAST_DOME = 4 * SMALLEST_DOME  # from which it may face outwards and stand on wider ground
WIDE = 5.0  # metres of half width and half depth together, from which a thing may be one
CANDIDATES = 16  # only so many of the widest parts are looked at
LIKE_SIZE = 0.75  # of the largest side of a sky box: the least that the others are
SMALLEST_SIDE = LIKE_SIZE * float(SMALLEST_DOME.max())  # along its diagonal
RAYS, COVERED_SHARE = 32, 0.85
SKY_NAME = re.compile(r"(?:(?<![A-Za-z])s|S)(?i:ky(?:box|dome|sphere|ball|cube)?)(?![a-z])")


class Candidate(NamedTuple):
    node: Node
    mesh: Mesh
    matrix: Array
    own: Array  # which of the level's boxes are its
    is_named: bool
    bounds: Array

    @classmethod
    def of(cls, node: Node, mesh: Mesh, material: Material, matrix: Array, own: Array) -> "list[Candidate]":
        """One if the part is unlit, glowing, without collision or named as a sky, and else none."""
        is_named, is_marked = _marks(node, material)
        if not is_marked:
            return []
        centre = mesh.bounds.mean(axis=0) @ matrix[:3, :3] + matrix[3, :3]
        half = np.ptp(mesh.bounds, axis=0) / 2 @ np.abs(matrix[:3, :3])
        return [cls(node, mesh, matrix, own, is_named, np.array([centre - half, centre + half]))]


def may_be_sky(node: Node, material: Material, diagonal: float) -> bool:
    """Or one side of one."""
    is_named, is_marked = _marks(node, material)
    return is_named or (is_marked and diagonal >= SMALLEST_SIDE)


def _marks(node: Node, material: Material) -> tuple[bool, bool]:
    """Whether a part is named as a sky, and whether it has that or any other mark of one."""
    lineage = [node, node.parent or node]
    is_named = any(map(SKY_NAME.search, [material.name, *(one.name for one in lineage)]))
    no_collision = any("-nocol" in one.name.lower() or one.extras.get("collision") == "none" for one in lineage)
    return is_named, is_named or no_collision or material.unlit or any(material.emissive)


def widest(halves: Array) -> list[int]:
    """The boxes that are worth making candidates of."""
    widths = halves[:, 0] + halves[:, 2]
    return [at for at in np.argsort(-widths, kind="stable")[:CANDIDATES].tolist() if widths[at] >= WIDE]


class SkyDomes:
    """A sky is marked as one, closes over the level in a single layer, and has most other things inside it."""

    def __init__(self) -> None:
        self._shapes: dict[object, tuple[Array, Array]] = {}  # kept, as a dome may follow the camera

    def find(self, parts: list[Candidate], centres: Array, halves: Array) -> Array:
        """Which of a level's boxes belong to one."""
        found, old, self._shapes = np.zeros(len(centres), bool), self._shapes, {}
        for group in _groups(parts):
            own = np.any([part.own for part in group], axis=0)
            if (found & own).any():
                continue
            low = np.min([part.bounds[0] for part in group], axis=0)
            high = np.max([part.bounds[1] for part in group], axis=0)
            size, centre, is_named = high - low, (low + high) / 2, all(part.is_named for part in group)
            others = centres[~own]
            within = (np.abs(others - centre)[:, ::2] < size[::2] / 2).all(axis=1) & (others[:, 1] < high[1])
            if not (is_named or (size >= SMALLEST_DOME).all()) or 2 * within.sum() < max(len(within), 1):
                continue
            placements = np.array([part.matrix[:, :3] for part in group], float)
            placements[:, 3] -= centre
            key = *(id(part.mesh.vertices) for part in group), (placements.round(2) + 0).tobytes()
            if key not in old:
                corners = [
                    (part.mesh.vertices @ matrix[:3] + matrix[3])[
                        part.mesh.triangles[:, :: -1 if np.linalg.det(matrix[:3]) < 0 else 1]
                    ]
                    for part, matrix in zip(group, placements, strict=True)
                ]
                old[key] = _hits(np.concatenate(corners) / np.maximum(size, 1e-6))
            fronts, backs = self._shapes[key] = old[key]
            covers = fronts + backs > 0 if is_named else fronts + backs == 1
            spans_level = (2 * halves[~own, ::2] <= size[::2]).all()
            is_no_building = is_named or fronts.sum() > backs.sum() or spans_level or (size >= VAST_DOME).all()
            if covers.mean() >= COVERED_SHARE and is_no_building:
                found |= own
        return found


def _groups(parts: list[Candidate]) -> list[list[Candidate]]:
    """Each part alone, and together those that may be the six sides of one box."""
    owners = [part.node if len(part.node.parts) > 1 else part.node.parent for part in parts]
    sizes = [float(np.linalg.norm(part.bounds[1] - part.bounds[0])) for part in parts]
    boxes = {
        tuple(at for at in range(len(parts)) if owners[at] is owner and LIKE_SIZE * size <= sizes[at] <= size)
        for owner, size in zip(owners, sizes, strict=True)
    }
    return [[part] for part in parts] + [[parts[at] for at in box] for box in sorted(boxes) if len(box) > 1]


def _hits(corners: Array) -> tuple[Array, Array]:
    """How many fronts and backs of triangles each ray meets. They rise from the origin in a Fibonacci spiral."""
    heights, angles = (np.arange(RAYS) + 0.5) / RAYS, np.arange(RAYS) * np.pi * (3 - 5**0.5) + 1
    radii = np.sqrt(1 - heights**2)
    edges = np.cross(corners, np.roll(corners, -1, axis=1)).transpose(1, 0, 2)
    sides = np.sign(np.einsum("ni,ni->n", edges[0], corners[:, 2]))
    rays = np.column_stack([radii * np.cos(angles), heights, radii * np.sin(angles)])
    met = [sides[((edges @ ray) * sides > 0).all(axis=0)] for ray in rays]
    return np.array([(one < 0).sum() for one in met]), np.array([(one > 0).sum() for one in met])

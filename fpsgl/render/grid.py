"""Where the metre grid goes."""

from collections.abc import Iterable
from enum import IntEnum

import numpy as np

from fpsgl.render.materials import GpuMaterial
from fpsgl.scene import Material, Mesh, Node, SceneBuffers, Skin
from fpsgl.scene.values import Array

SMALLEST_GRIDDED = 1.5  # metres along a part's longest side; anything smaller is a prop
LARGEST_FURNITURE, FURNITURE_DETAIL = 6.0, 60.0  # metres, and triangles for each square of its longest side
GRID_PERIOD = 2.0  # of the chequer
GREY_BOX_COLORS = 16  # the most among its named materials
# A level is furnished if it has more finely modelled meshes than this, and more triangles in them a square metre.
GREY_BOX_DETAILS, GREY_BOX_DETAIL = 12, 15.0


class Grid(IntEnum):
    """A part's claim to the grid."""

    NEVER = 0
    ON_REQUEST = 1
    IN_GREY_BOX = 2
    ALWAYS = 3

    @staticmethod
    def claim(material: GpuMaterial, mesh: Mesh, is_scenery: bool) -> "Grid":
        if material.grid is not None:
            return Grid.ALWAYS if material.grid else Grid.NEVER
        if not is_scenery or material.self_lit or material.has_holes:
            return Grid.NEVER
        return Grid.ON_REQUEST if any(material.maps) or mesh.colors is not None else Grid.IN_GREY_BOX

    @staticmethod
    def least_claim(switch: bool | None, is_grey_box: bool) -> "Grid":
        if switch is None:
            return Grid.IN_GREY_BOX if is_grey_box else Grid.ALWAYS
        return Grid.ON_REQUEST if switch else Grid.ALWAYS


def is_grey_box(parts: Array, colors: Array) -> bool:
    """Whether a level is mostly plain, in a few colours, and unfurnished. `parts` are in the order of their keys."""
    plain, painted = (parts["area"][parts["grid"] == claim].sum() for claim in (Grid.IN_GREY_BOX, Grid.ON_REQUEST))
    details = parts["detail"][np.diff(parts["key"], prepend=-1) != 0]  # copies of a prop count once
    is_furnished = np.count_nonzero(details) > GREY_BOX_DETAILS and details.sum() > GREY_BOX_DETAIL * (plain + painted)
    palette = set(map(tuple, colors[list(set(parts["material"][parts["named"]].tolist()))].tolist()))
    return bool(plain >= painted and not is_furnished and len(palette) <= GREY_BOX_COLORS)


class GridAnchors:
    """Each node's world matrix when first drawn. The grid matches the world's there, and then stays with the node."""

    def __init__(self) -> None:
        self._ids = np.zeros(0, np.int64)
        self._matrices = np.zeros((0, 4, 4))

    def measure(
        self, buffers: SceneBuffers, parts: list[tuple[Node, Mesh, Material]]
    ) -> tuple[list[bool], list[float], list[int], Array]:
        """For each part: whether it is scenery, its area, its triangles if finely modelled, and its grid's offset."""
        if added := len(buffers.ids) - len(self._ids):
            self._ids = np.pad(self._ids, (0, added))
            self._matrices = np.pad(self._matrices, ((0, added), (0, 0), (0, 0)))
        new = np.flatnonzero(self._ids != buffers.ids)
        self._ids[new], self._matrices[new] = buffers.ids[new], buffers.world[new]

        matrices = self._matrices[[node.row for node, _, _ in parts]]
        scales = np.linalg.norm(matrices[:, :3, :3], axis=2)
        offsets = np.einsum("nij,nj->ni", matrices[:, :3, :3], matrices[:, 3, :3]) / np.where(scales > 0, scales, 1)
        sizes = {
            mesh: np.ptp(mesh.bounds, axis=0) * bool(len(mesh.triangles)) for mesh in {mesh for _, mesh, _ in parts}
        }
        scales *= np.reshape([sizes[mesh] for _, mesh, _ in parts], (-1, 3))
        for index, (node, _, _) in enumerate(parts):
            if node.instances is not None and len(node.instances):
                scales[index] *= np.linalg.norm(node.instances[0, :3, :3], axis=1)
        lengths, triangles = scales.max(axis=1), np.array([len(mesh.indices) for _, mesh, _ in parts])
        is_fine = triangles > FURNITURE_DETAIL * lengths**2
        large = (lengths >= SMALLEST_GRIDDED) & ~(is_fine & (lengths < LARGEST_FURNITURE))
        areas = (scales * np.roll(scales, 1, axis=1)).sum(axis=1)  # of three sides of its box
        return large.tolist(), areas.tolist(), (triangles * is_fine).tolist(), offsets % GRID_PERIOD


def skeletons_of(skins: Iterable[Skin | None]) -> set[Node]:
    """Joints, and all that hangs from them."""
    found: set[Node] = set()
    for skin in set(skins):
        for joint in skin.joints if skin else ():
            if joint not in found:
                found.update(joint.walk())
    return found

"""Where the metre grid goes."""

from collections.abc import Iterable

import numpy as np

from fpsgl.scene import Material, Mesh, Node, Scene, Skin
from fpsgl.scene.values import Array

SMALLEST_GRIDDED = 1.5  # metres along a part's longest side; anything smaller is a prop
LARGEST_FURNITURE, FURNITURE_DETAIL = 6.0, 60.0  # metres, and triangles for each square of its longest side
GRID_PERIOD = 2.0  # of the chequer


class GridAnchors:
    """Each node's world matrix when first drawn. The grid matches the world's there, and then stays with the node."""

    def __init__(self) -> None:
        self._ids = np.zeros(0, np.int64)
        self._matrices = np.zeros((0, 4, 4))

    def measure(
        self, scene: Scene, parts: list[tuple[Node, Mesh, Material]], skeletons: set[Node]
    ) -> tuple[list[bool], Array]:
        """For each part: whether it is scenery, and the offset of its grid."""
        table = scene._table
        if added := len(table.ids) - len(self._ids):
            self._ids, self._matrices = (
                np.pad(self._ids, (0, added)),
                np.pad(self._matrices, ((0, added), (0, 0), (0, 0))),
            )
        new = np.flatnonzero(self._ids != table.ids)
        self._ids[new], self._matrices[new] = table.ids[new], table.world[new]

        matrices = self._matrices[[node._row for node, _, _ in parts]]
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
        furniture = (lengths < LARGEST_FURNITURE) & (triangles > FURNITURE_DETAIL * lengths**2)
        large = ((lengths >= SMALLEST_GRIDDED) & ~furniture).tolist()
        if skeletons:
            large = [is_large and node not in skeletons for is_large, (node, _, _) in zip(large, parts, strict=True)]
        return large, offsets % GRID_PERIOD


def skeletons_of(skins: Iterable[Skin | None]) -> set[Node]:
    """Joints, and all that hangs from them."""
    found: set[Node] = set()
    for skin in set(skins):
        for joint in skin.joints if skin else ():
            if joint not in found:
                found.update(joint.walk())
    return found

"""Many nodes moved in one call."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from fpsgl._core import Poser
from fpsgl.scene import values
from fpsgl.scene.node import Node, select_rows
from fpsgl.scene.table import NEW_AXES, TOUCHED
from fpsgl.scene.values import Array


class NodeGroup:
    """Nodes of one scene, such as a skeleton or a swarm, whose transforms are read and set as arrays."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self.nodes = tuple(nodes)
        self._selection = select_rows(self.nodes)
        self._table = self._selection.table

    def set(
        self, positions: ArrayLike | None = None, rotations: ArrayLike | None = None, scales: ArrayLike | None = None
    ) -> None:
        """Local [N, 3] positions, [N, 4] quaternions and [N, 3] scales. What is left out stays as it is."""
        table, rows = self._table, self._selection.rows()
        changes = []
        if positions is not None:
            changes.append((table.positions, values.array(positions, "positions", (len(rows), 3))))
        if scales is not None:
            changes.append((table.scales, values.array(scales, "scales", (len(rows), 3))))
        if rotations is not None:
            rotations = values.array(rotations, "rotations", (len(rows), 4))
            lengths = np.linalg.norm(rotations, axis=1, keepdims=True)
            if not lengths.all():
                raise ValueError("rotations must not be zero")
            changes.append((table.rotations, rotations / lengths))
        for column, new in changes:
            column[rows] = new
        table.stale[rows] |= TOUCHED if rotations is None and scales is None else NEW_AXES

    def poser(self) -> Poser:
        """For skeletal animation of these nodes, whose present transforms are its rest pose."""
        rest = np.hstack([self.positions, self.rotations, self.scales])
        return Poser(self._table.hierarchy, self._selection.rows(), [node.id for node in self.nodes], rest)

    @property
    def positions(self) -> Array:
        return self._table.positions.take(self._selection.rows(), axis=0)

    @property
    def rotations(self) -> Array:
        return self._table.rotations.take(self._selection.rows(), axis=0)

    @property
    def scales(self) -> Array:
        return self._table.scales.take(self._selection.rows(), axis=0)

    @property
    def world_matrices(self) -> Array:
        return self._selection.world_matrices()

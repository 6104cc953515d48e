"""The joints that bend a mesh."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from fpsgl.scene import transforms
from fpsgl.scene.group import NodeGroup
from fpsgl.scene.values import Array

if TYPE_CHECKING:
    from fpsgl.scene.node import Node


class Skin:
    """`inverse_bind` is [joints, 4, 4], from the mesh's space to each joint's. It is the identity if left out."""

    def __init__(self, joints: Iterable[Node], inverse_bind: ArrayLike | None = None) -> None:
        self._group = NodeGroup(joints)
        count = len(self._group.nodes)
        matrices = np.tile(np.eye(4), (count, 1, 1)) if inverse_bind is None else inverse_bind
        self.inverse_bind = transforms.affine(matrices, "inverse_bind", (count,))

    @property
    def joints(self) -> tuple[Node, ...]:
        return self._group.nodes

    def matrices(self) -> Array:
        """From the mesh's space to the world, for each joint as it stands now."""
        return np.asarray(self.inverse_bind @ self._group.world_matrices)

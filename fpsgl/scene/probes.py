"""Baked light, as plain data. core/lighting/probe_grid.pxd describes the format."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fpsgl._core import sample_probes
from fpsgl.scene import values
from fpsgl.scene.values import Array, Vector


class ProbeGrid(NamedTuple):
    """Cells are cubes in one box. Outside it they double in width every second cell, to cover any level."""

    origin: Vector  # that box's low corner
    spacing: float
    cubes: tuple[int, ...]  # cells in the box, along each axis
    before: tuple[int, ...]  # cells below it
    size: tuple[int, ...]  # all cells


@dataclass(frozen=True, eq=False)
class LightProbes:
    """The light of the sky, of emissive surfaces and of bounces, everywhere in a scene. `bake_lighting` makes it."""

    grid: ProbeGrid
    tree: Array = field(repr=False)  # int32 [nodes, 4]: the walls that split each cell into regions
    blocks: Array = field(repr=False)  # uint32 [regions, 6, 8]: an ambient cube at each corner of each region

    def __post_init__(self) -> None:
        cells = math.prod(self.grid.size)
        is_shaped = self.tree.shape[1:] == (4,) and self.blocks.shape[1:] == (6, 8)
        if not is_shaped or self.tree.dtype != np.int32 or self.blocks.dtype != np.uint32:
            raise ValueError("tree must be int32 [N, 4], and blocks uint32 [M, 6, 8]")
        roots, rest = self.tree[:cells, 2:], self.tree[cells:, 2:]
        # Past the roots, children come before their parents, so every walk ends.
        ends = (rest < np.arange(cells, len(self.tree))[:, None]).all() and roots.max(initial=0) < len(self.tree)
        links = self.tree[:, 2:]
        if len(roots) < cells or not ends or ~links.min() >> 1 >= len(self.blocks) or (links.view("u4") < cells).any():
            raise ValueError("the tree's links do not fit the grid and the blocks")
        self.tree.setflags(write=False)
        self.blocks.setflags(write=False)

    def irradiance(self, points: ArrayLike, normals: ArrayLike) -> Array:
        """Linear [N, 3], on surfaces at [N, 3] points. It leaves out the direct light of the sun and lamps."""
        at = values.array(points, "points", (None, 3))
        light = sample_probes(self, at, values.array(normals, "normals", (len(at), 3)))
        return np.asarray(light[:, :3] * math.pi)

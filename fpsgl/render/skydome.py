"""Picks the draw items that may be a level's own sky dome."""

import numpy as np

from fpsgl.render.items import DrawItems
from fpsgl.scene import Material, Scene
from fpsgl.scene.skydome import Candidate, widest
from fpsgl.scene.values import Array


def candidates(
    scene: Scene, ids: Array, items: DrawItems, wide: Array, materials: dict[int, Material], placements: Array
) -> list[Candidate]:
    """Each item has a [3, 4] placement, as in `instance_data`."""
    firsts = wide[items.ranges[wide, 0] == 0]
    meshes = [items.batches[number].key.mesh for number in items.batch_of[firsts]]
    matrices = np.zeros((len(firsts), 4, 4))
    matrices[:, :3, :3], matrices[:, 3, :3] = placements[firsts, :, :3], placements[firsts, :, 3]
    sizes, found = np.ptp(np.reshape([mesh.bounds for mesh in meshes], (-1, 2, 3)), axis=1), []
    for at in widest(np.einsum("ni,nij->nj", sizes / 2, np.abs(matrices[:, :3, :3]))):
        item = int(firsts[at])
        node = scene.node(ids[items.rows[item]])
        assert node is not None
        own = (items.rows == items.rows[item]) & (items.batch_of == items.batch_of[item])
        own[own] = (placements[own] == placements[item]).all(axis=(1, 2))
        found += Candidate.of(node, meshes[at], materials[items.materials[item]], matrices[at], own)
    return found

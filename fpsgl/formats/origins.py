"""Moves a loaded scene's origins: all under one new root, or each mesh's to where its vertices are."""

from collections import Counter
from typing import Any

import numpy as np

from fpsgl.formats.limits import MAGNITUDE
from fpsgl.scene import Mesh, Node, Scene, transforms
from fpsgl.scene.values import Array

FAR = 8192  # metres from the origin at which float32 is coarser than half a millimetre
TOLERANCE = 1e-3  # metres


def add_root(scene: Scene, **placement: Any) -> None:
    """Scales or turns the whole scene, in a way that its animations and skins need not know of."""
    roots, root = scene.roots, scene.add(**placement)
    for node in roots:
        node.parent = root


def recentre(scene: Scene) -> None:
    """Gives each far mesh an origin that is near its vertices and exact in float32, which is what the GPU has.

    In survey coordinates, millions of metres out, float32 counts in half metres. No vertex moves in the world.
    """
    nodes = scene.nodes
    users = Counter(mesh for node in nodes for mesh, _ in node.parts)
    samples = [node.position for node in nodes] + [mesh.vertices[0].tolist() for mesh in users if len(mesh.vertices)]
    if all(max(x, y, z) < FAR > -min(x, y, z) for x, y, z in samples):
        return
    pivots = {channel.node for clip in scene.animations for channel in clip.channels}
    pivots |= {joint for skin in {node.skin for node in nodes} if skin for joint in skin.joints}
    rigid = (node for node in nodes if node.parts and node.skin is None and node.instances is None)
    unshared = (node for node in rigid if all(users[mesh] == 1 for mesh, _ in node.parts))
    for node, matrix, shift in [(node, node.matrix, _shift(node)) for node in unshared]:
        if shift is None:
            continue
        parts = [(_moved(mesh, -shift), material) for mesh, material in node.parts]
        if not (node.children or node.light or node in pivots):
            node.parts, node.position = parts, transforms.transform(shift, matrix)[0]
        elif not any(mesh.morph_count for mesh, _ in parts):  # whose weights are the node's own
            node.parts = ()
            scene.add(parts=parts, parent=node, position=shift)


def _shift(node: Node) -> Array | None:
    """The better origin, in the node's own space, if it needs one."""
    world, corners = node.world_matrix, np.concatenate([mesh.bounds for mesh, _ in node.parts])
    axes, origin, offsets = world[:3, :3], world[3, :3], corners @ world[:3, :3]
    middle = offsets.mean(axis=0)
    aside = np.abs(middle).max() > max(FAR, np.ptp(offsets, axis=0).max())
    offset = (origin + aside * middle).astype(np.float32) - origin
    if not TOLERANCE < np.abs(offset).max() < np.inf or not np.linalg.det(axes):
        return None
    shift = offset @ np.linalg.inv(axes)
    return shift if np.abs(shift).max() < MAGNITUDE else None


def _moved(mesh: Mesh, shift: Array) -> Mesh:
    kept = "normals", "uvs", "uvs2", "colors", "tangents", "joints", "weights", "morph_positions", "morph_normals"
    return Mesh(mesh.vertices + shift, mesh.indices, **{name: getattr(mesh, name) for name in kept})

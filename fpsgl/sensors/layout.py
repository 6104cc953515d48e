"""A scene's parts, sorted into groups that each have one BVH, and spread into a row for each instance."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from fpsgl.scene import Material, Mesh, Node, Scene, SceneBuffers
from fpsgl.scene.skydome import Candidate, SkyDomes, widest
from fpsgl.scene.values import Array
from fpsgl.sensors.materials import is_translucent
from fpsgl.sensors.meshes import JoinedMesh

BULB, GLOWING_BULB = 0.4, 1.5  # metres across: a smaller part round a lamp does not shadow it, as in the renderer

MeshKey = tuple[tuple[Mesh, ...], Node | None]  # with the node that poses them


class Group(NamedTuple):
    node: Node
    numbers: list[int]  # in the node's parts
    mesh: JoinedMesh
    is_translucent: bool
    is_posed: bool
    is_skinned: bool

    @property
    def instances(self) -> Array | None:
        return None if self.is_skinned else self.node.instances


class Layout:
    """It holds until a node's parts change, a mesh is updated, or a material turns translucent or opaque."""

    def __init__(self, scene: Scene, buffers: SceneBuffers, last: "Layout | None") -> None:
        self.revision, nodes = buffers.layout_revision, scene.nodes
        self.lights = [node for node in nodes if node.light]
        self._translucency = {material: is_translucent(material) for node in nodes for _, material in node.parts}
        self._revisions = {mesh: mesh.revision for node in nodes for mesh, _ in node.parts}
        self._joined: dict[MeshKey, JoinedMesh] = {}
        kept = last._joined if last else {}
        self.groups = [group for node in nodes if node.parts for group in self._groups_of(node, kept)]
        self.materials, self.meshes = list(self._translucency), list(self._joined.values())

        slots = {one: slot for listed in (self.materials, self.meshes) for slot, one in enumerate(listed)}
        self._parts = [(group.node, *group.node.parts[number]) for group in self.groups for number in group.numbers]
        numbers = [number for group in self.groups for number in group.numbers]
        self.parts = np.ones((len(numbers), 3), np.int32)  # as `SensorPart`
        self.parts[:, 0], self.parts[:, 1] = [slots[material] for _, _, material in self._parts], numbers

        counts = np.array([1 if group.instances is None else len(group.instances) for group in self.groups], int)
        sizes, starts = np.array([len(group.numbers) for group in self.groups], int), counts.cumsum() - counts
        described = [(slots[one.mesh], one.node.id, one.node.row, one.is_translucent) for one in self.groups]
        meshes, self.ids, self.rows, self.translucent = np.reshape(described, (-1, 4)).astype(int).repeat(counts, 0).T
        copies = np.arange(counts.sum()) - starts.repeat(counts)
        self.labels = np.column_stack([meshes, (sizes.cumsum() - sizes).repeat(counts), self.ids, copies])
        # The groups that need more than their node's matrix, and their rows.
        self.special = [
            (group, slice(start, start + count))
            for group, start, count in zip(self.groups, starts.tolist(), counts.tolist(), strict=True)
            if group.is_posed or group.instances is not None or group.mesh.origin.any()
        ]

    def _groups_of(self, node: Node, kept: dict[MeshKey, JoinedMesh]) -> list[Group]:
        kinds, groups = defaultdict(list), []
        for number, (mesh, material) in enumerate(node.parts):
            if len(mesh.triangles):
                is_skinned = node.skin is not None and mesh.joints is not None
                kinds[self._translucency[material], is_skinned or mesh.morph_count > 0, is_skinned].append(number)
        for (translucent, is_posed, is_skinned), numbers in kinds.items():
            key = tuple(node.parts[number].mesh for number in numbers), node if is_posed else None
            if key not in self._joined:
                old = kept.get(key)
                self._joined[key] = old if old and not old.is_outdated() else JoinedMesh(key[0], is_posed)
            groups.append(Group(node, numbers, self._joined[key], translucent, is_posed, is_skinned))
        return groups

    def has_updated_meshes(self) -> bool:
        return [mesh.revision for mesh in self._revisions] != list(self._revisions.values())

    def has_new_translucency(self) -> bool:
        return any(is_translucent(material) != was for material, was in self._translucency.items())

    def _boxes(self, buffers: SceneBuffers) -> tuple[Array, Array, Array]:
        """Each part's matrix, and the centre and half size of its box. An instanced one stands for its first copy."""
        matrices = buffers.world[[node.row for node, _, _ in self._parts]]
        for at, (node, _, _) in enumerate(self._parts):
            if node.instances is not None and len(node.instances):
                matrices[at] = node.instances[0] @ matrices[at]
        low, high = np.reshape([mesh.bounds for _, mesh, _ in self._parts], (-1, 2, 3)).transpose(1, 0, 2)
        centres = np.einsum("ni,nij->nj", (low + high) / 2, matrices[:, :3, :3]) + matrices[:, 3, :3]
        return matrices, centres, np.einsum("ni,nij->nj", (high - low) / 2, np.abs(matrices[:, :3, :3]))

    def find_sky_domes(self, buffers: SceneBuffers, domes: SkyDomes) -> None:
        """They cast no shadow."""
        matrices, centres, halves = self._boxes(buffers)
        candidates = []
        for at in widest(halves):
            candidates += Candidate.of(*self._parts[at], matrices[at], np.arange(len(centres)) == at)
        self.parts[:, 2] = ~domes.find(candidates, centres, halves)

    def bulb_radii(self, lamps: Array) -> Array:
        """How far the small parts that hold each of [N, 3] points reach from it."""
        radii = np.zeros(len(lamps))
        if self._parts:
            _, centres, halves = self._boxes(self._parts[0][0].scene.buffers())
            small = 2 * halves.max(axis=1) < [_largest_bulb(material) for _, _, material in self._parts]
            centres, halves = centres[small], halves[small]
            for at, lamp in enumerate(lamps):
                offsets = np.abs(centres - lamp)
                radii[at] = np.linalg.norm((offsets + halves)[(offsets <= halves).all(axis=1)], axis=1).max(initial=0)
        return radii


def _largest_bulb(material: Material) -> float:
    return GLOWING_BULB if material.unlit or any(material.emissive) else BULB

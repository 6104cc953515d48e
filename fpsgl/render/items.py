"""A scene's parts, sorted into batches and spread into one row for each thing to draw."""

from typing import NamedTuple

import numpy as np

from fpsgl.render.batch import Batch, BatchKey
from fpsgl.render.device import Device
from fpsgl.render.grid import GridAnchors
from fpsgl.render.palette import Palette
from fpsgl.scene import Material, Mesh, Node, Scene
from fpsgl.scene.values import Array

Parts = list[tuple[Node, Mesh, Material]]


class Items(NamedTuple):
    """An item is one cluster, or one instance, of one part of a node. Items are ordered by batch.

    They hold ids and rows, never nodes, so that they do not keep their scene alive.
    """

    batches: list[Batch]
    batch_of: Array
    rows: Array  # in the scene's table
    materials: Array  # places in the palette
    ranges: Array  # in the batch's index buffer
    bounds: Array  # in the mesh's space
    grid_offsets: Array
    instanced: list[tuple[int, slice]]  # a node's id and the items of one of its parts

    def trait(self, of_each_batch: list[object]) -> Array:
        return np.asarray(np.array(of_each_batch, bool)[self.batch_of])


class Batcher:
    """Lists a scene's items again whenever its layout changes, keeping the batches that are still wanted."""

    def __init__(self, device: Device, palette: Palette) -> None:
        self._device, self._palette = device, palette
        self._anchors = GridAnchors()
        self._batches: dict[tuple[BatchKey, bool], Batch] = {}

    def items(self, scene: Scene) -> Items:
        parts = [(node, mesh, material) for node in scene.nodes for mesh, material in node.parts if mesh.indices.size]
        self._palette.use(material for _, _, material in parts)
        rows = np.array([node._row for node, _, _ in parts], int)
        scenery, grid_offsets = self._anchors.measure(scene, parts, rows)
        members = self._sort(parts, scenery)
        batches = self._keep(parts, members)

        order = np.array([index for indices in members.values() for index in indices], int)
        batch_of = np.arange(len(batches)).repeat(np.array([len(indices) for indices in members.values()], int))
        pieces = np.array([len(batch.pieces.ranges) for batch in batches], int)
        counts, instanced = pieces[batch_of], []
        for place, index in enumerate(order.tolist()):
            node = parts[index][0]
            if node.instances is not None and not batches[batch_of[place]].key.skinned:
                counts[place] = len(node.instances)
                instanced.append((node.id, place))

        starts, part_of, batch_of = counts.cumsum() - counts, order.repeat(counts), batch_of.repeat(counts)
        within_part = np.arange(len(part_of)) - starts.repeat(counts)
        piece_of = (pieces.cumsum() - pieces)[batch_of] + within_part % pieces[batch_of]
        places = {material: place for place, material in enumerate(self._palette.styles)}
        return Items(
            batches,
            batch_of,
            rows[part_of],
            np.array([places[material] for _, _, material in parts], int)[part_of],
            np.concatenate([np.zeros((0, 2), int), *(batch.pieces.ranges for batch in batches)])[piece_of],
            np.concatenate([np.zeros((0, 2, 3)), *(batch.pieces.bounds for batch in batches)])[piece_of],
            grid_offsets[part_of],
            [(node_id, slice(starts[place], starts[place] + counts[place])) for node_id, place in instanced],
        )

    def _sort(self, parts: Parts, scenery: list[bool]) -> dict[BatchKey, list[int]]:
        members: dict[tuple[Mesh, object, bool, int, bool], list[int]] = {}
        styles, groups = self._palette.styles, self._palette.groups
        for index, (node, mesh, material) in enumerate(parts):
            skinned = mesh.joints is not None and node.skin is not None
            posed = node.id if skinned or mesh.morph_count else 0
            if (grid := styles[material].grid) is None:
                grid = scenery[index] and not posed
            members.setdefault((mesh, groups[material], grid, posed, skinned), []).append(index)
        return {BatchKey(*key): indices for key, indices in members.items()}

    def _keep(self, parts: Parts, members: dict[BatchKey, list[int]]) -> list[Batch]:
        wanted = {}
        for key, indices in members.items():
            node, _, material = parts[indices[0]]
            style = self._palette.styles[material]
            rigid_and_solid = not (key.posed_node or style.blended or style.shader)
            wanted[key, len(indices) == 1 and node.instances is None and rigid_and_solid] = style
        for unwanted in self._batches.keys() - wanted.keys():
            self._batches.pop(unwanted).release()
        for (key, clustered), style in wanted.items():
            if (key, clustered) not in self._batches:
                self._batches[key, clustered] = Batch(self._device, key, style, clustered)
        return [self._batches[key] for key in wanted]

    def release(self) -> None:
        self._keep([], {})

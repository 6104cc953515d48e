"""A scene's parts, sorted into batches and spread into one row for each thing to draw."""

from itertools import count
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from fpsgl.render.alpha import AlphaSplitter
from fpsgl.render.batch import Batch, BatchKey
from fpsgl.render.device import Device
from fpsgl.render.grid import Grid, GridAnchors, is_grey_box, skeletons_of
from fpsgl.render.materials import MaterialTable
from fpsgl.scene import Mesh, Node, Scene, SceneBuffers
from fpsgl.scene.values import Array

# One for each part of each node. `key` numbers its BatchKey, and `copies` is its count of instances.
PART = np.dtype(
    [
        *((name, np.int64) for name in ("id", "row", "key", "material", "copies")),
        ("grid_offset", float, 3),
        ("stretch", float, 3),
        *(("grid", np.int64), ("area", float), ("detail", np.int64), ("named", bool)),  # these tell a grey-box level
    ]
)
NOT_INSTANCED = -1
_revision = attrgetter("revision")


class DrawItems(NamedTuple):
    """An item is one cluster, or one instance, of one part of a node. Items are ordered by batch.

    They hold ids and rows, never nodes, so that they do not keep their scene alive.
    """

    batches: list[Batch]
    batch_of: Array
    rows: Array  # in the scene's buffers
    materials: Array  # slots in the material table
    ranges: Array  # in the batch's index buffer
    bounds: Array  # in the mesh's space
    grid_offsets: Array
    stretches: Array  # from the batch's mesh to the part's own
    instanced: list[tuple[int, slice]]  # a node's id and the items of one of its parts

    def per_item(self, of_each_batch: list[object]) -> Array:
        return np.asarray(np.array(of_each_batch, bool)[self.batch_of])


class Batcher:
    """Lists a scene's items when its layout changes. Only the nodes that changed are looked at again."""

    def __init__(self, device: Device, table: MaterialTable) -> None:
        self._device, self._materials = device, table
        self._splitter = AlphaSplitter(device.textures)
        self._anchors = GridAnchors()
        self._parts = np.zeros(0, PART)
        self._layout = 0
        self._numbers: dict[BatchKey, int] = {}
        self._keys: dict[int, BatchKey] = {}
        self._unused_numbers = count()
        self._batches: dict[tuple[int, bool], Batch] = {}
        self._updated: set[tuple[int, bool]] = set()
        self._empty: set[tuple[Mesh, int]] = set()  # meshes that an update may fill, and their nodes' rows
        self._watched: list[object] = []  # the meshes and textures whose updates matter, and their last revisions
        self._revisions: list[int] = []
        self._skinned_ids: list[int] = []
        self.light_ids: list[int] = []

    def items(self, scene: Scene, buffers: SceneBuffers, regrouped: list[int]) -> DrawItems:
        """`regrouped` are the slots of materials that changed their group."""
        self._update_parts(scene, buffers, regrouped)
        parts = self._parts
        firsts = np.flatnonzero(np.diff(parts["key"], prepend=-1))
        members = np.diff(firsts, append=len(parts))
        batches = self._retain_batches(parts[firsts], members)
        self._watched = [*(one for batch in batches for one in batch.sources), *(mesh for mesh, _ in self._empty)]
        self._revisions = list(map(_revision, self._watched))

        batch_of = np.arange(len(batches)).repeat(members)
        pieces = np.array([len(batch.pieces.ranges) for batch in batches], int)
        is_instanced = parts["copies"] != NOT_INSTANCED
        is_instanced &= ~np.array([batch.key.skinned for batch in batches], bool)[batch_of]
        counts = np.where(is_instanced, parts["copies"], pieces[batch_of])
        starts, spread, batch_of = counts.cumsum() - counts, parts.repeat(counts), batch_of.repeat(counts)
        within_part = np.arange(len(spread)) - starts.repeat(counts)
        piece_of = (pieces.cumsum() - pieces)[batch_of] + within_part % pieces[batch_of]
        return DrawItems(
            batches,
            batch_of,
            spread["row"].copy(),
            spread["material"],
            np.concatenate([np.zeros((0, 2), int), *(batch.pieces.ranges for batch in batches)]).take(piece_of, axis=0),
            np.concatenate([np.zeros((0, 2, 3)), *(batch.pieces.bounds for batch in batches)]).take(piece_of, axis=0),
            spread["grid_offset"],
            spread["stretch"].copy(),
            [(int(parts["id"][at]), slice(starts[at], starts[at] + counts[at])) for at in np.flatnonzero(is_instanced)],
        )

    def has_updates(self) -> bool:
        """Whether a mesh, or a texture with holes, has been updated in place. Its parts will be listed again."""
        if not self._updated and list(map(_revision, self._watched)) == self._revisions:
            return False
        self._updated |= {key for key, batch in self._batches.items() if batch.revisions != batch.current_revisions()}
        return bool(self._updated) or any(mesh.indices.size for mesh, _ in self._empty)

    def is_grey_box(self) -> bool:
        return is_grey_box(self._parts, self._materials.colors)

    def _update_parts(self, scene: Scene, buffers: SceneBuffers, regrouped: list[int]) -> None:
        old = self._parts
        changed = buffers.row_layout_revisions > self._layout
        is_regrouped = np.zeros(len(self._materials.colors), bool)
        is_regrouped[regrouped] = True
        changed[old["row"][is_regrouped[old["material"]]]] = True
        for number, _ in self._updated:
            changed[old["row"][old["key"] == number]] = True
        changed[[row for mesh, row in self._empty if mesh.indices.size]] = True
        ids = buffers.ids[changed].tolist()
        self.light_ids = [node.id for node in _nodes(scene, self.light_ids + ids) if node.light]
        skinned = [node for node in _nodes(scene, self._skinned_ids + ids) if node.skin]
        skeletons = skeletons_of(node.skin for node in skinned)
        if (skinned_ids := [node.id for node in skinned]) != self._skinned_ids:
            changed[[node.row for node in skeletons]] = True
        self._empty = {(mesh, row) for mesh, row in self._empty if not changed[row]}
        new = self._new_parts(buffers, _nodes(scene, buffers.ids[changed].tolist()), skeletons)
        parts = np.concatenate([old.compress(~changed[old["row"]]), new])
        self._parts = parts.take(np.argsort(parts["key"] << 32 | parts["id"], kind="stable"))
        self._layout, self._skinned_ids = buffers.layout_revision, skinned_ids
        unused = np.zeros(len(self._materials.colors), bool)
        unused[old["material"]], unused[parts["material"]] = True, False
        self._materials.drop(np.flatnonzero(unused).tolist())

    def _new_parts(self, buffers: SceneBuffers, nodes: list[Node], skeletons: set[Node]) -> Array:
        table = self._materials
        parts = [(node, mesh, material) for node in nodes for mesh, material in node.parts if mesh.indices.size]
        self._empty |= {(mesh, node.row) for node in nodes for mesh, _ in node.parts if not mesh.indices.size}
        table.add(material for _, _, material in parts)
        rows = []
        for (node, mesh, material), is_large, area, detail, grid_offset in zip(
            parts, *self._anchors.measure(buffers, parts), strict=True
        ):
            gpu, skinned = table.gpu_materials[material], mesh.joints is not None and node.skin is not None
            posed = node.id if skinned or mesh.morph_count else 0
            is_rigid = not posed and node not in skeletons
            copies = NOT_INSTANCED if node.instances is None else len(node.instances)
            # A material's own shader sees the mesh's own vertices.
            drawn, stretch = mesh.scaled_from if mesh.scaled_from and not gpu.shader else (mesh, (1, 1, 1))
            for piece, opaque in self._splitter.split(drawn, gpu):
                grid = Grid.claim(gpu.without_blending() if opaque else gpu, mesh, is_large and is_rigid)
                key = BatchKey(piece, table.groups[material], grid, posed, skinned, opaque, drawn)
                number = self._numbers.setdefault(key, next(self._unused_numbers))
                self._keys.setdefault(number, key)
                finish = grid, area, detail * is_rigid, is_rigid and bool(material.name)
                rows.append((node.id, node.row, number, table.slots[material], copies, grid_offset, stretch, *finish))
        return np.array(rows, PART)

    def _retain_batches(self, firsts: Array, members: Array) -> list[Batch]:
        """The batches for these first parts of each key. All others are freed."""
        wanted = {}
        for (number, material, copies), alone in zip(
            firsts[["key", "material", "copies"]].tolist(), (members == 1).tolist(), strict=True
        ):
            gpu, key = self._materials.material_at(material), self._keys[number]
            rigid_and_opaque = not (key.posed_node or (gpu.blended and not key.opaque) or gpu.shader)
            is_fixed = not (key.source.revision or (gpu.has_holes and gpu.maps[0] and gpu.maps[0].revision))
            wanted[number, alone and copies == NOT_INSTANCED and rigid_and_opaque and is_fixed] = gpu
        outgrown = [key for key in self._updated & wanted.keys() if not self._batches[key].update()]
        self._updated = set()
        for unwanted in self._batches.keys() - wanted.keys() | set(outgrown):
            self._batches.pop(unwanted).release()
        for number in self._keys.keys() - firsts["key"].tolist():
            del self._numbers[self._keys.pop(number)]
        for (number, clustered), gpu in wanted.items():
            if (number, clustered) not in self._batches:
                self._batches[number, clustered] = Batch(self._device, self._keys[number], gpu, clustered)
        return [self._batches[key] for key in wanted]

    def release(self) -> None:
        self._retain_batches(np.zeros(0, PART), np.zeros(0))


def _nodes(scene: Scene, ids: list[int]) -> list[Node]:
    """Those that are still there, in the order added."""
    return [node for node in map(scene.node, sorted(set(ids))) if node]

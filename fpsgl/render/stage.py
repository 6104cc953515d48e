"""A scene as flat arrays of things to draw, kept in step with it from frame to frame."""

from operator import attrgetter

import numpy as np

from fpsgl.render.batch import Batch, BatchKey, world_boxes
from fpsgl.render.device import Device
from fpsgl.render.grid import GridAnchors
from fpsgl.render.style import Style
from fpsgl.scene import Material, Node, Scene
from fpsgl.scene.color import srgb_to_linear
from fpsgl.scene.table import CASTS_SHADOW, OPACITY, SEEN_DIRECTLY, VISIBLE
from fpsgl.scene.values import Array

RESTING_FRAMES = 256  # after which a node that moved counts as still again
UNBOUNDED = 1e15  # the half size of anything that a custom shader may move


class Stage:
    """An item is one cluster of one instance of one part of a node. Items are ordered by batch.

    A stage keeps ids and rows, never nodes, so that it does not keep its scene alive.
    """

    def __init__(self, device: Device) -> None:
        self._device = device
        self._batches: dict[tuple[BatchKey, bool], Batch] = {}
        self._styles: dict[Material, tuple[int, Style]] = {}
        self._material_revisions: list[int] = []
        self._anchors = GridAnchors()
        self._layout = self._revision = -1
        self._frame = 0
        self._settled_at = -1  # the table's revision, up to which nodes count as still
        self._settling = -1
        self._still_casters = np.zeros(0)
        self.revision = object()  # replaced when anything may have moved
        self.still_revision = object()  # replaced when the set of still things that cast shadows changes

    def update(self, scene: Scene) -> None:
        table = scene._table
        table.update()
        if self._frame % RESTING_FRAMES == 0:
            self._settled_at, self._settling = (self._settling if self._frame else table.revision), table.revision
        restyled, recolored = self._read_materials()
        if table.layout != self._layout or restyled:
            self._layout = -1  # stays so if building fails
            self._build(scene)
            self._layout, self._revision, recolored = table.layout, -1, True
        if recolored:
            colors = srgb_to_linear(np.reshape([material.color for material in self._styles], (-1, 3)))
            self.items[:, 12:15] = colors[self._material_of]
        if table.revision != self._revision or self._frame % RESTING_FRAMES == 0:
            self._place(scene)
            self._classify(scene)
            self._revision, self.revision = table.revision, object()
        elif self._custom.any():
            self.revision = object()
        self._frame += 1

    def _read_materials(self) -> tuple[bool, bool]:
        revisions = list(map(attrgetter("revision"), self._styles))
        if revisions == self._material_revisions:
            return False, False
        self._material_revisions = revisions
        changed = [material for material, (revision, _) in self._styles.items() if material.revision != revision]
        restyled = False
        for material in changed:
            style = Style.of(material)
            restyled |= style != self._styles[material][1]
            self._styles[material] = material.revision, style
        return restyled, bool(changed)

    def _build(self, scene: Scene) -> None:
        nodes = scene.nodes
        self.lamp_ids = [node.id for node in nodes if node.light is not None]
        parts = [(node, *part) for node in nodes for part in node.parts if len(part.mesh.indices)]
        known = self._styles
        self._styles = {
            material: known.get(material) or (material.revision, Style.of(material))
            for material in dict.fromkeys(material for _, _, material in parts)
        }
        self._material_revisions = [revision for revision, _ in self._styles.values()]
        large, grid_offsets = self._anchors.measure(scene, [(node, mesh) for node, mesh, _ in parts])
        members: dict[BatchKey, list[int]] = {}
        for index, (node, mesh, material) in enumerate(parts):
            style = self._styles[material][1]
            skinned = node.skin is not None and mesh.joints is not None
            posed = node.id if skinned or mesh.morph_count else 0
            grid = large[index] and not posed if style.grid is None else style.grid
            members.setdefault(BatchKey(mesh, style, grid, posed, skinned), []).append(index)
        self._keep_batches(
            {key: len(indices) == 1 and parts[indices[0]][0].instances is None for key, indices in members.items()}
        )

        order = np.array([index for indices in members.values() for index in indices], int)
        batch_of = np.repeat(np.arange(len(members)), [len(indices) for indices in members.values()])
        owners = [parts[index][0] for index in order]
        piece_counts = np.array([len(batch.pieces.ranges) for batch in self.batches], int)
        counts = piece_counts[batch_of]
        instanced = [
            (place, node.instances)
            for place, node in enumerate(owners)
            if node.instances is not None and not self.batches[batch_of[place]].key.skinned
        ]
        for place, instances in instanced:
            counts[place] = len(instances)
        starts = counts.cumsum() - counts
        self._instanced = [
            (owners[place].id, slice(starts[place], starts[place] + counts[place])) for place, _ in instanced
        ]

        part_of = order.repeat(counts)
        self.batch_of = batch_of.repeat(counts)
        within = np.arange(len(part_of)) - starts.repeat(counts)
        piece_of = (piece_counts.cumsum() - piece_counts)[self.batch_of] + within % piece_counts[self.batch_of]
        self.ranges = np.concatenate([np.zeros((0, 2), int), *(batch.pieces.ranges for batch in self.batches)])[
            piece_of
        ]
        self._bounds = np.concatenate([np.zeros((0, 2, 3)), *(batch.pieces.bounds for batch in self.batches)])[piece_of]
        self._rows = np.array([node._row for node in owners], int).repeat(counts)
        numbers = {material: number for number, material in enumerate(self._styles)}
        self._material_of = np.array([numbers[material] for _, _, material in parts], int)[part_of]
        self._allocate(scene._table.ids[self._rows], grid_offsets[part_of])

    def _keep_batches(self, drawn_once: dict[BatchKey, bool]) -> None:
        wanted = [
            (key, once and not (key.posed_node or key.style.blended or key.style.shader))
            for key, once in drawn_once.items()
        ]
        for key in self._batches.keys() - set(wanted):
            self._batches.pop(key).release()
        for key in wanted:
            if key not in self._batches:
                self._batches[key] = Batch(self._device, *key)
        self.batches = [self._batches[key] for key in wanted]

    def _allocate(self, ids: Array, grid_offsets: Array) -> None:
        count = len(ids)
        self.items = np.zeros((count, 20), "f4")  # as the vertex shader takes them
        self.items[:, 16:19], self.items[:, 19] = grid_offsets, ids
        self.centres, self.halves, self.mirrored = np.zeros((count, 3)), np.zeros((count, 3)), np.zeros(count, bool)
        traits = [
            (
                batch.serial,
                batch.style.blended,
                bool(batch.style.shader),
                batch.key.skinned,
                len(batch.key.mesh.triangles),
            )
            for batch in self.batches
        ]
        serials, *flags = np.array(traits, np.int64).reshape(-1, 5)[self.batch_of].T
        self._names = serials << 32 | ids
        self.blended, self._custom, self._skinned, self.has_faces = (flag.astype(bool) for flag in flags)
        self._posed = [
            (batch, slice(*self.batch_of.searchsorted([number, number + 1])))
            for number, batch in enumerate(self.batches)
            if batch.key.posed_node
        ]

    def _place(self, scene: Scene) -> None:
        table = scene._table
        moved = np.flatnonzero((table.moved_at[self._rows] > self._revision) | self._skinned)
        matrices = table.world.take(self._rows[moved], axis=0)

        def among_moved(items: slice) -> Array:
            return matrices[slice(*moved.searchsorted([items.start, items.stop]))]

        for node_id, items in self._instanced:
            if len(copies := among_moved(items)):
                copies[:] = _node(scene, node_id).instances @ copies[0]
        for batch, items in self._posed:
            if len(copies := among_moved(items)):
                self._bounds[items], matrix = batch.pose(_node(scene, batch.key.posed_node))
                if matrix is not None:
                    copies[:] = matrix
        placed = np.empty((len(moved), 3, 4), "f4")
        placed[..., :3], placed[..., 3] = matrices[:, :3, :3], matrices[:, 3, :3]
        self.items[moved, :12] = placed.reshape(-1, 12)
        self.centres[moved], self.halves[moved] = world_boxes(self._bounds.take(moved, axis=0), matrices)
        self.mirrored[moved] = np.einsum("ni,ni->n", np.cross(placed[:, 0, :3], placed[:, 1, :3]), placed[:, 2, :3]) < 0
        for batch, items in self._posed:
            if batch.key.skinned:  # glTF takes the winding from the node, though not the transform
                self.mirrored[items] = np.linalg.det(table.world[self._rows[items]]) < 0

    def _classify(self, scene: Scene) -> None:
        table = scene._table
        looks = table.world_looks.take(self._rows, axis=0)
        self.items[:, 15] = self.opacity = looks[:, OPACITY]
        self.seen = looks[:, VISIBLE] * looks[:, SEEN_DIRECTLY] * self.opacity > 0
        casts = looks[:, VISIBLE] * looks[:, CASTS_SHADOW] > 0
        moving = (table.moved_at[self._rows] > self._settled_at) | self._skinned | self._custom
        self.still_casters, self.moving_casters = casts & ~moving, casts & moving
        names = self._names[self.still_casters]
        if not np.array_equal(names, self._still_casters):
            self._still_casters, self.still_revision = names, object()
        self.reaches = np.where(self._custom[:, None], UNBOUNDED, self.halves)
        self.bounds = np.zeros((2, 3))
        if len(self.items):
            low, high = (self.centres - self.halves).T.copy(), (self.centres + self.halves).T.copy()
            self.bounds = np.array([low.min(axis=1), high.max(axis=1)])

    def release(self) -> None:
        self._keep_batches({})


def _node(scene: Scene, node_id: int) -> Node:
    node = scene.node(node_id)
    assert node is not None
    return node

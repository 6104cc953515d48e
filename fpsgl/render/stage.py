"""Where each of a scene's items stands, and how it shows, kept in step with the scene from frame to frame."""

import numpy as np

from fpsgl.render.batch import world_boxes
from fpsgl.render.device import Device
from fpsgl.render.items import Batcher
from fpsgl.render.palette import Palette
from fpsgl.render.skydome import SkyDomes, candidates
from fpsgl.render.textures import Textures
from fpsgl.scene import Material, Node, Scene
from fpsgl.scene.table import CASTS_SHADOW, OPACITY, SEEN_DIRECTLY, VISIBLE
from fpsgl.scene.values import Array

RESTING_FRAMES = 256  # a node that rests for one to two such spells counts as still again
WIDE = 5.0  # metres of half width and half depth together, from which a thing may be a sky dome
UNBOUNDED = 1e15  # the half size of anything that a custom shader may move
# Columns of a record, as shaders/mesh.vert.glsl takes them.
MATRIX, COLOR, FADE, GRID_OFFSET, NODE_ID, RECORD_SIZE = slice(12), slice(12, 15), 15, slice(16, 19), 19, 20


class Stage:
    def __init__(self, device: Device, textures: Textures) -> None:
        self._palette = Palette()
        self._batcher = Batcher(device, textures, self._palette)
        self._sky_domes = SkyDomes()
        self._layout = self._table_revision = -1
        self._frame = 0
        self._still_until = self._still_next = -1  # nodes that last moved by this revision of the table are still
        self._still_names, self._still_boxes = np.zeros(0, np.int64), np.zeros((0, 2, 3))
        self.revision = object()  # replaced when any shadow may have changed
        self.still_revision = object()  # replaced when the shadows of still things have
        # The revision before, if it differs only by what is in these boxes: their centres and half sizes.
        self.still_change: tuple[object, Array] = None, self._still_boxes

    def update(self, scene: Scene) -> None:
        table = scene._table
        table.update()
        if new_spell := self._frame % RESTING_FRAMES == 0:
            self._still_until, self._still_next = self._still_next if self._frame else table.revision, table.revision
        changed, regrouped = self._palette.refresh()
        if table.layout != self._layout or regrouped:
            self._layout = self._table_revision = -1  # the layout stays so if listing fails
            self._list(scene, regrouped)
            self._layout = table.layout
        if changed:
            self._repaint(changed)
        if table.revision != self._table_revision or new_spell:
            self._place(scene)
            self._classify(scene)
            self._table_revision, self.revision = table.revision, object()
        elif self.custom.any():
            self.revision = object()
        self._frame += 1

    def _list(self, scene: Scene, regrouped: list[int]) -> None:
        items = self.items = self._batcher.items(scene, regrouped)
        self.lamp_ids, self.is_grey_box = self._batcher.lamp_ids, self._batcher.is_grey_box()
        batches, count, ids = items.batches, len(items.rows), scene._table.ids[items.rows]
        self.records = np.zeros((count, RECORD_SIZE), "f4")
        self.records[:, GRID_OFFSET], self.records[:, NODE_ID] = items.grid_offsets, ids
        self.records[:, COLOR] = self._palette.colors.take(items.materials, axis=0)
        self.centres, self.halves, self.mirrored = np.zeros((count, 3)), np.zeros((count, 3)), np.zeros(count, bool)
        self.blended = items.trait([batch.style.blended for batch in batches])
        self.may_be_opaque = items.trait([batch.style.may_be_opaque for batch in batches])
        self._is_sky = np.zeros(count, bool)
        self.clustered = items.trait([len(batch.pieces.ranges) > 1 for batch in batches])
        self.has_faces = items.trait([len(batch.key.mesh.triangles) for batch in batches])
        self.skinned = items.trait([batch.key.skinned for batch in batches])
        self.custom = items.trait([batch.style.shader is not None for batch in batches])
        serials = np.array([batch.serial for batch in batches], np.int64)
        self._names = serials[items.batch_of] << 32 ^ scene._table.changed_at[items.rows]  # each part's, as it now is
        self._is_stretched = (items.stretches != 1).any()
        self._posed = [
            (batch, slice(*items.batch_of.searchsorted([number, number + 1])))
            for number, batch in enumerate(batches)
            if batch.key.posed_node
        ]

    def _repaint(self, materials: list[Material]) -> None:
        self.records[:, COLOR] = self._palette.colors.take(self.items.materials, axis=0)
        styles = {
            self._palette.groups[one]: self._palette.styles[one] for one in materials if one in self._palette.styles
        }
        for batch in self.items.batches:
            before = batch.style
            batch.restyle(styles.get(batch.key.group, before))
            if before.has_holes and not before.shader and batch.style != before:
                self.still_revision, self.still_change = object(), (None, self._still_boxes)

    def _place(self, scene: Scene) -> None:
        table, items = scene._table, self.items
        moved = np.flatnonzero((table.moved_at[items.rows] > self._table_revision) | self.skinned)
        matrices = table.world.take(items.rows[moved], axis=0)

        def matrices_of(span: slice) -> Array:
            return matrices[slice(*moved.searchsorted([span.start, span.stop]))]

        for node_id, span in items.instanced:
            if len(copies := matrices_of(span)):
                copies[:] = _node(scene, node_id).instances @ copies[0]
        # glTF takes even a skin's winding from its node, so this comes before posing.
        axes = matrices[:, :3, :3]
        if self._is_stretched:
            axes *= items.stretches.take(moved, axis=0)[:, :, None]
        self.mirrored[moved] = np.einsum("ni,ni->n", np.cross(axes[:, 0], axes[:, 1]), axes[:, 2]) < 0
        for batch, span in self._posed:
            if len(copies := matrices_of(span)):
                items.bounds[span], matrix = batch.pose(_node(scene, batch.key.posed_node))
                if matrix is not None:
                    copies[:] = matrix
        packed = np.empty((len(moved), 3, 4), "f4")
        packed[..., :3], packed[..., 3] = axes, matrices[:, 3, :3]
        self.records[moved, MATRIX] = packed.reshape(-1, 12)
        self.centres[moved], self.halves[moved] = world_boxes(items.bounds.take(moved, axis=0), matrices)
        wide = (self.halves[:, 0] + self.halves[:, 2] >= WIDE) | self.clustered
        if (wide | self._is_sky)[moved].any():
            placements = self.records[:, MATRIX].reshape(-1, 3, 4)
            parts = candidates(scene, items, np.flatnonzero(wide), self._palette.materials, placements)
            self._is_sky = self._sky_domes.find(parts, items, placements, self.centres, self.halves)

    def _classify(self, scene: Scene) -> None:
        table, rows = scene._table, self.items.rows
        looks = table.world_looks.take(rows, axis=0)
        self.records[:, FADE] = self.opacity = looks[:, OPACITY]
        self.seen = looks[:, VISIBLE] * looks[:, SEEN_DIRECTLY] * self.opacity > 0
        casts = (looks[:, VISIBLE] * looks[:, CASTS_SHADOW] > 0) & ~self._is_sky
        moving = (table.moved_at[rows] > self._still_until) | self.skinned | self.custom
        self.still_casters, self.moving_casters = casts & ~moving, casts & moving
        names = self._names[self.still_casters]
        if not np.array_equal(names, self._still_names):
            self._change_still(names)
        self.reaches = np.where(self.custom[:, None], UNBOUNDED, self.halves) if self.custom.any() else self.halves
        self.bounds = np.zeros((2, 3))  # of all but the sky
        if not self._is_sky.all():
            self.bounds = self.bounds_of(~self._is_sky if self._is_sky.any() else slice(None))

    def _change_still(self, names: Array) -> None:
        boxes = np.stack([self.centres, self.halves], axis=1).compress(self.still_casters, axis=0)
        gone, new = _missing(self._still_names, names), _missing(names, self._still_names)
        self.still_change = self.still_revision, np.concatenate([self._still_boxes[gone], boxes[new]])
        self._still_names, self._still_boxes, self.still_revision = names, boxes, object()

    def bounds_of(self, chosen: Array | slice) -> Array:
        centres, halves = self.centres[chosen], self.halves[chosen]
        return np.array([(centres - halves).T.copy().min(axis=1), (centres + halves).T.copy().max(axis=1)])

    def release(self) -> None:
        self._batcher.release()


def _missing(names: Array, known: Array) -> Array:
    """As `~np.isin`, whose first call spends 6 ms on an import."""
    known = np.sort(known)
    return np.asarray(known.searchsorted(names, "left") == known.searchsorted(names, "right"))


def _node(scene: Scene, node_id: int) -> Node:
    node = scene.node(node_id)
    assert node is not None
    return node

"""A scene prepared for drawing: arrays with a row for each draw item, which every view shares."""

import heapq
import math
import operator
import weakref

import numpy as np

from fpsgl._core import ItemTable
from fpsgl.render.device import Device
from fpsgl.render.items import Batcher
from fpsgl.render.materials import MaterialTable
from fpsgl.render.probes import ProbeTextures
from fpsgl.render.skydome import candidates
from fpsgl.scene import Material, Node, Scene, SceneBuffers, Skin
from fpsgl.scene.color import srgb_to_linear
from fpsgl.scene.sky_light import SkyLight
from fpsgl.scene.skydome import CANDIDATES, WIDE, SkyDomes, may_be_sky
from fpsgl.scene.values import Array, Numbers

RESTING_FRAMES = 256  # a node that rests for one to two such periods counts as static again
# Columns of `instance_data`, as shaders/mesh.vert.glsl takes them.
MATRIX, COLOR, GRID_OFFSET, NODE_ID = slice(12), slice(12, 15), slice(16, 19), 19


class RenderScene:
    """It reads a scene through `Scene.buffers()` and public attributes alone, and does not keep it alive."""

    def __init__(self, device: Device) -> None:
        self._materials = MaterialTable()
        self._batcher = Batcher(device, self._materials)
        self._sky_domes = SkyDomes()
        self._layout = self._scene_revision = -1
        self._frame = self._updated_at = 0
        self.sky, self.probe_textures = SkyLight(), ProbeTextures(device.ctx)
        self._static_until = self._static_next = -1  # nodes that last moved by this revision of the scene are static
        self._static_keys, self._static_boxes = np.zeros(0, np.int64), np.zeros((0, 2, 3))
        self.revision = object()  # replaced when any shadow may have changed
        self.static_revision = object()  # replaced when the shadows of static things have
        # The revision before, if it differs only by what is in these boxes: their centres and half sizes.
        self.static_change: tuple[object, Array] = None, self._static_boxes

    @property
    def has_static_casters(self) -> bool:
        return len(self._static_keys) > 0

    def update(self, scene: Scene) -> None:
        buffers = scene.buffers()
        if new_period := self._frame % RESTING_FRAMES == 0:
            self._static_until = self._static_next if self._frame else buffers.revision
            self._static_next = buffers.revision
        changed, regrouped = self._materials.refresh()
        if has_updates := self._batcher.has_updates():
            self._updated_at = self._frame
        if buffers.layout_revision != self._layout or regrouped or has_updates:
            self._layout = self._scene_revision = -1  # the layout stays so if listing fails
            self._rebuild_items(scene, buffers, regrouped)
            self._layout = buffers.layout_revision
        if changed:
            self._update_materials(changed)
        if buffers.revision != self._scene_revision or new_period:
            self._update_transforms(scene, buffers)
            self._update_tints(scene, buffers)
            self._update_visibility(buffers)
            self._scene_revision, self.revision = buffers.revision, object()
        elif self._has_custom:
            self.revision, self.table.items["changed_at"][self.custom] = object(), -self._frame
        self._gather_lights(scene, buffers)
        self._frame += 1

    def _gather_lights(self, scene: Scene, buffers: SceneBuffers) -> None:
        """The first directional light takes the sun's place."""
        nodes = [_node(scene, node_id) for node_id in self._batcher.light_ids]
        shining = [node for node in nodes if buffers.visible[node.row]]
        self.lights = [(node.light, buffers.world[node.row], node.id) for node in shining if node.light]
        self.lights += [(light, matrix, 0) for light, matrix in scene.effects.lights()]
        self.effects = weakref.ref(scene.effects)
        self.environment = environment = scene.environment
        self.probes = scene.probes
        self.to_sun: Numbers = environment.sun_direction
        self.sun_color, self.sun_intensity = environment.sun_color, environment.sun_intensity
        for index, (light, matrix, _) in enumerate(self.lights):
            if light.kind == "directional" and any(back := matrix[2, :3].tolist()):
                self.to_sun = tuple(part / math.hypot(*back) for part in back)
                self.sun_color, self.sun_intensity = light.color, light.intensity
                del self.lights[index]
                break
        self.sky.update(environment, (self.to_sun, self.sun_color, self.sun_intensity))

    def _rebuild_items(self, scene: Scene, buffers: SceneBuffers, regrouped: list[int]) -> None:
        items = self.items = self._batcher.items(scene, buffers, regrouped)
        self.is_grey_box = self._batcher.is_grey_box()
        batches, self.table = items.batches, ItemTable(len(items.rows))
        rows: Array = self.table.items
        rows["batch"], rows["row"], rows["range"] = items.batch_of, items.rows, items.ranges
        rows["bounds"], rows["stretch"] = items.bounds, items.stretches
        sizes = np.reshape([batch.key.mesh.bounds for batch in batches], (-1, 2, 3))
        rows["part_size"] = (sizes[:, 1] - sizes[:, 0])[items.batch_of]
        # A key for each part as it now is, by which changes to the static casters are found.
        serials = np.array([batch.serial for batch in batches], np.int64)
        rows["key"] = self._keys = serials[items.batch_of] << 32 ^ buffers.row_layout_revisions[items.rows]
        rows["blended"] = self.blended = items.per_item([batch.material.blended for batch in batches])
        rows["clustered"] = items.per_item([len(batch.pieces.ranges) > 1 for batch in batches])
        rows["skinned"] = self.skinned = items.per_item([batch.key.skinned for batch in batches])
        rows["custom"] = self.custom = items.per_item([batch.material.shader is not None for batch in batches])
        rows["self_lit"] = items.per_item([batch.material.self_lit for batch in batches])
        rows["deforms"] = self.skinned | self.custom
        self.may_be_opaque = items.per_item([batch.material.may_be_opaque for batch in batches])
        self.has_faces = items.per_item([len(batch.key.mesh.triangles) for batch in batches])
        self.is_plain = self.has_faces & items.per_item([batch.material.is_plain for batch in batches])
        self.is_matte = items.per_item([batch.material.matte for batch in batches])
        self.refracts = items.per_item(["REFRACTS" in batch.material.defines for batch in batches])
        self.blurs = items.per_item([batch.material.blurs for batch in batches])
        self._updated = np.flatnonzero(items.per_item([any(batch.revisions) for batch in batches]) & ~rows["deforms"])
        self._has_custom, self._skies = bool(self.custom.any()), np.zeros(0, int)
        self._tints, self._tinted_by = np.ones((len(rows), 3), "f4"), list[object]()  # linear
        # These are views, which the table keeps up to date.
        self.centres, self.halves = rows["centre"], rows["half"]
        self.visible, self.opacity, self.instance_data = rows["visible"], rows["opacity"], rows["instance"]
        self.static_casters, self.dynamic_casters = rows["casts_static"], rows["casts_dynamic"]
        self.instance_data[:, GRID_OFFSET], self.instance_data[:, NODE_ID] = items.grid_offsets, buffers.ids[items.rows]
        self._posed = [
            (batch, items.batch_of.searchsorted([number, number + 1]).tolist())
            for number, batch in enumerate(batches)
            if batch.key.posed_node
        ]

    def _update_materials(self, materials: list[Material]) -> None:
        table = self._materials
        self.instance_data[:, COLOR] = table.colors.take(self.items.materials, axis=0) * self._tints
        updated = {table.groups[one]: table.gpu_materials[one] for one in materials if one in table.groups}
        for batch in self.items.batches:
            if batch.key.group not in updated:
                continue
            before = batch.material
            batch.set_material(updated[batch.key.group])
            if before.has_holes and not before.shader and batch.material != before:
                self.static_revision, self.static_change = object(), (None, self._static_boxes)

    def _update_transforms(self, scene: Scene, buffers: SceneBuffers) -> None:
        items, revisions, since = self.items, buffers.row_revisions, self._scene_revision
        joints: dict[Skin | None, Array] = {}  # the parts of a character share them
        for batch, (first, end) in self._posed:
            node = _node(scene, batch.key.posed_node)
            if batch.key.skinned and node.skin and node.skin not in joints:
                joints[node.skin] = node.skin.matrices()
            if batch.key.skinned or revisions[node.row] > since:
                self.table.reshape(first, end, *batch.pose(node.morph_weights, joints.get(node.skin)))
        self.table.place(buffers.world, revisions, since)
        for node_id, span in items.instanced:
            if revisions[(node := _node(scene, node_id)).row] > since and node.instances is not None:
                self.table.place_instances(span.start, node.instances, buffers.world[node.row])
        self._find_sky(scene, buffers)

    def _find_sky(self, scene: Scene, buffers: SceneBuffers) -> None:
        """Only when a sky has moved, or something that could be one."""
        items, materials = self.items, self._materials.materials
        rows: Array = self.table.items
        if (len(self._skies) and rows["moved"][self._skies].any()) or any(
            may_be_sky(_node(scene, buffers.ids[items.rows[item]]), materials[items.materials[item]], diagonal)
            for diagonal, item in heapq.nlargest(CANDIDATES, self.table.wide_and_moved(WIDE))
        ):
            wide = np.flatnonzero((self.halves[:, 0] + self.halves[:, 2] >= WIDE) | rows["clustered"])
            placements = self.instance_data[:, MATRIX].reshape(-1, 3, 4)
            parts = candidates(scene, buffers.ids, items, wide, materials, placements)
            rows["is_sky"] = self._sky_domes.find(parts, self.centres, self.halves)
            self._skies = np.flatnonzero(rows["is_sky"])

    def _update_tints(self, scene: Scene, buffers: SceneBuffers) -> None:
        items, tints, before = self.items, self._tints, self._tinted_by
        colors = [_node(scene, node_id).instance_colors for node_id, _ in items.instanced]  # read-only arrays
        self._tinted_by = [buffers.tint.tobytes(), *colors]
        if before[:1] == self._tinted_by[:1] and all(map(operator.is_, before[1:], colors)):
            return
        opacities: Array = self.table.items["tint_opacity"]
        tints[:], opacities[:] = srgb_to_linear(buffers.tint)[items.rows] if (buffers.tint != 1).any() else 1, 1
        for (_, span), own in zip(items.instanced, colors, strict=True):
            if own is not None:
                tints[span] *= srgb_to_linear(own[:, :3])
                opacities[span] = own[:, 3].clip(0, 1) if own.shape[1] == 4 else 1
        self.instance_data[:, COLOR] = self._materials.colors.take(items.materials, axis=0) * tints

    def _update_visibility(self, buffers: SceneBuffers) -> None:
        if len(self._updated):
            self.table.items["deforms"][self._updated] = self._frame < self._updated_at + RESTING_FRAMES
        has_changed, self.bounds = self.table.show(buffers, self._static_until, self._frame)  # of all but the sky
        if has_changed or self._scene_revision < 0:
            self._change_static(self._keys[self.static_casters])

    def _change_static(self, keys: Array) -> None:
        if np.array_equal(keys, self._static_keys):
            return
        boxes = np.stack([self.centres, self.halves], axis=1).compress(self.static_casters, axis=0)
        gone, new = _missing(self._static_keys, keys), _missing(keys, self._static_keys)
        self.static_change = self.static_revision, np.concatenate([self._static_boxes[gone], boxes[new]])
        self._static_keys, self._static_boxes, self.static_revision = keys, boxes, object()

    def release(self) -> None:
        self._batcher.release()
        self.probe_textures.release()


def _missing(keys: Array, known: Array) -> Array:
    """As `~np.isin`, whose first call spends 6 ms on an import."""
    known = np.sort(known)
    return np.asarray(known.searchsorted(keys, "left") == known.searchsorted(keys, "right"))


def _node(scene: Scene, node_id: int) -> Node:
    node = scene.node(node_id)
    assert node is not None
    return node

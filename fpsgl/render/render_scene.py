"""A scene prepared for drawing: arrays with a row for each draw item, which every view shares."""

import math
import weakref

import numpy as np

from fpsgl.render.batch import world_boxes
from fpsgl.render.device import Device
from fpsgl.render.items import Batcher
from fpsgl.render.materials import MaterialTable
from fpsgl.render.probes import ProbeTextures
from fpsgl.render.skydome import candidates
from fpsgl.scene import Material, Node, Scene, SceneBuffers
from fpsgl.scene.color import srgb_to_linear
from fpsgl.scene.sky_light import SkyLight
from fpsgl.scene.skydome import WIDE, Candidate, SkyDomes
from fpsgl.scene.transforms import normalized
from fpsgl.scene.values import Array

RESTING_FRAMES = 256  # a node that rests for one to two such periods counts as static again
UNBOUNDED = 1e15  # the half size of anything that a custom shader may move
# Columns of `instance_data`, as shaders/mesh.vert.glsl takes them.
MATRIX, COLOR, FADE, GRID_OFFSET, NODE_ID, INSTANCE_SIZE = slice(12), slice(12, 15), 15, slice(16, 19), 19, 20


class RenderScene:
    """It reads a scene through `Scene.buffers()` and public attributes alone, and does not keep it alive."""

    def __init__(self, device: Device) -> None:
        self._materials = MaterialTable()
        self._batcher = Batcher(device, self._materials)
        self._sky_domes = SkyDomes()
        self._layout = self._scene_revision = -1
        self._frame = self._updated_at = 0
        self._was_tinted = False
        self.sky, self.probe_textures = SkyLight(), ProbeTextures(device.ctx)
        self._static_until = self._static_next = -1  # nodes that last moved by this revision of the scene are static
        self._static_keys, self._static_boxes = np.zeros(0, np.int64), np.zeros((0, 2, 3))
        self.revision = object()  # replaced when any shadow may have changed
        self.static_revision = object()  # replaced when the shadows of static things have
        # The revision before, if it differs only by what is in these boxes: their centres and half sizes.
        self.static_change: tuple[object, Array] = None, self._static_boxes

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
        elif self.custom.any():
            self.revision, self.changed_at[self.custom] = object(), -self._frame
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
        self.to_sun = np.array(environment.sun_direction)
        self.sun_color, self.sun_intensity = environment.sun_color, environment.sun_intensity
        for index, (light, matrix, _) in enumerate(self.lights):
            if light.kind == "directional" and matrix[2, :3].any():
                self.to_sun = normalized(matrix[2, :3])
                self.sun_color, self.sun_intensity = light.color, light.intensity
                del self.lights[index]
                break
        self.sky.update(environment, (tuple(self.to_sun), self.sun_color, self.sun_intensity))

    def _rebuild_items(self, scene: Scene, buffers: SceneBuffers, regrouped: list[int]) -> None:
        items = self.items = self._batcher.items(scene, buffers, regrouped)
        self.is_grey_box = self._batcher.is_grey_box()
        batches, count, ids = items.batches, len(items.rows), buffers.ids[items.rows]
        self.instance_data = np.zeros((count, INSTANCE_SIZE), "f4")
        self.instance_data[:, GRID_OFFSET], self.instance_data[:, NODE_ID] = items.grid_offsets, ids
        self._tints = np.ones((count, 4), "f4")  # linear, with each instance's opacity
        self.centres, self.halves, self.mirrored = np.zeros((count, 3)), np.zeros((count, 3)), np.zeros(count, bool)
        self.blended = items.per_item([batch.material.blended for batch in batches])
        self.may_be_opaque = items.per_item([batch.material.may_be_opaque for batch in batches])
        self._is_sky = np.zeros(count, bool)
        self.clustered = items.per_item([len(batch.pieces.ranges) > 1 for batch in batches])
        self._part_diagonals = np.array([math.dist(*batch.key.mesh.bounds) for batch in batches])[items.batch_of]
        self.has_faces = items.per_item([len(batch.key.mesh.triangles) for batch in batches])
        self.skinned = items.per_item([batch.key.skinned for batch in batches])
        self.custom = items.per_item([batch.material.shader is not None for batch in batches])
        self.self_lit = items.per_item([batch.material.self_lit for batch in batches])
        self.refracts = items.per_item(["REFRACTS" in batch.material.defines for batch in batches])
        self.blurs = items.per_item([batch.material.blurs for batch in batches])
        self._is_updated = items.per_item([any(batch.revisions) for batch in batches])
        # A key for each part as it now is, by which changes to the static casters are found.
        serials = np.array([batch.serial for batch in batches], np.int64)
        self.keys = serials[items.batch_of] << 32 ^ buffers.row_layout_revisions[items.rows]
        self._is_stretched = (items.stretches != 1).any()
        self._posed = [
            (batch, slice(*items.batch_of.searchsorted([number, number + 1])))
            for number, batch in enumerate(batches)
            if batch.key.posed_node
        ]

    def _update_materials(self, materials: list[Material]) -> None:
        table = self._materials
        self.instance_data[:, COLOR] = table.colors.take(self.items.materials, axis=0) * self._tints[:, :3]
        updated = {table.groups[one]: table.gpu_materials[one] for one in materials if one in table.groups}
        for batch in self.items.batches:
            before = batch.material
            batch.set_material(updated.get(batch.key.group, before))
            if before.has_holes and not before.shader and batch.material != before:
                self.static_revision, self.static_change = object(), (None, self._static_boxes)

    def _update_transforms(self, scene: Scene, buffers: SceneBuffers) -> None:
        items = self.items
        moved = np.flatnonzero((buffers.row_revisions[items.rows] > self._scene_revision) | self.skinned)
        matrices = buffers.world.take(items.rows[moved], axis=0)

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
        self.instance_data[moved, MATRIX] = packed.reshape(-1, 12)
        self.centres[moved], self.halves[moved] = world_boxes(items.bounds.take(moved, axis=0), matrices)
        self._find_sky(scene, buffers, moved, np.sqrt(np.einsum("nij,nij->ni", axes, axes).max(axis=1, initial=0)))

    def _find_sky(self, scene: Scene, buffers: SceneBuffers, moved: Array, scales: Array) -> None:
        """Only when a sky has moved, or something that could be one."""

        def among(chosen: Array) -> list[Candidate]:
            placements = self.instance_data[:, MATRIX].reshape(-1, 3, 4)
            return candidates(scene, buffers.ids, self.items, chosen, self._materials.materials, placements)

        large = moved[self._part_diagonals[moved] * scales >= WIDE]
        if self._is_sky[moved].any() or (len(large) and any(part.may_be_sky for part in among(large))):
            wide = (self.halves[:, 0] + self.halves[:, 2] >= WIDE) | self.clustered
            self._is_sky = self._sky_domes.find(among(np.flatnonzero(wide)), self.centres, self.halves)

    def _update_tints(self, scene: Scene, buffers: SceneBuffers) -> None:
        items, tints = self.items, self._tints
        is_tinted = bool((buffers.tint != 1).any())
        instanced = [(span, _node(scene, node_id).instance_colors) for node_id, span in items.instanced]
        colored = [(span, colors) for span, colors in instanced if colors is not None]
        if is_tinted or colored or self._was_tinted or self._scene_revision < 0:
            tints[:, :3], tints[:, 3] = srgb_to_linear(buffers.tint)[items.rows] if is_tinted else 1, 1
            for span, colors in colored:
                tints[span, :3] *= srgb_to_linear(colors[:, :3])
                tints[span, 3] = colors[:, 3].clip(0, 1) if colors.shape[1] == 4 else 1
            self.instance_data[:, COLOR] = self._materials.colors.take(items.materials, axis=0) * tints[:, :3]
        self._was_tinted = is_tinted or bool(colored)

    def _update_visibility(self, buffers: SceneBuffers) -> None:
        rows = self.items.rows
        self.instance_data[:, FADE] = self.opacity = buffers.opacity[rows] * self._tints[:, 3]
        self.visible = (buffers.visible * buffers.camera_visible > 0)[rows] & (self.opacity > 0)
        casts = (buffers.visible * buffers.casts_shadow > 0)[rows] & ~self._is_sky
        deforms = self.skinned | self.custom | (self._is_updated & (self._frame < self._updated_at + RESTING_FRAMES))
        dynamic = (buffers.row_revisions[rows] > self._static_until) | deforms
        self.changed_at = np.where(deforms, -self._frame, buffers.row_revisions[rows])  # differs when its shadow may
        self.static_casters, self.dynamic_casters = casts & ~dynamic, casts & dynamic
        keys = self.keys[self.static_casters]
        if not np.array_equal(keys, self._static_keys):
            self._change_static(keys)
        self.reaches = np.where(self.custom[:, None], UNBOUNDED, self.halves) if self.custom.any() else self.halves
        self.bounds = np.zeros((2, 3))  # of all but the sky
        if not self._is_sky.all():
            self.bounds = self.bounds_of(~self._is_sky if self._is_sky.any() else slice(None))

    def _change_static(self, keys: Array) -> None:
        boxes = np.stack([self.centres, self.halves], axis=1).compress(self.static_casters, axis=0)
        gone, new = _missing(self._static_keys, keys), _missing(keys, self._static_keys)
        self.static_change = self.static_revision, np.concatenate([self._static_boxes[gone], boxes[new]])
        self._static_keys, self._static_boxes, self.static_revision = keys, boxes, object()

    def bounds_of(self, chosen: Array | slice) -> Array:
        centres, halves = self.centres[chosen], self.halves[chosen]
        return np.array([(centres - halves).T.copy().min(axis=1), (centres + halves).T.copy().max(axis=1)])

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

"""Keeps the core's copy of a scene up to date, redoing only what has changed."""

import numpy as np

from fpsgl._core import SensorScene
from fpsgl.scene import Node, Scene, SceneBuffers
from fpsgl.scene.color import srgb_to_linear
from fpsgl.scene.skydome import SkyDomes
from fpsgl.scene.values import Array
from fpsgl.sensors.layout import Layout
from fpsgl.sensors.lights import SensorLighting
from fpsgl.sensors.materials import MaterialRecords

IS_SEEN, CASTS_SHADOW, IS_TRANSLUCENT, IS_INSIDE_OUT = 1, 2, 4, 8  # as in core/sensors/scene.pxd
ORIGIN_STEP = 1024.0  # metres; the core counts from such a multiple, near most of the scene


class SceneMirror:
    def __init__(self) -> None:
        self._core = SensorScene()
        self._materials, self._lighting, self._domes = MaterialRecords(), SensorLighting(), SkyDomes()
        self._layout: Layout | None = None
        self._has_color = self._is_set = False
        self._placed: object = None

    def update(self, scene: Scene, hidden: set[int], bodies: set[int], lamps: int | None) -> SensorScene:
        """`hidden` and `bodies` are nodes' ids. `lamps` is None if colour is not wanted."""
        self._core.finish_threads()
        buffers, layout, restyled = scene.buffers(), self._layout, self._materials.is_outdated()
        if lamps is not None and not self._has_color:
            self._has_color, self._is_set = True, False
        if (
            layout is None
            or layout.revision != buffers.layout_revision
            or layout.has_updated_meshes()
            or (restyled and layout.has_new_translucency())
        ):
            self._is_set = False
            layout = self._layout = Layout(scene, buffers, layout)
        if restyled or not self._is_set:
            self._is_set, self._placed = False, None  # they stay so if this is cut short
            self._materials.update(layout.materials, self._has_color)
            if self._has_color:
                layout.find_sky_domes(buffers, self._domes)
            meshes = [mesh.core for mesh in layout.meshes]
            self._core.set_layout(meshes, self._materials.images, self._materials.records, layout.parts)
            self._is_set = True
        if (placed := (buffers.revision, hidden, bodies)) != self._placed:
            self._placed = None
            self._place(layout, buffers, hidden, bodies)
            self._placed = placed
        if lamps is not None:
            shining = [node for node in layout.lights if buffers.visible[node.row] and not _owner(node, hidden)]
            self._lighting.update(self._core, scene, shining, lamps, layout.bulb_radii)
        return self._core

    def _place(self, layout: Layout, buffers: SceneBuffers, hidden: set[int], bodies: set[int]) -> None:
        rows = layout.rows
        matrices, tints = buffers.world.take(rows, axis=0), np.ones((len(rows), 4), np.float32)
        tints[:, 3], there = buffers.opacity[rows], buffers.visible[rows] > 0
        if (buffers.tint != 1).any():
            tints[:, :3] = srgb_to_linear(buffers.tint[rows])
        if hidden:
            there &= _owners(layout, buffers, hidden) == 0
        flags = np.zeros(len(rows), np.int32)
        for group, span in layout.special:
            node = group.node
            if not there[span].any():
                continue
            if group.instances is not None:
                matrices[span] = group.instances @ buffers.world[node.row]
                if (colors := node.instance_colors) is not None:
                    tints[span, :3] *= srgb_to_linear(colors[:, :3])
                    tints[span, 3] *= colors[:, 3].clip(0, 1) if colors.shape[1] == 4 else 1
            if not group.is_posed:
                matrices[span, 3, :3] += group.mesh.origin @ matrices[span, :3, :3]
            elif (origin := group.mesh.pose(node, group.is_skinned)) is not None:
                # glTF takes even a skin's winding from its node.
                flags[span] = IS_INSIDE_OUT * (np.linalg.det(buffers.world[node.row]) < 0)
                matrices[span], matrices[span, 3, :3] = np.eye(4), origin
        flags |= IS_SEEN * (there & (buffers.camera_visible[rows] * tints[:, 3] > 0))
        flags |= CASTS_SHADOW * (there & (buffers.casts_shadow[rows] > 0))
        flags |= IS_TRANSLUCENT * (layout.translucent | (tints[:, 3] < 1))
        labels = np.column_stack([layout.labels, _owners(layout, buffers, bodies), flags]).astype(np.int32)
        middle = np.sort(matrices[:, 3, :3], axis=0)[len(rows) // 2] if len(rows) else np.zeros(3)
        self._core.place((middle / ORIGIN_STEP).round() * ORIGIN_STEP, matrices, tints, labels)


def _owner(node: Node | None, ids: set[int]) -> int:
    """The id of the nearest of these that is the node or above it, or 0."""
    while node is not None and node.id not in ids:
        node = node.parent
    return 0 if node is None else node.id


def _owners(layout: Layout, buffers: SceneBuffers, ids: set[int]) -> Array:
    by_row = np.zeros(len(buffers.ids), np.int32)
    for group in layout.groups if ids else ():
        by_row[group.node.row] = _owner(group.node, ids)
    return by_row[layout.rows]

"""One mesh in one style: the unit of a draw call."""

from itertools import count
from typing import NamedTuple

import numpy as np

from fpsgl.render.device import TABLE_WIDTH, Device, Unit, VertexArrays, fill_table, refill
from fpsgl.render.grid import Grid
from fpsgl.render.meshes import GpuMesh
from fpsgl.render.programs import Program, Recipe
from fpsgl.render.resources import Owner
from fpsgl.render.style import Style
from fpsgl.scene import Mesh, Node
from fpsgl.scene.values import Array

ITEM_LAYOUT = "4f 4f 4f 4f 4f/i", "item_x", "item_y", "item_z", "item_color", "item_tag"
MANY_COPIES = 256  # fewer are drawn sooner than their mesh is examined
_serials = count(1)


class BatchKey(NamedTuple):
    mesh: Mesh
    group: object  # of materials, from the palette
    grid: Grid
    posed_node: int  # the id of the node whose skin or morph weights bend it, or 0
    skinned: bool
    opaque: bool  # though its material is blended


class Pass(NamedTuple):
    """Which of the mesh shader's jobs to do."""

    defines: tuple[str, ...]
    shades: bool = False
    matte_highlights: bool = True
    grid: Grid = Grid.ALWAYS  # the least claim that gets it
    blends: bool = False


class Batch(Owner):
    def __init__(self, device: Device, key: BatchKey, style: Style, clustered: bool) -> None:
        super().__init__()
        self._device, self.key, self.serial = device, key, next(_serials)
        self.restyle(style)
        self.mesh: GpuMesh = device.meshes.get(key.mesh, lambda: GpuMesh(device, key.mesh))
        self.pieces = self.mesh.pieces(key.mesh, clustered)
        self._items = self.own(device.ctx.buffer(reserve=80, dynamic=True))
        self._loaded = b""
        self._indices = self.pieces.indices
        if self.style.blended:
            self._indices = self.own(device.ctx.buffer(key.mesh.indices, dynamic=True))
        self.arrays = self.own(
            VertexArrays(device.ctx, [*self.mesh.content, (self._items, *ITEM_LAYOUT)], self._indices)
        )
        self._recipes: dict[Pass, Recipe] = {}
        self._pose = None
        self._morph_count = 0
        self._morph_weights, self._joints = np.zeros(0), np.zeros((0, 4, 3))
        if key.posed_node:
            joints = int(self.mesh.joint_bounds[0][-1]) + 1 if key.skinned else 0
            self._pose = self.own(device.table(key.mesh.morph_count + 3 * joints))

    def restyle(self, style: Style) -> None:
        self.style = style.without_blending() if self.key.opaque else style

    @property
    def is_plain(self) -> bool:
        """Whether it covers just what its mesh's triangles do."""
        return not (self.key.posed_node or self.style.has_holes)

    def casts_by_front(self, copies: int) -> bool:
        """Most things cast shadows with both sides, because a level's walls and roofs often have only one."""
        return copies >= MANY_COPIES and self.is_plain and self.mesh.is_convex

    def load(self, items: Array) -> None:
        """Sets the copies to draw."""
        if (data := items.tobytes()) != self._loaded:
            refill(self._items, items)
            self._loaded = data

    def load_sorted(self, triangles: Array) -> int:
        """Puts these triangles of a blended mesh after its own indices, and returns where they begin."""
        indices = self.key.mesh.indices
        refill(self._indices, np.concatenate([indices, indices.take(triangles, axis=0)]))
        return indices.size

    def vertices(self) -> Array:
        """As they were last posed."""
        mesh, vertices = self.key.mesh, self.key.mesh.vertices
        if mesh.morph_positions is not None and len(targets := np.flatnonzero(self._morph_weights)):
            vertices = vertices + np.tensordot(self._morph_weights[targets], mesh.morph_positions[targets], 1)
        if len(self._joints):
            joints, weights = mesh.influences
            matrices = np.einsum("nk,nkij->nij", weights, self._joints.take(joints, axis=0))
            vertices = np.einsum("ni,nij->nj", vertices, matrices[:, :3]) + matrices[:, 3]
        return vertices

    def program(self, job: Pass) -> Program:
        if job not in self._recipes:
            self._recipes[job] = Recipe("mesh", "mesh", self._defines(job), self.style.shader)
        program = self._device.programs.get(self._recipes[job])
        if self._pose is not None:
            self._pose.use(Unit.pose)
            program.set("pose", Unit.pose)
            program.set("morph_count", self._morph_count)
            if self.key.mesh.morph_count:
                self.mesh.morphs.use(Unit.morphs)
                program.set("morphs", Unit.morphs)
                program.set("vertex_count", len(self.key.mesh.vertices))
        return program

    def _defines(self, job: Pass) -> tuple[str, ...]:
        """Only those that matter to the job, since each set is compiled on its own."""
        style, defines = self.style, set(job.defines)
        if job.shades or style.has_holes:
            defines |= {*style.defines, *self.mesh.defines}
        if not (style.shader or any(style.maps)):
            defines -= {"UVS", "UVS2"}
        if not any(define.startswith("NORMAL_MAP") for define in defines):
            defines.discard("TANGENTS")
        switches = {
            "GRID": job.shades and self.key.grid >= job.grid,
            "TRANSLUCENT_TEXELS": job.blends and style.may_be_opaque,
            "MATTE": style.matte and not job.matte_highlights,
            "SKIN": self.key.skinned,
            "MORPH": self.key.mesh.morph_count,
            f"TABLE_WIDTH {TABLE_WIDTH}": self.key.posed_node,
        }
        return tuple(sorted(defines | {name for name, is_on in switches.items() if is_on}))

    def pose(self, node: Node) -> tuple[Array, Array | None]:
        """Sends the node's morph weights and joints. Returns the mesh's bounds, and for a skin its new world matrix."""
        assert self._pose is not None
        weights = self._morph_weights = node.morph_weights[: self.key.mesh.morph_count]
        targets = np.flatnonzero(weights)
        texels = np.zeros((len(targets), 4))
        texels[:, 0], texels[:, 1], self._morph_count = targets, weights[targets], len(targets)
        reach = np.abs(weights) @ self.mesh.morph_reach[: len(weights)] if len(targets) else np.zeros(3)
        margin = np.array([-reach, reach])
        bounds, matrix = self.key.mesh.bounds + margin, None
        if self.key.skinned and node.skin is not None:
            used, boxes = self.mesh.joint_bounds
            joints = node.skin.matrices()[: used[-1] + 1]
            # Joints go to the GPU relative to one of them, which keeps them precise far from the origin.
            matrix = np.eye(4)
            matrix[3, :3] = joints[used[0], 3, :3].astype("f4")
            joints[:, 3, :3] -= matrix[3, :3]
            self._joints = joints[:, :, :3].astype("f4")
            centres, halves = world_boxes(boxes + margin, joints[used])
            bounds = np.array([(centres - halves).min(axis=0), (centres + halves).max(axis=0)])
            texels = np.vstack([texels, joints[:, :, :3].transpose(0, 2, 1).reshape(-1, 4)])
        fill_table(self._pose, texels)
        return bounds, matrix


def world_boxes(bounds: Array, matrices: Array) -> tuple[Array, Array]:
    """Centres and half sizes of the upright boxes around [N, 2, 3] bounds, each moved by its matrix."""
    centres, halves, axes = (bounds[:, 1] + bounds[:, 0]) / 2, (bounds[:, 1] - bounds[:, 0]) / 2, matrices[:, :3, :3]
    return np.einsum("ni,nij->nj", centres, axes) + matrices[:, 3, :3], np.einsum("ni,nij->nj", halves, np.abs(axes))

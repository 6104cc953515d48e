"""One mesh with one material: the unit of a draw call."""

from itertools import count
from typing import NamedTuple

import numpy as np

from fpsgl.render.device import DATA_TEXTURE_WIDTH, Device, Unit, VertexArrays, fill_data_texture, refill
from fpsgl.render.grid import Grid
from fpsgl.render.materials import GpuMaterial
from fpsgl.render.meshes import GpuMesh
from fpsgl.render.programs import Program, ShaderVariant
from fpsgl.render.resources import Owner
from fpsgl.scene import Mesh, Node
from fpsgl.scene.values import Array

ITEM_LAYOUT = "4f 4f 4f 4f 4f/i", "item_x", "item_y", "item_z", "item_color", "item_tag"
MANY_COPIES = 256  # fewer are drawn sooner than their mesh is examined
_serials = count(1)


class BatchKey(NamedTuple):
    mesh: Mesh
    group: object  # of materials, in the material table
    grid: Grid
    posed_node: int  # the id of the node whose skin or morph weights bend it, or 0
    skinned: bool
    opaque: bool  # though its material is blended
    source: Mesh  # of which `mesh` is all, or the opaque or the translucent part


class MeshPass(NamedTuple):
    """How one render pass compiles and draws the mesh shader."""

    defines: tuple[str, ...]
    shades: bool = False
    matte_highlights: bool = True
    grid: Grid = Grid.ALWAYS  # the least claim that gets it
    blends: bool = False

    def plus(self, *defines: str) -> "MeshPass":
        return self._replace(defines=self.defines + defines)


SHADOW_PASS, DEPTH_PASS = MeshPass(("SHADOW_PASS",)), MeshPass(("DEPTH_PASS",))


class Batch(Owner):
    def __init__(self, device: Device, key: BatchKey, material: GpuMaterial, clustered: bool) -> None:
        self._device, self.key, self.serial = device, key, next(_serials)
        self.set_material(material)
        self.mesh: GpuMesh = device.meshes.get(key.mesh, lambda: GpuMesh(device, key.mesh))
        self.mesh.update(key.mesh)
        self.pieces = self.mesh.pieces(key.mesh, clustered)
        self.revisions = self.current_revisions()
        self._attributes = len(self.mesh.content)
        self._items = self.own(device.ctx.buffer(reserve=80, dynamic=True))
        self._loaded = b""
        self._indices = self.pieces.indices
        if self.material.blended:
            self._indices = self.own(device.ctx.buffer(key.mesh.indices, dynamic=True))
        self.arrays = self.own(
            VertexArrays(device.ctx, [*self.mesh.content, (self._items, *ITEM_LAYOUT)], self._indices)
        )
        self._variants: dict[MeshPass, ShaderVariant] = {}
        self._pose = None
        self._morph_count = 0
        self.last_pose: tuple[Array, Array | None] = np.zeros(0), None  # as `Mesh.posed` takes it
        if key.posed_node:
            joints = int(self.mesh.joint_bounds[0][-1]) + 1 if key.skinned else 0
            self._pose = self.own(device.data_texture(key.mesh.morph_count + 3 * joints))

    def set_material(self, material: GpuMaterial) -> None:
        self.material = material.without_blending() if self.key.opaque else material

    def current_revisions(self) -> tuple[int, int]:
        """Of its mesh, and of the texture that cuts holes in it."""
        cutter = self.material.maps[0]
        return self.key.source.revision, cutter.revision if cutter and (
            self.material.has_holes or self.key.opaque
        ) else 0

    def update(self) -> bool:
        """Follows a mesh that was updated. False if that has gained an attribute, and needs a new batch."""
        self.mesh.update(self.key.mesh)
        self.pieces, self.revisions = self.mesh.pieces(self.key.mesh, clustered=False), self.current_revisions()
        if self.material.blended:
            refill(self._indices, self.key.mesh.indices)
        return self._attributes == len(self.mesh.content)

    def casts_by_front(self, copies: int) -> bool:
        """Most things cast shadows with both sides, because a level's walls and roofs often have only one."""
        return copies >= MANY_COPIES and not (self.key.posed_node or self.material.has_holes) and self.mesh.is_convex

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

    def program(self, mesh_pass: MeshPass) -> Program:
        if mesh_pass not in self._variants:
            self._variants[mesh_pass] = ShaderVariant("mesh", "mesh", self._defines(mesh_pass), self.material.shader)
        program = self._device.programs.get(self._variants[mesh_pass])
        if self._pose is not None:
            self._pose.use(Unit.pose)
            program.set("pose", Unit.pose)
            program.set("morph_count", self._morph_count)
            if self.key.mesh.morph_count:
                self.mesh.morphs.use(Unit.morphs)
                program.set("morphs", Unit.morphs)
                program.set("vertex_count", len(self.key.mesh.vertices))
        return program

    def _defines(self, mesh_pass: MeshPass) -> tuple[str, ...]:
        """Only those that matter to the pass, since each set is compiled on its own."""
        material, defines = self.material, set(mesh_pass.defines)
        if mesh_pass.shades or material.has_holes:
            defines |= {*material.defines, *self.mesh.defines}
        defines |= {"NO_FACES"} & {*self.mesh.defines}
        if not (material.shader or any(material.maps)):
            defines -= {"UVS", "UVS2"}
        if not any("NORMAL_MAP" in define for define in defines):
            defines.discard("TANGENTS")
        switches = {
            "GRID": mesh_pass.shades and self.key.grid >= mesh_pass.grid,
            "TRANSLUCENT_TEXELS": mesh_pass.blends and material.may_be_opaque,
            "MATTE": material.matte and not mesh_pass.matte_highlights,
            "SKIN": self.key.skinned,
            "MORPH": self.key.mesh.morph_count,
            f"DATA_TEXTURE_WIDTH {DATA_TEXTURE_WIDTH}": self.key.posed_node,
        }
        return tuple(sorted(defines | {name for name, is_on in switches.items() if is_on}))

    def pose(self, node: Node) -> tuple[Array, Array | None]:
        """Sends the node's morph weights and joints. Returns the mesh's bounds, and for a skin its new world matrix."""
        assert self._pose is not None
        weights, joints = node.morph_weights[: self.key.mesh.morph_count], None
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
            centres, halves = world_boxes(boxes + margin, joints[used])
            bounds = np.array([(centres - halves).min(axis=0), (centres + halves).max(axis=0)])
            texels = np.vstack([texels, joints[:, :, :3].transpose(0, 2, 1).reshape(-1, 4)])
        fill_data_texture(self._pose, texels)
        self.last_pose = weights, joints
        return bounds, matrix


def world_boxes(bounds: Array, matrices: Array) -> tuple[Array, Array]:
    """Centres and half sizes of the upright boxes around [N, 2, 3] bounds, each moved by its matrix."""
    centres, halves, axes = (bounds[:, 1] + bounds[:, 0]) / 2, (bounds[:, 1] - bounds[:, 0]) / 2, matrices[:, :3, :3]
    return np.einsum("ni,nij->nj", centres, axes) + matrices[:, 3, :3], np.einsum("ni,nij->nj", halves, np.abs(axes))

"""One mesh with one material: the unit of a draw call."""

from itertools import count
from typing import Any, NamedTuple

import moderngl
import numpy as np

from fpsgl._core import joint_texels
from fpsgl.render.device import DATA_TEXTURE_WIDTH, Device, Unit, VertexArrays, refill
from fpsgl.render.grid import Grid
from fpsgl.render.materials import GpuMaterial, MaterialInputs
from fpsgl.render.meshes import GpuMesh
from fpsgl.render.programs import Program, ShaderVariant
from fpsgl.render.resources import Owner
from fpsgl.scene import Mesh, Texture
from fpsgl.scene.values import Array, Numbers

ITEM_LAYOUT = "4f 4f 4f 4f 4f/i", "item_x", "item_y", "item_z", "item_color", "item_tag"
MANY_COPIES = 256  # fewer are drawn sooner than their mesh is examined
_serials = count(1)
_SHARED_MAPS = [unit for unit in Unit if unit < Unit.custom or Unit.custom_end < unit < Unit.layer_maps]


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


class Pipeline(NamedTuple):
    """What draws one batch in one pass."""

    variant: ShaderVariant
    program: Program
    array: moderngl.VertexArray
    inputs: MaterialInputs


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
        self._last_pose: tuple[Array, Array | None, Numbers] = np.zeros(0), None, (0, 0, 0)  # weights, joints, origin
        if key.posed_node:
            self._joint_texels = 3 * (int(self.mesh.joint_bounds[0][-1]) + 1) if key.skinned else 0
            self._pose = self.own(device.data_texture(key.mesh.morph_count + self._joint_texels))
            self._texels = np.zeros((self._pose.width * self._pose.height, 4), "f4")

    def set_material(self, material: GpuMaterial) -> None:
        self.material = material.without_blending() if self.key.opaque else material
        self._pipelines: dict[MeshPass, Pipeline] = {}

    @property
    def sources(self) -> list[Mesh | Texture]:
        """Its mesh, and any texture that cuts holes in it."""
        cutter = self.material.maps[0]
        return [self.key.source, *([cutter] if cutter and (self.material.has_holes or self.key.opaque) else [])]

    def current_revisions(self) -> list[int]:
        return [source.revision for source in self.sources]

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

    def load(self, instance_data: bytes) -> None:
        """Sets the copies to draw."""
        if instance_data != self._loaded:
            refill(self._items, instance_data)
            self._loaded = instance_data

    def load_sorted(self, triangles: Array) -> int:
        """Puts these triangles of a blended mesh after its own indices, and returns where they begin."""
        indices = self.key.mesh.indices
        refill(self._indices, np.concatenate([indices, indices.take(triangles, axis=0)]))
        return indices.size

    def bind(self, mesh_pass: MeshPass) -> Pipeline:
        """Readies all but the material's inputs."""
        pipeline = self._pipelines.get(mesh_pass)
        if pipeline is None or pipeline.program is not self._device.programs.get(pipeline.variant):  # it was reloaded
            pipeline = self._pipelines[mesh_pass] = self._pipeline(mesh_pass)
        if self._pose is not None:
            self._pose.use(Unit.pose)
            if self.key.mesh.morph_count:
                self.mesh.morphs.use(Unit.morphs)
                pipeline.program.set("morph_count", self._morph_count)
                pipeline.program.set("vertex_count", len(self.key.mesh.vertices))
        return pipeline

    def _pipeline(self, mesh_pass: MeshPass) -> Pipeline:
        if mesh_pass not in self._variants:
            self._variants[mesh_pass] = ShaderVariant("mesh", "mesh", self._defines(mesh_pass), self.material.shader)
        program = self._device.programs.get(variant := self._variants[mesh_pass])
        for unit in _SHARED_MAPS:
            program.set(unit.name, unit)
        return Pipeline(
            variant,
            program,
            self.arrays[program],
            MaterialInputs(self.material, program, mesh_pass.blends, "LATE_DECODE" in variant.defines),
        )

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

    def pose(self, weights: Array, joints: Array | None) -> tuple[Numbers, Numbers, Numbers]:
        """Sends morph weights and joints' matrices. Returns the corners of the mesh's box, and a skin's origin."""
        assert self._pose is not None
        weights, joints, first = weights[: self.key.mesh.morph_count], joints if self.key.skinned else None, 0
        reach: Any = 0.0, 0.0, 0.0
        if len(weights):
            first = len(targets := np.flatnonzero(weights))
            self._texels[:first] = 0
            self._texels[:first, 0], self._texels[:first, 1] = targets, weights[targets]
            reach = np.abs(weights) @ self.mesh.morph_reach[: len(weights)]
        if joints is not None:
            # Joints go to the GPU relative to one of them, which keeps them precise far from the origin.
            texels = self._texels[first : first + self._joint_texels]
            low, high, origin = joint_texels(joints, *self.mesh.joint_bounds, reach, texels)
        else:
            low, high, origin = self.key.mesh.bounds[0] - reach, self.key.mesh.bounds[1] + reach, (0, 0, 0)
        self._pose.write(self._texels)
        self._morph_count, self._last_pose = first, (weights, joints, origin)
        return low, high, origin

    def posed_vertices(self) -> Array:
        """As they were last sent, before the item's matrix."""
        weights, joints, origin = self._last_pose
        if joints is not None:
            joints = joints.copy()
            joints[:, 3, :3] -= origin
        return self.key.mesh.posed(weights, joints)

"""Draws a list of items in as few calls as it can."""

from dataclasses import dataclass

import moderngl

from fpsgl.render.batch import SHADOW_PASS, MeshPass
from fpsgl.render.detail import Tolerance, has_levels
from fpsgl.render.device import LIT_OVER, UNLIT_OVER, Device
from fpsgl.render.render_scene import RenderScene
from fpsgl.scene.values import Array

# llvmpipe sets triangles up on the calling thread, and its other threads start on them only at a flush.
FLUSH_TRIANGLES = 4000


@dataclass
class Stats:
    """Of the last frame's meshes, over all its passes."""

    draw_calls: int = 0
    triangles: int = 0


@dataclass
class DrawSubmitter:
    device: Device
    scene: RenderScene
    stats: Stats
    mesh_error: float = 0.0  # pixels

    def draw(
        self, items: Array, mesh_pass: MeshPass, ranges: Array | None = None, tolerance: Tolerance | None = None
    ) -> None:
        """Draws the items in the order given. Neighbours that share a batch, a winding and a range share a call.

        A `tolerance`, of one pixel or texel, lets it use levels of detail.
        """
        if not len(items):
            return
        ctx, batches = self.device.ctx, self.scene.items.batches
        runs = self.scene.table.runs(items, ranges, tolerance if self.mesh_error else None)
        applied = winding = None
        flush_at = self.stats.triangles + FLUSH_TRIANGLES
        culled: object = ...
        ctx.enable(moderngl.PROGRAM_POINT_SIZE)
        for number, mirrored, instance_data, copies, calls, error in runs:
            batch = batches[number]
            if error and not batch.material.has_holes and has_levels(batch.key.mesh):
                calls = [batch.mesh.level_of_detail(batch.key.mesh, error * self.mesh_error)]
            self.stats.triangles += copies * sum([count for _, count in calls]) // 3
            material, (_, program, array, inputs) = batch.material, batch.bind(mesh_pass)
            if applied != (program, batch.key.group):
                applied = program, batch.key.group
                inputs.apply(self.device.textures)
                if mesh_pass.blends:
                    ctx.blend_func = UNLIT_OVER if "UNLIT" in material.defines else LIT_OVER  # type: ignore[assignment]
            if mirrored is not winding:
                ctx.front_face, winding = "cw" if mirrored else "ccw", mirrored
            batch.load(instance_data)
            double_sided = not batch.casts_by_front(copies) if mesh_pass is SHADOW_PASS else material.double_sided
            is_sorted = calls[0][0] > 0  # sorted triangles come after the mesh's own
            for hidden_side in _hidden_sides(double_sided, mesh_pass.blends and not is_sorted):
                if hidden_side != culled:
                    _cull(ctx, culled := hidden_side)
                for first, count in calls:
                    array.render(batch.mesh.mode, count, first, copies)
                self.stats.draw_calls += len(calls)
            if self.device.is_software and self.stats.triangles > flush_at:
                flush_at = self.stats.triangles + FLUSH_TRIANGLES
                self.device.gl.flush()


def _cull(ctx: moderngl.Context, side: str | None) -> None:
    if side is None:
        ctx.disable(moderngl.CULL_FACE)
    else:
        ctx.enable(moderngl.CULL_FACE)
        ctx.cull_face = side


def _hidden_sides(double_sided: bool, blended: bool) -> tuple[str | None, ...]:
    """One for each time that a mesh is drawn. The far side of something transparent goes under its near side."""
    if not double_sided:
        return ("back",)
    return ("front", "back") if blended else (None,)

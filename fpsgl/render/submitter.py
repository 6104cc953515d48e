"""Draws a list of items in as few calls as it can."""

from dataclasses import dataclass

import moderngl
import numpy as np

from fpsgl.render.batch import SHADOW_PASS, MeshPass
from fpsgl.render.device import LIT_OVER, UNLIT_OVER, Device, Unit
from fpsgl.render.programs import Program
from fpsgl.render.render_scene import RenderScene
from fpsgl.scene.values import Array

_SHARED_MAPS = {unit.name: unit for unit in Unit if unit < Unit.pose or Unit.custom_end < unit < Unit.layer_maps}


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

    def draw(self, items: Array, mesh_pass: MeshPass, ranges: Array | None = None) -> None:
        """Draws the items in the order given. Neighbours that share a batch, a winding and a range share a call."""
        if not len(items):
            return
        ctx, scene = self.device.ctx, self.scene
        runs = scene.items.batch_of[items] * 2 + scene.mirrored[items]
        ranges = scene.items.ranges.take(items, axis=0) if ranges is None else ranges
        new_range = np.diff(ranges[:, 0] << 32 | ranges[:, 1], prepend=-1).astype(bool) & ~scene.clustered[items]
        starts = np.flatnonzero(np.diff(runs, prepend=-1) | new_range)
        instance_data = scene.instance_data.take(items, axis=0)
        self.stats.triangles += int(ranges[:, 1].sum()) // 3
        applied: tuple[Program, object] | None = None
        ctx.enable(moderngl.PROGRAM_POINT_SIZE)
        for run, start, end in zip(
            runs[starts].tolist(), starts.tolist(), [*starts[1:].tolist(), len(items)], strict=True
        ):
            batch = scene.items.batches[run // 2]
            material, program = batch.material, batch.program(mesh_pass)
            if applied != (program, batch.key.group):
                for name, unit in _SHARED_MAPS.items() if not applied or applied[0] is not program else ():
                    program.set(name, unit)
                applied = program, batch.key.group
                material.apply(program, self.device.textures)
                program.set("u_is_blending", mesh_pass.blends)
                if mesh_pass.blends:
                    ctx.blend_func = UNLIT_OVER if "UNLIT" in material.defines else LIT_OVER  # type: ignore[assignment]
            ctx.front_face = "cw" if run % 2 else "ccw"
            clustered = len(batch.pieces.ranges) > 1
            batch.load(instance_data[start : start + 1 if clustered else end])
            calls = ranges[start : end if clustered else start + 1].tolist()
            array = batch.arrays[program]
            double_sided = not batch.casts_by_front(end - start) if mesh_pass is SHADOW_PASS else material.double_sided
            is_sorted = calls[0][0] > 0  # sorted triangles come after the mesh's own
            for hidden_side in _hidden_sides(double_sided, mesh_pass.blends and not is_sorted):
                if hidden_side is None:
                    ctx.disable(moderngl.CULL_FACE)
                else:
                    ctx.enable(moderngl.CULL_FACE)
                    ctx.cull_face = hidden_side
                for first, count in calls:
                    array.render(batch.mesh.mode, count, first, 1 if clustered else end - start)
                self.stats.draw_calls += len(calls)


def _hidden_sides(double_sided: bool, blended: bool) -> tuple[str | None, ...]:
    """One for each time that a mesh is drawn. The far side of something transparent goes under its near side."""
    if not double_sided:
        return ("back",)
    return ("front", "back") if blended else (None,)

"""Deferred shading: the rasteriser puts plain opaque surfaces in a G-buffer, and the core lights each pixel once."""

from functools import partial

import moderngl

from fpsgl._core import DeferredLighting
from fpsgl.render.batch import MeshPass
from fpsgl.render.detail import Tolerance
from fpsgl.render.grid import Grid
from fpsgl.render.pass_context import PassContext
from fpsgl.render.software.bands import in_bands
from fpsgl.render.submitter import DrawSubmitter
from fpsgl.scene.sky import cloud_quads
from fpsgl.scene.values import Array


def can_defer(c: PassContext) -> bool:
    return c.device.is_software and not (c.targets.samples or c.has_prepass) and c.quality.shadow_taps == 1


def gbuffer_pass(c: PassContext) -> None:
    """Takes what it can out of the opaque queues. It is first, so that it is rasterised while Python does shadows."""
    if not can_defer(c):
        return
    c.clear(c.targets.gbuffer(False, c.request.wants_ids))
    c.device.gl.flush()
    c.device.set_block("Frame", c.uniforms)
    switches = {"PERSPECTIVE": not c.camera.ortho_height, "LATE_DECODE": c.device.textures.can_skip_decode}
    filling = c.shading._replace(defines=("GBUFFER_PASS", *(name for name, is_on in switches.items() if is_on)))
    # Drawn this early, a view model would have ids, be bent by glass, and have hidden lines over it.
    must_wait = c.request.wants_ids or c.request.lines or c.scene.refracts[c.transparent].any()
    if (held := c.view_model) and not (must_wait or c.camera.ortho_height):
        held.bind_lens()
        held.opaque = _fill(c, held.submitter, held.opaque, filling.plus("VIEW_MODEL")._replace(grid=Grid.ALWAYS))
    c.bind_lens()
    c.opaque_left = _fill(c, c.submitter, c.opaque, filling, c.pixel)
    c.device.gl.flush()


def _fill(
    c: PassContext, submitter: DrawSubmitter, items: Array, filling: MeshPass, pixel: Tolerance | None = None
) -> Array:
    """Returns the items that the core cannot light."""
    is_plain, emits = submitter.scene.is_plain[items], submitter.scene.table.items["self_lit"][items]
    if c.scene.environment.map is not None:  # the core mirrors only the gradient sky
        is_plain &= submitter.scene.is_matte[items] & (not c.quality.matte_highlights)
    c.targets.gbuffer(False, c.request.wants_ids).use()
    submitter.draw(items[is_plain & ~emits], filling, tolerance=pixel)
    if len(emissive := items[is_plain & emits]):
        c.emission = c.targets.emission
        c.targets.gbuffer(True, c.request.wants_ids).use()
        submitter.draw(emissive, filling.plus("EMISSION_TARGET"), tolerance=pixel)
    return items[~is_plain]


def light_gbuffer(c: PassContext) -> None:
    """Starts the picture with the G-buffer's surfaces, and the sky."""
    targets, has_map = c.targets, c.scene.environment.map is not None
    c.has_sky = not has_map and c.scene.environment.background is None
    sun_map, lamp_map = (shadows.depths() if shadows else None for shadows in (c.sun_map, c.lamp_map))
    clouds = cloud_quads() if c.has_sky else None
    held_reach = c.view_model.lens.reach(1)[1] / c.camera.reach(1)[1] if c.view_model else 1
    lighting = DeferredLighting(c.uniforms, c.scene.probes, sun_map, lamp_map, clouds, has_map, held_reach)
    targets.surfaces.read_into(targets.texels)
    if c.emission is not None:
        targets.light.read_into(c.emission)
    in_bands(partial(lighting.light, targets.texels, c.emission), *targets.size)
    targets.light.write(targets.texels)
    c.canvas.use()
    c.ctx.enable_only(moderngl.DEPTH_TEST)

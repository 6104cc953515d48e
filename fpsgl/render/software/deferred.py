"""Deferred shading: the rasteriser puts plain opaque surfaces in a G-buffer, and the core lights each pixel once."""

from functools import partial

import moderngl

from fpsgl._core import DeferredLighting
from fpsgl.render.pass_context import PassContext
from fpsgl.render.software.bands import in_bands
from fpsgl.scene.sky import cloud_quads
from fpsgl.scene.values import Array


def can_defer(c: PassContext) -> bool:
    return c.device.is_software and not (c.targets.samples or c.has_prepass) and c.quality.shadow_taps == 1


def clear_gbuffer(c: PassContext) -> None:
    """It comes first, so that the rasteriser's threads do it while Python prepares the shadows."""
    if can_defer(c):
        c.clear(c.targets.gbuffer(False, c.request.wants_ids))
        c.device.gl.flush()


def draw_deferred(c: PassContext) -> Array:
    """Starts the picture with what it can of the opaque queue, and the sky. Returns the items that are left."""
    scene, targets, environment = c.scene, c.targets, c.scene.environment
    is_plain = scene.is_plain[c.opaque]
    if environment.map is not None:  # the core mirrors only the gradient sky
        is_plain &= scene.is_matte[c.opaque] & (not c.quality.matte_highlights)
    emission = targets.emission if _fill_gbuffer(c, c.opaque[is_plain]) else None
    c.has_sky = environment.map is None and environment.background is None
    sun_map, lamp_map = (shadows.depths() if shadows else None for shadows in (c.sun_map, c.lamp_map))
    clouds = cloud_quads() if c.has_sky else None
    lighting = DeferredLighting(c.uniforms, scene.probes, sun_map, lamp_map, clouds, environment.map is not None)
    targets.surfaces.read_into(targets.texels)
    if emission is not None:
        targets.light.read_into(emission)
    in_bands(partial(lighting.light, targets.texels, emission), *targets.size)
    targets.light.write(targets.texels)
    c.canvas.use()
    return c.opaque[~is_plain]


def _fill_gbuffer(c: PassContext, items: Array) -> bool:
    """Whether any of them is emissive."""
    switches = {"PERSPECTIVE": not c.camera.ortho_height, "LATE_DECODE": c.device.textures.can_skip_decode}
    filling = c.shading._replace(defines=("GBUFFER_PASS", *(name for name, is_on in switches.items() if is_on)))
    emits = c.scene.table.items["self_lit"][items]
    c.targets.gbuffer(False, c.request.wants_ids).use()
    c.ctx.enable_only(moderngl.DEPTH_TEST)
    c.submitter.draw(items[~emits], filling, tolerance=c.pixel)
    if has_emission := bool(emits.any()):
        c.targets.gbuffer(True, c.request.wants_ids).use()
        c.submitter.draw(items[emits], filling.plus("EMISSION_TARGET"), tolerance=c.pixel)
    return has_emission

"""Deferred shading: the rasteriser puts plain opaque surfaces in a G-buffer, and the core lights each pixel once."""

from functools import partial

from fpsgl._core import DeferredLighting
from fpsgl.render.pass_context import PassContext
from fpsgl.render.software.bands import in_bands
from fpsgl.scene.sky import cloud_quads
from fpsgl.scene.values import Array


def can_defer(c: PassContext) -> bool:
    return c.device.is_software and not (c.targets.samples or c.has_prepass) and c.quality.shadow_taps == 1


def draw_deferred(c: PassContext) -> Array:
    """Starts the picture with what it can of the opaque queue, and the sky. Returns the items that are left."""
    scene, targets, environment = c.scene, c.targets, c.scene.environment
    is_plain = scene.is_plain[c.opaque]
    if environment.map is not None:  # the core mirrors only the gradient sky
        is_plain &= scene.is_matte[c.opaque] & (not c.quality.matte_highlights)
    c.clear(targets.gbuffer_with_ids if c.request.wants_ids else targets.gbuffer)
    c.submitter.draw(c.opaque[is_plain], c.shading._replace(defines=("GBUFFER_PASS",)), tolerance=c.pixel)
    c.has_sky = environment.map is None and environment.background is None
    sun_map, lamp_map = (shadows.depths() if shadows else None for shadows in (c.sun_map, c.lamp_map))
    clouds = cloud_quads() if c.has_sky else None
    lighting = DeferredLighting(c.uniforms, scene.probes, sun_map, lamp_map, clouds, environment.map is not None)
    targets.surfaces.read_into(targets.texels)
    in_bands(partial(lighting.light, targets.texels), *targets.size)
    targets.light.write(targets.texels)
    c.canvas.use()
    return c.opaque[~is_plain]

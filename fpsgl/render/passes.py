"""The passes of a forward renderer, which draw a scene in linear light. post.py takes it from there.

To add one, write a function of a `PassContext` and put it in `SCENE_PASSES`.
"""

import math
from collections.abc import Callable

import moderngl
import numpy as np

from fpsgl.render.batch import DEPTH_PASS
from fpsgl.render.device import UNLIT_OVER, Unit
from fpsgl.render.effect_passes import decal_pass, far_sprite_pass, near_sprite_pass, view_model_pass
from fpsgl.render.panorama import Panorama
from fpsgl.render.pass_context import PassContext
from fpsgl.render.software.deferred import can_defer, gbuffer_pass, light_gbuffer
from fpsgl.render.sorting import back_to_front
from fpsgl.scene.color import srgb_to_linear
from fpsgl.scene.values import Array

DEPTH_ALPHA = 0.51  # as in shaders/mesh.frag.glsl
# SSAO shades what is finer than the baked light: its radius in metres and its strength, at two spacings of probes.
SSAO_SPACINGS, SSAO_RADII, SSAO_STRENGTHS = (0.27, 1.3), (0.4, 1.6), (1.5, 2.5)


def shadow_pass(c: PassContext) -> None:
    has_sun = c.quality.cascades and c.scene.sun_intensity > 0
    if has_sun or c.scene.lights:
        c.device.set_block("Frame", c.uniforms)  # a material's own shader may read it while casting
        c.shading = c.shading.plus(f"SHADOW_TAPS {c.quality.shadow_taps}")
    if has_sun:
        sphere = _orthographic_sphere(c) if c.camera.ortho_height and len(c.opaque) else None
        c.sun_map = c.view.shadows.draw(c.submitter, c.eye, c.planes, c.pixel_angle, c.uniforms, sphere)
        c.sun_map.texture.use(Unit.shadow_map)
        c.shading = c.shading.plus(f"CASCADES {c.quality.cascades}")
    if c.scene.lights and c.quality.lamp_shadows:  # even with none in view, so that no shader is compiled when one is
        c.lamp_map = c.lamp_shadows.draw(c.submitter, c.lamps, c.quality, c.uniforms)
        c.lamp_map.texture.use(Unit.lamp_shadow_map)
        c.shading = c.shading.plus("LAMP_SHADOWS")


def _orthographic_sphere(c: PassContext) -> tuple[Array, float]:
    """Round what the camera sees, however far back it stands. It is wide, for ground that is seen at a slant."""
    forward = np.array(c.camera.forward)
    depth = np.median(np.einsum("ni,i->n", c.scene.centres[c.opaque] - c.eye, forward))
    centre = np.clip(c.eye + forward * depth, *c.scene.bounds)
    return centre, 3 * math.hypot(*c.camera.reach(c.aspect))


def bind_indirect_light(c: PassContext) -> None:
    if c.scene.probes is not None:
        c.scene.probe_textures.use(c.scene.probes, Unit.probe_tree, Unit.probe_blocks, c.eye, c.uniforms)
        c.shading = c.shading.plus("PROBES")
    if (source := c.scene.environment.map) is not None:
        panorama = c.device.panoramas.get(source, lambda: Panorama(c.ctx, source))
        panorama.texture.use(Unit.environment_map)
        c.uniforms["zenith"][3], c.shading = panorama.levels, c.shading.plus("ENVIRONMENT_MAP")


def bind_camera(c: PassContext) -> None:
    """Passes before this one may look from elsewhere, and add to `uniforms`."""
    c.device.set_block("Frame", c.uniforms)
    c.bind_lens()


def depth_prepass(c: PassContext) -> None:
    if c.has_prepass:
        c.clear(c.targets.prepass)
        c.submitter.draw(c.opaque, DEPTH_PASS, tolerance=c.pixel)


def ssao_pass(c: PassContext) -> None:
    if c.quality.ambient_occlusion:
        first, second = c.targets.ssao
        c.ctx.enable_only(moderngl.NOTHING)
        first.use()
        spacing = np.inf if c.scene.probes is None else c.scene.probes.grid.spacing
        radius, strength = (float(np.interp(spacing, SSAO_SPACINGS, ends)) for ends in (SSAO_RADII, SSAO_STRENGTHS))
        c.device.fullscreen_pass("ssao", depth_id=c.targets.depth_id, farthest=radius, strength=strength)
        for source, target, direction in (first, second, (1, 0)), (second, first, (0, 1)):
            target.use()
            c.device.fullscreen_pass("ssao_blur", source=source.color_attachments[0], direction=direction)
        first.color_attachments[0].use(Unit.ssao_map)


def transparent_id_pass(c: PassContext) -> None:
    """Adds the depth and ids of what is more than half opaque. It comes after SSAO, which must not see them."""
    if c.has_prepass and c.request.wants_ids:
        c.targets.prepass.use()
        c.ctx.enable_only(moderngl.DEPTH_TEST)
        items = np.sort(np.append(c.faded, c.transparent))
        c.submitter.draw(items[c.scene.opacity[items] >= DEPTH_ALPHA], DEPTH_PASS)


def opaque_pass(c: PassContext) -> None:
    if can_defer(c):
        light_gbuffer(c)
    else:
        c.clear(c.canvas)
    shading = c.shading.plus("HAS_SSAO") if c.quality.ambient_occlusion else c.shading
    c.submitter.draw(c.opaque_left, shading, tolerance=c.pixel)
    # The opaque texels of blended things write depth, so that they are right in any order.
    c.submitter.draw(c.transparent[c.scene.may_be_opaque[c.transparent]], c.shading.plus("OPAQUE_TEXELS"))


def sky_pass(c: PassContext) -> None:
    c.ctx.enable_only(moderngl.DEPTH_TEST)
    environment = c.scene.environment
    if c.has_sky:
        return
    if environment.background is not None:
        c.device.fullscreen_pass("sky", "BACKGROUND", background=tuple(srgb_to_linear(environment.background)))
    elif environment.map is not None:
        c.device.fullscreen_pass("sky", "ENVIRONMENT_MAP", environment_map=Unit.environment_map)
    else:
        c.device.fullscreen_pass("sky", cloud_map=c.device.textures.clouds)


def refraction_pass(c: PassContext) -> None:
    """Copies the opaque picture, for glass to bend and blur."""
    if c.scene.refracts[c.transparent].any():
        c.copy_behind_glass(bool(c.scene.blurs[c.transparent].any()))
        c.canvas.use()


def transparent_pass(c: PassContext) -> None:
    """Faded nodes, then blended materials and glass, then debug lines."""
    c.ctx.enable(moderngl.BLEND)
    # A faded node's depth goes first, so that only its nearest surface shows, and not the limbs behind it.
    c.ctx.blend_func, blending = (moderngl.ZERO, moderngl.ONE), c.shading._replace(blends=True)
    c.submitter.draw(c.faded, c.shading)
    c.submitter.draw(c.faded, blending)
    c.canvas.depth_mask = False
    if len(c.transparent):
        items, ranges = back_to_front(c.scene, c.transparent, c.sorting_eye)
        c.submitter.draw(items, blending, ranges)
    c.ctx.blend_func = UNLIT_OVER
    c.overlay.draw_lines(c.request.lines)
    c.ctx.depth_func, c.canvas.depth_mask = "<=", True


def resolve_pass(c: PassContext) -> None:
    """From here on the picture is in `targets.light`."""
    if c.targets.samples:
        c.ctx.copy_framebuffer(c.resolved, c.canvas)


SCENE_PASSES: list[Callable[[PassContext], None]] = [
    gbuffer_pass,
    shadow_pass,
    bind_indirect_light,
    bind_camera,
    depth_prepass,
    ssao_pass,
    transparent_id_pass,
    opaque_pass,
    decal_pass,
    sky_pass,
    far_sprite_pass,
    refraction_pass,
    transparent_pass,
    view_model_pass,
    resolve_pass,
    near_sprite_pass,
]

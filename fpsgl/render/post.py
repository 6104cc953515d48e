"""The passes from linear light to what is shown: users' effects, bloom, tone mapping and labels."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, ClassVar

import moderngl

from fpsgl.render.device import OVER
from fpsgl.render.materials import apply_uniforms
from fpsgl.render.pass_context import PassContext
from fpsgl.render.programs import ShaderVariant
from fpsgl.render.software.opengl import SAMPLE_BUFFERS
from fpsgl.scene import Shader
from fpsgl.scene.values import Check, Checked, instance_of


@dataclass(eq=False)
class Effect(Checked):
    """A post-process shader, which defines `void effect(inout Pixel p)`, and the values of its uniforms."""

    shader: Shader
    uniforms: dict[str, Any] = field(default_factory=dict)

    checks: ClassVar[dict[str, Check]] = {"shader": instance_of(Shader), "uniforms": instance_of(dict)}


def effects_pass(c: PassContext) -> None:
    c.ctx.enable_only(moderngl.NOTHING)
    lens = c.camera.near, c.camera.far, float(c.camera.ortho_height is not None)
    for index, effect in enumerate(c.request.effects):
        variant = ShaderVariant("fullscreen", "effect", shader=instance_of(Effect)(effect, "each of effects").shader)
        program = c.device.program(variant, u_light=c.light, u_depth=c.targets.depth, u_lens=lens)
        apply_uniforms(effect.shader, effect.uniforms, program, c.device.textures)
        (target := c.targets.effects[index % 2]).use()
        c.device.fill_viewport(program)
        c.light = target.color_attachments[0]


def bloom_pass(c: PassContext) -> None:
    """Halves what is brighter than white again and again, and adds the halves back up."""
    if not c.scene.environment.bloom or _finishes_in_core(c):
        return
    levels = c.targets.bloom
    levels[0].use()
    c.device.fullscreen_pass("bloom", "BRIGHT_PASS", source=c.light, spread=1)
    for larger, smaller in pairwise(levels):
        smaller.use()
        c.device.fullscreen_pass("bloom", source=larger.color_attachments[0], spread=1)
    c.ctx.enable_only(moderngl.BLEND)
    c.ctx.blend_func = moderngl.ONE, moderngl.ONE
    for smaller, larger in pairwise(reversed(levels)):
        larger.use()
        c.device.fullscreen_pass("bloom", source=smaller.color_attachments[0], spread=0.6)
    c.glow = levels[0].color_attachments[0]


def tone_map_pass(c: PassContext) -> None:
    """Straight into the destination, unless the picture must be stretched."""
    if _finishes_in_core(c):
        _tone_map_in_core(c)
        return
    defines, inputs = [], dict[str, Any](light=c.light)
    if c.glow:
        defines.append("BLOOM")
        inputs |= {"bloom": c.glow, "bloom_strength": c.scene.environment.bloom / len(c.targets.bloom)}
    c.ctx.enable_only(moderngl.DEPTH_TEST)
    c.ctx.depth_func = "1"
    if c.destination and c.output_size == c.targets.size:
        c.destination.use()
        c.device.fullscreen_pass("tone_map", "WITH_DEPTH", *defines, depth=c.targets.depth, **inputs)
        return
    c.targets.shown.use()
    c.device.fullscreen_pass("tone_map", *defines, **inputs)
    if c.destination:
        c.destination.use()
        shown = c.targets.shown.color_attachments[0]
        c.device.fullscreen_pass("present", color=shown, depth=c.targets.depth, upwards=1)


def _finishes_in_core(c: PassContext) -> bool:
    """On a software rasteriser, unless the destination is multisampled: nothing can be copied into that."""
    if not c.device.is_software:
        return False
    (c.destination or c.targets.shown).use()
    return not c.device.gl.integer(SAMPLE_BUFFERS)


def _tone_map_in_core(c: PassContext) -> None:
    targets, display, bloom = c.targets, c.targets.display, c.scene.environment.bloom
    c.light.read_into(targets.texels)
    if not c.destination:
        targets.shown.color_attachments[0].write(display.tone_map(targets.texels, bloom))
        return
    display.show(targets.texels, bloom, c.destination)
    if c.request.wants_depth:
        c.ctx.enable_only(moderngl.DEPTH_TEST)
        c.ctx.depth_func = "1"
        c.device.gl.color_mask(0, 0, 0, 0)
        c.device.fullscreen_pass("stretch_depth", depth=targets.depth)
        c.destination.use()  # with its own mask again


def label_pass(c: PassContext) -> None:
    c.ctx.enable_only(moderngl.BLEND)
    c.ctx.blend_func = *OVER, moderngl.ZERO, moderngl.ONE  # type: ignore[assignment]  # alpha stays 1
    c.overlay.draw_labels(c.request.labels, c.to_clip, c.eye, c.output_size, c.targets.depth)


POST_PASSES: list[Callable[[PassContext], None]] = [effects_pass, bloom_pass, tone_map_pass, label_pass]

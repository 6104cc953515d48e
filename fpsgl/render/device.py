"""A context with the programs, buffers and images that all passes share."""

from array import array
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from itertools import chain
from typing import Any

import moderngl
import numpy as np

from fpsgl.render.context import is_software
from fpsgl.render.programs import BLOCK_BINDINGS, Program, Programs, ShaderVariant
from fpsgl.render.resources import Owner, WeakCache
from fpsgl.render.software.opengl import OpenGL
from fpsgl.render.textures import Textures
from fpsgl.scene.values import Array, Numbers

GL_DEPTH_CLAMP, GL_FRAMEBUFFER_SRGB = 0x864F, 0x8DB9
OVER = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA
# A picture's alpha is the share of it that is not tone mapped. Lit things cover that, and unlit ones add to it.
LIT_OVER = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA, moderngl.ZERO, moderngl.ONE_MINUS_SRC_ALPHA
UNLIT_OVER = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
DATA_TEXTURE_WIDTH = 2048  # of the float textures that hold lists of numbers; a power of two


class Unit(IntEnum):
    """Texture units, named after their samplers. A material's five usual maps come first."""

    shadow_map = 5
    ssao_map = 6
    pose = 7
    morphs = 8
    custom = 9
    custom_end = 15  # moderngl uploads through the last unit of a stage, which is this one or 31 on most drivers
    lamp_shadow_map = 16
    environment_map = 17
    behind_glass = 18
    probe_tree = 19
    probe_blocks = 20
    layer_maps = 21  # of glass and clear coat
    end = 26


class VertexArrays:
    """One set of buffers, joined to each program that draws it. A reloaded program is a new one."""

    def __init__(self, ctx: moderngl.Context, content: list[tuple[Any, ...]], indices: Any = None) -> None:
        self._ctx, self._content, self._indices = ctx, content, indices
        self._arrays: dict[Program, moderngl.VertexArray] = {}

    def __getitem__(self, program: Program) -> moderngl.VertexArray:
        if program not in self._arrays:
            # moderngl's skip_errors takes an unused attribute for gl_VertexID, so unused ones are left out here.
            content = []
            for buffer, layout, *names in self._content:
                formats, per, rate = layout.partition("/")
                used = [name for name in names if program.gl.get(name, None) is not None]
                fields = zip(formats.split(), names, strict=True)
                padded = " ".join(field if name in used else field.replace("f", "x4") for field, name in fields)
                content += [(buffer, padded + per + rate, *used)] if used else []
            self._arrays[program] = self._ctx.vertex_array(program.gl, content, self._indices)
        return self._arrays[program]

    def release(self) -> None:
        while self._arrays:
            self._arrays.popitem()[1].release()


class Device(Owner):
    def __init__(self, ctx: moderngl.Context) -> None:
        self.ctx, self.is_software = ctx, is_software(ctx)
        self.max_size: int = min(ctx.info["GL_MAX_TEXTURE_SIZE"], ctx.info["GL_MAX_RENDERBUFFER_SIZE"])
        self.programs = self.own(Programs(ctx))
        self.textures = self.own(Textures(ctx, self.max_size))
        self.meshes: WeakCache[Any] = self.own(WeakCache())
        self.panoramas: WeakCache[Any] = self.own(WeakCache())
        self._blocks = {name: self.own(ctx.buffer(reserve=16, dynamic=True)) for name in BLOCK_BINDINGS}
        corners = self.own(ctx.buffer(np.array([(0, 0), (1, 0), (0, 1), (1, 1)], "f4"))), "2f", "in_corner"
        self._rectangles = self.own(ctx.buffer(reserve=16, dynamic=True))
        self._quad = self.own(VertexArrays(ctx, [corners, (self._rectangles, "4f/i", "in_rectangle")]))

    @cached_property
    def gl(self) -> OpenGL:
        return OpenGL(self.ctx)

    def set_block(self, name: str, block: Array | bytes) -> None:
        refill(self._blocks[name], block)
        self._blocks[name].bind_to_uniform_block(BLOCK_BINDINGS[name])

    def set_view(self, to_clip: Array, origin: Numbers, pixel_scale: float = 1) -> None:
        """For the draw calls that follow. `to_clip` is from the world, and `origin` is near what it shows."""
        (x, y, z), rows = map(float, origin), to_clip.tolist()
        at_origin = [x * a + y * b + z * c + d for a, b, c, d in zip(*rows, strict=True)]
        near_x, near_y, near_z = array("f", (x, y, z))
        remainder = x - near_x, y - near_y, z - near_z, 1
        block = array("f", (*rows[0], *rows[1], *rows[2], *at_origin, x, y, z, pixel_scale, *remainder))
        self.set_block("View", block.tobytes())  # as in shaders/lib/view.glsl

    def program(self, variant: ShaderVariant, **inputs: Any) -> Program:
        """Readies a program. Textures among the inputs take units from 0."""
        program, unit = self.programs.get(variant), 0
        for name, value in inputs.items():
            if isinstance(value, moderngl.Texture):
                value.use(unit)
                self.ctx.clear_samplers(unit, unit + 1)
                value, unit = unit, unit + 1
            program.set(name, value)
        return program

    def fullscreen_pass(self, fragment: str, *defines: str, **inputs: Any) -> None:
        """Runs a fragment shader over the whole viewport."""
        self.fill_viewport(self.program(ShaderVariant("fullscreen", fragment, defines), **inputs))

    def fill_viewport(self, program: Program) -> None:
        self._quad[program].render(moderngl.TRIANGLES, 3)

    def draw_rectangles(self, fragment: str, rectangles: Sequence[Numbers], **inputs: Any) -> None:
        """Runs a fragment shader over rectangles, each two corners in clip space."""
        if len(rectangles):
            refill(self._rectangles, array("f", chain(*rectangles)).tobytes())
            program = self.program(ShaderVariant("rectangle", fragment), **inputs)
            self._quad[program].render(moderngl.TRIANGLE_STRIP, 4, instances=len(rectangles))

    def data_texture(self, texels: int) -> moderngl.Texture:
        """A float texture with room for so many vec4s, as shaders/lib/deform.glsl reads them."""
        size = min(max(texels, 1), DATA_TEXTURE_WIDTH), max(-(-texels // DATA_TEXTURE_WIDTH), 1)
        if size[1] > self.max_size:
            raise ValueError(f"a mesh's morph targets need {texels} texels, which is more than this GPU can hold")
        texture = self.ctx.texture(size, 4, dtype="f4")
        texture.filter = moderngl.NEAREST, moderngl.NEAREST
        return texture


def refill(buffer: moderngl.Buffer, numbers: Array | bytes) -> None:
    """Replaces a buffer's storage, so that the GPU need not first finish with the old."""
    buffer.orphan(len(numbers) if isinstance(numbers, bytes) else numbers.nbytes)
    buffer.write(numbers)


def fill_data_texture(texture: moderngl.Texture, texels: Array) -> None:
    padded = np.zeros((texture.width * texture.height, 4), "f4")
    padded[: len(texels)] = texels
    texture.write(padded)

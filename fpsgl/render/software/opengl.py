"""The few OpenGL calls that moderngl does not offer."""

import ctypes
from typing import Any

TEXTURE_2D, UNSIGNED_BYTE, RGBA, BGRA, NEAREST = 0x0DE1, 0x1401, 0x1908, 0x80E1, 0x2600
READ_FRAMEBUFFER, COLOR_BUFFER_BIT, SAMPLE_BUFFERS, DRAW_FRAMEBUFFER_BINDING = 0x8CA8, 0x4000, 0x80A8, 0x8CA6
DEPTH_BUFFER_BIT, TEXTURE_SRGB_DECODE, SKIP_DECODE = 0x100, 0x8A48, 0x8A4A


class OpenGL:
    """They come from the loader that moderngl used."""

    def __init__(self, ctx: Any) -> None:
        def load(name: str, numbers: int, pointers: int = 0) -> Any:
            prototype = getattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE)
            address = ctx.mglo._context.load_opengl_function(name)
            return prototype(None, *[ctypes.c_int] * numbers, *[ctypes.c_void_p] * pointers)(address)

        self.tex_image, self.tex_sub_image = load("glTexImage2D", 8, 1), load("glTexSubImage2D", 8, 1)
        self.bind_framebuffer, self.blit_framebuffer = load("glBindFramebuffer", 2), load("glBlitFramebuffer", 10)
        self.color_mask, self.flush = load("glColorMask", 4), load("glFlush", 0)
        self._sampler_parameter = load("glSamplerParameteri", 3)
        self._get_integer = load("glGetIntegerv", 1, 1)

    def integer(self, name: int) -> int:
        self._get_integer(name, ctypes.byref(value := ctypes.c_int()))
        return value.value

    def skip_srgb_decode(self, sampler: Any) -> None:
        self._sampler_parameter(sampler._glo, TEXTURE_SRGB_DECODE, SKIP_DECODE)

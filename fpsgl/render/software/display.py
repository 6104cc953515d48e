"""From light to the caller's framebuffer: bloom, tone mapping, anti-aliasing and upscaling, and then a plain copy."""

from functools import partial
from itertools import pairwise

import moderngl
import numpy as np

from fpsgl._core import add_blurred_picture, antialias_picture, tone_map_picture, upscale_picture
from fpsgl.render.resources import Owner
from fpsgl.render.software import opengl as gl
from fpsgl.render.software.bands import in_bands
from fpsgl.scene.color import SRGB_BYTES
from fpsgl.scene.values import Array

Size = tuple[int, int]
FAINTEST_GLOW = 0.01  # a glow that is nowhere brighter than this does not show


class Display(Owner):
    """Mesa copies a picture into a framebuffer with no shader only if both have one format and one way up.

    A window has blue first, and its top row first.
    """

    def __init__(self, ctx: moderngl.Context, calls: gl.OpenGL, size: Size, bloom_sizes: list[Size]) -> None:
        self._glows = [np.empty((height, width, 4), "f4") for width, height in bloom_sizes]
        self._gl, self._format = calls, gl.RGBA
        self._shown, self._smooth = np.empty((2, size[1], size[0], 4), np.uint8)
        self._pixels = np.empty((1, 1, 4), np.uint8)
        self._texture = self.own(ctx.texture((1, 1), 4))
        self._framebuffer = self.own(ctx.framebuffer([self._texture]))

    def tone_map(self, light: Array, bloom: float, blue_first: bool = False) -> Array:
        glow = self._glow(light, bloom) if bloom else None
        work = partial(tone_map_picture, light, glow, bloom / len(self._glows), SRGB_BYTES, blue_first, self._shown)
        in_bands(work, light.shape[1], light.shape[0])
        return self._shown

    def _glow(self, light: Array, bloom: float) -> Array | None:
        """As `bloom_pass` makes it."""
        for glow in self._glows:
            glow.fill(0)
        bright_pass = partial(add_blurred_picture, light, self._glows[0], 1, True)
        in_bands(bright_pass, light.size // 4 // len(self._glows[0]), len(self._glows[0]), 1)
        if self._glows[0].max() * bloom < FAINTEST_GLOW:
            return None
        for larger, smaller in pairwise(self._glows):
            add_blurred_picture(larger, smaller, 1, False, 0, len(smaller))
        for smaller, larger in pairwise(reversed(self._glows)):
            add_blurred_picture(smaller, larger, 0.6, False, 0, len(larger))
        return self._glows[0]

    def show(self, light: Array, bloom: float, destination: moderngl.Framebuffer) -> None:
        """Fills the viewport of the destination, which must be bound and not multisampled."""
        left, bottom, width, height = destination.viewport
        is_window = not self._gl.integer(gl.DRAW_FRAMEBUFFER_BINDING)
        shown, order = self.tone_map(light, bloom, is_window), gl.BGRA if is_window else gl.RGBA
        self._texture.use(0)
        if (self._pixels.shape, self._format) != ((height, width, 4), order):
            self._gl.tex_image(gl.TEXTURE_2D, 0, gl.RGBA, width, height, 0, order, gl.UNSIGNED_BYTE, None)
            self._pixels, self._format = np.empty((height, width, 4), np.uint8), order
        if shown.shape == self._pixels.shape:
            self._pixels[:] = shown[::-1] if is_window else shown
        else:
            antialias_picture(shown, self._smooth)
            in_bands(partial(upscale_picture, self._smooth, self._pixels, is_window), width, height, 2)
        self._gl.tex_sub_image(gl.TEXTURE_2D, 0, 0, 0, width, height, order, gl.UNSIGNED_BYTE, self._pixels.ctypes.data)
        self._gl.bind_framebuffer(gl.READ_FRAMEBUFFER, self._framebuffer.glo)
        first, last = (bottom + height, bottom) if is_window else (bottom, bottom + height)
        self._gl.blit_framebuffer(0, 0, width, height, left, first, left + width, last, gl.COLOR_BUFFER_BIT, gl.NEAREST)
        destination.use()

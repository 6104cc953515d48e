"""A texture of shadow maps, and a copy of it for the processor."""

import moderngl
import numpy as np

from fpsgl.render.resources import Owner
from fpsgl.render.software import opengl as gl
from fpsgl.scene.values import Array

Viewport = tuple[int, int, int, int]  # left, bottom, width and height
GRID = 8  # texels that patches are rounded to, so that where a shadow was and where it is are mostly one patch
MOST_PATCHES = 256  # changes that are listed; after more, the copy is dropped


class DepthMap(Owner):
    def __init__(self, ctx: moderngl.Context, size: tuple[int, int]) -> None:
        self.texture = self.own(ctx.depth_texture(size))
        self.texture.repeat_x = self.texture.repeat_y = False
        self.framebuffer = self.own(ctx.framebuffer(depth_attachment=self.texture))
        self._copy: Array | None = None
        self._changes: set[Viewport] = set()

    def changed(self, patch: Viewport) -> None:
        """Whoever draws into it says where."""
        if self._copy is not None:
            left, bottom = (edge // GRID * GRID for edge in patch[:2])
            right = min(-(-(patch[0] + patch[2]) // GRID) * GRID, self.texture.width)
            top = min(-(-(patch[1] + patch[3]) // GRID) * GRID, self.texture.height)
            self._changes.add((left, bottom, right - left, top - bottom))
            if len(self._changes) > MOST_PATCHES:
                self._copy, self._changes = None, set()

    def scroll_with(self, other: "DepthMap", viewport: Viewport, right: int, up: int, calls: gl.OpenGL) -> None:
        """Moves what this map has in a viewport by so many texels, and leaves the same in the other.

        What is uncovered is yet to be drawn. The other's copy scrolls as it is, and so is wrong wherever it differed.
        """
        left, bottom, width, height = viewport
        width, height = width - abs(right), height - abs(up)
        start = left + max(-right, 0), bottom + max(-up, 0)
        end = start[0] + right, start[1] + up
        (x, y), rows, columns = end, slice(start[1], start[1] + height), slice(start[0], start[0] + width)
        for copy in [one.depths() for one in (self, other) if one._copy is not None]:
            copy[y : y + height, x : x + width] = copy[rows, columns]
        for source, target, corner in (self, other, start), (other, self, end):
            target.framebuffer.scissor = viewport
            target.framebuffer.use()
            calls.bind_framebuffer(gl.READ_FRAMEBUFFER, source.framebuffer.glo)
            spans = [edge for x, y in (corner, end) for edge in (x, y, x + width, y + height)]
            calls.blit_framebuffer(*spans, gl.DEPTH_BUFFER_BIT, gl.NEAREST)
        self.framebuffer.use()

    def depths(self) -> Array:
        """[height, width], bottom row first. Only what has changed is read back."""
        if self._copy is None:
            width, height = self.texture.size
            self._copy, self._changes = np.empty((height, width), "f4"), {(0, 0, width, height)}
        while self._changes:
            left, bottom, width, height = patch = self._changes.pop()
            texels = np.frombuffer(self.framebuffer.read(patch, 1, attachment=-1, dtype="f4"), "f4")
            self._copy[bottom : bottom + height, left : left + width] = texels.reshape(height, width)
        return self._copy

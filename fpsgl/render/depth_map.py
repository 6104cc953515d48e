"""A texture of shadow maps, and a copy of it for the processor."""

import moderngl
import numpy as np

from fpsgl.render.resources import Owner
from fpsgl.scene.values import Array

Viewport = tuple[int, int, int, int]  # left, bottom, width and height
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
            self._changes.add(patch)
            if len(self._changes) > MOST_PATCHES:
                self._copy, self._changes = None, set()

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

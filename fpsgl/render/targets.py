"""The render targets of one view, and reading them back."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import moderngl
import numpy as np

from fpsgl.render.resources import Owner
from fpsgl.scene.values import Array


@dataclass(frozen=True, eq=False)
class Frame:
    """A captured picture. Each array has its top row first."""

    color: Array  # uint8 sRGB, [h, w, 3]
    depth: Array  # float32 metres along the view axis, [h, w]; inf for sky
    ids: Array  # int32 `Node.id`, [h, w]; 0 for sky


class Targets(Owner):
    """Those that only some passes use are made when first needed."""

    def __init__(self, ctx: moderngl.Context, size: tuple[int, int], samples: int) -> None:
        samples = min(samples, ctx.max_samples)
        self._ctx, self.size, self.samples = ctx, size, 1 << (samples.bit_length() - 1) if samples > 1 else 0
        self.color, self.depth = self.own(ctx.texture(size, 4)), self.own(ctx.depth_texture(size))
        self.color.repeat_x = self.color.repeat_y = self.depth.repeat_x = self.depth.repeat_y = False
        self.depth.compare_func, self.depth.filter = "", (moderngl.NEAREST, moderngl.NEAREST)
        self.picture = self._framebuffer([self.color], self.depth)

    def _texture(self, size: tuple[int, int]) -> moderngl.Texture:
        return self.own(self._ctx.texture(size, 2, dtype="f4"))

    def _framebuffer(self, colors: list[Any], depth: Any = None) -> moderngl.Framebuffer:
        return self.own(self._ctx.framebuffer(colors, depth))

    @cached_property
    def depth_id(self) -> moderngl.Texture:
        """Metres and node ids, both 0 for sky."""
        return self._texture(self.size)

    @cached_property
    def picture_with_ids(self) -> moderngl.Framebuffer:
        return self._framebuffer([self.color, self.depth_id], self.depth)

    @cached_property
    def prepass(self) -> moderngl.Framebuffer:
        return self._framebuffer([self.depth_id], self.depth)

    @cached_property
    def multisampled(self) -> moderngl.Framebuffer:
        color = self.own(self._ctx.renderbuffer(self.size, samples=self.samples))
        return self._framebuffer([color], self.own(self._ctx.depth_renderbuffer(self.size, samples=self.samples)))

    @cached_property
    def ssao(self) -> list[Any]:
        """Two framebuffers at half size, for the blur to go back and forth."""
        half = (self.size[0] + 1) // 2, (self.size[1] + 1) // 2
        return [self._framebuffer([self._texture(half)]) for _ in range(2)]

    def read(self) -> Frame:
        width, height = self.size
        rgba, depth_id = np.empty((height, width, 4), np.uint8), np.empty((height, width, 2), np.float32)
        self.color.read_into(rgba)
        self.depth_id.read_into(depth_id)
        color = np.empty((height, width, 3), np.uint8)
        for channel in range(3):  # several times faster than copying three bytes at a time
            color[..., channel] = rgba[::-1, :, channel]
        ids = depth_id[::-1, :, 1].astype(np.int32)
        return Frame(color, np.where(ids > 0, depth_id[::-1, :, 0], np.float32(np.inf)), ids)

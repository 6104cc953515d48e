"""The offscreen images of one picture size, and reading them back."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import moderngl
import numpy as np

from fpsgl.render.device import Device
from fpsgl.render.resources import Owner
from fpsgl.scene.values import Array


@dataclass(frozen=True, eq=False)
class Frame:
    """A captured picture. Each array has its top row first."""

    color: Array  # uint8 sRGB, [h, w, 3]
    depth: Array  # float32 metres along the view axis, [h, w]; inf for sky
    ids: Array  # int32 `Node.id`, [h, w]; 0 for sky


class Targets(Owner):
    """Each is made when first needed."""

    def __init__(self, device: Device, size: tuple[int, int], samples: int) -> None:
        super().__init__()
        self._ctx, self._device, self.size, self.samples = device.ctx, device, size, samples

    def _texture(self, size: tuple[int, int], components: int, dtype: str) -> moderngl.Texture:
        texture = self.own(self._ctx.texture(size, components, dtype=dtype))
        texture.repeat_x = texture.repeat_y = False
        return texture

    def _framebuffer(self, colors: list[Any], depth: Any = None) -> moderngl.Framebuffer:
        return self.own(self._ctx.framebuffer(colors, depth))

    @cached_property
    def color(self) -> moderngl.Texture:
        return self._texture(self.size, 4, "f1")

    @cached_property
    def depth(self) -> moderngl.Texture:
        depth = self.own(self._ctx.depth_texture(self.size))
        depth.compare_func, depth.filter = "", (moderngl.NEAREST, moderngl.NEAREST)
        depth.repeat_x = depth.repeat_y = False
        return depth

    @cached_property
    def depth_id(self) -> moderngl.Texture:
        """Metres and node ids, both 0 for sky."""
        return self._texture(self.size, 2, "f4")

    @cached_property
    def picture(self) -> moderngl.Framebuffer:
        return self._framebuffer([self.color], self.depth)

    @cached_property
    def picture_with_ids(self) -> moderngl.Framebuffer:
        return self._framebuffer([self.color, self.depth_id], self.depth)

    @cached_property
    def ids_alone(self) -> moderngl.Framebuffer:
        return self._framebuffer([self.depth_id], self.depth)

    @cached_property
    def multisampled(self) -> moderngl.Framebuffer:
        color = self.own(self._ctx.renderbuffer(self.size, samples=self.samples))
        return self._framebuffer([color], self.own(self._ctx.depth_renderbuffer(self.size, samples=self.samples)))

    @cached_property
    def _occlusion(self) -> list[tuple[moderngl.Texture, moderngl.Framebuffer]]:
        half = (self.size[0] + 1) // 2, (self.size[1] + 1) // 2
        return [(texture := self._texture(half, 2, "f4"), self._framebuffer([texture])) for _ in range(2)]

    def ambient_occlusion(self) -> moderngl.Texture:
        """Works it out from `depth_id`."""
        (first, into_first), (second, into_second) = self._occlusion
        self._ctx.enable_only(moderngl.NOTHING)
        into_first.use()
        self._device.cover("occlusion", depth_id=self.depth_id)
        into_second.use()
        self._device.cover("blur", source=first, direction=(1, 0))
        into_first.use()
        self._device.cover("blur", source=second, direction=(0, 1))
        return first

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

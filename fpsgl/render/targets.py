"""The render targets of one view, and reading them back."""

import io
import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import moderngl
import numpy as np

from fpsgl.render.device import Device
from fpsgl.render.resources import Owner
from fpsgl.render.software.display import Display
from fpsgl.scene.values import Array

BLOOM_SHRINK = 4  # the glow is first gathered in a picture so many times smaller
SMALLEST_BLOOM = 5  # texels up the last and widest level of the glow


@dataclass(frozen=True, eq=False)
class Frame:
    """A captured picture. Each array has its top row first."""

    color: Array  # uint8 sRGB, [h, w, 3]
    depth: Array  # float32 metres along the view axis, [h, w]; inf for sky
    ids: Array  # int32 `Node.id`, [h, w]; 0 for sky
    linear: Array | None = None  # float32 radiance, [h, w, 3], if it was asked for

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes `color`, in the format that the file's name gives."""
        self._image().save(path)

    def _repr_png_(self) -> bytes:
        """A notebook shows this."""
        self._image().save(file := io.BytesIO(), "PNG")
        return file.getvalue()

    def _image(self) -> Any:
        from PIL import Image  # here, because the import takes 20 ms

        return Image.fromarray(self.color)


class Targets(Owner):
    """Those that only some passes use are made when first needed."""

    def __init__(self, device: Device, size: tuple[int, int], samples: int) -> None:
        ctx, samples = device.ctx, min(samples, device.ctx.max_samples)
        self._ctx, self.size, self.samples = ctx, size, 1 << (samples.bit_length() - 1) if samples > 1 else 0
        self._device, self._gbuffers = device, dict[tuple[bool, bool], moderngl.Framebuffer]()
        self._floats = "f4" if device.is_software else "f2"  # a processor spends longer on half floats than it saves
        self.light, self.depth = self._image(size, self._floats), self.own(ctx.depth_texture(size))
        self.depth.repeat_x = self.depth.repeat_y = False
        self.depth.compare_func, self.depth.filter = "", (moderngl.NEAREST, moderngl.NEAREST)
        self.picture = self._framebuffer([self.light], self.depth)

    def _image(self, size: tuple[int, int], dtype: str) -> moderngl.Texture:
        image = self.own(self._ctx.texture(size, 4, dtype=dtype))
        image.repeat_x = image.repeat_y = False
        return image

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
        return self._framebuffer([self.light, self.depth_id], self.depth)

    @cached_property
    def surfaces(self) -> moderngl.Texture:
        """The G-buffer, as shaders/lib/gbuffer.glsl packs it."""
        image = self._image(self.size, "u4")
        image.filter = moderngl.NEAREST, moderngl.NEAREST
        return image

    def gbuffer(self, with_emission: bool, with_ids: bool) -> moderngl.Framebuffer:
        """Emission goes to `light`."""
        if (key := (with_emission, with_ids)) not in self._gbuffers:
            images = [self.surfaces, *[self.light] * with_emission, *([self.depth_id] if with_ids else [])]
            self._gbuffers[key] = self._framebuffer(images, self.depth)
        return self._gbuffers[key]

    @cached_property
    def emission(self) -> Array:
        return np.empty_like(self.texels)

    @cached_property
    def texels(self) -> Array:
        """Room for the core to work on `surfaces` or `light`."""
        return np.empty((*self.size[::-1], 4), "f4")

    @cached_property
    def display(self) -> Display:
        return self.own(Display(self._ctx, self._device.gl, self.size, self._bloom_sizes))

    @cached_property
    def light_alone(self) -> moderngl.Framebuffer:
        """For passes that read `depth`."""
        return self._framebuffer([self.light])

    @cached_property
    def prepass(self) -> moderngl.Framebuffer:
        return self._framebuffer([self.depth_id], self.depth)

    @cached_property
    def multisampled(self) -> moderngl.Framebuffer:
        color = self.own(self._ctx.renderbuffer(self.size, samples=self.samples, dtype=self._floats))
        return self._framebuffer([color], self.own(self._ctx.depth_renderbuffer(self.size, samples=self.samples)))

    @cached_property
    def ssao(self) -> list[Any]:
        """Two framebuffers at half size, for the blur to go back and forth."""
        half = (self.size[0] + 1) // 2, (self.size[1] + 1) // 2
        return [self._framebuffer([self._texture(half)]) for _ in range(2)]

    @cached_property
    def shown(self) -> Any:
        """sRGB, after tone mapping."""
        return self._framebuffer([self._image(self.size, "f1")])

    @cached_property
    def behind_glass(self) -> Any:
        return self._framebuffer([self._image(self.size, self._floats)])

    @cached_property
    def effects(self) -> list[Any]:
        """Two framebuffers, for effects to take turns with."""
        return [self._framebuffer([self._image(self.size, self._floats)]) for _ in range(2)]

    @cached_property
    def bloom(self) -> list[Any]:
        return [self._framebuffer([self._image(size, self._floats)]) for size in self._bloom_sizes]

    @property
    def _bloom_sizes(self) -> list[tuple[int, int]]:
        """Each half the size of the last."""
        sizes = [np.maximum(np.array(self.size) // BLOOM_SHRINK, 1)]
        while sizes[-1].min() >= 2 * SMALLEST_BLOOM:
            sizes.append(sizes[-1] // 2)
        return [tuple(size.tolist()) for size in sizes]

    def read_light(self) -> Array:
        return np.ascontiguousarray(read_floats(self.light)[::-1, :, :3], np.float32)

    def read(self, linear: Array | None) -> Frame:
        width, height = self.size
        rgba, depth_id = np.empty((height, width, 4), np.uint8), np.empty((height, width, 2), np.float32)
        self.shown.color_attachments[0].read_into(rgba)
        self.depth_id.read_into(depth_id)
        color = np.empty((height, width, 3), np.uint8)
        for channel in range(3):  # several times faster than copying three bytes at a time
            color[..., channel] = rgba[::-1, :, channel]
        ids = depth_id[::-1, :, 1].astype(np.int32)
        return Frame(color, np.where(ids > 0, depth_id[::-1, :, 0], np.float32(np.inf)), ids, linear)


def read_floats(image: moderngl.Texture) -> Array:
    return np.frombuffer(image.read(), image.dtype).reshape(image.height, image.width, image.components)

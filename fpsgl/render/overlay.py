"""Draws debug lines and labels."""

import math
from functools import cache
from typing import Any

import moderngl
import numpy as np

from fpsgl.render.debug import Label
from fpsgl.render.device import Device, VertexArrays, refill
from fpsgl.render.programs import ShaderVariant
from fpsgl.render.resources import Owner
from fpsgl.scene.values import Array

HIDDEN_LINE_ALPHA = 0.3
FONT_SIZE = 14


class Overlay(Owner):
    def __init__(self, device: Device) -> None:
        self._device = device
        self._vertices = self.own(device.ctx.buffer(reserve=24, dynamic=True))
        self._lines = self.own(VertexArrays(device.ctx, [(self._vertices, "3f 3f", "in_position", "in_color")]))
        self._images: dict[str, moderngl.Texture] = {}

    def draw_lines(self, vertices: list[Array]) -> None:
        if not (count := sum(map(len, vertices))):
            return
        refill(self._vertices, np.concatenate(vertices))
        for self._device.ctx.depth_func, alpha in (">", HIDDEN_LINE_ALPHA), ("<=", 1.0):
            program = self._device.program(ShaderVariant("lines", "lines"), alpha=alpha)
            self._lines[program].render(moderngl.LINES, count)

    def draw_labels(self, labels: list[Label], to_clip: Array, size: tuple[int, int]) -> None:
        self._keep_images({label.text for label in labels})
        for position, text, color in labels:
            image, corner = self._images[text], position
            if len(position) == 3:
                x, y, _, w = np.append(position, 1) @ to_clip
                if w <= 0:
                    continue
                corner = np.array([1 + x / w, 1 - y / w]) * size / 2 - (image.width / 2, image.height)
            corners = (corner.round() + np.array([(0, 0), image.size])) / size * (2, -2) + (-1, 1)
            self._device.draw_rectangles("label", corners.clip(-1e6, 1e6).reshape(1, 4), glyphs=image, color=color)

    def _keep_images(self, texts: set[str]) -> None:
        for text in self._images.keys() - texts:
            self._images.pop(text).release()
        for text in texts - self._images.keys():
            image = _lettering(text, self._device.max_size)
            self._images[text] = self._device.ctx.texture(image.size, 4, image.tobytes())

    def release(self) -> None:
        self._keep_images(set())
        super().release()


def _lettering(text: str, largest: int) -> Any:
    from PIL import Image, ImageDraw  # here, because most programs draw no text and the import takes 20 ms

    box = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((1, 1), text, font=_font(), stroke_width=1)
    image = Image.new("RGBA", (min(math.ceil(box[2]) + 1, largest), min(math.ceil(box[3]) + 1, largest)))
    ImageDraw.Draw(image).text((1, 1), text, "white", _font(), stroke_width=1, stroke_fill=(0, 0, 0, 200))
    return image


@cache
def _font() -> Any:
    from PIL import ImageFont

    return ImageFont.load_default(FONT_SIZE)

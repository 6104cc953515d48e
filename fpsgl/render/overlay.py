"""Draws what is not among a scene's meshes: debug lines and labels, sprites, and further scenes."""

import moderngl
import numpy as np

from fpsgl.render.debug import Label
from fpsgl.render.device import Device, VertexArrays, refill
from fpsgl.render.programs import ShaderVariant
from fpsgl.render.render_scene import RenderScene
from fpsgl.render.resources import Owner, WeakCache
from fpsgl.render.sprites import SpritePainter
from fpsgl.scene.lettering import lettering
from fpsgl.scene.values import Array

HIDDEN_LINE_ALPHA = 0.3
LABEL_PULL = 0.02  # of the way to the eye, so that the surface which a label is on does not hide it


class Overlay(Owner):
    def __init__(self, device: Device, scenes: WeakCache[RenderScene]) -> None:
        self._device, self.scenes, self.sprites = device, scenes, self.own(SpritePainter(device))
        self._vertices = self.own(device.ctx.buffer(reserve=24, dynamic=True))
        self._lines = self.own(VertexArrays(device.ctx, [(self._vertices, "3f 3f", "in_position", "in_color")]))
        self._images: dict[tuple[str, int], moderngl.Texture] = {}

    def draw_lines(self, vertices: list[Array]) -> None:
        if not (count := sum(map(len, vertices))):
            return
        refill(self._vertices, np.concatenate(vertices))
        for self._device.ctx.depth_func, alpha in (">", HIDDEN_LINE_ALPHA), ("<=", 1.0):
            program = self._device.program(ShaderVariant("lines", "lines"), alpha=alpha)
            self._lines[program].render(moderngl.LINES, count)

    def draw_labels(
        self, labels: list[Label], to_clip: Array, eye: Array, size: tuple[int, int], depth: moderngl.Texture
    ) -> None:
        self._keep_images({(label.text, label.size) for label in labels})
        for position, text, color, pixels, occluded in labels:
            image, corner, label_depth = self._images[text, pixels], position, 0.0
            if len(position) == 3:
                x, y, _, w = np.append(position, 1) @ to_clip
                if w <= 0:
                    continue
                corner = np.array([1 + x / w, 1 - y / w]) * size / 2 - (image.width / 2, image.height)
                if occluded:
                    *_, z, w = np.append(position + (eye - position) * LABEL_PULL, 1) @ to_clip
                    label_depth = min(0.5 + 0.5 * z / w, 1)
            corners = (corner.round() + np.array([(0, 0), image.size])) / size * (2, -2) + (-1, 1)
            inputs = {"glyphs": image, "depth": depth, "color": color, "label_depth": label_depth}
            self._device.draw_rectangles("label", corners.clip(-1e6, 1e6).reshape(1, 4), **inputs)

    def _keep_images(self, wanted: set[tuple[str, int]]) -> None:
        for key in self._images.keys() - wanted:
            self._images.pop(key).release()
        for key in wanted - self._images.keys():
            pixels = np.ascontiguousarray(lettering(*key)[: self._device.max_size, : self._device.max_size])
            self._images[key] = self._device.ctx.texture(pixels.shape[1::-1], 4, pixels)

    def release(self) -> None:
        self._keep_images(set())
        super().release()

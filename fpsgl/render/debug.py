"""Lines and words to show in the next frame."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fpsgl.scene import values
from fpsgl.scene.values import Array, Numbers, Vector

YELLOW, WHITE = (1.0, 0.85, 0.1), (1.0, 1.0, 1.0)
LARGEST_TEXT = 400

_ANGLES = np.linspace(0, 2 * np.pi, 33)
_RING = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES), np.zeros_like(_ANGLES)])
_CIRCLE = np.stack([_RING[:-1], _RING[1:]], axis=1)  # segments in the XY plane, the upper half first
_EDGES = np.array(
    [np.roll([(-0.5, y, z), (0.5, y, z)], axis, axis=1) for axis in range(3) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]
)


class Label(NamedTuple):
    position: Array
    text: str
    color: Vector
    size: int
    occluded: bool


class Debug:
    """All of it is drawn by the next `draw` or `capture`, and then forgotten. Hidden lines show faintly."""

    def __init__(self) -> None:
        self._vertices: list[Array] = []
        self._labels: list[Label] = []

    def lines(self, segments: ArrayLike, color: Numbers = YELLOW) -> None:
        """[N, 2, 3]: the two ends of each."""
        ends = values.array(segments, "segments", (None, 2, 3), np.float32).reshape(-1, 3)
        self._vertices.append(np.hstack([ends, np.broadcast_to(values.color(color, "color"), ends.shape)], dtype="f4"))

    def line(self, start: Numbers, end: Numbers, color: Numbers = YELLOW) -> None:
        self.lines([(values.vector(start, "start"), values.vector(end, "end"))], color)

    def box(self, centre: Numbers, size: Numbers, color: Numbers = YELLOW) -> None:
        self.lines(_EDGES * values.vector(size, "size") + values.vector(centre, "centre"), color)

    def sphere(self, centre: Numbers, radius: float, color: Numbers = YELLOW) -> None:
        circles = np.vstack([np.roll(_CIRCLE, axis, axis=2) for axis in range(3)])
        self.lines(circles * radius + values.vector(centre, "centre"), color)

    def capsule(self, foot: Numbers, radius: float, height: float, color: Numbers = YELLOW) -> None:
        low, high = (0, radius, 0), (0, height - radius, 0)
        cap, base = np.split(_CIRCLE * radius, 2)
        sides = np.array([[np.add(end, (x, 0, 0)) for end in (low, high)] for x in (-radius, radius)])
        outline, waist = np.vstack([cap + high, base + low, sides]), _CIRCLE[..., (0, 2, 1)] * radius
        segments = np.vstack([outline, outline[..., ::-1], waist + low, waist + high])
        self.lines(segments + values.vector(foot, "foot"), color)

    def text(
        self, position: Numbers, text: str, color: Numbers = WHITE, size: float = 14, *, occluded: bool = False
    ) -> None:
        """Centred over a point in the world; or, given two numbers, so many pixels from the top left corner.

        `size` is in pixels. With `occluded`, walls hide it.
        """
        place = values.array(position, "position", (2,) if len(position) == 2 else (3,))
        pixels = round(values.between(1, LARGEST_TEXT)(size, "size"))
        self._labels.append(Label(place, str(text), values.color(color, "color"), pixels, bool(occluded)))

    def take(self) -> tuple[list[Array], list[Label]]:
        """For the renderer: line vertices and labels, which are then forgotten."""
        taken = self._vertices, self._labels
        self._vertices, self._labels = [], []
        return taken

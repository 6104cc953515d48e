"""A heart and a coin for the HUD."""

import io

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from tools.kit.things import star

SIZE, OVERSAMPLING, INK = 96, 4, "#3a2440"
TURN = np.linspace(0, 2 * np.pi, 120)
CIRCLE = np.column_stack([np.cos(TURN), np.sin(TURN)])


def icon(*layers: tuple[ArrayLike, str]) -> bytes:
    """Polygons within -1 to 1, with Y up. The first gets an outline."""
    size = SIZE * OVERSAMPLING
    image = Image.new("RGBA", (size, size))
    pen = ImageDraw.Draw(image)
    for i, (points, color) in enumerate(layers):
        pixels = ((np.asarray(points) * (1, -1) + 1) * size / 2).round().tolist()
        for centre in [] if i else pixels:
            pen.circle(centre, size * 0.055, INK)
        pen.polygon([(x, y) for x, y in pixels], color)
    file = io.BytesIO()
    image.reduce(OVERSAMPLING).save(file, "PNG", optimize=True)
    return file.getvalue()


def files() -> dict[str, bytes]:
    x, y = CIRCLE.T
    heart = np.column_stack([x, 0.85 * y + 0.55 * np.sqrt(x * x + 0.01) - 0.25]) * 0.8
    return {
        "heart.png": icon(
            (heart, "#d8304a"), (heart * 0.86 + (0, 0.07), "#ff5566"), (CIRCLE * 0.13 + (-0.42, 0.38), "#ffd9dc")
        ),
        "coin.png": icon((CIRCLE * 0.84, "#ffcf3a"), (CIRCLE * 0.64, "#ee9d14"), (star(0.52), "#fff0a0")),
    }

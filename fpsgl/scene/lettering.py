"""Words as an image: white letters with a dark outline."""

import math
import unicodedata
from functools import lru_cache
from typing import Any

import numpy as np

from fpsgl.files import ASSETS
from fpsgl.scene.values import Array

LARGEST = 4096  # pixels a side; the rest is cut off
MOST_LETTERS = 4096


def lettering(text: str, pixels: int, centred: bool = False) -> Array:
    """uint8 RGBA, for a font of so many pixels."""
    from PIL import Image, ImageDraw  # here, because most programs draw no text and the import takes 20 ms

    text = unicodedata.normalize("NFC", text[:MOST_LETTERS].encode(errors="replace").decode())
    edge = max(round(pixels / 14), 1)
    style: dict[str, Any] = {"font": _font(pixels), "stroke_width": edge, "align": "center" if centred else "left"}
    left, _, right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((0, 0), text or " ", **style)
    if centred:  # with room for descenders, so that a word stays put as its letters change
        bottom = max(bottom, sum(style["font"].getmetrics()))
    image = Image.new("RGBA", (min(math.ceil(right - left) + 2, LARGEST), min(math.ceil(bottom) + 2, LARGEST)))
    ImageDraw.Draw(image).text((1 - left, 1), text, "white", stroke_fill=(0, 0, 0, 200), **style)
    return np.asarray(image)


@lru_cache(maxsize=16)
def _font(pixels: int) -> Any:
    from PIL import ImageFont

    return ImageFont.truetype(str(ASSETS / "fonts" / "labels.ttf"), pixels)

"""Enamel plaques, lettered from one texture."""

from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tools.playground import palette
from tools.playground.shapes import Shape, box, face

LABELS = (
    *("20°", "30°", "44°", "46°", "60°"),
    *("15 cm", "24 cm", "40 cm"),
    *("1.5 m", "2.5 m", "4 m RUN"),
    *("CROUCH", "LIFT", "DOOR", "MANTLE", "fpsgl"),
)
ROW, ATLAS_WIDTH = 128, 512  # pixels
FONT = ImageFont.load_default(76)
THICKNESS = 0.03


def sign(text: str, height: float) -> Shape:
    """A plaque centred on the origin, with its back at z = 0 and its face towards +Z."""
    x, y = height * _width(text) / ROW / 2, height / 2
    u, (top, bottom) = _width(text) / ATLAS_WIDTH, (LABELS.index(text) + np.array([0, 1])) / len(LABELS)
    front = face([(-x, -y, THICKNESS), (x, -y, THICKNESS), (x, y, THICKNESS), (-x, y, THICKNESS)], palette.LETTERING)
    rim = [each for each in box((-x, x), (-y, y), (0, THICKNESS), palette.NAVY, bevel=0) if each.normal[2] < 0.5]
    return [replace(front, uvs=np.array([(0, bottom), (u, bottom), (u, top), (0, top)])), *rim]


def lettering() -> Image.Image:
    atlas = Image.new("RGB", (ATLAS_WIDTH, ROW * len(LABELS)), palette.NAVY.color)
    draw, ink = ImageDraw.Draw(atlas), palette.IVORY.color
    for row, text in enumerate(LABELS):
        draw.rectangle((9, row * ROW + 9, _width(text) - 10, (row + 1) * ROW - 10), outline=ink, width=3)
        draw.text((_width(text) / 2, (row + 0.5) * ROW), text, ink, FONT, anchor="mm", stroke_width=1)
    return atlas.quantize(16)


def _width(text: str) -> int:
    return round(FONT.getlength(text)) + ROW // 2

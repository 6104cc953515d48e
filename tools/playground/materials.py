"""The island's few materials and their tiling textures. Colour comes from the vertices."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PIL import Image

from tools.playground.shapes import Array
from tools.playground.signs import lettering


class Material(NamedTuple):
    texture: Callable[[], Image.Image] | None = None
    repeat: float = 1.0  # metres
    baked: bool = False  # whether it takes the occlusion map; nothing that moves can
    roughness: float = 0.9
    emissive: tuple[float, float, float] | None = None
    emissive_strength: float = 1.0
    double_sided: bool = False


def noise(seed: int, size: int, across: float, down: float | None = None) -> Array:
    """Noise that tiles, with unit variance and blobs about so many pixels wide."""
    waves = np.fft.fftfreq(size)
    blur = np.exp(-2 * ((waves * across) ** 2 + (waves[:, None] * (down or across)) ** 2))
    blur[0, 0] = 0
    field = np.fft.ifft2(np.fft.fft2(np.random.default_rng(seed).standard_normal((size, size))) * blur).real
    return np.asarray(field / field.std())


def grey(brightness: Array) -> Image.Image:
    return Image.fromarray((np.clip(brightness, 0, 1) * 127).round().astype(np.uint8) * 2)


def flagstones() -> Image.Image:
    """Eight courses of slabs of uneven length and tone."""
    size, course = 512, 64
    random = np.random.default_rng(1)
    x, y = np.arange(size), np.arange(course)[:, None] + 0.5
    rows = []
    for _ in range(size // course):
        joints = (np.arange(5) + random.uniform(-0.22, 0.22, 5) + 0.5) * size / 5
        to_joint = abs((x[:, None] - joints + size / 2) % size - size / 2).min(axis=1)
        to_edge = np.minimum(to_joint, np.minimum(y, course - y))
        tone = random.uniform(0.9, 0.98, 5)[np.searchsorted(joints, x) % 5]
        slabs = tone * np.interp(to_edge, (0.4, 1.6, 5), (0.78, 0.97, 1))
        rows.append(np.roll(slabs, random.integers(size), axis=1))
    return grey(np.vstack(rows) + 0.008 * noise(2, size, 40) + 0.004 * noise(3, size, 6))


def limewash() -> Image.Image:
    return grey(0.97 + 0.006 * noise(4, 128, 30) + 0.005 * noise(5, 128, 5, 3))


def boards() -> Image.Image:
    y = np.arange(128)[:, None] + 0.5
    tone = np.array([0.95, 0.88, 0.98, 0.91])[(y // 32).astype(int)]
    return grey(tone * np.interp(np.minimum(y % 32, -y % 32), (0, 1.6), (0.6, 1)) + 0.025 * noise(6, 128, 70, 2))


def turf() -> Image.Image:
    return grey(0.9 + 0.025 * noise(7, 256, 60) + 0.022 * noise(8, 256, 3))


def grit() -> Image.Image:
    return grey(0.94 + 0.015 * noise(9, 128, 40, 10) + 0.012 * noise(10, 128, 2))


def ripples() -> Image.Image:
    """Bright threads where a smooth field crosses zero, like light through waves."""
    return grey(0.88 + 0.1 * np.exp(-((noise(11, 256, 46, 26) / 0.22) ** 2)) + 0.018 * noise(12, 256, 90, 50))


# Footsteps are chosen by the words in these names.
MATERIALS = {
    "stone": Material(flagstones, repeat=4, baked=True),
    "plaster": Material(limewash, repeat=3, baked=True),
    "grass": Material(turf, repeat=7, baked=True),
    "pool water": Material(ripples, repeat=4, baked=True, roughness=0.2),
    "sea": Material(ripples, repeat=14, roughness=0.6, double_sided=True),
    "sand": Material(grit, repeat=3),
    "rock": Material(grit, repeat=3),
    "wood": Material(boards, repeat=0.8, roughness=0.75),
    "painted metal": Material(roughness=0.5),
    "leaves": Material(emissive=(0.1, 0.16, 0.08)),
    "petals": Material(emissive=(0.5, 0.1, 0.28), double_sided=True),  # as if the sun shone through them
    "sign": Material(lettering, roughness=0.6),
    "lamp": Material(emissive=(1.0, 0.82, 0.5), emissive_strength=30),
    "lantern glass": Material(emissive=(1.0, 0.82, 0.5)),
}

"""The built-in images of effects, drawn when first needed, and users' own."""

import os
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from fpsgl.scene.image_file import rgba_pixels
from fpsgl.scene.material import Texture
from fpsgl.scene.values import Array

SIZE = 128


def _ramp(values: Array, zero: float, one: float) -> Array:
    share = np.clip((values - zero) / (one - zero), 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def _noise(seed: int, smoothness: float = 1.0) -> Array:
    """Waves with random phases, weaker as they get shorter. Its deviation is 1."""
    across, down = np.meshgrid(np.arange(SIZE // 2 + 1), np.fft.fftfreq(SIZE, 1 / SIZE))
    phases = np.random.default_rng(seed).uniform(0, 2 * np.pi, across.shape)
    noise = np.fft.irfft2(np.exp(1j * phases) / (9 + across**2 + down**2) ** smoothness)
    return np.asarray((noise - noise.mean()) / noise.std())


def _puff(radius: Array, _: Array) -> tuple[Any, Array]:
    lumps = _noise(1, 1.2)
    return 0.88 + 0.06 * lumps, _ramp(radius - 0.11 * lumps, 0.9, 0.15) * _ramp(radius, 1, 0.8)


def _flash(radius: Array, angle: Array) -> tuple[Any, Array]:
    reach = 0.42 + 0.58 * np.abs(np.cos(2.5 * angle)) ** 8 * (0.8 + 0.2 * np.sin(2 * angle + 1))
    return 1, _ramp(radius / reach, 1, 0) ** 2.5


def _star(radius: Array, angle: Array) -> tuple[Any, Array]:
    return 1, _ramp(np.sqrt(radius) * (np.abs(np.cos(angle)) ** 0.5 + np.abs(np.sin(angle)) ** 0.5), 1, 0.65)


def _chip(radius: Array, angle: Array) -> tuple[Any, Array]:
    sides = [radius * np.cos(angle - turn) / far for turn, far in ((0.2, 0.55), (1.7, 0.7), (3, 0.5), (4.6, 0.62))]
    return 1 - 0.1 * np.argmax(sides, axis=0), _ramp(np.max(sides, axis=0), 1, 0.94)


def _hole(radius: Array, angle: Array) -> tuple[Any, Array]:
    ragged = radius * (1 + 0.14 * _noise(2, 0.9))
    cracks = np.abs(np.sin(3.5 * angle + 0.12 * _noise(3) + np.sin(2 * angle))) * radius
    soot = np.maximum(0.75 * _ramp(ragged, 0.95, 0.2), _ramp(cracks, 0.05, 0) * _ramp(ragged, 0.85, 0.4))
    rim = _ramp(ragged, 0.22, 0.3) * _ramp(ragged, 0.48, 0.32)
    return 0.05 + rim * (0.3 - 0.16 * np.sin(angle)), np.maximum(soot, _ramp(ragged, 0.5, 0.35))


def _scorch(radius: Array, angle: Array) -> tuple[Any, Array]:
    rays = 0.05 * np.sin(13 * angle + 3 * np.sin(5 * angle)) + 0.1 * _noise(4, 0.8)
    return 0.06, 0.92 * _ramp(radius * (1 + rays), 0.95, 0.2)


def _splat(radius: Array, _: Array) -> tuple[Any, Array]:
    return 1, _ramp(radius - 0.2 * _noise(5, 1.3) * np.minimum(2 * radius, 1) + _ramp(radius, 0.85, 1), 0.56, 0.52)


# Each gives a grey and an opacity, from the distance to the middle and the angle round it.
_PAINTERS: dict[str, Callable[[Array, Array], tuple[Any, Array]]] = {
    "glow": lambda radius, _: (1, _ramp(radius, 1, 0) ** 2),
    "dot": lambda radius, _: (1, _ramp(radius, 1, 0.8)),
    "ring": lambda radius, _: (1, _ramp(radius, 0.55, 0.92) ** 3 * _ramp(radius, 1, 0.92)),
    "puff": _puff,
    "flash": _flash,
    "star": _star,
    "chip": _chip,
    "hole": _hole,
    "scorch": _scorch,
    "splat": _splat,
}


def _paint(name: str) -> Array:
    x, y = np.meshgrid(*[np.linspace(-1, 1, SIZE)] * 2)
    radius = np.hypot(x, y)
    grey, opacity = _PAINTERS[name](radius, np.arctan2(-y, x))
    channels = np.stack(np.broadcast_arrays(grey, opacity * _ramp(radius, 1, 0.97)), axis=-1)
    return np.asarray(np.round(channels.clip(0, 1) * 255), np.uint8)


def clamped(image: Any) -> Texture:
    return Texture(image, wrap=("clamp", "clamp"))


IMAGES = {name: clamped(partial(_paint, name)) for name in _PAINTERS}


def image(source: Any, name: str) -> Texture:
    """A check: a built-in image's name, a file, a uint8 array, a Pillow image or a `Texture`."""
    if isinstance(source, Texture):
        return source
    if not isinstance(source, str | os.PathLike):
        return clamped(rgba_pixels(source, name))
    if source in IMAGES:
        return IMAGES[str(source)]
    if not (path := Path(source)).suffix and not path.exists():
        raise ValueError(f"{name} must be a file, or one of {', '.join(IMAGES)}, not {source!r}")
    return _read(path, path.absolute(), path.exists() and path.stat().st_mtime_ns)


@lru_cache(maxsize=64)
def _read(path: Path, *_identity: object) -> Texture:
    return clamped(rgba_pixels(path, "image"))

"""Panoramas of the light all round a scene, and Radiance's .hdr files, which hold them."""

import math
import os
import re
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from fpsgl.errors import LoadError
from fpsgl.scene import values
from fpsgl.scene.values import Array

MOST_PIXELS = 8192 * 4096
COARSE_HEIGHT = 32  # of the copy that rays sample, in which a small sun is not missed
_RESOLUTION = re.compile(rb"\n\r?\n([-+])Y +(\d{1,9}) +([-+])X +(\d{1,9}) *\r?\n")


class EnvironmentMap:
    """An equirectangular panorama, from a .hdr file or from linear [h, w, 3] radiance. Its middle is towards -Z."""

    def __init__(self, source: str | os.PathLike[str] | ArrayLike) -> None:
        pixels = read_hdr(Path(source)) if isinstance(source, str | os.PathLike) else source
        self.pixels = values.array(pixels, "map", (None, None, 3), np.float32)
        if not self.pixels.size or self.pixels.min() < 0:
            raise ValueError("map must have at least one pixel, and none below zero")

    def resized(self, height: int) -> Array:
        """Twice as wide as high. Each pixel is the mean of those that it covers, so no light is lost."""
        pixels = self.pixels
        for axis, size in enumerate((height, 2 * height)):
            starts = np.arange(size) * pixels.shape[axis] // size
            counts = np.maximum(np.diff(starts, append=pixels.shape[axis]), 1).astype("f4")
            pixels = np.add.reduceat(pixels, starts, axis) / np.expand_dims(counts, (1 - axis, 2))
        return pixels

    @cached_property
    def coarse(self) -> Array:
        return self.resized(COARSE_HEIGHT)

    def radiance(self, directions: Array) -> Array:
        """From [..., 3] unit directions, averaged over a few degrees."""
        x, y, z = np.moveaxis(directions, -1, 0)
        rows = np.minimum(np.arccos(y.clip(-1, 1)) / math.pi * COARSE_HEIGHT, COARSE_HEIGHT - 1).astype(int)
        columns = ((np.arctan2(x, -z) / math.pi + 1) * COARSE_HEIGHT).astype(int) % (2 * COARSE_HEIGHT)
        return np.asarray(self.coarse[rows, columns])


def panorama_directions(height: int) -> tuple[Array, Array]:
    """Of each pixel of a panorama: its direction, [h, 2h, 3], and its solid angle, [h, 2h]."""
    polar, azimuth = np.meshgrid(
        *((np.arange(n) + 0.5) * math.pi / height for n in (height, 2 * height)), indexing="ij"
    )
    ring = np.sin(polar)
    directions = np.stack([-ring * np.sin(azimuth), np.cos(polar), ring * np.cos(azimuth)], axis=-1)
    return directions, ring * (4 * math.pi / ring.sum())


def read_hdr(path: Path) -> Array:
    """float32 [h, w, 3], top row first."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise LoadError(path, str(error.strerror)) from None
    found = _RESOLUTION.search(data, 0, 1 << 16)
    if not data.startswith(b"#?") or not found or b"rle_xyze" in data[: found.start()]:
        raise LoadError(path, "it is not a Radiance .hdr picture in RGBE, stored in rows")
    height, width = int(found[2]), int(found[4])
    if not 0 < height * width <= MOST_PIXELS:
        raise LoadError(path, f"it is {width} x {height}, and must have from 1 to {MOST_PIXELS:,} pixels")
    try:
        rgbe = _scanlines(data, found.end(), height, width)
    except (IndexError, ValueError):
        raise LoadError(path, "it is cut short or damaged") from None
    scales = np.ldexp(np.float32(1), np.arange(-136, 120)) * (np.arange(256) > 0)
    pixels = rgbe[..., :3] * scales[rgbe[..., 3:]]
    return np.asarray(pixels[:: 1 if found[1] == b"-" else -1, :: 1 if found[3] == b"+" else -1])


def _scanlines(data: bytes, at: int, height: int, width: int) -> Array:
    """[h, w, 4] bytes. A row is plain pixels, or after a marker its four channels in turn, run-length encoded."""
    marker, rows = bytes([2, 2, width >> 8, width & 255]) if 8 <= width < 1 << 15 else None, []
    if marker is None:
        return np.frombuffer(data, np.uint8, 4 * width * height, at).reshape(height, width, 4)
    for _ in range(height):
        if not data.startswith(marker, at):
            rows.append(np.frombuffer(data, np.uint8, 4 * width, at).reshape(width, 4))
            at += 4 * width
            continue
        row, at = bytearray(), at + 4
        while len(row) < 4 * width:
            if (count := data[at]) > 128:
                row += data[at + 1 : at + 2] * (count - 128)
                at += 2
            else:
                row += data[at + 1 : at + 1 + count]
                at += 1 + count
        rows.append(np.frombuffer(row, np.uint8).reshape(4, width).T)
    return np.array(rows)

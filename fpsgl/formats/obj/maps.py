"""An MTL's texture statements, and the images that must be made from them to suit our materials."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from PIL import Image

from fpsgl.formats.images import EncodedImage
from fpsgl.formats.limits import MAGNITUDE
from fpsgl.formats.paths import ASSET_SUFFIX
from fpsgl.scene import Texture, transforms
from fpsgl.scene.values import Array

OPTION = re.compile(
    r"-(?:(o|s|t|mm)((?:\s+[-+]?[\d.,]+(?:e[-+]?\d+)?(?=\s)){1,3})"
    r"|(blend[uv]|bm|boost|cc|clamp|colorspace|imfchan|texres|type)\s+(\S+))\s+",
    re.IGNORECASE,
)
NAME_END = re.compile(rf"{ASSET_SUFFIX.pattern}[\"']?\s+(?=#|-[a-z]+\s)", re.IGNORECASE)  # before a comment or option
CHANNELS = {"r": 0, "g": 1, "b": 2, "m": 3}
GREY_TOLERANCE = 8  # levels by which the channels of a height map may differ, after JPEG
BUMP_SLOPE = 4 / 255  # for a step of one level between neighbouring pixels


class TextureMap(NamedTuple):
    image: EncodedImage
    options: dict[str, str]
    sharp: bool

    def texture(self, made: Callable[[], Array] | None = None) -> Texture:
        """Of its image, or of one made from it."""
        offset, scale = [*numbers(self.options.get("o", "")), 0, 0], [*numbers(self.options.get("s", "")), 1, 1]
        clamped = self.options.get("clamp", "").lower() == "on"
        return Texture(
            made or self.image,
            wrap=("clamp", "clamp") if clamped else ("repeat", "repeat"),
            mag_filter="nearest" if self.sharp else "linear",
            offset=(offset[0], 1 - scale[1] - offset[1]),  # OBJ's v runs up, and ours down
            scale=(scale[0], scale[1]),
        )

    @property
    def channel(self) -> int | None:
        return CHANNELS.get(self.options.get("imfchan", "").lower())


def parse_map(text: str) -> tuple[str, dict[str, str]]:
    """The file's name, and the options on either side of it."""
    options: dict[str, str] = {}

    def skip_options(start: int) -> int:
        while option := OPTION.match(text, start):
            options[(option[1] or option[3]).lower()] = option[2] or option[4]
            start = option.end()
        return start

    text += " "
    start = skip_options(0)
    end = found.end() if (found := NAME_END.search(text, start)) else len(text)
    skip_options(end)
    return text[start:end].strip().strip("\"'"), options


def numbers(text: str) -> list[float]:
    found = []
    for word in text.partition("#")[0].split():
        with suppress(ValueError):
            found.append(float(word.rstrip(",").replace(",", ".")))
    return [number for number in found if math.fabs(number) <= MAGNITUDE]


def with_opacity(color: TextureMap | None, opacity: TextureMap) -> Array:
    mask, channel = opacity.image(), opacity.channel
    if channel is None:
        channel = 3 if mask[..., 3].min() < 255 else 0
    pixels = np.array(color.image()) if color else np.full_like(mask, 255)
    pixels[..., 3] = _resized(mask[..., channel], pixels)
    return pixels


def as_metallic_roughness(metallic: TextureMap | None, roughness: TextureMap | None) -> Array:
    """In blue and in green, as glTF has them. One image named for both is packed so already."""
    packed = metallic and roughness and metallic.image is roughness.image
    layers = {
        place: given.image()[..., (place if packed else 0) if given.channel is None else given.channel]
        for place, given in ((2, metallic), (1, roughness))
        if given
    }
    pixels = np.full((*max(layers.values(), key=np.size).shape, 4), 255, np.uint8)
    for place, layer in layers.items():
        pixels[..., place] = _resized(layer, pixels)
    return pixels


def as_normals(bumps: TextureMap) -> Array:
    """`bump` holds heights by the specification, and normals when Blender writes it. Heights are grey."""
    pixels = bumps.image()
    height = pixels[..., 0].astype(np.float32)
    if np.abs(height - pixels[..., 2]).mean() > GREY_TOLERANCE:
        return pixels
    right, down = ((np.roll(height, -1, axis) - np.roll(height, 1, axis)) * BUMP_SLOPE / 2 for axis in (1, 0))
    normals = transforms.normalized(np.stack([-right, down, np.ones_like(height)], axis=-1))
    return np.dstack([np.rint(normals * 127.5 + 127.5).astype(np.uint8), pixels[..., 3]])


def _resized(layer: Array, like: Array) -> Array:
    return np.asarray(Image.fromarray(np.ascontiguousarray(layer)).resize((like.shape[1], like.shape[0])))

"""A picture as a user gives it: a file, a uint8 array, a Pillow image or a `Texture`."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from fpsgl.errors import LoadError
from fpsgl.scene.material import Texture
from fpsgl.scene.values import Array

LARGEST_IMAGE = 8192  # pixels a side


def rgba_pixels(source: Any, name: str) -> Array:
    from PIL import Image, ImageOps  # here, because the import takes 20 ms

    if isinstance(source, str | os.PathLike):
        try:
            if Path(source).exists() and not Path(source).is_file():
                raise LoadError(source, "is not a regular file")
            with Image.open(source) as file:
                if max(file.size) > LARGEST_IMAGE:
                    raise LoadError(source, f"is more than {LARGEST_IMAGE} pixels a side")
                upright = ImageOps.exif_transpose(file)
                is_deep = upright.mode.startswith("I")  # Pillow would clip 16 bits to 8
                source = (np.asarray(upright) >> 8).astype(np.uint8) if is_deep else upright.convert("RGBA")
        except (OSError, Image.DecompressionBombError) as error:
            cause = getattr(error, "strerror", None) or "is damaged, or is not a PNG, JPEG or WebP image"
            raise LoadError(source, cause) from None
    pixels = (source if isinstance(source, Texture) else Texture(source)).pixels()
    if max(pixels.shape) > LARGEST_IMAGE:
        raise ValueError(f"{name} can be {LARGEST_IMAGE} pixels a side, not {max(pixels.shape)}")
    return np.asarray(Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels).convert("RGBA"))

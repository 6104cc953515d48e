"""Image files. They are checked while loading, but decoded only if something draws them."""

import io
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module

import numpy as np
from PIL import Image, UnidentifiedImageError

from fpsgl.errors import LoadWarning
from fpsgl.formats.limits import ALL_PIXELS, IMAGE_PIXELS
from fpsgl.formats.source import Source, UnreadableError
from fpsgl.scene.values import Array

# Pillow knows others, but some run outside programs. The commonest come first, since later ones cost an import.
FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "DDS", "PPM", "TGA", "AVIF")
KTX2_MAGIC = b"\xabKTX 20"
JPEG_SCAN, JPEG_END = b"\xff\xda", b"\xff\xd9"
WHITE, FLAT_NORMAL = (255, 255, 255, 255), (128, 128, 255, 255)


@dataclass(eq=False)
class EncodedImage:
    """Call it for its pixels: uint8 [h, w, 4]."""

    data: bytes
    label: str
    has_alpha: bool
    fallback: tuple[int, int, int, int]

    def __call__(self) -> Array:
        try:
            with warnings.catch_warnings(action="ignore"), _open(self.data) as image:
                if image.mode.startswith("I"):  # Pillow would clip 16-bit grey, not scale it
                    return np.asarray(Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert("RGBA"))
                return np.asarray(image.convert("RGBA"))
        except Exception as error:  # Pillow's decoders raise many kinds
            warnings.warn(f"{self.label} cannot be decoded ({error}), so it is left out", LoadWarning, stacklevel=2)
            return np.array([[self.fallback]], np.uint8)


def read_image(source: Source, label: str, fetch: Callable[[], bytes], normals: bool = False) -> EncodedImage | None:
    """None, after a warning, if it is missing or is no usable image."""
    try:
        data = fetch()
        pixels, has_alpha = _inspect(data)
    except UnreadableError as error:
        source.warn(f"{label} {error}, so it is left out")
        return None
    if pixels > IMAGE_PIXELS.most:
        raise source.error(f"{label} is over the limit of {IMAGE_PIXELS.most:,} {IMAGE_PIXELS.of}")
    source.spend(ALL_PIXELS, pixels)
    return EncodedImage(data, f"{source.path}: {label}", has_alpha, FLAT_NORMAL if normals else WHITE)


def _inspect(data: bytes) -> tuple[int, bool]:
    """The number of pixels, and whether they have alpha."""
    if data.startswith(KTX2_MAGIC):
        raise UnreadableError("is KTX2, which is not supported (export PNG, JPEG or WebP)")
    try:
        with warnings.catch_warnings(action="ignore"), _open(data) as image:
            facts = image.width * image.height, image.has_transparency_data
            if facts[0] <= IMAGE_PIXELS.most:
                image.verify()
            if (
                image.format == "JPEG"
                and data.rfind(JPEG_END) < data.rfind(JPEG_SCAN)
                and facts[0] <= IMAGE_PIXELS.most
            ):
                image.load()  # it looks cut short, and `verify` does not read a JPEG
            return facts
    except Image.DecompressionBombError:
        return IMAGE_PIXELS.most + 1, False
    except Exception as error:
        raise UnreadableError(f"cannot be decoded ({error})") from None


def _open(data: bytes) -> Image.Image:
    import_module("PIL.WebPImagePlugin")  # or Pillow would import every plugin to find it
    with suppress(UnidentifiedImageError, KeyError):
        return Image.open(io.BytesIO(data), formats=FORMATS)
    raise ValueError("not a known kind of image")

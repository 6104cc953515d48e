"""Image files. They are checked while loading, but decoded only if something draws them."""

import io
import struct
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, UnidentifiedImageError

from fpsgl.errors import LoadWarning
from fpsgl.formats.context import LoadContext, UnreadableError
from fpsgl.formats.limits import ALL_PIXELS, IMAGE_PIXELS
from fpsgl.scene.values import Array

if TYPE_CHECKING:
    import opengl_basisu

# Pillow knows others, but some run outside programs. The commonest come first, since later ones cost an import.
FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "DDS", "PPM", "TGA", "AVIF")
KTX2_MAGIC = b"\xabKTX 20"
KTX2_SIZES = struct.Struct("<20x2I68xQ")  # width, height, and the first mipmap's unzipped bytes
GREY_SPREAD = 16  # compression tints grey by up to this much, of 255
JPEG_SCAN, JPEG_END = b"\xff\xda", b"\xff\xd9"
WHITE, FLAT_NORMAL = (255, 255, 255, 255), (128, 128, 255, 255)


@dataclass(eq=False)
class EncodedImage:
    """Call it for its pixels: uint8 [h, w, 4]."""

    data: bytes
    label: str
    has_alpha: bool
    normals: bool

    def __call__(self) -> Array:
        try:
            if self.data.startswith(KTX2_MAGIC):
                pixels = np.asarray(_open_ktx2(self.data).transcode("rgba8").data)
                return _with_three_axes(pixels) if self.normals and self.has_alpha else pixels
            with warnings.catch_warnings(action="ignore"), _open(self.data) as image:
                if image.mode.startswith("I"):  # Pillow would clip 16-bit grey, not scale it
                    return np.asarray(Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert("RGBA"))
                return np.asarray(image.convert("RGBA"))
        except Exception as error:  # the decoders raise many kinds
            warnings.warn(f"{self.label} cannot be decoded ({error}), so it is left out", LoadWarning, stacklevel=2)
            return np.array([[FLAT_NORMAL if self.normals else WHITE]], np.uint8)


def read_image(context: LoadContext, label: str, get: Callable[[], bytes], normals: bool) -> EncodedImage | None:
    """None, after a warning, if it is missing or is no usable image."""
    try:
        data = get()
        pixels, has_alpha = _inspect(data)
    except UnreadableError as error:
        context.warn(f"{label} {error}, so it is left out")
        return None
    if pixels > IMAGE_PIXELS.most:
        raise context.error(f"{label} is over the limit of {IMAGE_PIXELS.most:,} {IMAGE_PIXELS.of}")
    context.spend(ALL_PIXELS, pixels)
    return EncodedImage(data, f"{context.path}: {label}", has_alpha, normals)


def _inspect(data: bytes) -> tuple[int, bool]:
    """The number of pixels, and whether they have alpha."""
    if data.startswith(KTX2_MAGIC):
        return _inspect_ktx2(data)
    try:
        with warnings.catch_warnings(action="ignore"), _open(data) as image:
            pixels, has_alpha = image.width * image.height, image.has_transparency_data
            if pixels <= IMAGE_PIXELS.most:
                image.verify()
                if image.format == "JPEG" and data.rfind(JPEG_END) < data.rfind(JPEG_SCAN):
                    image.load()  # it looks cut short, and `verify` does not read a JPEG
            return pixels, has_alpha
    except Image.DecompressionBombError:
        return IMAGE_PIXELS.most + 1, False
    except Exception as error:
        raise UnreadableError(f"cannot be decoded ({error})") from None


def _inspect_ktx2(data: bytes) -> tuple[int, bool]:
    """Only the first picture is used, but every layer and face is unzipped with it, so they all count."""
    try:
        width, height, unzipped = KTX2_SIZES.unpack_from(data)
        if width * height > IMAGE_PIXELS.most:
            return width * height, False
        texture = _open_ktx2(data)
        pictures = texture.layers * texture.faces
        if not texture.supports("rgba8"):
            raise ValueError("it has a high dynamic range")
        # The transcoder would allocate whatever the file says. No codec takes over a byte a pixel, in blocks of 4 x 4.
        if unzipped > (width + 3) * (height + 3) * pictures:
            raise ValueError(f"{width} x {height} pixels cannot unzip to {unzipped:,} bytes")
    except (struct.error, ValueError) as error:
        cause = "it is cut short" if isinstance(error, struct.error) else error
        raise UnreadableError(f"is KTX2, but not whole ETC1S or UASTC ({cause})") from None
    return width * height * pictures, texture.has_alpha


def _with_three_axes(normals: Array) -> Array:
    """KTX encoders have a mode for normal maps, which keeps X as grey and Y as alpha, and drops Z."""
    if (abs(normals[..., 0].astype(np.int16) - normals[..., 2]) > GREY_SPREAD).any():
        return normals
    axis = np.linspace(-1, 1, 256)
    heights = np.rint(127.5 + 127.5 * np.sqrt((1 - axis[:, None] ** 2 - axis**2).clip(0))).astype(np.uint8)
    x, y = normals[..., 1], normals[..., 3]
    return np.stack([x, y, heights[x, y], np.full_like(x, 255)], axis=-1)


def _open_ktx2(data: bytes) -> "opengl_basisu.Texture":
    import opengl_basisu  # it fills its tables on import, which most levels need not wait for

    return opengl_basisu.open(data)


def _open(data: bytes) -> Image.Image:
    import_module("PIL.WebPImagePlugin")  # or Pillow would import every plugin to find it
    with suppress(UnidentifiedImageError, KeyError):
        return Image.open(io.BytesIO(data), formats=FORMATS)
    raise ValueError("not a known kind of image")

"""A signature in each picture's metadata, by which a later run knows its own output.

It holds a checksum of the file, because editors carry metadata over into what is then the user's own work.
"""

import io
import zlib
from typing import Any

from PIL import ExifTags, Image, PngImagePlugin

BLANK = "00000000"
PNG_CRC_BYTES = 4  # they follow the signature and depend on it, so the checksum leaves them out


def signed_picture(picture: Image.Image, format: str, kind: str, **options: Any) -> bytes:
    """The picture as a file, whose Software field reads "fpsgl KIND CHECKSUM". `options` are Pillow's."""
    software, file = _label(kind) + BLANK, io.BytesIO()
    if format == "PNG":
        options["pnginfo"] = PngImagePlugin.PngInfo()
        options["pnginfo"].add_text("Software", software)
    else:
        options["exif"] = Image.Exif()
        options["exif"][ExifTags.Base.Software] = software
    picture.save(file, format, **options)
    data = bytearray(file.getvalue())
    end = _sign(data, kind)
    if format == "PNG":
        data[end : end + PNG_CRC_BYTES] = zlib.crc32(data[data.rindex(b"tEXt", 0, end) : end]).to_bytes(PNG_CRC_BYTES)
    return bytes(data)


def signed_svg(svg: bytes, kind: str) -> bytes:
    data = bytearray(svg + f"\n<!-- {_label(kind)}{BLANK} -->\n".encode())
    _sign(data, kind)
    return bytes(data)


def is_signed(data: bytes, kind: str) -> bool:
    """Whether this is an output of that kind, unchanged."""
    if _label(kind).encode() not in data:
        return False
    _sign(again := bytearray(data), kind)
    return again == data


def _label(kind: str) -> str:
    return f"fpsgl {kind} "


def _sign(data: bytearray, kind: str) -> int:
    """Fills in the checksum, and returns where it ends."""
    label = _label(kind).encode()
    start = data.rindex(label) + len(label)
    end = start + len(BLANK)
    data[start:end] = b"%08x" % zlib.crc32(data[end + PNG_CRC_BYTES :], zlib.crc32(data[:start]))
    return end

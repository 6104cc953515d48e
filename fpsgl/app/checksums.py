"""A checksum in each picture's metadata, by which a later run knows its own output.

A mere tag would not do: editors carry metadata over into what is then the user's own work.
"""

import io
import zlib
from contextlib import suppress
from typing import Any

from PIL import ExifTags, Image, PngImagePlugin

BLANK = "00000000"
PNG_CRC_BYTES = 4  # they follow the checksum and depend on it, so it leaves them out


def picture_with_checksum(picture: Image.Image, format: str, kind: str, **options: Any) -> bytes:
    """The picture as a file, whose Software field reads "fpsgl KIND CHECKSUM". `options` are Pillow's."""
    software, file = f"fpsgl {kind} {BLANK}", io.BytesIO()
    if format == "PNG":
        options["pnginfo"] = PngImagePlugin.PngInfo()
        options["pnginfo"].add_text("Software", software)
    else:
        options["exif"] = Image.Exif()
        options["exif"][ExifTags.Base.Software] = software
    picture.save(file, format, **options)
    data = bytearray(file.getvalue())
    end = _write_checksum(data, kind)
    if format == "PNG":
        data[end : end + PNG_CRC_BYTES] = zlib.crc32(data[data.rindex(b"tEXt", 0, end) : end]).to_bytes(PNG_CRC_BYTES)
    return bytes(data)


def svg_with_checksum(svg: bytes, kind: str) -> bytes:
    data = bytearray(svg + f"\n<!-- fpsgl {kind} {BLANK} -->\n".encode())
    _write_checksum(data, kind)
    return bytes(data)


def checksum_matches(data: bytes, kind: str) -> bool:
    """Whether this is an output of that kind, unchanged."""
    with suppress(ValueError):  # it has none
        _write_checksum(again := bytearray(data), kind)
        return again == data
    return False


def _write_checksum(data: bytearray, kind: str) -> int:
    """Fills in the checksum, and returns where it ends."""
    label = f"fpsgl {kind} ".encode()
    start = data.rindex(label) + len(label)
    end = start + len(BLANK)
    data[start:end] = b"%08x" % zlib.crc32(data[end + PNG_CRC_BYTES :], zlib.crc32(data[:start]))
    return end

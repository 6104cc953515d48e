"""A user's font file, checked before Dear ImGui sees it."""

import io
from pathlib import Path

from PIL import ImageFont

from fpsgl.errors import LoadError

LARGEST_FONT = 128 * 2**20  # bytes
SIGNATURES = (b"\0\1\0\0", b"true", b"OTTO", b"ttcf")
DIRECTORY_BYTES = 4096  # the table directory is within these


def read_font(path: Path) -> bytes:
    try:
        if path.stat().st_size > LARGEST_FONT or not path.is_file():
            raise LoadError(path, f"is not a font file of up to {LARGEST_FONT // 2**20} MB")
        data = path.read_bytes()
    except OSError as error:
        raise LoadError(path, error.strerror or "cannot be read") from None
    if not data.startswith(SIGNATURES):
        raise LoadError(path, "is not a TrueType or OpenType font; convert a WOFF file to .ttf or .otf")
    if not any(table in data[:DIRECTORY_BYTES] for table in (b"glyf", b"CFF ")):
        raise LoadError(path, "has no TrueType or CFF outlines; use a static font that is not made of bitmaps")
    try:
        ImageFont.truetype(io.BytesIO(data)).getmask("Ag")  # ImGui's reader trusts a file, and FreeType does not
    except OSError:
        raise LoadError(path, "is a damaged font") from None
    if _last_table_end(data) > len(data):
        raise LoadError(path, "is a font that has been cut short")
    return data


def _last_table_end(data: bytes) -> int:
    """The directory has a count at byte 4, and from byte 12 a tag, checksum, offset and length for each table."""
    start = int.from_bytes(data[12:16]) if data.startswith(b"ttcf") else 0
    records = range(start + 12, start + 12 + 16 * int.from_bytes(data[start + 4 : start + 6]), 16)
    return max(int.from_bytes(data[at + 8 : at + 12]) + int.from_bytes(data[at + 12 : at + 16]) for at in records)

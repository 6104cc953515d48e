"""Users' files as text."""

import logging
import unicodedata

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it takes an empty file for one that it could not decode


def decode_text(data: bytes) -> str:
    """UTF-8, UTF-16 with a byte order mark, or else Windows-1252."""
    from bs4 import UnicodeDammit  # slow to import, and presets, GLB files and our own shaders do without it

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def fold(name: str) -> str:
    """Names that a person would call the same come out equal."""
    return unicodedata.normalize("NFC", name).casefold()

"""The envelope round a player's state, which makes damage and other settings plain to see."""

import zlib

import msgspec

from fpsgl.control.settings import Settings
from fpsgl.control.settings.model import as_table

MAGIC = b"fpsgl player"
CHECKSUM_BYTES = 4
UNSIMULATED = ("preset", "controls", "keys", "buttons", "audio")


def checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(CHECKSUM_BYTES, "little")


def header(settings: Settings) -> bytes:
    simulated = {name: table for name, table in as_table(settings).items() if name not in UNSIMULATED}
    return MAGIC + checksum(msgspec.json.encode(simulated))


def sealed(header: bytes, state: bytes) -> bytes:
    return header + state + checksum(header + state)


def unsealed(header: bytes, snapshot: bytes) -> bytes:
    if not isinstance(snapshot, bytes | bytearray | memoryview):
        raise TypeError(f"a snapshot is bytes, not {type(snapshot).__name__}")
    data = bytes(snapshot)
    if not data.startswith(MAGIC) or checksum(data[:-CHECKSUM_BYTES]) != data[-CHECKSUM_BYTES:]:
        raise ValueError("the snapshot is damaged, or is not a player's")
    if not data.startswith(header):
        raise ValueError("the snapshot was taken with other settings")
    return data[len(header) : -CHECKSUM_BYTES]

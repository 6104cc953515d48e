"""One line of a recording, to and from JSON.

Python holds the stray bytes of a file name that is not UTF-8 as lone surrogates. JSON can escape those, and msgspec
cannot, so such a line goes through the standard library.
"""

import json
from typing import Any

import msgspec


def _plain(value: Any) -> str | float:
    """Of numpy's scalars."""
    return str(value) if isinstance(value, str) else float(value)


_encoder = msgspec.json.Encoder(enc_hook=_plain)


def encode_line(record: msgspec.Struct) -> bytes:
    try:
        return _encoder.encode(record) + b"\n"
    except UnicodeEncodeError:
        return json.dumps(msgspec.to_builtins(record, enc_hook=_plain), separators=(",", ":")).encode() + b"\n"


def decode_line(line: str, decoder: "msgspec.json.Decoder[Any]") -> Any:
    """Raises msgspec.DecodeError or ValueError."""
    if "\\udc" in line:
        return msgspec.convert(json.loads(line, parse_float=_finite, parse_constant=_finite), decoder.type)
    return decoder.decode(line)


def _finite(number: str) -> float:
    return msgspec.json.decode(number, type=float)

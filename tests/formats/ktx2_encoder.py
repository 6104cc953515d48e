"""Writes KTX2 files in which each 4 x 4 block has one colour. `colors` is uint8 [rows, columns, 3 or 4]."""

import struct

import numpy as np

ETC1S_MODEL, UASTC_MODEL = 163, 166
BASIS_LZ, ZSTANDARD = 1, 2
CODE_LENGTH_ORDER = [17, 18, 19, 20, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15, 16]
FLAT_TABLE = "".join(
    [f"{256:014b}"[::-1], f"{21:05b}"[::-1], *("100" if length == 8 else "000" for length in CODE_LENGTH_ORDER)]
).ljust(14 + 5 + 3 * 21 + 256, "0")  # a Huffman table of 256 symbols, each 8 bits long


def bits(*parts):
    return np.packbits([int(digit) for digit in "".join(parts)], bitorder="little").tobytes()


def symbols(values):
    return "".join(f"{value:08b}" for value in np.ravel(values))


def uastc(colors, size=None, zstd=False):
    rgba = [[*color, 255][:4] for color in colors.reshape(-1, colors.shape[2]).tolist()]
    level = b"".join((0x17 | int.from_bytes(bytes(color), "little") << 5).to_bytes(16, "little") for color in rgba)
    stored = level
    if zstd:  # a frame with one raw block
        stored = b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(level)) + (len(level) << 3 | 1).to_bytes(3, "little")
        stored += level
    channels = [3 if colors.shape[2] == 4 else 0]
    return container(colors, size, UASTC_MODEL, channels, ZSTANDARD if zstd else 0, b"", stored, len(level))


def etc1s(colors, size=None):
    """Every block has an endpoint of its own, and alpha is a second, grey picture. Colours lose three bits."""
    rows, columns, depth = colors.shape
    pictures = [colors[..., :3], colors[..., [3, 3, 3]]] if depth == 4 else [colors]
    endpoints = np.reshape(pictures, (-1, 3)).astype(int) >> 3
    deltas = np.pad(np.diff(endpoints, axis=0, prepend=16) % 32, [(0, 0), (1, 0)])  # the least intensity comes first
    codebook = bits(FLAT_TABLE * 4, "0", symbols(deltas))
    selectors = bits("001", "01" * 16)  # just one, stored raw
    tables = bits(FLAT_TABLE * 4, "1".ljust(13, "0"))
    slices = []
    for first in range(0, len(endpoints), rows * columns):
        codes = []
        for row, column in np.ndindex(rows, columns):
            codes += [255] if row % 2 == column % 2 == 0 else []  # no endpoint of these 2 x 2 blocks is predicted
            codes += [1 if row or column else first, 0]
        slices.append(bits(symbols(codes)))
    color, alpha = [*slices, b""][:2]
    shared = struct.pack("<2H4I", len(endpoints), 1, len(codebook), len(selectors), len(tables), 0)
    shared += struct.pack("<5I", 0, 0, len(color), len(color) if alpha else 0, len(alpha))
    shared += codebook + selectors + tables
    return container(colors, size, ETC1S_MODEL, [0, 15][: len(slices)], BASIS_LZ, shared, color + alpha, 0)


def container(colors, size, model, channels, scheme, shared, level, unzipped):
    width, height = size or (4 * colors.shape[1], 4 * colors.shape[0])
    length = 28 + 16 * len(channels)
    descriptor = struct.pack("<2I2H8B8x", length, 0, 2, length - 4, model, 1, 2, 0, 3, 3, 0, 0)
    descriptor += b"".join(struct.pack("<H2B8xI", 0, 127, channel, 2**32 - 1) for channel in channels)
    start = 104 + length
    header = b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<9I", 0, 1, width, height, 0, 0, 1, 1, scheme)
    header += struct.pack("<4I2Q", 104, length, 0, 0, start if shared else 0, len(shared))
    return header + struct.pack("<3Q", start + len(shared), len(level), unzipped) + descriptor + shared + level

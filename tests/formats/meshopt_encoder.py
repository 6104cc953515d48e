"""Writes the streams of KHR_meshopt_compression. It picks among the encodings at random, not the smallest."""

import random

import numpy as np

GROUP_BITS = {None: (0, 2, 4, 8), 0: (0, 1, 2, 4), 1: (1, 2, 4, 8)}  # by control mode; version 0 has none
CODE_TABLE = bytes([0x00, 0x10, 0x01, 0x20, 0x02, 0x21, 0x12, 0x30, 0x03, 0x31, 0x13, 0x32, 0x23, 0x11, 0, 0])


def zigzag(delta):
    return 2 * delta if delta >= 0 else -2 * delta - 1


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def two_bit_fields(values):
    return bytes(sum(v << 2 * i for i, v in enumerate(values[at : at + 4])) for at in range(0, len(values), 4))


def encode_attributes(rows, version=0, seed=0):
    rng = random.Random(seed)
    rows = np.ascontiguousarray(rows).reshape(len(rows), -1).view(np.uint8)
    stride = rows.shape[1]
    channels = [rng.choice([0, 1, 2 | rng.randrange(16) << 4]) if version else 0 for _ in range(stride // 4)]
    deltas = np.hstack([channel_deltas(rows[:, 4 * i : 4 * i + 4].copy(), mode) for i, mode in enumerate(channels)])
    data, block = bytes([0xA0 + version]), min(8192 // stride & ~15, 256)
    for start in range(0, len(rows), block):
        columns = deltas[start : start + block].T.tolist()
        controls = [rng.choice([0, 1, 3] if any(column) else [0, 1, 2, 3]) if version else None for column in columns]
        data += two_bit_fields(controls) if version else b""
        data += b"".join(encode_column(*pair, rng) for pair in zip(columns, controls, strict=True))
    tail = rows[0].tobytes() + (bytes(channels) if version else b"")
    return data + tail.rjust(24 if version else 32, b"\0")


def channel_deltas(rows, mode):
    values = rows.view({0: "i1", 1: "<i2"}.get(mode, "<u4"))
    before = np.vstack([values[:1], values[:-1]])
    if mode > 1:
        changed, turn = values ^ before, mode >> 4
        return (changed << turn | changed >> (32 - turn) % 32).view(np.uint8)
    deltas = values - before
    return np.where(deltas < 0, ~(deltas << 1), deltas << 1).view(np.uint8)


def encode_column(deltas, control, rng):
    if control in (2, 3):
        return bytes(deltas) if control == 3 else b""
    modes, data, widths = [], b"", GROUP_BITS[control]
    for start in range(0, len(deltas), 16):
        group = (deltas[start : start + 16] + [0] * 16)[:16]
        bits = rng.choice([bits for bits in widths if bits or not any(group)])
        modes.append(widths.index(bits))
        if bits:
            sentinel = 2**bits - 1
            digits = [int(digit) for delta in group for digit in f"{min(delta, sentinel):0{bits}b}"]
            data += np.packbits(digits, bitorder="little" if bits == 1 else "big").tobytes()
            data += bytes(delta for delta in group if delta >= sentinel and bits < 8)
    return two_bit_fields(modes) + data


def encode_indices(indices, seed=0):
    rng, baselines, data = random.Random(seed), [0, 0], b"\xd1"
    for index in map(int, indices):
        which = rng.randrange(2)
        data += varint(zigzag(index - baselines[which]) << 1 | which)
        baselines[which] = index
    return data + bytes(4)


def encode_triangles(indices):
    codes, data = bytearray(), bytearray()
    edges, vertices, following, last = [], [], 0, 0  # the newest come first

    def corner(index, recent):
        """Its code, given the vertices that codes from 1 up would mean."""
        nonlocal following, last
        if index == following:
            following += 1
            return 0, b""
        if index in recent:
            return recent.index(index) + 1, b""
        delta, last = index - last, index
        return 15, varint(zigzag(delta))

    for a, b, c in np.reshape(indices, (-1, 3)).tolist():
        if (a, b) in edges[:15]:
            code, spelled = corner(c, vertices[1:13])
            vertices[:0] = [c] if code in (0, 15) else []
            code, spelled = {b"\1": (13, b""), b"\2": (14, b"")}.get(spelled, (code, spelled))
            codes.append(edges.index((a, b)) << 4 | code)
            data += spelled
        else:
            following = 0 if (a, b, c) == (0, 1, 2) else following
            if (b, c) == (following, following + 1):  # codes 0 and 0 after a spelled one would mean a restart
                last, first, rest = b, (15, varint(zigzag(a - last))), (15, varint(zigzag(b - a)))
                parts = [first, rest, corner(c, vertices[:14])]
            else:
                parts = [corner(a, []), corner(b, vertices[:14]), corner(c, vertices[:14])]
            others = parts[1][0] << 4 | parts[2][0]
            if parts[0][0] == 0 and others in CODE_TABLE and (a, b, c) != (0, 1, 2):
                codes.append(0xF0 | CODE_TABLE.index(others))
            else:
                codes.append(0xFF if parts[0][0] else 0xFE)
                data += bytes([others]) + b"".join(spelled for _, spelled in parts)
            vertices[:0] = [index for index, (code, _) in zip((a, b, c), parts, strict=True) if code in (0, 15)][::-1]
            edges.insert(0, (b, a))
        edges[:0] = [(a, c), (c, b)]
    return b"\xe1" + bytes(codes + data) + CODE_TABLE

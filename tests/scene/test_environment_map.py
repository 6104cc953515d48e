import contextlib
import random

import numpy as np
import pytest

from fpsgl import Environment, LoadError

HEADER = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 8\n"
# Red is a run, green is literal, and blue and the exponent are runs. The second row is plain.
ROWS = bytes([2, 2, 0, 8, 136, 128, 8, *range(0, 128, 16), 136, 0, 136, 130]) + bytes([0, 0, 64, 128]) * 8


def read(tmp_path, data):
    (tmp_path / "sky.hdr").write_bytes(data)
    return Environment(map=tmp_path / "sky.hdr").map.pixels


def test_packed_and_plain_rows_are_read_either_way_up(tmp_path):
    wanted = np.array([[(2, n / 4, 0) for n in range(8)], [(0, 0, 0.25)] * 8])
    assert np.array_equal(read(tmp_path, HEADER + ROWS), wanted)
    assert np.array_equal(read(tmp_path, HEADER.replace(b"\n", b"\r\n").replace(b"-Y", b"+Y") + ROWS), wanted[::-1])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x89PNG", "not a Radiance"),
        (HEADER + ROWS[:-1], "cut short"),
        (HEADER.replace(b"Y 2", b"Y 99999999"), "pixels"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, data, cause):
    with pytest.raises(LoadError, match=f"sky.hdr.*{cause}"):
        read(tmp_path, data)


def test_a_damaged_file_is_read_or_refused(tmp_path):
    dice = random.Random(0)
    for _ in range(200):
        data = bytearray(HEADER + ROWS)
        data[dice.randrange(len(data))] = dice.randrange(256)
        with contextlib.suppress(LoadError):
            assert np.isfinite(read(tmp_path, data)).all()

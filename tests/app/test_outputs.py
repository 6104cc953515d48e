"""An output replaces only an earlier one of its kind."""

import io
from xml.dom import minidom

import numpy as np
import pytest
from PIL import Image

from fpsgl.app.checksums import checksum_matches, picture_with_checksum, svg_with_checksum
from fpsgl.app.errors import UsageError
from fpsgl.app.outputs import check_picture, check_run_outputs
from fpsgl.app.trace import COLUMNS

NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8))


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP"])
def test_a_picture_is_ours_until_it_is_edited_even_if_its_metadata_is_kept(format):
    data = picture_with_checksum(NOISE, format, "shot")
    Image.open(io.BytesIO(data)).verify()
    assert checksum_matches(data, "shot") and not checksum_matches(data, "tour")
    picture, edited = Image.open(io.BytesIO(data)), io.BytesIO()
    exif = picture.getexif()
    exif.setdefault(305, picture.info.get("Software"))
    picture.rotate(90).save(edited, format, exif=exif)
    assert b"fpsgl shot " in edited.getvalue() and not checksum_matches(edited.getvalue(), "shot")


def test_a_signed_graph_is_still_xml():
    data = svg_with_checksum(b"<svg><text>a</text></svg>", "flame graph")
    assert minidom.parseString(data).documentElement.tagName == "svg"
    assert checksum_matches(data, "flame graph") and not checksum_matches(data.replace(b">a<", b">b<"), "flame graph")


def test_a_texture_that_the_level_asked_for_in_vain_is_not_written(tmp_path):
    with pytest.raises(UsageError, match="already used"):
        check_picture(tmp_path / "wall.png", "shot", [tmp_path / "a\0", tmp_path / ("n" * 999), tmp_path / "wall.png"])


@pytest.mark.parametrize(
    "table",
    [
        "time,x,y,z,temperature\n0,1,2,3,20.5\n",
        "time,x,y,z,yaw\n0,1,2,3,4\n",
        "time,x,y,z,speed\n",
        f"{COLUMNS},my notes\n",
        f"\ufeff{COLUMNS}\r\nsaved by a spreadsheet\r\n",
    ],
)
def test_a_users_table_is_not_taken_for_a_trace(tmp_path, table):
    (tmp_path / "table.csv").write_bytes(table.encode())
    with pytest.raises(UsageError, match="not a trace"):
        check_run_outputs(tmp_path / "table.csv", None, [])

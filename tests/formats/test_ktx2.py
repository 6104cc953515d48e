import struct
import warnings
from functools import partial

import numpy as np
import pytest

import fpsgl
from fpsgl.formats.context import LoadContext
from fpsgl.formats.images import read_image
from tests.formats.files import Gltf, data_uri, only_part
from tests.formats.ktx2_encoder import etc1s, uastc

COLORS = np.random.default_rng(0).integers(0, 256, (3, 5, 4), np.uint8)
ENCODERS = {"etc1s": etc1s, "uastc": uastc, "zstd": partial(uastc, zstd=True)}
each_codec = pytest.mark.parametrize("encode", ENCODERS.values(), ids=ENCODERS)


def load_material(folder, data, role="emissiveTexture"):
    gltf = Gltf()
    gltf["extensionsUsed"] = gltf["extensionsRequired"] = ["KHR_texture_basisu"]
    image = gltf.add("images", uri=data_uri(data), mimeType="image/ktx2")
    gltf.square({role: {"index": gltf.add("textures", extensions={"KHR_texture_basisu": {"source": image}})}})
    return only_part(gltf.load(folder)).material


def changed(data, offset, layout, *values):
    data = bytearray(data)
    struct.pack_into(layout, data, offset, *values)
    return bytes(data)


@each_codec
@pytest.mark.parametrize("depth", [3, 4])
@pytest.mark.parametrize("size", [(20, 12), (17, 10)])
def test_a_texture_has_its_colours_with_the_top_row_first(tmp_path, encode, depth, size):
    pixels = load_material(tmp_path, encode(COLORS[..., :depth], size)).emissive_map.pixels()
    expected = COLORS.repeat(4, axis=0).repeat(4, axis=1)[: size[1], : size[0]].astype(int)
    expected[..., depth:] = 255
    assert pixels == pytest.approx(expected, abs=9 if encode is etc1s else 0)


@pytest.mark.parametrize("stored", [(204, 204, 204, 128), (204, 128, 229, 255), (204, 128, 229)])
def test_a_normal_map_has_three_axes_though_only_two_were_stored(tmp_path, stored):
    pixels = load_material(tmp_path, uastc(np.uint8([[stored]])), "normalTexture").normal_map.pixels()
    assert pixels[0, 0] == pytest.approx((204, 128, 229, 255), abs=1)


def test_grey_with_alpha_stays_so_where_it_is_a_colour(tmp_path):
    pixels = load_material(tmp_path, uastc(np.uint8([[(204, 204, 204, 128)]]))).emissive_map.pixels()
    assert pixels[0, 0].tolist() == [204, 204, 204, 128]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (uastc(COLORS)[:90], "cut short"),
        (etc1s(COLORS)[:-1], "not a valid"),
        (changed(uastc(COLORS), 12, "<I", 43), "vkFormat 43"),
        (changed(uastc(COLORS, zstd=True), 96, "<Q", 2**31 - 1), "cannot unzip"),
    ],
    ids=["cut header", "cut pixels", "plain RGBA", "vast when unzipped"],
)
def test_an_unusable_texture_is_left_out_with_a_warning(tmp_path, data, cause):
    with pytest.warns(fpsgl.LoadWarning, match=f"is KTX2.*{cause}"):
        assert load_material(tmp_path, data).emissive_map is None


def test_damaged_zstd_is_a_warning_when_drawn(tmp_path):
    texture = load_material(tmp_path, uastc(COLORS, zstd=True).replace(b"\x28\xb5", b"??")).emissive_map
    with pytest.warns(fpsgl.LoadWarning, match="cannot be decoded"):
        assert texture.pixels().tolist() == [[[255] * 4]]


@pytest.mark.parametrize("sizes", [(16_384, 16_384, 0, 0), (2**32 - 1, 2**32 - 1, 0, 0), (4096, 4096, 0, 9)])
def test_too_many_pixels_are_refused_before_decoding(tmp_path, sizes):
    with pytest.raises(fpsgl.LoadError, match="pixels in one image"):
        load_material(tmp_path, changed(etc1s(COLORS), 20, "<4I", *sizes))


@each_codec
def test_changed_bytes_give_pixels_or_a_warning(encode):
    rng, data = np.random.default_rng(0), np.frombuffer(encode(COLORS), np.uint8)
    beyond_sizes = np.r_[12:20, 36 : len(data)]
    for _ in range(500):
        damaged, source = data.copy(), LoadContext("level.glb")
        damaged[rng.choice(beyond_sizes, rng.integers(1, 4))] = rng.choice([0, 1, 255, rng.integers(256)])
        image = read_image(source, "image", damaged.tobytes, normals=False)
        with warnings.catch_warnings(record=True, action="always") as warned:
            assert source.warnings if image is None else image().shape == (12, 20, 4) or warned

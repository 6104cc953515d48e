import math

import numpy as np
import pytest

import fpsgl
from tests.formats.files import Gltf, data_uri, image_bytes, only_part, pixels

RED_BLUE = [[255, 0, 0, 255], [0, 0, 255, 255]]


def material(tmp_path, **fields):
    gltf = Gltf()
    gltf.square(fields)
    return only_part(gltf.load(tmp_path)).material


def test_linear_factors_become_srgb(tmp_path):
    pbr = {"baseColorFactor": [0.214, 0, 1.2, 0.25], "metallicFactor": 0.5}
    found = material(tmp_path, name="tile", pbrMetallicRoughness=pbr, alphaMode="MASK", extras={"grid": False})
    assert found.color == pytest.approx((0.5, 0, 1), abs=1e-3)
    assert (found.name, found.alpha, found.alpha_mode, found.metallic, found.grid) == ("tile", 0.25, "mask", 0.5, False)


def test_specular_glossiness_keeps_its_colour(tmp_path):
    glossy = {"diffuseFactor": [0, 1, 0, 1], "specularFactor": [0.04] * 3, "glossinessFactor": 0.25}
    found = material(tmp_path, extensions={"KHR_materials_pbrSpecularGlossiness": glossy})
    assert (*found.color, found.metallic, found.roughness) == pytest.approx((0, 1, 0, 0, 0.75))


def test_vertex_colours_with_no_material_show_undimmed(tmp_path):
    gltf = Gltf()
    gltf.square()["attributes"]["COLOR_0"] = gltf.accessor([(1, 0.214, 0)] * 4)
    mesh, found = only_part(gltf.load(tmp_path))
    assert (*mesh.colors[0], *found.color) == pytest.approx((1, 0.5, 0, 1, 1, 1), abs=1e-3)


def test_glass_and_clear_coat_are_read(tmp_path):
    extensions = {
        "KHR_materials_transmission": {"transmissionFactor": 1},
        "KHR_materials_ior": {"ior": 1.33},
        "KHR_materials_volume": {"thicknessFactor": 2, "attenuationColor": [1, 0.214, 0], "attenuationDistance": 3},
        "KHR_materials_clearcoat": {"clearcoatFactor": 0.5, "clearcoatRoughnessFactor": 0.25},
    }
    found = material(tmp_path, extensions=extensions)
    assert (found.transmission, found.ior, found.thickness, found.attenuation_distance) == (1, 1.33, 2, 3)
    assert found.attenuation_color == pytest.approx((1, 0.5, 0), abs=1e-3)
    assert (found.clearcoat, found.clearcoat_roughness) == (0.5, 0.25)


def test_unlit_and_emissive_strength_are_read(tmp_path):
    extensions = {"KHR_materials_unlit": {}, "KHR_materials_emissive_strength": {"emissiveStrength": 4}}
    found = material(tmp_path, emissiveFactor=[2, 0, 0], extensions=extensions)
    assert (found.unlit, *found.emissive, found.emissive_strength) == pytest.approx((True, 1, 0, 0, 8))


@pytest.mark.parametrize("place", ["file", "view", "uri"])
def test_an_image_is_read_wherever_it_is_kept(tmp_path, place):
    gltf, data = Gltf(), image_bytes()
    (tmp_path / "100% red.png").write_bytes(data)
    places = {
        "file": {"uri": "100%25%20red.png"},
        "view": {"bufferView": gltf.view(data)},
        "uri": {"uri": data_uri(data)},
    }
    gltf.textured_square(**places[place])
    assert pixels(only_part(gltf.load(tmp_path)).material.color_map) == RED_BLUE


def test_a_required_webp_texture_is_read(tmp_path):
    gltf = Gltf()
    gltf.textured_square(uri=data_uri(image_bytes(kind="WEBP", lossless=True)))
    gltf.update(textures=[{"extensions": {"EXT_texture_webp": {"source": 0}}}], extensionsRequired=["EXT_texture_webp"])
    assert pixels(only_part(gltf.load(tmp_path)).material.color_map) == RED_BLUE


def test_sixteen_bit_grey_is_scaled_and_not_clipped(tmp_path):
    gltf = Gltf()
    gltf.textured_square(uri=data_uri(image_bytes([0x4000, 0xFFFF], dtype=np.uint16)))
    assert pixels(only_part(gltf.load(tmp_path)).material.color_map) == [[64, 64, 64, 255], [255] * 4]


def test_sampler_transform_and_a_third_uv_set_are_kept(tmp_path):
    gltf = Gltf()
    gltf.textured_square(uri=data_uri(image_bytes()))["attributes"]["TEXCOORD_2"] = gltf.accessor([(7, 8)] * 4)
    gltf["textures"][0]["sampler"] = gltf.add("samplers", magFilter=9728, minFilter=9985, wrapS=33071, wrapT=33648)
    transform = {"offset": [1, 2], "rotation": math.pi, "scale": [3, 4], "texCoord": 2}
    gltf["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = {
        "KHR_texture_transform": transform
    }
    mesh, found = only_part(gltf.load(tmp_path))
    texture = found.color_map
    assert (texture.wrap, texture.mag_filter, texture.mipmaps) == (("clamp", "mirror"), "nearest", "nearest")
    assert (texture.offset, texture.rotation, texture.scale) == ((1, 2), 180, (3, 4))
    assert (mesh.uvs, mesh.uvs2)[texture.uv_set][0].tolist() == [7, 8]


NOISE = np.random.default_rng(0).integers(0, 255, (500, 3))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (None, "does not exist"),
        (b"", "cannot be decoded"),
        (b"not a picture at all", "cannot be decoded"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 1 1\n", "cannot be decoded"),
        (image_bytes(NOISE)[:-300], "cannot be decoded"),
        (image_bytes(NOISE, "JPEG")[:-300], "cannot be decoded"),
        (image_bytes(NOISE, "WEBP")[:-100], "cannot be decoded"),
        (b"\xabKTX 20\xbb\r\n\x1a\n", "is KTX2"),
        (b"version https://git-lfs.github.com/spec/v1\n", "is a Git LFS pointer"),
    ],
    ids=["missing", "empty", "text", "postscript", "cut png", "cut jpeg", "cut webp", "ktx2", "lfs"],
)
def test_a_bad_texture_gives_one_warning_and_the_level_opens(tmp_path, data, cause):
    gltf = Gltf()
    gltf.textured_square(uri="wall.png")
    gltf.textured_square(uri="wall.png")
    if data is not None:
        (tmp_path / "wall.png").write_bytes(data)
    with pytest.warns(fpsgl.LoadWarning, match=f"model.glb: image 'wall.png' {cause}") as warned:
        scene = gltf.load(tmp_path)
    assert len(warned) == 1
    assert [node.material.color_map for node in scene.nodes] == [None, None]


def test_damage_that_only_decoding_shows_is_a_warning_when_drawn(tmp_path):
    gltf = Gltf()
    gltf.textured_square(uri=data_uri(image_bytes(NOISE, "BMP")[:-300]))
    texture = only_part(gltf.load(tmp_path)).material.color_map
    with pytest.warns(fpsgl.LoadWarning, match="image 0 cannot be decoded"):
        assert pixels(texture) == [[255] * 4]


@pytest.mark.parametrize(("given", "expected"), [(20, 20), (6830, 10)])
def test_lamps_in_candelas_are_brought_into_range(tmp_path, given, expected):
    gltf = Gltf()
    gltf.square(extensions={"KHR_lights_punctual": {"light": 0}})
    lamp = {"type": "spot", "intensity": given, "spot": {"outerConeAngle": math.pi / 6}}
    gltf["extensions"] = {"KHR_lights_punctual": {"lights": [lamp]}}
    light = gltf.load(tmp_path).nodes[0].light
    assert (light.kind, light.intensity, light.outer_angle) == ("spot", pytest.approx(expected), pytest.approx(30))

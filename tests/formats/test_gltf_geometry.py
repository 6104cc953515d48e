import math

import DracoPy
import numpy as np
import pytest

import fpsgl
from tests.formats.files import SQUARE, Gltf, areas, only_part, pack, pack_rows, soup
from tests.formats.meshopt_encoder import encode_indices, encode_triangles

SQUARE_SOUP = np.array(SQUARE)[[[0, 1, 2], [0, 2, 3]]]
QUARTER_TURN_ABOUT_Y = [0, math.sqrt(0.5), 0, math.sqrt(0.5)]


@pytest.fixture
def gltf():
    return Gltf()


@pytest.mark.parametrize("name", ["a.glb", "a.gltf"])
def test_binary_and_embedded_files_give_the_same_square(gltf, tmp_path, name):
    gltf.square()
    assert (soup(fpsgl.load_scene(gltf.save(tmp_path / name))) == SQUARE_SOUP).all()


@pytest.mark.parametrize(
    "uri", ["my%20data%2Fshape.bin", "my data/shape.bin", "My Data\\SHAPE.BIN", "./my%20data/shape.bin"]
)
def test_a_buffer_is_found_however_its_uri_is_spelt(gltf, tmp_path, uri):
    gltf.square()
    (tmp_path / "my data").mkdir()
    (tmp_path / "my data/shape.bin").write_bytes(gltf.binary)
    assert (soup(fpsgl.load_scene(gltf.save(tmp_path / "a.gltf", uri))) == SQUARE_SOUP).all()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_gltf_saved_by_a_text_editor_keeps_its_names(gltf, tmp_path, encoding):
    gltf.square(name="NAME", extras=None)
    path = gltf.save(tmp_path / "a.gltf")
    path.write_bytes(path.read_text().replace("NAME", "Tür").replace("\n", "\r\n").encode(encoding))
    assert fpsgl.load_scene(path).nodes[0].name == "Tür"


def test_whole_numbers_may_be_written_with_a_point(gltf, tmp_path):
    gltf.square()["mode"] = 4.0
    gltf["accessors"][0] |= {"count": 4.0, "componentType": 5126.0}
    assert (soup(gltf.load(tmp_path)) == SQUARE_SOUP).all()


def test_children_follow_their_parents_and_only_the_default_scene_shows(gltf, tmp_path):
    gltf.square(translation=[1, 0, 0])
    gltf.add("nodes", children=[0], rotation=QUARTER_TURN_ABOUT_Y, scale=[2, 2, 2])
    gltf.add("nodes", children=[1], matrix=[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 5, 0, 1])
    gltf.square()
    gltf.update(scene=1, scenes=[{"nodes": [3]}, {"nodes": [2]}])
    assert soup(gltf.load(tmp_path))[0] == pytest.approx(np.array([(0, 5, -2), (0, 5, -4), (0, 7, -4)]))


def test_z_up_and_scale_reach_animations_and_lamps(gltf, tmp_path):
    gltf.square(name="wall", extensions={"KHR_lights_punctual": {"light": 0}})
    gltf["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 3, "range": 5}]}}
    gltf.clip(0, "translation", [0, 1], [(0, 0, 0), (0, 1, 3)])
    scene = gltf.load(tmp_path, scale=2, up="z")
    assert areas(scene).sum(axis=0) == pytest.approx((0, 4, 0))
    scene.animations[0].apply(1, loop=False)
    wall = scene.find("wall")
    assert wall.world_position == pytest.approx((0, 6, -2))
    assert (wall.light.range, wall.light.intensity) == (10, 12)


@pytest.mark.parametrize("seed", range(20))
def test_any_stride_offset_and_quantization_gives_the_stored_numbers(gltf, tmp_path, seed):
    random = np.random.default_rng(seed)
    dtype = str(random.choice(["int8", "uint8", "int16", "uint16"]))
    limits, normalized = np.iinfo(dtype), bool(seed % 2)
    table = random.integers(limits.min, limits.max, (6, 4 * random.integers(2, 5)), dtype, endpoint=True)
    table[0, 4] = limits.min
    position = gltf.accessor(table[:, :3], dtype, normalized=normalized, byteOffset=4 * table.itemsize)
    gltf["accessors"][0]["bufferView"] = gltf.view(table.tobytes(), byteStride=table.strides[0])
    gltf.add("nodes", mesh=gltf.add("meshes", primitives=[{"attributes": {"POSITION": position}}]))
    expected = np.maximum(table[:, 4:7] / limits.max, -1) if normalized else table[:, 4:7]
    assert soup(gltf.load(tmp_path)).reshape(6, 3) == pytest.approx(expected)


@pytest.mark.parametrize("based", [True, False])
def test_sparse_values_replace_stored_ones_or_zeros(gltf, tmp_path, based):
    gltf.square()
    indices, values = gltf.view(bytes([2])), gltf.view(np.float32([7, 8, 9]).tobytes())
    sparse = {"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}}
    gltf["accessors"][0] |= {"sparse": sparse, "bufferView": 0 if based else None}
    assert soup(gltf.load(tmp_path))[0].tolist() == [[0, 0, 0], [based, 0, 0], [7, 8, 9]]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        (0, [[0], [1], [3], [2]]),
        (1, [[0, 1], [3, 2]]),
        (2, [[0, 1], [1, 3], [3, 2], [2, 0]]),
        (3, [[0, 1], [1, 3], [3, 2]]),
        (4, [[0, 1, 3]]),
        (5, [[0, 1, 3], [1, 2, 3]]),
        (6, [[1, 3, 0], [3, 2, 0]]),
    ],
)
def test_every_primitive_mode_is_assembled_as_specified(gltf, tmp_path, mode, expected):
    gltf.square().update(mode=mode, indices=gltf.accessor([0, 1, 3, 2], "uint8"))
    assert only_part(gltf.load(tmp_path)).mesh.indices.tolist() == expected


def test_primitives_that_share_a_long_vertex_list_keep_only_their_own(gltf, tmp_path):
    points = np.arange(3000).reshape(-1, 3)
    primitive = {"attributes": {"POSITION": gltf.accessor(points)}, "indices": gltf.accessor([900, 5, 70], "uint16")}
    gltf.add("nodes", mesh=gltf.add("meshes", primitives=[primitive]))
    scene = gltf.load(tmp_path)
    assert len(only_part(scene).mesh.vertices) == 3
    assert (soup(scene)[0] == points[[900, 5, 70]]).all()


def test_instances_are_placed_inside_their_node(gltf, tmp_path):
    attributes = {
        "TRANSLATION": gltf.accessor([(0, 0, 0), (5, 0, 0)]),
        "ROTATION": gltf.accessor([(0, 0, 0, 127), (0, 0, 127, 0)], "int8", normalized=True),
    }
    gltf.square(scale=[2, 2, 2], extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}})
    assert soup(gltf.load(tmp_path))[2] == pytest.approx(np.array([(10, 0, 0), (8, 0, 0), (8, -2, 0)]))


def test_nan_in_normals_does_not_stop_a_load(gltf, tmp_path):
    gltf.square()["attributes"]["NORMAL"] = gltf.accessor([(0, 0, 1)] * 3 + [(math.nan,) * 3])
    assert only_part(gltf.load(tmp_path)).mesh.normals.tolist() == [[0, 0, 1]] * 3 + [[0, 0, 0]]


def add_draco_square(gltf, edit=bytes, **options):
    data = DracoPy.encode(np.float32(SQUARE), np.uint32([[0, 1, 2], [0, 2, 3]]), **options)
    packing = {"bufferView": gltf.view(edit(data)), "attributes": {"POSITION": 0}}
    gltf.square().update(attributes={"POSITION": 0}, extensions={"KHR_draco_mesh_compression": packing})
    for accessor in gltf["accessors"]:
        del accessor["bufferView"]
    gltf["extensionsRequired"] = ["KHR_draco_mesh_compression"]


@pytest.mark.parametrize("options", [{"compression_level": 7}, {"preserve_order": True}, {"create_metadata": True}])
def test_a_draco_primitive_needs_no_stored_accessors(gltf, tmp_path, options):
    add_draco_square(gltf, **options)
    assert areas(gltf.load(tmp_path)).sum(axis=0) == pytest.approx((0, 0, 1), abs=1e-3)


def test_draco_data_that_claims_more_than_its_accessors_is_not_decoded(gltf, tmp_path):
    add_draco_square(gltf, lambda data: data[:13] + b"\xff\xff\xff\x7f" + data[14:], compression_level=7)
    with pytest.raises(fpsgl.LoadError, match="far larger than its accessors say"):
        gltf.load(tmp_path)


@pytest.mark.parametrize("mode", ["TRIANGLES", "INDICES"])
def test_meshopt_unpacks_indices_and_every_filter(gltf, tmp_path, mode):
    primitive = gltf.square()
    encode = encode_triangles if mode == "TRIANGLES" else encode_indices
    pack(gltf, primitive["indices"], encode([0, 1, 2, 0, 2, 3]), 2, mode)
    pack_rows(gltf, 0, np.uint32(SQUARE) * 3 | 0xFF000000, "EXPONENTIAL")  # 3 x 2^-1
    normals = gltf.accessor([(0, 0, 0)] * 4, "int8", normalized=True)
    colors = gltf.accessor([(0, 0, 0, 0)] * 4, "uint8", normalized=True)
    primitive["attributes"] |= {
        "NORMAL": pack_rows(gltf, normals, np.int8([(0, 127, 127, 0)] * 4), "OCTAHEDRAL"),
        "COLOR_0": pack_rows(gltf, colors, np.int8([(16, 31, -16, 63)] * 4), "COLOR"),  # red, in 6 bits
    }
    turns = gltf.accessor([(0, 0, 0, 0)], "int16", normalized=True)
    pack_rows(gltf, turns, np.int16([(0, 0, 0, 32764 + 2)]), "QUATERNION")  # z is the largest
    gltf["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {"ROTATION": turns}}}
    scene = gltf.load(tmp_path)
    assert soup(scene) == pytest.approx(SQUARE_SOUP * -1.5)
    assert only_part(scene).mesh.normals[0] == pytest.approx((0, 1, 0))
    assert only_part(scene).mesh.colors[0] == pytest.approx((1, 0, 0, 1), abs=0.14)


def test_a_skinned_mesh_follows_its_heaviest_joints(gltf, tmp_path):
    gltf.square(skin=0)["attributes"] |= {
        "JOINTS_0": gltf.accessor([(0, 0, 0, 0)] * 4, "uint8"),
        "WEIGHTS_0": gltf.accessor([(0, 0, 0, 0)] * 4),
        "JOINTS_1": gltf.accessor([(0, 1, 0, 0)] * 4, "uint8"),
        "WEIGHTS_1": gltf.accessor([(0, 1, 0, 0)] * 4),
    }
    joints = [gltf.add("nodes"), gltf.add("nodes", translation=[0, 2, 0])]
    binds = np.tile(np.eye(4), (2, 1, 1))
    binds[1, 3, 1] = -2
    gltf.add("skins", joints=joints, inverseBindMatrices=gltf.accessor(binds))
    gltf.clip(joints[1], "translation", [0, 1], [(0, 2, 0), (0, 6, 0)], name="rise")
    gltf["scenes"] = [{"nodes": [0]}]
    scene = gltf.load(tmp_path)
    assert soup(scene) == pytest.approx(SQUARE_SOUP)
    scene.animations[0].apply(0.5)
    assert soup(scene) == pytest.approx(np.add(SQUARE_SOUP, (0, 2, 0)))


def test_cubic_keys_drive_morph_targets(gltf, tmp_path):
    gltf.square()["targets"] = [{"POSITION": gltf.accessor([offset] * 4)} for offset in ((0, 0, 1), (9, 0, 0))]
    gltf.clip(0, "weights", [0, 1], [0, 0, 0, 0, 4, 0, 0, 0, 1, 0, 0, 0], "CUBICSPLINE")
    scene = gltf.load(tmp_path)
    scene.animations[0].apply(0.5)
    assert soup(scene) == pytest.approx(np.add(SQUARE_SOUP, (0, 0, 0.5 + 4 / 8)))


def test_an_animation_pointer_moves_a_node_and_skips_other_properties(gltf, tmp_path):
    gltf.square()
    for pointer in "/nodes/0/translation", "/materials/0/emissiveFactor":
        gltf.clip(None, "pointer", [0, 1], [(0, 0, 0), (1, 0, 0)])
        gltf["animations"][-1]["channels"][0]["target"]["extensions"] = {"KHR_animation_pointer": {"pointer": pointer}}
    assert [[channel.target for channel in clip.channels] for clip in gltf.load(tmp_path).animations] == [
        ["position"],
        [],
    ]


def test_progress_rises_to_one(gltf, tmp_path):
    for _ in range(4):
        gltf.square()
    fractions = []
    gltf.load(tmp_path, progress=lambda stage, fraction: fractions.append(fraction))
    assert fractions == [0, 0, 0.25, 0.5, 0.75, 1]

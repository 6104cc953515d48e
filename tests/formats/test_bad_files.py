import math
import os
import struct
import tracemalloc
import zlib

import numpy as np
import pytest

import fpsgl
from tests.formats.files import SQUARE_OBJ, Gltf, data_uri, image_bytes, load_obj

LFS = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12345\n"


def refused(path, cause):
    with pytest.raises(fpsgl.LoadError, match=cause) as caught:
        fpsgl.load_scene(path)
    assert str(caught.value).startswith(f"{path}: ")
    assert "\n" not in str(caught.value)


@pytest.fixture
def gltf():
    gltf = Gltf()
    gltf.square()
    return gltf


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.glb", None, "does not exist"),
        ("a.obj", b"", "is empty"),
        ("a.glb", LFS, "Git LFS pointer"),
        ("a.obj", LFS, "Git LFS pointer"),
        ("a.fbx", b"Kaydara FBX Binary  \0", "export it as glTF"),
        ("a.blend", b"BLENDER-v402", "export it as glTF"),
        ("a.glb", b"Kaydara FBX Binary  \0", "export it as glTF"),
        ("a.obj", b"\x64\x86\x03\0\0\0\0\0\x01", "export it as glTF"),
        ("a.obj", b"<!DOCTYPE html>\n<html></html>\n", "has no faces"),
        ("a.gltf", b"[" * 100_000, "export it as glTF"),
        ("a.gltf", b'{"a":' * 100_000, "not valid JSON"),
        ("a.gltf", b'{"asset": {"version": "1.0"}, "nodes": {}}', "export it as glTF 2.0"),
        ("a.glb", b"glTF" + struct.pack("<4I", 1, 20, 0, 0), "export it as glTF 2.0"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_is_no_model_is_refused(tmp_path, name, data, cause):
    if data is not None:
        (tmp_path / name).write_bytes(data)
    refused(tmp_path / name, cause)


@pytest.mark.parametrize("name", ["a.glb", "a.gltf"])
def test_a_file_cut_anywhere_is_called_truncated(gltf, tmp_path, name):
    data = gltf.save(tmp_path / name).read_bytes()
    for length in range(4, len(data), 13):
        (tmp_path / name).write_bytes(data[:length])
        refused(tmp_path / name, "truncated")


@pytest.mark.parametrize(
    ("data", "cause"), [(None, "does not exist"), (bytes(8), "is truncated"), (LFS, "is a Git LFS")]
)
def test_a_bad_buffer_is_named(gltf, tmp_path, data, cause):
    if data is not None:
        (tmp_path / "shape.bin").write_bytes(data)
    refused(gltf.save(tmp_path / "a.gltf", "shape.bin"), f"buffer 'shape.bin' {cause}")


@pytest.mark.parametrize("uri", ["http://files.invalid/a.bin", "//files.invalid/a.bin", "\\\\files.invalid\\a.bin"])
def test_a_buffer_on_a_network_is_not_fetched(gltf, tmp_path, uri):
    refused(gltf.save(tmp_path / "a.gltf", uri), "only local files are read")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_only_regular_files_are_opened(gltf, tmp_path):
    os.mkfifo(tmp_path / "pipe.obj")
    refused(tmp_path, "is a folder")
    refused(tmp_path / "pipe.obj", "not a regular file")
    refused(gltf.save(tmp_path / "a.gltf", "pipe.obj"), "not a regular file")
    with pytest.warns(fpsgl.LoadWarning, match="not a regular file"):
        load_obj(tmp_path, f"mtllib pipe.obj\n{SQUARE_OBJ}f 1 2 3\n")


def primitive(gltf):
    return gltf["meshes"][0]["primitives"][0]


FAULTS = {
    "cycle of nodes": lambda gltf: gltf["nodes"].extend([{"children": [2]}, {"children": [1]}]),
    "in or under a cycle": lambda gltf: gltf["nodes"][0].update(children=[0]),
    "two parents": lambda gltf: gltf["nodes"].extend([{"children": [0]}, {"children": [0]}]),
    "index 4 is out of range": lambda gltf: primitive(gltf).update(indices=gltf.accessor([0, 1, 4], "uint8")),
    "mesh index 1 is out of range": lambda gltf: gltf["nodes"][0].update(mesh=1),
    "material index 0 is out of range": lambda gltf: primitive(gltf).update(material=0),
    r"nodes\[0\].mesh": lambda gltf: gltf["nodes"][0].update(mesh=-1),
    r"nodes\[0\].scale": lambda gltf: gltf["nodes"][0].update(scale=[1, math.nan, 1]),
    "accessor 0 does not fit": lambda gltf: gltf["accessors"][0].update(count=5),
    "buffer view 0 runs past": lambda gltf: gltf["bufferViews"][0].update(byteOffset=999),
    "NaN": lambda gltf: primitive(gltf).update(attributes={"POSITION": gltf.accessor([(0, math.inf, 0)] * 4)}),
    "differ in length": lambda gltf: primitive(gltf)["attributes"].update(NORMAL=gltf.accessor([(0, 0, 1)])),
    "'ACME_teleport'": lambda gltf: gltf.update(extensionsRequired=["ACME_teleport"]),
    "rising order": lambda gltf: gltf.clip(0, "scale", [1, 0], [(1, 1, 1)] * 2),
    "a node's transform": lambda gltf: gltf["nodes"].extend({"children": [n], "scale": [1e30] * 3} for n in range(20)),
    "levels of nested nodes": lambda gltf: gltf["nodes"].extend({"children": [n]} for n in range(5000)),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_broken_gltf_is_refused_with_the_cause(gltf, tmp_path, cause):
    FAULTS[cause](gltf)
    refused(gltf.save(tmp_path / "a.glb"), cause)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("f 1 2 5\n", r"line 9 \('f 1 2 5'\): index 5 is out of range"),
        ("f 1/1 2/2 3/7\n", "line 9 .* index 7 is out of range"),
        ("f 0 1 2\n", "line 9 .* counts from 1"),
        ("f 1 2 -5\n", "line 9 .* negative index is out of range"),
        ("f 1 2 99999999999999999999999\n", "line 9 .* out of range"),
        ("f 1 2 \\\n3\nv 1 two 3\n", "line 11 .* cannot be read as numbers"),
        ("f 1 2 3\nf 1 2.5 3\n", "line 10 .* cannot be read as numbers"),
        ("f 1 2 3\nv 1 nan 3\n", "line 10 .* three finite numbers"),
        ("f 1 2 3\nv 1 2", "line 10 .* three finite numbers"),
        ("f 1 2 3\nf 1 3", "truncated"),
        ("", "has no faces"),
        ("f" + " 1" * 20_001, "corners in one face"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_obj_is_refused_with_the_line(tmp_path, lines, cause):
    (tmp_path / "a.obj").write_text(SQUARE_OBJ + lines)
    refused(tmp_path / "a.obj", cause)


def zeros(gltf, count):
    return gltf.add("accessors", componentType=5126, type="VEC3", count=count)


def many_instances(gltf, count):
    attributes = {"TRANSLATION": zeros(gltf, count)}
    gltf["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}


def many_copies(gltf):
    gltf["meshes"][0]["primitives"] = [{"attributes": {"POSITION": zeros(gltf, 3_000_000)}}]
    many_instances(gltf, 100)


def long_strip(gltf):
    primitive(gltf).update(mode=5, indices=gltf.accessor(np.arange(30_000) % 4, "uint8"))


def many_nodes(gltf):
    long_strip(gltf)
    gltf["nodes"] *= 1000


def many_primitives(gltf):
    long_strip(gltf)
    gltf["meshes"][0]["primitives"] *= 200


def many_parts(gltf):
    gltf["meshes"][0]["primitives"] *= 100
    gltf["nodes"] *= 2000


def many_targets(gltf):
    points = gltf.accessor(np.ones((30_000, 3)), "int8")
    primitive(gltf).update(indices=None, attributes={"POSITION": points}, targets=[{}] * 2000)


def empty_timeline(gltf):
    gltf.clip(0, "scale", [0], [(1, 1, 1)])
    times = gltf.add("accessors", componentType=5126, type="SCALAR", count=10**6)
    gltf["animations"][0]["samplers"][0].update(input=times, output=zeros(gltf, 10**6))


def vast_image(gltf, side):
    png = bytearray(image_bytes())
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    gltf.textured_square(uri=data_uri(png))


@pytest.mark.parametrize(
    ("inflate", "cause"),
    [
        (lambda gltf: primitive(gltf).update(indices=None, attributes={"POSITION": zeros(gltf, 10**10)}), "triangles"),
        (lambda gltf: primitive(gltf).update(attributes={"POSITION": zeros(gltf, 10**10)}), "positions"),
        (lambda gltf: many_instances(gltf, 10**9), "nodes and instances"),
        (many_copies, "triangles"),
        (lambda gltf: primitive(gltf).update(indices=None, attributes={"POSITION": zeros(gltf, 10**8)}), "triangles"),
        (lambda gltf: primitive(gltf).update(indices=None, attributes={"POSITION": zeros(gltf, 10**6)}), "positions"),
        (lambda gltf: many_instances(gltf, 900_000), "nodes and instances"),
        (many_nodes, "triangles"),
        (many_primitives, "copies of one primitive"),
        (many_parts, "mesh parts"),
        (many_targets, "bytes of unpacked"),
        (empty_timeline, "positions, indices, instances and key times"),
        (lambda gltf: vast_image(gltf, 12_000), "pixels in one image"),
        (lambda gltf: vast_image(gltf, 100_000), "pixels in one image"),
    ],
)
def test_a_small_file_that_asks_for_too_much_is_refused_before_allocating(gltf, tmp_path, inflate, cause):
    gltf.load(tmp_path)  # so that imports are not counted
    inflate(gltf)
    tracemalloc.start()
    try:
        refused(gltf.save(tmp_path / "a.glb"), f"over the limit of [0-9,]+ {cause}")
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("outside", [False, True])
def test_a_forest_of_instances_is_not_taken_for_expansion(gltf, tmp_path, outside):
    primitive(gltf).update(indices=gltf.accessor(np.arange(3000) % 4, "uint16"))
    attributes = {"TRANSLATION": gltf.accessor(np.arange(60_000).reshape(-1, 3) / 100)}
    gltf["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    (tmp_path / "a.bin").write_bytes(gltf.binary)
    path = gltf.save(tmp_path / "a.gltf", "a.bin" if outside else None)
    assert len(fpsgl.load_scene(path).nodes[0].instances) == 20_000


@pytest.mark.parametrize("options", [{"scale": 0}, {"scale": -1}, {"scale": np.nan}, {"up": "x"}])
def test_a_bad_argument_is_not_blamed_on_the_file(gltf, tmp_path, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        gltf.load(tmp_path, **options)

"""Whatever is done to a file, it loads or raises LoadError. FUZZ_ROUNDS=50000 makes it a long run."""

import copy
import math
import os
import random
from contextlib import suppress

import DracoPy
import numpy as np
import pytest

import fpsgl
from fpsgl.scene.material import MAPS
from tests.formats.files import SQUARE, SQUARE_OBJ, Gltf, image_bytes, pack, pack_rows
from tests.formats.meshopt_encoder import encode_triangles

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 150))
ODD_VALUES = [None, -1, 0, 1, 2, 3, 5, 7, 255, 2**31, 10**30, 1e30, 1e-30, -0.5, math.nan, "", "\0", "\ud800", [], {}]
ODD_VALUES += [True, [0], [0, 0, 0], [0, 0, 0, 0], 5121, 5126, "VEC4", "MAT4", "SCALAR", "CUBICSPLINE", "weights"]
ODD_WORDS = [
    *b"f v vt vn o g s usemtl mtllib newmtl map_Kd -s -1 0 1e999 1e30 nan / // # \\ - 99 .".split(),
    b"\n",
    b"\0",
]
OBJ = f"""mtllib a.mtl\no hut\n{SQUARE_OBJ}v .5 .2 0 1 0 0\nvn 0 0 1\ng roof-prop\nusemtl paint\ns 1
f 1/1/1 2/2/1 3/3/1\nf -5/-1 -4/-2 -3/-3 -2/-4\ns off\ng wall\nf 1 5 2 3 4\n"""
MTL = "newmtl paint\nKd 1 0 0\nKe 2 1 0\nNs 50\nd 0.5\nmap_Kd -s 2 2 1 a.png\nmap_d b.png\nbump -bm 2 b.png\n"

pytestmark = pytest.mark.filterwarnings("error", "ignore::fpsgl.LoadWarning")


def everything():
    """A file that uses each feature once."""
    gltf = Gltf()
    plain = gltf.textured_square(bufferView=gltf.view(image_bytes()))
    gltf["textures"][0]["sampler"] = gltf.add("samplers", wrapS=33071)
    gltf["materials"][0] |= {"emissiveFactor": [1, 1, 0], "normalTexture": {"index": 0, "scale": 1, "texCoord": 1}}
    plain["attributes"] |= {
        "COLOR_0": gltf.accessor([(255, 0, 0, 255)] * 4, "uint8", normalized=True),
        "JOINTS_0": gltf.accessor([(0, 1, 0, 0)] * 4, "uint8"),
        "WEIGHTS_0": gltf.accessor([(0.5, 0.5, 0, 0)] * 4),
    }
    plain.update(mode=4, targets=[{"POSITION": gltf.accessor(SQUARE), "NORMAL": 0}])
    where = {"bufferView": gltf.view(bytes([2])), "componentType": 5121}
    gltf["accessors"][0]["sparse"] = {"count": 1, "indices": where, "values": {"bufferView": 1, "byteOffset": 24}}
    gltf["nodes"][0] |= {"skin": 0, "weights": [0.5]}

    instancing = {"attributes": {"TRANSLATION": gltf.accessor(SQUARE), "ROTATION": gltf.accessor(np.eye(4))}}
    packed = gltf.square(name="a-prop", extras={"mass": 2}, extensions={"EXT_mesh_gpu_instancing": instancing})
    pack(gltf, packed["indices"], encode_triangles([0, 1, 2, 0, 2, 3]), 2, "TRIANGLES")
    pack_rows(gltf, packed["attributes"]["POSITION"], np.uint32(SQUARE), "EXPONENTIAL")
    draco = {"bufferView": gltf.view(DracoPy.encode(np.float32(SQUARE), np.uint32([[0, 1, 2], [0, 2, 3]])))}
    gltf.square(rotation=[1, 0, 0, 1], scale=[9, 9, 9]).update(
        attributes={"POSITION": 0}, extensions={"KHR_draco_mesh_compression": draco | {"attributes": {"POSITION": 0}}}
    )
    gltf.add("nodes", children=[0, 1], matrix=np.diag([1, 2, 3, 1]).ravel().tolist(), name="b-trigger")
    gltf.add("nodes", children=[2], translation=[1, 2, 3], extensions={"KHR_lights_punctual": {"light": 0}})
    gltf.add("skins", joints=[3, 4], inverseBindMatrices=gltf.accessor([np.eye(4)] * 2))
    gltf.clip(4, "rotation", [0, 1], [(0, 0, 0, 1), (0, 1, 0, 0)], name="turn")
    gltf.clip(0, "weights", [0, 1], [0, 0, 0, 0, 1, 0], "CUBICSPLINE")
    lamp = {"type": "spot", "range": 4, "intensity": 2, "color": [1, 1, 1], "spot": {"innerConeAngle": 0.1}}
    gltf.update(scene=0, scenes=[{"nodes": [3, 4]}], extensions={"KHR_lights_punctual": {"lights": [lamp]}})
    return gltf


def slots(tree):
    for key in list(tree) if isinstance(tree, dict) else range(len(tree)):
        yield tree, key
        if isinstance(tree[key], dict | list):
            yield from slots(tree[key])


def scramble(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        data[rng.randrange(len(data))] = rng.choice([0, 1, 127, 128, 255, rng.randrange(256)])
    return bytes(data[: rng.randrange(len(data))] if rng.random() < 0.05 else data)


def reword(text, rng):
    words = text.encode().replace(b"\n", b" \n ").split(b" ")
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(words))
        words[at : at + rng.randint(0, 2)] = [rng.choice(rng.choice([ODD_WORDS, words]))]
    return scramble(b" ".join(words), rng) if rng.random() < 0.3 else b" ".join(words)


def survives(path):
    """Whether it loaded, and could then be used."""
    with suppress(fpsgl.LoadError):
        scene = fpsgl.load_scene(path)
        vertices, triangles = scene.triangles()
        assert np.isfinite(vertices[triangles]).all()
        for material in (part.material for node in scene.nodes for part in node.parts):
            assert all(getattr(material, name).pixels().size for name in MAPS if getattr(material, name))
        level = fpsgl.load_level(path)
        level.step(0.1)
        level.pose(0.5)
        return True
    return False


def test_a_gltf_with_odd_values_loads_or_is_refused(tmp_path):
    original, loaded = everything(), 0
    assert survives(original.save(tmp_path / "a.glb"))
    for seed in range(ROUNDS):
        rng, gltf = random.Random(seed), copy.deepcopy(original)
        for holder, key in rng.sample(list(slots(gltf)), rng.randint(1, 2)):
            holder[key] = copy.copy(rng.choice(rng.choice([ODD_VALUES, range(12)])))
        loaded += survives(gltf.save(tmp_path / "a.glb"))
    assert 0 < loaded < ROUNDS


def test_a_glb_with_changed_bytes_loads_or_is_refused(tmp_path):
    gltf, loaded = everything(), 0
    binary, whole = gltf.binary, gltf.save(tmp_path / "a.glb").read_bytes()
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        gltf.binary = scramble(binary, rng)
        path = gltf.save(tmp_path / "a.glb")
        if seed % 3 == 0:
            path.write_bytes(scramble(whole, rng))
        loaded += survives(path)
    assert 0 < loaded < ROUNDS


def test_an_obj_or_mtl_with_odd_words_loads_or_is_refused(tmp_path):
    (tmp_path / "b.png").write_bytes(image_bytes([0, 128, 255]))
    loaded = 0
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        (tmp_path / "a.obj").write_bytes(reword(OBJ, rng) if seed % 3 else OBJ.encode())
        (tmp_path / "a.mtl").write_bytes(reword(MTL, rng))
        (tmp_path / "a.png").write_bytes(image_bytes() if seed % 4 else scramble(image_bytes(kind="JPEG"), rng))
        loaded += survives(tmp_path / "a.obj")
    assert 0 < loaded < ROUNDS

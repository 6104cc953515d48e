"""Small files for the readers' tests, with every field of the JSON open to change."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

import fpsgl
from tests.formats.meshopt_encoder import encode_attributes

COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
SQUARE = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
SQUARE_UVS = [(0, 1), (1, 1), (1, 0), (0, 0)]
SQUARE_OBJ = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"


class Gltf(dict):
    def __init__(self):
        super().__init__(asset={"version": "2.0"})
        self.binary = b""

    def add(self, kind, **fields):
        self.setdefault(kind, []).append(fields)
        return len(self[kind]) - 1

    def view(self, data, **fields):
        index = self.add("bufferViews", buffer=0, byteOffset=len(self.binary), byteLength=len(data), **fields)
        self.binary += data + bytes(-len(data) % 4)
        return index

    def accessor(self, values, dtype="float32", **fields):
        values = np.asarray(values, dtype).reshape(len(values), -1)
        shape = {"componentType": COMPONENTS[dtype], "count": len(values), "type": TYPES[values.shape[1]]}
        return self.add("accessors", **shape, bufferView=self.view(values.tobytes()), **fields)

    def square(self, material=None, **node):
        """Adds a node that draws the unit square, and returns its primitive."""
        attributes = {"POSITION": self.accessor(SQUARE), "TEXCOORD_0": self.accessor(SQUARE_UVS)}
        primitive = {"attributes": attributes, "indices": self.accessor([0, 1, 2, 0, 2, 3], "uint16")}
        if material is not None:
            primitive["material"] = self.add("materials", **material)
        self.add("nodes", mesh=self.add("meshes", primitives=[primitive]), **node)
        return primitive

    def textured_square(self, **image):
        texture = self.add("textures", source=self.add("images", **image))
        return self.square({"pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}})

    def clip(self, node, path, times, values, interpolation="LINEAR", **fields):
        sampler = {"input": self.accessor(times), "output": self.accessor(values), "interpolation": interpolation}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        self.add("animations", samplers=[sampler], channels=[channel], **fields)

    def save(self, path, uri=None):
        """A .gltf embeds its buffer, unless given the URI of one."""
        buffer = {"byteLength": len(self.binary)}
        if path.suffix == ".gltf":
            buffer["uri"] = uri or data_uri(self.binary)
        text = json.dumps({"buffers": [buffer], **self}, indent=1).encode()
        if path.suffix == ".glb":
            chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", self.binary)]
            body = b"".join(struct.pack("<I", len(data)) + kind + data for kind, data in chunks)
            text = b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body
        path.write_bytes(text)
        return path

    def load(self, folder, **options):
        return fpsgl.load_scene(self.save(folder / "model.glb"), **options)


def pack(gltf, accessor, data, stride, mode="ATTRIBUTES", filter="NONE"):
    count = gltf["accessors"][accessor]["count"]
    packing = gltf["bufferViews"][gltf.view(data)] | {
        "byteStride": stride,
        "count": count,
        "mode": mode,
        "filter": filter,
    }
    gltf["accessors"][accessor]["bufferView"] = gltf.add(
        "bufferViews",
        buffer=1,
        byteLength=count * stride,
        byteStride=stride,
        extensions={"EXT_meshopt_compression": packing},
    )
    return accessor


def pack_rows(gltf, accessor, rows, filter):
    return pack(gltf, accessor, encode_attributes(rows), rows.strides[0], filter=filter)


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def image_bytes(pixels=((255, 0, 0), (0, 0, 255)), kind="PNG", dtype=np.uint8, **options):
    """One row of pixels."""
    file = io.BytesIO()
    Image.fromarray(np.array([pixels], dtype)).save(file, kind, **options)
    return file.getvalue()


def load_obj(folder, text, mtl=None, encoding="utf-8", **options):
    if mtl is not None:
        (folder / "paints.mtl").write_bytes(mtl.encode(encoding))
        text = "mtllib paints.mtl\n" + text
    (folder / "model.obj").write_bytes(text.encode(encoding))
    return fpsgl.load_scene(folder / "model.obj", **options)


def soup(scene):
    vertices, triangles = scene.triangles()
    return vertices[triangles]


def areas(scene):
    """Each triangle's normal, as long as its area."""
    corners = soup(scene)
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def only_part(scene):
    (part,) = [part for node in scene.nodes for part in node.parts]
    return part


def pixels(texture):
    return texture.pixels()[0].tolist()

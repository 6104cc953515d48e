"""A small glTF 2.0 binary writer for the asset scripts. The same calls give the same bytes."""

import io
import json
import struct
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

COMPONENT_TYPES = {"uint8": 5121, "uint16": 5123, "uint32": 5125, "float32": 5126}
SHAPES = {(): "SCALAR", (2,): "VEC2", (3,): "VEC3", (4,): "VEC4", (4, 4): "MAT4"}
VERTEX_BUFFER, INDEX_BUFFER = 34962, 34963
LINEAR, LINEAR_MIPMAP_LINEAR = 9729, 9987
DECIMALS = 6  # rounding hides the last bits of sin and cos, which differ between systems


@dataclass(frozen=True)
class Primitive:
    """Triangles of one material. Each optional array has one row a vertex."""

    positions: ArrayLike
    triangles: ArrayLike
    material: int | None = None
    normals: ArrayLike | None = None
    uvs: ArrayLike | None = None
    colors: ArrayLike | None = None  # linear RGB, stored in 8 bits
    joints: ArrayLike | None = None  # four indices into the skin's joints
    weights: ArrayLike | None = None  # four, summing to 1
    occlusion_uvs: ArrayLike | None = None  # 0 to 1, stored in 16 bits


@dataclass(frozen=True)
class Channel:
    """Keyframes for one property of one node."""

    node: int
    path: Literal["translation", "rotation", "scale"]
    times: ArrayLike
    values: ArrayLike
    interpolation: Literal["LINEAR", "STEP", "CUBICSPLINE"] = "LINEAR"


def linear(srgb: ArrayLike) -> NDArray[np.float64]:
    """The linear light that an sRGB colour stands for."""
    color = np.asarray(srgb, float)
    return np.asarray(np.where(color <= 0.04045, color / 12.92, ((color + 0.055) / 1.055) ** 2.4))


class Glb:
    """Collects one scene. Each method adds a thing and returns its index, for later calls to refer to."""

    def __init__(self) -> None:
        self._tables: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._lights: list[dict[str, Any]] = []
        self._roots: list[int] = []
        self._extensions: set[str] = set()
        self._buffer = bytearray()
        self._accessors: dict[tuple[object, ...], int] = {}

    def texture(self, image: Image.Image, *, mipmaps: bool = True) -> int:
        """A repeating PNG. Mipmaps would mix the neighbouring charts of a tight atlas."""
        png = io.BytesIO()
        image.save(png, "PNG", optimize=True)
        sampler = self._add("samplers", magFilter=LINEAR, minFilter=LINEAR_MIPMAP_LINEAR if mipmaps else LINEAR)
        source = self._add("images", bufferView=self._view(png.getvalue()), mimeType="image/png")
        return self._add("textures", source=source, sampler=sampler)

    def material(
        self,
        name: str,
        color: Sequence[float] = (1, 1, 1),
        *,
        roughness: float = 0.9,
        metallic: float = 0.0,
        opacity: float = 1,
        emissive: Sequence[float] | None = None,
        emissive_strength: float = 1.0,
        texture: int | None = None,
        occlusion_texture: int | None = None,
        double_sided: bool = False,
        extras: dict[str, Any] | None = None,
    ) -> int:
        """`color` and `emissive` are sRGB."""
        extensions = (
            {"KHR_materials_emissive_strength": {"emissiveStrength": emissive_strength}}
            if emissive_strength != 1
            else {}
        )
        self._extensions.update(extensions)
        surface = _present(
            baseColorFactor=_numbers([*linear(color), opacity]),
            baseColorTexture=None if texture is None else {"index": texture},
            roughnessFactor=roughness,
            metallicFactor=metallic,
        )
        return self._add(
            "materials",
            name=name,
            pbrMetallicRoughness=surface,
            occlusionTexture=None if occlusion_texture is None else {"index": occlusion_texture, "texCoord": 1},
            emissiveFactor=None if emissive is None else _numbers(linear(emissive)),
            alphaMode="BLEND" if opacity < 1 else None,
            doubleSided=double_sided or None,
            extensions=extensions or None,
            extras=extras,
        )

    def mesh(self, name: str, primitives: Sequence[Primitive]) -> int:
        return self._add("meshes", name=name, primitives=[self._primitive(each) for each in primitives])

    def light(self, kind: Literal["directional", "point"], color: Sequence[float], intensity: float) -> int:
        """An sRGB light for a node to carry: lux shining along its -Z, or candela from its origin."""
        self._extensions.add("KHR_lights_punctual")
        self._lights.append({"type": kind, "color": _numbers(linear(color)), "intensity": intensity})
        return len(self._lights) - 1

    def node(
        self,
        name: str,
        parent: int | None = None,
        *,
        translation: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        scale: ArrayLike | None = None,
        mesh: int | None = None,
        skin: int | None = None,
        light: int | None = None,
        extras: dict[str, Any] | None = None,
    ) -> int:
        pose = _present(translation=translation, rotation=rotation, scale=scale)
        node = self._add(
            "nodes",
            name=name,
            mesh=mesh,
            skin=skin,
            extensions=None if light is None else {"KHR_lights_punctual": {"light": light}},
            extras=extras,
            **{key: _numbers(value) for key, value in pose.items()},
        )
        siblings = self._roots if parent is None else self._tables["nodes"][parent].setdefault("children", [])
        siblings.append(node)
        return node

    def skin(self, joints: Sequence[int], inverse_binds: ArrayLike) -> int:
        """`inverse_binds` is [N, 4, 4], for column vectors: the translation is the last column."""
        columns_first = _floats(inverse_binds).transpose(0, 2, 1)
        return self._add("skins", joints=list(joints), inverseBindMatrices=self._accessor(columns_first))

    def animation(self, name: str, channels: Sequence[Channel], extras: dict[str, Any] | None = None) -> int:
        samplers = [
            {
                "input": self._accessor(_floats(each.times), bounds=True),
                "output": self._accessor(_floats(each.values)),
                "interpolation": each.interpolation,
            }
            for each in channels
        ]
        targets = [{"sampler": i, "target": {"node": each.node, "path": each.path}} for i, each in enumerate(channels)]
        return self._add("animations", name=name, samplers=samplers, channels=targets, extras=extras)

    def to_bytes(self) -> bytes:
        document = _present(
            asset={"version": "2.0", "generator": "fpsgl tools"},
            scene=0,
            scenes=[{"nodes": self._roots}],
            buffers=[{"byteLength": len(self._buffer)}],
            extensionsUsed=sorted(self._extensions) or None,
            extensions={"KHR_lights_punctual": {"lights": self._lights}} if self._lights else None,
            **self._tables,
        )
        text = json.dumps(document, separators=(",", ":"), sort_keys=True, allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self._buffer), b"BIN\0") + self._buffer
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks

    def _add(self, table: str, **fields: Any) -> int:
        self._tables[table].append(_present(**fields))
        return len(self._tables[table]) - 1

    def _view(self, data: bytes, target: int | None = None) -> int:
        view = self._add("bufferViews", buffer=0, byteOffset=len(self._buffer), byteLength=len(data), target=target)
        self._buffer += data + bytes(-len(data) % 4)
        return view

    def _accessor(
        self, array: NDArray[Any], target: int | None = None, *, bounds: bool = False, normalized: bool = False
    ) -> int:
        """Equal arrays, such as the times of a clip's channels, are stored once."""
        data = array.astype(array.dtype.newbyteorder("<")).tobytes()
        key = (data, array.dtype, array.shape, target, bounds, normalized)
        if key not in self._accessors:
            rows = array.reshape(len(array), -1)
            self._accessors[key] = self._add(
                "accessors",
                bufferView=self._view(data, target),
                componentType=COMPONENT_TYPES[array.dtype.name],
                type=SHAPES[array.shape[1:]],
                count=len(array),
                normalized=normalized or None,
                min=rows.min(axis=0).tolist() if bounds else None,
                max=rows.max(axis=0).tolist() if bounds else None,
            )
        return self._accessors[key]

    def _primitive(self, primitive: Primitive) -> dict[str, Any]:
        positions = _floats(primitive.positions)
        attributes = {"POSITION": self._accessor(positions, VERTEX_BUFFER, bounds=True)}
        floats = _present(NORMAL=primitive.normals, TEXCOORD_0=primitive.uvs, WEIGHTS_0=primitive.weights)
        for name, values in floats.items():
            attributes[name] = self._accessor(_floats(values), VERTEX_BUFFER)
        if primitive.joints is not None:
            attributes["JOINTS_0"] = self._accessor(np.asarray(primitive.joints, np.uint8), VERTEX_BUFFER)
        if primitive.occlusion_uvs is not None:
            uvs = np.rint(np.asarray(primitive.occlusion_uvs) * 0xFFFF).astype(np.uint16)
            attributes["TEXCOORD_1"] = self._accessor(uvs, VERTEX_BUFFER, normalized=True)
        if primitive.colors is not None:
            opaque = np.column_stack([np.clip(primitive.colors, 0, 1), np.ones(len(positions))])
            colors = np.rint(opaque * 255).astype(np.uint8)
            attributes["COLOR_0"] = self._accessor(colors, VERTEX_BUFFER, normalized=True)
        indices = np.asarray(primitive.triangles, np.uint16 if len(positions) < 0xFFFF else np.uint32).ravel()
        return _present(
            attributes=attributes, indices=self._accessor(indices, INDEX_BUFFER), material=primitive.material
        )


def _present(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def _rounded(values: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(np.round(np.asarray(values, float), DECIMALS) + 0.0)  # adding zero turns -0.0 into 0.0


def _floats(values: ArrayLike) -> NDArray[np.float32]:
    return _rounded(values).astype(np.float32)


def _numbers(values: ArrayLike) -> list[float]:
    return [float(value) for value in _rounded(values)]

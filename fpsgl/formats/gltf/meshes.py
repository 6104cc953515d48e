"""glTF's meshes, as parts that nodes can draw."""

from collections import Counter

import msgspec
import numpy as np

from fpsgl.formats.gltf import draco, schema
from fpsgl.formats.gltf.accessors import Accessors, dequantize
from fpsgl.formats.gltf.container import Container
from fpsgl.formats.gltf.materials import MaterialReader
from fpsgl.formats.limits import ARRAY_BYTES, REPEATS
from fpsgl.scene import Material, Mesh, Part
from fpsgl.scene.color import linear_to_srgb
from fpsgl.scene.values import Array, all_below, every

POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = range(7)
WIDTHS = {
    "POSITION": (3,),
    "NORMAL": (3,),
    "TANGENT": (4,),
    "TEXCOORD": (2, 3),
    "COLOR": (3, 4),
    "JOINTS": (4,),
    "WEIGHTS": (4,),
}
COLOR_RANGES = {5121: 255, 5123: 65535}
SKIN_ATTRIBUTES = "JOINTS_0", "WEIGHTS_0", "JOINTS_1", "WEIGHTS_1"


class MeshReader:
    def __init__(self, container: Container, accessors: Accessors) -> None:
        self._container, self._context, self._accessors = container, container.context, accessors
        self._materials = MaterialReader(container)
        self._white = Material((1, 1, 1))  # so that vertex colours alone show undimmed
        self._parts: dict[int, list[Part]] = {}
        self._meshes: dict[bytes, Mesh] = {}

    def size(self, index: int) -> tuple[int, int, int]:
        """The parts, triangles and vertices that a mesh declares, with nothing read."""
        primitives = self._primitives(index)
        if len(primitives) > REPEATS.most:
            shapes = Counter((primitive.attributes["POSITION"], primitive.indices) for primitive in primitives)
            self._context.check(REPEATS, max(shapes.values()))
        triangles = vertices = 0
        for primitive in primitives:
            count, corners = self._counts(primitive)
            triangles += corners // 3 if primitive.mode == TRIANGLES else corners  # lines and points cost as much
            vertices += count if primitive.extensions.draco else min(count, corners)
        return len(primitives), triangles, vertices

    def parts(self, index: int) -> list[Part]:
        if index not in self._parts:
            self._parts[index] = [self._part(primitive, f"mesh {index}") for primitive in self._primitives(index)]
        return self._parts[index]

    def _primitives(self, index: int) -> list[schema.Primitive]:
        mesh = self._container.item(self._container.document.meshes, index, "mesh")
        return [primitive for primitive in mesh.primitives if "POSITION" in primitive.attributes]

    def _counts(self, primitive: schema.Primitive) -> tuple[int, int]:
        """Of vertices, and of indices."""
        count = self._accessors[primitive.attributes["POSITION"]].count
        return count, count if primitive.indices is None else self._accessors[primitive.indices].count

    def _part(self, primitive: schema.Primitive, label: str) -> Part:
        material, uv_sets = self._materials[primitive.material]
        key = msgspec.msgpack.encode((msgspec.structs.replace(primitive, material=None), uv_sets))
        if key not in self._meshes:  # Blender repeats a mesh for each set of materials
            self._meshes[key] = self._mesh(primitive, uv_sets, label)
        mesh = self._meshes[key]
        return Part(mesh, self._white if primitive.material is None and mesh.colors is not None else material)

    def _mesh(self, primitive: schema.Primitive, uv_sets: list[int], label: str) -> Mesh:
        uvs, uvs2 = f"TEXCOORD_{uv_sets[0]}", f"TEXCOORD_{uv_sets[1]}"
        names = ["POSITION", "NORMAL", "TANGENT", uvs, uvs2, "COLOR_0", *SKIN_ATTRIBUTES]
        attributes, indices = self._attributes(primitive, names, label)
        count = len(attributes["POSITION"])
        indices = np.arange(count, dtype=np.uint32) if indices is None else indices
        if not all_below(indices, count):
            raise self._context.error(f"{label}: index {indices.max()} is out of range: it has {count} vertices")
        used: Array | slice = slice(None)
        if indices.size < count:  # primitives that share one long list of vertices keep only their own
            used, indices = np.unique(indices, return_inverse=True)
            attributes = {name: values[used] for name, values in attributes.items()}
        self._context.spend(ARRAY_BYTES, sum(values.nbytes for values in attributes.values()))
        positions = attributes.pop("POSITION")
        self._context.check_numbers(positions, f"POSITION of {label}")
        attributes = {name: _without_nan(values) for name, values in attributes.items()}
        if (colors := attributes.get("COLOR_0")) is not None:
            if colors.max(initial=0) > 1:  # some exporters leave out `normalized`
                full = COLOR_RANGES.get(self._accessors[primitive.attributes["COLOR_0"]].component_type, 1)
                colors = colors / full
            colors = np.hstack([linear_to_srgb(colors[:, :3]), colors[:, 3:].clip(0, 1)])
        joints, weights = self._influences(attributes, label)
        morph_positions, morph_normals = self._morphs(primitive.targets, count, used, len(positions), label)
        return Mesh(
            positions,
            _assemble(indices, primitive.mode),
            normals=attributes.get("NORMAL"),
            tangents=attributes.get("TANGENT") if "NORMAL" in attributes else None,
            uvs=attributes[uvs][:, :2] if uvs in attributes else None,
            uvs2=attributes[uvs2][:, :2] if uvs2 in attributes else None,
            colors=colors,
            joints=joints,
            weights=weights,
            morph_positions=morph_positions,
            morph_normals=morph_normals,
        )

    def _attributes(
        self, primitive: schema.Primitive, names: list[str], label: str
    ) -> tuple[dict[str, Array], Array | None]:
        accessors = self._accessors
        unpacked: dict[str, Array] = {}
        indices = None
        if packing := primitive.extensions.draco:
            unpacked, indices = draco.unpack(self._container, packing, max(self._counts(primitive)))
        elif primitive.indices is None:
            accessors.require_data(primitive.attributes["POSITION"])
        else:
            accessors.require_data(primitive.attributes["POSITION"], primitive.indices)
            indices = accessors.integers(primitive.indices, "indices", "SCALAR")[:, 0]
        attributes = {}
        for name in filter(primitive.attributes.__contains__, names):
            index = primitive.attributes[name]
            if name in unpacked:
                values = dequantize(unpacked[name], accessors[index].normalized)
            else:
                values = accessors.floats(index, name, "VEC2", "VEC3", "VEC4")
            attributes[name] = values
            if values.shape[1] not in WIDTHS[name.partition("_")[0]]:
                raise self._context.error(f"{label}: {name} cannot have {values.shape[1]} components")
            if len(values) != len(attributes["POSITION"]):
                raise self._context.error(f"{label}: {name} and POSITION differ in length")
        return attributes, indices

    def _influences(self, attributes: dict[str, Array], label: str) -> tuple[Array, Array] | tuple[None, None]:
        """Each vertex's four heaviest joints."""
        sets = [number for number in "01" if f"JOINTS_{number}" in attributes and f"WEIGHTS_{number}" in attributes]
        if not sets:
            return None, None
        joints, weights = (np.hstack([attributes[kind + each] for each in sets]) for kind in ("JOINTS_", "WEIGHTS_"))
        if len(sets) > 1:
            heaviest = np.argsort(-weights, axis=1, kind="stable")[:, :4]
            joints, weights = np.take_along_axis(joints, heaviest, 1), np.take_along_axis(weights, heaviest, 1)
        joints = np.where(weights > 0, joints, 0)
        if joints.size and not 0 <= joints.min() <= joints.max() < 2**16:
            raise self._context.error(f"{label}: a joint index is out of range")
        return joints.astype(np.uint16), weights

    def _morphs(
        self, targets: list[schema.MorphTarget], count: int, used: Array | slice, kept: int, label: str
    ) -> tuple[Array | None, Array | None]:
        if not targets:
            return None, None
        kinds = 2 if any(target.normal >= 0 for target in targets) else 1
        self._context.spend(ARRAY_BYTES, kinds * len(targets) * kept * 12)
        offsets = np.zeros((kinds, len(targets), kept, 3), np.float32)
        for row, target in enumerate(targets):
            for kind, index in enumerate((target.position, target.normal)):
                if index >= 0:
                    values = self._accessors.floats(index, "a morph target", "VEC3")
                    if len(values) != count:
                        raise self._context.error(f"{label}: morph target {row} and POSITION differ in length")
                    offsets[kind, row] = _without_nan(values[used])
        return offsets[0], offsets[1] if kinds > 1 else None


def _without_nan(values: Array) -> Array:
    """Exporters write NaN for the normals and UVs of faces with no area."""
    finite = np.isfinite(values)
    return values if every(finite) else np.where(finite, values, 0)


def _assemble(indices: Array, mode: int) -> Array:
    """Rows of one, two or three corners."""
    if mode in (POINTS, LINES, TRIANGLES):
        corners = {POINTS: 1, LINES: 2, TRIANGLES: 3}[mode]
        return indices[: len(indices) // corners * corners].reshape(-1, corners)
    if mode in (LINE_LOOP, LINE_STRIP):
        return np.stack([indices, np.roll(indices, -1)], axis=1)[: None if mode == LINE_LOOP else -1]
    first = np.arange(max(len(indices) - 2, 0))
    if mode == TRIANGLE_STRIP:
        return indices[np.stack([first, first + 1 + first % 2, first + 2 - first % 2], axis=1)]
    return indices[np.stack([first + 1, first + 2, 0 * first], axis=1)]

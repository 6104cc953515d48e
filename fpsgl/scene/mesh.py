"""Geometry that nodes share."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fpsgl.scene import shapes, values
from fpsgl.scene.values import Array, Numbers, Vector

ARRAYS = (
    "vertices", "indices", "normals", "uvs", "uvs2", "colors", "tangents", "joints", "weights", "morph_positions",
    "morph_normals",
)  # fmt: skip
_UPDATABLE = ARRAYS[: ARRAYS.index("joints")]
_segments = values.between(3, 4096)


class Mesh:
    """Vertices and the triangles between them, anticlockwise from the front. The arrays are copied and read-only.

    `indices` is [M, 3] for triangles, [M, 2] for lines or [M, 1] for points. Without it, every three vertices
    are a triangle. Without `normals` the faces are flat, and without `tangents` a normal map follows the UVs.
    `colors` are sRGB, with or without alpha, from 0 to 1 or as bytes.
    `joints` and `weights` are [N, 4], and index the node's skin.
    `morph_positions` and `morph_normals` are [targets, N, 3] offsets.
    """

    scaled_from: "tuple[Mesh, Vector] | None" = None  # another mesh, and the scale that makes this one of it
    revision = 0  # counts the calls to `update`
    _is_shared = False  # as every shape is, with all equal ones

    def __init__(
        self,
        vertices: ArrayLike,
        indices: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        uvs2: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        joints: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        morph_positions: ArrayLike | None = None,
        morph_normals: ArrayLike | None = None,
    ) -> None:
        self.vertices = values.array(vertices, "vertices", (None, 3), np.float32)
        count = len(self.vertices)
        if indices is None and count % 3:
            raise ValueError(f"without indices, the number of vertices must be a multiple of 3, not {count}")
        indices = np.arange(count).reshape(-1, 3) if indices is None else np.asarray(indices)
        corners = indices.shape[1] if indices.shape[1:] in ((1,), (2,)) else 3
        self.indices = _whole_numbers(indices, "indices", (None, corners), count)

        def floats(value: ArrayLike | None, name: str, *shape: int | None) -> Array | None:
            return None if value is None else values.array(value, name, shape, np.float32)

        self.normals = floats(normals, "normals", count, 3)
        self.uvs = floats(uvs, "uvs", count, 2)
        self.uvs2 = floats(uvs2, "uvs2", count, 2)
        self.colors = None if colors is None else values.colors(colors, "colors", count)
        self.tangents = floats(tangents, "tangents", count, 4)
        if (joints is None) != (weights is None):
            raise ValueError("joints and weights must be given together")
        self.joints = None if joints is None else _whole_numbers(np.asarray(joints), "joints", (count, 4), 1 << 16)
        self.weights = floats(weights, "weights", count, 4)
        self.morph_positions = floats(morph_positions, "morph_positions", None, count, 3)
        self.morph_normals = floats(morph_normals, "morph_normals", self.morph_count, count, 3)

    def __setattr__(self, name: str, value: object) -> None:
        if name in self.__dict__:
            raise AttributeError("a Mesh is read-only: call its update(), or make a new one")
        self.__dict__[name] = value

    def update(self, vertices: ArrayLike | None = None, indices: ArrayLike | None = None, **arrays: ArrayLike) -> None:
        """Replaces these, or `normals`, `uvs`, `uvs2`, `colors` or `tangents`, in every node that draws it.

        What is left out stays, and must still fit. What was made from it, such as a level's collision, does not follow.
        """
        if self._is_shared:
            raise ValueError("a built-in shape is shared with all equal ones: update its copy()")
        given = {name: new for name, new in dict(arrays, vertices=vertices, indices=indices).items() if new is not None}
        if unknown := given.keys() - _UPDATABLE:
            raise TypeError(f"update takes {', '.join(_UPDATABLE)}, not {', '.join(sorted(unknown))}")
        checked = Mesh(**{name: getattr(self, name) for name in ARRAYS} | given)
        if checked.indices.shape[1] != self.indices.shape[1]:
            raise ValueError(f"indices must still have shape [N, {self.indices.shape[1]}]")
        vars(self).update({name: getattr(checked, name) for name in given}, revision=self.revision + 1)
        vars(self).pop("bounds", None)

    def copy(self) -> "Mesh":
        return Mesh(**{name: getattr(self, name) for name in ARRAYS})

    @property
    def triangles(self) -> Array:
        """[M, 3]; empty for lines and points."""
        return self.indices if self.indices.shape[1] == 3 else np.empty((0, 3), np.uint32)

    @property
    def morph_count(self) -> int:
        return 0 if self.morph_positions is None else len(self.morph_positions)

    @cached_property
    def bounds(self) -> Array:
        """[2, 3]: the lowest and the highest corner."""
        columns = np.ascontiguousarray(self.vertices.T) if len(self.vertices) else np.zeros((3, 1))
        return np.array([columns.min(axis=1), columns.max(axis=1)], float)

    @cached_property
    def influences(self) -> tuple[Array, Array]:
        """Joints and weights ready to use: weights sum to 1, and a joint with no weight is joint 0."""
        if self.joints is None or self.weights is None:
            raise ValueError("the mesh has no joints")
        weights = np.maximum(self.weights, 0)
        joints = np.where(weights > 0, self.joints, 0)
        weights[~weights.any(axis=1), 0] = 1
        return joints, weights / weights.sum(axis=1, keepdims=True)

    def posed(self, morph_weights: Array, joint_matrices: Array | None = None) -> Array:
        """The vertices after morphing and then linear blend skinning, by glTF's formulas."""
        vertices = self.vertices
        if self.morph_positions is not None and len(targets := np.flatnonzero(morph_weights[: self.morph_count])):
            vertices = vertices + np.tensordot(morph_weights[targets], self.morph_positions[targets], 1)
        if joint_matrices is None:
            return vertices
        (joints, weights), relative = self.influences, joint_matrices[:, :, :3].copy()
        origin = joint_matrices[0, 3, :3]  # float32 weights sum to 1 too roughly to multiply survey coordinates
        relative[:, 3] -= origin
        blended = np.einsum("nk,nkij->nij", weights.astype(float), relative.take(joints, axis=0))
        return np.asarray(np.einsum("ni,nij->nj", vertices, blended[:, :3]) + blended[:, 3] + origin)

    @staticmethod
    def box(size: Numbers = (1, 1, 1)) -> "Mesh":
        """Like every shape, it is centred on the origin."""
        return _box(*(values.positive(side, "size") for side in values.vector(size, "size")))

    @staticmethod
    def plane(size: Numbers = (1, 1)) -> "Mesh":
        """`size` is along X and Z. It faces up."""
        width, depth = (values.positive(side, "size") for side in values.array(size, "size", (2,)))
        return _shape(shapes.box, (width, 0, depth), 1)

    @staticmethod
    def sphere(radius: float = 0.5, segments: int = 32) -> "Mesh":
        return Mesh.capsule(radius, 2 * radius, segments)

    @staticmethod
    def capsule(radius: float = 0.3, height: float = 1.8, segments: int = 32) -> "Mesh":
        """Upright. `height` takes in both caps."""
        radius = values.positive(radius, "radius")
        height = values.between(2 * radius)(height, "height")
        return _shape(shapes.capsule, radius, height, int(_segments(segments, "segments")))

    @staticmethod
    def cylinder(radius: float = 0.5, height: float = 1.0, segments: int = 32) -> "Mesh":
        radius, height = values.positive(radius, "radius"), values.positive(height, "height")
        return _shape(shapes.cylinder, radius, height, int(_segments(segments, "segments")))

    def __repr__(self) -> str:
        kind = ("points", "lines", "triangles")[self.indices.shape[1] - 1]
        return f"<Mesh of {len(self.vertices)} vertices and {len(self.indices)} {kind}>"


@lru_cache(maxsize=64)
def _shape(build: Any, *arguments: object) -> Mesh:
    """Equal shapes are one mesh, so that they are drawn together."""
    vertices, triangles, normals, uvs = build(*arguments)
    mesh = Mesh(vertices, triangles, normals=normals, uvs=uvs)
    mesh._is_shared = True
    return mesh


@lru_cache(maxsize=64)
def _box(*size: float) -> Mesh:
    """Boxes of any size can be drawn together, as stretched cubes."""
    if size == (1, 1, 1):
        return _CUBE
    box = Mesh(_CUBE.vertices * size, _CUBE.indices, normals=_CUBE.normals, uvs=_CUBE.uvs)
    box.scaled_from, box._is_shared = (_CUBE, values.vector(size, "size")), True
    return box


def _whole_numbers(given: Array, name: str, shape: tuple[int | None, int], limit: int) -> Array:
    if given.size and given.dtype.kind not in "iu":
        raise TypeError(f"{name} must be integers, not {given.dtype}")
    if not values.all_below(given, limit):
        raise ValueError(f"{name} must be from 0 to {limit - 1}, but run from {given.min()} to {given.max()}")
    return values.array(given, name, shape, np.uint32)


_CUBE = _shape(shapes.box, (1, 1, 1))

"""Matrices and quaternions.

Matrices are laid out as pyrr's are: points are rows, `point @ child @ parent`, and the translation is in row 3.
Functions of arrays take any number of leading axes.

Those from `lerp` down are deterministic, since platforms feed the simulation: they use + - * / and sqrt alone, where
trigonometry and numpy's matrix products differ between systems. `Components` are those of a vector or a quaternion:
plain floats, which are quickest for one, or an array for each, as `rotations.T` gives.
"""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fpsgl.scene.values import Array, Quaternion, Vector, array

Components: TypeAlias = Sequence[Any] | Array

IDENTITY = (0.0, 0.0, 0.0, 1.0)
AFFINE_TOLERANCE = 1e-4
NEARLY_PARALLEL = 0.9999  # a cosine at which a straight blend is within 1e-7 radians of the arc
SHORTEST_QUATERNION = 1e-100


def compose(positions: ArrayLike, rotations: ArrayLike = IDENTITY, scales: ArrayLike = (1, 1, 1)) -> Array:
    """[..., 4, 4] matrices that scale, then rotate by unit quaternions, then translate."""
    positions, rotations, scales = (np.asarray(part, float) for part in (positions, rotations, scales))
    scales = np.atleast_1d(scales)
    matrices = np.zeros((*np.broadcast_shapes(positions.shape[:-1], rotations.shape[:-1], scales.shape[:-1]), 4, 4))
    # One small product for each quaternion: a single large one would wake BLAS's threads, which then spin.
    products = (rotations[..., :, None] * rotations[..., None, :]).reshape(*rotations.shape[:-1], 1, 16)
    matrices[..., :3, :3] = (products @ _PRODUCTS_TO_ROTATION).reshape(*rotations.shape[:-1], 3, 3) * scales[..., None]
    matrices[..., 3, :3] = positions
    matrices[..., 3, 3] = 1
    return matrices


def decompose(matrices: ArrayLike) -> tuple[Array, Array, Array]:
    """Positions, rotations and scales. A mirror comes back as a negative x scale, and shear is dropped."""
    matrices = np.asarray(matrices, float)
    axes = matrices[..., :3, :3]
    scales = np.linalg.norm(axes, axis=-1)
    scales[..., 0] *= np.where(np.linalg.det(axes) < 0, -1, 1)
    unit_axes = axes / np.where(scales == 0, 1, scales)[..., None]
    # The nearest rotation maximises q' K q (Bar-Itzhack 2000), which also holds when an axis has no length.
    forms = unit_axes.reshape(*axes.shape[:-2], 9) @ _PRODUCTS_TO_ROTATION.T
    rotations = np.linalg.eigh(forms.reshape(*axes.shape[:-2], 4, 4)).eigenvectors[..., -1]
    return matrices[..., 3, :3].copy(), rotations * np.where(rotations[..., 3:] < 0, -1, 1), scales


def normalized(vectors: Array) -> Array:
    """Zero stays zero."""
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))


def transform(points: Array, matrices: Array) -> Array:
    """[N, 3] points by one matrix, or by [K, 4, 4] to give [K, N, 3]."""
    return np.asarray(points @ matrices[..., :3, :3] + matrices[..., 3:, :3])


def affine(value: ArrayLike, name: str, leading: tuple[int | None, ...] = ()) -> Array:
    matrices = array(value, name, (*leading, 4, 4))
    if (np.abs(matrices[..., 3] - (0, 0, 0, 1)) > AFFINE_TOLERANCE).any():
        raise ValueError(f"{name} must have the translation in its last row, and (0, 0, 0, 1) as its last column")
    return matrices


def face_normals(corners: Array) -> Array:
    """For [..., 3, 3] triangles. Each is as long as twice the area."""
    return np.cross(corners[..., 1, :] - corners[..., 0, :], corners[..., 2, :] - corners[..., 0, :])


def same_hemisphere(rotations: Array, reference: Array) -> Array:
    """The same [..., 4] rotations, each with the sign that lies nearer the reference, so a blend goes the short way."""
    return np.asarray(rotations * np.copysign(1, (rotations * reference).sum(axis=-1, keepdims=True)))


def quat_from_euler(yaw: float = 0.0, pitch: float = 0.0, roll: float = 0.0) -> Quaternion:
    """Rolls about Z, then pitches about X, then yaws about Y. In radians."""
    (sy, cy), (sp, cp), (sr, cr) = ((math.sin(angle / 2), math.cos(angle / 2)) for angle in (yaw, pitch, roll))
    return quat_multiply((cy * sp, sy * cp, -sy * sp, cy * cp), (0.0, 0.0, sr, cr))


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def clamp(value: float, limit: float) -> float:
    return -limit if value < -limit else limit if value > limit else value


def saturate(value: float) -> float:
    return 0 if value < 0 else 1 if value > 1 else value


def smoothstep(value: float) -> float:
    return 0 if value <= 0 else 1 if value >= 1 else value * value * (3 - 2 * value)


def lerp(start: Components, end: Components, amount: Any) -> Components:
    return [a + (b - a) * amount for a, b in zip(start, end, strict=True)]


def slerp(start: Components, end: Components, amount: Array) -> Components:
    """Between arrays of unit quaternions, by the shorter way. Their normalised sum is halfway, so halve the arc."""
    cosine = quat_dot(start, end)
    end, cosine = np.where(cosine < 0, np.negative(end), end), abs(cosine)
    while (cosine < NEARLY_PARALLEL).any():
        middle, late = quat_normalized(np.add(start, end)), amount >= 0.5
        start, end, amount = np.where(late, middle, start), np.where(late, end, middle), 2 * amount - late
        cosine = quat_dot(start, end)
    return quat_normalized(lerp(start, end, amount))


def quat_dot(a: Components, b: Components) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]


def quat_normalized(q: Components) -> Components:
    """Zero becomes the identity."""
    x, y, z, w = q
    squared = x * x + y * y + z * z + w * w
    if isinstance(squared, np.ndarray):
        empty = squared <= SHORTEST_QUATERNION**2
        return np.asarray(np.array((x, y, z, w + empty)) / np.sqrt(squared + empty))
    length = math.sqrt(squared)
    return (x / length, y / length, z / length, w / length) if length > SHORTEST_QUATERNION else IDENTITY


def quat_multiply(first: Components, second: Components) -> Quaternion:
    """Turns by `second`, then by `first`."""
    (ax, ay, az, aw), (bx, by, bz, bw) = first, second
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by + ay * bw + az * bx - ax * bz,
        aw * bz + az * bw + ax * by - ay * bx,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def quat_inverse(q: Components) -> Quaternion:
    return -q[0], -q[1], -q[2], q[3]


def quat_axes(q: Components) -> tuple[Vector, Vector, Vector]:
    """Where it takes X, Y and Z: the rows of its matrix."""
    x, y, z, w = q
    return (
        (1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)),
        (2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)),
        (2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)),
    )


def rotate(point: Components, rotation: Components, offset: Components = (0, 0, 0)) -> Vector:
    """The point turned about the origin, and then moved by `offset`."""
    x, y, z, _ = quat_multiply(quat_multiply(rotation, (*point, 0.0)), quat_inverse(rotation))
    return x + offset[0], y + offset[1], z + offset[2]


def compose_exact(position: Components, rotation: Components, scale: Components = (1, 1, 1)) -> Array:
    x, y, z = scale
    rows = [(*rotate(axis, rotation), 0) for axis in ((x, 0, 0), (0, y, 0), (0, 0, z))]
    return np.array([*rows, (*position, 1)], float)


def matmul_exact(first: Array, second: Array) -> Array:
    return np.asarray(sum(first[..., :, k, None] * second[..., None, k, :] for k in range(4)))


def transform_exact(points: Array, matrices: Array) -> Array:
    """[..., 3] points by [..., 4, 4] matrices."""
    return np.asarray(sum(points[..., k, None] * matrices[..., k, :3] for k in range(3)) + matrices[..., 3, :3])


def _rotation_table() -> Array:
    """Row a of a rotation matrix is q e_a q*, which is linear in the 16 products q_i q_j."""
    products = np.array([[quat_multiply(i, j) for j in np.eye(4)] for i in np.eye(4)])
    table = np.einsum("iam,mjb,j->ijab", products[:, :3], products[..., :3], (-1, -1, -1, 1))
    return np.asarray((table + table.swapaxes(0, 1)).reshape(16, 9) / 2)


_PRODUCTS_TO_ROTATION = _rotation_table()

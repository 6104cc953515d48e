"""Matrices and quaternions, on any number of leading axes.

Matrices are laid out as pyrr's are: points are rows, `point @ child @ parent`, and the translation is in row 3.
"""

import numpy as np
from numpy.typing import ArrayLike

from fpsgl.scene.values import Array, array

AFFINE_TOLERANCE = 1e-4
SMALLEST_SLERP_ANGLE = 1e-6


def compose(positions: ArrayLike, rotations: ArrayLike = (0, 0, 0, 1), scales: ArrayLike = (1, 1, 1)) -> Array:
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


def multiply(first: ArrayLike, second: ArrayLike) -> Array:
    """The quaternion product: turns by `second`, then by `first`."""
    return np.asarray(np.einsum("...i,...j,ijk->...k", np.asarray(first, float), np.asarray(second, float), _PRODUCT))


def slerp(start: Array, end: Array, amount: ArrayLike) -> Array:
    """Between unit quaternions, by the shorter way. `amount` is one number, or one for each quaternion."""
    amount = np.asarray(amount, float)[..., None]
    cosine = (start * end).sum(axis=-1, keepdims=True)
    angle = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1)), SMALLEST_SLERP_ANGLE)
    return normalized(np.sin((1 - amount) * angle) * start + np.where(cosine < 0, -1, 1) * np.sin(amount * angle) * end)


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


def _product_table() -> Array:
    """table[i, j] is the product of the basis quaternions i and j."""
    table = np.zeros((4, 4, 4))
    table[3], table[:, 3] = np.eye(4), np.eye(4)
    for i, j, k in (0, 1, 2), (1, 2, 0), (2, 0, 1):
        table[i, i, 3], table[i, j, k], table[j, i, k] = -1, 1, -1
    return table


def _rotation_table() -> Array:
    """Row a of a rotation matrix is q e_a q*, which is linear in the 16 products q_i q_j."""
    table = np.einsum("iam,mjb,j->ijab", _PRODUCT[:, :3], _PRODUCT[..., :3], (-1, -1, -1, 1))
    return np.asarray((table + table.swapaxes(0, 1)).reshape(16, 9) / 2)


_PRODUCT = _product_table()
_PRODUCTS_TO_ROTATION = _rotation_table()

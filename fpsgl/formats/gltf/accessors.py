"""Accessors as numpy arrays of shape [count, width]."""

from typing import Any

import numpy as np

from fpsgl.formats.gltf import schema
from fpsgl.formats.gltf.container import Container
from fpsgl.formats.limits import ARRAY_BYTES, UNSTORED
from fpsgl.scene.values import Array

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Accessors:
    def __init__(self, container: Container) -> None:
        self._container, self._context = container, container.context
        self._floats: dict[int, Array] = {}
        self._finite: set[int] = set()

    def __getitem__(self, index: int) -> schema.Accessor:
        return self._container.item(self._container.document.accessors, index, "accessor")

    def floats(self, index: int, role: str, *types: str) -> Array:
        """The numbers that the accessor stands for. Those who ask for the same one share its array."""
        accessor = self._expect(index, role, *types)
        if index not in self._floats:
            self._floats[index] = dequantize(self._stored(index, accessor), accessor.normalized)
        return self._floats[index]

    def finite(self, index: int, role: str, *types: str) -> Array:
        values = self.floats(index, role, *types)
        if index not in self._finite:
            self._context.check_numbers(values, f"{role} (accessor {index})")
            self._finite.add(index)
        return values

    def require_data(self, *indices: int) -> None:
        """An accessor with no buffer view is zeros. Morph targets are made so, but a shape or a timeline is not."""
        for accessor in map(self.__getitem__, indices):
            if accessor.buffer_view is None:
                stored = accessor.sparse.count if accessor.sparse else 0
                self._context.spend(UNSTORED, max(accessor.count - stored, 0))

    def integers(self, index: int, role: str, *types: str) -> Array:
        values = self._stored(index, self._expect(index, role, *types))
        if values.dtype.kind == "f":
            raise self._context.error(f"{role} (accessor {index}) must be integers")
        return values

    def _expect(self, index: int, role: str, *types: str) -> schema.Accessor:
        if (accessor := self[index]).type not in types:
            raise self._context.error(f"{role} (accessor {index}) must be {' or '.join(types)}, not {accessor.type}")
        return accessor

    def _stored(self, index: int, accessor: schema.Accessor) -> Array:
        shape, dtype = (accessor.count, WIDTHS[accessor.type]), np.dtype(COMPONENTS[accessor.component_type])
        self._context.spend(ARRAY_BYTES, 4 * shape[0] * shape[1])
        if accessor.buffer_view is None:
            values = np.zeros(shape, dtype)
        else:
            values = self._strided(index, accessor.buffer_view, accessor.byte_offset, shape, dtype)
        if sparse := accessor.sparse:
            where, what = sparse.indices, sparse.values
            row_type = np.dtype(COMPONENTS[where.component_type])
            rows = self._strided(index, where.buffer_view, where.byte_offset, (sparse.count, 1), row_type)[:, 0]
            if sparse.count > accessor.count or (rows >= accessor.count).any():
                raise self._context.error(f"a sparse index of accessor {index} is out of range")
            values = values.copy()
            values[rows] = self._strided(index, what.buffer_view, what.byte_offset, (sparse.count, shape[1]), dtype)
        return values

    def _strided(self, index: int, view: int, offset: int, shape: tuple[int, int], dtype: np.dtype[Any]) -> Array:
        data = self._container.view(view)
        element = shape[1] * dtype.itemsize
        stride = self._container.document.buffer_views[view].byte_stride or element
        if not shape[0]:
            return np.zeros(shape, dtype)
        if stride < element or offset + (shape[0] - 1) * stride + element > len(data):
            raise self._context.error(f"accessor {index} does not fit in buffer view {view}")
        return np.ndarray(shape, dtype, data, offset, (stride, dtype.itemsize))


def dequantize(values: Array, normalized: bool) -> Array:
    floats = values.astype(np.float32, copy=False)
    if normalized and values.dtype.kind in "iu":
        floats = np.maximum(floats / np.iinfo(values.dtype).max, -1)
    return floats

"""The numbers of all of a scene's nodes, one row a node, so that a whole hierarchy is updated in one call."""

from typing import Any, NamedTuple

import numpy as np

from fpsgl._core import Hierarchy
from fpsgl.scene.values import Array

FIRST_ROWS = 32
ROOT = 0  # an identity row that is the parent of top-level nodes, and of itself
DISPLAY_COLUMNS = "visible", "casts_shadow", "camera_visible", "opacity"  # each multiplies down the hierarchy
TINT = slice(4, 7)  # and so do these, which follow them
CLEAN, TOUCHED, NEW_AXES = 0, 1, 3  # bits of `stale`; a new rotation or scale makes new axes


class SceneBuffers(NamedTuple):
    """What a renderer or a sensor reads of a scene: read-only arrays, indexed by `Node.row`, with revision counters.

    A reader keeps the two counters. Next time, the rows whose own are higher are those that it must read again.
    The arrays are views, and hold only until the scene next changes.
    """

    revision: int  # rises when a node moves, is posed, or shows differently
    layout_revision: int  # rises when a node goes, or its parts, light, skin or number of instances change
    row_revisions: Array
    row_layout_revisions: Array
    ids: Array  # `Node.id`, or 0 for a free row
    world: Array  # [N, 4, 4]
    visible: Array  # these four are from 0 to 1, and take in the node's ancestors
    casts_shadow: Array
    camera_visible: Array  # 0 for `shadow_only`
    opacity: Array
    tint: Array  # [N, 3], sRGB


class NodeTable:
    # Each column, as the one row that a new node starts with.
    ids: Array = np.zeros(1, np.int64)
    parents: Array = np.full(1, ROOT, np.intp)
    stale: Array = np.full(1, CLEAN, np.uint8)
    row_revisions: Array = np.zeros(1, np.int64)
    row_layout_revisions: Array = np.zeros(1, np.int64)
    positions: Array = np.zeros((1, 3))
    rotations: Array = np.array([[0.0, 0.0, 0.0, 1.0]])
    scales: Array = np.ones((1, 3))
    local: Array = np.eye(4)[None]
    world: Array = np.eye(4)[None]
    display: Array = np.ones((1, 7))
    world_display: Array = np.ones((1, 7))

    def __init__(self) -> None:
        vars(self).update({name: blank.repeat(FIRST_ROWS, axis=0) for name, blank in _BLANK_ROW.items()})
        self.revision = self.layout_revision = self._last_id = 0
        self._free = list(range(len(self.ids) - 1, ROOT, -1))
        self.hierarchy = Hierarchy()
        self._open_views()

    def _open_views(self) -> None:
        """Setting one number through a memoryview takes a quarter of numpy's time."""
        self.coordinates: Any = self.positions.reshape(-1).data
        self.quaternions: Any = self.rotations.reshape(-1).data
        self.flags = self.stale.data
        display = *self.world_display.T[: TINT.start], self.world_display[:, TINT]
        columns = self.row_revisions, self.row_layout_revisions, self.ids, self.world, *display
        self._read_only = [np.asarray(column.data.toreadonly()) for column in columns]
        self.hierarchy.bind(
            *(self.ids, self.parents, self.stale, self.row_revisions, self.positions, self.rotations, self.scales),
            *(self.local, self.world, self.display, self.world_display),
        )

    def __getstate__(self) -> dict[str, object]:
        views = "coordinates", "quaternions", "flags", "_read_only"
        return {name: value for name, value in vars(self).items() if name not in views}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        for name in _BLANK_ROW:  # Ray, for one, unpickles arrays as views of read-only shared memory
            setattr(self, name, np.require(getattr(self, name), requirements="W"))
        self._open_views()

    def allocate(self) -> int:
        if not self._free:
            size = len(self.ids)
            for name, blank in _BLANK_ROW.items():
                setattr(self, name, np.concatenate([getattr(self, name), blank.repeat(size, axis=0)]))
            self._free = list(range(2 * size - 1, size - 1, -1))
            self._open_views()
        row = self._free.pop()
        self._last_id += 1
        self.ids[row], self.stale[row] = self._last_id, TOUCHED
        return row

    def free(self, rows: list[int]) -> None:
        for name, blank in _BLANK_ROW.items():
            getattr(self, name)[rows] = blank
        self._free += rows
        self.change_layout(rows)

    def change_layout(self, rows: int | list[int]) -> None:
        self.layout_revision += 1
        self.row_layout_revisions[rows] = self.layout_revision

    def touch(self, row: int) -> None:
        self.flags[row] |= TOUCHED

    def buffers(self) -> SceneBuffers:
        self.update()
        return SceneBuffers(self.revision, self.layout_revision, *self._read_only)

    def update(self) -> None:
        """Brings `local`, `world` and `world_display` up to date."""
        self.revision += self.hierarchy.update(self.revision + 1)


_BLANK_ROW = {name: getattr(NodeTable, name) for name in NodeTable.__annotations__}


class RowSelection:
    """The rows of some nodes. A removed node's row goes to the next node added, so they are checked before use."""

    def __init__(self, table: NodeTable, rows: list[int]) -> None:
        self.table, self._rows, self._ids = table, np.array(rows), table.ids[rows]
        self._layout = table.layout_revision

    def rows(self) -> Array:
        if self._layout != self.table.layout_revision:
            if len(gone := self._ids[self.table.ids[self._rows] != self._ids]):
                raise ValueError(f"node {gone[0]} has been removed from its scene")
            self._layout = self.table.layout_revision
        return self._rows

    def world_matrices(self) -> Array:
        self.table.update()
        return self.table.world.take(self.rows(), axis=0)

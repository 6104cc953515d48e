"""The numbers of all of a scene's nodes, one row a node, so that a whole hierarchy is updated in a few array steps."""

from typing import Any

import numpy as np

from fpsgl.scene.transforms import compose
from fpsgl.scene.values import Array

ROOT = 0  # an identity row that is the parent of top-level nodes, and of itself
VISIBLE, CASTS_SHADOW, SEEN_DIRECTLY, OPACITY = range(4)  # columns of `looks`; each multiplies down the hierarchy
CLEAN, TOUCHED, NEW_AXES = 0, 1, 3  # bits of `stale`; a new rotation or scale makes new axes

_BLANK_ROW = {
    "ids": np.int64(0),
    "parents": np.intp(ROOT),
    "stale": np.uint8(CLEAN),
    "moved_at": np.int64(0),
    "changed_at": np.int64(0),
    "positions": np.zeros(3),
    "rotations": np.array([0.0, 0.0, 0.0, 1.0]),
    "scales": np.ones(3),
    "local": np.eye(4),
    "world": np.eye(4),
    "looks": np.ones(4),
    "world_looks": np.ones(4),
}
_FIRST_ROWS = {name: np.repeat([blank], 32, axis=0) for name, blank in _BLANK_ROW.items()}


class NodeTable:
    ids: Array
    parents: Array
    stale: Array
    moved_at: Array  # the `revision` at which a row's world matrix or looks last changed
    changed_at: Array  # the `layout` at which what a row has to draw last changed
    positions: Array
    rotations: Array
    scales: Array
    local: Array
    world: Array
    looks: Array
    world_looks: Array

    def __init__(self) -> None:
        for name, blanks in _FIRST_ROWS.items():
            setattr(self, name, blanks.copy())
        self.revision = 0  # counts updates that changed something
        self.layout = 0  # counts changes to what there is to draw
        self._free = list(range(len(self.ids) - 1, ROOT, -1))
        self._last_id = 0
        self._open_views()

    def _open_views(self) -> None:
        """Setting one number through a memoryview takes a quarter of numpy's time."""
        self.coordinates: Any = self.positions.reshape(-1).data
        self.flags = self.stale.data

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if not isinstance(value, memoryview)}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._open_views()

    def allocate(self) -> int:
        if not self._free:
            size = len(self.ids)
            for name, blank in _BLANK_ROW.items():
                setattr(self, name, np.concatenate([getattr(self, name), np.repeat([blank], size, axis=0)]))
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
        self.layout += 1
        self.changed_at[rows] = self.layout

    def touch(self, row: int) -> None:
        self.flags[row] |= TOUCHED

    def update(self) -> None:
        """Brings `local`, `world` and `world_looks` up to date.

        Both loops jump pointers: each round doubles the generations covered, so depth d takes log d rounds.
        """
        if not self.stale.any():
            return
        if len(rows := np.flatnonzero(self.stale == NEW_AXES)):
            self.local[rows] = compose((0, 0, 0), self.rotations.take(rows, axis=0), self.scales.take(rows, axis=0))
        moved, ancestors = self.stale != CLEAN, self.parents
        while ancestors.any():
            moved |= moved[ancestors]
            ancestors = ancestors[ancestors]
        rows = np.flatnonzero(moved)
        self.revision += 1
        self.moved_at[rows] = self.revision
        self.local[rows, 3, :3] = self.positions.take(rows, axis=0)
        self.world[rows], self.world_looks[rows] = self.local.take(rows, axis=0), self.looks.take(rows, axis=0)
        ancestors = np.where(moved, self.parents, ROOT)
        while len(rows := rows[ancestors[rows] != ROOT]):
            above = ancestors[rows]
            self.world[rows] = self.world[rows] @ self.world[above]
            self.world_looks[rows] *= self.world_looks[above]
            ancestors[rows] = ancestors[above]
        self.stale[moved] = CLEAN  # last, so that an interrupt leaves nothing half done

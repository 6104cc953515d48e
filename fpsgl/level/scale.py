"""A guess at whether a level was modelled in some other unit than metres."""

from collections.abc import Sequence

import numpy as np

from fpsgl.level.solids import Solid
from fpsgl.scene.values import Array

# In heights of the player.
SMALLEST = 1.4  # across the whole level
WIDEST = 170  # across the middle four fifths of its faces
TALLEST_STEP = 1.0  # of the lowest tenth of its upright faces
TALLEST_WALL = 40  # of the middle one
BACKDROP = 3  # a sky or a ground plane is this many times wider than all the rest
SAMPLES = 20_000


def scale_hint(solids: Sequence[Solid], height: float, scale: float) -> str | None:
    """`scale` is the one that the level already has."""
    if not solids:
        return None
    bounds = np.array([solid.bounds for solid in solids])
    size = _width(bounds, [0, 1, 2])
    if 0 < size < SMALLEST * height:
        factor = 10 ** np.ceil(np.log10(5 * height / size))
        return f"The level is only {size:.2g} m across, too small for a person; try --scale {scale * factor:g}"
    order = np.argsort([-_width(box[None]) for box in bounds], kind="stable")
    for _ in range(2):
        if len(order) > 1 and _width(bounds[order[:1]]) > BACKDROP * _width(bounds[order[1:]]):
            order = order[1:]
    stride = sum(len(solids[row].triangles) for row in order) // SAMPLES + 1
    corners = np.concatenate([solids[row].vertices[solids[row].triangles[::stride]] for row in order])
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    walls = corners[np.abs(normals[:, 1]) < 0.1 * np.linalg.norm(normals, axis=1)]
    if len(walls) < len(corners) / 10:  # a landscape can be any size
        return None
    spread = np.ptp(np.quantile(corners.mean(axis=1), [0.1, 0.9], axis=0), axis=0).max()
    low, middle = np.quantile(np.ptp(walls[..., 1], axis=1), [0.1, 0.5])
    if spread < WIDEST * height and middle < TALLEST_WALL * height:
        return None
    if low < TALLEST_STEP * height and np.ptp(walls[..., 1]) < 2 * TALLEST_WALL * height:  # a wide, low town
        return None
    factor = 0.001 if np.ptp(walls[..., 1]) > 1000 * height and spread > 2000 * height else 0.01
    unit = "millimetres" if factor == 0.001 else "centimetres"
    return f"The level is {size:,.0f} m across; if it was modelled in {unit}, try --scale {scale * factor:g}"


def _width(bounds: Array, axes: Sequence[int] = (0, 2)) -> float:
    return float((bounds[:, 1].max(axis=0) - bounds[:, 0].min(axis=0))[list(axes)].max())

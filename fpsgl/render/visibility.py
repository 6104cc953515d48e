"""Which of a stage's items are worth drawing, and in what order."""

import numpy as np

from fpsgl._core import visible_triangles
from fpsgl.render.stage import MATRIX, Stage
from fpsgl.scene.values import Array

MANY_ITEMS = 256  # fewer are drawn sooner than they are tested against pixels
PIXELS_AN_ITEM = 128  # and so are those that have more of the picture than this each
WHOLE = np.iinfo(np.uint64).max
SMALLEST_CASTER = 1.0  # pixels from the middle of a moving thing's shadow to its edge


def frustum_planes(to_clip: Array) -> Array:
    """[6, 4]: left, bottom, near, right, top and far. `planes @ point` is positive inside."""
    return np.vstack([to_clip.T[3] + to_clip.T[:3], to_clip.T[3] - to_clip.T[:3]])


def inside(stage: Stage, planes: Array) -> Array:
    """Which items may reach the inner side of every plane."""
    normals = planes[:, :3]
    return np.asarray((normals @ stage.centres.T + np.abs(normals) @ stage.reaches.T >= -planes[:, 3:]).all(axis=0))


def unoccluded(
    stage: Stage, items: Array, to_clip: Array, size: tuple[int, int], casting: bool = False
) -> tuple[Array, Array]:
    """Items and ranges of their indices, less what falls between the pixels' centres or behind opaque items before it.

    Without MSAA that draws nothing. Copies of a simple mesh come back triangle by triangle, so may be listed again.
    """
    ranges = stage.items.ranges
    if len(items) < max(MANY_ITEMS, size[0] * size[1] / PIXELS_AN_ITEM):
        return items, ranges.take(items, axis=0)
    to_pixels = to_clip.copy()
    to_pixels[:, :2] = (to_clip[:, :2] + to_clip[:, 3:]) * size / 2 - to_clip[:, 3:] / 2
    faces = stage.faces[:, [0, 1, 3 if casting else 2]].take(stage.items.batch_of[items], axis=0)
    faces[:, 2] *= np.where(stage.mirrored[items], -1, 1)
    placements, bounds = stage.records[items, MATRIX], stage.items.bounds.take(items, axis=0)
    bits = visible_triangles(placements, bounds, faces, stage.triangles, to_pixels, *size)
    is_whole = (bits == WHOLE) | ~stage.has_faces[items] | stage.custom[items]
    whole, split = items[is_whole], np.flatnonzero(~is_whole & (bits != 0))
    triangles, places = np.nonzero(bits[split] >> np.arange(faces[:, 1].max(), dtype=np.uint64)[:, None] & 1)
    parts = items[split[places]]
    return np.append(whole, parts), np.vstack(
        [ranges[whole], 3 * np.column_stack([triangles, np.ones_like(triangles)])]
    )


def shadow_shows(stage: Stage, planes: Array, eye: Array, to_sun: Array, pixel_angle: float) -> Array:
    """Which items may cast a shadow into the view that is more than a speck."""
    offsets = stage.centres - eye
    nearest_squared = _lengths(offsets) ** 2 - np.einsum("ni,i->n", offsets, to_sun) ** 2
    large = _lengths(stage.reaches) ** 2 > nearest_squared * (SMALLEST_CASTER * pixel_angle) ** 2
    # A shadow cannot come back in through a plane that the light is leaving.
    return np.asarray(large & inside(stage, planes[planes[:, :3] @ to_sun >= 0]))


def nearest_first(stage: Stage, chosen: Array, eye: Array) -> Array:
    """So that hidden pixels fail the depth test unshaded. Copies of a mesh stay together, at their mean distance."""
    items = np.flatnonzero(chosen)
    if not len(items):
        return items
    offsets, halves = np.abs(stage.centres.take(items, axis=0) - eye), stage.halves.take(items, axis=0)
    # The far corner counts too, or a wide floor would come before all that stands on it.
    distances = 2 * _lengths(np.maximum(offsets - halves, 0)) + _lengths(offsets + halves)
    runs = stage.items.batch_of[items] * 2 + stage.mirrored[items]
    means = np.bincount(runs, distances)[runs] / np.bincount(runs)[runs]
    return np.asarray(items[np.lexsort((distances, runs, np.where(stage.clustered[items], distances, means)))])


def _lengths(vectors: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("ni,ni->n", vectors, vectors)))

"""Which of a stage's items are worth drawing, and in what order."""

import numpy as np

from fpsgl.render.stage import Stage
from fpsgl.scene.values import Array

MANY_ITEMS = 256  # fewer are drawn sooner than they are tested against pixels
SUBPIXEL_MARGIN = 0.02  # pixels; rasterisers round vertices to a sixteenth or finer
SMALLEST_CASTER = 1.0  # pixels from the middle of a moving thing's shadow to its edge


def frustum_planes(to_clip: Array) -> Array:
    """[6, 4]: left, bottom, near, right, top and far. `planes @ point` is positive inside."""
    return np.vstack([to_clip.T[3] + to_clip.T[:3], to_clip.T[3] - to_clip.T[:3]])


def inside(stage: Stage, planes: Array) -> Array:
    """Which items may reach the inner side of every plane."""
    normals = planes[:, :3]
    return np.asarray((normals @ stage.centres.T + np.abs(normals) @ stage.reaches.T >= -planes[:, 3:]).all(axis=0))


def between_pixels(stage: Stage, to_clip: Array, size: tuple[int, int]) -> Array:
    """Which items certainly cover no pixel's centre, and so draw nothing without MSAA."""
    if len(stage.records) < MANY_ITEMS:
        return np.zeros(len(stage.records), bool)
    rows = to_clip.T[[0, 1, 3]]
    middle, spread = rows[:, :3] @ stage.centres.T + rows[:, 3:], np.abs(rows[:, :3]) @ stage.reaches.T
    ahead, half_size = middle[2] > spread[2], np.array(size)[:, None] / 2
    screen = middle[:2] / np.where(ahead, middle[2], 1)
    # Over a box, x / w strays from its middle value by at most (dx + |x / w| dw) / (w - dw).
    radius = (spread[:2] + np.abs(screen) * spread[2]) / np.where(ahead, middle[2] - spread[2], 1)
    pixel = (screen + 1) * half_size
    missed = np.abs(pixel - np.floor(pixel) - 0.5) > radius * half_size + SUBPIXEL_MARGIN
    return np.asarray(ahead & stage.has_faces & (missed[0] | missed[1]))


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


def farthest_first(stage: Stage, chosen: Array, eye: Array) -> Array:
    items = np.flatnonzero(chosen)
    return np.asarray(items[np.argsort(-_lengths(stage.centres[items] - eye), kind="stable")])


def _lengths(vectors: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("ni,ni->n", vectors, vectors)))

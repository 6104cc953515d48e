"""Frustum culling, and the order of opaque items."""

import numpy as np

from fpsgl.render.render_scene import RenderScene
from fpsgl.scene.values import Array

SMALLEST_CASTER = 1.0  # pixels from the middle of a dynamic thing's shadow to its edge


def frustum_planes(to_clip: Array) -> Array:
    """[6, 4]: left, bottom, near, right, top and far. `planes @ point` is positive inside."""
    return np.vstack([to_clip.T[3] + to_clip.T[:3], to_clip.T[3] - to_clip.T[:3]])


def inside(scene: RenderScene, planes: Array) -> Array:
    """Which items may reach the inner side of every plane."""
    normals = planes[:, :3]
    return np.asarray((normals @ scene.centres.T + np.abs(normals) @ scene.reaches.T >= -planes[:, 3:]).all(axis=0))


def shadow_in_view(scene: RenderScene, planes: Array, eye: Array, pixel_angle: float) -> Array:
    """Which items may cast a shadow into the view that is more than a speck."""
    offsets, to_sun = scene.centres - eye, scene.to_sun
    nearest_squared = _lengths(offsets) ** 2 - np.einsum("ni,i->n", offsets, to_sun) ** 2
    large = _lengths(scene.reaches) ** 2 > nearest_squared * (SMALLEST_CASTER * pixel_angle) ** 2
    # A shadow cannot come back in through a plane that the light is leaving.
    return np.asarray(large & inside(scene, planes[planes[:, :3] @ to_sun >= 0]))


def front_to_back(scene: RenderScene, chosen: Array, eye: Array) -> Array:
    """So that hidden pixels fail the depth test unshaded. Copies of a mesh stay together, at their mean distance."""
    items = np.flatnonzero(chosen)
    if not len(items):
        return items
    offsets, halves = np.abs(scene.centres.take(items, axis=0) - eye), scene.halves.take(items, axis=0)
    # The far corner counts too, or a wide floor would come before all that stands on it.
    distances = 2 * _lengths(np.maximum(offsets - halves, 0)) + _lengths(offsets + halves)
    runs = scene.items.batch_of[items] * 2 + scene.mirrored[items]
    means = np.bincount(runs, distances)[runs] / np.bincount(runs)[runs]
    return np.asarray(items[np.lexsort((distances, runs, np.where(scene.clustered[items], distances, means)))])


def _lengths(vectors: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("ni,ni->n", vectors, vectors)))

"""Ambient occlusion, ray-traced with the project's own core into one texture."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from fpsgl import World
from tools.playground.shapes import Array, Face, Shape, triangulated, unit

WIDTH = 1024  # texels
DENSITY = 4.0  # texels a metre
RAYS = 64
REACH = 1.0  # metres; nearer things darken more. Baked light shades by whatever is further.
DARKEST = 0.35
CLEARANCE = 0.012  # rays start this far off the surface, and inside its edges
BURIED = 0.12  # a texel that sees the back of something with this share of its rays is inside it


class Chart(NamedTuple):
    """A face's rectangle of texels. The outermost texel centres lie on the face's bounds, so none bleeds."""

    left: int
    top: int
    columns: int
    rows: int


class Atlas:
    def __init__(self, faces: Shape) -> None:
        sizes = {each: np.ceil(np.ptp(_flat(each), axis=0).round(3) * DENSITY).astype(int) + 1 for each in faces}
        self._charts: dict[Face, Chart] = {}
        left = top = self._height = 0
        for each in sorted(faces, key=lambda each: -sizes[each][1]):
            columns, rows = sizes[each]
            if left + columns > WIDTH:
                left, top = 0, self._height
            self._charts[each] = Chart(left, top, columns, rows)
            left, self._height = left + columns, max(self._height, top + rows)

    def uvs(self, polygon: Face) -> Array:
        flat = _flat(polygon)
        if polygon not in self._charts:
            return np.zeros_like(flat)
        left, top, columns, rows = self._charts[polygon]
        texels = (flat - flat.min(axis=0)) / np.ptp(flat, axis=0) * (columns - 1, rows - 1)
        return np.asarray((texels + np.array([left, top]) + 0.5) / (WIDTH, self._height))

    def bake(self, occluders: Shape) -> Image.Image:
        image = np.ones((self._height, WIDTH))
        vertices, triangles = np.vstack([each.points for each in occluders]), triangulated(occluders)
        world = World()
        world.add_mesh(vertices, triangles)
        a, b, c = vertices[triangles.T]
        outward = np.cross(b - a, c - a)
        for polygon, (left, top, columns, rows) in self._charts.items():
            origins = np.repeat(_texel_centres(polygon, columns, rows), RAYS, axis=0)
            directions = np.tile(HEMISPHERE @ np.vstack([polygon.axes(), polygon.normal]), (rows * columns, 1))
            hits = world.raycast_batch(origins, directions, REACH)
            from_behind = (hits.triangle >= 0) & ((outward[hits.triangle] * directions).sum(axis=1) > 0)
            openness = np.minimum(hits.distance / REACH, 1).reshape(rows, columns, RAYS).mean(axis=2)
            exposed = from_behind.reshape(rows, columns, RAYS).mean(axis=2) < BURIED
            image[top : top + rows, left : left + columns] = _filled(openness, exposed)
        return Image.fromarray((np.interp(image, (0, 1), (DARKEST, 1)) * 85).round().astype(np.uint8) * 3)


def _hemisphere() -> Array:
    """Directions round +Z, weighted by cosine: a sunflower spiral on the disc, lifted."""
    radius, angle = np.sqrt((np.arange(RAYS) + 0.5) / RAYS), np.arange(RAYS) * np.pi * (3 - np.sqrt(5))
    return unit(np.column_stack([radius * np.cos(angle), radius * np.sin(angle), np.sqrt(1 - radius**2)]))


HEMISPHERE = _hemisphere()


def _flat(polygon: Face) -> Array:
    return polygon.points @ polygon.axes().T


def _texel_centres(polygon: Face, columns: int, rows: int) -> Array:
    flat, normal = _flat(polygon), polygon.normal
    low, high = flat.min(axis=0) + CLEARANCE, flat.max(axis=0) - CLEARANCE
    grid = np.meshgrid(np.linspace(low[0], high[0], columns), np.linspace(low[1], high[1], rows))
    height = (polygon.points @ normal).max() + CLEARANCE
    return np.asarray(np.stack(grid, axis=-1).reshape(-1, 2) @ polygon.axes() + height * normal)


def _filled(values: Array, known: np.ndarray) -> Array:
    """Buried texels take their neighbours' values, or filtering would drag their black into view."""
    for _ in range(2):
        total, count = _neighbourhood(values * known), _neighbourhood(known * 1.0)
        values, known = np.where(known, values, total / np.maximum(count, 1)), count > 0
    return np.where(known, values, 0.5)


def _neighbourhood(values: Array) -> Array:
    return np.asarray(np.lib.stride_tricks.sliding_window_view(np.pad(values, 1), (3, 3)).sum(axis=(2, 3)))

"""A navigation mesh as islands: floors that are joined by walking alone."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from fpsgl._core import NavMesh, World
from fpsgl.scene.values import Array, Numbers, Vector

NOWHERE = -1
UP, DOWN = np.array([0.0, 1.0, 0.0]), (0, -1, 0)
FLAT = np.array([1.0, 0.0, 1.0])
MOST_POINTS_A_SIDE = 100  # so that the rim of a vast ground plane costs little
TAKE_OFFS = 2, 6, 12  # radii out from a ledge
MOST_COMPARED = 400, 1500  # points of an outline, and of the outlines near it


def walking_mesh(world: World, *capsule: Any, **options: Any) -> NavMesh:
    """It has no links, which trials make instead, and it goes on under water."""
    return NavMesh(world, *capsule, max_drop=0, wade_depth=np.inf, **options)


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def thinned(rows: Array, most: int) -> Array:
    return rows[:: len(rows) // most + 1]


def spread(points: Array, spacing: float, most: int) -> list[int]:
    """The rows of the first points that are at least `spacing` from each other."""
    rows: list[int] = []
    free = np.ones(len(points), bool)
    while len(rows) < most and free.any():
        rows.append(int(free.argmax()))
        free &= np.linalg.norm(points - points[rows[-1]], axis=1) >= spacing
    return rows


def effort(across: Array, rise: Array) -> Array:
    """Up is harder than down."""
    return np.asarray(across + np.maximum(2 * rise, -rise / 4))


class Approaches(NamedTuple):
    """One row a way from one island to another."""

    starts: Array
    islands: Array  # of the starts
    ends: Array
    outwards: Array  # at the ends


class Outline:
    """Points along the islands' edges, about a capsule apart. Each stands for a length of edge."""

    def __init__(self, corners: Array, islands: Array, neighbours: Array, spacing: float) -> None:
        triangles, sides = np.nonzero(neighbours < 0)
        starts = corners[triangles, sides]
        spans = corners[triangles, (sides + 1) % 3] - starts
        lengths = np.linalg.norm(spans * FLAT, axis=1)
        counts = np.ceil(lengths / spacing).clip(1, MOST_POINTS_A_SIDE).astype(int)
        side = np.repeat(np.arange(len(counts)), counts)
        along = (np.arange(len(side)) - (np.cumsum(counts) - counts)[side] + 0.5) / counts[side]
        points, outwards = starts[side] + spans[side] * along[:, None], unit(np.cross(spans, UP))[side]
        quadrant = np.round(np.arctan2(outwards[:, 0], outwards[:, 2]) / (np.pi / 2)) % 4
        cells = np.column_stack([islands[triangles][side], points // spacing, quadrant])
        _, rows, cell = np.unique(cells, axis=0, return_index=True, return_inverse=True)
        self.points: Array = points[rows]
        self.outwards: Array = outwards[rows]
        self.islands: Array = islands[triangles][side][rows]
        self.lengths: Array = np.bincount(cell, (lengths / counts)[side])

    def of(self, *islands: int) -> Array:
        return np.flatnonzero(np.isin(self.islands, islands))

    def pairs(self, starts: Array, ends: Array, reach: float) -> tuple[Array, Array]:
        """For some of the rows `ends`, the nearest of the rows `starts` within reach in plan; nearest first."""
        if len(ends):
            low, high = self.points[ends].min(axis=0), self.points[ends].max(axis=0)
            outside = self.points[starts] - self.points[starts].clip(low, high)
            starts = starts[np.linalg.norm(outside * FLAT, axis=1) <= reach]
        if not len(starts) or not len(ends):
            return starts[:0], ends[:0]
        if len(starts) * len(ends) > np.prod(MOST_COMPARED):
            starts, ends = self._beside(starts, ends, reach), self._beside(ends, starts, reach)
            if not len(starts) or not len(ends):
                return starts[:0], ends[:0]
        ends, starts = thinned(ends, MOST_COMPARED[0]), thinned(starts, MOST_COMPARED[1])
        x, y, z = (self.points[ends, axis][:, None] - self.points[starts, axis] for axis in range(3))
        flat = np.hypot(x, z)
        efforts = np.where(flat <= reach, effort(flat, y), np.inf)
        least = efforts.min(axis=1)
        order = np.argsort(least, kind="stable")[: np.isfinite(least).sum()]
        return starts[efforts.argmin(axis=1)[order]], ends[order]

    def _beside(self, rows: Array, others: Array, size: float) -> Array:
        """Those in a cell of the plan next to one of the others'."""
        own, theirs = ((self.points[each][:, ::2] // size) @ (1, 1j) for each in (rows, others))
        around = [x + z for x in (-1, 0, 1) for z in (-1j, 0, 1j)]
        return np.asarray(rows[np.isin(own, np.unique(theirs)[:, None] + around)])


class Floors:
    def __init__(self, mesh: NavMesh) -> None:
        self.mesh, self.radius, self.height = mesh, mesh.radius, mesh.height
        vertices, triangles = mesh.vertices, mesh.triangles
        self.corners: Array = vertices[triangles]
        self.islands: Array = mesh.components  # of each triangle
        self.triangle_areas: Array = mesh.areas
        self.count = int(self.islands.max(initial=-1)) + 1
        self.outline = Outline(self.corners, self.islands, mesh.neighbours, 2 * self.radius)
        self.areas: Array = np.bincount(self.islands, self.triangle_areas, self.count)
        self._labels = np.append(self.islands, NOWHERE)  # the last serves misses
        self._surface = World()
        self._surface.add_mesh(vertices, triangles)

    def island_at(self, foot: Numbers) -> int:
        x, y, z = foot
        above, reach = self.height / 3, self.radius / 3
        hit = self._surface.raycast((x, y + above, z), DOWN, 2 * above)
        hit = hit or self._surface.sweep_sphere((x, y + above + reach, z), reach, (0, -2 * above, 0))
        return int(self.islands[hit.triangle]) if hit else NOWHERE

    def islands_at(self, feet: Array) -> Array:
        above = self.height / 3
        return np.asarray(self._labels[self._surface.raycast_batch(feet + UP * above, DOWN, 2 * above).triangle])

    def under(self, points: Array) -> tuple[Array, Array]:
        """The first floor under each point, and its island."""
        hits = self._surface.raycast_batch(points, DOWN)
        return hits.point, self._labels[hits.triangle]

    def approaches(self, sources: Collection[int], targets: Collection[int], reach: float) -> Approaches:
        """From the sources' edges within reach, and from under the targets' own. The easiest come first."""
        outline, goals = self.outline, self.outline.of(*targets)
        first, second = outline.pairs(outline.of(*sources), goals, reach)
        goals = thinned(goals, MOST_COMPARED[0])
        goals, aside = np.tile(goals, len(TAKE_OFFS)), np.repeat(TAKE_OFFS, len(goals))[:, None] * self.radius
        feet, islands = self.under(outline.points[goals] + outline.outwards[goals] * aside)
        below = np.isin(islands, list(sources))
        starts, ends = np.concatenate([outline.points[first], feet[below]]), np.concatenate([second, goals[below]])
        offsets = outline.points[ends] - starts
        order = np.argsort(effort(np.hypot(offsets[:, 0], offsets[:, 2]), offsets[:, 1]), kind="stable")
        islands, ends = np.concatenate([outline.islands[first], islands[below]])[order], ends[order]
        return Approaches(starts[order], islands, outline.points[ends], outline.outwards[ends])

    def settled(self, point: Numbers) -> Vector:
        """Where the capsule rests near a point of the mesh, whose heights are rough."""
        x, y, z = point
        return self.mesh.nearest(point, self.height / 2) or (x, y, z)

    def sample(self, islands: Numbers, count: int, among: Array | bool = True) -> Array:
        """Points spread evenly over some islands, or over those of their triangles that are `among`."""
        rows, random = np.flatnonzero(np.isin(self.islands, islands)), np.random.default_rng(0)
        weights = (self.triangle_areas * among)[rows] + 1e-12
        corners = self.corners[random.choice(rows, count, p=weights / weights.sum())]
        return np.asarray(np.einsum("sc,sci->si", random.dirichlet((2, 2, 2), count), corners))

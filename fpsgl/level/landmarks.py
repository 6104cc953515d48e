"""The heights of a level's stairs, doorways and ceilings, found by their proportions alone, so in any unit."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from fpsgl._core import Collider, World
from fpsgl.level.shapes import WORLD_EDGE, CollisionMesh
from fpsgl.level.spawn import DOWN, UP
from fpsgl.scene.transforms import face_normals, normalized
from fpsgl.scene.values import Array

Cast: TypeAlias = Callable[[Array, Array], Array]  # from rays to the distances that they go

MOST_FACES = 30_000
SAMPLES = 1500
UPRIGHT, LEVEL = 0.1, 0.9  # the most that a wall's normal rises, and the least that a floor's does
NUDGE = 1e-3  # of a face's size, so that a ray from it does not meet it

# In risers.
TREADS = (0.7, 5)
STAIR_HEADROOM, STAIR_WIDTH, UNEVENNESS = 4, 2.5, 0.15
# In heights of the opening.
DOOR_WIDTHS = (0.25, 1.1)
NARROWEST_ROOM = 0.4


class Landmarks(NamedTuple):
    """One height for each sample that found such a thing."""

    risers: Array
    doors: Array
    ceilings: Array
    cover: float  # the share of the floor that has a ceiling


class FaceSample:
    """Some of a level's triangles."""

    def __init__(self, solids: Sequence[CollisionMesh]) -> None:
        self.random = np.random.default_rng(0)
        share = MOST_FACES / sum(len(solid.triangles) for solid in solids)
        self.corners = np.concatenate([solid.vertices[self._thinned(solid.triangles, share)] for solid in solids])
        crosses = face_normals(self.corners)
        self.areas, self.normals = np.linalg.norm(crosses, axis=1) / 2, normalized(crosses)
        self.walls = np.flatnonzero((np.abs(self.normals[:, 1]) < UPRIGHT) & (self.areas > 0))

    def sample(self, rows: Array, weights: Array) -> tuple[Array, Array]:
        """Rows, and a point on each."""
        rows = self.random.choice(rows, SAMPLES, p=weights / weights.sum()) if len(rows) else rows
        return rows, np.einsum("sc,sci->si", self.random.dirichlet((1, 1, 1), len(rows)), self.corners[rows])

    def _thinned(self, triangles: Array, share: float) -> Array:
        if share >= 1:
            return triangles
        return triangles[self.random.integers(len(triangles), size=int(share * len(triangles)) + 1)]


def find_landmarks(world: World, faces: FaceSample, skies: list[Collider]) -> Landmarks:
    def cast(origins: Array, directions: Array) -> Array:
        if not len(origins):
            return np.empty(0)
        directions = np.broadcast_to(directions, origins.shape)
        directions = np.where(directions.any(axis=1, keepdims=True), directions, UP)
        return world.raycast_batch(origins.clip(-WORLD_EDGE, WORLD_EDGE), directions, ignore=skies).distance

    return Landmarks(_risers(cast, faces), _doors(cast, faces), *_ceilings(cast, faces))


def _risers(cast: Cast, faces: FaceSample) -> Array:
    """Upright faces with a floor in front, and two more steps like the first behind."""
    spans = np.ptp(faces.corners[faces.walls, :, 1], axis=1)
    rows, points = faces.sample(faces.walls, np.sqrt(faces.areas[faces.walls] / spans))  # the wider, the likelier
    tops, out = faces.corners[rows, :, 1].max(axis=1), normalized(faces.normals[rows] * (1, 0, 1))
    points[:, 1] = tops
    # A step may be a block that goes down to the ground, so its rise is measured to the floor in front.
    nudges = 0.05 * np.ptp(faces.corners[rows, :, 1], axis=1)[:, None]
    rises = cast(points + out * nudges, DOWN)
    found = np.isfinite(rises) & (rises > nudges[:, 0])
    points, out, rises = points[found], out[found], rises[found, None]
    points = points + (UP / 2 - out / 4) * rises
    across = np.cross(out, UP)
    good = cast(points, across) + cast(points, -across) > STAIR_WIDTH * rises[:, 0]
    for _ in range(2):
        below, above, ahead = (cast(points, way) / rises[:, 0] for way in (DOWN, UP, -out))
        tread = ahead + 1 / 4
        good &= (np.abs(below - 1 / 2) < UNEVENNESS) & (above > STAIR_HEADROOM)
        good &= (TREADS[0] < tread) & (tread < TREADS[1])
        points = points + (UP - out * tread.clip(max=TREADS[1])[:, None]) * rises
    good &= np.abs(cast(points, DOWN) / rises[:, 0] - 1 / 2) < UNEVENNESS
    return np.asarray(rises[good, 0])


def _doors(cast: Cast, faces: FaceSample) -> Array:
    """Lintels: with a floor below, a jamb on each side, a way through, and a wall above."""
    rows = np.flatnonzero(faces.normals[:, 1] < -LEVEL)
    rows, points = faces.sample(rows, np.sqrt(faces.areas[rows]))
    points = points + DOWN * NUDGE * np.sqrt(faces.areas[rows, None])
    heights = cast(points, DOWN)
    found = np.isfinite(heights) & (heights > 0.05 * np.sqrt(faces.areas[rows]))
    rows, points, heights = rows[found], points[found], heights[found, None]
    edges = faces.corners[rows] - np.roll(faces.corners[rows], 1, axis=1)
    along = normalized(edges[np.arange(len(rows)), np.linalg.norm(edges, axis=2).argmin(axis=1)] * (1, 0, 1))
    doors = np.zeros(len(rows), bool)
    for side, through in (along, np.cross(along, UP)), (np.cross(along, UP), along):
        good = np.ones(len(rows), bool)
        for depth in 0.3, 0.85:
            start = points + DOWN * depth * heights
            width = (cast(start, side) + cast(start, -side)) / heights[:, 0]
            good &= (DOOR_WIDTHS[0] < width) & (width < DOOR_WIDTHS[1])
            for way in 1, -1:
                good &= cast(start, way * through) > 0.6 * heights[:, 0]
        outside = points + (through / 2 + DOWN / 10) * heights
        beyond = outside + UP * heights / 5
        good &= (cast(outside, UP) > heights[:, 0] / 5) & (cast(beyond, -through) < heights[:, 0] / 2)
        good &= np.abs(cast(outside, DOWN) / heights[:, 0] - 0.9) < 0.15  # unlike a window
        doors |= good
    return np.asarray(heights[doors, 0])


def _ceilings(cast: Cast, faces: FaceSample) -> tuple[Array, float]:
    """Over floors, by area, where there is room to move. A floor that lies under a wall or a box has none."""
    rows = np.flatnonzero(faces.normals[:, 1] > LEVEL)
    rows, points = faces.sample(rows, faces.areas[rows] ** 0.75)
    sizes = np.sqrt(faces.areas[rows])
    points = points + UP * NUDGE * sizes[:, None]
    heights = cast(points, UP) + NUDGE * sizes
    found = np.isfinite(heights)
    middles, heights = points[found] + UP * heights[found, None] / 2, heights[found]
    widths = [cast(middles, axis) + cast(middles, -axis) for axis in np.eye(3)[::2]]
    narrow, wide = np.min(widths, axis=0), np.max(widths, axis=0)
    roomy = (narrow > NARROWEST_ROOM * heights) & (wide > 1.5 * heights) & (narrow < 20 * heights)
    return heights[roomy], float(roomy.sum() / max(len(rows), 1))

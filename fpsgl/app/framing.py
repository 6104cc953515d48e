"""Whether a file is a place to stand in or a thing to look at."""

import math

import numpy as np

from fpsgl._core import World
from fpsgl.level import Level
from fpsgl.level.tags import read_tags
from fpsgl.scene.transforms import face_normals
from fpsgl.scene.values import Array

SMALLEST_PLACE = (0.7, 1.5)  # its shorter and longer sides, in heights of the player
LOW = 0.5  # open ground is under this many times as high as it is wide
GROUND_COVER = 0.6  # of the plan's rectangle, which a landscape fills and an aeroplane does not
FLOOR_COVER = 0.15  # of that rectangle, in level floor
MOSTLY_FLOOR = 1 / 3  # of the whole surface, as with walkways and platforms in the air
SOME_FLOOR = 0.07  # of the whole surface: a building has more, and a hollow machine less
LOWER_STOREYS = 0.4  # of the height; a level face above that may be a seat or a lid
LEVEL = math.cos(math.radians(2))
WALLED = 0.7  # of the headings round the spawn
UP = np.array([0.0, 1.0, 0.0])
HEADINGS = np.array([(math.sin(step * math.tau / 16), 0, math.cos(step * math.tau / 16)) for step in range(16)])


def is_place(level: Level, height: float) -> bool:
    """It has a spawn node, or room for a player of that height on open ground, on a floor or between walls."""
    marks = read_tags([node for root in level.scene.roots for node in root.walk()], lambda _: None)
    vertices, triangles = level.scene.triangles(node for node, mark in marks.items() if mark.kind in ("solid", "only"))
    if not len(triangles):
        return False
    if any(mark.kind == "spawn" for mark in marks.values()):
        return True
    corners = vertices[triangles].astype(float)
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    (width, length), rise = sorted((high - low)[::2]), (high - low)[1]
    if width < SMALLEST_PLACE[0] * height or length < SMALLEST_PLACE[1] * height:
        return False
    areas = face_normals(corners) / 2  # each is as long as its face's area
    sizes = np.linalg.norm(areas, axis=1)
    floors = np.where(areas[:, 1] > LEVEL * sizes, sizes, 0)
    lower_floor = floors[corners[:, 0, 1] <= low[1] + LOWER_STOREYS * rise].sum()
    if rise < width and lower_floor > FLOOR_COVER * width * length:
        return True
    if rise < LOW * width and floors.sum() > MOSTLY_FLOOR * sizes.sum():
        return True
    world, middle = World(), (low + high) / 2
    world.add_mesh(corners.reshape(-1, 3) - middle, np.arange(corners.size // 3).reshape(-1, 3))
    if rise < LOW * width and _cover(world, low - middle, high - middle) > GROUND_COVER:
        return True
    is_cave = (areas * (corners[:, 0] - middle)).sum() < 0  # its faces enclose a negative volume
    if not is_cave and floors.sum() < SOME_FLOOR * sizes.sum():
        return False
    eye = np.array(level.spawn) - middle + UP * height / 2
    return _fronts_met(world, areas, eye, -UP[None]) > 0 and _fronts_met(world, areas, eye, HEADINGS) > WALLED


def _cover(world: World, low: Array, high: Array) -> float:
    """The share of the plan's rectangle that has something in it."""
    shares = np.random.default_rng(0).random((400, 3))
    origins = np.where(UP, high + 1, low + shares * (high - low))
    return float(np.isfinite(world.raycast_batch(origins, (0, -1, 0)).distance).mean())


def _fronts_met(world: World, areas: Array, origin: Array, directions: Array) -> float:
    """The share of rays that meet the front of a face. From inside a solid thing, none does."""
    hits = world.raycast_batch(np.tile(origin, (len(directions), 1)), directions)
    return float((np.isfinite(hits.distance) & ((areas[hits.triangle] * directions).sum(axis=1) < 0)).mean())

"""A guess at whether a level was modelled in some other unit than metres, from things that are built to fit people."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fpsgl._core import World
from fpsgl.level.landmarks import LEVEL, UPRIGHT, FaceSample, Landmarks, find_landmarks
from fpsgl.level.shapes import CollisionMesh
from fpsgl.scene.values import Array

PERSON = 1.8  # metres: the sizes below are for a player of this height
SMALLEST = 2.5  # across a whole level
BACKDROP = 3  # a sky or a ground plane is this many times wider than all the rest
LARGEST_FACE = 1 / 3  # of the level's spread: a wider wall, such as the box round a map, counts for no more
SURE = 8  # samples that make a landmark count in full
LEAST_GAIN = 1.5  # in misfit, for which another scale is suggested
# Scales that mend a file, each with a misfit for how rare it is.
UNITS = {10.0**power: 0.0 for power in (-3, -2, 0, 2, 3)}
UNITS |= {10.0**power: 0.15 for power in (-6, -5, -4, -1, 1, 4, 5, 6)}
UNITS |= {1 / 32: 0.25, 1 / 16: 0.4, 0.0254: 0.25, 0.3048: 0.4, 3.28: 0.5, 39.37: 1.2}
# For a map drawn on a grid of powers of two: Cube's are 8 to 10 units to the metre, and Quake's 32.
GRID_UNITS = {unit: rarity + 3 for unit, rarity in UNITS.items()} | {1: 0, 0.1: 0.15, 1 / 16: 0.5, 1 / 32: 0.3}
ON_GRID = 0.25  # of its walls are a power of two high, in the file's units


class SizePrior(NamedTuple):
    """How large a kind of thing is, in metres. Games build larger than life."""

    phrase: str
    least: float
    usual: float
    most: float
    weight: float
    worst: float = 3  # the most that it can count against a scale, before its weight

    def misfit(self, size: float) -> float:
        outside = 2 * math.log(self.least / size) if size < self.least else math.log(max(size / self.most, 1))
        return self.weight * (min(outside, self.worst) + 0.25 * abs(math.log(size / self.usual)))


RISER = SizePrior("steps are {} m high", 0.1, 0.19, 0.51, 2)
DOOR = SizePrior("doorways are {} m high", 1.85, 3, 7, 1.5)
CEILING = SizePrior("ceilings are {} m high", 1.85, 4, 10, 1.25)
WALL = SizePrior("walls are {} m high", 0.5, 3.5, 25, 0.9)
SPREAD = SizePrior("middle is {} m across", 3, 30, 400, 0.4, 1.5)


def scale_hint(world: World, solids: Sequence[CollisionMesh], height: float, scale: float) -> str | None:
    """`scale` is the one that the level already has."""
    if not solids:
        return None
    bounds = np.array([solid.bounds for solid in solids])
    width, life_size = _width(bounds, [0, 1, 2]), PERSON / height
    backdrops = _backdrops(solids, bounds)
    faces = FaceSample([solid for row, solid in enumerate(solids) if row not in backdrops])
    skies = [solids[row].collider for row in backdrops if bounds[row, 1, 1] >= faces.corners[..., 1].max()]
    clues = _clues(faces, find_landmarks(world, faces, skies))
    if too_small := 0 < width * life_size < SMALLEST:
        clues.append((SizePrior("whole is {} m across", 2 * SMALLEST, 30, math.inf, 1), width, 1))

    def misfit(unit: float) -> float:
        return sum(trust * norm.misfit(size * life_size * unit / scale) for norm, size, trust in clues)

    units = GRID_UNITS if _on_grid(faces, scale) else UNITS
    best = min(units, key=lambda unit: misfit(unit) + units[unit])
    odd = [(norm, size) for norm, size, _ in clues if not norm.least <= size * life_size <= norm.most]
    odd = [(norm, size) for norm, size in odd if (size * life_size < norm.least) == (best > scale)]
    if not odd or (misfit(scale) - misfit(best) < LEAST_GAIN and not too_small):
        return None
    facts = " and its ".join(norm.phrase.format(f"{float(f'{size:.2g}'):,.12g}") for norm, size in odd[:2])
    return f"The level seems too {'small' if best > scale else 'large'}: its {facts}; try --scale {best:g}"


def _clues(faces: FaceSample, found: Landmarks) -> list[tuple[SizePrior, float, float]]:
    """Each kind of thing that the level has, its size there, and how far to trust that, from 0 to 1."""
    if not len(faces.walls):
        return []
    spread = float(np.ptp(np.quantile(faces.corners.reshape(-1, 3), [0.1, 0.9], axis=0), axis=0).max())
    rows, _ = faces.sample(faces.walls, faces.areas[faces.walls].clip(max=(spread * LARGEST_FACE) ** 2 or None))
    wall = float(np.median(np.ptp(faces.corners[rows, :, 1], axis=1)))
    clues = [_clue(RISER, found.risers, SURE)]
    # The spaces under furniture are far lower than the walls round them.
    lowest = min(wall, float(np.quantile(found.ceilings, 0.9)) if found.cover > 0.3 else wall) / 2
    clues += [_clue(DOOR, found.doors[found.doors > lowest], SURE)]
    clues += [_clue(CEILING, found.ceilings[found.ceilings > lowest], 25 * SURE)]
    if len(faces.walls) > len(faces.corners) / 50:  # a landscape can be any size
        clues += [(WALL, wall, 1), (SPREAD, spread, 1)]
    return [(norm, size, trust) for norm, size, trust in clues if size > 0 and trust]


def _clue(norm: SizePrior, heights: Array, enough: int) -> tuple[SizePrior, float, float]:
    """The lower ones tell more, since gates and halls may be any size."""
    if len(heights) < enough / 2:
        return norm, 0, 0
    return norm, float(np.quantile(heights, 0.35)), min(len(heights) / enough, 1)


def _on_grid(faces: FaceSample, scale: float) -> bool:
    heights = (np.ptp(faces.corners[faces.walls, :, 1], axis=1) / scale).round(2)
    return bool(np.isin(heights, 2 ** np.arange(1, 11)).sum() > ON_GRID * len(heights))


def _backdrops(solids: Sequence[CollisionMesh], bounds: Array) -> list[int]:
    """The one or two widest solids, if they are skies or ground planes."""
    order = np.argsort(-np.ptp(bounds[..., ::2], axis=1).max(axis=1), kind="stable")
    for count in range(min(2, len(order) - 1)):
        widest, rest = order[count], order[count + 1 :]
        if _width(bounds[[widest]]) < BACKDROP * _width(bounds[rest]):
            faces = FaceSample([solids[widest]])
            rises = np.abs(faces.normals[:, 1])
            rounded = faces.areas[(rises > UPRIGHT) & (rises < LEVEL)].sum() > faces.areas.sum() / 2
            if not (rounded and bounds[widest, 1, 1] > bounds[rest, 1, 1].max()):
                return list(order[:count])
    return list(order[: min(2, len(order) - 1)])


def _width(bounds: Array, axes: Sequence[int] = (0, 2)) -> float:
    return float((bounds[:, 1].max(axis=0) - bounds[:, 0].min(axis=0))[list(axes)].max())

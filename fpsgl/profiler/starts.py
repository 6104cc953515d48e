"""Where the legs of a route begin: all over what the player can reach, or round one point."""

import math
from collections.abc import Callable

import numpy as np

from fpsgl._core import Character
from fpsgl.app.errors import UsageError
from fpsgl.check.floors import UP, thinned
from fpsgl.check.reach import reach_of
from fpsgl.control import Settings
from fpsgl.level import Level
from fpsgl.profiler.route import Start
from fpsgl.profiler.spots import Solids
from fpsgl.scene.values import Array, Numbers, Vector

FINEST_SPACING, COARSER = 0.5, 1.25  # metres; it grows until the legs are enough
DETAIL_SHARE, OPEN_SHARE = 0.2, 0.25  # of the legs: aimed at the densest geometry, and spread by area alone
DETAIL_CELL, DETAIL_REACH = 0.5, 1.0  # metres
MOST_DETAILS = 500
MOST_CANDIDATES = 50_000
NEAR, NEAR_STARTS = 1.0, 400  # metres round a point, and tries there


def stand(body: Character, point: Array) -> Vector | None:
    """Where the capsule rests at or a little under a point, if it fits."""
    assert body.world
    above = point + UP * body.radius
    if not body.world.capsule_fits(above, body.radius, body.height):
        return None
    floor = body.world.sweep_capsule(above, body.radius, body.height, -UP * (body.radius + body.height))
    x, y, z = above.tolist()
    return floor and (x, y - floor.distance + body.radius / 30, z)


def heading(foot: Numbers, target: Numbers) -> float:
    return math.atan2(target[2] - foot[2], target[0] - foot[0])


def starts_everywhere(
    level: Level, solids: Solids, settings: Settings, body: Character, legs: int, report: Callable[[str, float], None]
) -> list[Start]:
    """On every floor in reach, closest where there is most to meet, and facing the densest geometry."""
    with reach_of(level, settings, level.spawn, report) as reach:
        if not reach.reached:
            return []
        floors, islands = reach.floors, sorted(reach.reached)
        dry = ~reach.is_afloat(floors.corners.mean(axis=1))
        middles = floors.corners[np.isin(floors.islands, islands)].mean(axis=1)
        points = np.concatenate(
            [floors.sample(islands, math.ceil(OPEN_SHARE * legs), dry), thinned(middles, MOST_CANDIDATES)]
        )
        points = points[~reach.is_afloat(points)]
        labels = floors.islands_at(points)
    spacing, rows = FINEST_SPACING, np.arange(len(points))
    while len(rows) > max((1 - DETAIL_SHARE) * legs, 8 * len(islands) + 8):  # a cell's corners split an island in 8
        rows = rows[np.unique(np.column_stack([labels, points // spacing])[rows], axis=0, return_index=True)[1]]
        spacing *= COARSER
    starts = [Start(foot) for point in points[rows] if (foot := stand(body, point))]
    aimed, wanted = list[Start](), min(math.ceil(DETAIL_SHARE * legs), MOST_DETAILS)
    for target in solids.densest(DETAIL_CELL, wanted):
        offsets = points - target
        offsets[:, 1] = np.abs(offsets[:, 1] + body.height / 2).clip(min=body.height / 2) - body.height / 2
        gaps = np.linalg.norm(offsets, axis=1)
        near = np.flatnonzero(gaps < DETAIL_REACH + body.radius)
        feet = (stand(body, points[row]) for row in near[np.argsort(gaps[near])[:8]])
        if foot := next(filter(None, feet), None):
            aimed.append(Start(foot, heading(foot, target)))
    return starts + aimed


def starts_around(body: Character, point: Numbers, seed: int) -> list[Start]:
    offsets = np.random.default_rng(abs(seed)).uniform((-NEAR, -NEAR / 2, -NEAR), (NEAR, NEAR, NEAR), (NEAR_STARTS, 3))
    feet = [foot for offset in offsets if (foot := stand(body, offset + point))]
    if not feet:
        raise UsageError("there is nowhere to stand within {:g} m of {:g} {:g} {:g}".format(NEAR, *point))
    return [Start(foot, heading(foot, point)) for foot in feet]

"""What stops the player between two floors, measured."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fpsgl._core import SKIN_WIDTH, Hit
from fpsgl.check.floors import DOWN, FLAT, NOWHERE, UP, Floors, spread, unit, walking_mesh
from fpsgl.check.reach import Reach
from fpsgl.check.stand_ins import SOLID
from fpsgl.scene.values import Array

SPARE = 2 * SKIN_WIDTH  # by which a gap must exceed the capsule
THINNER = (0.85, 0.67, 0.4)  # radii of the capsules that look for a way, as shares of the player's
LOWER = 0.5  # of its height
STEEPER, STEEPEST = 20.0, 80.0  # degrees
SEARCH_RADII = 30  # how far round the nearest point a way is looked for
FEELER = 0.02  # metres: the radius of the rod that measures widths
PATH_STEPS_A_RADIUS = 8
BEARINGS = np.array([(math.cos(angle), 0, math.sin(angle)) for angle in np.arange(24) * math.pi / 24])
TRIED_PAIRS = 12


@dataclass(frozen=True)
class Obstacle:
    reason: str
    position: Array
    hits: tuple[Hit, ...]
    measured: float | None = None
    limit: float | None = None  # what the player needs, or can manage

    @property
    def is_tight(self) -> bool:
        return self.reason in ("too narrow", "too low")

    @property
    def excess(self) -> float:
        """How many times too hard it is."""
        if self.reason == "shut":
            return 1
        if not self.measured or not self.limit:
            return math.inf
        return max(self.measured / self.limit, self.limit / self.measured)


class Capsule(NamedTuple):
    radius: float
    height: float
    slope_limit: float


class Surveyor:
    def __init__(self, reach: Reach) -> None:
        self._reach, self._world, self._floors, mesh = reach, reach.world, reach.floors, reach.floors.mesh
        self._capsule, self._step = Capsule(mesh.radius, mesh.height, mesh.slope_limit), mesh.step_height

    def on_foot(self, sources: Collection[int], targets: Collection[int]) -> Obstacle | None:
        """A smaller or surer-footed capsule finds a way, and that is measured where the player's cannot follow."""
        radius, height, slope = self._capsule
        starts, _, ends, _ = self._floors.approaches(sources, targets, SEARCH_RADII * radius)
        if not len(starts):
            return None
        middle, size = (starts[0] + ends[0]) / 2, SEARCH_RADII * radius
        low, high = sorted([starts[0][1], ends[0][1]])
        bounds = np.array([middle - size, middle + size])
        bounds[:, 1] = low - height, high + height
        crawler = Capsule(min(radius, height * LOWER / 2), height * LOWER, slope)
        climber = Capsule(radius, height, max(min(slope + STEEPER, STEEPEST), slope))
        loosest = Capsule(min(radius * THINNER[-1], crawler.radius), crawler.height, climber.slope_limit)
        if (last_resort := self._path(loosest, bounds, sources, targets)) is None:
            return None
        bounds = np.array([last_resort.min(axis=0) - size / 2, last_resort.max(axis=0) + size / 2]).clip(*bounds)
        thin = [Capsule(radius * share, height, slope) for share in THINNER]
        for capsule in *thin[:-1], crawler, climber, thin[-1], loosest:
            path = last_resort if capsule is loosest else self._path(capsule, bounds, sources, targets)
            if path is not None and (obstacle := self._along(path, capsule, sources)):
                return obstacle
        return None

    def through_the_air(self, sources: Collection[int], targets: Collection[int], reach: float) -> Obstacle | None:
        """The least of the ledges, gaps and walls between the nearest edges."""
        starts, _, ends, _ = self._floors.approaches(sources, targets, reach)
        if not len(starts):
            return None
        clear = self._reach.in_sight(starts, ends)
        order = np.argsort(~clear, kind="stable")
        rows = order[spread(ends[order], 2 * self._capsule.radius, TRIED_PAIRS)]
        found = []
        for row in rows:
            start, end = (np.array(self._floors.settled(points[row])) for points in (starts, ends))
            found.append(self._leap(start, end) if clear[row] else self._wall(start, end))
        return min(filter(None, found), key=lambda each: round(each.excess, 2), default=None)

    def _path(
        self, capsule: Capsule, bounds: Array, sources: Collection[int], targets: Collection[int]
    ) -> Array | None:
        radius, height, slope = capsule
        radius = max(radius, FEELER)
        mesh = walking_mesh(self._world, radius, max(height, 2 * radius), self._step, slope, bounds, mask=SOLID)
        other, outline = Floors(mesh), self._floors.outline
        first, second = (outline.of(*islands) for islands in (sources, targets))
        near, far = (other.islands_at(outline.points[rows]) for rows in (first, second))
        shared = np.setdiff1d(np.intersect1d(near, far), [NOWHERE])
        pairs = (outline.pairs(first[near == each], second[far == each], math.inf) for each in shared)
        paths = [
            mesh.path(outline.points[starts[row]], outline.points[ends[row]])
            for starts, ends in pairs
            for row in spread(outline.points[ends], 4 * self._capsule.radius, TRIED_PAIRS)
        ]
        return min((path for path in paths if path is not None), key=lambda path: _distances(path)[-1], default=None)

    def _along(self, path: Array, capsule: Capsule, sources: Collection[int]) -> Obstacle | None:
        """The worst of the first stretch of the path that is too low, narrow or steep."""
        distances = _distances(path)
        steps = np.arange(0, distances[-1], self._capsule.radius / PATH_STEPS_A_RADIUS)
        points = np.column_stack([np.interp(steps, distances, column) for column in path.T])
        behind = np.flatnonzero(np.isin(self._floors.islands_at(points), list(sources)))
        worst: Obstacle | None = None
        for point in points[max(behind.max(initial=0) - PATH_STEPS_A_RADIUS, 0) :]:
            floor = self._world.raycast(point + UP * capsule.height / 2, DOWN, capsule.height, mask=SOLID)
            if not floor:
                continue
            found = self._too_steep(floor) if capsule.slope_limit > self._capsule.slope_limit else None
            found = (
                found or self._too_low(np.array(floor.point)) or self._too_narrow(np.array(floor.point), capsule.height)
            )
            if found and (not worst or found.excess > worst.excess):
                worst = found
            elif worst and not found and math.dist(point, worst.position) > 2 * self._capsule.radius:
                break
        return worst

    def _too_steep(self, floor: Hit) -> Obstacle | None:
        degrees, limit = math.degrees(math.acos(min(floor.normal[1], 1))), self._capsule.slope_limit
        return Obstacle("too steep", np.array(floor.point), (floor,), degrees, limit) if degrees > limit else None

    def _too_low(self, floor: Array) -> Obstacle | None:
        needed = self._capsule.height + SPARE
        roof = self._world.raycast(floor + UP * FEELER, UP, needed - FEELER, mask=SOLID)
        return Obstacle("too low", floor, (roof,), roof.distance + FEELER, needed) if roof else None

    def _too_narrow(self, floor: Array, height: float) -> Obstacle | None:
        """The shortest level line from solid to solid through a point, above what can be stepped on."""
        needed, lift = 2 * self._capsule.radius + SPARE, min(self._step, height / 2) + SKIN_WIDTH
        found, rod = None, (floor + UP * lift, FEELER, max(height - lift, 2 * FEELER))
        width = needed
        for bearing in BEARINGS:
            left = self._world.sweep_capsule(*rod, bearing * width, mask=SOLID)
            right = left and self._world.sweep_capsule(*rod, -bearing * width, mask=SOLID)
            if left and right and 0 < left.distance + right.distance < width - 2 * FEELER:
                width = left.distance + right.distance + 2 * FEELER
                middle = floor + bearing * (left.distance - right.distance) / 2
                found = Obstacle("too narrow", middle, (left, right), width, needed)
        return found

    def _leap(self, start: Array, end: Array) -> Obstacle | None:
        radius, abilities = self._capsule.radius, self._reach.abilities
        under = [self._reach.floor_under(point) for point in (start, end)]
        if not (under[0] and under[1]):
            return None
        rise = under[1].point[1] - under[0].point[1]
        across = (end - start) * FLAT
        if rise > abilities.ledge:
            is_near = np.linalg.norm(across) < abilities.gap(0) + 2 * radius
            return Obstacle("too high", end, (under[1],), rise, abilities.ledge) if is_near else None
        steps = np.arange(-radius, np.linalg.norm(across) + radius, SKIN_WIDTH)
        above = start * FLAT + UP * (max(start[1], end[1]) + radius) + unit(across) * steps[:, None]
        depths = self._world.raycast_batch(above, DOWN, abs(rise) + radius + self._step, mask=SOLID).distance
        gap, limit = float(np.isinf(depths).sum()) * SKIN_WIDTH, abilities.gap(round(rise, 1))
        return Obstacle("too wide", (start + end) / 2, (under[1],), gap, limit) if gap > limit else None

    def _wall(self, start: Array, end: Array) -> Obstacle | None:
        lift, ledge = UP * self._capsule.height / 2, self._reach.abilities.ledge
        if not ((across := end - start) * FLAT).any():
            return None
        if not (wall := self._world.raycast(start + lift, across, float(np.linalg.norm(across)), mask=SOLID)):
            return None
        position = np.array(wall.point) - lift
        if any(mover.platform is self._reach.stand_ins.originals.get(wall.collider) for mover in self._reach.shut):
            return Obstacle("shut", position, (wall,))
        over = start + UP * 2 * ledge
        inside = position * FLAT + unit(across * FLAT) * SKIN_WIDTH + UP * over[1]
        if not self._world.raycast(over, across * FLAT, math.dist(over, inside) + self._capsule.radius, mask=SOLID):
            top = self._world.raycast(inside, DOWN, ledge, mask=SOLID)
            if top and not self._world.raycast(start + lift, UP, 2 * ledge, mask=SOLID):
                return Obstacle("too high", np.array(top.point), (top,), top.point[1] - start[1] + SKIN_WIDTH, ledge)
        return Obstacle("sealed", position, (wall,))


def _distances(path: Array) -> Array:
    return np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))])

"""Which islands the player can get to, and back from: a graph whose links were each made by a trial."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from random import Random
from typing import NamedTuple

import numpy as np

from fpsgl._core import Hit, Trigger
from fpsgl.check.floors import FLAT, NOWHERE, UP, Floors, spread, thinned, unit, walking_mesh
from fpsgl.check.stand_ins import SOLID, WATER, Mover, StandIns, find_movers, in_trigger, standing_in
from fpsgl.check.trials import FELL_OUT, Abilities, Landing, Move, Trials
from fpsgl.control import Player, Settings
from fpsgl.control.modes.swim import float_depth
from fpsgl.level import Level
from fpsgl.scene import transforms
from fpsgl.scene.values import Array, Numbers, Vector

Report = Callable[[str, float], None]

MOST_TRIALS_AN_ISLAND = 6000  # points of its outline
AIMED_JUMPS = 12  # to each island in range
LONG_JUMP = 1.5  # of a level jump: how far one goes to a lower floor
ESCAPES = 600  # random runs that must fail before a pit is called one
DIVES = 24
START_LEDGE = 25.0  # square metres: a spawn this small need not be returned to


class Fall(NamedTuple):
    start: Vector
    island: int
    length: float  # of the edge that it stands for
    jumped: bool


class Reach:
    def __init__(
        self, stand_ins: StandIns, settings: Settings, abilities: Abilities, spawn: Vector, report: Report
    ) -> None:
        self.stand_ins, self.level, self.world = stand_ins, stand_ins.level, stand_ins.level.world
        self.abilities, self.spawn, self._report = abilities, spawn, report
        report("Finding floors", 0)
        body = settings.body
        mesh = walking_mesh(self.world, *smallest_capsule(settings), body.step_height, body.slope_limit)
        self.floors = Floors(mesh)
        self.trials = Trials(self.world, settings, self.level.floor_limit, self.floors.island_at)
        self.links: dict[int, set[int]] = defaultdict(set)
        self.falls: list[Fall] = []
        self.shut: list[Mover] = []
        self._tried: set[int] = set()
        self._aimed: dict[int, set[int]] = defaultdict(set)  # the islands from which each was aimed at
        self.start = self._land(spawn)
        self._link_rides()
        self._link_water()
        self._link_ladders()
        self.reached = self.explore(self.start.island) if self.start.island >= 0 else set()

    def explore(self, island: int, known: Iterable[int] = ()) -> set[int]:
        """All the islands that can be reached from this one, but for those that are known."""
        seen = set(known)
        before, new = set(seen), self.onwards([island], seen)
        while new:
            seen |= new
            for each in sorted(new - self._tried):
                self._report("Exploring", len(self._tried) / self.floors.count)
                self._try_outline(each)
            if not self.onwards(new, seen - new) - seen:
                self._aim(seen - before, set(range(self.floors.count)) - seen)
            new = self.onwards(seen - before, before) - seen
        return seen - before

    def onwards(self, islands: Iterable[int], barred: Iterable[int] = ()) -> set[int]:
        """By the links that are known."""
        barred = set(barred)
        found = set(islands) - barred
        waiting = list(found)
        while waiting:
            fresh = self.links[waiting.pop()] - found - barred
            found |= fresh
            waiting += fresh
        return found

    def pits(self) -> list[set[int]]:
        """Groups of islands that lead nowhere else, however hard it tries, and that it cannot even fall out of."""
        tried: set[frozenset[int]] = set()
        while True:
            ahead = {island: frozenset(self.onwards([island])) for island in self.reached}
            groups = {group for group in ahead.values() if all(ahead[each] == group for each in group)}
            groups -= {ahead.get(self.start.island)}
            start = [each for each in self.reached if self.start.island in ahead[each]]
            if groups and self.area(start) < START_LEDGE < max(map(self.area, groups)):
                groups.remove(max(groups, key=self.area))
            deadly = {fall.island for fall in self.falls}
            pits = sorted((set(group) for group in groups if not group & deadly), key=min)
            if not (fresh := [pit for pit in pits if frozenset(pit) not in tried]):
                return pits
            for pit in fresh:
                tried.add(frozenset(pit))
                self._aim(pit, set(range(self.floors.count)) - pit)
                self._struggle(pit)
            for island in sorted(self.onwards(self.reached) - self.reached):
                self.reached |= self.explore(island, self.reached)

    def area(self, islands: Iterable[int]) -> float:
        return float(self.floors.areas[list(islands)].sum())

    def is_afloat(self, feet: Array) -> Array:
        """Whether each is at or under a swimmer's feet."""
        rays = self.world.raycast_batch(feet - UP * self.floors.height / 4, UP, mask=WATER)
        return np.asarray(np.isfinite(rays.distance))

    def floor_under(self, foot: Array) -> Hit | None:
        radius = self.floors.radius
        return self.world.sweep_sphere(foot + UP * radius, radius / 2, -UP * 2 * radius, mask=SOLID)

    def touches(self, trigger: Trigger) -> bool:
        radius, height = self.floors.radius, self.floors.height
        steps = np.linspace(-0.5, 0.5, 7)
        grid = np.stack(np.meshgrid(steps, steps, steps), axis=-1).reshape(-1, 3) * trigger.size
        inside = np.array([transforms.rotate(point, trigger.rotation, trigger.position) for point in grid.tolist()])
        under = self.floors.islands_at(np.concatenate([inside, inside - UP * height / 2, inside - UP * height]))
        edges = self.floors.outline.points[self.floors.outline.of(*self.reached)] + UP * height / 2
        return bool(
            self.reached & set(under.tolist()) or in_trigger(trigger, edges, (radius, height / 2, radius)).any()
        )

    def in_sight(self, starts: Array, ends: Array) -> Array:
        """Whether the way is open straight up from each start, across, and straight down to its end."""
        over = np.maximum(starts[:, 1], ends[:, 1]) + self.floors.height / 2
        first, second = (points * FLAT + UP * over[:, None] for points in (starts, ends))
        lift, clear = UP * self.floors.height / 3, np.ones(len(starts), bool)
        for a, b in (starts + lift, first), (first, second), (second, ends + lift):
            lengths = np.linalg.norm(b - a, axis=1)
            rays = self.world.raycast_batch(a, np.where(lengths[:, None] > 0, b - a, UP), mask=SOLID)
            clear &= rays.distance > lengths
        return clear

    def _land(self, spawn: Vector) -> Landing:
        landing = self.trials.drop(spawn)
        for angle in np.linspace(0, math.tau, 8, endpoint=False) if landing.island == NOWHERE else ():
            for move in Move.WALK, Move.JUMP:
                if (
                    moved := self.trials.attempt(landing.foot, (math.cos(angle), 0, math.sin(angle)), move)
                ).island >= 0:
                    return moved
        return landing

    def _attempt(self, island: int, start: Vector, way: Numbers, move: Move, target: Numbers | None = None) -> Landing:
        landing = self.trials.attempt(start, way, move, target)
        if landing.island >= 0 and landing.island != island:
            self.links[island].add(landing.island)
        return landing

    def _join(self, points: Iterable[Numbers]) -> None:
        islands = {self.floors.island_at(self.floors.settled(point)) for point in points} - {NOWHERE}
        for island in islands:
            self.links[island] |= islands

    def _link_rides(self) -> None:
        for seats in self.stand_ins.rides:
            self._join(seats if len(seats) > 1 else [])

    def _link_water(self) -> None:
        """A swimmer dives to any floor that is open to the surface."""
        floors = self.floors
        for island in np.unique(floors.islands[self.is_afloat(floors.corners.mean(axis=1))]):
            feet = floors.sample([island], DIVES) + UP * floors.height / 2
            rays = self.world.raycast_batch(feet, UP, mask=WATER)
            for foot, depth in zip(feet, rays.distance, strict=True):
                if depth < math.inf and not self.world.sweep_sphere(foot, floors.radius, UP * depth, mask=SOLID):
                    self._join([foot - UP * floors.height / 2, foot + UP * depth])

    def _link_ladders(self) -> None:
        floors = self.floors
        for ladder in self.world.colliders:
            if not (isinstance(ladder, Trigger) and ladder.kind == "ladder"):
                continue
            half = ladder.size[1] / 2
            for along in np.arange(-half - floors.height, half, floors.height / 2):
                for side in -1, 1:
                    before = transforms.rotate((0, along, side * 2 * floors.radius), ladder.rotation, ladder.position)
                    way = unit(FLAT * transforms.rotate((0, 0, -side), ladder.rotation))
                    if (start := floors.mesh.nearest(before, floors.height / 2)) and way.any():
                        for move in Move.WALK, Move.JUMP:
                            self._attempt(floors.island_at(start), start, way, move)

    def _try_outline(self, island: int) -> None:
        """Walks and jumps outwards from all round it."""
        self._tried.add(island)
        floors, outline = self.floors, self.floors.outline
        everywhere = outline.of(island)
        rows = thinned(everywhere, MOST_TRIALS_AN_ISLAND)
        overhead = outline.points[rows] + UP * (self.abilities.ledge + floors.radius)
        walls = self.world.raycast_batch(overhead, outline.outwards[rows] + UP * 1e-9, 2 * floors.radius, mask=SOLID)
        afloat = self.is_afloat(outline.points[rows])
        sunk = self.is_afloat(outline.points[rows] + UP * floors.height / 2)
        for row, walled, swimming, diving in zip(rows, np.isfinite(walls.distance), afloat, sunk, strict=True):
            start, way = floors.settled(outline.points[row]), outline.outwards[row]
            if diving or (swimming and not self._is_bank_ahead(start, way)):
                continue
            walk = self._attempt(island, start, way, Move.WALK)
            jumps = [Move.JUMP] if swimming else [Move.JUMP, Move.RUNNING_JUMP] if walk.flew or not walled else []
            if walk.island == FELL_OUT:
                jumps = []  # any floor in range gets an aimed jump
            ends = [self._attempt(island, start, way, move).island for move in jumps]
            if walk.island == FELL_OUT or FELL_OUT in ends:
                length = float(outline.lengths[row]) * len(everywhere) / len(rows)
                self.falls.append(Fall(start, island, length, walk.island != FELL_OUT))

    def _is_bank_ahead(self, foot: Vector, way: Array) -> bool:
        radius = self.floors.radius
        return bool(self.world.sweep_capsule(foot, radius, 2 * self.floors.height, way * 3 * radius, mask=SOLID))

    def _aim(self, sources: set[int], targets: set[int]) -> None:
        """Steers for each target from the nearest points of the sources."""
        floors, ledge = self.floors, self.abilities.ledge
        reach = LONG_JUMP * self.abilities.gap(0) + 2 * floors.radius
        for target in sorted(targets):
            if not (fresh := sources - self._aimed[target]):
                continue
            self._aimed[target] |= fresh
            starts, islands, ends, outwards = floors.approaches(fresh, [target], reach)
            ends = ends - outwards * floors.radius / 2
            rows = np.flatnonzero(ends[:, 1] - starts[:, 1] < ledge + floors.radius)
            if not len(rows):
                continue
            over = UP * ledge
            rows = rows[self.in_sight(starts[rows], ends[rows]) | self.in_sight(starts[rows] + over, ends[rows] + over)]
            for row in rows[spread(np.hstack([starts[rows], ends[rows]]), 3 * floors.radius, AIMED_JUMPS)]:
                source, start = int(islands[row]), floors.settled(starts[row])
                way, end = unit((ends[row] - start) * FLAT), ends[row].tolist()
                if any(self._attempt(source, start, way, move, end).island == target for move in Move):
                    break

    def _struggle(self, pit: set[int]) -> None:
        """Plays at random, and goes on from the highest footholds so far, such as a tap or the top of a picture."""
        floors, random = self.floors, Random(0)
        starts = [floors.settled(point) for point in floors.sample(list(pit), ESCAPES // 10)]
        footholds = {tuple(each // floors.radius for each in foot): foot for foot in starts}
        for _ in range(ESCAPES):
            start = max(random.choices(list(footholds.values()), k=random.randint(1, 8)), key=lambda foot: foot[1])
            for foot in self.trials.wander(start, random):
                if (island := floors.island_at(foot)) != NOWHERE and island not in pit:
                    self.links[min(pit)].add(island)
                    return
                footholds.setdefault(tuple(each // floors.radius for each in foot), foot)


def smallest_capsule(settings: Settings) -> tuple[float, float]:
    height = min(settings.gaits[gait].height for gait in ("idle", "crouch"))
    return min(settings.body.radius, height / 2), height


@contextmanager
def reach_of(level: Level, settings: Settings, spawn: Vector, report: Report) -> Iterator[Reach]:
    """While it is open, the level's world has stand-ins. A door stays shut until its trigger has been reached."""
    movers, abilities = find_movers(level), Abilities(settings)
    shut = [mover for mover in movers if not mover.opens_on_approach()]
    swimmer = Player(level.world, spawn, settings)
    level.world.remove(swimmer.character)
    capsule = *smallest_capsule(settings), settings.body.slope_limit
    while True:
        with standing_in(level, movers, shut, capsule, float_depth(swimmer)) as stand_ins:
            reach = Reach(stand_ins, settings, abilities, spawn, report)
            with closing(reach.trials):
                reach.shut = [mover for mover in shut if not any(map(reach.touches, mover.triggers))]
                if reach.shut == shut:
                    yield reach
                    return
        shut = reach.shut

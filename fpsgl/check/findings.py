"""Decides what is worth telling: areas out of reach, pits, and edges to fall from."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from fpsgl.check.floors import NOWHERE, walking_mesh
from fpsgl.check.obstacles import FEELER, SPARE, Obstacle, Surveyor
from fpsgl.check.reach import Fall, Reach, Report
from fpsgl.check.scenery import Setting, setting_of
from fpsgl.check.trials import FELL_OUT
from fpsgl.scene.values import Array

MOST_SURVEYS = 60  # of the largest areas
NEAR_MISS, FAR_MISS = 1.25, 2.0  # times too hard: for the bare top of something, and for a floor with walls
JUST_ABOVE, FAR_ABOVE = 0.35, 1.5  # metres too high, likewise
JUST_SHORT = 1.0  # metres
LARGE = 8  # times the least area: for a bare top, or a place with no opening at all
JUMPS_AWAY = 2.5  # how far off an area may be, and still be meant for the player
SAME_EDGE_RADII = 20
SQUEEZE = 1.5  # times too narrow or low: a way that is nearer than this was meant to be walked


@dataclass
class Finding:
    kind: str  # "spawn", "unreachable", "detour", "pit" or "fall"
    position: Array  # in the area
    islands: set[int] = field(default_factory=set)
    obstacle: Obstacle | None = None
    falls: list[Fall] = field(default_factory=list)

    @property
    def focus(self) -> Array:
        """Where to look."""
        points_out = self.obstacle and (self.kind != "pit" or self.obstacle.is_tight)
        return self.obstacle.position if self.obstacle and points_out else self.position


def find_all(reach: Reach, least_area: float, report: Report) -> list[Finding]:
    if reach.start.island < 0:
        falls = [Fall(reach.spawn, NOWHERE, 0, False)] if reach.start.island == FELL_OUT else []
        return [Finding("spawn", np.array(reach.spawn), falls=falls)]
    surveyor, pits = Surveyor(reach), reach.pits()
    trapped = set().union(*pits)
    return [
        *find_unreachable(reach, surveyor, least_area, report),
        *find_detours(reach, surveyor, least_area, trapped, report),
        *(explain_pit(reach, surveyor, pit) for pit in sorted(pits, key=reach.area, reverse=True)),
        *find_falls(reach),
    ]


def dry_land(reach: Reach, islands: set[int], least_area: float) -> list[int]:
    """The largest first."""
    floors = reach.floors
    wet = np.bincount(
        floors.islands, floors.triangle_areas * reach.is_afloat(floors.corners.mean(axis=1)), floors.count
    )
    dry = floors.areas - wet
    return sorted((each for each in islands if dry[each] >= least_area), key=lambda each: (-dry[each], each))


def find_unreachable(reach: Reach, surveyor: Surveyor, least_area: float, report: Report) -> list[Finding]:
    """An area that is only behind another is counted with it."""
    everywhere, findings = set(range(reach.floors.count)), list[Finding]()
    settings = {island: setting_of(reach, island) for island in dry_land(reach, everywhere - reach.reached, least_area)}
    islands = [island for island, setting in settings.items() if not (setting.is_buried or setting.is_roof)]
    broad = {each for each in reach.reached if not is_perch(reach, each)} | {reach.start.island}
    remote: list[tuple[int, bool]] = []
    surveys, distance = 0, JUMPS_AWAY * reach.abilities.gap(0) + reach.floors.height
    for done, island in enumerate(islands):
        report("Measuring obstacles", done / len(islands))
        setting, large = settings[island], reach.area([island]) >= LARGE * least_area
        if not (setting.is_walled or large):
            continue
        obstacle = surveyor.through_the_air(reach.reached if setting.is_room else broad, [island], distance)
        if surveys < MOST_SURVEYS and not (obstacle and obstacle.reason == "shut"):
            surveys += 1
            on_foot = surveyor.on_foot(reach.reached, [island])
            obstacle = on_foot if on_foot and is_meant(setting, on_foot, large) else obstacle
        if obstacle and not setting.is_walled and is_leap_between_roofs(reach, island, obstacle):
            continue
        if not obstacle and setting.is_room:
            remote.append((island, large))
        if obstacle and is_meant(setting, obstacle, large):
            findings.append(Finding("unreachable", point_in(reach, island), {island}, obstacle))
    findings = merged(reach, findings)
    claimed = reach.reached.union(*(finding.islands for finding in findings))
    for island, large in remote:  # far from the player, so measured from the nearest place that is accounted for
        obstacle = None if island in claimed else surveyor.through_the_air(claimed, [island], math.inf)
        if obstacle and is_meant(settings[island], obstacle, large):
            findings.append(Finding("unreachable", point_in(reach, island), reach.explore(island, claimed), obstacle))
            claimed |= findings[-1].islands
    return sorted(findings, key=lambda each: -reach.area(each.islands))


def is_leap_between_roofs(reach: Reach, island: int, obstacle: Obstacle) -> bool:
    """A long way short, to something that stands on ground which the player reaches."""
    if obstacle.reason != "too wide" or (obstacle.measured or 0) - (obstacle.limit or 0) <= JUST_SHORT:
        return False
    floors, outline = reach.floors, reach.floors.outline
    rows = outline.of(island)
    _, below = floors.under(outline.points[rows] + outline.outwards[rows] * 2 * floors.radius)
    return not reach.reached.isdisjoint(below.tolist())


def is_perch(reach: Reach, island: int) -> bool:
    """Like the top of a wall or a post, from which nobody is meant to jump to anything."""
    floors = reach.floors
    return bool(floors.areas[island] < floors.radius * floors.outline.lengths[floors.outline.of(island)].sum())


def point_in(reach: Reach, island: int) -> Array:
    points = reach.floors.sample([island], 16)
    return np.array(reach.floors.settled(points[np.linalg.norm(points - points.mean(axis=0), axis=1).argmin()]))


def is_meant(setting: Setting, obstacle: Obstacle, large: bool) -> bool:
    """Whether the level's maker is likely to have meant the player to get there."""
    if obstacle.reason == "sealed":
        return large and not setting.is_cavity and (setting.is_room or setting.is_yard)
    if obstacle.reason == "shut" or (setting.is_room and not setting.is_cavity):
        return True
    if obstacle.reason == "too high" and obstacle.measured and obstacle.limit:
        return obstacle.measured - obstacle.limit <= (FAR_ABOVE if setting.is_walled else JUST_ABOVE)
    return obstacle.excess <= (NEAR_MISS if obstacle.reason == "too steep" and not setting.is_walled else FAR_MISS)


def merged(reach: Reach, findings: list[Finding]) -> list[Finding]:
    """The nearest miss speaks for all that lies beyond it, but for roofs."""
    kept: list[Finding] = []
    claimed, outline = set(reach.reached), reach.floors.outline
    for finding in sorted(findings, key=lambda each: each.obstacle.excess if each.obstacle else 0):
        if finding.islands - claimed:
            beyond = reach.explore(min(finding.islands), claimed)
            claimed |= beyond
            eaves = finding.position[1] + 2 * reach.floors.height
            high = {each for each in beyond if outline.points[outline.of(each), 1].min(initial=math.inf) > eaves}
            finding.islands = beyond - {each for each in high if setting_of(reach, each).covered < 0.5}
            add_or_join(kept, finding, reach.floors.radius)
    return kept


def add_or_join(findings: list[Finding], new: Finding, distance: float) -> None:
    if same := next((each for each in findings if np.linalg.norm(each.focus - new.focus) < distance), None):
        same.islands |= new.islands
    else:
        findings.append(new)


def find_detours(
    reach: Reach, surveyor: Surveyor, least_area: float, trapped: set[int], report: Report
) -> list[Finding]:
    """Rooms that the player can only climb into, though a doorway nearly fits."""
    home, findings = {reach.start.island}, list[Finding]()
    islands = dry_land(reach, reach.reached - home - trapped, least_area)
    rooms = [island for island in islands if setting_of(reach, island).is_walled][:MOST_SURVEYS]
    for done, island in enumerate(rooms):
        report("Measuring doorways", done / len(rooms))
        obstacle = surveyor.on_foot(home, [island])
        if obstacle and obstacle.is_tight and obstacle.excess <= SQUEEZE:
            add_or_join(findings, Finding("detour", point_in(reach, island), {island}, obstacle), reach.floors.radius)
    return findings


def explain_pit(reach: Reach, surveyor: Surveyor, pit: set[int]) -> Finding:
    outside = reach.reached - pit
    obstacle = surveyor.on_foot(pit, [each for each in outside if reach.start.island in reach.onwards([each])])
    obstacle = obstacle or surveyor.on_foot(pit, outside)
    obstacle = obstacle or surveyor.through_the_air(
        pit, outside, JUMPS_AWAY * reach.abilities.gap(0) + reach.floors.height
    )
    return Finding("pit", point_in(reach, max(pit, key=lambda island: reach.floors.areas[island])), pit, obstacle)


def find_falls(reach: Reach) -> list[Finding]:
    """One for each stretch of edge."""
    radius, cells = reach.floors.radius, defaultdict(list)
    join = SAME_EDGE_RADII * radius
    for fall in sorted(reach.falls, key=lambda fall: fall.jumped):
        if fall.island in reach.reached:
            cells[tuple(each // (join / 4) for each in fall.start)].append(fall)
    groups = list(cells.values())
    points, spans = np.array([group[0].start for group in groups]), np.array([2 * group[0].length for group in groups])
    findings, free = [], np.ones(len(groups), bool)
    while free.any():
        stretch = [int(free.argmax())]
        free[stretch] = False
        for row in stretch:
            rest = np.flatnonzero(free)
            near = rest[np.linalg.norm(points[rest] - points[row], axis=1) < join + spans[rest] + spans[row]]
            free[near] = False
            stretch += near.tolist()
        position = points[stretch[0]]
        floor = reach.floor_under(position)
        obstacle = Obstacle("open edge", position, (floor,) if floor else ())
        findings.append(Finding("fall", position, set(), obstacle, [fall for row in stretch for fall in groups[row]]))
    return sorted(findings, key=lambda each: -sum(fall.length for fall in each.falls))


def slimmer_capsule(reach: Reach, findings: list[Finding]) -> tuple[float, float] | None:
    """A radius that fits the doorways that nearly fit now, and the area that it walks to."""
    obstacles = [each.obstacle for each in findings if each.obstacle and each.obstacle.reason == "too narrow"]
    widths = [each.measured for each in obstacles if each.measured and each.excess <= SQUEEZE]
    if not widths:
        return None
    old, radius = reach.floors.mesh, max(math.floor(100 * (min(widths) / 2 - SPARE)) / 100, FEELER)
    mesh = walking_mesh(reach.world, radius, old.height, old.step_height, old.slope_limit)
    dry = ~reach.is_afloat(mesh.vertices[mesh.triangles].mean(axis=1))
    return radius, float(mesh.areas[mesh.reachable(reach.start.foot) & dry].sum())

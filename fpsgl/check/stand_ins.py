"""Fixed meshes that stand in for all that moves or flows, so that one navigation mesh covers the whole level."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from fpsgl._core import Collider, Platform, Prop, Trigger
from fpsgl.check.floors import UP, spread, unit
from fpsgl.level import Level
from fpsgl.scene import Node, transforms
from fpsgl.scene.values import Array, Numbers

SOLID, WATER = 1, 2  # layers
POSES, MOST_STOPS = 49, 16  # of a platform, along its clip
AT_REST = 0.01  # metres
OPEN_WATER = 10.0  # metres beyond the solids, past which nobody swims
SQUARE = (-1, -1), (-1, 1), (1, 1), (1, -1)
QUAD = [[0, 1, 2], [0, 2, 3]]


def corners_of(level: Level, node: Node) -> Array:
    vertices, triangles = level.scene.triangles([node])
    return np.asarray(vertices[triangles], float)


def local_to(trigger: Trigger, points: Array) -> Array:
    axes = np.array([transforms.rotate(axis, trigger.rotation) for axis in np.eye(3).tolist()])
    return np.asarray((points - trigger.position) @ axes.T)


def in_trigger(trigger: Trigger, points: Array, margin: Numbers | float = 0) -> Array:
    return np.asarray((np.abs(local_to(trigger, points)) <= np.divide(trigger.size, 2) + margin).all(axis=-1))


@dataclass(eq=False)
class Mover:
    """A platform, with its triangles' corners at even times along its clip."""

    platform: Platform
    poses: Array
    triggers: list[Trigger]  # that it waits for

    def opens_on_approach(self) -> bool:
        middle = self.poses[0].mean(axis=(0, 1))
        return not self.triggers or any(in_trigger(trigger, middle) for trigger in self.triggers)

    def decks(self, radius: float, height: float, slope_limit: float) -> tuple[list[Array], list[Array]]:
        """The faces to stand on wherever it stops or passes, and a point on each, unless it tips riders off."""
        normals = np.cross(self.poses[:, :, 1] - self.poses[:, :, 0], self.poses[:, :, 2] - self.poses[:, :, 0])
        walkable = unit(normals)[..., 1] >= math.cos(math.radians(slope_limit))
        areas = normals[..., 1] * walkable / 2
        seat = areas.sum(axis=0).argmax()
        seats, carries = self.poses[:, seat].mean(axis=1), walkable[:, seat].all()
        ends = np.linalg.norm(seats - seats.mean(axis=0), axis=1)
        waits = np.linalg.norm(np.diff(seats, axis=0, append=seats[-1:]), axis=1) < AT_REST
        order = np.lexsort((-ends, ~waits))
        order = order[areas[order].sum(axis=1) >= (2 * radius) ** 2]
        order = order if carries else order[waits[order] & (order < POSES - 1) | np.isin(order, self._ends())]
        stops = order[spread(seats[order], height + radius, MOST_STOPS)]
        return [self.poses[stop][walkable[stop]] for stop in stops], list(seats[stops]) if carries else []

    def _ends(self) -> list[int]:
        """The poses that it stays in for good, unless it goes round and round."""
        return [] if np.allclose(self.poses[0], self.poses[-1], rtol=0, atol=AT_REST) else [0, POSES - 1]


def find_movers(level: Level) -> list[Mover]:
    nodes = {each: node for each in level.world.colliders if isinstance(each, Platform) and (node := level.node(each))}
    poses, saved = defaultdict(list), level.snapshot()
    for share in np.linspace(0, 1, POSES if nodes else 0):
        for playback in level.playbacks:
            playback.time = share * playback.duration
        level.pose()
        for platform, node in nodes.items():
            poses[platform].append(corners_of(level, node))
    level.restore(saved)
    level.pose()
    waiting = level.triggers_by_node()
    return [
        Mover(
            platform,
            np.array(poses[platform]),
            [each for above in (node, *node.ancestors()) for each in waiting.get(above, ())],
        )
        for platform, node in nodes.items()
        if len(poses[platform][0])
    ]


class StandIns:
    """Props are taken away, as they can be pushed. A platform leaves its deck at each stop, or all of itself if it is
    shut. Water gets a floor where a swimmer's feet float."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self.originals: dict[Collider, Collider] = {}
        self.corners: dict[Collider, Array] = {}
        self.rides: list[list[Array]] = []  # for each platform, a point on it at each stop

    def add(self, corners: Array, original: Collider, layer: int) -> None:
        triangles = np.arange(3 * len(corners)).reshape(-1, 3)
        mesh = self.level.world.add_mesh(corners.reshape(-1, 3), triangles, layer=layer, name=original.name)
        self.originals[mesh], self.corners[mesh] = original, corners

    def add_water(self, water: Trigger, bounds: Array, float_depth: float) -> None:
        if water.size[1] > float_depth:
            x, y, z = np.divide(water.size, 2)
            top = [transforms.rotate((x * a, y, z * b), water.rotation, water.position) for a, b in SQUARE]
            corners = np.array(top) - UP * float_depth
            corners[:, ::2] = corners[:, ::2].clip(bounds[0, ::2] - OPEN_WATER, bounds[1, ::2] + OPEN_WATER)
            self.add(corners[np.array(QUAD)], water, WATER)

    def triangles(self, collider: Collider) -> Array:
        """The corners of any solid, by the rows that hits give."""
        if collider not in self.corners:
            node = self.level.node(collider)
            self.corners[collider] = corners_of(self.level, node) if node else np.empty((0, 3, 3))
        return self.corners[collider]


@contextmanager
def standing_in(
    level: Level, movers: list[Mover], shut: Collection[Mover], capsule: tuple[float, float, float], float_depth: float
) -> Iterator[StandIns]:
    """`capsule` is a radius, a height and a slope limit."""
    stand_ins, colliders = StandIns(level), level.world.colliders
    moving = [each for each in colliders if isinstance(each, Platform | Prop) and each.enabled]
    fixed = [stand_ins.triangles(each) for each in colliders if not isinstance(each, Trigger)]
    points = np.concatenate([[level.spawn], *(corners.reshape(-1, 3) for corners in fixed)])
    try:
        for collider in moving:
            collider.enabled = False
        for mover in movers:
            decks, seats = ([mover.poses[0]], []) if mover in shut else mover.decks(*capsule)
            for corners in decks:
                stand_ins.add(corners, mover.platform, SOLID)
            stand_ins.rides.append(seats)
        for water in colliders:
            if isinstance(water, Trigger) and water.kind == "water":
                stand_ins.add_water(water, np.array([points.min(axis=0), points.max(axis=0)]), float_depth)
        yield stand_ins
    finally:
        for mesh in stand_ins.originals:
            level.world.remove(mesh)
        for collider in moving:
            collider.enabled = True

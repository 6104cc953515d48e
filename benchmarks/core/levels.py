"""Levels to measure in, each with a route through it."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

import fpsgl
from fpsgl.profiler.route import Route, plan_route

ROUTE_MOVES = 20_000
GRID = 0.5  # metres between a generated level's vertices; a larger level is wider, not denser


@dataclass
class Level:
    name: str
    vertices: np.ndarray
    triangles: np.ndarray
    spawn: tuple[float, float, float]

    def world(self) -> fpsgl.World:
        world = fpsgl.World()
        world.add_mesh(self.vertices, self.triangles)
        return world

    @cached_property
    def route(self) -> Route:
        body = fpsgl.Character(self.world(), self.spawn, layer=0)
        return plan_route(body, self.spawn, self.vertices[:, 1].min() - 2, ROUTE_MOVES)


def from_file(path: Path, scale: float = 1.0) -> Level:
    level = fpsgl.load_level(path, scale)
    vertices, triangles = level.scene.triangles()
    return Level(path.stem, vertices.astype(np.float32), triangles.astype(np.uint32), level.spawn)


def generated(triangle_count: int) -> Level:
    """Hills, with terraces to step onto and pillars to slide round."""
    side = round(math.sqrt(triangle_count / 2)) + 1
    rows, columns = np.indices((side, side), np.int32) - side // 2
    x, z = rows * np.float32(GRID), columns * np.float32(GRID)
    y = 1.5 * np.sin(x / 5) * np.cos(z / 7) + 0.2 * ((rows // 9 + columns // 13) % 2)
    y += 3 * ((rows % 11 == 5) & (columns % 14 == 7))
    corner = np.arange(side * side, dtype=np.uint32).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    triangles = (corner + np.uint32([0, 1, side, side + 1, side, 1])).reshape(-1, 3)
    return Level(
        f"hills {triangle_count:,}", np.stack([x, y, z], -1, dtype=np.float32).reshape(-1, 3), triangles, (0, 1, 0)
    )


def scattered_feet(level: Level, count: int) -> np.ndarray:
    """Just above the ground, all over a generated level."""
    reach = 0.9 * level.vertices[:, 0].max()
    above = np.random.default_rng(0).uniform((-reach, 9, -reach), (reach, 9, reach), (count, 3))
    return level.world().raycast_batch(above, (0, -1, 0)).point + np.array([0, 0.15, 0])

"""One storey from above, cut as an architect would: a little over whichever floor is nearest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fpsgl._core import World
from fpsgl.check.floors import DOWN
from fpsgl.check.reach import Reach
from fpsgl.check.stand_ins import SOLID, WATER
from fpsgl.scene.values import Array

PAPER, INK, SOLIDS, SEA = np.array([(20, 22, 28), (236, 238, 244), (58, 62, 72), (34, 74, 112)])
LIGHT = np.array([-0.45, 0.77, -0.45])
EDGE_SHADE = 0.55
SIDES, CORNERS = [(0, 1), (2, 1), (1, 0), (1, 2)], [(0, 0), (0, 2), (2, 0), (2, 2)]
MOST_GROWTH = 90  # pixels


@dataclass(frozen=True)
class Frame:
    """The rectangle that is drawn, with -z at the top."""

    corner: Array
    metres_a_pixel: float
    size: tuple[int, int]

    def finer(self, times: float) -> "Frame":
        return Frame(
            self.corner, self.metres_a_pixel / times, (round(self.size[0] * times), round(self.size[1] * times))
        )

    def pixels(self, points: Array) -> Array:
        return np.asarray((np.asarray(points)[..., ::2] - self.corner) / self.metres_a_pixel)

    def points(self, heights: Array | float) -> Array:
        """[rows, columns, 3]"""
        axes = (
            start + (np.arange(count) + 0.5) * self.metres_a_pixel
            for start, count in zip(self.corner, self.size, strict=True)
        )
        x, z = np.meshgrid(*axes)
        return np.stack([x, np.broadcast_to(heights, x.shape), z], axis=-1)


def neighbours(values: Array) -> list[Array]:
    """Shifted copies: the four sides, and then the four corners."""
    padded, (rows, columns) = np.pad(values, 1, constant_values=np.nan), values.shape
    return [padded[row : row + rows, column : column + columns] for row, column in SIDES + CORNERS]


def grown(values: Array, steps: int, passable: Sequence[Array | bool] = (True,) * 8) -> Array:
    """Each NaN takes the value of a neighbour that it can pass to, so many times over."""
    for step in range(steps):
        values = values.copy()
        for beside, free in zip(neighbours(values)[: 8 if step % 2 else 4], passable, strict=False):  # an octagon
            np.copyto(values, beside, where=np.isnan(values) & free)
    return values


def filled(values: Array) -> Array:
    """Every NaN takes a value from near by, through ever coarser copies."""
    values = grown(values, 2)
    if not np.isnan(values).any() or values.size == 1:
        return values
    coarse = filled(values[::2, ::2]).repeat(2, 0).repeat(2, 1)[: len(values), : values.shape[1]]
    return np.where(np.isnan(values), coarse, values)


def draw_plan(reach: Reach, frame: Frame, surface: World, colours: Array, low: float, high: float) -> Array:
    """`surface` holds the floors to colour, and `colours` has a row for each of its triangles."""
    world, floors, shape, pixel = reach.world, reach.floors, frame.size[::-1], frame.metres_a_pixel
    seen = surface.raycast_batch(frame.points(high).reshape(-1, 3), DOWN, high - low)
    rows = np.where(seen.triangle >= 0, seen.triangle, np.nan).astype(np.float32).reshape(shape)
    own = np.where(seen.triangle >= 0, seen.point[:, 1], np.nan).astype(np.float32).reshape(shape)
    margin = min(math.ceil(2 * floors.radius / pixel), MOST_GROWTH)
    nearest = np.nan_to_num(filled(grown(own, margin)), nan=low)
    cut = frame.points(nearest + 0.9 * floors.height).reshape(-1, 3)
    ground = world.raycast_batch(cut, DOWN, mask=SOLID)
    met = np.isfinite(ground.distance).reshape(shape)
    heights = np.where(met, ground.point[:, 1].reshape(shape), low - floors.height)
    crossings = (world.raycast_batch(cut - way * pixel, way, 2 * pixel, mask=SOLID) for way in np.eye(3)[::2])
    walls = np.any([np.isfinite(hits.distance) for hits in crossings], axis=0).reshape(shape)

    light = (0.45 + 0.7 * ground.normal @ LIGHT).clip(0.4, 1.1).reshape(*shape, 1)
    fade = (0.35 + 0.65 * np.exp(np.minimum(heights - np.median(nearest), 0) / (3 * floors.height)))[..., None]
    picture = np.where(met[..., None], PAPER + (SOLIDS * light - PAPER) * fade, PAPER)
    water = world.raycast_batch(cut, DOWN, mask=WATER).distance < ground.distance
    picture = np.where(water.reshape(*shape, 1), SEA * (0.75 + 0.25 * light * fade * met[..., None]), picture)

    # The mesh stops a radius short of walls, and further short of corners.
    rows[walls | ~(np.abs(heights - own) < floors.height / 3 + pixel)] = np.nan
    passable = [
        met & ~walls & (np.abs(heights - beside) < pixel + floors.height / 12) for beside in neighbours(heights)
    ]
    rows = grown(rows, margin, passable)
    if (on_floor := ~np.isnan(rows)).any():
        bottom, top = np.percentile(heights[on_floor], [1, 99])
        tint = 0.82 + 0.28 * ((heights - bottom) / max(top - bottom, floors.height)).clip(0, 1)
        picture[on_floor] = colours[rows[on_floor].astype(int)] * (light * tint[..., None])[on_floor]
    for axis in 0, 1:
        rise = np.abs(np.diff(heights, axis=axis, append=heights.take([-1], axis)))
        picture[rise > max(2 * pixel, floors.height / 12)] *= EDGE_SHADE
    picture[walls] = INK
    return np.asarray(picture.clip(0, 255), np.uint8)

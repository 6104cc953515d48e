"""Modelling operations. A shape is a list of flat polygons, so shapes join with `+`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeAlias

import mapbox_earcut
import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import ImageColor

from tools.glb import linear
from tools.playground.palette import Finish

Array: TypeAlias = NDArray[np.float64]
Span: TypeAlias = tuple[float, float]

BEVEL = 0.04
CREASE = np.cos(np.radians(32))  # faces that meet more gently than this are shaded as one curve
SAME_POINT = 1e-6


@dataclass(frozen=True, eq=False)
class Face:
    """A polygon, anticlockwise from outside. The arrays have one row a corner."""

    points: Array
    material: str
    colors: Array
    normals: Array
    uvs: Array | None = None  # None: laid out in metres

    @property
    def normal(self) -> Array:
        return unit(area_vector(self.points))

    def axes(self) -> Array:
        """Two rows that span the polygon's plane: one level, and one uphill."""
        normal = self.normal
        level = np.array([1.0, 0, 0]) if abs(normal[1]) > 0.999 else unit(np.cross((0, 1, 0), normal))
        return np.array([level, np.cross(normal, level)])


Shape: TypeAlias = list[Face]


def unit(vectors: ArrayLike) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def area_vector(points: Array) -> Array:
    return np.asarray(np.cross(points, np.roll(points, -1, axis=0)).sum(axis=0) / 2)


def light_of(color: str) -> Array:
    return linear(np.array(ImageColor.getrgb(color)) / 255)


def polar(radius: float, bearing: float, y: float = 0.0) -> Array:
    return np.array([radius * np.sin(np.radians(bearing)), y, radius * np.cos(np.radians(bearing))])


def face(corners: ArrayLike, finish: Finish) -> Face:
    points = np.asarray(corners, float)
    points = points[np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1) > SAME_POINT]
    rows = np.ones((len(points), 1))
    return Face(points, finish.material, rows * light_of(finish.color), rows * unit(area_vector(points)))


def sheet(corners: ArrayLike, finish: Finish) -> Shape:
    """Cloth, seen from both sides."""
    return [face(corners, finish), face(np.asarray(corners)[::-1], finish)]


def loft(rings: ArrayLike, finish: Finish, *, smooth: bool = True) -> Shape:
    """The skin over closed rings, each anticlockwise when seen from the next."""
    shape = [
        face([near[i - 1], near[i], far[i], far[i - 1]], finish)
        for near, far in pairwise(np.asarray(rings, float))
        for i in range(len(near))
    ]
    return smoothed(shape) if smooth else shape


def tube(rings: ArrayLike, finish: Finish) -> Shape:
    """A loft with both ends shut."""
    rings = np.asarray(rings, float)
    return [face(rings[0, ::-1], finish), *loft(rings, finish), face(rings[-1], finish)]


def lathe(profile: Sequence[Span], finish: Finish, sides: int = 12) -> Shape:
    """(radius, y) pairs, from the bottom up, turned about the Y axis."""
    return loft([[polar(radius, 360 * i / sides, y) for i in range(sides)] for radius, y in profile], finish)


def dome(radius: float, steps: int = 5, start: float = 0) -> list[Span]:
    """The profile of a sphere about the origin, from latitude `start` to the pole."""
    return [(radius * np.cos(angle), radius * np.sin(angle)) for angle in np.radians(np.linspace(start, 90, steps + 1))]


def extrude(outline: ArrayLike, z: Span, finish: Finish, bevel: float = 0.0) -> Shape:
    """An anticlockwise (x, y) outline, given depth."""
    outline = np.asarray(outline, float)
    layers = [(outline, z[0] + bevel), (outline, z[1] - bevel)]
    if bevel:
        layers = [(inset(outline, bevel), z[0]), *layers, (inset(outline, bevel), z[1])]
    return tube([np.insert(ring, 2, depth, axis=1) for ring, depth in layers], finish)


def box(x: Span, y: Span, z: Span, finish: Finish, bevel: float = BEVEL, corner: float = 0.0) -> Shape:
    """A block with a bevelled top, and its upright edges cut back by `corner`."""
    outline = np.array([(x[0], z[0]), (x[1], z[0]), (x[1], z[1]), (x[0], z[1])], float)
    if corner:
        ahead = unit(np.roll(outline, -1, axis=0) - outline) * corner
        outline = np.stack([outline - np.roll(ahead, 1, axis=0), outline + ahead], axis=1).reshape(-1, 2)
    layers = [(outline, y[0]), (outline, y[1] - bevel)] + ([(inset(outline, bevel), y[1])] if bevel else [])
    return tube([np.insert(ring[::-1], 1, height, axis=1) for ring, height in layers], finish)


def rod(path: ArrayLike, radii: ArrayLike, finish: Finish, sides: int = 5) -> Shape:
    """A pole, rope or branch along a path."""
    points = np.asarray(path, float)
    along = unit(points[-1] - points[0])
    across = unit(np.cross(along, np.eye(3)[np.argmin(abs(along))]))
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    circle = np.cos(angles) * across + np.sin(angles) * np.cross(along, across)
    return tube(points[:, None] + np.reshape(radii, (-1, 1, 1)) * circle, finish)


def arch(centre: float, width: float, y: Span, rise: float | None = None, steps: int = 10) -> list[Span]:
    """An opening's outline from its left foot, over the crown at y[1], to its right foot."""
    rise = rise or width / 2
    angles = np.linspace(np.pi, 0, steps + 1)
    curve = [(centre + width / 2 * np.cos(angle), y[1] - rise + rise * np.sin(angle)) for angle in angles]
    return [(centre - width / 2, y[0]), *curve, (centre + width / 2, y[0])]


def wall(x: Span, y: Span, z: Span, openings: Sequence[list[Span]], finish: Finish, bevel: float = BEVEL) -> Shape:
    """A wall along X, with arches from left to right."""
    foot = [point for opening in openings for point in opening]
    return extrude([(x[0], y[0]), *foot, (x[1], y[0]), (x[1], y[1]), (x[0], y[1])], z, finish, bevel)


def inset(outline: Array, distance: float) -> Array:
    ahead = unit(np.roll(outline, -1, axis=0) - outline)
    inward = np.column_stack([-ahead[:, 1], ahead[:, 0]])
    before = np.roll(inward, 1, axis=0)
    return np.asarray(outline + distance * (inward + before) / (1 + (inward * before).sum(axis=1, keepdims=True)))


def placed(shape: Shape, at: ArrayLike = (0, 0, 0), yaw: float = 0, tilt: float = 0, scale: ArrayLike = 1) -> Shape:
    """Scaled, tilted about X, turned about Y, then moved."""
    (sin_y, sin_x), (cos_y, cos_x) = np.sin(np.radians([yaw, tilt])), np.cos(np.radians([yaw, tilt]))
    turn = np.array([[cos_y, 0, sin_y], [0, 1, 0], [-sin_y, 0, cos_y]])
    turn = turn @ np.array([[1, 0, 0], [0, cos_x, -sin_x], [0, sin_x, cos_x]])
    size = np.asarray(scale, float)
    return [
        replace(each, points=each.points * size @ turn.T + at, normals=unit(each.normals / size @ turn.T))
        for each in shape
    ]


def painted(polygon: Face, finish: Finish) -> Face:
    return replace(polygon, material=finish.material, colors=np.ones_like(polygon.colors) * light_of(finish.color))


def topped(shape: Shape, finish: Finish) -> Shape:
    """With another finish on whatever is level enough to stand on."""
    return [painted(each, finish) if each.normal[1] > 0.95 else each for each in shape]


def graded(shape: Shape, tones: tuple[Finish, Finish], random: np.random.Generator, variety: float = 0.08) -> Shape:
    """Coloured from one tone at the bottom to another at the top, with some variety from facet to facet."""
    heights = np.array([each.points[:, 1].mean() for each in shape])
    shares = np.clip((heights - heights.min()) / np.ptp(heights) + random.normal(0, variety, len(shape)), 0, 1)
    low, high = (light_of(tone.color) for tone in tones)
    return [
        replace(each, colors=np.tile(low + (high - low) * share, (len(each.points), 1)))
        for each, share in zip(shape, shares, strict=True)
    ]


def facets(rings: ArrayLike, finish: Finish) -> Shape:
    """Like a loft, but of triangles, which stay flat however rough the rings."""
    return [
        face(corners, finish)
        for low, high in pairwise(np.asarray(rings, float))
        for i in range(len(low))
        for corners in (np.array([low[i - 1], low[i], high[i]]), np.array([low[i - 1], high[i], high[i - 1]]))
        if np.linalg.norm(area_vector(corners)) > SAME_POINT
    ]


def lump(profile: Sequence[Span], tones: tuple[Finish, Finish], random: np.random.Generator, sides: int = 8) -> Shape:
    """A rough, faceted lathe: a bush, a boulder or a hill. Each ring is turned half a facet from the last."""
    rings = [
        [polar(radius * random.uniform(0.86, 1.14), 360 * (i + k / 2) / sides, y) for i in range(sides)]
        for k, (radius, y) in enumerate(profile)
    ]
    return graded(facets(rings, tones[0]), tones, random)


def smoothed(shape: Shape) -> Shape:
    """With each corner's normal averaged, by area, over the faces that curve gently away from it."""
    meeting = defaultdict(list)
    for each in shape:
        area = area_vector(each.points)
        for point in each.points.round(4):
            meeting[tuple(point)].append(area)
    result = []
    for each in shape:
        around, normal = [np.array(meeting[tuple(point)]) for point in each.points.round(4)], each.normal
        result.append(replace(each, normals=unit([areas[unit(areas) @ normal > CREASE].sum(0) for areas in around])))
    return result


def triangulated(shape: Shape) -> NDArray[np.int64]:
    """Triangles, as indices into all the shape's corners in order."""
    triangles, first = [], 0
    for each in shape:
        flat = each.points @ each.axes().T
        ears = mapbox_earcut.triangulate_float64(flat, np.array([len(flat)], np.uint32))
        triangles.append(ears.reshape(-1, 3).astype(np.int64) + first)
        first += len(flat)
    return np.vstack(triangles)

"""The island's rock and beach, the sea, and what lies on the horizon."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from tools.playground import palette, site
from tools.playground.materials import MATERIALS
from tools.playground.model import Model
from tools.playground.palette import Finish
from tools.playground.shapes import Array, Shape, face, light_of, loft, placed, rod, unit

CENTRE, HALF_AXES = np.array([0, 0, -5.0]), (25.5, 33.0)
BEARINGS = np.radians(np.arange(0, 360, 6))
# Rings of (metres out from the lawn's edge, y), down into the sea.
CLIFF = np.array([(0, site.LAWN_LEVEL), (0.9, -0.45), (1.7, -1.8), (2.9, -3.6)])
BEACH = np.array([(0, site.LAWN_LEVEL), (2.5, -0.9), (6.5, -2.0), (13, -3.6)])
BEACH_BEARING, BEACH_SPREAD = 82, 30
FAR_ISLANDS = [  # bearing, distance, radius, height
    (236, 250, 55, 22),
    (222, 430, 120, 52),
    (140, 330, 70, 24),
    (128, 480, 110, 44),
    (176, 560, 90, 22),
    (20, 380, 100, 40),
    (-12, 520, 130, 36),
    (292, 460, 110, 38),
    (68, 170, 20, 9),
]


def build(model: Model) -> None:
    random = np.random.default_rng(3)
    outward = np.column_stack([np.sin(BEARINGS), np.zeros_like(BEARINGS), np.cos(BEARINGS)])
    reach = (abs(outward[:, 0] / HALF_AXES[0]) ** 3.2 + abs(outward[:, 2] / HALF_AXES[1]) ** 3.2) ** (-1 / 3.2)
    edge = CENTRE + outward * (reach + 0.7 * np.sin(7 * BEARINGS) + 0.5 * np.sin(11 * BEARINGS + 1))[:, None]
    sandy = np.exp(-(((np.degrees(BEARINGS) - BEACH_BEARING) / BEACH_SPREAD) ** 4))[:, None]
    rings = []
    for i, (cliff, beach) in enumerate(zip(CLIFF, BEACH, strict=True)):
        rough = cliff + random.uniform(-1, 1, (len(edge), 2)) * (0.38, 0.28) * (i > 0)
        out, y = np.hsplit(rough + (beach - rough) * sandy, 2)
        rings.append(edge + outward * out + y * (0, 1, 0))
    model.solid.append(face(rings[0], palette.LAWN))
    model.solid += _facets(rings[::-1], [palette.SAND if each > 0.4 else palette.CLIFF for each in sandy[:, 0]])

    above, below = rings[-2:]
    shore = above + (below - above) * ((site.SEA_LEVEL - above[:, 1]) / (below[:, 1] - above[:, 1]))[:, None]
    model.distance += _sea(shore, outward)
    for bearing, distance, radius, height in FAR_ISLANDS:
        at = (distance * np.sin(np.radians(bearing)), site.SEA_LEVEL - 1, distance * np.cos(np.radians(bearing)))
        model.distance += placed(_far_island(random), at, yaw=bearing, scale=(radius, height, radius * 0.55))
    for x, z, yaw in ((58, -52, 30), (-62, -34, -50), (24, 78, 10)):
        model.distance += placed(_sailing_boat(), (x, site.SEA_LEVEL, z), yaw)


def _facets(rings: list[Array], finishes: list[Finish]) -> Shape:
    """Like a loft, but of triangles, which stay flat on rough ground."""
    return [
        face(corners, finish)
        for low, high in pairwise(rings)
        for i, finish in enumerate(finishes)
        for corners in ([low[i - 1], low[i], high[i]], [low[i - 1], high[i], high[i - 1]])
    ]


def _sea(shore: Array, outward: Array) -> Shape:
    rings = [shore + outward * distance for distance in palette.SEA_DEPTHS]
    colors = [light_of(color) for color in palette.SEA_DEPTHS.values()]
    shape = []
    for (inner, outer), (shallow, deep) in zip(pairwise(rings), pairwise(colors), strict=True):
        for each in loft([outer, inner], palette.SEA, smooth=False):
            uvs = each.points[:, ::2] / MATERIALS["sea"].repeat
            shape.append(replace(each, colors=np.array([deep, deep, shallow, shallow]), uvs=uvs))
    return shape


def _far_island(random: np.random.Generator) -> Shape:
    angles = np.linspace(0, 2 * np.pi, 11, endpoint=False)
    circle = unit(np.column_stack([np.sin(angles), np.zeros_like(angles), np.cos(angles)]))
    peak = np.array([random.uniform(-0.35, 0.35), 1, 0])
    rings = [
        circle * radius * random.uniform(0.8, 1.2, (len(circle), 1))
        + peak * y * random.uniform(0.8, 1.2, (len(circle), 1))
        for radius, y in ((1, 0), (0.68, 0.4), (0.28, 0.8))
    ]
    cap = [face([rings[-1][i - 1], rings[-1][i], peak], palette.FAR_HILLS) for i in range(len(circle))]
    return _facets(rings, [palette.FAR_HILLS] * len(circle)) + cap


def _sailing_boat() -> Shape:
    deck = np.array([(-3, 0, -0.8), (-3, 0, 0.8), (0.5, 0, 1.15), (3.6, 0, 0), (0.5, 0, -1.15)])
    gunwale = deck + np.array([0, 0.7, 0])
    shape = [*loft([deck * 0.75 - (0, 0.2, 0), gunwale], palette.CORAL), face(gunwale, palette.PINE_BOARD)]
    shape += rod([(0.6, 0.7, 0), (0.6, 8.4, 0)], 0.07, palette.TIMBER, sides=4)
    for sail in ([(0.5, 1.4, 0), (0.5, 8.2, 0), (-3, 1.5, 0.7)], [(0.8, 1.2, 0.4), (3.5, 0.9, 0), (0.7, 7.2, 0)]):
        shape += [face(sail, palette.IVORY), face(sail[::-1], palette.IVORY)]
    return shape

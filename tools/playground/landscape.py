"""The island's rock and beach, the sea, and what lies on the horizon."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from tools.playground import palette, site
from tools.playground.materials import MATERIALS
from tools.playground.model import Model, Part
from tools.playground.shapes import (
    Array,
    Shape,
    face,
    facets,
    graded,
    lathe,
    light_of,
    loft,
    lump,
    painted,
    placed,
    polar,
    rod,
    sheet,
)

CENTRE, HALF_AXES = np.array([0, 0, -5.0]), (25.5, 33.0)
BEARINGS = np.radians(np.arange(0, 360, 6))
# Rings of (metres out from the lawn's edge, y), down into the sea.
CLIFF = np.array([(0, site.LAWN_LEVEL), (0.9, -0.45), (1.7, -1.8), (2.9, -3.6)])
BEACH = np.array([(0, site.LAWN_LEVEL), (2.5, -0.9), (6.5, -2.0), (13, -3.6)])
BEACH_BEARING, BEACH_SPREAD = 82, 30
ROCK = palette.WET_CLIFF, palette.CLIFF
BOULDERS = (1, 7, 8, 9, 19, 20, 26, 34, 35, 41, 46, 47, 54)  # indices into BEARINGS
REEF = (53, 0.5), (56, -3), (57.5, 2.5), (54.5, -8), (60.5, -1), (50.5, 4.5)  # x and z
FAR_ISLANDS = [  # bearing, distance, radius, height
    (243, 300, 50, 24),
    (222, 560, 120, 50),
    (146, 380, 62, 26),
    (118, 700, 110, 38),
    (22, 420, 90, 40),
    (-24, 640, 120, 36),
    (290, 520, 90, 34),
    (68, 190, 18, 10),
]


def build(model: Model) -> None:
    random = np.random.default_rng(3)
    outward = np.column_stack([np.sin(BEARINGS), np.zeros_like(BEARINGS), np.cos(BEARINGS)])
    reach = (abs(outward[:, 0] / HALF_AXES[0]) ** 3.2 + abs(outward[:, 2] / HALF_AXES[1]) ** 3.2) ** (-1 / 3.2)
    edge = CENTRE + outward * (reach + 0.7 * np.sin(7 * BEARINGS) + 0.5 * np.sin(11 * BEARINGS + 1))[:, None]
    sandy = np.exp(-(((np.degrees(BEARINGS) - BEACH_BEARING) / BEACH_SPREAD) ** 4))[:, None]
    rings = []
    for i, (cliff, beach) in enumerate(zip(CLIFF, BEACH, strict=True)):
        rough = cliff + random.uniform(-1, 1, (len(edge), 2)) * (0.42, 0.32) * (i > 0)
        out, y = np.hsplit(rough + (beach - rough) * sandy, 2)
        rings.append(edge + outward * out + y * (0, 1, 0))
    model.solid.append(face(rings[0], palette.LAWN))
    slopes = graded(facets(rings[::-1], palette.CLIFF), ROCK, random, variety=0.22)
    is_beach = np.tile(np.repeat(sandy[:, 0] > 0.4, 2), len(rings) - 1)
    model.solid += [painted(each, palette.SAND) if sand else each for each, sand in zip(slopes, is_beach, strict=True)]
    boulder = lump([(0.95, -0.6), (1, 0.1), (0.6, 0.7), (0, 0.9)], ROCK, random, sides=6)
    for i in BOULDERS:
        at, size = rings[2][i] + outward[i] * random.uniform(0, 1.5), random.uniform(1.1, 2)
        at[1] = site.SEA_LEVEL + 0.3
        model.parts.append(Part("Boulder", boulder, at, random.uniform(0, 360), (size, size * 1.1, size * 1.2)))

    above, below = rings[-2:]
    shore = above + (below - above) * ((site.SEA_LEVEL - above[:, 1]) / (below[:, 1] - above[:, 1]))[:, None]
    model.parts.append(Part("Sea-water", _sea(shore, outward), (0, 0, 0)))
    _seabed(model, below, outward)
    for bearing, distance, radius, height in FAR_ISLANDS:
        at = polar(distance, bearing, site.SEA_LEVEL - 1)
        for along, share in ((0, 1), (0.75, 0.55), (-0.6, 0.4)):
            hill = lump([(1, 0), (0.8, 0.22), (0.42, 0.7), (0, 1)], (palette.CLIFF, palette.SCRUB), random, sides=7)
            hill = placed(hill, (along, 0, abs(along) * 0.3), scale=(0.4 + 0.4 * share, share, 0.5))
            model.distance += placed(hill, at, yaw=bearing, scale=(radius, height, radius))
    _beach(model)
    model.solid += placed(_sailing_boat(), (37, site.SEA_LEVEL, -5.6))
    for x, z, yaw in ((72, -52, 30), (-62, -34, -50), (24, 78, 10)):
        model.distance += placed(_sailing_boat(), (x, site.SEA_LEVEL, z), yaw)


def _sea(shore: Array, outward: Array) -> Shape:
    rings = [shore + outward * distance for distance in palette.SEA_DEPTHS]
    colors = [light_of(color) for color in palette.SEA_DEPTHS.values()]
    shape = []
    for (inner, outer), (shallow, deep) in zip(pairwise(rings), pairwise(colors), strict=True):
        for each in loft([outer, inner], palette.SEA, smooth=False):
            uvs = each.points[:, ::2] / MATERIALS["sea"].repeat
            shape.append(replace(each, colors=np.array([deep, deep, shallow, shallow]), uvs=uvs))
    return shape


def _seabed(model: Model, shore: Array, outward: Array) -> None:
    """Sand that shelves away from the island, and a reef off the end of the jetty."""
    random = np.random.default_rng(4)
    shelf, edge = (np.where([0, 1, 0], site.SEABED, shore + outward * out) for out in (9, 70))
    model.solid += loft([edge, shelf, shore], palette.SAND, smooth=False)
    for x, z in REEF:
        rock = lump([(1, -0.2), (0.9, 0.5), (0.5, 0.95), (0, 1.1)], ROCK, random, sides=6)
        model.solid += placed(rock, (x, site.SEABED, z), random.uniform(0, 360), scale=random.uniform(0.7, 1.4))
        for finish in palette.CORAL, palette.SAFFRON, palette.CANOPY[1], palette.CANOPY[1], palette.CYPRESS[1]:
            root = polar(random.uniform(1.1, 1.8), random.uniform(0, 360)) + np.array([x, site.SEABED, z])
            tall = random.uniform(0.5, 0.8) * (3 if finish.material == "leaves" else 1)
            for _ in range(2):
                bend, tip = random.normal((0, tall / 2, 0), 0.15), random.normal((0, tall, 0), 0.25)
                model.trim += rod([root, root + bend, root + tip], (0.05, 0.1, 0.02), finish, sides=3)


def _beach(model: Model) -> None:
    """Two parasols."""
    for x, z, finish in ((28.6, 2.5, palette.CORAL), (28.8, -9.5, palette.NAVY)):
        cloth = lathe([(0, 3.0), (1.6, 2.7), (0, 3.25)], palette.IVORY)
        parasol = [painted(each, finish) if i % 2 else each for i, each in enumerate(cloth)]
        model.trim += placed(parasol, (x, -1.4, z), yaw=-70, tilt=7)
        model.solid += placed(rod([(0, 0, 0), (0, 3.35, 0)], 0.035, palette.IVORY), (x, -1.4, z), yaw=-70, tilt=7)


def _sailing_boat() -> Shape:
    deck = np.array([(-3, 0, -0.8), (-3, 0, 0.8), (0.5, 0, 1.15), (3.6, 0, 0), (0.5, 0, -1.15)])
    gunwale = deck + np.array([0, 0.7, 0])
    shape = [*loft([deck * 0.75 - (0, 0.2, 0), gunwale], palette.CORAL), face(gunwale, palette.PINE_BOARD)]
    shape += rod([(0.6, 0.7, 0), (0.6, 8.4, 0)], 0.07, palette.TIMBER, sides=4)
    for sail in ([(0.5, 1.4, 0), (0.5, 8.2, 0), (-3, 1.5, 0.7)], [(0.8, 1.2, 0.4), (3.5, 0.9, 0), (0.7, 7.2, 0)]):
        shape += sheet(sail, palette.IVORY)
    return shape

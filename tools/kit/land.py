"""Floating islands, and what grows and drifts round them. An island's origin is the middle of its lawn."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from tools.kit import palette
from tools.kit.piece import Part
from tools.playground.palette import Finish
from tools.playground.planting import BUSH
from tools.playground.shapes import (
    Array,
    Shape,
    dome,
    face,
    facets,
    graded,
    lathe,
    light_of,
    lump,
    placed,
    polar,
    rod,
    sheet,
    unit,
)

POOL_RADIUS, POOL_DEPTH, WATER_LEVEL = 4.2, 3.0, -0.25
BURIED = 0.94  # of a puff's radius: what is nearer its middle is inside its facets, and never shows


def ball(radius: float, finish: Finish, sides: int = 12) -> Shape:
    """Shaded as a true sphere, however few its sides."""
    return [replace(f, normals=unit(f.points)) for f in lathe(dome(radius, sides // 2, -90), finish, sides)]


def island(radius: float, seed: int, hole: float = 0) -> list[Part]:
    random, sides = np.random.default_rng(seed), 2 * round(5 + 1.6 * radius)
    bearings = np.arange(sides) * 360 / sides
    outline = 1 + 0.035 * np.sin(np.radians(3 * bearings) + seed) + random.uniform(-0.02, 0.02, sides)

    def ring(reach: float, y: float | Array, rough: float = 0) -> Array:
        reaches = reach * outline * random.uniform(1 - rough, 1 + rough, sides)
        heights = y + random.uniform(-1, 1, sides) * rough * radius * 0.6
        return np.array([polar(*each) for each in zip(reaches, bearings, heights, strict=True)])

    edge, depth = ring(radius - 0.15, 0), 1.2 + 1.05 * radius
    fringe = ring(radius + 0.06, -0.32 - np.arange(sides) % 2 * random.uniform(0.12, 0.32, sides))
    soil = ring(radius * 0.9, -0.27 * depth, 0.05)
    crag = [ring(radius * r, -depth * y, 0.13) for r, y in ((0.2, 0.88), (0.48, 0.68), (0.76, 0.48))]
    shape = graded(facets([ring(0, -depth), *crag, soil], palette.CRAG[0]), palette.CRAG, random)
    shape += graded(facets([soil, ring(radius - 0.15, -0.2)], palette.EARTH[0]), palette.EARTH, random, 0.25)
    lip = facets([ring(radius - 0.2, -0.2), fringe, ring(radius + 0.04, -0.1), edge], palette.TURF[0])
    shape += graded(lip, palette.TURF_EDGE, random)
    shore = ring(hole and hole + 0.7, 0)
    shape += _mottled(facets([edge, (2 * edge + shore) / 3, (edge + 2 * shore) / 3, shore], palette.TURF[0]), seed)
    parts = []
    if hole:
        bank = ring(hole - 0.5, -0.7)  # shallows, from which a swimmer can walk out
        bed = [ring(hole - 0.6, -1.7), ring(hole * 0.6, -POOL_DEPTH), ring(0, -POOL_DEPTH)]
        waterline = ring(hole + 0.3, WATER_LEVEL)
        shape += graded(facets([shore, waterline], palette.BEACH[0]), palette.BEACH, random, 0.3)
        shape += graded(facets([waterline, bank, *bed], palette.POOL_BED[0]), palette.POOL_BED, random, 0.03)
        parts.append(Part("Pool-water", [face(ring(hole + 0.4, WATER_LEVEL), palette.WATER)]))
        parts.append(Part("Lilies-nocol", _lilies(hole - 0.9, random)))
    return [Part("Island", shape), Part("Plants-nocol", _plants(radius, hole and hole + 0.9, random)), *parts]


def _lilies(radius: float, random: Generator) -> Shape:
    pad = [face([(0, 0, 0), *(polar(1, bearing) for bearing in range(20, 341, 40))], palette.LEAVES[1])]
    flower = lathe([(0.1, 0), (0.45, 0.4), (0, 0.2)], palette.FLOWERS[2], 6)
    shape: Shape = []
    for i, bearing in enumerate((60, 75, 98, 235, 255, 290, 303)):
        at = polar(radius * random.uniform(0.8, 1), bearing, WATER_LEVEL + 0.02 + 0.002 * i)
        shape += placed(pad + flower * (i % 3 == 0), at, 100 * i, scale=random.uniform(0.28, 0.45))
    return shape


def _mottled(lawn: Shape, seed: int) -> Shape:
    """In soft patches, which show the ground going by."""
    low, high = (light_of(tone.color) for tone in palette.TURF)

    def colors(points: Array) -> Array:
        x, _, z = points.T[..., None]
        return np.asarray(low + (high - low) * (0.5 + 0.5 * np.sin(1.1 * x + seed) * np.cos(0.9 * z + 0.6 * x)))

    return [replace(each, colors=colors(each.points)) for each in lawn]


def _plants(radius: float, hole: float, random: Generator) -> Shape:
    def somewhere(nearest: float) -> Array:
        return polar(np.sqrt(random.uniform(nearest**2, (radius * 0.88) ** 2)), random.uniform(0, 360))

    shape: Shape = []
    for _ in range(round(1.1 * (radius**2 - hole**2)) + 2):
        at = somewhere(hole)
        for bearing in random.uniform(0, 120) + np.array([0, 120, 240]):
            blade = sheet([(-0.04, 0, 0.02), (0.04, 0, 0.02), (0, random.uniform(0.15, 0.3), 0.12)], palette.TURF[0])
            shape += [replace(f, normals=np.tile((0, 1, 0), (3, 1))) for f in placed(blade, at, bearing)]
    for i in range(round(0.9 * (radius**2 - hole**2)) + 1):
        at, petals = somewhere(max(hole, radius * 0.45)), [polar(0.1 - 0.05 * (k % 2), 36 * k) for k in range(10)]
        shape += placed([face(petals, palette.FLOWERS[i % 3])], at + np.array([0, 0.07, 0]), 50 * i, 20)
    for i in range(int(radius - 2) * 2):
        tones, size = (palette.BOULDER, 0.3) if i % 3 == 2 else (palette.LEAVES, random.uniform(0.35, 0.6))
        at = polar(radius * 0.86, random.choice((90, 270)) + random.uniform(-45, 45), size * 0.3)
        shape += placed(lump(BUSH, tones, random, 6), at, scale=size)
    return shape


def tree(tones: tuple[Finish, Finish]) -> list[Part]:
    random = np.random.default_rng(2)
    trunk = rod([(0, -0.1, 0), (0.05, 0.5, 0), (0.2, 1.7, 0), (0, 3, 0)], (0.36, 0.22, 0.18, 0.14), palette.BARK, 6)
    crown: Shape = []
    for at, size in ((polar(0, 0, 4), 1.45), *((polar(1.05, 120 * i, 3 + 0.2 * i), 1.05) for i in range(3))):
        crown += placed(lump(BUSH, tones, random), at, scale=size)
    return [Part("Trunk", trunk), Part("Crown-nocol", crown)]


def cloud() -> list[Part]:
    puffs = [(0, 0.2, 0, 1.25), (1.35, -0.1, 0.2, 0.95), (-1.3, -0.15, 0, 0.9), (2.3, -0.3, 0, 0.55)]
    puffs += [(0.3, -0.2, 1, 0.8), (-0.4, -0.2, -0.9, 0.85), (-2.15, -0.35, 0.2, 0.5)]
    shape = [each for *at, size in puffs for each in placed(ball(size, palette.CLOUD, 14), at)]
    centres, radii = np.array(puffs)[:, :3], np.array(puffs)[:, 3] * BURIED
    shape = [f for f in shape if (np.linalg.norm(f.points[:, None] - centres, axis=2) > radii).any(axis=0).all()]
    return [Part("Cloud-nocol", placed(shape, scale=(1, 0.72, 1)))]


def pieces() -> dict[str, list[Part]]:
    return {
        "islet": island(2, seed=1),
        "island": island(6, seed=2),
        "pool": island(7, seed=3, hole=POOL_RADIUS),
        "tree": tree(palette.LEAVES),
        "blossom": tree(palette.BLOSSOM),
        "cloud": cloud(),
    }

"""Trees, shrubs and the bougainvillea. Each kind of foliage is one mesh, used many times."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from tools.playground import palette, site
from tools.playground.grounds import PERGOLA_LEVEL
from tools.playground.model import Model, Part
from tools.playground.palette import Finish
from tools.playground.shapes import Array, Shape, Span, face, lathe, light_of, placed, polar, rod, unit

LAWN, TERRACE, PORCH = site.LAWN_LEVEL, site.TERRACE_LEVEL, site.PORCH_LEVEL
CYPRESSES = [  # x, y, z, height
    *((x, TERRACE, -30.4, height) for x, height in ((-6.2, 7), (6.0, 6.2))),
    *((-20.4, LAWN, z, height) for z, height in ((-7, 7.5), (-10, 6), (-20, 8.5), (8, 6.5))),
    *((20.6, LAWN, z, height) for z, height in ((-13.5, 6.5), (-16.5, 8.5), (-20, 7), (12, 6))),
    *((x, LAWN, 19.5, 6.5) for x in (-6.6, 6.6)),
]
PINES = [(21, -4, 200, 6.2), (-13, 19.5, 300, 5.5), (14, 20, 40, 5.8), (-21, -27, 250, 7)]  # x, z, lean, height
POTS = [
    *((x, 0, -9.2) for x in (-3.7, 3.7)),
    *((-10.1, 0, z) for z in (-0.6, 3.6)),
    *((x, 0, 13.6) for x in (-4.2, 4.2)),
    *((x, TERRACE, -27.3) for x in (-4.6, 4.6)),
    (16.4, 0, 14.4),
    (-16.4, 0, 14.4),
]
SHRUBS = [
    (20.2, 2),
    (20.6, 6.5),
    (21.6, -9.5),
    (-20.2, 12),
    (-21, -13.5),
    (-9.5, 18),
    (9.5, 18),
    (17.5, 18),
    (-17, 18.4),
]
VINES = [  # x, y, z, radius
    *(
        (x, PERGOLA_LEVEL + y, 16.3, r)
        for x, y, r in ((-4, 0, 0.8), (-3, 0.25, 0.6), (-3.9, -0.9, 0.5), (-2.1, 0.35, 0.4))
    ),
    *((x, PERGOLA_LEVEL + y, 16.3, r) for x, y, r in ((4, 0.1, 0.7), (3.1, 0.35, 0.45))),
    *(
        (x, TERRACE + y, -15.9, r)
        for x, y, r in ((14.6, 0.7, 0.9), (15.8, 0.8, 0.7), (14.9, -0.3, 0.6), (5.9, 0.75, 0.7))
    ),
    *((x, y, z, r) for x, y, z, r in ((-10.9, 4.1, 4.5, 0.95), (-12.1, 4.2, 4.8, 0.7), (-10.8, 3, 4.7, 0.6))),
    *((x, TERRACE + y, -20.8, r) for x, y, r in ((-12, 3.3, 0.9), (-13.2, 3.4, 0.65))),
]


def build(model: Model) -> None:
    random = np.random.default_rng(5)
    ball = [(0, -0.75), (0.7, -0.55), (1, 0), (0.68, 0.62), (0, 0.9)]
    spire = [(0.1, 0.03), (0.8, 0.12), (1, 0.3), (0.85, 0.52), (0.5, 0.78), (0, 1)]
    cypress, canopy = _mass(random, spire, palette.CYPRESS), _mass(random, ball, palette.CANOPY)
    lavender = _mass(random, ball, palette.LAVENDER)
    vine = placed(canopy, scale=0.62) + _petals(random, 90)

    def plant(name: str, shape: Shape, at: ArrayLike, width: float, height: float) -> None:
        model.parts.append(
            Part(f"{name}-nocol", shape, at, random.uniform(0, 360), (width, height, width), shades=True)
        )

    for x, y, z, height in CYPRESSES:
        plant("Cypress", cypress, (x, y + 0.3, z), height * 0.125, height)
        model.solid += rod([(x, y - 0.1, z), (x, y + 0.6, z), (x, y + 2, z)], (0.14, 0.14, 0.55), palette.BARK)
    for x, z, lean, height in PINES:
        foot = np.array([x, LAWN - 0.1, z])
        fork = foot + polar(0.7, lean, height * 0.62)
        model.solid += rod([foot, foot + polar(0.12, lean, height * 0.3), fork], (0.34, 0.24, 0.2), palette.BARK, 6)
        plant("Pine", canopy, fork + polar(0.3, lean, height * 0.48), 2.3, 1.15)
        for bearing in lean + np.arange(0, 360, 90) + random.uniform(-20, 20, 4):
            tip = fork + polar(1.9, bearing, height * random.uniform(0.27, 0.37))
            model.trim += rod([fork - (0, 0.2, 0), tip], (0.15, 0.07), palette.BARK, sides=4)
            plant("Pine", canopy, tip, random.uniform(1.5, 1.9), 0.85)
    pot = lathe([(0.26, 0), (0.44, 0.5), (0.48, 0.52), (0.48, 0.62), (0, 0.62)], palette.CLAY)
    for i, (x, y, z) in enumerate(POTS):
        model.parts.append(Part("Pot", pot, (x, y, z), shades=True))
        plant("Shrub", lavender if i // 2 % 2 else canopy, (x, y + 0.92, z), 0.52, 0.52)
    for x, z in SHRUBS:
        plant("Shrub", canopy, (x, 0.25, z), 1, 0.8)
        plant("Lavender", lavender, np.array([x, 0.1, z]) + polar(1.1, random.uniform(0, 360)), 0.6, 0.5)
    for x, y, z, radius in VINES:
        plant("Bougainvillea", vine, (x, y, z), radius, radius * 0.85)


def _graded(shape: Shape, tones: tuple[Finish, Finish], random: np.random.Generator) -> Shape:
    """Darker below and lighter above, with a little variety from facet to facet."""
    heights = np.array([each.points[:, 1].mean() for each in shape])
    shares = np.clip((heights - heights.min()) / np.ptp(heights) + random.normal(0, 0.08, len(shape)), 0, 1)
    dark, light = (light_of(tone.color) for tone in tones)
    return [
        replace(each, colors=np.tile(dark + (light - dark) * share, (len(each.points), 1)))
        for each, share in zip(shape, shares, strict=True)
    ]


def _mass(random: np.random.Generator, profile: list[Span], tones: tuple[Finish, Finish], sides: int = 8) -> Shape:
    """A faceted solid of revolution, each ring turned half a facet from the last."""
    rings = [
        [polar(radius * random.uniform(0.88, 1.12), 360 * (i - k / 2) / sides, y) for i in range(sides)]
        for k, (radius, y) in enumerate(profile)
    ]
    shape = []
    for k in range(len(rings) - 1):
        low, high = rings[k], rings[k + 1]
        shape += [face([low[i - 1], low[i], high[i]], tones[0]) for i in range(sides) if profile[k][0]]
        shape += [face([low[i - 1], high[i], high[i - 1]], tones[0]) for i in range(sides) if profile[k + 1][0]]
    return _graded(shape, tones, random)


def _petals(random: np.random.Generator, count: int) -> Shape:
    """Diamonds scattered over the unit sphere."""
    shape = []
    for out in unit(random.standard_normal((count, 3))):
        facing: Array = unit(out + random.normal(0, 0.35, 3))
        along = unit(np.cross(facing, random.standard_normal(3))) * random.uniform(0.2, 0.28)
        across = np.cross(facing, along) * 0.72
        shape.append(
            face(out * random.uniform(0.68, 1) + np.array([along, across, -along, -across]), palette.BLOSSOM[0])
        )
    return _graded(shape, palette.BLOSSOM, random)

"""Trees, shrubs and bougainvillea. Each kind of foliage is one mesh, used many times."""

import numpy as np
from numpy.typing import ArrayLike

from tools.playground import palette, site
from tools.playground.grounds import PERGOLA_LEVEL
from tools.playground.model import Model, Part
from tools.playground.shapes import Shape, face, graded, lathe, lump, placed, polar, rod, topped, unit

LAWN, TERRACE = site.LAWN_LEVEL, site.TERRACE_LEVEL
CYPRESSES = [  # x, y, z, height
    *((-20.4, LAWN, z, height) for z, height in ((-7, 7.5), (-10, 6), (-20, 8.5), (9, 6.5))),
    *((20.6, LAWN, z, height) for z, height in ((-12, 6.5), (-14.7, 8.5), (-19.7, 7), (12, 6))),
    *((x, LAWN, 21.5, 6.5) for x in (-6.8, 6.8)),
]
PINES = [(21, -5, 200, 6.2), (-13, 19.5, 300, 5.5), (14, 20, 40, 5.8)]  # x, z, the bearing of its lean, height
ORANGE_TREES = [(-13, 0, 11), (15.6, 0, 5), (-6.6, TERRACE, -21.5)]
POTS = [
    *((x, 0, -10.2) for x in (-3.75, 3.75)),
    *((-10.2, 0, z) for z in (-0.6, 3.6)),
    *((x, 0, 13.2) for x in (-4.5, 4.5)),
    *((x, TERRACE, -27) for x in (-2.2, 2.2)),
]
SHRUBS = [(20.2, 1), (20.6, 7), (21.6, -9.5), (-20.2, 13), (-21, -13.5), (-9.5, 18), (9.5, 18), (17.5, 18), (-17, 18.4)]
VINES = [  # where each climber's middle is, and its clusters as (x, y, radius) from there
    ((-4, PERGOLA_LEVEL, 15), [(0, 0, 0.62), (0.85, 0.25, 0.5), (-0.2, -0.75, 0.45), (1.55, 0.35, 0.36)]),
    ((4, PERGOLA_LEVEL, 15), [(0, 0.1, 0.6), (-0.8, 0.35, 0.42), (0.3, -0.6, 0.36)]),
    ((15, TERRACE, -15.7), [(0, 0.8, 0.9), (1.2, 0.8, 0.7), (0.1, -0.1, 0.45)]),
    ((-10.9, 4.1, 4.6), [(0, 0, 0.9), (-1.2, 0.1, 0.65), (0.1, -1, 0.55)]),
    ((-12.7, TERRACE + 3.3, -20.4), [(0, 0, 0.9), (-1.2, 0.1, 0.65)]),
]
BUSH = [(0, -0.75), (0.7, -0.55), (1, 0), (0.68, 0.62), (0, 0.9)]
SPIRE = [(0, 0), (0.8, 0.1), (1, 0.3), (0.85, 0.52), (0.5, 0.78), (0, 1)]


class Gardener:
    def __init__(self, model: Model) -> None:
        self.model, self.random = model, np.random.default_rng(5)
        self.cypress = lump(SPIRE, palette.CYPRESS, self.random)
        self.canopy = lump(BUSH, palette.CANOPY, self.random)
        self.lavender = lump(BUSH, palette.LAVENDER, self.random, sides=7)
        self.blossom = placed(lump(BUSH, palette.CANOPY, self.random, sides=5), scale=0.66) + self._petals(90)
        self.fruiting = self.canopy + self._fruit(9)

    def plant(self, name: str, shape: Shape, at: ArrayLike, width: float, height: float) -> None:
        self.model.parts.append(Part(name, shape, at, self.random.uniform(0, 360), (width, height, width), shades=True))

    def pine(self, x: float, z: float, lean: float, height: float) -> None:
        foot = np.array([x, LAWN - 0.1, z])
        fork = foot + polar(0.7, lean, height * 0.62)
        self.model.solid += rod(
            [foot, foot + polar(0.12, lean, height * 0.3), fork], (0.34, 0.24, 0.2), palette.BARK, 6
        )
        self.plant("Pine-nocol", self.canopy, fork + polar(0.3, lean, height * 0.48), 2.3, 1.15)
        for bearing in lean + np.arange(0, 360, 90) + self.random.uniform(-20, 20, 4):
            tip = fork + polar(1.9, bearing, height * self.random.uniform(0.27, 0.37))
            self.model.trim += rod([fork - (0, 0.2, 0), tip], (0.15, 0.07), palette.BARK, sides=4)
            self.plant("Pine-nocol", self.canopy, tip, self.random.uniform(1.5, 1.9), 0.85)

    def orange_tree(self, at: ArrayLike) -> None:
        """In a bed with a seat round it."""
        seat = lathe([(1.3, 0), (1.3, 0.38), (1.24, 0.44), (0.9, 0.44), (0.9, 0.38)], palette.WHITEWASH)
        bed = lathe([(0.9, 0.38), (0, 0.38)], palette.BED)
        trunk = rod([(0, 0.3, 0), (0.08, 1.4, 0), (0, 2.6, 0.05)], (0.15, 0.11, 0.1), palette.BARK, sides=6)
        self.model.solid += placed(topped(seat, palette.COBALT) + bed + trunk, at)
        for offset, radius in ((polar(0, 0, 3.5), 1.15), (polar(0.8, 60, 2.85), 0.85), (polar(0.8, 250, 2.9), 0.9)):
            self.plant("Orange tree-nocol", self.fruiting, np.add(offset, at), radius, radius * 0.9)

    def _petals(self, count: int) -> Shape:
        """Diamonds scattered over the unit sphere."""
        shape = []
        for out in unit(self.random.standard_normal((count, 3))):
            facing = unit(out + self.random.normal(0, 0.35, 3))
            along = unit(np.cross(facing, self.random.standard_normal(3))) * self.random.uniform(0.16, 0.24)
            across = np.cross(facing, along) * 0.75
            middle = out * self.random.uniform(0.66, 1)
            shape.append(face(middle + np.array([along, across, -along, -across]), palette.BLOSSOM[0]))
        return graded(shape, palette.BLOSSOM, self.random, variety=0.25)

    def _fruit(self, count: int) -> Shape:
        orange = lathe([(0, -0.09), (0.1, 0), (0, 0.09)], palette.FRUIT, sides=4)
        middles = [each.points.mean(axis=0) for each in self.canopy[8::4][:count]]
        return [each for middle in middles for each in placed(orange, middle * 1.04)]


def build(model: Model) -> None:
    garden = Gardener(model)
    for x, y, z, height in CYPRESSES:
        garden.plant("Cypress", garden.cypress, (x, y + 0.3, z), height * 0.125, height)
        model.solid += rod([(x, y - 0.1, z), (x, y + 0.6, z)], 0.14, palette.BARK)
    for pine in PINES:
        garden.pine(*pine)
    for at in ORANGE_TREES:
        garden.orange_tree(at)
    pot = lathe([(0.26, 0), (0.44, 0.5), (0.48, 0.52), (0.48, 0.62), (0, 0.62)], palette.CLAY)
    for i, (x, y, z) in enumerate(POTS):
        model.parts.append(Part("Pot", pot, (x, y, z), shades=True))
        garden.plant("Shrub-nocol", garden.lavender if i // 2 % 2 else garden.canopy, (x, y + 0.92, z), 0.52, 0.52)
    for x, z in SHRUBS:
        garden.plant("Shrub-nocol", garden.canopy, (x, 0.25, z), 1, 0.8)
        beside = polar(1.1, garden.random.uniform(0, 360), 0.1)
        garden.plant("Lavender-nocol", garden.lavender, beside + np.array([x, 0, z]), 0.6, 0.5)
    for (x, y, z), clusters in VINES:
        for across, up, radius in clusters:
            garden.plant("Bougainvillea-nocol", garden.blossom, (x + across, y + up, z), radius, radius * 0.85)

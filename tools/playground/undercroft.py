"""The arcaded room under the terrace, lit by the sun through its windows and by what that bounces off."""

import numpy as np

from tools.playground import palette, site
from tools.playground.model import Model
from tools.playground.palette import WHITEWASH
from tools.playground.shapes import Shape, arch, box, dome, face, lathe, placed, rod, wall

(WEST, EAST), (BACK, FRONT) = site.UNDERCROFT_X, site.TERRACE_Z
THICKNESS, FLOOR, CEILING, FOOT = 0.4, 0.03, 2.8, -0.3
DOOR_X, WINDOWS_Z, ARCHES_Z = 13.6, (-19.0, -24.0, -28.8), (-21.6, -26.3)
WINDOW_WIDTH, SILL = 2.3, 0.6
INSIDE_X, INSIDE_Z = (WEST + THICKNESS, EAST - THICKNESS), (BACK + THICKNESS, FRONT - THICKNESS)


def build(model: Model) -> None:
    model.solid += _shell()
    west, north = INSIDE_X[0], INSIDE_Z[0]
    middle, top = np.mean(INSIDE_X), (FOOT, CEILING)
    for z in ARCHES_Z:
        span = arch(middle, 4.5, (FOOT, CEILING - 0.22), rise=1.35)
        model.solid += _sides(wall(INSIDE_X, top, (z - 0.25, z + 0.25), [span], WHITEWASH, bevel=0))
    for z, rug, cushion in (-18.8, palette.TERRACOTTA, palette.OCHRE), (-23.9, palette.TEAL, palette.APRICOT):
        model.trim += _top((middle - 1.6, middle + 0.7), FLOOR + 0.015, (z - 1.5, z + 1.3), rug)
        model.solid += box((west, west + 0.7), (FLOOR, 0.42), (z - 1.7, z + 1.5), palette.COBALT, bevel=0)
        for start in z - 1.5, z:
            model.trim += box((west + 0.05, west + 0.66), (0.42, 0.54), (start, start + 1.3), cushion, bevel=0.04)
    jar = lathe([(0.14, 0), (0.36, 0.55), (0.3, 0.85), (0.13, 1), (0.19, 1.12), (0, 1.05)], palette.CLAY, sides=8)
    for x, size in (west + 0.75, 1.1), (INSIDE_X[1] - 0.75, 0.85):
        model.solid += placed(jar, (x, FLOOR, north + 0.75), scale=size)
    model.solid += box((middle - 0.9, middle + 0.9), (0.72, 0.8), (-29.6, -28.6), palette.PINE_BOARD, bevel=0)
    for x in middle - 0.7, middle + 0.62:
        model.solid += _sides(box((x, x + 0.08), (FLOOR, 0.72), (-29.45, -28.75), palette.TIMBER, bevel=0))
    lamp = placed(lathe(dome(0.18, 4, start=-90), palette.LAMP, sides=8), (0, 2.05, 0))
    lamp += rod([(0, 2.2, 0), (0, CEILING, 0)], 0.015, palette.NAVY, sides=3)
    model.trim += placed(lamp, (middle, 0, -29.1))


def _shell() -> Shape:
    """The south and east walls are the terrace's own, and the rest is a lining."""
    y, (west, east), (north, south) = (FOOT, site.TERRACE_LEVEL), INSIDE_X, INSIDE_Z
    shape = wall((WEST, EAST), y, (south, FRONT), [arch(DOOR_X, 1.5, (FOOT, 2.45))], WHITEWASH, bevel=0)
    windows = [arch(-z, WINDOW_WIDTH, (FOOT, 2.6)) for z in WINDOWS_Z]
    shape += placed(wall((-south, -BACK), y, (east, EAST), windows, WHITEWASH, bevel=0), yaw=90)
    hidden = (0, 0, -1, -BACK), (-1, 0, 0, -WEST), (0, 1, 0, y[1]), (0, -1, 0, -FOOT)
    shape = [
        each for each in shape if not np.isclose([*each.normal, each.normal @ each.points[0]], hidden).all(1).any()
    ]
    for z in WINDOWS_Z:
        span = z - WINDOW_WIDTH / 2, z + WINDOW_WIDTH / 2
        shape += box((east - 0.04, EAST + 0.04), (FOOT, SILL), span, palette.COBALT, bevel=0)
    lining = box((west, EAST), (FOOT, CEILING), (north, FRONT), WHITEWASH, bevel=0)
    shape += [face(each.points[::-1], WHITEWASH) for each in lining if each.normal @ (-1, 0, -1) > 0.9]
    shape += [face(each.points[::-1], WHITEWASH) for each in _top(INSIDE_X, CEILING, INSIDE_Z, WHITEWASH)]
    return shape + _top((west, east), FLOOR, (north, FRONT), palette.PAVING)


def _top(x: tuple[float, float], y: float, z: tuple[float, float], finish: palette.Finish) -> Shape:
    return [each for each in box(x, (y - 1, y), z, finish, bevel=0) if each.normal[1] > 0.9]


def _sides(shape: Shape) -> Shape:
    return [each for each in shape if abs(each.normal[1]) < 0.999]

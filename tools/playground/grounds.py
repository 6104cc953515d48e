"""The square, the porch where the player starts, and the upper terrace."""

from itertools import pairwise

import numpy as np

from tools.playground import palette, site
from tools.playground.masonry import PARAPET_WIDTH, grand_stairs, panel, parapet
from tools.playground.model import Model, Part
from tools.playground.palette import WHITEWASH, Finish
from tools.playground.shapes import Array, Face, Shape, Span, arch, box, face, placed, rod, sheet, topped, wall
from tools.playground.signs import sign

BAND = 0.5  # the width of the brick lines in the paving
PERGOLA_LEVEL = site.PORCH_LEVEL + 3.5


def build(model: Model) -> None:
    model.solid += paving((-18, -5, 5, 18), (-16, -5, 5, 16), 0)
    model.solid += [
        each for each in box((-18.25, 18.25), (-0.3, 0), (-16.25, 16.25), WHITEWASH, 0) if not each.normal[1]
    ]
    _porch(model)
    _terrace(model)
    for start, end in (((-10.4, 6.0, -2.2), (-3.5, 7.6, -16.4)), ((3.5, 7.6, -16.4), (16.5, 6.4, -3))):
        model.trim += _bunting(np.array(start), np.array(end))
    for x, y, z, top in ((-3.5, 3, -16.4, 7.7), (3.5, 3, -16.4, 7.7), (16.5, 0, -3, 6.5), (-10.4, 0, -2.2, 6.1)):
        model.solid += rod([(x, y, z), (x, top, z)], (0.07, 0.04), palette.NAVY, sides=6)


def paving(x_lines: tuple[float, ...], z_lines: tuple[float, ...], y: float) -> Shape:
    """Fields of flagstones between brick lines."""
    xs, zs = ([line + side * BAND / 2 for line in lines for side in (-1, 1)] for lines in (x_lines, z_lines))
    return [
        _floor(x, y, z, palette.PAVING if i % 2 and k % 2 else palette.BRICK)
        for i, x in enumerate(pairwise(xs))
        for k, z in enumerate(pairwise(zs))
    ]


def _floor(x: Span, y: float, z: Span, finish: Finish) -> Face:
    return face([(x[0], y, z[1]), (x[1], y, z[1]), (x[1], y, z[0]), (x[0], y, z[0])], finish)


def _porch(model: Model) -> None:
    (west, east), (front, back), y = site.PORCH_X, site.PORCH_Z, site.PORCH_LEVEL
    model.solid += topped(box(site.PORCH_X, (-0.3, y), site.PORCH_Z, WHITEWASH, bevel=0), palette.PAVING)
    model.solid += placed(grand_stairs((-3.3, 3.3), 10, y / 10, 0.34), (0, 0, front), yaw=180)
    for side in ((west, west + PARAPET_WIDTH), (east - PARAPET_WIDTH, east)):
        model.solid += parapet(side, y, (front + 0.7, back - 0.5))
    openings = [arch(x, 2, (y, y + 2.9)) for x in (-2.6, 0, 2.6)]
    model.solid += wall(site.PORCH_X, (y, PERGOLA_LEVEL), (back - 0.5, back), openings, WHITEWASH)
    model.solid += box((west + 0.3, east - 0.3), (y, y + 0.7), (back - 0.4, back - 0.1), palette.COBALT)
    for x in (west + 0.35, east - 0.35):
        model.solid += box(
            (x - 0.3, x + 0.3), (y, PERGOLA_LEVEL), (front + 0.1, front + 0.7), WHITEWASH, 0, corner=0.06
        )
        model.solid += box(
            (x - 0.1, x + 0.1), (PERGOLA_LEVEL, PERGOLA_LEVEL + 0.24), (front - 1.4, back), palette.TIMBER, 0
        )
    for z in np.linspace(front + 0.4, back - 0.7, 8):
        rafter = (PERGOLA_LEVEL + 0.24, PERGOLA_LEVEL + 0.4)
        model.trim += box((west - 0.3, east + 0.3), rafter, (z - 0.07, z + 0.07), palette.TIMBER, bevel=0)
    model.parts.append(Part("spawn", None, (0, y, front + 2.4)))


def _terrace(model: Model) -> None:
    (west, east), (back, front), y = site.TERRACE_X, site.TERRACE_Z, site.TERRACE_LEVEL
    for x, way in (site.TERRACE_X, (-1, 0, -1)), ((west, site.UNDERCROFT_X[0]), (0, 0, 1)):  # the rest is that room's
        model.solid += [each for each in box(x, (-0.3, y), site.TERRACE_Z, WHITEWASH, 0) if each.normal @ way > 0.9]
    edge = BAND / 2
    model.solid += paving((west + edge, -3, 3, east - edge), (back + edge, front - edge), y)
    model.solid += placed(grand_stairs(site.STAIRS_X, 18, y / 18, 0.32), (0, 0, front))
    for run in ((west, site.RAMPS_X[0]), (3.9, site.COURSE_X[0]), (site.COURSE_X[1], east)):
        model.solid += parapet(run, y, (front - PARAPET_WIDTH, front))
    for side in ((west, west + PARAPET_WIDTH), (east - PARAPET_WIDTH, east)):
        model.solid += parapet(side, y, (back + PARAPET_WIDTH, front - PARAPET_WIDTH))
    model.solid += parapet(site.TERRACE_X, y, (back, back + PARAPET_WIDTH))

    niche = panel(1.4, (-0.1, 2.3), palette.PEACH)
    for x in (-16.6, 5.2, 16.2):
        model.trim += placed(niche, (x, 0, front))
    for z in (-19.5, -24, -28.5):
        model.trim += placed(niche, (west, 0, z), yaw=-90)
    _gate(model)


def _gate(model: Model) -> None:
    """Three arches under a bell gable, which frame the sea at the end of the main axis."""
    openings = [arch(-3.1, 1.8, (0, 3)), arch(0, 3, (0, 4.2), steps=12), arch(3.1, 1.8, (0, 3))]
    gate = wall((-4.8, 4.8), (0, 5.3), (-0.4, 0.4), openings, WHITEWASH)
    gate += box((-4.95, 4.95), (5.3, 5.5), (-0.52, 0.52), palette.COBALT)
    gate += wall((-1.2, 1.2), (5.5, 7.6), (-0.3, 0.3), [arch(0, 1.2, (5.5, 7.2))], WHITEWASH)
    gate += box((-1.35, 1.35), (7.6, 7.78), (-0.42, 0.42), palette.COBALT)
    bell = rod([(0, y, 0) for y in (6.25, 6.4, 6.8, 6.92, 7.25)], (0.36, 0.25, 0.18, 0.04, 0.04), palette.SAFFRON, 12)
    at, scale = (0, site.TERRACE_LEVEL, -28), 1.15
    model.solid += placed(gate, at, scale=scale)
    model.trim += placed(bell + placed(sign("fpsgl", 0.74), (0, 4.76, 0.4)), at, scale=scale)


def _bunting(start: Array, end: Array) -> Shape:
    flags = round(float(np.linalg.norm(end - start)) / 0.6)
    t = np.linspace(0, 1, flags + 1)[:, None]
    line = start + (end - start) * t - 4 * t * (1 - t) * (0, 0.9, 0)
    shape = rod([*line[:-1:3], end], 0.012, palette.IVORY, sides=3)
    colors = (palette.CORAL, palette.IVORY, palette.SAFFRON, palette.NAVY, palette.AQUA)
    for i, (a, b) in enumerate(pairwise(line)):
        corners = [a + (b - a) * 0.15, a + (b - a) * 0.85, (a + b) / 2 - (0, 0.45, 0)]
        shape += sheet(corners, colors[i % len(colors)])
    return shape

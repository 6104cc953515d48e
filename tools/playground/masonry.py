"""Building elements. Each is made facing +Z, to be placed."""

from collections.abc import Sequence

import numpy as np

from tools.playground import palette
from tools.playground.palette import WHITEWASH, Finish
from tools.playground.shapes import BEVEL, Shape, Span, arch, box, dome, extrude, face, lathe, painted, placed, topped

PARAPET_HEIGHT, PARAPET_WIDTH = 0.8, 0.36
NOSING = 0.05


def section(profile: Sequence[Span], x: Span, finish: Finish, bevel: float = 0.0) -> Shape:
    """An anticlockwise (metres along -Z, y) profile, given width."""
    return placed(extrude(profile, x, finish, bevel), yaw=90)


def stairs(x: Span, steps: int, rise: float, going: float, risers: Finish = palette.SKY) -> Shape:
    """A flight whose top edge is over the origin. It comes down towards +Z. Pale nosings mark each step from afar."""
    edges = [(-going * (i + 1), rise * (steps - i) - drop) for i in range(steps) for drop in (0, NOSING, rise)]
    shape = topped(section([(0, 0), (0, rise * steps), *edges], x, WHITEWASH), palette.TREAD)
    return [
        painted(each, risers) if each.normal[2] > 0.9 and np.ptp(each.points[:, 1]) > 1.5 * NOSING else each
        for each in shape
    ]


def grand_stairs(x: Span, steps: int, rise: float, going: float) -> Shape:
    """A flight between sloping walls that end in posts."""
    shape = stairs(x, steps, rise, going)
    run, top = steps * going, steps * rise + 0.45
    for middle in (x[0] - 0.2, x[1] + 0.2):
        cheek = [(-run, -0.1), (0.02, -0.1), (0.02, top), (-going, top), (-run, 0.6)]
        shape += section(cheek, (middle - 0.2, middle + 0.2), WHITEWASH, BEVEL)
        shape += placed(post(0.9), (middle, 0, run + 0.15))
    return shape


def post(height: float) -> Shape:
    cap = box((-0.34, 0.34), (height - 0.12, height), (-0.34, 0.34), palette.COBALT)
    return box((-0.28, 0.28), (-0.1, height - 0.12), (-0.28, 0.28), WHITEWASH, bevel=0) + cap


def parapet(x: Span, y: float, z: Span) -> Shape:
    return box(x, (y, y + PARAPET_HEIGHT), z, WHITEWASH, bevel=0.08)


def panel(width: float, y: Span, finish: Finish, frame: Finish = WHITEWASH) -> Shape:
    """A round-headed door, window or niche in a raised frame, to set against a wall at z = 0."""
    inner, outer = arch(0, width, y, steps=8), arch(0, width + 0.3, (y[0], y[1] + 0.15), steps=8)
    surround = [each for each in extrude(inner + outer[::-1], (0, 0.1), frame) if each.normal[2] > -0.5]
    return [face(np.insert(inner[::-1], 2, 0.03, axis=1), finish), *surround]


def window(y: float) -> Shape:
    """Shutters either side of a dark pane, over a sill."""
    shape = box((-0.3, 0.3), (y, y + 1), (-0.02, 0.03), palette.NIGHT, bevel=0)
    shape += box((-0.72, 0.72), (y - 0.1, y), (-0.04, 0.14), WHITEWASH, bevel=0)
    for x in ((-0.66, -0.3), (0.3, 0.66)):
        shape += box(x, (y, y + 1), (-0.03, 0.07), palette.SHUTTER, bevel=0)
    return shape


def cupola(radius: float, finish: Finish = palette.COBALT) -> Shape:
    """A dome on a drum, with a finial."""
    drum = radius * 0.45
    rim = [(radius, 0), (radius, drum - 0.14), (radius + 0.1, drum - 0.14), (radius + 0.1, drum), (radius - 0.05, drum)]
    finial = lathe([(0.12, -0.05), (0.05, 0.2), (0.16, 0.36), (0, 0.75)], palette.SAFFRON, sides=6)
    shell = lathe(dome(radius - 0.05), finish, sides=16) + placed(finial, (0, radius - 0.05, 0))
    return lathe(rim, WHITEWASH, sides=16) + placed(shell, (0, drum, 0))

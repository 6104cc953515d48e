"""What there is to try on foot: ramps, steps, gaps and the crouch tunnel. Each sign states the true measure."""

from itertools import pairwise

import numpy as np

from tools.playground import palette, site
from tools.playground.masonry import section, stairs
from tools.playground.model import Model
from tools.playground.palette import WHITEWASH
from tools.playground.shapes import arch, box, extrude, painted, placed, topped, wall
from tools.playground.signs import sign

RAMPS = {20: palette.TEAL, 30: palette.SAGE, 44: palette.OCHRE, 46: palette.APRICOT, 60: palette.TERRACOTTA}
RISERS = {15: palette.TEAL, 24: palette.OCHRE, 40: palette.TERRACOTTA}  # centimetres
GAPS = {"1.5 m": (7.0, 5.5), "2.5 m": (3.0, 0.5), "4 m RUN": (-2.5, -6.5)}  # from z to z
PIER_LEVEL = 1.2
PIERS_Z = (9.5, -13.0)
TUNNEL_Z = (-12.0, -9.6)
TUNNEL_WIDTH = 2.2
TUNNEL_HEIGHT = 1.5  # between the tallest preset's crouch and the shortest one's stand


def build(model: Model) -> None:
    _ramps(model)
    _steps(model)
    _gaps(model)
    _tunnel(model)


def _ramps(model: Model) -> None:
    height, top = site.TERRACE_LEVEL, site.TERRACE_Z[1]
    lanes = pairwise(np.linspace(*site.RAMPS_X, len(RAMPS) + 1))
    for (angle, finish), x in zip(RAMPS.items(), lanes, strict=True):
        run = height / np.tan(np.radians(angle))
        wedge = section([(-run, 0), (0, 0), (0, height)], x, WHITEWASH)
        model.solid += placed([painted(each, finish) if each.normal[1] > 0.1 else each for each in wedge], (0, 0, top))
        model.trim += placed(sign(f"{angle}°", 1.15), (np.mean(x), height * 0.55, top + run * 0.45), tilt=angle - 90)


def _steps(model: Model) -> None:
    lanes = pairwise(np.linspace(*site.COURSE_X, len(RISERS) + 1))
    for (riser, finish), x in zip(RISERS.items(), lanes, strict=True):
        steps, run = round(PIER_LEVEL * 100 / riser), 2.4
        model.solid += placed(stairs(x, steps, riser / 100, run / steps, finish), (0, 0, PIERS_Z[0]))
        model.trim += placed(sign(f"{riser} cm", 0.42), (np.mean(x), 0, PIERS_Z[0] + run + 0.45), tilt=-90)


def _gaps(model: Model) -> None:
    """Piers in a pool shallow enough to step out of anywhere."""
    west, east = site.COURSE_X
    edges = [PIERS_Z[0], *(z for gap in GAPS.values() for z in gap), PIERS_Z[1]]
    for south, north in zip(edges[::2], edges[1::2], strict=True):
        model.solid += box((west + 0.1, east - 0.1), (0, PIER_LEVEL - 0.2), (north + 0.1, south - 0.1), WHITEWASH, 0)
        deck = box(site.COURSE_X, (PIER_LEVEL - 0.2, PIER_LEVEL), (north, south), palette.COBALT, bevel=0)
        model.solid += topped(deck, palette.PAVING)
    for label, (_, landing) in GAPS.items():
        model.trim += placed(sign(label, 0.62), ((west + east) / 2, 0.6, landing - 0.1))
    x, z, kerb = (west - 1.5, east + 1.5), (-8.0, 8.2), 0.36
    model.solid += box(x, (-0.1, 0.1), z, palette.POOL, bevel=0)[-1:]
    for side_x in ((x[0] - kerb, x[0]), (x[1], x[1] + kerb)):
        model.solid += box(side_x, (0, 0.2), (z[0] - kerb, z[1] + kerb), WHITEWASH)
    for end_z in ((z[0] - kerb, z[0]), (z[1], z[1] + kerb)):
        model.solid += box(x, (0, 0.2), end_z, WHITEWASH)


def _tunnel(model: Model) -> None:
    (west, east), (north, south) = site.COURSE_X, TUNNEL_Z
    middle, roof = (west + east) / 2, PIER_LEVEL + 2.4
    bore = arch(middle, TUNNEL_WIDTH, (PIER_LEVEL, PIER_LEVEL + TUNNEL_HEIGHT), rise=0.7, steps=12)
    for each in wall((west + 0.1, east - 0.1), (PIER_LEVEL, roof), TUNNEL_Z, [bore], palette.PEACH):
        in_bore = abs(each.points[:, 0] - middle).max() < TUNNEL_WIDTH / 2 + 0.01
        model.solid.append(painted(each, WHITEWASH) if in_bore else each)
    tiles = [
        (west - 0.1, roof),
        (east + 0.1, roof),
        (east + 0.1, roof + 0.12),
        (middle, roof + 0.7),
        (west - 0.1, roof + 0.12),
    ]
    model.solid += extrude(tiles, (north - 0.15, south + 0.15), palette.TERRACOTTA)
    model.solid += placed(stairs(site.COURSE_X, 10, 0.18, 0.3), (0, PIER_LEVEL, site.TERRACE_Z[1]))
    model.solid += box((west + 0.1, east - 0.1), (0, PIER_LEVEL), (site.TERRACE_Z[1], PIERS_Z[1] + 0.1), WHITEWASH, 0)[
        1:-1
    ]
    for z, yaw in ((south, 0), (north, 180)):
        model.trim += placed(sign("CROUCH", 0.56), (middle, roof - 0.44, z), yaw)

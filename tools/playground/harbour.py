"""The jetty, and at its end a diving tower with two ways up: a ladder, and ledges to mantle."""

from itertools import product

import numpy as np

from tools.playground import palette, site
from tools.playground.model import Model, Part
from tools.playground.palette import WHITEWASH
from tools.playground.shapes import Shape, box, placed, rod, topped
from tools.playground.signs import sign

DECK = -1.6
JETTY_X, JETTY_Z = (29.5, 42), (-4, -2.2)
STAGE_X, STAGE_Z = (42, 45), (-5.8, -0.4)
TOWER_X, DIVIDE = (45, 48), -3.1  # the tower is north of this z, and the ledge south
LEDGE = 2.0  # metres: above any preset's jump but classic's
TOP = DECK + 2 * LEDGE
LADDER_Z = (STAGE_Z[0] + DIVIDE) / 2
SEA_LADDER_X = 43.5
RUNG_SPACING, LADDER_WIDTH = 0.3, 0.6


def build(model: Model) -> None:
    for x, z in (JETTY_X, JETTY_Z), (STAGE_X, STAGE_Z):
        model.solid += box(x, (DECK - 0.15, DECK), z, palette.PINE_BOARD, bevel=0)
    for x, z in (*product((34, 37.8), (-4.1, -2.1)), (41.9, -5.7), (41.9, -0.5)):
        model.solid += rod([(x, site.SEABED, z), (x, DECK + 0.45, z)], 0.12, palette.TIMBER, sides=6)

    for z, top, finish in ((STAGE_Z[0], DIVIDE), TOP, WHITEWASH), ((DIVIDE, STAGE_Z[1]), DECK + LEDGE, palette.PEACH):
        model.solid += box(TOWER_X, (site.SEABED, site.SEA_LEVEL + 0.35), z, palette.WET_CLIFF, bevel=0)[1:-1]
        model.solid += box(TOWER_X, (site.SEA_LEVEL + 0.35, top - 0.25), z, finish, bevel=0)[1:-1]
        model.solid += topped(box(TOWER_X, (top - 0.25, top), z, palette.COBALT, bevel=0)[1:], palette.PAVING)
    board = (TOWER_X[1], TOWER_X[1] + 1.8), (TOP - 0.08, TOP), (LADDER_Z - 0.4, LADDER_Z + 0.4)
    model.solid += box(*board, palette.SAFFRON, bevel=0)
    model.trim += placed(sign("MANTLE", 0.5), (TOWER_X[0], DECK + 1.2, (DIVIDE + STAGE_Z[1]) / 2), yaw=-90)

    model.parts.append(Part("Tower-ladder", _ladder(TOP - DECK), (TOWER_X[0], DECK, LADDER_Z), yaw=-90))
    model.parts.append(Part("Stage-ladder", _ladder(2.7), (SEA_LADDER_X, DECK - 2.7, STAGE_Z[1])))


def _ladder(height: float) -> Shape:
    """Against a wall at z = 0."""
    half, out = LADDER_WIDTH / 2, 0.09
    shape = [each for x in (-half, half) for each in rod([(x, 0, out), (x, height, out)], 0.035, palette.CORAL, 6)]
    for y in np.arange(height - 0.05, 0.1, -RUNG_SPACING):
        shape += rod([(-half, y, out), (half, y, out)], 0.022, palette.SAFFRON, sides=4)
    return shape

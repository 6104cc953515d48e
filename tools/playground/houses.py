"""The domed pavilion with the sliding door, and the village and windmill on the terrace."""

from itertools import pairwise

import numpy as np

from tools.playground import palette, site
from tools.playground.masonry import cupola, panel, window
from tools.playground.model import Model, Motion, Part
from tools.playground.palette import WHITEWASH, Finish
from tools.playground.shapes import (
    Shape,
    arch,
    box,
    dome,
    lathe,
    placed,
    polar,
    rod,
    sheet,
    topped,
    wall,
)
from tools.playground.signs import sign

PAVILION = np.array([-14.0, 0, 1.5])
WINDMILL = np.array([-15.0, site.TERRACE_LEVEL, -29.0])
HALF, HEIGHT, THICKNESS = 3.2, 4.0, 0.5
DOOR_WIDTH, DOOR_HEIGHT, DOOR_SECONDS = 2.2, 2.9, 0.45


def build(model: Model) -> None:
    _pavilion(model)
    _door(model)
    y = site.TERRACE_LEVEL
    model.solid += placed(_house(2.5, 2.3, 3.4, palette.PEACH), (-15.1, y, -22.6))
    _windmill(model)
    model.solid += placed(_house(2.3, 2.6, 5.2, WHITEWASH) + placed(cupola(1.7), (0, 5.2, 0)), (-9.6, y, -29))


def _house(half_width: float, half_depth: float, height: float, finish: Finish) -> Shape:
    x, z = (-half_width, half_width), (-half_depth, half_depth)
    shape = box(x, (0, height - 0.25), z, finish, bevel=0, corner=0.12)
    shape += box((x[0] - 0.1, x[1] + 0.1), (height - 0.25, height), (z[0] - 0.1, z[1] + 0.1), WHITEWASH, 0.08, 0.16)
    shape += placed(panel(1.1, (0, 2.2), palette.SHUTTER), (-half_width * 0.45, 0, half_depth))
    for y in np.arange(1.1, height - 1.5, 2.2):
        shape += placed(window(y), (half_width * 0.45, 0, half_depth)) + placed(window(y), (half_width, 0, 0), yaw=90)
    return shape


def _windmill(model: Model) -> None:
    shape = lathe([(2.6, 0), (2.2, 9)], WHITEWASH, sides=16) + lathe([(0, 9), (2.55, 9), (0, 11.4)], palette.THATCH, 16)
    shape += placed(panel(0.5, (4.6, 5.7), palette.NIGHT), polar(2.36, 34), yaw=34)
    model.solid += placed(shape, WINDMILL)
    sails = rod([(0, 0, -1.2), (0, 0, 0.5)], 0.16, palette.TIMBER, sides=6)
    tips = [4.2 * np.array([np.cos(angle), np.sin(angle), 0]) for angle in np.linspace(0, 2 * np.pi, 11)]
    for i, (tip, next_tip) in enumerate(pairwise(tips)):
        cloth = [tip * 0.25, tip * 0.97, (tip * 0.3 + next_tip * 0.7) * 0.9 - (0, 0, 0.25)]
        sails += rod([(0, 0, 0), tip], 0.05, palette.TIMBER, sides=3)
        sails += sheet(cloth, palette.SAFFRON if i % 2 else palette.IVORY)
    angles = np.linspace(0, np.pi, 5)
    motion = Motion("Windmill", "rotation", angles / np.pi * 14, [(0, 0, np.sin(a), np.cos(a)) for a in angles])
    model.parts.append(Part("Sails-nocol", sails, WINDMILL + np.array([0, 8.6, 3.1]), motion=motion))


def _pavilion(model: Model) -> None:
    """Its door faces the square, and open arches face the sea."""
    x, y, z = (-HALF, HALF), (0, HEIGHT), (HALF - THICKNESS, HALF)
    inner = (-HALF + THICKNESS, HALF - THICKNESS)
    doorway = [arch(0, DOOR_WIDTH, (0, DOOR_HEIGHT), steps=12)]
    shape = placed(wall(x, y, z, doorway, WHITEWASH), yaw=90)
    shape += placed(wall(x, y, z, [arch(side * 1.3, 1.9, (0, 3)) for side in (-1, 1)], WHITEWASH), yaw=-90)
    for yaw in (0, 180):
        side = box(inner, y, (z[0], z[1] - 0.06), WHITEWASH, bevel=0)
        side += box((-2.2, 2.2), (0, 0.5), (z[0] - 0.5, z[0]), palette.COBALT)
        side += placed(panel(2, (0.9, 3), palette.SKY), (0, 0, z[0]), yaw=180)
        for along in (-1.35, 1.35):
            side += placed(window(1.4), (along, 0, HALF - 0.06))
        shape += placed(side, yaw=yaw)
    eaves = (-HALF - 0.15, HALF + 0.15)
    shape += topped(box(eaves, (HEIGHT, HEIGHT + 0.3), eaves, WHITEWASH, bevel=0.08), palette.TREAD)
    shape += box(inner, (0, 0.05), inner, palette.PINE_BOARD, bevel=0)
    shape += placed(cupola(2.3), (0, HEIGHT + 0.3, 0))
    model.solid += placed(shape, PAVILION)
    lamp = placed(lathe(dome(0.28, 6, start=-90), palette.LAMP), (0, 3.1, 0))
    lamp += rod([(0, 3.3, 0), (0, HEIGHT, 0)], 0.02, palette.NAVY, sides=4)
    model.trim += placed(lamp + placed(sign("DOOR", 0.56), (HALF, 3.42, 0), yaw=90), PAVILION)


def _door(model: Model) -> None:
    """Two leaves that part into the wall while anyone is near."""
    centre, width = PAVILION + np.array([HALF - THICKNESS / 2, 0, 0]), DOOR_WIDTH / 2
    leaf = box((0.005, width + 0.05), (0.02, DOOR_HEIGHT + 0.05), (-0.06, 0.06), palette.SAFFRON, bevel=0)
    leaf += box((0.12, 0.2), (0.8, 1.7), (-0.1, 0.1), palette.NAVY, bevel=0)
    leaf += box((0.03, width), (0.05, 0.4), (-0.08, 0.08), palette.NAVY, bevel=0)
    t = np.linspace(0, 1, 7)
    for name, side in (("Door north", -1), ("Door south", 1)):
        slide = centre + np.outer(t**2 * (3 - 2 * t), (0, 0, side * (width - 0.06)))
        motion = Motion("DoorOpen", "translation", t * DOOR_SECONDS, slide)
        model.parts.append(Part(name, leaf, centre, yaw=-90 * side, motion=motion))
    above = centre + np.array([0, 1.2, 0])
    model.parts.append(Part("Doorstep-trigger", None, above, scale=(2.6, 1.2, 2), extras={"plays": "DoorOpen"}))

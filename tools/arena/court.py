"""The level: a square court with a gate in each wall. One quarter is modelled, and turned four times."""

from dataclasses import replace

import numpy as np

from tools.arena import export as paint
from tools.playground.model import turn
from tools.playground.palette import CYPRESS, Finish
from tools.playground.shapes import Shape, arch, box, extrude, lathe, lump, placed, polar, rod, sheet, topped, wall

HALF, HEIGHT, GATE = 17.0, 5.2, 4.0
QUARTERS = 0, 90, 180, 270
# Places in the southern quarter, which become empty nodes for the game to find.
MARKERS = {"Gate": (0, 0, HALF + 1.4), "Fire": (3.9, 1.75, 3.9), "Barrel": (6.4, 0, 13.2)}
HILLS = Finish("cloth", "#6c5f86"), Finish("cloth", "#b98f96")


def rampart() -> Shape:
    shape = wall((-HALF, HALF), (0, HEIGHT), (HALF, HALF + 1), [arch(0, GATE, (0, 4.2))], paint.ASHLAR, 0)
    shape += wall((-3.3, 3.3), (0, 6.8), (HALF - 0.6, HALF + 1.1), [arch(0, GATE - 0.1, (0, 4.15))], paint.DARK_ASHLAR)
    shape += box((-3.6, 3.6), (6.8, 7.2), (HALF - 0.9, HALF + 1.4), paint.COPING)
    shape += box((-3, 3), (0, 5), (HALF + 2.8, HALF + 3.2), paint.SLATE)
    shape += box((-3, 3), (4.3, 5), (HALF + 1, HALF + 3), paint.SLATE)
    for side in -1, 1:
        shape += box((side * 2.4 - 0.4, side * 2.4 + 0.4), (0, 5), (HALF + 1, HALF + 3), paint.SLATE)
        span = (3.3, HALF) if side > 0 else (-HALF, -3.3)
        shape += box(span, (0, 0.9), (HALF - 0.2, HALF), paint.DARK_ASHLAR, 0.08)
        shape += box(span, (HEIGHT, HEIGHT + 0.3), (HALF - 0.3, HALF + 1.2), paint.COPING)
        for x in side * 7.4, side * 11.6:
            shape += box((x - 0.45, x + 0.45), (0, HEIGHT), (HALF - 0.5, HALF), paint.DARK_ASHLAR, 0.1)
    tower = lathe([(3.1, 0), (3.1, 1), (2.8, 1.3), (2.7, 8)], paint.ASHLAR, 8)
    tower += lathe([(2.7, 8), (3.2, 8.5), (3.2, 9), (0, 9)], paint.COPING, 8)
    tower += lathe([(0, 9), (3.5, 9), (1.5, 10.8), (0, 13.2)], paint.ROOF, 8)
    return shape + placed(tower, (HALF, 0, HALF), 22.5)


def rampart_trim() -> Shape:
    shape: Shape = []
    for side in -1, 1:
        span = (3.3, HALF) if side > 0 else (-HALF, -3.3)
        shape += box(span, (4.45, 4.8), (HALF - 0.05, HALF), paint.TILE, 0)
        for x in side * np.arange(4.5, 14, 1.5):
            shape += box((x - 0.42, x + 0.42), (HEIGHT + 0.3, HEIGHT + 1.05), (HALF - 0.2, HALF + 0.4), paint.ASHLAR)
        for x in side * 5.3, side * 9.5:
            cloth = [(-0.65, 4.3), (-0.65, 1.9), (0, 1.4), (0.65, 1.9), (0.65, 4.3)]
            shape += sheet([(x + across, y, HALF - 0.12) for across, y in cloth], paint.CRIMSON)
            emblem = [(0, 3.6), (-0.36, 3), (0, 2.4), (0.36, 3)]
            shape += sheet([(x + across, y, HALF - 0.135) for across, y in emblem], paint.SAFFRON)
            shape += rod([(x - 0.85, 4.3, HALF - 0.12), (x + 0.85, 4.3, HALF - 0.12)], 0.05, paint.BRASS)
    outer, inner = arch(0, GATE - 0.12, (0, 4.14)), arch(0, GATE - 0.36, (0, 4.02))
    shape += extrude([*outer[::-1], *inner], (HALF - 0.3, HALF - 0.1), paint.AMBER_LIGHT)
    return shape + extrude([(0, 6.3), (-0.5, 5.5), (0, 4.7), (0.5, 5.5)], (HALF - 0.75, HALF - 0.5), paint.BRASS, 0.1)


def cover() -> Shape:
    """A screen with an arch, a low wall, and a brazier."""
    screen = wall((-3, 3), (0, 3.2), (-0.4, 0.4), [arch(0, 1.9, (0, 2.6))], paint.ASHLAR)
    screen += box((-3.2, 3.2), (3.2, 3.5), (-0.55, 0.55), paint.COPING)
    for x in -2.9, 2.9:
        screen += box((x - 0.45, x + 0.45), (0, 3.2), (-0.5, 0.5), paint.DARK_ASHLAR)
        screen += placed(lathe([(0.2, 3.5), (0.34, 3.8), (0.2, 4.05), (0, 4.35)], paint.TILE, 8), (x, 0, 0))
    low = box((-4.6, -1.8), (0, 0.95), (9.6, 10.3), paint.DARK_ASHLAR)
    low += box((-4.7, -1.7), (0.95, 1.15), (9.5, 10.4), paint.COPING)
    brazier = lathe([(0.5, 0), (0.5, 0.25), (0.3, 0.4), (0.24, 1.2)], paint.COPING, 8)
    brazier += lathe([(0.24, 1.2), (0.52, 1.4), (0.62, 1.68), (0.54, 1.68), (0.5, 1.58)], paint.BRASS, 12)
    brazier += lathe([(0.5, 1.58), (0, 1.7)], paint.EMBERS, 12)
    x, _, z = MARKERS["Fire"]
    return placed(screen, (9.6, 0, 9.6), 45) + low + placed(brazier, (x, 0, z))


def dais() -> Shape:
    steps = [(3.9, 0), (3.9, 0.2), (3.3, 0.2), (3.3, 0.4), (0, 0.4)]
    shape = topped(lathe(steps, paint.TILE, 8), paint.PALE_PAVING)
    shape += lathe([(1.25, 0.4), (1.25, 0.8), (0.9, 1), (0.75, 2.5)], paint.DARK_ASHLAR, 8)
    shape += lathe([(0.75, 2.5), (1.1, 2.8), (1.1, 2.95), (0, 2.95)], paint.BRASS, 8)
    return placed(shape, yaw=22.5)


def inlay() -> Shape:
    """Rings and paths, each a little above the last."""
    shape = lathe([(7.6, 0.012), (6.9, 0.012)], paint.TILE, 32) + lathe(
        [(6.9, 0.012), (0, 0.012)], paint.PALE_PAVING, 32
    )
    path = box((-1.5, 1.5), (-0.1, 0.005), (7, HALF), paint.PALE_PAVING, 0)
    for x in -1.62, 1.62:
        path += box((x - 0.12, x + 0.12), (-0.1, 0.005), (7, HALF), paint.ROOF, 0)
    return shape + [face for yaw in QUARTERS for face in placed(path, yaw=yaw)]


def surroundings() -> Shape:
    random, shape = np.random.default_rng(3), []
    for bearing in np.arange(0, 360, 13) + random.uniform(-4, 4, 28):
        tree = lump([(0.9, 3), (1.35, 6), (1.1, 9), (0.6, 11.5), (0, 13.5)], CYPRESS, random, 6)
        tree = [replace(face, material="cloth") for face in tree]
        shape += placed(tree, polar(random.uniform(28, 34), bearing), scale=random.uniform(0.85, 1.25))
    for bearing in range(0, 360, 30):
        hill = lump([(60, -5), (42, 22), (22, 42), (9, 56), (0, 62)], HILLS, random, 7)
        shape += placed(hill, polar(170, bearing), bearing, scale=(1.2, random.uniform(0.6, 1.1), 1.2))
    return shape


def build() -> bytes:
    def all_round(quarter: Shape) -> Shape:
        return [face for yaw in QUARTERS for face in placed(quarter, yaw=yaw)]

    glb, edge = paint.Writer(), (-HALF - 3.2, HALF + 3.2)
    glb.shape("Court", box(edge, (-1, 0), edge, paint.PAVING, 0) + dais() + all_round(rampart() + cover()))
    glb.shape("Trim-nocol", inlay() + all_round(rampart_trim()))
    glb.shape("Surroundings-nocol", surroundings())
    crystal = lathe([(0, -0.9), (0.48, -0.2), (0.4, 0.7), (0, 1.3)], paint.CRYSTAL, 5)
    glb.shape("Crystal-nocol", crystal, translation=(0, 4.2, 0))
    for name, (x, y, z) in MARKERS.items():
        for number, yaw in enumerate(QUARTERS):
            glb.node(f"{name}.{number}", translation=polar(z, yaw, y) + polar(x, yaw + 90))
    glb.node("spawn", translation=(1.2, 0, 12.5), rotation=turn(12))
    return glb.to_bytes()

"""What stands on the islands, and what the player takes, holds and hits. Each faces +Z."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from tools.kit import palette
from tools.kit.land import ball
from tools.kit.piece import Loop, Part, spin
from tools.playground.shapes import Shape, box, dome, extrude, lathe, placed, rod, sheet, tube

TOWER_HEIGHT, TOWER_HALF = 6, 2
CYCLE = np.linspace(0, 2 * np.pi, 17)


def star(radius: float) -> ArrayLike:
    angles = np.pi / 2 + np.arange(10) * np.pi / 5
    return np.column_stack([np.cos(angles), np.sin(angles)]) * np.tile([radius, radius * 0.48], 5)[:, None]


def coin() -> list[Part]:
    half = [(0.33, 0.03), (0.3, 0.055), (0.26, 0.055), (0.24, 0.025), (0, 0.025)]
    disc = lathe([(radius, -y) for radius, y in half[::-1]] + half, palette.GOLD, 16)
    shape = placed(disc, tilt=90) + extrude(star(0.19), (-0.05, 0.05), palette.PALE_GOLD)
    return [Part("Coin", shape, loops=(spin((0, 1, 0), 2),))]


def sword() -> list[Part]:
    """Held at its origin, with the blade along +Y, as the hiker's grip has it."""
    diamond = np.array([(1, 0, 0), (0, 0, -0.3), (-1, 0, 0), (0, 0, 0.3)])
    blade = tube([diamond * r + (0, y, 0) for r, y in ((0.045, 0.1), (0.06, 0.68), (0.002, 0.84))], palette.STEEL)
    guard = box((-0.14, 0.14), (0.08, 0.125), (-0.03, 0.03), palette.GOLD, 0.012, 0.015)
    grip = rod([(0, -0.1, 0), (0, 0.08, 0)], 0.022, palette.RED, 6) + placed(ball(0.04, palette.GOLD, 6), (0, -0.12, 0))
    return [Part("Sword", placed(blade + guard + grip, yaw=90))]


def slime() -> list[Part]:
    profile = [(0, 0), (0.42, 0), (0.54, 0.06), *((r, 0.26 + y) for r, y in dome(0.6, 6))]
    shape = lathe(profile, palette.JELLY, 16)
    for side in (-1, 1):
        shape += placed(ball(0.14, palette.EYE, 8), (0.2 * side, 0.48, 0.45))
        shape += placed(ball(0.07, palette.PUPIL, 8), (0.19 * side, 0.47, 0.55))
        shape += rod([(0.07 * side, 0.56, 0.54), (0.3 * side, 0.65, 0.42)], 0.03, palette.PUPIL)
        shape += rod([(0.28 * side, 0.72, 0), (0.42 * side, 1.02, 0)], (0.11, 0.005), palette.CREAM, 6)
    stretch = -0.16 * np.cos(CYCLE)
    hop = Loop("translation", 0.7, np.outer(np.maximum(-np.cos(CYCLE) + 0.4, 0), (0, 0.2, 0)))
    return [Part("Slime", shape, loops=(hop, Loop("scale", 0.7, 1 + np.outer(stretch, (-0.6, 1, -0.6)))))]


def ladder() -> list[Part]:
    shape: Shape = []
    for x in (-0.4, 0.4):
        shape += box((x - 0.045, x + 0.045), (0, TOWER_HEIGHT), (-0.05, 0.05), palette.RED, 0.02)
    for y in np.arange(0.3, TOWER_HEIGHT, 0.3):
        shape += rod([(-0.4, y, 0), (0.4, y, 0)], 0.03, palette.PLANKS[1], 6)
    return [Part("Rungs-ladder", shape, (0, 0, TOWER_HALF + 0.1))]


def tower() -> list[Part]:
    """With a ladder up its front. Its blocks are only drawn, so that nothing catches on them."""
    random, half, course = np.random.default_rng(4), TOWER_HALF, 0.6
    blocks: Shape = []
    for side in range(4):
        for row in range(round(TOWER_HEIGHT / course)):
            joints = np.unique(np.clip(np.arange(-3, 4) + (row + side) % 2 / 2, -half + 0.02, half - 0.02))
            for left, right in pairwise(joints):
                tone = palette.MASONRY[int(np.clip(0.5 + 0.25 * row + random.normal(0, 0.8), 0, 3))]
                block = box((left, right), (-0.01, 0.04), (0, course), tone)[5:]  # its face and bevels
                blocks += placed(placed(block, (0, (row + 1) * course, half), tilt=90), yaw=90 * side)
    core = box((-half, half), (-0.2, TOWER_HEIGHT), (-half, half), palette.MASONRY[0], 0)
    for x in (-1.7, 1.7):
        for z in (-1.7, 1.7):
            core += placed(box((-0.4, 0.4), (-0.3, 0.6), (-0.4, 0.4), palette.MASONRY[3], 0.06), (x, TOWER_HEIGHT, z))
            roof = lathe([(0, 0), (0.68, 0), (0, 0.6)], palette.RED, 4)
            blocks += placed(roof, (x, TOWER_HEIGHT + 0.6, z), yaw=45)
    blocks += placed(deck(1.8), (0, TOWER_HEIGHT + 0.02, 0))
    return [Part("Tower", core), Part("Blocks-nocol", blocks), *ladder()]


def deck(half: float) -> Shape:
    edges = np.linspace(-half, half, 8)
    return [
        each
        for i in range(7)
        for each in box((-half, half), (-0.12, 0), (edges[i], edges[i + 1]), palette.PLANKS[i % 2], 0.02)
    ]


def lift() -> list[Part]:
    """A raft that hangs on a propeller."""
    frame = box((-1.6, 1.6), (-0.36, -0.03), (-1.6, 1.6), palette.RED, 0.05, 0.12) + deck(1.45)
    frame += lathe([(0, -1.25), (0.12, -1.15), (0.14, -0.8), (0.55, -0.55), (0.7, -0.36)], palette.GOLD)
    blade = placed(box((0.1, 1.5), (-0.02, 0.02), (-0.2, 0.2), palette.CREAM, 0, 0.12), tilt=20)
    blades = [each for i in range(3) for each in placed(blade, yaw=120 * i)]
    return [Part("Raft", frame), Part("Propeller-nocol", blades, (0, -1, 0), (spin((0, 1, 0), 0.6),))]


def windmill() -> list[Part]:
    shape = lathe([(1.65, -0.2), (1.6, 0.6), (1.45, 0.6)], palette.BOULDER[1], 10)
    shape += lathe([(1.5, 0.6), (1.05, 4.8)], palette.CREAM, 10)
    shape += lathe([(0, 4.7), (1.4, 4.7), (0.75, 5.9), (0, 6.6)], palette.RED, 10)
    shape += box((-0.4, 0.4), (0, 1.7), (1, 1.68), palette.BARK) + box(
        (-0.22, 0.22), (2.7, 3.3), (1, 1.3), palette.BARK
    )
    sails = rod([(0, 0, -0.8), (0, 0, 0.15)], 0.16, palette.BARK, 8)
    for angle in np.arange(4) * np.pi / 2:
        turn = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
        sails += extrude(np.array([(0, -0.05), (3, -0.05), (3, 0.05), (0, 0.05)]) @ turn, (-0.05, 0.05), palette.BARK)
        for i, x in enumerate((0.7, 1.45, 2.2)):
            cloth = np.array([(x, 0.05), (x + 0.75, 0.05), (x + 0.75, 0.8), (x, 0.8)]) @ turn
            sails += extrude(cloth, (-0.02, 0.02), palette.BANNER if i == 1 else palette.CREAM)
    return [Part("Mill", shape), Part("Sails-nocol", sails, (0, 5, 1.7), (spin((0, 0, 1), 9),))]


def flag() -> list[Part]:
    pole = lathe([(0.7, 0), (0.65, 0.15), (0, 0.15)], palette.MASONRY[3], 8)
    pole += rod([(0, 0, 0), (0, 4, 0)], 0.06, palette.CREAM, 8) + placed(ball(0.16, palette.GOLD), (0, 4.1, 0))
    xs = np.linspace(0, 1.9, 9)
    top, bottom = (np.column_stack([xs, sign * (0.6 - 0.28 * xs), 0.09 * xs * np.sin(4 * xs)]) for sign in (1, -1))
    cloth = [f for i in range(8) for f in sheet([bottom[i], bottom[i + 1], top[i + 1], top[i]], palette.BANNER)]
    cloth += placed(extrude(star(0.26), (-0.07, 0.07), palette.PALE_GOLD), (0.5, 0, 0))
    halves = 0.14 * np.sin(CYCLE)
    sway = Loop("rotation", 2.2, np.column_stack([0 * halves, np.sin(halves), 0 * halves, np.cos(halves)]))
    return [Part("Pole", pole), Part("Cloth-nocol", cloth, (0, 3.3, 0), (sway,))]


def pieces() -> dict[str, list[Part]]:
    return {make.__name__: make() for make in (coin, sword, slime, tower, lift, windmill, flag)}

"""Clips for a game to play over locomotion. All but the death also work on the spine and arms alone."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tools.character.actions import idle
from tools.character.cycles import spline, wave
from tools.character.keys import keyed
from tools.character.skeleton import SIDES, Arm, Leg, Pose, Reach, planted

REST = idle(0)


def _standing(hips: tuple[float, float], lean: float, twist: float, left: Arm, right: Arm, head: float = 0) -> Pose:
    return replace(
        REST, position=(0, *hips), pelvis=(lean / 4, twist / 4, 0), chest=(lean, twist, 0), head=(head, twist / 6, 0),
        arms=(left, right),
    )  # fmt: skip


# Over the right shoulder, and down across the body.
SWORD_SWING = {
    0: REST,
    0.26: _standing((0.945, -0.03), -8, -42, Arm(48, 50, 24), Arm(140, 78, 32, 0, 5)),
    0.43: _standing((0.9, 0.05), 14, 12, Arm(-8, 55, 24), Arm(98, 14, 8, 10, 55), 5),
    0.58: _standing((0.875, 0.07), 26, 42, Arm(-34, 45, 28), Arm(52, 12, -22, 35, 62), 10),
    0.76: _standing((0.9, 0.05), 17, 28, Arm(-20, 35, 20), Arm(34, 24, -6, 25, 40), 6),
    1: REST,
}
HIT = {
    0: REST,
    0.16: _standing((0.94, -0.06), -20, 10, Arm(28, 48, 30), Arm(36, 60, 24), -8),
    0.36: _standing((0.915, -0.08), -9, 7, Arm(20, 56, 24), Arm(24, 62, 20), -20),
    0.68: _standing((0.935, -0.03), 7, 0, Arm(4, 30, 14), Arm(6, 32, 13), 8),
    1: REST,
}


def _falling(y: float, z: float, pitch: float, head: tuple[float, float, float], arms: tuple[Arm, Arm]) -> Pose:
    """On its knees or its front, with its toes dug in."""
    back = -0.42 if pitch < 40 else -0.5
    legs = tuple(Leg((side * 0.15, 0.17, back + 0.03 * side), 105, 45, 0, 6) for side in SIDES.values())
    scarf = ((pitch - 40, -35, 0), (pitch - 85, -60, 0))
    return Pose((0, y, z), (pitch, 0, 0), (min(pitch + 14, 91), 0, 0), head, legs, arms, scarf=scarf)


# Thrown back, down on to the knees, and then flat on its front.
_SPRAWL = Arm(10, 70, 115, 80), Arm(2, 25, 28, 60)
DEATH = {
    0: REST,
    0.12: _standing((0.94, -0.06), -22, 8, Arm(30, 45, 38), Arm(38, 55, 32), -26),
    0.28: replace(
        _standing((0.76, -0.04), 8, 0, Arm(10, 30, 20), Arm(12, 35, 18), 5),
        legs=tuple(planted(side, side * 0.13, -0.14, 40, 6, 8) for side in SIDES.values()),
    ),
    0.44: _falling(0.53, -0.04, 4, (32, 0, 0), (Arm(8, 16, 14), Arm(10, 20, 14))),
    0.6: _falling(0.44, 0.14, 42, (52, 10, 0), (Arm(50, 40, 40, 20), Arm(30, 30, 24, 20))),
    0.76: _falling(0.16, 0.3, 86, (70, 0, 0), _SPRAWL),
    0.86: _falling(0.175, 0.31, 84, (76, 0, 0), _SPRAWL),
    1: _falling(0.155, 0.31, 86, (72, 0, 0), _SPRAWL),
}


def aim(phase: float, recoil: float = 0) -> Pose:
    """A pistol in the right hand, which the left steadies."""
    y, z = 1.385 + 0.004 * wave(phase, 0.25) + 0.06 * recoil, 0.46 - 0.07 * recoil
    return replace(
        REST,
        position=(0, 0.95, 0.01),
        pelvis=(0, 0, 0),
        chest=(5 - 5 * recoil + 0.6 * wave(phase, 0.25), 10, 0),
        head=(5 - 3 * recoil, 0, 4),
        arms=(
            Reach((0, y - 0.04, z - 0.06), (-95 - 20 * recoil, -35, 0), (0.6, -1, 0)),
            Reach((-0.08, y, z), (-90 - 26 * recoil, 0, 0), (-0.5, -1, 0)),
        ),
    )


def shoot(share: float) -> Pose:
    return aim(0, float(spline(share, (0, 0.16, 0.5, 1), (0, 1, 0.4, 0))))


COMBAT: dict[str, tuple[float, Callable[[float], Pose]]] = {
    "Sword_Swing": (0.7, partial(keyed, SWORD_SWING)),
    "Hit": (0.45, partial(keyed, HIT)),
    "Death": (1.4, partial(keyed, DEATH)),
    "Aim": (3.0, aim),
    "Shoot": (0.3, shoot),
}

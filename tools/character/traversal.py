"""Climbing a ladder, swimming and mantling. The controller moves the body, so each is made in place."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from tools.character.actions import idle
from tools.character.cycles import spline, wave
from tools.character.keys import keyed
from tools.character.skeleton import BALL, SIDES, Leg, Pose, Reach, planted, turn

LADDER_Z, CLIMB_CYCLE = 0.3, 1.2  # four rungs to a cycle: each hand and foot takes every other one of its side's


def _on_rungs(phase: float, top: float, pull_back: float) -> tuple[float, float]:
    """The height and depth of a hand or foot, which holds a rung from phase 0 to 0.5."""
    phase %= 1
    if phase <= 0.5:
        return top - CLIMB_CYCLE * phase, LADDER_Z
    share = 2 * phase - 1
    return top - CLIMB_CYCLE * (phase - share * share * (3 - 2 * share)), LADDER_Z - pull_back * np.sin(np.pi * share)


def climb(phase: float) -> Pose:
    """The left foot and the right hand hold together, while the other two go up."""
    left_high = wave(phase, 0)
    legs, arms = [], []
    for side in SIDES.values():
        own = phase + (side < 0) / 2
        y, z = _on_rungs(own, 0.65, 0.15)
        pitch = 18 + 26 * wave(own, 0.58)
        ankle = np.array([side * 0.12, y, z]) - turn(pitch) @ BALL
        legs.append(Leg(ankle, pitch, max(pitch, 0) * 0.6, 6, 24 + 14 * wave(own, 0)))
        y, z = _on_rungs(own + 0.5, 1.75, 0.07)
        arms.append(Reach((side * 0.19, y - 0.02, z - 0.04), (-125, side * 10, 0), (side * 0.8, -1, -0.5)))
    return Pose(
        position=(0.025 * wave(phase, 0.3), 0.935 + 0.012 * wave(phase, 0, 2), -0.09),
        pelvis=(10, -5 * left_high, 6 * left_high),
        chest=(15, 6 * left_high, -6 * left_high),
        head=(-18, -5 * left_high, 0),
        legs=tuple(legs),
        arms=tuple(arms),
        pack=2 + 2 * wave(phase, 0.1, 2),
        scarf=((-14, -25, 0), (-55, -50 + 10 * wave(phase, 0.2), 0)),
    )


def tread(phase: float) -> Pose:
    """Upright, with the water at the chin. The hands scull, and the legs pedal in turn."""
    sweep, bob = wave(phase, 0, 2), wave(phase, 0.1, 2)
    legs = []
    for side in SIDES.values():
        up, ahead = side * wave(phase, 0), side * wave(phase, 0.25)
        legs.append(Leg((side * 0.2 + 0.04 * ahead, 0.36 + 0.12 * up, -0.1 + 0.15 * ahead), 42 - 16 * up, 0, 14, 20))
    return Pose(
        position=(0, 0.985 + 0.012 * bob, -0.09),
        pelvis=(10, 4 * wave(phase, 0.25), 2 * wave(phase, 0)),
        chest=(13, -2 * wave(phase, 0.25), 0),
        head=(-6 + bob, 7 * wave(phase, 0.25), 0),
        legs=tuple(legs),
        arms=tuple(
            Reach(
                (side * (0.36 + 0.15 * sweep), 1.2 + 0.03 * wave(phase, 0.125, 2), 0.28 - 0.11 * sweep),
                (-80, side * (12 + 38 * wave(phase, 0.06, 2)), -side * 70),
                (side, -0.5, -0.6),
            )
            for side in SIDES.values()
        ),
        scarf=((5, -25 + 8 * sweep, 0), (4 * bob, -35 + 16 * wave(phase, 0.2, 2), 0)),
    )


def swim(phase: float) -> Pose:
    """A breaststroke with the head up: glide, pull, tuck, and kick as the arms shoot forward."""
    # fmt: off
    x, y, z, hand_yaw, chest, rise = spline(phase, (0, 0.18, 0.38, 0.56, 0.74, 1), [
        (0.08, 1.34, 0.66, -8, 76, 0),
        (0.22, 1.34, 0.68, 22, 75, 0),
        (0.48, 1.28, 0.48, 35, 68, 0.015),
        (0.24, 1.17, 0.36, -45, 58, 0.035),
        (0.08, 1.28, 0.47, -20, 67, 0.02),
        (0.08, 1.34, 0.66, -8, 76, 0),
    ])
    across, up, back, pitch, turn_out, knee_out = spline(phase, (0, 0.3, 0.48, 0.66, 0.84, 1), [
        (0.1, 1.02, -0.99, 140, 0, 0),
        (0.08, 1.08, -1.0, 145, 0, 0),
        (0.11, 1.14, -0.84, 135, 0, -8),
        (0.2, 1.17, -0.52, 100, -25, -22),
        (0.38, 1.03, -0.84, 105, -30, -22),
        (0.1, 1.02, -0.99, 140, 0, 0),
    ])
    # fmt: on
    return Pose(
        position=(0, 1.23 + rise - 0.003 * (76 - chest), -0.16),
        pelvis=(chest + 2, 0, 0),
        chest=(chest - 4, 0, 0),
        head=(chest - 66, 0, 0),
        legs=tuple(Leg((side * across, up, back + 0.02), pitch, 0, turn_out, knee_out) for side in SIDES.values()),
        arms=tuple(
            Reach((side * x, y, z), (-85, side * hand_yaw, -side * 70), (side, -0.4, -0.3)) for side in SIDES.values()
        ),
        scarf=((22, -20, 0), (6 + 10 * wave(phase, 0.1, 2), -14 + 10 * wave(phase, 0.3), 0)),
    )


def _hauling(hips: tuple[float, float], lean: float, hands: tuple[float, float, float], *legs: Leg) -> Pose:
    y, z, pitch = hands
    arms = tuple(Reach((side * 0.26, y, z), (pitch, 0, 0), (side * 0.7, -0.1, -1)) for side in SIDES.values())
    return replace(
        idle(0), position=(0, *hips), pelvis=(lean * 0.6, 0, 0), chest=(lean, 0, 0), head=(lean / 2 - 18, 0, 0),
        legs=legs, arms=arms,
    )  # fmt: skip


# Catch the ledge, pull, press down on it with a knee drawn up, step on, and stand.
# fmt: off
MANTLE = {
    0: _hauling((0.96, 0), 6, (1.62, 0.33, -120), Leg((0.11, 0.3, 0.08), 20), Leg((-0.11, 0.18, -0.06), 35)),
    0.25: _hauling((0.93, -0.04), 22, (1.2, 0.36, -95), Leg((0.13, 0.4, 0.1), 10, 0, 8, 25), Leg((-0.11, 0.15, 0), 40)),
    0.5: _hauling((0.78, -0.1), 55, (0.6, 0.34, -70), Leg((0.2, 0.4, 0.08), 20, 0, 9, 40), Leg((-0.11, 0.1, -0.2), 55)),
    0.74: _hauling((0.58, -0.16), 66, (0.34, 0.26, -40), planted(1, 0.16, 0.1, 0, 12, 24), Leg((-0.12, 0.2, -0.3), 55)),
    1: _hauling((0.92, -0.02), 10, (0.86, 0.08, -15), planted(1, 0.125, 0, 0, 9, 9), planted(-1, -0.125, 0, 0, 9, 9)),
}
# fmt: on

TRAVERSAL: dict[str, tuple[float, Callable[[float], Pose]]] = {
    "Climb": (1.0, climb),
    "Swim_Idle": (2.2, tread),
    "Swim_Forward": (1.3, swim),
    "Mantle": (0.7, partial(keyed, MANTLE)),
}

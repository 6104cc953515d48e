"""The clips that go nowhere: standing, crouching, jumping, falling and landing. Each maps 0..1 to a pose."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tools.character.cycles import CYCLES, Cycle, spline, wave
from tools.character.skeleton import SIDES, Arm, Leg, Pose, planted


def idle(phase: float) -> Pose:
    """Two breaths, one shift of weight from foot to foot, and a glance each way."""
    breath, weight = wave(phase, 0.2, beats=2), wave(phase, 0.25)
    return Pose(
        position=(0.016 * weight, 0.962 + 0.001 * breath, 0.01),
        pelvis=(1, 2 * weight, 1.6 * weight),
        chest=(-0.5 - 1.2 * breath, -1.5 * weight, -1.2 * weight),
        head=(1 + 0.8 * breath, 9 * wave(phase, 0.25) ** 3, 0),
        legs=tuple(planted(side, side * 0.125, 0, turn_out=9, knee_out=9) for side in SIDES.values()),
        arms=(Arm(-3 - breath, 16 + 2 * breath, 11 + 0.8 * breath),) * 2,
        scarf=((-12, -25, 0), (-50 + 4 * wave(phase, 0.1, beats=3), -55 + 5 * breath, 0)),
    )


def crouch(walk: Cycle, phase: float) -> Pose:
    """At the height of a crouched walk, with the left foot flat ahead and the right on its ball."""
    breath = wave(phase, 0.25, beats=2)
    pelvis, chest, head = walk.lean
    x, z = walk.track + 0.02, 0.1 - walk.back
    return replace(
        walk.pose(0),
        position=(0.006 * wave(phase, 0.25), walk.height - 0.012 + 0.004 * breath, -walk.back),
        pelvis=(pelvis, -5, 0),
        chest=(chest - breath, 2, 0),
        head=(head + breath, 10 * wave(phase, 0.25) ** 3, 0),
        legs=(planted(1, x, z + 0.14, 0, 10, walk.knee_out + 4), planted(-1, -x, z - 0.12, 28, 10, walk.knee_out + 4)),
        arms=tuple(Arm(walk.arm[0] - 5 * side, walk.elbow[0] + 2 * breath, walk.spread, 22) for side in SIDES.values()),
    )


def jump(share: float) -> Pose:
    """From the push off the toes to the top of the arc. The controller supplies the rise."""
    # fmt: off
    y, z, pitch, lean, swing, elbow, spread, scarf = spline(share, (0, 0.3, 1), [
        (0.165, -0.02, 35, 12, -25, 30, 12, -40),
        (0.22, -0.09, 50, 2, 45, 60, 18, -65),
        (0.37, -0.02, 32, 9, 28, 62, 42, -25),
    ])
    # fmt: on
    return Pose(
        position=(0, 0.99 + 0.12 * share * (1 - share), 0),
        pelvis=(lean / 2, 0, 0),
        chest=(lean, 0, 0),
        head=(lean - 9, 0, 0),
        legs=tuple(
            Leg((side * 0.11, y + side * 0.05 * share, z + side * 0.11 * share), pitch, 35 * (1 - share) ** 8, 6, 8)
            for side in SIDES.values()
        ),
        arms=tuple(Arm(swing - side * 14 * share, elbow, spread) for side in SIDES.values()),
        scarf=((-10, -25, 0), (scarf, -50, 0)),
    )


def fall(phase: float) -> Pose:
    """The legs reach for the ground and tread the air, while the arms circle for balance."""
    tread, circle = wave(phase, 0), wave(phase, 0.25)
    return Pose(
        position=(0, 0.96, 0),
        pelvis=(2, -3 * tread, 0),
        chest=(7, 4 * tread, 2 * circle),
        head=(14, 0, 0),
        legs=tuple(
            Leg((side * 0.14, 0.21 - side * 0.035 * circle, side * 0.11 * tread), 24 - side * 9 * tread, 0, 8, 10)
            for side in SIDES.values()
        ),
        arms=tuple(Arm(14 - side * 14 * tread, 48, 58 + side * 9 * circle, -20) for side in SIDES.values()),
        pack=10 + 2 * wave(phase, 0, beats=3),
        scarf=((42 + 7 * wave(phase, 0, beats=3), -25, 0), (68 + 18 * wave(phase, 0.1, beats=3), -25, 0)),
    )


def land(share: float) -> Pose:
    """The knees take the blow quickly and give it back slowly, ending where the idle begins."""
    sink, fold = spline(share, (0, 0.22, 0.6, 1), [(0.2, 0.2), (1, 0.9), (0.4, 0.55), (0, 0)])
    rest = idle(0)
    return replace(
        rest,
        position=(0, 0.961 - 0.25 * sink, 0.01 - 0.11 * sink),
        pelvis=(1 + 20 * sink, 0, 0),
        chest=(34 * fold, 0, 0),
        head=(18 * fold, 0, 0),
        legs=tuple(replace(leg, knee_out=9 + 8 * sink) for leg in rest.legs),
        arms=(Arm(42 * fold - 2, 14 + 34 * fold, 10 + 30 * (1 - share) ** 2),) * 2,
    )


# Each clip's length in seconds, and its poses.
ACTIONS: dict[str, tuple[float, Callable[[float], Pose]]] = {
    "Idle": (6.0, idle),
    "Crouch_Idle": (5.0, partial(crouch, CYCLES["Crouch_Walk"])),
    "Crouch_Low_Idle": (5.0, partial(crouch, CYCLES["Crouch_Low_Walk"])),
    "Jump": (0.4, jump),
    "Fall": (1.0, fall),
    "Land": (0.5, land),
}

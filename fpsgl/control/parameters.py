"""What passes between a player and whatever animates its body."""

import itertools
from collections.abc import Mapping, Sequence

import msgspec

from fpsgl.control.actions import Strides
from fpsgl.control.settings.schema import MAX_CURVE_KEYS
from fpsgl.scene.values import Vector

MIN_CYCLE, MAX_CYCLE = 1e-3, 1e6  # metres
MAX_STRIDE_SPEED = 1e6


class AnimationParameters(msgspec.Struct, frozen=True):
    position: Vector  # the foot, smoothed on stairs
    yaw: float  # of the body, in degrees
    forward: float  # the input along the body: 0.5 is a walk and 1 a run
    turn: float  # radians from the body to the input, to the right
    speed: float  # horizontal, m/s
    crouch: bool
    on_ground: bool
    vertical_speed: float
    jump_leg: float  # plus or minus `forward` by the leading leg, frozen at take-off
    phase: float  # of the walk cycle: the left foot plants at 0, and the right at 0.5
    playback_rate: float  # animation.speed_multiplier while moving on the ground, and otherwise 1
    mode_phase: float = 0.0  # the movement mode's `phase`


def checked_strides(strides: Mapping[str, Sequence[Sequence[float]]]) -> Strides:
    tables = {
        str(gait): tuple((float(speed), float(metres)) for speed, metres in rows)
        for gait, rows in dict(strides).items()
    }
    for gait, rows in tables.items():
        if not (
            1 <= len(rows) <= MAX_CURVE_KEYS
            and all(0 <= speed <= MAX_STRIDE_SPEED and MIN_CYCLE <= metres <= MAX_CYCLE for speed, metres in rows)
            and all(slower[0] < faster[0] for slower, faster in itertools.pairwise(rows))
        ):
            raise ValueError(
                f"strides[{gait!r}] must be 1 to {MAX_CURVE_KEYS} rows of (speed, metres above 0), by rising speed"
            )
    return tables

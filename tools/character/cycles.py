"""Walking and running. The feet follow authored paths over the ground, and the rest of the body answers them.

The phase goes from 0 to 1 over two steps. The left foot lands at 0 and the right at 0.5.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tools.character.skeleton import SIDES, Arm, Array, Leg, Pose, planted

TURN_OUT = 4


def wave(phase: float, peak: float, beats: int = 1) -> float:
    """A cosine that peaks at the given phase, `beats` times a cycle."""
    return float(np.cos(2 * np.pi * beats * (phase - peak)))


def spline(at: float, times: ArrayLike, values: ArrayLike, end_slopes: ArrayLike = 0) -> Array:
    """A cubic Hermite curve through rows of values, with finite-difference slopes between its ends."""
    times, values = np.asarray(times, float), np.asarray(values, float)
    slopes = np.gradient(values, times, axis=0)
    slopes[[0, -1]] = end_slopes
    i = min(int(np.searchsorted(times, at, "right")) - 1, len(times) - 2)
    span = times[i + 1] - times[i]
    t = (at - times[i]) / span
    eased = values[i] + (values[i + 1] - values[i]) * t * t * (3 - 2 * t)
    return np.asarray(eased + span * t * (1 - t) * ((1 - t) * slopes[i] - t * slopes[i + 1]))


@dataclass(frozen=True, kw_only=True)
class Cycle:
    speed: float
    seconds: float
    stance: float  # the share of the cycle that a foot is down: under a half leaves a flight between steps
    reach: float  # how far ahead a foot lands
    track: float  # from the centre line to each foot
    strike: float  # the foot's pitch as it lands
    push: float  # and as it leaves
    flat: tuple[float, float]  # the part of the stance for which the whole sole is down
    swing: tuple[tuple[float, float, float, float], ...]  # keys: share of the swing, ankle y and z, foot pitch
    follow_through: float  # how much of the ground's speed the foot keeps at each end of the swing
    height: float  # of the pelvis
    bob: float
    highest: float  # the phase at which the pelvis is highest
    sway: float
    back: float = 0  # how far the pelvis sits behind the capsule's axis
    lean: tuple[float, float, float]  # pitch of the pelvis, chest and head
    twist: tuple[float, float]  # yaw of the pelvis, and of the shoulders against it
    knee_out: float = 4
    arm: tuple[float, float]  # the mean and amplitude of its swing
    elbow: tuple[float, float]
    spread: float = 10
    wind: float  # from 0 for a hanging scarf to 1 for a streaming one

    @property
    def widest(self) -> float:
        """The phase at which the left thigh is furthest back: in flight, or as the other heel lands."""
        return min(self.stance + 0.09, 0.5)

    def pose(self, phase: float) -> Pose:
        left_ahead = -wave(phase, self.widest)
        left_loaded = wave(phase, self.stance / 2)
        jolt = wave(phase, self.highest + 0.08, beats=2)  # loose things follow the bob a little late
        pelvis, chest, head = self.lean
        flutter = [wave(phase, self.highest + lag, beats=2) * (4 + 12 * self.wind) for lag in (0.1, 0.24)]
        return Pose(
            position=(self.sway * left_loaded, self.height + self.bob * wave(phase, self.highest, 2), -self.back),
            pelvis=(pelvis, -self.twist[0] * left_ahead, 3.5 * wave(phase, self.stance / 4)),
            chest=(chest - 40 * self.bob * jolt, self.twist[1] * left_ahead, -1.5 * left_loaded),
            head=(head - 30 * self.bob * jolt, 0.15 * self.twist[1] * left_ahead, 0),
            legs=tuple(self._leg(side, (phase + (side < 0) / 2) % 1) for side in SIDES.values()),
            arms=tuple(self._arm(phase + (side < 0) / 2) for side in SIDES.values()),
            pack=(1 + jolt) * (1 + 3 * self.wind),
            scarf=(
                (-12 + 0.7 * chest + 22 * self.wind + 0.6 * flutter[0], -25 + 8 * self.wind + 6 * left_ahead, 0),
                (-50 + 0.7 * chest + 52 * self.wind + 1.5 * flutter[1], -55 + 42 * self.wind - 9 * left_loaded, 0),
            ),
        )

    def _leg(self, side: int, phase: float) -> Leg:
        if phase <= self.stance:
            return self._standing_leg(side, phase)
        step, airborne = 1e-4, 1 - self.stance
        before, leaving, landing, after = (
            np.array([*np.asarray(leg.ankle), leg.pitch])
            for leg in (self._standing_leg(side, at) for at in (self.stance - step, self.stance, 0, step))
        )
        slopes = np.array([leaving - before, after - landing]) / step * airborne * self.follow_through
        slopes[1, 1], slopes[1, 3] = -0.25, 0  # the heel comes down on the ground; it does not skim it
        keys = np.array([leaving, *[(side * (self.track + 0.02), *key[1:]) for key in self.swing], landing])
        share = (phase - self.stance) / airborne
        *ankle, pitch = spline(share, [0, *[key[0] for key in self.swing], 1], keys, slopes)
        toe = self.push * max(1 - share / 0.35, 0)
        return Leg(ankle, pitch, toe, TURN_OUT, self.knee_out)

    def _standing_leg(self, side: int, phase: float) -> Leg:
        """The footprint moves back at exactly the cycle's speed, while the foot rolls over it from heel to toe."""
        share, (down, lift) = phase / self.stance, self.flat
        pitch = self.strike * max(1 - share / down, 0) ** 2 + self.push * max((share - lift) / (1 - lift), 0) ** 2
        z = self.reach - self.speed * self.seconds * phase
        return planted(side, side * self.track, z, pitch, TURN_OUT, self.knee_out)

    def _arm(self, phase: float) -> Arm:
        """An arm is furthest forward when its own side's leg is furthest back. The forearm trails it."""
        ahead = wave(phase, self.widest)
        elbow = self.elbow[0] + self.elbow[1] * wave(phase, self.widest + 0.04)
        return Arm(self.arm[0] + self.arm[1] * ahead, elbow, self.spread, 14 + 8 * ahead)


# fmt: off
CYCLES = {
    "Walk": Cycle(
        speed=1.5, seconds=1.0, stance=0.6, reach=0.35, track=0.08, strike=-20, push=58, flat=(0.22, 0.45),
        swing=((0.22, 0.26, -0.35, 60), (0.55, 0.16, 0.03, 10), (0.84, 0.135, 0.325, -14)), follow_through=0.8,
        height=0.939, bob=0.021, highest=0.29, sway=0.02, lean=(2, 3, 1), twist=(7, 6),
        arm=(-3, 22), elbow=(22, 12), wind=0.15,
    ),
    "Jog": Cycle(
        speed=3.2, seconds=0.75, stance=0.34, reach=0.29, track=0.07, strike=-12, push=55, flat=(0.2, 0.38),
        swing=((0.27, 0.37, -0.48, 85), (0.56, 0.29, -0.06, 42), (0.84, 0.17, 0.31, -6)), follow_through=0.55,
        height=0.905, bob=0.034, highest=0.41, sway=0.012, lean=(6, 9, 3), twist=(7, 10),
        arm=(-10, 30), elbow=(80, 12), spread=13, wind=0.6,
    ),
    "Run": Cycle(
        speed=5.5, seconds=0.68, stance=0.24, reach=0.31, track=0.06, strike=-8, push=58, flat=(0.2, 0.35),
        swing=((0.25, 0.52, -0.56, 108), (0.52, 0.47, -0.08, 62), (0.8, 0.27, 0.39, 0)), follow_through=0.4,
        height=0.895, bob=0.038, highest=0.36, sway=0.008, lean=(10, 15, 5), twist=(9, 14),
        arm=(-4, 46), elbow=(84, 16), spread=14, wind=0.9,
    ),
    "Sprint": Cycle(
        speed=9.0, seconds=0.54, stance=0.19, reach=0.31, track=0.055, strike=-4, push=62, flat=(0.2, 0.3),
        swing=((0.22, 0.6, -0.6, 120), (0.48, 0.6, -0.1, 78), (0.76, 0.39, 0.43, 5)), follow_through=0.3,
        height=0.895, bob=0.03, highest=0.34, sway=0.005, lean=(15, 23, 8), twist=(11, 16),
        arm=(8, 62), elbow=(80, 22), spread=15, wind=1,
    ),
    "Crouch_Walk": Cycle(
        speed=1.4, seconds=0.96, stance=0.56, reach=0.31, track=0.12, strike=-14, push=62, flat=(0.2, 0.4),
        swing=((0.25, 0.265, -0.26, 56), (0.55, 0.19, 0.0, 18), (0.84, 0.14, 0.29, -8)), follow_through=0.7,
        height=0.575, bob=0.01, highest=0.3, sway=0.018, back=0.19, lean=(40, 68, 20), twist=(7, 6), knee_out=12,
        arm=(50, 17), elbow=(68, 10), spread=17, wind=0.1,
    ),
    "Crouch_Low_Walk": Cycle(
        speed=1.0, seconds=0.9, stance=0.58, reach=0.17, track=0.16, strike=-8, push=55, flat=(0.2, 0.35),
        swing=((0.25, 0.235, -0.21, 44), (0.55, 0.175, -0.03, 16), (0.84, 0.125, 0.15, -3)), follow_through=0.7,
        height=0.465, bob=0.006, highest=0.3, sway=0.022, back=0.27, lean=(60, 90, 34), twist=(7, 4), knee_out=27,
        arm=(92, 16), elbow=(78, 8), spread=14, wind=0,
    ),
}
# fmt: on

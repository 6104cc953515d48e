"""All the ways of moving at one height, from standing still to the fastest run, as a table over speed."""

import bisect
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fpsgl.control.animator.figure import Cycle, Figure
from fpsgl.control.animator.poses import Track, mix
from fpsgl.scene.values import Array

SHORT_STEPS = (
    0.15,
    0.3,
    0.45,
    0.6,
    0.8,
    1,
)  # shares of the slowest cycle, blended with standing, for the speeds below it
BLEND_STEPS = 7  # from one cycle to the next; four cycles then make 30 rows, and a player takes 32
MAX_STRETCH = 1.3  # a cycle plays up to this much faster or slower before the next is blended in
MIN_SPEED_RATIO = 1.15  # of two cycles closer than this, the first is kept


@dataclass(frozen=True, eq=False)
class Stance:
    """`cycles` are in phase with each other. Each was measured after blending, so its length is true for it."""

    idle: Track
    speeds: tuple[float, ...]
    lengths: tuple[float, ...]
    cycles: tuple[Track, ...]
    height: float

    def pose(self, speed: float, phase: float, clock: float) -> Array:
        above = bisect.bisect(self.speeds, speed)
        if above == len(self.speeds):
            return self.cycles[-1].at(phase)
        slow_speed = self.speeds[above - 1] if above else 0
        slow = self.cycles[above - 1].at(phase) if above else self.idle.after(clock)
        return mix(slow, self.cycles[above].at(phase), (speed - slow_speed) / (self.speeds[above] - slow_speed))

    def squashed(self, height: float) -> "Stance":
        factor = min(height / self.height, 1)
        cycles = tuple(cycle.squashed(factor) for cycle in self.cycles)
        return replace(self, idle=self.idle.squashed(factor), cycles=cycles, height=self.height * factor)


def bake_stance(figure: Figure, idle: Track, cycles: Sequence[Cycle]) -> Stance:
    """`cycles` are one or more, each with a length."""
    kept: list[Cycle] = []
    for cycle in cycles:
        if all(abs(np.log(_speed(cycle) / _speed(other))) > np.log(MIN_SPEED_RATIO) for other in kept):
            kept.append(cycle)
    kept.sort(key=_speed)
    speeds, lengths, tracks = [], [], []
    for speed, slow, fast, share in _blends(idle, kept):
        poses = mix(slow.track.poses, fast.track.poses, share)
        pinned, length = figure.pinned(poses)
        expected = slow.length + share * (fast.length - slow.length)
        walks = length > expected / 3
        speeds.append(speed)
        lengths.append(length if walks else expected)
        tracks.append(Track(pinned if walks else poses))
    return Stance(idle, tuple(speeds), tuple(lengths), tuple(tracks), figure.top(kept[0].track.poses))


def _blends(idle: Track, cycles: list[Cycle]) -> Iterator[tuple[float, Cycle, Cycle, float]]:
    """Rising speeds, each with the two cycles that make it and the share of the faster."""
    still = Cycle(Track(np.broadcast_to(idle.poses[0], cycles[0].track.poses.shape)), 0, 0)
    for share in SHORT_STEPS:
        # People slow down more by shortening their steps than by taking fewer.
        yield _speed(cycles[0]) * share**1.5, still, cycles[0], share
    for slow, fast in itertools.pairwise(cycles):
        stretch = min((_speed(fast) / _speed(slow)) ** 0.25, MAX_STRETCH)
        for row, speed in enumerate(np.linspace(_speed(slow) * stretch, _speed(fast) / stretch, BLEND_STEPS + 1)):
            yield float(speed), slow, fast, row / BLEND_STEPS


def _speed(cycle: Cycle) -> float:
    return cycle.length / cycle.track.seconds

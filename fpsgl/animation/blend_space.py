"""A blend space over speed: all the ways of moving at one height, from standing still to the fastest run."""

import bisect
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fpsgl.animation.baker import ClipBaker, Cycle, Plant
from fpsgl.animation.poses import BakedClip, blend

SHORT_STEPS = 0.15, 0.3, 0.45, 0.6, 0.8, 1  # weights of the slowest cycle against standing, for the speeds below it
BLEND_STEPS = 7  # from one cycle to the next; four cycles then make 30 rows, and a player takes 32
MAX_STRETCH = 1.3  # a cycle plays up to this much faster or slower before the next is blended in
MIN_SPEED_RATIO = 1.15  # of two cycles closer than this, the first is kept


@dataclass(frozen=True, eq=False)
class BlendSpace1D:
    """`cycles` are in phase with each other. Each was measured after blending, so its length is true for it."""

    idle: BakedClip
    speeds: tuple[float, ...]
    lengths: tuple[float, ...]
    cycles: tuple[BakedClip, ...]
    plants: tuple[tuple[Plant, ...], ...]  # for each cycle, each leg's
    height: float

    def blend(self, speed: float, phase: float, clock: float) -> list[tuple[BakedClip, float, float]]:
        """Clips, each with a fraction of its length and a weight."""
        speeds, cycles = self.speeds, self.cycles
        above = bisect.bisect(speeds, speed)
        if above == len(speeds):
            return [(cycles[-1], phase, 1.0)]
        if not above:
            amount = speed / speeds[0]
            return [(self.idle, clock / self.idle.seconds % 1, 1 - amount), (cycles[0], phase, amount)]
        amount = (speed - speeds[above - 1]) / (speeds[above] - speeds[above - 1])
        return [(cycles[above - 1], phase, 1 - amount), (cycles[above], phase, amount)]

    def length(self, speed: float) -> float:
        return _interpolate(self.speeds, self.lengths, speed)

    def plants_at(self, speed: float) -> tuple[Plant, ...]:
        return self.plants[min(bisect.bisect(self.speeds, speed), len(self.speeds) - 1)]

    def reversed(self, speed: float, phase: float) -> float:
        """The phase that plays a cycle backwards. The left foot still lands at 0, where it would have left."""
        return (_interpolate(self.speeds, self._left_lifts, speed) - phase) % 1

    @cached_property
    def _left_lifts(self) -> list[float]:
        return [math.remainder(plants[0].start, 1) + plants[0].share if plants else 0.5 for plants in self.plants]

    def squashed(self, height: float) -> "BlendSpace1D":
        factor = min(height / self.height, 1)
        cycles = tuple(replace(cycle, squash=factor) for cycle in self.cycles)
        return replace(self, idle=replace(self.idle, squash=factor), cycles=cycles, height=self.height * factor)


def bake_blend_space(baker: ClipBaker, idle: BakedClip, cycles: Sequence[Cycle]) -> BlendSpace1D:
    """`cycles` are one or more, each with a length."""
    kept: list[Cycle] = []
    for cycle in cycles:
        if all(abs(np.log(cycle.speed / other.speed)) > np.log(MIN_SPEED_RATIO) for other in kept):
            kept.append(cycle)
    kept.sort(key=lambda cycle: cycle.speed)
    speeds, lengths, baked = [], [], []
    for speed, slow, fast, weight in _blends(idle, kept):
        poses = blend(slow.baked.poses, fast.baked.poses, weight)
        pinned, length = baker.pinned(poses)
        expected = slow.length + weight * (fast.length - slow.length)
        walks = length > expected / 3
        speeds.append(speed)
        lengths.append(length if walks else expected)
        baked.append(BakedClip(pinned if walks else poses))
    height = float(baker.heights(kept[0].baked.poses).max())
    plants = tuple(baker.plants(cycle.poses) for cycle in baked)
    return BlendSpace1D(idle, tuple(speeds), tuple(lengths), tuple(baked), plants, height)


def _interpolate(speeds: Sequence[float], values: Sequence[float], speed: float) -> float:
    above = bisect.bisect(speeds, speed)
    if above in (0, len(speeds)):
        return values[above and -1]
    amount = (speed - speeds[above - 1]) / (speeds[above] - speeds[above - 1])
    return values[above - 1] + amount * (values[above] - values[above - 1])


def _blends(idle: BakedClip, cycles: list[Cycle]) -> Iterator[tuple[float, Cycle, Cycle, float]]:
    """Rising speeds, each with the two cycles that make it and the weight of the faster."""
    still = Cycle(BakedClip(np.broadcast_to(idle.poses[0], cycles[0].baked.poses.shape)), 0, 0)
    for weight in SHORT_STEPS:
        # People slow down more by shortening their steps than by taking fewer.
        yield cycles[0].speed * weight**1.5, still, cycles[0], weight
    for slow, fast in itertools.pairwise(cycles):
        stretch = min((fast.speed / slow.speed) ** 0.25, MAX_STRETCH)
        for row, speed in enumerate(np.linspace(slow.speed * stretch, fast.speed / stretch, BLEND_STEPS + 1)):
            yield float(speed), slow, fast, row / BLEND_STEPS

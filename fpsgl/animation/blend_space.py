"""A blend space over speed: all the ways of moving at one height, from standing still to the fastest run."""

import bisect
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fpsgl.animation.baker import ClipBaker, Cycle
from fpsgl.animation.poses import BakedClip, blend
from fpsgl.scene.values import Array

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
    height: float

    def pose(self, speed: float, phase: float, clock: float) -> Array:
        above = bisect.bisect(self.speeds, speed)
        if above == len(self.speeds):
            return self.cycles[-1].at(phase)
        slow_speed = self.speeds[above - 1] if above else 0
        slow = self.cycles[above - 1].at(phase) if above else self.idle.after(clock)
        return blend(slow, self.cycles[above].at(phase), (speed - slow_speed) / (self.speeds[above] - slow_speed))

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
    return BlendSpace1D(idle, tuple(speeds), tuple(lengths), tuple(baked), height)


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

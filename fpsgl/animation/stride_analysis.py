"""Reads a walk or a run from what its feet do. Lengths are in body heights, and the body faces -Z.

A `sole` is [frames + 1, points, 3]: the points of one foot over one loop, its end included.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fpsgl.scene.values import Array

CONTACT_HEIGHT = 0.012  # a foot this near the floor may be bearing weight
PACES = (0.4, 1.8)  # of its usual pace: a low foot that goes back slower or faster is still landing, or already leaving
BEARING_DEPTH = 0.001  # a point this much above the lowest counts 1/e as much
CLEARANCE, CLIMB = 0.008, 0.4  # a swinging foot rises at least this high, and this steeply for the ground that passes
FLICK_CLIMB, FLICK_FRAMES = 0.7, 8  # the same for a toe as it leaves, and the frames over which that fades
MIN_STRIDE = 0.05  # feet that cover less in a loop are not walking
MAX_CYCLES = 12


class FootPlant(NamedTuple):
    frames: Array  # those in which the foot is planted, from its landing
    paces: Array  # [frames, 3]: the velocity of the point that it stands on, in lengths a loop


def find_plant(sole: Array) -> FootPlant:
    """The longest time for which a foot is low and going back. A foot that never is has no frames."""
    heights, paces = _bearing(sole)
    planted = (heights < max(heights.min(), 0) + CONTACT_HEIGHT) & (paces[:, 2] > 0)
    order = np.roll(np.arange(len(planted)), -planted.argmin())
    runs = np.split(order, np.flatnonzero(~planted[order]))
    frames = max((run[planted[run]] for run in runs), key=len)
    if len(frames):
        usual = np.quantile(paces[frames, 2], 0.5, method="lower")
        steady = np.flatnonzero((PACES[0] * usual < paces[frames, 2]) & (paces[frames, 2] < PACES[1] * usual))
        frames = frames[steady[0] : steady[-1] + 1]
    return FootPlant(frames, paces[frames])


def stride_length(steps: Sequence[FootPlant]) -> float:
    """The ground that these steps cover in one loop, or 0 if they do not walk."""
    paces = [pace for step in steps for pace in step.paces[:, 2]]
    length = float(np.median(paces)) if paces else 0.0
    return length if length > MIN_STRIDE else 0.0


def correction(sole: Array, step: FootPlant, length: float) -> Array:
    """[frames + 1, 3] moves that hold a foot still on the floor through its step, and clear of it in its swing.

    Blends and hand-keyed clips pass the ground unevenly, and drag or sink their feet by a few centimetres.
    """
    count, heights = len(sole) - 1, sole[..., 1].min(axis=1)
    keys = (step.frames[0] + np.arange(len(step.frames) + 1)) % count
    slips = np.vstack([np.zeros(3), ((0, 0, length) - step.paces) / count]).cumsum(axis=0)
    slips -= slips.mean(axis=0)
    slips[:, 1] = -heights[keys]
    frames = np.arange(count + 1)
    moves = np.column_stack([np.interp(frames, keys, axis, period=count) for axis in slips.T])
    from_step = np.abs((frames[:, None] - keys + count / 2) % count - count / 2).min(axis=1)
    least = np.minimum(CLIMB * length * from_step / count, CLEARANCE)
    # A toe that flicks back as it leaves must rise as steeply for its own travel, or it scrapes the floor.
    flick = np.linalg.norm(_bearing(sole)[1][keys[-1]] - (0, 0, length)) / count
    lift = np.interp((frames - keys[-1]) % count, (0, 1, FLICK_FRAMES), (0, FLICK_CLIMB * flick, 0))
    moves[:, 1] = np.maximum(moves[:, 1], np.maximum(least, lift * (from_step > 0)) - heights)
    return moves


def ground_motion(soles: Sequence[Array]) -> Array:
    """How the ground passes under the body, for when it is not yet known which way that faces.

    Over a loop a foot's velocity sums to nothing, but less so while it is low: a swing is higher than a step.
    """
    motion = np.zeros(3)
    for sole in soles:
        heights, paces = _bearing(sole)
        motion += paces[heights <= np.quantile(heights, 1 / 3)].mean(axis=0) / len(soles)
    return motion


def count_cycles(sole: Array) -> int:
    """How many times a foot goes to and fro in a clip."""
    strengths = np.abs(np.fft.rfft(sole[:-1, :, 2].mean(axis=1)))
    return 1 + int(strengths[1 : MAX_CYCLES + 1].argmax())


def _bearing(sole: Array) -> tuple[Array, Array]:
    """From each frame to the next: the height of the foot's lowest point, and that point's level velocity."""
    heights = np.maximum(sole[:-1, :, 1], sole[1:, :, 1])
    lowest = heights.min(axis=1)
    weights = np.exp((lowest[:, None] - heights) / BEARING_DEPTH)
    moves = np.einsum("fp,fpi->fi", weights / weights.sum(axis=1, keepdims=True), np.diff(sole, axis=0))
    return lowest, moves * (1, 0, 1) * len(moves)

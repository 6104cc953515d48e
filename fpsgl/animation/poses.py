"""Poses as arrays, and clips baked into them.

A pose is [nodes, 10]: each node's position, rotation and scale. Row 0 is the node above the whole model.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fpsgl._core import Track
from fpsgl.scene.transforms import normalized, same_hemisphere
from fpsgl.scene.values import Array

POSITION, ROTATION, SCALE = slice(0, 3), slice(3, 7), slice(7, 10)
COLUMNS = {"position": POSITION, "rotation": ROTATION, "scale": SCALE}
NO_TRANSFORM = 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0
HEIGHTS = [1, 8]  # the y of the position and of the scale


def blend(start: Array, end: Array, amount: float) -> Array:
    """Between two poses, or two runs of them. Rotations go the shorter way."""
    if amount <= 0 or amount >= 1:
        return start if amount <= 0 else end
    mixed: Array = start + amount * (_aligned(end, start) - start)
    mixed[..., ROTATION] = normalized(mixed[..., ROTATION])
    return mixed


def average(poses: Array) -> Array:
    """One pose from many. That of a walk stands with its arms down, which a T-pose does not."""
    mean: Array = _aligned(poses, poses[0]).mean(axis=0)
    mean[:, ROTATION] = normalized(mean[:, ROTATION])
    return mean


def looped(poses: Array) -> Array:
    """Spreads over all the frames whatever keeps the last from being the first."""
    poses = _aligned(poses, poses[-1])
    closed: Array = poses + np.linspace(0, 1, len(poses))[:, None, None] * (poses[0] - poses[-1])
    closed[..., ROTATION] = normalized(closed[..., ROTATION])
    return closed


def shifted(poses: Array, offsets: Array) -> Array:
    """The whole model moved, by one offset or by one a frame."""
    moved = poses.copy()
    moved[..., 0, POSITION] += offsets
    return moved


def _aligned(poses: Array, reference: Array) -> Array:
    """The same poses, with each quaternion's sign chosen to lie nearer the reference's."""
    aligned = poses.copy()
    aligned[..., ROTATION] = same_hemisphere(poses[..., ROTATION], reference[..., ROTATION])
    return aligned


@dataclass(frozen=True, eq=False)
class BakedClip:
    """Evenly spaced poses, from the start of a move to its end, both included."""

    poses: Array
    seconds: float = 1.0
    squash: float = 1.0  # scales the model's height, with no copy of the poses

    def at(self, fraction: float) -> Array:
        """The nearest pose."""
        return np.asarray(self.poses[round(fraction * (len(self.poses) - 1))])

    def track(self, bones: Sequence[int]) -> Track:
        """For the core. Its time goes from 0 to 1."""
        poses = self.poses.copy()
        poses[:, 0, HEIGHTS] *= self.squash
        return Track(np.linspace(0, 1, len(poses)), poses, bones)

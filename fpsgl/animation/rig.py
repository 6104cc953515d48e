"""A humanoid as IK needs it: bones by their numbers in a poser, and points in those bones' own axes."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from fpsgl._core import Poser
from fpsgl.animation.humanoid import Humanoid, Limb, place
from fpsgl.scene import Node
from fpsgl.scene.values import Array, Vector

UP, DOWN = (0.0, 1.0, 0.0), (0.0, -1.0, 0.0)
SOLE_POINTS = (0, 0.04), (0, 0.25), (-0.8, 0.45), (0.8, 0.45), (0, 0.7), (0, 0.96)  # to the left, and from heel to toe
BALL = 4  # of those
SOLE_DEPTH = 0.15  # of a leg's length: a foot's points that are lower than this outline its sole


class BonePoint(NamedTuple):
    bone: int
    local: Vector


class Chain(NamedTuple):
    upper: int
    lower: int
    end: int
    tip: Vector | None  # where the lower bone ends, if `end` hangs from elsewhere
    grip: BonePoint  # the palm, or the ball of the foot

    def reach(self, poser: Poser, target: Vector, pole: Vector) -> None:
        if self.tip:
            poser.shift(self.end, difference(poser.point(self.lower, self.tip), poser.point(self.end)))
        poser.reach(self.upper, self.lower, self.end, target, pole)


class Climber(NamedTuple):
    """One limb in a climbing clip."""

    grabs_at: float  # the phase at which it is highest
    height: float  # on average, in body heights


class Rig:
    """Lengths are in body heights, of which the model has `size` units. Pairs are (left, right)."""

    def __init__(self, humanoid: Humanoid, bones: Mapping[Node, int], size: float) -> None:
        def on(node: Node, point: Array) -> BonePoint:
            return BonePoint(bones[node], tuple((np.append(point, 1) @ np.linalg.pinv(node.world_matrix))[:3].tolist()))

        def chain(limb: Limb, grip: BonePoint) -> Chain:
            tip = None if limb.lower in limb.end.ancestors() else on(limb.lower, place(limb.end)).local
            return Chain(bones[limb.upper], bones[limb.lower], bones[limb.end], tip, grip)

        self.hips, self.leg_length = bones[humanoid.hips], humanoid.leg_length / size
        self.spine, self.neck = [bones[node] for node in humanoid.spine], [bones[node] for node in humanoid.neck]
        self.soles: list[list[BonePoint]] = []
        front = humanoid.axes[2]
        for leg, toe in zip(humanoid.legs, humanoid.toes, strict=True):
            points = np.vstack([place(leg.end), humanoid.surface(leg.end)]) @ humanoid.axes.T
            points = points[points[:, 1] <= points[:, 1].min() + SOLE_DEPTH * humanoid.leg_length]
            low, extent = points.min(axis=0), np.ptp(points, axis=0)
            sole = [(low + extent * ((1 + left) / 2, 0, along)) @ humanoid.axes for left, along in SOLE_POINTS]
            self.soles.append([on(toe if toe and (at - place(toe)) @ front > 0 else leg.end, at) for at in sole])
            self.foot_length = float(extent[2]) / size
        self.legs = [chain(leg, sole[BALL]) for leg, sole in zip(humanoid.legs, self.soles, strict=True)]
        palms = [np.vstack([place(arm.end), humanoid.surface(arm.end)]).mean(axis=0) for arm in humanoid.arms]
        self.arms = [chain(arm, on(arm.end, palm)) for arm, palm in zip(humanoid.arms, palms, strict=True)]


def facing(yaw: float) -> Vector:
    return -math.sin(math.radians(yaw)), 0.0, -math.cos(math.radians(yaw))


def difference(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def along(start: Vector, direction: Vector, distance: float = 1) -> Vector:
    return start[0] + direction[0] * distance, start[1] + direction[1] * distance, start[2] + direction[2] * distance


def catch_up(dt: float, damping: float) -> float:
    """The share of a gap that is closed in `dt`."""
    return 1 - math.exp(-dt / damping)

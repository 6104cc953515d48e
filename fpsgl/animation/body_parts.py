"""Finds a skeleton's legs, and tells its body from its gear, by shape alone: bones go by too many names."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from fpsgl.animation.skeleton import Skeleton
from fpsgl.scene import Node
from fpsgl.scene.values import Array

SOLE_HEIGHT = 0.035  # body heights
SKINNED_FRACTION = 0.5  # of the whole height: a skin that spans this much is the body
LONGEST_HANG = 0.4  # of the whole height, that gear may reach under the floor
ON_THE_FLOOR = 0.01  # of the whole height


class Leg(NamedTuple):
    hip: Node
    weights: dict[Node, float]  # how much of a small move of the foot each joint makes: the knee and the ankle, usually
    points: list[int]  # which of the skeleton's points are on its foot


def find_legs(skeleton: Skeleton, standing: Array) -> list[Leg]:
    """A leg is a branch that reaches the ground. `standing` holds the skeleton's points, a unit tall."""
    lineages, soles = skeleton.lineages, np.flatnonzero(standing[:, 1] < SOLE_HEIGHT)
    carried = {node: [point for point in soles if node in lineages[point]] for node in skeleton.moving}
    spine = lineages[standing[:, 1].argmax()]
    limbs = [node for node, points in carried.items() if 0 < len(points) < len(soles) and node not in spine]
    legs: list[Leg] = []
    for hip in sorted(limbs, key=lambda node: standing[carried[node], 1].min()):
        if not set(hip.ancestors()).isdisjoint(limbs):
            continue
        chain = [node for node in limbs if carried[node] == carried[hip]]
        joints = chain[1:] or chain
        weights = dict.fromkeys(joints, 1 / len(joints))
        points = [point for point, lineage in enumerate(lineages) if chain[-1] in lineage]
        # A model made for IK hangs each foot from its root, and the shin that ends in that foot from its hips.
        middle = standing[carried[hip]].mean(axis=0)
        foot = next((leg for leg in legs if _encloses(standing[leg.points], middle)), None)
        if foot is None:
            legs.append(Leg(hip, weights, points))
        else:
            foot.weights.update(weights)
            foot.points.extend(points)
    return legs


def _encloses(points: Array, point: Array) -> bool:
    return bool(((points.min(axis=0) < point) & (point < points.max(axis=0))).all())


def body_points(skeleton: Skeleton, standing: Array) -> Array:
    """Which points are the body's own, so that a weapon neither lifts it, shrinks it nor passes for a leg."""
    heights, lineages, owners = standing[:, 1], skeleton.lineages, skeleton.owners
    body, size = np.ones(len(heights), bool), np.ptp(heights)

    def carried_by(points: Array) -> Array:
        bones = set(compress(owners, points))
        return np.array([not bones.isdisjoint(lineage) for lineage in lineages])

    # On a skinned body, rigid parts are gear, except for shoes and hats.
    if skeleton.skinned.any() and np.ptp(heights[skeleton.skinned]) > SKINNED_FRACTION * size:
        low, high = heights[skeleton.skinned].min(), heights[skeleton.skinned].max()
        shoes = carried_by(skeleton.skinned & (heights < low + SOLE_HEIGHT * size))
        hats = carried_by(skeleton.skinned & (heights == high)) & (heights > (low + high) / 2)
        body = skeleton.skinned | hats | (shoes & ~carried_by(skeleton.skinned & (heights == high)))
    # However it is made, a body whose soles are on the model's own floor stands there, whatever else hangs lower.
    bottoms = dict(sorted(zip(owners, heights, strict=True), key=lambda point: -point[1]))  # the lowest comes last
    lowest = np.array([bottoms[owner] for owner in owners])
    soles, hanging = body & (np.abs(lowest) < ON_THE_FLOOR * size), body & (lowest < -SOLE_HEIGHT * size / 2)
    on_its_feet = len(set(compress(owners, soles))) > 1 and heights[body].min() > -LONGEST_HANG * size
    if on_its_feet and not (hanging & carried_by(soles)).any() and not (soles & carried_by(hanging)).any():
        body &= ~hanging
    return body

"""Finds a rig's legs from its shape, since bones go by too many names."""

from typing import NamedTuple

import numpy as np

from fpsgl.control.animator.rig import Rig
from fpsgl.scene import Node
from fpsgl.scene.values import Array

SOLE_HEIGHT = 0.035  # body heights


class Leg(NamedTuple):
    hip: Node
    shares: dict[Node, float]  # how much of a small move of the foot each joint makes: the knee and the ankle, usually
    points: list[int]  # which of the rig's points are on its foot


def find_legs(rig: Rig, standing: Array) -> list[Leg]:
    """A leg is a branch of the skeleton that reaches the ground. `standing` holds the rig's points, a unit tall."""
    lineages = [{owner, *owner.ancestors()} for owner in rig.owners]
    soles = np.flatnonzero(standing[:, 1] < SOLE_HEIGHT)
    carried = {node: [point for point in soles if node in lineages[point]] for node in rig.moving}
    spine = lineages[standing[:, 1].argmax()]
    limbs = [node for node, points in carried.items() if 0 < len(points) < len(soles) and node not in spine]
    legs: list[Leg] = []
    for hip in sorted(limbs, key=lambda node: standing[carried[node], 1].min()):
        if not set(hip.ancestors()).isdisjoint(limbs):
            continue
        chain = [node for node in limbs if carried[node] == carried[hip]]
        joints = chain[1:] or chain
        shares = dict.fromkeys(joints, 1 / len(joints))
        points = [point for point, lineage in enumerate(lineages) if chain[-1] in lineage]
        # A rig made for IK hangs each foot from its root, and the shin that ends in that foot from its hips.
        middle = standing[carried[hip]].mean(axis=0)
        foot = next((leg for leg in legs if _encloses(standing[leg.points], middle)), None)
        if foot is None:
            legs.append(Leg(hip, shares, points))
        else:
            foot.shares.update(shares)
            foot.points.extend(points)
    return legs


def _encloses(points: Array, point: Array) -> bool:
    return bool(((points.min(axis=0) < point) & (point < points.max(axis=0))).all())

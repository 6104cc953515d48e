"""Tells a body from what it carries, so that a weapon neither lifts it, shrinks it nor passes for a leg."""

import numpy as np

from fpsgl.control.animator.legs import SOLE_HEIGHT
from fpsgl.control.animator.rig import Rig
from fpsgl.scene.values import Array

SKINNED_SHARE = 0.5  # of the whole height: a skin that spans this much is the body
LONGEST_HANG = 0.4  # of the whole height, that gear may reach under the floor
ON_THE_FLOOR = 0.01  # of the whole height


def body_points(rig: Rig, standing: Array) -> Array:
    """Which of the rig's points are the body's own. `standing` holds them all, in the model's units."""
    heights = standing[:, 1]
    lineages = [{owner, *owner.ancestors()} for owner in rig.owners]
    body, size = np.ones(len(heights), bool), np.ptp(heights)

    def carried_by(points: Array) -> Array:
        bones = {rig.owners[point] for point in np.flatnonzero(points)}
        return np.array([not bones.isdisjoint(lineage) for lineage in lineages])

    # On a skinned body, rigid parts are gear, except for shoes and hats.
    if rig.skinned.any() and np.ptp(heights[rig.skinned]) > SKINNED_SHARE * size:
        low, high = heights[rig.skinned].min(), heights[rig.skinned].max()
        shoes = carried_by(rig.skinned & (heights < low + SOLE_HEIGHT * size))
        hats = carried_by(rig.skinned & (heights == high)) & (heights > (low + high) / 2)
        body = rig.skinned | hats | (shoes & ~carried_by(rig.skinned & (heights == high)))
    # However it is made, a body whose soles are on the model's own floor stands there, whatever else hangs lower.
    bottoms = dict.fromkeys(rig.owners, np.inf)
    for owner, height in zip(rig.owners, heights, strict=True):
        bottoms[owner] = min(bottoms[owner], height)
    lowest = np.array([bottoms[owner] for owner in rig.owners])
    soles, hanging = body & (np.abs(lowest) < ON_THE_FLOOR * size), body & (lowest < -SOLE_HEIGHT * size / 2)
    if soles.any() and heights[body].min() > -LONGEST_HANG * size and not (hanging & carried_by(soles)).any():
        above = {ancestor for point in np.flatnonzero(soles) for ancestor in lineages[point]}
        feet = {rig.owners[point] for point in np.flatnonzero(soles)}
        if len(feet) > 1 and above.isdisjoint(rig.owners[point] for point in np.flatnonzero(hanging)):
            body &= ~hanging
    return body

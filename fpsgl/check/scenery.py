"""Tells floors that are meant for walking from the tops and insides of things."""

import math
from typing import NamedTuple

import numpy as np

from fpsgl.check.floors import DOWN, UP, thinned
from fpsgl.check.reach import Reach
from fpsgl.check.stand_ins import SOLID

SAMPLES, EDGE_SAMPLES = 12, 200
AROUND = np.array([(math.cos(angle), 0, math.sin(angle)) for angle in (np.arange(6) + 0.2) * math.tau / 6])
LOOKS = np.vstack([UP, DOWN, AROUND, AROUND[::2] + UP])
BURIED, CAVITY = 0.4, 0.1  # of the faces in sight that are seen from behind
WALLED, ENCLOSED = 0.6, 0.9  # of an outline
ROOF_PITCH = 10  # degrees
CEILING_HEIGHTS = 10  # of the capsule; anything higher is sky


class Setting(NamedTuple):
    """Shares, from 0 to 1."""

    backs: float  # of the faces in sight that face away, as they do inside a solid
    covered: float  # of its area, under a ceiling
    pitched: float  # of its area, sloping as a roof does
    walled: float  # of its outline, along a wall and not a drop

    @property
    def is_buried(self) -> bool:
        return self.backs > BURIED

    @property
    def is_cavity(self) -> bool:
        """As under a flight of stairs, where some walls are the backs of things."""
        return self.backs > CAVITY

    @property
    def is_walled(self) -> bool:
        return self.walled >= WALLED

    @property
    def is_room(self) -> bool:
        return self.is_walled and self.covered > 0.5

    @property
    def is_roof(self) -> bool:
        return not self.is_walled and self.pitched > 0.5 > self.covered

    @property
    def is_yard(self) -> bool:
        return self.walled >= ENCLOSED


def setting_of(reach: Reach, island: int) -> Setting:
    floors, world = reach.floors, reach.world
    eyes = floors.sample([island], SAMPLES) + UP * floors.height / 2
    rays = np.tile(LOOKS, (SAMPLES, 1))
    hits = world.raycast_batch(np.repeat(eyes, len(LOOKS), axis=0), rays, mask=SOLID)
    backs: list[bool] = []
    for id in np.unique(hits.collider[hits.collider >= 0]):
        rows, corners = hits.collider == id, reach.stand_ins.triangles(world.collider(int(id)))
        if hits.triangle[rows].max() < len(corners):
            a, b, c = corners[hits.triangle[rows]].transpose(1, 0, 2)
            backs += list(np.einsum("ri,ri->r", np.cross(b - a, c - a), rays[rows]) > 0)
    covered = hits.distance[:: len(LOOKS)] < CEILING_HEIGHTS * floors.height
    pitched = hits.normal[1 :: len(LOOKS), 1] < math.cos(math.radians(ROOF_PITCH))
    outline = floors.outline
    edges = thinned(outline.of(island), EDGE_SAMPLES)
    motions = outline.outwards[edges] * 3 * floors.radius
    walls = [
        world.sweep_capsule(foot, floors.radius / 2, floors.height / 2 + floors.radius, motion, mask=SOLID) is not None
        for foot, motion in zip(outline.points[edges] + UP * floors.radius, motions, strict=True)
    ]
    walled = np.dot(walls, outline.lengths[edges]) / max(outline.lengths[edges].sum(), 1e-9)
    return Setting(float(np.mean(backs or [False])), float(covered.mean()), float(pitched.mean()), float(walled))

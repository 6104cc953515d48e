"""The height under which a player has fallen out of a level."""

import math

from fpsgl._core import Collider, Platform
from fpsgl.scene import Node

FALL = 10.0  # metres under the lowest solid


class FloorLimit:
    """It stays under every platform, wherever that goes."""

    def __init__(self, spawn_height: float) -> None:
        self.highest = spawn_height - FALL
        self._depths: dict[Platform, float] = {}  # from each one's origin down to its lowest point

    @property
    def height(self) -> float:
        lifts = (platform.position[1] - depth for platform, depth in self._depths.items() if platform.world)
        return min(self.highest, min(lifts, default=math.inf) - FALL)

    def is_above(self, height: float) -> bool:
        return bool(height < self.highest and height < self.height)

    def keep_under(self, solid: Collider | Node, lowest: float) -> None:
        if isinstance(solid, Platform):
            self._depths[solid] = solid.position[1] - float(lowest)
        else:
            self.highest = min(self.highest, float(lowest) - FALL)

    def forget(self, collider: Collider) -> None:
        if isinstance(collider, Platform):
            self._depths.pop(collider, None)

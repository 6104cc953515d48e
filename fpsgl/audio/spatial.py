"""Sounds with a place in the level: how loud they are from the listener's, and from which side."""

import math
from typing import Any, NamedTuple

from fpsgl.audio.mixer import Voice
from fpsgl.scene import Camera, Node
from fpsgl.scene.values import Vector, vector

WIDEST_PAN = 0.85  # the far ear still hears a little
HEAD_RADIUS = 0.3  # metres; a sound this close comes from no side, so one that passes through does not snap across


class Emitter(NamedTuple):
    voice: Voice
    source: Any  # a node, anything with a position, or a point
    radius: float

    def place(self, listener: Camera) -> None:
        """Inverse distance, rounded off inside the radius. The sound of a thing that has gone stays where it was."""
        if (position := position_of(self.source)) is None:
            if self.voice._loop:
                self.voice.stop()
            return
        offset = [there - here for there, here in zip(position, listener.position, strict=True)]
        distance = math.hypot(*offset)
        to_the_right = sum(along * right for along, right in zip(offset, listener.right, strict=True))
        self.voice._attenuation = self.radius / math.hypot(self.radius, distance)
        self.voice._side = WIDEST_PAN * to_the_right / math.hypot(HEAD_RADIUS, distance)


def position_of(source: Any) -> Vector | None:
    """None for a node or a collider that has been removed."""
    if isinstance(source, Node):
        return source.world_position if source.scene else None
    if getattr(source, "world", True) is None:
        return None
    try:
        return vector(getattr(source, "position", source), "at")
    except ValueError:
        raise ValueError(f"at must be a node, a point, or something with a position, not {source!r}") from None

"""Where clips put a node, worked out from their clocks and never from the scene, which is posed only for drawing."""

import math
from collections.abc import Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from fpsgl._core import Collider, Platform, Trigger, rigid_pose
from fpsgl.level.playback import ClipPlayback
from fpsgl.scene import Channel, Node
from fpsgl.scene.transforms import Components, quat_inverse, quat_multiply, rotate
from fpsgl.scene.values import Array, Quaternion, Vector

_priority, _jumped = attrgetter("_priority"), attrgetter("_jumped")


class Animated:
    """One attribute of one node, and the clips that set it."""

    def __init__(self) -> None:
        self.channels: dict[ClipPlayback, Channel] = {}
        self.collides = False  # a collider moves with it
        self.shown: object = None

    def playback(self) -> ClipPlayback:
        return max(self.channels, key=_priority) if len(self.channels) > 1 else next(iter(self.channels))

    def value(self) -> Components:
        playback = self.playback()
        return self.channels[playback].at(playback._time)


class ChainLink(NamedTuple):
    """A node on the way from the root to one that moves."""

    node: Node
    position: Components | Animated
    rotation: Components | Animated
    scale: Components | Animated

    def animated(self) -> list[Animated]:
        return [part for part in self if isinstance(part, Animated)]


class RigidDriver:
    """A node that clips move, with the colliders that go along."""

    def __init__(self, links: list[ChainLink]) -> None:
        self.links = links
        self.colliders: dict[Collider, tuple[Vector, Quaternion]] = {}  # with a trigger's pose in the node's axes
        animated = [part for link in links for part in (link.position, link.rotation) if isinstance(part, Animated)]
        self._playbacks = {playback for part in animated for playback in part.channels}
        for part in animated:
            part.collides = True
        self._line: list[Any] = [
            list(link[1:]) for link in links
        ]  # as `rigid_pose` takes it, once these are filled in:
        self._slots = [
            (row, at, part) for row in self._line for at, part in enumerate(row) if isinstance(part, Animated)
        ]

    def playbacks(self) -> set[ClipPlayback]:
        """All that can move or reshape its colliders."""
        return {playback for link in self.links for part in link.animated() for playback in part.channels}

    def pose(self) -> tuple[Vector, Quaternion]:
        for row, at, part in self._slots:
            row[at] = part.value()
        return rigid_pose(self._line)

    def attach(self, collider: Platform | Trigger, triangles: Array) -> None:
        position, rotation = self.pose()
        back = quat_inverse(rotation)
        offset = rotate(np.subtract(collider.position, position).tolist(), back)
        self.colliders[collider] = offset, quat_multiply(back, collider.rotation)

    def drive(self, teleport: bool = False) -> None:
        position, rotation = self.pose()
        teleport = teleport or any(map(_jumped, self._playbacks))
        for collider, (offset, turn) in self.colliders.items():
            if isinstance(collider, Platform) and collider.world:
                (collider.teleport if teleport else collider.move_to)(position, rotation)
            elif isinstance(collider, Trigger) and collider.world:
                pose = rotate(offset, rotation, position), quat_multiply(rotation, turn)
                if teleport:
                    collider.teleport(*pose)
                else:
                    collider.position, collider.rotation = pose


def value(part: Components | Animated) -> Components:
    return part.value() if isinstance(part, Animated) else part


def extremes(part: Components | Animated) -> list[Components]:
    """Values whose convex hull holds all that it ever is."""
    return (
        [key for channel in part.channels.values() for key in channel.hull().tolist()]
        if isinstance(part, Animated)
        else [part]
    )


def coordinate_bound(links: Sequence[ChainLink], radius: float) -> float:
    """A bound on the coordinates that a ball round the last node's origin ever has."""
    centre: Components = (0.0, 0.0, 0.0)
    for link in reversed(links):
        if isinstance(link.rotation, Animated) or isinstance(link.scale, Animated):
            centre, radius = (0.0, 0.0, 0.0), radius + math.hypot(*centre)
        else:
            centre = rotate([a * b for a, b in zip(centre, link.scale, strict=True)], link.rotation)
        radius *= max(abs(axis) for scale in extremes(link.scale) for axis in scale)
        spans = [(min(axis), max(axis)) for axis in zip(*extremes(link.position), strict=True)]
        centre = [at + (low + high) / 2 for at, (low, high) in zip(centre, spans, strict=True)]
        radius += math.hypot(*(high - low for low, high in spans)) / 2
    return float(max(map(abs, centre)) + radius)

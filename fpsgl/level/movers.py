"""Where clips put a node, worked out from their clocks and never from the scene, which is posed only for drawing."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fpsgl._core import Platform, Trigger
from fpsgl.level.playback import Playback
from fpsgl.scene import Channel, Node
from fpsgl.scene.transforms import IDENTITY, Components, quat_inverse, quat_multiply, rotate
from fpsgl.scene.values import Quaternion, Vector


class Driven:
    """One attribute of one node, and the clips that set it."""

    def __init__(self) -> None:
        self.channels: dict[Playback, Channel] = {}
        self.felt = False  # a collider moves with it
        self.shown: object = None

    def playback(self) -> Playback:
        return max(self.channels, key=lambda playback: playback._rank)


class Link(NamedTuple):
    """A node on the way from the root to one that moves."""

    node: Node
    position: Components | Driven
    rotation: Components | Driven
    scale: Components | Driven


class Mover:
    """A node that clips move, with the colliders that go along."""

    def __init__(self, links: list[Link]) -> None:
        self.links = links
        self.platforms: dict[Platform, None] = {}
        self.triggers: dict[Trigger, tuple[Vector, Quaternion]] = {}
        driven = [part for link in links for part in (link.position, link.rotation) if isinstance(part, Driven)]
        self._playbacks = {playback for part in driven for playback in part.channels}
        for part in driven:
            part.felt = True

    def pose(self) -> tuple[Vector, Quaternion]:
        return rigid_pose([(value(link.position), value(link.rotation), value(link.scale)) for link in self.links])

    def carry(self, trigger: Trigger) -> None:
        position, rotation = self.pose()
        back = quat_inverse(rotation)
        offset = rotate(np.subtract(trigger.position, position).tolist(), back)
        self.triggers[trigger] = offset, quat_multiply(back, trigger.rotation)

    def drive(self, cut: bool = False) -> None:
        position, rotation = self.pose()
        cut = cut or any(playback._cut for playback in self._playbacks)
        for platform in self.platforms:
            if platform.world:
                (platform.teleport if cut else platform.move_to)(position, rotation)
        for trigger, (offset, turn) in self.triggers.items():
            if trigger.world:
                pose = rotate(offset, rotation, position), quat_multiply(rotation, turn)
                if cut:
                    trigger.teleport(*pose)
                else:
                    trigger.position, trigger.rotation = pose


def value(part: Components | Driven) -> Components:
    if not isinstance(part, Driven):
        return part
    playback = part.playback()
    return part.channels[playback].at(playback.time)


def extremes(part: Components | Driven) -> list[Components]:
    """Values whose convex hull holds all that it ever is."""
    return (
        [key for channel in part.channels.values() for key in channel.hull().tolist()]
        if isinstance(part, Driven)
        else [part]
    )


def rigid_pose(line: Sequence[tuple[Components, Components, Components]]) -> tuple[Vector, Quaternion]:
    """Of the last of some nodes, from the position, rotation and scale of each under the one before."""
    position, rotation, (sx, sy, sz) = (0.0, 0.0, 0.0), IDENTITY, (1.0, 1.0, 1.0)
    for (x, y, z), turn, scale in line:
        position = rotate((x * sx, y * sy, z * sz), rotation, position)
        x, y, z, w = turn
        # Seen in a mirror, a turn about an axis in the mirror's plane goes the other way.
        turn = (-x if sy * sz < 0 else x, -y if sx * sz < 0 else y, -z if sx * sy < 0 else z, w)
        rotation = quat_multiply(rotation, turn)
        sx, sy, sz = sx * scale[0], sy * scale[1], sz * scale[2]
    return position, rotation


def reach(links: Sequence[Link], radius: float) -> float:
    """A bound on the coordinates that a ball round the last node's origin ever has."""
    centre: Components = (0.0, 0.0, 0.0)
    for link in reversed(links):
        if isinstance(link.rotation, Driven) or isinstance(link.scale, Driven):
            centre, radius = (0.0, 0.0, 0.0), radius + math.hypot(*centre)
        else:
            centre = rotate([a * b for a, b in zip(centre, link.scale, strict=True)], link.rotation)
        radius *= max(abs(axis) for scale in extremes(link.scale) for axis in scale)
        spans = [(min(axis), max(axis)) for axis in zip(*extremes(link.position), strict=True)]
        centre = [at + (low + high) / 2 for at, (low, high) in zip(centre, spans, strict=True)]
        radius += math.hypot(*(high - low for low, high in spans)) / 2
    return float(max(map(abs, centre)) + radius)

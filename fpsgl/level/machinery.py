"""A level's clips at work: the platforms and triggers that they carry, and the triggers that run them."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from fpsgl._core import Platform, Trigger
from fpsgl.level import motion
from fpsgl.level.marks import lower_keys, plain_name
from fpsgl.level.motion import Floats, Track
from fpsgl.level.playback import Playback
from fpsgl.scene import Channel, Clip, Node
from fpsgl.scene.values import Quaternion, Vector

HOLD = "-hold"
RIGID = ("position", "rotation")
STILL = 1e-6  # keys that differ by less are rounding, and move nothing
SEAM = 1e-3  # a loop whose ends differ by more is a jump, and not a movement


class _Driven:
    """One attribute of one node, and the clips that set it."""

    def __init__(self) -> None:
        self.tracks: dict[Playback, Track] = {}
        self.felt = False  # a collider moves with it
        self.shown: object = None

    def playback(self) -> Playback:
        return max(self.tracks, key=lambda playback: playback._rank)


class _Link(NamedTuple):
    """A node on the way from the root to one that moves."""

    position: Floats | _Driven
    rotation: Floats | _Driven
    scale: Vector


class Mover:
    """A node that clips move, with the colliders that go along."""

    def __init__(self, links: list[_Link]) -> None:
        self._links = links
        self.platforms: list[Platform] = []
        self.triggers: list[tuple[Trigger, Vector, Quaternion]] = []
        driven = [part for link in links for part in link[:2] if isinstance(part, _Driven)]
        self._playbacks = {playback for part in driven for playback in part.tracks}
        for part in driven:
            part.felt = True

    def pose(self) -> tuple[Vector, Quaternion]:
        position, rotation, (sx, sy, sz) = (0.0, 0.0, 0.0), motion.NO_TURN, (1.0, 1.0, 1.0)
        for link in self._links:
            x, y, z = _value(link.position)
            position = motion.place((x * sx, y * sy, z * sz), position, rotation)
            x, y, z, w = _value(link.rotation)
            # Seen in a mirror, a turn about an axis in the mirror's plane goes the other way.
            turn = (-x if sy * sz < 0 else x, -y if sx * sz < 0 else y, -z if sx * sy < 0 else z, w)
            rotation = motion.multiply(rotation, turn)
            sx, sy, sz = sx * link.scale[0], sy * link.scale[1], sz * link.scale[2]
        return position, rotation

    def carry(self, trigger: Trigger) -> None:
        position, rotation = self.pose()
        back = motion.inverse(rotation)
        offset = motion.place(np.subtract(trigger.position, position).tolist(), (0, 0, 0), back)
        self.triggers.append((trigger, offset, motion.multiply(back, trigger.rotation)))

    def drive(self) -> None:
        position, rotation = self.pose()
        cut = any(playback._cut for playback in self._playbacks)
        for platform in self.platforms:
            if platform.world:
                (platform.teleport if cut else platform.move_to)(position, rotation)
        for trigger, offset, turn in self.triggers:
            if trigger.world:
                trigger.position = motion.place(offset, position, rotation)
                trigger.rotation = motion.multiply(rotation, turn)


class Machinery:
    def __init__(self, clips: list[Clip], props: Collection[Node]) -> None:
        """Puts the nodes where the clips start. `props` are nodes that the simulation moves instead."""
        self.playbacks: list[Playback] = []
        self._driven: dict[tuple[Node, str], _Driven] = defaultdict(_Driven)
        self._movers: dict[Node, Mover] = {}
        self._switches: dict[Playback, list[Trigger]] = defaultdict(list)
        self._props = props
        for clip in reversed(clips):
            for channel in clip.channels:
                if channel.node.scene and not _moves(channel):
                    setattr(channel.node, channel.target, channel.sample(0))
        for clip in clips:
            self._add(clip)
        for (node, target), driven in self._driven.items():
            if target in RIGID:
                setattr(node, target, _value(driven))

    def find(self, name: str) -> list[Playback]:
        """The clips of that name, or else the first that moves a node of that name."""
        name = name.casefold().removesuffix(HOLD)
        named = [playback for playback in self.playbacks if playback.name.casefold() == name]
        moving = (driven for (node, _), driven in self._driven.items() if plain_name(node.name).casefold() == name)
        return named or [next(iter(driven.tracks)) for driven in moving][:1]

    def connect(self, trigger: Trigger, playback: Playback) -> None:
        self._switches[playback].append(trigger)
        playback.loop = False
        playback.pause()

    def moves(self, node: Node) -> bool:
        return any(self._moving_line(node))

    def mover(self, node: Node) -> Mover | None:
        """That of the node, or of its nearest ancestor that a clip moves."""
        moving = next(self._moving_line(node), None)
        if moving and moving not in self._movers:
            line = [*reversed([*moving.ancestors()]), moving]
            links = [
                _Link(
                    self._driven.get((link, "position"), link.position),
                    self._driven.get((link, "rotation"), link.rotation),
                    link.scale,
                )
                for link in line
            ]
            self._movers[moving] = Mover(links)
        return self._movers[moving] if moving else None

    def step(self, dt: float) -> None:
        for playback, triggers in self._switches.items():
            occupied = any(trigger.world and trigger.enabled and trigger.occupied for trigger in triggers)
            if occupied != (playback.speed > 0):
                playback.play(1 if occupied else -1)
        for playback in self.playbacks:
            playback._advance(dt)
        for mover in self._movers.values():
            mover.drive()

    def pose(self, alpha: float) -> None:
        for (node, target), driven in self._driven.items():
            playback = driven.playback()
            track, time = driven.tracks[playback], playback._between(alpha)
            if node.scene and driven.shown != (playback, time):
                driven.shown = playback, time
                if driven.felt:  # straight from tick to tick, as a rider's camera goes
                    setattr(node, target, track.blend(track.at(playback._previous), track.at(playback.time), alpha))
                else:
                    setattr(node, target, track.at(time))

    def _add(self, clip: Clip) -> None:
        tracks = {
            (channel.node, channel.target): Track(channel)
            for channel in clip.channels
            if channel.node.scene and _moves(channel) and not (channel.node in self._props and channel.target in RIGID)
        }
        seamless = all(track.gap() < SEAM for (_, target), track in tracks.items() if target in RIGID)
        suffixed = clip.name.lower().endswith(HOLD)
        name = clip.name[: -len(HOLD)] if suffixed else clip.name
        playback = Playback(name, max(clip.duration, 0), seamless, -len(self.playbacks), self._top_rank)
        playback.loop = not (suffixed or lower_keys(clip.extras).get("hold"))
        if not playback.loop or any(key in self._driven for key in tracks):
            playback.pause()
        for key, track in tracks.items():
            self._driven[key].tracks[playback] = track
        self.playbacks.append(playback)

    def _top_rank(self) -> int:
        return max(playback._rank for playback in self.playbacks)

    def _moving_line(self, node: Node) -> Iterator[Node]:
        line = (node, *node.ancestors()) if self._driven else ()
        return (link for link in line if any((link, target) in self._driven for target in RIGID))


def _moves(channel: Channel) -> bool:
    """Exporters write keys for much that never moves."""
    values = channel.values
    if channel.interpolation == "cubic":
        return bool(
            np.ptp(values[:, 1], axis=0).max(initial=0) > STILL or np.abs(values[:, ::2]).max(initial=0) > STILL
        )
    return bool(np.ptp(values, axis=0).max(initial=0) > STILL)


def _value(part: Floats | _Driven) -> Floats:
    if not isinstance(part, _Driven):
        return part
    playback = part.playback()
    return part.tracks[playback].at(playback.time)

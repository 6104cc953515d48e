"""A level's clips at work: the platforms and triggers that they carry, and the triggers that run them."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from fpsgl._core import Collider, Platform, Trigger
from fpsgl.level.deformer import Deformer, Piece, farthest, lineage, shape_inputs
from fpsgl.level.marks import lower_keys, plain_name
from fpsgl.level.movers import Driven, Link, Mover, value
from fpsgl.level.playback import Playback, Ranking
from fpsgl.level.solids import WORLD_EDGE, beyond_the_edge
from fpsgl.scene import Channel, Clip, Node, transforms

HOLD = "-hold"
RIGID = ("position", "rotation")
TRANSFORM = (*RIGID, "scale")
STILL = 1e-6  # keys that differ by less are rounding, and move nothing
SEAM = 1e-3  # a loop whose ends differ by more is a jump, and not a movement


class Machinery:
    def __init__(self, clips: list[Clip], props: Collection[Node]) -> None:
        """Puts the nodes where the clips start. `props` are nodes that the simulation moves instead."""
        self.playbacks: list[Playback] = []
        self._ranking = Ranking()
        self._driven: dict[tuple[Node, str], Driven] = defaultdict(Driven)
        self._movers: dict[Node, Mover] = {}
        self._deformers: dict[Collider, Deformer] = {}
        self._switches: dict[Playback, dict[Trigger, None]] = defaultdict(dict)
        self._plays: dict[Collider, list[Playback]] = defaultdict(list)
        self._carriers: dict[Collider, Mover] = {}
        self._props = props
        # By a name and a node above what they move; None is above everything.
        self._named: dict[tuple[str, Node | None], dict[Playback, None]] = defaultdict(dict)
        self._moving: dict[tuple[str, Node | None], Playback] = {}
        for clip in reversed(clips):
            for channel in clip.channels:
                if channel.node.scene and not _moves(channel):
                    setattr(channel.node, channel.target, channel.at(0))
        for clip in clips:
            self._add(clip)
        for (node, target), driven in self._driven.items():
            setattr(node, target, value(driven))

    def find(self, name: str, near: Node) -> list[Playback]:
        """The clips of that name, or else the first that moves a node of that name.

        Those on the smallest branch round `near` win, so each copy of a kit's doorway opens its own door.
        """
        name = name.casefold().removesuffix(HOLD)
        keys = [(name, scope) for scope in (*near.ancestors(), None)]
        named = next((list(self._named[key]) for key in keys if key in self._named), [])
        return named or [self._moving[key] for key in keys if key in self._moving][:1]

    def connect(self, trigger: Trigger, playback: Playback) -> None:
        self._switches[playback][trigger] = None
        self._plays[trigger].append(playback)
        playback.loop = False
        playback.pause()

    def driver(self, nodes: list[Node]) -> Mover | Deformer | None:
        """What keeps a collider with these nodes' meshes, if clips move them. Give it to `attach`."""
        if not self._driven:
            return None
        pieces = [
            Piece.of(node, mesh, self._driven.get((node, "morph_weights"), node.morph_weights.tolist()))
            for node in nodes
            for mesh, _ in node.parts
            if len(mesh.triangles)
        ] or [Piece.of_empty(nodes[0])]
        lines = [lineage(bone) for piece in pieces for bone in piece.bones]
        lines += [] if nodes[0].skin else [lineage(nodes[0])]
        links = {node: self._link(node) for line in lines for node in line}
        shared = [links[level[0]] for level in zip(*lines, strict=False) if len(set(level)) == 1]
        inputs = shape_inputs(shared, links, pieces)
        moving = [depth for depth, link in enumerate(shared) if any(isinstance(part, Driven) for part in link)]
        if not inputs and not moving:
            return None
        if not farthest(pieces, links) <= WORLD_EDGE:
            animated = [node for node in (*links, *nodes) if self._is_driven(node)]
            raise beyond_the_edge(
                f"the animation of {', '.join(repr(node.name) for node in dict.fromkeys(animated))} takes it"
            )
        if inputs:
            return Deformer(Mover(shared), pieces, links, inputs)
        line = shared[: moving[-1] + 1]
        if line[-1].node not in self._movers:
            self._movers[line[-1].node] = Mover(line)
        return self._movers[line[-1].node]

    def attach(self, collider: Platform | Trigger, driver: Mover | Deformer, triangles: np.ndarray) -> None:
        mover = driver if isinstance(driver, Mover) else driver.mover
        if isinstance(collider, Platform):
            mover.platforms[collider] = None
        else:
            mover.carry(collider)
        if isinstance(driver, Mover):
            self._carriers[collider] = driver
        else:
            self._deformers[collider] = driver
            driver.attach(collider, triangles)
            mover.drive(cut=True)

    def forget(self, nodes: list[Node], colliders: list[Collider]) -> None:
        """Lets go of what has left the level."""
        for collider in colliders:
            self._deformers.pop(collider, None)
            mover = self._carriers.pop(collider, None)
            if mover and isinstance(collider, Platform):
                del mover.platforms[collider]
            if isinstance(collider, Trigger):
                if mover:
                    del mover.triggers[collider]
                for playback in self._plays.pop(collider, []):
                    self._switches[playback].pop(collider, None)
        for node in nodes:
            self._movers.pop(node, None)
            for target in *TRANSFORM, "morph_weights":
                self._driven.pop((node, target), None)

    def step(self, dt: float) -> None:
        for playback, triggers in self._switches.items():
            occupied = any(trigger.world and trigger.enabled and trigger.occupied for trigger in triggers)
            if occupied != (playback.speed > 0):
                playback.play(1 if occupied else -1)
        for playback in self.playbacks:
            playback._advance(dt)
        for mover in self._movers.values():
            mover.drive()
        for deformer in self._deformers.values():
            deformer.drive()

    def pose(self, alpha: float) -> None:
        for (node, target), driven in self._driven.items():
            playback = driven.playback()
            channel, time = driven.channels[playback], playback._between(alpha)
            if node.scene and driven.shown != (playback, time):
                driven.shown = playback, time
                if driven.felt:  # straight from tick to tick, as a rider's camera goes
                    setattr(
                        node, target, channel.blend(channel.at(playback._previous), channel.at(playback.time), alpha)
                    )
                else:
                    setattr(node, target, channel.at(time))

    @property
    def state_size(self) -> int:
        return len(self.playbacks) * Playback.STATE.size + sum(each.state.size for each in self._deformers.values())

    def save(self) -> bytes:
        return b"".join([*map(Playback._save, self.playbacks), *map(Deformer.save, self._deformers.values())])

    def load(self, data: bytes) -> bool:
        """Whether any collider changed shape."""
        at, reshaped = 0, False
        for playback in self.playbacks:
            playback._load(data[at : (at := at + Playback.STATE.size)])
        for deformer in self._deformers.values():
            reshaped |= deformer.load(data[at : (at := at + deformer.state.size)])
        self._ranking.top = max((playback._rank for playback in self.playbacks), default=0)
        return reshaped

    def _add(self, clip: Clip) -> None:
        channels = {
            (channel.node, channel.target): channel
            for channel in clip.channels
            if channel.node.scene
            and _moves(channel)
            and not (channel.node in self._props and channel.target in TRANSFORM)
        }
        seamless = all(_gap(channel) < SEAM for (_, target), channel in channels.items() if target in RIGID)
        suffixed = clip.name.lower().endswith(HOLD)
        name = clip.name[: -len(HOLD)] if suffixed else clip.name
        span = max(clip.start, 0), max(clip.duration, 0)
        playback = Playback(name, *span, seamless, -len(self.playbacks), self._ranking)
        playback.loop = not (suffixed or lower_keys(clip.extras).get("hold"))
        if not playback.loop or any(key in self._driven for key in channels):
            playback.pause()
        self._named[name.casefold(), None][playback] = None
        for (node, target), channel in channels.items():
            self._driven[node, target].channels[playback] = channel
            for scope in *node.ancestors(), None:
                self._named[name.casefold(), scope][playback] = None
                self._moving.setdefault((plain_name(node.name).casefold(), scope), playback)
        self.playbacks.append(playback)

    def _link(self, node: Node) -> Link:
        return Link(node, *(self._driven.get((node, target)) or getattr(node, target) for target in TRANSFORM))

    def _is_driven(self, node: Node) -> bool:
        return any((node, target) in self._driven for target in (*TRANSFORM, "morph_weights"))


def _moves(channel: Channel) -> bool:
    """Exporters write keys for much that never moves."""
    values = channel.values
    if channel.interpolation == "cubic":
        return bool(
            np.ptp(values[:, 1], axis=0).max(initial=0) > STILL or np.abs(values[:, ::2]).max(initial=0) > STILL
        )
    return bool(np.ptp(values, axis=0).max(initial=0) > STILL)


def _gap(channel: Channel) -> float:
    """How far the last key is from the first."""
    first, last = channel.keys[0], channel.keys[-1]
    return float(
        np.abs(first - (transforms.same_hemisphere(last, first) if channel.target == "rotation" else last)).max()
    )

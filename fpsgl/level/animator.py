"""A level's clips at work: the platforms and triggers that they carry, and the triggers that run them."""

from collections import defaultdict
from collections.abc import Collection
from typing import cast

import numpy as np

from fpsgl._core import Collider, Platform, Trigger, World
from fpsgl.level.deformer import DeformingDriver, MeshBinding, farthest, path_from_root, shape_inputs
from fpsgl.level.kinematics import Animated, ChainLink, RigidDriver, value
from fpsgl.level.playback import ClipPlayback, Schedule
from fpsgl.level.shapes import EMPTY_BOX, WORLD_EDGE, beyond_the_edge
from fpsgl.level.tags import lower_keys, plain_name
from fpsgl.scene import Channel, Clip, Node, transforms

HOLD = "-hold"
RIGID = ("position", "rotation")
TRANSFORM = (*RIGID, "scale")
STILL = 1e-6  # keys that differ by less are rounding, and move nothing
SEAM = 1e-3  # a loop whose ends differ by more is a jump, and not a movement


class LevelAnimator:
    def __init__(self, clips: list[Clip], props: Collection[Node]) -> None:
        """Puts the nodes where the clips start. `props` are nodes that the simulation moves instead."""
        self.playbacks: list[ClipPlayback] = []
        self._schedule = Schedule()
        self._targets: dict[ClipPlayback, list[tuple[Node, str]]] = {}
        self._driven: dict[ClipPlayback, dict[RigidDriver, None]] = defaultdict(dict)
        self._unposed: dict[ClipPlayback, None] = {}  # fell asleep since the last pose
        self._held: dict[ClipPlayback, None] = {}  # run forwards by a trigger in the last step
        self._animated: dict[tuple[Node, str], Animated] = defaultdict(Animated)
        self._rigid: dict[Node, RigidDriver] = {}
        self._deforming: dict[Collider, DeformingDriver] = {}
        self._triggered: dict[ClipPlayback, int] = {}  # in the order in which they take turns
        self._plays: dict[Collider, list[ClipPlayback]] = defaultdict(list)
        self._drivers: dict[Collider, RigidDriver] = {}
        self._props = props
        # By a name and a node above what they move; None is above everything.
        self._named: dict[tuple[str, Node | None], dict[ClipPlayback, None]] = defaultdict(dict)
        self._moving: dict[tuple[str, Node | None], ClipPlayback] = {}
        for clip in reversed(clips):
            for channel in clip.channels:
                if channel.node.scene and not moves(channel):
                    setattr(channel.node, channel.target, channel.at(0))
        for clip in clips:
            self._add(clip)
        for (node, target), animated in self._animated.items():
            setattr(node, target, value(animated))

    def find(self, name: str, near: Node) -> list[ClipPlayback]:
        """The clips of that name, or else the first that moves a node of that name.

        Those on the smallest branch round `near` win, so each copy of a kit's doorway opens its own door.
        """
        name = name.casefold().removesuffix(HOLD)
        keys = [(name, scope) for scope in (*near.ancestors(), None)]
        named = next((list(self._named[key]) for key in keys if key in self._named), [])
        return named or [self._moving[key] for key in keys if key in self._moving][:1]

    def connect(self, trigger: Trigger, playback: ClipPlayback) -> None:
        self._triggered.setdefault(playback, len(self._triggered))
        self._plays[trigger].append(playback)
        playback.loop = False
        playback.pause()

    def triggers_by_node(self) -> defaultdict[Node, list[Trigger]]:
        """For each node, the triggers that run a clip of it."""
        found = defaultdict[Node, list[Trigger]](list)
        for trigger, playbacks in self._plays.items():
            for node, _ in (key for playback in playbacks for key in self._targets[playback]):
                found[node].append(cast(Trigger, trigger))
        return found

    def driver(self, nodes: list[Node]) -> RigidDriver | None:
        """What keeps a collider with these nodes' meshes, if clips move them. Give it to `attach`."""
        if not self._animated:
            return None
        pieces = [
            MeshBinding.of(node, mesh, self._animated.get((node, "morph_weights"), node.morph_weights.tolist()))
            for node in nodes
            for mesh, _ in node.parts
            if len(mesh.triangles)
        ] or [MeshBinding(EMPTY_BOX, (), [nodes[0]], None, None)]
        lines = [path_from_root(bone) for piece in pieces for bone in piece.bones]
        lines += [] if nodes[0].skin else [path_from_root(nodes[0])]
        links = {node: self._link(node) for line in lines for node in line}
        shared = [links[level[0]] for level in zip(*lines, strict=False) if len(set(level)) == 1]
        inputs = shape_inputs(shared, links, pieces)
        moving = [depth for depth, link in enumerate(shared) if link.animated()]
        if not inputs and not moving:
            return None
        if not farthest(pieces, links) <= WORLD_EDGE:
            names = (repr(node.name) for node in dict.fromkeys([*links, *nodes]) if self._is_animated(node))
            raise beyond_the_edge(f"the animation of {', '.join(names)} takes it")
        if inputs:
            return DeformingDriver(shared, pieces, links, inputs)
        line = shared[: moving[-1] + 1]
        if line[-1].node not in self._rigid:
            self._rigid[line[-1].node] = RigidDriver(line)
        return self._rigid[line[-1].node]

    def attach(self, collider: Platform | Trigger, driver: RigidDriver, triangles: np.ndarray) -> None:
        driver.attach(collider, triangles)
        self._drivers[collider] = driver
        for playback in driver.playbacks():
            self._driven[playback][driver] = None
        if isinstance(driver, DeformingDriver):
            self._deforming[collider] = driver

    def forget(self, nodes: list[Node], colliders: list[Collider]) -> None:
        """Lets go of what has left the level."""
        for collider in colliders:
            self._deforming.pop(collider, None)
            if collider in self._drivers:
                driver = self._drivers.pop(collider)
                del driver.colliders[collider]
                for playback in () if driver.colliders else driver.playbacks():
                    del self._driven[playback][driver]
            self._plays.pop(collider, None)
        for node in nodes:
            self._rigid.pop(node, None)
            for target in *TRANSFORM, "morph_weights":
                self._animated.pop((node, target), None)

    def step(self, dt: float, world: World) -> None:
        if self._triggered:
            self._obey_triggers(world)
        awake = list(self._schedule.awake)
        for playback in awake:
            playback._advance(dt)
        for driver in dict.fromkeys(driver for playback in awake for driver in self._driven.get(playback, ())):
            driver.drive()
        for playback in awake:
            if playback._still:
                self._unposed[playback] = self._schedule.awake.pop(playback)

    def pose(self, alpha: float) -> None:
        changed, self._unposed = self._unposed | self._schedule.awake, {}
        for key in (key for each in changed for key in self._targets[each]):
            if (animated := self._animated.get(key)) is None:
                continue
            (node, target), playback = key, animated.playback()
            if (shown := (playback, time := playback._between(alpha))) != animated.shown and node.scene:
                animated.shown, channel = shown, animated.channels[playback]
                if animated.collides:  # straight from tick to tick, as a rider's camera goes
                    setattr(node, target, channel.sampler.between(playback._previous, playback._time, alpha))
                else:
                    setattr(node, target, channel.at(time))

    @property
    def state_size(self) -> int:
        return len(self.playbacks) * ClipPlayback.STATE.size + sum(each.state.size for each in self._deforming.values())

    def save(self) -> bytes:
        clocks = [playback._save() for playback in self.playbacks]
        return b"".join(clocks + [deformer.save() for deformer in self._deforming.values()])

    def load(self, data: bytes) -> bool:
        """Whether any collider changed shape."""
        at, reshaped = 0, False
        for playback in self.playbacks:
            playback._load(data[at : (at := at + ClipPlayback.STATE.size)])
        for deformer in self._deforming.values():
            reshaped |= deformer.load(data[at : (at := at + deformer.state.size)])
        self._unposed = dict.fromkeys(self.playbacks)
        self._held = {playback: None for playback in self._triggered if playback.speed > 0}
        self._schedule.top_priority = max((playback._priority for playback in self.playbacks), default=0)
        return reshaped

    def _obey_triggers(self, world: World) -> None:
        held = {playback: None for trigger in world.occupied for playback in self._plays.get(trigger, ())}
        suspects = (self._held | held | self._schedule.awake).keys() & self._triggered.keys()
        for playback in sorted(suspects, key=self._triggered.__getitem__):
            if (playback in held) != (playback.speed > 0):
                playback.play(1 if playback in held else -1)
        self._held = held

    def _add(self, clip: Clip) -> None:
        channels = {
            (channel.node, channel.target): channel
            for channel in clip.channels
            if channel.node.scene
            and moves(channel)
            and not (channel.node in self._props and channel.target in TRANSFORM)
        }
        seamless = all(_gap(channel) < SEAM for (_, target), channel in channels.items() if target in RIGID)
        suffixed = clip.name.lower().endswith(HOLD)
        name = clip.name[: -len(HOLD)] if suffixed else clip.name
        playback = ClipPlayback(name, clip, seamless, -len(self.playbacks), self._schedule)
        playback.loop = not (suffixed or lower_keys(clip.extras).get("hold"))
        if not playback.loop or any(key in self._animated for key in channels):
            playback.pause()
        self._named[name.casefold(), None][playback] = None
        for (node, target), channel in channels.items():
            self._animated[node, target].channels[playback] = channel
            for scope in *node.ancestors(), None:
                self._named[name.casefold(), scope][playback] = None
                self._moving.setdefault((plain_name(node.name).casefold(), scope), playback)
        self._targets[playback] = list(channels)
        self.playbacks.append(playback)

    def _link(self, node: Node) -> ChainLink:
        return ChainLink(node, *(self._animated.get((node, target)) or getattr(node, target) for target in TRANSFORM))

    def _is_animated(self, node: Node) -> bool:
        return any((node, target) in self._animated for target in (*TRANSFORM, "morph_weights"))


def moves(channel: Channel) -> bool:
    """Exporters write keys for much that never moves."""
    values = channel.values
    keys, tangents = (values[:, 1], values[:, ::2]) if channel.interpolation == "cubic" else (values, 0)
    return bool(max(np.ptp(keys, axis=0).max(initial=0), np.abs(tangents).max(initial=0)) > STILL)


def _gap(channel: Channel) -> float:
    """How far the last key is from the first."""
    first, last = channel.keys[0], channel.keys[-1]
    last = transforms.same_hemisphere(last, first) if channel.target == "rotation" else last
    return float(np.abs(first - last).max())

"""Plays a model's clips by name, in layers."""

import difflib
import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from fpsgl.animation.action import Action, seconds
from fpsgl.animation.clip_files import load_clips
from fpsgl.animation.clip_names import find_clip
from fpsgl.animation.humanoid import Humanoid, find_humanoid
from fpsgl.animation.tracks import MASK_BITS, Layer, clip_track
from fpsgl.scene import Channel, Clip, Model, Node, NodeGroup, Scene, values
from fpsgl.scene.values import Array, Vector

NO_MOTION = 0.0, 0.0, 0.0
BASE, OVERLAY, ADDITIVE = range(3)  # the order of layers: unmasked loops, all other clips, and additive ones


class _Playing(NamedTuple):
    action: Action
    order: int
    scope: frozenset[int] | None  # the bones that its mask names
    morphs: list[tuple[int, Channel, float]]  # each with its bone, and the time of the clip's first key


class ClipPlayer:
    """What an `Animator` and a character have in common. Its bones are a copy's root, and then that copy's nodes."""

    _has_locomotion = False  # under all of its actions

    def __init__(self, clips: Iterable[Clip]) -> None:
        self.root_motion: Vector = NO_MOTION  # how far clips played with `root_motion` went in the last update
        self._clips = list(clips)
        self._playing: list[_Playing] = []
        self._travels = False  # whether any action has root motion
        self._morphed: dict[int, Array] = {}  # the weights that each bone had before any clip

    def _bind(self, copy: Model, *others: Node) -> None:
        self._originals, self._nodes = list(copy.nodes), [copy.root, *copy.nodes.values(), *others]
        self._bones = {node: bone for bone, pair in enumerate(copy.nodes.items(), 1) if pair[1].scene for node in pair}
        self._poser = NodeGroup(node if node.scene else copy.root for node in self._nodes).poser()

    @property
    def clip_names(self) -> list[str]:
        return [clip.name for clip in self._clips]

    @property
    def actions(self) -> list[Action]:
        """Those that show, from the bottom layer up."""
        return [playing.action for playing in self._playing]

    def play(
        self,
        clip: str,
        fade: float = 0.1,
        loop: bool = False,
        speed: float = 1,
        mask: str | Node | Sequence[str | Node] | None = None,
        *,
        weight: float = 1,
        hold: bool = False,
        additive: bool = False,
        root_motion: bool = False,
    ) -> Action:
        """Cross-fades to a clip, in `fade` seconds, from whatever had the same mask.

        A one-shot plays over a loop, and fades back to it. With `hold`, or with nothing under it, it stays at its end.
        """
        found, fade = find_clip(self._clips, values.instance_of(str)(clip, "clip")), seconds(fade, "fade")
        baked = clip_track(found, self._bones, self._nodes, bool(root_motion))
        scope, bits = None, baked.mask
        if mask is not None:
            tops = [self.bone(each) for each in ([mask] if isinstance(mask, str | Node) else mask)]
            scope = frozenset(self._bones[node] for top in tops for node in top.walk() if node in self._bones)
            bits = bits * np.isin(np.arange(len(bits)), list(scope))
        action = Action(found, baked, bits, fade=fade, loop=loop, hold=hold, additive=additive)
        action.speed, action.weight = speed, weight
        action.time = action.duration if action.speed < 0 else 0
        order = ADDITIVE if additive else BASE if loop and mask is None else OVERLAY
        channels = (each for each in found.channels if each.target == "morph_weights" and each.node in self._bones)
        playing = _Playing(action, order, scope, [(self._bones[each.node], each, found.start) for each in channels])
        self._make_way(playing, fade)
        self._travels |= baked.path is not None
        self._playing = sorted([*self._playing, playing], key=itemgetter(1))
        return action

    def stop(self, fade: float | None = None) -> None:
        """Fades out every action."""
        for playing in self._playing:
            playing.action.stop(fade)

    def bone(self, name: str | Node) -> Node:
        """This copy's node of that name, in any letter case. A humanoid's parts also go by "right_hand" and so on."""
        if isinstance(name, Node):
            if name not in self._bones:
                raise ValueError(f"{name} is not a bone of this model")
            return self._nodes[self._bones[name]]
        values.instance_of(str)(name, "a bone's name")
        nodes = [node for node in self._nodes[1 : len(self._originals) + 1] if node.scene]
        nodes.sort(key=lambda node: bool(node.parts))  # a rigid part often has its bone's name
        spellings: tuple[Callable[[str], str], ...] = (str, lambda text: text.rpartition(":")[2].casefold())
        for spelled in spellings:
            if found := next((node for node in nodes if spelled(node.name) == spelled(name)), None):
                return found
        parts = self._humanoid.parts if self._humanoid else {}
        if name.casefold() in parts:
            return self.bone(parts[name.casefold()])
        nearest = difflib.get_close_matches(name, {*(node.name for node in nodes), *parts}, n=5, cutoff=0)
        raise ValueError(f"no bone is called {name!r}; the nearest are {', '.join(map(repr, nearest))}")

    def socket(self, bone: str | Node) -> Node:
        """A new node on a bone, under which a unit is a metre, whatever the rig's own scale is now."""
        parent = self.bone(bone)
        lengths = np.linalg.norm(parent.world_matrix[:3, :3], axis=1)
        node: Node = parent.scene.add(name="socket", parent=parent, scale=1 / np.where(lengths > 0, lengths, 1))
        return node

    def add_clips(self, source: str | os.PathLike[str] | Scene) -> list[str]:
        """Takes the clips of another file, retargeted if its skeleton differs. Returns their names."""
        clips = load_clips(source, self._originals[0].scene)
        self._clips = [*(clip for clip in self._clips if all(clip.name != new.name for new in clips)), *clips]
        return [clip.name for clip in clips]

    @cached_property
    def _humanoid(self) -> Humanoid | None:
        return find_humanoid(self._originals[0].scene) if self._originals else None

    def _make_way(self, new: _Playing, fade: float) -> None:
        for old in self._playing:
            action, is_rival = old.action, old.scope == new.scope and (old.order == ADDITIVE) == (new.order == ADDITIVE)
            if not is_rival or action._successor or not (action._mask & new.action._mask).any():
                continue
            if action.loop and not (new.action.loop or new.action.hold):
                continue
            if old.order <= new.order and not action._is_leaving:
                action.finished, action._successor = True, new.action
            elif old.order > new.order or not fade:
                action.stop(fade)

    def _advance(self, dt: float) -> list[Callable[[], object]]:
        """Returns the callbacks that are due, to call once the pose is set."""
        events, under = [], self._has_locomotion
        for action, order, _, _ in self._playing:
            events += action._advance(dt, stays=not under and order != ADDITIVE)
            under = under or not action.finished or action.hold
        if self._travels:
            self._gather_root_motion()
        self._playing = [playing for playing in self._playing if not playing.action._is_over]
        return [callback for _, callback in sorted(events, key=itemgetter(0))] if events else []

    def _gather_root_motion(self) -> None:
        travel, uncovered = np.zeros(3), 1.0
        for action, order, scope, _ in reversed(self._playing):
            share = action.weight * action._shown(0)
            if action._baked.path is not None:
                travel += action._travel() * share * uncovered
            uncovered *= 1 - share * (scope is None and order != ADDITIVE)
        self.root_motion = tuple((travel @ self._nodes[0].world_matrix[:3, :3]).tolist()) if travel.any() else NO_MOTION
        self._travels = any(playing.action._baked.path is not None for playing in self._playing)

    def _action_layers(self, rewind: float = 0) -> list[Layer]:
        """Also sets the morph weights, which the core does not blend."""
        layers, morphs = [], dict(self._morphed)
        for playing in self._playing:
            own = playing.action._layers(rewind)
            layers += own
            for bone, channel, start in playing.morphs:
                under = morphs.get(bone, self._morphed.setdefault(bone, self._nodes[bone].morph_weights))
                for _, time, weight, mask, additive in own:
                    if mask and mask[bone] & MASK_BITS["morph_weights"]:
                        sample = np.array(channel.at(start + time))
                        under = np.concatenate([under, np.zeros(len(sample))])[: len(sample)]
                        under = under + weight * (sample - (channel.at(start) if additive else under))
                morphs[bone] = under
        for bone, weights in morphs.items():
            if self._nodes[bone].scene:
                self._nodes[bone].morph_weights = weights
            if weights is self._morphed[bone] and not any(playing.morphs for playing in self._playing):
                del self._morphed[bone]
        return layers


class Animator(ClipPlayer):
    """For a `model` from `Scene.add_scene`, whose clips a level then no longer plays by itself."""

    def __init__(self, model: Model) -> None:
        if not isinstance(model, Model):
            raise TypeError(f"model must come from scene.add_scene(...), not be a {type(model).__name__}")
        super().__init__(model.animations)
        self.model = model
        self._bind(model)
        scene, own = model.root.scene, set(model.animations)
        scene.animations[:] = [clip for clip in scene.animations if clip not in own]

    def update(self, dt: float) -> None:
        """Advances every action, poses the model, moves it by any root motion, and then calls the events passed."""
        self.root_motion = NO_MOTION
        events = self._advance(dt) if (dt := seconds(dt, "dt")) and self._playing else ()
        self._poser.pose(self._action_layers())
        if self.root_motion is not NO_MOTION:
            self._poser.shift(0, self.root_motion)
        for callback in events:
            callback()

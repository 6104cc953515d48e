"""Keyframed animation of nodes, as glTF defines it."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fpsgl._core import ChannelSampler
from fpsgl.scene import values as check
from fpsgl.scene.node import Node
from fpsgl.scene.transforms import Components, lerp, quat_normalized, slerp
from fpsgl.scene.values import Array

Target: TypeAlias = Literal["position", "rotation", "scale", "morph_weights"]
Interpolation: TypeAlias = Literal["step", "linear", "cubic"]

_WIDTHS = {"position": 3, "rotation": 4, "scale": 3, "morph_weights": None}


class Channel:
    """Keys for one attribute of one node, and their sampler. It holds its first and last key outside them.

    `values` is [keys, width], or for "cubic" [keys, 3, width]: the tangent in, the value and the tangent out.
    """

    def __init__(
        self, node: Node, target: Target, times: ArrayLike, values: ArrayLike, interpolation: Interpolation = "linear"
    ) -> None:
        self.node: Node = check.instance_of(Node)(node, "node")
        self.target: Target = check.one_of(*_WIDTHS)(target, "target")
        self.interpolation: Interpolation = check.one_of("step", "linear", "cubic")(interpolation, "interpolation")
        self.times = check.array(times, "times", (None,))
        if not len(self.times) or (self.times[1:] < self.times[:-1]).any():
            raise ValueError("times must hold one or more keys, in rising order")
        tangents = (3,) if interpolation == "cubic" else ()
        self.values = check.array(values, "values", (len(self.times), *tangents, _WIDTHS[target]))

    def on(self, node: Node) -> "Channel":
        """The same keys, for another node."""
        channel = object.__new__(Channel)  # a model has thousands, and `copy` takes five times as long
        channel.__dict__ = self.__dict__ | {"node": node}
        return channel

    def at(self, time: float) -> Components:
        """The value as plain floats, with the same bits on every machine."""
        value = self.sampler.at(time)
        return tuple(value) if self.target == "rotation" else value

    def sample(self, time: ArrayLike) -> Array:
        """`at` as an array: [width] for one time, or [N, width] for N."""
        times, keys = np.ravel(time), self.keys.T
        before = np.maximum(self.times.searchsorted(times, "right") - 1, 0)
        after = np.minimum(before + 1, len(self.times) - 1)
        span = self.times[after] - self.times[before]
        t = np.maximum((times - self.times[before]) / np.where(span > 0, span, np.inf), 0)
        value: Components = keys[:, before]
        if self.interpolation == "linear":
            value = (slerp if self.target == "rotation" else lerp)(value, keys[:, after], t)
        elif self.interpolation == "cubic":
            value = self._hermite(value, keys[:, after], self.values[before, 2].T, self.values[after, 0].T, span, t)
        return np.transpose(value).reshape(*np.shape(time), len(keys))

    @cached_property
    def keys(self) -> Array:
        """[keys, width], without tangents. Rotations are normalised."""
        keys = self.values[:, 1] if self.interpolation == "cubic" else self.values
        return np.transpose(quat_normalized(keys.T)) if self.target == "rotation" else keys

    def hull(self) -> Array:
        """Its keys, and the Bezier control points between them: the curve stays inside these."""
        if self.interpolation != "cubic":
            return self.keys
        keys, thirds = self.keys, np.diff(self.times)[:, None] / 3
        return np.vstack([keys, keys[:-1] + thirds * self.values[:-1, 2], keys[1:] - thirds * self.values[1:, 0]])

    @cached_property
    def sampler(self) -> ChannelSampler:
        tangents = self.values[:, ::2] if self.interpolation == "cubic" else None
        return ChannelSampler(self.times, self.keys, tangents, self.interpolation == "step", self.target == "rotation")

    def _hermite(
        self, start: Components, end: Components, leaving: Components, arriving: Components, span: Any, t: Any
    ) -> Components:
        value = [
            a + t * t * (3 - 2 * t) * (b - a) + span * t * (1 - t) * ((1 - t) * out - t * into)
            for a, b, out, into in zip(start, end, leaving, arriving, strict=True)
        ]
        return quat_normalized(value) if self.target == "rotation" else value


class Clip:
    def __init__(self, name: str, channels: Iterable[Channel], extras: dict[str, Any] | None = None) -> None:
        self.name = name
        self.extras = extras or {}
        self.channels = tuple(channels)
        self._original: Clip | None = None
        self.start = min((float(channel.times[0]) for channel in self.channels), default=0.0)
        self.duration = max((float(channel.times[-1]) for channel in self.channels), default=0.0)

    @property
    def original(self) -> "Clip":
        """The first of the clips that share all of these keys: itself, unless it was copied with a model."""
        return self._original or self

    def apply(self, time: float, loop: bool = True) -> None:
        """Poses its nodes as they are `time` seconds in.

        A loop goes back to `start`, its first key. Blender's is at frame 1, and holding it each time would be a stall.
        """
        time = check.between(-1e30)(time, "time")
        start = max(self.start, 0)
        if loop and self.duration > start and not 0 <= time < self.duration:
            time = start + (time - start) % (self.duration - start)
        for channel in self.channels:
            if channel.node.scene is not None:
                setattr(channel.node, channel.target, channel.at(time))

    def retargeted(self, nodes: dict[Node, Node]) -> "Clip":
        """The same keys on other nodes. Channels whose node is not in `nodes` are left out."""
        channels = tuple(channel.on(nodes[channel.node]) for channel in self.channels if channel.node in nodes)
        if len(channels) < len(self.channels):
            return Clip(self.name, channels, dict(self.extras))
        clip = copy(self)
        clip.channels, clip.extras, clip._original = channels, dict(self.extras), self.original
        return clip

    def __repr__(self) -> str:
        return f"<Clip {self.name!r} of {self.duration:.3g} s>"

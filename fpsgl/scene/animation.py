"""Keyframed animation of nodes, as glTF defines it."""

from collections.abc import Iterable
from copy import copy
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fpsgl.scene import transforms
from fpsgl.scene import values as check
from fpsgl.scene.node import Node
from fpsgl.scene.values import Array

Target: TypeAlias = Literal["position", "rotation", "scale", "morph_weights"]
Interpolation: TypeAlias = Literal["step", "linear", "cubic"]

_WIDTHS = {"position": 3, "rotation": 4, "scale": 3, "morph_weights": None}


class Channel:
    """Keys for one attribute of one node.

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

    def sample(self, time: ArrayLike) -> Array:
        """[width] for one time, or [N, width] for N. It holds its first and last key outside them."""
        time, last = np.asarray(time, float), len(self.times) - 1
        before = np.maximum(self.times.searchsorted(time, "right") - 1, 0)
        after = np.minimum(before + 1, last)
        span = self.times[after] - self.times[before]
        amount = np.clip((time - self.times[before]) / np.where(span > 0, span, np.inf), 0, 1)
        start, end, t = self.values[before], self.values[after], amount[..., None]
        if self.interpolation == "step":
            value = start
        elif self.interpolation == "cubic":
            slopes = span[..., None] * t * (1 - t) * ((1 - t) * start[..., 2, :] - t * end[..., 0, :])
            value = start[..., 1, :] + t * t * (3 - 2 * t) * (end[..., 1, :] - start[..., 1, :]) + slopes
        elif self.target == "rotation":
            value = transforms.slerp(start, end, amount)
        else:
            value = start + t * (end - start)
        if self.target == "rotation":
            value = np.where(value.any(axis=-1, keepdims=True), transforms.normalized(value), (0, 0, 0, 1))
        return np.asarray(value)


class Clip:
    def __init__(self, name: str, channels: Iterable[Channel], extras: dict[str, Any] | None = None) -> None:
        self.name = name
        self.extras = extras or {}
        self.channels = tuple(channels)
        self.start = min((float(channel.times[0]) for channel in self.channels), default=0.0)
        self.duration = max((float(channel.times[-1]) for channel in self.channels), default=0.0)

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
                setattr(channel.node, channel.target, channel.sample(time))

    def retargeted(self, nodes: dict[Node, Node]) -> "Clip":
        """The same keys on other nodes. Channels whose node is not in `nodes` are left out."""
        channels = [copy(channel) for channel in self.channels if channel.node in nodes]
        for channel in channels:
            channel.node = nodes[channel.node]
        return Clip(self.name, channels, dict(self.extras))

    def __repr__(self) -> str:
        return f"<Clip {self.name!r} of {self.duration:.3g} s>"

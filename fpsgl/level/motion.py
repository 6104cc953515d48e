"""Keyframes and rigid motion from + - * / and sqrt alone.

Platforms feed the simulation, so their poses must have the same bits in every run. Trigonometry and numpy's matrix
products differ between systems, and plain floats are quicker for one pose anyway.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import TypeAlias

from fpsgl.scene import Channel
from fpsgl.scene.values import Quaternion, Vector

Floats: TypeAlias = Sequence[float]

NO_TURN = (0.0, 0.0, 0.0, 1.0)
NEARLY_PARALLEL = 0.9999  # a cosine at which a straight blend is within 1e-7 radians of the arc


class Track:
    """A channel, sampled one time at a time."""

    def __init__(self, channel: Channel) -> None:
        self._times: list[float] = channel.times.tolist()
        self._interpolation, self._turns = channel.interpolation, channel.target == "rotation"
        cubic = channel.interpolation == "cubic"
        self._keys: list[Floats] = (channel.values[:, 1] if cubic else channel.values).tolist()
        self._tangents: list[list[Floats]] = channel.values[:, ::2].tolist() if cubic else []
        if self._turns:
            self._keys = [unit(key) for key in self._keys]

    def at(self, time: float) -> Floats:
        after = bisect_right(self._times, time)
        if after in (0, len(self._times)) or self._interpolation == "step":
            return self._keys[max(after - 1, 0)]
        start, end = self._keys[after - 1], self._keys[after]
        span = self._times[after] - self._times[after - 1]
        t = (time - self._times[after - 1]) / span
        if self._interpolation == "linear":
            return self.blend(start, end, t)
        terms = zip(start, end, self._tangents[after - 1][1], self._tangents[after][0], strict=True)
        value = [
            a + t * t * (3 - 2 * t) * (b - a) + span * t * (1 - t) * ((1 - t) * leaving - t * arriving)
            for a, b, leaving, arriving in terms
        ]
        return unit(value) if self._turns else value

    def blend(self, start: Floats, end: Floats, amount: float) -> Floats:
        return slerp(start, end, amount) if self._turns else lerp(start, end, amount)

    def hull(self) -> list[Floats]:
        """Its keys, and the Bezier control points between them: the curve stays inside these."""
        points = list(self._keys)
        for key in range(1, len(self._tangents)):
            third = (self._times[key] - self._times[key - 1]) / 3
            points.append([a + third * b for a, b in zip(self._keys[key - 1], self._tangents[key - 1][1], strict=True)])
            points.append([a - third * b for a, b in zip(self._keys[key], self._tangents[key][0], strict=True)])
        return points

    def gap(self) -> float:
        """How far the last key is from the first."""
        first, last = self._keys[0], self._keys[-1]
        sign = -1 if self._turns and dot(first, last) < 0 else 1
        return max((abs(a - sign * b) for a, b in zip(first, last, strict=True)), default=0)


def lerp(start: Floats, end: Floats, amount: float) -> Floats:
    return [a + (b - a) * amount for a, b in zip(start, end, strict=True)]


def slerp(start: Floats, end: Floats, amount: float) -> Quaternion:
    """The normalised sum of two unit quaternions is exactly halfway, so halve the arc until it is all but straight."""
    if dot(start, end) < 0:
        end = [-part for part in end]
    while dot(start, end) < NEARLY_PARALLEL:
        middle = unit((start[0] + end[0], start[1] + end[1], start[2] + end[2], start[3] + end[3]))
        start, end, amount = (start, middle, 2 * amount) if amount < 0.5 else (middle, end, 2 * amount - 1)
    return unit(lerp(start, end, amount))


def dot(a: Floats, b: Floats) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]


def unit(q: Floats) -> Quaternion:
    length = math.sqrt(dot(q, q))
    return (q[0] / length, q[1] / length, q[2] / length, q[3] / length) if length > 1e-100 else NO_TURN


def multiply(first: Floats, second: Floats) -> Quaternion:
    """Turns by `second`, then by `first`."""
    (ax, ay, az, aw), (bx, by, bz, bw) = first, second
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by + ay * bw + az * bx - ax * bz,
        aw * bz + az * bw + ax * by - ay * bx,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def inverse(q: Floats) -> Quaternion:
    return -q[0], -q[1], -q[2], q[3]


def place(point: Floats, position: Floats, rotation: Floats) -> Vector:
    """R point + position."""
    x, y, z, _ = multiply(multiply(rotation, (*point, 0.0)), inverse(rotation))
    return x + position[0], y + position[1], z + position[2]

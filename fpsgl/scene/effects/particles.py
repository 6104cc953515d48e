"""Particles that are thrown out and fly by themselves.

A flight under gravity and drag has a closed form, so nothing is stepped: a particle costs time only when it is drawn.
"""

import math
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from fpsgl.scene import values
from fpsgl.scene.effects import quads
from fpsgl.scene.effects.placed import Placed
from fpsgl.scene.effects.styles import MOST_PARTICLES, ParticleStyle
from fpsgl.scene.material import Texture
from fpsgl.scene.values import Array, Check, Numbers, Vector

LEAST_DRAG = 0.01  # the formula divides by it
FADE_IN = 0.12  # of the life of a particle that the level lights, which would otherwise pop into being
MOST_PIECES = 64  # bursts that wait to be joined into one array
# A particle's numbers: its first quad, and then these.
VELOCITY, END_COLOR = slice(16, 19), slice(19, 22)
LIFE, GRAVITY, DRAG, GROWTH, SPIN, STREAK, COLUMNS = range(22, 29)


@dataclass(eq=False)
class Emitter(Placed):
    """Throws out particles all the time. Those in flight outlive it."""

    styles: tuple[ParticleStyle, ...]
    _: KW_ONLY
    direction: Numbers = (0, 1, 0)
    rate: float = 1.0  # multiplies each style's count a second
    scale: float = 1.0

    checks: ClassVar[dict[str, Check]] = Placed.checks | {
        "direction": values.direction,
        "rate": values.between(0, 1e6),
        "scale": values.between(0, 1e3),
    }


class Pool:
    """The particles of one image, the oldest first."""

    def __init__(self) -> None:
        self.pieces: list[tuple[Array, Array]] = []  # float64 origins with times of birth, and float32 numbers

    def __len__(self) -> int:
        return sum(len(starts) for starts, _ in self.pieces)

    def joined(self, now: float, most: int = MOST_PARTICLES) -> tuple[Array, Array]:
        """Without the dead."""
        starts, numbers = map(np.concatenate, zip(*self.pieces, strict=True)) if self.pieces[1:] else self.pieces[0]
        alive = np.flatnonzero(now - starts[:, 3] < numbers[:, LIFE])
        if min(len(alive), most) < len(starts):
            alive = alive[max(len(alive) - most, 0) :]
            starts, numbers = starts.take(alive, axis=0), numbers.take(alive, axis=0)
        self.pieces = [(starts, numbers)]
        return starts, numbers


class ParticleSystem:
    def __init__(self) -> None:
        self._pools: dict[Texture, Pool] = {}
        self._held = self._loose = 0  # particles in the pools, dead or alive; bursts since the dead were dropped

    @cached_property
    def random(self) -> "np.random.Generator":
        """Its own, so that effects never change a game."""
        return np.random.default_rng(0)

    def count(self, now: float) -> int:
        pieces = (piece for pool in self._pools.values() for piece in pool.pieces)
        return sum(int((now - starts[:, 3] < numbers[:, LIFE]).sum()) for starts, numbers in pieces)

    def spawn(self, style: ParticleStyle, starts: Array, direction: Vector, scale: float) -> None:
        """`starts` is [N, 4]: where and when."""
        count, random = len(starts), self.random
        life, speed, size = 1 - style.variety * random.random((3, count))
        row = np.zeros(COLUMNS, "f4")
        row[quads.COLOR], row[END_COLOR] = style.color, style.color if style.end_color is None else style.end_color
        row[quads.OPACITY], row[quads.GLOW], row[quads.AXIS] = style.opacity, style.glow, direction
        row[quads.BLEND], row[quads.ASPECT] = quads.ADDITIVE if style.additive else quads.SOFT, 1
        row[quads.FACING] = quads.FLAT if style.flat else quads.STREAK if style.streak else quads.CAMERA
        row[GRAVITY], row[DRAG], row[GROWTH] = style.gravity * scale, max(style.drag, LEAST_DRAG), style.growth
        row[STREAK] = style.streak
        numbers = np.tile(row, (count, 1))
        numbers[:, LIFE], numbers[:, quads.SIZE] = style.seconds * life, style.size * scale * size
        numbers[:, VELOCITY] = (
            self._within_cone(direction, style.spread, count) * (style.speed * scale * speed)[:, None]
        )
        if style.radius:
            reach = style.radius * scale * np.cbrt(random.random((count, 1)))
            numbers[:, quads.POSITION] = self._within_cone(direction, 180, count) * reach
        if style.spin:
            angle, spin = random.uniform(-1, 1, (2, count))
            numbers[:, quads.ANGLE], numbers[:, SPIN] = angle * math.pi, spin * math.radians(style.spin)
        self._pools.setdefault(style.image, Pool()).pieces.append((starts, numbers))
        self._held, self._loose = self._held + count, self._loose + 1

    def tidy(self, now: float) -> None:
        """Keeps memory bounded where nothing is drawn."""
        if self._held > MOST_PARTICLES or self._loose > MOST_PIECES:
            self._drop_dead(now)

    def in_flight(self, now: float, eye: Array) -> Iterator[quads.Quads]:
        self._drop_dead(now)
        for image, pool in self._pools.items():
            yield quads.Quads(image, _in_flight(*pool.pieces[0], now, eye))

    def _drop_dead(self, now: float) -> None:
        self._pools = {image: pool for image, pool in self._pools.items() if len(pool.joined(now)[0])}
        self._held, self._loose = sum(map(len, self._pools.values())), 0
        if self._held > MOST_PARTICLES:
            for pool in self._pools.values():
                pool.joined(now, len(pool) * MOST_PARTICLES // self._held)
            self._held = MOST_PARTICLES

    def _within_cone(self, axis: Vector, degrees: float, count: int) -> Array:
        """Unit vectors, spread evenly."""
        rise, turn = self.random.random((2, count))
        along, turn = 1 - rise * (1 - math.cos(math.radians(degrees))), 2 * math.pi * turn
        out = np.sqrt(np.maximum(1 - along * along, 0))
        return np.asarray(np.array([out * np.cos(turn), out * np.sin(turn), along]).T @ quads.axes_round(axis))


def _in_flight(starts: Array, numbers: Array, now: float, eye: Array) -> Array:
    """With drag k, v = v0 e^(-kt) + g (1 - e^(-kt)) / k, and the path is its integral."""
    given = np.ascontiguousarray(numbers.T)  # whole columns are several times faster to work on
    rows = given[: quads.COLUMNS].copy()
    age = np.maximum(now - starts[:, 3], 0).astype("f4")
    drag, spent = given[DRAG], age / given[LIFE]
    coasted = -np.expm1(-drag * age) / drag
    rows[quads.POSITION] += (starts[:, :3] - eye).T + given[VELOCITY] * coasted
    rows[1] -= given[GRAVITY] * (age - coasted) / drag
    if given[STREAK].any():
        velocity = given[VELOCITY] * (1 - drag * coasted)
        velocity[1] -= given[GRAVITY] * coasted
        rows[quads.AXIS] = np.where(given[quads.FACING] == quads.STREAK, velocity * given[STREAK], given[quads.AXIS])
    rows[quads.SIZE] *= 1 + (given[GROWTH] - 1) * np.where(given[GROWTH] > 1, spent * (2 - spent), spent)
    rows[quads.COLOR] += (given[END_COLOR] - given[quads.COLOR]) * spent
    rows[quads.ANGLE] += given[SPIN] * age
    swells = (given[quads.GLOW] == 0) & (given[GROWTH] > 1)
    rows[quads.OPACITY] *= np.where(swells, np.minimum(spent / FADE_IN, 1) * (1 - spent), 1 - spent * spent * spent)
    return np.asarray(rows.T)

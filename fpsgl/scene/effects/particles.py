"""Particles that are thrown out and fly by themselves.

A flight under gravity and drag has a closed form, so nothing is stepped: a particle costs time only when it is drawn.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from fpsgl._core import ParticlePool
from fpsgl.scene import values
from fpsgl.scene.effects import quads
from fpsgl.scene.effects.placed import Placed
from fpsgl.scene.effects.styles import MOST_PARTICLES, ParticleStyle
from fpsgl.scene.material import Texture
from fpsgl.scene.values import Array, Check, Numbers, Vector

MOST_BURSTS = 64  # after which the dead are dropped, if nothing has drawn them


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


class ParticleSystem:
    def __init__(self) -> None:
        self._pools: dict[Texture, ParticlePool] = {}
        self._held = self._loose = 0  # particles in the pools, dead or alive; bursts since the dead were dropped

    @cached_property
    def random(self) -> "np.random.Generator":
        """Its own, so that effects never change a game."""
        return np.random.default_rng(0)

    def count(self, now: float) -> int:
        return sum(pool.alive(now) for pool in self._pools.values())

    def spawn(self, style: ParticleStyle, starts: ArrayLike, direction: Vector, scale: float) -> None:
        """`starts` is [N, 4]: where and when."""
        blend = quads.ADDITIVE if style.additive else quads.SOFT
        facing = quads.FLAT if style.flat else quads.STREAK if style.streak else quads.CAMERA
        quad = 0, 0, 0, 0, *style.color, style.opacity, *direction, 0, style.glow, blend, 1, facing
        if (pool := self._pools.get(style.image)) is None:
            pool = self._pools[style.image] = ParticlePool()
        before = len(pool)
        pool.spawn(style, quad, starts, quads.axes_round(direction), scale, self.random.random)
        self._held, self._loose = self._held + len(pool) - before, self._loose + 1

    def tidy(self, now: float) -> None:
        """Keeps memory bounded where nothing is drawn."""
        if self._held > MOST_PARTICLES or self._loose > MOST_BURSTS:
            self._drop_dead(now)

    def in_flight(self, now: float, eye: Array) -> Iterator[quads.Quads]:
        self._drop_dead(now)
        for image, pool in self._pools.items():
            yield quads.Quads(image, pool.quads(now, eye.tolist()))

    def _drop_dead(self, now: float) -> None:
        self._pools = {image: pool for image, pool in self._pools.items() if pool.drop_dead(now, MOST_PARTICLES)}
        self._held, self._loose = sum(map(len, self._pools.values())), 0
        if self._held > MOST_PARTICLES:
            for pool in self._pools.values():
                pool.drop_dead(now, len(pool) * MOST_PARTICLES // self._held)
            self._held = MOST_PARTICLES

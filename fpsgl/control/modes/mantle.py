"""Climbing on to a ledge, from the air or out of water."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fpsgl._core import SKIN_WIDTH, Character
from fpsgl.control.inputs import Input
from fpsgl.control.modes.mode import MovementMode
from fpsgl.control.modes.swim import float_depth
from fpsgl.control.modes.vectors import UP, ZERO, cast_down, combine, heading, sweep
from fpsgl.control.settings import State
from fpsgl.scene.transforms import dot
from fpsgl.scene.values import Vector

if TYPE_CHECKING:
    from fpsgl.control.player import Player

ARM = 0.2  # metres from the capsule to a wall within reach,
SWIMMERS_ARM = 0.6  # and to a bank
BANK = 0.5  # metres above the surface
LOWEST_LEDGE = 0.1  # metres above the foot; the foot catches a lower one by itself
TOLERANCE = 0.02  # metres
PUSHING = 0.3  # of the input, into the wall
INSETS = (0.04, 0.2, 0.45)  # metres beyond the wall at which its top is looked for: a fence, a bevel, a cliff
BANK_INSETS = (*INSETS, 0.8, 1.2, 1.6, 2.0)  # a bank that is just too steep to walk leans back as far as it rises
LIFTS = (0.0, 0.12, 0.3)  # metres above that top at which to cross it, for ground that slopes
LEVEL_ENOUGH = 0.7  # of a top's normal
MOST_FLOORS = 4
BANK_JUMP_BUFFER = 0.5  # seconds


@dataclass
class Mantle(MovementMode):
    """Straight up, and then straight over the edge."""

    name, priority, restores_jumps, state = "mantle", -1, True, State.CLIMB
    gait: str | None = None
    way: Vector = ZERO
    rise: float = 0.0  # metres
    run: float = 0.0
    gone: float = 0.0
    jumped_at: float = -math.inf

    @property
    def phase(self) -> float:  # type: ignore[override]
        return self.gone / (self.rise + self.run)

    def starts(self, player: Player, input: Input) -> bool:
        body, settings, way = player.character, player.settings, heading(player.move_direction(input))
        if player.mode == "swim":
            self.jumped_at = player.time if input.jump else self.jumped_at
            at_surface = body.water_depth < float_depth(player) + BANK
            if at_surface and player.time - self.jumped_at < BANK_JUMP_BUFFER:
                return self._plan(player, way if any(way) else player.facing, SWIMMERS_ARM, body.water_depth + BANK)
            return at_surface and any(way) and self._plan(player, way, ARM, body.water_depth)  # a ledge under water
        if body.grounded or not (settings.mantle.height and any(way)) or player.mode != "walk":
            return False
        if not self._plan(player, way, ARM, settings.mantle.height):
            return False
        rising = max(player.velocity[1], 0) if settings.move.air_control else 0
        return rising * rising <= 2 * settings.air.gravity * self.rise  # or the jump will do by itself

    def enter(self, player: Player) -> None:
        self.gone, self.jumped_at = 0.0, -math.inf
        wall = sweep(player.character, player.position, combine((self.way, self.run)))
        player.character.base = wall and wall.collider

    def step(self, player: Player, input: Input, dt: float) -> Vector | None:
        before, self.gone = self.gone, min(self.gone + player.settings.mantle.speed * dt, self.rise + self.run)
        if before < self.rise < self.gone:  # a diagonal would meet the edge
            self.gone = self.rise
        if player.view == "third":
            player.facing = self.way
        way = UP if before < self.rise else self.way
        return combine((way, (self.gone - before) / dt)) if self.gone > before else None

    def exit(self, player: Player) -> None:
        player.velocity = ZERO

    def _plan(self, player: Player, way: Vector, arm: float, highest: float) -> bool:
        body, foot = player.character, player.position
        wall = sweep(body, foot, combine((way, arm)))
        if not wall or isinstance(wall.collider, Character) or dot(way, heading(wall.normal)) > -PUSHING:
            return False
        if wall.normal[1] > LEVEL_ENOUGH:
            return False
        way = combine((heading(wall.normal), -1))
        for inset in BANK_INSETS if player.mode == "swim" else INSETS:
            run = dot(combine((wall.point, 1), (foot, -1)), way) + inset
            for top in _tops(body, combine((foot, 1), (way, run)), highest + TOLERANCE):
                for gait, lift in ((gait, lift) for gait in ("idle", "crouch") for lift in LIFTS):
                    rise = top + lift + 2 * SKIN_WIDTH
                    if _is_clear(body, way, rise, run, player.settings.gaits[gait].height):
                        self.gait, self.way, self.rise, self.run = gait, way, rise, run
                        return True
        return False


def _tops(body: Character, under: Vector, highest: float) -> list[float]:
    """The heights of the floors over a point, lowest first."""
    tops: list[float] = []
    for _ in range(MOST_FLOORS):
        if not (hit := cast_down(body, combine((under, 1), (UP, highest)), highest - LOWEST_LEDGE)):
            break
        if hit.normal[1] > LEVEL_ENOUGH and not isinstance(hit.collider, Character):
            tops.insert(0, highest - hit.distance)
        highest -= hit.distance + TOLERANCE / 2
    return tops


def _is_clear(body: Character, way: Vector, rise: float, run: float, height: float) -> bool:
    height += 2 * SKIN_WIDTH
    foot, above = body.position, combine((body.position, 1), (UP, rise))
    return not (sweep(body, foot, (0, rise, 0), height) or sweep(body, above, combine((way, run)), height))

"""Swimming, in water that is chest deep."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fpsgl.control.inputs import Input
from fpsgl.control.modes.mode import MovementMode
from fpsgl.control.modes.vectors import ZERO, combine
from fpsgl.control.settings import State
from fpsgl.scene.transforms import dot
from fpsgl.scene.values import Vector

if TYPE_CHECKING:
    from fpsgl.control.player import Player

# In body heights: how deep the foot is at the chest and at most when afloat, and the least margins.
CHEST, DEEPEST_FLOAT, EYES_CLEAR, BOBBING, HYSTERESIS = 0.7, 0.8, 0.08, 0.08, 0.03
DRAG, BUOYANCY = 6.0, 2.0  # a second. Together they are a spring that is just under critically damped
FLOAT_SPEED = 1.6  # m/s at which it comes up by itself
AT_SURFACE = 0.1  # metres
DIVE_SINE = 0.4  # at the surface, a view that is less steep swims level
FAST_SWIM = 1.5
REST = 0.002  # m/s


def float_depth(player: Player) -> float:
    """Of the foot, with the eyes above the surface."""
    gait = player.settings.gaits["idle"]
    return max(min(gait.eye_height - EYES_CLEAR * gait.height, DEEPEST_FLOAT * gait.height), gait.height / 4)


def swim_depth(player: Player) -> float:
    height = player.settings.gaits["idle"].height
    return min(CHEST * height, float_depth(player) - BOBBING * height)


@dataclass
class Swim(MovementMode):
    name, priority, restores_jumps, state, gait = "swim", -3, True, State.SWIM, "idle"
    phase: float = 0.0  # metres swum

    def starts(self, player: Player, input: Input) -> bool:
        depth = player.character.water_depth
        return depth > 0 and depth > swim_depth(player)

    def step(self, player: Player, input: Input, dt: float) -> Vector | None:
        body = player.character
        if body.water_depth < swim_depth(player) - HYSTERESIS * body.height:
            return None
        sunk = body.water_depth - float_depth(player)
        way = player.move_direction(input, along_view=True)
        effort = math.sqrt(dot(way, way))
        if sunk < AT_SURFACE and way[1] >= -DIVE_SINE * effort:
            way, effort = player.move_direction(input), 0.0
        x, y, z = combine((way, player.settings.swim.speed * (FAST_SWIM if input.run else 1)))
        rising = min(BUOYANCY * sunk, FLOAT_SPEED) * (1 - effort)
        target = x, rising + (y if y < 0 else min(y, max(BUOYANCY * sunk, 0))), z

        x, y, z = player.velocity
        now = x, y - body.velocity[1] if body.grounded else y, z  # stepping up a bank is no upward speed
        weight = DRAG * dt / (1 + DRAG * dt)
        velocity = combine((now, 1 - weight), (target, weight))
        self.phase += math.sqrt(dot(now, now)) * dt
        return ZERO if max(dot(velocity, velocity), dot(target, target)) < REST * REST else velocity

    def exit(self, player: Player) -> None:
        if player.grounded:
            player.velocity = player.velocity[0], 0, player.velocity[2]

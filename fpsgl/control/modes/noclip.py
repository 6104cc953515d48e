"""Flying through walls."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fpsgl.control.inputs import Input
from fpsgl.control.modes.mode import MovementMode
from fpsgl.control.settings import State
from fpsgl.scene.values import Numbers

if TYPE_CHECKING:
    from fpsgl.control.player import Player

FAST_FLIGHT = 3


class Noclip(MovementMode):
    """`Player.flying` starts and ends it, and switches collision off."""

    name, state = "noclip", State.IDLE

    def step(self, player: Player, input: Input, dt: float) -> Numbers:
        speed = player.settings.move.fly_speed * (FAST_FLIGHT if input.run else 1)
        return [speed * part for part in player.move_direction(input, along_view=True)]

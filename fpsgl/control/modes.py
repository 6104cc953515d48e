"""Movement modes: ways of moving that take over from walking."""

from typing import TYPE_CHECKING, ClassVar

from fpsgl.control.inputs import Input
from fpsgl.scene.values import Numbers

if TYPE_CHECKING:
    from fpsgl.control.player import Player

FAST_FLIGHT = 3


class MovementMode:
    name: ClassVar[str]

    def step(self, player: "Player", input: Input, dt: float) -> Numbers:
        """The velocity to move with."""
        raise NotImplementedError


class Noclip(MovementMode):
    """Flies where it looks, through walls."""

    name = "noclip"

    def step(self, player: "Player", input: Input, dt: float) -> Numbers:
        speed = player.settings.move.fly_speed * (FAST_FLIGHT if input.run else 1)
        return [speed * part for part in player.move_direction(input, along_view=True)]

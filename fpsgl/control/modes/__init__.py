"""Movement modes: ways of moving that take over from walking. The built-in ones use only a player's public names."""

from fpsgl.control.modes.ladder import Ladder
from fpsgl.control.modes.mantle import Mantle
from fpsgl.control.modes.mode import MovementMode
from fpsgl.control.modes.noclip import Noclip
from fpsgl.control.modes.swim import Swim

__all__ = ["Ladder", "Mantle", "MovementMode", "Noclip", "Swim"]

"""What goes into a player's tick."""

from collections.abc import Collection, Sequence

import msgspec


class Input(msgspec.Struct, frozen=True):
    """One tick of input. A list of these is a whole run."""

    move: Sequence[float] = (0.0, 0.0)  # (right, forward); longer than 1 counts as 1
    run: bool = False  # held
    jump: bool = False  # pressed since the last step
    crouch: bool = False  # held
    held: Collection[str] = ()  # further gaits asked for, by name
    look: Sequence[float] = (0.0, 0.0)  # (right, up) in degrees, applied before the step
    rise: float = 0.0  # up or down, in flight and in water
    jump_released: bool = False  # let go since the last step, which cuts a jump short
    actions: Collection[str] = ()  # the user's own that are down


def name_set(names: Collection[str]) -> frozenset[str]:
    """A bare name counts as that one."""
    return frozenset([names] if names and isinstance(names, str) else names or ())

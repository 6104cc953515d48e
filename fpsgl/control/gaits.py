"""The state machine: a table from what is held to the gaits that it asks for."""

from collections.abc import Collection
from typing import TypeAlias

from fpsgl.control.inputs import gait_names
from fpsgl.control.settings import Settings, State
from fpsgl.control.settings.names import check_word

# Indexed [moving][run key][crouch key]. Each cell lists gaits by index, best first, and ends with the one that a low
# roof forces. Only the core knows the headroom, so it takes the first that fits.
Transitions: TypeAlias = tuple[tuple[tuple[bytes, ...], ...], ...]

AIR_STATES = (None, State.JUMP, State.FALL)  # by Controller.air_state


class GaitMachine:
    def __init__(self, settings: Settings) -> None:
        self.names = tuple(settings.gaits)
        self.gaits = tuple(settings.gaits.values())
        self._settings = settings
        self._tables: dict[frozenset[str], Transitions] = {}

    def transitions(self, held: Collection[str] = ()) -> Transitions:
        """The table for when these further gaits are held."""
        names = gait_names(held)
        if names not in self._tables:
            for name in names:
                check_word(name, self.names, "a held gait")
            keys = (False, True)
            self._tables[names] = tuple(
                tuple(tuple(self._asked_for(moving, run, crouch, names) for crouch in keys) for run in keys)
                for moving in keys
            )
        return self._tables[names]

    def _asked_for(self, moving: bool, run: bool, crouch: bool, held: frozenset[str]) -> bytes:
        gaits = self._settings.gaits
        pace = "idle" if not moving else "run" if run != self._settings.move.run_by_default else "walk"
        extras = [
            name
            for name, gait in reversed(gaits.items())  # at equal priority, a later table wins
            if (name in held or (crouch and name == "crouch")) and (moving or gait.state not in ("walk", "run"))
        ]
        best_first = sorted([*extras, pace], key=lambda name: -gaits[name].priority)
        return bytes(self.names.index(name) for name in (*best_first, "crouch"))

    def state(self, gait: int, air_state: int) -> State:
        return AIR_STATES[air_state] or State(self.gaits[gait].state)

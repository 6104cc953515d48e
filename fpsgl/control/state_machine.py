"""The idle, walk, run and crouch state machine.

Input asks for gaits, and the best one that there is room for is taken. The state is that gait's, unless in the air.
"""

from fpsgl._core import Motor
from fpsgl.control.inputs import Input, gait_names
from fpsgl.control.settings import Settings, State
from fpsgl.control.settings.schema import Gait

TIME_SLACK = 1e-9  # a sum of ticks that should equal a duration may miss it by this


class StateMachine:
    def __init__(self, motor: Motor, settings: Settings) -> None:
        self._motor, self._character, self._settings = motor, motor.character, settings
        self._names = tuple(settings.gaits)

    @property
    def gait_name(self) -> str:
        return self._names[self._motor.gait]

    @property
    def gait(self) -> Gait:
        return self._settings.gaits[self.gait_name]

    @property
    def state(self) -> State:
        jumped, vertical_speed, air_time = self._motor.airborne
        if jumped:
            return State.JUMP if vertical_speed > 0 else State.FALL
        if air_time and air_time >= self._settings.air.fall_timeout - TIME_SLACK:
            return State.FALL
        return State(self.gait.state)

    def transition(self, input: Input) -> None:
        """One that has just been placed takes a gait first, so that under a low roof it crouches and stays put."""
        wanted = self._wanted_gaits(input)
        if self._motor.placed:
            self._take_first_with_room(wanted)
            self._motor.find_ground()
        if not self._character.grounded:
            wanted = [name for name in wanted if self._settings.gaits[name].in_air]
        self._take_first_with_room(wanted)
        self._motor.gait_settled = wanted[:1] == [self.gait_name] and not input.held

    def _wanted_gaits(self, input: Input) -> list[str]:
        """Best first. At equal priority, a later table of the settings wins."""
        gaits, moving = self._settings.gaits, any(input.move)
        usual = "idle" if not moving else "run" if bool(input.run) != self._settings.move.run_by_default else "walk"
        held = {*gait_names(input.held), *(["crouch"] if input.crouch else [])}
        names = [name for name in reversed(gaits) if name in held]
        names = [name for name in names if moving or gaits[name].state not in ("walk", "run")]
        return sorted([*names, usual], key=lambda name: -gaits[name].priority)

    def _take_first_with_room(self, names: list[str]) -> None:
        """With room for none it crouches, or else stays as it is."""
        for name in (*names, "crouch"):
            if self._motor.set_gait(self._names.index(name)):
                return

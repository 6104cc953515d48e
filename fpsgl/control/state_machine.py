"""The state machine: which gait a player has, which movement mode runs, and the state that follows from them.

Input asks for gaits, and the best one that there is room for is taken. A mode, while it runs, moves in walking's place.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import msgspec

from fpsgl._core import Motor
from fpsgl.control.inputs import Input, name_set
from fpsgl.control.modes import Ladder, Mantle, MovementMode, Noclip, Swim
from fpsgl.control.modes.mode import fields_of, packed, set_fields, unpacked
from fpsgl.control.settings import Settings, State
from fpsgl.control.settings.names import check_word
from fpsgl.control.settings.schema import Gait
from fpsgl.scene.values import Vector

if TYPE_CHECKING:
    from fpsgl.control.player import Player

TIME_SLACK = 1e-9  # a sum of ticks that should equal a duration may miss it by this
NOCLIP = Noclip()


class StateMachine:
    def __init__(self, motor: Motor, settings: Settings) -> None:
        self._motor, self._character = motor, motor.character
        self.modes: list[MovementMode] = [Mantle(), Ladder(), Swim()]  # by falling priority
        self.mode: MovementMode | None = None
        self._only_built_in = True
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self._settings, self._gait_names = settings, tuple(settings.gaits)
        self._wanted: dict[tuple[bool, bool, bool, bool], list[int]] = {}

    # States

    @property
    def gait_name(self) -> str:
        return self._gait_names[self._motor.gait]

    @property
    def gait(self) -> Gait:
        return self._settings.gaits[self.gait_name]

    @property
    def state(self) -> State:
        if self.mode and self.mode.state:
            return State(self.mode.state)
        jumped, vertical_speed, air_time = self._motor.airborne
        if jumped:
            return State.JUMP if vertical_speed > 0 else State.FALL
        if air_time and air_time >= self._settings.air.fall_timeout - TIME_SLACK:
            return State.FALL
        return State(self.gait.state)

    # Transitions

    def step(self, player: Player, input: Input, dt: float) -> int:
        """The rest of a tick that the motor has begun. Returns the bits of its events."""
        motor = self._motor
        if self.mode is NOCLIP:
            return motor.move(NOCLIP.step(player, input, dt), 0, True)
        if motor.placed:  # it takes a gait first, so that under a low roof it crouches and stays put
            self._take_first_with_room(self._wanted_gaits(input, True))
            motor.find_ground()
        velocity = None
        if self.mode or not self._only_built_in or motor.near_mode:
            try:
                velocity = self._run_modes(player, input, dt)
            except BaseException:
                motor.cancel()
                self._drop_mode()
                raise
        wanted = self._wanted_gaits(input, self._character.grounded)
        if self.mode and velocity:
            self._take_first_with_room([self._gait_names.index(self.mode.gait)] if self.mode.gait else wanted)
            return motor.move(velocity, self.mode.phase, self.mode.restores_jumps)
        motor.steady = self._take_first_with_room(wanted) and self._only_built_in and not input.held
        return motor.walk()

    def _wanted_gaits(self, input: Input, grounded: bool) -> list[int]:
        """Best first. At equal priority, a later table of the settings wins."""
        moving, run, crouch, _ = keys = any(input.move), bool(input.run), bool(input.crouch), grounded
        if keys in self._wanted and not input.held:
            return self._wanted[keys]
        gaits = self._settings.gaits
        usual = "idle" if not moving else "run" if run != self._settings.move.run_by_default else "walk"
        held = {*name_set(input.held), *(["crouch"] if crouch else [])}
        names = [name for name in reversed(gaits) if name in held]
        names = [name for name in names if moving or gaits[name].state not in ("walk", "run")]
        names = sorted([*names, usual], key=lambda name: -gaits[name].priority)
        wanted = [self._gait_names.index(name) for name in names if grounded or gaits[name].in_air]
        return wanted if input.held else self._wanted.setdefault(keys, wanted)

    def _take_first_with_room(self, gaits: list[int]) -> bool:
        """Returns whether that was the very first. With room for none it crouches, or else stays as it is."""
        for gait in gaits:
            if self._motor.set_gait(gait):
                return gait == gaits[0]
        self._motor.set_gait(self._gait_names.index("crouch"))
        return False

    # Modes

    def add_mode(self, mode: MovementMode) -> None:
        if not isinstance(mode, MovementMode):
            raise TypeError(f"a mode must be an instance of a subclass of MovementMode, not {mode!r}")
        name = getattr(mode, "name", None)
        if not isinstance(name, str) or name in ("", "walk", NOCLIP.name, *(each.name for each in self.modes)):
            raise ValueError(f"a mode needs a `name` that no other has, and {type(mode).__name__}'s is {name!r}")
        self.modes = sorted([*self.modes, mode], key=lambda each: -each.priority)
        self._only_built_in = self._motor.steady = False

    def remove_mode(self, player: Player, name: str) -> None:
        check_word(name, [mode.name for mode in self.modes], "the name of a mode")
        if self.mode and self.mode.name == name:
            self.end_mode(player)
        self.modes = [mode for mode in self.modes if mode.name != name]

    def set_noclip(self, player: Player, noclip: bool) -> None:
        self.end_mode(player)
        self._motor.stop()
        self.mode, self._motor.noclip = NOCLIP if noclip else None, noclip

    def end_mode(self, player: Player) -> None:
        if (mode := self.mode) and mode is not NOCLIP:
            self._motor.hand_over()
            self.mode = None
            try:
                mode.exit(player)
            finally:
                self._motor.leave_base()

    def _drop_mode(self) -> None:
        """After an error, with no more of its code."""
        if self.mode:
            self._motor.hand_over()
            self._motor.leave_base()
        self.mode = None

    def _run_modes(self, player: Player, input: Input, dt: float) -> Vector | None:
        for mode in self.modes:
            if self.mode and mode.priority <= self.mode.priority:
                break
            if mode.starts(player, input):
                return self._start(mode, player, input, dt)
        return self._step_mode(player, input, dt)

    def _start(self, mode: MovementMode, player: Player, input: Input, dt: float) -> Vector | None:
        self.end_mode(player)
        self.mode, fields = mode, fields_of(mode)
        try:
            mode.enter(player)
            return self._step_mode(player, input, dt)
        except BaseException:
            set_fields(mode, fields)
            raise

    def _step_mode(self, player: Player, input: Input, dt: float) -> Vector | None:
        if not (mode := self.mode):
            return None
        velocity = mode.step(player, input, dt)
        if velocity is None:
            self.end_mode(player)
            return None
        if mode.gait:
            check_word(mode.gait, self._gait_names, f"the gait of the mode {mode.name!r}")
        return self._motor.checked_velocity(velocity, mode.phase)

    # Snapshots

    def save(self) -> bytes:
        fields = {
            mode.name: {name: packed(value, f"{mode.name}.{name}") for name, value in fields_of(mode).items()}
            for mode in self.modes
        }
        return msgspec.msgpack.encode((self.mode and self.mode.name, fields))

    def read(self, data: bytes) -> tuple[MovementMode | None, list[dict[str, Any]]]:
        """The running mode and each mode's fields, for `load`. It changes nothing."""
        modes = {mode.name: mode for mode in self.modes}
        try:
            running, saved = msgspec.msgpack.decode(data, type=tuple[str | None, dict[str, dict[str, Any]]])
            if saved.keys() != modes.keys():
                raise ValueError("the snapshot was taken with other movement modes")
            world = self._character.world
            fields = [
                {name: unpacked(value, world) for name, value in saved[mode].items() if not name.startswith("_")}
                for mode in modes
            ]
            return (modes | {NOCLIP.name: NOCLIP})[running] if running else None, fields
        except (msgspec.DecodeError, LookupError, TypeError, RecursionError):
            raise ValueError("the snapshot is damaged") from None

    def load(self, running: MovementMode | None, fields: list[dict[str, Any]]) -> None:
        self.mode = running
        for mode, values in zip(self.modes, fields, strict=True):
            set_fields(mode, values)

    def adopt(self, modes: list[MovementMode], running: MovementMode | None) -> None:
        """After unpickling."""
        self.modes, self.mode = modes, NOCLIP if self._motor.noclip else running
        self._only_built_in = all(type(mode) in (Mantle, Ladder, Swim) for mode in modes)

"""Who gets each event, the player or the panel, and when the cursor is taken."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from fpsgl.app.devices.controls import Controls
from fpsgl.app.devices.events import MOUSE_BUTTONS, Button, DeviceEvent, Motion, Wheel
from fpsgl.app.devices.gamepad import Gamepad
from fpsgl.app.devices.window import Window
from fpsgl.app.ui.interface import Interface
from fpsgl.control import Input

NEVER_TYPED = re.compile(r"tab|f\d+|pad_.*")


class Turn(NamedTuple):
    """Of the view, in degrees."""

    right: float
    up: float


Gesture: TypeAlias = Turn | Button | Wheel  # the buttons are presses only


class Desk:
    def __init__(self, window: Window, interface: Interface, controls: Controls, wants_cursor: bool) -> None:
        self.controls, self.gamepad = controls, Gamepad()
        self.panel_open = self._dragging = False
        self.on_pad = False  # whether the gamepad was the last thing touched
        self._window, self._interface = window, interface
        self._may_take_cursor = self._wants_cursor = wants_cursor
        self._place_cursor()

    @property
    def awaits_click(self) -> bool:
        return self._can_take_cursor and not self._window.captured and not self.on_pad

    def free_cursor(self) -> None:
        self._wants_cursor = self.panel_open = False

    def toggle_panel(self) -> None:
        self.panel_open, self._wants_cursor = not self.panel_open, True

    def poll(self, seconds: float) -> Iterator[Gesture]:
        """What the player did since the last frame, in order: a shot goes where the view was at the click."""
        events = filter(self._reaches_player, (*self._window.take_events(), *self.gamepad.poll(self._window.focused)))
        across = down = 0.0
        for event in events:
            if isinstance(event, Motion):
                across, down = across + event.travel[0], down + event.travel[1]
            elif isinstance(event, Wheel):
                yield event
            elif isinstance(event, Button):
                self.controls.feed(event)
                if event.down:
                    self.on_pad = event.name.startswith("pad_")
                    yield Turn(*self.controls.turn((across, down), (0, 0), 0))
                    across = down = 0.0
                    yield event
        self._place_cursor()
        stick = self.gamepad.right_stick(self.controls.options.look_dead_zone)
        self.on_pad |= any(stick)
        yield Turn(*self.controls.turn((across, down), stick, seconds))

    def take_input(self, flying: bool) -> Input:
        return self.controls.take_input(self.gamepad.left_stick(self.controls.options.move_dead_zone), flying)

    @property
    def _can_take_cursor(self) -> bool:
        return self._may_take_cursor and self.controls.options.lock_cursor and not self.panel_open

    def _place_cursor(self) -> None:
        self._window.captured = self._wants_cursor and self._can_take_cursor

    def _reaches_player(self, event: DeviceEvent) -> bool:
        # Releases go to both, so that nothing stays held when the panel opens or closes under a finger.
        released = isinstance(event, Button) and not event.down
        if released or self.panel_open or not self._window.captured:
            self._interface.feed(event)
        on_panel = self.panel_open and self._interface.has_mouse
        match event:
            case Button(name, down) if name in MOUSE_BUTTONS:
                self._dragging = down
                if down and self._can_take_cursor and not self._wants_cursor:
                    self._wants_cursor = True
                    return False  # the click that takes the cursor fires no gun
                return released or not self.panel_open
            case Button(name):
                typing = self.panel_open and self._interface.has_keyboard
                return released or not typing or bool(NEVER_TYPED.fullmatch(name))
            case Motion():
                if self._can_take_cursor:
                    return self._wants_cursor and self._window.captured
                return self._dragging and not on_panel  # a cursor that stays free looks by dragging
        return not on_panel

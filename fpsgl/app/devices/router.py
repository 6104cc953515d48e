"""Routes each device event to the player or the panel, and decides when the cursor is captured."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from fpsgl.app.devices.action_map import ActionMap
from fpsgl.app.devices.events import MOUSE_BUTTONS, Button, DeviceEvent, MouseMotion, Wheel
from fpsgl.app.devices.gamepad import Gamepad
from fpsgl.app.devices.window import Window
from fpsgl.app.ui.backend import ImGuiBackend
from fpsgl.control import Input

NEVER_TYPED = re.compile(r"tab|f\d+|pad_.*")


class LookDelta(NamedTuple):
    """Of the view, in degrees."""

    right: float
    up: float


PlayerEvent: TypeAlias = LookDelta | Button | Wheel  # the buttons are presses only


class InputRouter:
    def __init__(self, window: Window, ui: ImGuiBackend, actions: ActionMap, wants_cursor: bool) -> None:
        self.actions, self.gamepad = actions, Gamepad()
        self.panel_open = self._dragging = False
        self.on_pad = False  # whether the gamepad was the last thing touched
        self._window, self._ui = window, ui
        self._may_take_cursor = self._wants_cursor = wants_cursor
        self._place_cursor()

    @property
    def awaits_click(self) -> bool:
        return self._can_take_cursor and not self._window.captured and not self.on_pad

    def free_cursor(self) -> None:
        self._wants_cursor = self.panel_open = False

    def toggle_panel(self) -> None:
        self.panel_open, self._wants_cursor = not self.panel_open, True

    def poll(self, seconds: float) -> Iterator[PlayerEvent]:
        """What the player did since the last frame, in order: a shot goes where the view was at the click."""
        events = filter(self._reaches_player, (*self._window.take_events(), *self.gamepad.poll(self._window.focused)))
        across = down = 0.0
        for event in events:
            if isinstance(event, MouseMotion):
                across, down = across + event.travel[0], down + event.travel[1]
            elif isinstance(event, Wheel):
                yield event
            elif isinstance(event, Button):
                self.actions.feed(event)
                if event.down:
                    self.on_pad = event.name.startswith("pad_")
                    yield LookDelta(*self.actions.turn((across, down), (0, 0), 0))
                    across = down = 0.0
                    yield event
        self._place_cursor()
        stick = self.gamepad.right_stick(self.actions.options.look_dead_zone)
        self.on_pad |= any(stick)
        yield LookDelta(*self.actions.turn((across, down), stick, seconds))

    def take_input(self, flying: bool) -> Input:
        return self.actions.take_input(self.gamepad.left_stick(self.actions.options.move_dead_zone), flying)

    @property
    def _can_take_cursor(self) -> bool:
        return self._may_take_cursor and self.actions.options.lock_cursor and not self.panel_open

    def _place_cursor(self) -> None:
        self._window.captured = self._wants_cursor and self._can_take_cursor

    def _reaches_player(self, event: DeviceEvent) -> bool:
        # Releases go to both, so that nothing stays held when the panel opens or closes under a finger.
        released = isinstance(event, Button) and not event.down
        if released or self.panel_open or not self._window.captured:
            self._ui.feed(event)
        on_panel = self.panel_open and self._ui.has_mouse
        match event:
            case Button(name, down) if name in MOUSE_BUTTONS:
                self._dragging = down
                if down and self._can_take_cursor and not self._wants_cursor:
                    self._wants_cursor = True
                    return False  # the click that takes the cursor fires no gun
                return released or not self.panel_open
            case Button(name):
                typing = self.panel_open and self._ui.has_keyboard
                return released or not typing or bool(NEVER_TYPED.fullmatch(name))
            case MouseMotion():
                if self._can_take_cursor:
                    return self._wants_cursor and self._window.captured
                return self._dragging and not on_panel  # a cursor that stays free looks by dragging
        return not on_panel

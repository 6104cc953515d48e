"""Routes each device event to the game or the interface, and decides when the cursor is captured."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from fpsgl.app.devices.action_map import ActionMap
from fpsgl.app.devices.events import MOUSE_BUTTONS, Button, DeviceEvent, MouseMotion, Wheel
from fpsgl.app.devices.gamepad import Gamepad
from fpsgl.app.devices.window import Window
from fpsgl.app.ui.backend import ImGuiBackend

NEVER_TYPED = re.compile(r"tab|f\d+|pad_.*")


class LookDelta(NamedTuple):
    """Of the view, in degrees."""

    right: float
    up: float


PlayerEvent: TypeAlias = LookDelta | Button | Wheel | MouseMotion  # motion is that of a free cursor


class InputRouter:
    def __init__(self, window: Window, ui: ImGuiBackend, actions: ActionMap, wants_cursor: bool) -> None:
        self.actions, self.gamepad = actions, Gamepad()
        self.panel_open = self._dragging = False
        self.on_pad = False  # whether the gamepad was the last thing touched
        self._window, self._ui, self._cursor_free = window, ui, False
        self._may_take_cursor = self._wants_cursor = wants_cursor
        self._place_cursor()

    @property
    def awaits_click(self) -> bool:
        return self._can_take_cursor and not self._window.captured and not self.on_pad

    @property
    def cursor_free(self) -> bool:
        """Whether the game wants it free, for a menu or for its own use."""
        return self._cursor_free

    @cursor_free.setter
    def cursor_free(self, free: bool) -> None:
        if free != self._cursor_free:  # the Escape that opened or closed a menu leaves no click to make afterwards
            self._cursor_free, self._wants_cursor = free, True
            self._place_cursor()

    def free_cursor(self) -> None:
        self._wants_cursor = self.panel_open = False

    def toggle_panel(self) -> None:
        self.panel_open, self._wants_cursor = not self.panel_open, True

    def poll(self, seconds: float) -> Iterator[PlayerEvent]:
        """What the player did since the last frame, in order: a shot goes where the view was at the click."""
        events = filter(self._reaches_player, (*self._window.take_events(), *self.gamepad.poll(self._window.focused)))
        across = down = 0.0
        for event in events:
            if isinstance(event, MouseMotion) and self._cursor_free:
                yield event
            elif isinstance(event, MouseMotion):
                across, down = across + event.travel[0], down + event.travel[1]
            elif isinstance(event, Wheel):
                yield event
            elif isinstance(event, Button):
                if event.down:
                    self.on_pad = event.name.startswith("pad_")
                    yield LookDelta(*self.actions.turn((across, down), (0, 0), 0))
                    across = down = 0.0
                yield event
        self._place_cursor()
        stick = self.gamepad.right_stick(self.actions.options.look_dead_zone)
        self.on_pad |= any(stick)
        yield LookDelta(*self.actions.turn((across, down), stick, seconds))

    @property
    def stick(self) -> tuple[float, float]:
        return self.gamepad.left_stick(self.actions.options.move_dead_zone)

    @property
    def _can_take_cursor(self) -> bool:
        return self._may_take_cursor and self.actions.options.lock_cursor and not (self.panel_open or self._cursor_free)

    def _place_cursor(self) -> None:
        self._window.captured = self._wants_cursor and self._can_take_cursor

    def _reaches_player(self, event: DeviceEvent) -> bool:
        # Releases go to both, so that nothing stays held when the panel opens or closes under a finger.
        released = isinstance(event, Button) and not event.down
        if released or self.panel_open or not self._window.captured:
            self._ui.feed(event)
        on_ui = not self._window.captured and self._ui.has_mouse
        match event:
            case Button(name, down) if name in MOUSE_BUTTONS:
                self._dragging = down
                if down and self._can_take_cursor and not self._wants_cursor:
                    self._wants_cursor = True
                    return False  # the click that takes the cursor fires no gun
                return released or not (self.panel_open or on_ui)
            case Button(name):
                typing = not self._window.captured and self._ui.has_keyboard
                return released or not typing or bool(NEVER_TYPED.fullmatch(name))
            case MouseMotion():
                if self._cursor_free:
                    return True
                if self._can_take_cursor:
                    return self._wants_cursor and self._window.captured
                return self._dragging and not on_ui  # a cursor that stays free looks by dragging
        return not on_ui

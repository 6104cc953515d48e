"""Gamepads, which glfw maps to the layout of an Xbox pad."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import glfw

from fpsgl.app.devices.events import PAD_BUTTONS, PAD_TRIGGERS, Button

TRIGGER_PULLED = 0.0  # a trigger's axis runs from -1 at rest to 1


class PadState(NamedTuple):
    buttons: Sequence[int]  # in the order of PAD_BUTTONS
    axes: Sequence[float]  # left x, y; right x, y; left and right trigger. y grows downwards


AT_REST = PadState((0,) * len(PAD_BUTTONS), (0.0, 0.0, 0.0, 0.0, -1.0, -1.0))


def first_connected_pad() -> PadState | None:
    """Looks afresh each time, so pads can come and go."""
    joysticks = filter(glfw.joystick_present, range(glfw.JOYSTICK_1, glfw.JOYSTICK_LAST + 1))
    states: Iterator[Any] = map(glfw.get_gamepad_state, joysticks)
    return next(filter(None, states), None)


def outside_dead_zone(x: float, y: float, dead_zone: float) -> tuple[float, float]:
    """A round dead zone keeps the stick's direction, and the length grows from 0 at its rim to 1."""
    length = math.hypot(x, y)
    if length <= dead_zone:
        return 0.0, 0.0
    scale = (min(length, 1.0) - dead_zone) / (1 - dead_zone) / length
    return x * scale, y * scale


class Gamepad:
    def __init__(self, source: Callable[[], PadState | None] = first_connected_pad) -> None:
        self.source = source
        self._axes = AT_REST.axes
        self._down: set[str] = set()

    def poll(self, focused: bool = True) -> list[Button]:
        """The buttons that changed. Unplugging the pad, or leaving the window, lets go of everything."""
        state = self.source()
        buttons, self._axes = state if state and focused else AT_REST
        down = {name for name, pressed in zip(PAD_BUTTONS, buttons, strict=True) if pressed}
        down |= {name for name, pull in zip(PAD_TRIGGERS, self._axes[4:], strict=True) if pull > TRIGGER_PULLED}
        changed, self._down = down ^ self._down, down
        return [Button(name, name in down) for name in sorted(changed)]

    def left_stick(self, dead_zone: float) -> tuple[float, float]:
        """(right, up)"""
        return outside_dead_zone(self._axes[0], -self._axes[1], dead_zone)

    def right_stick(self, dead_zone: float) -> tuple[float, float]:
        return outside_dead_zone(self._axes[2], -self._axes[3], dead_zone)

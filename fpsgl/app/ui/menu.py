"""A menu's items and how keys move through them. It is drawn elsewhere, and works with no window."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from fpsgl.control.actions import Action
from fpsgl.control.recording.game import Choose

UP, DOWN = ("up", "w", "pad_dpad_up"), ("down", "s", "pad_dpad_down")
LEFT, RIGHT = ("left", "a", "pad_dpad_left"), ("right", "d", "pad_dpad_right")
CONFIRM, BACK = ("enter", "kp_enter", "space", "pad_a"), ("escape", "pad_b", "pad_start")
TILTED = 0.6  # of the stick's travel


@dataclass
class Option:
    """A menu item that steps through some values. `on_change` is given each new one."""

    values: Sequence[Any]
    value: Any
    on_change: Callable[[Any], object]

    def __post_init__(self) -> None:
        self.values = list(self.values)
        if self.value not in self.values:
            raise ValueError(f"an option's value must be one of {self.values}, not {self.value!r}")

    def __str__(self) -> str:
        return ("On" if self.value else "Off") if isinstance(self.value, bool) else str(self.value)


Item: TypeAlias = Callable[[], object] | Option | None


class Menu:
    """Made by `Hud.show_menu`."""

    def __init__(
        self,
        title: object,
        items: Mapping[str, Item],
        text: object,
        pause: bool,
        back: Callable[[], object] | bool,
        send: Callable[[Action], None],
    ) -> None:
        if not isinstance(items, Mapping) or not items:
            raise TypeError(
                f"a menu's items must be a dict such as {{'Resume': None, 'Quit': app.close}}, not {items!r}"
            )
        for label, item in items.items():
            if not (item is None or callable(item) or isinstance(item, Option)):
                raise TypeError(f"the menu's {label!r} must be a function, an Option or None, not {item!r}")
        self.title, self.text, self.pause, self.back, self.send = title, text, bool(pause), back, send
        self.items = {str(label): item for label, item in items.items()}
        self.selected = next(iter(self.items))
        self.open, self.age = True, 0.0
        self.opened_by = ""  # a key, which then closes it too

    def choose(self, label: str) -> None:
        """As a click on that item would."""
        if label not in self.items:
            raise ValueError(f"this menu has no {label!r}; it has {', '.join(map(repr, self.items))}")
        if self.open:
            self.send(Choose(label))

    def close(self) -> None:
        self.open = False

    def highlight(self, label: str) -> None:
        self.selected = label if label in self.items else self.selected

    def activate(self, label: str | None, step: int) -> None:
        """None goes back. The menu closes before the call, which may open another."""
        call: object = self.back
        if label is not None:
            self.highlight(label)
            call = self.items.get(label, False)
        if isinstance(call, Option):
            call.value = call.values[(call.values.index(call.value) + step) % len(call.values)]
            call.on_change(call.value)
        elif call is not False:
            self.close()
            if callable(call):
                call()

    def press(self, key: str) -> None:
        labels = list(self.items)
        if key in UP + DOWN:
            self.selected = labels[(labels.index(self.selected) + (1 if key in DOWN else -1)) % len(labels)]
        elif key in CONFIRM:
            self.send(Choose(self.selected))
        elif key in LEFT + RIGHT:
            if isinstance(self.items[self.selected], Option):
                self.send(Choose(self.selected, 1 if key in RIGHT else -1))
        elif key in BACK or (key == self.opened_by and not key.startswith("mouse_") and not key.endswith("trigger")):
            self.send(Choose(None))

    def tilt(self, before: tuple[float, float], after: tuple[float, float]) -> None:
        """Each push of the stick counts as one press of an arrow."""
        for key, axis, sign in ("up", 1, 1), ("down", 1, -1), ("right", 0, 1), ("left", 0, -1):
            if before[axis] * sign < TILTED <= after[axis] * sign:
                self.press(key)

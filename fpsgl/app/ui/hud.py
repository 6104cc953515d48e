"""The heads-up display, as plain data: it works the same with no window."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

from fpsgl.app.ui.fonts import read_font
from fpsgl.app.ui.menu import Item, Menu
from fpsgl.app.ui.widgets import Bar, Image, Number, Text, Widget
from fpsgl.control.actions import Action
from fpsgl.scene import values
from fpsgl.scene.values import Numbers, Vector

W = TypeVar("W", bound=Widget)

MOST_MESSAGES = 4


@dataclass
class Transient:
    """Something that shows for a while."""

    content: Any
    seconds: float
    age: float = 0.0


class Hud:
    """What an `App` shows over the picture.

    text: stays in the top left corner, for a score or an objective. Any value but None shows as `print` would.
    keys: your own rows in the list of keys, such as {"e": "Open"}.
    crosshair: True, False or "cross". None shows the dot in first person only.
    show_keys, visible: switch off the list of keys, or everything but messages, banners and menus.
    """

    def __init__(self, demo: bool = True, send: Callable[[Action], None] = lambda _: None) -> None:
        self.text: object = ""
        self.keys = {}
        self.crosshair: bool | str | None = None
        self.show_keys = self.visible = True
        self.accent = 1.0, 0.74, 0.3
        self.widgets: list[Widget] = []
        self.demo, self.font_data = demo, b""
        self.transients: dict[str, Transient] = {}  # "banner", "flash" and "hit"
        self._font: Path | None = None
        self._messages: dict[str, float] = {}  # the seconds that each has left
        self._menu: Menu | None = None
        self._kept: set[Widget] = set()
        self._send = send

    @property
    def keys(self) -> dict[str, str]:
        return self._keys

    @keys.setter
    def keys(self, keys: dict[str, str]) -> None:
        if not isinstance(keys, Mapping):
            raise TypeError(f"hud.keys must be a dict such as {{'e': 'Open'}}, not {keys!r}")
        self._keys = keys

    @property
    def accent(self) -> Vector:
        """The colour of menus, banners, and bars that have none of their own."""
        return self._accent

    @accent.setter
    def accent(self, color: Numbers) -> None:
        self._accent = values.color(color, "accent")

    @property
    def font(self) -> Path | None:
        """A TrueType or OpenType file for all of the interface, or None for the built-in font."""
        return self._font

    @font.setter
    def font(self, path: str | os.PathLike[str] | None) -> None:
        self.font_data, self._font = (b"", None) if path is None else (read_font(Path(path)), Path(path))

    # What stays

    def add_text(self, text: object = "", at: Any = "top_left", **options: Any) -> Text:
        """`text` may be a function, which is called for each frame."""
        return self._add(Text(text, at=at, **options))

    def add_bar(self, value: Number = 1, maximum: Number = 1, at: Any = "bottom_left", **options: Any) -> Bar:
        return self._add(Bar(value, maximum, at=at, **options))

    def add_image(self, image: Any, at: Any = "top_right", **options: Any) -> Image:
        return self._add(Image(image, at=at, **options))

    def remove(self, widget: Widget) -> None:
        if widget not in self.widgets:
            raise ValueError(f"that {type(widget).__name__} is not on this HUD")
        self.widgets.remove(widget)

    def _add(self, widget: W) -> W:
        self.widgets.append(widget)
        return widget

    # What passes

    def say(self, text: object, seconds: float = 3.0) -> None:
        """Show a message at the top for a while."""
        seconds = _duration(seconds)
        self._messages.pop(str(text), None)
        self._messages = dict([*self._messages.items(), (str(text), seconds)][-MOST_MESSAGES:])

    @property
    def messages(self) -> list[str]:
        """Those that are showing."""
        return list(self._messages)

    def banner(self, title: object, text: object = "", seconds: float = 2.5) -> None:
        """Large words across the picture, as for a new wave."""
        self.transients["banner"] = Transient((str(title), str(text)), _duration(seconds))

    def flash(self, color: Numbers = (0.9, 0.05, 0.05), seconds: float = 0.4) -> None:
        """A colour that closes in from the edges and fades, as for damage."""
        self.transients["flash"] = Transient(values.color(color, "color"), _duration(seconds))

    def hit_marker(self, color: Numbers = (1, 1, 1), seconds: float = 0.25) -> None:
        """Four ticks round the crosshair."""
        self.transients["hit"] = Transient(values.color(color, "color"), _duration(seconds))

    # Menus

    def show_menu(
        self,
        title: object,
        items: Mapping[str, Item],
        text: object = "",
        *,
        pause: bool = True,
        back: Callable[[], object] | bool = True,
    ) -> Menu:
        """Opens a menu, in place of any other. Choosing an item closes it, and calls that item's function, if any.

        Escape closes it too, and then calls `back` if that is a function. With `back=False` it does nothing.
        """
        menu = Menu(title, items, text, pause, back, self._send)
        if self._menu:
            self._menu.close()
        self._menu = menu
        return menu

    @property
    def menu(self) -> Menu | None:
        """The one that is open."""
        return self._menu if self._menu and self._menu.open else None

    # For the game loop

    def advance(self, seconds: float) -> None:
        self._messages = {text: left - seconds for text, left in self._messages.items() if left > seconds}
        for aging in (*self.transients.values(), *filter(None, [self._menu])):
            aging.age += seconds  # type: ignore[attr-defined]
        self.transients = {name: each for name, each in self.transients.items() if each.age < each.seconds}

    def keep(self) -> None:
        """The widgets made so far outlast `clear`."""
        self._kept = set(self.widgets)

    def clear(self) -> None:
        """Closes the menu, and removes every widget that was added during or after `setup`."""
        self.widgets[:] = [widget for widget in self.widgets if widget in self._kept]
        if self._menu:
            self._menu.close()


def _duration(seconds: float) -> float:
    if not isinstance(seconds, Real):
        raise TypeError(f"seconds must be a number, not {seconds!r}")
    return float(seconds)

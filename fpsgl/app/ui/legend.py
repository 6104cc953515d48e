"""The HUD's list of keys, worded from the bindings in force."""

import re
from collections.abc import Callable, Mapping
from typing import TypeAlias

from fpsgl.control import Settings

Legend: TypeAlias = list[tuple[str, str]]

MOVES = ("forward", "left", "back", "right")
GAME_ACTIONS = {"run": "Run", "jump": "Jump", "crouch": "Crouch"}
TOOL_ACTIONS = {
    "view": "View",
    "respawn": "Respawn",
    "fly": "Fly",
    "panel": "Tune",
    "free_cursor": "Cursor",
    "help": "Hide keys",
    "debug": "Debug view",
    "screenshot": "Screenshot",
}
SHORT_NAMES = {"escape": "Esc", "mouse_left": "Click", "mouse_right": "Right click", "mouse_middle": "Middle click"}
LAYOUT_SECONDS = 0.25
LOWER_CASE_ONLY = "ßµÿ"  # their capitals are two letters, or not in the font


def key_label(name: str) -> str:
    if len(name) == 1 and name in LOWER_CASE_ONLY:
        return name
    if re.fullmatch("(left|right)_(shift|control|alt|super)", name):
        name = name.partition("_")[2].replace("control", "ctrl")
    return SHORT_NAMES.get(name) or re.sub(
        r"\b\w$", lambda letter: letter[0].upper(), name.replace("_", " ").capitalize()
    )


def legend(
    settings: Settings, own_keys: Mapping[str, str], pad: bool, printed: Callable[[str], str] = str, demo: bool = True
) -> Legend:
    """The most useful rows come first, since a small window drops the last. `printed` follows the keyboard's layout."""

    def label(action: str) -> str:
        buttons = [f"pad_{name}" for name in settings.buttons.get(action, ()) if pad]
        names = buttons or settings.keys.get(action)
        return key_label(printed(names[0])) if names else ""

    own = [(key_label(printed(str(name))), str(meaning)) for name, meaning in own_keys.items()]
    if not demo:
        return own
    moves = [label(action) for action in MOVES]
    move = "Stick" if pad else ("" if all(len(key) <= 1 for key in moves) else " ").join(moves)
    gaits = GAME_ACTIONS | {name: name.capitalize() for name in settings.gaits}
    rows = [
        (move, "Move"),
        *((label(action), meaning) for action, meaning in gaits.items()),
        *own,
        *((label(action), meaning) for action, meaning in TOOL_ACTIONS.items()),
    ]
    return [row for row in rows if row[0]]


class LegendCache:
    """glfw does not say when the keyboard's layout changes, so the rows are also worded again now and then."""

    def __init__(self, printed: Callable[[str], str], demo: bool) -> None:
        self._printed, self._demo, self._age = printed, demo, 0.0
        self._last: tuple[Settings, list[tuple[str, str]], bool, Legend] | None = None

    def rows(self, settings: Settings, own_keys: Mapping[str, str], pad: bool, seconds: float) -> Legend:
        own, last = [(str(name), str(meaning)) for name, meaning in own_keys.items()], self._last
        self._age += seconds
        if not last or last[0] is not settings or last[1:3] != (own, pad) or self._age > LAYOUT_SECONDS:
            last = self._last = settings, own, pad, legend(settings, own_keys, pad, self._printed, self._demo)
            self._age = 0.0
        return last[3]

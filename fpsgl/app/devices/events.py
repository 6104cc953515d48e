"""What the devices report, and the names of their buttons. Keys are named by their place on a US keyboard."""

from typing import NamedTuple, TypeAlias

import glfw


class Button(NamedTuple):
    """A key, mouse button or pad button went down or came up."""

    name: str
    down: bool


class MouseMotion(NamedTuple):
    """The cursor's place in the framebuffer's pixels, and the mouse's travel in counts. Both grow right and down."""

    position: tuple[float, float]
    travel: tuple[float, float]


class Wheel(NamedTuple):
    notches: float


class Text(NamedTuple):
    codepoint: int


DeviceEvent: TypeAlias = Button | MouseMotion | Wheel | Text

KEYS: dict[int, str] = {
    code: name.removeprefix("KEY_").lower()
    for name, code in vars(glfw).items()
    if name.startswith("KEY_") and name not in ("KEY_UNKNOWN", "KEY_LAST")
}
# These three follow glfw's numbering.
MOUSE_BUTTONS = ("mouse_left", "mouse_right", "mouse_middle", "mouse_4", "mouse_5")
PAD_BUTTONS = (
    *("pad_a", "pad_b", "pad_x", "pad_y", "pad_left_bumper", "pad_right_bumper", "pad_back", "pad_start", "pad_guide"),
    *("pad_left_thumb", "pad_right_thumb", "pad_dpad_up", "pad_dpad_right", "pad_dpad_down", "pad_dpad_left"),
)
PAD_TRIGGERS = ("pad_left_trigger", "pad_right_trigger")
BUTTON_NAMES = frozenset((*KEYS.values(), *MOUSE_BUTTONS, *PAD_BUTTONS, *PAD_TRIGGERS))
# Digits keep their names: AZERTY's top row types & and é, but players call those keys 1 and 2.
CHARACTER_KEYS = {
    name: code for code, name in KEYS.items() if glfw.KEY_SPACE < code <= glfw.KEY_WORLD_2 and not name.isdigit()
}
LAST_LATIN_1 = "\xff"


def printed_name(name: str) -> str:
    """What the layout in use calls a key: "z" for "w" on AZERTY. Needs an open window.

    Keyboards for other scripts carry the US letters as well, and those are what the font has.
    """
    typed = glfw.get_key_name(CHARACTER_KEYS[name], 0) if name in CHARACTER_KEYS else None
    return typed.lower() if typed and typed.isprintable() and max(typed) <= LAST_LATIN_1 else name

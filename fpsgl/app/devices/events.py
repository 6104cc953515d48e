"""What the devices report, and the names of their keys and buttons."""

from typing import NamedTuple, TypeAlias

import glfw


class Button(NamedTuple):
    """A key, mouse button or pad button went down or came up."""

    name: str
    down: bool


class Motion(NamedTuple):
    """The cursor's place in the framebuffer's pixels, and the mouse's travel in counts. Both grow right and down."""

    position: tuple[float, float]
    travel: tuple[float, float]


class Wheel(NamedTuple):
    notches: float


class Text(NamedTuple):
    codepoint: int


DeviceEvent: TypeAlias = Button | Motion | Wheel | Text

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

"""What the devices report, and the names of their buttons. Keys are named by their place on a US keyboard."""

from typing import NamedTuple, TypeAlias

from fpsgl.control import KEY_NAMES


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

# These three follow glfw's numbering.
MOUSE_BUTTONS = ("mouse_left", "mouse_right", "mouse_middle", "mouse_4", "mouse_5")
PAD_BUTTONS = (
    *("pad_a", "pad_b", "pad_x", "pad_y", "pad_left_bumper", "pad_right_bumper", "pad_back", "pad_start", "pad_guide"),
    *("pad_left_thumb", "pad_right_thumb", "pad_dpad_up", "pad_dpad_right", "pad_dpad_down", "pad_dpad_left"),
)
PAD_TRIGGERS = ("pad_left_trigger", "pad_right_trigger")
BUTTON_NAMES = frozenset((*KEY_NAMES, "world_1", "world_2", *MOUSE_BUTTONS, *PAD_BUTTONS, *PAD_TRIGGERS))


def check_button(name: str) -> str:
    if name not in BUTTON_NAMES:
        raise ValueError(f"no key or button is called {name!r}; names are like 'e', 'left_shift' and 'mouse_left'")
    return str(name)

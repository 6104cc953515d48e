"""Text, bars and images on the HUD, as plain data. Sizes are in points."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, ClassVar, TypeAlias

from fpsgl.scene import values
from fpsgl.scene.image_file import rgba_pixels
from fpsgl.scene.values import Check, Checked, Numbers

Number: TypeAlias = float | Callable[[], float]

# As fractions of the window, from its top left corner.
ANCHORS = {
    "top_left": (0.0, 0.0),
    "top": (0.5, 0.0),
    "top_right": (1.0, 0.0),
    "left": (0.0, 0.5),
    "center": (0.5, 0.5),
    "right": (1.0, 0.5),
    "bottom_left": (0.0, 1.0),
    "bottom": (0.5, 1.0),
    "bottom_right": (1.0, 1.0),
}
LARGEST_TEXT = 400


def current(value: Any) -> Any:
    """A function stands for whatever it returns now."""
    return value() if callable(value) else value


def pair(value: Any, name: str) -> tuple[float, float]:
    x, y = values.array(value, name, (2,)).tolist()
    return x, y


def _place(value: Any, name: str) -> object:
    if not isinstance(value, str):
        return pair(value, name)
    return values.one_of(*ANCHORS)(value.lower().replace("-", "_").replace(" ", "_").replace("centre", "center"), name)


def _size(value: Any, name: str) -> tuple[float, float]:
    width, height = (values.between(0, 1e5)(side, name) for side in pair(value, name))
    return width, height


def _number(value: Any, name: str) -> object:
    if not (callable(value) or isinstance(value, Real)):
        raise TypeError(f"{name} must be a number, or a function that returns one, not {value!r}")
    return value


@dataclass(eq=False, kw_only=True)
class Widget(Checked):
    """`at` is an anchor, where widgets stack in the order added, or the (x, y) of its middle as window fractions."""

    at: str | tuple[float, float] = "top_left"
    offset: tuple[float, float] = (0, 0)  # right and down
    color: Numbers | None = None
    opacity: Number = 1.0
    visible: bool | Callable[[], object] = True

    checks: ClassVar[dict[str, Check]] = {
        "at": _place,
        "offset": pair,
        "color": values.optional(values.color),
        "opacity": _number,
    }


@dataclass(eq=False)
class Text(Widget):
    text: object = ""  # any value, or a function that returns one
    _: KW_ONLY
    size: float = 24

    checks: ClassVar[dict[str, Check]] = Widget.checks | {"size": values.between(1, LARGEST_TEXT)}

    def __str__(self) -> str:
        return "" if (text := current(self.text)) is None else str(text)


@dataclass(eq=False)
class Bar(Widget):
    value: Number = 1.0
    maximum: Number = 1.0
    _: KW_ONLY
    label: object = ""  # with one, the value is written too, unless the maximum is 1
    size: tuple[float, float] = (260, 14)

    checks: ClassVar[dict[str, Check]] = Widget.checks | {"value": _number, "maximum": _number, "size": _size}

    @property
    def fraction(self) -> float:
        value, maximum = float(current(self.value)), float(current(self.maximum))
        return min(value / maximum, 1.0) if value > 0 and maximum > 0 else 0.0


@dataclass(eq=False)
class Image(Widget):
    """`count` draws a row of it, as for lives, and dim ones after those up to `maximum`. `color` tints it."""

    image: Any  # a file, a uint8 array, a Pillow image or a Texture; it reads back as RGBA pixels
    _: KW_ONLY
    height: float | None = None  # None is a point for each pixel
    count: Number = 1
    maximum: Number = 0

    checks: ClassVar[dict[str, Check]] = Widget.checks | {
        "image": rgba_pixels,
        "height": values.optional(values.between(0, 1e5)),
        "count": _number,
        "maximum": _number,
    }

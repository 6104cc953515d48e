"""The heads-up display: crosshair, state, speed, frame time, keys and messages."""

import math
from collections import deque
from collections.abc import Mapping
from numbers import Real
from statistics import median

from slimgui import imgui

from fpsgl.app.ui import theme
from fpsgl.app.ui.legend import Legend
from fpsgl.app.ui.theme import BODY, INK, LARGE, MARGIN, MUTED, PAPER, SMALL, Color, Point, packed, text_size, write
from fpsgl.control import Player

STATUS_SIZE = (178, 44)
PADDING = (12, 8)
GAP = 6
LEGEND_ROW = 23
WIDEST_MESSAGE = 560
MOST_MESSAGES = 4
TIMED_FRAMES = 30


class Hud:
    """What an `App` shows over the picture.

    text: stays in the top left corner, for a score or an objective. Any value but None shows as `print` would.
    keys: your own rows in the list of keys, such as {"e": "Open"}.
    crosshair: None shows it in first person only.
    show_keys, visible: switch off the list of keys, or everything but messages.
    """

    def __init__(self) -> None:
        self.text: object = ""
        self.keys = {}
        self.crosshair: bool | None = None
        self.show_keys = True
        self.visible = True
        self._messages: dict[str, float] = {}  # the seconds that each has left
        self._frame_times: deque[float] = deque(maxlen=TIMED_FRAMES)

    @property
    def keys(self) -> dict[str, str]:
        return self._keys

    @keys.setter
    def keys(self, keys: dict[str, str]) -> None:
        if not isinstance(keys, Mapping):
            raise TypeError(f"hud.keys must be a dict such as {{'e': 'Open'}}, not {keys!r}")
        self._keys = keys

    def say(self, text: object, seconds: float = 3.0) -> None:
        """Show a message at the top for a while."""
        if not isinstance(seconds, Real):
            raise TypeError(f"seconds must be a number, not {seconds!r}")
        self._messages.pop(str(text), None)
        self._messages = dict([*self._messages.items(), (str(text), float(seconds))][-MOST_MESSAGES:])

    def draw(
        self, player: Player, seconds: float, legend: Legend, problems: list[str], hint: str, panel_width: float
    ) -> None:
        """`panel_width` is the width that the panel takes on the right."""
        canvas = imgui.get_background_draw_list()
        width, height = imgui.get_io().display_size
        middle, width = (width / 2, height / 2), width - panel_width
        self._frame_times.append(seconds)
        top: float = MARGIN
        if self.visible:
            if self.crosshair or (self.crosshair is None and player.view == "first"):
                _crosshair(canvas, middle)
            _status(canvas, (MARGIN, height - MARGIN - STATUS_SIZE[1]), player)
            if self.show_keys and not panel_width:
                _legend(canvas, (width - MARGIN, height - MARGIN), legend)
            if hint:
                _label(canvas, (middle[0], middle[1] + 28), 0.5, hint, BODY, PAPER, width)
            frame_time = f"{median(self._frame_times) * 1000:.1f} ms"
            top = _label(canvas, (width - MARGIN, MARGIN), 1, frame_time, SMALL, MUTED, width)
            if self.text is not None and (text := str(self.text)):
                top = _label(canvas, (MARGIN, MARGIN), 0, text, LARGE, PAPER, width * 0.7)
            top += GAP
        wrap = min(WIDEST_MESSAGE, width - 2 * MARGIN - 2 * PADDING[0])
        for text, color in [*((text, theme.CORAL) for text in problems), *((text, PAPER) for text in self._messages)]:
            top = _label(canvas, (width / 2, top), 0.5, text, BODY, color, wrap) + GAP
        self._messages = {text: left - seconds for text, left in self._messages.items() if left > seconds}


def _card(canvas: imgui.DrawList, corner: Point, size: Point) -> None:
    canvas.add_rect_filled(corner, (corner[0] + size[0], corner[1] + size[1]), packed(INK, 0.78), theme.ROUNDING)


def _label(canvas: imgui.DrawList, at: Point, pivot: float, text: str, size: float, color: Color, wrap: float) -> float:
    """Text on a card, with `at` that fraction of the way along its top edge. Returns where its bottom is."""
    width, height = (extent + 2 * pad for extent, pad in zip(text_size(text, size, wrap), PADDING, strict=True))
    left = round(at[0] - width * pivot)
    _card(canvas, (left, at[1]), (width, height))
    write(canvas, (left + PADDING[0], at[1] + PADDING[1]), text, size, color, wrap)
    return at[1] + height


def _crosshair(canvas: imgui.DrawList, middle: Point) -> None:
    canvas.add_circle_filled(middle, 3.4, packed(INK, 0.55))
    canvas.add_circle_filled(middle, 2, packed(PAPER))


def _status(canvas: imgui.DrawList, corner: Point, player: Player) -> None:
    (left, top), (width, height) = corner, STATUS_SIZE
    state, middle = str(player.state), top + height / 2
    # A gait of the user's own, such as "prone", is more telling than the state that it names.
    name = "fly" if player.flying else state if state in ("jump", "fall") else player.gait
    _card(canvas, corner, STATUS_SIZE)
    canvas.add_circle_filled((left + 18, middle), 4.5, packed(PAPER if player.flying else theme.STATE_COLORS[state]))
    write(canvas, (left + 30, middle - BODY / 2 - 1), name.capitalize(), BODY)
    unit_left = left + width - PADDING[0] - text_size("m/s", SMALL)[0]
    speed = f"{ground_speed(player):.1f}"
    write(canvas, (unit_left - 4 - text_size(speed, LARGE)[0], middle - LARGE / 2 - 1), speed, LARGE)
    write(canvas, (unit_left, middle - 5), "m/s", SMALL, MUTED)


def ground_speed(player: Player) -> float:
    x, y, z = player.velocity
    return math.hypot(x, y if player.flying else 0, z)


def _legend(canvas: imgui.DrawList, bottom_right: Point, legend: Legend) -> None:
    """Keys and their meanings, in columns of even length. Those that the window has no room for are left out."""
    room = bottom_right[0] - STATUS_SIZE[0] - MARGIN - GAP - 2 * PADDING[0]
    most_rows = max(int(bottom_right[1] / 6 / LEGEND_ROW), 2)
    rows = math.ceil(len(legend) / (math.ceil(len(legend) / most_rows) or 1))
    columns, width = [], 0.0
    for first in range(0, len(legend), rows or 1):
        column = legend[first : first + rows]
        key_width = max(max(text_size(key, SMALL)[0] for key, _ in column) + 12, 20)
        column_width = key_width + 7 + max(text_size(meaning, SMALL)[0] for _, meaning in column)
        if width + column_width > room:
            break
        columns.append((width, key_width, column))
        width += column_width + MARGIN
    if not columns:
        return
    size = width - MARGIN + 2 * PADDING[0], rows * LEGEND_ROW - 4 + 2 * PADDING[0]
    corner = round(bottom_right[0] - size[0]), round(bottom_right[1] - size[1])
    _card(canvas, corner, size)
    for offset, key_width, column in columns:
        for row, (key, meaning) in enumerate(column):
            left, top = corner[0] + PADDING[0] + offset, corner[1] + PADDING[0] + row * LEGEND_ROW
            canvas.add_rect_filled((left, top), (left + key_width, top + LEGEND_ROW - 4), packed(PAPER, 0.16), 4)
            write(canvas, (left + (key_width - text_size(key, SMALL)[0]) / 2, top + 2), key, SMALL)
            write(canvas, (left + key_width + 7, top + 2), meaning, SMALL, MUTED)

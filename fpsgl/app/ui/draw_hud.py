"""Draws the heads-up display: the crosshair, the demo's badges, keys and messages, and then a game's own."""

import math
from collections import deque
from collections.abc import Callable
from statistics import median

from slimgui import imgui

from fpsgl.app.ui import theme
from fpsgl.app.ui.draw_menu import draw_menu
from fpsgl.app.ui.draw_widgets import WidgetPainter, draw_banner, draw_flash, draw_ticks
from fpsgl.app.ui.hud import Hud
from fpsgl.app.ui.legend import Legend
from fpsgl.app.ui.theme import (
    BODY,
    INK,
    LARGE,
    MARGIN,
    MUTED,
    PAPER,
    SMALL,
    Color,
    Point,
    opaque,
    packed,
    text_size,
    write,
)
from fpsgl.control import Player
from fpsgl.scene.values import Array

STATUS_SIZE = (178, 44)
PADDING = (12, 8)
GAP = 6
LEGEND_ROW = 23
WIDEST_MESSAGE = 560
TIMED_FRAMES = 30


class HudPainter:
    def __init__(self, texture_of: Callable[[Array], int]) -> None:
        self._widgets = WidgetPainter(texture_of)
        self._frame_times: deque[float] = deque(maxlen=TIMED_FRAMES)

    def draw(
        self,
        hud: Hud,
        player: Player,
        seconds: float,
        legend: Legend,
        problems: list[str],
        hint: str,
        panel_width: float,
        on_pad: bool,
    ) -> None:
        """`panel_width` is the width that the panel takes on the right."""
        canvas, size, accent = imgui.get_background_draw_list(), imgui.get_io().display_size, opaque(hud.accent)
        middle, width = (round(size[0] / 2), round(size[1] / 2)), size[0] - panel_width
        self._frame_times.append(seconds)
        if flash := hud.transients.get("flash"):
            draw_flash(canvas, flash, size)
        top: float = MARGIN
        if hud.visible:
            if not hud.menu:
                _crosshair(canvas, middle, hud, player)
                if hint:
                    _label(canvas, (middle[0], middle[1] + 28), 0.5, hint, BODY, PAPER, width)
            legend = legend if hud.show_keys and not (panel_width or hud.menu) else []
            taken = self._draw_badges(canvas, hud, player, legend, (width, size[1]))
            below = self._widgets.draw(canvas, hud, (width, size[1]), taken, seconds)
            top = max(taken.get("top_left", MARGIN) + GAP, taken.get("top_right", 0) + GAP, below)
        if hud.menu:
            draw_menu(canvas, hud.menu, size, accent, on_pad)
        elif banner := hud.transients.get("banner"):
            draw_banner(canvas, banner, size, accent)
        wrap = min(WIDEST_MESSAGE, width - 2 * MARGIN - 2 * PADDING[0])
        for text, color in [*((text, theme.CORAL) for text in problems), *((text, PAPER) for text in hud.messages)]:
            top = _label(canvas, (width / 2, top), 0.5, text, BODY, color, wrap) + GAP

    def _draw_badges(
        self, canvas: imgui.DrawList, hud: Hud, player: Player, legend: Legend, size: Point
    ) -> dict[str, float]:
        """Returns the height that they take at each corner."""
        (width, height), taken = size, {}
        taken["bottom_right"] = _legend(canvas, (width - MARGIN, height - MARGIN), legend)
        if hud.demo:
            _status(canvas, (MARGIN, height - MARGIN - STATUS_SIZE[1]), player)
            frame_time = f"{median(self._frame_times) * 1000:.1f} ms"
            taken["top_right"] = _label(canvas, (width - MARGIN, MARGIN), 1, frame_time, SMALL, MUTED, width)
            taken["bottom_left"] = MARGIN + STATUS_SIZE[1]
        if hud.text is not None and (text := str(hud.text)):
            taken["top_left"] = _label(canvas, (MARGIN, MARGIN), 0, text, LARGE, PAPER, width * 0.7)
        return taken


def _card(canvas: imgui.DrawList, corner: Point, size: Point) -> None:
    canvas.add_rect_filled(corner, (corner[0] + size[0], corner[1] + size[1]), packed(INK, 0.78), theme.ROUNDING)


def _label(canvas: imgui.DrawList, at: Point, pivot: float, text: str, size: float, color: Color, wrap: float) -> float:
    """Text on a card, with `at` that fraction of the way along its top edge. Returns where its bottom is."""
    width, height = (extent + 2 * pad for extent, pad in zip(text_size(text, size, wrap), PADDING, strict=True))
    left = round(at[0] - width * pivot)
    _card(canvas, (left, at[1]), (width, height))
    write(canvas, (left + PADDING[0], at[1] + PADDING[1]), text, size, color, wrap)
    return at[1] + height


def _crosshair(canvas: imgui.DrawList, middle: Point, hud: Hud, player: Player) -> None:
    if hud.crosshair == "cross":
        draw_ticks(canvas, middle, 0, (5, 12), PAPER, 1)
    elif hud.crosshair or (hud.crosshair is None and player.view == "first"):
        canvas.add_circle_filled(middle, 3.4, packed(INK, 0.55))
        canvas.add_circle_filled(middle, 2, packed(PAPER))
    if hit := hud.transients.get("hit"):
        gone = min(hit.age / max(hit.seconds, 1e-6), 1)
        draw_ticks(canvas, middle, math.pi / 4, (10 + 6 * gone, 19 + 6 * gone), opaque(hit.content), 1 - gone**2)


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


def _legend(canvas: imgui.DrawList, bottom_right: Point, legend: Legend) -> float:
    """Keys and their meanings, in as many even columns as there is room for. Returns the height that they take."""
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
        return 0
    size = width - MARGIN + 2 * PADDING[0], rows * LEGEND_ROW - 4 + 2 * PADDING[0]
    corner = round(bottom_right[0] - size[0]), round(bottom_right[1] - size[1])
    _card(canvas, corner, size)
    for offset, key_width, column in columns:
        for row, (key, meaning) in enumerate(column):
            left, top = corner[0] + PADDING[0] + offset, corner[1] + PADDING[0] + row * LEGEND_ROW
            canvas.add_rect_filled((left, top), (left + key_width, top + LEGEND_ROW - 4), packed(PAPER, 0.16), 4)
            write(canvas, (left + (key_width - text_size(key, SMALL)[0]) / 2, top + 2), key, SMALL)
            write(canvas, (left + key_width + 7, top + 2), meaning, SMALL, MUTED)
    return MARGIN + size[1]

"""Draws a game's own HUD: text, bars, images, banners and flashes."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeAlias
from weakref import WeakKeyDictionary

from slimgui import imgui

from fpsgl.app.ui.hud import Hud, Transient
from fpsgl.app.ui.theme import INK, PAPER, Color, Point, opaque, packed, text_size, write_over_scene
from fpsgl.app.ui.widgets import ANCHORS, Bar, Image, Text, Widget, current
from fpsgl.scene.transforms import saturate
from fpsgl.scene.values import Array

Drawing: TypeAlias = tuple[Point, Callable[[imgui.DrawList, Point, float], None]]  # its size, and how to draw it

INSET = 28  # from the window's edges
GAP = 10
LABEL_SIZE, VALUE_SIZE = 17, 30
DRAIN_RATE = 2.5  # a second, at which the pale trail of a loss catches up with a bar
MOST_REPEATS = 100


class WidgetPainter:
    def __init__(self, texture_of: Callable[[Array], int]) -> None:
        self._texture_of = texture_of
        self._trails: WeakKeyDictionary[Bar, float] = WeakKeyDictionary()

    def draw(self, canvas: imgui.DrawList, hud: Hud, size: Point, taken: dict[str, float], seconds: float) -> float:
        """`taken` is the height already used at each anchor. Returns how far down those at the top middle reach."""
        stacks: dict[object, list[tuple[Widget, Drawing]]] = {}
        for widget in list(hud.widgets):
            if current(widget.visible) and (drawing := self._drawing(widget, hud, size, seconds)):
                stacks.setdefault(widget.at if isinstance(widget.at, str) else widget, []).append((widget, drawing))
        reach = 0.0
        for stack in stacks.values():
            at, height = stack[0][0].at, sum(extent[1] + GAP for _, (extent, _) in stack) - GAP
            if isinstance(at, str):
                pivot, inset = ANCHORS[at], max(INSET, taken.get(at, 0) + GAP)
                x, top = INSET + (size[0] - 2 * INSET) * pivot[0], inset + (size[1] - 2 * inset - height) * pivot[1]
            else:
                pivot, x, top = (0.5, 0.5), size[0] * at[0], size[1] * at[1] - height / 2
            for widget, (extent, draw) in stack:
                corner = round(x - extent[0] * pivot[0] + widget.offset[0]), round(top + widget.offset[1])
                draw(canvas, corner, saturate(float(current(widget.opacity))))
                top += extent[1] + GAP
            reach = top if at == "top" else reach
        return reach

    def _drawing(self, widget: Widget, hud: Hud, window: Point, seconds: float) -> Drawing | None:
        if isinstance(widget, Bar):
            fraction = widget.fraction
            trail = self._trails.get(widget, fraction)
            self._trails[widget] = fraction + max(trail - fraction, 0) * math.exp(-DRAIN_RATE * seconds)
            return _bar(widget, opaque(widget.color or hud.accent), self._trails[widget])
        color = opaque(widget.color) if widget.color else PAPER
        if isinstance(widget, Image):
            return _image(widget, self._texture_of(widget.image), color if widget.color else (1, 1, 1, 1))
        assert isinstance(widget, Text)
        pivot = ANCHORS[widget.at][0] if isinstance(widget.at, str) else 0.5
        return _lines(str(widget).splitlines(), widget.size, color, pivot, window[0] - 2 * INSET)


def _lines(lines: Iterable[str], size: float, color: Color, pivot: float, wrap: float) -> Drawing | None:
    extents = [(line, text_size(line or " ", size, wrap)) for line in lines]
    if not extents:
        return None
    width = max(extent[0] for _, extent in extents)

    def draw(canvas: imgui.DrawList, corner: Point, opacity: float) -> None:
        top = corner[1]
        for line, extent in extents:
            write_over_scene(canvas, (corner[0] + (width - extent[0]) * pivot, top), line, size, color, opacity, wrap)
            top += extent[1]

    return (width, sum(extent[1] for _, extent in extents)), draw


def _bar(bar: Bar, color: Color, trail: float) -> Drawing:
    (width, height), label, fraction = bar.size, current(bar.label), bar.fraction
    label = "" if label is None else str(label)
    value = f"{max(float(current(bar.value)), 0):.0f}" if label and current(bar.maximum) != 1 else ""
    heading = VALUE_SIZE + 3 if value else LABEL_SIZE + 6 if label else 0

    def draw(canvas: imgui.DrawList, corner: Point, opacity: float) -> None:
        left, top, rounding = corner[0], corner[1] + heading, min(height / 2, 4)
        write_over_scene(canvas, (left + 1, top - LABEL_SIZE - 7), label, LABEL_SIZE, PAPER, opacity)
        value_left = left + width - text_size(value, VALUE_SIZE)[0] - 1
        write_over_scene(canvas, (value_left, corner[1] - 1), value, VALUE_SIZE, PAPER, opacity)
        frame = (left - 2, top - 2), (left + width + 2, top + height + 2)
        canvas.add_rect_filled(*frame, packed(INK, 0.62 * opacity), rounding + 2)
        for share, fill, depth in (
            (trail, packed(PAPER, 0.75 * opacity), 1),
            (fraction, packed(color, opacity), 1),
            (fraction, packed(PAPER, 0.2 * opacity), 0.45),
        ):
            if share * width >= 1:
                canvas.add_rect_filled((left, top), (left + round(share * width), top + height * depth), fill, rounding)

    return (width, heading + height), draw


def _image(image: Image, texture: int, color: Color) -> Drawing:
    rows, columns = image.image.shape[:2]
    height = rows if image.height is None else image.height
    width, count = height * columns / rows, float(current(image.count))
    places = math.ceil(min(max(0.0, count, float(current(image.maximum))), MOST_REPEATS))
    pitch = width + height * 0.15

    def draw(canvas: imgui.DrawList, corner: Point, opacity: float) -> None:
        for place in range(places):
            (left, top), share = (corner[0] + place * pitch, corner[1]), saturate(count - place)
            if share < 1:
                canvas.add_image(texture, (left, top), (left + width, top + height), col=packed(INK, 0.5 * opacity))
            if share > 0:
                end = left + width * share, top + height
                canvas.add_image(texture, (left, top), end, (0, 0), (share, 1), packed(color, opacity))

    return (max(places - 1, 0) * pitch + width, height), draw


def draw_band(canvas: imgui.DrawList, middle: Point, size: Point, color: Color, opacity: float) -> None:
    """A strip that fades out to both sides."""
    full, none = packed(color, opacity), packed(color, 0)
    top, bottom = round(middle[1] - size[1] / 2), round(middle[1] + size[1] / 2)
    canvas.add_rect_filled_multi_color((middle[0] - size[0] / 2, top), (middle[0], bottom), none, full, full, none)
    canvas.add_rect_filled_multi_color((middle[0], top), (middle[0] + size[0] / 2, bottom), full, none, none, full)


def draw_banner(canvas: imgui.DrawList, banner: Transient, size: Point, accent: Color) -> None:
    title, text = banner.content
    opacity = saturate(min(banner.age / 0.2, (banner.seconds - banner.age) / 0.5))
    spread = 1 - (1 - saturate(banner.age / 0.5)) ** 3
    title_size = round(max(56 * min(1, size[0] * 0.8 / max(text_size(title, 56)[0], 1)), 12))
    x, y, height = size[0] / 2, size[1] * 0.27, title_size + (62 if text else 32)
    draw_band(canvas, (x, y), (size[0] * 0.9, height), INK, 0.7 * opacity)
    for edge in y - height / 2, y + height / 2:
        draw_band(canvas, (x, edge), (size[0] * 0.6 * spread, 2), accent, opacity)
    centred = partial(write_centred, canvas, x, opacity=opacity)
    centred(y - height / 2 + 13, title, title_size, PAPER)
    centred(y + height / 2 - 40, text, 20, accent)


def write_centred(
    canvas: imgui.DrawList, x: float, top: float, text: str, size: float, color: Color, opacity: float
) -> None:
    write_over_scene(canvas, (x - text_size(text, size)[0] / 2, top), text, size, color, opacity)


def draw_flash(canvas: imgui.DrawList, flash: Transient, size: Point) -> None:
    color, strength = opaque(flash.content), saturate(1 - flash.age / max(flash.seconds, 1e-6))
    (width, height), full, none = size, packed(color, 0.55 * strength), packed(color, 0)
    across, down = width * 0.22, height * 0.28
    canvas.add_rect_filled_multi_color((0, 0), (across, height), full, none, none, full)
    canvas.add_rect_filled_multi_color((width - across, 0), size, none, full, full, none)
    canvas.add_rect_filled_multi_color((0, 0), (width, down), full, full, none, none)
    canvas.add_rect_filled_multi_color((0, height - down), size, none, none, full, full)


def draw_ticks(canvas: imgui.DrawList, middle: Point, turn: float, radii: Point, color: Color, opacity: float) -> None:
    """Four strokes that point at the middle, outlined so that they show on any ground."""
    for ink, thickness, margin in (packed(INK, 0.5 * opacity), 4, 1), (packed(color, opacity), 2, 0):
        for quarter in range(4):
            x, y = math.cos(turn + quarter * math.pi / 2), math.sin(turn + quarter * math.pi / 2)
            inner, outer = radii[0] - margin, radii[1] + margin
            ends = [(middle[0] - 0.5 + x * radius, middle[1] - 0.5 + y * radius) for radius in (inner, outer)]
            canvas.add_line(ends[0], ends[1], ink, thickness)

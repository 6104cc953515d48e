"""Draws a menu, and tells it what the mouse does."""

from slimgui import imgui

from fpsgl.app.ui.draw_widgets import draw_band, write_centred
from fpsgl.app.ui.menu import Menu, Option
from fpsgl.app.ui.theme import INK, MUTED, PAPER, SMALL, Color, Point, packed, text_size, write
from fpsgl.app.ui.widgets import current
from fpsgl.control.recording.game import Choose, Select
from fpsgl.scene.transforms import saturate

TITLE_SIZE, TEXT_SIZE, ITEM_SIZE = 54, 18, 22
ROW, ROW_GAP, NARROWEST = 46, 8, 340
VALUE_WIDTH = 64  # at least, between an option's arrows
FADE_SECONDS = 0.15
DEAF_SECONDS = 0.25  # a player who was firing as the menu opened chooses nothing by it
KEY_HINTS = (("Arrows", "Move"), ("Enter", "Choose"), ("Esc", "Back"))
PAD_HINTS = (("D-pad", "Move"), ("A", "Choose"), ("B", "Back"))


def draw_menu(canvas: imgui.DrawList, menu: Menu, size: Point, accent: Color, on_pad: bool) -> None:
    opacity, x = saturate(menu.age / FADE_SECONDS), size[0] / 2
    canvas.add_rect_filled((0, 0), size, packed(INK, 0.5 * opacity))
    draw_band(canvas, (x, size[1] / 2), (size[0] * 1.2, size[1] + 2), INK, 0.7 * opacity)

    title, lines = str(current(menu.title)), str(current(menu.text) or "").splitlines()
    title_size = round(max(TITLE_SIZE * min(1, size[0] * 0.9 / max(text_size(title, TITLE_SIZE)[0], 1)), 12))
    heading = title_size + 42 + (len(lines) * (TEXT_SIZE + 6) + 10 if lines else 0)
    fit = max(int((size[1] - heading - 70) / (ROW + ROW_GAP)), 1)
    labels = list(menu.items)
    first = labels.index(menu.selected) // fit * fit  # a long menu turns its pages
    shown = labels[first : first + fit]
    top = max((size[1] - heading - min(len(labels), fit) * (ROW + ROW_GAP)) * 0.44, 8) + 12 * (1 - opacity)

    write_centred(canvas, x, top, title, title_size, PAPER, opacity)
    draw_band(canvas, (x, top + title_size + 14), (NARROWEST * 1.3, 2), accent, opacity)
    for number, line in enumerate(lines):
        write_centred(canvas, x, top + title_size + 32 + number * (TEXT_SIZE + 6), line, TEXT_SIZE, MUTED, opacity)
    values = [
        str(Option([value], value, str))
        for item in menu.items.values()
        if isinstance(item, Option)
        for value in item.values[:100]
    ]
    value_width = max([VALUE_WIDTH, *(text_size(value, ITEM_SIZE)[0] + 16 for value in values)])
    widest = max(
        text_size(label, ITEM_SIZE)[0] + (value_width + 56 if isinstance(item, Option) else 0)
        for label, item in menu.items.items()
    )
    width = min(max(NARROWEST, widest + 56), size[0] - 16)
    for number, label in enumerate(shown):
        corner = round(x - width / 2), round(top + heading + number * (ROW + ROW_GAP))
        _follow_mouse(menu, label, corner, width, value_width)
        _row(canvas, menu, label, corner, width, value_width, accent, opacity)
    if len(labels) > fit:
        page = f"{first // fit + 1} / {-(-len(labels) // fit)}"
        write_centred(canvas, x, top + heading + fit * (ROW + ROW_GAP), page, SMALL, MUTED, opacity)
    if wheel := round(imgui.get_io().mouse_wheel):
        menu.send(Select(labels[min(max(labels.index(menu.selected) - wheel, 0), len(labels) - 1)]))
    hints = PAD_HINTS if on_pad else KEY_HINTS
    _hints(canvas, (x, size[1] - 36), hints if menu.back is not False else hints[:-1], opacity)


def _follow_mouse(menu: Menu, label: str, corner: Point, width: float, value_width: float) -> None:
    io = imgui.get_io()
    across, down = io.mouse_pos[0] - corner[0], io.mouse_pos[1] - corner[1]
    if io.want_capture_mouse or not (0 <= across < width and 0 <= down < ROW):
        return
    if any(io.mouse_delta) and label != menu.selected:  # a mouse at rest leaves the choice to the keys
        menu.send(Select(label))
    if imgui.is_mouse_clicked(imgui.MouseButton.LEFT) and menu.age > DEAF_SECONDS:
        on_left_arrow = abs(across - (width - 44 - value_width)) < 22
        menu.send(Choose(label, -1 if on_left_arrow and isinstance(menu.items[label], Option) else 1))


def _row(
    canvas: imgui.DrawList,
    menu: Menu,
    label: str,
    corner: Point,
    width: float,
    value_width: float,
    accent: Color,
    opacity: float,
) -> None:
    (left, top), item, selected = corner, menu.items[label], label == menu.selected
    end, middle = (left + width, top + ROW), top + ROW / 2
    if selected:
        canvas.add_rect_filled((left - 4, top - 4), (end[0] + 4, end[1] + 4), packed(accent, 0.22 * opacity), 10)
    canvas.add_rect_filled(corner, end, packed(INK, 0.7 * opacity), 6)
    canvas.add_rect_filled(corner, end, packed(accent, opacity) if selected else packed(PAPER, 0.12 * opacity), 6)
    is_light = 0.3 * accent[0] + 0.59 * accent[1] + 0.11 * accent[2] > 0.5
    red, green, blue, _ = INK if selected and is_light else PAPER
    ink, text_top = (red, green, blue, opacity), middle - ITEM_SIZE / 2 - 1
    if not isinstance(item, Option):
        write(canvas, (left + (width - text_size(label, ITEM_SIZE)[0]) / 2, text_top), label, ITEM_SIZE, ink)
        return
    write(canvas, (left + 22, text_top), label, ITEM_SIZE, ink)
    centre = end[0] - 36 - value_width / 2
    write(canvas, (centre - text_size(str(item), ITEM_SIZE)[0] / 2, text_top), str(item), ITEM_SIZE, ink)
    for way in -1, 1:
        base = centre + way * (value_width / 2 + 4)
        canvas.add_triangle_filled(
            (base, middle - 6 * way), (base + 8 * way, middle), (base, middle + 6 * way), packed(ink)
        )


def _hints(canvas: imgui.DrawList, middle: Point, hints: tuple[tuple[str, str], ...], opacity: float) -> None:
    widths = [(text_size(key, SMALL)[0] + 14, text_size(meaning, SMALL)[0]) for key, meaning in hints]
    left, top = middle[0] - (sum(map(sum, widths)) + 30 * len(hints) - 22) / 2, middle[1]
    for (key, meaning), (key_width, meaning_width) in zip(hints, widths, strict=True):
        canvas.add_rect_filled((left, top), (left + key_width, top + 20), packed(PAPER, 0.16 * opacity), 4)
        write(canvas, (left + 7, top + 3), key, SMALL, (*PAPER[:3], opacity))
        write(canvas, (left + key_width + 8, top + 3), meaning, SMALL, (*MUTED[:3], opacity))
        left += key_width + meaning_width + 30

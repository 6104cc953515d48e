"""A row of the panel for each number, switch and choice in the settings."""

import math
from itertools import groupby
from typing import Any

from slimgui import imgui

from fpsgl.control import Field, Settings

FIRST_SECTIONS = ("gaits.walk", "gaits.run", "gaits", "move", "air", "camera")
LAST_FIELDS = (".state", ".priority")
WIDGET_WIDTH, CURVE_WIDTH = 104, 70
DRAG_SPEED = 0.004  # of the value, for each point dragged
TOOLTIP_WIDTH = 260


def _section(field: Field) -> str:
    return field.key.rpartition(".")[0]


def _rank(section: str) -> int:
    return next((rank for rank, start in enumerate(FIRST_SECTIONS) if section.startswith(start)), len(FIRST_SECTIONS))


def _words(key: str) -> str:
    section, _, name = key.partition(".")
    return (f"{name} gait" if section == "gaits" else key).replace("_", " ").capitalize().replace("Fov", "FOV")


def draw_fields(settings: Settings, search: str) -> dict[str, Any]:
    """Returns what the user changed in this frame, by dotted key."""
    words = search.lower().split()
    tunable = (field for field in settings.fields() if _section(field) and (field.choices or _is_numeric(field)))
    found = (field for field in tunable if all(word in field.key for word in words))
    shown = sorted(found, key=lambda field: _rank(_section(field)))
    changes = {}
    for section, fields in groupby(shown, _section):
        flags = imgui.TreeNodeFlags.DEFAULT_OPEN if words or section == FIRST_SECTIONS[0] else imgui.TreeNodeFlags.NONE
        if imgui.collapsing_header(f"{_words(section)}##{bool(words)}", flags=flags)[0]:
            for field in sorted(fields, key=lambda field: field.key.endswith(LAST_FIELDS)):
                if (value := _row(field)) != field.value:
                    changes[field.key] = value
    return changes


def _is_numeric(field: Field) -> bool:
    return isinstance(field.value, bool | int | float) or field.key.endswith(".curve")


def _row(field: Field) -> Any:
    right = imgui.get_cursor_pos_x() + imgui.get_content_region_avail()[0]
    imgui.align_text_to_frame_padding()
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + 8)
    imgui.text_disabled(_words(field.key.rpartition(".")[2]))
    if imgui.begin_item_tooltip():
        imgui.push_text_wrap_pos(TOOLTIP_WIDTH)
        imgui.text_disabled(field.key)
        imgui.text(field.description)
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()
    if isinstance(field.value, tuple):
        return tuple(_curve_key(f"##{field.key}{row}", key, right) for row, key in enumerate(field.value))
    imgui.same_line(right - WIDGET_WIDTH)
    imgui.set_next_item_width(WIDGET_WIDTH)
    return _widget(f"##{field.key}", field)


def _curve_key(label: str, key: tuple[float, ...], right: float) -> tuple[float, ...]:
    """A line with its time, its value and any slope."""
    numbers, spacing = [], imgui.get_style().item_spacing[0]
    imgui.new_line()
    for column, number in enumerate(key):
        imgui.same_line(right + spacing - (len(key) - column) * (CURVE_WIDTH + spacing))
        imgui.set_next_item_width(CURVE_WIDTH)
        numbers.append(_drag(f"{label}.{column}", number, -math.inf, math.inf))
    return tuple(numbers)


def _widget(label: str, field: Field) -> Any:
    value = field.value
    if field.choices:
        return field.choices[imgui.combo(label, field.choices.index(value), field.choices)[1]]
    if field.low is None or field.high is None:
        return imgui.checkbox(label, value)[1]
    if isinstance(value, int):
        clamp = imgui.SliderFlags.ALWAYS_CLAMP
        return imgui.drag_int(label, value, 0.1, int(field.low), int(field.high), flags=clamp)[1]
    return _drag(label, value, field.low, field.high)


def _drag(label: str, value: float, low: float, high: float) -> float:
    # Ranges are far wider than useful values, so a drag goes by the size of the value itself.
    speed = DRAG_SPEED * max(abs(value), min((high - low) / 10, 1))
    changed, dragged = imgui.drag_float(label, value, speed, format="%.4g")
    # ImGui counts in float32, whose noise must not reach a saved file.
    return min(max(float(f"{dragged:.6g}"), low), high) if changed else value

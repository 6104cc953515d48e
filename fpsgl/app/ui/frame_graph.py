"""The last frames as stacked bars, over a table of where their time went."""

from slimgui import imgui

from fpsgl.app.ui.theme import (
    AMBER,
    BLUE,
    BODY,
    CORAL,
    INK,
    MARGIN,
    MUTED,
    PAPER,
    ROUNDING,
    SMALL,
    TEAL,
    Color,
    Point,
    packed,
    text_size,
    write,
)
from fpsgl.timing import REST, Timings

FRAMES, BAR, GRAPH_HEIGHT, ROW, PADDING, TOP = 96, 3, 72, 17, 12, 56
WIDTH = FRAMES * BAR
SLIGHTEST = 0.02  # milliseconds on the CPU, under which a zone did nothing and has no row
BUDGET = 1000 / 60
VIOLET: Color = (0.74, 0.6, 1.0, 1.0)
GREEN: Color = (0.62, 0.85, 0.4, 1.0)
PINK: Color = (1.0, 0.6, 0.82, 1.0)
SLATE: Color = (0.36, 0.42, 0.52, 1.0)
# From the bottom of a bar up. A game's own zones have the colour of its hooks.
COLORS = {"input": PAPER, "hooks": AMBER, "physics": TEAL, "agents": GREEN, "animation": VIOLET, "effects": CORAL}
COLORS |= {"render": BLUE, "hud": PINK, "present": SLATE, REST: MUTED}


def draw_frame_graph(timings: Timings, hint: str) -> None:
    canvas, history, gpu = imgui.get_foreground_draw_list(), timings.history(FRAMES), timings.gpu
    if not history:
        return
    means = timings.means()
    room = int((imgui.get_io().display_size[1] - TOP - GRAPH_HEIGHT - MARGIN - 2 * PADDING) / ROW) - 7
    names = sorted(means, key=lambda name: -means[name] - gpu.get(name, 0))
    names = [name for name in names if means[name] >= SLIGHTEST][: max(room, 0)]
    names.sort(key=lambda name: (list(COLORS).index(_group(name)), name))
    left, top, total = MARGIN + PADDING, float(TOP + PADDING), sum(means.values())
    bottom = top + GRAPH_HEIGHT + (len(names) + 3.6) * ROW
    canvas.add_rect_filled((MARGIN, TOP), (left + WIDTH + PADDING, bottom + PADDING), packed(INK, 0.88), ROUNDING)
    write(canvas, (left, top - 2), f"{total:.1f} ms, {1000 / total:.0f} fps", BODY)
    _write_right(canvas, (left + WIDTH, top), hint, MUTED)
    top += 1.3 * ROW + GRAPH_HEIGHT
    _draw_bars(canvas, (left, top), history, max(1.5 * total, 1.2 * BUDGET))
    top += 0.5 * ROW
    columns = left + WIDTH - 64, left + WIDTH
    for right, heading in zip(columns, ("CPU ms", "GPU ms"), strict=True):
        _write_right(canvas, (right, top), heading, MUTED)
    for name in names:
        top += ROW
        canvas.add_rect_filled((left, top + 3), (left + 8, top + 11), packed(COLORS[_group(name)]), 2)
        write(canvas, (left + 14, top), name[:28], SMALL)
        for right, time in zip(columns, (means[name], gpu.get(name)), strict=True):
            _write_right(canvas, (right, top), "" if time is None else f"{time:.2f}", PAPER)


def _draw_bars(canvas: imgui.DrawList, corner: Point, history: list[dict[str, float]], tallest: float) -> None:
    (left, base), scale = corner, GRAPH_HEIGHT / tallest
    canvas.add_rect_filled((left, base - GRAPH_HEIGHT), (left + WIDTH, base), packed(PAPER, 0.05))
    colors = {group: packed(color) for group, color in COLORS.items()}
    for index, frame in enumerate(history, FRAMES - len(history)):
        heights, x, y = dict.fromkeys(COLORS, 0.0), left + index * BAR, base
        for name, time in frame.items():
            heights[_group(name)] += time * scale
        for group, height in heights.items():
            y, below = max(y - height, base - GRAPH_HEIGHT), y
            if round(y) < round(below):
                canvas.add_rect_filled((x, round(y)), (x + BAR - 1, round(below)), colors[group])
    line = round(base - BUDGET * scale)
    canvas.add_line((left, line), (left + WIDTH, line), packed(PAPER, 0.6))


def _group(name: str) -> str:
    group = name.partition(":")[0]
    return group if group in COLORS else "hooks"


def _write_right(canvas: imgui.DrawList, corner: Point, text: str, color: Color) -> None:
    write(canvas, (corner[0] - text_size(text, SMALL)[0], corner[1]), text, SMALL, color)

"""The last few seconds of the player's speed, eye height and field of view."""

from collections import deque

import numpy as np
from slimgui import imgui

from fpsgl.app.clock import TICK_RATE
from fpsgl.app.ui.draw_hud import ground_speed
from fpsgl.app.ui.theme import AMBER, BLUE, BODY, MUTED, PAPER, SMALL, TEAL, packed, write
from fpsgl.control import Player

SAMPLES = 4 * TICK_RATE
HEIGHT, CAPTION_WIDTH, INSET = 40, 84, 6
# The last number is the least span of the axis, so that a steady value draws a steady line.
SERIES = (("Speed", "{:.2f} m/s", TEAL, 2.0), ("Eye height", "{:.2f} m", BLUE, 0.1), ("FOV", "{:.1f} deg", AMBER, 4.0))


class Plots:
    def __init__(self) -> None:
        self._history: deque[tuple[float, float, float]] = deque(maxlen=SAMPLES)

    def sample(self, player: Player) -> None:
        camera = player.camera()
        eye_height = camera.position[1] - player.position[1] if player.view == "first" else player.eye_height
        self._history.append((ground_speed(player), eye_height, camera.fov))

    def draw(self) -> None:
        if not self._history:
            return
        canvas, width = imgui.get_window_draw_list(), imgui.get_content_region_avail()[0]
        for (name, reading, color, least_span), values in zip(SERIES, np.transpose(self._history), strict=True):
            left, top = imgui.get_cursor_screen_pos()
            imgui.dummy((width, HEIGHT))
            canvas.add_rect_filled((left, top), (left + width, top + HEIGHT), packed(PAPER, 0.05), 4)
            write(canvas, (left + 8, top + 4), name, SMALL, MUTED)
            write(canvas, (left + 8, top + 19), reading.format(values[-1]), BODY, color)
            middle, span = (values.max() + values.min()) / 2, max(np.ptp(values), least_span)
            x = left + np.linspace(CAPTION_WIDTH, width - INSET, SAMPLES)[-len(values) :]
            y = top + HEIGHT / 2 - (values - middle) / span * (HEIGHT - 2 * INSET)
            canvas.add_polyline(list(zip(x, y, strict=True)), packed(color), imgui.DrawFlags.NONE, 1.5)

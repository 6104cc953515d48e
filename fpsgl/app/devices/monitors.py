"""Which monitor a window is on."""

from typing import Any

import glfw


def monitor_of(window: Any) -> Any:
    """The one that shows most of it. Wayland keeps a window's place secret, which leaves only its scale to go by."""
    corner, size = glfw.get_window_pos(window), glfw.get_window_size(window)

    def likeness(monitor: Any) -> tuple[bool, int]:
        spans = zip(corner, size, glfw.get_monitor_pos(monitor), glfw.get_video_mode(monitor).size, strict=True)
        across, down = (max(min(a + a_length, b + b_length) - max(a, b), 0) for a, a_length, b, b_length in spans)
        return glfw.get_monitor_content_scale(monitor) == glfw.get_window_content_scale(window), across * down

    return max(glfw.get_monitors(), key=likeness, default=None)

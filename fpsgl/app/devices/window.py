"""moderngl-window's glfw window, with its callbacks turned into one queue of named events."""

import ctypes
import operator
import os
import sys
from contextlib import suppress
from typing import Any

import glfw
from moderngl_window.context.glfw.window import Window as GlfwWindow

from fpsgl.app.devices.events import KEYS, MOUSE_BUTTONS, Button, DeviceEvent, Motion, Text, Wheel
from fpsgl.app.errors import DisplayError


def _set_aside_headless_context() -> None:
    """X11 ends the process if a window opens while a headless renderer's context is current."""
    if sys.platform == "linux":
        with suppress(OSError):  # EGL is not loaded, so there is none
            ctypes.CDLL("libEGL.so.1", os.RTLD_NOLOAD).eglReleaseThread()


class Window(GlfwWindow):
    def __init__(self, title: str, size: tuple[int, int]) -> None:
        if len(size) != 2 or min(map(operator.index, size)) < 1:
            raise ValueError(f"size must be a width and a height of at least 1, not {size!r}")
        self._events: list[DeviceEvent] = []
        # glfw reports harmless gaps (Wayland has no window position) as errors; the calls that matter are checked.
        glfw.set_error_callback(lambda code, message: None)
        if not glfw.init():
            raise DisplayError(
                "no display for a window; run this on a desktop, or draw to a file with `fpsgl shot` or `fpsgl tour`"
            )
        _set_aside_headless_context()
        try:
            super().__init__(title=title, size=size, gl_version=(3, 3))
        except Exception as error:  # glcontext raises the bare class
            glfw.terminate()
            raise DisplayError(
                "this display has no OpenGL 3.3; update the graphics driver, or install Mesa "
                "(on Debian and Ubuntu: apt install libgl1 libgl1-mesa-dri)"
            ) from error
        if glfw.raw_mouse_motion_supported():
            glfw.set_input_mode(self._window, glfw.RAW_MOUSE_MOTION, True)
        self._anchor: tuple[float, float] | None = None  # where travel is measured from

    def take_events(self) -> list[DeviceEvent]:
        """Everything since the last call, in order. glfw itself releases held keys when focus is lost."""
        if self._anchor is None:
            self._forget_travel()
        events, self._events = self._events, []
        return events

    @property
    def focused(self) -> bool:
        return self._has_focus

    @property
    def captured(self) -> bool:
        """Whether the cursor is hidden and held in the window."""
        return self.mouse_exclusivity

    @captured.setter
    def captured(self, captured: bool) -> None:
        if captured != self.mouse_exclusivity:
            self.mouse_exclusivity = captured
            self._forget_travel()

    @property
    def density(self) -> float:
        """The desktop's scale: 2 on a 192 DPI monitor."""
        return float(glfw.get_window_content_scale(self._window)[0])

    def toggle_fullscreen(self) -> None:
        self.fullscreen = not self.fullscreen
        self._forget_travel()

    def use(self) -> None:
        """Draw to the whole window. moderngl would keep the scissor at the size that it first had."""
        self.fbo.use()
        self.fbo.viewport = self.fbo.scissor = 0, 0, *self.buffer_size

    def wait(self, seconds: float) -> None:
        """Sleep until something happens, in place of a frame that nobody would see."""
        glfw.wait_events_timeout(seconds)

    def _forget_travel(self) -> None:
        # Taking or freeing the cursor warps it, which must not count as the hand's motion.
        self._anchor = glfw.get_cursor_pos(self._window) if self.captured else None

    def glfw_key_event_callback(self, window: Any, key: int, scancode: int, action: int, mods: int) -> None:
        if action != glfw.REPEAT and key in KEYS:
            self._events.append(Button(KEYS[key], action == glfw.PRESS))

    def glfw_mouse_button_callback(self, window: Any, button: int, action: int, mods: int) -> None:
        if button < len(MOUSE_BUTTONS):
            self._events.append(Button(MOUSE_BUTTONS[button], action == glfw.PRESS))

    def glfw_mouse_event_callback(self, window: Any, xpos: float, ypos: float) -> None:
        from_x, from_y = self._anchor if self._anchor and self.focused else (xpos, ypos)
        self._anchor = xpos, ypos
        pixels = self.buffer_width / max(glfw.get_window_size(window)[0], 1)
        self._events.append(Motion((xpos * pixels, ypos * pixels), (xpos - from_x, ypos - from_y)))

    def glfw_mouse_scroll_callback(self, window: Any, x_offset: float, y_offset: float) -> None:
        self._events.append(Wheel(y_offset))

    def glfw_char_callback(self, window: Any, codepoint: int) -> None:
        self._events.append(Text(codepoint))

    def glfw_cursor_enter(self, window: Any, enter: int) -> None:
        self._anchor = None  # X11 follows this with the cursor's real place, even while it is captured

    def glfw_window_focus(self, window: Any, focused: int) -> None:
        super().glfw_window_focus(window, focused)
        self._forget_travel()

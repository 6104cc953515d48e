"""moderngl-window's glfw window, with its callbacks turned into one queue of named events."""

import ctypes
import operator
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import glfw
import moderngl
from moderngl_window.context.glfw.window import Window as GlfwWindow

from fpsgl.app.devices.events import MOUSE_BUTTONS, Button, DeviceEvent, MouseMotion, Text, Wheel
from fpsgl.app.devices.keyboard import KEYS, printed_name
from fpsgl.app.errors import DisplayError
from fpsgl.app.ui.text import showable
from fpsgl.render.interrupts import signals_deferred

LARGEST_SIDE = 16384  # pixels; no driver draws more, and X11 ends the process when it cannot
NO_MONITOR: Any = None


def _set_aside_headless_context() -> None:
    """X11 ends the process if a window opens while a headless renderer's context is current."""
    if sys.platform == "linux":
        with suppress(OSError):  # EGL is not loaded, so there is none
            ctypes.CDLL("libEGL.so.1", os.RTLD_NOLOAD).eglReleaseThread()


@contextmanager
def _tuned_llvmpipe() -> Iterator[None]:
    """It reads these as it starts. With one thread a core, two often wake on one core while another idles."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    wanted = {"GALLIVM_PERF": "brilinear"} | ({"LP_NUM_THREADS": str(cores + 1)} if cores > 1 else {})
    os.environ.update(ours := {name: value for name, value in wanted.items() if name not in os.environ})
    try:
        yield
    finally:
        for name in ours:
            del os.environ[name]


def _current_context() -> moderngl.Context:
    """`moderngl.create_context` finds Wayland's EGL context only if it is the first in the process."""
    with signals_deferred():
        moderngl.init_context()
        return moderngl.get_context()


def _checked_size(size: tuple[int, int]) -> tuple[int, int]:
    with suppress(TypeError, ValueError):
        width, height = map(operator.index, size)
        if 1 <= width <= LARGEST_SIDE and 1 <= height <= LARGEST_SIDE:
            return width, height
    raise ValueError(f"size must be a width and a height, in whole numbers from 1 to {LARGEST_SIDE}, not {size!r}")


def monitor_of(window: Any) -> Any:
    """The one that shows most of it. Wayland keeps a window's place secret, which leaves only its scale to go by."""
    corner, size = glfw.get_window_pos(window), glfw.get_window_size(window)

    def likeness(monitor: Any) -> tuple[bool, int]:
        spans = zip(corner, size, glfw.get_monitor_pos(monitor), glfw.get_video_mode(monitor).size, strict=True)
        across, down = (max(min(a + a_length, b + b_length) - max(a, b), 0) for a, a_length, b, b_length in spans)
        return glfw.get_monitor_content_scale(monitor) == glfw.get_window_content_scale(window), across * down

    return max(glfw.get_monitors(), key=likeness, default=None)


class ClosedWindow:
    """What a `Window` turns into, since glfw would abort the process if it were given the old handle."""

    def destroy(self) -> None:
        """Nothing is left to free."""

    def __getattr__(self, name: str, *_: object) -> Any:
        error = AttributeError if name.startswith("__") else RuntimeError
        raise error("this window has closed; use it before its App's run() returns")

    __setattr__ = __getattr__


class Window(GlfwWindow):
    def __init__(self, title: str, size: tuple[int, int]) -> None:
        title, size = showable(title), _checked_size(size)
        self.focused = True
        self._events: list[DeviceEvent] = []
        self._windowed: tuple[int, ...] = ()  # while fullscreen: the place and size to go back to
        # glfw reports harmless gaps (Wayland has no window position) as errors; the calls that matter are checked.
        glfw.set_error_callback(lambda code, message: None)
        if not glfw.init():
            raise DisplayError(
                "no display for a window; run this on a desktop, or draw to a file with `fpsgl shot` or `fpsgl tour`"
            )
        _set_aside_headless_context()
        try:
            with _tuned_llvmpipe():
                super().__init__(title=title, size=size, gl_version=(3, 3), context_creation_func=_current_context)
        except Exception as error:  # moderngl raises the bare class
            glfw.terminate()
            raise DisplayError(
                "this display has no OpenGL 3.3; update the graphics driver, or install Mesa "
                "(on Debian and Ubuntu: apt install libgl1 libgl1-mesa-dri)"
            ) from error
        self._handle = glfw.get_current_context()
        if glfw.raw_mouse_motion_supported():
            glfw.set_input_mode(self._handle, glfw.RAW_MOUSE_MOTION, True)
        self._anchor: tuple[float, float] | None = None  # where travel is measured from
        self._has_layout = glfw.get_platform() != glfw.PLATFORM_WAYLAND
        # On Wayland the framebuffer also changes alone: with the monitor's scale, and on leaving fullscreen.
        glfw.set_framebuffer_size_callback(self._handle, self._framebuffer_resized)

    def __setattr__(self, name: str, value: Any) -> None:
        """moderngl-window hands a title or a size to glfw unchecked."""
        checked = showable(value) if name == "title" else _checked_size(value) if name == "size" else value
        super().__setattr__(name, checked)

    def destroy(self) -> None:
        self.ctx.release()
        glfw.destroy_window(self._handle)
        glfw.terminate()
        self.__class__ = ClosedWindow  # type: ignore[assignment]

    def make_current(self) -> None:
        """A headless renderer may have been used since it opened."""
        _set_aside_headless_context()
        glfw.make_context_current(self._handle)

    def take_events(self) -> list[DeviceEvent]:
        """Everything since the last call, in order. glfw itself releases held keys when focus is lost."""
        if self._anchor is None:
            self._forget_travel()
        events, self._events = self._events, []
        return events

    def printed_name(self, name: str) -> str:
        """glfw crashes if asked before Wayland has sent a layout, and only having had the focus proves that it has."""
        self._has_layout = self._has_layout or bool(glfw.get_window_attrib(self._handle, glfw.FOCUSED))
        return printed_name(name) if self._has_layout else name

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
        return float(glfw.get_window_content_scale(self._handle)[0])

    def use(self) -> None:
        """Draw to the whole window. moderngl would keep the scissor at the size that it first had."""
        self.fbo.use()
        self.fbo.viewport = self.fbo.scissor = 0, 0, *self.buffer_size

    def wait(self, seconds: float) -> None:
        """Sleep until something happens, in place of a frame that nobody would see."""
        glfw.wait_events_timeout(seconds)

    @property
    def fullscreen(self) -> bool:
        return bool(self._windowed)

    @fullscreen.setter
    def fullscreen(self, value: bool) -> None:
        """moderngl-window's own takes the primary monitor."""
        if bool(value) == self.fullscreen:
            return
        if not value:
            (left, top, width, height), self._windowed = self._windowed, ()
            glfw.set_window_monitor(self._handle, NO_MONITOR, left, top, width, height, glfw.DONT_CARE)
        elif monitor := monitor_of(self._handle):
            self._windowed, mode = (*self.position, *glfw.get_window_size(self._handle)), glfw.get_video_mode(monitor)
            glfw.set_window_monitor(self._handle, monitor, 0, 0, *mode.size, mode.refresh_rate)
        glfw.swap_interval(self.vsync)  # some drivers forget it
        self._forget_travel()

    def _framebuffer_resized(self, window: Any, width: int, height: int) -> None:
        self.glfw_window_resize_callback(window, *glfw.get_window_size(window))

    def _forget_travel(self) -> None:
        # Taking or freeing the cursor warps it, which must not count as the hand's motion.
        self._anchor = glfw.get_cursor_pos(self._handle) if self.captured else None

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
        self._events.append(MouseMotion((xpos * pixels, ypos * pixels), (xpos - from_x, ypos - from_y)))

    def glfw_mouse_scroll_callback(self, window: Any, x_offset: float, y_offset: float) -> None:
        self._events.append(Wheel(y_offset))

    def glfw_char_callback(self, window: Any, codepoint: int) -> None:
        self._events.append(Text(codepoint))

    def glfw_cursor_enter(self, window: Any, enter: int) -> None:
        self._anchor = None  # X11 follows this with the cursor's real place, even while it is captured

    def glfw_window_focus(self, window: Any, focused: int) -> None:
        self.focused = bool(focused)
        self._forget_travel()

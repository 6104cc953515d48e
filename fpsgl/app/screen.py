"""The window with its renderer, HUD and devices, and the keys that concern only them. Play and replay share it."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing

from PIL import Image

from fpsgl.app.clock import LONGEST_FRAME
from fpsgl.app.devices.controls import Controls
from fpsgl.app.devices.desk import Desk, Gesture
from fpsgl.app.devices.events import Button
from fpsgl.app.devices.window import Window
from fpsgl.app.outputs import save_screenshot
from fpsgl.app.ui.hud import Hud
from fpsgl.app.ui.interface import Interface
from fpsgl.app.ui.legend import legend
from fpsgl.app.workings import Workings
from fpsgl.control import Player, Settings
from fpsgl.render import Renderer

HIDDEN_FRAME_SECONDS = 0.05
log = logging.getLogger(__name__)


class Screen:
    def __init__(self, title: str, size: tuple[int, int], quality: str | None, settings: Settings, live: bool) -> None:
        """`live` is false for a replay, where the viewer only watches."""
        with ExitStack() as stack:
            self.window = Window(title, size)
            stack.callback(self.window.destroy)
            self.renderer = stack.enter_context(Renderer(self.window.ctx, quality=quality))
            self._interface = stack.enter_context(closing(Interface(self.window.ctx)))
            self.desk = Desk(self.window, self._interface, Controls(settings), wants_cursor=live)
            stack.callback(self.window.make_current)  # for the releases above
            self.close = stack.pop_all().close
        self.hud, self.workings = Hud(), Workings()
        self.hud.show_keys = live
        self._screenshot_due = False

    def frames(self) -> Iterator[float]:
        """Runs until the window closes, yielding the seconds since the last frame."""
        last = time.perf_counter()
        while not self.window.is_closing:
            now = time.perf_counter()
            yield now - last
            last = now
            if self._hidden:
                self.window.wait(HIDDEN_FRAME_SECONDS)
            else:
                self.window.swap_buffers()

    def poll(self, seconds: float) -> Iterator[Gesture]:
        for gesture in self.desk.poll(min(seconds, LONGEST_FRAME)):
            for action in self.desk.controls.actions_of(gesture.name) if isinstance(gesture, Button) else ():
                match action:
                    case "free_cursor":
                        self.desk.free_cursor()
                    case "fullscreen":
                        self.window.fullscreen = not self.window.fullscreen
                    case "help":
                        self.hud.show_keys = not self.hud.show_keys
                    case "debug":
                        self.workings.shown = not self.workings.shown
                    case "screenshot":
                        self._screenshot_due = True
            yield gesture

    def show(
        self,
        player: Player,
        alpha: float,
        seconds: float,
        draw_scene: Callable[[], None],
        draw_panel: Callable[[], float] = lambda: 0.0,
        problems: tuple[str, ...] = (),
    ) -> None:
        """Draws one frame. `draw_panel` returns the width that it takes."""
        if self._hidden:
            return
        window, size = self.window, self.window.buffer_size
        window.use()
        self.workings.draw(self.renderer, player, alpha)
        draw_scene()
        window.use()
        if self._screenshot_due:
            self._save_screenshot()
        with self._interface.frame(size, window.density, seconds):
            cover = draw_panel() if self.desk.panel_open else 0.0
            keys = legend(player.settings, self.hud.keys, self.desk.on_pad, window.printed_name)
            hint = "Click to look around" if self.desk.awaits_click else ""
            self.hud.draw(player, seconds, keys, [*problems, *self.renderer.shader_errors], hint, cover)

    @property
    def _hidden(self) -> bool:
        return not self.window.visible or 0 in self.window.buffer_size

    def _save_screenshot(self) -> None:
        self._screenshot_due = False
        size = self.window.buffer_size
        picture = Image.frombytes("RGB", size, self.window.fbo.read((0, 0, *size)), "raw", "RGB", 0, -1)
        try:
            self.hud.say(f"Saved {save_screenshot(picture)}")
        except OSError as error:
            log.warning("cannot save a screenshot: %s", error)
            self.hud.say(f"Cannot save a screenshot: {error.strerror}")

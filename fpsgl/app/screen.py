"""The window with its renderer, HUD, sound and devices, and their own keys. Play and replay share it."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from msgspec.structs import replace
from PIL import Image

from fpsgl.app.clock import LONGEST_FRAME
from fpsgl.app.debug_draw import ControllerDebugDraw
from fpsgl.app.devices.action_map import ActionMap
from fpsgl.app.devices.events import Button
from fpsgl.app.devices.router import InputRouter, PlayerEvent
from fpsgl.app.devices.window import Window
from fpsgl.app.lighting import WindowLighting
from fpsgl.app.outputs import save_screenshot, unused_name
from fpsgl.app.simulation import Simulation, load_sounds
from fpsgl.app.ui.backend import ImGuiBackend
from fpsgl.app.ui.draw_hud import HudPainter
from fpsgl.app.ui.frame_graph import draw_frame_graph
from fpsgl.app.ui.hud import Hud
from fpsgl.app.ui.legend import LegendCache
from fpsgl.audio import Audio
from fpsgl.control import Event, Settings
from fpsgl.render import Renderer
from fpsgl.render.context import is_software
from fpsgl.render.pass_timer import PassTimer
from fpsgl.render.software.opengl import OpenGL
from fpsgl.scene import Camera
from fpsgl.timing import Timings, Zone

HIDDEN_FRAME_SECONDS = 0.05
SLOW_FRAME_SECONDS = 0.02  # quicker ones may be waiting for the display, where a late swap would delay the input
GRAPH_KEY, TRACE_KEY = "f4", "f5"  # unless the settings bind them
log = logging.getLogger(__name__)


class Screen:
    def __init__(
        self,
        title: str,
        size: tuple[int, int],
        quality: str | None,
        settings: Settings,
        audio: Audio,
        live: bool,
        demo: bool = True,
        bake: bool | None = None,
    ) -> None:
        """`live` is false for a replay, where the viewer only watches."""
        with ExitStack() as stack:
            self.window = Window(title, size)
            stack.callback(self.window.destroy)
            self.renderer = stack.enter_context(Renderer(self.window.ctx, quality=quality))
            self.renderer.auto_exposure = True
            self._ui = stack.enter_context(closing(ImGuiBackend(self.window.ctx)))
            self.router = InputRouter(self.window, self._ui, ActionMap(settings), wants_cursor=live)
            stack.callback(self.window.make_current)  # for the releases above
            self._audio, self._settings = stack.enter_context(audio), settings
            if not audio.muted:
                audio.open()
            self._lighting = stack.enter_context(closing(WindowLighting(bake)))
            self.close = stack.pop_all().close
        self.hud, self.debug_draw = Hud(), ControllerDebugDraw()
        self._hud_painter, self._live, self._demo = HudPainter(self._ui.texture), live, demo
        self.timings, self._timer = Timings(), PassTimer(self.window.ctx)
        self._legend, self._screenshot_due = LegendCache(self.window.printed_name, demo), False
        self._calls, self._swap_due = OpenGL(self.window.ctx) if is_software(self.window.ctx) else None, False

    def frames(self) -> Iterator[float]:
        """Runs until the window closes, yielding the seconds since the last frame."""
        last = time.perf_counter()
        while not self.window.is_closing:
            now = time.perf_counter()
            yield (seconds := now - last)
            last = now
            with Zone("present"):
                if self._hidden:
                    self.window.wait(HIDDEN_FRAME_SECONDS)
                elif self._calls and seconds > SLOW_FRAME_SECONDS and not self._swap_due:
                    self._calls.flush()  # the rasteriser's threads finish this frame while the next is simulated
                    self._swap_due = True
                else:
                    self._swap()
            self.timings.end_frame()

    def _swap(self) -> None:
        self._swap_due = False
        self.window.swap_buffers()

    def poll(self, seconds: float) -> Iterator[PlayerEvent]:
        for event in self.router.poll(min(seconds, LONGEST_FRAME)):
            pressed = event.name if isinstance(event, Button) and event.down else ""
            actions = self.router.actions.actions_of(pressed)
            if pressed == GRAPH_KEY and not actions:
                self.timings.shown = not self.timings.shown
            elif pressed == TRACE_KEY and not actions and self.timings.shown:
                self._save("trace", self._save_trace)
            for action in actions:
                match action:
                    case "free_cursor":
                        self.router.free_cursor()
                    case "fullscreen":
                        self.window.fullscreen = not self.window.fullscreen
                    case "panel" if self._demo and self._live:
                        self.router.toggle_panel()
                    case "help" if self._demo:
                        self.hud.show_keys = not self.hud.show_keys
                    case "debug" if self._demo:
                        self.debug_draw.shown = not self.debug_draw.shown
                    case "screenshot":
                        self._screenshot_due = True
            yield event

    def follow(self, new: Settings) -> None:
        """Takes up any new bindings and sounds. The volume alone, which changes all through a drag, reads no files."""
        old, self._settings = self._settings, new
        if new is not old:
            self.router.actions.configure(new)
            if new.audio.volume != old.audio.volume:
                self._audio.volume = new.audio.volume
            if replace(old.audio, volume=new.audio.volume) != new.audio:
                load_sounds(self._audio, new)

    def after_tick(self, simulation: Simulation, events: Sequence[Event]) -> None:
        self.debug_draw.sample(simulation.player)
        body = simulation.player.character
        for event in events:
            if event.kind == "splash":
                self._audio.splash(event.speed)
            elif event.kind == "footstep" and body.water_depth:
                self._audio.footstep("water", event.pitch)
            elif event.kind == "jump":
                self._audio.jump()
            elif event.kind == "footstep":
                self._audio.footstep(simulation.level.surface_under(simulation.player.character), event.pitch)
            elif event.kind == "land":
                self._audio.land(event.speed, simulation.level.surface_under(simulation.player.character))

    def show(
        self,
        simulation: Simulation,
        alpha: float,
        seconds: float,
        draw_scene: Callable[[Camera, float], None],
        draw_panel: Callable[[], float] = lambda: 0.0,
        problems: Iterable[str] = (),
        draw_ui: Callable[[], None] = lambda: None,
        animate: bool = True,
    ) -> None:
        """Draws one frame. `draw_panel` returns the width that it takes. Without `animate`, ticks animate."""
        player, camera = simulation.player, simulation.pose(alpha, seconds if animate else 0)
        self._audio.listen(camera)
        if self._hidden:
            return
        with Zone("render: baked light"):
            self._lighting.update(simulation)
        if self._swap_due:
            with Zone("present"):
                self._swap()
        window, size = self.window, self.window.buffer_size
        window.use()
        self.debug_draw.draw(self.renderer, simulation.level, player, alpha)
        with Zone("hooks"):
            draw_scene(camera, alpha)
        window.use()
        if self._screenshot_due:
            self._save("screenshot", self._save_screenshot)
        with Zone("hud"), ExitStack() as drawing, self._ui.frame(size, window.density, seconds, self.hud.font_data):
            with Zone("hooks"):
                draw_ui()
            panel_width = draw_panel() if self.router.panel_open else 0.0
            hint = "Click to look around" if self.router.awaits_click else ""
            problems = [*problems, *self.renderer.shader_errors]
            keys = self._legend.rows(player.settings, self.hud.keys, self.router.on_pad, seconds) if self._live else []
            self._hud_painter.draw(self.hud, player, seconds, keys, problems, hint, panel_width, self.router.on_pad)
            if self.timings.shown:
                draw_frame_graph(self.timings, f"{TRACE_KEY.upper()} saves a trace")
            drawing.enter_context(self._timer.measure("hud"))  # it is drawn as its frame ends

    @property
    def _hidden(self) -> bool:
        return not self.window.visible or 0 in self.window.buffer_size

    def _save(self, kind: str, save: Callable[[], Path]) -> None:
        try:
            self.hud.say(f"Saved {save()}")
        except OSError as error:
            log.warning("cannot save a %s: %s", kind, error)
            self.hud.say(f"Cannot save a {kind}: {error.strerror}")

    def _save_screenshot(self) -> Path:
        self._screenshot_due = False
        size = self.window.buffer_size
        return save_screenshot(Image.frombytes("RGB", size, self.window.fbo.read((0, 0, *size)), "raw", "RGB", 0, -1))

    def _save_trace(self) -> Path:
        self.timings.save(path := unused_name(".json"))
        return path

"""An `App` in its window: devices into the game loop, and frames out."""

from collections.abc import Callable, Sequence
from functools import partial

from fpsgl.app.clock import LONGEST_FRAME
from fpsgl.app.devices.events import Button, MouseMotion, Wheel
from fpsgl.app.devices.router import LookDelta
from fpsgl.app.loop import GameLoop
from fpsgl.app.reloading import HotReload
from fpsgl.app.screen import Screen
from fpsgl.app.ui.panel import Panel
from fpsgl.audio import Audio
from fpsgl.control import Event
from fpsgl.control.recording import game
from fpsgl.scene import Camera
from fpsgl.timing import Zone


class WindowLoop:
    def __init__(self, screen: Screen, loop: GameLoop, files: HotReload, audio: Audio) -> None:
        self.screen, self._loop, self._files, self._audio = screen, loop, files, audio
        self.panel = Panel(*files.settings_files)
        loop.after_step = self._after_step

    def run(self, draw: Callable[[Camera, float], None], draw_ui: Callable[[], None]) -> None:
        screen, loop, replay = self.screen, self._loop, self._loop.journal.replay
        screen.window.make_current()
        loop.start()
        for seconds in screen.frames():
            if not replay:
                self._files.poll(loop, self._audio, seconds)
            with Zone("input"):
                self._handle_input(seconds)
            loop.update(min(seconds, LONGEST_FRAME))
            screen.follow(loop.player.settings)
            screen.router.cursor_free = loop.cursor_free or loop.hud.menu is not None
            panel = partial(self.panel.draw, loop.player, loop.simulation.adapt, self._files.settings_watch.accept)
            problems = list(self._files.problems.values())
            if replay and replay.departure:
                problems.append(f"The replay departs from the recording at {replay.departure.time:.2f} s")
            with loop.frame():
                screen.show(loop.simulation, loop.clock.alpha, seconds, draw, panel, problems, draw_ui, animate=False)
            if loop.stopping:
                break

    def _handle_input(self, seconds: float) -> None:
        loop, router = self._loop, self.screen.router
        for event in self.screen.poll(seconds):
            in_control = not (loop.paused or loop.hud.menu or loop.journal.replay or loop.stopping)
            match event:
                case LookDelta(right, up) if in_control and (right or up):
                    loop.player.look(right, up)
                case Wheel(notches) if in_control and loop.player.view == "third":
                    loop.player.zoom(notches)
                case MouseMotion(position) if loop.cursor_free and not loop.hud.menu:
                    width, height = self.screen.window.buffer_size
                    loop.send(game.Pointer(position, (max(width, 1), max(height, 1))))
                case Button(name, down):
                    loop.send(game.Key(name, down))
        if (stick := router.stick) != loop.stick:
            loop.send(game.Stick(stick))

    def _after_step(self, events: Sequence[Event]) -> None:
        self.screen.follow(self._loop.player.settings)  # whether the panel, a file or a subclass changed them
        self.screen.after_tick(self._loop.simulation, events)
        self.panel.sample(self._loop.player)

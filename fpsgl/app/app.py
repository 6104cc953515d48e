"""`App`: the demo's window, with hooks for a game of your own."""

import logging
import os
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial, wraps
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import Any, Literal

from fpsgl._core import World
from fpsgl.app.clock import DT, Clock
from fpsgl.app.devices.events import BUTTON_NAMES, Button, Wheel
from fpsgl.app.devices.router import LookDelta
from fpsgl.app.errors import UsageError
from fpsgl.app.lifetime import AppLifetime
from fpsgl.app.outputs import check_run_outputs
from fpsgl.app.screen import Screen, load_sounds
from fpsgl.app.simulation import LevelFile, Simulation
from fpsgl.app.trace import Trace
from fpsgl.app.ui.panel import Panel
from fpsgl.audio import Audio
from fpsgl.audio.clip import FilePath
from fpsgl.control import PRESETS, Event, Player, Recorder, Settings, load_settings
from fpsgl.control.animator import Avatar
from fpsgl.errors import LoadError
from fpsgl.level import Level
from fpsgl.scene import Camera, Scene
from fpsgl.scene.values import vector
from fpsgl.watch import FileWatcher

log = logging.getLogger(__name__)


class App:
    """A window on a level, or on the playground, with a player in it. The options are those of `fpsgl play`.

    Subclass it, override the hooks that you need, and call `run`.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        """A subclass's `__init__` that raises must not keep the window, though a traceback keeps the app alive."""
        super().__init_subclass__(**options)
        if (init := vars(cls).get("__init__")) is None:
            return

        @wraps(init)
        def init_or_close(self: App, *args: Any, **kwargs: Any) -> None:
            try:
                init(self, *args, **kwargs)
            except BaseException:
                if "_lifetime" in vars(self):
                    self._lifetime.close()
                raise

        cls.__init__ = init_or_close  # type: ignore[method-assign]

    def __init__(
        self,
        level: FilePath | None = None,
        *,
        settings: Settings | FilePath = "default",
        scale: float = 1.0,
        up: Literal["y", "z"] = "y",
        root: FilePath | None = None,
        grid: bool | None = None,
        spawn: Sequence[float] | None = None,
        character: FilePath | None = None,
        size: tuple[int, int] = (1280, 720),
        quality: str | None = None,
        title: str | None = None,
        mute: bool = False,
        record: FilePath | None = None,
        trace: FilePath | None = None,
    ) -> None:
        AppLifetime.vacate()
        level, root, character, record, trace = (
            None if path is None else Path(path) for path in (level, root, character, record, trace)
        )
        is_preset = isinstance(settings, Settings) or (isinstance(settings, str) and settings.lower() in PRESETS)
        self._settings_files = [] if is_preset else [Path(str(settings))]
        self._settings_watch = FileWatcher(*self._settings_files)
        self._level_watch, self._character_watch = FileWatcher(level), FileWatcher(character)
        settings = settings if isinstance(settings, Settings) else load_settings(settings)
        self._character_file = LevelFile.character(character, root)
        self._level_file = LevelFile(level, scale, up, root, grid)
        check_run_outputs(trace, record, [*self._settings_files, *filter(None, (level, character))])
        loaded = self._level_watch.load(partial(self._level_file.load, settings), attrgetter("files"))
        if spawn is not None and vector(spawn, "spawn")[1] < loaded.floor_limit:
            raise UsageError("the spawn is below the level; its own is at {:.2f} {:.2f} {:.2f}".format(*loaded.spawn))
        self._avatar = self._load_avatar(settings)
        settings = self._avatar.adapt(settings)
        self.audio = Audio(settings.audio.volume, muted=mute)
        load_sounds(self.audio, settings)
        self._problems: dict[str, str] = {}

        # Files are made last, so that a run which cannot start leaves none behind.
        with ExitStack() as stack:
            unplayed = stack.enter_context(ExitStack())
            title = title or f"fpsgl - {self._level_file.name}"
            self._screen = stack.enter_context(closing(Screen(title, size, quality, settings, self.audio, live=True)))
            self._recorder: Recorder | None = None
            if record:  # one that exists has been found empty
                existed = record.exists()
                self._recorder = stack.enter_context(Recorder(record, self._level_file.recorded(loaded), existed))
                unplayed.callback(_undo_recording, record.absolute(), existed)
            self._simulation = Simulation.start(loaded, settings, spawn, self._recorder)
            if trace:
                self._simulation.trace = stack.enter_context(closing(Trace(trace)))
            self._simulation.set_avatar(self._avatar)
            self._lifetime = AppLifetime(self, stack.pop_all(), unplayed)
        self._panel = Panel(*self._settings_files)
        self.renderer, self.hud, self.window = self._screen.renderer, self._screen.hud, self._screen.window
        if loaded.scale_hint:
            self.hud.say(loaded.scale_hint, seconds=10)

    # Hooks

    def setup(self) -> None:
        """Add your own things to the level. Called before the first tick, and again after the level is reloaded."""

    def tick(self, dt: float) -> None:
        """Called 60 times a second, before the world and the player move."""

    def on_event(self, event: Event) -> None:
        """Called for each footstep, jump and landing, and on entering and leaving a trigger."""

    def on_key(self, name: str) -> None:
        """Called when a key or button goes down: "e", "mouse_left", "pad_x"."""

    def draw(self, camera: Camera, alpha: float) -> None:
        """Draws the scene, `alpha` of the way through the last tick. Call it from your own version."""
        self.renderer.draw(self.scene, camera)

    # At hand

    @property
    def level(self) -> Level:
        return self._simulation.level

    @property
    def scene(self) -> Scene:
        return self.level.scene

    @property
    def world(self) -> World:
        return self.level.world

    @property
    def player(self) -> Player:
        return self._simulation.player

    @property
    def time(self) -> float:
        """Seconds simulated."""
        return self._simulation.time

    def is_down(self, name: str) -> bool:
        if name not in BUTTON_NAMES:
            raise ValueError(f"no key or button is called {name!r}; names are like 'e', 'left_shift' and 'mouse_left'")
        return name in self._screen.router.actions.down

    def respawn(self) -> None:
        """Called on R, and after falling out of the level."""
        self._simulation.respawn()

    def close(self) -> None:
        """End `run` after this frame. Before `run`, free everything at once."""
        if not self._lifetime.started:
            self._lifetime.close()
        elif not self._lifetime.ended:
            self._screen.window.close()

    def run(self) -> None:
        """Play until the window closes, then free everything."""
        if not self._lifetime.start():  # it was closed
            return
        with closing(self._lifetime):
            self._screen.window.make_current()
            self.setup()
            clock = Clock()
            for seconds in self._screen.frames():
                self._reload_saved_files(seconds)
                self._handle_input(seconds)
                for _ in range(clock.advance(seconds)):
                    self._step()
                self._screen.follow(self.player.settings)
                draw_panel = partial(self._panel.draw, self.player, self._avatar.adapt, self._settings_watch.accept)
                problems = self._problems.values()
                self._screen.show(self._simulation, clock.alpha, seconds, self.draw, draw_panel, problems)

    def _handle_input(self, seconds: float) -> None:
        for event in self._screen.poll(seconds):
            match event:
                case LookDelta(right, up) if right or up:
                    self.player.look(right, up)
                case Wheel(notches) if self.player.view == "third":
                    self.player.zoom(notches)
                case Button(name):
                    for action in self._screen.router.actions.actions_of(name):
                        self._act(action)
                    self.on_key(name)

    def _act(self, action: str) -> None:
        match action:
            case "respawn":
                self.respawn()
            case "fly":
                self.player.flying = not self.player.flying
            case "view":
                self.player.view = "third" if self.player.view == "first" else "first"
            case "panel":
                self._screen.router.toggle_panel()

    def _step(self) -> None:
        if self._simulation.fell_out:
            self.respawn()
        self.tick(DT)
        self._screen.follow(self.player.settings)  # whether the panel, a file or a subclass changed them
        events = self._simulation.step(self._screen.router.take_input(self.player.flying))
        self._screen.after_tick(self._simulation, events)
        for event in events:
            self.on_event(event)
        self._panel.sample(self.player)

    def _reload_saved_files(self, seconds: float) -> None:
        for what, watch, reload in (
            ("settings", self._settings_watch, self._reload_settings),
            ("level", self._level_watch, self._reload_level),
            ("character", self._character_watch, self._reload_character),
        ):
            if not watch.changed(seconds):
                continue
            try:
                reload()
            except LoadError as error:
                problem = f"{Path(error.path).name}: {error.cause}\nKeeping the last good {what}."
                if problem != self._problems.get(what):
                    log.warning("%s (keeping the last good %s)", error, what)
                self._problems[what] = problem
            else:
                self._problems.pop(what, None)
                self.hud.say(f"Reloaded the {what}")

    def _reload_settings(self) -> None:
        def read() -> Settings:
            settings = self._avatar.adapt(load_settings(*self._settings_files))
            load_sounds(self.audio, settings)
            return settings

        self.player.settings = self._settings_watch.load(read)

    def _load_avatar(self, settings: Settings) -> Avatar:
        model, _ = self._character_watch.load(self._character_file.load_scene, itemgetter(1))
        return self._character_file.load_avatar(settings, model)

    def _reload_character(self) -> None:
        avatar = self._load_avatar(self.player.settings)
        self.player.settings, self._avatar = avatar.adapt(self.player.settings), avatar
        self._simulation.set_avatar(avatar)

    def _reload_level(self) -> None:
        level = self._level_watch.load(partial(self._level_file.load, self.player.settings), attrgetter("files"))
        if self._recorder:
            self._recorder.close()
            self._recorder = None
            log.warning("the recording ends here, at %.2f s, because the level changed", self.time)
            self.hud.say("The recording has ended, because the level changed", seconds=8)
        self._simulation.change_level(level)
        self.setup()


def _undo_recording(path: Path, existed: bool) -> None:
    """One that was never played would bar the next try."""
    with suppress(OSError):
        if existed:
            os.truncate(path, 0)
        else:
            path.unlink()


def play(level: FilePath | None = None, **options: Any) -> None:
    """Walk a level, or the playground, until the window closes. Takes `App`'s options."""
    App(level, **options).run()

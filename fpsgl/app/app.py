"""`App`: the demo's window, with hooks for a game of your own."""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar, cast

import msgspec

from fpsgl._core import World
from fpsgl.app.devices.events import check_button
from fpsgl.app.headless_loop import HeadlessLoop
from fpsgl.app.launch import Launch, RunPaths, WindowOptions, checked_seed
from fpsgl.app.levels import LevelSource, open_level
from fpsgl.app.lifetime import AppLifetime
from fpsgl.app.simulation import LevelFile
from fpsgl.app.timers import Timer
from fpsgl.audio.clip import FilePath
from fpsgl.control import Event, Input, Player, Settings
from fpsgl.control.animator import Avatar
from fpsgl.control.recording import RecordedGame, game
from fpsgl.level import Level
from fpsgl.scene import Camera, Scene, values
from fpsgl.scene.effects import Effects
from fpsgl.scene.values import Array
from fpsgl.scene.view_model import ViewModel
from fpsgl.timing import Timings

if TYPE_CHECKING:
    from fpsgl.app.devices.window import Window
    from fpsgl.app.window_loop import WindowLoop
    from fpsgl.render import Renderer

Init = TypeVar("Init", bound=Callable[..., None])


def _as_rules(init: Init) -> Init:
    """Every `__init__` runs again in a replay, so the rules hold until the outermost returns.

    One that raises must not keep the window, though a traceback keeps the app alive.
    """

    @wraps(init)
    def guarded(self: "App", *args: Any, **kwargs: Any) -> None:
        depth = self._init_depth
        self._init_depth = depth + 1
        try:
            init(self, *args, **kwargs)
        except BaseException:
            if "_lifetime" in vars(self):
                self._lifetime.close()
            raise
        finally:
            self._init_depth = depth
        if not depth and "_loop" in vars(self):
            self._loop.journal.leave_rules()

    return cast(Init, guarded)


class App:
    """A player in a level, or in the playground, with a window unless `headless`. Most options are `fpsgl play`'s.

    Subclass it, override the hooks that you need, and call `run`.
    """

    demo = True  # False drops the demo's own keys and badges
    renderer: "Renderer"  # these two are None when headless
    window: "Window"
    _init_depth = 0

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "__init__" in vars(cls):
            cls.__init__ = _as_rules(cls.__init__)  # type: ignore[method-assign]

    @_as_rules
    def __init__(
        self,
        level: LevelSource = None,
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
        replay: FilePath | None = None,
        headless: bool = False,
        seed: int | None = None,
        demo: bool | None = None,
        villagers: bool = False,
        bake: bool | None = None,
    ) -> None:
        if not headless:
            AppLifetime.vacate()
        villagers = bool(villagers) and level is None and (scale, up) == (1, "y")
        is_demo = bool(self.demo if demo is None else demo)
        made_by = RecordedGame(checked_seed(seed), is_demo, type(self).__name__, villagers)
        options = LevelFile(None, scale, up, None if root is None else Path(root), grid)
        launch = Launch(level, options, settings, spawn, made_by, mute, RunPaths(character, record, trace, replay))
        self._files, self._audio, self.audio = launch.files, launch.audio, launch.audio
        window = None if headless else WindowOptions(title, size, quality, bake)
        self._loop, screen, self._lifetime = launch.start(self, window)
        journal, self.hud, self.demo = self._loop.journal, self._loop.hud, self._loop.demo
        self.random, self.replay, self.headless = journal.random, journal.replay, bool(headless)
        self.timings = screen.timings if screen else Timings()
        self._window_loop: WindowLoop | None = None
        self._headless_loop, self._advancing = HeadlessLoop(self._loop, self.audio), False
        self.renderer = self.window = cast(Any, None)
        if screen:
            from fpsgl.app import window_loop

            self.renderer, self.window, screen.hud = screen.renderer, screen.window, self.hud
            self._window_loop = window_loop.WindowLoop(screen, self._loop, self._files, self.audio)
        self.audio.listen(self.player.camera())
        if self.level.scale_hint and self.demo:
            self.hud.say(self.level.scale_hint, seconds=10)

    # Hooks

    def setup(self) -> None:
        """Add your own things to the level. Called before the first tick, and again for each new level."""

    def tick(self, dt: float) -> None:
        """Called 60 times a second, before the world and the player move."""

    def filter_input(self, input: Input) -> Input:
        """Returns what the player is to do in this tick, given what the keys ask for. Called after `tick`."""
        return input

    def on_event(self, event: Event) -> None:
        """Called for each footstep, jump and landing, and on entering and leaving a trigger."""

    def on_key(self, name: str) -> None:
        """Called when a key or button goes down, even in a pause: "e", "mouse_left", "pad_x"."""

    def on_command(self, name: str, value: Any) -> None:
        """Called for each `command`."""

    def draw(self, camera: Camera, alpha: float) -> None:
        """Draws the scene, `alpha` of the way through the last tick. Call it from your own version."""
        self.renderer.draw(self.scene, camera, depth=getattr(self.draw, "__func__", None) is not App.draw)

    def draw_ui(self) -> None:
        """Called once a frame, for slimgui calls. Set `cursor_free` to let the mouse reach them."""

    def respawn(self) -> None:
        """Called on R, and after falling out of the level."""
        self._loop.simulation.respawn()

    # At hand

    @property
    def level(self) -> Level:
        return self._loop.simulation.level

    @property
    def scene(self) -> Scene:
        return self.level.scene

    @property
    def world(self) -> World:
        return self.level.world

    @property
    def player(self) -> Player:
        return self._loop.player

    @property
    def avatar(self) -> Avatar:
        """The player's body."""
        return cast(Avatar, self._loop.simulation.avatar)

    @property
    def effects(self) -> Effects:
        """The level's particles, sprites, decals and camera shake."""
        return self.scene.effects

    @property
    def shake_scale(self) -> float:
        """Multiplies camera shake, in every level. 0 is for players whom it makes ill."""
        return self._loop.simulation.shake_scale

    @shake_scale.setter
    def shake_scale(self, scale: float) -> None:
        self._loop.simulation.shake_scale = values.between(0, 10)(scale, "shake_scale")

    @property
    def view_model(self) -> ViewModel:
        """A scene in the camera's space, for what the player holds in first person."""
        return self._loop.simulation.view_model

    @property
    def time(self) -> float:
        """Seconds simulated, over all levels."""
        return self._loop.simulation.time

    def is_down(self, name: str) -> bool:
        return check_button(name) in self._loop.actions.down

    def cursor_ray(self) -> tuple[Array, Array]:
        """The origin and direction of the ray under the free cursor, or else through the middle of the view."""
        pixel, size = (self._loop.pointer.pixel, self._loop.pointer.size) if self.cursor_free else ((1, 1), (2, 2))
        return self.player.camera().ray(pixel, size)

    # Control

    @property
    def paused(self) -> bool:
        """While true there are no ticks, and the view does not turn. A menu pauses too, for as long as it is open."""
        return self._loop.paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        if bool(paused) != self._loop.pause_requested:
            self._loop.send(game.Pause(bool(paused)))

    @property
    def time_scale(self) -> float:
        """Game seconds to a real one. Ticks keep their length, and come less or more often."""
        return self._loop.time_scale

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        if (scale := values.between(0, game.FASTEST)(scale, "time_scale")) != self._loop.time_scale:
            self._loop.send(game.Timescale(scale))

    @property
    def cursor_free(self) -> bool:
        """While true the cursor shows, and the mouse does not turn the view."""
        return self._loop.cursor_free

    @cursor_free.setter
    def cursor_free(self, free: bool) -> None:
        if bool(free) != self._loop.cursor_free:
            self._loop.send(game.Cursor(bool(free)))

    def after(self, seconds: float, call: Callable[[], object], *, real_time: bool = False) -> Timer:
        """Calls a function once, after so much game time. `real_time` ignores pauses and the time scale."""
        return self._loop.add_timer(seconds, call, False, real_time)

    def every(self, seconds: float, call: Callable[[], object], *, real_time: bool = False) -> Timer:
        """As `after`, again and again until cancelled."""
        return self._loop.add_timer(seconds, call, True, real_time)

    def command(self, name: str, value: Any = None) -> None:
        """Calls `on_command` with a value that JSON can hold. It is how `draw_ui` or a test changes a recorded game."""
        try:
            copied = msgspec.json.decode(msgspec.json.encode(value, enc_hook=operator.methodcaller("tolist")))
        except (AttributeError, TypeError):
            raise TypeError(f"a command's value must be numbers, text, lists and dicts, not {value!r}") from None
        self._loop.send(game.Command(values.instance_of(str)(name, "name"), copied))

    def load_level(
        self,
        level: LevelSource,
        spawn: Sequence[float] | None = None,
        *,
        scale: float = 1.0,
        up: Literal["y", "z"] = "y",
    ) -> None:
        """Reads it now, so a bad one raises here. At the end of this tick a new player enters it, and `setup` runs."""
        options = LevelFile(None, scale, up, self._loop.options.root, self._loop.options.grid)
        self._loop.change_level(open_level(level, options, self.player.settings, spawn))

    # Running

    def run(self) -> None:
        """Plays until the window closes, `close` is called or the replay ends. Then it frees everything."""
        if self._window_loop is None:
            while self.advance(1, self._headless_loop.keys_down, stick=self._loop.stick):
                if self._headless_loop.is_stuck:
                    self.close()
                    raise RuntimeError("this headless game is paused, and nothing in run() could resume it")
        elif self._lifetime.start():  # unless it was closed
            with self._ending_on_error(), self.timings.activated():
                self._window_loop.run(lambda *view: self.draw(*view), lambda: self.draw_ui())
            self._finish()

    def advance(self, seconds: float, keys: Iterable[str] = (), *, stick: Sequence[float] = (0, 0)) -> bool:
        """Lets so much real time pass in a headless app, with just those keys down and the left stick so tilted.

        Returns False once it has closed, or its replay has ended.
        """
        if self._window_loop:
            raise RuntimeError("advance is for an App made with headless=True; call run to play in a window")
        if self._advancing:
            raise RuntimeError("advance cannot be called from a hook")
        seconds = values.between(0, 1e9)(seconds, "seconds")
        down = set(map(check_button, [keys] if isinstance(keys, str) else keys))
        right, forward = values.array(stick, "stick", (2,)).clip(-1, 1).tolist()
        if self._lifetime.ended:
            return False
        if not self._lifetime.started:
            self._lifetime.start()
        loop, self._advancing = self._loop, True
        try:
            with self._ending_on_error(), self.timings.activated():
                self._headless_loop.advance(seconds, down, (right, forward), self.timings)
        finally:
            self._advancing = False
        if loop.stopping:
            self._finish()
        return not loop.stopping

    def close(self) -> None:
        """Ends the game after this tick or frame. Outside `run` and `advance`, frees everything at once."""
        self._loop.stopping = True
        if not (self._advancing or (self._window_loop and self._lifetime.started)):
            self._finish()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _ending_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self._finish(cleanly=False)
            raise

    def _finish(self, cleanly: bool = True) -> None:
        with closing(self._lifetime):
            self._loop.journal.end_recording(self.player, cleanly)


def play(level: LevelSource = None, **options: Any) -> None:
    """Walk a level, or the playground, until the window closes. Takes `App`'s options."""
    App(level, **{"villagers": options.get("demo") is not False, **options}).run()

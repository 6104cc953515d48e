"""The game loop, with no window: events and ticks in, a game's hooks out.

What happens depends only on the order of events and ticks. Frames, pauses and the time scale decide when ticks come.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from fpsgl.app.clock import DT, Clock
from fpsgl.app.devices.action_map import ActionMap
from fpsgl.app.devices.events import Button
from fpsgl.app.journal import Journal
from fpsgl.app.levels import LoadedLevel, open_level
from fpsgl.app.replay import find_level
from fpsgl.app.simulation import LevelFile, Simulation
from fpsgl.app.timers import SLACK, Timer, Timers
from fpsgl.app.ui.hud import Hud
from fpsgl.audio import Audio
from fpsgl.control import Event, Input, Player, actions
from fpsgl.control.actions import Action
from fpsgl.control.recording import game
from fpsgl.control.recording.replay import apply
from fpsgl.errors import LoadError
from fpsgl.timing import Zone


class Hooks(Protocol):
    def setup(self) -> None: ...
    def tick(self, dt: float) -> None: ...
    def filter_input(self, input: Input) -> Input: ...
    def on_event(self, event: Event) -> None: ...
    def on_key(self, name: str) -> None: ...
    def on_command(self, name: str, value: Any) -> None: ...
    def respawn(self) -> None: ...


class GameLoop:
    def __init__(
        self,
        hooks: Hooks,
        simulation: Simulation,
        loaded: LoadedLevel,
        options: LevelFile,
        journal: Journal,
        audio: Audio,
        demo: bool,
    ) -> None:
        self._hooks, self.simulation, self.journal, self._audio, self.demo = hooks, simulation, journal, audio, demo
        self.loaded, self.options = loaded, options
        self.hud = Hud(demo, self.send)
        self.actions = ActionMap(self.player.settings)
        self.clock, self.timers, self.real_timers = Clock(), Timers(), Timers()
        self.after_step: Callable[[Sequence[Event]], None] = lambda _: None
        self.started = self.stopping = self.cursor_free = False
        self.time_scale, self.stick, self.pointer = 1.0, (0.0, 0.0), game.Pointer((1, 1), (2, 2))
        self.pause_requested, self._bound = False, self.player.settings
        self._next_level: LoadedLevel | None = None
        self._offered: deque[LoadedLevel] = deque()  # to a replay, from outside its rules
        self._after_frame: list[Callable[[], None]] = []

    @property
    def player(self) -> Player:
        return self.simulation.player

    @property
    def paused(self) -> bool:
        return self.pause_requested or (self.hud.menu is not None and self.hud.menu.pause)

    @property
    def running(self) -> bool:
        return not (self.paused or self.stopping) and self.time_scale > 0

    # Events

    def send(self, action: Action) -> None:
        """Does it and records it. In a replay, only the rules and the recording steer the game."""
        if self.journal.in_rules:
            self.journal.note(action, self.player)
            self._apply(action)
        elif self.journal.replay or self.stopping:
            return
        elif isinstance(action, game.Pause | game.Timescale | game.Cursor | game.Pointer):  # these call no hook
            self.journal.note(action, self.player)
            self._apply(action)
        elif self.journal.in_frame:
            self._after_frame.append(lambda: self.send(action))
        else:
            with self.rules(action):
                self._apply(action)

    def change_level(self, loaded: LoadedLevel) -> None:
        if self.journal.in_rules:
            self._next_level = loaded
        elif self.journal.replay:
            if not loaded.file:
                self._offered.append(loaded)
        elif self.journal.in_frame:
            self._after_frame.append(lambda: self.change_level(loaded))
        else:
            spawn = None if loaded.spawn is None else actions.point(loaded.spawn)
            with self.rules(game.Load(loaded.recorded(), spawn) if self.journal.recorder else None):
                self._next_level = loaded

    @contextmanager
    def rules(self, cause: Action | None = None) -> Iterator[None]:
        """Hooks may read nodes and bones, so those are first put where the last tick left them, whatever was drawn."""
        self.journal.record_random(self.player)
        if cause:
            self.journal.note(cause, self.player)
        self.journal.in_rules = True
        try:
            with Zone("hooks"):
                self.simulation.pose(1, 0)
                yield
                while self._next_level:
                    self._enter_next_level(self._next_level)
        finally:
            self.journal.leave_rules()

    @contextmanager
    def frame(self) -> Iterator[None]:
        with self.journal.frame(self.player):
            yield
        while self._after_frame:
            self._after_frame.pop(0)()

    def _apply(self, action: Action) -> None:
        menu = self.hud.menu
        match action:
            case game.Setup():
                if self._next_level:
                    self._enter_next_level(self._next_level)
                self.started = True
                for kept in self.hud, self.timers, self.real_timers, self.simulation.view_model:
                    kept.keep()
                self._hooks.setup()
            case game.Key(name, down):
                self._key(name, down)
            case game.Stick(move):
                if menu:
                    menu.tilt(self.stick, move)
                self.stick = move
            case game.Pointer():
                self.pointer = action
            case game.Select(item) if menu:
                menu.highlight(item)
            case game.Choose(item, step) if menu:
                menu.activate(item, step)
            case game.Command(name, value):
                self._hooks.on_command(name, value)
            case game.Cursor(free):
                self.cursor_free = free
            case game.Pause(paused):
                self.pause_requested = paused
            case game.Timescale(scale):
                self.time_scale = scale
            case game.Timeout(number):
                self.real_timers.fire(number)

    def _key(self, name: str, down: bool) -> None:
        self._follow_bindings()
        if not down:
            self.actions.feed(Button(name, False))
        elif self.hud.menu:
            self.hud.menu.press(name)
        else:
            if self.paused:  # it is held, but starts no jump that would wait for the pause to end
                self.actions.down.add(name)
            else:
                self.actions.feed(Button(name, True))
                for action in self.actions.actions_of(name) if self.demo else ():
                    self._demo_action(action)
            self._hooks.on_key(name)
            if (opened := self.hud.menu) is not None:
                opened.opened_by = name

    def _demo_action(self, action: str) -> None:
        match action:
            case "respawn":
                self._hooks.respawn()
            case "fly":
                self.player.flying = not self.player.flying
            case "view":
                self.player.view = "third" if self.player.view == "first" else "first"

    def _follow_bindings(self) -> None:
        if self._bound is not self.player.settings:
            self._bound = self.player.settings
            self.actions.configure(self._bound)

    # Time

    def add_timer(self, seconds: float, call: Callable[[], object], repeat: bool, real_time: bool) -> Timer:
        if real_time:
            return self.real_timers.add(self.journal.now, seconds, call, repeat)
        return self.timers.add(self.journal.ticks * DT, seconds, call, repeat)

    def start(self) -> None:
        if self.journal.in_rules:  # a subclass runs the game from its `__init__`
            self.journal.leave_rules()
        if not self.started:
            self.send(game.Setup())
        while not (self.started or self.stopping) and self._replay_next(early=True):
            pass

    def update(self, seconds: float) -> None:
        """Lets so much real time go by."""
        journal = self.journal
        for number in () if journal.replay else self.real_timers.due(journal.now):
            if self.stopping:
                break
            self.send(game.Timeout(number))
        while self._replay_next(early=False):
            pass
        scale = self.time_scale
        for _ in range(self.clock.advance(seconds * scale) if self.running else 0):
            while self._replay_next(early=self.running):
                pass
            if not self.running or self.time_scale != scale:
                break
            self._tick()
        journal.now += seconds
        self.hud.advance(seconds)
        if (replay := journal.replay) and not replay.finished:
            while replay.pending and replay.pending[-1].tick == journal.ticks and self._replay_next(self.running):
                pass
            if not self.running and replay.pending and replay.pending[0].tick > journal.ticks:
                replay.abandon(journal.ticks)
            self.stopping |= replay.finished

    def _tick(self) -> None:
        replay, hooks = self.journal.replay, self._hooks
        step = replay.steps.popleft() if replay and replay.steps else None
        dt = step.dt if step else DT
        with self.rules():
            self.journal.ticks += 1
            if self.simulation.fell_out and not step:
                hooks.respawn()
            hooks.tick(dt)
            self._follow_bindings()
            input = actions.input_of(step) if step else self._filtered_input()
            events = self.simulation.step(input, dt)
            self.simulation.pose(1, dt)  # animations advance, and call their callbacks, here and never in a frame
            with Zone("hud"):
                self.after_step(events)
            for event in events:
                hooks.on_event(event)
            for number in self.timers.due(self.journal.ticks * DT):
                self.timers.fire(number)

    def _filtered_input(self) -> Input:
        stick = (0.0, 0.0) if self.hud.menu else self.stick
        input = self._hooks.filter_input(self.actions.take_input(stick, self.player.flying))
        if not isinstance(input, Input):
            raise TypeError(f"filter_input must return an Input, not {input!r}")
        return input

    # Levels

    def _enter_next_level(self, loaded: LoadedLevel) -> None:
        self._next_level, avatar = None, self.simulation.avatar
        self.simulation.leave()
        Simulation.clear(loaded.level)
        if self.journal.recorder:
            self.journal.note(game.Level(loaded.recorded()), self.player)
        elif self.journal.replay:
            self.journal.replay.check_level_end(self.journal.ticks, self.player.position)
        self.simulation.enter(loaded.level, loaded.spawn, avatar, self.journal)
        self.loaded = loaded
        self.set_up_again()

    def set_up_again(self) -> None:
        """Drops what the last `setup` and all after it made, since that refers to a level that has gone."""
        if self.started:
            self._audio.stop_placed()
            for cleared in self.hud, self.timers, self.real_timers, self.simulation.view_model:
                cleared.clear()
            self.simulation.pose(1, 0)
            self._hooks.setup()

    # Replays

    def _replay_next(self, early: bool) -> bool:
        """Repeats the next recorded event, if it came before the next tick. `early` does not wait for its time."""
        journal, replay = self.journal, self.journal.replay
        if not replay or replay.finished or not replay.pending:
            return False
        event = replay.pending[0]
        if event.tick > journal.ticks or (event.time > journal.now + SLACK and not (early or self.stopping)):
            return False
        journal.now = replay.pending.popleft().time
        match action := event.action:
            case game.End(foot):
                replay.check(journal.ticks, self.player.position, foot)
                replay.finished = self.stopping = True
            case game.Random(state):
                journal.restore_random(state)
            case game.Load(level, spawn):
                if level.in_code and not self._offered:
                    cause = "a level made in code was loaded from outside the game's rules; call load_level again, or"
                    raise LoadError(replay.recording.path, f"at {self.simulation.time:.2f} s: {cause} from a hook")
                options = LevelFile(None, level.scale, level.up, self.options.root, self.options.grid)
                source = None if level.in_code else find_level(Path(replay.recording.path), level)
                with self.rules():
                    loaded = self._offered.popleft() if level.in_code else None
                    self._next_level = loaded or open_level(source, options, self.player.settings, spawn)
            case _ if isinstance(action, actions.AnyAction):
                try:
                    if isinstance(action, actions.Step):
                        self.player.step(actions.input_of(action), action.dt)
                    apply(action, self.player)
                except ValueError as error:
                    raise LoadError(replay.recording.path, f"at {self.simulation.time:.2f} s: {error}") from None
            case _:
                with self.rules():
                    self._apply(action)
        return True

"""From an `App`'s options to a game that is ready to run: its files read, its window open and its outputs made."""

import logging
import operator
import os
import secrets
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fpsgl.app.errors import UsageError
from fpsgl.app.game_replay import GameReplay
from fpsgl.app.journal import Journal
from fpsgl.app.levels import LevelSource, LoadedLevel, open_level
from fpsgl.app.lifetime import AppLifetime
from fpsgl.app.loop import GameLoop, Hooks
from fpsgl.app.outputs import check_run_outputs
from fpsgl.app.reloading import HotReload
from fpsgl.app.replay import find_level
from fpsgl.app.simulation import LevelFile, Simulation, load_sounds
from fpsgl.app.trace import Trace
from fpsgl.app.villagers import Villagers
from fpsgl.audio import Audio
from fpsgl.audio.clip import FilePath
from fpsgl.control import PRESETS, Recorder, Settings, load_recording, load_settings
from fpsgl.control.recording import RecordedGame
from fpsgl.errors import LoadError

if TYPE_CHECKING:
    from fpsgl.app.screen import Screen

log = logging.getLogger(__name__)


class RunPaths(NamedTuple):
    character: FilePath | None
    record: FilePath | None
    trace: FilePath | None
    replay: FilePath | None


class WindowOptions(NamedTuple):
    title: str | None
    size: tuple[int, int]
    quality: str | None
    bake: bool | None


class Launch:
    """Making one reads and checks everything. `start` makes the files, so a run that cannot begin leaves none."""

    def __init__(
        self,
        level: LevelSource,
        options: LevelFile,
        settings: Settings | FilePath,
        spawn: Sequence[float] | None,
        game: RecordedGame,
        mute: bool,
        paths: RunPaths,
    ) -> None:
        character, record, trace, replay = (None if path is None else Path(path) for path in paths)
        if record and replay:
            raise UsageError("an App can record or replay, but not both")
        is_preset = isinstance(settings, Settings) or (isinstance(settings, str) and settings.lower() in PRESETS)
        self.files = HotReload([] if is_preset else [Path(str(settings))], character, options.root)
        self._playback = playback = GameReplay(load_recording(replay)) if replay else None
        if replay and playback:
            recording = playback.recording
            settings, game = recording.settings, recording.game or RecordedGame(game.seed, game.demo, game.name)
            if level is None:
                level = find_level(replay, recording.level)
                options = LevelFile(None, recording.level.scale, recording.level.up, options.root, options.grid)
        settings = settings if isinstance(settings, Settings) else load_settings(settings)
        level_path = Path(level) if isinstance(level, str | os.PathLike) else None
        check_run_outputs(trace, record, [*self.files.settings_files, *filter(None, (level_path, character, replay))])
        self._loaded = open_level(level, options, settings, spawn)
        self._avatar = self.files.load_avatar(settings)
        self._settings = settings if playback else self._avatar.adapt(settings)
        self._options, self._game, self._record, self._trace = options, game, record, trace
        self.audio = Audio(self._settings.audio.volume, muted=mute)
        with suppress(*([LoadError] if playback else [])):  # a recording from elsewhere names sounds that are not here
            load_sounds(self.audio, self._settings)
        Simulation.clear(self._loaded.level)
        if playback:
            _follow_recording(self._loaded, playback, replay)

    def start(self, app: Hooks, window: WindowOptions | None) -> "tuple[GameLoop, Screen | None, AppLifetime]":
        loaded, game, playback, record = self._loaded, self._game, self._playback, self._record
        with ExitStack() as stack:
            unplayed = stack.enter_context(ExitStack())
            screen, recorder = None, None
            if window:
                from fpsgl.app.screen import Screen

                title, size, quality, bake = window
                title = title or f"fpsgl - {loaded.name}"
                screen = Screen(title, size, quality, self._settings, self.audio, not playback, game.demo, bake)
                stack.callback(screen.close)
            if record:  # one that exists has been found empty
                existed = record.exists()
                recorder = stack.enter_context(Recorder(record, loaded.recorded(), existed, game=game))
                unplayed.callback(_undo_recording, record.absolute(), existed)
            journal = Journal(game.seed, recorder, playback)
            start = playback.recording.start if playback else None
            simulation = Simulation.start(loaded.level, self._settings, loaded.spawn, journal, start)
            simulation.replaying = bool(playback and not playback.recording.game)
            stack.callback(simulation.finish)
            if self._trace:
                simulation.trace = stack.enter_context(closing(Trace(self._trace)))
            simulation.set_avatar(self._avatar)
            simulation.villagers = Villagers(loaded.level) if game.villagers else None
            loop = GameLoop(app, simulation, loaded, self._options, journal, self.audio, game.demo)
            return loop, screen, AppLifetime(app, stack.pop_all(), unplayed, has_window=window is not None)


def checked_seed(seed: int | None) -> int:
    if not 0 <= (seed := secrets.randbits(53) if seed is None else operator.index(seed)) < 2**63:
        raise ValueError(f"seed must be from 0 to 2**63 - 1, not {seed}")
    return seed


def _follow_recording(loaded: LoadedLevel, playback: GameReplay, path: Path | None) -> None:
    if loaded.recorded().fingerprint != playback.recording.level.fingerprint:
        log.warning("the level has changed since %s was recorded, so the replay may differ", path)
    if playback.recording.start.foot != tuple(loaded.level.spawn):
        loaded.spawn = playback.recording.start.foot


def _undo_recording(path: Path, existed: bool) -> None:
    """One that was never played would bar the next try."""
    with suppress(OSError):
        if existed:
            os.truncate(path, 0)
        else:
            path.unlink()

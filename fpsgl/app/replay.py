"""A recording, run again with no window."""

import logging
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from importlib.metadata import version
from pathlib import Path, PureWindowsPath

from fpsgl._core import World
from fpsgl.app.outputs import check_run_outputs
from fpsgl.app.simulation import LevelFile, Simulation
from fpsgl.app.trace import Trace
from fpsgl.app.villagers import Villagers
from fpsgl.control import Event, RecordedLevel, Replay, load_recording
from fpsgl.control.actions import Position
from fpsgl.errors import LoadError

log = logging.getLogger(__name__)


class ReplaySession:
    def __init__(
        self,
        path: Path,
        level_path: Path | None = None,
        trace: Path | None = None,
        root: Path | None = None,
        grid: bool | None = None,
    ) -> None:
        """`level_path` stands in for a level that has moved since. `root` is never the recording's to choose."""
        self.recording = recording = load_recording(path)
        named = recording.level
        self.level_file = LevelFile(level_path or find_level(path, named), named.scale, named.up, root, grid)
        check_run_outputs(trace, None, [path])
        level = self.level_file.load(recording.settings)
        if self.level_file.recorded(level).fingerprint != named.fingerprint:
            log.warning("%s has changed since %s was recorded, so the replay may differ", self.level_file.name, path)
        self._replay, self._trace = Replay(recording, level.world, self._change_level), trace
        self.simulation = Simulation(level, self._replay.player, replaying=True)
        if recording.game and recording.game.villagers:
            self.simulation.villagers = Villagers(level)
        self._finished = False

    def _change_level(self, named: RecordedLevel) -> World:
        path, first = find_level(Path(self.recording.path), named), self.level_file
        level = LevelFile(path, named.scale, named.up, first.root, first.grid).load(self._replay.player.settings)
        self.simulation.level = level
        self.simulation.set_avatar(self.simulation.avatar)
        return level.world

    @property
    def faithful(self) -> bool:
        return self._replay.departure is None

    def ticks(self) -> Generator[Sequence[Event], None, None]:
        """Steps the simulation once for each item, which is that tick's events."""
        with ExitStack() as stack:
            if self._trace:
                self.simulation.trace = stack.enter_context(closing(Trace(self._trace)))
            for input, dt in self._replay:
                self.simulation.player = self._replay.player
                try:
                    events = self.simulation.step(input, dt)
                except ValueError as error:
                    raise LoadError(self.recording.path, f"at {self.simulation.time:.2f} s: {error}") from None
                yield events
            self._finished = True

    @property
    def verdict(self) -> str:
        if (departure := self._replay.departure) is None:
            return self._what_was_checked()
        made_by = self.recording.fpsgl_version
        cause = "" if made_by == version("fpsgl") else f"; it was made by fpsgl {made_by}"
        if (game := self.recording.game) and game.name != "App":
            cause += f"; to run its game's rules too, use {game.name}(replay=...)"
        return f"the replay departs from the recording at {departure.time:.2f} s, by {departure.distance:.3g} m{cause}"

    def _what_was_checked(self) -> str:
        elapsed, checked = self._replay.elapsed, self._replay.checked
        if not self._finished:
            course = f"stopped after {elapsed:.2f} s of {self.recording.duration:.2f} s"
        elif checked < elapsed or not any(isinstance(action, Position) for action in self.recording.actions):
            course = f"replayed {elapsed:.2f} s of a recording that was cut short"
        else:
            return f"replayed {elapsed:.2f} s, and every recorded position matched"
        if not checked:
            return f"{course}; no position was checked"
        rest = f", and the last {elapsed - checked:.2f} s were not checked" if checked < elapsed else ""
        return f"{course}; positions agree up to {checked:.2f} s{rest}"


def find_level(recording: Path, level: RecordedLevel) -> Path | None:
    """Where it was, or else beside the recording, as when someone sends the two together."""
    if level.in_code:
        raise LoadError(
            recording, "its level was made in code; replay it with the game itself: Game(level, replay=...)"
        )
    if (named := level.path) is None:
        return None
    for path in (Path(named), recording.parent / PureWindowsPath(named).name):
        if path.exists():
            return path
    raise LoadError(recording, f"its level, {named}, is missing; say where it is with --level")

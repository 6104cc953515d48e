"""Reads a recording, and checks all of it before anything is played."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

import msgspec

from fpsgl.control import actions
from fpsgl.control.actions import Action, Start, Step
from fpsgl.control.parameters import checked_strides
from fpsgl.control.recording.game import External, Level, Line, unwrapped
from fpsgl.control.recording.header import FORMAT, VERSION, Header, RecordedGame, RecordedLevel, Version
from fpsgl.control.recording.lines import decode_line
from fpsgl.control.settings import Settings
from fpsgl.control.settings.files import from_table
from fpsgl.control.settings.names import check_word
from fpsgl.errors import LoadError

MAX_LINE = 1 << 22  # characters

_decoder = msgspec.json.Decoder(Line)


@dataclass(frozen=True)
class Recording:
    path: str
    fpsgl_version: str  # that wrote it; another may not reproduce it exactly
    level: RecordedLevel
    settings: Settings = field(repr=False)  # at the start
    start: Start = field(repr=False)
    actions: list[Action] = field(repr=False)
    game: RecordedGame | None = None  # if an `App` made it

    @property
    def ticks(self) -> int:
        return sum(isinstance(action, Step) for action in map(unwrapped, self.actions))

    @property
    def duration(self) -> float:
        return sum(action.dt for action in map(unwrapped, self.actions) if isinstance(action, Step))


def load_recording(path: str | os.PathLike[str]) -> Recording:
    """A last line that was cut short, as by a kill, is left out."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            raise LoadError(path, "not a regular file")
        with Path(path).open(encoding="utf-8-sig", errors="replace") as file:
            return read(os.fspath(path), numbered_lines(file))
    except OSError as error:
        raise LoadError(path, error.strerror or "cannot be read") from None


def numbered_lines(file: TextIO) -> Iterator[tuple[int, str]]:
    lines = iter(lambda: file.readline(MAX_LINE), "")
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip())


def read(path: str, lines: Iterator[tuple[int, str]]) -> Recording:
    header = read_header(path, next(lines, (1, ""))[1])
    found: list[Action] = []
    settings: Settings | None = None
    for number, line in lines:
        try:
            action = decode_line(line, _decoder)
            settings = settings_after(action, settings)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            if not line.endswith("\n") and len(line) < MAX_LINE:
                break
            raise LoadError(path, f"line {number}: {error}") from None
        found.append(action)
    if not found or not isinstance(start := found[0], Start):
        raise LoadError(path, "the recording ends before its player starts")
    return Recording(path, header.fpsgl, header.level, from_table(start.settings), start, found[1:], header.game)


def read_header(path: str, line: str) -> Header:
    try:
        claim = decode_line(line, msgspec.json.Decoder(Version))
    except (msgspec.DecodeError, ValueError, RecursionError):
        claim = None
    if claim is None or claim.format != FORMAT:
        raise LoadError(path, "not an fpsgl recording in UTF-8; make one with `fpsgl play --record FILE`")
    if not 1 <= claim.version <= VERSION:
        raise LoadError(path, f"a version {claim.version} recording, and this fpsgl reads versions 1 to {VERSION}")
    try:
        header: Header = decode_line(line, msgspec.json.Decoder(Header))
    except (msgspec.DecodeError, ValueError) as error:
        raise LoadError(path, f"line 1: {error}") from None
    return header


def settings_after(action: Action, settings: Settings | None) -> Settings | None:
    """Checks an action against the settings in force."""
    if isinstance(action, Start) != (settings is None) or (
        isinstance(action, External) and isinstance(action.action, Start)
    ):
        raise ValueError('"start" must come first, and once for each level')
    if isinstance(action := unwrapped(action), Level):
        return None
    if isinstance(action, Start | actions.Tune):
        return from_table(action.settings)
    if isinstance(action, actions.Stride):
        checked_strides(action.strides)
    if isinstance(action, Step) and settings:
        for name in action.held:
            check_word(name, settings.gaits, "a held gait")
    return settings

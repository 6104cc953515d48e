"""Writes a recording as it goes."""

import math
import os
from importlib.metadata import version
from pathlib import Path
from typing import Self

from fpsgl.control.actions import Action, Point, Position, Start, Step
from fpsgl.control.recording.game import Level
from fpsgl.control.recording.header import FORMAT, VERSION, Header, RecordedGame, RecordedLevel
from fpsgl.control.recording.lines import encode_line

TIME_SLACK = 1e-6  # sixty ticks of 1/60 may sum to just under a second


class Recorder:
    """Give it to one new `Player`. Raises FileExistsError if the file exists, unless `overwrite`."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        level: RecordedLevel | None = None,
        overwrite: bool = False,
        *,
        game: RecordedGame | None = None,
    ) -> None:
        header = encode_line(Header(FORMAT, VERSION, version("fpsgl"), level or RecordedLevel(), game))
        self._file = Path(path).open("wb" if overwrite else "xb")  # noqa: SIM115
        self._file.write(header)
        self._last: Position | None = None

    def write(self, action: Action, time: float, foot: Point) -> None:
        if isinstance(action, Start) and self._last:
            raise ValueError("a recorder takes one player")
        if self._file.closed:
            return
        last, self._last = self._last, Position(time, foot)
        if isinstance(action, Level):
            self._write(self._last)
            self._last = None
        self._write(action)
        if isinstance(action, Step) and last and math.floor(time + TIME_SLACK) > math.floor(last.time + TIME_SLACK):
            self._write(Position(time, foot))
        self._file.flush()

    def _write(self, action: Action) -> None:
        self._file.write(encode_line(action))

    def close(self) -> None:
        """Ends the recording. The player can go on."""
        if self._last and not self._file.closed:
            self._write(self._last)
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

"""Notices when files have been saved again, even while they were being read."""

import math
import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeAlias, TypeVar

from fpsgl.errors import LoadError
from fpsgl.formats.paths import Folders, fold

POLL_SECONDS = 0.25
FILE_CLOCK_TICK = 0.02  # seconds by which a file's times may lag the clock

Loaded = TypeVar("Loaded")
Stamp: TypeAlias = tuple[int, ...]
MISSING: Stamp = ()
UNKNOWN: Stamp = (0,)  # of a file that was touched after the moment asked about


def _listing(folder: str) -> dict[str, str]:
    with suppress(OSError, ValueError):
        if found := Folders().follow(Path(), Path(folder).parts):
            with os.scandir(found) as entries:
                return {fold(entry.name): entry.path for entry in entries}
    return {}


def _stamps(paths: Iterable[Path], as_of: float = math.inf) -> dict[Path, Stamp]:
    """A loader takes a name in any letter case. Hundreds may be missing, so each folder is listed only once."""
    listing = cache(_listing)

    def stamp(path: Path) -> Stamp:
        folder, name = os.path.split(path)
        with suppress(OSError, ValueError):
            if found := path if os.access(path, os.F_OK) else listing(folder).get(fold(name)):
                status = Path(found).stat()
                # A copy may keep its old mtime, and an archive may give one that is still to come.
                touched = any(as_of < moment <= time.time_ns() for moment in (status.st_mtime_ns, status.st_ctime_ns))
                return UNKNOWN if touched else (status.st_mtime_ns, status.st_size)
        return MISSING

    return {path: stamp(path) for path in paths}


def _places_for_buffers(file: Path) -> list[Path]:
    """A failed load does not tell which buffer it lacked. A folder's stamp changes when a file arrives in it."""
    with suppress(OSError):
        folders = [file.parent, *(path for path in file.parent.iterdir() if path.is_dir())]
        return [*folders, *(path for folder in folders for path in folder.glob("*.[bB][iI][nN]"))]
    return []


class Watch:
    """Over one file, or none, and those that loading it reads."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._accepted = self._seen = _stamps([path] if path else [])
        self._waited = 0.0

    def load(self, read: Callable[[], Loaded], files_of: Callable[[Loaded], Iterable[Path]] = lambda _: ()) -> Loaded:
        """Calls `read`, and from then on reports any save that it may not have seen."""
        before, start = _stamps(self._accepted), time.time_ns()
        if self._path:
            time.sleep(FILE_CLOCK_TICK)  # so that a save from here on is dated after the start
        files = [self._path] if self._path else []
        try:
            loaded = read()
            files += files_of(loaded)
        except LoadError as error:
            files += [*before, Path(error.path)]
            if Path(error.path).suffix.lower() in (".gltf", ".glb"):
                files += _places_for_buffers(Path(error.path))
            raise
        finally:
            after = _stamps(files, as_of=start)
            self._accepted = self._seen = {path: before.get(path, stamp) for path, stamp in after.items()}
        return loaded

    def changed(self, seconds_passed: float) -> bool:
        """True once for each save, when the files have stopped changing: an exporter writes for a while."""
        self._waited += seconds_passed
        if self._waited < POLL_SECONDS:
            return False
        self._waited = 0.0
        before, self._seen = self._seen, _stamps(self._accepted)
        if self._seen != before or self._seen == self._accepted:
            return False
        self._accepted = self._seen
        return True

    def accept(self, path: Path) -> None:
        """We saved that file ourselves, so it needs no reloading."""
        if self._path and path.resolve() == self._path.resolve():
            self._accepted = self._seen = _stamps(self._accepted)

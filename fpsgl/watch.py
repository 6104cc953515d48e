"""The file watcher behind hot reloading: of levels, settings, characters and shaders."""

import math
import os
import stat
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeAlias, TypeVar

from fpsgl.errors import LoadError
from fpsgl.text import fold

POLL_SECONDS = 0.25
FILE_CLOCK_TICK = 0.02  # seconds by which a file's times may lag the clock
COARSEST_CLOCK = 2.0  # seconds, on FAT: two saves closer than this may have one modification time
LARGEST_COMPARED = 2**16  # bytes: a larger file is judged by its time and size alone

Loaded = TypeVar("Loaded")
Stamp: TypeAlias = tuple[int, ...]
MISSING: Stamp = ()
UNKNOWN: Stamp = (0,)  # of a file that was touched after the moment asked about


class FileWatcher:
    """Polls `path`, if given, and the files that `add` and `load` name. A file may be missing, and arrive later."""

    def __init__(self, path: Path | None = None) -> None:
        self._paths = [path] if path else []
        self._hashes: dict[str, tuple[Stamp, int]] = {}
        self._accepted = self._seen = self._stamps(self._paths)
        self._waited = 0.0

    def add(self, path: Path) -> None:
        """Call it before reading the file, so that no save is missed."""
        self._accepted = self._stamps([path]) | self._accepted

    def poll(self) -> set[Path]:
        """The files that have been saved, made or removed since the last call, without waiting for their writer."""
        before, self._accepted = self._accepted, self._stamps(self._accepted)
        return {path for path, stamp in self._accepted.items() if stamp != before[path]}

    def changed(self, seconds_passed: float) -> bool:
        """A debounced `poll`. True once for each save, when the files are at rest: an exporter writes for a while."""
        self._waited += seconds_passed
        if self._waited < POLL_SECONDS:
            return False
        self._waited = 0.0
        before, self._seen = self._seen, self._stamps(self._accepted)
        if self._seen != before or self._seen == self._accepted:
            return False
        self._accepted = self._seen
        return True

    def load(self, read: Callable[[], Loaded], files_of: Callable[[Loaded], Iterable[Path]] = lambda _: ()) -> Loaded:
        """Calls `read`, and from then on watches the files that it used, for any save that it may not have seen."""
        before, start, files = self._stamps(self._accepted), time.time_ns(), list(self._paths)
        if files:
            time.sleep(FILE_CLOCK_TICK)  # so that a save from here on is dated after the start
        try:
            loaded = read()
            files += files_of(loaded)
        except LoadError as error:
            files += [*before, Path(error.path)]
            if Path(error.path).suffix.lower() in (".gltf", ".glb"):
                files += _places_for_buffers(Path(error.path))
            raise
        finally:
            after = self._stamps(files, as_of=start)
            self._accepted = self._seen = {path: before.get(path, stamp) for path, stamp in after.items()}
        return loaded

    def accept(self, path: Path) -> None:
        """We saved that file ourselves, so it needs no reloading."""
        if path.resolve() in map(Path.resolve, self._paths):
            self.poll()

    def _stamps(self, paths: Iterable[Path], as_of: float = math.inf) -> dict[Path, Stamp]:
        """A loader takes a name in any letter case. Hundreds may be missing, so each folder is listed only once."""

        @cache
        def listing(folder: str) -> dict[str, str]:
            with suppress(OSError), os.scandir(find(folder) or ".") as entries:
                return {fold(entry.name): entry.path for entry in entries}
            return {}

        def find(path: str) -> str:
            folder, name = os.path.split(path)
            return path if not name or os.access(path, os.F_OK) else listing(folder).get(fold(name), path)

        stamps = dict.fromkeys(paths, MISSING)
        for path in stamps:
            with suppress(OSError, ValueError, RecursionError):
                stamps[path] = self._stamp(find(str(path)), as_of)
        return stamps

    def _stamp(self, path: str, as_of: float) -> Stamp:
        status, now = os.stat(path), time.time_ns()  # noqa: PTH116 - making a Path would double the cost of a poll
        # A copy may keep its old mtime, and an archive may give one that is still to come.
        if as_of < status.st_mtime_ns <= now or as_of < status.st_ctime_ns <= now:
            return UNKNOWN
        stamp = status.st_mtime_ns, status.st_size, status.st_ino
        if status.st_size > LARGEST_COMPARED or not stat.S_ISREG(status.st_mode):
            return stamp
        hashed_at, content = self._hashes.get(path, (MISSING, 0))
        if hashed_at != stamp:
            content = hash(Path(path).read_bytes())
            self._hashes[path] = stamp if abs(now / 1e9 - status.st_mtime) > COARSEST_CLOCK else UNKNOWN, content
        return *stamp, content


def _places_for_buffers(file: Path) -> list[Path]:
    """A failed load does not tell which buffer it lacked. A folder's stamp changes when a file arrives in it."""
    with suppress(OSError):
        folders = [file.parent, *(path for path in file.parent.iterdir() if path.is_dir())]
        return [*folders, *(path for folder in folders for path in folder.glob("*.[bB][iI][nN]"))]
    return []

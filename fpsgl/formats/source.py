"""One load's access to the disk, with its limits, warnings and progress."""

import os
import re
import stat
import unicodedata
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any, TypeAlias

from numpy.typing import NDArray

from fpsgl.errors import LoadError
from fpsgl.formats.limits import FILE_BYTES, MAGNITUDE, Limit
from fpsgl.scene.values import every

Progress: TypeAlias = Callable[[str, float], None]

LFS_POINTER = b"version https://git-lfs"
REMOTE = re.compile(r"[a-z][a-z0-9+.-]+://|//|/\?", re.IGNORECASE)  # a URL, a Windows share or a Windows device


class UnreadableError(Exception):
    """A file cannot be read. Whoever asked for it decides whether that ends the load."""


class Source:
    def __init__(self, path: str | os.PathLike[str], progress: Progress | None = None) -> None:
        self.path = Path(path)
        self.progress: Progress = progress or (lambda stage, fraction: None)
        self.files: dict[Path, None] = {}  # both are ordered sets
        self.warnings: dict[str, None] = {}
        self._spent: dict[Limit, int] = {}
        self._listings: dict[Path, dict[str, str]] = {}

    def error(self, cause: str) -> LoadError:
        return LoadError(self.path, cause)

    def warn(self, cause: str) -> None:
        self.warnings[f"{self.path}: {cause}"] = None

    def check(self, limit: Limit, amount: int) -> None:
        if amount > limit.most:
            raise self.error(f"is over the limit of {limit.most:,} {limit.of}")

    def spend(self, limit: Limit, amount: int) -> None:
        """Adds to a total that the whole load shares."""
        self._spent[limit] = total = self._spent.get(limit, 0) + amount
        self.check(limit, total)

    def check_numbers(self, values: NDArray[Any], what: str) -> None:
        if not every(abs(values) <= MAGNITUDE):
            raise self.error(f"{what} has a number that is NaN, infinite or beyond {MAGNITUDE:g}")

    def read(self, path: Path, most: int | None = None) -> bytes:
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableError("is a folder" if stat.S_ISDIR(status.st_mode) else "is not a regular file")
            self.check(FILE_BYTES, status.st_size)
            with path.open("rb") as file:
                data = file.read(status.st_size if most is None else min(status.st_size, max(most, len(LFS_POINTER))))
        except FileNotFoundError:
            raise UnreadableError("does not exist") from None
        except (OSError, ValueError) as error:
            raise UnreadableError(f"cannot be read ({getattr(error, 'strerror', error)})") from None
        if data.startswith(LFS_POINTER):
            raise UnreadableError("is a Git LFS pointer, not the file itself; run `git lfs pull`")
        self.files[path] = None
        return data

    def find(self, reference: str, folder: Path) -> Path:
        """The file that another in `folder` names, though the name was written on someone else's machine."""
        name = reference.replace("\\", "/")
        parts = PurePosixPath(name).parts
        remote = REMOTE.match(name)
        guesses = [] if remote else [parts]
        tail = [part for part in parts[-3:] if not part.endswith(("/", ":"))]
        guesses += [(*tail[start:],) for start in range(len(tail))]
        guesses += [("textures", *tail[-1:])] if tail else []
        for guess in guesses:
            if found := self._walk(folder, guess):
                return found
        raise UnreadableError("is on a network, and only local files are read" if remote else "does not exist")

    def _walk(self, folder: Path, parts: tuple[str, ...]) -> Path | None:
        """Follows a path as Windows and macOS do, whatever its letter case."""
        try:
            if (exact := folder.joinpath(*parts)).exists():
                return exact
            for part in parts:
                if not (folder / part).exists():
                    if folder not in self._listings:
                        self._listings[folder] = {fold(path.name): path.name for path in sorted(folder.iterdir())}
                    part = self._listings[folder][fold(part)]
                folder /= part
        except (OSError, ValueError, KeyError):
            return None
        return folder


def fold(name: str) -> str:
    """Names that a person would call the same come out equal."""
    return unicodedata.normalize("NFC", name).casefold()

"""One load's access to the disk, with its limits, warnings and progress."""

import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from fpsgl.errors import LoadError
from fpsgl.formats.limits import FILE_BYTES, MAGNITUDE, READ_BYTES, Limit
from fpsgl.formats.paths import Folders, Sandbox, guesses, is_remote
from fpsgl.scene.values import Array, every

Progress: TypeAlias = Callable[[str, float], None]

LFS_POINTER = b"version https://git-lfs"
NAMED = re.compile(r"""(?P<kind>[a-z ]+) (?P<name>'.*?'|".*?"|\d+) (?P<fault>.*)""")
NAMES_SHOWN = 3
NOT_TEXT = "is not text, or is UTF-16 with no byte order mark; save it as UTF-8"
OUT_OF_REACH = "is outside the files that this level may read (to allow it, give its folder as root= or --root)"


def no_progress(stage: str, fraction: float) -> None:
    pass


class UnreadableError(Exception):
    """A file cannot be read. Whoever asked for it decides whether that ends the load."""


class LoadContext:
    def __init__(
        self, path: str | os.PathLike[str], progress: Progress | None = None, root: Path | None = None
    ) -> None:
        self.path = Path(path)
        self.progress: Progress = progress or no_progress
        self.files: dict[Path, None] = {}  # an ordered set
        self._warnings: dict[object, dict[str, str]] = {}  # by kind: each message, with what it names
        self._weighed: set[object] = set()
        self._bytes = 0
        self._spent: dict[Limit, int] = {}
        self._root, self._folders = root, Folders()

    @cached_property
    def _sandbox(self) -> Sandbox:
        return Sandbox(self.path, self._root)

    def error(self, cause: str) -> LoadError:
        return LoadError(self.path, cause)

    @contextmanager
    def blaming(self, cause: str) -> Iterator[None]:
        """Makes a `ValueError` the file's fault."""
        try:
            yield
        except ValueError as error:
            raise self.error(f"{cause}: {error}") from None

    def warn(self, cause: str) -> None:
        named = NAMED.fullmatch(cause)
        kind, name = (named.group("kind", "fault"), named["name"]) if named else (cause, "")
        self._warnings.setdefault(kind, {})[cause] = name

    def warnings(self) -> Iterator[str]:
        """One line for each kind of fault, however many textures or materials have it."""
        for alike in self._warnings.values():
            first, others = next(iter(alike)), list(alike.values())[1:]
            names = ", ".join(others[:NAMES_SHOWN]) + (", ..." if len(others) > NAMES_SHOWN else "")
            tail = f". The same goes for {len(others)} more, {len(alike)} in all: {names}" if others else ""
            yield f"{self.path}: {first}{tail}"

    def check(self, limit: Limit, amount: int) -> None:
        if amount > limit.most:
            raise self.error(f"is over the limit of {limit.most:,} {limit.of}")
        if limit.base is not None and amount > (most := limit.base + limit.per_byte * self._bytes):
            raise self.error(f"is over the limit of {most:,} {limit.of}, for a model of {self._bytes:,} bytes")

    def weigh(self, path: Path) -> None:
        """Counts a file towards the size of the model, once, however many names it has."""
        with suppress(OSError, ValueError):
            status = path.stat()
            identity = (status.st_dev, status.st_ino) if status.st_ino else path.resolve()
            if identity not in self._weighed:
                self._weighed.add(identity)
                self._bytes += status.st_size

    def spend(self, limit: Limit, amount: int) -> None:
        """Adds to a total that the whole load shares."""
        self._spent[limit] = total = self._spent.get(limit, 0) + amount
        self.check(limit, total)

    def check_numbers(self, values: Array, what: str) -> None:
        if not every(abs(values) <= MAGNITUDE):
            raise self.error(f"{what} has a number that is NaN, infinite or beyond {MAGNITUDE:g}")

    def read(self, path: Path, most: int | None = None) -> bytes:
        self.files[path] = None
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableError("is a folder" if stat.S_ISDIR(status.st_mode) else "is not a regular file")
            self.check(FILE_BYTES, status.st_size)
            size = status.st_size if most is None else min(status.st_size, max(most, len(LFS_POINTER)))
            self.weigh(path)
            self.spend(READ_BYTES, size)
            with path.open("rb") as file:
                data = file.read(size)
        except FileNotFoundError:
            raise UnreadableError("does not exist") from None
        except (OSError, ValueError) as error:
            raise UnreadableError(f"cannot be read ({getattr(error, 'strerror', error)})") from None
        if data.startswith(LFS_POINTER):
            raise UnreadableError("is a Git LFS pointer, not the file itself; run `git lfs pull`")
        return data

    def find(self, spellings: Sequence[str], *folders: Path) -> Path:
        """The file that a name means, in any of its spellings, from the first of the folders that has it."""
        places = dict.fromkeys((folder, parts) for folder in folders for name in spellings for parts in guesses(name))
        cause = "is on a network, and only local files are read" if is_remote(spellings[0]) else "does not exist"
        for folder, parts in places:
            if found := self._folders.follow(folder, parts):
                if found in self._sandbox:
                    return found
                cause = OUT_OF_REACH
        for folder, parts in places:
            self._expect(folder.joinpath(*parts))
        raise UnreadableError(cause)

    def _expect(self, path: Path) -> None:
        """Lists a missing file, if to supply it would change the next load."""
        with suppress(OSError, ValueError):
            if not path.exists() and "\0" not in str(path) and path in self._sandbox:
                self.files[path] = None

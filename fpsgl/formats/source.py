"""One load's access to the disk, with its limits, warnings and progress."""

import os
import stat
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from numpy.typing import NDArray

from fpsgl.errors import LoadError
from fpsgl.formats.limits import FILE_BYTES, MAGNITUDE, Limit
from fpsgl.formats.paths import Folders, Reach, guesses, is_remote
from fpsgl.scene.values import every

Progress: TypeAlias = Callable[[str, float], None]

LFS_POINTER = b"version https://git-lfs"
NOT_TEXT = "is not text, or is UTF-16 with no byte order mark; save it as UTF-8"
OUT_OF_REACH = "is outside the files that this level may read (to allow it, give its folder as root= or --root)"


class UnreadableError(Exception):
    """A file cannot be read. Whoever asked for it decides whether that ends the load."""


class Source:
    def __init__(
        self, path: str | os.PathLike[str], progress: Progress | None = None, root: Path | None = None
    ) -> None:
        self.path = Path(path)
        self.progress: Progress = progress or (lambda stage, fraction: None)
        self.files: dict[Path, None] = {}  # both are ordered sets
        self.warnings: dict[str, None] = {}
        self._spent: dict[Limit, int] = {}
        self._root, self._folders = root, Folders()

    @cached_property
    def _reach(self) -> Reach:
        return Reach(self.path, self._root)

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
        self.files[path] = None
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
        return data

    def find(self, spellings: Sequence[str], *folders: Path) -> Path:
        """The file that a name means, in any of its spellings, from the first of the folders that has it."""
        places = dict.fromkeys((folder, parts) for folder in folders for name in spellings for parts in guesses(name))
        cause = "is on a network, and only local files are read" if is_remote(spellings[0]) else "does not exist"
        for folder, parts in places:
            if found := self._folders.follow(folder, parts):
                if found in self._reach:
                    return found
                cause = OUT_OF_REACH
        for folder, parts in places:
            self._expect(folder.joinpath(*parts))
        raise UnreadableError(cause)

    def _expect(self, path: Path) -> None:
        """Lists a missing file, if to supply it would change the next load."""
        with suppress(OSError, ValueError):
            if not path.exists() and "\0" not in str(path) and path in self._reach:
                self.files[path] = None

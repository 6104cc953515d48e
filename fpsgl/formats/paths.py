"""The files that a level names: where they are looked for, and which of them it may read."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePath, PurePosixPath

from fpsgl.text import fold

REMOTE = re.compile(r"[a-z][a-z0-9+.-]+://|//|/\?", re.IGNORECASE)  # a URL, a Windows share or a Windows device
LOCAL_URI = re.compile(r"\Afile:(?://(?:localhost)?(?=/|.:)|(?!//))(?:/(?=.:))?", re.IGNORECASE)
ASSET_SUFFIX = re.compile(r"\.(mtl|bin|png|jpe?g|jfif|webp|bmp|gif|tiff?|dds|p[bgnp]m|tga|avif|ktx2)", re.IGNORECASE)


class Sandbox:
    """A level is someone else's file, and could show any bytes that it reads as vertices."""

    def __init__(self, level: Path, root: Path | None) -> None:
        folder, home = _real(level.parent), _real(os.path.expanduser("~"))  # noqa: PTH111 - Path raises if there is none
        self._whole = [_real(root)] if root else []
        self._assets_only = [folder]
        if not _holds(folder, home):
            self._whole.append(folder)
            if folder.parent == home or not _holds(folder.parent, home):
                self._assets_only.append(folder.parent)

    def __contains__(self, path: Path) -> bool:
        real = _real(path)
        folders = self._whole + self._assets_only if ASSET_SUFFIX.fullmatch(real.suffix) else self._whole
        return any(map(real.is_relative_to, folders))


class Folders:
    """Follows paths as Windows and macOS do, whatever their letter case."""

    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, str]] = {}

    def follow(self, folder: Path, parts: tuple[str, ...]) -> Path | None:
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


def guesses(reference: str) -> Iterator[tuple[str, ...]]:
    """The parts of each path that a name from someone else's machine may mean here, the likeliest first."""
    name = _local(reference)
    if not is_remote(reference):
        yield PurePath(name).parts  # on Windows, a drive keeps its root
    tail = tuple(part for part in PurePosixPath(name).parts[-3:] if not part.endswith(("/", ":")))
    yield from (tail[start:] for start in range(len(tail)))
    if tail:
        yield "textures", tail[-1]


def is_remote(reference: str) -> bool:
    return REMOTE.match(_local(reference)) is not None


def _local(reference: str) -> str:
    return LOCAL_URI.sub("", reference.replace("\\", "/"))


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def _holds(folder: Path, home: Path) -> bool:
    """Whether all of someone's files are under it, and not just a level's."""
    return folder == folder.parent or home.is_relative_to(folder)

"""Notices when files have been saved again."""

from collections.abc import Iterable
from pathlib import Path

POLL_SECONDS = 0.25


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


class Watch:
    def __init__(self, paths: Iterable[Path]) -> None:
        self._paths = tuple(paths)
        self._accepted = self._seen = self._stamps()
        self._waited = 0.0

    def changed(self, seconds_passed: float) -> bool:
        """True once for each save, when the files have stopped changing: an exporter writes for a while."""
        self._waited += seconds_passed
        if self._waited < POLL_SECONDS:
            return False
        self._waited = 0.0
        before, self._seen = self._seen, self._stamps()
        if self._seen != before or self._seen == self._accepted:
            return False
        self._accepted = self._seen
        return True

    def accept(self, path: Path) -> None:
        """We saved that file ourselves, so it needs no reloading."""
        if path.resolve() in (watched.resolve() for watched in self._paths):
            self._accepted = self._seen = self._stamps()

    def _stamps(self) -> list[tuple[int, int] | None]:
        return [_stamp(path) for path in self._paths]

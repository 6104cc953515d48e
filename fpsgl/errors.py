"""What fpsgl raises and warns with when a user's file is at fault."""

import os


class LoadError(Exception):
    """A file cannot be used. The message names the file and the cause."""

    def __init__(self, path: str | os.PathLike[str], cause: str) -> None:
        super().__init__(os.fspath(path), cause)
        self.path, self.cause = os.fspath(path), cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class LoadWarning(UserWarning):
    """Part of a file was left out, and the rest is usable."""

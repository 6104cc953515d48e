"""Writing files without losing any."""

import itertools
import os
import time
from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from fpsgl.app.checksums import checksum_matches
from fpsgl.app.errors import UsageError
from fpsgl.app.trace import is_trace
from fpsgl.files import write_atomically


def check_output(path: Path, in_use: Iterable[Path] = ()) -> None:
    """Refuse, before any slow work, a path that cannot be written or that this run also uses for something else."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder; give a file's name")
    if not path.parent.is_dir():
        raise UsageError(f"cannot write {path}: there is no folder {path.parent}")
    for other in in_use:
        if _same_file(path, other):
            raise UsageError(f"{path} is already used by this run; write to another name")


def check_picture(path: Path, kind: str, in_use: Iterable[Path] = ()) -> None:
    """A picture replaces only an earlier one of its kind, so the slip `-o holiday.jpg` costs no photograph."""
    check_output(path, in_use)
    if _holds_data(path) and not checksum_matches(path.read_bytes(), kind):
        raise UsageError(f"{path} exists and is not a {kind} as fpsgl saved it; remove it, or write to another name")


def save_picture(path: Path, kind: str, data: bytes) -> None:
    check_picture(path, kind)  # again, as drawing can take minutes
    try:
        write_atomically(path, data)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from error


def check_run_outputs(trace: Path | None, recording: Path | None, inputs: list[Path]) -> None:
    """A recording replaces nothing. A trace replaces only a trace, so the slip `--trace castle.glb` costs no castle."""
    if recording:
        check_output(recording, inputs)
        if _holds_data(recording):
            raise UsageError(f"{recording} exists; remove it, or record to another name")
    if trace:
        check_output(trace, [*inputs, recording] if recording else inputs)
        if _holds_data(trace) and not is_trace(trace):
            raise UsageError(f"{trace} exists and is not a trace; remove it, or write to another name")


def _same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except (OSError, ValueError):  # one is missing, and a level may ask for any name at all
        return "\0" not in str(second) and os.path.realpath(first) == os.path.realpath(second)


def _holds_data(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def unused_name(suffix: str) -> Path:
    """In the working folder."""
    stem = time.strftime("fpsgl-%Y%m%d-%H%M%S")
    names = (Path(f"{stem}{f'-{number}' if number > 1 else ''}{suffix}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())


def save_screenshot(picture: Image.Image) -> Path:
    path = unused_name(".png")
    with path.open("xb") as file:
        picture.save(file, "PNG", compress_level=1)
    return path

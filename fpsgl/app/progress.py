"""Progress on stderr, for work that turns out to be slow."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

QUIET_SECONDS = 1.0
LOG_INTERVAL = 5.0  # seconds between lines, where stderr is a file or a pipe


@contextmanager
def progress(subject: str) -> Iterator[Callable[[str, float], None]]:
    """Yields `report(activity, fraction)`."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True)
    task = bar.add_task(subject, total=1)
    due = time.monotonic() + QUIET_SECONDS

    def report(activity: str, fraction: float) -> None:
        nonlocal due
        if time.monotonic() < due:
            return
        if bar.console.is_terminal:
            bar.update(task, description=f"{subject}: {activity.lower()}", completed=fraction)
            bar.start()
        else:
            print(f"{subject}: {activity.lower()} {fraction:.0%}", file=sys.stderr)
            due = time.monotonic() + LOG_INTERVAL

    try:
        yield report
    finally:
        if bar.console.is_terminal:
            bar.stop()

"""Timing rivals in turns, and printing the result as a Markdown table."""

import statistics
import time
from collections.abc import Callable


def race(*jobs: Callable[[], object], rounds: int = 5, clock: Callable[[], float] = time.thread_time) -> list[float]:
    """The median seconds of each. They take turns, so that a busy moment slows them all."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for job, taken in zip(jobs, times, strict=True):
            began = clock()
            job()
            taken.append(clock() - began)
    return [statistics.median(taken) for taken in times]


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: str | float) -> None:
    texts = (
        cell if isinstance(cell, str) else f"{cell:,.{0 if cell >= 100 else 1 if cell >= 10 else 2}f}" for cell in cells
    )
    print("|", " | ".join(texts), "|", flush=True)

"""Shares a picture's rows among the cores."""

import os
from collections.abc import Callable
from functools import cache
from queue import SimpleQueue
from threading import Thread

THREADS = min(os.cpu_count() or 1, 8)
LEAST_PIXELS = 8192  # in a band: fewer are done sooner than a thread wakes

Job = tuple[Callable[[], None], SimpleQueue[Exception | None]]  # and where to say that it is done


def in_bands(work: Callable[[int, int], None], width: int, height: int, bands_a_thread: int = 6) -> None:
    """Calls `work(start, stop)`, which releases the GIL, for all rows. More bands even out uneven work."""
    rows = max(-(-height // (THREADS * bands_a_thread)), -(-LEAST_PIXELS // width))
    rows += rows % 2  # lighting goes by pairs of rows
    starts = iter(range(0, height, rows))

    def take_bands() -> None:
        for start in starts:
            work(start, min(start + rows, height))

    done: SimpleQueue[Exception | None] = SimpleQueue()
    workers = range(min(THREADS - 1, (height - 1) // rows))
    for _ in workers:
        _jobs().put((take_bands, done))
    try:
        take_bands()
    finally:
        errors = [done.get() for _ in workers]
    for error in filter(None, errors):
        raise error


@cache
def _jobs() -> SimpleQueue[Job]:
    """Not a ThreadPoolExecutor: Ctrl-C inside its `submit` can leave a lock held, and the program hangs."""
    jobs: SimpleQueue[Job] = SimpleQueue()
    for _ in range(THREADS - 1):
        Thread(target=_serve, args=(jobs,), name="fpsgl-pixels", daemon=True).start()
    return jobs


def _serve(jobs: SimpleQueue[Job]) -> None:
    while True:
        _run(*jobs.get())  # a call of its own, so that a finished job's pictures are let go


def _run(work: Callable[[], None], done: SimpleQueue[Exception | None]) -> None:
    try:
        work()
    except Exception as error:
        done.put(error)
    else:
        done.put(None)

"""Shares a picture's rows among the cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

THREADS = min(os.cpu_count() or 1, 8)
LEAST_PIXELS = 8192  # in a band: fewer are done sooner than a thread wakes


def in_bands(work: Callable[[int, int], None], width: int, height: int, bands_a_thread: int = 6) -> None:
    """Calls `work(start, stop)`, which releases the GIL, for all rows. More bands even out uneven work."""
    rows = max(-(-height // (THREADS * bands_a_thread)), -(-LEAST_PIXELS // width))
    rows += rows % 2  # lighting goes by pairs of rows
    starts = iter(range(0, height, rows))

    def take_bands() -> None:
        for start in starts:
            work(start, min(start + rows, height))

    helpers = [_pool().submit(take_bands) for _ in range(min(THREADS - 1, (height - 1) // rows))]
    try:
        take_bands()
    finally:
        for helper in helpers:
            if not helper.cancel():
                helper.result()


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(THREADS - 1, "fpsgl-pixels")

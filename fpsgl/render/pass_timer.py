"""Times render passes on the CPU and, when asked, with GL timer queries."""

from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import moderngl

from fpsgl.timing import FrameTimes, Zone, active

FRAMES_IN_FLIGHT = 3  # a query is read this much later, so that reading it does not wait for the GPU


class PassTimer:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._spare: list[moderngl.Query] = []  # moderngl cannot free a query, so they are used again
        self._waiting: deque[tuple[FrameTimes, list[tuple[str, moderngl.Query]]]] = deque()

    def measure(self, name: str) -> AbstractContextManager[None]:
        """Timer queries cannot nest."""
        timings = active.get()
        if timings is not None and (timings.shown or timings.measure_gpu):
            return self._queried(name, timings.frame)
        return Zone(name)

    @contextmanager
    def _queried(self, name: str, frame: FrameTimes) -> Iterator[None]:
        if not self._waiting or self._waiting[-1][0] is not frame:
            self._waiting.append((frame, []))
            if len(self._waiting) > FRAMES_IN_FLIGHT:
                self._read(*self._waiting.popleft())
        query = self._spare.pop() if self._spare else self._ctx.query(time=True)
        self._waiting[-1][1].append((name, query))
        with Zone(name), query:
            yield

    def _read(self, frame: FrameTimes, queries: list[tuple[str, moderngl.Query]]) -> None:
        for name, query in queries:
            frame.gpu[name] = frame.gpu.get(name, 0) + query.elapsed / 1e6
            self._spare.append(query)

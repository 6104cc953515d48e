"""Calls that a game asks for later."""

import heapq
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from fpsgl.app.clock import DT
from fpsgl.scene.values import between

SLACK = 1e-6  # sixty ticks of 1/60 may sum to just under a second
DIGITS = 12  # so that three times 0.1 s is the same moment as 0.3 s


@dataclass(order=True)
class Timer:
    """Made by `App.after` and `App.every`."""

    _due: float
    _number: int
    _call: Callable[[], object] = field(compare=False)
    _period: float | None = field(compare=False)
    active: bool = field(default=True, compare=False)  # until it is cancelled, or its one call is made

    def cancel(self) -> None:
        self.active = False


class Timers:
    """Those of one clock. They fire in order of time, and then in the order made."""

    def __init__(self) -> None:
        self._numbers = itertools.count()
        self._queue: list[Timer] = []
        self._kept: set[int] = set()

    def add(self, now: float, seconds: float, call: Callable[[], object], repeat: bool) -> Timer:
        if not callable(call):
            raise TypeError(f"a timer needs a function to call, not {call!r}; pass it without its brackets")
        # None fires twice in a tick, so one that sets itself again cannot hang the game.
        seconds = max(between(0)(seconds, "seconds"), DT if repeat else 2 * SLACK)
        timer = Timer(round(now + seconds, DIGITS), next(self._numbers), call, seconds if repeat else None)
        heapq.heappush(self._queue, timer)
        return timer

    @property
    def waiting(self) -> bool:
        return any(timer.active for timer in self._queue)

    def due(self, now: float) -> Iterator[int]:
        """The caller fires each before taking the next."""
        while self._queue and self._queue[0]._due <= now + SLACK:
            if self._queue[0].active:
                yield self._queue[0]._number
            else:
                heapq.heappop(self._queue)

    def fire(self, number: int) -> None:
        if (timer := next((timer for timer in self._queue if timer._number == number), None)) is None:
            return
        if timer is self._queue[0]:
            heapq.heappop(self._queue)
        else:  # a replay's real time is not quite the recording's
            self._queue.remove(timer)
            heapq.heapify(self._queue)
        if timer._period is None:
            timer.cancel()
        else:
            timer._due = round(timer._due + timer._period, DIGITS)
            heapq.heappush(self._queue, timer)
        timer._call()

    def keep(self) -> None:
        """Those made so far outlast `clear`."""
        self._kept = {timer._number for timer in self._queue}

    def clear(self) -> None:
        for timer in self._queue:
            timer.active &= timer._number in self._kept

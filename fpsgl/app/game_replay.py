"""A recording, fed to an `App` in place of its devices."""

import math
from collections import deque
from itertools import pairwise

from fpsgl.app.clock import DT
from fpsgl.control import Departure, Recording
from fpsgl.control.actions import Point, Position, Step
from fpsgl.control.recording.game import End, External, Level, Setup, unwrapped


class GameReplay:
    """`App.replay`. `departure` is None, or the time and size of the first miss of a recorded position."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.departure: Departure | None = None
        self.finished = False
        self.pending: deque[External] = deque()
        # A bare player's recording has no keys. Its inputs are given as they are, and all else came from outside.
        self.steps: deque[Step] | None = None if recording.game else deque()
        if self.steps is not None:
            self.pending.append(External(0, 0, Setup()))
        ticks, self._steps_seen = 0, 0
        self._positions: dict[int, Point] = {}  # by the number of steps made
        self._level_ends: deque[Point] = deque()
        for before, action in pairwise([recording.start, *recording.actions]):
            if isinstance(action, Step):
                ticks += 1
                if self.steps is not None:
                    self.steps.append(action)
            elif isinstance(action, Position):
                if isinstance(before, Step):
                    self._positions[ticks] = action.foot
            elif isinstance(action, Level):
                if isinstance(before, Position):
                    self._level_ends.append(before.foot)
            elif isinstance(action, External):
                self.pending.append(action)
            elif self.steps is not None:
                self.pending.append(External(ticks, ticks * DT, action))  # type: ignore[arg-type]
        if not (self.pending and isinstance(unwrapped(self.pending[-1]), End)):  # it was cut short
            self.pending.append(External(ticks, 0, End()))

    def check_step(self, ticks: int, foot: Point) -> None:
        self._steps_seen += 1
        self.check(ticks, foot, self._positions.get(self._steps_seen))

    def check_level_end(self, ticks: int, foot: Point) -> None:
        self.check(ticks, foot, self._level_ends.popleft() if self._level_ends else None)

    def check(self, ticks: int, foot: Point, recorded: Point | None) -> None:
        if self.departure is None and recorded is not None and foot != recorded:
            self.departure = Departure(ticks * DT, math.dist(foot, recorded))

    def abandon(self, ticks: int) -> None:
        """The game has stopped where the recorded one went on."""
        self.departure = self.departure or Departure(ticks * DT, math.inf)
        self.finished = True

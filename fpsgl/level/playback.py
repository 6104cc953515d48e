"""The clock of one of a level's clips."""

import math
import struct
from dataclasses import dataclass, field

from fpsgl.scene import Clip, values

SAVED = "_time", "_previous", "_speed", "_priority", "_loop", "_seeking", "_jumped"
_finite = values.between(-1e30)


@dataclass
class Schedule:
    """What a level's clips share."""

    top_priority: int = 0  # the highest that any has had
    awake: dict["ClipPlayback", None] = field(default_factory=dict)  # those that the next step may change


class ClipPlayback:
    """It advances in `Level.step`. While it stands still it sleeps, and costs nothing."""

    STATE = struct.Struct("<dddq????")

    def __init__(self, name: str, clip: Clip, seamless: bool, priority: int, schedule: Schedule) -> None:
        self.name, self.duration, self._loop = name, max(clip.duration, 0), True
        self._start, self._seamless, self._schedule = max(clip.start, 0), seamless, schedule
        self._priority = priority  # where clips move the same node, the highest has it
        self._time = self._previous = 0.0
        self._speed = 1.0
        self._seeking = self._jumped = False  # a jump that the next step will make, and one that the last step made
        self._wake()

    @property
    def loop(self) -> bool:
        """Whether it goes back to its first key at its end, or stops there."""
        return self._loop

    @loop.setter
    def loop(self, loop: bool) -> None:
        self._loop = loop
        self._wake()

    @property
    def time(self) -> float:
        """Seconds from its start. Setting it puts platforms there at once, carrying and pushing nothing."""
        return self._time

    @time.setter
    def time(self, time: float) -> None:
        self._time = self._previous = min(max(_finite(time, "time"), 0.0), self.duration)
        self._seeking = True
        self._wake()

    @property
    def speed(self) -> float:
        """1 as authored, 0 when paused, and negative backwards."""
        return self._speed

    def play(self, speed: float = 1.0) -> None:
        """Runs on from where it stands, and takes over any nodes that it shares with other clips."""
        self._speed = _finite(speed, "speed")
        self._priority = self._schedule.top_priority = self._schedule.top_priority + 1
        self._wake()

    def pause(self) -> None:
        self._speed = 0.0
        self._wake()

    def __repr__(self) -> str:
        return f"<ClipPlayback {self.name!r} at {self._time:.3g} of {self.duration:.3g} s>"

    def _wake(self) -> None:
        self._schedule.awake[self] = None

    @property
    def _still(self) -> bool:
        """Whether further steps would leave it as the last one did."""
        ended = not self._loop and self._time == (self.duration if self._speed > 0 else 0)
        return (not self._speed or ended) and self._previous == self._time and not self._jumped

    def _advance(self, dt: float) -> None:
        self._previous, self._jumped, self._seeking = self._time, self._seeking, False
        self._time += self._speed * dt
        start, period = self._start, self.duration - self._start
        if (start if self._loop and self._speed < 0 else 0) <= self._time <= self.duration:
            return
        if self._loop and period:
            self._time = start + math.fmod(self._time - start, period) + (period if self._time < start else 0)
            if not self._seamless:
                self._previous, self._jumped = self._time, True
        else:
            self._time = min(max(self._time, 0.0), self.duration)

    def _between(self, alpha: float) -> float:
        """The time at a share of the last step."""
        wrapped = (self._time - self._previous) * self._speed < 0 and self._loop
        period = self.duration - self._start
        step = self._time - self._previous + (math.copysign(period, self._speed) if wrapped else 0)
        time = self._time - (1 - alpha) * step
        return self._start + (time - self._start) % period if wrapped and period else time

    def _save(self) -> bytes:
        return self.STATE.pack(*(getattr(self, name) for name in SAVED), self in self._schedule.awake)

    def _load(self, data: bytes) -> None:
        *saved, awake = self.STATE.unpack(data)
        vars(self).update(zip(SAVED, saved, strict=True))
        self._schedule.awake.pop(self, None)
        if awake:
            self._wake()

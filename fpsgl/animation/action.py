"""One playing of a clip: its time, its fades and its events."""

import math
from collections.abc import Callable

import numpy as np

from fpsgl.animation.tracks import ClipTrack, Layer
from fpsgl.scene import Clip, values
from fpsgl.scene.transforms import saturate, smoothstep
from fpsgl.scene.values import Array

MOST_REPEATS = 100  # of one event in one update, however long that is
LONGEST = 1e9  # seconds, and the greatest speed
seconds = values.between(0, LONGEST)


class Action:
    """Made by `play`. `speed`, `weight` and `time` can be set while it plays."""

    def __init__(
        self, clip: Clip, baked: ClipTrack, mask: Array, *, fade: float, loop: bool, hold: bool, additive: bool
    ) -> None:
        self.name, self.duration = clip.name, clip.duration - clip.start
        self.loop, self.hold, self.additive = bool(loop), bool(hold), bool(additive)
        self.finished = False  # it has reached its end, been stopped or been replaced
        self._baked, self._mask, self._mask_bytes = baked, mask, mask.tobytes()
        self._speed = self._weight = 1.0
        self._elapsed = self._last_elapsed = 0.0  # not wrapped
        self._fade = fade
        self._presence = self._last_presence = float(not fade)
        self._is_leaving = self._has_begun = False
        self._successor: Action | None = None
        self._events: list[tuple[float, Callable[[], object]]] = []

    def __repr__(self) -> str:
        return f"<Action {self.name!r} at {self.time:.3g} of {self.duration:.3g} s>"

    @property
    def time(self) -> float:
        """Seconds from the clip's first key."""
        return self._wrapped(self._elapsed)

    @time.setter
    def time(self, time: float) -> None:
        self._elapsed = self._last_elapsed = self._wrapped(seconds(time, "time"))

    @property
    def speed(self) -> float:
        return self._speed

    @speed.setter
    def speed(self, speed: float) -> None:
        self._speed = values.between(-LONGEST, LONGEST)(speed, "speed")

    @property
    def weight(self) -> float:
        return self._weight

    @weight.setter
    def weight(self, weight: float) -> None:
        self._weight = values.fraction(weight, "weight")

    def at(self, time: float, callback: Callable[[], object]) -> "Action":
        """Calls `callback()` whenever an update takes the clip past `time`. A later time than its end is its end."""
        if not callable(callback):
            raise TypeError(f"callback must be callable, not {type(callback).__name__}")
        self._events.append((min(seconds(time, "time"), self.duration), callback))
        return self

    def stop(self, fade: float | None = None) -> None:
        """Fades it out, by default for as long as it faded in."""
        self._fade = self._fade if fade is None else seconds(fade, "fade")
        self.finished = self._is_leaving = True
        if not self._fade:
            self._presence = self._last_presence = 0.0

    def _wrapped(self, elapsed: float) -> float:
        return elapsed % self.duration if self.loop and self.duration else min(max(elapsed, 0), self.duration)

    def _advance(self, dt: float, stays: bool) -> list[tuple[float, Callable[[], object]]]:
        """Returns the events passed, each with its share of `dt`. A one-shot that `stays` keeps its last pose."""
        before, step = self._elapsed, self._speed * dt
        self._last_elapsed, self._last_presence = before, self._presence
        self._elapsed = before + step if self.loop else self._wrapped(before + step)
        passed = self._passed(before, step) if self._events and step and not self.finished else []
        self._has_begun = self._has_begun or bool(step)
        if not self.loop and step and self._elapsed == (self.duration if step > 0 else 0):
            self.finished, self._is_leaving = True, self._is_leaving or not (self.hold or stays)
            if self._is_leaving:
                dt = (before + step - self._elapsed) / self._speed  # what is left of it, after the end
        if self._is_leaving or self._presence < 1:
            change = dt / self._fade if self._fade else 1
            self._presence = saturate(self._presence + (-change if self._is_leaving else change))
        if self._successor and self._successor._is_leaving:
            self._is_leaving, self._fade = True, self._successor._fade
        return passed

    def _passed(self, before: float, step: float) -> list[tuple[float, Callable[[], object]]]:
        passed, span = [], abs(self._elapsed - before)
        period = self.duration if self.loop and self.duration else math.inf
        for time, callback in self._events:
            ahead = (time - before if step > 0 else before - time) % period
            ahead = period if not ahead and self._has_begun else ahead
            for _ in range(MOST_REPEATS):
                if ahead > span:
                    break
                passed.append((ahead / abs(step), callback))
                ahead += period
        return passed

    @property
    def _is_over(self) -> bool:
        return (self._is_leaving and not self._presence) or bool(self._successor and self._successor._presence == 1)

    def _shown(self, rewind: float) -> float:
        return smoothstep(self._presence + rewind * (self._last_presence - self._presence))

    def _layers(self, rewind: float) -> list[Layer]:
        """`rewind` is how much of the last update to take back."""
        time = self._wrapped(self._elapsed + rewind * (self._last_elapsed - self._elapsed))
        track, weight, successor = self._baked.track, self._weight * self._shown(rewind), self._successor
        if successor is None:
            return [(track, time, weight, self._mask_bytes, self.additive)]
        # What its successor covers stays whole under it, so that a cross-fade does not sag towards the rest pose.
        covered = self._mask & successor._mask * (not self.additive)
        faded = weight * (1 - successor._shown(rewind))
        return [
            (track, time, weight + (faded - weight) * (1 - successor._weight), covered.tobytes(), self.additive),
            (track, time, faded, (self._mask & ~covered).tobytes(), self.additive),
        ]

    def _travel(self) -> Array:
        """The root motion of the last update, in the model's space."""
        times, path = self._baked.times, self._baked.path
        assert path is not None

        def gone(elapsed: float) -> Array:
            time = self._wrapped(elapsed)
            laps = round((elapsed - time) / self.duration)
            return np.asarray([np.interp(time, times, axis) for axis in path.T] + laps * path[-1])

        return np.asarray(gone(self._elapsed) - gone(self._last_elapsed))

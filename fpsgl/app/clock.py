"""The fixed step: how many ticks each frame owes, and how far it stands between the last two."""

TICK_RATE = 60
DT = 1 / TICK_RATE
# Time lost in a longer stall is dropped, or catching up would cause the next stall.
LONGEST_FRAME = 0.25
ROUNDING = 1e-6  # of a tick, by which a sum of fractions may fall short


class Clock:
    def __init__(self) -> None:
        self._owed = 0.0

    @property
    def alpha(self) -> float:
        return max(self._owed, 0.0)

    def advance(self, seconds: float) -> int:
        self._owed += seconds * TICK_RATE
        ticks = int(self._owed + ROUNDING)
        self._owed -= ticks
        return ticks

"""The fixed step: how many ticks each frame owes, and how far it stands between the last two."""

TICK_RATE = 60
DT = 1 / TICK_RATE
# Time lost in a longer stall is dropped, or catching up would cause the next stall.
LONGEST_FRAME = 0.25


class Clock:
    def __init__(self) -> None:
        self.alpha = 0.0

    def advance(self, seconds: float) -> int:
        ticks, self.alpha = divmod(self.alpha + min(seconds, LONGEST_FRAME) * TICK_RATE, 1)
        return int(ticks)

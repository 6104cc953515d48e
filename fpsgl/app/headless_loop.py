"""An `App` with no window: held keys and stretches of time into the game loop."""

from fpsgl.app.clock import DT, Clock
from fpsgl.app.loop import GameLoop
from fpsgl.audio import Audio
from fpsgl.control.recording import game
from fpsgl.timing import Timings


class HeadlessLoop:
    def __init__(self, loop: GameLoop, audio: Audio) -> None:
        self._loop, self._audio, self._clock = loop, audio, Clock()
        self.keys_down: set[str] = set()

    @property
    def is_stuck(self) -> bool:
        """Whether it is paused, with nothing to come that could resume it."""
        return not (self._loop.running or self._loop.journal.replay or self._loop.real_timers.waiting)

    def advance(self, seconds: float, down: set[str], stick: tuple[float, float], timings: Timings) -> None:
        loop, mixer = self._loop, self._audio.mixer
        loop.start()
        changes = [*sorted(self.keys_down - down), *sorted(down - self.keys_down)]
        self.keys_down = down
        for name in changes:
            loop.send(game.Key(name, name in down))
        if stick != loop.stick:
            loop.send(game.Stick(stick))
        for _ in range(self._clock.advance(seconds)):
            if loop.stopping:
                break
            loop.update(DT)
            mixer.skip(round(DT * mixer.rate))
            timings.end_frame()
        self._audio.listen(loop.simulation.pose(1, 0))

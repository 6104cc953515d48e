"""Tells what a game's rules did from what was done to the game, since a replay must repeat only the second."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

import numpy as np

from fpsgl.app.game_replay import GameReplay
from fpsgl.control import Player, Recorder
from fpsgl.control.actions import Action, Point, Step
from fpsgl.control.recording.game import End, External, Random


class Journal:
    """The player's log, and the keeper of the game's random numbers.

    The rules are the hooks that ticks and keys call. The hooks that frames call, the panel and a test are outside.
    """

    def __init__(self, seed: int, recorder: Recorder | None, replay: GameReplay | None) -> None:
        self.recorder, self.replay = recorder, replay
        self.ticks, self.now = 0, 0.0  # `now` is real time, which runs on through a pause
        self.in_rules, self.in_frame = True, False
        self.random = np.random.Generator(np.random.PCG64(seed))
        self._rules_state: Any = self.random.bit_generator.state  # as the rules last left it
        self._frames_state: Any = np.random.PCG64(seed).jumped().state
        self._player_touched = False

    def write(self, action: Action, time: float, foot: Point) -> None:
        self._player_touched = True
        if self.recorder:
            line = action if self.in_rules else External(self.ticks, self.now, cast(Any, action))
            self.recorder.write(line, time, foot)
        if self.replay and self.in_rules and isinstance(action, Step):
            self.replay.check_step(self.ticks, foot)

    def note(self, action: Action, player: Player) -> None:
        if self.recorder:
            self.write(action, player.time, player.position)

    def end_recording(self, player: Player, cleanly: bool = True) -> None:
        if self.recorder:
            self.in_rules, was_in_rules = False, self.in_rules
            self.note(End(player.position if cleanly else None), player)
            self.recorder.close()
            self.recorder, self.in_rules = None, was_in_rules

    def leave_rules(self) -> None:
        self.in_rules, self._rules_state = False, self.random.bit_generator.state

    def record_random(self, player: Player) -> None:
        """Whatever drew from the generator since the rules last ran will not do so in a replay."""
        if self.replay:
            self.random.bit_generator.state = self._rules_state
        elif (state := self.random.bit_generator.state) != self._rules_state:
            self.note(Random(_as_text(state)), player)

    def restore_random(self, text: str) -> None:
        state, increment, has_spare, spare = (int(word, 16) for word in text.split())
        words = {"state": {"state": state, "inc": increment}, "has_uint32": has_spare, "uinteger": spare}
        self._rules_state = {"bit_generator": "PCG64", **words}

    @contextmanager
    def frame(self, player: Player) -> Iterator[None]:
        """Frames come at any rate, so they draw from a stream of their own.

        What they do to the player is in the recording. In a replay it would be done twice, and so is undone.
        """
        bits = self.random.bit_generator
        kept, bits.state = bits.state, self._frames_state
        before = (player.settings, player.strides, player.snapshot()) if self.replay else None
        self.in_frame, self._player_touched = True, False
        try:
            yield
        finally:
            self._frames_state, bits.state = bits.state, kept
            self.in_frame = False
        if before and self._player_touched:
            player.settings, player.strides = before[:2]
            player.restore(before[2])


def _as_text(state: Any) -> str:
    return f"{state['state']['state']:032x} {state['state']['inc']:032x} {state['has_uint32']} {state['uinteger']:08x}"

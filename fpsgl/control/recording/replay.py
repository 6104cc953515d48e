"""Plays a recording into a world."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from fpsgl._core import World
from fpsgl.control import actions
from fpsgl.control.inputs import Input
from fpsgl.control.player import Player
from fpsgl.control.recording.game import Level, unwrapped
from fpsgl.control.recording.header import RecordedLevel
from fpsgl.control.recording.reader import Recording
from fpsgl.control.settings.files import from_table
from fpsgl.errors import LoadError

ROUNDING = 1e-6  # metres: another version may round the same path differently


class Departure(NamedTuple):
    time: float
    distance: float  # metres from the recorded position


class Replay:
    """Makes the recording's player in a fresh world, and yields (input, dt) for each tick.

    For each, step the world and then `player`. Whatever happened between ticks is done for you.
    Where the level changed, `change_level` must give the next world, and `player` is then a new one.
    """

    def __init__(
        self, recording: Recording, world: World, change_level: Callable[[RecordedLevel], World] | None = None
    ) -> None:
        self._world, self._change_level = world, change_level
        try:
            self.player = self._start(recording.start)
        except ValueError as error:
            raise LoadError(recording.path, f"the player cannot start: {error}") from None
        self.departure: Departure | None = None  # the first recorded position that was missed
        self.checked = 0.0  # seconds replayed up to the last recorded position that matched
        self.elapsed = 0.0  # seconds replayed; `player.time` goes back with a rollback
        self._earlier_levels = 0.0  # seconds
        self._path = recording.path
        self._actions = map(unwrapped, recording.actions)

    def __iter__(self) -> Iterator[tuple[Input, float]]:
        return self

    def __next__(self) -> tuple[Input, float]:
        for action in self._actions:
            if isinstance(action, actions.Step):
                self.elapsed += action.dt
                return actions.input_of(action), action.dt
            try:
                self._apply(action)
            except LoadError:
                raise
            except ValueError as error:
                raise LoadError(self._path, f"at {self.player.time:.2f} s: {error}") from None
        raise StopIteration

    def _start(self, start: actions.Start) -> Player:
        settings = from_table(start.settings)
        return Player(
            self._world, start.foot, settings, start.yaw, pitch=start.pitch, layer=start.layer, mask=start.mask
        )

    def _apply(self, action: actions.Action) -> None:
        match action:
            case Level(level):
                if self._change_level is None:
                    raise ValueError("the level changes here, so Replay needs change_level")
                self._world, self._earlier_levels = self._change_level(level), self.elapsed
            case actions.Start():
                self.player = self._start(action)
            case actions.Position(time, foot) if self.departure is None:
                if (distance := math.dist(foot, self.player.position)) <= ROUNDING:
                    self.checked = self.elapsed
                else:
                    self.departure = Departure(self._earlier_levels + time, distance)
            case _:
                apply(action, self.player)


def apply(action: actions.Action, player: Player) -> None:
    """Does to a player what was done to the recorded one between ticks. Any other action does nothing."""
    match action:
        case actions.Look(right, up):
            player.look(right, up)
        case actions.Zoom(notches):
            player.zoom(notches)
        case actions.Teleport(foot, yaw, pitch):
            player.teleport(foot, yaw, pitch)
        case actions.Push(velocity):
            player.add_velocity(velocity)
        case actions.Velocity(velocity):
            player.velocity = velocity
        case actions.Facing(facing):
            player.facing = facing
        case actions.Switch(view):
            player.view = view
        case actions.Fly(flying):
            player.flying = flying
        case actions.Tune(settings):
            player.settings = from_table(settings)
        case actions.Stride(strides):
            player.strides = strides
        case actions.Restore(snapshot):
            player.restore(snapshot)

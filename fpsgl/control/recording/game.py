"""What steers a game, as data: keys, menus, the clock and the level. An `App` runs its own rules on these again."""

from typing import Annotated, Any, Literal, TypeAlias

import msgspec

from fpsgl.control.actions import Action, AnyAction, Number, Point
from fpsgl.control.recording.header import RecordedLevel

FASTEST = 100  # the largest time scale

Count: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=2**53)]
Side: TypeAlias = Annotated[int, msgspec.Meta(ge=1, le=2**20)]


class Setup(Action, frozen=True):
    """The game begins."""


class Key(Action, frozen=True):
    name: str
    down: bool


class Stick(Action, frozen=True):
    move: tuple[Number, Number]


class Pointer(Action, frozen=True):
    """Where the free cursor is, in a window of this size."""

    pixel: tuple[Number, Number]
    size: tuple[Side, Side]


class Cursor(Action, frozen=True):
    free: bool


class Select(Action, frozen=True):
    item: str


class Choose(Action, frozen=True):
    item: str | None  # None goes back
    step: Literal[-1, 1] = 1  # through an option's values


class Command(Action, frozen=True):
    name: str
    value: Any = None


class Pause(Action, frozen=True):
    paused: bool


class Timescale(Action, frozen=True):
    scale: Annotated[float, msgspec.Meta(ge=0, le=FASTEST)]


class Timeout(Action, frozen=True):
    """Of a timer that runs in real time."""

    timer: Count


class Random(Action, frozen=True):
    """The state of the game's PCG64 generator, after something outside its rules drew from it."""

    state: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{32} [0-9a-f]{32} [01] [0-9a-f]{8}\Z")]


class Load(Action, frozen=True):
    """A level is asked for."""

    level: RecordedLevel
    spawn: Point | None = None


class Level(Action, frozen=True):
    """The level changes. A new player's `Start` comes next."""

    level: RecordedLevel


class End(Action, frozen=True):
    foot: Point | None = None  # None if an error ended it, perhaps in the middle of a tick


GameAction: TypeAlias = (
    Setup | Key | Stick | Pointer | Cursor | Select | Choose | Command | Pause | Timescale | Timeout | Random | Load
) | End


class External(Action, frozen=True):
    """An action that the game's rules did not cause, and so will not cause again in a replay."""

    tick: Count  # those that came before it
    time: Number  # seconds of real time; it paces a replay, and decides nothing
    action: AnyAction | GameAction


Line: TypeAlias = AnyAction | GameAction | Level | External


def unwrapped(action: Action) -> Action:
    return action.action if isinstance(action, External) else action

"""Every way of changing a player, as data. A player reports each to its log, and a recording is a list of them."""

from typing import Annotated, Any, Protocol, TypeAlias

import msgspec

from fpsgl.control.inputs import Input, name_set
from fpsgl.control.settings import View
from fpsgl.scene.values import Numbers

Number: TypeAlias = Annotated[float, msgspec.Meta(ge=-1e12, le=1e12)]
Point: TypeAlias = tuple[Number, Number, Number]
Strides: TypeAlias = dict[str, tuple[tuple[float, float], ...]]


class Action(
    msgspec.Struct, frozen=True, tag_field="do", tag=str.lower, omit_defaults=True, forbid_unknown_fields=True
):
    pass


class Start(Action, frozen=True):
    foot: Point
    yaw: Number
    pitch: Number
    layer: int
    mask: int
    settings: dict[str, Any]


class Step(Action, frozen=True):
    dt: Annotated[float, msgspec.Meta(ge=0, le=1e6)]
    move: tuple[Number, Number]
    run: bool = False
    jump: bool = False
    crouch: bool = False
    held: tuple[str, ...] = ()
    look: tuple[Number, Number] | None = None
    rise: Number | None = None
    jump_released: bool = False
    actions: tuple[str, ...] = ()


class Look(Action, frozen=True):
    right: Number
    up: Number


class Zoom(Action, frozen=True):
    notches: Number


class Teleport(Action, frozen=True):
    foot: Point
    yaw: Number | None = None
    pitch: Number | None = None


class Push(Action, frozen=True):
    velocity: Point


class Velocity(Action, frozen=True):
    velocity: Point


class Facing(Action, frozen=True):
    facing: Point


class Switch(Action, frozen=True):
    view: View


class Fly(Action, frozen=True):
    flying: bool


class Tune(Action, frozen=True):
    settings: dict[str, Any]


class Stride(Action, frozen=True):
    strides: Strides


class Restore(Action, frozen=True):
    snapshot: bytes


class Position(Action, frozen=True):
    """Changes nothing: a replay checks itself against it."""

    time: Number
    foot: Point


AnyAction: TypeAlias = (
    Start | Step | Look | Zoom | Teleport | Push | Velocity | Facing | Switch | Fly | Tune | Stride | Restore | Position
)


class Log(Protocol):
    def write(self, action: Action, time: float, foot: Point) -> None:
        """Called after each action, with the player's time and position."""


def point(numbers: Numbers) -> Point:
    x, y, z = map(float, numbers)
    return x, y, z


def step_of(input: Input, dt: float) -> Step:
    right, forward, look_right, look_up = map(float, (*input.move, *input.look))
    return Step(
        dt=float(dt),
        move=(right, forward),
        run=bool(input.run),
        jump=bool(input.jump),
        crouch=bool(input.crouch),
        held=tuple(sorted(name_set(input.held))),
        look=(look_right, look_up) if look_right or look_up else None,
        rise=float(input.rise) or None,
        jump_released=bool(input.jump_released),
        actions=tuple(sorted(map(str, name_set(input.actions)))),
    )


def input_of(step: Step) -> Input:
    look, rise, actions = step.look or (0.0, 0.0), step.rise or 0.0, frozenset(step.actions)
    return Input(step.move, step.run, step.jump, step.crouch, step.held, look, rise, step.jump_released, actions or ())

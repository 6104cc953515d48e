"""The base class of movement modes, and their fields as bytes."""

from __future__ import annotations

import dataclasses
from contextlib import suppress
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from fpsgl._core import Collider, World
from fpsgl.control.inputs import Input
from fpsgl.control.settings import State
from fpsgl.scene.values import Numbers

if TYPE_CHECKING:
    from fpsgl.control.player import Player

CONTAINERS: dict[str, Any] = {kind.__name__: kind for kind in (tuple, list, set, frozenset)}


class MovementMode:
    """A way of moving. Make it a dataclass: its fields are its state, which snapshots and pickles keep."""

    name: ClassVar[str]
    priority: ClassVar[float] = 0  # the built-in modes are below 0
    restores_jumps: ClassVar[bool] = False  # whether it counts as a footing for `air.jumps`
    if not TYPE_CHECKING:  # a mode may make any of these a field or a property
        state = gait = None
        phase = 0.0
    else:
        state: State | None  # for `player.state`, in place of walking's
        gait: str | None  # to hold while it runs, in place of the one that the input asks for
        phase: float  # for an animator

    def starts(self, player: Player, input: Input) -> bool:
        """Asked each tick, unless a mode of its priority or higher is running."""
        raise NotImplementedError(f"{type(self).__name__} needs a `starts` method")

    def enter(self, player: Player) -> None:
        """Called before its first step."""

    def step(self, player: Player, input: Input, dt: float) -> Numbers | None:
        """The velocity to move with, gravity included. None ends the mode, and walking takes this tick."""
        raise NotImplementedError(f"{type(self).__name__} needs a `step` method")

    def exit(self, player: Player) -> None:
        """Called when it ends for any reason but an error. The player has its last velocity, unless this sets one."""


def fields_of(mode: MovementMode) -> dict[str, Any]:
    """Names that start with _ are not state."""
    names: list[str] = [field.name for field in dataclasses.fields(mode)] if dataclasses.is_dataclass(mode) else []
    return {name: getattr(mode, name) for name in (*names, *vars(mode)) if not name.startswith("_")}


def set_fields(mode: MovementMode, fields: dict[str, Any]) -> None:
    for name in fields_of(mode).keys() - fields.keys():
        delattr(mode, name)
    for name, value in fields.items():
        setattr(mode, name, value)


def packed(value: Any, where: str) -> Any:
    """As data alone, since a recording may hold a snapshot. A list starts with the name of what it stands for."""
    if value is None or isinstance(value, str | bytes):
        return value
    if isinstance(value, bool | int | float | np.number | np.bool_):
        return value.item() if isinstance(value, np.generic) else value
    if isinstance(value, Collider):
        return ["collider", value.id]
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return ["array", value.dtype.str, list(value.shape), value.tobytes()]
    if isinstance(value, dict):
        return ["dict", *(packed(item, where) for item in value.items())]
    if type(value) in CONTAINERS.values():
        items = [packed(item, where) for item in value]
        return [type(value).__name__, *(sorted(items, key=repr) if isinstance(value, set | frozenset) else items)]
    raise TypeError(
        f"a snapshot cannot keep the {type(value).__name__} in {where}. Use numbers, text, containers, arrays or "
        "colliders, or start the field's name with _ to leave it out"
    )


def unpacked(data: Any, world: World | None) -> Any:
    match data:
        case ["collider", int(id)]:
            with suppress(ValueError):  # it has been removed
                return world and world.collider(id)
            return None
        case ["array", str(dtype), list(shape), bytes(content)]:
            return np.frombuffer(content, dtype).reshape(shape).copy()
        case ["dict", *items]:
            return dict(unpacked(item, world) for item in items)
        case [str(kind), *items]:
            return CONTAINERS[kind](unpacked(item, world) for item in items)
    return data

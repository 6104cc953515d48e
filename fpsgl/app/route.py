"""Follows a list of waypoints as a calm player would, one `Input` a tick."""

import math
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

import msgspec

from fpsgl.app.clock import DT, TICK_RATE
from fpsgl.control import Input, Player

REACHED = 0.3  # metres
STIFFNESS = 2 / 0.35  # the view takes 0.35 s to follow
LONGEST_LEG = 30  # seconds; a blocked route must end


class Waypoint(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    at: tuple[float, float, float] | None = None  # a cut to this place
    to: tuple[float, float] | None = None  # x and z; none means stay
    look: tuple[float, float, float] | None = None  # none means along the way
    run: bool = False
    crouch: bool = False
    jump: bool = False  # as the leg starts
    view: Literal["first", "third"] | None = None
    settings: dict[str, float] = {}  # changes, from this leg on
    wait: float = 0.0  # seconds to stand on arrival


def load_route(path: Path) -> list[Waypoint]:
    return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8"))["waypoint"], list[Waypoint])


def follow(route: Sequence[Waypoint], player: Player) -> Iterator[Input]:
    """The caller steps the player with each input before taking the next."""
    rates = {"yaw": 0.0, "pitch": 0.0}

    def turn(axis: str, gap: float) -> float:
        """A critically damped spring."""
        rates[axis] += (STIFFNESS**2 * gap - 2 * STIFFNESS * rates[axis]) * DT
        return rates[axis] * DT

    def steer(waypoint: Waypoint, way: tuple[float, float] | None, jump: bool = False) -> Input:
        x, y, z = player.position
        yaw, pitch = _heading(*way) if way else player.yaw, 0.0
        if waypoint.look:
            across = waypoint.look[0] - x, waypoint.look[2] - z
            yaw = _heading(*across)
            pitch = math.degrees(math.atan2(waypoint.look[1] - y - player.eye_height, math.hypot(*across)))
        left = turn("yaw", math.remainder(yaw - player.yaw, 360))
        bearing = math.radians(_heading(*way) - player.yaw - left) if way else 0.0
        return Input(
            move=(-math.sin(bearing), math.cos(bearing)) if way else (0, 0),
            look=(-left, turn("pitch", pitch - player.pitch)),
            run=waypoint.run,
            crouch=waypoint.crouch,
            jump=jump,
        )

    for waypoint in route:
        if waypoint.settings:
            player.settings = player.settings.replace(waypoint.settings)
        if waypoint.at and waypoint.look:
            (x, _, z), (seen_x, _, seen_z) = waypoint.at, waypoint.look
            player.teleport(waypoint.at, _heading(seen_x - x, seen_z - z), 0)
            rates.update(yaw=0, pitch=0)
        if waypoint.view:
            player.view = waypoint.view
        for tick, way in enumerate(_ways(player, waypoint.to) if waypoint.to else ()):
            yield steer(waypoint, way, jump=waypoint.jump and tick == 0)
        for tick in range(round(waypoint.wait * TICK_RATE)):
            yield steer(waypoint, None, jump=waypoint.jump and tick == 0 and not waypoint.to)


def _heading(x: float, z: float) -> float:
    return math.degrees(math.atan2(-x, -z))


def _ways(player: Player, goal: tuple[float, float]) -> Iterator[tuple[float, float]]:
    """What is left of the way to the goal, each tick, until it is reached or passed."""
    first = None
    for _ in range(LONGEST_LEG * TICK_RATE):
        way = goal[0] - player.position[0], goal[1] - player.position[2]
        first = first or way
        if math.hypot(*way) < REACHED or way[0] * first[0] + way[1] * first[1] < 0:
            return
        yield way
    raise RuntimeError(f"the way to {goal} is blocked at {player.position}")

"""A seeded walk in short legs, which begin at given starts or spread out from the spawn."""

import itertools
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fpsgl._core import Character, Collision
from fpsgl.scene.values import Array

DT, SPEED, GRAVITY, JUMP_SPEED = 1 / 60, 5.0, 20.0, 6.0
LEG_TICKS, TICKS_A_HEADING = 120, 30
JUMP_CHANCE = 0.1  # at each change of heading
CELL = 1.5  # metres; legs start from the cells that have been walked least
CELLS_COMPARED = 6
AIM = 0.1  # of a turn: how widely the legs from a start with a heading scatter


class Start(NamedTuple):
    foot: Sequence[float]
    heading: float | None = None  # radians from +x to +z


@dataclass(frozen=True)
class Route:
    """One row a move. Where `restarts` is set, the character is first put at that row of `feet`."""

    feet: Array
    velocities: Array
    restarts: Array
    grounded: Array  # after the move


def plan_route(
    body: Character,
    spawn: Sequence[float],
    floor_limit: float,
    moves: int,
    seed: int = 0,
    report: Callable[[float], None] = lambda fraction: None,
    starts: Sequence[Start] = (),
    leg_ticks: int = LEG_TICKS,
) -> Route:
    generator = random.Random(seed)
    turns = itertools.cycle(generator.sample(starts, len(starts)))
    feet: list[Sequence[float]] = []
    velocities, restarts, grounded = [], [], []
    visits: dict[tuple[int, ...], int] = {}
    spots: list[tuple[tuple[int, ...], Sequence[float]]] = []
    while len(feet) < moves:
        report(len(feet) / moves)
        if (start := next(turns, None)) is None:
            choices = generator.choices(spots, k=CELLS_COMPARED) if spots else []
            start = Start(min(choices, key=lambda spot: visits[spot[0]])[1] if choices else spawn)
        body.teleport(start.foot)
        rise = x = z = 0.0
        for tick in range(min(leg_ticks, moves - len(feet))):
            rise = (0 if body.grounded else rise) - GRAVITY * DT
            if tick % TICKS_A_HEADING == 0:
                angle = generator.uniform(0, math.tau)
                if tick == 0 and start.heading is not None:
                    angle = start.heading + AIM * (angle - math.pi)
                x, z = SPEED * math.cos(angle), SPEED * math.sin(angle)
                rise = JUMP_SPEED if generator.random() < JUMP_CHANCE and body.grounded else rise
            feet.append(body.position)
            velocities.append((x, rise, z))
            restarts.append(tick == 0)
            if Collision.ABOVE in body.move(velocities[-1], DT):
                rise = min(rise, 0)
            grounded.append(body.grounded)
            if body.position[1] < floor_limit:
                break
            if body.grounded:
                cell = tuple(int(coordinate // CELL) for coordinate in body.position)
                if cell not in visits:
                    spots.append((cell, body.position))
                visits[cell] = visits.get(cell, 0) + 1
    return Route(np.array(feet), np.array(velocities), np.array(restarts), np.array(grounded))

"""Moves tried with a real `Player`, by the inputs that a person would give."""

import enum
import math
from collections.abc import Callable, Iterator
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np

from fpsgl._core import World
from fpsgl.app.clock import DT
from fpsgl.check.floors import NOWHERE
from fpsgl.check.stand_ins import SOLID
from fpsgl.control import Input, Player, Settings
from fpsgl.scene import Mesh
from fpsgl.scene.values import Numbers, Vector

FELL_OUT = -2
LONGEST_TRIAL, LONGEST_WALK, STALL = 3600, 40, 5  # ticks
STILL = 1e-3  # metres in a tick
RUN_UPS = (2.0, 1.0, 0.5)  # metres
BRAKING = 0.15  # seconds ahead that an aimed move looks
PRECISION = 0.005  # metres, of what the player can do
HIGHEST_LEDGE, WIDEST_GAP = 50.0, 100.0  # metres


class Move(enum.Enum):
    WALK = enum.auto()
    JUMP = enum.auto()  # from standing
    RUNNING_JUMP = enum.auto()  # from the last moment
    CROUCH_JUMP = enum.auto()  # up standing, and on crouched, as through a window


class Landing(NamedTuple):
    island: int  # or NOWHERE, or FELL_OUT
    foot: Vector
    flew: bool


class Trials:
    def __init__(
        self, world: World, settings: Settings, floor_limit: float, island_at: Callable[[Numbers], int]
    ) -> None:
        self._world, self._floor_limit, self._island_at, self._air = world, floor_limit, island_at, settings.air
        self._standing, self._crouched = (Player(world, (0, 0, 0), settings, layer=0, mask=SOLID) for _ in range(2))
        self._size = self._standing.character.radius, self._standing.character.height

    def close(self) -> None:
        for player in self._standing, self._crouched:
            self._world.remove(player.character)

    def attempt(self, start: Vector, way: Numbers, move: Move, target: Numbers | None = None) -> Landing:
        """Heads along the level unit vector `way`, or steers for a target, until it comes to another island."""
        home, running, (wx, _, wz) = self._island_at(start), move is Move.RUNNING_JUMP, map(float, way)
        begin = self._run_up(start, wx, wz, home) if running else start
        low = not self._world.capsule_fits(begin, *self._size, mask=SOLID)
        player = self._place(begin, math.degrees(math.atan2(-wx, -wz)), low)
        body, step, crouch = player.character, player.step, low
        jumps, jumped, flew = 0 if move is Move.WALK else self._air.jumps, False, False
        stalled = walked = 0
        before, stick = body.position, (0.0, 1.0)
        for tick in range(LONGEST_TRIAL):
            jump = False
            if jumps and jumped:
                jump = flew and player.velocity[1] <= 0
            elif jumps:
                passed = (before[0] - start[0]) * wx + (before[2] - start[2]) * wz
                late = self._size[0] * 2 if self._air.coyote_time >= 2 * DT else -self._size[0] / 2
                jump = not running or passed >= late or not body.grounded or (stalled > 0 and tick > STALL)
            if target is not None:
                stick = _steer(player, target, wx, wz)
            step(Input(stick, running, jump, crouch), DT)
            if jump:
                jumps, jumped, stalled, walked, crouch = jumps - 1, True, 0, 0, low or move is Move.CROUCH_JUMP
            foot = body.position
            if foot[1] < self._floor_limit:
                return Landing(FELL_OUT, foot, True)
            stalled, before = stalled + 1 if math.dist(foot, before) < STILL else 0, foot
            if body.grounded or (body.water_depth and player.mode == "swim"):
                walked += 1
                if (jumped or not jumps) and (flew or walked % STALL == 0) and player.mode in ("walk", "swim"):
                    island = self._island_at(foot)
                    if island != NOWHERE and (island != home or (flew and body.grounded)):
                        return Landing(island, foot, flew)
            else:
                flew = True
            if stalled > STALL or walked > LONGEST_WALK * (1 + 3 * (target is not None or flew) + running):
                break
        return Landing(self._island_at(before) if body.grounded else NOWHERE, before, flew)

    def wander(self, start: Vector, random: Random) -> Iterator[Vector]:
        """A short run with a jump, and each place where it stood or swam."""
        low = not self._world.capsule_fits(start, *self._size, mask=SOLID)
        player = self._place(start, random.uniform(-180, 180), low)
        run, jump_at = random.random() < 0.5, random.randrange(LONGEST_WALK // 2)
        for tick in range(3 * LONGEST_WALK // 2):
            jump = tick == jump_at or (self._air.jumps > 1 and tick > jump_at and player.velocity[1] < 0)
            player.step(Input((0, 1), run, jump, low), DT)
            if tick % 3 == 0 and (player.grounded or player.mode == "swim"):
                yield player.position

    def drop(self, foot: Vector) -> Landing:
        """Where one who is put here comes to rest."""
        player = self._place(foot, 0, False)
        for _ in range(LONGEST_TRIAL):
            player.step(Input(), DT)
            if player.position[1] < self._floor_limit:
                return Landing(FELL_OUT, player.position, True)
            if player.grounded or (player.mode == "swim" and self._island_at(player.position) != NOWHERE):
                break
        return Landing(self._island_at(player.position), player.position, True)

    def _run_up(self, start: Vector, wx: float, wz: float, home: int) -> Vector:
        radius, height = self._size
        for length in RUN_UPS:
            x, y, z = start[0] - wx * length, start[1] + radius, start[2] - wz * length
            if self._island_at((x, start[1], z)) == home:
                back = -wx * length, 0, -wz * length
                if not self._world.sweep_capsule((start[0], y, start[2]), radius, height - radius, back, mask=SOLID):
                    floor = self._world.sweep_capsule(
                        (x, y, z), radius, height - radius, (0, -2 * radius, 0), mask=SOLID
                    )
                    if floor:
                        return x, y - floor.distance + PRECISION, z
        return start

    def _place(self, foot: Vector, yaw: float, crouch: bool) -> Player:
        player = self._crouched if crouch else self._standing
        for _ in range(2):  # the first step changes the capsule's height, which may have pushed it aside
            player.teleport(foot, yaw, 0)
            height = player.character.height
            player.step(Input(crouch=crouch), DT)
            if player.character.height == height:
                break
        return player


def _steer(player: Player, target: Numbers, wx: float, wz: float) -> tuple[float, float]:
    """The stick, as (right, forward), that brings it to rest over the target."""
    (x, _, z), (vx, _, vz) = player.position, player.velocity
    dx, dz = (target[0] - x - vx * BRAKING) / BRAKING, (target[2] - z - vz * BRAKING) / BRAKING
    return dz * wx - dx * wz, dx * wx + dz * wz


class Abilities:
    """What the player can do, measured on a ledge and a gap that are made ever harder."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.ledge = _largest(lambda rise: self._crosses(0, rise), HIGHEST_LEDGE)
        self.gap = cache(self._gap)

    def _gap(self, rise: float) -> float:
        return _largest(lambda gap: self._crosses(gap, rise), WIDEST_GAP)

    def _crosses(self, gap: float, rise: float) -> bool:
        world, side, radius = World(), 2 * WIDEST_GAP, self._settings.body.radius
        block = Mesh.box((side, side, side))
        for middle in (-side / 2, -side / 2, 0), (gap + side / 2, rise - side / 2, 0):
            world.add_mesh(block.vertices + np.array(middle), block.triangles)

        def side_of(foot: Numbers) -> int:
            """A foot that has caught the far edge is on neither yet."""
            if foot[0] > gap and foot[1] > rise - radius:
                return 1
            return 0 if foot[0] <= 0 and abs(foot[1]) < radius / 4 else NOWHERE

        trials = Trials(world, self._settings, min(rise, 0) - radius - 1, side_of)
        start = (-PRECISION if gap else -radius - 3 * PRECISION), 2 * PRECISION, 0.0
        return any(trials.attempt(start, (1, 0, 0), move).island == 1 for move in Move)


def _largest(succeeds: Callable[[float], bool], high: float) -> float:
    low = 0.0
    while high - low > PRECISION:
        middle = (low + high) / 2
        low, high = (middle, high) if succeeds(middle) else (low, middle)
    return round(low, 2)

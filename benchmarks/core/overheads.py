"""What the layers round a bare move cost."""

import importlib.util
import statistics
from functools import partial
from pathlib import Path

import fpsgl
from benchmarks.core.levels import Level
from benchmarks.core.peers import moves_of
from benchmarks.core.timing import heading, race, row
from fpsgl.control import PRESETS
from fpsgl.profiler.route import DT, SPEED

UNCOUNTED = Path(__file__).parents[2] / "build" / "uncounted" / "fpsgl"


def steps_over_moves(level: Level, preset: str) -> float:
    """The bare character is asked for the player's heading at its gait's speed, and rises and falls as it did."""
    player = fpsgl.Player(level.world(), level.spawn, fpsgl.load_settings(preset), layer=0)
    body, start = player.character, player.snapshot()
    inputs = [
        (restart, fpsgl.Input((x / SPEED, -z / SPEED), run=x > 0, jump=jump > 0))
        for restart, x, z, jump in moves_of(level, 5000)
    ]
    velocities = []
    for restart, input in inputs:
        if restart:
            player.teleport(restart)
        player.step(input, DT)
        (right, forward), speed = input.move, player.settings.gaits[player.gait].speed
        velocities.append((restart, (right * speed, 0.0 if player.grounded else player.velocity[1], -forward * speed)))

    def follow(mover, call, arguments) -> None:
        player.restore(start)
        for restart, argument in arguments:
            if restart:
                mover.teleport(restart)
            call(argument, DT)

    steps, bare = race(
        partial(follow, player, player.step, inputs), partial(follow, body, body.move, velocities), rounds=9
    )
    return steps / bare


def player(levels: list[Level]) -> None:
    heading("A whole Player.step, in bare moves", "Level", *PRESETS)
    for level in levels:
        row(level.name, *(steps_over_moves(level, preset) for preset in PRESETS))


def counters(levels: list[Level]) -> None:
    heading("Idle counters: time over that of a build without them", "Level", "Ratio")
    library = next(UNCOUNTED.glob("_core.*[sd][od]"), None)
    if library is None:
        row("not measured: `make bench` makes that build", "")
        return
    spec = importlib.util.spec_from_file_location("uncounted._core", library)
    uncounted = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(uncounted)
    for level in levels:
        jobs = []
        for core in (fpsgl._core, uncounted):
            world, route = core.World(), level.route
            world.add_mesh(level.vertices, level.triangles)
            body = core.Character(world, level.spawn, layer=0)
            jobs.append(core.MoveMeter(body, route.velocities, route.feet, route.restarts, DT).run_plain)
        row(level.name, f"{statistics.median(a / b for a, b in (race(*jobs, rounds=1) for _ in range(41))):.3f}")

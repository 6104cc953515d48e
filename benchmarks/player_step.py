"""A whole Player.step as a ratio to a bare Character.move along the same route: python -m benchmarks.player_step"""

import argparse
import random
import time
from collections.abc import Callable
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

import fpsgl
from fpsgl.control import PRESETS

DT = 1 / 60
LEGS, TICKS_A_LEG, ROUNDS = 30, 100, 15


class Leg(NamedTuple):
    start: bytes
    inputs: list[fpsgl.Input]
    velocities: list[tuple[float, float, float]]


def asked_for(player: fpsgl.Player) -> tuple[float, float, float]:
    """The gait's speed straight ahead. The achieved velocity would spare the bare move all sliding along walls."""
    speed = player.settings.gaits[player.gait].speed
    x, _, z = player.camera().forward
    return (x * speed, 0.0, z * speed) if player.grounded else player.velocity


def route(level: fpsgl.Level, player: fpsgl.Player) -> list[Leg]:
    """A seeded wander, less the legs that end in the air."""
    dice, legs = random.Random(0), []
    for _ in range(LEGS):
        turn, run, jump = dice.uniform(-180, 180), dice.random() < 0.5, dice.random() < 0.15
        inputs = [fpsgl.Input((0.0, 1.0), run, jump, look=(turn, 0.0))]
        leg = Leg(player.snapshot(), inputs + [fpsgl.Input((0.0, 1.0), run)] * (TICKS_A_LEG - 1), [])
        for input in leg.inputs:
            player.step(input, DT)
            leg.velocities.append(asked_for(player))
        if player.grounded:
            legs.append(leg)
        else:
            player.teleport(level.spawn)
    return legs


def measure(level: fpsgl.Level, preset: str) -> tuple[float, float]:
    """Microseconds of CPU time for a step and for a move: the best of interleaved rounds, leg by leg."""
    player = fpsgl.Player(level.world, level.spawn, fpsgl.load_settings(preset), layer=0)

    def timed(start: bytes, call: Callable[[Any, float], object], arguments: list[Any]) -> float:
        player.restore(start)
        began = time.process_time()
        for argument in arguments:
            call(argument, DT)
        return (time.process_time() - began) / TICKS_A_LEG * 1e6

    times = [
        [(timed(start, player.step, inputs), timed(start, player.character.move, velocities)) for _ in range(ROUNDS)]
        for start, inputs, velocities in route(level, player)
    ]
    step, move = np.min(times, axis=1).mean(axis=0)
    return step, move


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("level", nargs="?", default=str(files("fpsgl.assets") / "playground.glb"))
    level = fpsgl.load_level(parser.parse_args().level)
    print(f"{'preset':10} {'step, µs':>9} {'move, µs':>9} {'ratio':>6}")
    for preset in PRESETS:
        step, move = measure(level, preset)
        print(f"{preset:10} {step:9.2f} {move:9.2f} {step / move:6.1f}")

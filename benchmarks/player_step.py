"""A whole Player.step as a ratio to a bare Character.move along the same route: python -m benchmarks.player_step"""

import argparse
import random
import time
from importlib.resources import files

import fpsgl
from fpsgl.control import PRESETS

DT = 1 / 60
TICKS, ROUNDS = 3000, 15


def route(player: fpsgl.Player, spawn: tuple[float, float, float]) -> list[fpsgl.Input]:
    """A seeded wander that turns for home before it can fall out of the level."""
    dice, inputs = random.Random(0), []
    while len(inputs) < TICKS:
        before = player.snapshot()
        turn, run, jump = dice.uniform(-180, 180), dice.random() < 0.5, dice.random() < 0.15
        leg = [fpsgl.Input((0.0, 1.0), run, jump, look=(turn, 0.0))] + [fpsgl.Input((0.0, 1.0), run)] * 99
        for input in leg:
            player.step(input, DT)
        if player.grounded and player.position[1] > spawn[1] - 5:
            inputs += leg
        else:
            player.restore(before)
    return inputs


def measure(level: fpsgl.Level, preset: str) -> tuple[float, float]:
    """The best microseconds of CPU time for a step and for a move, over interleaved rounds."""
    player = fpsgl.Player(level.world, level.spawn, fpsgl.load_settings(preset), layer=0)
    body, start = player.character, player.snapshot()
    inputs = route(player, level.spawn)
    player.restore(start)
    moves = []
    for input in inputs:
        player.step(input, DT)
        x, y, z = player.velocity
        moves.append((x, min(y, 0.0) if player.grounded else y, z))
    steps, bare = [], []
    for _ in range(ROUNDS):
        for timings, call, arguments in ((steps, player.step, inputs), (bare, body.move, moves)):
            player.restore(start)
            began = time.process_time()
            for argument in arguments:
                call(argument, DT)
            timings.append((time.process_time() - began) / len(arguments) * 1e6)
    return min(steps), min(bare)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("level", nargs="?", default=str(files("fpsgl.assets") / "playground.glb"))
    level = fpsgl.load_level(parser.parse_args().level)
    print(f"{'preset':10} {'step, µs':>9} {'move, µs':>9} {'ratio':>6}")
    for preset in PRESETS:
        step, move = measure(level, preset)
        print(f"{preset:10} {step:9.2f} {move:9.2f} {step / move:6.1f}")

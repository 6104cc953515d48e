"""Plays examples/platformer.py with the stick and the keys alone. It looks at the game, and never sets anything."""

import math
import runpy

import numpy as np

from tests.app.xvfb import ROOT

example = runpy.run_path(str(ROOT / "examples" / "platformer.py"))


def towards(game, target):
    """The stick, for a view that looks along -Z, and the distance."""
    x, _, z = np.subtract(target, game.player.position)
    distance = math.hypot(x, z)
    return (x / max(distance, 0.8), -z / max(distance, 0.8)), distance


def wait(until, keys=()):
    while not until():
        yield keys, (0, 0)


def walk(game, target, within=0.4):
    while (way := towards(game, target))[1] > within:
        yield (), way[0]


def leap(game, target, radius):
    """Runs to the edge and jumps. It jumps again, and then dashes, if it would fall short."""
    player, moves = game.player, ["space", "left_shift"]
    while player.grounded:
        (x, z), distance = towards(game, target)
        if distance < 0.8:
            return
        if not game.world.raycast(
            np.add(player.position, (0.6 * x, 1, -0.6 * z)), (0, -1, 0), 1.5, ignore=player.character
        ):
            break
        yield (), (x, z)
    yield {"space"}, towards(game, target)[0]
    while not player.grounded and player.mode != "swim":
        stick, distance = towards(game, target)
        short = distance > radius + 1 or (player.position[1] < target[1] and distance > radius)
        keys = (
            {"space"}
            if player.velocity[1] > 0
            else {moves.pop(0)}
            if short and moves and player.velocity[1] < -3
            else ()
        )
        yield keys, stick


def fight(game, island):
    while near := [slime.position for slime in game.slimes if math.dist(slime.position, island) < 6]:
        yield (), towards(game, near[0])[0]


def ride(game, start, end):
    lift = min(game.lifts, key=lambda each: math.dist(game.lifts[each][0], start))
    yield from walk(game, start, within=4.8)
    yield from wait(lambda: math.dist(lift.position, start) > 1)
    yield from wait(lambda: math.dist(lift.position, start) < 0.1)
    yield from leap(game, start, 1)
    yield from wait(lambda: math.dist(lift.position, end) < 0.1)


def dive(game, pool, beyond):
    player = game.player
    yield from leap(game, pool, 6)
    yield from walk(game, pool)
    yield from wait(lambda: player.position[1] < pool[1] - 2.7, {"c"})
    yield from wait(lambda: player.position[1] > pool[1] - 1.7, {"space"})
    while player.position[1] < pool[1] - 0.1 or not player.grounded:
        yield (), towards(game, beyond)[0]


def play_level(game):
    route = example["LEVELS"][game.number][1]
    for (piece, at, *end), (_, beyond, *_) in zip(route, [*route[1:], route[-1]], strict=True):
        if piece == "tower":
            yield from walk(game, np.add(at, (0, 0, 3.5)))
            yield from walk(game, at)
        elif piece == "lift":
            yield from ride(game, at, *end)
        elif piece == "pool":
            yield from dive(game, at, beyond)
        else:
            yield from wait(lambda: game.player.grounded)
            yield from leap(game, at, 5 if piece == "island" else 1)
            yield from fight(game, at)
            yield from walk(game, np.add(at, (0, 0, piece == "island")))


def play(game, seconds=120):
    """Yields after each tick, until a menu opens."""
    game.advance(0)
    level = None
    for _ in range(seconds * 60):
        if game.level is not level:
            level, script = game.level, play_level(game)
        keys, stick = next(script, ((), (0, 0)))
        in_reach = any(math.dist(slime.position, game.player.position) < 3.6 for slime in game.slimes)
        keys = {*keys, "mouse_left"} if in_reach and not game.is_down("mouse_left") else keys
        game.advance(1 / 60, keys, stick=stick)
        yield
        if game.hud.menu:
            return

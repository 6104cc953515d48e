"""Plays examples/arena.py with the keys and the mouse alone."""

import math
import runpy

from tests.app.xvfb import ROOT

Arena = runpy.run_path(str(ROOT / "examples" / "arena.py"))["Arena"]
REACTION, FASTEST_TURN = 0.05, 25  # seconds between decisions, and degrees in each


def turn_to(game, point):
    x, y, z = (to - at for to, at in zip(point, game.player.camera().position, strict=True))
    right = (game.player.yaw - math.degrees(math.atan2(-x, -z)) + 180) % 360 - 180
    up = math.degrees(math.atan2(y, math.hypot(x, z))) - game.player.pitch
    game.player.look(max(-FASTEST_TURN, min(right, FASTEST_TURN)), up)


def decide(game):
    """Shoots the nearest robot and backs away from it. With none near, it reloads and fetches what was dropped."""
    foot = game.player.position
    robot = min(game.robots.values(), key=lambda one: math.dist(one.position, foot), default=None)
    distance = math.dist(robot.position, foot) if robot else math.inf
    if game.pickups and (distance > 18 or not game.loaded + game.spare):
        pickup = min(game.pickups, key=lambda one: math.dist(one.position, foot))
        if (path := game.level.navmesh.path(foot, game.level.navmesh.nearest(pickup.position))) is not None:
            x, y, z = next((corner for corner in path[1:] if math.dist(corner, foot) > 0.4), path[-1])
            turn_to(game, (x, y + 1.6, z))
            return {"w", "r"}
    if not robot:
        return {"r"}
    x, y, z = robot.position
    turn_to(game, (x, y + 1.35, z))
    hit = game.player.aim(14)
    return ({"mouse_left"} if hit and hit.collider in game.robots else set()) | ({"s"} if distance < 5 else set())


def play(game, until, seconds=240):
    game.advance(REACTION)
    for _ in range(round(seconds / REACTION)):
        if until():
            return
        game.advance(REACTION, decide(game))

"""Small worlds, and ways to drive a player through them."""

import itertools
import math

import numpy as np

import fpsgl
from fpsgl import Input

DT = 1 / 60
STILL, AHEAD, JUMP = Input(), Input(move=(0, 1)), Input(jump=True)
RUN, CREEP = Input(move=(0, 1), run=True), Input(move=(0, 1), crouch=True)

BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def add_block(world, low, high, **options):
    corners = list(itertools.product(*zip(low, high, strict=True)))
    triangles = [triangle for a, b, c, d in BOX_FACES for triangle in ((a, b, c), (a, c, d))]
    return world.add_mesh(np.array(corners, float), triangles, **options)


def flat_world(size=500):
    world = fpsgl.World()
    add_block(world, (-size, -1, -size), (size, 0, size), name="floor")
    return world


def hill_world(degrees):
    """Climbs towards -Z."""
    world, top = fpsgl.World(), 100 * math.tan(math.radians(degrees))
    world.add_mesh([(-100, -top, 100), (100, -top, 100), (100, top, -100), (-100, top, -100)], [(0, 1, 2), (0, 2, 3)])
    return world


def stairs_world(count=12, rise=0.18, tread=0.3):
    """The first riser is at z = -1, and the top goes on for 50 m."""
    world = flat_world()
    for step in range(count):
        add_block(world, (-3, 0, -50), (3, rise * (step + 1), -1 - tread * step))
    return world


def ledge_world():
    """Ground at y = 0 that ends at z = -1, over a floor 20 m down."""
    world = fpsgl.World()
    add_block(world, (-9, -1, -1), (9, 0, 9))
    add_block(world, (-500, -21, -500), (500, -20, 500))
    return world


def standing(preset="default", world=None, foot=(0, 0, 0), changes=None, **options):
    """A player that has come to rest."""
    settings = fpsgl.load_settings(preset).replace(changes or {})
    player = fpsgl.Player(world or flat_world(), foot, settings, **options)
    play(player, STILL, 1)
    assert player.grounded
    return player


def tick(player, input=STILL, dt=DT):
    player.character.world.step(dt)
    return player.step(input, dt)


def play(player, input, seconds, dt=DT):
    return [event for _ in range(round(seconds / dt)) for event in tick(player, input, dt)]


def watch(player, input, seconds, measure, dt=DT):
    """What `measure()` gives after each tick."""
    values = []
    for _ in range(round(seconds / dt)):
        tick(player, input, dt)
        values.append(measure())
    return np.array(values)


def until(player, input, condition, dt=DT):
    for _ in range(round(20 / dt)):
        events = tick(player, input, dt)
        if condition():
            return events
    raise AssertionError("it never happened")


def kinds(events):
    return [event.kind for event in events]


def ground_speed(player):
    return math.hypot(player.velocity[0], player.velocity[2])


def eye_offset(player, alpha=1.0):
    return np.subtract(player.camera(alpha).position, player.position)


def everything_about(player, events=()):
    camera = player.camera(0.5)
    return repr(
        (
            *(player.position, player.velocity, player.facing, player.yaw, player.pitch, player.state, player.gait),
            *(camera.position, camera.rotation, camera.fov, player.animation(0.5)),
            [(e.kind, e.collider and e.collider.name, e.position, e.triangle, e.speed) for e in events],
        )
    )


def wandering(seed, count):
    """Inputs that change their mind about twice a second."""
    random = np.random.RandomState(seed)  # its stream is frozen, which a pinned hash needs
    inputs = []
    while len(inputs) < count:
        move, look = (random.randint(-8, 9, 2) / 8).tolist(), (random.randint(-8, 9, 2) / (2, 8)).tolist()
        run, crouch, jump = (random.randint(0, 10, 3) < (5, 2, 3)).tolist()
        inputs += [Input(tuple(move), run, jump and index == 0, crouch, look=tuple(look)) for index in range(30)]
    return inputs[:count]


def yard_world():
    """A walled yard with stairs, a low roof and a pillar."""
    world = stairs_world(count=5)
    for side in (-1, 1):
        add_block(world, (side * 8 - 1, 0, -9), (side * 8 + 1, 9, 9))
        add_block(world, (-9, 0, side * 8 - 1), (9, 9, side * 8 + 1))
    add_block(world, (3, 1.4, 2), (7, 1.6, 7))
    add_block(world, (-4, 0, 3), (-3, 4, 4))
    return world

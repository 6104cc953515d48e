"""Levels for props, and ways to run and measure them."""

import itertools
import math

import numpy as np

import fpsgl

DT = 1 / 60
CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def block(size, centre):
    return CORNERS * size + centre, [triangle for a, b, c, d in QUADS for triangle in ((a, b, c), (a, c, d))]


def grid(width, cells, height=lambda x, z: 0 * x, rng=None):
    """A square about the origin. With `rng`, its vertices are scattered and its triangles wound either way."""
    x, z = (np.indices((cells + 1, cells + 1)).reshape(2, -1) / cells - 0.5) * width
    corner = np.arange((cells + 1) ** 2).reshape(cells + 1, -1)[:-1, :-1].reshape(-1, 1)
    triangles = (corner + np.array([0, 1, cells + 1, 1, cells + 2, cells + 1])).reshape(-1, 3)
    if rng is not None:
        x, z = (x, z) + rng.uniform(-0.2, 0.2, (2, len(x))) * width / cells
        triangles = rng.permuted(triangles, axis=1)
    return np.stack([x, height(x, z), z], axis=1), triangles


def flat_world(**options):
    world = fpsgl.World(**options)
    world.add_mesh(*grid(200, 1), name="floor")
    return world


def turn(axis, degrees):
    half = math.radians(degrees) / 2
    return (*(np.array(axis) * math.sin(half)), math.cos(half))


def rotate(rotation, vectors):
    twice = 2 * np.cross(rotation[:3], vectors)
    return vectors + rotation[3] * twice + np.cross(rotation[:3], twice)


def corners(box, size):
    return rotate(box.rotation, CORNERS * size) + box.position


def tilt(prop):
    return math.degrees(math.acos(min(rotate(prop.rotation, (0, 1, 0))[1], 1)))


def ticks(world, seconds, dt=DT):
    """Yields the time after each step."""
    for tick in range(1, round(seconds / dt) + 1):
        world.step(dt)
        yield tick * dt


def run(world, seconds, dt=DT):
    for _ in ticks(world, seconds, dt):
        pass


def walk(world, body, velocity, seconds, watch=lambda: 0, dt=DT):
    """Returns what `watch` gave at each tick."""
    seen = []
    for _ in ticks(world, seconds, dt):
        body.move(np.add(velocity, (0, -1, 0)), dt)
        seen.append(watch())
    return np.array(seen)

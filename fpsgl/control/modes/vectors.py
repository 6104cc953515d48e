"""What the built-in modes share. It is plain floats with + - * / and square roots, so every machine agrees."""

import math

from fpsgl._core import Character, Hit
from fpsgl.scene.values import Vector

ZERO, UP = (0.0, 0.0, 0.0), (0.0, 1.0, 0.0)


def combine(*terms: tuple[Vector, float]) -> Vector:
    """The sum of each vector times its weight."""
    x = y = z = 0.0
    for vector, weight in terms:
        x, y, z = x + vector[0] * weight, y + vector[1] * weight, z + vector[2] * weight
    return x, y, z


def heading(vector: Vector) -> Vector:
    """Its horizontal direction, or zero."""
    size = math.sqrt(vector[0] * vector[0] + vector[2] * vector[2])
    return (vector[0] / size, 0.0, vector[2] / size) if size else ZERO


def sweep(body: Character, foot: Vector, motion: Vector, height: float | None = None) -> Hit | None:
    """What the character's capsule would meet."""
    assert body.world
    height = height or body.height
    return body.world.sweep_capsule(foot, min(body.radius, height / 2), height, motion, mask=body.mask, ignore=body)


def cast_down(body: Character, start: Vector, distance: float) -> Hit | None:
    assert body.world
    return body.world.raycast(start, (0, -1, 0), max(distance, 0), mask=body.mask, ignore=body)

"""Walks a character over a situation, checking on the way that it is never inside anything."""

from typing import NamedTuple

import numpy as np

import fpsgl
from tests.core import brute_force, geometry

GRAVITY, JUMP_SPEED = 20.0, 6.0
JUMP_HEIGHT = JUMP_SPEED**2 / (2 * GRAVITY)
SKIN = 0.01


class Trail(NamedTuple):
    points: np.ndarray  # before the first tick, and after each
    grounded: np.ndarray

    @property
    def end(self):
        return self.points[-1]

    @property
    def strides(self):
        return np.diff(self.points, axis=0)

    @property
    def climb(self):
        return self.points[:, 1].max() - self.points[0, 1]

    @property
    def ends_still(self):
        return bool((self.points[-20:] == self.end).all())


def towards(degrees, speed):
    """(x, z), turning from +x to +z."""
    return speed * np.cos(np.radians(degrees)), speed * np.sin(np.radians(degrees))


class Course:
    """The situation is turned and moved at random, and trails come back in its own frame."""

    def __init__(self, *soups, seed=1, **capsule):
        rng = np.random.default_rng(seed)
        self.turn = geometry.matrix(geometry.about_y(rng.uniform(0, 360) if seed else 0))
        self.shift = rng.uniform(-40, 40, 3) if seed else np.zeros(3)
        vertices, triangles = geometry.mesh(*(soup @ self.turn.T + self.shift for soup in soups))
        self.triangles = vertices[triangles].astype(float)
        self.world = fpsgl.World()
        self.world.add_mesh(vertices, triangles)
        self.body = fpsgl.Character(self.world, (0, 0, 0), **capsule)
        self.rising, self.dt = 0.0, 1 / 60

    def put(self, foot, hz=60):
        self.body.teleport(self.turn @ foot + self.shift)
        self.rising, self.dt = 0.0, 1 / hz
        return self

    def stand(self, foot, hz=60):
        self.put(foot, hz).walk(seconds=1, check=False)
        assert self.body.grounded
        return self

    def walk(self, x=0.0, z=0.0, seconds=1.0, jumps=0, check=True):
        body, dt = self.body, self.dt
        wish_x, _, wish_z = self.turn @ (x, 0, z)
        points, grounded = [body.position], []
        for _ in range(max(1, round(seconds / dt))):
            if body.grounded:
                self.rising, jumps = (JUMP_SPEED, jumps - 1) if jumps else (0.0, 0)
            flags = body.move((wish_x, self.rising - GRAVITY * dt / 2, wish_z), dt)
            self.rising = min(self.rising, 0) if flags & fpsgl.Collision.ABOVE else self.rising
            self.rising -= GRAVITY * dt
            points.append(body.position)
            grounded.append(body.grounded)
        points = np.array(points)
        if check:
            sample = points[: 0 : -max(1, len(points) // 40)]
            assert brute_force.capsule_depths(sample, body.radius, body.height, self.triangles).max() == 0
        return Trail((points - self.shift) @ self.turn, np.array(grounded))

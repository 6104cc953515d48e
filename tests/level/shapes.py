"""Small levels built in code."""

import math

import numpy as np
import pytest

from fpsgl import Character, Mesh, Scene
from fpsgl.scene import Channel, Clip, transforms

DT = 1 / 60


def block(scene, low, high, material=None, **options):
    return scene.add(Mesh.box(np.subtract(high, low)), material, position=np.add(low, high) / 2, **options)


def ground(size=20):
    scene = Scene()
    block(scene, (-size / 2, -1, -size / 2), (size / 2, 0, size / 2), name="ground")
    return scene


def room(scene, width=8, height=3, base=0.0, thickness=0.2):
    """Four walls and a flat roof."""
    inner, outer, top = width / 2, width / 2 + thickness, base + height
    for near, far in (inner, outer), (-outer, -inner):
        block(scene, (near, base, -outer), (far, top, outer))
        block(scene, (-outer, base, near), (outer, top, far))
    block(scene, (-outer, top, -outer), (outer, top + thickness, outer))
    return scene


def inside_out(mesh):
    return Mesh(mesh.vertices, mesh.indices[:, ::-1])


def about_y(degrees):
    return 0, math.sin(math.radians(degrees / 2)), 0, math.cos(math.radians(degrees / 2))


def animate(node, target, times, values, name="clip", interpolation="linear"):
    node.scene.animations.append(Clip(name, [Channel(node, target, times, values, interpolation)]))


def run(level, seconds, body=None, velocity=(0, -1, 0)):
    for _ in range(round(seconds / DT)):
        level.step(DT)
        if body:
            body.move(velocity, DT)


def stand(level, foot):
    body = Character(level.world, foot)
    body.move((0, -5, 0), DT)
    assert body.grounded
    return body


def assert_solid_where_drawn(level, plate):
    """`plate` is a node of one triangle."""
    corners = level.scene.triangles([plate])[0]
    normal = transforms.normalized(np.cross(corners[1] - corners[0], corners[2] - corners[0]))
    for point in corners * 0.97 + corners.mean(axis=0) * 0.03:
        assert level.world.raycast(point + normal, -normal).distance == pytest.approx(1, abs=1e-4)

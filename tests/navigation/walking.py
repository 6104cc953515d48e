"""Small levels, and a follower that does nothing but steer at each corner."""

import math

import numpy as np

import fpsgl
from tests.core.geometry import about_y, block, fence, ground, matrix, mesh

DT = 1 / 60


def world_of(*soups):
    world = fpsgl.World()
    world.add_mesh(*mesh(*soups))
    return world


def turned(points, degrees, shift=(0, 0, 0)):
    return np.asarray(points, float) @ matrix(about_y(degrees)).T + shift


def two_rooms(door=1.0, thickness=0.2, lintel=2.1):
    """Either side of x = 0, with a door at the origin."""
    across = (-thickness / 2, thickness / 2)
    walls = [((0, 3), (-6, -door / 2)), ((0, 3), (door / 2, 6)), ((lintel, 3), (-door / 2, door / 2))]
    outside = fence([(-8, -6), (8, -6), (8, 6), (-8, 6), (-8, -6)])
    return np.concatenate([ground(reach=8), outside, *(block(across, *wall) for wall in walls)])


def walks(nav, start, goal, speed=3):
    corners = nav.path(start, goal)
    if corners is None:
        return False
    body = fpsgl.Character(nav.world, np.add(start, (0, 0.02, 0)), nav.radius, nav.height, nav.step_height, layer=0)
    ahead, fall = corners.tolist(), 0
    for _ in range(round((1.5 * nav.distance(start, goal) / speed + 2) / DT)):
        x, _, z = body.position
        while ahead and (gap := math.hypot(ahead[0][0] - x, ahead[0][2] - z)) < 0.05:
            del ahead[0]
        if not ahead:
            break
        pace, fall = min(speed / gap, 1 / DT), 20 * DT + (0 if body.grounded else fall)
        body.move(((ahead[0][0] - x) * pace, -fall, (ahead[0][2] - z) * pace), DT)
    nav.world.remove(body)
    return math.dist(body.position, goal) < 0.4

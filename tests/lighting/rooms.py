"""Rooms of walls with no thickness, and a plain path tracer to compare bakes with."""

import numpy as np

import fpsgl
from fpsgl import Material, Mesh
from fpsgl.scene.color import linear_to_srgb

UP = (0, 1, 0)
QUICK = {"detail": 0.03, "threads": 1}


def matte(*linear, **fields):
    color = linear_to_srgb(np.broadcast_to(linear, 3))
    return Material(color, **{"roughness": 1, "grid": False, "double_sided": True, **fields})


def under_sky(radiance=0.0, sun=0.0, to_sun=(0.5, 0.7, 0.2)):
    scene = fpsgl.Scene()
    sky = scene.environment
    sky.sky_color = sky.horizon_color = sky.ground_color = sky.sun_color = 1, 1, 1
    sky.ambient, sky.sun_intensity, sky.sun_direction, sky.clouds, sky.fill = radiance, sun, to_sun, 0, 0
    sky.fog_distance = np.inf
    return scene


def sheet(corner, first, second, **attributes):
    corners = np.add(corner, [(0, 0, 0), first, np.add(first, second), second])
    return Mesh(corners, [(0, 1, 2), (0, 2, 3)], **attributes)


def room(scene, material=None, **placement):
    """4 m wide and deep, and 3 m high, round the origin."""
    return scene.add(Mesh.box((4, 3, 4)), material or matte(0.6), **placement)


def light_at(scene, point=(0, 0, 0), normal=UP):
    """Irradiance / pi."""
    return scene.probes.irradiance([point], [normal])[0] / np.pi


def path_traced(scene, albedo, point, normal, paths=6000):
    """The same, for a grey scene under an even sky, with the sun and point lights."""
    world, random, sky = fpsgl.World(), np.random.default_rng(0), scene.environment
    world.add_mesh(*scene.triangles())
    points, normals, total = np.tile(point, (paths, 1)).astype(float), np.tile(normal, (paths, 1)), 0.0
    lamps = [(node.position, node.light.intensity) for node in scene.nodes if node.light]
    lamps.append((np.multiply(sky.sun_direction, 1e4), sky.sun_intensity * 1e8))
    for bounce in range(12):
        scatter = random.normal(size=points.shape)
        hits = world.raycast_batch(
            points + 1e-3 * normals, normals + scatter / np.linalg.norm(scatter, axis=1)[:, None]
        )
        met = np.isfinite(hits.distance)
        total += albedo**bounce * sky.ambient * (~met).sum()
        points, normals = hits.point[met], hits.normal[met]
        for position, intensity in lamps if met.any() else ():
            offsets = position - points
            distances = np.linalg.norm(offsets, axis=1)
            is_lit = world.raycast_batch(points + 1e-3 * normals, offsets).distance > distances
            direct = is_lit * (offsets * normals).sum(axis=1).clip(0) * intensity / distances**3
            total += albedo ** (bounce + 1) * direct.sum() / np.pi
        if not met.any():
            break
    return total / paths

"""The boxes that ladders and water fill."""

import numpy as np

from fpsgl._core import World
from fpsgl.level.shapes import THINNEST, OrientedBox
from fpsgl.scene import Node, Scene, transforms
from fpsgl.scene.values import Array

DECIMALS = 6  # of an axis, so that machines agree on it
FACES_TRIED = 32
LEVEL_ENOUGH = 0.5  # of a normal's y: water with no steeper face is a surface, and not a body
SOUNDINGS = 1024
OPEN_SEA = 1000.0  # metres deep


def ladder_box(scene: Scene, nodes: list[Node]) -> OrientedBox:
    """Z goes through it the thinnest way, and Y up it. Exporters often bake a lean into the vertices."""
    vertices, triangles = scene.triangles(nodes)
    if not len(triangles):
        vertices = transforms.transform(np.indices((2, 2, 2)).reshape(3, -1).T * 2.0 - 1, nodes[0].world_matrix)
    origin = vertices[0]
    points = (vertices[np.unique(triangles)] if len(triangles) else vertices) - origin
    faces = transforms.face_normals(vertices[triangles])
    largest = faces[np.argsort(-np.linalg.norm(faces, axis=1), kind="stable")[:FACES_TRIED]]
    least_spread = np.linalg.eigh(np.cov(points.T))[1][:, 0]
    normals = transforms.normalized(np.array([*nodes[0].world_matrix[:3, :3], *largest, least_spread]))
    normals = normals[np.hypot(normals[:, 0], normals[:, 2]) > 0.1].round(DECIMALS)
    thicknesses = np.ptp(points @ normals.T, axis=0).round(DECIMALS - 2)
    x, y, z = normal = normals[thicknesses.argmin()]
    axes = transforms.normalized(np.array([(z, 0, -x), (-x * y, x * x + z * z, -z * y), normal], float))
    low, high = (points @ axes.T).min(axis=0), (points @ axes.T).max(axis=0)
    rotation = transforms.decompose(np.block([[axes, np.zeros((3, 1))], [0, 0, 0, 1]]))[1].round(DECIMALS)
    size, centre = np.maximum(high - low, THINNEST), origin + (low + high) / 2 @ axes
    return OrientedBox(size.round(DECIMALS), centre.round(DECIMALS), tuple(rotation.tolist()), (0, 0, 0), False)


def is_surface(scene: Scene, nodes: list[Node]) -> bool:
    vertices, triangles = scene.triangles(nodes)
    faces = transforms.face_normals(vertices[triangles])
    return len(faces) > 0 and bool((np.abs(faces[:, 1]) >= LEVEL_ENOUGH * np.linalg.norm(faces, axis=1)).all())


def water_box(scene: Scene, nodes: list[Node], world: World, moves: bool) -> OrientedBox:
    """Upright, and turned as its node is. Under a surface it reaches down to the floor."""
    vertices, triangles = scene.triangles(nodes)
    if not len(triangles):
        return OrientedBox.around(scene, nodes)
    x, _, z = max(nodes[0].world_matrix[:3, :3], key=lambda axis: np.hypot(axis[0], axis[2]) > abs(axis[1]))
    axes = transforms.normalized(np.array([(x, 0, z), (0, 1, 0), (-z, 0, x)]) if x or z else np.eye(3))
    corners = vertices[triangles]
    low, high = (corners @ axes.T).min(axis=(0, 1)), (corners @ axes.T).max(axis=(0, 1))
    if is_surface(scene, nodes):
        low[1] -= OPEN_SEA if moves else _depth_under(corners, world)
    rotation = transforms.decompose(np.block([[axes, np.zeros((3, 1))], [0, 0, 0, 1]]))[1]
    size, centre = np.maximum(high - low, THINNEST), (low + high) / 2 @ axes
    return OrientedBox(size, centre, tuple(rotation.tolist()), (0, 0, 0), False)


def _depth_under(corners: Array, world: World) -> float:
    """To the deepest floor, so that a room below a pool stays dry. Where most of it has none, it is the open sea."""
    random = np.random.RandomState(0)  # its stream is frozen
    areas = np.linalg.norm(transforms.face_normals(corners), axis=1)
    chosen = np.searchsorted(areas.cumsum(), (np.arange(SOUNDINGS) + 0.5) / SOUNDINGS * areas.sum())
    weights = np.diff(np.sort(random.rand(SOUNDINGS, 2)), prepend=0, append=1)
    starts = (corners[chosen.clip(0, len(corners) - 1)] * weights[..., None]).sum(axis=1)
    depths = world.raycast_batch(starts, (0, -1, 0), OPEN_SEA).distance
    found = depths[np.isfinite(depths)]
    return float(found.max()) if len(found) > SOUNDINGS / 2 else OPEN_SEA

"""Whether a file is a place to stand in or a thing to look at, and a camera that shows all of a thing."""

import math
from collections.abc import Iterator

import numpy as np

from fpsgl._core import World
from fpsgl.level import Level
from fpsgl.level.tags import read_tags
from fpsgl.scene import Camera, Node, Scene
from fpsgl.scene.transforms import face_normals, transform
from fpsgl.scene.values import Array, Vector

SMALLEST_PLACE = (0.7, 1.5)  # its shorter and longer sides, in heights of the player
LOW = 0.5  # open ground is under this many times as high as it is wide
GROUND_COVER = 0.6  # of the plan's rectangle, which a landscape fills and an aeroplane does not
FLOOR_COVER = 0.15  # of that rectangle, in level floor
MOSTLY_FLOOR = 1 / 3  # of the whole surface, as with walkways and platforms in the air
SOME_FLOOR = 0.07  # of the whole surface: a building has more, and a hollow machine less
LOWER_STOREYS = 0.4  # of the height; a level face above that may be a seat or a lid
LEVEL = math.cos(math.radians(2))
WALLED = 0.7  # of the headings round the spawn
UP = np.array([0.0, 1.0, 0.0])
HEADINGS = np.array([(math.sin(step * math.tau / 16), 0, math.cos(step * math.tau / 16)) for step in range(16)])

LENS = 35.0  # degrees across the picture's shorter side: a wider lens distorts
WIDEST_FOV = 100.0
FILL = 0.88  # of the picture, each way
# Where to look from, best first. A glTF model's front is +Z.
SIDES = np.array([(5, 4, 9), (9, 4, 5), (3, 9, 5), (-5, 4, -9), (-9, 4, -5), (3, -9, 5)], float)
ENOUGH_SEEN = 0.5  # of the area that the fullest side shows


def is_place(level: Level, height: float) -> bool:
    """It has a spawn node, or room for a player of that height on open ground, on a floor or between walls."""
    marks = read_tags([node for root in level.scene.roots for node in root.walk()], lambda _: None)
    vertices, triangles = level.scene.triangles(node for node, mark in marks.items() if mark.kind in ("solid", "only"))
    if not len(triangles):
        return False
    if any(mark.kind == "spawn" for mark in marks.values()):
        return True
    corners = vertices[triangles].astype(float)
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    (width, length), rise = sorted((high - low)[::2]), (high - low)[1]
    if width < SMALLEST_PLACE[0] * height or length < SMALLEST_PLACE[1] * height:
        return False
    areas = face_normals(corners) / 2  # each is as long as its face's area
    sizes = np.linalg.norm(areas, axis=1)
    floors = np.where(areas[:, 1] > LEVEL * sizes, sizes, 0)
    lower_floor = floors[corners[:, 0, 1] <= low[1] + LOWER_STOREYS * rise].sum()
    if rise < width and lower_floor > FLOOR_COVER * width * length:
        return True
    if rise < LOW * width and floors.sum() > MOSTLY_FLOOR * sizes.sum():
        return True
    world, middle = World(), (low + high) / 2
    world.add_mesh(corners.reshape(-1, 3) - middle, np.arange(corners.size // 3).reshape(-1, 3))
    if rise < LOW * width and _cover(world, low - middle, high - middle) > GROUND_COVER:
        return True
    is_cave = (areas * (corners[:, 0] - middle)).sum() < 0  # its faces enclose a negative volume
    if not is_cave and floors.sum() < SOME_FLOOR * sizes.sum():
        return False
    eye = np.array(level.spawn) - middle + UP * height / 2
    return _fronts_met(world, areas, eye, -UP[None]) > 0 and _fronts_met(world, areas, eye, HEADINGS) > WALLED


def frame(scene: Scene, aspect: float) -> tuple[Camera, Vector]:
    """A camera that all of the scene fills, in a picture `aspect` times as wide as high; and the scene's middle."""
    shown = list(_shown(scene))
    vertices, triangles = scene.triangles(shown)
    corners = vertices[triangles].astype(float)
    points = np.concatenate([corners.reshape(-1, 3), *_points_and_lines(shown)])
    points = points if len(points) else np.zeros((1, 3))
    middle, size = (points.min(axis=0) + points.max(axis=0)) / 2, float(np.linalg.norm(np.ptp(points, axis=0))) or 1
    sides = SIDES / np.linalg.norm(SIDES, axis=1, keepdims=True)
    seen = np.maximum(face_normals(corners) @ sides.T, 0).sum(axis=0)
    view = Camera.look_at(sides[(seen >= ENOUGH_SEEN * seen.max()).argmax()], (0, 0, 0))
    axes = np.array([view.right, view.up, np.negative(view.forward)])
    local = (points - middle) @ axes.T
    tangent = min(math.tan(math.radians(LENS / 2)) / min(aspect, 1), math.tan(math.radians(WIDEST_FOV / 2)))
    # Each side of the frustum slides in until it touches a point. Opposite sides meet at the eye, or in front of it.
    slopes = FILL * tangent * np.array([aspect, 1])
    first, second = ((sign * local[:, :2] + local[:, 2:] * slopes).max(axis=0) for sign in (1, -1))
    distance = max(((first + second) / (2 * slopes)).max(), local[:, 2].max() + size / 10)
    eye = middle + np.array([*(first - second) / 2, distance]) @ axes
    near, far = (distance - local[:, 2].max()) / 2, (distance + size) * 2
    return Camera(eye, view.rotation, 2 * math.degrees(math.atan(tangent)), near, far), tuple(middle)


def _shown(scene: Scene) -> Iterator[Node]:
    waiting = list(scene.roots)
    while waiting:
        if (node := waiting.pop()).visible:
            waiting += node.children
            yield node


def _points_and_lines(nodes: list[Node]) -> Iterator[Array]:
    for node in nodes:
        for mesh, _ in node.parts:
            if not len(mesh.triangles):
                matrices = node.world_matrix if node.instances is None else node.instances @ node.world_matrix
                yield transform(mesh.vertices[mesh.indices.ravel()], matrices).reshape(-1, 3)


def _cover(world: World, low: Array, high: Array) -> float:
    """The share of the plan's rectangle that has something in it."""
    shares = np.random.default_rng(0).random((400, 3))
    origins = np.where(UP, high + 1, low + shares * (high - low))
    return float(np.isfinite(world.raycast_batch(origins, (0, -1, 0)).distance).mean())


def _fronts_met(world: World, areas: Array, origin: Array, directions: Array) -> float:
    """The share of rays that meet the front of a face. From inside a solid thing, none does."""
    hits = world.raycast_batch(np.tile(origin, (len(directions), 1)), directions)
    return float((np.isfinite(hits.distance) & ((areas[hits.triangle] * directions).sum(axis=1) < 0)).mean())

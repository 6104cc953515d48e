"""Where to start in a level that does not say: spots on its floors are sampled, looked around from, and rated."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fpsgl._core import World
from fpsgl.level.shapes import WORLD_EDGE, CollisionMesh, beyond_the_edge
from fpsgl.scene import Node, Scene, transforms, values
from fpsgl.scene.values import Array, Vector

SAMPLES = 1500
CANDIDATES = 400
LIFT = 0.02  # metres between the floor and the foot, so that the capsule starts clear
HEADINGS = 16
STOREYS = 6  # surfaces followed downwards in search of a room
UP, DOWN = np.array([0.0, 1.0, 0.0]), np.array([0.0, -1.0, 0.0])
YAWS = np.arange(HEADINGS) * 360 / HEADINGS
AROUND = np.stack([-np.sin(np.radians(YAWS)), 0 * YAWS, -np.cos(np.radians(YAWS))], axis=1).round(6)
OVERHEAD = np.vstack([UP, AROUND[::4] * 0.6 + UP * 0.8])

# Distances, in heights of the player.
EYE, KNEE = 0.9, 0.2
ELBOW_ROOM = 1.2
FOOTING = (0.4, 1.2)  # rings on which the floor should go on
SIGHT = 14
STOREY = 7

# Ratings multiply. A bare roof must lose even to the inside of a box whose faces all point out, which is how a closed
# room is often modelled; yet that must lose to any floor with something on it, since it may be the inside of a slab.
BARE = 0.004
BURIED = 0.015
ROOF = 0.05
UPSTAIRS = 0.4


class Capsule(NamedTuple):
    radius: float
    height: float
    slope_limit: float

    @classmethod
    def checked(cls, radius: float, height: float, slope_limit: float) -> "Capsule":
        radius = values.between(1e-3, 1e3)(radius, "radius")
        height = values.between(2 * radius, 1e4)(height, "height")
        return cls(radius, height, values.between(0, 90)(slope_limit, "slope_limit"))

    def foot_on(self, point: Array, normal_y: Any) -> Array:
        """Where the foot is when the capsule stands over a point of a slope."""
        return np.asarray(point + np.multiply.outer(self.radius * (1 / normal_y - 1) + LIFT, UP))


class RayFan(NamedTuple):
    """What rays met, as [spots, directions]."""

    distance: Array
    normal_y: Array
    back: Array  # it was the back of a face, as from inside a solid


def tagged_spawn(scene: Scene, node: Node) -> tuple[Vector, float]:
    """The foot and yaw that a spawn node stands for."""
    matrix, (vertices, _) = node.world_matrix, scene.triangles(node.walk())
    foot = matrix[3, :3]
    if len(vertices):
        low, high = vertices.min(axis=0), vertices.max(axis=0)
        if np.linalg.norm(foot - foot.clip(low, high)) > LIFT:  # an OBJ's objects have no origins of their own
            foot = np.where(UP, low, (low + high) / 2)
    if not np.abs(foot).max() <= WORLD_EDGE:
        raise beyond_the_edge(f"node {node.name!r} is")
    x, y, z = -matrix[2, :3]
    if math.hypot(x, z) < 0.1 * abs(y):  # in a Z-up file, forward is +Y
        x, y, z = matrix[1, :3]
    return tuple(foot.tolist()), round(math.degrees(math.atan2(0 - x, 0 - z)), 3)


def find_spawn(world: World, solids: Sequence[CollisionMesh], capsule: Capsule) -> tuple[Vector, float] | None:
    """A foot and a yaw, or None if the capsule can stand nowhere."""
    if not solids:
        return None
    search = _SpawnSearch(world, solids, capsule)
    feet, floors = search.candidates()
    if not len(feet):
        return None
    x, y, z = feet[search.rate(feet, floors).argmax()].clip(max=WORLD_EDGE).tolist()
    return (x, y, z), search.best_yaw(np.array([[x, y, z]]))


def overhead_spawn(solids: Sequence[CollisionMesh]) -> tuple[Vector, float]:
    """The last resort: over the middle of it all."""
    corners = np.concatenate([solid.bounds for solid in solids] or [np.zeros((1, 3))])
    low, high = corners.min(axis=0), corners.max(axis=0)
    return tuple(np.where(UP, high + LIFT, (low + high) / 2).clip(max=WORLD_EDGE).tolist()), 0.0


class _SpawnSearch:
    def __init__(self, world: World, solids: Sequence[CollisionMesh], capsule: Capsule) -> None:
        self._world, self._capsule, self._height = world, capsule, capsule.height
        self._corners = np.concatenate([solid.vertices[solid.triangles] for solid in solids])
        self._normals = transforms.face_normals(self._corners)
        self._offsets = np.full(max(collider.id for collider in world.colliders) + 2, -1)  # the last serves misses
        sizes = [len(solid.triangles) for solid in solids]
        self._offsets[[solid.collider.id for solid in solids]] = np.cumsum(sizes) - sizes
        self._walkable = math.cos(math.radians(min(max(capsule.slope_limit, 1), 60)))

    def candidates(self) -> tuple[Array, Array]:
        """Feet at which the capsule fits, and the unit normals of the faces under them."""
        areas = np.linalg.norm(self._normals, axis=1)
        floors = np.flatnonzero(np.abs(self._normals[:, 1]) > areas * self._walkable)
        if not len(floors):
            return np.empty((0, 3)), np.empty((0, 3))
        random = np.random.default_rng(0)
        # By area alone, a vast ground plane would take every sample. The roots favour floors with more detail.
        shares = [areas[floors], np.sqrt(areas[floors]), np.sqrt(np.sqrt(areas[floors]))]
        weights = np.sum([share / share.sum() for share in shares], axis=0)
        chosen = random.choice(floors, SAMPLES, p=weights / weights.sum())
        points = np.einsum("sc,sci->si", random.dirichlet((1, 1, 1), SAMPLES), self._corners[chosen])
        normals = self._normals[chosen] / areas[chosen, None]
        points[1::3], normals[1::3] = self._beside_things(random, len(points[1::3]))
        usable = np.abs(normals[:, 1]) > self._walkable
        feet, normals = self._capsule.foot_on(points[usable], np.abs(normals[usable, 1])).round(3), normals[usable]
        fitting: list[int] = []
        for row, foot in enumerate(feet.tolist()):
            if len(fitting) < CANDIDATES and self._world.capsule_fits(foot, self._capsule.radius, self._height):
                fitting.append(row)
        return feet[fitting], normals[fitting]

    def _beside_things(self, random: np.random.Generator, count: int) -> tuple[Array, Array]:
        """Ground a few steps from random faces: it finds the lawn round a house, however large the lawn."""
        starts = self._corners[random.integers(len(self._corners), size=count)].mean(axis=1)
        starts += (AROUND[random.integers(HEADINGS, size=count)] * random.uniform(1, 4, (count, 1)) + UP) * self._height
        hits = self._world.raycast_batch(starts, np.tile(DOWN, (count, 1)))
        solid = self._offsets[hits.collider] >= 0
        facing = np.sign(self._normals[(self._offsets[hits.collider] + hits.triangle) * solid, 1]) * solid
        return hits.point, hits.normal * facing[:, None]

    def rate(self, feet: Array, floors: Array) -> Array:
        height, sight = self._height, SIGHT * self._height
        eye, knee = (self._look(feet + UP * height * level, AROUND) for level in (EYE, KNEE))
        above = self._look(feet + UP * height * EYE, OVERHEAD)
        free = np.minimum(np.minimum(eye.distance, knee.distance), sight)

        walls = np.mean([(seen.distance < sight) & (seen.normal_y < self._walkable) for seen in (eye, knee)], (0, 2))
        room = np.minimum(free.min(axis=1) / (ELBOW_ROOM * height), 1) * np.sqrt(free.mean(axis=1) / sight)
        headroom = np.minimum(above.distance[:, 0] / (0.4 * height), 1)
        footing = np.mean([self._ground_around(feet, ring * height).mean(axis=1) for ring in FOOTING], axis=0)

        # Backs of faces overhead are enough: that is how it looks under a terrain.
        backs = np.maximum(np.hstack([eye.back, knee.back]).mean(axis=1), above.back.mean(axis=1))
        outside = np.maximum((1 - backs) ** 2 * np.where(floors[:, 1] > 0, 1, 0.5), BURIED)
        covered = np.isfinite(above.distance[:, 0])
        depth = self._room_below(feet)
        storey = np.where(covered, np.where(depth < STOREY * height, UPSTAIRS, 1), np.where(depth < np.inf, ROOF, 1))

        sample = self._corners[:: len(self._corners) // 10_000 + 1].mean(axis=1)
        offsets = np.linalg.norm(feet - np.median(sample, axis=0), axis=1)
        central = 1 / (2 + offsets / (np.median(offsets) + height))
        rating = (BARE + np.sqrt(walls)) * room * headroom * (footing**3 + 1e-3) * outside * storey * central
        return np.asarray(rating * floors[:, 1] ** 8)

    def best_yaw(self, foot: Array) -> float:
        """The heading with the longest walk ahead, and for choice something to see at the end of it."""
        height, sight = self._height, SIGHT * self._height
        eye, knee = (self._look(foot + UP * height * level, AROUND).distance[0] for level in (EYE, KNEE))
        ground = np.mean([self._ground_around(foot, steps * height)[0] for steps in (1, 2, 4)], axis=0)
        walk = np.sqrt(np.minimum(knee, eye).clip(max=sight) * eye.clip(max=sight)) / sight * (0.25 + ground)
        view = np.isfinite(eye) | np.isfinite(knee)
        rating = walk * (_spread(walk) + 0.1) * (0.5 + _spread(view))
        return float((YAWS[rating.argmax()] + 180) % 360 - 180)

    def _ground_around(self, feet: Array, distance: float) -> Array:
        """For each heading, from 1 for ground that far away at the feet's level, to 0 for none near it."""
        reach = min(0.2 * self._height + 0.2 * distance, EYE * self._height)
        below = self._look((feet[:, None] + AROUND * distance + UP * reach).reshape(-1, 3), DOWN[None])
        evenness = np.maximum(1 - np.abs(below.distance - reach) / reach, 0) * (below.normal_y > self._walkable)
        return np.asarray(evenness).reshape(len(feet), -1)

    def _room_below(self, feet: Array) -> Array:
        """How far down the next floor with standing room is, not counting the insides of solids; inf if none is."""
        depths, rows = np.full(len(feet), np.inf), np.arange(len(feet))
        points = feet.copy()
        for _ in range(STOREYS):
            below = RayFan(*(column[:, 0] for column in self._look(points, DOWN[None])))
            met = np.isfinite(below.distance)
            points[met] += np.outer(below.distance[met] + LIFT, DOWN)
            room = met & (below.distance > self._height) & ~below.back
            depths[rows[room]] = feet[rows[room], 1] - points[room, 1]
            rows, points = rows[met & ~room], points[met & ~room]
            if not len(rows):
                break
        return depths

    def _look(self, origins: Array, directions: Array) -> RayFan:
        rays = np.tile(directions, (len(origins), 1))
        hits = self._world.raycast_batch(np.repeat(origins, len(directions), axis=0), rays)
        solid = self._offsets[hits.collider] >= 0
        normals = self._normals[(self._offsets[hits.collider] + hits.triangle) * solid]
        near = hits.distance < 2 * SIGHT * self._height  # a sky dome may face either way
        back = solid & near & (np.einsum("ri,ri->r", normals, rays) > 0)
        return RayFan(*(column.reshape(len(origins), -1) for column in (hits.distance, hits.normal[:, 1], back)))


def _spread(ratings: Array) -> Array:
    """Each heading's mean with its neighbours, over about a field of view."""
    return np.asarray(np.mean([np.roll(ratings, shift) for shift in range(-2, 3)], axis=0))

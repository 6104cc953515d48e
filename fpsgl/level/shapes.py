"""Nodes' meshes as the shapes that the core collides with."""

from typing import NamedTuple

import numpy as np

from fpsgl._core import Collider
from fpsgl.scene import Mesh, Node, Scene, transforms
from fpsgl.scene.values import Array, Quaternion, Vector

WORLD_EDGE = 1e7  # metres from the origin, as the core allows
EMPTY_BOX = Mesh.box((2, 2, 2))  # what an empty stands for, as Blender draws its Cube
THINNEST = 0.02  # metres: a plane still makes a box
ROUNDNESS = 0.85  # a sphere's surface is nowhere nearer its centre than this share of its radius


def beyond_the_edge(subject: str) -> ValueError:
    return ValueError(f"{subject} beyond the edge of the world, {WORLD_EDGE:,.0f} m from the origin")


def is_ball(corners: Array, low: Array, high: Array) -> bool:
    """Whether triangles, as [M, 3, 3] with these bounds, are near enough a sphere."""
    points = np.concatenate([corners, corners.mean(axis=1, keepdims=True)], axis=1).reshape(-1, 3)
    reach = np.linalg.norm(points - (low + high) / 2, axis=1) / (max((high - low).max(), THINNEST) / 2)
    return bool(reach.min() > ROUNDNESS and reach.max() < 1 / ROUNDNESS)


class CollisionMesh(NamedTuple):
    """A mesh collider, with its triangles in world space."""

    collider: Collider
    vertices: Array
    triangles: Array
    bounds: Array  # [2, 3]

    @classmethod
    def of(cls, collider: Collider, vertices: Array, triangles: Array) -> "CollisionMesh":
        columns = np.ascontiguousarray(vertices.T)
        return cls(collider, vertices, triangles, np.array([columns.min(axis=1), columns.max(axis=1)]))


class OrientedBox(NamedTuple):
    """The box round some nodes' meshes, in the axes of the first."""

    size: Array
    centre: Array
    rotation: Quaternion
    offset: Vector  # of the centre from the node, in those axes
    round: bool

    @classmethod
    def around(cls, scene: Scene, nodes: list[Node]) -> "OrientedBox":
        position, rotation, scale = transforms.decompose(nodes[0].world_matrix)
        axes = transforms.compose((0, 0, 0), rotation)[:3, :3]
        vertices, triangles = scene.triangles(nodes)
        corners = (vertices[triangles] - position) @ axes.T
        low, high = (corners.min((0, 1)), corners.max((0, 1))) if len(corners) else (-np.abs(scale), np.abs(scale))
        size, offset = np.maximum(high - low, THINNEST), (low + high) / 2
        is_round = len(corners) > 0 and is_ball(corners, low, high)
        return cls(size, position + offset @ axes, tuple(rotation.tolist()), tuple(offset.tolist()), is_round)

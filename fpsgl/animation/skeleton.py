"""A model's skeleton, and a few points of its surface by which any pose can be measured without drawing it."""

import itertools
from collections.abc import Iterable
from copy import copy

import numpy as np

from fpsgl.animation.poses import COLUMNS, NO_TRANSFORM, POSITION, ROTATION, SCALE
from fpsgl.scene import Clip, Mesh, Node, Scene
from fpsgl.scene.transforms import compose
from fpsgl.scene.values import Array

BLOCK = 64  # points in one product: a large one would wake BLAS's threads, which then spin
# Each bone's outermost vertices in these directions stand for all of its vertices.
DIRECTIONS = np.array([direction for direction in itertools.product((-1, 0, 1), repeat=3) if any(direction)], float)


class Skeleton:
    """`moving` lists the model's nodes that the clips animate, and those `posed` by IK: rows 1 and on of a pose."""

    def __init__(self, model: Scene, clips: Iterable[Clip], posed: Iterable[Node] = ()) -> None:
        animated = {channel.node for clip in clips for channel in clip.channels if channel.target in COLUMNS}
        animated.update(posed)
        self._nodes = [node for root in model.roots for node in root.walk()]
        self._numbers = {node: number for number, node in enumerate(self._nodes)}
        self._fixed = {node: node.matrix for node in self._nodes if node not in animated}
        self.moving = [node for node in self._nodes if node in animated]
        self._rows = {node: row for row, node in enumerate(self.moving, 1)}
        transforms = [(*node.position, *node.rotation, *node.scale) for node in self.moving]
        self.rest = np.array([NO_TRANSFORM, *transforms], float)
        probes = [self._probes_of(node, mesh) for node in self._nodes for mesh, _ in node.parts if len(mesh.triangles)]
        if not probes:
            raise ValueError("it has no mesh to draw")
        self._joints, self._places, self.skinned = map(np.concatenate, zip(*probes, strict=True))
        self.owners = [self._nodes[number] for number in self._joints[:, 0]]  # the node that each point follows most

    @property
    def bones(self) -> dict[Node, int]:
        """Each node's number in a copy's poser, whose first bone is the node above them all."""
        return {node: number + 1 for node, number in self._numbers.items()}

    @property
    def lineages(self) -> list[set[Node]]:
        """For each point, the nodes that carry it."""
        return [{owner, *owner.ancestors()} for owner in self.owners]

    def only(self, points: Array) -> "Skeleton":
        """A copy, with the points that this mask picks."""
        skeleton = copy(self)
        skeleton._joints, skeleton._places = self._joints[points], self._places[points]
        skeleton.skinned, skeleton.owners = self.skinned[points], list(itertools.compress(self.owners, points))
        skeleton.rest = self.rest.copy()
        return skeleton

    def sample(self, clip: Clip, fractions: Array) -> Array:
        """Poses at fractions of the way from the clip's first key to its last."""
        times = clip.start + (clip.duration - clip.start) * fractions
        poses = np.tile(self.rest, (len(fractions), 1, 1))
        for channel in clip.channels:
            if channel.target in COLUMNS:
                poses[:, self._rows[channel.node], COLUMNS[channel.target]] = channel.sample(times)
        return poses

    def points(self, poses: Array, chosen: list[int] | Array | slice = slice(None)) -> Array:
        """[frames, points, 3] on the surface, for [frames] poses."""
        axes, joints, places = self._world(poses)[..., :3], self._joints[chosen], self._places[chosen]
        points = np.empty((len(poses), len(joints), 3))
        for block in (slice(first, first + BLOCK) for first in range(0, len(joints), BLOCK)):
            used, columns = np.unique(joints[block].ravel(), return_inverse=True)
            weights = np.zeros((len(columns) // 4, len(used), 4))
            np.add.at(weights, (np.arange(len(columns)) // 4, columns), places[block].reshape(-1, 4))
            points[:, block] = weights.reshape(len(weights), -1) @ axes[:, used].reshape(len(poses), -1, 3)
        return points

    def origins(self, pose: Array, nodes: Iterable[Node]) -> Array:
        return np.asarray(self._world(pose[None])[0, [self._numbers[node] for node in nodes], 3, :3])

    def nudged(self, poses: Array, nudges: Iterable[tuple[Node, Array]]) -> Array:
        """The poses with some moving nodes, and all below them, carried along by [frames, 3] in the world's axes."""
        world, poses = self._world(poses), poses.copy()
        root = compose(poses[:, 0, POSITION], poses[:, 0, ROTATION], poses[:, 0, SCALE])
        for node, moves in nudges:
            above = root if node.parent is None else world[:, self._numbers[node.parent]]
            poses[:, self._rows[node], POSITION] += (moves[:, None] @ np.linalg.pinv(above[:, :3, :3]))[:, 0]
        return poses

    def _world(self, poses: Array) -> Array:
        local = compose(poses[..., POSITION], poses[..., ROTATION], poses[..., SCALE])
        world = np.empty((len(poses), len(self._nodes), 4, 4))
        for number, node in enumerate(self._nodes):
            above = local[:, 0] if node.parent is None else world[:, self._numbers[node.parent]]
            world[:, number] = (self._fixed[node] if node in self._fixed else local[:, self._rows[node]]) @ above
        return world

    def _probes_of(self, node: Node, mesh: Mesh) -> tuple[Array, Array, Array]:
        """For each point: its nodes' numbers, strongest first, its weighted place in each, and whether it is skin."""
        if node.skin is None or mesh.joints is None:
            bones, binds = [node], np.eye(4)[None]
            joints, weights = np.zeros((len(mesh.vertices), 4), int), np.tile(np.eye(4)[0], (len(mesh.vertices), 1))
        else:
            bones, binds = list(node.skin.joints), node.skin.inverse_bind
            order = np.argsort(-mesh.influences[1], axis=1)
            joints, weights = (np.take_along_axis(each, order, axis=1) for each in mesh.influences)
        owned = [np.flatnonzero(joints[:, 0] == owner) for owner in np.unique(joints[:, 0])]
        chosen = np.unique([each[(mesh.vertices[each] @ DIRECTIONS.T).argmax(axis=0)] for each in owned])
        joints, weights = joints[chosen], weights[chosen]
        vertices = np.column_stack([mesh.vertices[chosen], np.ones(len(chosen))])
        places = np.einsum("pj,pa,pjab->pjb", weights, vertices, binds[joints])
        return np.array([self._numbers[bone] for bone in bones])[joints], places, np.full(len(chosen), bones != [node])

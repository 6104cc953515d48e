"""A model's skeleton, and a few points of its surface by which any pose can be measured without drawing it."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from fpsgl.control.animator.poses import POSITION, ROTATION, SCALE
from fpsgl.scene import Clip, Mesh, Node, Scene
from fpsgl.scene.transforms import compose, transform
from fpsgl.scene.values import Array

COLUMNS = {"position": POSITION, "rotation": ROTATION, "scale": SCALE}
# Each bone's outermost vertices in these directions stand for all of its vertices.
DIRECTIONS = np.array([direction for direction in itertools.product((-1, 0, 1), repeat=3) if any(direction)], float)


class Rig:
    """`moving` lists the model's nodes that the clips animate: rows 1 and on of a pose."""

    def __init__(self, model: Scene, clips: Iterable[Clip]) -> None:
        animated = {channel.node for clip in clips for channel in clip.channels if channel.target in COLUMNS}
        self._nodes = [node for root in model.roots for node in root.walk()]
        self._numbers = {node: number for number, node in enumerate(self._nodes)}
        self._fixed = {node: node.matrix for node in self._nodes if node not in animated}
        self.moving = [node for node in self._nodes if node in animated]
        self._rows = {node: row for row, node in enumerate(self.moving, 1)}
        transforms = [(*node.position, *node.rotation, *node.scale) for node in self.moving]
        self.rest = np.array([(0, 0, 0, 0, 0, 0, 1, 1, 1, 1), *transforms], float)
        probes = [probe for node in self._nodes for mesh, _ in node.parts for probe in self._probes_of(node, mesh)]
        if not probes:
            raise ValueError("it has no mesh to draw")
        self.owners = [self._nodes[probe[:, 3].argmax()] for probe in probes]  # the node that each point follows most
        self._probes = np.reshape(probes, (len(probes), -1))

    def sample(self, clip: Clip, shares: Array) -> Array:
        """Poses at shares of the way from the clip's first key to its last."""
        start, seconds = span(clip)
        poses = np.tile(self.rest, (len(shares), 1, 1))
        for channel in clip.channels:
            if channel.target in COLUMNS:
                poses[:, self._rows[channel.node], COLUMNS[channel.target]] = channel.sample(start + seconds * shares)
        return poses

    def points(self, poses: Array, chosen: list[int] | Array | slice = slice(None)) -> Array:
        """[frames, points, 3] on the surface, for [frames] poses."""
        axes = self._world(poses)[..., :3].reshape(len(poses), -1, 3)
        return np.tensordot(self._probes[chosen], axes, (1, 1)).swapaxes(0, 1)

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

    def _probes_of(self, node: Node, mesh: Mesh) -> Iterator[Array]:
        """Skinning is linear in the nodes' matrices, so a point is kept as its [nodes, 4] coefficients."""
        if not len(mesh.triangles):
            return
        if node.skin is None or mesh.joints is None:
            bones, binds = [node], np.eye(4)[None]
            joints, weights = np.zeros((len(mesh.vertices), 1), int), np.ones((len(mesh.vertices), 1))
        else:
            bones, binds = list(node.skin.joints), node.skin.inverse_bind
            joints, weights = mesh.influences
        owners = np.take_along_axis(joints, weights.argmax(axis=1)[:, None], axis=1)[:, 0]
        for owner in np.unique(owners):
            owned = np.flatnonzero(owners == owner)
            for vertex in np.unique(owned[(mesh.vertices[owned] @ DIRECTIONS.T).argmax(axis=0)]):
                places = transform(mesh.vertices[[vertex]], binds[joints[vertex]])[:, 0]
                probe = np.zeros((len(self._nodes), 4))
                for joint, weight, place in zip(joints[vertex], weights[vertex], places, strict=True):
                    probe[self._numbers[bones[joint]]] += weight * np.append(place, 1)
                yield probe


def span(clip: Clip) -> tuple[float, float]:
    """Its start and its length. Blender's clips often start at frame 1, and holding that key would make a hitch."""
    start = min(float(channel.times[0]) for channel in clip.channels)
    return start, clip.duration - start

"""Marks on surfaces. Each is the level's own triangles, clipped to a box, so it wraps corners and never overhangs.

They are kept as a scene of their own, which the renderer shades as it does any other.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol
from weakref import WeakKeyDictionary

import numpy as np

from fpsgl.scene import transforms, values
from fpsgl.scene.effects import images
from fpsgl.scene.effects.placed import Lasting
from fpsgl.scene.material import Material, Texture
from fpsgl.scene.mesh import Mesh
from fpsgl.scene.node import Node, Part
from fpsgl.scene.table import SceneBuffers
from fpsgl.scene.values import Array, Check, Numbers

MOST_DECALS = 256  # beyond it the oldest go
LEAST_FACING = 0.2  # the cosine beyond which a face is too steep to mark, since the image would smear
ALPHA = 0.97  # just short of what the renderer takes for opaque, so that decals are blended in order
CLUSTER = 64  # triangles that share a box, in the search for those under a decal
_clusters: WeakKeyDictionary[Mesh, tuple[int, Array, Array]] = WeakKeyDictionary()  # revision, triangles and boxes


class SceneGraph(Protocol):
    """What effects use of a `Scene`, which imports them."""

    @property
    def nodes(self) -> list[Node]: ...
    def buffers(self) -> SceneBuffers: ...
    def add(self) -> Node: ...
    def remove(self, node: Node) -> None: ...


@dataclass(eq=False, kw_only=True)
class Decal(Lasting):
    image: Any
    color: Numbers
    # On each node that it marks: a row for each corner, with its position and normal in the node's space, and its UV.
    patches: dict[Node, Array] = field(default_factory=dict, repr=False)

    checks: ClassVar[dict[str, Check]] = Lasting.checks | {"image": images.image, "color": values.color}


class Surfaces:
    """Finds the triangles of a scene that are in a box."""

    def __init__(self) -> None:
        self._layout = -1

    def patches(self, scene: SceneGraph, centre: Array, axes: Array, halves: Array) -> dict[Node, Array]:
        buffers, found = scene.buffers(), dict[Node, list[Array]]()
        if self._layout != buffers.layout_revision:
            self._list_parts(scene)
            self._layout = buffers.layout_revision
        to_box = np.eye(4)
        to_box[:3, :3] = axes.T / halves
        to_box[3, :3] = -centre @ to_box[:3, :3]
        matrices = buffers.world[self._rows] @ to_box
        shown = (buffers.visible * buffers.camera_visible)[self._rows] > 0
        for index in np.flatnonzero(shown & (self._is_unbounded | _touch(self._bounds, matrices))).tolist():
            node, (mesh, material) = self._parts[index]
            copies = np.eye(4)[None] if node.instances is None else node.instances
            for copy in copies[_touch(mesh.bounds, copies @ matrices[index])] if material.coverage > 0.5 else ():
                if len(patch := _patch(mesh, material.double_sided, copy, matrices[index], halves)):
                    found.setdefault(node, []).append(patch)
        return {node: np.concatenate(patches) for node, patches in found.items()}

    def _list_parts(self, scene: SceneGraph) -> None:
        nodes = (node for node in scene.nodes if node.skin is None)
        self._parts: list[tuple[Node, Part]] = [
            (node, part) for node in nodes for part in node.parts if len(part.mesh.triangles)
        ]
        self._rows = np.array([node.row for node, _ in self._parts], int)
        self._bounds = np.array([part.mesh.bounds for _, part in self._parts]).reshape(-1, 2, 3)
        unbounded = [node.instances is not None or part.mesh.revision for node, part in self._parts]
        self._is_unbounded = np.array(unbounded, bool)


def _touch(bounds: Array, matrices: Array) -> Array:
    """Whether boxes, once moved, may reach the cube from -1 to 1."""
    low, high, axes = bounds[..., :1, :], bounds[..., 1:, :], matrices[..., :3, :3]
    gaps = np.abs((low + high) / 2 @ axes + matrices[..., 3:, :3]) - (high - low) / 2 @ np.abs(axes)
    return np.asarray((gaps <= 1).all(axis=(-1, -2)))


def _triangles_near(mesh: Mesh, to_box: Array) -> Array:
    if len(mesh.triangles) <= CLUSTER:
        return mesh.triangles
    if _clusters.get(mesh, (None,))[0] != mesh.revision:
        triangles = mesh.triangles[_morton_order(mesh)]
        corners, starts = mesh.vertices[triangles.ravel()], np.arange(0, triangles.size, 3 * CLUSTER)
        boxes = np.stack([np.minimum.reduceat(corners, starts), np.maximum.reduceat(corners, starts)], axis=1)
        _clusters[mesh] = mesh.revision, triangles, boxes
    _, triangles, boxes = _clusters[mesh]
    rows = np.flatnonzero(_touch(boxes, to_box))[:, None] * CLUSTER + np.arange(CLUSTER)
    return np.asarray(triangles[rows[rows < len(triangles)]])


def _morton_order(mesh: Mesh) -> Array:
    """Brings neighbouring triangles together, which a file need not."""
    low, high = mesh.bounds
    cells = ((mesh.vertices[mesh.triangles[:, 0]] - low) * (1023 / max((high - low).max(), 1e-30))).astype(np.uint32)
    for shift, mask in (16, 0x030000FF), (8, 0x0300F00F), (4, 0x030C30C3), (2, 0x09249249):
        cells = (cells | cells << shift) & mask
    return np.argsort(cells[:, 0] | cells[:, 1] << 1 | cells[:, 2] << 2, kind="stable")


def _patch(mesh: Mesh, double_sided: bool, to_node: Array, node_to_box: Array, halves: Array) -> Array:
    to_box = to_node @ node_to_box
    triangles = _triangles_near(mesh, to_box)
    corners = mesh.vertices[triangles].astype(float)
    boxed = transforms.transform(corners, to_box)
    handedness = np.linalg.det(to_box[:3, :3])
    facing = transforms.normalized(transforms.face_normals(boxed * halves))[:, 2] * np.sign(handedness)
    inside = (boxed.min(axis=1) < 1).all(axis=1) & (boxed.max(axis=1) > -1).all(axis=1)
    if not (chosen := inside & ((np.abs(facing) if double_sided else facing) > LEAST_FACING)).any():
        return np.zeros((0, 8))
    corners, sides = corners[chosen], np.sign(facing[chosen])[:, None, None]
    flat = transforms.face_normals(corners)[:, None].repeat(3, axis=1)
    normals = (flat if mesh.normals is None else mesh.normals[triangles[chosen]]) * sides
    normals = transforms.normalized(normals @ np.linalg.inv(to_node[:3, :3]).T)
    rows = np.concatenate([transforms.transform(corners, to_node), normals, boxed[chosen]], axis=2)
    rows = np.where(sides * np.linalg.det(to_node[:3, :3]) < 0, rows[:, ::-1], rows)
    for column in 6, 7, 8:
        for side in -1, 1:
            rows = _clipped(rows, 1 - side * rows[..., column])
    rows[..., 6:8] = rows[..., 6:8] * (0.5, -0.5) + 0.5
    return np.asarray(rows[..., :8].reshape(-1, 8))


def _clipped(triangles: Array, depths: Array) -> Array:
    """The parts of [N, 3, k] triangles where a quantity, given at their corners, is not negative."""
    inside = depths >= 0
    counts = inside.sum(axis=1)
    if not (cut := np.flatnonzero(counts % 3)).size:
        return np.asarray(triangles[counts == 3])
    is_tip = counts[cut] == 1
    order = ((inside[cut] == is_tip[:, None]).argmax(axis=1)[:, None] + np.arange(3)) % 3  # the odd corner first
    a, b, c = triangles[cut[:, None], order].swapaxes(0, 1)
    at_a, at_b, at_c = depths[cut[:, None], order].T[..., None]
    ab, ac = a + (b - a) * at_a / (at_a - at_b), a + (c - a) * at_a / (at_a - at_c)
    pieces = np.stack([a, ab, ac], 1)[is_tip], np.stack([ab, b, c], 1)[~is_tip], np.stack([ab, c, ac], 1)[~is_tip]
    return np.concatenate([triangles[counts == 3], *pieces])


class DecalLayer:
    """A scene with one mesh for each marked node and image."""

    def __init__(self, scene: SceneGraph) -> None:
        self.scene = scene
        self._nodes: dict[tuple[Node, Texture], tuple[Node, list[tuple[Decal, int, float]]]] = {}
        self._states: list[tuple[Decal, int, float]] = []
        self._layout = self._revision = -1  # of the marked scene

    def follow(self, decals: list[Decal], marked: SceneGraph, now: float) -> None:
        states = [
            (decal, decal.revision, 1.0 if decal.seconds == math.inf else decal.strength(now)) for decal in decals
        ]
        buffers = marked.buffers()
        if states != self._states or buffers.layout_revision != self._layout:
            self._regroup(states)
            self._states, self._layout, self._revision = states, buffers.layout_revision, -1
        for (host, _), (node, _) in self._nodes.items():
            if buffers.row_revisions[row := host.row] > self._revision:
                if not np.array_equal(node.matrix, buffers.world[row]):
                    node.matrix = buffers.world[row]
                node.visible = bool(buffers.visible[row] * buffers.camera_visible[row])
                node.opacity = float(buffers.opacity[row])
        self._revision = buffers.revision

    def _regroup(self, all_states: list[tuple[Decal, int, float]]) -> None:
        groups: dict[tuple[Node, Texture], list[tuple[Decal, int, float]]] = {}
        for decal, revision, strength in all_states:
            for host in decal.patches if strength else ():
                if host.scene is not None:
                    groups.setdefault((host, decal.image), []).append((decal, revision, strength))
        for key in self._nodes.keys() - groups.keys():
            self.scene.remove(self._nodes.pop(key)[0])
        for (host, image), states in groups.items():
            node, shown = self._nodes.get((host, image)) or (self.scene.add(), [])
            if states != shown:
                material = node.material or Material((1, 1, 1), alpha=ALPHA, roughness=1, color_map=image, grid=False)
                rows = np.concatenate(list(_colored(states, host)))
                mesh = Mesh(rows[:, :3], normals=rows[:, 3:6], uvs=rows[:, 6:8], colors=rows[:, 8:])
                node.parts = [(mesh, material)]
            self._nodes[host, image] = node, states


def _colored(states: list[tuple[Decal, int, float]], host: Node) -> Iterator[Array]:
    for decal, _, strength in states:
        rows = np.empty((len(decal.patches[host]), 12))
        rows[:, :8], rows[:, 8:] = decal.patches[host], (*decal.color, strength)
        yield rows

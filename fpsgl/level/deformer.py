"""Colliders that change shape as their nodes do: by scale, morph targets, joints, or a turn under a stretched parent.

A shape depends on a few animated values and on nothing else, and is worked out by elementwise arithmetic, so a restored
snapshot and a replay get the same bits.
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from fpsgl._core import Platform, Trigger, rigid_pose
from fpsgl.level.kinematics import Animated, ChainLink, RigidDriver, coordinate_bound, extremes, value
from fpsgl.level.playback import ClipPlayback
from fpsgl.level.shapes import THINNEST
from fpsgl.scene import Mesh, Node
from fpsgl.scene.transforms import (
    IDENTITY,
    Components,
    compose_exact,
    matmul_exact,
    quat_inverse,
    transform_exact,
)
from fpsgl.scene.values import Array

Links: TypeAlias = dict[Node, ChainLink]

UNEVEN = 1e-4  # scales that differ by a smaller share are the same
VANISHED = 0.0101  # of its full scale: animators hide things with 0.01 or 0.001 as often as with 0
SPECK = 0.005  # metres: what is thinner both ways has shrunk to a line or a point
JUMP = 0.25  # of its full scale in one tick: it is there at once, and sweeps nothing aside


class MeshBinding(NamedTuple):
    """One mesh of a node, and what places its vertices."""

    mesh: Mesh
    morph_weights: Components | Animated
    bones: list[Node]  # the node itself, or the joints that the mesh uses
    binds: Array | None  # for each of those joints
    instances: Array | None

    @classmethod
    def of(cls, node: Node, mesh: Mesh, morph_weights: Components | Animated) -> "MeshBinding":
        if node.skin is None or mesh.joints is None:
            return cls(mesh, morph_weights, [node], None, node.instances)
        used = _used_joints(mesh)
        return cls(mesh, morph_weights, [node.skin.joints[row] for row in used], node.skin.inverse_bind[used], None)

    def radius(self) -> float:
        """A bound on how far a vertex gets from the origin of one of its bones, in that bone's units."""
        radius = _longest(self.mesh.vertices)
        if self.mesh.morph_positions is not None:
            weights = np.abs(extremes(self.morph_weights)).max(axis=0)
            radius += sum(
                weight * _longest(moves) for weight, moves in zip(weights, self.mesh.morph_positions, strict=False)
            )
        if (matrices := self.instances if self.binds is None else self.binds) is not None:
            radius = radius * _longest(matrices[:, :3, :3]) + _longest(matrices[:, 3, :3])
        return radius


class DeformingDriver(RigidDriver):
    """Keeps a collider in the shape of some pieces, in the axes of the last node of `chain`."""

    collider: Platform | Trigger

    def __init__(self, chain: list[ChainLink], pieces: list[MeshBinding], links: Links, inputs: list[Animated]) -> None:
        """`links` has every bone and its ancestors, parents first. The shape depends on `inputs` alone."""
        super().__init__(chain)
        self._pieces, self._links, self._inputs = pieces, links, inputs
        self._parents = {node: node.parent for node in links}
        self._fixed = {node: node.matrix for node, link in links.items() if not link.animated()}
        self._values = {part: value(part) for link in links.values() for part in link.animated()}
        self._values |= {part: value(part) for part in inputs}
        scales = (link.scale for link in chain if isinstance(link.scale, Animated))
        self._scales = [(part, *axis) for part in scales for axis in enumerate(np.abs(extremes(part)).max(0).tolist())]
        self._widths = {part: max(map(len, extremes(part))) for part in inputs}
        self.state = struct.Struct(f"<Q{sum(self._widths.values())}d")
        self._layer = 0  # that the collider gets back, while it has vanished

    def attach(self, collider: Platform | Trigger, triangles: Array) -> None:
        super().attach(collider, triangles)
        self.collider, self._triangles = collider, triangles
        self._show(self._fit())
        super().drive(teleport=True)

    def playbacks(self) -> set[ClipPlayback]:
        return super().playbacks() | {playback for part in self._inputs for playback in part.channels}

    def drive(self, teleport: bool = False) -> None:
        before, self._values = self._values, self._values | {part: value(part) for part in self._inputs}
        if self.collider.world and self._values != before:
            self._show(self._fit())
        jumps = (abs(self._values[part][axis] - before[part][axis]) > JUMP * full for part, axis, full in self._scales)
        super().drive(teleport or any(jumps))

    def save(self) -> bytes:
        rows = ([*self._values[part], *[0] * width][:width] for part, width in self._widths.items())
        return self.state.pack(self._layer, *(number for row in rows for number in row))

    def load(self, data: bytes) -> bool:
        """Whether the shape changed."""
        if data == self.save():
            return False
        self._layer, *numbers = self.state.unpack(data)
        for part, width in self._widths.items():
            self._values[part], numbers = numbers[:width], numbers[width:]
        if self.collider.world:
            self._fit()
        return True

    def _show(self, there: bool) -> None:
        """By its layer, since `enabled` is the user's switch."""
        if there and self._layer:
            self.collider.layer, self._layer = self._layer, 0
        elif not there and self.collider.layer:
            self.collider.layer, self._layer = 0, self.collider.layer

    def _fit(self) -> bool:
        """Gives the collider its shape, and says whether anything is left of it."""
        vertices = self._vertices()
        low, high = vertices.min(axis=0), vertices.max(axis=0)
        if isinstance(self.collider, Trigger):
            self.collider.set_size(np.maximum(high - low, THINNEST))
            self.colliders[self.collider] = tuple(((low + high) / 2).tolist()), IDENTITY
        else:
            self.collider.set_mesh(vertices, self._triangles)
        vanished = any(abs(self._values[scale][axis]) < VANISHED * min(full, 1) for scale, axis, full in self._scales)
        return sorted(high - low)[1] > SPECK and not vanished

    def _vertices(self) -> Array:
        worlds: dict[Node | None, Array] = {None: np.eye(4)}
        for node, link in self._links.items():
            local = self._fixed[node] if node in self._fixed else compose_exact(*self._transform(link))
            worlds[node] = matmul_exact(local, worlds[self._parents[node]])
        position, rotation = rigid_pose([self._transform(link) for link in self.links])
        placed = np.concatenate([self._placed(piece, worlds) for piece in self._pieces])
        return transform_exact(placed - position, compose_exact((0, 0, 0), quat_inverse(rotation)))

    def _placed(self, piece: MeshBinding, worlds: dict[Node | None, Array]) -> Array:
        mesh, vertices = piece.mesh, piece.mesh.vertices.astype(float)
        if mesh.morph_positions is not None:
            for weight, moves in zip(self._held(piece.morph_weights), mesh.morph_positions, strict=False):
                vertices += weight * moves.astype(float)
        matrices = np.array([worlds[bone] for bone in piece.bones])
        if piece.binds is None:
            matrices = matrices if piece.instances is None else matmul_exact(piece.instances, matrices)
            return transform_exact(vertices, matrices[:, None]).reshape(-1, 3)
        joints, weights = mesh.influences
        rows = _used_joints(mesh).searchsorted(joints).clip(max=len(matrices) - 1)
        places = transform_exact(vertices[:, None], matmul_exact(piece.binds, matrices)[rows])
        # As offsets from the first place, so that weights a rounding short of 1 do no harm far from the origin.
        return np.asarray(places[:, 0] + sum(weights[:, k, None] * (places[:, k] - places[:, 0]) for k in (1, 2, 3)))

    def _transform(self, link: ChainLink) -> tuple[Components, Components, Components]:
        return self._held(link.position), self._held(link.rotation), self._held(link.scale)

    def _held(self, part: Components | Animated) -> Components:
        return self._values[part] if isinstance(part, Animated) else part


def shape_inputs(line: list[ChainLink], links: Links, pieces: list[MeshBinding]) -> list[Animated]:
    """The animated values that change the pieces' shape, as the last node of `line` sees it."""
    rigid = set() if _shears(line) else {link.node for link in line}
    parts = ((link, part) for link in links.values() for part in link.animated())
    inputs = [part for link, part in parts if part is link.scale or link.node not in rigid]
    morphs = (piece.morph_weights for piece in pieces if piece.mesh.morph_count)
    return list(dict.fromkeys([*inputs, *(part for part in morphs if isinstance(part, Animated))]))


def farthest(pieces: list[MeshBinding], links: Links) -> float:
    """A bound on the coordinates that their vertices ever have."""
    radii = ((bone, radius) for piece in pieces for radius in [piece.radius()] for bone in piece.bones)
    return max(coordinate_bound([links[node] for node in path_from_root(bone)], radius) for bone, radius in radii)


def path_from_root(node: Node) -> list[Node]:
    """From its root down to it."""
    return [node, *node.ancestors()][::-1]


def _shears(line: Sequence[ChainLink]) -> bool:
    """Whether a clip turns a node, or moves a turned one, under a node that is scaled unevenly."""
    stretched = turned = False
    for link in line:
        if (stretched and isinstance(link.rotation, Animated)) or (turned and isinstance(link.position, Animated)):
            return True
        turned |= stretched and not isinstance(link.rotation, Animated) and any(link.rotation[:3])
        sizes = (sorted(map(abs, scale)) for scale in extremes(link.scale))
        stretched |= any(least < most * (1 - UNEVEN) for least, _, most in sizes)
    return False


def _used_joints(mesh: Mesh) -> Array:
    joints, weights = mesh.influences
    return np.unique(joints[weights > 0])


def _longest(vectors: Array) -> float:
    return float(np.sqrt(np.square(vectors, dtype=float).sum(axis=-1).max(initial=0)))

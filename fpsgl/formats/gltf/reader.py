"""A glTF file's default scene, node by node."""

from collections.abc import Iterable

import numpy as np

from fpsgl.formats import limits
from fpsgl.formats.context import LoadContext
from fpsgl.formats.gltf import schema
from fpsgl.formats.gltf.accessors import Accessors
from fpsgl.formats.gltf.animations import read_clips
from fpsgl.formats.gltf.container import Container
from fpsgl.formats.gltf.lights import LightReader
from fpsgl.formats.gltf.meshes import MeshReader
from fpsgl.formats.origins import add_root
from fpsgl.formats.sides import cull_backed_parts
from fpsgl.scene import Node, Scene, Skin, transforms
from fpsgl.scene.values import Array

IDENTITY_MATRIX = np.eye(4).ravel().tolist()
DICT_ENTRY_BYTES = 100
INSTANCE_PARTS = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}


def read(context: LoadContext) -> Scene:
    return _GltfReader(Container(context, context.read(context.path))).read()


class _GltfReader:
    def __init__(self, container: Container) -> None:
        self._container, self._document, self._context = container, container.document, container.context
        self._accessors = Accessors(container)
        self._meshes, self._lights = MeshReader(container, self._accessors), LightReader(container)
        self._scene = Scene()
        self._nodes: dict[int, Node] = {}
        self._parents = self._find_parents()

    def read(self) -> Scene:
        shown = self._default_scene()
        self._check_limits(shown)
        for done, index in enumerate(shown):
            self._context.progress("Reading", done / len(shown))
            self._populate(self._node(index), self._document.nodes[index])
        skins: dict[int, Skin] = {}
        for index in shown:
            if (number := self._document.nodes[index].skin) is not None:
                with self._context.blaming(f"skin {number}: an index is out of range"):
                    self._nodes[index].skin = skins[number] = skins.get(number) or self._skin(number)
        self._scene.animations = read_clips(self._container, self._accessors, self._nodes)
        cull_backed_parts(self._scene)
        if self._document.extensions.vrm_0 and not self._document.extensions.vrm_1:
            add_root(self._scene, rotation=(0, 1, 0, 0))  # VRM 0 faces -Z, where every other glTF model faces +Z
        self._context.progress("Reading", 1)
        return self._scene

    def _find_parents(self) -> dict[int, int]:
        """Makes sure that the nodes are trees."""
        nodes, parents = self._document.nodes, dict[int, int]()
        self._context.check(limits.NODES, len(nodes))
        for index, node in enumerate(nodes):
            for child in node.children:
                self._container.item(nodes, child, "node")
                if parents.setdefault(child, index) != index:
                    raise self._context.error(f"node {child} has two parents, or is in a cycle")
        unreached = set(range(len(nodes))).difference(self._descendants(set(range(len(nodes))).difference(parents)))
        if unreached:
            raise self._context.error(f"node {min(unreached)} is in or under a cycle of nodes")
        return parents

    def _descendants(self, roots: Iterable[int]) -> list[int]:
        """Those nodes and their descendants, each once, in the file's depth-first order."""
        found: dict[int, None] = {}
        pending = [(root, 1) for root in roots][::-1]
        while pending:
            index, depth = pending.pop()
            self._context.check(limits.NODE_DEPTH, depth)
            if index not in found:
                found[index] = None
                node = self._container.item(self._document.nodes, index, "node")
                pending += [(child, depth + 1) for child in reversed(node.children)]
        return list(found)

    def _default_scene(self) -> list[int]:
        document = self._document
        if not document.scenes:
            return self._descendants(index for index in range(len(document.nodes)) if index not in self._parents)
        scene = self._container.item(document.scenes, document.scene, "scene")
        self._scene.extras = schema.table(scene.extras)
        return self._descendants(scene.nodes)

    def _check_limits(self, shown: list[int]) -> None:
        sizes: dict[int, tuple[int, int, int]] = {}
        for index in shown:
            node = self._document.nodes[index]
            attributes = node.extensions.instancing.attributes if node.extensions.instancing else {}
            copies = max((self._accessors[accessor].count for accessor in attributes.values()), default=1)
            self._context.spend(limits.NODES, copies)
            if node.mesh is not None:
                parts, triangles, vertices = sizes[node.mesh] = sizes.get(node.mesh) or self._meshes.size(node.mesh)
                self._context.spend(limits.PARTS, parts)
                self._context.spend(limits.TRIANGLES, triangles * copies)
                self._context.spend(limits.VERTICES, vertices * copies)

    def _node(self, index: int) -> Node:
        """Placed, but bare. Its ancestors come with it, as do those of a joint that the scene does not list."""
        if index not in self._nodes:
            given = self._container.item(self._document.nodes, index, "node")
            parent = self._node(self._parents[index]) if index in self._parents else None
            node = self._nodes[index] = self._scene.add(name=str(given.name), parent=parent)
            if given.matrix and given.matrix != IDENTITY_MATRIX:
                node.matrix = _affine(np.reshape(given.matrix, (4, 4)))
            else:
                node.position = given.translation
                if given.scale != (1, 1, 1):
                    node.scale = given.scale
                if any(given.rotation[:3]):
                    node.rotation = given.rotation
        return self._nodes[index]

    def _populate(self, node: Node, given: schema.Node) -> None:
        extensions = given.extensions
        if given.mesh is not None:
            mesh = self._document.meshes[given.mesh]
            node.parts = self._meshes.parts(given.mesh)
            node.name = node.name or str(mesh.name)
            if extras := schema.table(mesh.extras):
                self._context.spend(limits.ARRAY_BYTES, DICT_ENTRY_BYTES * len(extras))
                node.extras |= extras
            if given.weights or mesh.weights:
                self._context.spend(limits.ARRAY_BYTES, 8 * len(given.weights or mesh.weights))
                node.morph_weights = given.weights or mesh.weights
            if extensions.instancing:
                node.instances = self._instances(extensions.instancing.attributes)
        node.extras |= schema.table(given.extras)
        if extensions.light:
            node.light = self._lights[extensions.light.light]
        if extensions.visibility:
            node.visible = extensions.visibility.visible

    def _instances(self, attributes: dict[str, int]) -> Array | None:
        counts = {self._accessors[index].count for index in attributes.values()}
        if len(counts) > 1:
            raise self._context.error("the attributes of a node's instances differ in length")
        if not counts:
            return None
        self._accessors.require_data(*attributes.values())
        positions, rotations, scales = (
            self._accessors.finite(attributes[name], f"instance {name}", f"VEC{len(default)}")
            if name in attributes
            else np.tile(default, (*counts, 1))
            for name, default in INSTANCE_PARTS.items()
        )
        rotations = np.transpose(transforms.quat_normalized(rotations.T.astype(float)))
        return transforms.compose(positions, rotations, scales)

    def _skin(self, number: int) -> Skin:
        skin = self._container.item(self._document.skins, number, "skin")
        joints = [self._node(index) for index in skin.joints]
        if skin.inverse_bind_matrices is None:
            return Skin(joints)
        matrices = self._accessors.finite(skin.inverse_bind_matrices, "inverse bind matrices", "MAT4")
        if len(matrices) < len(joints):
            raise self._context.error(f"skin {number} has fewer inverse bind matrices than joints")
        return Skin(joints, _affine(matrices[: len(joints)].reshape(-1, 4, 4)))


def _affine(matrices: Array) -> Array:
    """glTF allows no projection, so whatever an exporter left in those places means nothing."""
    matrices = matrices.astype(float)
    matrices[..., 3] = 0, 0, 0, 1
    return matrices

"""The nodes to draw, and the light around them."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from numpy.typing import ArrayLike

from fpsgl.scene.animation import Clip
from fpsgl.scene.geometry import world_triangles
from fpsgl.scene.lighting import Environment, Light
from fpsgl.scene.material import Material
from fpsgl.scene.mesh import Mesh
from fpsgl.scene.node import Node, Skin
from fpsgl.scene.probes import LightProbes
from fpsgl.scene.table import TOUCHED, NodeTable, SceneBuffers
from fpsgl.scene.values import Array, Numbers, instance_of

if TYPE_CHECKING:
    from fpsgl.scene.effects import Effects


class Model(NamedTuple):
    """One scene's copy inside another."""

    root: Node
    animations: list[Clip]  # these move the copy
    nodes: dict[Node, Node]  # from each original to its copy


class Scene:
    def __init__(self) -> None:
        self.environment = Environment()
        self.probes: LightProbes | None = None  # baked light, from `bake_lighting`
        self.extras: dict[str, Any] = {}
        self._table = NodeTable()
        self._nodes: dict[int, Node] = {}
        self._clips: list[Clip] = []
        self._removals = 0  # since the clips were last looked through

    @cached_property
    def effects(self) -> "Effects":
        """Its particles, sprites, decals and camera shake."""
        from fpsgl.scene.effects import Effects  # here, so that a program that only collides starts sooner

        return Effects(self, Scene())

    @property
    def animations(self) -> list[Clip]:
        """The clips that a `Level` plays. One leaves the list when all of its nodes have been removed."""
        if self._removals:
            self._drop_clips()
        return self._clips

    @animations.setter
    def animations(self, clips: list[Clip]) -> None:
        self._clips = clips

    @property
    def nodes(self) -> list[Node]:
        """All of them, at any depth, in the order added."""
        return list(self._nodes.values())

    @property
    def roots(self) -> list[Node]:
        return [node for node in self._nodes.values() if node.parent is None]

    def add(
        self,
        mesh: Mesh | None = None,
        material: Material | None = None,
        *,
        name: str = "",
        parent: Node | None = None,
        position: Numbers | None = None,
        rotation: Numbers | None = None,
        scale: Numbers | float | None = None,
        matrix: ArrayLike | None = None,
        parts: Iterable[tuple[Mesh, Material]] | None = None,
        instances: ArrayLike | None = None,
        instance_colors: ArrayLike | None = None,
        light: Light | None = None,
        visible: bool = True,
        casts_shadow: bool = True,
    ) -> Node:
        """A new node. With no mesh, parts or light, it only places its children."""
        if mesh is not None:
            if parts is not None:
                raise ValueError("give either a mesh or parts")
            parts = [(mesh, Material() if material is None else material)]
        elif material is not None:
            raise ValueError("a material needs a mesh")
        node = Node(self, self._table, instance_of(str)(name, "name"))
        self._nodes[node.id] = node
        given: dict[str, Any] = {"matrix": matrix, "position": position, "rotation": rotation, "scale": scale}
        given |= {"parts": parts, "instances": instances, "instance_colors": instance_colors}
        given |= {"light": light, "parent": parent}
        try:
            for attribute, value in given.items():
                if value is not None:
                    setattr(node, attribute, value)
            if not (visible and casts_shadow):
                node.visible, node.casts_shadow = visible, casts_shadow
        except Exception:
            self.remove(node)
            raise
        return node

    def add_scene(self, other: "Scene", *, animations: bool = True, **placement: Any) -> Model:
        """Copies the nodes of `other` under one new node, which takes `add`'s keywords.

        Meshes, materials and lights are shared. `other` is unchanged, so it can be added many times.
        The copy's clips join this scene's. Give `animations=False` for a model that you pose, such as a character.
        """
        originals = [node for root in instance_of(Scene)(other, "other").roots for node in root.walk()]
        root = self.add(**placement)
        copies: dict[Node, Node] = {}
        for node in originals:
            parent = root if node.parent is None else copies[node.parent]
            copy = copies[node] = self.add(name=node.name, parent=parent, parts=node.parts, instances=node.instances)
            copy.light, copy.morph_weights, copy.extras = node.light, node.morph_weights, dict(node.extras)
            if node.instance_colors is not None:
                copy.instance_colors = node.instance_colors
        rows, source_rows = [node.row for node in copies.values()], [node.row for node in copies]
        for column in "positions", "rotations", "scales", "local", "display", "stale":
            getattr(self._table, column)[rows] = getattr(other._table, column)[source_rows]
        self._table.stale[rows] |= TOUCHED
        skins = {node.skin for node in originals if node.skin is not None}
        new_skins = {skin: Skin([copies[joint] for joint in skin.joints], skin.inverse_bind) for skin in skins}
        for node, copy in copies.items():
            copy.skin = node.skin and new_skins[node.skin]
        clips = [clip.retargeted(copies) for clip in other.animations]
        if animations:
            self._clips += [clip for clip in clips if clip.channels]
        return Model(root, clips, copies)

    def remove(self, node: Node) -> None:
        """Takes out a node and all below it, for good. To bring it back later, hide it instead."""
        if instance_of(Node)(node, "node").scene is not self:
            raise ValueError(f"{node} is not in this scene")
        node.parent = None
        removed = list(node.walk())
        self._table.free([gone.row for gone in removed])
        for gone in removed:
            del self._nodes[gone.id]
            gone._retire()
        self._removals += 1
        if self._removals > len(self._clips):  # not each time, which would be quadratic
            self._drop_clips()

    def _drop_clips(self) -> None:
        self._clips[:] = [
            clip for clip in self._clips if not clip.channels or any(channel.node.scene for channel in clip.channels)
        ]
        self._removals = 0

    def find(self, name: str) -> Node | None:
        """The first node of that name."""
        return next((node for node in self._nodes.values() if node.name == name), None)

    def node(self, id: int) -> Node | None:
        """The node with an id from a captured frame. The sky's id, 0, gives None."""
        return self._nodes.get(int(id))

    def buffers(self) -> SceneBuffers:
        """Every node's numbers, brought up to date, for code that draws the scene."""
        return self._table.buffers()

    def triangles(self, nodes: Iterable[Node] | None = None) -> tuple[Array, Array]:
        """[N, 3] vertices in world space and [M, 3] indices, of every node or only of `nodes`, hidden ones too.

        They are posed as they would be drawn, with instances, skins and morph weights. A loaded scene is at rest.
        """
        return world_triangles(self._nodes.values() if nodes is None else nodes)

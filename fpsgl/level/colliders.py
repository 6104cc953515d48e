"""A world's colliders, made from nodes and tied to them."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import Any, TypeVar

from fpsgl._core import Collider, Hit, Platform, Prop, Trigger, World
from fpsgl.level.deformer import Deformer
from fpsgl.level.machinery import Machinery
from fpsgl.level.marks import Mark, Warn, plain_name
from fpsgl.level.solids import EMPTY_BOX, Box, Solid, Surfaces
from fpsgl.scene import Node, Scene, transforms
from fpsgl.scene.values import Vector

C = TypeVar("C", bound=Collider)

PROP_MASS = 10.0
MOST_SKINNED = 2000  # triangles: a finer mesh that joints bend is a figure or a plant, and too slow to refit each tick


@dataclass
class _Follower:
    """A node that is drawn wherever its collider is."""

    node: Node
    origin: Vector  # of the node, in the collider's axes
    pose: object = None
    enabled: bool = True


class Colliders:
    def __init__(self, scene: Scene, world: World) -> None:
        self._scene, self._world = scene, world
        self.named: dict[str, Collider] = {}
        self.nodes: dict[Collider, Node] = {}
        self._of_node: dict[Node, Collider] = {}
        self._surfaces: dict[Collider, Surfaces] = {}
        self._followers: dict[Platform | Prop | Trigger, _Follower] = {}

    def tie(self, collider: C, node: Node, *others: Node) -> C:
        """`others` are further nodes whose meshes it stands for."""
        self.nodes[collider], self._of_node[node] = node, collider
        self._surfaces[collider] = Surfaces.of([node, *others])
        collider.name = plain_name(node.name)
        for name in filter(None, (node.name, collider.name)):
            self.named.setdefault(name, collider)
        return collider

    def follow(self, collider: Platform | Prop | Trigger, origin: Vector = (0, 0, 0)) -> None:
        self._followers[collider] = _Follower(self.nodes[collider], origin)

    def remove(self, collider: Collider) -> tuple[list[Node], list[Collider]]:
        """With its node, and so with the colliders of the nodes under that. It returns all that went."""
        if collider not in self.nodes:
            raise ValueError(f"{collider!r} is not one of this level's colliders")
        node = self.nodes[collider]
        subtree = list(node.walk())
        if node.scene:
            self._scene.remove(node)
        colliders = [self._of_node.pop(below) for below in subtree if below in self._of_node]
        for gone in colliders:
            if gone.world:
                self._world.remove(gone)
            for name in self.nodes.pop(gone).name, gone.name:
                if self.named.get(name) is gone:
                    del self.named[name]
            del self._surfaces[gone]
            if isinstance(gone, Platform | Prop | Trigger):
                self._followers.pop(gone, None)
        return subtree, colliders

    def surface(self, hit: Hit) -> str:
        ends, materials = self._surfaces.get(hit.collider, ([], []))
        return materials[bisect_right(ends, hit.triangle)].name if any(ends) else ""

    def pose(self, alpha: float) -> None:
        for collider, follower in self._followers.items():
            node = follower.node
            if not (collider.world and node.scene):
                continue
            pose = (collider.position, collider.rotation) if isinstance(collider, Trigger) else collider.pose(alpha)
            if pose != follower.pose:
                follower.pose, (position, node.rotation) = pose, pose
                node.position = transforms.rotate(follower.origin, pose[1], position)
            if collider.enabled != follower.enabled:
                follower.enabled = node.visible = collider.enabled

    def add_mesh(self, node: Node, mark: Mark, machinery: Machinery) -> Solid | None:
        vertices, triangles = self._scene.triangles([node])
        if not len(triangles):
            return None
        driver = machinery.driver([node])
        if driver is None:
            return Solid.of(self.tie(self._world.add_mesh(vertices, triangles), node), vertices, triangles)
        if node.skin and isinstance(driver, Deformer) and len(triangles) > MOST_SKINNED and not mark.node:
            return None
        position, rotation = (driver.mover if isinstance(driver, Deformer) else driver).pose()
        local = (vertices - position) @ transforms.compose((0, 0, 0), rotation)[:3, :3].T
        platform = self.tie(self._world.add_mesh(local, triangles, kinematic=True), node)
        platform.teleport(position, rotation)
        machinery.attach(platform, driver, triangles)
        return Solid.of(platform, vertices, triangles)

    def add_prop(self, mark: Mark, nodes: list[Node]) -> None:
        """The first node must be a root, since it is posed in world space."""
        box = Box.around(self._scene, nodes)
        physics: dict[str, Any] = {"mass": PROP_MASS, "rotation": box.rotation} | mark.physics
        if mark.shape == "sphere" or (box.round and not mark.shape):
            prop = self._world.add_sphere(box.size.max() / 2, box.centre, **physics)
        else:
            prop = self._world.add_box(box.size, box.centre, **physics)
        x, y, z = box.offset
        self.follow(self.tie(prop, *nodes), (-x, -y, -z))

    def add_trigger(self, mark: Mark, nodes: list[Node], machinery: Machinery, warn: Warn) -> None:
        box = Box.around(self._scene, nodes)
        trigger = self._world.add_trigger(box.size, box.centre, rotation=box.rotation, props=mark.reports_props)
        self.tie(trigger, nodes[0])
        if driver := machinery.driver(nodes):
            machinery.attach(trigger, driver, EMPTY_BOX.triangles)
        for name in mark.plays:
            if not (playbacks := machinery.find(name, nodes[0])):
                known = ", ".join(repr(playback.name) for playback in machinery.playbacks[:10]) or "none"
                warn(f"node {nodes[0].name!r} plays {name!r}, which is no clip or animated node; the clips are {known}")
            for playback in playbacks:
                machinery.connect(trigger, playback)

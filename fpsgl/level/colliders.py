"""A world's colliders, tied to the nodes that draw them."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from typing import TypeVar

from fpsgl._core import Collider, Hit, Platform, Prop, Trigger, World, changed_since_drawn
from fpsgl.level.tags import plain_name
from fpsgl.scene import Material, Mesh, Node, Scene, transforms
from fpsgl.scene.values import Numbers, Vector

C = TypeVar("C", bound=Collider)


@dataclass
class _Follower:
    """A node that is drawn wherever its collider is."""

    node: Node
    origin: Vector  # of the node, in the collider's axes
    pose: object = None
    enabled: bool = True


class Colliders:
    def __init__(self, scene: Scene, world: World) -> None:
        self.scene, self.world = scene, world
        self.named: dict[str, Collider] = {}
        self.nodes: dict[Collider, Node] = {}
        self._of_node: dict[Node, Collider] = {}
        self._surfaces: dict[Collider, tuple[list[int], list[Material]]] = {}  # where each run of triangles ends
        self._followers: dict[Platform | Prop | Trigger, _Follower] = {}

    def tie(self, collider: C, node: Node, *others: Node) -> C:
        """`others` are further nodes whose meshes it stands for."""
        self.nodes[collider], self._of_node[node] = node, collider
        parts = [(part, each.instances) for each in (node, *others) for part in each.parts]
        sizes = (len(part.mesh.triangles) * (1 if copies is None else len(copies)) for part, copies in parts)
        self._surfaces[collider] = list(accumulate(sizes)), [part.material for part, _ in parts]
        collider.name = plain_name(node.name)
        for name in filter(None, (node.name, collider.name)):
            self.named.setdefault(name, collider)
        return collider

    def draw(self, collider: C, mesh: Mesh | None, material: Material | None, name: str, *pose: Numbers) -> C:
        """Gives a new collider a node. If that fails, the collider leaves the world."""
        try:
            if pose and isinstance(collider, Platform):
                collider.teleport(*pose)
            if isinstance(collider, Platform | Prop | Trigger):
                pose = collider.position, collider.rotation
            node = self.scene.add(mesh, material, name=name, position=pose[0], rotation=pose[1])
        except (TypeError, ValueError):
            self.world.remove(collider)
            raise
        self.tie(collider, node)
        if isinstance(collider, Platform | Prop | Trigger):
            self.follow(collider)
        return collider

    def follow(self, collider: Platform | Prop | Trigger, origin: Vector = (0, 0, 0)) -> None:
        self._followers[collider] = _Follower(self.nodes[collider], origin)

    def remove(self, node: Node) -> tuple[list[Node], list[Collider]]:
        """With all that is under it, and their colliders. It returns all that went."""
        subtree = list(node.walk())
        if node.scene:
            self.scene.remove(node)
        colliders = [self._of_node.pop(below) for below in subtree if below in self._of_node]
        for gone in colliders:
            if gone.world:
                self.world.remove(gone)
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
        for collider in changed_since_drawn(self._followers):
            follower = self._followers[collider]
            node = follower.node
            if not node.scene:
                continue
            pose = (collider.position, collider.rotation) if isinstance(collider, Trigger) else collider.pose(alpha)
            if pose != follower.pose:
                follower.pose, node.rotation = pose, pose[1]
                node.position = transforms.rotate(follower.origin, pose[1], pose[0])
            if collider.enabled != follower.enabled:
                follower.enabled = node.visible = collider.enabled

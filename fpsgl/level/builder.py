"""Colliders made from a scene's nodes, as their tags say."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal

from fpsgl.formats import Progress
from fpsgl.level.animator import LevelAnimator
from fpsgl.level.colliders import Colliders
from fpsgl.level.deformer import DeformingDriver
from fpsgl.level.kinematics import RigidDriver
from fpsgl.level.shapes import EMPTY_BOX, CollisionMesh, OrientedBox
from fpsgl.level.tags import Tag, Warn, read_tags
from fpsgl.level.volumes import is_surface, ladder_box, water_box
from fpsgl.scene import Node, transforms
from fpsgl.scene.scene import Model

PROP_MASS = 10.0
MOST_SKINNED = 2000  # triangles: a finer mesh that joints bend is a figure or a plant, and too slow to refit each tick


class LevelBuilder:
    def __init__(self, colliders: Colliders, warn: Warn, model: Model | None = None) -> None:
        """For the whole scene, or for one model that is placed in it, whose props are fixed."""
        self._colliders, self._scene, self._world, self._warn = colliders, colliders.scene, colliders.world, warn
        roots = [node for node in model.nodes.values() if node.parent is model.root] if model else self._scene.roots
        self._tags = read_tags([node for root in roots for node in root.walk()], warn)
        if model:
            self._tags |= {node: tag._replace(kind="solid") for node, tag in self._tags.items() if tag.kind == "prop"}
        self._covered: dict[Node, list[Node]] = defaultdict(list)  # by the node with the tag, which comes first
        for node, tag in self._tags.items():
            if tag.node:
                self._covered[tag.node].append(node)
        self.animator = LevelAnimator(model.animations if model else self._scene.animations, set(self.tagged("prop")))

    def tagged(self, kind: str) -> list[Node]:
        return [node for node in self._covered if self._tags[node].kind == kind]

    def build(self, progress: Progress) -> list[CollisionMesh]:
        _make_roots(self.tagged("prop"))
        _fill_empties(self._covered, self._tags, self._warn)
        meshes = [node for node, tag in self._tags.items() if node.parts and tag.kind in ("solid", "only", "ladder")]
        solids = []
        for done, node in enumerate(meshes):
            progress("Colliders", done / len(meshes))
            with _naming(node):
                solids.append(self._add_mesh(node))
        volumes = ("ladder", self._add_ladder), ("water", self._add_water)
        for kind, add in (*volumes, ("prop", self._add_prop), ("trigger", self._add_trigger)):
            for node in self.tagged(kind):
                with _naming(node):
                    add(self._tags[node], self._covered[node])
        return list(filter(None, solids))

    def hide_unseen(self) -> None:
        for node, tag in self._tags.items():
            if node.parts and tag.kind in ("only", "trigger", "spawn"):
                if node.children:  # hiding the node would hide them too
                    self._scene.add(parts=node.parts, instances=node.instances, parent=node, visible=False)
                    node.parts = ()
                else:
                    node.visible = False

    def _add_mesh(self, node: Node) -> CollisionMesh | None:
        vertices, triangles = self._scene.triangles([node])
        if not len(triangles):
            return None
        driver = self.animator.driver([node])
        if driver is None:
            return CollisionMesh.of(
                self._colliders.tie(self._world.add_mesh(vertices, triangles), node), vertices, triangles
            )
        if (
            node.skin
            and isinstance(driver, DeformingDriver)
            and len(triangles) > MOST_SKINNED
            and not self._tags[node].node
        ):
            return None
        position, rotation = driver.pose()
        local = (vertices - position) @ transforms.compose((0, 0, 0), rotation)[:3, :3].T
        platform = self._colliders.tie(self._world.add_mesh(local, triangles, kinematic=True), node)
        platform.teleport(position, rotation)
        self.animator.attach(platform, driver, triangles)
        return CollisionMesh.of(platform, vertices, triangles)

    def _add_prop(self, tag: Tag, nodes: list[Node]) -> None:
        """The first node must be a root, since it is posed in world space."""
        box = OrientedBox.around(self._scene, nodes)
        physics: dict[str, Any] = {"mass": PROP_MASS, "rotation": box.rotation} | tag.physics
        if tag.shape == "sphere" or (box.round and not tag.shape):
            prop = self._world.add_sphere(box.size.max() / 2, box.centre, **physics)
        else:
            prop = self._world.add_box(box.size, box.centre, **physics)
        x, y, z = box.offset
        self._colliders.follow(self._colliders.tie(prop, *nodes), (-x, -y, -z))

    def _add_ladder(self, tag: Tag, nodes: list[Node]) -> None:
        """Its node has the solid already, so the volume gets a node of its own."""
        holder = self._scene.add(parent=nodes[0])
        self._add_volume("ladder", ladder_box(self._scene, nodes), holder, self.animator.driver(nodes))

    def _add_water(self, tag: Tag, nodes: list[Node]) -> None:
        driver = self.animator.driver(nodes)
        if isinstance(driver, DeformingDriver) and is_surface(self._scene, nodes):
            driver = None  # waves
        self._add_volume("water", water_box(self._scene, nodes, self._world, bool(driver)), nodes[0], driver)
        for node in nodes:  # the surface shows from below, and lets the sun through
            node.casts_shadow = False
            node.parts = [(mesh, replace(material, double_sided=True)) for mesh, material in node.parts]

    def _add_volume(
        self, kind: Literal["ladder", "water"], box: OrientedBox, node: Node, driver: RigidDriver | None
    ) -> None:
        trigger = self._world.add_trigger(box.size, box.centre, rotation=box.rotation, kind=kind)
        self._colliders.tie(trigger, node)
        if driver:
            self.animator.attach(trigger, driver, EMPTY_BOX.triangles)

    def _add_trigger(self, tag: Tag, nodes: list[Node]) -> None:
        box = OrientedBox.around(self._scene, nodes)
        trigger = self._world.add_trigger(box.size, box.centre, rotation=box.rotation, props=tag.reports_props)
        self._colliders.tie(trigger, nodes[0])
        if driver := self.animator.driver(nodes):
            self.animator.attach(trigger, driver, EMPTY_BOX.triangles)
        for name in tag.plays:
            if not (playbacks := self.animator.find(name, nodes[0])):
                known = ", ".join(repr(playback.name) for playback in self.animator.playbacks[:10]) or "none"
                cause = f"which is no clip or animated node; the clips are {known}"
                self._warn(f"node {nodes[0].name!r} plays {name!r}, {cause}")
            for playback in playbacks:
                self.animator.connect(trigger, playback)


@contextmanager
def _naming(node: Node) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"node {node.name!r}: {error}") from None


def _make_roots(nodes: list[Node]) -> None:
    """All are read before any is changed, since a read after a change updates the whole scene."""
    places = [(node.world_matrix, all(link.visible for link in (node, *node.ancestors()))) for node in nodes]
    for node, (matrix, visible) in zip(nodes, places, strict=True):
        node.position, node.rotation, node.scale = transforms.decompose(matrix)
        node.visible, node.parent = visible, None


def _fill_empties(tagged: Iterable[Node], tags: dict[Node, Tag], warn: Warn) -> None:
    """An empty that should block gets a box, which is hidden as any other such mesh is."""
    for node in tagged:
        if tags[node].kind in ("only", "solid") and not any(below.parts for below in node.walk()):
            if tags[node].kind == "solid":
                warn(f"node {node.name!r} is marked as solid but has no mesh; -colonly would make it an unseen box")
            elif not any(tags[child].node is child and tags[child].kind == "only" for child in node.children):
                node.mesh = EMPTY_BOX

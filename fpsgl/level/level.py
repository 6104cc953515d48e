"""A scene, the world that it collides as, and where to start in it."""

import math
import os
import warnings
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from fpsgl._core import Character, Collider, Hit, Platform, Prop, StaticMesh, Trigger, World
from fpsgl.errors import LoadError, LoadWarning
from fpsgl.formats import Progress, load_scene_and_files
from fpsgl.level.colliders import Colliders
from fpsgl.level.machinery import Machinery
from fpsgl.level.marks import Mark, Warn, read_marks
from fpsgl.level.playback import Playback
from fpsgl.level.scale import scale_hint
from fpsgl.level.solids import EMPTY_BOX, Solid
from fpsgl.level.spawn import Capsule, find_spawn, marked_spawn, overhead_spawn
from fpsgl.scene import Material, Mesh, Node, Scene, transforms, values
from fpsgl.scene.values import Numbers, Vector

C = TypeVar("C", bound=Collider)

FALL = 10.0  # metres under the lowest solid at which a player has fallen out
LONGEST_STEP = values.between(0, 1e6)


def load_level(
    path: str | os.PathLike[str],
    scale: float = 1.0,
    *,
    up: str = "y",
    progress: Progress | None = None,
    root: str | os.PathLike[str] | None = None,
    radius: float = 0.3,
    height: float = 1.8,
    slope_limit: float = 45,
) -> "Level":
    """Reads a file as `load_scene` does, and makes it ready to walk for a player of that size."""
    capsule = Capsule.checked(radius, height, slope_limit)
    scene, files = load_scene_and_files(path, scale, up, progress, root)
    level = Level.__new__(Level)
    try:
        solids = level._build(scene, capsule, files, scale, progress)
    except ValueError as error:
        raise LoadError(path, f"cannot be made solid: {error}") from None
    if not solids:
        raise LoadError(path, "has no solid triangles to stand on")
    return level


class Level:
    """Makes a scene's nodes solid, as their names and extras say. The scene is taken over, not copied.

    Nodes added to the scene later are only drawn: the `add_` methods give a node and a collider together.
    """

    scene: Scene
    world: World
    spawn: Vector
    yaw: float
    colliders: dict[str, Collider]
    clips: dict[str, Playback]
    scale_hint: str | None  # a sentence, if the level seems far too large or small for the player
    files: tuple[Path, ...]  # that it was read from, the level file first

    def __init__(self, scene: Scene, *, radius: float = 0.3, height: float = 1.8, slope_limit: float = 45) -> None:
        self._build(values.instance_of(Scene)(scene, "scene"), Capsule.checked(radius, height, slope_limit))

    @property
    def floor_limit(self) -> float:
        """A player under this height has fallen out. It stays under every platform, wherever that goes."""
        lifts = (platform.position[1] - depth for platform, depth in self._depths.items() if platform.world)
        return min(self._floor_limit, min(lifts, default=math.inf) - FALL)

    @floor_limit.setter
    def floor_limit(self, height: float) -> None:
        self._floor_limit = values.between(-math.inf)(height, "floor_limit")

    def step(self, dt: float) -> None:
        """Advances the clips, their platforms and the world. Call it once a tick, before characters move."""
        self._machinery.step(LONGEST_STEP(dt, "dt"))
        self.world.step(dt)

    def pose(self, alpha: float = 1.0) -> None:
        """Puts the nodes of all that moves where they are at a share of the last tick. Call it before drawing."""
        self._machinery.pose(values.fraction(alpha, "alpha"))
        self._tied.pose(alpha)

    def snapshot(self) -> bytes:
        """The world's snapshot, the clips' clocks, and the shapes that they have made."""
        data = self._machinery.save() + self.world.snapshot()
        return self._checksum(data) + data

    def restore(self, data: bytes) -> None:
        check, data = bytes(memoryview(data)[:4]), bytes(data[4:])
        if check != self._checksum(data):
            raise ValueError("the snapshot is damaged, or is not of this level")
        size = self._machinery.state_size
        self.world.restore(data[size:])  # first, since it changes nothing if it refuses
        if self._machinery.load(data[:size]):
            self.world.restore(data[size:])  # a change of shape wakes what is near

    def node(self, collider: Collider | None) -> Node | None:
        """The node that draws the collider of a hit or an event."""
        return self._tied.nodes.get(collider) if collider else None

    def surface(self, hit: Hit | None) -> str:
        """The name of the material that was hit, or ""."""
        return self._tied.surface(hit) if hit else ""

    def surface_under(self, character: Character) -> str:
        """The name of the material that it stands on, or ""."""
        touches = [hit for hit in character.hits if hit.collider is character.ground]
        return self.surface(max(reversed(touches), key=lambda hit: hit.normal[1], default=None))

    def add_box(
        self, size: Numbers, position: Numbers, mass: float = 10, material: Material | None = None, **options: Any
    ) -> Prop:
        """A prop and its node. `options` are the keywords of `World.add_box`, such as `name`."""
        mesh = Mesh.box(size)
        prop = self.world.add_box(size, position, mass, **options)
        return self._draw(prop, mesh, material, prop.name)

    def add_sphere(
        self, radius: float, position: Numbers, mass: float = 1, material: Material | None = None, **options: Any
    ) -> Prop:
        mesh = Mesh.sphere(radius)
        prop = self.world.add_sphere(radius, position, mass, **options)
        return self._draw(prop, mesh, material, prop.name)

    def add_platform(
        self,
        mesh: Mesh,
        position: Numbers = (0, 0, 0),
        material: Material | None = None,
        *,
        rotation: Numbers = (0, 0, 0, 1),
        name: str = "",
    ) -> Platform:
        """A platform and its node. Call its `move_to` before each `step`."""
        vertices = _placed(mesh, position, rotation)
        platform = self.world.add_mesh(mesh.vertices, mesh.triangles, kinematic=True)
        self._draw(platform, mesh, material, name, position, rotation)
        self._reach_down(platform, vertices[:, 1].min(initial=math.inf))
        return platform

    def add_solid(
        self,
        mesh: Mesh,
        position: Numbers = (0, 0, 0),
        material: Material | None = None,
        *,
        rotation: Numbers = (0, 0, 0, 1),
        name: str = "",
    ) -> StaticMesh:
        """A mesh that never moves, and its node."""
        vertices = _placed(mesh, position, rotation)
        solid = self._draw(self.world.add_mesh(vertices, mesh.triangles), mesh, material, name, position, rotation)
        self._reach_down(solid, vertices[:, 1].min(initial=math.inf))
        return solid

    def add_trigger(
        self,
        size: Numbers,
        position: Numbers,
        material: Material | None = None,
        mesh: Mesh | None = None,
        *,
        rotation: Numbers = (0, 0, 0, 1),
        name: str = "",
        props: bool = False,
    ) -> Trigger:
        """A trigger and its node, which draws `mesh`, or the box if there is only a material, or else nothing."""
        mesh = mesh or (Mesh.box(size) if material else None)
        return self._draw(self.world.add_trigger(size, position, rotation=rotation, props=props), mesh, material, name)

    def remove(self, collider: Collider) -> None:
        """Takes out a collider, its node and whatever is under that node."""
        nodes, colliders = self._tied.remove(collider)
        self._machinery.forget(nodes, colliders)
        for gone in colliders:
            if isinstance(gone, Platform):
                self._depths.pop(gone, None)

    def _draw(self, collider: C, mesh: Mesh | None, material: Material | None, name: str, *pose: Numbers) -> C:
        try:
            if pose and isinstance(collider, Platform):
                collider.teleport(*pose)
            if isinstance(collider, Platform | Prop | Trigger):
                pose = collider.position, collider.rotation
            node = self.scene.add(mesh, material, name=name, position=pose[0], rotation=pose[1])
        except (TypeError, ValueError):
            self.world.remove(collider)
            raise
        self._tied.tie(collider, node)
        if isinstance(collider, Platform | Prop | Trigger):
            self._tied.follow(collider)
        return collider

    def _reach_down(self, collider: Collider, lowest: float) -> None:
        if isinstance(collider, Platform):
            self._depths[collider] = collider.position[1] - float(lowest)
        else:
            self._floor_limit = min(self._floor_limit, float(lowest) - FALL)

    def _checksum(self, data: bytes) -> bytes:
        return zlib.crc32(data, len(self._machinery.playbacks) + 1).to_bytes(4)

    def _build(
        self,
        scene: Scene,
        capsule: Capsule,
        files: tuple[Path, ...] = (),
        scale: float = 1,
        progress: Progress | None = None,
    ) -> list[Solid]:
        def warn(cause: str) -> None:
            warnings.warn(f"{files[0]}: {cause}" if files else cause, LoadWarning, stacklevel=2)

        self.scene, self.world, self.files = scene, World(), files
        self._tied = Colliders(scene, self.world)
        self.colliders = self._tied.named
        marks = read_marks([node for root in scene.roots for node in root.walk()], warn)
        covered: dict[Node, list[Node]] = defaultdict(list)  # by the node with the mark, which comes first
        for node, mark in marks.items():
            if mark.node:
                covered[mark.node].append(node)
        props = [node for node in covered if marks[node].kind == "prop"]
        self._machinery = Machinery(scene.animations, set(props))
        self.clips = {playback.name: playback for playback in reversed(self._machinery.playbacks)}
        _make_roots(props)
        _fill_empties(covered, marks, warn)

        meshes = [node for node, mark in marks.items() if node.parts and mark.kind in ("solid", "only")]
        solids = []
        for done, node in enumerate(meshes):
            if progress:
                progress("Colliders", done / len(meshes))
            with _naming(node):
                if solid := self._tied.add_mesh(node, marks[node], self._machinery):
                    solids.append(solid)
        for node in props:
            with _naming(node):
                self._tied.add_prop(marks[node], covered[node])
        for node, nodes in covered.items():
            if marks[node].kind == "trigger":
                with _naming(node):
                    self._tied.add_trigger(marks[node], nodes, self._machinery, warn)

        spawns = sorted((node for node in covered if marks[node].kind == "spawn"), key=lambda node: len(node.name))
        start = marked_spawn(scene, spawns[0]) if spawns else find_spawn(self.world, solids, capsule)
        self.spawn, self.yaw = start or overhead_spawn(solids)
        self.scale_hint = scale_hint(self.world, solids, capsule.height, scale)
        self._floor_limit = self.spawn[1] - FALL
        self._depths: dict[Platform, float] = {}  # from each one's origin down to its lowest point
        for solid in solids:
            self._reach_down(solid.collider, solid.bounds[0, 1])
        _hide_markers(scene, marks)
        if progress:
            progress("Colliders", 1)
        return solids


def _placed(mesh: Mesh, position: Numbers, rotation: Numbers) -> values.Array:
    matrix = transforms.compose(values.vector(position, "position"), values.quaternion(rotation, "rotation"))
    return transforms.transform(values.instance_of(Mesh)(mesh, "mesh").vertices, matrix)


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


def _fill_empties(marked: Iterable[Node], marks: dict[Node, Mark], warn: Warn) -> None:
    """An empty that should block gets a box, which is hidden as any other such mesh is."""
    for node in marked:
        if marks[node].kind in ("only", "solid") and not any(below.parts for below in node.walk()):
            if marks[node].kind == "solid":
                warn(f"node {node.name!r} is marked as solid but has no mesh; -colonly would make it an unseen box")
            elif not any(marks[child].node is child and marks[child].kind == "only" for child in node.children):
                node.mesh = EMPTY_BOX


def _hide_markers(scene: Scene, marks: dict[Node, Mark]) -> None:
    for node, mark in marks.items():
        if node.parts and mark.kind in ("only", "trigger", "spawn"):
            if node.children:  # hiding the node would hide them too
                scene.add(parts=node.parts, instances=node.instances, parent=node, visible=False)
                node.parts = ()
            else:
                node.visible = False

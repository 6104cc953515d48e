"""A scene, the world that it collides as, and where to start in it."""

import math
import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fpsgl._core import Character, Collider, Hit, NavMesh, Platform, Prop, StaticMesh, Trigger, World
from fpsgl.errors import LoadError, LoadWarning
from fpsgl.formats import Progress, load_scene_and_files
from fpsgl.formats.context import no_progress
from fpsgl.level import snapshots
from fpsgl.level.animator import LevelAnimator
from fpsgl.level.builder import LevelBuilder
from fpsgl.level.colliders import Colliders
from fpsgl.level.floor_limit import FloorLimit
from fpsgl.level.models import CollisionKind, ModelPlacer, ModelSource
from fpsgl.level.playback import ClipPlayback
from fpsgl.level.scale import scale_hint
from fpsgl.level.spawn import Capsule, find_spawn, overhead_spawn, tagged_spawn
from fpsgl.scene import Material, Mesh, Node, Scene, transforms, values
from fpsgl.scene.scene import Model
from fpsgl.scene.values import Numbers, Vector
from fpsgl.timing import Zone

if TYPE_CHECKING:
    from fpsgl.control import Settings
    from fpsgl.navigation import Agent, Agents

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
        solid = level._build(scene, capsule, files, scale, progress or no_progress)
    except ValueError as error:
        raise LoadError(path, f"cannot be made solid: {error}") from None
    if not solid:
        raise LoadError(path, "has no solid triangles to stand on")
    return level


class Level:
    """Makes a scene's nodes solid, as the tags in their names and extras say. The scene is taken over, not copied.

    Nodes added to the scene later are only drawn: the `add_` methods give a node and a collider together.
    """

    scene: Scene
    world: World
    spawn: Vector
    yaw: float
    colliders: dict[str, Collider]
    clips: dict[str, ClipPlayback]
    scale_hint: str | None  # a sentence, if the level seems far too large or small for the player
    files: tuple[Path, ...]  # that it was read from, the level file first
    _navmesh: NavMesh | None = None
    _agents: "Agents | None" = None

    def __init__(self, scene: Scene, *, radius: float = 0.3, height: float = 1.8, slope_limit: float = 45) -> None:
        values.instance_of(Scene)(scene, "scene")
        self._build(scene, Capsule.checked(radius, height, slope_limit), (), 1, no_progress)

    @property
    def floor_limit(self) -> float:
        """A player under this height has fallen out. It stays under every platform, wherever that goes."""
        return self._floor.height

    @floor_limit.setter
    def floor_limit(self, height: float) -> None:
        self._floor.highest = values.between(-math.inf)(height, "floor_limit")

    @property
    def navmesh(self) -> NavMesh:
        """For the level's capsule, built when first used. Agents that are added later take whichever is set here."""
        if self._navmesh is None:
            radius, height, slope_limit = self._capsule
            self._navmesh = NavMesh(self.world, radius, height, slope_limit=slope_limit)
        return self._navmesh

    @navmesh.setter
    def navmesh(self, navmesh: NavMesh) -> None:
        if values.instance_of(NavMesh)(navmesh, "navmesh").world is not self.world:
            raise ValueError("a level's navmesh must be of its own world")
        self._navmesh = navmesh

    @property
    def agents(self) -> "list[Agent]":
        return list(self._agents or ())

    @property
    def playbacks(self) -> list[ClipPlayback]:
        """Every clip of the level's own scene. Where some share a name, `clips` has only the first."""
        return list(self._animator.playbacks)

    def triggers_by_node(self) -> dict[Node, list[Trigger]]:
        """For each node that a trigger's clip moves, the triggers that run it."""
        return dict(self._animator.triggers_by_node())

    def has_fallen(self, foot: Numbers) -> bool:
        """Whether it is under `floor_limit`."""
        return self._floor.is_above(foot[1])

    def step(self, dt: float) -> None:
        """Advances the clips, their platforms, the world and agents. Call it once a tick, before players move."""
        dt = LONGEST_STEP(dt, "dt")
        for animator in self._animators:
            animator.step(dt, self.world)
        self.world.step(dt)
        if self._agents:
            with Zone("agents"):
                self._agents.step(dt)

    def pose(self, alpha: float = 1.0) -> None:
        """Puts the nodes of all that moves where they are at a share of the last tick. Call it before drawing."""
        alpha = values.fraction(alpha, "alpha")
        for animator in self._animators:
            animator.pose(alpha)
        self._bindings.pose(alpha)
        if self._agents:
            self._agents.pose(alpha)

    def snapshot(self) -> bytes:
        """The world's snapshot, the clips' clocks and the shapes that they have made, and what agents are doing."""
        return snapshots.save(self.world, self._animators, self._agents)

    def restore(self, data: bytes) -> None:
        snapshots.restore(data, self.world, self._animators, self._agents)

    def node(self, collider: Collider | None) -> Node | None:
        """The node that draws the collider of a hit or an event."""
        return self._bindings.nodes.get(collider) if collider else None

    def surface(self, hit: Hit | None) -> str:
        """The name of the material that was hit, or ""."""
        return self._bindings.surface(hit) if hit else ""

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
        return self._bindings.draw(prop, mesh, material, prop.name)

    def add_sphere(
        self, radius: float, position: Numbers, mass: float = 1, material: Material | None = None, **options: Any
    ) -> Prop:
        mesh = Mesh.sphere(radius)
        prop = self.world.add_sphere(radius, position, mass, **options)
        return self._bindings.draw(prop, mesh, material, prop.name)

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
        self._bindings.draw(platform, mesh, material, name, position, rotation)
        self._floor.keep_under(platform, vertices[:, 1].min(initial=math.inf))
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
        solid = self.world.add_mesh(vertices, mesh.triangles)
        self._bindings.draw(solid, mesh, material, name, position, rotation)
        self._floor.keep_under(solid, vertices[:, 1].min(initial=math.inf))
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
        trigger = self.world.add_trigger(size, position, rotation=rotation, props=props)
        return self._bindings.draw(trigger, mesh, material, name)

    def add_model(
        self,
        model: ModelSource,
        position: Numbers = (0, 0, 0),
        yaw: float = 0,
        scale: float | Numbers = 1,
        collision: CollisionKind = "solid",
        *,
        name: str | None = None,
        **options: Any,
    ) -> Any:
        """Places a copy of a file, which is read once, or of a scene. Copies share their meshes and BVHs.

        Each plays its own clips.
        Returns a `StaticMesh`, `Platform`, `Prop` or `Trigger`, or with `collision="none"` its `Node`.
        `options` are the keywords of `World.add_box` for a prop, or of `World.add_trigger` for a trigger.
        """
        placed, lowest = self._placer.place(model, position, yaw, scale, collision, name, options)
        self._floor.keep_under(placed, lowest)
        return placed

    def add_agent(
        self,
        foot: Numbers,
        model: ModelSource | None = None,
        speed: float = 3.5,
        *,
        navmesh: NavMesh | None = None,
        settings: "Settings | None" = None,
        **options: Any,
    ) -> "Agent":
        """A character that finds its own way, of its navmesh's size. `options` are yaw, name, layer and mask."""
        from fpsgl.navigation import Agents  # with the controller and animation, which a level alone does not need

        if navmesh is not None and values.instance_of(NavMesh)(navmesh, "navmesh").world is not self.world:
            raise ValueError("an agent's navmesh must be of its own world")
        self._agents = self._agents or Agents(self.scene)
        rigged = None if model is None else self._placer.scene_of(model)
        return self._agents.add(navmesh or self.navmesh, foot, rigged, speed, settings, **options)

    def model(self, placed: Any) -> Model:
        """The copy that `add_model` made, for an `Animator`. The level stops playing its clips."""
        root = self._root_of(placed)
        self._placer.animators.pop(root, None)
        return self._placer.models[root]

    def clips_of(self, placed: Any) -> dict[str, ClipPlayback]:
        """As `clips`, for one copy that `add_model` made."""
        animator = self._placer.animators.get(self._root_of(placed))
        return {playback.name: playback for playback in reversed(animator.playbacks)} if animator else {}

    def remove(self, collider: "Collider | Node | Model | Agent") -> None:
        """Takes out an agent; or a collider, a node or a model, with every node under it and their colliders."""
        if self._agents and self._agents.remove(collider):
            return
        thing = collider.root if isinstance(collider, Model) else collider
        if isinstance(thing, Node) and thing.scene is self.scene:
            node = thing
        elif isinstance(thing, Collider) and thing in self._bindings.nodes:
            node = self._bindings.nodes[thing]
        elif isinstance(thing, Collider) and thing.world is self.world:
            self.world.remove(thing)
            return
        else:
            raise ValueError(f"{thing!r} is not one of this level's colliders, nodes, models or agents")
        above = list(node.ancestors()) if node.scene else []
        nodes, colliders = self._bindings.remove(node)
        for node in nodes:
            self._placer.models.pop(node, None)
            self._placer.animators.pop(node, None)
        for animator in self._animator, *filter(None, map(self._placer.animators.get, above)):
            animator.forget(nodes, colliders)
        for gone in colliders:
            self._floor.forget(gone)

    @property
    def _animators(self) -> list[LevelAnimator]:
        return [self._animator, *self._placer.animators.values()]

    def _root_of(self, placed: Any) -> Node:
        root: Node = self._bindings.nodes.get(placed, placed)
        if root not in self._placer.models:
            raise ValueError(f"{placed!r} is not one of the models added to this level")
        return root

    def _build(self, scene: Scene, capsule: Capsule, files: tuple[Path, ...], scale: float, progress: Progress) -> bool:
        """Whether anything is solid."""

        def warn(cause: str) -> None:
            warnings.warn(f"{files[0]}: {cause}" if files else cause, LoadWarning, stacklevel=2)

        self.scene, self.world, self.files = scene, World(), files
        self._capsule = capsule
        self._bindings = Colliders(scene, self.world)
        self.colliders = self._bindings.named
        self._placer = ModelPlacer(self._bindings)
        builder = LevelBuilder(self._bindings, warn)
        self._animator, solids = builder.animator, builder.build(progress)
        self.clips = {playback.name: playback for playback in reversed(self._animator.playbacks)}
        spawn = min(builder.tagged("spawn"), key=lambda node: len(node.name), default=None)
        start = tagged_spawn(scene, spawn) if spawn else find_spawn(self.world, solids, capsule)
        self.spawn, self.yaw = start or overhead_spawn(solids)
        self.scale_hint = scale_hint(self.world, solids, capsule.height, scale)
        self._floor = FloorLimit(self.spawn[1])
        for solid in solids:
            self._floor.keep_under(solid.collider, solid.bounds[0, 1])
        builder.hide_unseen()
        progress("Colliders", 1)
        return bool(solids)


def _placed(mesh: Mesh, position: Numbers, rotation: Numbers) -> values.Array:
    matrix = transforms.compose(values.vector(position, "position"), values.quaternion(rotation, "rotation"))
    return transforms.transform(values.instance_of(Mesh)(mesh, "mesh").vertices, matrix)

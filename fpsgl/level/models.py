"""Models placed in a level. All copies of one share its meshes, and one collision mesh with its BVH."""

import math
import os
import warnings
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, Literal, TypeAlias, cast, get_args

import numpy as np

from fpsgl._core import Collider, Platform, Prop, TriangleMesh, Trigger
from fpsgl.errors import LoadWarning
from fpsgl.formats import load_scene
from fpsgl.formats.context import no_progress
from fpsgl.level.animator import LevelAnimator, moves
from fpsgl.level.builder import PROP_MASS, LevelBuilder
from fpsgl.level.colliders import Colliders
from fpsgl.level.shapes import THINNEST, OrientedBox, is_ball
from fpsgl.level.tags import read_tags
from fpsgl.level.volumes import ladder_box, water_box
from fpsgl.scene import Node, Scene, transforms, values
from fpsgl.scene.scene import Model
from fpsgl.scene.values import Array, Numbers, Vector

CollisionKind: TypeAlias = Literal["solid", "none", "only", "platform", "prop", "trigger", "ladder", "water"]
ModelSource: TypeAlias = str | os.PathLike[str] | Scene

UNSEEN = ("only", "trigger", "spawn")  # the tags of nodes that are not drawn
SOLID = ("solid", "only", "ladder", "prop")
VOLUMES = ("trigger", "ladder", "water")
KEPT_SCENES = 256  # a game may make a new one for every shot
INSTANCE_SCALES = (1e-3, 1e3)  # as the core allows


class Prefab:
    """What the copies of one scene have in common."""

    def __init__(self, scene: Scene, name: str) -> None:
        self.scene, self.name, self.signature = scene, name, signature(scene)
        self.tags = read_tags([node for root in scene.roots for node in root.walk()], partial(_warn, name))
        meshes = [node for node in self.tags if node.parts]
        self.solid = [node for node in meshes if self.tags[node].kind in SOLID]
        self.whole = self.solid or meshes  # so "Coin-trigger" has a size as a pickup
        self.unseen = [node for node in meshes if self.tags[node].kind in UNSEEN]
        self.is_all_unseen = self.unseen == meshes
        self.volumes: dict[Node, list[Node]] = defaultdict(list)  # by the node with the tag, which comes first
        for node, tag in self.tags.items():
            if tag.node and tag.kind in VOLUMES:
                self.volumes[tag.node].append(node)
        self.playable = _playable(scene)
        moved = {each.node for i in self.playable for each in scene.animations[i].channels if moves(each)}
        felt = [node for node in (*self.solid, *chain(*self.volumes.values())) if not node.skin]
        self.has_moving_colliders = any(not moved.isdisjoint((node, *node.ancestors())) for node in felt)
        self.has_moving_colliders |= bool(moved) and any(tag.plays for tag in self.tags.values())
        self._collision_meshes: dict[Vector, TriangleMesh] = {}

    @cached_property
    def geometry(self) -> tuple[Array, Array]:
        vertices, triangles = self.scene.triangles(self.whole)
        if not len(triangles):
            raise ValueError(f"{self.name or 'the model'} has no triangles to collide with; give collision='none'")
        return vertices, triangles

    @cached_property
    def bounds(self) -> Array:
        corners = self.geometry[0][self.geometry[1]]
        return np.array([corners.min((0, 1)), corners.max((0, 1))])

    @cached_property
    def is_round(self) -> bool:
        return is_ball(self.geometry[0][self.geometry[1]], *self.bounds)

    def collision_mesh(self, scale: Vector) -> TriangleMesh:
        if scale not in self._collision_meshes:
            self._collision_meshes[scale] = TriangleMesh(self.geometry[0] * scale, self.geometry[1])
        return self._collision_meshes[scale]


def _warn(name: str, cause: str) -> None:
    warnings.warn(f"{name}: {cause}" if name else cause, LoadWarning, stacklevel=2)


def _playable(scene: Scene) -> list[int]:
    """Clips that contend for a node, as a character's do, are for an `Animator` to choose among."""
    targets = [{(each.node, each.target) for each in clip.channels if moves(each)} for clip in scene.animations]
    users = Counter(chain(*targets))
    return [i for i, keys in enumerate(targets) if keys and all(users[key] == 1 for key in keys)]


def signature(scene: Scene) -> list[object]:
    """Changes when a scene is edited between two copies, so that each collides as it is drawn."""
    found: list[object] = [*scene.animations]
    for node in scene.nodes:
        arrays = (node.world_matrix, node.morph_weights, node.instances)
        found += node.name, node.parent, repr(node.extras), [part.mesh for part in node.parts]
        found += [array.tobytes() for array in arrays if array is not None]
    return found


class ModelPlacer:
    def __init__(self, colliders: Colliders) -> None:
        self._colliders, self._scene, self._world = colliders, colliders.scene, colliders.world
        self._files: dict[Path, Prefab] = {}
        self._scenes: dict[Scene, Prefab] = {}  # the most recently used last
        self.models: dict[Node, Model] = {}  # by their roots
        self.animators: dict[Node, LevelAnimator] = {}  # likewise, for those whose clips the level plays

    def place(
        self,
        source: ModelSource,
        position: Numbers,
        yaw: float,
        scale: float | Numbers,
        collision: CollisionKind,
        name: str | None,
        options: dict[str, Any],
    ) -> tuple[Collider | Node, float]:
        """Returns its collider, or its node if it has none, and the height of its lowest point that is ground."""
        values.one_of(*get_args(CollisionKind))(collision, "collision")
        if options and collision not in ("prop", "trigger"):
            raise TypeError(f"{', '.join(options)} cannot be given with collision={collision!r}")
        position = values.vector(position, "position")
        rotation = transforms.quat_from_euler(math.radians(values.between(-1e30)(yaw, "yaw")))
        scales = values.vector(cast(Numbers, (scale,) * 3 if np.isscalar(scale) else scale), "scale")
        if not all(scales):
            raise ValueError("scale must not be zero")
        prefab = self._prefab(source)
        name = prefab.name if name is None else name
        model = self._scene.add_scene(
            prefab.scene, animations=False, name=name, position=position, rotation=rotation, scale=scales
        )
        playing = model._replace(animations=[model.animations[i] for i in prefab.playable])
        if collision in ("solid", "only") and prefab.has_moving_colliders:
            lowest = self._add_node_by_node(playing, name)
            model.root.visible, self.models[model.root] = collision != "only", model
            return model.root, lowest
        try:
            is_fixed = collision in ("solid", "only", "ladder")
            has_collider = collision not in ("none", "water") and bool(prefab.solid or not (is_fixed and prefab.whole))
            collider = self._add_collider(prefab, model, collision, options) if has_collider else None
            if collision in ("ladder", "water"):
                volume = self._add_volume(collision, [model.root, *model.nodes.values()])
                collider = collider or volume
            elif is_fixed:
                for tagged, nodes in prefab.volumes.items():
                    self._add_volume(
                        prefab.tags[tagged].kind,
                        [model.nodes[node] for node in nodes],
                        prefab.tags[tagged].reports_props,
                    )
        except BaseException:
            self._colliders.remove(model.root)
            raise
        for node in prefab.unseen if is_fixed or not prefab.is_all_unseen else ():
            model.nodes[node].parts = ()  # hiding the node would hide its children too
        model.root.visible = collision != "only"
        self.models[model.root] = model
        if playing.animations:
            self.animators[model.root] = LevelAnimator(playing.animations, ())
        is_ground = has_collider and (is_fixed or collision == "platform")
        return collider or model.root, position[1] + min(prefab.bounds[:, 1] * scales[1]) if is_ground else math.inf

    def _add_node_by_node(self, model: Model, name: str) -> float:
        """As a level's own file is, so that colliders go with the clips. Returns the height of its lowest solid."""
        builder = LevelBuilder(self._colliders, partial(_warn, name), model)
        try:
            solids = builder.build(no_progress)
        except BaseException:
            self._colliders.remove(model.root)
            raise
        builder.hide_unseen()
        self.animators[model.root] = builder.animator
        return min((float(solid.bounds[0, 1]) for solid in solids), default=math.inf)

    def _add_volume(self, kind: str, nodes: list[Node], props: bool = False) -> Trigger:
        """As the tag of that kind does in a level's own file."""
        scene, world, holder = self._scene, self._world, nodes[0]
        if kind == "trigger":
            box = OrientedBox.around(scene, nodes)
            return self._colliders.tie(
                world.add_trigger(box.size, box.centre, rotation=box.rotation, props=props), holder
            )
        if kind == "ladder":
            box, holder = ladder_box(scene, nodes), scene.add(parent=holder)  # its own node may have the solid
        else:
            box = water_box(scene, nodes, world, moves=False)
            for node in nodes:  # so that the surface shows from below
                node.parts = [(mesh, replace(material, double_sided=True)) for mesh, material in node.parts]
        volume = world.add_trigger(box.size, box.centre, rotation=box.rotation, kind=cast(Any, kind))
        return self._colliders.tie(volume, holder)

    def scene_of(self, source: ModelSource) -> Scene:
        """A file is read once."""
        return source if isinstance(source, Scene) else self._prefab(source).scene

    def _prefab(self, source: ModelSource) -> Prefab:
        if isinstance(source, Scene):
            if source is self._scene:
                raise ValueError("a level cannot hold a copy of its own scene")
            known = self._scenes.pop(source, None)
            self._scenes[source] = known if known and known.signature == signature(source) else Prefab(source, "")
            if len(self._scenes) > KEPT_SCENES:
                del self._scenes[next(iter(self._scenes))]
            return self._scenes[source]
        if not isinstance(source, str | os.PathLike):
            raise TypeError(f"the model must be a path or a Scene, not {type(source).__name__}")
        if (path := Path(source).absolute()) not in self._files:
            self._files[path] = Prefab(load_scene(source), path.stem)
        return self._files[path]

    def _add_collider(self, prefab: Prefab, model: Model, collision: str, options: dict[str, Any]) -> Collider:
        root, world = model.root, self._world
        position, rotation, scales = root.position, root.rotation, root.scale
        origin: Vector = (0, 0, 0)
        collider: Collider
        if collision in ("prop", "trigger"):
            low, high = prefab.bounds * scales
            size = np.maximum(np.abs(high - low), THINNEST)
            x, y, z = ((low + high) / 2).tolist()
            centre, origin = transforms.rotate((x, y, z), rotation, position), (-x, -y, -z)
            physics: dict[str, Any] = {"mass": PROP_MASS} | options
            if collision == "trigger":
                collider = world.add_trigger(options.pop("size", size), centre, rotation=rotation, **options)
            elif prefab.is_round and len(set(np.abs(scales))) == 1:
                collider = world.add_sphere(size.max() / 2, centre, rotation=rotation, **physics)
            else:
                collider = world.add_box(size, centre, rotation=rotation, **physics)
        elif (
            collision != "platform" and len(set(scales)) == 1 and INSTANCE_SCALES[0] <= scales[0] <= INSTANCE_SCALES[1]
        ):
            collider = world.add_instance(prefab.collision_mesh((1, 1, 1)), position, rotation, scales[0])
        else:
            mesh = prefab.collision_mesh(scales)
            collider = world.add_instance(mesh, position, rotation, kinematic=collision == "platform")
        self._colliders.tie(collider, root, *(model.nodes[node] for node in prefab.whole))
        if isinstance(collider, Platform | Prop | Trigger):
            self._colliders.follow(collider, origin)
        return collider

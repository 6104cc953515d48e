"""A place in a scene, and what is drawn there."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from math import atan2, degrees, hypot, isfinite, pi, radians
from operator import not_
from typing import Any, Generic, NamedTuple, NoReturn, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from fpsgl.scene import transforms, values
from fpsgl.scene.lighting import Light
from fpsgl.scene.material import Material
from fpsgl.scene.mesh import Mesh
from fpsgl.scene.table import DISPLAY_COLUMNS, NEW_AXES, ROOT, TINT, TOUCHED, NodeTable, RowSelection
from fpsgl.scene.values import Array, Numbers, Quaternion, Vector

T = TypeVar("T")
VERTICAL = 1e-9  # an axis that leans less than this has no heading
NO_WEIGHTS = values.array((), "morph_weights", (None,))


class Part(NamedTuple):
    """A mesh with its material: what glTF calls a primitive."""

    mesh: Mesh
    material: Material


class _RemovedTable:
    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        raise ValueError("this node has been removed from its scene")


class _DisplayAttribute(Generic[T]):
    """A node's attribute that is one column of the table's `display`."""

    def __init__(self, column: str, load: Callable[[float], T], store: Callable[[T], float]) -> None:
        self._column, self._load, self._store = DISPLAY_COLUMNS.index(column), load, store

    def __get__(self, node: Node | None, _: object = None) -> T:
        return cast(T, self) if node is None else self._load(node._table.display[node._row, self._column])

    def __set__(self, node: Node, value: T) -> None:
        if node._table.display[node._row, self._column] != (number := self._store(value)):
            node._table.display[node._row, self._column] = number
            node._table.touch(node._row)


class Node:
    """Made by `Scene.add`. Its transform is relative to its parent.

    `visible`, `casts_shadow`, `shadow_only`, `opacity` and `tint` act on its descendants too. A hidden node casts no
    shadow and gives no light. `shadow_only` suits one's own body in first person. `opacity` fades it as one object,
    whatever its materials, and keeps its shadow.
    """

    __slots__ = (
        "__weakref__", "_children", "_id", "_instance_colors", "_instances", "_light", "_morph_weights", "_parent",
        "_parts", "_row", "_scene", "_skin", "_table", "extras", "name",
    )  # fmt: skip

    visible = _DisplayAttribute[bool]("visible", bool, bool)
    casts_shadow = _DisplayAttribute[bool]("casts_shadow", bool, bool)
    shadow_only = _DisplayAttribute[bool]("camera_visible", not_, not_)
    opacity = _DisplayAttribute[float]("opacity", float, lambda opacity: values.fraction(opacity, "opacity"))

    def __init__(self, scene: Any, table: NodeTable, name: str) -> None:
        self.name = name
        self.extras: dict[str, Any] = {}
        self._scene = scene
        self._table, self._row = table, table.allocate()
        self._id = int(table.ids[self._row])
        self._parent: Node | None = None
        self._children: dict[Node, None] = {}
        self._parts: tuple[Part, ...] = ()
        self._instances: Array | None = None
        self._instance_colors: Array | None = None
        self._morph_weights = NO_WEIGHTS
        self._light: Light | None = None
        self._skin: Skin | None = None

    def __repr__(self) -> str:
        return f"<Node {self._id} {self.name!r}>"

    @property
    def id(self) -> int:
        """Its number in captured frames: from 1, and never reused in its scene."""
        return self._id

    @property
    def row(self) -> int:
        """Its index in `Scene.buffers()`. Once it is removed, another node may take the row."""
        return self._row

    @property
    def scene(self) -> Any:
        """The `Scene` that holds it, or None once removed."""
        return self._scene

    @property
    def parent(self) -> Node | None:
        """Setting it keeps the local transform."""
        return self._parent

    @parent.setter
    def parent(self, parent: Node | None) -> None:
        parents = self._table.parents
        if parent is not None:
            if values.instance_of(Node)(parent, "parent")._scene is not self._scene:
                raise ValueError(f"the parent {parent} is not in this scene")
            if parent is self or (self._children and self in parent.ancestors()):
                raise ValueError(f"{self} cannot be its own ancestor")
        if self._parent is not None:
            del self._parent._children[self]
        if parent is not None:
            parent._children[self] = None
        self._parent, parents[self._row] = parent, ROOT if parent is None else parent._row
        self._table.touch(self._row)

    @property
    def children(self) -> tuple[Node, ...]:
        return tuple(self._children)

    def ancestors(self) -> Iterator[Node]:
        """Its parent first."""
        node = self
        while node._parent is not None:
            node = node._parent
            yield node

    def walk(self) -> Iterator[Node]:
        """This node and all below it, parents before their children."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node._children)

    def find(self, name: str) -> Node | None:
        return next((node for node in self.walk() if node.name == name), None)

    @property
    def position(self) -> Vector:
        return tuple(self._table.positions[self._row].tolist())

    @position.setter
    def position(self, position: Numbers) -> None:
        # Written out, because programs set it on thousands of nodes a frame.
        table, row = self._table, self._row
        try:
            x, y, z = position
            is_finite = isfinite(x) and isfinite(y) and isfinite(z)
        except (TypeError, ValueError):
            is_finite = False
        if not is_finite:
            raise values.not_a_vector(position, "position")
        coordinates, first = table.coordinates, 3 * row
        coordinates[first], coordinates[first + 1], coordinates[first + 2] = x, y, z
        table.flags[row] |= TOUCHED

    @property
    def rotation(self) -> Quaternion:
        return tuple(self._table.rotations[self._row].tolist())

    @rotation.setter
    def rotation(self, rotation: Numbers) -> None:
        parts, first = self._table.quaternions, 4 * self._row
        parts[first], parts[first + 1], parts[first + 2], parts[first + 3] = values.quaternion(rotation, "rotation")
        self._table.flags[self._row] = NEW_AXES

    @property
    def yaw(self) -> float:
        """Degrees about its parent's Y, growing to the left as a player's does. Setting it keeps pitch and roll."""
        (right_x, _, right_z), _, (back_x, _, back_z) = transforms.quat_axes(self.rotation)
        return degrees(atan2(back_x, back_z) if hypot(back_x, back_z) > VERTICAL else atan2(-right_z, right_x))

    @yaw.setter
    def yaw(self, yaw: float) -> None:
        turn = transforms.quat_from_euler(radians(values.between(-1e30)(yaw, "yaw") - self.yaw))
        self.rotation = transforms.quat_multiply(turn, self.rotation)

    def look_at(self, target: Numbers, *, upright: bool = False, model_front: bool = False) -> None:
        """Turns its -Z, along which cameras and lights point, to a point in the world other than its own.

        `upright` changes only the yaw. `model_front` turns +Z there instead, which is the front of a glTF model.
        """
        offset = np.subtract(values.vector(target, "target"), self.world_position)
        if self._parent is not None:
            offset = offset @ np.linalg.pinv(self._parent.world_matrix[:3, :3])
        x, y, z = (offset * (1, not upright, 1) * (-1 if model_front else 1)).tolist()
        if x or y or z:
            yaw = atan2(x, z) - pi if x or z else radians(self.yaw)
            self.rotation = transforms.quat_from_euler(yaw, atan2(y, hypot(x, z)))

    @property
    def tint(self) -> Vector:
        """Multiplies the colour of this node and its descendants, and of nothing else that shares their materials."""
        return tuple(self._table.display[self._row, TINT].tolist())

    @tint.setter
    def tint(self, tint: Numbers) -> None:
        if (color := values.color(tint, "tint")) != self.tint:
            self._table.display[self._row, TINT] = color
            self._table.touch(self._row)

    @property
    def scale(self) -> Vector:
        """May be set to one number."""
        return tuple(self._table.scales[self._row].tolist())

    @scale.setter
    def scale(self, scale: Numbers | float) -> None:
        scales = cast(Numbers, (scale, scale, scale) if not isinstance(scale, tuple) and np.isscalar(scale) else scale)
        self._table.scales[self._row] = values.vector(scales, "scale")
        self._table.stale[self._row] = NEW_AXES

    @property
    def matrix(self) -> Array:
        """4 x 4 in pyrr's layout: the translation is in row 3. Shear lasts until rotation or scale is set."""
        self._table.update()
        return np.array(self._table.local[self._row])

    @matrix.setter
    def matrix(self, matrix: ArrayLike) -> None:
        table, row, matrix = self._table, self._row, transforms.affine(matrix, "matrix")
        table.positions[row], table.rotations[row], table.scales[row] = transforms.decompose(matrix)
        table.local[row, :, :3], table.stale[row] = matrix[:, :3], TOUCHED

    @property
    def world_matrix(self) -> Array:
        self._table.update()
        return np.array(self._table.world[self._row])

    @property
    def world_position(self) -> Vector:
        self._table.update()
        return tuple(self._table.world[self._row, 3, :3].tolist())

    @property
    def parts(self) -> tuple[Part, ...]:
        return self._parts

    @parts.setter
    def parts(self, parts: Iterable[tuple[Mesh, Material]]) -> None:
        checked = tuple(Part(_mesh(mesh, "mesh"), _material(material, "material")) for mesh, material in parts)
        _check_joints(checked, self._skin)
        self._table.change_layout(self._row)
        self._parts = checked

    @property
    def mesh(self) -> Mesh | None:
        """That of its first part. Setting it replaces all parts, and keeps the first material."""
        return self._parts[0].mesh if self._parts else None

    @mesh.setter
    def mesh(self, mesh: Mesh | None) -> None:
        self.parts = () if mesh is None else [(mesh, self.material or Material())]

    @property
    def material(self) -> Material | None:
        """That of its first part. Setting it changes every part."""
        return self._parts[0].material if self._parts else None

    @material.setter
    def material(self, material: Material) -> None:
        self.parts = [(part.mesh, material) for part in self._parts]

    @property
    def instances(self) -> Array | None:
        """Copies of its parts, placed relative to it. Set [N, 3] positions or [N, 4, 4] matrices; get matrices."""
        return self._instances

    @instances.setter
    def instances(self, instances: ArrayLike | None) -> None:
        matrices = None
        if instances is not None and np.ndim(instances) == 3:
            matrices = transforms.affine(instances, "instances", (None,))
        elif instances is not None:
            matrices = transforms.compose(values.array(instances, "instances", (None, 3)))
            matrices.flags.writeable = False
        if getattr(matrices, "shape", None) != getattr(self._instances, "shape", None):
            self._table.change_layout(self._row)
            self._instance_colors = None
        self._table.touch(self._row)
        self._instances = matrices

    @property
    def instance_colors(self) -> Array | None:
        """A tint for each instance: sRGB [N, 3], or [N, 4] with opacity. A new number of instances clears them."""
        return self._instance_colors

    @instance_colors.setter
    def instance_colors(self, colors: ArrayLike | None) -> None:
        if colors is not None and self._instances is None:
            raise ValueError("set instances before instance_colors")
        count = 0 if self._instances is None else len(self._instances)
        self._instance_colors = None if colors is None else values.colors(colors, "instance_colors", count)
        self._table.touch(self._row)

    @property
    def morph_weights(self) -> Array:
        """One for each morph target of its meshes. Missing ones count as 0."""
        return self._morph_weights

    @morph_weights.setter
    def morph_weights(self, weights: ArrayLike) -> None:
        self._morph_weights = values.array(weights, "morph_weights", (None,))
        self._table.touch(self._row)

    @property
    def skin(self) -> Skin | None:
        """A skinned mesh follows its joints, and not this node's transform."""
        return self._skin

    @skin.setter
    def skin(self, skin: Skin | None) -> None:
        if skin is not None and values.instance_of(Skin)(skin, "skin").joints[0].scene is not self._scene:
            raise ValueError("the skin's joints are not in this scene")
        _check_joints(self._parts, skin)
        self._table.change_layout(self._row)
        self._skin = skin

    @property
    def light(self) -> Light | None:
        return self._light

    @light.setter
    def light(self, light: Light | None) -> None:
        light = None if light is None else values.instance_of(Light)(light, "light")
        self._table.change_layout(self._row)
        self._light = light

    def _retire(self) -> None:
        self._scene, self._table = None, cast(NodeTable, _RemovedTable())


class Skin:
    """`inverse_bind` is [joints, 4, 4], from the mesh's space to each joint's. It is the identity if left out."""

    def __init__(self, joints: Iterable[Node], inverse_bind: ArrayLike | None = None) -> None:
        self.joints = tuple(joints)
        self._selection = select_rows(self.joints)
        matrices = np.tile(np.eye(4), (len(self.joints), 1, 1)) if inverse_bind is None else inverse_bind
        self.inverse_bind = transforms.affine(matrices, "inverse_bind", (len(self.joints),))

    def matrices(self) -> Array:
        """From the mesh's space to the world, for each joint as it stands now."""
        table = self._selection.table
        table.update()
        return table.hierarchy.joint_matrices(self._selection.rows(), self.inverse_bind)


def select_rows(nodes: tuple[Node, ...]) -> RowSelection:
    if not nodes or any(node.scene is None or node.scene is not nodes[0].scene for node in nodes):
        raise ValueError("a group needs one or more nodes, all in the same scene")
    return RowSelection(nodes[0]._table, [node.row for node in nodes])


_mesh, _material = values.instance_of(Mesh), values.instance_of(Material)


def _check_joints(parts: Iterable[Part], skin: Skin | None) -> None:
    for mesh, _ in parts:
        if skin is not None and mesh.joints is not None:
            highest = mesh.influences[0].max(initial=0)
            if highest >= len(skin.joints):
                raise ValueError(f"the mesh uses joint {highest}, but the skin has only {len(skin.joints)}")

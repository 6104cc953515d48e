"""Perspective and orthographic cameras."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from pyrr import matrix44

from fpsgl.scene import values
from fpsgl.scene.framing import Framing
from fpsgl.scene.node import Node
from fpsgl.scene.scene import Scene
from fpsgl.scene.transforms import dot, normalized, quat_axes, quat_from_euler
from fpsgl.scene.values import Array, Numbers, Quaternion, Vector
from fpsgl.scene.view_model import ViewModel

_field_of_view, _height = values.between(1e-3, 179), values.optional(values.positive)


@dataclass(frozen=True)
class Fog:
    """A dense medium that a camera is in, such as water or smoke. It hides the sky and unlit things too."""

    color: Numbers
    distance: float  # metres at which it hides half of a surface
    top: float = math.inf  # the height at which it ends, such as the water's surface

    def __post_init__(self) -> None:
        color, distance = values.color(self.color, "color"), values.between(1e-6)(self.distance, "distance")
        vars(self).update(color=color, distance=distance, top=values.between(-1e30, math.inf)(self.top, "top"))


_fog, _view_model = values.optional(values.instance_of(Fog)), values.optional(values.instance_of(ViewModel))
_perspective = lru_cache(maxsize=8)(matrix44.create_perspective_projection)


@dataclass(frozen=True, eq=False, init=False)
class Camera:
    """Looks along its own -Z. `fov` is vertical, in degrees. It does not change: make one for each frame.

    With `ortho_height` it is orthographic, and shows so many metres from the bottom of the picture to the top.
    """

    position: Vector
    rotation: Quaternion
    fov: float
    near: float
    far: float
    ortho_height: float | None
    fog: Fog | None  # in place of the environment's
    view_model: ViewModel | None  # what it holds in front of it

    def __init__(
        self,
        position: Numbers = (0, 0, 0),
        rotation: Numbers = (0, 0, 0, 1),
        fov: float = 60,
        near: float = 0.05,
        far: float = 10_000,
        *,
        ortho_height: float | None = None,
        fog: Fog | None = None,
        view_model: ViewModel | None = None,
    ) -> None:
        if not 0 < near < far < math.inf:
            raise ValueError(f"near and far must be finite, with 0 < near < far, not {near!r} and {far!r}")
        position, rotation = values.vector(position, "position"), values.quaternion(rotation, "rotation")
        fov = _field_of_view(fov, "fov")
        vars(self).update(position=position, rotation=rotation, fov=fov, near=float(near), far=float(far))
        vars(self).update(ortho_height=_height(ortho_height, "ortho_height"), fog=_fog(fog, "fog"))
        vars(self)["view_model"] = _view_model(view_model, "view_model")

    @classmethod
    def look_at(
        cls,
        eye: Numbers,
        target: Numbers,
        fov: float = 60,
        near: float = 0.05,
        far: float = 10_000,
        *,
        ortho_height: float | None = None,
        fog: Fog | None = None,
    ) -> "Camera":
        """Level with the horizon. Looking straight down, the top of the picture is towards -Z."""
        eye = values.vector(eye, "eye")
        x, y, z = (end - start for end, start in zip(values.vector(target, "target"), eye, strict=True))
        if not (x or y or z):
            raise ValueError("eye and target must differ")
        yaw = math.atan2(-x, -z) if x or z else 0.0
        rotation = quat_from_euler(yaw, math.atan2(y, math.hypot(x, z)))
        return cls(eye, rotation, fov, near, far, ortho_height=ortho_height, fog=fog)

    @classmethod
    def framing(cls, subject: Scene | Node, aspect: float = 16 / 9, side: Numbers | None = None) -> "Camera":
        """One whose picture a scene or a node fills. `side` is the direction to look from: by default, a good one."""
        framing = Framing(subject)
        rotation = cls.look_at(framing.best_side() if side is None else side, (0, 0, 0)).rotation
        eye, *lens = framing.fit(np.array(quat_axes(rotation)), values.positive(aspect, "aspect"))
        return cls(eye, rotation, *lens)

    @property
    def right(self) -> Vector:
        return quat_axes(self.rotation)[0]

    @property
    def up(self) -> Vector:
        return quat_axes(self.rotation)[1]

    @property
    def forward(self) -> Vector:
        x, y, z = quat_axes(self.rotation)[2]
        return 0 - x, 0 - y, 0 - z  # never -0.0

    def view_matrix(self) -> Array:
        """World to camera, in pyrr's layout: `point @ view @ projection`."""
        axes = quat_axes(self.rotation)
        rows = *zip(*axes, (0, 0, 0), strict=True), (*(-dot(axis, self.position) for axis in axes), 1)
        return np.array(rows, float)

    def projection_matrix(self, aspect: float) -> Array:
        """`aspect` is width over height."""
        if self.ortho_height is None:
            return np.array(_perspective(self.fov, float(aspect), self.near, self.far, float))
        x, y = self.reach(aspect)
        return np.asarray(matrix44.create_orthogonal_projection(-x, x, -y, y, self.near, self.far, float))

    def reach(self, aspect: float) -> tuple[float, float]:
        """Metres from the middle of the picture to its side and to its top, at a depth of 1 m."""
        up = math.tan(math.radians(self.fov) / 2) if self.ortho_height is None else self.ortho_height / 2
        return up * aspect, up

    def ray(self, pixel: ArrayLike, size: tuple[int, int]) -> tuple[Array, Array]:
        """The origin and unit direction of the ray through (x, y), or [N, 2] of them, in a picture of that size.

        Pixels are counted from the top left corner, so the middle of the first is (0.5, 0.5).
        """
        pixels = values.array(pixel, "pixel", (2,) if np.ndim(pixel) == 1 else (None, 2))
        across = ((pixels - np.divide(size, 2)) * self._pixel_size(size)) @ np.array([self.right, self.up])
        nothing = np.zeros_like(across)
        if self.ortho_height is None:
            return nothing + self.position, normalized(across + self.forward)
        return across + self.position, nothing + self.forward

    def project(self, point: ArrayLike, size: tuple[int, int]) -> Array:
        """Where a point, or [N, 3] of them, falls: x and y as `ray` takes them, and depth as in a `Frame`.

        Behind the camera, depth is negative and x and y are NaN.
        """
        points = values.array(point, "point", (3,) if np.ndim(point) == 1 else (None, 3))
        local = (points - self.position) @ np.array([self.right, self.up, self.forward]).T
        depth = local[..., 2:]
        spread = np.where(depth > 0, depth if self.ortho_height is None else 1, np.nan)
        return np.concatenate([local[..., :2] / spread / self._pixel_size(size) + np.divide(size, 2), depth], axis=-1)

    def _pixel_size(self, size: tuple[int, int]) -> Array:
        _, height = (values.positive(side, "size") for side in size)
        side = 2 * self.reach(1)[1] / height
        return np.array([side, -side])

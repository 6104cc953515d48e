"""A perspective camera."""

import math

import numpy as np
from pyrr import matrix44

from fpsgl.scene import values
from fpsgl.scene.values import Array, Numbers, Quaternion, Vector

_field_of_view = values.between(1e-3, 179)


class Camera:
    """Looks along its own -Z. `fov` is vertical, in degrees. It does not change: make one for each frame."""

    __slots__ = ("_far", "_fov", "_near", "_position", "_rotation")

    def __init__(
        self,
        position: Numbers = (0, 0, 0),
        rotation: Numbers = (0, 0, 0, 1),
        fov: float = 60,
        near: float = 0.05,
        far: float = 10_000,
    ) -> None:
        if not 0 < near < far < math.inf:
            raise ValueError(f"near and far must be finite, with 0 < near < far, not {near!r} and {far!r}")
        self._position = values.vector(position, "position")
        self._rotation = values.quaternion(rotation, "rotation")
        self._fov: float = _field_of_view(fov, "fov")
        self._near, self._far = float(near), float(far)

    @classmethod
    def look_at(
        cls, eye: Numbers, target: Numbers, fov: float = 60, near: float = 0.05, far: float = 10_000
    ) -> "Camera":
        """Level with the horizon. Looking straight down, the top of the picture is towards -Z."""
        eye = values.vector(eye, "eye")
        x, y, z = (end - start for end, start in zip(values.vector(target, "target"), eye, strict=True))
        if not (x or y or z):
            raise ValueError("eye and target must differ")
        half_yaw = math.atan2(-x, -z) / 2 if x or z else 0.0
        half_pitch = math.atan2(y, math.hypot(x, z)) / 2
        sy, cy, sp, cp = math.sin(half_yaw), math.cos(half_yaw), math.sin(half_pitch), math.cos(half_pitch)
        return cls(eye, (cy * sp, sy * cp, -sy * sp, cy * cp), fov, near, far)

    @property
    def position(self) -> Vector:
        return self._position

    @property
    def rotation(self) -> Quaternion:
        return self._rotation

    @property
    def fov(self) -> float:
        return self._fov

    @property
    def near(self) -> float:
        return self._near

    @property
    def far(self) -> float:
        return self._far

    @property
    def right(self) -> Vector:
        x, y, z, w = self._rotation
        return 1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)

    @property
    def up(self) -> Vector:
        x, y, z, w = self._rotation
        return 2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)

    @property
    def forward(self) -> Vector:
        x, y, z, w = self._rotation
        return -2 * (x * z + y * w), 2 * (x * w - y * z), 2 * (x * x + y * y) - 1

    def view_matrix(self) -> Array:
        """World to camera, in pyrr's layout: `point @ view @ projection`."""
        eye = np.array(self._position)
        return np.asarray(matrix44.create_look_at(eye, eye + self.forward, np.array(self.up), dtype=float))

    def projection_matrix(self, aspect: float) -> Array:
        """`aspect` is width over height."""
        return np.asarray(matrix44.create_perspective_projection(self._fov, aspect, self._near, self._far, dtype=float))

    def __repr__(self) -> str:
        return f"Camera({self._position}, {self._rotation}, fov={self._fov}, near={self._near}, far={self._far})"

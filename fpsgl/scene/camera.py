"""A perspective camera."""

import math
from dataclasses import dataclass

import numpy as np
from pyrr import matrix44

from fpsgl.scene import values
from fpsgl.scene.transforms import quat_axes, quat_from_euler
from fpsgl.scene.values import Array, Numbers, Quaternion, Vector

_field_of_view = values.between(1e-3, 179)


@dataclass(frozen=True, eq=False, init=False)
class Camera:
    """Looks along its own -Z. `fov` is vertical, in degrees. It does not change: make one for each frame."""

    position: Vector
    rotation: Quaternion
    fov: float
    near: float
    far: float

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
        position, rotation = values.vector(position, "position"), values.quaternion(rotation, "rotation")
        fov = _field_of_view(fov, "fov")
        vars(self).update(position=position, rotation=rotation, fov=fov, near=float(near), far=float(far))

    @classmethod
    def look_at(
        cls, eye: Numbers, target: Numbers, fov: float = 60, near: float = 0.05, far: float = 10_000
    ) -> "Camera":
        """Level with the horizon. Looking straight down, the top of the picture is towards -Z."""
        eye = values.vector(eye, "eye")
        x, y, z = (end - start for end, start in zip(values.vector(target, "target"), eye, strict=True))
        if not (x or y or z):
            raise ValueError("eye and target must differ")
        yaw = math.atan2(-x, -z) if x or z else 0.0
        return cls(eye, quat_from_euler(yaw, math.atan2(y, math.hypot(x, z))), fov, near, far)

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
        view, axes = np.eye(4), np.array(quat_axes(self.rotation))
        view[:3, :3], view[3, :3] = axes.T, -axes @ self.position
        return view

    def projection_matrix(self, aspect: float) -> Array:
        """`aspect` is width over height."""
        return np.asarray(matrix44.create_perspective_projection(self.fov, aspect, self.near, self.far, dtype=float))

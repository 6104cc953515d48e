"""What the player holds in first person."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from fpsgl.scene import transforms, values
from fpsgl.scene.node import Node
from fpsgl.scene.scene import Scene
from fpsgl.scene.transforms import clamp
from fpsgl.scene.values import Array, Numbers, Quaternion, Vector

SHRINK = 0.2  # it is lit as if so much smaller and nearer, which keeps it inside the player's capsule
PIVOT = 0.1, -0.2, -0.25  # about where the wrist is
STIFFNESS, DAMPING = 17.0, 0.6  # of the spring that holds it: radians a second, and a share of critical
KICK_PEAK = 0.5 / STIFFNESS  # how far a unit of speed throws that spring
TURN_LAG, MOST_LAG = 0.018, 0.09  # seconds that it trails a turn by, and the most radians
MOVE_LAG, MOST_SPEED = 0.003, 10.0  # metres that it trails by for each m/s, up to this speed
BOB, STRIDE, WALK = (0.009, 0.006), 3.4, 5.0  # metres across and up; metres for two steps; m/s of a full bob
LOWERED = 0, 0.02, 0.0, 0.4, -0.17, -0.45
LONGEST_STEP = 1 / 120  # of the spring
LIMITS = {"fov": values.between(1, 170), "sway": values.between(0, 10)}


class Holder(Protocol):
    """What it reads of the `Camera` that holds it."""

    @property
    def position(self) -> Vector: ...
    @property
    def rotation(self) -> Quaternion: ...
    @property
    def fov(self) -> float: ...


class ViewModel(Scene):
    """A scene in the camera's space: x is right, y is up and -z is ahead. It is drawn over the level, in its light."""

    def __init__(self) -> None:
        super().__init__()
        self.fov, self.sway, self.visible = 55.0, 1.0, True
        self._rig = super().add(name="view model")
        # Three of position, then yaw, pitch and roll.
        self._offset, self._before, self._shown, self._speed = ([0.0] * 6 for _ in range(4))
        self._stride = self._lowered_for = 0.0
        self._kept: set[Node] = set()
        self._last_rotation: Numbers | None = None

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, LIMITS[name](value, name) if name in LIMITS else value)

    @property
    def nodes(self) -> list[Node]:
        return super().nodes[1:]

    @property
    def roots(self) -> list[Node]:
        return [node for node in self.nodes if node.parent in (None, self._rig)]

    def add(self, *args: Any, parent: Node | None = None, **options: Any) -> Node:
        return super().add(*args, parent=parent or self._rig, **options)

    def kick(self, back: float = 0.05, up: float = 4.0, roll: float = 0.0) -> None:
        """Recoil: throws it about so many metres back and degrees round, and it springs home."""
        back, up, roll = values.vector((back, up, roll), "back, up and roll")
        for axis, reach in (2, back), (4, math.radians(up)), (5, math.radians(roll)):
            self._speed[axis] += reach / KICK_PEAK

    def lower(self, seconds: float) -> None:
        """Tips it down and aside for a while, as for a reload or a change of weapon."""
        self._lowered_for = values.between(0, math.inf)(seconds, "seconds")

    def to_world(self, at: Node | Numbers, camera: Holder) -> Vector:
        """The point in the level that shows where this node or point does, such as a tracer's start."""
        point = at.world_position if isinstance(at, Node) else values.vector(at, "at")
        position, rotation = _swayed(self._offset)
        x, y, z = transforms.rotate(point, rotation, position)
        widening = math.tan(math.radians(camera.fov) / 2) / math.tan(math.radians(self.fov) / 2)
        return transforms.rotate((x * widening, y * widening, z), camera.rotation, camera.position)

    # An `App` calls these.

    def update(self, dt: float, rotation: Numbers, velocity: Numbers = (0, 0, 0), on_ground: bool = True) -> None:
        """Sways it for a step in which the camera came to this rotation, and moved at this velocity."""
        last, self._last_rotation = self._last_rotation, rotation
        if not (self._rig.children and dt > 0):
            return
        self.effects.update(dt)
        inverse = transforms.quat_inverse(rotation)
        x, y, _, w = transforms.quat_multiply(inverse, rotation if last is None else last)
        yaw, pitch = (clamp(part * math.copysign(2 * TURN_LAG / dt, w), MOST_LAG) for part in (y, x))
        right, up, back = (clamp(part, MOST_SPEED) * MOVE_LAG for part in transforms.rotate(velocity, inverse))
        pace = math.hypot(velocity[0], velocity[2]) * on_ground
        self._stride += 2 * math.pi * min(pace, MOST_SPEED) * dt / STRIDE
        share, is_lowered = min(pace / WALK, 1), self._lowered_for > 0
        across, high = BOB[0] * math.sin(self._stride) * share, BOB[1] * math.cos(2 * self._stride) * share
        self._lowered_for -= dt
        self._before, steps = self._offset.copy(), math.ceil(min(dt, 1) / LONGEST_STEP)
        for axis, lag in enumerate((across - right, high - up, -back, yaw, pitch, yaw / 2 - 2 * right)):
            rest, offset, speed = self.sway * lag + LOWERED[axis] * is_lowered, self._offset[axis], self._speed[axis]
            for step in [min(dt, 1) / steps] * steps:
                speed += step * STIFFNESS * (STIFFNESS * (rest - offset) - 2 * DAMPING * speed)
                offset += step * speed
            self._offset[axis], self._speed[axis] = offset, speed
        self.pose()

    def pose(self, alpha: float = 1.0) -> None:
        self._shown = list(transforms.lerp(self._before, self._offset, alpha))
        self.effects.pose(alpha)

    def keep(self) -> None:
        """What it holds now survives `clear`."""
        self._kept = set(self.roots)

    def clear(self) -> None:
        for node in self.roots:
            if node not in self._kept:
                self.remove(node)
        self.effects.clear()
        self._last_rotation, self._lowered_for = None, 0.0

    # For a renderer

    @property
    def shows(self) -> bool:
        return bool(self.visible and self._rig.children)

    @contextmanager
    def held_by(self, camera: Holder) -> Iterator[None]:
        """Meanwhile its nodes are along the world's axes, and relative to the eye."""
        rig = self._rig
        (rig.position, rig.rotation), rig.scale = self._held(camera), (SHRINK,) * 3
        try:
            yield
        finally:
            rig.position, rig.rotation, rig.scale = (0, 0, 0), transforms.IDENTITY, (1, 1, 1)

    def placement(self, camera: Holder) -> Array:
        return transforms.compose_exact(*self._held(camera), (SHRINK,) * 3)

    def _held(self, camera: Holder) -> tuple[Vector, Quaternion]:
        position, rotation = _swayed(self._shown)
        shrunk = [SHRINK * part for part in position]
        return transforms.rotate(shrunk, camera.rotation), transforms.quat_multiply(camera.rotation, rotation)


def _swayed(offset: list[float]) -> tuple[Vector, Quaternion]:
    """The pose that turns it about the pivot, and shifts it."""
    rotation, moved = transforms.quat_from_euler(*offset[3:]), [a + b for a, b in zip(PIVOT, offset, strict=False)]
    return transforms.rotate([-part for part in PIVOT], rotation, moved), rotation

"""Turns a humanoid's spine and head towards a point."""

import math

from fpsgl._core import Poser
from fpsgl.animation.rig import UP, Rig, catch_up, difference, facing
from fpsgl.scene.transforms import clamp
from fpsgl.scene.values import Vector

WIDEST_YAW, STEEPEST_PITCH = 100.0, 65.0  # degrees
BEHIND = 150.0  # degrees: it gives up on a point that is further round, and so never whips from side to side
SPINE_SHARE = 0.35
DAMPING = 0.12  # seconds
NEGLIGIBLE = 0.01  # degrees


class LookAt:
    def __init__(self) -> None:
        self.target: Vector | None = None
        self.aim = 0.0  # degrees by which the spine and arms pitch up, as well
        self.is_active = False
        self._yaw = self._pitch = self._aim = 0.0

    def advance(self, poser: Poser, rig: Rig, body_yaw: float, dt: float) -> None:
        yaw = pitch = 0.0
        if self.target:
            x, y, z = difference(self.target, poser.point((rig.neck or rig.spine)[-1]))
            yaw = math.remainder(math.degrees(math.atan2(-x, -z)) - body_yaw, 360)
            pitch = math.degrees(math.atan2(y, math.hypot(x, z)))
            yaw, pitch = (0, 0) if abs(yaw) > BEHIND else (clamp(yaw, WIDEST_YAW), clamp(pitch, STEEPEST_PITCH))
        share = catch_up(dt, DAMPING)
        self._yaw += (yaw - self._yaw) * share
        self._pitch += (pitch - self._pitch) * share
        self._aim += (clamp(self.aim, STEEPEST_PITCH) - self._aim) * catch_up(dt, DAMPING / 2)
        self.is_active = bool(self.target) or abs(self._yaw) + abs(self._pitch) + abs(self._aim) > NEGLIGIBLE

    def apply(self, poser: Poser, rig: Rig, body_yaw: float) -> None:
        spine, right = SPINE_SHARE if rig.neck else 1, facing(body_yaw - 90)
        pitch = self._pitch - self._aim if self.target else self._pitch
        # The arms and the neck take what the spine leaves of an aim.
        for bone in (*(arm.upper for arm in rig.arms), *rig.neck[:1]):
            poser.turn(bone, right, self._aim / 2)
        for bones, share, aim in (rig.neck, 1 - spine, 0), (rig.spine, spine, self._aim / 2):
            for bone in reversed(bones):
                poser.turn(bone, right, (pitch * share + aim) / len(bones))
        for bones, share in (rig.spine, spine), (rig.neck, 1 - spine):
            for bone in bones:
                poser.turn(bone, UP, self._yaw * share / len(bones))

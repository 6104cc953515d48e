"""Foot IK. The core places the feet (core/skeletal/foot_ik.pxd), from the stride and from what carries the body."""

import math

from fpsgl._core import Character, Collider, FootPlacer, Platform, Poser, Prop
from fpsgl.animation.locomotion import Locomotion, LocomotionParameters
from fpsgl.animation.rig import Rig, difference
from fpsgl.scene.transforms import quat_inverse, quat_multiply, rotate
from fpsgl.scene.values import Quaternion, Vector

NOT_CARRIED = (0.0, 0.0, 0.0), 0.0, 0.0


class FootIK:
    def __init__(self, rig: Rig) -> None:
        self.placer = FootPlacer(rig)
        self._carrier: tuple[Collider, Vector, Quaternion] | None = None

    def advance(
        self, poser: Poser, body: Character, locomotion: Locomotion, motion: LocomotionParameters, yaw: float, dt: float
    ) -> None:
        """Reads the animated pose, whose legs face `yaw`."""
        on_ground = motion.grounded and motion.state not in locomotion.modes
        stride = motion.position, yaw, locomotion.height, motion.speed, on_ground, locomotion.is_standing
        self.placer.advance(poser, body, *stride, locomotion.footfalls(motion), self._carried(body, motion), dt)

    def _carried(self, body: Character, motion: LocomotionParameters) -> tuple[Vector, float, float]:
        """How far a platform collides from where it is drawn; and its rise and turn since the last frame."""
        carrier, last, self._carrier, position = body.ground, self._carrier, None, motion.position
        if not isinstance(carrier, Platform | Prop):
            return NOT_CARRIED
        origin, rotation = carrier.pose(motion.alpha)
        local = rotate(difference(position, origin), quat_inverse(rotation))
        lag = difference(rotate(local, carrier.rotation, carrier.position), position)
        self._carrier = carrier, origin, rotation
        if not (last and last[0] is carrier):
            return lag, 0.0, 0.0
        _, y, _, w = quat_multiply(rotation, quat_inverse(last[2]))
        return lag, position[1] - rotate(local, last[2], last[1])[1], math.degrees(2 * math.atan2(y, w))

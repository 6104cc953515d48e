"""The locomotion state machine: from how a body moves to a pose, frame by frame. Its state is only for looks."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from fpsgl.animation.animation_set import STRIDE_PHASE, AnimationSet
from fpsgl.animation.blend_space import BlendSpace1D
from fpsgl.animation.poses import blend
from fpsgl.scene.values import Array, Vector

AIR_STATES = "jump", "fall"
# Seconds that each cross-fade takes.
GAIT_FADE, TAKE_OFF_FADE, TOUCH_DOWN_FADE, FALL_FADE = 0.2, 0.12, 0.1, 0.45
# A body that starts or stops at once still needs time to move its limbs: the shown speed, in body heights a second,
# changes by at most the greater of these each second.
SPEED_CHANGE, RELATIVE_SPEED_CHANGE = 5.0, 12.0
LEAP_WEIGHT = 0.8  # how much of a running jump is the stride that began it
LEAP_SWEEP = 0.1  # of a cycle: how far that stride goes on while the body rises
HARD_LANDING = 5.0  # body heights a second at which a landing plays in full
LONGEST_LANDING = 0.7  # seconds: a longer clip is hurried
LANDING_STOPS_AT = 0.4  # body heights a second, above which the legs are busy walking


class LocomotionParameters(NamedTuple):
    """How a body moves in one frame, whoever steers it."""

    position: Vector  # of its soles
    yaw: float = 0.0  # degrees
    speed: float = 0.0  # horizontal, m/s
    phase: float = 0.0  # of the walk cycle: the left foot plants at 0, and the right at 0.5
    gait: str = "walk"
    state: str = "walk"  # any but "jump" and "fall" plays the gait
    grounded: bool = True
    vertical_speed: float = 0.0
    jump_leg: float = 0.0  # -1 to 1: which leg led at take-off, and how strongly
    strafe: float = 0.0  # degrees from `yaw` to the way that it goes


class Locomotion:
    def __init__(self, animations: AnimationSet) -> None:
        self.animations, self.height = animations, 1.0
        self._crouches: dict[str, BlendSpace1D] = {}
        self._clock = self._speed = self._air = self._fall = self._rise = self._leg = 0.0
        self._vertical_speed = self._take_off_speed = self._impact = 0.0
        self._since_landing = math.inf
        self._state = "idle"
        self._weights: dict[BlendSpace1D, float] = {}

    def fit(self, height: float, crouches: Mapping[str, float]) -> None:
        """The body's heights in metres: standing, and in each gait that crouches."""
        self.height = height
        self._crouches = {gait: self.animations.crouch(low / height) for gait, low in crouches.items()}

    def blend_space(self, gait: str) -> BlendSpace1D:
        return self._crouches.get(gait, self.animations.upright)

    def pose(self, motion: LocomotionParameters, dt: float) -> Array:
        self._clock += dt
        limit = max(SPEED_CHANGE, RELATIVE_SPEED_CHANGE * self._speed) * dt
        self._speed = _towards(self._speed, motion.speed / self.height, limit)
        self._follow_flight(motion, dt)
        pose = self._on_ground(self.blend_space(motion.gait), motion.phase, dt)
        # Jumps, falls and landings are upright, and would stand a crouched body up through its capsule.
        upright = _eased(self._weights.get(self.animations.upright, 0))
        pose = self._landing(pose, upright)
        if self._air and upright:
            pose = blend(pose, self._in_air(), _eased(self._air) * upright)
        return pose

    def _follow_flight(self, motion: LocomotionParameters, dt: float) -> None:
        state, flying = motion.state, motion.state in AIR_STATES
        self._since_landing += dt
        if flying:
            if not self._air:
                self._fall, self._rise, self._leg = float(state == "fall"), 0.0, motion.jump_leg
            self._leg = _towards(self._leg, motion.jump_leg, dt / TAKE_OFF_FADE)
            if state == "jump" and self._state != "jump":
                self._take_off_speed = 0.0
            self._take_off_speed = max(self._take_off_speed, motion.vertical_speed)
            rising = state == "jump" and motion.vertical_speed > 0
            rise = 1 - motion.vertical_speed / self._take_off_speed if rising else 1.0
            self._rise = _towards(self._rise, rise, dt / TAKE_OFF_FADE)
            self._fall = _towards(self._fall, not rising, dt / (TAKE_OFF_FADE if rising else FALL_FADE))
            self._vertical_speed = motion.vertical_speed
        elif self._state in AIR_STATES:
            self._since_landing = 0.0
            self._impact = min(max(-self._vertical_speed / self.height / HARD_LANDING, 0), 1)
        self._air = _towards(self._air, flying, dt / (TAKE_OFF_FADE if flying else TOUCH_DOWN_FADE))
        self._state = state

    def _on_ground(self, wanted: BlendSpace1D, phase: float, dt: float) -> Array:
        faded = {space: weight - dt / GAIT_FADE for space, weight in self._weights.items() if space is not wanted}
        self._weights = {space: weight for space, weight in faded.items() if weight > 0}
        self._weights[wanted] = max(1 - sum(self._weights.values()), 0)
        pose, total = None, 0.0
        for space, weight in self._weights.items():
            total += _eased(weight)
            own = space.pose(self._speed, phase, self._clock)
            pose = own if pose is None else blend(pose, own, _eased(weight) / total)
        assert pose is not None
        return pose

    def _landing(self, pose: Array, weight: float) -> Array:
        land = self.animations.land
        if land is None or (fraction := self._since_landing / min(land.seconds, LONGEST_LANDING)) >= 1:
            return pose
        weight *= self._impact * _eased(1 - self._speed / LANDING_STOPS_AT) * _eased(3 * (1 - fraction))
        return blend(pose, land.at(fraction), weight)

    def _in_air(self) -> Array:
        """The leading leg pushes off and the other knee drives up: the stride carries on, slowly, through the rise."""
        phase = STRIDE_PHASE - LEAP_SWEEP * (1 - self._rise) + (0.5 if self._leg < 0 else 0)
        stride = self.animations.upright.cycles[-1].at(phase)
        leap = LEAP_WEIGHT * min(2 * abs(self._leg), 1)
        fall = self.animations.fall.after(self._clock)
        rising = blend(self.animations.jump.at(self._rise), stride, leap)
        return blend(rising, fall, _eased(self._fall) * (1 - leap / 2))


def _towards(value: float, target: float, limit: float) -> float:
    return min(max(float(target), value - limit), value + limit)


def _eased(weight: float) -> float:
    weight = min(max(weight, 0), 1)
    return weight * weight * (3 - 2 * weight)

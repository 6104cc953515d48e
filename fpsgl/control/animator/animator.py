"""Turns what a player publishes into a pose, frame by frame. Its state is only for looks."""

import math
from collections.abc import Mapping

from fpsgl.control.animator.poses import mix
from fpsgl.control.animator.repertoire import STRIDE_PHASE, Repertoire
from fpsgl.control.animator.stance import Stance
from fpsgl.control.parameters import AnimationParameters
from fpsgl.control.settings.schema import Gait, State
from fpsgl.scene.values import Array

# Seconds that each cross-fade takes.
STANCE_FADE, TAKE_OFF_FADE, TOUCH_DOWN_FADE, FALL_FADE = 0.2, 0.12, 0.1, 0.45
# A body that starts or stops at once still needs time to move its limbs: the shown speed, in body heights a second,
# changes by at most the greater of these each second.
SPEED_CHANGE, RELATIVE_SPEED_CHANGE = 5.0, 12.0
LEAP_SHARE = 0.8  # how much of a running jump is the stride that began it
LEAP_SWEEP = 0.1  # of a cycle: how far that stride goes on while the body rises
HARD_LANDING = 5.0  # body heights a second at which a landing plays in full
LONGEST_LANDING = 0.7  # seconds: a longer clip is hurried
LANDING_STOPS_AT = 0.4  # body heights a second, above which the legs are busy walking


class Animator:
    """`height` is the body's, in metres, and `stances` has one for each gait."""

    def __init__(self, repertoire: Repertoire, gaits: Mapping[str, Gait]) -> None:
        self.repertoire = repertoire
        self.fit(gaits)
        self._clock = self._speed = self._air = self._fall = self._rise = self._leg = 0.0
        self._vertical_speed = self._take_off_speed = self._impact = 0.0
        self._since_landing = math.inf
        self._state = State.IDLE
        self._shares: dict[Stance, float] = {}

    def fit(self, gaits: Mapping[str, Gait]) -> None:
        self.height = gaits["walk"].height
        self.stances = {
            name: self.repertoire.crouch(gait.height / self.height)
            if gait.state == "crouch"
            else self.repertoire.upright
            for name, gait in gaits.items()
        }

    def pose(self, motion: AnimationParameters, state: State, gait: str, dt: float) -> Array:
        self._clock += dt
        limit = max(SPEED_CHANGE, RELATIVE_SPEED_CHANGE * self._speed) * dt
        self._speed = _towards(self._speed, motion.speed / self.height, limit)
        self._follow_flight(motion, state, dt)
        pose = self._on_ground(self.stances[gait], motion.phase, dt)
        # Jumps, falls and landings are upright, and would stand a crouched body up through its capsule.
        upright = _eased(self._shares.get(self.repertoire.upright, 0))
        pose = self._landing(pose, upright)
        if self._air and upright:
            pose = mix(pose, self._in_air(), _eased(self._air) * upright)
        return pose

    def _follow_flight(self, motion: AnimationParameters, state: State, dt: float) -> None:
        flying = state in (State.JUMP, State.FALL)
        self._since_landing += dt
        if flying:
            if not self._air:
                self._fall, self._rise, self._leg = float(state is State.FALL), 0.0, motion.jump_leg
            self._leg = _towards(self._leg, motion.jump_leg, dt / TAKE_OFF_FADE)
            if state is State.JUMP and self._state is not State.JUMP:
                self._take_off_speed = 0.0
            self._take_off_speed = max(self._take_off_speed, motion.vertical_speed)
            rising = state is State.JUMP and motion.vertical_speed > 0
            rise = 1 - motion.vertical_speed / self._take_off_speed if rising else 1.0
            self._rise = _towards(self._rise, rise, dt / TAKE_OFF_FADE)
            self._fall = _towards(self._fall, not rising, dt / (TAKE_OFF_FADE if rising else FALL_FADE))
            self._vertical_speed = motion.vertical_speed
        elif self._state in (State.JUMP, State.FALL):
            self._since_landing = 0.0
            self._impact = min(max(-self._vertical_speed / self.height / HARD_LANDING, 0), 1)
        self._air = _towards(self._air, flying, dt / (TAKE_OFF_FADE if flying else TOUCH_DOWN_FADE))
        self._state = state

    def _on_ground(self, wanted: Stance, phase: float, dt: float) -> Array:
        faded = {stance: share - dt / STANCE_FADE for stance, share in self._shares.items() if stance is not wanted}
        self._shares = {stance: share for stance, share in faded.items() if share > 0}
        self._shares[wanted] = max(1 - sum(self._shares.values()), 0)
        pose, total = None, 0.0
        for stance, share in self._shares.items():
            total += _eased(share)
            own = stance.pose(self._speed, phase, self._clock)
            pose = own if pose is None else mix(pose, own, _eased(share) / total)
        assert pose is not None
        return pose

    def _landing(self, pose: Array, weight: float) -> Array:
        land = self.repertoire.land
        if land is None or (share := self._since_landing / min(land.seconds, LONGEST_LANDING)) >= 1:
            return pose
        weight *= self._impact * _eased(1 - self._speed / LANDING_STOPS_AT) * _eased(3 * (1 - share))
        return mix(pose, land.at(share), weight)

    def _in_air(self) -> Array:
        """The leading leg pushes off and the other knee drives up: the stride carries on, slowly, through the rise."""
        phase = STRIDE_PHASE - LEAP_SWEEP * (1 - self._rise) + (0.5 if self._leg < 0 else 0)
        stride = self.repertoire.upright.cycles[-1].at(phase)
        leap = LEAP_SHARE * min(2 * abs(self._leg), 1)
        fall = self.repertoire.fall.after(self._clock)
        return mix(mix(self.repertoire.jump.at(self._rise), stride, leap), fall, _eased(self._fall) * (1 - leap / 2))


def _towards(value: float, target: float, limit: float) -> float:
    return min(max(float(target), value - limit), value + limit)


def _eased(share: float) -> float:
    share = min(max(share, 0), 1)
    return share * share * (3 - 2 * share)

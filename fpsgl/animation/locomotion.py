"""The locomotion state machine: from how a body moves to layers of clips, frame by frame. It is only for looks."""

import math
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from fpsgl.animation.animation_set import STRIDE_PHASE, AnimationSet
from fpsgl.animation.baker import Plant
from fpsgl.animation.blend_space import BlendSpace1D
from fpsgl.animation.poses import BakedClip
from fpsgl.animation.tracks import Layer
from fpsgl.scene.transforms import saturate, smoothstep
from fpsgl.scene.values import Vector

Blend: TypeAlias = list[tuple[BakedClip, float, float]]  # clips, each with a fraction of its length and a weight

AIR_STATES, MODE_STATES = ("jump", "fall"), ("climb", "swim", "mantle")
# Seconds that each cross-fade takes.
GAIT_FADE, TAKE_OFF_FADE, TOUCH_DOWN_FADE, FALL_FADE, REVERSE_FADE = 0.2, 0.12, 0.1, 0.45, 0.2
MODE_FADES, STROKE_FADE = {"climb": 0.2, "swim": 0.35, "mantle": 0.12}, 0.5
# A body that starts or stops at once still needs time to move its limbs: the shown speed, in body heights a second,
# changes by at most the greater of these each second.
SPEED_CHANGE, RELATIVE_SPEED_CHANGE = 5.0, 12.0
LEAP_WEIGHT = 0.8  # how much of a running jump is the stride that began it
LEAP_SWEEP = 0.1  # of a cycle: how far that stride goes on while the body rises
HARD_LANDING = 5.0  # body heights a second at which a landing plays in full
LONGEST_LANDING = 0.7  # seconds: a longer clip is hurried
LANDING_STOPS_AT = 0.4  # body heights a second, above which the legs are busy walking
STANDING, RUNNING = 0.03, 2.5  # body heights a second
STROKE_LENGTH, FULL_STROKE = 1.4, 0.6  # body heights; and body heights a second, below which it partly treads water


class LocomotionParameters(NamedTuple):
    """How a body moves in one frame, whoever steers it."""

    position: Vector  # of its soles
    yaw: float = 0.0  # degrees
    speed: float = 0.0  # horizontal, m/s
    phase: float | None = None  # of the walk cycle: the left foot plants at 0, and the right at 0.5. None counts it
    gait: str = "walk"
    state: str = "walk"  # any but "jump", "fall", "climb", "swim" and "mantle" plays the gait
    grounded: bool = True
    vertical_speed: float = 0.0
    jump_leg: float = 0.0  # -1 to 1: which leg led at take-off, and how strongly
    strafe: float = 0.0  # degrees from `yaw` to the way that it goes
    mode_phase: float = 0.0  # metres climbed or swum, or from 0 to 1 through a mantle
    alpha: float = 1.0  # how far through the last tick `position` is


class Footfall(NamedTuple):
    """When and where a swinging foot will stand."""

    seconds: float
    swung: float  # from 0 to 1
    ahead: float  # metres that the body will have gone forwards, by the middle of that stance
    right: float  # and the foot's place under the body then
    back: float


class Locomotion:
    def __init__(self, animations: AnimationSet) -> None:
        self.animations, self.height = animations, 1.0
        self.backwards = False  # whether the cycles play in reverse
        self.modes: dict[str, float] = {}  # the weight of each of MODE_STATES that shows
        self.phases: dict[str, float] = {}  # and its last `mode_phase`
        self.stroke = 0.0  # from treading water to swimming
        self.climb_cycle, self.mantle_start = 1.0, 0.0  # metres; and the fraction of the clip that a low ledge skips
        self._crouches: dict[str, BlendSpace1D] = {}
        self._clock = self._speed = self._phase = self._reversal = 0.0
        self._air = self._fall = self._rise = self._leg = 0.0
        self._vertical_speed = self._take_off_speed = self._impact = 0.0
        self._since_landing = math.inf
        self._state = "idle"
        self._space = animations.upright
        self._fading: dict[BlendSpace1D, float] = {}

    def fit(self, height: float, crouches: Mapping[str, float]) -> None:
        """The body's heights in metres: standing, and in each gait that crouches."""
        self.height = height
        self._crouches = {gait: self.animations.crouch(low / height) for gait, low in crouches.items()}

    def blend_space(self, gait: str) -> BlendSpace1D:
        return self._crouches.get(gait, self.animations.upright)

    @property
    def is_standing(self) -> bool:
        return self._speed < STANDING

    @property
    def backing(self) -> float:
        """From 0 to 1, for a run backwards."""
        return self._reversal and self._reversal * saturate(self._speed / RUNNING)

    def advance(self, motion: LocomotionParameters, dt: float) -> None:
        self._clock += dt
        speed, state = motion.speed / self.height, motion.state
        if speed != self._speed:
            self._speed = _towards(self._speed, speed, max(SPEED_CHANGE, RELATIVE_SPEED_CHANGE * self._speed) * dt)
        wanted = self._crouches.get(motion.gait, self.animations.upright)
        if self._fading or wanted is not self._space:
            weights = self._fading | {self._space: 1 - sum(self._fading.values())}
            faded = {space: weight - dt / GAIT_FADE for space, weight in weights.items() if space is not wanted}
            self._space, self._fading = wanted, {space: weight for space, weight in faded.items() if weight > 0}
        if motion.phase is None and motion.grounded:
            self._phase = (self._phase + speed * dt / wanted.length(speed)) % 1
        if self._reversal != self.backwards:
            self._reversal = _towards(self._reversal, self.backwards, dt / REVERSE_FADE)
        self._since_landing += dt
        if self._air or state in AIR_STATES:
            self._follow_flight(motion, dt)
        if self.modes or state in MODE_STATES:
            self._follow_modes(motion, dt)
        self._state = state

    def layers(self, motion: LocomotionParameters) -> list[Layer]:
        phase = self._phase if motion.phase is None else motion.phase
        blend = self._on_ground(self._space, phase)
        # Jumps, falls and landings are upright, and would stand a crouched body up through its capsule.
        total = smoothstep(1 - sum(self._fading.values())) if self._fading else 1.0
        upright = total if self._space is self.animations.upright else 0.0
        for space, weight in self._fading.items():
            total += (weight := smoothstep(weight))
            blend = _mixed(blend, self._on_ground(space, phase), weight / (total or 1))
            upright = weight if space is self.animations.upright else upright
        if self._since_landing < LONGEST_LANDING:
            blend = self._landing(blend, upright)
        if self._air and upright:
            blend = _mixed(blend, self._in_air(), smoothstep(self._air) * upright)
        for state, weight in self.modes.items():
            if own := self._in_mode(state, motion.mode_phase if state == motion.state else self.phases[state]):
                blend = _mixed(blend, own, smoothstep(weight))
        # Each layer's share of all the weight so far makes their weighted average.
        layers: list[Layer] = []
        tracks, total = self.animations.tracks, 0.0
        for baked, fraction, weight in blend:
            if weight > 0:
                total += weight
                layers.append((tracks[baked], fraction, weight / total, None, False))
        return layers

    def footfalls(self, motion: LocomotionParameters) -> tuple[Footfall | None, ...]:
        """Left and right. None for a foot that is planted."""
        if self.is_standing or not motion.speed or len(plants := self._space.plants_at(self._speed)) != 2:
            return None, None
        phase, height = self._phase if motion.phase is None else motion.phase, self.height
        phase = self._space.reversed(self._speed, phase) if self.backwards else phase
        length = self._space.length(motion.speed / height) * height

        def footfall(plant: Plant) -> Footfall | None:
            if (since := (phase - plant.start) % 1) <= plant.share:
                return None
            left = since - plant.share if self.backwards else 1 - since
            ahead = (left + plant.share / 2) * (-length if self.backwards else length)
            swung = 1 - left / (1 - plant.share)
            return Footfall(left * length / motion.speed, swung, ahead, plant.right * height, plant.back * height)

        return footfall(plants[0]), footfall(plants[1])

    def _on_ground(self, space: BlendSpace1D, phase: float) -> Blend:
        blend = space.blend(self._speed, phase, self._clock)
        if not self._reversal:
            return blend
        backwards = space.blend(self._speed, space.reversed(self._speed, phase), self._clock)
        return _mixed(blend, backwards, smoothstep(self._reversal))

    def _follow_flight(self, motion: LocomotionParameters, dt: float) -> None:
        state, flying = motion.state, motion.state in AIR_STATES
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
        elif self._state in AIR_STATES and state not in MODE_STATES:
            self._since_landing = 0.0
            self._impact = saturate(-self._vertical_speed / self.height / HARD_LANDING)
        self._air = _towards(
            self._air, flying, dt / (TAKE_OFF_FADE if flying else MODE_FADES.get(state, TOUCH_DOWN_FADE))
        )

    def _follow_modes(self, motion: LocomotionParameters, dt: float) -> None:
        if motion.state in MODE_STATES:
            self.modes.setdefault(motion.state, 0)
            self.phases[motion.state] = motion.mode_phase
        weights = {
            state: _towards(weight, state == motion.state, dt / MODE_FADES[state])
            for state, weight in self.modes.items()
        }
        self.modes = {state: weight for state, weight in weights.items() if weight}
        speed = math.hypot(motion.speed, motion.vertical_speed) / self.height * (motion.state == "swim")
        # It leaves by way of treading water: from a stroke to a walk, an arm could go either way round.
        fade = STROKE_FADE if motion.state == "swim" else MODE_FADES["swim"] / 2
        self.stroke = _towards(self.stroke, saturate(speed / FULL_STROKE), dt / fade) * ("swim" in self.modes)

    def _in_mode(self, state: str, phase: float) -> Blend:
        clips = self.animations.modes
        if state == "swim":
            tread, swim = clips.get("tread") or clips.get("swim"), clips.get("swim") or clips.get("tread")
            if not (tread and swim):
                return []
            stroke = smoothstep(self.stroke)
            return [
                (tread, self._clock / tread.seconds % 1, 1 - stroke),
                (swim, phase / self.height / STROKE_LENGTH % 1, stroke),
            ]
        if state not in clips:
            return []
        if state == "climb":
            return [(clips[state], phase / self.climb_cycle % 1, 1)]
        return [(clips[state], self.mantle_start + phase * (1 - self.mantle_start), 1)]

    def _landing(self, blend: Blend, weight: float) -> Blend:
        land = self.animations.land
        if land is None or (fraction := self._since_landing / min(land.seconds, LONGEST_LANDING)) >= 1:
            return blend
        weight *= self._impact * smoothstep(1 - self._speed / LANDING_STOPS_AT) * smoothstep(3 * (1 - fraction))
        return _mixed(blend, [(land, fraction, 1)], weight)

    def _in_air(self) -> Blend:
        """The leading leg pushes off and the other knee drives up: the stride carries on, slowly, through the rise."""
        phase = STRIDE_PHASE - LEAP_SWEEP * (1 - self._rise) + (0.5 if self._leg < 0 else 0)
        leap, animations = LEAP_WEIGHT * min(2 * abs(self._leg), 1), self.animations
        rising = [(animations.jump, self._rise, 1 - leap), (animations.upright.cycles[-1], phase, leap)]
        falling: Blend = [(animations.fall, self._clock / animations.fall.seconds % 1, 1)]
        return _mixed(rising, falling, smoothstep(self._fall) * (1 - leap / 2))


def _mixed(start: Blend, end: Blend, amount: float) -> Blend:
    return [
        (baked, at, weight * share)
        for blend, share in ((start, 1 - amount), (end, amount))
        for baked, at, weight in blend
    ]


def _towards(value: float, target: float, limit: float) -> float:
    return value - limit if target < value - limit else value + limit if target > value + limit else float(target)

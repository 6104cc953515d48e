"""IK for climbing: hands and feet on a ladder's rungs, and hands on the ledge of a mantle."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from fpsgl._core import Character, Poser
from fpsgl.animation.locomotion import Locomotion, LocomotionParameters
from fpsgl.animation.rig import DOWN, UP, Chain, Climber, Rig, along, catch_up, difference, facing
from fpsgl.scene.transforms import dot, smoothstep
from fpsgl.scene.values import Vector

RUNG_SPACING = 0.3  # metres, for a ladder whose rungs no ray finds
RUNG_SEARCH = np.linspace(-0.18, 0.18, 19)  # metres along the ladder
RUNG_DEPTH, FEELER_RADIUS = 0.08, 0.2  # metres
# In body heights.
CLIMB_CYCLE, LADDER_DISTANCE, PULL_BACK, LADDER_REACH = 1.43, 0.165, 0.05, 0.9  # the first is in leg lengths
FEELER_HEIGHTS = 0.25, 0.7
LEANS, LEAN_DAMPING = (-20, 60), 0.1  # degrees and seconds
LEDGE_HEIGHTS, LEDGE_FRACTIONS = (0.05, 0.33, 0.66, 0.89), (0.6, 0.5, 0.25, 0)  # where a mantle's hands are, and when
LEDGE_INSETS, HIGHEST_LEDGE = (0.12, 0.25, 0.5), 1.4  # metres past the capsule; body heights
LANDING_HEIGHT, LANDING_DEPTH = 0.95, 0.15  # body heights above and below the soles, in which one is looked for
LANDING_INSETS = 0.3, 0.45  # metres past the capsule
ON_THE_EDGE, EDGE_SHARE = 0.72, 0.6  # of the clip, when the soles are level with it; and of the capsule's width
LET_GO = 0.62, 0.82  # of the clip


class Holds:
    def __init__(self, rig: Rig, climbers: Sequence[Climber]) -> None:
        self._rig, self._climbers = rig, climbers
        self._lean, self._distance = 0.0, math.nan  # of the ladder, and of its plane from the soles
        self._rungs: dict[tuple[int, int], float] = {}
        self._ledge: Vector | None = None
        self._state = ""

    def advance(self, body: Character | None, locomotion: Locomotion, motion: LocomotionParameters, dt: float) -> None:
        size, is_new = locomotion.height, motion.state != self._state or motion.state not in locomotion.modes
        self._state = motion.state
        if motion.state == "climb":
            rungs = max(round(CLIMB_CYCLE * self._rig.leg_length * size / RUNG_SPACING / 2), 1) * 2
            locomotion.climb_cycle = rungs * RUNG_SPACING
            if is_new:
                self._rungs, self._lean, self._distance = {}, 0, body.radius if body else LADDER_DISTANCE * size
            if body:
                self._feel_for_ladder(body, motion, size, 1 if is_new else catch_up(dt, LEAN_DAMPING))
        elif motion.state == "mantle" and body and (is_new or (self._ledge is None and motion.mode_phase < LET_GO[0])):
            self._ledge = _find_ledge(body, motion, size)
            rise = (self._ledge[1] - motion.position[1]) / size if self._ledge else math.inf
            is_under_way = motion.mode_phase > LEDGE_FRACTIONS[-2] / 2
            locomotion.mantle_start = 0 if is_under_way else float(np.interp(rise, LEDGE_HEIGHTS, LEDGE_FRACTIONS))

    def stance(self, locomotion: Locomotion, position: Vector, yaw: float) -> tuple[Vector, float]:
        """The body's place and pitch, so that it lies along the ladder at arm's length."""
        weight = smoothstep(locomotion.modes["climb"])
        gap = self._distance - LADDER_DISTANCE * locomotion.height
        return along(position, self._axes(yaw)[1], gap * weight), -self._lean * weight

    def apply(self, poser: Poser, body: Character | None, locomotion: Locomotion, motion: LocomotionParameters) -> None:
        if "climb" in locomotion.modes:
            self._hold_rungs(poser, body, locomotion, motion)
        if "mantle" in locomotion.modes and self._ledge:
            start, ahead = locomotion.mantle_start, facing(motion.yaw)
            fraction = start + (1 - start) * (motion.mode_phase if motion.state == "mantle" else 1)
            weight = smoothstep(locomotion.modes["mantle"]) * smoothstep(
                (LET_GO[1] - fraction) / (LET_GO[1] - LET_GO[0])
            )
            for arm in self._rig.arms:
                gap = difference(self._ledge, poser.point(*arm.grip))
                _move_grip(poser, arm, along((0, gap[1], 0), ahead, dot(gap, ahead)), weight, facing(motion.yaw + 180))

    def _axes(self, yaw: float) -> tuple[Vector, Vector]:
        """Up the ladder, and into it."""
        sine, cosine, (x, _, z) = math.sin(math.radians(self._lean)), math.cos(math.radians(self._lean)), facing(yaw)
        return (x * sine, cosine, z * sine), (x * cosine, -sine, z * cosine)

    def _feel_for_ladder(self, body: Character, motion: LocomotionParameters, size: float, share: float) -> None:
        assert body.world is not None
        ahead, radius, points = facing(motion.yaw), min(FEELER_RADIUS, body.radius), []
        for height in FEELER_HEIGHTS:
            start, reach = along(body.position, UP, height * size), along((0, 0, 0), ahead, LADDER_REACH * size)
            if hit := body.world.sweep_sphere(start, radius, reach, mask=body.mask, ignore=body):
                points.append(difference(hit.point, body.position))
        if len(points) == len(FEELER_HEIGHTS):
            span = difference(points[1], points[0])
            lean = math.degrees(math.atan2(dot(span, ahead), span[1]))
            if LEANS[0] < lean < LEANS[1] and dot(points[0], ahead) < 2 * body.radius:
                self._lean += (lean - self._lean) * share
                self._distance += (dot(points[0], self._axes(motion.yaw)[1]) - self._distance) * share

    def _hold_rungs(
        self, poser: Poser, body: Character | None, locomotion: Locomotion, motion: LocomotionParameters
    ) -> None:
        size, cycle, (up, inwards) = locomotion.height, locomotion.climb_cycle, self._axes(motion.yaw)
        climbed = motion.mode_phase if motion.state == "climb" else locomotion.phases["climb"]
        origin, weight = along(motion.position, up, -climbed), smoothstep(locomotion.modes["climb"])
        for number, (limb, climber) in enumerate(zip([*self._rig.legs, *self._rig.arms], self._climbers, strict=True)):
            grab, since = divmod(climbed / cycle - climber.grabs_at, 1)
            ends = []
            for each in int(grab), int(grab) + 1:
                if (number, each) not in self._rungs:
                    natural = (each + climber.grabs_at + 0.25) * cycle + climber.height * size
                    self._rungs[number, each] = self._find_rung(body, origin, up, inwards, natural)
                ends.append(self._rungs[number, each])
            swung = max(2 * since - 1, 0)
            grip = difference(poser.point(*limb.grip), origin)
            rise = ends[0] + (ends[1] - ends[0]) * smoothstep(swung) - dot(grip, up)
            depth = self._distance - PULL_BACK * size * math.sin(math.pi * swung) - dot(grip, inwards)
            pole = inwards if number < len(self._rig.legs) else DOWN
            _move_grip(poser, limb, along(along((0, 0, 0), up, rise), inwards, depth), weight, pole)

    def _find_rung(self, body: Character | None, origin: Vector, up: Vector, inwards: Vector, near: float) -> float:
        """How far up the ladder from `origin` the nearest one is."""
        if body and body.world:
            starts = np.add(origin, np.outer(near + RUNG_SEARCH, up))
            hits = body.world.raycast_batch(
                starts, inwards, max(self._distance, 0) + RUNG_DEPTH, mask=body.mask, ignore=body
            )
            found = RUNG_SEARCH[np.isfinite(hits.distance)]
            if 0 < len(found) < len(RUNG_SEARCH) / 2:
                nearest = found[np.abs(found).argmin()]
                return near + float(found[np.abs(found - nearest) < RUNG_DEPTH].max())
        return round(near / RUNG_SPACING) * RUNG_SPACING


def over_the_top(body: Character, motion: LocomotionParameters, size: float) -> LocomotionParameters:
    """Where a ladder ends at a landing there is nothing more to hold, so the rest of a climb is shown as a mantle."""
    assert body.world is not None
    cast, ahead = partial(body.world.raycast, mask=body.mask, ignore=body), facing(motion.yaw)
    start, reach = along(body.position, UP, LANDING_HEIGHT * size), (LANDING_HEIGHT + LANDING_DEPTH) * size
    if cast(start, ahead, body.radius + LANDING_INSETS[-1]):
        return motion
    near, far = (cast(along(start, ahead, body.radius + inset), DOWN, reach) for inset in LANDING_INSETS)
    if not (near and far) or abs(near.distance - far.distance) > RUNG_DEPTH:
        return motion
    if cast(along(start, ahead, -body.radius - LANDING_INSETS[0]), DOWN, near.distance + RUNG_SPACING):
        return motion  # it is the floor that the ladder stands on
    rise = (near.point[1] - motion.position[1]) / size
    fraction = float(np.interp(rise, (0, *LEDGE_HEIGHTS[1:]), (ON_THE_EDGE, *LEDGE_FRACTIONS[1:])))
    if rise < LANDING_DEPTH:
        edge = cast(along(start, DOWN, near.distance + RUNG_DEPTH), ahead, 2 * body.radius)
        left = edge.distance / (2 * body.radius) if edge and not cast(start, DOWN, near.distance + RUNG_DEPTH) else 0
        fraction += (1 - ON_THE_EDGE) * max(1 - left / EDGE_SHARE, 0)
    return motion._replace(state="mantle", mode_phase=fraction)


def _find_ledge(body: Character, motion: LocomotionParameters, size: float) -> Vector | None:
    assert body.world is not None
    for inset in LEDGE_INSETS:
        start = along(along(body.position, facing(motion.yaw), body.radius + inset), UP, HIGHEST_LEDGE * size)
        reach = (HIGHEST_LEDGE - LEDGE_HEIGHTS[0]) * size
        if hit := body.world.raycast(start, DOWN, reach, mask=body.mask, ignore=body):
            return along(hit.point, UP, RUNG_DEPTH / 2)
    return None


def _move_grip(poser: Poser, limb: Chain, offset: Vector, weight: float, pole: Vector) -> None:
    limb.reach(poser, along(poser.point(limb.end), offset, weight), pole)

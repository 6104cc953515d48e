"""Foot IK: moves the feet of a pose that was made for level ground on to the ground that is there.

A swinging foot picks a foothold where its cycle will land it, and rises in time to clear whatever lies between. A
planted one rests on the highest thing under its sole. The pelvis comes down until both legs reach.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from fpsgl._core import Character, Poser
from fpsgl.animation.ground import Foothold, Ground
from fpsgl.animation.locomotion import Footfall, Locomotion, LocomotionParameters
from fpsgl.animation.rig import UP, Rig, along, catch_up, difference, facing
from fpsgl.scene.transforms import clamp, lerp, smoothstep
from fpsgl.scene.values import Vector

# Lengths are in body heights.
HIGHEST_STEP = 0.2
DEEPEST_STANDING, DEEPEST_MOVING = 0.2, 0.4  # under the capsule: lower ground is a drop, and no foot reaches for it
FURTHEST = 0.5  # that a foot or the pelvis is moved
PATH_SPACING, MOST_PATH_SAMPLES = 0.06, 14
REPLAN = 0.015  # how far a landing may drift before its foothold is chosen again,
COMMITTED = 0.7  # until this far through the swing
CLIMB_RATE, CLIMB_PER_SPEED, SHIFT_RATE, SHUFFLE_RATE = 1.1, 1.0, 0.9, 0.3  # a second, at most
EARLY = 0.7  # of what is left of a swing: by then the foot is in line with its foothold
LATENESS = 4  # a foot that is late for its height makes it up by this power of its swing
SAG = 0.6  # of a high kick, which is left out where the ground has raised the foot already
ANTICIPATION = 0.8  # of a swing: by then the pelvis is on its way down to a lower foothold
DEEPEST_BEND = 1.1  # of a leg's length: legs too short for a step do not sink the body into it
STRAIGHTEST, TIGHTEST_FOLD = 0.985, 0.17  # of a leg's length
TELEPORT = 1.0
SLACK, MOST_SLACK = 0.12, 0.03  # that is kept in the legs: for the difference in the feet's heights, and at most
TILT_DAMPING, RELEASE_DAMPING, QUICKEST_LIFT, PELVIS_DAMPING = 0.04, 0.07, 0.07, 0.11  # seconds
# Turning on the spot, in degrees from a foot to the body: it steps, steps if the body has stopped, or is dragged.
STEP_AT, SETTLE_AT, WIDEST_TWIST = 24.0, 7.0, 65.0
STEP_SECONDS, STEP_LIFT = 0.24, 0.04
NEGLIGIBLE = 1e-3


class Placement(NamedTuple):
    """What is done to one foot of the animated pose."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    twist: float = 0.0  # degrees about the body's axis
    slope_x: float = 0.0
    slope_z: float = 0.0


class _Foot:
    def __init__(self, floor: float) -> None:
        self.floor = self.under = floor  # the height that stands for the clip's floor, and that of the real ground
        self.sag = 0.0  # what it leaves out of the clip's own lift
        self.x = self.z = self.twist = self.slope_x = self.slope_z = 0.0
        self.stepped: float | None = None  # from 0 to 1, through a step on the spot
        self.planned: Vector | None = None  # the landing for which `foothold` was chosen
        self.foothold: Foothold | None = None
        self.middle: tuple[float, float] | None = None  # of its sole, in the last frame of a swing


class FootIK:
    def __init__(self, rig: Rig) -> None:
        self._rig, self._ground = rig, Ground()
        self._feet: list[_Foot] = []
        self._pelvis = self._climb_rate = self._yaw = self._size = 0.0
        self.rest()

    def rest(self) -> None:
        self._position: Vector = (math.inf, 0, 0)
        self._now = self._before = 0.0, Placement(), Placement()

    def advance(
        self, poser: Poser, body: Character, locomotion: Locomotion, motion: LocomotionParameters, yaw: float, dt: float
    ) -> None:
        """Reads the animated pose, whose legs face `yaw`."""
        position, size = motion.position, locomotion.height
        self._ground.follow(body, position, motion.alpha)
        if jumped := math.dist(position, self._position) > TELEPORT * size + 2 * motion.speed * dt:
            self._feet, self._yaw = [_Foot(position[1]), _Foot(position[1])], yaw
            self._pelvis = self._climb_rate = 0.0
        turned = math.remainder(yaw - self._yaw - self._ground.turn, 360)
        fallen = 0 if jumped else position[1] - self._position[1]
        self._position, self._yaw, self._size = position, yaw, size
        on_ground = motion.grounded and motion.state not in locomotion.modes
        self._turn_on_the_spot(turned, on_ground and locomotion.is_standing, dt)
        placements, limit, depth = [], math.inf, DEEPEST_STANDING if locomotion.is_standing else DEEPEST_MOVING
        coming = math.inf  # where the pelvis must be for the next landing
        for side, foot in enumerate(self._feet):
            if on_ground:
                foot.floor += self._ground.rise
                footfall, bottom = locomotion.footfall(side, motion), body.position[1] - depth * size
                self._place(poser, side, footfall, locomotion, motion, bottom, math.inf if jumped else dt)
                if footfall and foot.foothold:
                    drop = foot.foothold.y - position[1] - self._climb_rate * footfall.seconds
                    coming = min(
                        coming, drop * min(footfall.swung / ANTICIPATION, 1) if drop < -NEGLIGIBLE else math.inf
                    )
            else:
                self._release(foot, fallen, dt)
            lift = STEP_LIFT * size * math.sin(math.pi * (foot.stepped or 0))
            height = foot.floor - foot.sag - position[1] + lift
            placements.append(Placement(foot.x, height, foot.z, foot.twist, foot.slope_x, foot.slope_z))
            limit = min(limit, self._highest_pelvis(poser, side, placements[-1]))
        if on_ground:
            self._carry_pelvis(fallen - self._ground.rise, limit, coming, dt)
        else:
            self._pelvis, self._climb_rate = min(self._pelvis * (1 - catch_up(dt, RELEASE_DAMPING)), limit), 0.0
        now = self._pelvis, placements[0], placements[1]
        self._before, self._now = now if jumped else self._now, now

    def apply(self, poser: Poser, position: Vector, yaw: float, hips_twist: float, rewind: float) -> None:
        """`rewind` takes back that much of the last `advance`. The hips turn by `hips_twist`, and the feet do not."""
        pelvis, *placements = self._now
        if rewind:
            pelvis += rewind * (self._before[0] - pelvis)
            placements = [Placement(*lerp(*pair, rewind)) for pair in zip(placements, self._before[1:], strict=True)]
        if max(map(abs, (pelvis, hips_twist, *placements[0], *placements[1]))) < NEGLIGIBLE:
            return
        legs = self._rig.legs
        targets = [_moved(poser.point(leg.end), position, each) for leg, each in zip(legs, placements, strict=True)]
        twist = hips_twist + (placements[0].twist + placements[1].twist) / 4
        poser.shift(self._rig.hips, (0.0, pelvis, 0.0))
        poser.turn(self._rig.hips, UP, twist)
        poser.turn(self._rig.spine[0], UP, hips_twist - twist)
        for leg, target, placement in zip(legs, targets, placements, strict=True):
            poser.turn(leg.end if leg.tip else leg.upper, UP, placement.twist - (0 if leg.tip else twist))
            hip, nearest = poser.point(leg.upper), TIGHTEST_FOLD * self._rig.leg_length * self._size
            if NEGLIGIBLE < (span := math.dist(target, hip)) < nearest:  # or the knee would whip round the hip
                target = along(hip, difference(target, hip), nearest / span)
            leg.reach(poser, target, facing(yaw + placement.twist))
            _tilt(poser, leg.end, placement.slope_x, placement.slope_z)

    def _carry_pelvis(self, risen: float, limit: float, coming: float, dt: float) -> None:
        """It climbs steadily where the capsule jolts, and sinks early, so that a leg seldom has to pull it down."""
        left, right = (foot.floor - self._position[1] for foot in self._feet)
        self._climb_rate += (risen / dt - self._climb_rate) * catch_up(dt, PELVIS_DAMPING)
        self._pelvis -= risen - self._climb_rate * dt
        goal = min((left + right) / 2, coming, limit - min(SLACK * abs(left - right), MOST_SLACK * self._size))
        self._pelvis += (goal - self._pelvis) * catch_up(dt, PELVIS_DAMPING)
        self._pelvis = max(
            min(self._pelvis, limit), max(left, right) - DEEPEST_BEND * self._rig.leg_length * self._size
        )

    def _place(
        self,
        poser: Poser,
        side: int,
        footfall: Footfall | None,
        locomotion: Locomotion,
        motion: LocomotionParameters,
        bottom: float,
        dt: float,
    ) -> None:
        foot, size, level, ground = self._feet[side], self._size, self._position[1], self._ground
        sole, lift = self._sole(poser, side)
        top = max(foot.under, level + self._pelvis) + HIGHEST_STEP * size
        heights = [ground.height(x, z, top, bottom) for x, _, z in sole]
        touching = level + max(height - point[1] for height, point in zip(heights, sole, strict=True))
        foot.under = min(max(heights), level + FURTHEST * size) if touching > -math.inf else level
        middle = (sole[0][0] + sole[-1][0]) / 2, foot.under, (sole[0][2] + sole[-1][2]) / 2
        fastest = CLIMB_RATE * size + CLIMB_PER_SPEED * motion.speed
        foot.sag = min(SAG * lift, max(foot.floor - level - self._pelvis, 0))
        if footfall:
            ahead, right = facing(self._yaw), facing(self._yaw - 90)
            forward = footfall.ahead * (-1 if locomotion.backwards else 1) - footfall.back
            landing = along(along(self._position, ahead, forward), right, footfall.right)
            goal = self._swing(foot, sole, lift, landing, footfall, motion.speed, dt)
            goal = max(goal, touching + foot.sag)
            slope = foot.foothold.slope if foot.foothold and footfall.swung > 0.5 else (foot.slope_x, foot.slope_z)
        else:
            goal = touching + lift + foot.sag if touching > -math.inf else level
            slope = ground.slope(middle[0], middle[2], top, bottom)
            foot.planned = foot.middle = None
            if locomotion.is_standing:
                self._shuffle(foot, middle, dt)
        foot.floor = level + clamp(foot.floor + clamp(goal - foot.floor, fastest * dt) - level, FURTHEST * size)
        share = catch_up(dt, TILT_DAMPING)
        foot.slope_x += (slope[0] - foot.slope_x) * share
        foot.slope_z += (slope[1] - foot.slope_z) * share

    def _sole(self, poser: Poser, side: int) -> tuple[list[Vector], float]:
        """Its points as they would be on a floor at the body's own level, and how far the clip has lifted them."""
        foot, end, points = self._feet[side], self._rig.legs[side].end, self._rig.soles[side]
        sole = [poser.point(*point) for point in points]
        lift = max(min([point[1] for point in sole]) - self._position[1], 0)
        if abs(foot.slope_x) + abs(foot.slope_z) > NEGLIGIBLE:
            turn = math.radians(foot.twist)
            x, z = foot.slope_x, foot.slope_z
            x, z = x * math.cos(turn) - z * math.sin(turn), x * math.sin(turn) + z * math.cos(turn)
            _tilt(poser, end, x, z)
            sole = [poser.point(*point) for point in points]
            _tilt(poser, end, -x, -z)
        if abs(foot.x) + abs(foot.z) + abs(foot.twist) > NEGLIGIBLE:
            sole = [_moved(point, self._position, Placement(foot.x, 0, foot.z, foot.twist)) for point in sole]
        return sole, lift

    def _swing(
        self,
        foot: _Foot,
        sole: Sequence[Vector],
        lift: float,
        landing: Vector,
        footfall: Footfall,
        pace: float,
        dt: float,
    ) -> float:
        """Steers a foot towards its foothold, and returns the height that its floor should have next."""
        size, length, toes = self._size, self._rig.foot_length * self._size, facing(self._yaw)
        x, z = (sole[0][0] + sole[-1][0]) / 2, (sole[0][2] + sole[-1][2]) / 2
        dx, dz = landing[0] + foot.x - x, landing[2] + foot.z - z
        distance = math.hypot(dx, dz)
        # Each ray starts a step above the last one's hit, so the path goes up stairs, but not up walls.
        count = min(math.ceil(distance / (PATH_SPACING * size)) or 1, MOST_PATH_SAMPLES)
        height, path, reach = foot.under, [], max(HIGHEST_STEP * size, distance / count)
        for i in range(1, count + 1):
            found = self._ground.height(x + dx * i / count, z + dz * i / count, height + reach, height - reach)
            path.append(height := found if found > -math.inf else height)
        drifted = foot.planned and math.dist(foot.planned[::2], landing[::2]) > REPLAN * size
        if foot.planned is None or (drifted and footfall.swung < COMMITTED):
            foot.planned = landing
            foot.foothold = self._ground.foothold((landing[0], height, landing[2]), toes, length, HIGHEST_STEP * size)
        elif foot.foothold and self._ground.rise:
            foot.foothold = foot.foothold._replace(y=foot.foothold.y + self._ground.rise)
        hold, seconds = foot.foothold or Foothold(foot.planned[0], height, foot.planned[2], (0, 0)), footfall.seconds
        share = min(dt / max(EARLY * seconds, NEGLIGIBLE), 1)
        foot.x += clamp((hold.x - foot.planned[0] - foot.x) * share, SHIFT_RATE * size * dt)
        foot.z += clamp((hold.z - foot.planned[2] - foot.z) * share, SHIFT_RATE * size * dt)
        # It follows the convex hull of the ground ahead, by how far it has really moved: each clip has its own timing.
        moved, foot.middle = math.dist((x, z), foot.middle or (x, z)), (x, z)
        share = max(moved / (moved + distance + NEGLIGIBLE), dt / max(seconds, dt) * footfall.swung**LATENESS)
        rise = (hold.y - foot.floor) * min(share, 1)
        grade, spacing = abs(foot.slope_x * dx + foot.slope_z * dz) / (distance + NEGLIGIBLE), distance / count
        for i, height in enumerate((foot.under, *path[:-1])):
            # The toes reach an edge half a sole early, the heel leaves it as late, and it is anywhere between samples.
            margin = length / 2 + spacing
            gap = (
                min(height, max(hold.y, foot.under) + HIGHEST_STEP * size)
                - grade * margin
                - (1 - SAG) * lift
                - foot.floor
            )
            if gap > 0:
                ahead = max(i * spacing - margin, NEGLIGIBLE)
                rise = max(rise, gap * min(max(moved, pace * dt) / ahead, dt / QUICKEST_LIFT, 1))
            elif i * spacing + margin < distance:
                rise = max(rise, gap * moved / (moved + i * spacing + margin))
        return foot.floor + rise

    def _shuffle(self, foot: _Foot, middle: Vector, dt: float) -> None:
        """A foot that has stopped across an edge slides on to one side of it."""
        size, home = self._size, (middle[0] - foot.x, middle[1], middle[2] - foot.z)
        length, toes = self._rig.foot_length * size, facing(self._yaw + foot.twist)
        if foot.foothold is None or math.dist(foot.foothold[:3:2], middle[::2]) > NEGLIGIBLE:
            foot.foothold = self._ground.foothold(home, toes, length, HIGHEST_STEP * size)
        x, z = foot.foothold[:3:2] if foot.foothold else home[::2]
        foot.x += clamp(x - middle[0], SHUFFLE_RATE * size * dt)
        foot.z += clamp(z - middle[2], SHUFFLE_RATE * size * dt)

    def _release(self, foot: _Foot, fallen: float, dt: float) -> None:
        kept, level = 1 - catch_up(dt, RELEASE_DAMPING), self._position[1]
        foot.floor, foot.under = level + (foot.floor + fallen - level) * kept, level
        foot.planned, foot.middle, foot.sag = None, None, kept * foot.sag
        foot.x, foot.z, foot.slope_x, foot.slope_z = (kept * v for v in (foot.x, foot.z, foot.slope_x, foot.slope_z))

    def _turn_on_the_spot(self, turned: float, standing: bool, dt: float) -> None:
        """Each foot stays as it was while the body turns over it, until it takes its turn to step."""
        for foot in self._feet:
            if foot.stepped is not None:
                before, foot.stepped = foot.stepped, foot.stepped + dt / STEP_SECONDS * (1 + abs(turned) / dt / 360)
                foot.twist = (foot.twist - turned) * (1 - smoothstep(foot.stepped)) / (1 - smoothstep(before))
                foot.stepped = foot.stepped if foot.stepped < 1 - NEGLIGIBLE else None
            elif standing:
                foot.twist = clamp(foot.twist - turned, WIDEST_TWIST)
            else:
                foot.twist *= 1 - catch_up(dt, RELEASE_DAMPING)
        if standing and all(foot.stepped is None for foot in self._feet):
            leading = self._feet if self._feet[0].twist < 0 else self._feet[::-1]  # the foot on the inside of the turn
            foot = max(leading, key=lambda foot: abs(foot.twist))
            if abs(foot.twist) > (STEP_AT if abs(turned) > NEGLIGIBLE else SETTLE_AT):
                foot.stepped = 0.0

    def _highest_pelvis(self, poser: Poser, side: int, placement: Placement) -> float:
        leg = self._rig.legs[side]
        hip, ankle = poser.point(leg.upper), poser.point(leg.end)
        reach = max(math.dist(hip, ankle), STRAIGHTEST * self._rig.leg_length * self._size)
        x, y, z = difference(_moved(ankle, self._position, placement), hip)
        # A leg that is flung out level cannot be helped by the pelvis.
        return y + math.sqrt(max(reach * reach - x * x - z * z, (ankle[1] - hip[1]) ** 2 / 2))


def _moved(point: Vector, axis: Vector, placement: Placement) -> Vector:
    x, z, turn = point[0] - axis[0], point[2] - axis[2], math.radians(placement.twist)
    sine, cosine = math.sin(turn), math.cos(turn)
    x, z = x * cosine + z * sine, z * cosine - x * sine
    return axis[0] + x + placement.x, point[1] + placement.y, axis[2] + z + placement.z


def _tilt(poser: Poser, bone: int, slope_x: float, slope_z: float) -> None:
    poser.turn(bone, (-slope_z, 0.0, slope_x), math.degrees(math.atan(math.hypot(slope_x, slope_z))))

"""The ground as feet find it, by rays into a collider's world."""

import math
from typing import NamedTuple

from fpsgl._core import Character, Collider, Hit, Platform, Prop
from fpsgl.animation.rig import DOWN, difference
from fpsgl.scene.transforms import quat_inverse, quat_multiply, rotate
from fpsgl.scene.values import Quaternion, Vector

STEEPEST = 0.6  # of a normal's y: feet are not tilted for a steeper face
SAME_TREAD = 0.012  # metres
SAMPLES_A_SOLE, SHIFTS = 9, 6  # a foothold is tried this many samples each way
ROOM = 2  # samples that a shin or a heel would like between the sole and a riser
# Costs of a foothold, in sole lengths of shift: for a sole that is wholly in the air, for its ball or its middle to be,
# and for each sample of room that it lacks.
OVERHANG_COST, TEETER_COST, CRAMPED_COST = 0.8, 2.0, 0.3
BALL, MIDDLE = 0.68, 0.4  # of a sole, from its heel


class Foothold(NamedTuple):
    x: float
    y: float
    z: float
    slope: tuple[float, float]  # the rise along x and along z


class Ground:
    """Platforms are drawn between ticks but collide where the tick left them, so rays are moved by the difference."""

    def __init__(self) -> None:
        self.rise = self.turn = 0.0  # metres and degrees by which a platform carried the body since the last frame
        self._lag: Vector = (0, 0, 0)
        self._carrier: tuple[Collider, Vector, Quaternion] | None = None

    def follow(self, body: Character, position: Vector, alpha: float) -> None:
        assert body.world is not None
        self._body, self._raycast, self._mask = body, body.world.raycast, body.mask
        carrier, last = body.ground, self._carrier
        self.rise, self.turn, self._lag, self._carrier = 0, 0, (0, 0, 0), None
        if isinstance(carrier, Platform | Prop):
            origin, rotation = carrier.pose(alpha)
            local = rotate(difference(position, origin), quat_inverse(rotation))
            self._lag = difference(rotate(local, carrier.rotation, carrier.position), position)
            self._carrier = carrier, origin, rotation
            if last and last[0] is carrier:
                _, y, _, w = quat_multiply(rotation, quat_inverse(last[2]))
                self.rise = position[1] - rotate(local, last[2], last[1])[1]
                self.turn = math.remainder(math.degrees(2 * math.atan2(y, w)), 360)

    def _cast(self, x: float, z: float, top: float, bottom: float) -> Hit | None:
        lag = self._lag
        start = x + lag[0], top + lag[1], z + lag[2]
        hit = self._raycast(start, DOWN, top - bottom if top > bottom else 0, mask=self._mask, ignore=self._body)
        return None if hit is None or type(hit.collider) is Character else hit

    def height(self, x: float, z: float, top: float, bottom: float) -> float:
        """Minus infinity where there is none between those heights."""
        hit = self._cast(x, z, top, bottom)
        return -math.inf if hit is None else top - hit.distance

    def slope(self, x: float, z: float, top: float, bottom: float) -> tuple[float, float]:
        hit = self._cast(x, z, top, bottom)
        if hit is None or (normal := hit.normal)[1] < STEEPEST:
            return 0.0, 0.0
        return -normal[0] / normal[1], -normal[2] / normal[1]

    def foothold(self, near: Vector, toes: Vector, sole: float, reach: float) -> Foothold | None:
        """The nearest place, ahead or behind, where a sole fits on one tread within `reach` of this height."""
        (x, y, z), step, half = near, sole / (SAMPLES_A_SOLE - 1), SAMPLES_A_SOLE // 2
        slope = self.slope(x, z, y + reach, y - reach)
        grade = (slope[0] * toes[0] + slope[1] * toes[2]) * step

        def level(i: int) -> float:
            expected = y + grade * i
            at = x + toes[0] * step * i, z + toes[2] * step * i
            return self.height(*at, expected + reach, expected - reach) - grade * i

        ends = [level(i) for i in (-half - ROOM, 0, half + ROOM)]
        if max(ends) - min(ends) < SAME_TREAD:
            return Foothold(x, max(ends), z, slope)
        furthest = half + SHIFTS + ROOM
        profile, best, least = [level(i) for i in range(-furthest, furthest + 1)], None, math.inf
        for shift in range(-SHIFTS, SHIFTS + 1):
            around = profile[shift + SHIFTS :][: SAMPLES_A_SOLE + 2 * ROOM]
            under = around[ROOM:-ROOM]
            if (top := max(under)) == -math.inf:
                continue
            in_air = [height < top - SAME_TREAD for height in under]
            teeters = in_air[round(BALL * 2 * half)] + in_air[round(MIDDLE * 2 * half)]
            cost = abs(shift) / (2 * half) + OVERHANG_COST * sum(in_air) / SAMPLES_A_SOLE + TEETER_COST * teeters
            cost += CRAMPED_COST * sum(height > top + SAME_TREAD for height in around)
            if cost < least:
                at = x + toes[0] * step * shift, top + grade * shift, z + toes[2] * step * shift
                best, least = Foothold(*at, slope), cost
        return best

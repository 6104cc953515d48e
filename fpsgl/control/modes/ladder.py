"""Climbing a ladder: a trigger of that kind, whose Y runs along it and whose Z is across its rungs' plane."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from fpsgl._core import SKIN_WIDTH, Character, Platform, Trigger
from fpsgl.control.inputs import Input
from fpsgl.control.modes.mode import MovementMode
from fpsgl.control.modes.vectors import UP, cast_down, combine, heading, sweep
from fpsgl.control.settings import State
from fpsgl.scene import transforms
from fpsgl.scene.transforms import clamp, dot
from fpsgl.scene.values import Vector

if TYPE_CHECKING:
    from fpsgl.control.player import Player

GAP = 0.03  # metres kept between the capsule and the ladder,
GRAB = 0.12  # and within which it takes hold
PUSHING = 0.25  # of the input, towards the ladder or away from it
STIFFNESS = 12.0  # a second, with which it is drawn to its place on the ladder
STEP_OFF = 0.15  # metres past the ladder's far side
HIGHEST_LANDING = 0.5  # metres above the ladder's top
NEAR_TOP = 0.35  # metres
DROP = 1.0  # metres; with no ground within this in front of the top, walking on would be a fall
LET_GO_TIME = 0.35  # seconds before it takes hold again
FLATTEST = 0.95  # of the normal's y: a flatter ladder is walked on
LIFT_OFF = 1e-3  # m/s; any rise leaves the ground, which would pull the foot down round the edge
TURN_RATE = 20.0  # a second


class Grip(NamedTuple):
    """Where a capsule is, seen from one side of a ladder."""

    right: Vector
    up: Vector
    normal: Vector  # towards that side
    gap: float  # from the capsule to the ladder's face
    across: float  # from the middle, along `right`
    half_width: float
    thickness: float
    above_top: float  # the foot's height
    above_bottom: float  # the head's

    @classmethod
    def of(cls, body: Character, ladder: Trigger, side: float) -> Grip:
        (width, length, thickness), (right, up, normal) = ladder.size, transforms.quat_axes(ladder.rotation)
        up, normal = combine((up, 1 if up[1] >= 0 else -1)), combine((normal, side))
        foot = combine((body.position, 1), (ladder.position, -1))
        nearest = combine((foot, 1), (UP, body.radius if normal[1] >= 0 else body.height - body.radius))
        reach = (length * up[1] + thickness * abs(normal[1])) / 2
        gap = dot(nearest, normal) - thickness / 2 - body.radius
        across = dot(combine((foot, 1), (UP, body.radius)), right)
        return cls(right, up, normal, gap, across, width / 2, thickness, foot[1] - reach, foot[1] + body.height + reach)

    @property
    def inwards(self) -> Vector:
        return combine((heading(self.normal), -1))


@dataclass
class Ladder(MovementMode):
    name, priority, restores_jumps, state, gait = "climb", -2, True, State.CLIMB, "idle"
    ladder: Trigger | None = None
    side: float = 1.0
    phase: float = 0.0  # metres from the ladder's middle to the foot, along it
    leaving: float | None = None  # metres left to go on to the landing
    jumped: bool = False
    let_go_at: float = -math.inf

    def starts(self, player: Player, input: Input) -> bool:
        body, wish = player.character, player.move_direction(input)
        if player.time - self.let_go_at < LET_GO_TIME:
            return False
        for ladder, side in ((each, side) for each in body.triggers if each.kind == "ladder" for side in (1, -1)):
            grip = Grip.of(body, ladder, side)
            if abs(grip.across) <= grip.half_width + body.radius and abs(grip.normal[1]) < FLATTEST:
                push = dot(heading(wish), grip.inwards)
                if _walks_into(player, grip, push) or _walks_off_top(player, grip, push):
                    self.ladder, self.side = ladder, side
                    return True
        return False

    def enter(self, player: Player) -> None:
        assert self.ladder
        self.leaving, self.jumped, body = None, False, player.character
        grip = Grip.of(body, self.ladder, self.side)
        start = combine((self.ladder.position, 1), (grip.normal, grip.thickness / 2 + body.radius + GAP))
        assert body.world
        solid = body.world.sweep_sphere(
            start, body.radius, combine((grip.normal, -grip.thickness - body.radius)), mask=body.mask, ignore=body
        )
        body.base = solid.collider if solid and isinstance(solid.collider, Platform) else None

    def step(self, player: Player, input: Input, dt: float) -> Vector | None:
        body, speed = player.character, player.settings.climb.speed
        if not (self.ladder and self.ladder.world and self.ladder.enabled):
            return None
        grip, wish = Grip.of(body, self.ladder, self.side), player.move_direction(input)
        self.phase = dot(combine((body.position, 1), (self.ladder.position, -1)), grip.up)
        self.jumped = input.jump and self.leaving is None
        if self.jumped or abs(grip.across) > grip.half_width + body.radius + GAP or grip.above_bottom < body.radius:
            return None
        if player.view == "third":
            player.facing = combine((player.facing, 1), (grip.inwards, TURN_RATE * dt), (grip.right, GAP * dt))
        push = dot(heading(wish), grip.inwards)
        climb = math.copysign(math.sqrt(dot(wish, wish)), push) if abs(push) > PUSHING else 0.0
        if self.leaving is None and climb > 0 and not sweep(body, body.position, _way_off(body, grip)):
            self.leaving = dot(_way_off(body, grip), grip.inwards)
        if self.leaving is not None:
            stride = min(speed * dt, self.leaving)
            self.leaving -= stride
            return combine((grip.inwards, stride / dt)) if stride > 0 else None
        if grip.gap < 0 and grip.above_top > -NEAR_TOP and climb <= 0:  # it has yet to come over the edge
            return combine((grip.inwards, -min(speed, (GAP - grip.gap) / dt)), (UP, LIFT_OFF))
        if (body.grounded and climb <= 0) or grip.gap > 2 * body.radius + GRAB + NEAR_TOP:
            return None
        if climb > 0 and grip.above_top > -SKIN_WIDTH and not _has_landing(body, grip):
            climb = 0.0
        rate, room = min(STIFFNESS, 1 / dt), max(grip.half_width - body.radius, 0)
        sideways = dot(wish, grip.right) * speed / 2 if not climb else (clamp(grip.across, room) - grip.across) * rate
        pull = (GAP - grip.gap) * rate if abs(GAP - grip.gap) > SKIN_WIDTH / 10 else 0
        sideways, pull = clamp(sideways, speed), clamp(pull, speed)
        return combine((grip.up, climb * speed), (grip.right, sideways), (grip.normal, pull))

    def exit(self, player: Player) -> None:
        x, y, z = player.velocity
        self.let_go_at, player.velocity = player.time, (x, min(y, 0), z)
        if self.jumped and self.ladder:
            speed = player.settings.climb.jump_speed
            player.velocity = combine((Grip.of(player.character, self.ladder, self.side).inwards, -speed), (UP, speed))
        if self.leaving is not None or player.grounded:
            self.let_go_at = -math.inf
        self.ladder = None


def _walks_into(player: Player, grip: Grip, push: float) -> bool:
    body = player.character
    in_front = -body.radius - grip.thickness / 2 < grip.gap < GRAB
    in_reach = grip.above_top < -body.step_height / 2 and grip.above_bottom > body.height / 3
    return in_front and in_reach and push > PUSHING


def _walks_off_top(player: Player, grip: Grip, push: float) -> bool:
    body = player.character
    if not -DROP < grip.above_top < HIGHEST_LANDING or grip.gap < -2 * body.radius - grip.thickness:
        return False
    if body.grounded:
        if push > -PUSHING or grip.gap > 0 or grip.above_top < -NEAR_TOP:
            return False
    elif player.velocity[1] > 0 or grip.gap < -body.radius or push > PUSHING:
        return False
    hanging = combine((body.position, 1), (grip.inwards, grip.gap - GAP), (UP, body.step_height))
    floor = cast_down(body, hanging, DROP)
    return not floor or floor.normal[1] < FLATTEST


def _way_off(body: Character, grip: Grip) -> Vector:
    return combine((grip.inwards, max(grip.gap + body.radius + grip.thickness, 0) + STEP_OFF))


def _has_landing(body: Character, grip: Grip) -> bool:
    lifts = (lift - grip.above_top for lift in (GAP, HIGHEST_LANDING / 2, HIGHEST_LANDING) if lift > grip.above_top)
    return any(not sweep(body, combine((body.position, 1), (UP, lift)), _way_off(body, grip)) for lift in lifts)

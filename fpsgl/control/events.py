"""What comes out of a player's tick."""

from typing import Literal

import msgspec

from fpsgl._core import Collider, Motor
from fpsgl.control.settings.schema import Gait
from fpsgl.scene.values import Vector

FOOTSTEP, JUMPED, TOUCHED_DOWN, CROSSED, SPLASHED = 1, 2, 4, 8, 16  # the bits that a motor's tick returns


class Event(msgspec.Struct, frozen=True):
    kind: Literal["footstep", "jump", "land", "enter", "exit", "splash"]
    collider: Collider | None  # the ground, the trigger or the water; None if it has left the world
    position: Vector  # the foot, after the step; for "splash", the surface above it
    triangle: int = -1  # the row of the ground mesh's triangles, for "footstep" and "land"
    speed: float = 0.0  # m/s downwards, for "land" and "splash"
    pitch: float = 1.0  # the gait's, for "footstep"


def events_of(bits: int, motor: Motor, gait: Gait) -> list[Event]:
    character = motor.character
    position, events = character.position, []
    if bits & JUMPED:
        events.append(Event("jump", motor.last_ground, position))
    if bits & CROSSED:
        events += [Event(kind, trigger, position) for kind, trigger in motor.take_crossings()]
    if bits & SPLASHED:
        water, surface, speed = motor.splash
        events.append(Event("splash", water, (position[0], surface, position[2]), speed=speed))
    if bits & TOUCHED_DOWN:
        events.append(Event("land", character.ground, position, motor.ground_triangle, motor.fall_speed))
    if bits & FOOTSTEP:
        events.append(Event("footstep", character.ground, position, motor.ground_triangle, 0.0, gait.footstep_pitch))
    return events

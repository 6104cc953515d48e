"""What comes out of a player's tick."""

from typing import Literal

import msgspec

from fpsgl._core import Collider, Controller
from fpsgl.control.settings.schema import Gait
from fpsgl.scene.values import Vector

FOOTSTEP, JUMPED, TOUCHED_DOWN, CROSSED = 1, 2, 4, 8  # the bits that Controller.step returns


class Event(msgspec.Struct, frozen=True):
    kind: Literal["footstep", "jump", "land", "enter", "exit"]
    collider: Collider | None  # the ground or the trigger; None if it has left the world
    position: Vector  # the foot, after the step
    triangle: int = -1  # the row of the ground mesh's triangles, for "footstep" and "land"
    speed: float = 0.0  # m/s downwards, for "land"
    pitch: float = 1.0  # the gait's, for "footstep"


def events_of(happened: int, controller: Controller, gait: Gait) -> list[Event]:
    character = controller.character
    position, events = character.position, []
    if happened & JUMPED:
        events.append(Event("jump", controller.last_ground, position))
    if happened & CROSSED:
        events += [Event(kind, trigger, position) for kind, trigger in controller.take_crossings()]
    if happened & TOUCHED_DOWN:
        events.append(Event("land", character.ground, position, controller.ground_triangle, controller.fall_speed))
    if happened & FOOTSTEP:
        events.append(
            Event("footstep", character.ground, position, controller.ground_triangle, 0.0, gait.footstep_pitch)
        )
    return events

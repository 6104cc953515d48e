"""The player: a character, a gait state machine and a camera, stepped by inputs."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, get_args

from fpsgl._core import ALL_LAYERS, Character, FollowCamera, Motor, World, seal, unseal
from fpsgl.control import actions
from fpsgl.control.actions import Action, Log, Strides, point
from fpsgl.control.events import Event, events_of
from fpsgl.control.inputs import Input, gait_names
from fpsgl.control.modes import MovementMode, Noclip
from fpsgl.control.parameters import AnimationParameters, checked_strides
from fpsgl.control.settings import Settings, State, View, load_settings
from fpsgl.control.settings.files import from_table
from fpsgl.control.settings.model import as_table, simulation_digest
from fpsgl.control.settings.names import check_word
from fpsgl.control.state_machine import StateMachine
from fpsgl.scene import Camera
from fpsgl.scene.values import Numbers, Vector

SNAPSHOT_TAG = b"fpsgl player\0"
USUAL_NEAR = 0.05
WIDEST_ASPECT = 32 / 9


class Player:
    """Walks a world in first or third person. Given a `recorder`, it writes everything that is done to it."""

    _log: Log | None

    def __init__(
        self,
        world: World,
        foot: Numbers,
        settings: Settings | None = None,
        yaw: float = 0,
        *,
        pitch: float = 0,
        layer: int = 1,
        mask: int = ALL_LAYERS,
        recorder: Log | None = None,
    ) -> None:
        settings = load_settings() if settings is None else checked(settings)
        height = settings.gaits["idle"].height
        radius = min(settings.body.radius, height / 2)
        character = Character(world, foot, radius, height, layer=layer, mask=mask, name="player")
        try:
            self._assemble(character, settings, {})
            self._shape_character()
            self._motor.third_person = settings.camera.view == "third"
            self._motor.teleport(foot, yaw, pitch)
            self._log = recorder
            self._record(
                actions.Start(
                    point(foot), float(yaw), float(pitch), character.layer, character.mask, as_table(settings)
                )
            )
        except BaseException:
            world.remove(character)
            raise

    def _assemble(self, character: Character, settings: Settings, strides: Strides) -> None:
        self._motor = Motor(character, settings, strides)
        self._camera = FollowCamera(self._motor, settings)
        self._mode: MovementMode | None = None
        self._strides = strides
        self._log = None
        self._adopt(settings)

    def _adopt(self, settings: Settings) -> None:
        self._settings = settings
        self._digest = simulation_digest(settings)
        self._machine = StateMachine(self._motor, settings)

    def _shape_character(self) -> None:
        character, body = self.character, self._settings.body
        character.step_height, character.slope_limit = body.step_height, body.slope_limit
        character.push_force = body.push_force

    def _record(self, action: Action) -> None:
        if self._log:
            self._log.write(action, self.time, self.position)

    def step(self, input: Input, dt: float) -> list[Event]:
        """One tick. Call it after `World.step`."""
        if not isinstance(input, Input):
            raise TypeError(f"input must be an Input, not {type(input).__name__}")
        if input.held:
            for name in gait_names(input.held):
                check_word(name, self._settings.gaits, "a held gait")
            self._motor.gait_settled = False
        motor, events = self._motor, 0
        if motor.begin(input, dt):
            if self._mode:
                events = motor.move(self._mode.step(self, input, dt))
            else:
                if not motor.gait_settled:
                    self._machine.transition(input)
                events = motor.walk()
            self._camera.follow()
        if self._log:
            self._record(actions.step_of(input, dt))
        return events_of(events, motor, self._machine.gait) if events else []

    def move_direction(self, input: Input, along_view: bool = False) -> Vector:
        """Where the input points in the world, at most 1 long: level, or along the view and with its `rise`."""
        return self._motor.move_direction(input.move, input.rise, along_view)

    def look(self, right: float, up: float) -> None:
        """Turns the view by so many degrees. The next frame shows it, without waiting for a tick."""
        self._motor.look(right, up)
        if right or up:
            self._record(actions.Look(float(right), float(up)))

    def zoom(self, notches: float) -> None:
        """Moves the third-person camera closer by notches of a mouse wheel."""
        self._camera.zoom(notches)
        self._record(actions.Zoom(float(notches)))

    def teleport(self, foot: Numbers, yaw: float | None = None, pitch: float | None = None) -> None:
        """Clears the velocity, and is not interpolated."""
        self._motor.teleport(foot, yaw, pitch)
        self._camera.cut()
        self._record(
            actions.Teleport(point(foot), *(angle if angle is None else float(angle) for angle in (yaw, pitch)))
        )

    def add_velocity(self, velocity: Numbers) -> None:
        """For jump pads and knockback. The horizontal part lasts until landing, or fades on the ground."""
        self._motor.add_velocity(velocity)
        self._record(actions.Push(point(velocity)))

    def camera(self, alpha: float = 1.0) -> Camera:
        """The camera at `alpha` of the way through the last tick."""
        position, rotation, fov, clearance = self._camera.view(alpha)
        corner = math.hypot(1, math.tan(math.radians(fov / 2)) * math.hypot(1, WIDEST_ASPECT))  # in near distances
        return Camera(position, rotation, fov, near=min(USUAL_NEAR, clearance / corner))

    def animation(self, alpha: float = 1.0) -> AnimationParameters:
        """Where to draw the body and how to pose it, at `alpha` of the way through the last tick."""
        return AnimationParameters(
            **self._motor.animation(alpha),
            crouch=self._machine.gait.state == "crouch",
            on_ground=self.grounded,
            vertical_speed=0.0 if self.grounded else self.velocity[1],
        )

    def body_opacity(self, camera: Camera, alpha: float = 1.0) -> float:
        """1 from afar, down to 0 as the camera reaches the capsule, and 0 in first person."""
        if self.view == "first":
            return 0.0
        x, y, z = self.animation(alpha).position
        radius, height = self.character.radius, self.character.height
        on_axis = x, min(max(camera.position[1], y + radius), y + height - radius), z
        gap, fade = math.dist(camera.position, on_axis) - radius, self._settings.orbit.fade_distance
        return 0.0 if gap <= 0 else 1.0 if gap >= fade else gap / fade

    def snapshot(self) -> bytes:
        """The player and its character, for `restore` in this run, with these settings."""
        return seal(SNAPSHOT_TAG, self._digest + self._camera.save() + self._motor.save())

    def restore(self, data: bytes) -> None:
        self._load(data, with_character=True)
        self._record(actions.Restore(bytes(data)))

    def _load(self, data: bytes, with_character: bool) -> None:
        payload, earlier = unseal(SNAPSHOT_TAG, data), self._camera.save()
        if not payload.startswith(self._digest):
            raise ValueError("the snapshot was taken with other settings")
        payload = payload.removeprefix(self._digest)
        self._camera.load(payload[: len(earlier)])
        try:
            self._motor.load(payload[len(earlier) :], with_character)
        except ValueError:
            self._camera.load(earlier)
            raise
        self._mode = Noclip() if self._motor.noclip else None

    def __getstate__(self) -> tuple[Character, Settings, Strides, bytes]:
        return self.character, self._settings, self._strides, self.snapshot()

    def __setstate__(self, state: tuple[Character, Settings, Strides, bytes]) -> None:
        self._assemble(*state[:3])
        self._load(state[3], with_character=False)  # its world fills that in, perhaps later

    @property
    def settings(self) -> Settings:
        """Can be set while playing. The place, velocity and look are kept."""
        return self._settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        settings, old = checked(settings), self._settings
        gait = self.gait if self.gait in settings.gaits else "crouch"
        self._motor.tune(settings, self._strides, list(settings.gaits).index(gait))
        self._camera.tune(settings)
        self._adopt(settings)
        self._shape_character()
        if (settings.preset, settings.camera.view) != (old.preset, old.camera.view):
            self._switch_view(settings.camera.view)
        self._record(actions.Tune(as_table(settings)))

    @property
    def strides(self) -> Strides:
        """For each gait, rows of (speed, metres that two steps cover). An animator sets it from its clips."""
        return dict(self._strides)

    @strides.setter
    def strides(self, strides: Mapping[str, Sequence[Sequence[float]]]) -> None:
        self._strides = checked_strides(strides)
        self._motor.tune(self._settings, self._strides, self._motor.gait)
        self._record(actions.Stride(self._strides))

    @property
    def view(self) -> View:
        return "third" if self._motor.third_person else "first"

    @view.setter
    def view(self, view: View) -> None:
        check_word(view, get_args(View), "view")
        self._switch_view(view)
        self._record(actions.Switch(view))

    def _switch_view(self, view: View) -> None:
        if view != self.view:
            self._motor.third_person = view == "third"
            self._camera.reset_arm()

    @property
    def flying(self) -> bool:
        """Whether it flies where it looks, through walls."""
        return self._motor.noclip

    @flying.setter
    def flying(self, flying: bool) -> None:
        if bool(flying) != self.flying:
            self._motor.stop()
            self._camera.cut()
            self._motor.noclip, self._mode = flying, Noclip() if flying else None
        self._record(actions.Fly(self.flying))

    @property
    def character(self) -> Character:
        return self._motor.character

    @property
    def position(self) -> Vector:
        return self._motor.character.position

    @property
    def velocity(self) -> Vector:
        """What the last step achieved, plus any velocity added since."""
        return self._motor.velocity

    @property
    def grounded(self) -> bool:
        return self._motor.character.grounded

    @property
    def facing(self) -> Vector:
        """The body's heading, a horizontal unit vector."""
        return self._motor.facing

    @property
    def yaw(self) -> float:
        """Of the view, from -180 to 180."""
        return self._motor.angles[0]

    @property
    def pitch(self) -> float:
        """Of the view, positive upwards, without `look.pitch_offset`."""
        return self._motor.angles[1]

    @property
    def state(self) -> State:
        return State.IDLE if self.flying else self._machine.state

    @property
    def gait(self) -> str:
        return self._machine.gait_name

    @property
    def eye_height(self) -> float:
        """Metres above the foot, before bob, dip and stair smoothing."""
        return self._camera.eye_height

    @property
    def time(self) -> float:
        """Seconds stepped so far."""
        return self._motor.time


def checked(settings: Any) -> Settings:
    """Settings can be built by hand, so the core is only given what a file could hold."""
    if not isinstance(settings, Settings):
        raise TypeError(f"settings must come from load_settings(), not be a {type(settings).__name__}")
    return from_table(as_table(settings))

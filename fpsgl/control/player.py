"""The player: a character, a gait state machine and a camera, stepped by inputs."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, get_args

import msgspec

from fpsgl._core import ALL_LAYERS, Character, FollowCamera, Hit, Motor, World, seal, unseal
from fpsgl.control import actions
from fpsgl.control.actions import Action, Log, Strides, point
from fpsgl.control.events import Event, events_of
from fpsgl.control.inputs import Input, name_set
from fpsgl.control.modes import MovementMode
from fpsgl.control.modes.vectors import UP, combine
from fpsgl.control.parameters import AnimationParameters, checked_strides
from fpsgl.control.settings import Settings, State, View, load_settings
from fpsgl.control.settings.files import from_table
from fpsgl.control.settings.model import as_table, simulation_digest
from fpsgl.control.settings.names import check_word
from fpsgl.control.state_machine import StateMachine
from fpsgl.scene import Camera, transforms
from fpsgl.scene.transforms import dot
from fpsgl.scene.values import Numbers, Vector

T = TypeVar("T")
SnapshotParts = tuple[bytes, bytes, bytes, bytes]

NO_TICK, BEGUN = -2, -1  # what `Motor.step` returns in place of events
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
        self._machine = StateMachine(self._motor, settings)
        self._strides = strides
        self._log = None
        self._adopt(settings)

    def _adopt(self, settings: Settings) -> None:
        self._settings = settings
        self._digest = simulation_digest(settings)
        self._machine.configure(settings)

    def _shape_character(self) -> None:
        character, body = self.character, self._settings.body
        character.step_height, character.slope_limit = body.step_height, body.slope_limit
        character.push_force = body.push_force

    def _record(self, action: Action) -> None:
        if self._log:
            self._log.write(action, self.time, self.position)

    def _unrecorded(self, run_modes: Callable[..., T], *arguments: Any) -> T:
        """A replay's modes will do again whatever these do to the player."""
        log, self._log = self._log, None
        try:
            return run_modes(self, *arguments)
        finally:
            self._log = log

    def step(self, input: Input, dt: float) -> list[Event]:
        """One tick. Call it after `World.step`."""
        motor = self._motor
        try:
            held = input.held
        except AttributeError:
            raise TypeError(f"input must be an Input, not {type(input).__name__}") from None
        if held:
            for name in name_set(held):
                check_word(name, self._settings.gaits, "a held gait")
            motor.steady = False
        events = motor.step(
            input.move,
            input.look,
            input.rise,
            input.run,
            input.jump,
            input.jump_released,
            input.crouch,
            input.actions,
            dt,
        )
        if events == BEGUN:
            events = self._unrecorded(self._machine.step, input, dt)
        if events != NO_TICK:
            self._camera.follow()
        if self._log:
            self._record(actions.step_of(input, dt))
        return events_of(events, motor, self._machine.gait) if events > 0 else []

    def add_mode(self, mode: MovementMode) -> None:
        """Lets it start from the next step on. Each player needs its own instance."""
        self._machine.add_mode(mode)

    def remove_mode(self, name: str) -> None:
        """Built-in ones can go too: "climb", "swim" and "mantle"."""
        self._unrecorded(self._machine.remove_mode, name)

    def aim(self, max_distance: float = math.inf) -> Hit | None:
        """What is in the middle of the view, leaving out anything between the camera and the player."""
        (start, rotation, _, _), body = self._camera.view(1), self.character
        forward = transforms.rotate((0, 0, -1), rotation)
        if self.view == "third":
            to_pivot = combine((body.position, 1), (UP, self.eye_height), (start, -1))
            start = combine((start, 1), (forward, max(dot(to_pivot, forward), 0)))
        return body.world and body.world.raycast(start, forward, max_distance, mask=body.mask, ignore=body)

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
        """Ends any mode but noclip, clears the velocity, and is not interpolated."""
        self._motor.teleport(foot, yaw, pitch)
        self._unrecorded(self._machine.end_mode)
        self._motor.stop()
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
        parts = self._digest, self._machine.save(), self._camera.save(), self._motor.save()
        return seal(SNAPSHOT_TAG, msgspec.msgpack.encode(parts))

    def restore(self, data: bytes) -> None:
        try:
            digest, modes, camera, motor = msgspec.msgpack.decode(unseal(SNAPSHOT_TAG, data), type=SnapshotParts)
        except msgspec.DecodeError:
            raise ValueError("the snapshot is damaged, or is of another version") from None
        if digest != self._digest:
            raise ValueError("the snapshot was taken with other settings")
        modes_state, earlier = self._machine.read(modes), self._camera.save()
        self._camera.load(camera)
        try:
            self._motor.load(motor, True)
        except ValueError:
            self._camera.load(earlier)
            raise
        self._machine.load(*modes_state)
        self._record(actions.Restore(bytes(data)))

    def __getstate__(self) -> tuple[Any, ...]:
        modes = self._machine.modes, None if self.flying else self._machine.mode
        return self.character, self._settings, self._strides, self._camera.save(), self._motor.save(), *modes

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        *parts, camera, motor, modes, running = state
        self._assemble(*parts)
        self._camera.load(camera)
        self._motor.load(motor, False)  # the character's world fills that in, perhaps later
        self._machine.adopt(modes, running)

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
            self._unrecorded(self._machine.set_noclip, bool(flying))
            self._camera.cut()
        self._record(actions.Fly(self.flying))

    @property
    def character(self) -> Character:
        return self._motor.character

    @property
    def position(self) -> Vector:
        return self._motor.character.position

    @property
    def velocity(self) -> Vector:
        """What the last step achieved, plus any added since. Setting it replaces all of it."""
        return self._motor.velocity

    @velocity.setter
    def velocity(self, velocity: Numbers) -> None:
        self._motor.velocity = velocity  # type: ignore[assignment]
        self._record(actions.Velocity(point(velocity)))

    @property
    def grounded(self) -> bool:
        return self._motor.character.grounded

    @property
    def facing(self) -> Vector:
        """The body's heading, a horizontal unit vector. In first person, setting it turns the view too."""
        return self._motor.facing

    @facing.setter
    def facing(self, facing: Numbers) -> None:
        self._motor.facing = facing  # type: ignore[assignment]
        self._record(actions.Facing(point(facing)))

    @property
    def strafing(self) -> bool:
        """In third person, whether the body faces the view: by the settings, or while "aim" is held."""
        return self._motor.strafing

    @property
    def mode(self) -> str:
        """The name of the movement mode that is running, or else "walk"."""
        return self._machine.mode.name if self._machine.mode else "walk"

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
        return self._machine.state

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

"""A level and its actors, stepped together with no window or GL. Play, replay, shot and tour all run on this."""

import logging
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self
from weakref import WeakKeyDictionary

from fpsgl.app.clock import DT
from fpsgl.app.progress import progress
from fpsgl.app.trace import Trace
from fpsgl.app.villagers import Villagers
from fpsgl.audio import Audio
from fpsgl.control import Event, Input, Player, RecordedLevel, Settings, fingerprint
from fpsgl.control.actions import Log, Start
from fpsgl.control.animator import Avatar
from fpsgl.errors import LoadError
from fpsgl.files import ASSETS
from fpsgl.formats import load_scene_and_files
from fpsgl.level import Level, load_level
from fpsgl.scene import Camera, Fog, Scene
from fpsgl.scene.values import Numbers
from fpsgl.scene.view_model import ViewModel
from fpsgl.timing import Zone

UNDER_WATER, VISIBILITY = (0.10, 0.40, 0.46), 5.0  # its colour, and the metres that hide half
log = logging.getLogger(__name__)
_left_behind: WeakKeyDictionary[Level, tuple[Player, Avatar | None]] = WeakKeyDictionary()


def load_sounds(audio: Audio, settings: Settings) -> None:
    wanted = settings.audio
    audio.set_sounds(wanted.clips("footsteps"), wanted.clips("jump"), wanted.clips("land"), wanted.surfaces)


@dataclass(frozen=True)
class LevelFile:
    """Which level to load, and how. No path means the playground."""

    path: Path | None = None
    scale: float = 1.0
    up: Literal["y", "z"] = "y"
    root: Path | None = None  # a further folder that it may read from
    grid: bool | None = None  # None leaves it to the level

    @classmethod
    def character(cls, path: Path | None, root: Path | None = None) -> Self:
        """No path means the hiker."""
        return cls(path or ASSETS / "character.glb", root=root)

    @property
    def name(self) -> str:
        """To show. Stray bytes in a name that is not UTF-8 become U+FFFD."""
        return os.fsencode(self.path.name).decode(errors="replace") if self.path else "playground"

    @property
    def _file(self) -> Path:
        return self.path or ASSETS / "playground.glb"

    def load_scene(self) -> tuple[Scene, tuple[Path, ...]]:
        """Only to look at, with the files that it was read from."""
        with progress(self.name) as report:
            scene, files = load_scene_and_files(self._file, self.scale, self.up, report, self.root)
        self.set_grid(scene)
        return scene, files

    def load_avatar(self, settings: Settings, model: Scene | None = None) -> Avatar:
        """It waits in a scene of its own, for `Simulation.set_avatar`. `model` is this file's, if already loaded."""
        return Avatar(model or self.load_scene()[0], Scene(), settings, name=self.name)

    def make_solid(self, scene: Scene, settings: Settings) -> Level:
        """For a scene from `load_scene`. Unlike `load`, it accepts one with nothing to stand on."""
        try:
            level = Level(scene, **body_of(settings))
        except ValueError as error:
            raise LoadError(self._file, f"cannot be made solid: {error}") from None
        if hint := level.scale_hint:  # it takes the scene for unscaled
            level.scale_hint = re.sub(r"(?<=--scale )[\d.e+-]*\d", lambda s: f"{float(s[0]) * self.scale:g}", hint)
        return level

    def load(self, settings: Settings) -> Level:
        """The settings give the size of the body that must fit at the spawn."""
        with progress(self.name) as report:
            level = load_level(self._file, self.scale, up=self.up, progress=report, root=self.root, **body_of(settings))
        self.set_grid(level.scene)
        if level.scale_hint:
            log.warning("%s", level.scale_hint)
        return level

    def set_grid(self, scene: Scene) -> None:
        if self.grid is not None:
            scene.environment.grid = self.grid

    def recorded(self, level: Level) -> RecordedLevel:
        path = str(self.path.resolve()) if self.path else None
        return RecordedLevel(path, self.scale, self.up, fingerprint(*level.scene.triangles()))


def body_of(settings: Settings) -> dict[str, Any]:
    body = settings.body
    return {"radius": body.radius, "height": settings.gaits["idle"].height, "slope_limit": body.slope_limit}


@dataclass(eq=False)
class Simulation:
    level: Level
    player: Player
    spawn: Numbers | None = None  # None is the level's
    replaying: bool = False  # a recording holds the player's strides, so the avatar must not set them
    avatar: Avatar | None = None
    trace: Trace | None = None
    villagers: Villagers | None = None
    time: float = 0.0
    shake_scale: float = 1.0
    view_model: ViewModel = field(default_factory=ViewModel)
    _attached: Settings | None = None  # those that the avatar last gave strides for

    @classmethod
    def start(
        cls,
        level: Level,
        settings: Settings,
        spawn: Numbers | None = None,
        recorder: Log | None = None,
        start: Start | None = None,
    ) -> Self:
        """`start` is a recorded player's."""
        foot = level.spawn if spawn is None else spawn
        yaw, options = level.yaw, dict[str, Any]()
        if start:
            foot, yaw, options = start.foot, start.yaw, {"pitch": start.pitch, "layer": start.layer, "mask": start.mask}
        return cls(level, Player(level.world, foot, settings, yaw, recorder=recorder, **options), spawn)

    def enter(self, level: Level, spawn: Numbers | None, avatar: Avatar | None, recorder: Log) -> None:
        """After `leave`. The new player has the old one's settings and view."""
        old, self.level, self.spawn = self.player, level, spawn
        self.player = self.start(level, old.settings, spawn, recorder).player
        if self.player.view != old.view:
            self.player.view = old.view
        if avatar:
            avatar.stop(fade=0)
        self.set_avatar(avatar)

    def leave(self) -> None:
        """Takes the player and its body out of the level, which may be entered again."""
        self.set_avatar(None)
        self.level.scene.effects.clear()
        if self.player.character.world:
            self.level.world.remove(self.player.character)

    def finish(self) -> None:
        """The player stays, to be looked at, until another run wants the level."""
        _left_behind[self.level] = self.player, self.avatar

    @staticmethod
    def clear(level: Level) -> None:
        """Of whoever an earlier run left in it."""
        if level in _left_behind:
            player, avatar = _left_behind.pop(level)
            Simulation(level, player, avatar=avatar).leave()

    def adapt(self, settings: Settings) -> Settings:
        return self.avatar.adapt(settings) if self.avatar else settings

    def set_avatar(self, avatar: Avatar | None) -> None:
        """Gives the player this body, in place of any other."""
        if self.avatar:
            self.avatar.remove()
        self.avatar, self._attached = avatar, None
        if avatar:
            avatar.move_to(self.level.scene)
        self._attach_avatar()

    def step(self, input: Input, dt: float = DT) -> Sequence[Event]:
        self._attach_avatar()
        if self.villagers:
            with Zone("agents"):
                self.villagers.step(dt)
        with Zone("physics"):
            self.level.step(dt)
            events = self.player.step(input, dt)
        self.time += dt
        with Zone("effects"):
            self.level.scene.effects.update(dt)
        if self.view_model.nodes:
            self.view_model.update(dt, self.player.camera().rotation, self.player.velocity, self.player.grounded)
        if self.trace:
            self.trace.write(self.time, self.player)
        return events

    def pose(self, alpha: float, seconds: float) -> Camera:
        """Puts the platforms, props, avatar and camera at one moment between ticks, so that none judders."""
        with Zone("animation"):
            return self._pose(alpha, seconds)

    def _pose(self, alpha: float, seconds: float) -> Camera:
        self.level.pose(alpha)
        camera = self.player.camera(alpha)
        if water := self.level.world.water_at(camera.position):
            camera = replace(camera, fog=Fog(UNDER_WATER, VISIBILITY, top=water.position[1] + water.size[1] / 2))
        if self.avatar:
            self.avatar.update(self.player, camera, alpha, seconds)
        self.level.scene.effects.pose(alpha)
        if self.view_model.shows and self.player.view == "first":
            self.view_model.pose(alpha)
            camera = replace(camera, view_model=self.view_model)
        return self.level.scene.effects.shaken(camera, self.shake_scale)

    @property
    def fell_out(self) -> bool:
        return self.level.has_fallen(self.player.position) and not self.player.flying

    def respawn(self) -> None:
        self.player.teleport(self.level.spawn if self.spawn is None else self.spawn, yaw=self.level.yaw, pitch=0)

    def change_level(self, level: Level) -> None:
        """Carry the actors over to a new export of the level, on the same spot and facing the same way."""
        old, self.level = self.player, level
        self.player = Player(level.world, old.position, old.settings, old.yaw, pitch=old.pitch)
        self.player.view, self.player.flying = old.view, old.flying
        self.set_avatar(self.avatar)

    def _attach_avatar(self) -> None:
        if self.avatar and not self.replaying and self._attached is not self.player.settings:
            self.avatar.attach(self.player)
            self._attached = self.player.settings

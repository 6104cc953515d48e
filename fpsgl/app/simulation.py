"""A level and a player, stepped together with no window or GL. Play, replay, shot and tour all run on this."""

import logging
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from fpsgl.app.clock import DT
from fpsgl.app.progress import progress
from fpsgl.app.trace import Trace
from fpsgl.control import Event, Input, Player, RecordedLevel, Recorder, Settings, fingerprint
from fpsgl.errors import LoadError
from fpsgl.formats import load_scene_and_files
from fpsgl.level import Level, load_level
from fpsgl.scene import Scene

ASSETS = Path(str(files("fpsgl.assets")))
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LevelFile:
    """Which level to load, and how. No path means the playground."""

    path: Path | None = None
    scale: float = 1.0
    up: Literal["y", "z"] = "y"
    root: Path | None = None  # a further folder that it may read from
    grid: bool | None = None  # None leaves it to the level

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
        self._rule(scene)
        return scene, files

    def make_solid(self, scene: Scene, settings: Settings) -> Level:
        """For a scene from `load_scene`. Unlike `load`, it accepts one with nothing to stand on."""
        try:
            level = Level(scene, **_body(settings))
        except ValueError as error:
            raise LoadError(self._file, f"cannot be made solid: {error}") from None
        if hint := level.scale_hint:  # it takes the scene for unscaled
            level.scale_hint = re.sub(r"(?<=--scale )[\d.e+-]*\d", lambda s: f"{float(s[0]) * self.scale:g}", hint)
        return level

    def load(self, settings: Settings) -> Level:
        """The settings give the size of the body that must fit at the spawn."""
        with progress(self.name) as report:
            level = load_level(self._file, self.scale, up=self.up, progress=report, root=self.root, **_body(settings))
        self._rule(level.scene)
        if level.scale_hint:
            log.warning("%s", level.scale_hint)
        return level

    def _rule(self, scene: Scene) -> None:
        if self.grid is not None:
            scene.environment.grid = self.grid

    def recorded(self, level: Level) -> RecordedLevel:
        path = str(self.path.resolve()) if self.path else None
        return RecordedLevel(path, self.scale, self.up, fingerprint(*level.scene.triangles()))


def _body(settings: Settings) -> dict[str, Any]:
    body = settings.body
    return {"radius": body.radius, "height": settings.gaits["idle"].height, "slope_limit": body.slope_limit}


class Simulation:
    def __init__(self, level: Level, player: Player) -> None:
        self.level, self.player = level, player
        self.trace: Trace | None = None
        self.time = 0.0
        self._spawn: Sequence[float] | None = None

    @classmethod
    def start(
        cls, level: Level, settings: Settings, spawn: Sequence[float] | None = None, recorder: Recorder | None = None
    ) -> "Simulation":
        foot = level.spawn if spawn is None else spawn
        simulation = cls(level, Player(level.world, foot, settings, level.yaw, recorder=recorder))
        simulation._spawn = spawn
        return simulation

    def step(self, input: Input, dt: float = DT) -> Sequence[Event]:
        self.level.step(dt)
        events = self.player.step(input, dt)
        self.time += dt
        if self.trace:
            self.trace.write(self.time, self.player)
        return events

    @property
    def fell_out(self) -> bool:
        return self.player.position[1] < self.level.floor_limit and not self.player.flying

    def respawn(self) -> None:
        foot = self.level.spawn if self._spawn is None else self._spawn
        self.player.teleport(foot, yaw=self.level.yaw, pitch=0)

    def change_level(self, level: Level) -> None:
        """Carry the player over to a new export of the level, on the same spot and facing the same way."""
        old, self.level = self.player, level
        self.player = Player(level.world, old.position, old.settings, old.yaw, pitch=old.pitch)
        self.player.view, self.player.flying = old.view, old.flying

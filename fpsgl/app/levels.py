"""What an `App` takes as a level: a file, a scene, a level, or a function that makes one."""

import copy
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TypeAlias
from weakref import WeakKeyDictionary

from fpsgl.app.errors import UsageError
from fpsgl.app.simulation import LevelFile, body_of
from fpsgl.control import RecordedLevel, Settings, fingerprint
from fpsgl.level import Level
from fpsgl.scene import Scene
from fpsgl.scene.values import Numbers, vector
from fpsgl.watch import FileWatcher

LevelSource: TypeAlias = str | os.PathLike[str] | Scene | Level | Callable[[], Scene | Level] | None

# Playing takes a scene over, and fills it with the avatar and a game's things. A second visit starts from a copy.
_as_first_given: WeakKeyDictionary[Scene, Scene] = WeakKeyDictionary()


@dataclass
class LoadedLevel:
    level: Level
    spawn: Numbers | None
    file: LevelFile | None  # None for one made in code
    watch: FileWatcher

    @property
    def name(self) -> str:
        return self.file.name if self.file else "game"

    def recorded(self) -> RecordedLevel:
        if self.file:
            return self.file.recorded(self.level)
        return RecordedLevel(fingerprint=fingerprint(*self.level.scene.triangles()), in_code=True)


def open_level(source: LevelSource, options: LevelFile, settings: Settings, spawn: Numbers | None) -> LoadedLevel:
    """`options` say how to read a file."""
    if source is None or isinstance(source, str | os.PathLike):
        path = None if source is None else Path(source)
        file, watch = LevelFile(path, options.scale, options.up, options.root, options.grid), FileWatcher(path)
        loaded = LoadedLevel(watch.load(partial(file.load, settings), attrgetter("files")), spawn, file, watch)
    else:
        if (options.scale, options.up) != (1, "y"):
            raise UsageError("scale and up apply to a level's file; give them to load_scene or load_level instead")
        loaded = LoadedLevel(_made_in_code(source, settings), spawn, None, FileWatcher())
        options.set_grid(loaded.level.scene)
    if spawn is not None:
        loaded.spawn = vector(spawn, "spawn")
        if spawn[1] < loaded.level.floor_limit:
            own = "{:.2f} {:.2f} {:.2f}".format(*loaded.level.spawn)
            raise UsageError(f"the spawn is below the level; its own is at {own}")
    return loaded


def _made_in_code(source: object, settings: Settings) -> Level:
    made = source() if callable(source) else source
    if isinstance(made, Level):
        return made
    if not isinstance(made, Scene):
        raise TypeError(f"a level is a path, a Scene, a Level or a function that returns one, not {made!r}")
    if made in _as_first_given:
        made = _copied(_as_first_given[made])
    else:
        _as_first_given[made] = _copied(made)
    return Level(made, **body_of(settings))


def _copied(scene: Scene) -> Scene:
    """It shares the meshes and materials."""
    twin = Scene()
    root = twin.add_scene(scene).root
    for child in root.children:
        child.parent = None
    twin.remove(root)
    vars(twin).update({name: copy.copy(value) for name, value in vars(scene).items() if not name.startswith("_")})
    return twin

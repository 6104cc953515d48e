"""Hot reload: the settings, the level and the character, whenever their files are saved."""

import logging
from functools import partial
from operator import attrgetter, itemgetter
from pathlib import Path

from fpsgl.app.loop import GameLoop
from fpsgl.app.simulation import LevelFile, load_sounds
from fpsgl.audio import Audio
from fpsgl.control import Settings, load_settings
from fpsgl.control.animator import Avatar
from fpsgl.errors import LoadError
from fpsgl.watch import FileWatcher

log = logging.getLogger(__name__)


class HotReload:
    """Make it before the files are first read, so that no save is missed."""

    def __init__(self, settings_files: list[Path], character: Path | None, root: Path | None) -> None:
        self.settings_files, self._character_file = settings_files, LevelFile.character(character, root)
        self.settings_watch, self.character_watch = FileWatcher(*settings_files), FileWatcher(character)
        self.problems: dict[str, str] = {}

    def load_avatar(self, settings: Settings) -> Avatar:
        model, _ = self.character_watch.load(self._character_file.load_scene, itemgetter(1))
        return self._character_file.load_avatar(settings, model)

    def poll(self, loop: GameLoop, audio: Audio, seconds: float) -> None:
        for what, watch, reload in (
            ("settings", self.settings_watch, partial(self._reload_settings, audio)),
            ("level", loop.loaded.watch, self._reload_level),
            ("character", self.character_watch, self._reload_character),
        ):
            if not watch.changed(seconds):
                continue
            try:
                reload(loop)
            except LoadError as error:
                problem = f"{Path(error.path).name}: {error.cause}\nKeeping the last good {what}."
                if problem != self.problems.get(what):
                    log.warning("%s (keeping the last good %s)", error, what)
                self.problems[what] = problem
            else:
                self.problems.pop(what, None)
                loop.hud.say(f"Reloaded the {what}")

    def _reload_settings(self, audio: Audio, loop: GameLoop) -> None:
        def read() -> Settings:
            settings = loop.simulation.adapt(load_settings(*self.settings_files))
            load_sounds(audio, settings)
            return settings

        loop.player.settings = self.settings_watch.load(read)

    def _reload_character(self, loop: GameLoop) -> None:
        avatar = self.load_avatar(loop.player.settings)
        loop.player.settings = avatar.adapt(loop.player.settings)
        loop.simulation.set_avatar(avatar)

    def _reload_level(self, loop: GameLoop) -> None:
        loaded = loop.loaded
        assert loaded.file  # no other is watched
        loaded.level = loaded.watch.load(partial(loaded.file.load, loop.player.settings), attrgetter("files"))
        if loop.journal.recorder:
            loop.journal.end_recording(loop.player)
            log.warning("the recording ends here, at %.2f s, because the level changed", loop.simulation.time)
            loop.hud.say("The recording has ended, because the level changed", seconds=8)
        with loop.rules():
            loop.simulation.change_level(loaded.level)
            loop.set_up_again()

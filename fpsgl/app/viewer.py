"""A recording, watched in a window."""

from contextlib import closing, suppress
from pathlib import Path

from fpsgl.app.clock import LONGEST_FRAME
from fpsgl.app.replay import ReplaySession
from fpsgl.app.screen import Screen
from fpsgl.app.simulation import LevelFile, load_sounds
from fpsgl.audio import Audio
from fpsgl.errors import LoadError
from fpsgl.scene import Camera


def view(replay: ReplaySession, size: tuple[int, int], quality: str | None, character: Path | None, mute: bool) -> None:
    """Returns at the recording's end, or when the window closes."""
    simulation, recording = replay.simulation, replay.recording
    settings, title = recording.settings, f"fpsgl - replay of {replay.level_file.name}"
    duration = recording.duration  # a sum over every action
    simulation.set_avatar(LevelFile.character(character, replay.level_file.root).load_avatar(settings))
    audio = Audio(settings.audio.volume, muted=mute)
    with suppress(LoadError):  # a recording from another machine names sounds that are not here
        load_sounds(audio, settings)
    screen = Screen(title, size, quality, settings, audio, live=False)

    def draw(camera: Camera, _: float) -> None:
        screen.renderer.draw(simulation.level.scene, camera)

    with closing(screen), closing(replay.ticks()) as ticks, screen.timings.activated():
        now = last_tick = 0.0  # a recording made from Python may have any tick rate
        for seconds in screen.frames():
            for _ in screen.poll(seconds):  # only the screen's own keys work here
                pass
            now += min(seconds, LONGEST_FRAME)
            while simulation.time <= now:
                last_tick = simulation.time
                if (events := next(ticks, None)) is None:
                    return
                screen.after_tick(simulation, events)
            alpha = (now - last_tick) / (simulation.time - last_tick)
            screen.hud.advance(seconds)
            screen.hud.text = f"Replay  {simulation.time:.0f} / {duration:.0f} s"
            problems = () if replay.faithful else (replay.verdict.capitalize(),)
            screen.show(simulation, alpha, seconds, draw, problems=problems)

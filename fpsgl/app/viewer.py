"""A recording, watched in a window."""

from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from fpsgl.app import sounds, stage
from fpsgl.app.clock import LONGEST_FRAME
from fpsgl.app.playback import Playback
from fpsgl.app.screen import Screen
from fpsgl.audio import Audio
from fpsgl.errors import LoadError


def watch(playback: Playback, size: tuple[int, int], quality: str | None, character: Path | None, mute: bool) -> None:
    """Returns at the recording's end, or when the window closes."""
    simulation, recording = playback.simulation, playback.recording
    settings, title = recording.settings, f"fpsgl - replay of {playback.level_file.name}"
    duration = recording.duration  # a sum over every action
    avatar = stage.load_avatar(character, settings, root=playback.level_file.root)
    avatar.move_to(simulation.level.scene)
    with (
        closing(Screen(title, size, quality, settings, live=False)) as screen,
        Audio(settings.audio.volume, muted=mute) as audio,
        closing(playback.ticks()) as ticks,
    ):
        with suppress(LoadError):  # a recording from another machine names sounds that are not here
            sounds.set_clips(audio, settings)
        if not mute:
            audio.open()
        now = last_tick = 0.0  # a recording made from Python may have any tick rate
        for seconds in screen.frames():
            for _ in screen.poll(seconds):  # only the screen's own keys work here
                pass
            now += min(seconds, LONGEST_FRAME)
            while simulation.time <= now:
                last_tick = simulation.time
                if (events := next(ticks, None)) is None:
                    return
                for event in events:
                    sounds.sound(audio, simulation, event)
                screen.workings.sample(simulation.player)
            alpha = (now - last_tick) / (simulation.time - last_tick)
            screen.hud.text = f"Replay  {simulation.time:.0f} / {duration:.0f} s"
            camera = stage.pose(simulation, avatar, alpha, seconds)
            draw_scene = partial(screen.renderer.draw, simulation.level.scene, camera)
            problems = () if playback.faithful else (playback.verdict.capitalize(),)
            screen.show(simulation.player, alpha, seconds, draw_scene, problems=problems)

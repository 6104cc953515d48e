"""The player's events, heard."""

from msgspec.structs import replace

from fpsgl.app.simulation import Simulation
from fpsgl.audio import Audio
from fpsgl.control import Event, Settings


def set_clips(audio: Audio, settings: Settings) -> None:
    wanted = settings.audio
    audio.set_sounds(wanted.clips("footsteps"), wanted.clips("jump"), wanted.clips("land"), wanted.surfaces)


def retune(audio: Audio, old: Settings, new: Settings) -> None:
    """Reads no files for a change of volume alone, which comes every frame of a drag."""
    if new.audio.volume != old.audio.volume:
        audio.volume = new.audio.volume
    if replace(old.audio, volume=new.audio.volume) != new.audio:
        set_clips(audio, new)


def sound(audio: Audio, simulation: Simulation, event: Event) -> None:
    if event.kind == "jump":
        audio.jump()
    elif event.kind == "footstep":
        audio.footstep(simulation.level.surface_under(simulation.player.character), event.pitch)
    elif event.kind == "land":
        audio.land(event.speed, simulation.level.surface_under(simulation.player.character))

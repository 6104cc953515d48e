"""Sound: clips, a mixer that needs no device, and the player's footsteps. miniaudio is imported on first use."""

from fpsgl.audio.clip import Clip
from fpsgl.audio.mixer import Mixer, Voice
from fpsgl.audio.sounds import Audio

__all__ = ["Audio", "Clip", "Mixer", "Voice"]

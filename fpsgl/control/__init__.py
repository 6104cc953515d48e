"""The player: settings, the gait state machine, cameras and recordings. It needs no GL."""

from fpsgl.control.events import Event
from fpsgl.control.inputs import Input
from fpsgl.control.modes import MovementMode
from fpsgl.control.parameters import AnimationParameters
from fpsgl.control.player import Player
from fpsgl.control.recording import Departure, RecordedLevel, Recorder, Recording, Replay, fingerprint, load_recording
from fpsgl.control.settings import (
    BUILT_IN,
    BUTTON_NAMES,
    KEY_NAMES,
    PRESETS,
    Field,
    Settings,
    State,
    load_settings,
    save_settings,
    settings_toml,
)

__all__ = [
    "BUILT_IN",
    "BUTTON_NAMES",
    "KEY_NAMES",
    "PRESETS",
    "AnimationParameters",
    "Departure",
    "Event",
    "Field",
    "Input",
    "MovementMode",
    "Player",
    "RecordedLevel",
    "Recorder",
    "Recording",
    "Replay",
    "Settings",
    "State",
    "fingerprint",
    "load_recording",
    "load_settings",
    "save_settings",
    "settings_toml",
]

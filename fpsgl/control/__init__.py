"""The player: settings, the gait state machine, cameras and recordings. It needs no GL."""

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
    "Field",
    "Settings",
    "State",
    "load_settings",
    "save_settings",
    "settings_toml",
]

"""Typed settings: the schema, the presets, and TOML files that override them."""

from fpsgl.control.settings.files import load_settings, save_settings, settings_toml
from fpsgl.control.settings.model import Settings
from fpsgl.control.settings.names import BUTTON_NAMES, KEY_NAMES, PRESETS
from fpsgl.control.settings.schema import BUILT_IN, State, View
from fpsgl.control.settings.tree import Field

__all__ = [
    "BUILT_IN",
    "BUTTON_NAMES",
    "KEY_NAMES",
    "PRESETS",
    "Field",
    "Settings",
    "State",
    "View",
    "load_settings",
    "save_settings",
    "settings_toml",
]

"""Walk any glTF or OBJ level from Python. Importing this loads no GL, window or audio library."""

from fpsgl.errors import LoadError, LoadWarning

__all__ = [
    "LoadError",
    "LoadWarning",
]

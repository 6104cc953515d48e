"""The demo's window, made to subclass, and the headless runs that share its simulation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fpsgl.app.errors import DisplayError

if TYPE_CHECKING:
    from fpsgl.app.app import App, play
    from fpsgl.app.ui.menu import Option

__all__ = ["App", "DisplayError", "Option", "play"]


def __getattr__(name: str) -> Any:
    # `fpsgl --help` needs this package's errors, and should load nothing else.
    if name in __all__:
        return getattr(import_module("fpsgl.app.ui.menu" if name == "Option" else "fpsgl.app.app"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

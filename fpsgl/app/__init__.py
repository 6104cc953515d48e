"""The demo's window, made to subclass, and the headless runs that share its simulation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fpsgl.app.errors import DisplayError

if TYPE_CHECKING:
    from fpsgl.app.app import App, play

__all__ = ["App", "DisplayError", "play"]


def __getattr__(name: str) -> Any:
    # The headless runs live in this package too, and should load no window library.
    if name in __all__:
        return getattr(import_module("fpsgl.app.app"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

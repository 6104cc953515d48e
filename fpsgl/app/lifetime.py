"""Which `App` holds the window. There is one at a time, since closing any glfw window of ours ends them all."""

import gc
import weakref
from contextlib import ExitStack
from typing import ClassVar


class AppLifetime:
    """An app's hold on the window, the sound device and its output files, from its making to the end of its run."""

    _current: ClassVar["AppLifetime | None"] = None

    def __init__(self, app: object, resources: ExitStack, unplayed: ExitStack, has_window: bool) -> None:
        """`unplayed` is the part of `resources` that undoes things, should the app never run."""
        self._app, self._resources, self._unplayed = weakref.ref(app), resources, unplayed
        self.started = self.ended = False
        if has_window:
            AppLifetime._current = self

    @classmethod
    def vacate(cls) -> None:
        """Makes way for a new app. A finalizer could not do this: it may run on any thread, amid another's drawing."""
        if cls._current is None:
            return
        gc.collect()
        if cls._current.started:
            raise RuntimeError("another App is running, and there can be one at a time; make this one after it ends")
        if cls._current._app() is not None:
            raise RuntimeError("another App is open, and there can be one at a time; run() or close() that one first")
        cls._current.close()

    def start(self) -> bool:
        """Returns False if it has already ended."""
        if self.started:
            raise RuntimeError("an App runs once; make a new one")
        self.started = True
        self._unplayed.pop_all()
        return not self.ended

    def close(self) -> None:
        if not self.ended:
            self.ended = True
            if AppLifetime._current is self:
                AppLifetime._current = None
            self._resources.close()

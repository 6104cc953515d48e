"""Getting an OpenGL context with no window, and knowing when a fork has made OpenGL unusable."""

import gc
import os
import sys
import threading
import time
import weakref
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import moderngl

from fpsgl.render.interrupts import signals_deferred

REQUIRED_VERSION = 330
SOFTWARE_RASTERISERS = ("llvmpipe", "softpipe", "swrast", "swiftshader", "software", "basic render")
FORKED = (
    "OpenGL was started before this process was forked, and does not survive a fork: start workers with "
    'multiprocessing.get_context("spawn") (in Gymnasium, context="spawn"), or fork before the first renderer or window'
)
PF_FORKNOEXEC = 0x40  # Linux's flag for a process that was forked and has not run another program since


class ContextError(RuntimeError):
    """There is no OpenGL 3.3 to draw with. The message says what to do."""


class Driver:
    """The driver belongs to the process that started it: a fork copies its state, but not its threads."""

    _process: ClassVar[int | None] = None

    @classmethod
    def is_inherited(cls) -> bool:
        return cls._process not in (None, os.getpid())

    @classmethod
    def check(cls) -> None:
        if cls.is_inherited():
            raise ContextError(FORKED)

    @classmethod
    def claim(cls, ctx: moderngl.Context, started_elsewhere: bool) -> None:
        if cls._process is None:
            cls._process = os.getppid() if started_elsewhere and _lost_its_threads(ctx) else os.getpid()
        cls.check()


def _lost_its_threads(ctx: moderngl.Context) -> bool:
    """Whether this is a forked llvmpipe, which would wait for ever for its rasteriser threads."""
    if sys.platform != "linux" or "llvmpipe" not in ctx.info["GL_RENDERER"]:
        return False
    if os.environ.get("LP_NUM_THREADS", str(len(os.sched_getaffinity(0)) - 1)) == "0":  # it never had any
        return False
    with suppress(OSError):
        flags = int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6])
        if flags & PF_FORKNOEXEC:
            for _ in range(20):  # a thread that has only just begun has not yet named itself
                if any(path.read_bytes().startswith(b"llvmpipe") for path in Path("/proc/self/task").glob("*/comm")):
                    return False
                time.sleep(0.01)
            return True
    return False


class HeadlessContext:
    """A context that belongs to the thread that asked for it.

    Destroying one leaks about 40 KB below moderngl, so the main thread keeps a released one to use again.
    One that nothing refers to any more waits until another is made current, since destroying it may unbind any other.
    """

    _spare: ClassVar[list[moderngl.Context]] = []
    _orphans: ClassVar[deque[Any]] = deque()
    _living: ClassVar[weakref.WeakSet[moderngl.Context]] = weakref.WeakSet()
    _expected: ClassVar[int] = 2
    _per_thread = threading.local()

    def __init__(self) -> None:
        Driver.check()
        self._on_main_thread = threading.current_thread() is threading.main_thread()
        self.ctx: Any = self._spare.pop() if self._spare and self._on_main_thread else self._new()
        self.lent = False  # then it may hold objects that only destroying it will free
        self._thread = threading.get_ident()
        self.make_current()

    @classmethod
    def _new(cls) -> moderngl.Context:
        started_elsewhere = "glcontext" in sys.modules
        with signals_deferred():
            ctx: Any = _create()
            Driver.claim(ctx, started_elsewhere)
            weakref.finalize(ctx, cls._orphans.append, ctx.mglo)
        cls._living.add(ctx)
        # A dropped context is in cycles of references, and Python's collector cannot see the memory that it holds.
        if len(cls._living) > cls._expected:
            gc.collect()
            cls._expected = 2 * len(cls._living)
        return ctx  # type: ignore[no-any-return]

    def make_current(self) -> None:
        if self._thread != threading.get_ident():
            raise RuntimeError("a headless renderer works only on the thread that made it: make one in each thread")
        with suppress(IndexError):  # another thread may take the last
            while self._orphans:
                self._orphans.pop().release()
        self.ctx.__enter__()
        if not self._on_main_thread:
            if not hasattr(self._per_thread, "binding"):
                self._per_thread.binding = _Binding()
            self._per_thread.binding.ctx = self.ctx

    def release(self) -> None:
        self.ctx.__exit__(None, None, None)  # a context is not destroyed while it is current
        if self.lent or self._spare or not self._on_main_thread:
            self.ctx.release()
        else:
            self._spare.append(self.ctx)


class _Binding:
    """Unbinds a thread's last context as the thread ends. Left current there, it could never be destroyed."""

    def __init__(self) -> None:
        self.ctx: Any = None
        self._thread = threading.get_ident()

    def __del__(self) -> None:
        ours = self._thread == threading.get_ident() and not Driver.is_inherited()
        if ours and self.ctx and not isinstance(self.ctx.mglo, moderngl.InvalidObject):
            self.ctx.__exit__(None, None, None)


def _create() -> moderngl.Context:
    # EGL needs no display. The platform's own backend is for the other systems, and for X with no EGL.
    # Naming the libraries saves two runs of ldconfig.
    egl: dict[str, Any] = {"backend": "egl", "libgl": "libGL.so.1", "libegl": "libEGL.so.1"}
    backends = [egl, {}] if sys.platform == "linux" else [{}]
    causes = []
    for settings in backends:
        try:
            return moderngl.create_context(require=REQUIRED_VERSION, standalone=True, **settings)
        except Exception as error:  # glcontext raises nothing narrower
            causes.append(" ".join(str(error).split()))
    advice = "update your graphics driver"
    if sys.platform == "linux":
        advice = "install Mesa (Debian and Ubuntu: sudo apt install libegl1 libgl1 libgl1-mesa-dri) or " + advice
    raise ContextError(f"cannot start OpenGL 3.3 ({causes[0]}): {advice}")


def check_version(ctx: moderngl.Context) -> None:
    if ctx.version_code < REQUIRED_VERSION:
        version = f"{ctx.version_code // 100}.{ctx.version_code // 10 % 10}"
        raise ContextError(f"this context has OpenGL {version}: ask for 3.3 core, or update your graphics driver")


def is_software(ctx: moderngl.Context) -> bool:
    return any(name in ctx.info["GL_RENDERER"].lower() for name in SOFTWARE_RASTERISERS)

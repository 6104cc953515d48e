"""Getting an OpenGL context with no window."""

import sys
import threading
from typing import Any, ClassVar

import moderngl

REQUIRED_VERSION = 330
SOFTWARE_RASTERISERS = ("llvmpipe", "softpipe", "swrast", "swiftshader", "software", "basic render")


class ContextError(RuntimeError):
    """There is no OpenGL 3.3 to draw with. The message says what to do."""


class HeadlessContext:
    """A context that belongs to the thread that asked for it.

    Destroying one leaks about 40 KB below moderngl, so the main thread keeps a released one to use again.
    """

    _spare: ClassVar[list[moderngl.Context]] = []

    def __init__(self) -> None:
        self._on_main_thread = threading.current_thread() is threading.main_thread()
        self.ctx: Any = self._spare.pop() if self._spare and self._on_main_thread else _create()
        self.lent = False  # then it may hold objects that only destroying it will free
        self._thread = threading.get_ident()
        self.make_current()

    def make_current(self) -> None:
        if self._thread != threading.get_ident():
            raise RuntimeError("a headless renderer works only on the thread that made it: make one in each thread")
        self.ctx.__enter__()

    def release(self) -> None:
        self.ctx.__exit__(None, None, None)  # a context is not destroyed while it is current
        if self.lent or self._spare or not self._on_main_thread:
            self.ctx.release()
        else:
            self._spare.append(self.ctx)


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

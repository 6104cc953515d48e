"""`python brief.py SCRIPT` runs a script, and closes each moderngl-window window after a few frames."""

import runpy
import sys

from moderngl_window.context.base import BaseWindow

FRAMES = 5


def close_soon(window, *args, open_window=BaseWindow.__init__, **kwargs):
    open_window(window, *args, **kwargs)
    swap = window.swap_buffers

    def swap_and_count():
        swap()
        if window.frames >= FRAMES:
            window.close()

    window.swap_buffers = swap_and_count


if __name__ == "__main__":
    BaseWindow.__init__ = close_soon
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")

"""The real program in a real window, driven by xdotool and observed through its trace."""

import csv
import math
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
from PIL import Image

from tests.app.xvfb import PATIENCE, headless_env

FPSGL = (sys.executable, "-m", "fpsgl")
WORDS = ("state", "gait", "view")


def floor_obj(half=60, height=0):
    """A square floor round the origin."""
    corners = "".join(f"v {x * half} {height} {z * half}\n" for x, z in ((-1, -1), (-1, 1), (1, 1), (1, -1)))
    return f"o floor\n{corners}f 1 2 3 4\n"


def read_trace(path, skip=0):
    """The rows that have been written in full."""
    lines = path.read_text().rpartition("\n")[0].splitlines() if path.exists() else []
    return [
        SimpleNamespace(**{name: text if name in WORDS else float(text) for name, text in row.items()})
        for row in csv.DictReader(lines[:1] + lines[1 + skip :])
    ]


def fpsgl(*words, cwd, env=None):
    command = [*FPSGL, *map(str, words)]
    return subprocess.run(command, cwd=cwd, env=env or headless_env(), capture_output=True, text=True, timeout=PATIENCE)


def speed(row):
    return math.hypot(row.vx, row.vz)


class Game:
    """Every wait is for something to be seen, never for a time, so a slow machine only takes longer."""

    def __init__(self, display, folder, *options, size="160x90"):
        self.display, self.folder, self.trace = display, folder, folder / "trace.csv"
        self._stderr, self._rows = folder / "stderr.txt", []
        command = [*FPSGL, "play", *map(str, options), "--size", size, "--trace", self.trace]
        with self._stderr.open("w") as stderr:
            self.process = subprocess.Popen(command, cwd=folder, env=display.env, stderr=stderr)
        try:
            self.wait(lambda: self.rows)
            # weston gives the focus itself, and may drop it for good if X11's moves while a window opens.
            if "WAYLAND_DISPLAY" not in display.env:
                self.window = display.xdotool("search", "--name", "fpsgl").split()[0]
                display.xdotool("windowfocus", "--sync", self.window)
        except BaseException:
            self.kill()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def rows(self):
        self._rows += read_trace(self.trace, skip=len(self._rows))
        return self._rows

    @property
    def stderr(self):
        return self._stderr.read_text()

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert self.process.poll() is None, f"it ended:\n{self.stderr}"
            assert time.monotonic() < deadline, f"still at {self.rows[-1:]}\n{self.stderr}"
            time.sleep(0.015)
        return result

    def do(self, commands="", until=lambda row: True):
        """Send xdotool's commands, and return the first row from then on that meets the condition."""
        start = len(self.rows)
        if commands:
            self.display.xdotool(*commands.split())
        return self.wait(lambda: next(filter(until, self.rows[start:]), None))

    def pass_time(self, seconds):
        end = self.rows[-1].time + seconds
        return self.do(until=lambda row: row.time >= end)

    def catch_up(self):
        """A row from after everything sent so far: events arrive in order, so a later one's effect proves it."""
        view = self.rows[-1].view
        self.do("key v", lambda row: row.view != view)
        return self.do("key v", lambda row: row.view == view)

    def use_panel(self, *steps):
        """Each step is xdotool's commands, or a point to click. The panel takes a few frames over each."""
        for step in steps:
            self.do(step if isinstance(step, str) else f"mousemove --window {self.window} {step[0]} {step[1]} click 1")
            for _ in range(2):  # each proves that two more frames were drawn
                self.screenshot()

    def screenshot(self):
        before = set(self.folder.glob("*.png"))
        self.do("key F12")
        (path,) = self.wait(lambda: set(self.folder.glob("*.png")) - before)
        self.do()  # a later frame, so the file is whole
        return np.asarray(Image.open(path), int)

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(PATIENCE)

    def kill(self):
        self.process.kill()
        self.process.wait()

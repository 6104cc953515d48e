"""A private X display, and the means to run programs on it."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PATIENCE = 120  # seconds; only a hang should ever use them up


def headless_env():
    env = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")}
    # Without the first, glfw would find a desktop's Wayland socket by its default name.
    return env | {"XDG_SESSION_TYPE": "x11", "PYGLFW_LIBRARY_VARIANT": "x11"}


@dataclass
class Display:
    env: dict

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(
            command, env=self.env, check=True, capture_output=True, text=True, timeout=PATIENCE
        ).stdout

    def run_briefly(self, script, cwd):
        """Run a Python file, closing each window that it opens after a few frames."""
        command = [sys.executable, "-P", Path(__file__).with_name("brief.py"), script]
        return subprocess.run(command, cwd=cwd, env=self.env, capture_output=True, text=True, timeout=PATIENCE)


def need(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"needs {' and '.join(missing)}")


@pytest.fixture(scope="session")
def display():
    with xvfb() as display:
        yield display


@contextmanager
def xvfb(size="1024x640"):
    need("Xvfb", "xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            number = server.stdout.readline().strip()
            assert number, "Xvfb did not start"
            yield Display(headless_env() | {"DISPLAY": f":{number}"})
        finally:
            server.terminate()

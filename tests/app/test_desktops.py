"""Real desktops: Wayland under weston at scale 2, and X11 under openbox. Both run on Xvfb, which shows their screen."""

import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import glfw
import numpy as np
import pytest
from PIL import ImageGrab

from fpsgl.app.devices.window import monitor_of
from tests.app.game import Game, floor_obj
from tests.app.xvfb import PATIENCE, Display, need, xvfb

SCREEN = (1280, 800)
WESTON_INI = "[shell]\nbackground-color=0xff000000\npanel-position=none\nstartup-animation=none\nlocking=false\n"


@contextmanager
def running(command, env, ready):
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + PATIENCE
            while not ready():
                assert process.poll() is None, f"{command[0]} did not start"
                assert time.monotonic() < deadline
                time.sleep(0.03)
            yield
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def weston():
    need("weston")
    with xvfb("{}x{}".format(*SCREEN)) as display, tempfile.TemporaryDirectory() as folder:  # a socket's path is short
        Path(folder, "weston.ini").write_text(WESTON_INI)
        env = display.env | {"XDG_RUNTIME_DIR": folder}
        command = ["weston", "--backend=x11-backend.so", "--use-pixman", "--scale=2", "--socket=test", "--idle-time=0"]
        command += [f"--width={SCREEN[0] // 2}", f"--height={SCREEN[1] // 2}", f"--config={folder}/weston.ini"]
        with running(command, env, Path(folder, "test").exists):
            wayland = {"WAYLAND_DISPLAY": "test", "XDG_SESSION_TYPE": "wayland", "PYGLFW_LIBRARY_VARIANT": "wayland"}
            yield Display(env | wayland)


@pytest.fixture(scope="module")
def openbox(tmp_path_factory):
    need("openbox")
    folder = tmp_path_factory.mktemp("openbox")
    with xvfb("{}x{}".format(*SCREEN)) as display:
        env = display.env | {"XDG_CACHE_HOME": str(folder), "XDG_CONFIG_HOME": str(folder)}
        with running(["openbox", "--startup", f"touch {folder}/ready"], env, (folder / "ready").exists):
            yield display


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "floor.obj").write_text(floor_obj())
    return tmp_path


def focus(game):
    """Keys that are sent before weston has given the window its focus are lost."""
    game.wait(lambda: game.do("key c") and any(row.gait == "crouch" for row in game.rows))


def screen(game):
    return np.asarray(ImageGrab.grab(xdisplay=game.display.env["DISPLAY"]), int)


def sky(game):
    """The left, top and width of the picture on the screen, found by its blue."""
    pixels = screen(game)
    blue = (pixels[..., 2] > 150) & (pixels[..., 2] - pixels[..., 0] > 25)
    row = np.flatnonzero(blue.sum(axis=1) >= blue.sum(axis=1).max() * 0.98)[0]
    columns = np.flatnonzero(blue[row])
    return (columns[0], row, columns[-1] - columns[0] + 1) if len(columns) else (0, 0, 0)


def test_on_wayland_at_scale_2_the_picture_fills_the_window_before_in_and_after_fullscreen(weston, folder):
    with Game(weston, folder, "floor.obj", "--mute", size="240x150") as game:
        focus(game)
        for keys, width in (("", 480), ("key F11", SCREEN[0]), ("key F11", 480)):
            game.do(keys)
            game.wait(lambda width=width: sky(game)[2] == width)
            assert game.screenshot().shape[:2] == (width * 5 // 8, width)


def test_on_wayland_at_scale_2_a_click_hits_the_panels_button(weston, folder):
    with Game(weston, folder, "floor.obj", "--mute", size="240x150") as game:
        focus(game)
        game.do("key F11")
        game.wait(lambda: sky(game)[2] == SCREEN[0])
        game.do("key Tab")
        game.wait(lambda: screen(game)[40, 900].max() < 90)  # the panel
        # weston moves its pointer by X11's steps, so the two agree only after meeting in a corner.
        game.use_panel(f"mousemove {SCREEN[0] - 1} {SCREEN[1] - 1} mousemove 0 0", "mousemove 1165 115 click 1")
        game.wait((folder / "settings.toml").exists)


def test_on_wayland_one_app_follows_another(weston, folder):
    (folder / "twice.py").write_text("""
import glfw, fpsgl.app
for _ in range(2):
    app = fpsgl.app.App("floor.obj", size=(32, 32), mute=True)
    print(glfw.get_platform() == glfw.PLATFORM_WAYLAND)
    app.run()
""")
    result = weston.run_briefly("twice.py", cwd=folder)
    assert (result.returncode, result.stdout.split()) == (0, ["True", "True"]), result.stderr


def test_under_a_window_manager_leaving_fullscreen_puts_the_window_back(openbox, folder):
    def geometry():
        return openbox.xdotool("getwindowgeometry", game.window)

    with Game(openbox, folder, "floor.obj", "--mute", size="240x150") as game:
        before = geometry()
        game.do("key F11")
        game.wait(lambda: sky(game)[2] == SCREEN[0])
        game.do("key F11")
        game.wait(lambda: geometry() == before)
        assert game.screenshot().shape[:2] == (150, 240)


@pytest.mark.parametrize(("layout", "labels"), [("fr", "ZQSD , 1"), ("ru", "WASD M 1")])
def test_the_legend_names_the_keys_of_the_layout_in_use(layout, labels, folder):
    need("setxkbmap")
    (folder / "keys.py").write_text("""
import fpsgl.app
from fpsgl.app.ui.draw_hud import HudPainter
HudPainter.draw = lambda _, hud, player, dt, rows, *__: print(*(key for key, does in rows if does in ("Move", "Mine")))
app = fpsgl.app.App("floor.obj", size=(32, 32), mute=True)
app.hud.keys = {"m": "Mine", "1": "Mine"}
app.run()
""")
    with xvfb() as display:
        subprocess.run(["setxkbmap", layout], env=display.env, check=True, timeout=PATIENCE)
        assert set(display.run_briefly("keys.py", cwd=folder).stdout.splitlines()) == {labels}


@pytest.mark.parametrize(
    ("corner", "scale", "expected"),
    [
        ((0, 0), 1, "main"),
        ((1800, 0), 1, "right"),
        ((1500, 0), 1, "main"),
        ((0, 0), 2, "dense"),
        ((0, 9000), 1, "main"),
    ],
)
def test_fullscreen_takes_the_monitor_that_shows_most_of_the_window(corner, scale, expected, monkeypatch):
    places = {"main": (0, 0), "right": (1920, 0), "dense": (-1920, 0)}
    for name, answer in {
        "get_monitors": lambda: list(places),
        "get_monitor_pos": places.get,
        "get_video_mode": lambda _: SimpleNamespace(size=(1920, 1080)),
        "get_monitor_content_scale": lambda monitor: (2, 2) if monitor == "dense" else (1, 1),
        "get_window_pos": lambda _: corner,
        "get_window_size": lambda _: (640, 360),
        "get_window_content_scale": lambda _: (scale, scale),
    }.items():
        monkeypatch.setattr(glfw, name, answer)
    assert monitor_of("window") == expected

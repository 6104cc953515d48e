"""Light is baked for pictures and windows unasked, and never for a game that shows nothing."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import fpsgl
from fpsgl.app import App
from fpsgl.app.lighting import moving_nodes
from fpsgl.cli import main
from tests.app.xvfb import PATIENCE, display  # noqa: F401

# A closed room, under a bright sky.
ROOM = "".join(f"v {x} {y} {z}\n" for x in (-2, 2) for y in (0, 3) for z in (-2, 2))
ROOM += "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n"

WINDOW = """
import threading
from functools import partial

from fpsgl.app import App, lighting

lighting.BackgroundBake = partial(lighting.BackgroundBake, detail=0.02)


class Game(App):
    seen = []

    def draw(self, camera, alpha):
        self.seen.append(self.scene.probes.irradiance([(0, 1, 0)], [(0, 1, 0)]).mean())
        if self.seen[-1] < 0.01:
            self.close()


Game("room.obj", size=(64, 64), mute=True, bake=True).run()
assert Game.seen[0] > 1 and Game.seen[-1] < 0.01, Game.seen
assert threading.active_count() == 1
"""


@pytest.fixture
def room(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "room.obj").write_text(ROOM)
    return tmp_path / "room.obj"


def test_a_shot_of_a_closed_room_has_no_blue_daylight_in_it(room, monkeypatch):
    blueness = []
    for switch in "01":
        monkeypatch.setenv("FPSGL_BAKE", switch)
        view = ["--eye", "0", "1", "0", "--target", "0", "0", "-1", "--size", "32x32", "--quality", "low"]
        main(["shot", str(room), *view, "-o", f"{switch}.png"])
        red, _, blue = np.array(Image.open(f"{switch}.png").convert("RGB")).mean(axis=(0, 1))
        blueness.append(blue - red)
    assert blueness[0] > 10 > blueness[1]


def test_a_window_opens_under_the_skys_light_and_fades_to_the_baked(room, display):  # noqa: F811
    done = subprocess.run(
        [sys.executable, "-c", WINDOW], env=display.env, capture_output=True, text=True, timeout=PATIENCE
    )
    assert done.returncode == 0, done.stderr


def test_a_headless_game_bakes_nothing(room):
    with App(room, headless=True, bake=True) as app:
        app.advance(0.5)
        assert app.scene.probes is None


def test_props_are_left_out_of_a_levels_bake(room):
    level = fpsgl.load_level(room)
    crate = level.add_box((1, 1, 1), (0, 1, 0))
    assert moving_nodes(level) == [level.node(crate)]

"""Subclasses of `App`, each in a process of its own, where they report what they saw."""

import json
import subprocess
import sys

import pytest

from tests.app.game import floor_obj
from tests.app.xvfb import PATIENCE, ROOT


@pytest.fixture(scope="module")
def probe(display, tmp_path_factory):
    folder = tmp_path_factory.mktemp("probe")
    (folder / "floor.obj").write_text(floor_obj())
    command, env = [sys.executable, "-m", "tests.app.subclasses"], display.env | {"PYTHONPATH": str(ROOT)}
    result = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=PATIENCE)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_a_half_pushed_stick_walks_at_half_speed_until_the_pad_is_pulled_out(probe):
    assert (probe["half_speed"], probe["unplugged_speed"]) == (pytest.approx(2), 0)


def test_a_pads_button_reaches_both_the_player_and_the_hooks(probe):
    assert probe["keys"] == ["pad_a"]
    assert probe["was_down"]
    assert [kind for kind in probe["events"] if kind != "footstep"][-2:] == ["jump", "land"]


def test_a_trigger_added_in_setup_reports_to_on_event(probe):
    assert [kind for kind in probe["events"] if kind in ("enter", "exit")] == ["enter", "exit"]


def test_each_footstep_jump_and_landing_is_heard(probe):
    assert probe["sounds"] == [kind for kind in probe["events"] if kind not in ("enter", "exit")]
    assert "footstep" in probe["sounds"]


def test_a_turn_is_drawn_in_the_frame_that_reads_it(probe):
    assert probe["frames_until_turn_shows"] == 0


def test_a_long_stall_is_dropped_and_not_caught_up(probe):
    assert probe["most_ticks_in_a_frame"] == 15


def test_windows_and_a_headless_renderer_take_turns_in_one_process(display, tmp_path):
    (tmp_path / "floor.obj").write_text(floor_obj())
    (tmp_path / "turns.py").write_text("""
import fpsgl, fpsgl.app, fpsgl.render
renderer, scene = fpsgl.render.Renderer(quality="low"), fpsgl.load_scene("floor.obj")
for _ in range(2):
    fpsgl.app.play("floor.obj", size=(32, 32), mute=True)
    print(round(renderer.capture(scene, fpsgl.Camera.look_at((0, 3, 0), (0, 0, 0)), (8, 8)).depth.min()))
""")
    result = display.run_briefly("turns.py", cwd=tmp_path)
    assert (result.stdout.split(), result.stderr) == (["3", "3"], "")

"""One real window on a bare floor, driven with xdotool. Each test starts from the spawn."""

import json
import math
import signal
from itertools import pairwise

import numpy as np
import pytest

from fpsgl.app.clock import DT
from tests.app.game import Game, floor_obj, speed

SETTINGS = """
[gaits.prone]
height = 0.6
speed = 0.8

[keys]
prone = "z"
"""


@pytest.fixture(scope="module")
def running(display, tmp_path_factory):
    folder = tmp_path_factory.mktemp("window")
    (folder / "floor.obj").write_text(floor_obj())
    (folder / "mine.toml").write_text(SETTINGS)
    with Game(display, folder, "floor.obj", "--settings", "mine.toml", "--spawn", 0, 0, 0, "--mute") as game:
        game.start = game.do(until=lambda row: row.grounded)
        yield game
        assert game.interrupt() == 128 + signal.SIGINT
        assert game.stderr == ""


@pytest.fixture
def game(running):
    start = running.start
    running.do("key r", lambda row: (row.x, row.z, row.yaw, row.state) == (start.x, start.z, start.yaw, "idle"))
    return running


def heading(row):
    """Of the motion, in degrees to the left of the view."""
    return math.remainder(math.degrees(math.atan2(-row.vx, -row.vz)) - row.yaw, 360)


def test_taking_the_cursor_at_the_start_does_not_turn_the_view(running):
    row = running.catch_up()
    assert (row.yaw, row.pitch) == (running.start.yaw, 0)


def test_the_title_names_the_program_and_the_level(game):
    assert game.display.xdotool("getwindowname", game.window).strip() == "fpsgl - floor.obj"


@pytest.mark.parametrize(("keys", "degrees"), [("w", 0), ("a", 90), ("Right", -90), ("Down+d", -135)])
def test_keys_walk_relative_to_the_view(game, keys, degrees):
    row = game.do(f"keydown {keys}", lambda row: speed(row) > 3.99 and abs(heading(row) - degrees) < 0.01)
    game.do(f"keyup {keys}", lambda row: speed(row) == 0)
    assert (row.state, speed(row)) == ("walk", pytest.approx(4, abs=0.02))


def test_shift_runs_and_widens_the_view(game):
    row = game.do("keydown Shift_L keydown w", lambda row: speed(row) > 6.9 and row.fov > game.start.fov + 1)
    game.do("keyup w keyup Shift_L", lambda row: row.state == "idle")
    assert row.state == "run"


@pytest.mark.parametrize(("key", "gait"), [("c", "crouch"), ("Control_R", "crouch"), ("z", "prone")])
def test_a_gait_lasts_while_its_key_is_held(game, key, gait):
    assert game.do(f"keydown {key}", lambda row: row.gait == gait).state == "crouch"
    game.do(f"keyup {key}", lambda row: row.gait == "idle")


def test_the_briefest_tap_of_space_jumps_once(game):
    first = len(game.rows)
    game.do("key --delay 0 space", lambda row: row.state == "jump")
    game.do(until=lambda row: row.state == "idle")
    rows = game.rows[first - 1 :]
    assert [b.state for a, b in pairwise(rows) if a.state != b.state] == ["jump", "fall", "idle"]
    assert max(row.y for row in rows) > 1


def test_the_mouse_turns_by_its_counts_and_pitch_is_clamped(game):
    row = game.do("mousemove_relative -- 300 -200", lambda row: row.pitch != 0)
    assert (math.remainder(row.yaw - game.start.yaw, 360), row.pitch) == pytest.approx((-30, 20))
    assert 85 <= game.do("mousemove_relative -- 0 -300 " * 4, lambda row: row.pitch > 85).pitch <= 90
    game.catch_up()


def test_keys_and_the_mouse_act_in_the_order_that_they_came(game):
    game.do("mousemove_relative 100 0 key --delay 0 r mousemove_relative 0 100")
    row = game.catch_up()
    assert (row.yaw, row.pitch) == pytest.approx((game.start.yaw, -10))


def test_escape_frees_the_cursor_and_a_click_takes_it_with_no_jump(game):
    game.do("key Escape")
    game.catch_up()
    game.do(f"mousemove --window {game.window} 10 10 mousemove --window {game.window} 150 20 click 1")
    game.catch_up()
    row = game.catch_up()
    assert (row.yaw, row.pitch) == (game.start.yaw, 0)
    assert game.do("mousemove_relative -- 0 50", lambda row: row.pitch != 0).pitch == pytest.approx(-5)


def test_losing_focus_releases_keys_and_coming_back_does_not_turn_the_view(game):
    root = game.display.xdotool("search", "--maxdepth", 0, "").split()[0]
    game.do("keydown w", lambda row: row.state == "walk")
    game.do(f"mousemove_relative 0 0 windowfocus {root}", lambda row: row.state == "idle")
    game.do(f"keyup w mousemove 900 500 windowfocus --sync {game.window}")
    game.catch_up()
    row = game.catch_up()
    assert (row.state, row.yaw, row.pitch) == ("idle", game.start.yaw, 0)


def test_flying_sinks_through_the_floor_and_falling_out_respawns(game):
    game.do("key n keydown c", lambda row: row.y < -3)
    game.do("keyup c key n", lambda row: row.state == "fall")
    assert game.do(until=lambda row: row.y >= 0).y < 0.05


def test_every_tick_has_one_row(game):
    assert np.diff([0, *(row.time for row in game.rows)]) == pytest.approx(DT, abs=1e-6)


def changed_pixels(a, b):
    return int((np.abs(a - b).max(axis=2) > 20).sum())


def test_third_person_shows_the_body_the_wheel_zooms_and_f3_adds_the_capsule(game):
    game.do("key v", lambda row: row.view == "third")
    far = game.screenshot()
    game.do("click --repeat 3 --delay 0 4")
    game.pass_time(0.5)
    near = game.screenshot()
    game.do("key F3")
    debug = game.screenshot()
    game.do("key F3 key v", lambda row: row.view == "first")

    def body(picture):  # its jacket is the only yellow thing here
        return int((picture[..., 0] - picture[..., 2] > 70).sum())

    assert body(game.screenshot()) == 0 < body(far) < body(near) / 1.3
    assert changed_pixels(near, debug) > 50


def test_a_resized_window_and_fullscreen_are_drawn_to_their_corners(game):
    for commands, size in ((f"windowsize {game.window} 240 200", (200, 240)), ("key F11", (640, 1024))):
        game.do(commands)
        game.wait(lambda size=size: game.screenshot().shape[:2] == size)
        assert game.screenshot()[[0, 0, -1, -1], [0, -1, 0, -1]].sum(axis=1).min() > 100
    game.do("key F11")
    game.wait(lambda: game.screenshot().shape[:2] == (200, 240))
    assert game.catch_up().yaw == game.start.yaw


def test_f5_saves_a_trace_while_f4_shows_the_frame_graph(game):
    game.do("key F5 F4")
    game.catch_up()
    game.do("key F5 F4")
    game.catch_up()
    (trace,) = game.folder.glob("*.json")
    names = {event["name"] for event in json.loads(trace.read_text())["traceEvents"]}
    assert names >= {"frame", "input", "hooks", "physics", "animation", "render: opaque", "hud", "present"}

"""Tuning in the real window: the panel, and files that are saved while playing."""

import pytest

from fpsgl import load_settings
from tests.app.game import Game, floor_obj, fpsgl, speed

# Where things are in a 720x405 window.
PRESET_LIST, ORBIT, SAVE, REPLACE, WALK_SPEED = (600, 38), (570, 150), (655, 66), (425, 114), (630, 285)


def walking_speed(game):
    game.do("keydown w", lambda row: row.state == "walk")
    row = game.pass_time(0.3)
    game.do("keyup w", lambda row: speed(row) == 0)
    return speed(row)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "floor.obj").write_text(floor_obj())
    (tmp_path / "mine.toml").write_text("# mine\n")
    return tmp_path


def test_the_panel_tunes_asks_before_replacing_and_switches_preset_and_it_all_replays(display, folder):
    options = "floor.obj", "--settings", "mine.toml", "--mute", "--record", "run.jsonl"
    with Game(display, folder, *options, size="720x405") as game:
        start = game.rows[0]
        game.use_panel("key Tab", f"mousemove --window {game.window} {WALK_SPEED[0]} {WALK_SPEED[1]} mousedown 1")
        game.use_panel("mousemove_relative -- -100 0", "mouseup 1")
        dragged = walking_speed(game)
        assert dragged == pytest.approx(2.4, abs=0.1)

        game.use_panel(SAVE)
        assert (folder / "mine.toml").read_text() == "# mine\n"
        game.use_panel(REPLACE)
        assert load_settings(folder / "mine.toml").gaits["walk"].speed == pytest.approx(dragged)

        game.use_panel(PRESET_LIST, ORBIT)
        assert (game.rows[-1].view, game.rows[-1].yaw, game.rows[-1].pitch) == ("third", start.yaw, 0)
        game.do("key Tab")
        game.catch_up()
        game.do("mousemove_relative 40 10 click 4 key space keydown d", lambda row: row.state == "fall")
        game.do("keyup d key r key v key n key space key n", lambda row: row.view == "first")
        game.pass_time(1)
    # It was killed, with no chance to tidy up.
    result = fpsgl("replay", "run.jsonl", "--headless", "--trace", "again.csv", cwd=folder)
    assert result.returncode == 0, result.stderr
    assert (folder / "again.csv").read_text().startswith(game.trace.read_text())


def test_saved_files_are_reloaded_in_place_and_a_broken_save_keeps_the_last_good_one(display, folder):
    with Game(display, folder, "floor.obj", "--settings", "mine.toml", "--mute", "--record", "run.jsonl") as game:
        (folder / "mine.toml").write_text('camera.fov = 50\ngaits.walk.speed = 2\nkeys.forward = ["w", "i"]\n')
        game.do(until=lambda row: row.fov == 50)
        game.do("keydown i", lambda row: row.state == "walk")
        game.do("keyup i mousemove_relative 90 30", lambda row: row.pitch != 0 and speed(row) == 0)

        (folder / "mine.toml").write_text("gaits.walk.sped = 9\n")
        (folder / "floor.obj").write_text("v 0 0 0\nf 1 2 3\n")
        game.wait(lambda: game.stderr.count("keeping the last good") == 2)
        assert "did you mean gaits.walk.speed?" in game.stderr
        assert walking_speed(game) == pytest.approx(2)

        before = game.rows[-1]
        (folder / "floor.obj").write_text(floor_obj(height=-1))
        after = game.do(until=lambda row: row.y < -0.9 and row.grounded)
        assert (after.x, after.z, after.yaw, after.pitch) == pytest.approx(
            (before.x, before.z, before.yaw, before.pitch)
        )
        assert after.fov == 50
        assert "the recording ends here" in game.stderr

"""A subclass's own rules, recorded and replayed."""

import json
from pathlib import Path

import numpy as np
import pytest

from fpsgl import LoadError
from fpsgl.app import App
from fpsgl.app.simulation import LevelFile
from fpsgl.cli import main
from fpsgl.control import Input, load_recording
from tests.app.game import floor_obj
from tests.app.rules import Rules, yard
from tests.app.test_replay import record

VERSION_2 = Path(__file__).parents[1] / "control" / "fixtures" / "recording-v2.jsonl"
pytestmark = pytest.mark.usefixtures("hiker_loaded_once")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("floor.obj").write_text(floor_obj())


def play_everything(app):
    """Takes 2.5 s."""
    app.player.teleport((1, 0, 1))
    app.advance(0.3, {"w", "e"})
    app.player.look(33, 2)
    app.random.integers(9, dtype=np.uint32)
    app.advance(0.3, {"t", "space"}, stick=(0.4, 0.1))
    app.advance(0.2, {"p"})
    app.command("buy", {"shield": (1, 2)})
    app.paused, app.time_scale = False, 2
    app.advance(0.3, {"l", "q"})
    for key in ("escape", "up", "w", "d"):
        app.advance(0.1, {key})
    app.hud.menu.choose("Leap")
    app.advance(1, {"a"})
    app.close()


@pytest.mark.parametrize("slices", [1, 25])
def test_everything_replays_bit_for_bit_and_at_its_own_pace(slices):
    live = Rules(headless=True, record="run.jsonl", trace="live.csv")
    play_everything(live)
    again = Rules(headless=True, replay="run.jsonl", trace="again.csv")
    going = [again.advance(2.5 / slices, {"s", "p"}) for _ in range(slices)]
    assert going == [True] * (slices - 1) + [False]
    assert again.history == live.history
    assert {"leap", "jump", "l"} <= {what for what, *_ in live.history if isinstance(what, str)}
    assert (again.strength, again.replay.finished, again.replay.departure) == (4, True, None)
    assert Path("again.csv").read_text() == Path("live.csv").read_text()


@pytest.mark.parametrize("seed", range(4))
def test_random_play_replays(seed):
    random, live = np.random.default_rng(seed), Rules(headless=True, record="run.jsonl")
    for _ in range(25):
        keys = random.choice(["w", "e", "q", "space", "p", "t", "escape", "enter", "d", "c"], 2)
        live.player.look(random.normal(), 0)
        live.advance(random.uniform(0, 0.12), keys)
    live.close()
    again = Rules(headless=True, replay="run.jsonl")
    again.run()
    assert (again.history, again.time, again.replay.departure) == (live.history, live.time, None)


def test_each_run_has_its_own_seed_unless_one_is_given():
    first, second, third, fourth = (App(yard, headless=True, seed=seed).random.random() for seed in (None, None, 0, 0))
    assert first != second
    assert third == fourth


def test_changed_rules_are_reported_as_a_departure():
    play_everything(Rules(headless=True, record="run.jsonl"))
    again = Rules(headless=True, replay="run.jsonl")
    again.tick = lambda dt: None
    again.run()
    assert again.replay.departure.time < 1  # as the level changes


def test_a_replay_that_stays_paused_where_the_recording_went_on_ends():
    play_everything(Rules(headless=True, record="run.jsonl"))
    again = Rules(headless=True, replay="run.jsonl")
    again.tick = lambda dt: setattr(again, "paused", True)
    again.run()
    assert again.replay.departure is not None


def test_a_recording_cut_anywhere_plays_as_far_as_it_goes():
    live = Rules(headless=True, record="run.jsonl")
    play_everything(live)
    lines = Path("run.jsonl").read_text().splitlines(keepends=True)
    for count in (2, 5, 40, len(lines) // 3):
        Path("cut.jsonl").write_text("".join(lines[:count]))
        again = Rules(headless=True, replay="cut.jsonl")
        again.run()
        assert again.history == live.history[: len(again.history)]
        assert again.replay.departure is None


def test_an_error_in_a_hook_finishes_the_recording_and_happens_again():
    class Fragile(Rules):
        def tick(self, dt):
            if self.random.random() < 0.1:
                raise KeyError(self.time)

    errors = []
    for option in "record", "replay":
        with pytest.raises(KeyError) as error:
            Fragile(headless=True, **{option: "run.jsonl"}).run()
        errors.append(error.value.args)
    assert errors[0] == errors[1]


def test_levels_from_files_are_found_again_by_the_game_and_by_the_command():
    Path("upper.obj").write_text(floor_obj(height=4))
    with App("floor.obj", headless=True, record="run.jsonl") as live:
        live.advance(0.5, {"w", "v"})
        live.load_level("upper.obj", spawn=(2, 4, 2))
        live.advance(1.2, {"d"})
    again = App(headless=True, replay="run.jsonl")
    again.run()
    assert (again.player.position, again.player.view) == (live.player.position, "third")
    assert main(["replay", "run.jsonl", "--headless"]) == 0


def test_a_level_made_in_code_must_be_given_again(capsys):
    with App(yard, headless=True, record="run.jsonl") as live:
        live.advance(0.1)
        live.load_level(yard(2))
        live.advance(0.1, {"w"})
    assert main(["replay", "run.jsonl", "--headless"]) == 2
    assert "made in code" in capsys.readouterr().err
    with pytest.raises(LoadError, match="call load_level again"):
        App(yard, headless=True, replay="run.jsonl").run()
    again = App(yard, headless=True, replay="run.jsonl")
    again.advance(0.1)
    again.load_level(yard(2))
    again.run()
    assert again.player.position == live.player.position


def test_a_bare_players_recording_plays_in_an_app(tmp_path):
    record(tmp_path, LevelFile(tmp_path / "floor.obj"), [Input(move=(0, 1), look=(1, 0))] * 70, spawn=(1, 0, 0))
    App(headless=True, replay="run.jsonl", trace="again.csv").run()
    assert Path("again.csv").read_text() == Path("live.csv").read_text()


@pytest.mark.parametrize(
    "action",
    [
        {"do": "call", "name": "close"},
        {"do": "timescale", "scale": -1},
        {"do": "random", "state": "1"},
        {"do": "external", "tick": 0, "time": 0, "action": {"do": "setup"}},
        {"do": "tune", "settings": {"air": {"gravity": "much"}}},
    ],
)
def test_a_line_that_is_not_plain_known_data_is_refused_with_its_number(action):
    lines = VERSION_2.read_text().splitlines()[:2]
    Path("bad.jsonl").write_text(
        "\n".join([*lines, json.dumps({"do": "external", "tick": 0, "time": 0, "action": action}), ""])
    )
    with pytest.raises(LoadError, match="line 3"):
        load_recording("bad.jsonl")


def test_a_version_2_recording_still_opens_and_plays():
    again = Rules(headless=True, replay=VERSION_2)
    again.run()
    words = [what for what, *_ in again.history if what in ("setup", "p", "leap", ("buy", {"shield": [1, 2]}))]
    assert words == ["setup", "p", ("buy", {"shield": [1, 2]}), "setup", "leap"]
    assert (again.strength, again.replay.finished) == (4, True)
    assert again.player.position[1] == pytest.approx(3, abs=0.02)

"""`fpsgl replay`, on recordings made with no window."""

from contextlib import closing

import pytest

from fpsgl import Input, load_settings
from fpsgl.app.simulation import LevelFile, Simulation
from fpsgl.app.trace import Trace
from fpsgl.cli import main
from fpsgl.control import Recorder
from tests.app.game import floor_obj, fpsgl


def record(folder, level_file, inputs, spawn=None):
    level = level_file.load(load_settings())
    with (
        Recorder(folder / "run.jsonl", level_file.recorded(level)) as recorder,
        closing(Trace(folder / "live.csv")) as trace,
    ):
        simulation = Simulation.start(level, load_settings(), spawn, recorder)
        simulation.trace = trace
        for input in inputs:
            if simulation.fell_out:
                simulation.respawn()
            simulation.step(input)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Holds a recording that walks off a floor after 2.5 s, falls, and respawns."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "floor.obj").write_text(floor_obj(half=10))
    record(tmp_path, LevelFile(tmp_path / "floor.obj"), [Input(move=(0, 1))] * 270, spawn=(0, 0, 0))
    return tmp_path


def test_a_fall_and_respawn_replay_bit_for_bit(folder, capsys):
    assert main(["replay", "run.jsonl", "--headless", "--trace", "again.csv"]) == 0
    assert (folder / "again.csv").read_text() == (folder / "live.csv").read_text()
    assert ",fall," in (folder / "live.csv").read_text()
    assert "replayed 4.50 s" in capsys.readouterr().err


def test_a_window_replays_the_playground_and_its_props_bit_for_bit(display, tmp_path):
    inputs = [Input(move=(0, 1), run=True, jump=tick == 50, look=(0.1, 0)) for tick in range(90)]
    record(tmp_path, LevelFile(), inputs, spawn=(-3, 0, 12))
    words = "replay", "run.jsonl", "--trace", "again.csv", "--size", "64x36", "--mute"
    result = fpsgl(*words, cwd=tmp_path, env=display.env)
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "again.csv").read_text() == (tmp_path / "live.csv").read_text()


def test_a_changed_level_is_reported_with_the_time_of_departure(folder, capsys):
    (folder / "floor.obj").write_text(floor_obj(half=5))
    assert main(["replay", "run.jsonl", "--headless"]) == 1
    changed, departure = capsys.readouterr().err.splitlines()
    assert "floor.obj has changed" in changed
    assert "departs from the recording at 2.00 s" in departure


def test_a_level_that_moved_is_found_beside_its_recording_or_by_name(folder, capsys):
    (folder / "sent").mkdir()
    (folder / "floor.obj").rename("sent/floor.obj")
    assert main(["replay", "run.jsonl", "--headless"]) == 2
    assert "--level" in capsys.readouterr().err
    assert main(["replay", "run.jsonl", "--headless", "--level", "sent/floor.obj"]) == 0
    (folder / "run.jsonl").rename("sent/run.jsonl")
    assert main(["replay", "sent/run.jsonl", "--headless"]) == 0


@pytest.mark.parametrize("victim", ["run.jsonl", "floor.obj"])
def test_a_replays_trace_cannot_replace_its_inputs(folder, victim):
    before = (folder / victim).read_bytes()
    assert main(["replay", "run.jsonl", "--headless", "--trace", victim]) == 2
    assert (folder / victim).read_bytes() == before

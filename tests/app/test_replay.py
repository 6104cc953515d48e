"""`fpsgl replay`, on recordings made with no window."""

import sys
from contextlib import closing
from itertools import islice

import pytest

from fpsgl import Input, load_settings
from fpsgl.app.replay import ReplaySession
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


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        (2, "replayed 0.00 s of a recording that was cut short; no position was checked"),
        (32, "replayed 0.50 s of a recording that was cut short; no position was checked"),
        (93, "cut short; positions agree up to 1.00 s, and the last 0.50 s were not checked"),
        (None, "replayed 4.50 s, and every recorded position matched"),
    ],
)
def test_a_cut_recording_says_what_was_checked(folder, capsys, lines, verdict):
    path = folder / "run.jsonl"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:lines]))
    assert main(["replay", "run.jsonl", "--headless"]) == 0
    assert capsys.readouterr().err.endswith(f"{verdict}\n")


def test_a_replay_that_is_closed_early_does_not_vouch_for_the_rest(folder):
    session = ReplaySession(folder / "run.jsonl")
    with closing(session.ticks()) as ticks:
        assert len(list(islice(ticks, 90))) == 90
    assert session.verdict.startswith("stopped after 1.50 s of 4.50 s; positions agree up to 1.00 s")


def test_only_the_command_line_widens_what_a_replays_level_may_read(folder):
    (folder / "a" / "b").mkdir(parents=True)
    (folder / "far.mtl").write_text("newmtl red\nKd 1 0 0\n")
    level = folder / "a" / "b" / "floor.obj"
    level.write_text("mtllib ../../far.mtl\nusemtl red\n" + floor_obj(half=10))
    record(folder / "a", LevelFile(level, root=folder), [Input()])
    path = folder / "a" / "run.jsonl"
    assert '"root"' not in path.read_text()
    path.write_text(path.read_text().replace('"level":{', '"root":".","level":{"root":".",'))
    assert "--root" in fpsgl("replay", "a/run.jsonl", "--headless", cwd=folder).stderr
    assert "--root" not in fpsgl("replay", "a/run.jsonl", "--headless", "--root", ".", cwd=folder).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_level_whose_name_is_not_utf_8_is_recorded_and_found_again(folder):
    (place := folder / "caf\udce9").mkdir()
    record(place, LevelFile((folder / "floor.obj").rename(place / "\udcff.obj")), [Input(move=(0, 1))] * 9)
    assert main(["replay", "caf\udce9/run.jsonl", "--headless"]) == 0

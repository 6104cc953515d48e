import json

import numpy as np
import pytest
from PIL import Image

import fpsgl
from fpsgl.check.floors import UP
from fpsgl.check.storeys import find_cuts
from fpsgl.cli import main
from tests.check.levels import Site
from tests.core.geometry import ground, mesh


@pytest.fixture(autouse=True)
def coarse_maps(monkeypatch):
    monkeypatch.setattr("fpsgl.check.map.SMOOTHING", 0.2)


@pytest.fixture
def level(tmp_path, monkeypatch):
    monkeypatch.setattr("fpsgl.app.progress.QUIET_SECONDS", 3600)
    return Site().doorway(0.55).save(tmp_path / "[bold]flat.obj")


def check(level, *words):
    return main(["check", str(level), "--spawn", "1", "0.02", "0", *map(str, words)])


def test_the_text_and_the_exit_status_say_what_is_wrong(level, capsys):
    assert check(level) == 1
    text = " ".join(capsys.readouterr().out.split())
    assert "[bold]flat.obj" in text and "is 0.55 m wide, and the capsule needs 0.62" in text


@pytest.mark.parametrize("words", [("--allow", "unreachable"), ("--scale", 1.2), ("--min-area", 50)])
def test_options_that_let_it_pass(level, capsys, words):
    assert check(level, "--json", *words) == 0
    assert json.loads(capsys.readouterr().out)["passed"]


def test_the_map_shows_the_far_room_in_red_and_replaces_only_a_map(level, tmp_path):
    path = tmp_path / "map.png"
    assert check(level, "-o", path) == 1
    red, green, _ = np.asarray(Image.open(path), int)[140:-80].transpose(2, 0, 1)
    assert np.nonzero(green - red > 60)[1].mean() < 450 and np.nonzero(red - green > 100)[1].mean() > 830
    assert check(level, "-o", path, "--allow", "unreachable") == 0
    Image.new("RGB", (2, 2)).save(path)
    assert check(level, "-o", path) == check(level, "-o", level) == 2 and Image.open(path).size == (2, 2)


def test_a_level_with_nowhere_to_stand_still_gets_a_map(tmp_path, capsys):
    (tmp_path / "wall.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")
    assert main(["check", str(tmp_path / "wall.obj"), "-o", str(tmp_path / "map.png")]) == 1
    assert "From the spawn" in capsys.readouterr().out and (tmp_path / "map.png").exists()


def test_floors_above_each_other_get_a_storey_each():
    surface = fpsgl.World()
    surface.add_mesh(*mesh(ground(0, 5), ground(3, 5), ground(6, 5)))
    tops = np.random.default_rng(0).uniform(-5, 5, (400, 3)) * (1, 0, 1) + 9 * UP
    first, second = find_cuts(surface, tops, 0.25, 0.3, 1.2)
    assert 0 < first < 3 < second < 6

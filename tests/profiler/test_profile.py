import json

import numpy as np
import pytest
from PIL import Image

import fpsgl
from fpsgl.app.simulation import LevelFile
from fpsgl.cli import main
from fpsgl.control import Recorder
from fpsgl.profiler import flame
from tests.check.levels import Site
from tests.core.geometry import block, landscape


@pytest.fixture
def room(tmp_path):
    """Plain, but for a dense rug in the corner at x = 3, z = -3."""
    rug = landscape(np.random.default_rng(0).uniform(0.01, 0.02, (80, 80)), 0.02) + np.array([3, 0, -3])
    corners = np.concatenate([block((-5, 5), (0, 3), (-5, 5)), rug]).reshape(-1, 3)
    path = tmp_path / "[bold]room.obj"
    faces = (f"f {first} {first + 1} {first + 2}" for first in range(1, len(corners), 3))
    path.write_text("\n".join([*(f"v {x} {y} {z}" for x, y, z in corners), *faces]))
    return path


def profile(capsys, *words):
    assert main(["profile", "--moves", "8000", *map(str, words)]) == 0
    return capsys.readouterr().out


def test_the_figures_and_the_heat_map_point_at_the_dense_corner(room, capsys, tmp_path):
    summary = json.loads(profile(capsys, room, "--json", "--heatmap", tmp_path / "heat.png"))
    assert summary["moves"] == 8000 and summary["build"]["triangles"] == 12 + 2 * 79**2
    assert summary["costliest_spots"][0]["position"] == pytest.approx((3, 0, -3), abs=1.2)
    assert summary["triangles"]["p99"] > 5 * summary["triangles"]["median"]
    assert list(summary["phases"]) == ["tree", "triangle tests", "slide", "step", "ground"]
    assert sum(summary["phases"].values()) == pytest.approx(1, abs=0.001)
    red, _, blue = np.asarray(Image.open(tmp_path / "heat.png"), int)[64:944, 64:944].transpose(2, 0, 1)
    rows, columns = np.nonzero(red - blue > 100)
    assert np.median(rows) < 330 and np.median(columns) > 550


def test_a_spot_names_its_node_even_on_a_floor_that_only_a_ladder_leads_to(capsys, tmp_path):
    site = Site()
    site.box("Loft", (6, 12), (0, 3))
    site.box("Iron-ladder", (5.95, 6), (0, 3), (0, 0.6))
    rug = landscape(np.random.default_rng(0).uniform(0.01, 0.02, (50, 50)), 0.02).reshape(-1, 3) + np.array([10, 3, 0])
    site.scene.add(fpsgl.Mesh(rug, np.arange(len(rug)).reshape(-1, 3)), name="Rug")
    site.box("spawn", (0.9, 1.1), (0.02, 0.2), (-0.1, 0.1))
    summary = json.loads(profile(capsys, site.save(tmp_path / "loft.obj"), "--json", "--top", 7))
    spots = summary["costliest_spots"]
    (cause,), costs = spots[0]["causes"], [spot["microseconds"] for spot in spots]
    assert (
        (cause["node"], cause["of"]) == ("Rug", 2 * 49**2)
        and cause["triangles"] > 100
        and "-nocol" in spots[0]["advice"]
    )
    assert len(costs) == 7 and costs == sorted(costs, reverse=True)
    assert costs[0] == pytest.approx(summary["microseconds"]["max"], abs=0.01)


def test_a_point_keeps_the_route_near_it(room, capsys):
    rug, corner = (json.loads(profile(capsys, room, "--json", "--moves", 400, "--at", x, 0, -3)) for x in (3, -3))
    assert rug["triangles"]["mean"] > 5 * corner["triangles"]["mean"]
    assert main(["profile", str(room), "--at", "-1e3", "0", "0"]) == 2 and "nowhere to stand" in capsys.readouterr().err


def test_a_recording_is_followed(room, capsys, tmp_path):
    level, path = fpsgl.load_level(room), tmp_path / "run.jsonl"
    with Recorder(path, LevelFile(room).recorded(level)) as recorder:
        player = fpsgl.Player(level.world, (3, 0.02, 2), recorder=recorder)
        for _ in range(120):
            player.step(fpsgl.Input((0, 1)), 1 / 60)
    assert main(["profile", "--recording", str(path), "--json"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert summary["moves"] == 120 and summary["costliest_spots"][0]["position"] == pytest.approx((3, 0, -3), abs=1.2)


def test_a_seed_fixes_the_route_and_so_the_counts(room, capsys):
    counts = [json.loads(profile(capsys, room, "--json", "--seed", seed))["nodes"] for seed in (1, 1, 2)]
    assert counts[0] == counts[1] != counts[2]


def test_the_table_gives_the_name_as_it_is_and_every_section(room, capsys):
    table = profile(capsys, room)
    assert all(word in table for word in ("[bold]room.obj", "p99.9", "triangle tests", "bytes a triangle", "Costliest"))


@pytest.mark.parametrize("option", ["--heatmap", "--flame"])
def test_an_output_never_replaces_the_level(room, capsys, monkeypatch, option):
    monkeypatch.setattr("fpsgl.app.progress.QUIET_SECONDS", 3600)  # or a slow machine would also report progress
    before = room.read_bytes()
    assert main(["profile", str(room), option, str(room)]) == 2
    assert room.read_bytes() == before and len(capsys.readouterr().err.splitlines()) == 1


def test_a_flame_graph_without_py_spy_says_how_to_get_it(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr(flame.shutil, "which", lambda *_, **__: None)
    assert main(["profile", "--flame", str(tmp_path / "flame.svg")]) == 2
    assert "pip install py-spy" in capsys.readouterr().err


def test_a_flame_graph_names_cython_lines(room, capsys, tmp_path):
    status = main(["profile", str(room), "--moves", "8000", "--flame", str(tmp_path / "flame.svg")])
    if status and "py-spy" in (reason := capsys.readouterr().err):
        pytest.skip(reason)
    assert "triangle.pxd:" in (tmp_path / "flame.svg").read_text()


def test_a_heat_map_replaces_only_an_earlier_one(room, capsys, tmp_path):
    for _ in range(2):
        profile(capsys, room, "--moves", 200, "--heatmap", tmp_path / "heat.png")
    Image.new("RGB", (2, 2)).save(tmp_path / "heat.png")
    assert main(["profile", str(room), "--heatmap", str(tmp_path / "heat.png")]) == 2
    assert Image.open(tmp_path / "heat.png").size == (2, 2)

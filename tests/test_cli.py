"""The command line: its pictures, its settings file, and what it says to each mistake."""

import subprocess
import sys
import tomllib

import numpy as np
import pytest
from PIL import Image

from fpsgl import load_settings
from fpsgl.cli import main, parse
from fpsgl.control import PRESETS
from fpsgl.formats import loader
from fpsgl.render import Renderer
from tests.app.game import floor_obj, fpsgl
from tests.app.xvfb import display, headless_env  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")  # as Python does, outside pytest


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "floor.obj").write_text("mtllib floor.mtl\nusemtl red\nvt 0 0\n" + floor_obj(half=10))
    (tmp_path / "floor.mtl").write_text("newmtl red\nKd 1 0 0\nmap_Kd paint.png\n")
    Image.new("RGB", (2, 2), "red").save(tmp_path / "paint.png")
    Image.new("RGB", (2, 2), "blue").save(tmp_path / "holiday.webp")
    (tmp_path / "typo.toml").write_text("[gaits.walk]\nsped = 4\n")
    (tmp_path / "earlier.jsonl").write_text("an earlier recording\n")
    (tmp_path / "broken.glb").write_bytes(b"glTF\x02")
    return tmp_path


def status_of(words):
    try:
        return main(words)
    except SystemExit as exit:
        return exit.code


MISTAKES = {
    "paly": "did you mean play?",
    "missing.glb": "missing.glb",
    "play broken.glb": "broken.glb",
    "play --frobnicate": "--frobnicate",
    "play --size 800": "1280x720",
    "play --size 0x0": "1280x720",
    "play --size 99999x99999": "8192",
    "play --scale nan": "--scale",
    "play --scale -1": "--scale",
    "play --spawn 1 2": "--spawn",
    "play --spawn 0 inf 0": "--spawn",
    "play floor.obj --spawn 0 -50 0": "below the level",
    "play --settings clasic": "did you mean classic?",
    "play --settings typo.toml": "gaits.walk.speed",
    "play floor.obj --character broken.glb": "broken.glb",
    "play floor.obj --record earlier.jsonl": "earlier.jsonl exists",
    "play floor.obj --trace earlier.jsonl": "is not a trace",
    "play floor.obj --trace floor.obj": "already used",
    "play --trace floor.obj": "is not a trace",
    "play floor.obj --trace new --record ./new": "already used",
    "play floor.obj --trace nowhere/trace.csv": "no folder nowhere",
    "play floor.obj --record .": "is a folder",
    "shot floor.obj": "-o",
    "shot floor.obj -o floor.obj": ".png",
    "shot floor.obj -o paint.png": "already used",
    "shot --character floor.obj -o paint.png --eye 0 9 0": "already used",
    "shot floor.obj -o nowhere/a.png": "no folder nowhere",
    "shot floor.obj -o a.png --eye 1 1 1 --target 1 1 1": "two different points",
    "shot -o paint.png": "is not a shot",
    "shot floor.obj -o a.png --root nowhere": "not a folder",
    "tour -o holiday.webp": "is not a tour",
    "tour -o tour.mp4": ".webp",
    "replay missing.jsonl": "missing.jsonl",
    "replay floor.obj --headless": "not an fpsgl recording",
    "settings orbti": "did you mean orbit?",
    "profile missing.glb": "missing.glb",
}


@pytest.mark.parametrize("command", MISTAKES)
def test_a_mistake_is_one_line_and_status_2_and_changes_no_file(command, folder, capfd, monkeypatch):
    monkeypatch.setattr("fpsgl.app.progress.QUIET_SECONDS", 3600)  # or a slow machine would also report progress
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert status_of(command.split()) == 2
    output, errors = capfd.readouterr()
    assert (output, errors.count("\n")) == ("", 1)
    assert MISTAKES[command] in errors
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_name_with_control_characters_stays_on_one_line(capfd):
    assert main(["shot", "two\nlines\x1b[2J.glb", "-o", "a.png"]) == 2
    assert capfd.readouterr().err[:-1].isprintable()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_play_says_what_to_do_and_leaves_no_files(folder):
    result = fpsgl("floor.obj", "--record", "run.jsonl", "--trace", "trace.csv", cwd=folder)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "no display" in result.stderr
    assert "fpsgl tour" in result.stderr
    assert not (folder / "run.jsonl").exists()
    assert not (folder / "trace.csv").exists()


@pytest.mark.parametrize("command", ["play floor.obj", "shot floor.obj -o a.png"])
def test_with_old_opengl_it_says_what_to_do(display, folder, command):  # noqa: F811
    result = fpsgl(*command.split(), cwd=folder, env=display.env | {"MESA_GL_VERSION_OVERRIDE": "2.1"})
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "OpenGL 3.3" in result.stderr


def test_play_is_the_default_command_and_options_read_as_people_type_them():
    assert parse([]).run.__name__ == "play"
    args = parse(["--size", "640X360", "floor.obj", "--spawn", "-1e1,", "2,", "-.5", "--up", "Z"])
    assert (args.run.__name__, args.level.name, args.size, args.spawn, args.up) == (
        "play",
        "floor.obj",
        (640, 360),
        [-10, 2, -0.5],
        "z",
    )


@pytest.mark.parametrize("command", ["play", "shot", "tour", "replay", "profile", "settings"])
def test_every_command_has_help(command, capsys):
    assert status_of([command, "--help"]) == 0
    assert f"usage: fpsgl {command}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        ("--help", ("moderngl", "glfw", "rich")),
        ("shot floor.obj -o a.png --size 8x8", ("glfw", "miniaudio", "slimgui")),
    ],
)
def test_a_command_loads_only_the_libraries_that_it_needs(words, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "fpsgl", *words.split()]
    result = subprocess.run(command, env=headless_env(), capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "argparse" in imported
    assert imported.isdisjoint(unwanted)


@pytest.mark.parametrize("preset", PRESETS)
def test_the_printed_settings_load_back_as_the_preset(preset, folder, capfd):
    assert main(["settings", preset]) == 0
    text = capfd.readouterr().out
    (folder / "mine.toml").write_text(text, encoding="utf-8")
    assert tomllib.loads(text)["preset"] == preset
    assert load_settings("mine.toml") == load_settings(preset)


def red_share(*options):
    assert main(["shot", "floor.obj", "-o", "a.png", "--size", "48x32", "--quality", "low", *options]) == 0
    pixels = np.asarray(Image.open("a.png"), int)
    assert pixels.shape == (32, 48, 3)
    return (pixels[..., 0] > pixels[..., 2] + 60).mean(axis=1)


def test_a_shot_from_the_spawn_has_the_floor_below_and_the_sky_above():
    rows = red_share()
    assert (rows[0], rows[-1]) == (0, 1)


def test_a_shot_follows_eye_target_scale_and_up():
    straight_down = ["--eye", "0", "8", "0", "--target", "0", "0", "0"]
    assert red_share(*straight_down).mean() == 1
    assert 0.05 < red_share(*straight_down, "--scale", "0.3").mean() < 0.3
    assert red_share(*straight_down, "--up", "z").mean() < 0.05  # the floor stands on edge


def test_a_model_with_nothing_to_stand_on_is_shot_whole(folder):
    (folder / "floor.obj").write_text((folder / "floor.obj").read_text().replace("o floor", "o floor-nocol"))
    rows = red_share()
    assert rows[0] == rows[-1] == 0 < rows.max()


def test_a_missing_texture_is_one_warning_line_and_the_shot_is_still_made(folder):
    (folder / "paint.png").unlink()
    result = fpsgl("shot", "floor.obj", "-o", "a.jpg", "--size", "8x8", "--quality", "low", cwd=folder)
    warning, saved = result.stderr.splitlines()
    assert warning.startswith("fpsgl: warning: floor.obj")
    assert "paint.png" in warning
    assert (saved, Image.open("a.jpg").format) == ("fpsgl: saved a.jpg", "JPEG")


def test_the_tour_is_a_looping_film_that_runs_in_real_time():
    assert main(["tour", "-o", "tour.webp", "--size", "64x36", "--fps", "0.5"]) == 0
    with Image.open("tour.webp") as film:
        film.load()
        assert (film.size, film.info["loop"], film.info["duration"]) == ((64, 36), 0, 2000)
        assert 7 <= film.n_frames <= 20
    assert main(["tour", "-o", "tour.webp", "--size", "16x9", "--fps", "0.1"]) == 0  # as `make run` does, each time


def shoot(*words):
    return main(["shot", "--size", "48x32", "--quality", "low", *words])


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.webp"])
def test_a_shot_replaces_an_earlier_shot_and_keeps_it_private(folder, name):
    assert shoot("floor.obj", "-o", name) == 0
    (folder / name).chmod(0o600)
    mode = (folder / name).stat().st_mode
    assert shoot("floor.obj", "-o", name, "--size", "8x8") == 0
    assert (Image.open(name).size, (folder / name).stat().st_mode) == ((8, 8), mode)


@pytest.mark.parametrize("scale", ["0.001", "300"])
def test_a_thing_is_shot_whole_with_no_scale_hint_and_read_once(folder, capfd, monkeypatch, scale):
    faces = "usemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
    (folder / "gem.obj").write_text(f"mtllib floor.mtl\n{faces}")
    read, real = [], loader.LoadContext
    monkeypatch.setattr(loader, "LoadContext", lambda path, *rest: read.append(path.name) or real(path, *rest))
    assert shoot("gem.obj", "-o", "a.png", "--scale", scale) == 0
    assert (capfd.readouterr().err, read.count("gem.obj")) == ("fpsgl: saved a.png\n", 1)
    pixels = np.asarray(Image.open("a.png"), int)
    red = pixels[..., 0] > pixels[..., 2] + 60
    assert red.mean() > 0.15 and red.sum() == red[1:-1, 1:-1].sum()


@pytest.mark.parametrize(("options", "grid"), [([], None), (["--grid"], True), (["--no-grid"], False)])
def test_the_grid_switch_reaches_the_renderer(monkeypatch, options, grid):
    drawn, real = [], Renderer.capture
    monkeypatch.setattr(Renderer, "capture", lambda *given, **size: drawn.append(given[1]) or real(*given, **size))
    assert shoot("floor.obj", "-o", "a.png", *options) == 0
    assert [scene.environment.grid for scene in drawn] == [grid]


@pytest.mark.parametrize("command", ["shot -o a.png --size 8x8", "profile --moves 100"])
def test_root_lets_a_level_read_from_further_away(folder, capfd, command):
    (folder / "a" / "b").mkdir(parents=True)
    (folder / "a" / "b" / "far.obj").write_text("mtllib ../../floor.mtl\nusemtl red\n" + floor_obj(half=10))
    for options, refused in (([], True), (["--root", "."], False)):
        result = fpsgl(*command.split(), "a/b/far.obj", *options, cwd=folder)
        assert ("--root" in result.stderr) == refused


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
@pytest.mark.parametrize("command", ["shot -o \udce9.png --size 8x8", "profile --moves 100 --heatmap \udce9.png"])
def test_a_name_that_is_not_utf_8_is_read_and_written(folder, command):
    (folder / "floor.obj").rename("caf\udce9.obj")
    result = fpsgl(*command.split(), "caf\udce9.obj", cwd=folder, env=headless_env() | {"PYTHONIOENCODING": "utf-8"})
    assert result.returncode == 0, result.stderr
    assert Image.open("\udce9.png").format == "PNG"


@pytest.mark.parametrize("command", ["shot -o a.png --size 8x8", "profile --moves 100"])
def test_a_spawn_beyond_the_world_is_one_line_and_status_2(folder, capfd, command):
    (folder / "far.obj").write_text(floor_obj(half=10) + "\no spawn\nv 1e9 0 0\nv 1e9 1 0\nv 1e9 0 1\nf -3 -2 -1\n")
    assert main([*command.split(), "far.obj"]) == 2
    assert capfd.readouterr().err.count("\n") == 1

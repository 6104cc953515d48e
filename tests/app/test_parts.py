"""The clock, safe writing, and the interface's scale."""

import os

import pytest
from PIL import Image

from fpsgl import load_settings
from fpsgl.app import progress
from fpsgl.app.checksums import svg_with_checksum
from fpsgl.app.clock import Clock
from fpsgl.app.errors import UsageError
from fpsgl.app.outputs import check_run_outputs, save_picture, save_screenshot
from fpsgl.app.ui.backend import pixels_per_point
from fpsgl.app.ui.panel import with_preset


@pytest.mark.parametrize("rate", [7, 30, 59.94, 144, 1000])
def test_any_frame_rate_gives_sixty_ticks_a_second(rate):
    clock, frames = Clock(), round(10 * rate)
    ticks = sum(clock.advance(1 / rate) for _ in range(frames))
    assert ticks + clock.alpha == pytest.approx(60 * frames / rate)
    assert 0 <= clock.alpha < 1


def test_screenshots_in_the_same_second_get_different_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len({save_screenshot(Image.new("RGB", (2, 2))) for _ in range(5)}) == len(list(tmp_path.iterdir())) == 5


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "shot.png"
    path.write_bytes(old := svg_with_checksum(b"old", "shot"))
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(UsageError, match="No space"):
        save_picture(path, "shot", b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [old]


def test_a_trace_replaces_an_earlier_trace_but_not_through_a_link_to_an_input(tmp_path):
    trace, link = tmp_path / "trace.csv", tmp_path / "link.csv"
    trace.write_bytes(b"time,x,y,z,yaw\n")
    check_run_outputs(trace, None, [])
    os.link(trace, link)
    with pytest.raises(UsageError, match="already used"):
        check_run_outputs(link, None, [trace])


def test_only_slow_work_reports_progress(capsys, monkeypatch):
    for quiet_seconds, expected in ((3600, ""), (0, "[b]castle.glb: reading 25%\n")):
        monkeypatch.setattr(progress, "QUIET_SECONDS", quiet_seconds)
        with progress.progress("[b]castle.glb") as report:
            report("Reading", 0.25)
        assert capsys.readouterr().err == expected


@pytest.mark.parametrize(
    ("size", "density", "scale"),
    [((1280, 720), 1, 1), ((2560, 1440), 2, 2), ((3840, 2160), 1, 2.5), ((1280, 720), 2, 1.75), ((320, 180), 1, 0.75)],
)
def test_the_interface_follows_the_desktop_and_fits_the_window(size, density, scale):
    assert pixels_per_point(size, density) == scale


def test_switching_preset_keeps_the_users_bindings():
    own = {"keys.jump": ["j"], "controls.invert_y": True, "gaits.prone.height": 0.6, "keys.prone": ["z"]}
    settings = with_preset(load_settings().replace(own), "classic")
    assert (settings.keys["jump"], settings.controls.invert_y) == (("j",), True)
    assert settings.gaits == load_settings("classic").gaits

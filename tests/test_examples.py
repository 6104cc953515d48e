"""Every example runs as it stands, and stays short."""

import subprocess
import sys

import pytest

from tests.app.xvfb import PATIENCE, ROOT, display, headless_env  # noqa: F401

EXAMPLES = sorted((ROOT / "examples").glob("*.py"))
GAMES = ("arena", "platformer")
each_example = pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)


@each_example
def test_example_is_short(example):
    assert len(example.read_text(encoding="utf-8").splitlines()) < (250 if example.stem in GAMES else 80)


@each_example
def test_example_runs_without_a_warning(example, tmp_path, request):
    source = example.read_text(encoding="utf-8")
    if "moderngl_window" in source or "fpsgl.app" in source:
        result = request.getfixturevalue("display").run_briefly(example, cwd=tmp_path)
    else:
        command = [sys.executable, example]
        result = subprocess.run(
            command, cwd=tmp_path, env=headless_env(), capture_output=True, text=True, timeout=PATIENCE
        )
    assert result.returncode == 0, result.stderr
    assert "Traceback" not in result.stderr
    assert "Warning" not in result.stderr

"""Runs `situations.py` on a private display. One process serves them all, so each app also follows the others."""

import subprocess
import sys

from tests.app.xvfb import PATIENCE, ROOT


def test_apps_that_fail_overlap_reload_or_are_given_odd_values(display):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/app/situations.py"]
    result = subprocess.run(command, cwd=ROOT, env=display.env, capture_output=True, text=True, timeout=2 * PATIENCE)
    assert result.returncode == 0, result.stdout + result.stderr

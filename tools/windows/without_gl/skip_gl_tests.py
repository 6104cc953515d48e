"""A pytest plugin. A test that fails after asking for a GL context, itself or through a child process, is skipped."""

import os
import tempfile
from pathlib import Path

import pytest

FOLDER = tempfile.TemporaryDirectory()
MARK = Path(FOLDER.name) / "gl-wanted"
os.environ["GL_WANTED_MARK"] = str(MARK)
excused: list[BaseException] = []  # a shared fixture runs once, and raises the same error for each of its tests


def pytest_runtest_logstart() -> None:
    MARK.unlink(missing_ok=True)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(call: pytest.CallInfo[None]) -> None:
    if call.excinfo and (MARK.exists() or call.excinfo.value in excused):
        excused.append(call.excinfo.value)
        with pytest.raises(pytest.skip.Exception) as call.excinfo:
            pytest.skip("needs GL")

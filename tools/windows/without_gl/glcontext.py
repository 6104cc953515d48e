"""Takes the place of the package that moderngl gets its contexts from, and leaves a mark when it is asked for one."""

import os
from pathlib import Path
from typing import NoReturn


def default_backend(name: str = "") -> NoReturn:
    Path(os.environ["GL_WANTED_MARK"]).touch()
    raise RuntimeError("these tests run without GL")


get_backend_by_name = default_backend

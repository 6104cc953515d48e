import os
from pathlib import Path

import pytest

os.environ["FPSGL_BAKE"] = "0"  # for subprocesses too; the tests of automatic baking turn it on again
CORPUS = Path(os.environ.get("CORPUS") or Path(__file__).resolve().parents[1].parent / "shared" / "corpus")


@pytest.fixture(scope="session")
def corpus():
    """A folder of public models with a manifest.json. It is not part of the project, so its tests may skip."""
    if not (CORPUS / "manifest.json").is_file():
        pytest.skip("no corpus of public models; set CORPUS to one")
    return CORPUS

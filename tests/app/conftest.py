import pytest

from fpsgl.app.simulation import ASSETS, LevelFile
from tests.app.xvfb import display  # noqa: F401


@pytest.fixture(scope="module")
def hiker_loaded_once():
    def load_scene(file, load=LevelFile.load_scene):
        return hiker if file.path == ASSETS / "character.glb" else load(file)

    hiker = LevelFile.character(None).load_scene()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(LevelFile, "load_scene", load_scene)
        yield

import pytest

from fpsgl.render import Renderer


@pytest.fixture(scope="session")
def shared_renderer():
    with Renderer() as renderer:
        yield renderer


@pytest.fixture
def renderer(shared_renderer):
    """At low quality, with its context current. A test fails if it leaves a GL error."""
    shared_renderer.quality = "low"
    assert shared_renderer.ctx.error == "GL_NO_ERROR"
    yield shared_renderer
    assert shared_renderer.ctx.error == "GL_NO_ERROR"

from tests.app.xvfb import display  # noqa: F401

"""Why the app cannot do as it was asked, in one line that says what to do."""


class UsageError(ValueError):
    """An option cannot be followed, or following it would destroy something."""


class DisplayError(RuntimeError):
    """There is no display, or no OpenGL 3.3."""

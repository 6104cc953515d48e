"""Feeds a mixer to the system's sound device."""

import contextlib
import functools
import logging
import os
from collections.abc import Callable, Generator, Iterator

from fpsgl.audio.mixer import Mixer

PERIOD_MS = 20  # miniaudio's default of 200 puts a footstep audibly late
STDERR = 2


def start(mixer: Mixer) -> Callable[[], None] | None:
    """Returns the function that closes the device, or None if there is no device."""
    import miniaudio

    # The null backend swallows sound, and would hide that there is no device.
    backends = [backend for backend in miniaudio.Backend if backend is not miniaudio.Backend.NULL]
    stream = _stream(mixer)
    next(stream)
    try:
        with _native_stderr_discarded():
            device = miniaudio.PlaybackDevice(
                miniaudio.SampleFormat.FLOAT32, 2, mixer.rate, PERIOD_MS, backends=backends, app_name="fpsgl"
            )
            device.start(stream)
    except miniaudio.MiniaudioError:
        _report_no_device()
        return None
    close: Callable[[], None] = device.close
    return close


def _stream(mixer: Mixer) -> Generator[bytes, int, None]:
    frames = 0
    while True:
        frames = yield mixer.mix(frames).tobytes()


@functools.cache  # once a process
def _report_no_device() -> None:
    logging.getLogger("fpsgl.audio").warning("No sound device was found, so there will be no sound.")


@contextlib.contextmanager
def _native_stderr_discarded() -> Iterator[None]:
    """ALSA prints dozens of lines from C while it looks for a card."""
    with contextlib.ExitStack() as undo:
        with contextlib.suppress(OSError):  # under pythonw there is no stderr to quieten
            kept = os.dup(STDERR)
            undo.callback(os.close, kept)
            undo.callback(os.dup2, kept, STDERR)
            nowhere = os.open(os.devnull, os.O_WRONLY)
            os.dup2(nowhere, STDERR)
            os.close(nowhere)
        yield

"""Feeds a mixer to the system's default sound device, and finds one again when it is lost."""

import contextlib
import ctypes
import functools
import logging
import os
import threading
import time
from collections.abc import Generator, Iterator
from typing import Any

from fpsgl.audio.mixer import Mixer

PERIOD_MS = 20  # miniaudio's default of 200 puts a footstep audibly late
POLL_SECONDS = 0.25
SILENT_POLLS = 8  # a device that asks for nothing through this many is lost; and so many pass between tries
CLOSING_SECONDS = 2.0  # a driver whose device has gone may never return
STDERR = 2

log = logging.getLogger("fpsgl.audio")


class OutputStream:
    """A thread of its own watches the device, since opening or closing one can take longer than a frame."""

    def __init__(self, mixer: Mixer) -> None:
        self._mixer, self._mixed_at = mixer, time.monotonic()
        self._closing = threading.Event()
        self._device: Any = None
        with _native_stderr_discarded():
            self._connect()
        if not self.connected:
            _report_no_device()
        self._thread = threading.Thread(target=self._watch, name="fpsgl sound device", daemon=True)
        self._thread.start()

    @property
    def connected(self) -> bool:
        return self._device is not None

    def close(self) -> None:
        self._closing.set()
        if threading.current_thread() is not self._thread:  # the garbage collector may call from there
            self._thread.join(CLOSING_SECONDS)

    def _watch(self) -> None:
        _quieten_alsa_in_this_thread()
        with_jack = self.connected and self._device.backend == "JACK"  # it complains on stderr if it has no server
        # Polls are counted, not seconds, so that a program which was suspended or held the GIL loses no device.
        polls, last_mixed_at = 0, self._mixed_at
        while not self._closing.wait(POLL_SECONDS):
            polls += 1
            if not self.connected:
                self._catch_up()
                if polls >= SILENT_POLLS:
                    polls = 0
                    self._connect(with_jack, again=True)
            elif self._mixed_at != last_mixed_at:
                polls = 0
            elif polls >= SILENT_POLLS or not self._device.running:  # not every backend says that it has stopped
                polls = 0
                self._disconnect()
                self._connect(with_jack, again=True)
                if not self.connected:
                    log.warning("The sound device was lost, so there will be no sound until there is one again.")
            last_mixed_at = self._mixed_at
        self._disconnect()

    def _connect(self, with_jack: bool = True, again: bool = False) -> None:
        import miniaudio

        # The null backend swallows sound, and would hide that there is no device.
        unwanted = {miniaudio.Backend.NULL} | (set() if with_jack else {miniaudio.Backend.JACK})
        backends = [backend for backend in miniaudio.Backend if backend not in unwanted]
        stream = self._stream()
        next(stream)
        with contextlib.suppress(miniaudio.MiniaudioError):
            device = miniaudio.PlaybackDevice(
                miniaudio.SampleFormat.FLOAT32, 2, self._mixer.rate, PERIOD_MS, backends=backends, app_name="fpsgl"
            )
            if again:
                self._catch_up()
            device.start(stream)
            self._device = device

    def _disconnect(self) -> None:
        device, self._device = self._device, None
        if device is not None:
            device.close()

    def _stream(self) -> Generator[bytes, int, None]:
        frames = yield b""
        while True:
            self._mixed_at = time.monotonic()
            frames = yield self._mixer.mix(frames).tobytes()

    def _catch_up(self) -> None:
        """Sounds run their course unheard, or they would all start together on the next device."""
        then, self._mixed_at = self._mixed_at, time.monotonic()
        self._mixer.skip(round((self._mixed_at - then) * self._mixer.rate))


@functools.cache  # once a process
def _report_no_device() -> None:
    log.warning("No sound device was found, so there will be no sound.")


_ignore = ctypes.CFUNCTYPE(None)(lambda: None)


def _quieten_alsa_in_this_thread() -> None:
    """Discarding stderr from here would swallow what the program itself prints meanwhile."""
    with contextlib.suppress(OSError, AttributeError):  # no ALSA
        ctypes.CDLL("libasound.so.2").snd_lib_error_set_local(_ignore)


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

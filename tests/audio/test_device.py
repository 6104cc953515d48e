"""The device is a stand-in or miniaudio's null backend, so these tests make no noise."""

import subprocess
import sys
import threading
import time

import miniaudio
import pytest

from fpsgl.audio import Audio
from tests.audio.signals import steady

NO_DEVICE = """
import os, miniaudio
from fpsgl.audio import Audio

def complain_and_fail(*arguments, **keywords):
    os.write(2, b"ALSA lib confmisc.c:855:(parse_card) cannot find card '0'\\n")
    raise miniaudio.MiniaudioError("failed to init device", -401)

miniaudio.PlaybackDevice = complain_and_fail
for audio in (Audio(), Audio()):
    assert not audio.open()
    audio.footstep()
    audio.close()
os.write(2, b"still here\\n")
"""

LEFT_OPEN = """
import miniaudio
from fpsgl.audio import Audio, Clip

real = miniaudio.PlaybackDevice
miniaudio.PlaybackDevice = lambda *arguments, **keywords: real(*arguments, backends=[miniaudio.Backend.NULL])
audio = Audio()
assert audio.open()
audio.play(Clip([0.1, -0.1]), loop=True)
"""


def stderr_of(script):
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert result.returncode == 0, result.stderr
    return result.stderr.splitlines()


@pytest.fixture
def devices(monkeypatch):
    real, opened = miniaudio.PlaybackDevice, []

    def null_device(*arguments, **keywords):
        opened.append(real(*arguments, backends=[miniaudio.Backend.NULL]))
        return opened[-1]

    monkeypatch.setattr(miniaudio, "PlaybackDevice", null_device)
    return opened


def test_with_no_device_it_says_so_once_without_the_drivers_noise():
    assert stderr_of(NO_DEVICE) == ["No sound device was found, so there will be no sound.", "still here"]


def test_a_program_that_never_closes_the_device_exits_cleanly():
    assert stderr_of(LEFT_OPEN) == []


def test_the_device_plays_a_sound_to_its_end_and_stops_on_closing(devices):
    with Audio() as audio:
        assert audio.open() and audio.open()
        voice, deadline = audio.play(steady(0.1, frames=2400)), time.monotonic() + 20
        while voice.playing and time.monotonic() < deadline:
            time.sleep(0.01)
        assert not voice.playing
        assert [device.running for device in devices] == [True]
    assert not devices[0].running


def soon(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.005)
    return condition()


@pytest.fixture
def plug(devices, monkeypatch):
    """A device can be opened only while this is set."""
    plugged, opener = threading.Event(), miniaudio.PlaybackDevice

    def open_if_plugged(*arguments, **keywords):
        if not plugged.is_set():
            raise miniaudio.MiniaudioError("failed to init device", -401)
        return opener(*arguments, **keywords)

    monkeypatch.setattr(miniaudio, "PlaybackDevice", open_if_plugged)
    monkeypatch.setattr("fpsgl.audio.device.POLL_SECONDS", 0.03)
    return plugged


@pytest.mark.parametrize("says_so", [True, False])
def test_a_lost_device_is_opened_again_and_only_loops_are_left_to_hear(devices, plug, caplog, says_so):
    plug.set()
    with Audio() as audio:
        assert audio.open()
        loop = audio.play(steady(0.1, frames=2400), loop=True)
        plug.clear()
        if says_so:
            devices[-1].stop()
        else:
            devices[-1].callback_generator = None
        assert soon(lambda: "was lost" in caplog.text)
        missed = [audio.play(steady(0.1, frames=2400)) for _ in range(20)]
        assert soon(lambda: not any(voice.playing for voice in missed))
        plug.set()
        assert soon(lambda: devices[-1].running and devices[-1] is not devices[0])
        assert loop.playing
    assert not any(device.running for device in devices)


def test_a_device_that_is_plugged_in_later_is_used(devices, plug):
    with Audio() as audio:
        assert not audio.open()
        plug.set()
        assert soon(lambda: devices and devices[0].running)

"""Recordings: everything done to a player, as JSON lines that replay bit for bit."""

from fpsgl.control.recording.header import RecordedGame, RecordedLevel, fingerprint
from fpsgl.control.recording.reader import Recording, load_recording
from fpsgl.control.recording.recorder import Recorder
from fpsgl.control.recording.replay import Departure, Replay

__all__ = [
    "Departure",
    "RecordedGame",
    "RecordedLevel",
    "Recorder",
    "Recording",
    "Replay",
    "fingerprint",
    "load_recording",
]

"""Adds the sounds that are playing into one stereo stream. It knows no device and no clock."""

import threading

import numpy as np

from fpsgl.audio.clip import RATE, Clip, Samples
from fpsgl.scene.values import Array, between, instance_of

MAX_VOICES = 32
MAX_GAIN = 16.0
PITCH_RANGE = (0.01, 100.0)
RAMP_FRAMES = RATE // 50
KNEE = 0.8  # the sum is untouched up to here, and bends smoothly towards 1 above


class Voice:
    """One playing of a clip. Its volume, pitch and pan can be set while it plays."""

    __slots__ = (
        "__weakref__", "_attenuation", "_cursor", "_ended", "_heard_at", "_loop", "_pan", "_pitch", "_rate",
        "_samples", "_side", "_stopping", "_volume",
    )  # fmt: skip

    def __init__(self, clip: Clip, volume: float, pitch: float, pan: float, loop: bool) -> None:
        self.volume, self.pitch, self.pan = volume, pitch, pan
        self._samples, self._rate, self._loop = clip.samples, clip.rate, loop
        self._attenuation, self._side = 1.0, 0.0  # from its place in the level
        self._heard_at: Array | None = None  # the gains at the end of the last block
        self._cursor = 0.0
        self._stopping = self._ended = False

    @property
    def volume(self) -> float:
        return self._volume

    @volume.setter
    def volume(self, volume: float) -> None:
        self._volume: float = between(0, MAX_GAIN)(volume, "volume")

    @property
    def pitch(self) -> float:
        return self._pitch

    @pitch.setter
    def pitch(self, pitch: float) -> None:
        self._pitch: float = between(*PITCH_RANGE)(pitch, "pitch")

    @property
    def pan(self) -> float:
        return self._pan

    @pan.setter
    def pan(self, pan: float) -> None:
        self._pan: float = between(-1, 1)(pan, "pan")

    @property
    def _step(self) -> float:
        return self._pitch * self._rate / RATE

    def _gains(self, frames: int) -> Array:
        """Left and right. A change is spread over up to 20 ms, since a sudden one would click."""
        pan = min(max(self._pan + self._side, -1), 1)
        gains: Array = self._volume * self._attenuation * np.minimum([1 - pan, 1 + pan], 1)
        earlier, self._heard_at = self._heard_at, gains
        if earlier is None or (earlier == gains).all():
            return gains
        share = np.minimum(np.arange(1, frames + 1) / min(max(frames, 1), RAMP_FRAMES), 1)
        return np.asarray(earlier + (gains - earlier) * share[:, None])

    @property
    def playing(self) -> bool:
        return not (self._stopping or self._ended)

    def stop(self) -> None:
        """Fades it out over the next block, so that it does not click."""
        self._stopping = True

    def _advance(self, frames: int) -> None:
        length = len(self._samples)
        self._cursor += self._step * frames
        if self._loop:
            self._cursor %= length
        self._ended = self._stopping or (not self._loop and self._cursor > length - 1)

    def _add_to(self, block: Samples) -> None:
        length, frames = len(self._samples), len(block)
        cursors = self._cursor + self._step * np.arange(frames)
        self._advance(frames)
        if not self._loop:
            cursors = cursors[cursors <= length - 1]
        index = cursors.astype(np.intp)
        before, after = self._samples[index % length], self._samples[(index + 1) % length]
        sound = (before + (after - before) * (cursors - index)[:, None]) * self._gains(len(cursors))
        if self._stopping:
            sound *= np.linspace(1, 0, len(sound))[:, None]
            self._ended = True
        block[: len(sound)] += sound


class Mixer:
    """`play` may be called from one thread while `mix` runs in another."""

    rate = RATE

    def __init__(self, volume: float = 1.0, muted: bool = False) -> None:
        self.volume, self.muted = volume, muted
        self._voices: list[Voice] = []
        self._gain: float | None = None  # at the end of the last block
        self._lock = threading.Lock()

    @property
    def volume(self) -> float:
        return self._volume

    @volume.setter
    def volume(self, value: float) -> None:
        self._volume: float = between(0, 1)(value, "volume")

    def play(self, clip: Clip, volume: float = 1.0, pitch: float = 1.0, pan: float = 0.0, loop: bool = False) -> Voice:
        return self.start(Voice(instance_of(Clip)(clip, "clip"), volume, pitch, pan, loop))

    def start(self, voice: Voice) -> Voice:
        """With every voice busy, the one with least left to hear gives way, and a loop only if all are loops."""
        with self._lock:
            if len(self._voices) == MAX_VOICES:
                expendable = min(self._voices, key=_worth)
                expendable.stop()
                self._voices.remove(expendable)
            self._voices.append(voice)
        return voice

    def mix(self, frames: int) -> Samples:
        """The next [frames, 2] samples. Muted sounds still run their course."""
        block = np.zeros((frames, 2), np.float32)
        if not frames:
            return block
        voices = self._sounding()
        gain = 0.0 if self.muted else self._volume
        last_gain, self._gain = gain if self._gain is None else self._gain, gain
        if not voices:
            return block
        for voice in voices:
            voice._add_to(block)
        block *= np.linspace(last_gain, gain, frames, dtype=np.float32)[:, None]  # a sudden change would click
        return _limited(block)

    def skip(self, frames: int) -> None:
        """Lets that many frames go by unheard."""
        for voice in self._sounding():
            voice._advance(frames)
            voice._heard_at = None

    def _sounding(self) -> list[Voice]:
        with self._lock:
            self._voices = [voice for voice in self._voices if not voice._ended]
            return self._voices.copy()


def _worth(voice: Voice) -> tuple[bool, bool, float]:
    left = 1.0 if voice._loop else (len(voice._samples) - voice._cursor) / voice._step
    return voice.playing, voice._loop, left * voice._attenuation


def _limited(block: Samples) -> Samples:
    within = np.clip(block, -KNEE, KNEE)
    return np.asarray(within + (1 - KNEE) * np.tanh((block - within) / (1 - KNEE)), np.float32)

"""Makes and measures test sounds."""

import wave

import numpy as np

from fpsgl.audio import Clip, Mixer


def tone(hertz, seconds=0.25, rate=Mixer.rate):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def steady(level, frames=100):
    return Clip(np.full(frames, level))


def strongest_frequency(samples):
    return np.fft.rfftfreq(len(samples), 1 / Mixer.rate)[abs(np.fft.rfft(samples[:, 0])).argmax()]


def write_wav(path, samples, rate=Mixer.rate, width=2):
    samples = np.asarray(samples)
    words = np.rint(samples * (2**31 - 1)).astype("<i4").reshape(-1, 1).view(np.uint8)[:, 4 - width :]
    with wave.open(str(path), "wb") as wav:
        wav.setparams((samples.shape[1] if samples.ndim == 2 else 1, width, rate, 0, "NONE", ""))
        wav.writeframes((words ^ 0x80 if width == 1 else words).tobytes())  # 8-bit WAV is unsigned
    return path

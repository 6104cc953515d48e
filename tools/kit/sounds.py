"""Chimes for what goes well, and noise for what moves or is hit."""

import numpy as np

from tools.sounds import LOUDNESS, TIME, Signal, Synth, delayed, envelope, finished


def chime(semitones: list[int], gap: float, decay: float) -> Signal:
    """Notes in turn, counted from the A at 880 Hz."""
    total = np.zeros_like(TIME)
    for i, semitone in enumerate(semitones):
        phase = 2 * np.pi * 880 * 2 ** (semitone / 12) * TIME
        total += delayed((np.sin(phase) + 0.25 * np.sin(2 * phase)) * envelope(0.002, decay), i * gap)
    return total


def files() -> dict[str, bytes]:
    synth = Synth([4])
    sounds = {
        "coin": chime([2, 7], 0.06, 0.08),
        "win": chime([-9, -5, -2, 3], 0.07, 0.09),
        "swish": synth.noise(700, 3500, 0.06, 0.04),
        "squash": synth.thud(130, 0.05) + 0.7 * synth.bubbles(14),
        "hurt": chime([-17, -23], 0.09, 0.06) + 0.5 * synth.thud(90, 0.04),
    }
    return {f"{name}.wav": finished(signal, LOUDNESS) for name, signal in sounds.items()}

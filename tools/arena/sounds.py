"""The arena's sounds, from the ingredients of the footsteps."""

import numpy as np

from tools.sounds import LOUDNESS, RATE, TIME, Signal, Synth, delayed, envelope, finished

TAIL = np.sqrt(1 - TIME / TIME[-1])  # brings what is still ringing to silence


def sweep(start: float, end: float, seconds: float) -> Signal:
    """A buzzing tone that glides between two pitches."""
    phase = 2 * np.pi * np.cumsum(end + (start - end) * np.exp(-TIME / seconds)) / RATE
    return np.asarray(np.sin(phase + 1.2 * np.sin(2 * phase)))


def notes(*hertz: float, gap: float, decay: float) -> Signal:
    tones = (sweep(pitch, pitch, 1) * envelope(0.004, decay) for pitch in hertz)
    return np.sum([delayed(tone, index * gap) for index, tone in enumerate(tones)], axis=0) * TAIL


def clips() -> dict[str, bytes]:
    s = Synth([4])

    def click() -> Signal:
        return s.ring(900, 4500, 12, 0.012) + 0.4 * s.noise(1200, 6000, 0.0002, 0.004)

    zap = 0.7 * sweep(1900, 170, 0.028) * envelope(0.001, 0.05)
    rumble = s.thud(42, 0.16) + 0.7 * s.noise(40, 500, 0.004, 0.2) + 0.25 * s.grains(900, 400, 4000, 0.01, 0.14)
    whine = 0.2 * sweep(200, 1100, 0.15) * envelope(0.1, 0.08)
    made = {
        "shot": (zap + s.thud(75, 0.035) + 0.4 * s.noise(700, 6000, 0.0003, 0.014), 1.8),
        "clang": (s.ring(500, 4200, 20, 0.06) + 0.5 * s.noise(1500, 7000, 0.0002, 0.006), 1.2),
        "wreck": ((0.6 * sweep(700, 45, 0.13) * envelope(0.004, 0.2) + s.ring(150, 2600, 30, 0.1)) * TAIL, 1.8),
        "blast": (np.tanh(1.5 * rumble) * TAIL, 4),
        "swing": (s.noise(300, 2000, 0.2, 0.05) * TAIL + 0.5 * sweep(90, 190, 0.2) * envelope(0.1, 0.08), 1),
        "hurt": (s.thud(55, 0.06) + 0.3 * s.noise(200, 1500, 0.001, 0.04), 2.2),
        "empty": (click(), 0.4),
        "reload": (click() + delayed(whine, 0.08) + delayed(click(), 0.4), 0.5),
        "pickup": (notes(660, 880, 1320, gap=0.06, decay=0.07), 0.9),
        "wave": (notes(110, 165, 220, gap=0.09, decay=0.3), 1.2),
    }
    return {f"{name}.wav": finished(signal, loudness * LOUDNESS) for name, (signal, loudness) in made.items()}

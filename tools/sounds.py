"""Synthesises assets/sounds/: footsteps on six surfaces, the jump and the landing.

A step is two contacts, the heel and then the ball of the foot. Each is shaped noise: a low thud for the
body's weight, and the surface's own answer, which is a tap, a ring, a crunch or a splash.
"""

import io
import wave
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Signal = NDArray[np.float64]

OUTPUT = Path(__file__).parents[1] / "assets" / "sounds"
RATE = 32_000
TIME = np.arange(RATE // 2) / RATE
STEP_VARIATIONS, OTHER_VARIATIONS = 4, 2
LOUDNESS, PEAK = 0.11, 0.9  # RMS of the first tenth of a second, unless the peak would pass its limit
SILENCE = 0.002  # of the peak; the tail below this is cut


class Synth:
    """The ingredients, each half a second long, and a little different every time."""

    def __init__(self, seed: list[int]) -> None:
        self.random = np.random.default_rng(seed)

    def about(self, value: float, spread: float = 0.15) -> float:
        return value * self.random.uniform(1 - spread, 1 + spread)

    def noise(self, low: float, high: float, attack: float, decay: float) -> Signal:
        """A burst between two frequencies."""
        return self._band(self.random.standard_normal(len(TIME)), low, high) * envelope(attack, self.about(decay))

    def grains(self, a_second: float, low: float, high: float, attack: float, decay: float) -> Signal:
        """Many tiny cracks, a few of them much louder than the rest."""
        cracks = (self.random.random(len(TIME)) < a_second / RATE) * self.random.laplace(size=len(TIME))
        return self._band(cracks, low, high) * envelope(attack, self.about(decay))

    def thud(self, hertz: float, decay: float) -> Signal:
        """A falling low tone, too short to have a pitch, roughened with noise."""
        phase = 2 * np.pi * np.cumsum(self.about(hertz) * (1 + 0.7 * np.exp(-TIME / decay))) / RATE
        return np.sin(phase) * envelope(0.001, decay) + 0.55 * self.noise(hertz, hertz * 4.5, 0.001, decay)

    def ring(self, low: float, high: float, modes: int, decay: float) -> Signal:
        """A struck plate: many unrelated modes, of which the higher die sooner."""
        hertz = np.geomspace(low, high, modes)[:, None] * self.random.uniform(0.92, 1.08, (modes, 1))
        partials = np.sin(2 * np.pi * hertz * TIME) * np.exp(-TIME / decay * np.sqrt(hertz / low))
        weights = self.random.uniform(0.4, 1, modes) * self.random.choice((-1, 1), modes)
        return np.asarray(weights @ partials / np.sqrt(modes))

    def bubbles(self, count: int) -> Signal:
        """Each rings at a pitch that rises as it nears the surface."""
        total = np.zeros_like(TIME)
        for hertz in self.random.uniform(500, 2400, count):
            start = self.random.exponential(0.05)
            bubble = np.sin(2 * np.pi * hertz * TIME * (1 + 12 * TIME)) * envelope(0.0005, 7 / hertz)
            total += delayed(bubble, start) * self.random.uniform(0.3, 1) * np.exp(-start / 0.08)
        return total

    def _band(self, signal: Signal, low: float, high: float) -> Signal:
        hertz = np.maximum(np.fft.rfftfreq(len(signal), 1 / RATE), 1)
        response = 1 / np.sqrt((1 + (self.about(low) / hertz) ** 4) * (1 + (hertz / self.about(high)) ** 6))
        filtered = np.fft.irfft(np.fft.rfft(signal) * response, len(signal))
        return np.asarray(filtered / filtered.std())


def envelope(attack: float, decay: float) -> Signal:
    shape = (1 - np.exp(-TIME / attack)) * np.exp(-TIME / decay)
    return np.asarray(shape / shape.max())


def delayed(signal: Signal, seconds: float) -> Signal:
    return np.pad(signal, (round(seconds * RATE), 0))[: len(signal)]


def stone(s: Synth) -> Signal:
    tap = 0.55 * s.noise(500, 3200, 0.0003, 0.006) + 0.5 * s.ring(320, 1500, 14, 0.014)
    return 0.7 * s.thud(95, 0.014) + tap + 0.05 * s.grains(1500, 1500, 6000, 0.008, 0.03)


def wood(s: Synth) -> Signal:
    return 0.6 * s.thud(85, 0.018) + 1.3 * s.ring(130, 1300, 22, 0.036) + 0.25 * s.noise(600, 2600, 0.0003, 0.005)


def metal(s: Synth) -> Signal:
    return 0.7 * s.thud(90, 0.016) + 0.9 * s.ring(240, 4200, 44, 0.065) + 0.4 * s.noise(900, 5000, 0.0002, 0.005)


def grass(s: Synth) -> Signal:
    rustle = 0.16 * s.noise(900, 4500, 0.012, 0.035) + 0.12 * s.grains(700, 1800, 7000, 0.008, 0.04)
    return 0.8 * s.thud(70, 0.02) + rustle


def sand(s: Synth) -> Signal:
    crunch = 0.34 * s.grains(2600, 500, 3400, 0.01, 0.036) + 0.12 * s.noise(250, 1200, 0.01, 0.03)
    return 0.6 * s.thud(72, 0.018) + crunch


def water(s: Synth) -> Signal:
    splash = 0.32 * s.noise(400, 3000, 0.005, 0.034) + 0.09 * s.grains(500, 1800, 5500, 0.02, 0.05)
    return 0.45 * s.thud(90, 0.018) + splash + 0.42 * s.bubbles(14)


def step(s: Synth, contact: Callable[[Synth], Signal]) -> Signal:
    return contact(s) + s.about(0.42) * delayed(contact(s), s.about(0.07, 0.2))


def jump(s: Synth) -> Signal:
    """The push of the soles, a scuff, and the swish of clothes."""
    scuff = 0.25 * s.grains(3000, 700, 3800, 0.006, 0.022)
    return 0.7 * s.thud(100, 0.018) + scuff + 0.13 * delayed(s.noise(450, 2200, 0.06, 0.04), 0.025)


def land(s: Synth) -> Signal:
    """Two heavy feet almost together, and clothes that settle after them."""
    first, second = (s.thud(62, 0.036) + 0.3 * s.noise(300, 1700, 0.0005, 0.012) for _ in range(2))
    return first + 0.6 * delayed(second, s.about(0.024)) + 0.05 * delayed(s.noise(600, 3000, 0.03, 0.045), 0.04)


def splash(s: Synth) -> Signal:
    """The slap of the body, the hole closing behind it, and spray falling back."""
    slap = 0.5 * s.thud(70, 0.04) + 0.6 * s.noise(300, 3500, 0.004, 0.05)
    spray = 0.2 * s.noise(900, 6000, 0.05, 0.07) + 0.1 * s.grains(600, 1500, 6000, 0.08, 0.08)
    return (slap + 0.7 * delayed(s.bubbles(40), 0.05) + delayed(spray, 0.06)) * (1 - TIME / TIME[-1]) ** 0.5


def finished(signal: Signal, loudness: float) -> bytes:
    """Levelled, trimmed and faded, as a 16-bit WAV file."""
    hertz = np.fft.rfftfreq(len(signal), 1 / RATE)
    audible = 1j * hertz / (1j * hertz + 35)  # a one-pole high-pass, which removes any offset
    signal = np.fft.irfft(np.fft.rfft(signal) * audible, len(signal))
    signal *= min(loudness / signal[: RATE // 10].std(), PEAK / abs(signal).max())
    signal = signal[: np.flatnonzero(abs(signal) > SILENCE * abs(signal).max())[-1]]
    signal *= np.minimum(np.arange(len(signal))[::-1] / (0.02 * RATE), 1)
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((1, 2, RATE, 0, "NONE", ""))
        wav.writeframes(np.rint(signal * 32767).astype(np.int16).tobytes())
    return file.getvalue()


def clips() -> dict[str, bytes]:
    made = {}
    for kind, contact in enumerate((stone, wood, metal, grass, sand, water)):
        for i in range(STEP_VARIATIONS):
            made[f"{contact.__name__}-{i + 1}.wav"] = finished(step(Synth([0, kind, i]), contact), LOUDNESS)
    for i in range(OTHER_VARIATIONS):
        made[f"jump-{i + 1}.wav"] = finished(jump(Synth([1, i])), LOUDNESS)
        made[f"land-{i + 1}.wav"] = finished(land(Synth([2, i])), 2 * LOUDNESS)
        made[f"splash-{i + 1}.wav"] = finished(splash(Synth([3, i])), 2 * LOUDNESS)
    return made


if __name__ == "__main__":
    OUTPUT.mkdir(exist_ok=True)
    print(f"{OUTPUT}: {sum((OUTPUT / name).write_bytes(data) for name, data in clips().items()) / 1000:.0f} kB")

"""The shipped clips are what the script makes, and have the envelope and spectrum of an impact."""

import io
import wave
from itertools import combinations

import numpy as np
import pytest

from tools import sounds

NAMES = sorted(path.name for path in sounds.OUTPUT.glob("*.wav"))


def samples_of(data):
    with wave.open(io.BytesIO(data)) as wav:
        return np.frombuffer(wav.readframes(wav.getnframes()), np.int16) / 32768


def shipped(name):
    return samples_of((sounds.OUTPUT / name).read_bytes())


def spectrum(samples):
    """Frequencies, and each one's share of the energy."""
    power = abs(np.fft.rfft(samples, sounds.RATE)) ** 2
    return np.arange(len(power)), power / power.sum()


def octaves_filled(samples):
    """How many octaves from 50 Hz up are within 20 dB of the strongest."""
    octaves = np.add.reduceat(spectrum(samples)[1], 50 * 2 ** np.arange(9))
    return (octaves > octaves.max() / 100).sum()


def test_the_shipped_clips_are_the_scripts():
    made = sounds.clips()
    assert sorted(made) == NAMES
    for name in NAMES:
        np.testing.assert_allclose(shipped(name), samples_of(made[name]), atol=1e-4, err_msg=name)


@pytest.mark.parametrize("name", NAMES)
def test_a_clip_strikes_at_once_and_dies_away_without_a_click(name):
    samples = shipped(name)
    energy = np.cumsum(samples**2) / (samples**2).sum()
    onset, half, nearly_all = np.searchsorted(energy, (0.05, 0.5, 0.99)) / sounds.RATE
    assert onset < 0.012 and half < 0.05 and 0.05 < nearly_all < 0.22
    assert 0.3 < abs(samples).max() < 0.95
    assert abs(samples[0]) < 0.05 and abs(samples[-32:]).max() < 0.001 and abs(samples.mean()) < 0.001


@pytest.mark.parametrize("name", NAMES)
def test_a_clip_is_broadband_with_weight_and_neither_a_beep_nor_hiss(name):
    hertz, share = spectrum(shipped(name))
    assert octaves_filled(shipped(name)) >= 4
    assert share[hertz < 300].sum() > 0.1
    assert share[hertz > 8000].sum() < 0.02
    assert np.convolve(share[250:], np.ones(30)).max() < 0.2, "a pitch stands out"


def test_the_measure_of_breadth_tells_a_beep():
    time = np.arange(6000) / sounds.RATE
    assert octaves_filled(np.sin(2 * np.pi * 600 * time) * np.exp(-time / 0.03)) <= 2


@pytest.mark.parametrize("surface", ["stone", "wood", "metal", "grass", "sand", "water"])
def test_a_surfaces_steps_are_equally_loud_and_all_different(surface):
    steps = [shipped(name)[: sounds.RATE // 10] for name in NAMES if name.startswith(surface)]
    assert len(steps) == sounds.STEP_VARIATIONS
    for a, b in combinations(steps, 2):
        assert 0.7 < a.std() / b.std() < 1 / 0.7
        assert np.corrcoef(a, b)[0, 1] < 0.8

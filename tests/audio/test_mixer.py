import numpy as np
import pytest

from fpsgl.audio import Clip, Mixer
from fpsgl.audio.mixer import MAX_VOICES
from tests.audio.signals import steady, strongest_frequency, tone


def test_a_clip_comes_out_unchanged_in_both_ears_and_then_silence():
    mixer, samples = Mixer(), tone(440, 0.01)
    voice = mixer.play(Clip(samples))
    out = mixer.mix(1000)
    assert out.dtype == np.float32
    np.testing.assert_allclose(out, np.pad(np.column_stack([samples, samples]), ((0, 520), (0, 0))), atol=1e-7)
    assert not voice.playing


def test_overlapping_sounds_add_up():
    mixer = Mixer(volume=0.5)
    mixer.play(steady(0.25))
    mixer.play(steady(0.5), volume=0.5)
    assert mixer.mix(10) == pytest.approx(0.25)


@pytest.mark.parametrize(("rate", "pitch"), [(48_000, 1.3), (22_050, 1), (96_000, 0.5)])
def test_pitch_and_the_clips_own_rate_set_frequency_and_length(rate, pitch):
    mixer = Mixer()
    mixer.play(Clip(tone(400, rate=rate), rate), pitch=pitch)
    out = mixer.mix(Mixer.rate)
    assert strongest_frequency(out) == pytest.approx(400 * pitch, abs=1)
    assert np.flatnonzero(out[:, 0])[-1] / Mixer.rate == pytest.approx(0.25 / pitch, abs=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_the_size_of_the_devices_blocks_makes_no_difference(seed):
    random = np.random.default_rng(seed)
    whole, pieces = Mixer(), Mixer()
    for loop in (False, False, True):
        clip, pitch = Clip(random.uniform(-0.5, 0.5, (random.integers(1, 900), 2))), random.uniform(0.3, 3)
        whole.play(clip, pitch=pitch, loop=loop)
        pieces.play(clip, pitch=pitch, loop=loop)
    sizes = random.integers(0, 200, 30)
    np.testing.assert_allclose(np.vstack([pieces.mix(size) for size in sizes]), whole.mix(sizes.sum()), atol=1e-6)


def test_a_sound_panned_left_leaves_the_right_ear():
    mixer = Mixer()
    mixer.play(steady(0.5), pan=-1)
    assert mixer.mix(1).tolist() == [[0.5, 0]]


def test_a_loop_plays_until_stopped_and_fades_out():
    mixer = Mixer()
    voice = mixer.play(steady(0.5, frames=7), loop=True)
    assert mixer.mix(1000) == pytest.approx(0.5)
    voice.stop()
    assert mixer.mix(101)[:, 0] == pytest.approx(np.linspace(0.5, 0, 101))
    assert not mixer.mix(100).any()


def test_muting_ramps_down_and_sounds_do_not_wait_to_be_unmuted():
    mixer = Mixer()
    mixer.play(steady(0.5, frames=300))
    mixer.mix(100)
    mixer.muted = True
    assert abs(np.diff(mixer.mix(100)[:, 0], prepend=0.5)).max() < 0.01
    assert not mixer.mix(100).any()
    mixer.muted = False
    assert not mixer.mix(100).any()


def test_a_pile_of_loud_sounds_never_passes_full_scale():
    mixer = Mixer()
    for hertz in range(200, 220):
        mixer.play(Clip(tone(hertz)), volume=2)
    assert 0.95 < abs(mixer.mix(4800)).max() <= 1


def test_a_flood_of_short_sounds_is_capped_and_spares_the_music():
    mixer = Mixer()
    lasting = [mixer.play(steady(0, frames=10), loop=True), mixer.play(steady(0, frames=5000))]
    flood = [mixer.play(steady(0.01)) for _ in range(500)]
    assert all(voice.playing for voice in lasting)
    assert sum(voice.playing for voice in flood) == MAX_VOICES - 2
    assert mixer.mix(1) == pytest.approx(0.01 * (MAX_VOICES - 2))


@pytest.mark.parametrize(
    ("name", "value"), [("volume", -1), ("volume", np.nan), ("pitch", 0), ("pitch", np.inf), ("pan", 2)]
)
def test_a_bad_number_is_named_and_plays_nothing(name, value):
    mixer = Mixer()
    with pytest.raises(ValueError, match=name):
        mixer.play(steady(0.5), **{name: value})
    assert not mixer.mix(10).any()

"""The files in encoded/ hold a quarter of a second of 440 Hz at half of full scale."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from fpsgl import LoadError
from fpsgl.audio import Clip
from tests.audio.signals import strongest_frequency, tone, write_wav

ENCODED = Path(__file__).parent / "encoded"


def assert_is_the_tone(clip):
    assert clip.duration == pytest.approx(0.25, abs=0.08)  # MP3 pads to whole frames
    assert strongest_frequency(clip.samples) == pytest.approx(440, abs=5)
    assert abs(clip.samples).max() == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("name", ["tone.ogg", "tone.mp3", "tone.flac"])
def test_compressed_files_load_whatever_they_are_called(name, tmp_path):
    assert_is_the_tone(Clip.load(shutil.copy(ENCODED / name, tmp_path / "Pas d'été 足.WAV")))


def test_an_mp3_with_cover_art_in_its_tag_loads(tmp_path):
    picture = np.random.default_rng(0).bytes(2**18)
    tag = b"ID3\x03\x00\x00" + bytes([0, 16, 0, 0]) + picture  # the length, seven bits a byte
    (tmp_path / "a.mp3").write_bytes(tag + (ENCODED / "tone.mp3").read_bytes())
    assert_is_the_tone(Clip.load(tmp_path / "a.mp3"))


@pytest.mark.parametrize(("rate", "width"), [(8_000, 1), (44_100, 2), (96_000, 3), (48_000, 4)])
def test_wav_files_load_at_any_rate_and_depth(rate, width, tmp_path):
    assert_is_the_tone(Clip.load(write_wav(tmp_path / "a.wav", tone(440, rate=rate), rate, width)))


def test_a_stereo_file_keeps_its_sides(tmp_path):
    clip = Clip.load(write_wav(tmp_path / "a.wav", tone(440)[:, None] * (1, 0)))
    assert_is_the_tone(clip)
    assert not clip.samples[:, 1].any()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a WAV"),
        (b"<html>Not found</html>", "not a WAV"),
        ((ENCODED / "tone.ogg").read_bytes()[:200], "damaged"),
        ((ENCODED / "opus.ogg").read_bytes(), "Opus"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
    ids=["empty", "web page", "cut short", "opus", "lfs pointer"],
)
def test_a_file_that_is_no_sound_is_named_with_the_cause(content, cause, tmp_path):
    (tmp_path / "step.ogg").write_bytes(content)
    with pytest.raises(LoadError, match=rf"step\.ogg: .*{cause}"):
        Clip.load(tmp_path / "step.ogg")


def test_a_missing_file_a_folder_and_an_empty_recording_are_refused(tmp_path):
    with pytest.raises(LoadError, match=r"absent\.wav"):
        Clip.load(tmp_path / "absent.wav")
    with pytest.raises(LoadError, match="regular file"):
        Clip.load(tmp_path)
    with pytest.raises(LoadError, match="no sound"):
        Clip.load(write_wav(tmp_path / "a.wav", []))


def test_a_small_file_that_decodes_to_hours_stops_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("fpsgl.audio.clip.MAX_SECONDS", 5)
    with pytest.raises(LoadError, match="longer than"):
        Clip.load(write_wav(tmp_path / "a.wav", np.zeros(1_000_000), rate=100))


@pytest.mark.parametrize("samples", [[], 0.5, np.zeros((2, 100)), [0, np.nan], np.array([0, 20_000], np.int16)])
def test_samples_that_cannot_be_played_are_refused(samples):
    with pytest.raises(ValueError, match="samples must"):
        Clip(samples)

from itertools import pairwise

import numpy as np
import pytest

from fpsgl import LoadError
from fpsgl.audio import Audio, Clip
from fpsgl.audio.sounds import STEP_VOLUME
from tests.audio.signals import steady, strongest_frequency, tone, write_wav


def heard(audio):
    return audio.mixer.mix(24_000)


def step_level(audio, material=""):
    """Which steady clip a footstep plays."""
    audio.footstep(material)
    return round(float(audio.mixer.mix(200).max()) / STEP_VOLUME, 2)


@pytest.mark.parametrize("count", [2, 3, 6])
def test_footsteps_use_every_clip_and_never_one_twice_running(count):
    audio = Audio(footsteps=[steady(0.1 * (i + 1)) for i in range(count)], seed=1)
    levels = [step_level(audio) for _ in range(120)]
    assert len(set(levels)) == count
    assert all(a != b for a, b in pairwise(levels))
    assert len(set(pairwise(levels))) == count * (count - 1), "any clip may follow any other"


def test_a_file_listed_twice_still_never_plays_twice_running(tmp_path):
    a, b = (write_wav(tmp_path / f"{level}.wav", np.full(100, level)) for level in (0.2, 0.4))
    audio = Audio(footsteps=[a, str(a), b])
    assert all(x != y for x, y in pairwise(step_level(audio) for _ in range(30)))


def test_a_single_clip_plays_every_time(tmp_path):
    audio = Audio(footsteps=str(write_wav(tmp_path / "a.wav", np.full(100, 0.3))))
    assert [step_level(audio) for _ in range(3)] == [0.3] * 3


def test_no_clips_is_silence():
    audio = Audio(footsteps=[], jump=[], land=[])
    audio.footstep("wood")
    audio.jump()
    audio.land(10)
    assert not heard(audio).any()


def test_a_running_gaits_pitch_raises_the_step():
    audio = Audio(footsteps=Clip(tone(400)))
    audio.footstep(pitch=1.3)
    assert strongest_frequency(heard(audio)) == pytest.approx(520, abs=2)


def test_a_longer_fall_lands_louder():
    def loudness(metres):
        audio = Audio(seed=1)
        audio.land(np.sqrt(2 * 20 * metres))
        return heard(audio).std()

    levels = [loudness(metres) for metres in (0.2, 1, 3, 10, 50)]
    assert all(louder > 1.05 * softer > 0 for softer, louder in pairwise(levels))


def test_volume_scales_the_jump_and_mute_silences_it():
    full, half, muted = (Audio(seed=1, **options) for options in ({}, {"volume": 0.5}, {"muted": True}))
    for audio in (full, half, muted):
        audio.jump()
    loud = heard(full)
    assert abs(loud).max() > 0.1
    np.testing.assert_allclose(heard(half), loud / 2, atol=1e-6)
    assert not heard(muted).any()


@pytest.mark.parametrize(
    ("material", "surface"),
    [
        ("", "stone"),
        ("Material.001", "stone"),
        ("M_OakPlanks02", "wood"),
        ("WOOD_floor", "wood"),
        ("painted metal", "metal"),
        ("Grass.003", "grass"),
        ("sandstone", "stone"),
        ("thousand", "stone"),
        ("Beach-Sand", "sand"),
        ("stone under water", "water"),
    ],
)
def test_the_materials_name_chooses_the_built_in_surface(material, surface):
    def step_on(name):
        audio = Audio(seed=1)
        audio.footstep(name)
        return heard(audio)

    others = ("stone", "wood", "metal", "grass", "sand", "water")
    assert [name for name in others if np.array_equal(step_on(name), step_on(material))] == [surface]


def test_a_users_surfaces_win_over_their_footsteps_and_the_closest_name_wins():
    surfaces = {
        "wood": steady(0.2),
        "Old Wood": steady(0.3),
        "Material.001": steady(0.4),
        "carpet": [],
        "木": steady(0.5),
    }
    audio = Audio(footsteps=steady(0.1), surfaces=surfaces)
    materials = ("grass", "WoodFloor", "old_wood.002", "Material.001", "Material.002", "RedCarpet", "木.001")
    assert [step_level(audio, name) for name in materials] == [0.1, 0.2, 0.3, 0.4, 0.1, 0, 0.5]


def test_changing_to_a_bad_file_keeps_the_old_sounds_and_an_edited_file_is_read_again(tmp_path):
    path = write_wav(tmp_path / "a.wav", np.full(100, 0.2))
    audio = Audio(footsteps=[path])
    with pytest.raises(LoadError, match="absent"):
        audio.set_sounds(footsteps=[], surfaces={"wood": [tmp_path / "absent.ogg"]})
    assert step_level(audio) == 0.2
    audio.set_sounds(footsteps=[write_wav(path, np.full(100, 0.4))])
    assert step_level(audio) == 0.4


def test_a_games_own_file_is_read_once(tmp_path):
    path, audio = write_wav(tmp_path / "coin.wav", tone(880)), Audio()
    audio.play(path).stop()
    heard(audio)
    path.unlink()
    audio.play(path)
    assert strongest_frequency(heard(audio)) == pytest.approx(880, abs=2)

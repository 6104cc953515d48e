"""Sounds with a place, and voices that change."""

import numpy as np
import pytest

from fpsgl import Camera, Scene, World
from fpsgl.audio import Audio, Clip

STEADY = Clip(np.full(4800, 0.5))


def heard(audio):
    """Left and right, once any change has settled."""
    return (audio.mixer.mix(1200)[-1] / 0.5).tolist()


def test_a_sound_follows_its_node_and_the_listeners_turn():
    audio, scene = Audio(), Scene()
    node = scene.add(position=(0, 0, -4), parent=scene.add())
    audio.play(STEADY, at=node, loop=True)
    assert heard(audio) == pytest.approx([0.707, 0.707], abs=1e-3)
    node.parent.position = 40, 0, 4
    audio.listen(Camera())
    left, right = heard(audio)
    assert right == pytest.approx(0.1, abs=1e-3)
    assert 0 < left < right / 5
    audio.listen(Camera.look_at((0, 0, 0), (0, 0, 1)))
    assert heard(audio) == pytest.approx([right, left])


def test_when_its_source_goes_a_loop_stops_and_a_one_shot_finishes_there():
    audio, scene, world = Audio(), Scene(), World()
    node, ball = scene.add(position=(0, 0, -4)), world.add_sphere(1, (0, 0, 0))
    once, loops = audio.play(STEADY, at=node), [audio.play(STEADY, at=at, loop=True) for at in (node, ball)]
    scene.remove(node)
    world.remove(ball)
    audio.listen(Camera())
    assert [voice.playing for voice in (once, *loops)] == [True, False, False]
    assert heard(audio) == pytest.approx([0.707, 0.707], abs=1e-3)


def test_volume_and_pan_change_without_a_click_and_pitch_changes_the_pace():
    audio = Audio()
    voice = audio.play(STEADY)
    before = audio.mixer.mix(960)
    voice.volume, voice.pan = 0.5, 1
    after = audio.mixer.mix(960)
    assert after[-1].tolist() == [0, 0.25]
    assert np.abs(np.diff(np.concatenate([before, after]), axis=0)).max() < 1e-3
    voice.pitch = 3
    assert np.count_nonzero(audio.mixer.mix(2000)[:, 1]) == 960


def test_with_every_voice_busy_the_farthest_loop_gives_way():
    audio = Audio()
    voices = [audio.play(STEADY, at=(0, 0, 90 if number == 7 else 1), loop=True) for number in range(33)]
    assert [number for number, voice in enumerate(voices) if not voice.playing] == [7]


def test_bad_values_and_misspelt_names_are_refused():
    audio = Audio()
    voice = audio.play(STEADY)
    for name in ("volume", "pitch", "pan"):
        with pytest.raises(ValueError, match=name):
            setattr(voice, name, float("nan"))
    with pytest.raises(AttributeError):
        voice.volum = 1
    with pytest.raises(ValueError, match="at must be"):
        audio.play(STEADY, at="door")

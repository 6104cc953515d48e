from importlib.resources import files

import numpy as np
import pytest

from fpsgl import load_scene
from tools.character.__main__ import build
from tools.character.cycles import CYCLES

SHIPPED = files("fpsgl.assets") / "character.glb"


@pytest.fixture(scope="module")
def model():
    return load_scene(SHIPPED)


def clip_of(model, name):
    return next(clip for clip in model.animations if clip.name == name)


def test_the_shipped_file_is_what_the_script_makes(model, tmp_path):
    (tmp_path / "character.glb").write_bytes(build())
    made = load_scene(tmp_path / "character.glb")
    assert np.allclose(made.triangles()[0], load_scene(SHIPPED).triangles()[0], atol=1e-5)
    for ours, theirs in zip(made.animations, model.animations, strict=True):
        assert all(
            np.allclose(a.values, b.values, atol=1e-5) for a, b in zip(ours.channels, theirs.channels, strict=True)
        )


def test_every_repeating_clip_ends_as_it_began(model):
    for clip in model.animations:
        if clip.name not in ("Jump", "Land", "Mantle", "Death"):
            assert all(np.allclose(channel.values[0], channel.values[-1], atol=1e-4) for channel in clip.channels)


@pytest.mark.parametrize("name", CYCLES)
def test_a_cycle_keeps_its_standing_foot_on_the_ground_at_its_own_speed(model, name):
    cycle, clip = CYCLES[name], clip_of(model, name)
    places = []
    for time in np.linspace(cycle.flat[0], 1, 8) * cycle.stance * cycle.seconds:
        clip.apply(time)
        places.append(np.add(model.find("Toe.L").world_position, (0, 0, cycle.speed * time)))
    assert np.ptp(places, axis=0).max() < 0.012


@pytest.mark.parametrize("name", CYCLES)
def test_each_arm_swings_against_its_own_sides_leg(model, name):
    cycle, reaches = CYCLES[name], []
    for time in np.linspace(0, cycle.seconds, 12, endpoint=False):
        clip_of(model, name).apply(time)
        reaches.append([model.find(bone).world_position[2] for bone in ("Hand.L", "Shin.L")])
    assert np.corrcoef(np.transpose(reaches))[0, 1] < -0.6

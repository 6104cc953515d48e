"""Characters as they come: armed, off centre, and with clips that have no useful names."""

import numpy as np
import pytest

from fpsgl import Mesh, Scene
from fpsgl.scene import Clip, Skin
from tests.animation.walkers import FORWARD, Walker, no_humanoid, rewritten


def renamed(model, name, *kept):
    """The names that its clips had."""
    names = {}
    for row, clip in enumerate(model.animations):
        model.animations[row] = Clip(clip.name if clip.name in kept else name, clip.channels)
        names[model.animations[row]] = clip.name
    return names


def roles(model, names):
    return {role: names[clip] for role, clip in Walker(model).avatar.animations.clips.items()}


def hips(walker):
    return np.array([walker.bone("Hips"), walker.settle(FORWARD).bone("Hips")])


@pytest.fixture(scope="module")
def usual_hips():
    return hips(Walker(no_humanoid("Idle", "Walk")))


@pytest.mark.parametrize(("skinned", "top"), [(False, 1), (False, 2.6), (True, 1)])
@pytest.mark.parametrize("bottom", [-0.3, -0.1])
def test_a_weapon_neither_lifts_shrinks_nor_shifts_the_body(usual_hips, skinned, top, bottom):
    model, pole = no_humanoid("Idle", "Walk"), Mesh.box((0.05, top - bottom, 0.05))
    parent = model.find("Hips")
    grip = model.add(parent=parent, position=np.subtract((0.4, (top + bottom) / 2, 0), parent.world_position))
    if skinned:
        pole = Mesh(pole.vertices, pole.indices, joints=np.zeros((24, 4), int), weights=[(1, 0, 0, 0)] * 24)
    model.add(pole, parent=grip).skin = Skin([grip]) if skinned else None
    assert hips(Walker(model)) == pytest.approx(usual_hips, abs=0.01)


@pytest.mark.parametrize("position", [(0.25, 0, 0), (0, 0, -0.2), (0.1, -0.9, 0.2), (0, -0.1, 0)])
def test_a_body_modelled_off_its_origin_stands_on_the_capsules_axis(usual_hips, position):
    model = Scene()
    model.animations = model.add_scene(no_humanoid("Idle", "Walk"), position=position).animations
    assert hips(Walker(model)) == pytest.approx(usual_hips, abs=0.06)


def test_a_walk_that_stands_elsewhere_than_the_idle_is_brought_back(usual_hips):
    model = no_humanoid("Idle", "Walk")
    moved = {"position": (0.3, 0, 0.1)}
    model.animations[1] = rewritten(model.animations[1], lambda c: (c.times, c.values + moved.get(c.target, 0)))
    assert hips(Walker(model)) == pytest.approx(usual_hips, abs=0.06)


@pytest.mark.parametrize("order", [1, -1])
def test_clips_that_share_a_meaningless_name_are_told_apart_by_their_motion(order):
    expected = {name.lower(): name for name in ("Idle", "Walk", "Run", "Crouch_Idle", "Crouch_Walk")}
    model = no_humanoid(*expected.values(), "Jump", "Fall", "Land")
    model.animations = model.animations[::order]
    assert roles(model, renamed(model, "mixamo.com")) == expected


@pytest.mark.parametrize("kept", ["Idle", "Walk", "Run"])
def test_unnamed_clips_fill_the_roles_that_named_ones_leave(kept):
    model = no_humanoid("Idle", "Walk", "Run")
    names = renamed(model, "Armature.001|mixamo.com|Layer0", kept)
    assert roles(model, names) == {"idle": "Idle", "walk": "Walk", "run": "Run"}


def test_a_clip_that_is_named_as_something_else_is_not_taken_for_a_walk():
    model = no_humanoid("Idle", "Walk")
    assert roles(model, renamed(model, "Dance", "Idle")) == {"idle": "Idle"}


def test_a_characters_clips_do_not_join_its_levels():
    assert not Walker(no_humanoid("Idle")).scene.animations

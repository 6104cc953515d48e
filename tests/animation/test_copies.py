"""Characters with no player, and what the copies of a model share."""

import gc
import weakref

import numpy as np
import pytest

from fpsgl import Scene
from fpsgl.animation import AnimatedCharacter, LocomotionParameters
from tests.animation.walkers import DT, hiker, no_humanoid

pytestmark = pytest.mark.filterwarnings("ignore::fpsgl.LoadWarning")


def bone(character, name):
    return next(node for node in character.node.walk() if node.name == name).world_position


def test_copies_share_their_baked_clips_and_move_on_their_own():
    model, scene = hiker("Idle", "Walk"), Scene()
    walking, crouching = (AnimatedCharacter(model, scene, {}) for _ in range(2))
    assert walking.animations is crouching.animations
    walking.fit(1.8, {})
    crouching.fit(1.8, {"sneak": 0.9})
    gaps = []
    for phase in np.arange(40) / 40:
        walking.animate(LocomotionParameters((5, 0, 0), speed=1.4, phase=phase), DT)
        crouching.animate(LocomotionParameters((0, 0, 0), gait="sneak"), DT)
        gaps.append(bone(walking, "Foot.L")[2] - bone(walking, "Foot.R")[2])
    assert np.ptp(gaps) > 0.6
    assert bone(walking, "Head")[:2] == pytest.approx((5, 1.55), abs=0.15)
    assert scene.triangles(crouching.node.walk())[0][:, 1].max() == pytest.approx(0.9, abs=0.05)


def test_another_mapping_or_a_changed_model_is_baked_afresh():
    def baked(**clips):
        return AnimatedCharacter(model, Scene(), clips).animations

    model = no_humanoid("Idle", "Fall")
    first = baked()
    assert baked(idle="Fall") is not first is baked()
    model.roots[0].scale = 2
    assert (second := baked()) is not first
    model.animations.pop()
    assert baked() is not second


def test_baked_clips_are_freed_with_their_model():
    animations = weakref.ref(AnimatedCharacter(hiker("Idle"), Scene(), {}).animations)
    gc.collect()
    assert animations() is None

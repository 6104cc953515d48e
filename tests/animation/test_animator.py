"""Clips played by name, on any model and over a character's locomotion."""

import copy
import pickle

import numpy as np
import pytest

from fpsgl import Animator, Input, Level, LoadWarning, Mesh, Scene, _core
from fpsgl.animation import AnimatedCharacter, LocomotionParameters, animate_all
from fpsgl.scene import Channel, Clip
from fpsgl.scene.transforms import quat_from_euler
from tests.animation.walkers import DT, FORWARD, Walker, hiker, travelling, usual_hiker


def puppet():
    """A body and its arm. Each clip is named for where it holds them, or for what it does."""
    model = Scene()
    body = model.add(name="body")
    arm = model.add(Mesh.box((1, 1, 1)), name="arm", parent=body)

    def held(node, x):
        return Channel(node, "position", (0, 1), [(x, 0, 0)] * 2)

    model.animations = [
        *(Clip(f"At{x}", [held(body, x), held(arm, x)]) for x in (2, 4, 8)),
        Clip("Body6", [held(body, 6)]),
        Clip("Slide", [Channel(body, "position", (0.5, 1.5), [(1, 0, 0), (3, 1, 0)])]),
        Clip("Smile", [Channel(arm, "morph_weights", (0, 1), [(0, 1), (1, 0)])]),
    ]
    return Animator(Scene().add_scene(model))


def places(animator, dt):
    animator.update(dt)
    return pytest.approx([animator.bone(name).position[0] for name in ("body", "arm")])


@pytest.mark.parametrize("interpolation", ["step", "linear", "cubic"])
def test_a_played_clip_poses_its_nodes_as_its_keys_say(interpolation):
    random, model = np.random.default_rng(1), Scene()
    node, channels = model.add(name="n"), []
    for target, width in ("position", 3), ("rotation", 4), ("scale", 3):
        keys = random.normal(size=(5, 3, width)) * [[0.3], [1], [0.3]]
        times = np.sort(random.uniform(0.2, 2, 5))
        channels.append(Channel(node, target, times, keys if interpolation == "cubic" else keys[:, 1], interpolation))
    model.animations = [clip := Clip("Any", channels)]
    animator = Animator(Scene().add_scene(model))
    action = animator.play("Any", fade=0)
    for dt in random.uniform(0, 0.1, 50):
        animator.update(dt)
        clip.apply(clip.start + action.time + 1e-12, loop=False)
        assert animator.bone("n").matrix == pytest.approx(node.matrix, abs=5e-4)


def test_a_cross_fade_goes_straight_from_one_loop_to_the_next():
    animator = puppet()
    first = animator.play("At2", fade=0, loop=True)
    second = animator.play("At4", fade=0.4, loop=True)
    assert places(animator, 0.2) == [3, 3]
    assert places(animator, 0.3) == [4, 4]
    assert first.finished and animator.actions == [second]


def test_a_bone_that_the_next_clip_leaves_out_fades_back_to_rest():
    animator = puppet()
    animator.play("At2", fade=0, loop=True)
    animator.play("Body6", fade=0.4, loop=True)
    assert places(animator, 0.2) == [4, 1]
    assert places(animator, 0.2) == [6, 0]
    animator.bone("arm").position = (9, 0, 0)
    assert places(animator, 0.2) == [6, 9]


@pytest.mark.parametrize(("under", "hold", "end"), [(True, False, 2), (True, True, 8), (False, False, 8)])
def test_a_one_shot_returns_to_the_loop_under_it_or_else_stays(under, hold, end):
    animator = puppet()
    if under:
        animator.play("At2", fade=0, loop=True)
    action = animator.play("At8", speed=2, hold=hold)
    assert places(animator, 0.45) == [8, 8] and not action.finished
    assert places(animator, 0.2) == [end, end] and action.finished
    animator.play("At4", loop=True)
    assert places(animator, 0.2) == [4, 4] and len(animator.actions) == 1


def test_a_masked_clip_stays_on_top_while_the_loop_under_it_changes():
    animator = puppet()
    animator.play("At2", fade=0, loop=True)
    aim = animator.play("At8", fade=0, loop=True, mask="ARM")
    animator.play("At4", fade=0, loop=True)
    assert places(animator, DT) == [4, 8]
    aim.stop(fade=0.2)
    assert places(animator, 0.1) == [4, 6]


def test_an_additive_clip_adds_its_change_since_its_first_key():
    animator = puppet()
    animator.play("Slide", fade=0, additive=True, weight=0.5)
    animator.play("At4", fade=0, loop=True)
    assert places(animator, 0.5) == [4.5, 4]


def test_morph_weights_fade_in_and_are_put_back():
    animator = puppet()
    animator.bone("arm").morph_weights = (0.5, 0)
    action = animator.play("Smile", fade=0.5)
    animator.update(0.25)
    assert animator.bone("arm").morph_weights == pytest.approx((0.375, 0.375))
    action.stop(0)
    animator.update(DT)
    assert animator.bone("arm").morph_weights == pytest.approx((0.5, 0))


@pytest.mark.parametrize("dt", [0.01, 0.25, 2.75])
@pytest.mark.parametrize(("speed", "loop", "expected"), [(1, True, "ababab"), (1, False, "ab"), (-1, False, "ba")])
def test_each_event_comes_once_a_lap_and_in_order(dt, speed, loop, expected):
    animator, heard = puppet(), []
    action = animator.play("Slide", loop=loop, speed=speed)
    action.at(0.5, lambda: heard.append("b")).at(0, lambda: heard.append("a"))
    for _ in range(round(2.75 / dt)):
        animator.update(dt)
    assert "".join(heard) == expected


def test_an_event_at_the_end_can_play_the_next_clip():
    animator = puppet()
    animator.play("At2", fade=0).at(99, lambda: animator.play("At4", fade=0))
    animator.update(1.5)
    assert places(animator, DT) == [4, 4]


def test_root_motion_carries_the_model_on_through_loops_the_way_it_faces():
    animator = puppet()
    animator.model.root.rotation, animator.model.root.scale = quat_from_euler(np.pi / 2), 2
    animator.play("Slide", fade=0, loop=True, root_motion=True)
    for _ in range(10):
        animator.update(0.25)
    assert animator.root_motion == pytest.approx((0, 0, -1))
    assert animator.model.root.position == pytest.approx((0, 0, -10))
    assert animator.bone("body").position == pytest.approx((1, 0.5, 0))


def test_wrong_names_and_numbers_are_explained_and_change_nothing():
    animator = Animator(Scene().add_scene(usual_hiker()))
    with pytest.raises(ValueError, match="nearest are 'Sword_Swing'"):
        animator.play("swing")
    with pytest.raises(ValueError, match="nearest are 'Spine'"):
        animator.play("Hit", mask="Spien")
    for wrong in {"fade": -1}, {"speed": np.nan}, {"weight": 2}:
        with pytest.raises(ValueError, match=next(iter(wrong))):
            animator.play("Hit", **wrong)
    with pytest.raises(ValueError, match="dt"):
        animator.update(np.inf)
    with pytest.raises(TypeError, match="add_scene"):
        Animator(usual_hiker())
    assert not animator.actions
    assert animator.bone("right_hand") is animator.bone("Hand.R")


def test_a_level_leaves_an_animators_model_alone_and_copies_share_their_tracks():
    scene = Scene()
    scene.add(Mesh.plane((9, 9)))
    first, second = (Animator(scene.add_scene(usual_hiker())) for _ in range(2))
    assert not Level(scene).scene.animations
    assert first.play("Hit")._baked is second.play("Hit")._baked


def test_a_removed_bone_does_not_pass_its_animation_to_the_next_node():
    animator = puppet()
    scene = animator.model.root.scene
    scene.remove(animator.bone("arm"))
    newcomer = scene.add()
    for each in animator, Animator(animator.model):
        each.play("At4", fade=0)
        each.update(DT)
    assert newcomer.position == animator.model.root.position == (0, 0, 0)


def test_a_socket_undoes_the_scale_of_a_rig_in_centimetres():
    animator = Animator(Scene().add_scene(usual_hiker(), scale=0.01))
    assert np.linalg.det(animator.socket("Head").world_matrix) == pytest.approx(1)


def test_a_character_swings_its_arm_while_its_legs_walk_on():
    fighter, walker = Walker().settle(FORWARD), Walker().settle(FORWARD)
    swing = fighter.avatar.play("Sword_Swing", mask="spine")
    fighter.run(FORWARD, 0.2), walker.run(FORWARD, 0.2)
    assert fighter.bone("Hand.R")[1] > 1.5
    assert fighter.bone("Foot.L") == pytest.approx(walker.bone("Foot.L"))
    assert fighter.run(FORWARD, 0.7).body() == pytest.approx(walker.run(FORWARD, 0.7).body())
    assert swing.finished and fighter.player.snapshot() == walker.player.snapshot()


def test_a_whole_body_clip_is_in_its_place_over_a_walk_that_travels():
    model = hiker()
    model.animations = [travelling(clip, 1.5) if clip.name == "Walk" else clip for clip in model.animations]
    walker = Walker(model)
    walker.avatar.play("Aim", fade=0, loop=True)
    assert max(np.abs(walker.run(FORWARD, 0.1).bone("Hips")[::2]).max() for _ in range(10)) < 0.03
    walker.avatar.play("Walk", fade=0, loop=True, root_motion=True)
    assert walker.run(Input(), 0.5).avatar.root_motion == pytest.approx((0, 0, -1.5 * DT), abs=0.003)


def test_an_attachment_and_its_action_outlive_a_change_of_settings():
    walker = Walker()
    sword = walker.scene.add(Mesh.box((0.1, 1, 0.1)), parent=walker.avatar.bone("Grip.R"))
    aim = walker.avatar.play("Aim", loop=True, mask="Spine")
    changes = {"animation.clips.idle": "Hit", "animation.hidden": ["hik*"], "gaits.standing.height": 1.7}
    walker.player.settings = walker.player.settings.replace(changes)
    walker.run(Input(), 0.2)
    assert sword.world_position[1] > 1.2 and walker.avatar.actions == [aim]
    assert not walker.avatar.bone("Hiker").visible
    with pytest.warns(LoadWarning, match="Shield"):
        walker.avatar.hide(["Shield"])
    assert walker.avatar.bone("Hiker").visible


def test_frames_in_which_no_time_passes_show_part_of_the_tick_and_change_nothing():
    drawn, undrawn = Walker(), Walker()
    for walker in drawn, undrawn:
        walker.avatar.play("Sword_Swing")
    for _ in range(12):
        undrawn.tick(FORWARD), drawn.tick(FORWARD)
        turns = [drawn.draw(alpha, 0) or drawn.avatar.bone("UpperArm.R").rotation for alpha in (0.3, 0.6, 1)]
        assert len(set(turns)) == 3
    assert np.array_equal(drawn.body(), undrawn.body())


def test_many_characters_in_one_call_are_posed_as_they_are_one_by_one():
    together, apart = ([AnimatedCharacter(usual_hiker(), scene) for _ in range(3)] for scene in (Scene(), Scene()))
    motions = [LocomotionParameters((speed, 0, 0), 30 * speed, speed) for speed in (0, 1, 2)]
    for _ in range(20):
        animate_all(together, motions, DT)
        for character, motion in zip(apart, motions, strict=True):
            character.animate(motion, DT)
    assert np.array_equal(together[0].node.scene.triangles()[0], apart[0].node.scene.triangles()[0])
    assert len({character.bone("Shin.L").rotation for character in together}) == 3


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copied_animator_carries_on_in_its_own_scene(clone):
    animator = puppet()
    animator.play("Slide", fade=0)
    assert places(clone(animator), 0.5) == [2, 0]
    assert animator.bone("body").position == (0, 0, 0)


def test_the_core_refuses_layers_and_bones_that_do_not_fit():
    poser, pose = puppet()._poser, np.zeros((1, 1, 10))
    fitting = _core.Track([0], pose, [1])
    for layer in (_core.Track([0], pose, [3]), 0, 1, None, 0), (fitting, 0, 1, b"\1", 0), (fitting, np.nan, 1, None, 0):
        with pytest.raises(ValueError, match="must"):
            poser.pose([layer])
    for arguments in ([], pose[:0], [1]), ([0], pose, [-1]), ([0], pose + np.inf, [1]), ([0, 1], pose, [1]):
        with pytest.raises(ValueError, match="must"):
            _core.Track(*arguments)
    with pytest.raises(ValueError, match="bone 3"):
        poser.reach(1, 2, 3, (0, 0, 0), (0, 0, 1))
    poser.reach(1, 1, 1, (0, 0, 0), (0, 0, 0))
    assert poser.point(2) == (0, 0, 0)

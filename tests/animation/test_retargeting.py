"""Humanoids that lack clips, and clips that come from other files."""

import numpy as np
import pytest

from fpsgl import Animator, Input, LoadError, Mesh, Scene, load_scene, load_settings
from fpsgl.animation import AnimatedCharacter, LocomotionParameters
from fpsgl.animation.bone_names import split_name
from fpsgl.animation.humanoid import find_humanoid
from fpsgl.animation.retargeting import retarget
from fpsgl.control.animator import Avatar
from fpsgl.scene import Skin
from fpsgl.scene.transforms import compose, quat_from_euler
from tests.animation.walkers import CORPUS_CHARACTERS, FORWARD, Walker, hiker, usual_hiker
from tools.glb import Channel, Glb

LIMBS = [f"{bone}.{side}" for bone in ("Hand", "Forearm", "Shin", "Foot") for side in "LR"]


def stranger(arms, yaw=0, scale=1, seed=0):
    """The hiker with no clips or names, its arms raised by so many degrees, and every bone on random axes."""
    model, random = Scene(), np.random.default_rng(seed)
    model.add_scene(hiker("none"), rotation=quat_from_euler(np.radians(yaw)), scale=scale)
    for side, sign in ("L", 1), ("R", -1):
        model.find(f"UpperArm.{side}").rotation = quat_from_euler(roll=np.radians(sign * arms))
    body, bones = model.find("Hiker"), {node.name: node for node in model.nodes}
    skinning, worlds = body.skin.matrices(), [joint.world_matrix for joint in body.skin.joints]
    for joint, world in zip(body.skin.joints, worlds, strict=True):
        turn = random.normal(size=4)
        joint.matrix = (
            compose((0, 0, 0), turn / np.linalg.norm(turn)) @ world @ np.linalg.inv(joint.parent.world_matrix)
        )
    body.skin = Skin(body.skin.joints, skinning @ np.linalg.inv([joint.world_matrix for joint in body.skin.joints]))
    for node in model.nodes:
        node.name = f"Bone.{node.id}"
    return model, bones


@pytest.mark.parametrize(
    "name",
    ["mixamorig:LeftUpLeg", "J_Bip_L_UpperLeg", "DEF-thigh.L", "thigh_l", "Bip01 L Thigh", "upperleg.l", "lThigh"],
)
def test_common_bone_names_are_read(name):
    assert split_name(name) in [("left", word) for word in ("upleg", "upperleg", "thigh")]


@pytest.mark.parametrize(("arms", "yaw", "scale"), [(90, 0, 1), (45, 180, 100), (0, 90, 0.01)])
def test_a_nameless_rig_in_any_rest_pose_moves_as_the_hiker_does(arms, yaw, scale):
    (model, bones), source = stranger(arms, yaw, scale, seed=arms), hiker("Run", "Climb")
    assert find_humanoid(model).parts == {part: bones[node.name] for part, node in find_humanoid(source).parts.items()}
    clips = retarget(source.animations, find_humanoid(source), find_humanoid(model))
    to_source = np.linalg.inv(model.roots[0].matrix)[:3, :3]
    for theirs, ours in zip(source.animations, clips, strict=True):
        theirs.apply(0.3), ours.apply(0.3)
        for name in LIMBS:
            assert bones[name].world_position @ to_source == pytest.approx(source.find(name).world_position, abs=0.02)


def moves_in_every_way(walker):
    soles = walker.soles()
    assert not walker.avatar.animations.missing
    assert walker.slide(FORWARD, soles) < 0.1
    assert walker.settle(Input(crouch=True)).body()[:, 1].max() < 1.1 * walker.player.character.height
    bodies = []
    for state, speed in ("walk", 0), ("jump", 0), ("climb", 0), ("swim", 0), ("swim", 2), ("mantle", 0):
        for _ in range(3):
            walker.avatar.animate(LocomotionParameters((0, 0, 0), 0, speed, state=state, mode_phase=0.5), 0.3)
        assert all(np.abs(walker.vertices() - other).max() > 0.15 for other in bodies)
        bodies.append(walker.vertices())


@pytest.mark.filterwarnings("error")
def test_a_humanoid_with_no_clips_borrows_them_all():
    model = stranger(90)[0]
    assert len(Avatar(model, Scene(), load_settings()).borrowed) == 16
    moves_in_every_way(Walker(model))


@pytest.mark.parametrize("name", ["mannequin", "robot"])
def test_public_characters_move_with_their_clips_removed(corpus, name):
    model = load_scene(corpus / CORPUS_CHARACTERS[name])
    model.animations = []
    moves_in_every_way(Walker(model))


def test_a_body_on_all_fours_is_no_humanoid():
    model = hiker("none")
    model.find("Spine").rotation = quat_from_euler(pitch=1.5)
    assert find_humanoid(model) is None


def save_as_mixamo_would(path, clip_name, scale=1):
    """One clip on a bare skeleton."""
    glb, numbers = Glb(), {None: None}
    for node in usual_hiker().find("Hips").walk():
        place = np.multiply(node.position, scale)
        numbers[node] = glb.node(f"mixamorig:{node.name}", numbers[node.parent], translation=place)
    [clip] = [clip for clip in usual_hiker().animations if clip.name == clip_name]
    kinds = {"position": ("translation", scale), "rotation": ("rotation", 1)}
    channels = [(numbers[each.node], *kinds[each.target], each) for each in clip.channels]
    glb.animation("mixamo.com", [Channel(node, kind, each.times, each.values * k) for node, kind, k, each in channels])
    path.write_bytes(glb.to_bytes())
    return path


@pytest.mark.parametrize("scale", [1, 100])
def test_a_clip_from_another_file_plays_under_that_files_name(tmp_path, scale):
    own, other = (Animator(Scene().add_scene(model)) for model in (usual_hiker(), hiker("none")))
    assert other.add_clips(save_as_mixamo_would(tmp_path / "Slash.glb", "Sword_Swing", scale)) == ["Slash"]
    for animator, clip in (own, "Sword_Swing"), (other, "Slash"):
        animator.play(clip)
        animator.update(0.3)
    for name in LIMBS:
        assert other.bone(name).world_position == pytest.approx(own.bone(name).world_position, abs=0.02)


def test_files_in_the_settings_fill_roles(tmp_path):
    save_as_mixamo_would(tmp_path / "Walking.glb", "Jog")
    (tmp_path / "hero.toml").write_text('[animation]\nfiles = ["Walking.glb"]')
    assert Avatar(hiker(), Scene(), load_settings(tmp_path / "hero.toml")).clips["walk"] == "Walking"


def test_clips_that_fit_no_bone_of_the_model_are_refused(tmp_path):
    box = Scene()
    box.add(Mesh.box((1, 1, 1)))
    with pytest.raises(LoadError, match=r"Walking\.glb: .*another skeleton"):
        AnimatedCharacter(box, Scene(), files=[save_as_mixamo_would(tmp_path / "Walking.glb", "Walk")])
    with pytest.raises(LoadError, match=r"missing\.glb"):
        Animator(Scene().add_scene(box)).add_clips(tmp_path / "missing.glb")

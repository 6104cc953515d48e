import pytest

from fpsgl.animation.clip_names import match_clips
from fpsgl.scene import Clip


def match(names, **mapped):
    return {role: clip.name for role, clip in match_clips([Clip(name, []) for name in names], mapped).items()}


@pytest.mark.parametrize(
    ("wanted", "others"),
    [
        pytest.param(
            {"idle": "Breathing Idle", "walk": "Standard Walk", "run": "Running", "sprint": "Fast Run"}
            | {"crouch_idle": "Crouching Idle", "crouch_walk": "Crouched Walking", "jump": "Jumping Up"}
            | {"fall": "Falling Idle", "land": "Falling To Landing"},
            ["Walking Backwards", "Left Strafe Walking", "Sitting Idle", "Running Jump", "Run To Stop", "Standing Up"],
            id="mixamo",
        ),
        pytest.param(
            {"idle": "Idle_Loop", "walk": "Walk_Loop", "jog": "Jog_Fwd_Loop", "sprint": "Sprint_Loop"}
            | {"crouch_idle": "Crouch_Idle_Loop", "crouch_walk": "Crouch_Fwd_Loop", "jump": "Jump_Start"}
            | {"fall": "Jump_Loop", "land": "Jump_Land", "tread": "Swim_Idle_Loop", "swim": "Swim_Fwd_Loop"},
            ["Idle_Talking_Loop", "Walk_Formal_Loop", "Sword_Idle", "Walk_Loop_RM"],
            id="quaternius",
        ),
        pytest.param(
            {"idle": "idle", "walk": "walk", "sprint": "sprint", "crouch_idle": "crouch"}
            | {"jump": "jump", "fall": "fall"},
            ["static", "die", "sit", "holding-right"],
            id="kenney",
        ),
        pytest.param(
            {"idle": "Idle", "walk": "Walking_A", "run": "Running_A", "jump": "Jump_Start", "fall": "Jump_Idle"}
            | {"land": "Jump_Land"},
            ["2H_Melee_Idle", "Jump_Full_Long", "Lie_Idle", "Running_Strafe_Left", "Walking_Backwards"],
            id="kaykit",
        ),
        pytest.param(
            {"idle": "Armature|Idle.001", "walk": "Armature|walkCycle|BaseLayer", "run": "RUN01"},
            ["Armature|Idle_Gun", "Armature|Run_Left"],
            id="blender",
        ),
        pytest.param({"crouch_walk": "CrouchFwd"}, ["Drunk", "Island", "Sidewalk", "sneak_pose", ""], id="lookalikes"),
    ],
)
def test_a_pack_is_matched_by_its_usual_names(wanted, others):
    assert match([*others, *wanted.values()]) == wanted


def test_a_mapping_wins_and_needs_neither_case_nor_prefix():
    assert match(["Walk", "Rig|Stroll"], walk="stroll") == {"walk": "Rig|Stroll"}


def test_a_mapped_run_is_not_crowded_out_by_a_jog_or_a_sprint():
    assert match(["Jog", "Sprint", "Dash"], run="Dash") == {"run": "Dash"}


def test_a_misspelt_mapping_names_the_key_and_the_nearest_clip():
    with pytest.raises(ValueError, match=r"animation\.clips\.walk is 'Strol'.*nearest are 'Stroll'"):
        match(["Idle", "Stroll"], walk="Strol")

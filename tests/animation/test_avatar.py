"""Characters as people bring them."""

import numpy as np
import pytest

import fpsgl
from fpsgl import Camera, Input, LoadError, Mesh, Scene, load_scene, load_settings
from fpsgl.control.animator import Avatar
from fpsgl.errors import LoadWarning
from fpsgl.scene import Clip
from tests.animation.walkers import CORPUS_CHARACTERS, DT, FORWARD, Walker, hiker, no_humanoid, rewritten, travelling

RUN = Input(move=(0, 1), run=True)


def exercise(walker):
    """Goes through every state, and checks that the body stays with its capsule."""
    for input, seconds in (
        (RUN, 0.4),
        (Input(jump=True), 0.1),
        (Input(), 0.3),
        (Input(), 0.7),
        (Input(crouch=True), 0.3),
    ):
        body = walker.settle(input, seconds).body()
        assert np.abs(body[:, ::2]).max() < 1.6
        assert -0.2 < body[:, 1].min() < 0.5
        assert body[:, 1].max() < 2.3


@pytest.mark.parametrize(("yaw", "scale", "position"), [(180, 100, (0, 0, 0)), (90, 0.01, (5, -3, 2))])
def test_a_model_in_other_units_facing_another_way_ends_up_the_same(yaw, scale, position):
    model, half = Scene(), np.radians(yaw) / 2
    rotation = (0, np.sin(half), 0, np.cos(half))
    model.animations = model.add_scene(no_humanoid("Idle", "Walk"), scale=scale, rotation=rotation, position=position)[
        1
    ]
    expected = Walker(no_humanoid("Idle", "Walk")).settle(FORWARD, 0.5)
    assert expected.bone("Pack")[2] > 0
    assert np.abs(Walker(model).settle(FORWARD, 0.5).body() - expected.body()).max() < 0.1


def test_root_motion_sets_the_speed_where_the_settings_ask_and_the_body_stays_in_its_capsule():
    model = no_humanoid("Idle", "Walk", "Run")
    idle, walk, run = model.animations
    model.animations = [idle, travelling(walk, 1.5), run]
    walker = Walker(model, "adventure")
    gaits, scale = walker.player.settings.gaits, 1.6 / 1.82
    assert gaits["walk"].speed == pytest.approx(1.5 * scale, rel=0.01)
    assert gaits["run"].speed == load_settings("adventure").gaits["run"].speed
    assert walker.slide(RUN, walker.soles()) < 0.1  # the run key walks, in this preset
    assert max(np.abs(walker.run(RUN, DT).bone("Hips")[::2]).max() for _ in range(70)) < 0.1
    assert Walker(model, "orbit").player.settings.gaits == load_settings("orbit").gaits


def test_a_clip_of_three_cycles_that_starts_late_and_mid_stride_walks_like_one():
    model = no_humanoid("Idle", "Walk")
    idle, walk = model.animations
    times = np.linspace(0, 3, 145)
    model.animations = [idle, rewritten(walk, lambda channel: (times + 0.5, channel.sample((times + 0.3) % 1)))]
    difference = (
        Walker(model).settle(FORWARD, 1.3).body() - Walker(no_humanoid("Idle", "Walk")).settle(FORWARD, 1.3).body()
    )
    assert np.abs(difference).max() < 0.08


@pytest.mark.parametrize(("clip", "role"), [("Walk", "walk"), ("Idle", "idle")])
def test_a_lone_unnamed_clip_is_known_by_its_feet(clip, role):
    model = no_humanoid(clip)
    [real] = model.animations
    still = rewritten(real, lambda channel: (channel.times[:1], channel.values[:1]), "Take 001")
    model.animations = [still, Clip("mixamo.com", real.channels)]
    assert Walker(model).avatar.clips == {role: "mixamo.com"}


@pytest.mark.parametrize(
    "clips", [("none",), ("Idle",), ("Run",), ("Jump",), ("Walk", "Fall", "Crouch_Idle"), ("Idle", "Crouch_Walk")]
)
def test_whatever_clips_are_missing_every_state_has_a_pose(clips):
    walker = Walker(no_humanoid(*clips))
    exercise(walker)
    assert walker.body()[:, 1].max() < 1.03 * walker.player.character.height


def test_missing_clips_are_listed_in_one_warning():
    with pytest.warns(
        LoadWarning, match=r"hero\.glb: no clip found for crouch_idle, crouch_walk, fall, land"
    ) as caught:
        avatar = Avatar(no_humanoid("Idle", "Walk", "Jog", "Jump"), Scene(), load_settings(), name="hero.glb")
        avatar.adapt(load_settings("adventure"))
    assert len(caught) == 1


@pytest.mark.filterwarnings("error")
def test_the_built_in_character_lacks_nothing():
    assert len(Avatar(hiker(), Scene(), load_settings()).clips) == 16


@pytest.mark.parametrize("seconds", [0, 1e20])
def test_clips_of_no_length_or_of_any_length_play(seconds):
    model = no_humanoid("Idle", "Walk", "Jump", "Land")
    model.animations = [rewritten(clip, lambda c: (c.times * seconds, c.values)) for clip in model.animations]
    exercise(Walker(model))


def test_dragging_a_slider_does_not_interrupt_the_run():
    tuned, untouched = Walker().settle(RUN), Walker().settle(RUN)
    for jump_speed in 5, 6, 7:
        tuned.player.settings = tuned.player.settings.replace({"gaits.run.jump_speed": jump_speed})
        tuned.avatar.attach(tuned.player)
        assert np.allclose(tuned.run(RUN, DT).body(), untouched.run(RUN, DT).body())


def test_a_plain_box_can_be_the_character():
    model = Scene()
    model.add(Mesh.box((1, 4, 1)))
    walker = Walker(model)
    assert np.ptp(walker.body(), axis=0) == pytest.approx((0.45, 1.8, 0.45))
    exercise(walker)


def test_a_model_with_nothing_to_draw_is_refused_and_adds_nothing():
    scene = Scene()
    with pytest.raises(LoadError, match=r"empty\.glb: .*no mesh"):
        Avatar(Scene(), scene, load_settings(), name="empty.glb")
    assert not scene.nodes


def test_clips_can_be_remapped_while_playing_and_a_bad_name_changes_nothing():
    walker = Walker()
    settings, nodes = walker.player.settings, len(walker.scene.nodes)
    with pytest.raises(LoadError, match="Stroll"):
        walker.avatar.adapt(settings.replace({"animation.clips.walk": "Stroll"}))
    assert walker.avatar.clips["walk"] == "Walk"
    walker.player.settings = settings.replace({"animation.clips.idle": "Fall"})
    walker.avatar.attach(walker.player)
    assert walker.run(Input(), 0.2).bone("Hand.L")[0] < -0.45
    assert len(walker.scene.nodes) == nodes


def test_a_gait_of_ones_own_takes_the_crouch_that_fits_it():
    walker = Walker(**{"gaits.prone": {"height": 0.9, "speed": 0.7}})
    soles, prone = walker.soles(), Input(move=(0, 1), held=("prone",))
    assert walker.slide(prone, soles) < 0.1
    assert walker.body()[:, 1].max() < 0.91


def test_it_is_only_a_shadow_in_first_person_and_fades_near_the_camera():
    walker = Walker()
    node = walker.avatar.node
    assert (node.opacity, node.shadow_only) == (1, False)
    walker.avatar.update(walker.player, Camera((0, 1, 0.5)), 1, DT)
    assert 0 < node.opacity < 1
    walker.player.view = "first"
    walker.draw()
    assert node.shadow_only and node.casts_shadow


def test_the_shadow_of_a_strafing_player_does_not_skate():
    walker = Walker(preset="default", **{"camera.view": "first"})
    assert walker.slide(Input(move=(1, 0)), walker.soles()) < 0.1


def test_it_moves_to_a_reloaded_level():
    walker, level = Walker().settle(FORWARD, 0.3), Scene()
    before = walker.vertices()
    walker.avatar.move_to(level)
    walker.draw(dt=0)
    assert not walker.scene.nodes
    assert np.allclose(level.triangles()[0], before)


@pytest.mark.parametrize(("name", "head"), [("mannequin", "DEF-toe.L"), ("robot", "Foot.L_end"), ("fox", "b_Head_05")])
def test_public_characters_need_no_configuration(corpus, name, head):
    walker = Walker(load_scene(corpus / CORPUS_CHARACTERS[name]))
    front = walker.scene.find(head)
    assert front.world_position[2] < front.parent.world_position[2]
    soles = walker.soles()
    assert walker.slide(FORWARD, soles) < 0.1
    assert walker.slide(RUN, soles) < 0.1  # though the robot's clip flicks its toe back along the floor
    exercise(walker)


def test_a_flat_model_is_refused_as_a_character():
    model = fpsgl.Scene()
    model.add(fpsgl.Mesh.plane((1, 1)))
    with pytest.raises(fpsgl.LoadError, match="no height"):
        Avatar(model, fpsgl.Scene(), fpsgl.load_settings())

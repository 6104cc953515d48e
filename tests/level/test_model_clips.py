"""Placed models play their own clips."""

import pytest

from fpsgl import Animator, Character, Level, Mesh, Scene, StaticMesh
from fpsgl.scene import Channel, Clip


def rising(name="Deck", clips=("Rise",)):
    """A post, and a deck beside it whose top rises from 0.5 at 1 m/s."""
    scene = Scene()
    scene.add(Mesh.box((1, 1, 1)), position=(3, 0, 0), name="Post-prop")
    deck = scene.add(Mesh.box((2, 1, 2)), name=name)
    scene.animations += [Clip(clip, [Channel(deck, "position", (0, 4), [(0, 0, 0), (0, 4, 0)])]) for clip in clips]
    return scene


def run(level, seconds):
    for _ in range(round(seconds * 10)):
        level.step(0.1)
    level.pose()


def heights(level):
    return [round(node.position[1], 4) for node in level.scene.nodes if node.name.startswith("Deck")]


@pytest.fixture
def level():
    return Level(Scene())


@pytest.mark.parametrize("collision", ["solid", "none", "only", "platform", "prop", "trigger"])
def test_each_copy_plays_from_when_it_was_placed_until_it_is_removed(level, collision):
    model = rising()
    first = level.add_model(model, collision=collision)
    run(level, 1)
    level.add_model(model, (20, 0, 0), collision=collision)
    run(level, 0.5)
    assert heights(level) == [1.5, 0.5]
    level.remove(first)
    run(level, 0.5)
    assert heights(level) == [1]


def test_a_solid_models_lift_is_felt_where_it_is_drawn_and_its_props_stay_fixed(level):
    placed = level.add_model(rising(), (10, -50, 0), yaw=90, scale=2)
    run(level, 1)
    assert level.world.raycast((10, 0, 0), (0, -1, 0)).point[1] == pytest.approx(-47)
    assert level.world.raycast((10, 0, -6), (0, -1, 0)).point[1] == pytest.approx(-49)
    assert level.floor_limit < -51
    level.remove(placed)
    assert not level.world.raycast((10, 0, 0), (0, -1, 0))
    assert not level.scene.nodes


def test_each_copy_of_a_doorway_opens_its_own_door(level):
    model = rising()
    model.add(Mesh.box((1, 3, 1)), position=(0, 1, 3), name="Mat-trigger").extras["plays"] = "Rise"
    for x in (0, 20):
        level.add_model(model, (x, 0, 0))
    Character(level.world, (20, 0, 3)).move((0, 0, 0.1), 0.1)
    run(level, 1)
    assert heights(level) == [0, pytest.approx(1, abs=0.11)]


def test_a_fan_that_is_only_drawn_leaves_the_model_one_shared_solid(level):
    assert isinstance(level.add_model(rising("Deck-nocol")), StaticMesh)
    run(level, 1)
    assert heights(level) == [1]


def test_one_copy_can_be_paused_and_a_snapshot_holds_every_clock(level):
    paused, _ = (level.add_model(rising(), collision="none") for _ in range(2))
    run(level, 1)
    level.clips_of(paused)["Rise"].pause()
    saved = level.snapshot()
    run(level, 2)
    assert heights(level) == [1, 3]
    level.restore(saved)
    run(level, 0.5)
    assert heights(level) == [1, 1.5]
    level.remove(paused)
    with pytest.raises(ValueError, match="not of this level"):
        level.restore(saved)


@pytest.mark.parametrize("clips", [("Rise",), ("Death", "Rise")])
def test_the_level_leaves_a_model_to_its_animator(level, clips):
    animator = Animator(level.model(level.add_model(rising(clips=clips), collision="none")))
    animator.play("Rise", fade=0)
    animator.update(0.25)
    run(level, 1)
    assert heights(level) == [0.25]


def test_a_characters_clips_wait_to_be_chosen(level):
    level.add_model(rising(clips=("Death", "Idle")))
    run(level, 1)
    assert heights(level) == [0]

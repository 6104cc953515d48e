"""What stands still is left alone, and nothing shows it."""

import pickle

import numpy as np
import pytest

from fpsgl import Character, Level, Material, Mesh, Platform
from fpsgl.scene import Channel
from tests.level.shapes import DT, animate, ground, run


def doorways(count):
    scene = ground(100)
    for index in range(count):
        frame = scene.add(position=(5 * index, 1, 0))
        door = scene.add(Mesh.box((1, 2, 0.1)), name="Door", parent=frame)
        animate(door, "position", [0, 0.1], [(0, 0, 0), (0, 2, 0)], f"Open{index}-hold")
        animate(door, "position", [0, 0.2], [(1, 0, 0), (2, 0, 0)], f"Slide{index}-hold")
        animate(frame, "scale", [0, 0.1], [(1, 1, 1), (1, 1 + index % 2, 1)], f"Grow{index}-hold")
        scene.add(Mesh.box((2, 2, 4)), name="Mat-trigger", parent=frame).extras["plays"] = f"Open{index}"
    return Level(scene)


def test_the_clips_and_the_triggers_of_each_door_are_listed():
    level = doorways(2)
    assert [playback.name for playback in level.playbacks] == ["Open0", "Slide0", "Grow0", "Open1", "Slide1", "Grow1"]
    doors = {node.parent.position: triggers for node, triggers in level.triggers_by_node().items()}
    assert {door: [trigger.position for trigger in doors[door]] for door in doors} == {
        (0, 1, 0): [(0, 1, 0)],
        (5, 1, 0): [(5, 1, 0)],
    }


def test_only_the_door_with_someone_at_it_is_sampled(monkeypatch):
    level = doorways(6)
    body = Character(level.world, (10, 0.02, 1.5))
    run(level, DT)
    level.pose()
    sampled, at = set(), Channel.at
    monkeypatch.setattr(Channel, "at", lambda channel, time: sampled.add(channel.node) or at(channel, time))
    run(level, 0.2, body, (0, -1, 0))
    level.pose()
    assert [(node.parent.position, node.position) for node in sampled] == [((10, 1, 0), (0, 2, 0))]
    assert [trigger.position for trigger in level.world.occupied] == [(10, 1, 0)]
    sampled.clear()
    run(level, 0.2, body, (0, -1, 0))
    level.pose()
    assert not sampled


@pytest.mark.parametrize("seed", range(6))
def test_a_level_whose_clips_sleep_lives_as_one_whose_clips_never_do(seed):
    random = np.random.default_rng(seed)
    levels = sleeper, wakeful = doorways(2), doorways(2)
    bodies = [Character(level.world, (0, 0.02, 9)) for level in levels]
    saved = [level.snapshot() for level in levels]
    for _ in range(400):
        choice, name, number = random.integers(40), random.choice(sorted(sleeper.clips)), random.integers(-1, 2)
        for index, (level, body) in enumerate(zip(levels, bodies, strict=True)):
            match choice:
                case 0 | 1:
                    level.clips[name].play(float(number))
                case 2:
                    level.clips[name].pause()
                case 3:
                    level.clips[name].time = 0.07 * float(number)
                case 4:
                    level.clips[name].loop = bool(number > 0)
                case 5 | 6:
                    body.teleport((5.0 * number, 0.02, 1.5))
                case 7:
                    saved[index] = level.snapshot()
                case 8:
                    level.restore(saved[index])
            for clip in wakeful.clips.values():
                clip.loop = clip.loop
            run(level, DT, body, (0, -1, 0))
        assert sleeper.world.snapshot() == wakeful.world.snapshot()
        wakeful.pose(0.5)
        if number:
            sleeper.pose(0.5)
            assert np.allclose(*([node.matrix for node in level.scene.nodes] for level in levels), atol=1e-12)


def test_a_node_catches_up_with_a_collider_that_had_long_stood_still():
    level = Level(ground())
    coin, lift = level.add_trigger((1, 1, 1), (0, 1, 0), Material()), level.add_platform(Mesh.box((1, 1, 1)))
    for _ in range(3):
        run(level, DT)
        level.pose()
    coin.enabled = False
    lift.move_to((0, 2, 0))
    run(level, DT)
    level.pose(0.5)
    assert (level.node(coin).visible, level.node(lift).position) == (False, (0, 1, 0))
    level = pickle.loads(pickle.dumps(level))
    (lift,) = (collider for collider in level.world.colliders if isinstance(collider, Platform))
    run(level, DT)
    level.pose(0.5)
    assert level.node(lift).position == (0, 2, 0)

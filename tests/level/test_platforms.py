import numpy as np
import pytest

from fpsgl import Level, Mesh
from fpsgl.scene import Channel, Clip, Scene, transforms
from tests.level.shapes import DT, about_y, animate, assert_solid_where_drawn, ground, run, stand

UP_AND_DOWN = [0, 1, 2], [(0, 1, 0), (0, 6, 0), (0, 1, 0)]


def deck(name="Deck", size=(12, 0.2, 12)):
    scene = ground(40)
    scene.add(name="spawn", position=(15, 0, 15))
    return scene, scene.add(Mesh.box(size), name=name, position=(0, 1, 0))


def height(level):
    return level.colliders["Deck"].position[1]


def sliding_door(plays="Open"):
    scene, door = deck("Door", (0.2, 2, 2))
    animate(door, "position", [0, 0.5], [(0, 1, 0), (0, 1, 2)], "Open")
    scene.add(name="Mat-trigger", position=(0, 1, 0), scale=(3, 1, 1)).extras["plays"] = plays
    return Level(scene)


@pytest.mark.parametrize("interpolation", ["step", "linear", "cubic"])
@pytest.mark.parametrize(("target", "width"), [("position", 3), ("rotation", 4)])
def test_one_time_and_many_times_sample_alike(target, width, interpolation):
    random = np.random.default_rng(0)
    values = transforms.normalized(random.normal(size=(9, 3, width) if interpolation == "cubic" else (9, width)))
    channel = Channel(Scene().add(), target, np.sort(random.random(9)), values, interpolation)
    times = [*random.uniform(-0.1, 1.1, 200), *channel.times]
    found, expected = np.array(list(map(channel.at, times))), channel.sample(times)
    assert found * np.sign((found * expected).sum(axis=1, keepdims=True)) == pytest.approx(expected, abs=1e-6)


def test_an_animated_node_is_a_lift_that_carries_its_rider_through_every_loop():
    scene, node = deck()
    animate(node, "position", *UP_AND_DOWN)
    level = Level(scene)
    body = stand(level, (1, 1.12, 1))
    for _ in range(300):
        run(level, DT, body)
        assert body.grounded
        assert body.position == pytest.approx((1, height(level) + 0.11, 1), abs=2e-3)
    assert height(level) == pytest.approx(6)


def test_a_turntable_takes_its_rider_round_at_an_even_pace():
    scene, node = deck()
    animate(node, "rotation", [0, 1, 2, 3], [about_y(degrees) for degrees in (0, 120, 240, 360)])
    level = Level(scene)
    body = stand(level, (5, 1.12, 0))
    run(level, 3.25, body)
    assert body.position[::2] == pytest.approx((5 * np.cos(np.pi / 6), -2.5), abs=2e-3)


@pytest.mark.parametrize("seed", range(12))
def test_a_platform_is_felt_where_it_is_drawn_under_any_parents(seed):
    random = np.random.default_rng(seed)
    scene, node = Scene(), None
    for depth in range(4):
        scale = random.uniform(0.5, 2, 3 if depth == 3 else 1) * random.choice([-1, 1], 3)
        node = scene.add(parent=node, position=random.normal(size=3), rotation=random.normal(size=4), scale=scale)
        if depth == 1 or random.random() < 0.5:
            animate(node, "rotation", [0, 2], transforms.normalized(random.normal(size=(2, 4))))
            animate(node, "position", [0, 3], random.normal(size=(2, 3)))
    plate = scene.add(Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0)]), parent=node, position=(1, 2, 3))
    sensor = scene.add(name="Sensor-trigger", parent=plate, position=(0, 1, 0))
    level = Level(scene)
    run(level, 0.7)
    level.pose()
    assert_solid_where_drawn(level, plate)
    assert level.colliders["Sensor"].position == pytest.approx(sensor.world_position)


@pytest.mark.parametrize("ticks", [30, 61, 120, 121])
def test_a_platform_is_drawn_straight_between_ticks_like_its_rider(ticks):
    scene, node = deck()
    animate(node, "position", np.multiply(UP_AND_DOWN[0], 1.004), UP_AND_DOWN[1])
    level = Level(scene)
    run(level, ticks * DT)
    for alpha in 0, 0.3, 1:
        level.pose(alpha)
        assert node.position == pytest.approx(level.colliders["Deck"].pose(alpha)[0])


def test_a_loop_that_ends_elsewhere_jumps_back_without_flinging_its_rider():
    scene, node = deck(size=(2, 0.2, 2))
    animate(node, "position", [0, 1], [(0, 1, 0), (10, 1, 0)])
    level = Level(scene)
    body = stand(level, (0, 1.12, 0))
    run(level, 1.1, body)
    assert body.position[0] == pytest.approx(10, abs=0.2)


def test_keys_that_move_nothing_leave_a_node_static():
    scene, node = deck()
    animate(node, "position", [0, 1], [(0, 3, 0)] * 2)
    level = Level(scene)
    assert not hasattr(level.colliders["Deck"], "move_to")
    assert level.world.raycast((0, 9, 0), (0, -1, 0)).point[1] == pytest.approx(3.1)


@pytest.mark.parametrize("plays", ["Open", "door"])
def test_a_door_opens_while_its_trigger_is_occupied_and_shuts_after(plays):
    level = sliding_door(plays)
    door, body = level.colliders["Door"], stand(level, (-5, 0.02, 0))
    run(level, 1, body)
    assert door.position == (0, 1, 0)
    run(level, 2.5, body, (2, -1, 0))
    assert (door.position, body.position[0]) == ((0, 1, 2), pytest.approx(0, abs=1e-6))
    run(level, 2.5, body, (2, -1, 0))
    assert door.position == (0, 1, 0)


def test_a_door_stays_shut_while_its_trigger_is_off():
    level = sliding_door()
    level.colliders["Mat"].enabled = False
    body = stand(level, (-2, 0.02, 0))
    run(level, 2, body, (2, -1, 0))
    assert body.position[0] < -0.39


@pytest.mark.parametrize(("name", "extras"), [("Rise-hold", {}), ("Rise", {"hold": True})])
def test_a_held_clip_waits_then_plays_once(name, extras):
    scene, node = deck()
    scene.animations.append(Clip(name, [Channel(node, "position", [0, 1], [(0, 1, 0), (0, 3, 0)])], extras))
    level = Level(scene)
    heights = []
    for speed in 0, 1, -0.25:
        if speed:
            level.clips["Rise"].play(speed)
        run(level, 2)
        heights.append(height(level))
    assert heights == pytest.approx([1, 3, 2])


def test_of_two_clips_on_one_node_the_first_runs_until_the_other_is_played():
    scene, node = deck()
    animate(node, "position", *UP_AND_DOWN, "up")
    animate(node, "position", [0, 1], [(0, 1, 0), (0, -99, 0)], "down")
    level = Level(scene)
    run(level, 0.5)
    assert height(level) == pytest.approx(3.5)
    level.clips["down"].play()
    run(level, 0.5)
    assert height(level) == pytest.approx(-49)
    assert level.floor_limit == pytest.approx(-59.1)


def test_after_a_restore_the_same_moves_give_the_same_bits():
    level = sliding_door()
    body = stand(level, (-4, 0.02, 0))
    run(level, 0.6, body, (2, -1, 0))
    assert 0 < level.clips["Open"].time < 0.5
    saved, endings = level.snapshot(), []
    for _ in range(2):
        run(level, 3.2, body, (2, -1, 0.1))
        endings.append(level.snapshot())
        level.restore(saved)
    assert endings[0] == endings[1] != saved == level.snapshot()


def test_a_damaged_or_foreign_snapshot_changes_nothing():
    level = sliding_door()
    old = level.snapshot()
    level.clips["Open"].time = 0.25
    now = level.snapshot()
    for data in b"", old[:-1], old[:9] + b"\1" + old[10:], Level(ground()).snapshot(), level.world.snapshot():
        with pytest.raises(ValueError):
            level.restore(data)
    with pytest.raises(ValueError):
        level.step(-1)
    assert level.snapshot() == now

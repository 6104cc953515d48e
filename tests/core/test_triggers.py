import numpy as np
import pytest

import fpsgl
from tests.core.geometry import about_y, block, ground, mesh


@pytest.fixture
def body():
    world = fpsgl.World()
    world.add_mesh(*mesh(ground()))
    return fpsgl.Character(world, (0, 0, 0))


def crossings(body, velocity, seconds, hz=60):
    found = []
    for _ in range(round(seconds * hz)):
        body.world.step(1 / hz)
        body.move(velocity, 1 / hz)
        found += [(kind, trigger.name) for kind, trigger in body.crossings]
    return found


@pytest.mark.parametrize(("speed", "hz"), [(0.5, 240), (5, 60), (600, 60), (10, 1)])
@pytest.mark.parametrize("rise", [0, 0.01])
def test_each_pass_is_one_enter_and_one_exit_in_order(body, speed, hz, rise):
    body.world.add_trigger((2, 9, 4), (6, 1, 0), name="room", rotation=about_y(20))
    body.world.add_trigger((0.001, 9, 4), (2, 1, 0), name="film")
    found = crossings(body, (speed, rise, 0), 10 / speed, hz)
    assert found == [("enter", "film"), ("exit", "film"), ("enter", "room"), ("exit", "room")]
    assert body.position[0] == pytest.approx(10)


def test_a_hundred_triggers_crossed_in_one_tick_are_all_reported(body):
    for x in range(100):
        body.world.add_trigger((0.01, 9, 4), (1 + 0.7 * x, 1, 0), name=x)
    assert crossings(body, (75, 0.1, 0), 1, hz=1) == [(kind, x) for x in range(100) for kind in ("enter", "exit")]


def test_a_trigger_holds_nobody_up(body):
    body.world.add_trigger((4, 2, 4), (0, 4, 0), name="cloud")
    body.teleport((0, 8, 0))
    assert crossings(body, (0, -10, 0), 1) == [("enter", "cloud"), ("exit", "cloud")] and body.position[1] < 0.02


def test_a_spawn_deep_inside_enters_once_and_a_teleport_crosses_nothing_between(body):
    hall = body.world.add_trigger((20, 20, 20), (0, 0, 0), name="hall")
    body.world.add_trigger((1, 9, 9), (20, 0, 0), name="between")
    assert crossings(body, (0, -1, 0), 1) == [("enter", "hall")] and hall.occupied
    body.teleport((40, 0, 0))
    assert crossings(body, (0, -1, 0), 1) == [("exit", "hall")] and not hall.occupied


def test_a_trigger_that_is_switched_off_moved_or_masked_is_left(body):
    zone = body.world.add_trigger((2, 2, 2), (0, 1, 0), name="zone", layer=4)
    for thing, name, away, back in (
        (zone, "enabled", False, True),
        (zone, "position", (9, 1, 0), (0, 1, 0)),
        (body, "mask", 1, 5),
    ):
        assert crossings(body, (0, -1, 0), 0.1) == [("enter", "zone")]
        setattr(thing, name, away)
        assert crossings(body, (0, -1, 0), 0.1) == [("exit", "zone")]
        setattr(thing, name, back)


def test_a_pickup_can_be_removed_as_it_is_entered(body):
    coin = body.world.add_trigger((1, 1, 1), (0, 1, 0), name="coin")
    assert crossings(body, (0, -1, 0), 1 / 60) == [("enter", "coin")]
    body.world.remove(coin)
    assert body.crossings == [] and crossings(body, (3, -1, 0), 1) == []


def test_a_fast_lift_carries_its_rider_through_a_thin_trigger(body):
    lift = body.world.add_mesh(*mesh(block((-2, 2), (0, 1), (-2, 2))), kinematic=True)
    body.world.add_trigger((4, 0.01, 4), (0, 6, 0), name="storey")
    body.teleport((0, 1, 0))
    crossings(body, (0, -1, 0), 0.1)
    lift.move_to((0, 10, 0))
    assert crossings(body, (0, -1, 0), 0.1) == [("enter", "storey"), ("exit", "storey")]


def test_entering_and_leaving_alternate_on_a_random_walk(body):
    rng = np.random.default_rng(0)
    body.world.add_mesh(*mesh(block((-3, 3), (0, 4), (-3, 3))))
    for name in range(12):
        body.world.add_trigger(rng.uniform(0.01, 2, 3), rng.uniform(-2, 2, 3), rotation=rng.normal(size=4), name=name)
    found = [each for _ in range(400) for each in crossings(body, rng.normal(size=3) * rng.choice([2, 40]), 0.05)]
    assert len(found) > 100
    for name in range(12):
        kinds = [kind for kind, trigger in found if trigger == name]
        assert kinds == (["enter", "exit"] * len(kinds))[: len(kinds)]


@pytest.mark.parametrize("speed", [3, 70, 900])
def test_a_thin_trigger_that_sweeps_past_a_still_character_is_entered_and_left(body, speed):
    laser, found = body.world.add_trigger((0.001, 9, 9), (-3.5 * speed / 60 - 1, 1, 0), name="laser"), []
    for _ in range(60):
        laser.position = np.add(laser.position, (speed / 60, 0, 0))
        found += crossings(body, (0, -1, 0), 1 / 60)
    assert found == [("enter", "laser"), ("exit", "laser")]


def test_a_trigger_that_is_put_somewhere_else_meets_nobody_on_the_way(body):
    coin = body.world.add_trigger((0.1, 1, 1), (-5, 1, 0))
    crossings(body, (0, -1, 0), 0.1)
    coin.position = (0.8, 1, 0)
    assert crossings(body, (0, -1, 0), 1 / 60) == []
    coin.teleport((-0.8, 1, 0))
    assert crossings(body, (0, -1, 0), 0.1) == []


def test_a_trigger_that_rides_a_fast_train_behind_a_passenger_never_meets_it(body):
    train = body.world.add_mesh(*mesh(block((-2, 2), (0, 1), (-2, 2))), kinematic=True)
    door = body.world.add_trigger((0.1, 2, 2), (-0.5, 2, 0))
    body.teleport((0, 1, 0))
    crossings(body, (0, -1, 0), 0.1)
    for x in range(1, 20):
        train.move_to((x, 0, 0))
        door.position = (x - 0.5, 2, 0)
        assert crossings(body, (0, -1, 0), 1 / 60) == []


def test_a_character_that_is_switched_off_leaves_its_triggers(body):
    body.world.add_trigger((2, 2, 2), (0, 1, 0), name="zone")
    for kind in "enter", "exit", "enter":
        body.enabled = kind == "enter"
        assert crossings(body, (0, -1, 0), 0.1) == [(kind, "zone")]


def test_a_snapshot_between_a_step_and_a_move_keeps_what_the_step_crossed(body):
    laser = body.world.add_trigger((0.001, 9, 9), (-0.9, 1, 0), name="laser")
    crossings(body, (0, -1, 0), 0.1)
    laser.position = (0.9, 1, 0)
    body.world.step(1 / 60)
    saved = body.world.snapshot()
    for _ in range(2):
        assert crossings(body, (0, -1, 0), 0.1) == [("enter", "laser"), ("exit", "laser")]
        body.world.restore(saved)


@pytest.mark.parametrize("speed", [0, 150])
@pytest.mark.parametrize("is_ball", [False, True])
def test_a_prop_that_falls_through_a_hoop_fires_only_a_trigger_that_asks(body, speed, is_ball):
    world, found = body.world, []
    hoop, plain = (world.add_trigger((1, 0.01, 1), (5, 3, 0), props=asks) for asks in (True, False))
    prop = world.add_sphere(0.1, (5, 6.3, 0), restitution=0) if is_ball else world.add_box((0.2,) * 3, (5, 6.3, 0))
    world.add_sphere(0.1, (5.7, 6, 0))
    prop.velocity = (0, -speed, 0)
    for _ in range(90):
        world.step(1 / 60)
        found += hoop.crossings + plain.crossings
    assert found == [("enter", prop), ("exit", prop)]


def test_a_crate_holds_down_a_pressure_plate_through_sleep_and_rollback(body):
    world = body.world
    plate, crate = world.add_trigger((1, 0.1, 1), (5, 0, 0), props=True), world.add_box((1, 1, 1), (5.9, 0.5, 0))
    crossings(body, (0, -1, 0), 2)
    saved = world.snapshot()
    assert crate.asleep and plate.occupied and plate.props == [crate]
    crate.position = (9, 0.5, 0)
    world.step(1 / 60)
    assert plate.crossings == [("exit", crate)] and not plate.occupied
    world.restore(saved)
    assert plate.props == [crate]
    world.remove(crate)
    assert not plate.occupied

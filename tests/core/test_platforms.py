import numpy as np
import pytest

import fpsgl
from tests.core import brute_force
from tests.core.geometry import about_y, block, fence, ground, matrix, mesh

DT = 1 / 60
DECK = block((-6, 6), (-0.2, 0), (-6, 6))


def tick(world, *bodies, velocity=(0, -1, 0)):
    world.step(DT)
    for body in bodies:
        body.move(velocity, DT)


def stand(world, foot, **capsule):
    body = fpsgl.Character(world, foot, **capsule)
    body.move((0, -1, 0), DT)
    assert body.grounded
    return body


def build(moving, *fixed):
    world = fpsgl.World()
    if fixed:
        world.add_mesh(*mesh(*fixed))
    return world, world.add_mesh(*mesh(moving), kinematic=True)


@pytest.mark.parametrize("direction", [(0, 1, 0), (1, 0, 0), (0.6, -0.8, 0)])
@pytest.mark.parametrize("speed", [0.01, 10, 100])
def test_a_rider_keeps_its_spot_on_a_lift_that_reverses(direction, speed):
    world, lift = build(DECK)
    body = stand(world, (1, 0, 2))
    spot = np.array(body.position)
    for count in range(1, 120):
        offset = np.multiply(direction, speed * DT * abs((count + 20) % 40 - 20))
        lift.move_to(offset)
        tick(world, body)
        assert body.grounded and body.ground is lift and not body.crushed
        assert body.position - offset == pytest.approx(spot, abs=1e-5)
        assert body.velocity == pytest.approx((0, 0, 0), abs=1e-3)


def test_riders_side_by_side_keep_their_spots_on_a_turntable():
    world, table = build(DECK)
    bodies = stand(world, (5, 0, 0)), stand(world, (5, 0, 0.611))
    spots = np.array([body.position for body in bodies])
    for count in range(1, 2000):
        table.move_to((0, 0, 0), about_y(1.5 * count))
        tick(world, *bodies)
    assert all(body.grounded for body in bodies)
    assert [body.position for body in bodies] @ matrix(table.rotation) == pytest.approx(spots, abs=1e-6)


def test_walking_on_a_moving_deck_is_relative_to_it_steps_included():
    world, ship = build(np.concatenate([DECK, block((2, 6), (0, 0.25), (-6, 6))]))
    body = stand(world, (0, 0, 0))
    for count in range(1, 61):
        ship.move_to((0, -3 * count * DT, 8 * count * DT))
        tick(world, body, velocity=(4, -1, 0))
        assert body.grounded and body.velocity[0] == pytest.approx(4)
    assert np.subtract(body.position, ship.position) == pytest.approx((4, 0.26, 0), abs=1e-4)


def test_a_deck_that_tips_past_the_slope_limit_sheds_its_rider():
    world, deck = build(DECK)
    body = stand(world, (2, 0, 0))
    for degrees in np.arange(0, 60, 0.5):
        deck.move_to((0, 0, 0), (0, 0, np.sin(np.radians(degrees) / 2), np.cos(np.radians(degrees) / 2)))
        tick(world, body)
        assert body.grounded == (degrees <= 45)


def test_a_wall_scrapes_a_rider_off_and_a_floor_takes_it_from_a_lift():
    world, lift = build(DECK, fence([(3, -9), (3, 9)], (0.05, 4)), block((-0.5, 9), (-3, -1), (-9, 9)))
    body = stand(world, (2, 0, 0))
    for count in range(1, 90):
        lift.move_to((min(count, 30) * 0.1, -max(count - 30, 0) * 0.05, 0))
        tick(world, body)
        assert body.grounded and not body.crushed
    assert body.position == pytest.approx((2.69, -0.99, 0), abs=0.003) and body.ground is not lift


@pytest.mark.parametrize("speed", [0.05, 3, 90])
def test_a_thin_moving_wall_pushes_an_idle_character_ahead_of_it(speed):
    world, wall = build(fence([(0, -3), (0, 3)]), ground(reach=200))
    body = stand(world, (0.32, 0, 0))
    for count in range(1, 60):
        wall.move_to((speed * count * DT, 0, 0))
        tick(world, body)
        assert body.position[0] - wall.position[0] > 0.3 and body.grounded and not body.crushed
    assert body.position[0] - wall.position[0] < 0.31


def test_a_swinging_door_sweeps_a_character_aside():
    leaf = block((0, 3), (0, 3), (-0.02, 0.02))
    world, door = build(leaf, ground())
    body = stand(world, (1.5, 0, -0.5))
    for count in range(1, 40):
        door.move_to((0, 0, 0), about_y(12 * count))
        tick(world, body)
        placed = leaf @ matrix(door.rotation).T
        assert brute_force.capsule_depths(body.position, 0.3, 1.8, placed)[0] == 0 and not body.crushed
    assert np.hypot(body.position[0], body.position[2]) > 3


@pytest.mark.parametrize("speed", [1, 20])
def test_a_character_with_no_room_is_crushed_where_the_level_stopped_it(speed):
    world, ram = build(block((-5, 0), (0, 3), (-3, 3)), ground(), fence([(2, -9), (2, 9)]))
    body = stand(world, (1, 0, 0))
    for x in np.arange(0, 1.95, speed * DT):
        ram.move_to((x, 0, 0))
        tick(world, body)
        assert body.crushed == (x > 1.384)
    assert body.position == pytest.approx((1.69, 0.01, 0), abs=0.003)
    ram.move_to((0, 0, 0))
    tick(world, body)
    assert not body.crushed and body.position[0] == pytest.approx(1.69, abs=0.003)


def test_a_descending_roof_crushes_only_until_the_character_ducks():
    world, roof = build(block((-3, 3), (2, 2.5), (-3, 3)), ground())
    body = stand(world, (0, 0, 0))
    for drop in np.arange(0, 0.5, 0.02):
        roof.move_to((0, -drop, 0))
        tick(world, body)
    assert body.crushed and body.position == pytest.approx((0, 0.01, 0), abs=0.003)
    assert body.resize(1.2)
    tick(world, body)
    assert not body.crushed and not body.resize(1.8)


def test_a_lift_never_pushes_its_rider_through_the_ceiling():
    world, lift = build(DECK, ground(3))
    body = stand(world, (0, 0, 0))
    for height in np.arange(0, 1.45, 0.05):
        lift.move_to((0, height, 0))
        tick(world, body)
    assert body.crushed and body.position[1] == pytest.approx(1.19, abs=0.003)


def test_a_rising_lift_picks_up_a_falling_character():
    world, lift = build(DECK)
    body = fpsgl.Character(world, (0, 3, 0))
    for count in range(1, 30):
        lift.move_to((0, count * 0.5, 0))
        tick(world, body, velocity=(0, -30, 0))
        assert body.position[1] > lift.position[1]
    assert body.grounded


def test_a_teleported_platform_carries_nobody():
    world, lift = build(DECK)
    body = stand(world, (0, 0, 0))
    lift.teleport((40, 0, 0))
    tick(world, body)
    assert body.position[0] == 0 and not body.grounded


def test_a_platform_is_blended_over_its_last_step_for_drawing():
    world, lift = build(DECK)
    lift.move_to((0, 4, 0), about_y(80))
    assert lift.position == (0, 0, 0)
    world.step(DT)
    position, rotation = lift.pose(0.25)
    assert position == pytest.approx((0, 1, 0)) and rotation == pytest.approx(about_y(20))

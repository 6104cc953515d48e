import math
import pickle

import numpy as np
import pytest

import fpsgl
from tests.core.props.yard import DT, block, corners, flat_world, grid, rotate, run, ticks, tilt, turn

G = 9.81


@pytest.mark.parametrize("rate", [30, 60, 144])
def test_a_dropped_crate_falls_as_gravity_says(rate):
    world = fpsgl.World(gravity=(0, -4, 3))
    crate = world.add_box((1, 1, 1), (0, 0, 0))
    run(world, 2, 1 / rate)
    assert crate.velocity == pytest.approx((0, -8, 6))
    assert crate.position == pytest.approx((0, -8, 6), abs=0.02)


@pytest.mark.parametrize("seed", range(20))
def test_a_crate_dropped_any_way_up_sleeps_flat_on_the_floor(seed):
    rng = np.random.default_rng(seed)
    world, size = fpsgl.World(), rng.uniform(0.1, 1.5, 3)
    world.add_mesh(*grid(30, rng.integers(1, 150), rng=rng))
    crate = world.add_box(size, (0, 3, 0), rng.uniform(1, 100), rotation=rng.normal(size=4))
    crate.angular_velocity = rng.normal(size=3) * 200
    assert min(corners(crate, size)[:, 1].min() for _ in ticks(world, 5)) > -0.02
    assert crate.asleep
    assert np.sort(corners(crate, size)[:, 1])[:4] == pytest.approx(0, abs=0.001)


@pytest.mark.parametrize("friction", [0.2, 0.5, 1])
def test_a_sliding_crate_stops_where_friction_says(friction):
    world = flat_world()
    crate = world.add_box((1, 0.4, 1), (0, 0.2, 0), friction=friction)
    crate.velocity = (3, 0, 4)
    run(world, 4)
    distance = 25 / (2 * friction * G)
    assert crate.position == pytest.approx((0.6 * distance, 0.2, 0.8 * distance), rel=0.02)


@pytest.mark.parametrize(("degrees", "slides"), [(24, False), (29, True)])
def test_a_crate_holds_on_a_slope_up_to_its_angle_of_friction(degrees, slides):
    world, slope = fpsgl.World(), turn((0, 0, 1), degrees)
    vertices, triangles = grid(40, 20)
    world.add_mesh(rotate(slope, vertices), triangles)
    start = rotate(slope, (0, 0.25, 0))
    crate = world.add_box((1, 0.5, 1), start, rotation=slope)
    run(world, 2)
    pull = G * (math.sin(math.radians(degrees)) - 0.5 * math.cos(math.radians(degrees)))
    assert math.dist(crate.position, start) == pytest.approx(2 * pull if slides else 0, abs=0.003, rel=0.03)


@pytest.mark.parametrize("restitution", [0, 0.5, 0.9])
@pytest.mark.parametrize("ball", [True, False])
def test_a_prop_bounces_as_high_as_restitution_says(restitution, ball):
    world = flat_world()
    add, size = (world.add_sphere, 0.25) if ball else (world.add_box, (0.5, 0.5, 0.5))
    prop = add(size, (0, 2.25, 0), restitution=restitution)
    run(world, 0.7)
    assert max(prop.position[1] for _ in ticks(world, 1)) - 0.25 == pytest.approx(2 * restitution**2, abs=0.06)
    assert tilt(prop) < 2


def test_a_skidding_ball_rolls_on_at_five_sevenths_of_its_speed_and_stops_at_last():
    world = flat_world()
    ball = world.add_sphere(0.25, (0, 0.25, 0))
    ball.velocity = (2.8, 0, 0)
    run(world, 0.2)
    assert ball.velocity[0] == pytest.approx(2, abs=0.06)
    assert math.radians(ball.angular_velocity[2]) * 0.25 == pytest.approx(-ball.velocity[0], abs=0.01)
    run(world, 12)
    assert ball.asleep


def test_an_impulse_off_centre_moves_and_turns_a_crate():
    world = fpsgl.World(gravity=(0, 0, 0))
    crate = world.add_box((1, 2, 3), (5, 5, 5), 12)
    crate.apply_impulse((6, 0, 0), (5, 6, 5))
    assert crate.velocity == pytest.approx((0.5, 0, 0))
    assert np.radians(crate.angular_velocity) == pytest.approx((0, 0, -6 / 5))
    crate.apply_impulse((-6, 0, 0))
    run(world, 1)
    assert crate.position == pytest.approx((5, 5, 5))
    assert crate.rotation == pytest.approx(turn((0, 0, 1), math.degrees(-6 / 5)))


@pytest.mark.parametrize("seed", range(20))
def test_props_that_collide_keep_their_momentum_and_do_not_pass(seed):
    rng = np.random.default_rng(seed)
    world = fpsgl.World(gravity=(0, 0, 0))
    props = [
        world.add_sphere(rng.uniform(0.1, 0.5), (x, 0, 0), rng.uniform(1, 30))
        if rng.random() < 0.5
        else world.add_box(rng.uniform(0.2, 1, 3), (x, 0, 0), rng.uniform(1, 30), rotation=rng.normal(size=4))
        for x in (0, 2)
    ]
    speed = props[0].velocity = (rng.uniform(2, 50), 0, 0)
    run(world, 1.2)
    momentum = sum(np.multiply(prop.velocity, prop.mass) for prop in props)
    assert momentum == pytest.approx(np.multiply(speed, props[0].mass), abs=1e-6)
    assert props[1].velocity[0] > 0.02 * speed[0]
    assert sum(prop.mass * np.dot(prop.velocity, prop.velocity) for prop in props) < props[0].mass * speed[0] ** 2


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("rate", [30, 60, 144])
def test_five_stacked_crates_come_to_rest(seed, rate):
    rng = np.random.default_rng(seed)
    world, side = flat_world(), rng.uniform(0.3, 1)
    starts = [(rng.normal() * side / 20, (0.55 + 1.05 * level) * side, rng.normal() * side / 20) for level in range(5)]
    crates = [world.add_box([side] * 3, start, rotation=turn((0, 1, 0), rng.uniform(0, 90))) for start in starts]
    run(world, 3, 1 / rate)
    for level, (crate, (x, _, z)) in enumerate(zip(crates, starts, strict=True)):
        assert crate.asleep
        assert crate.position[1] == pytest.approx((0.5 + level) * side, abs=0.005)
        assert crate.position[::2] == pytest.approx((x, z), abs=0.02)


@pytest.mark.parametrize(("mass", "sag"), [(100, 0.005), (500, 0.02)])
def test_a_heavy_crate_rests_on_a_light_one(mass, sag):
    world = flat_world()
    world.add_box((1, 1, 1), (0, 0.5, 0), 10)
    heavy = world.add_box((1, 1, 1), (0.1, 1.5, 0), mass)
    run(world, 4)
    assert heavy.asleep
    assert heavy.position == pytest.approx((0.1, 1.5, 0), abs=sag)


@pytest.mark.parametrize("seed", range(5))
def test_uneven_steps_do_not_kick_a_stack(seed):
    rng = np.random.default_rng(seed)
    world = flat_world()
    crates = [world.add_box((1, 1, 1), (0, 0.6 + 1.1 * level, 0)) for level in range(3)]
    for dt in rng.choice([1e-8, 1e-4, 0.004, DT, 0.03], 300):
        world.step(dt)
        assert crates[2].velocity[1] < 0.3
    assert crates[2].position == pytest.approx((0, 2.5, 0), abs=0.01)


def seamed_floor(world, kind, rng):
    if kind == "triangles":
        world.add_mesh(*grid(30, rng.integers(20, 200), rng=rng))
    else:  # solid blocks side by side, whose hidden walls end at the surface
        for x, z in np.ndindex(12, 12):
            world.add_mesh(*block((2, 1, 2), (2 * x - 11, -0.5, 2 * z - 11)))


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("floor", ["triangles", "blocks"])
@pytest.mark.parametrize("ball", [True, False])
def test_props_do_not_catch_on_seams(seed, floor, ball):
    rng = np.random.default_rng(seed)
    world, side, heading = fpsgl.World(), rng.uniform(0.2, 1), rng.uniform(0, 2 * math.pi) * (seed % 2)
    seamed_floor(world, floor, rng)
    add, size = (world.add_sphere, side / 2) if ball else (world.add_box, [side] * 3)
    start = (0.4, side / 2 + rng.choice([0, 0.3]), 0.3)
    prop = add(size, start, friction=0, restitution=0, rotation=turn((0, 1, 0), rng.choice([0, 45, 17])))
    speed = rng.choice([0.3, 3, 20])
    velocity = prop.velocity = (speed * math.cos(heading), 0, speed * math.sin(heading))
    for _ in ticks(world, min(10 / speed, 4)):
        assert prop.velocity[::2] == pytest.approx(velocity[::2], abs=0.002 * speed)
        assert prop.velocity[1] < 0.05
    assert prop.position[1] == pytest.approx(side / 2, abs=0.001)


def test_a_crate_slides_over_a_row_of_crates():
    world = flat_world()
    for x in range(8):
        world.add_box((1, 1, 1), (x, 0.5, 0), 50)
    slider = world.add_box((0.5, 0.5, 0.5), (0, 1.25, 0), friction=0)
    slider.velocity = (2, 0, 0)
    run(world, 3)
    assert slider.position == pytest.approx((6, 1.25, 0), abs=0.02)


def test_a_kerb_of_two_centimetres_stops_a_crate():
    world = flat_world()
    world.add_mesh(*block((2, 0.02, 4), (2, 0.01, 0)))
    crate = world.add_box((1, 0.4, 1), (0, 0.2, 0), friction=0.1)
    crate.velocity = (1.2, 0, 0)
    run(world, 2)
    assert crate.position == pytest.approx((0.5, 0.2, 0), abs=0.03)


@pytest.mark.parametrize("seed", range(30))
def test_props_at_50_metres_a_second_stay_in_a_room_with_paper_walls(seed):
    rng = np.random.default_rng(seed)
    world, dt = fpsgl.World(), rng.choice([1 / 20, DT])
    world.add_mesh(*block((5, 5, 5), (0, 0, 0)), kinematic=seed % 2)
    props = []
    for x in (-1.5, 0, 1.5):
        props.append(world.add_sphere(rng.uniform(0.02, 0.4), (x, 1, 0), rng.uniform(1, 50), restitution=0.9))
        props.append(world.add_box(rng.uniform(0.02, 0.8, 3), (x, -1, 0), rotation=rng.normal(size=4), restitution=0.5))
    for _ in range(4):
        for prop in props:
            direction = rng.normal(size=3)
            prop.velocity = 50 * direction / np.linalg.norm(direction)
        run(world, 0.25, dt)
        assert np.abs([prop.position for prop in props]).max() < 2.5


def test_a_fast_ball_does_not_knock_one_crate_through_the_next():
    world = fpsgl.World(gravity=(0, 0, 0))
    far, near = (world.add_box((0.1, 1, 1), (x, 0, 0), 1) for x in (0.7, 0.3))
    ball = world.add_sphere(0.1, (0, 0, 0), 20)
    ball.velocity = (50, 0, 0)
    run(world, 0.1)
    assert ball.position[0] < near.position[0] < far.position[0]


@pytest.mark.parametrize("seed", range(10))
def test_a_heap_on_rough_ground_comes_to_rest_above_it(seed):
    rng = np.random.default_rng(seed)
    world = fpsgl.World()
    ground = world.add_mesh(*grid(24, 60, lambda x, z: 0.01 * (x * x + z * z) + rng.uniform(0, 0.12, len(x)), rng))
    sizes = rng.uniform(0.25, 0.9, (16, 3))
    crates = [
        world.add_box(size, (rng.normal() / 2, 1 + 0.8 * i, rng.normal() / 2), rotation=rng.normal(size=4))
        for i, size in enumerate(sizes)
    ]
    run(world, 10)
    assert all(crate.asleep for crate in crates)
    points = np.concatenate([corners(crate, size) for crate, size in zip(crates, sizes, strict=True)])
    hits = world.raycast_batch(points + np.array([0, 9, 0]), (0, -1, 0), ignore=crates)
    assert (hits.collider == ground.id).all()
    assert hits.distance.min() > 9 - 0.005


@pytest.mark.parametrize("height", [0, 0.1, 0.4])
def test_props_added_partly_in_the_floor_rise_out_gently(height):
    world = fpsgl.World()
    world.add_mesh(*grid(20, 40))
    props = [world.add_box((1, 1, 1), (0.13, height, 0.2)), world.add_sphere(0.5, (3.1, height, 0.2))]
    assert max(prop.position[1] for _ in ticks(world, 2) for prop in props) < 0.52
    assert [prop.position[1] for prop in props] == pytest.approx([0.5, 0.5], abs=0.001)


def test_a_drawn_pose_lies_between_the_last_two():
    world = fpsgl.World(gravity=(0, 0, 0))
    crate = world.add_box((1, 1, 1), (0, 0, 0))
    crate.velocity, crate.angular_velocity = (2, 0, 0), (0, 80, 0)
    world.step(0.5)
    position, rotation = crate.pose(0.25)
    assert position == pytest.approx((0.25, 0, 0))
    assert rotation == pytest.approx(turn((0, 1, 0), 10))
    crate.position = (9, 9, 9)
    assert crate.pose(0) == ((9, 9, 9), pytest.approx(crate.rotation))
    assert world.raycast((9, 20, 9), (0, -1, 0)).collider is crate


def tumble(world, rng, x):
    """Boxes and balls that land on each other."""
    return [
        world.add_box(rng.uniform(0.3, 0.8, 3), (x, 0.6 + i, 0), rng.uniform(1, 30), rotation=rng.normal(size=4))
        if i % 3
        else world.add_sphere(0.3, (x + 0.05, 0.6 + i, 0))
        for i in range(5)
    ]


def test_props_far_away_change_no_bit_though_they_are_solved_together():
    ends = []
    for others in (0, 1, 21):
        world = flat_world()
        for i in range(others):
            tumble(world, np.random.default_rng(i), -20 - 3 * i)
        props = tumble(world, np.random.default_rng(99), 20)
        run(world, 2)
        ends.append([(prop.position, prop.rotation, prop.velocity) for prop in props])
    assert ends[0] == ends[1] == ends[2]


def test_a_deck_bears_more_crates_than_a_prop_keeps_a_list_of():
    world = flat_world()
    world.add_box((9, 0.5, 9), (0, 0.25, 0), 500)
    crates = [world.add_box((0.5, 0.5, 0.5), (x - 3, 0.8, z - 3)) for x, z in np.ndindex(7, 7)]
    run(world, 2)
    assert all(crate.asleep for crate in crates)
    assert [crate.position[1] for crate in crates] == pytest.approx([0.75] * 49, abs=0.002)


def test_a_heap_that_loses_and_gains_crates_goes_on_as_a_fresh_copy_does():
    rng, world = np.random.default_rng(0), flat_world()
    for x in (0, 0.7, 1.4):
        tumble(world, rng, x)
    for _ in range(8):
        run(world, 0.2)
        world.remove(world.colliders[rng.integers(1, 12)])
        world.add_box((0.5, 0.5, 0.5), (rng.uniform(0, 1.4), 1, 0))
        copy = pickle.loads(pickle.dumps(world))
        run(world, 0.1)
        run(copy, 0.1)
        assert copy.snapshot() == world.snapshot()

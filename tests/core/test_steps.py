import numpy as np
import pytest

from tests.core.course import JUMP_HEIGHT, SKIN, Course, towards
from tests.core.geometry import block, fence, flight, ground, ribbon

WIDE = (-30, 30)


@pytest.mark.parametrize("seed", [*range(40), 465])  # 465 meets a low ledge just as it crosses a seam
def test_step_height_is_exact_for_any_capsule_speed_angle_and_rate(seed):
    rng = np.random.default_rng(seed)
    radius, step = rng.uniform(0.1, 0.7), rng.uniform(0.02, 0.6)
    speed, hz, heading = rng.choice([0.3, 2, 8, 30]), rng.choice([15, 60, 240]), rng.uniform(-75, 75)
    wish = towards(heading, speed)
    for height, climbs in ((step, True), (step + 0.002, False)):
        course = Course(ground(), block((0, 30), (0, height), WIDE), seed=seed, radius=radius, step_height=step)
        trail = course.stand((-1, 0, 0), hz).walk(*wish, seconds=2.5 / wish[0])
        assert trail.grounded.all()
        if climbs:
            assert np.abs(trail.strides[:, [0, 2]] * hz - wish).max() < 0.01 * speed
            assert trail.end[1] > height
        else:
            assert trail.climb < 0.003 and trail.end[0] < 0


@pytest.mark.parametrize("seed", [*range(30), 190])  # 190 is so wide that it reaches the floor from the second step
def test_stairs_keep_their_pace_both_ways(seed):
    rng = np.random.default_rng(seed)
    riser, tread, radius = rng.uniform(0.08, 0.3), rng.uniform(0.11, 0.4), rng.uniform(0.15, 0.55)
    speed, hz = rng.choice([1, 5, 12]), rng.choice([15, 60, 240])
    course = Course(ground(), flight(riser, tread, 10), seed=seed, radius=radius).stand((-1, 0, 0), hz)
    for sign, height in ((1, 10 * riser), (-1, 0)):
        trail = course.walk(*towards(20, sign * speed), seconds=6.5 / speed)
        assert trail.grounded.all()
        assert trail.end[1] == pytest.approx(height + SKIN, abs=0.003)
        assert np.abs(trail.strides[:, 0] * hz / towards(20, sign * speed)[0] - 1).max() < 0.02


def nosed(i):
    return block((0.28 * i - 0.03, 0.28 * i + 0.3), (0.18 * i + 0.15, 0.18 * i + 0.18), WIDE)


def bevelled(i):
    x, y = 0.28 * i, 0.18 * i
    return ribbon([(x, y), (x, y + 0.14), (x + 0.03, y + 0.18), (x + 0.28, y + 0.18)])


def raked(i):
    x, y = 0.28 * i, 0.18 * i
    return ribbon([(x, y), (x + 0.1, y + 0.18), (x + 0.28, y + 0.18)])


@pytest.mark.parametrize("stair", [nosed, bevelled, raked])
@pytest.mark.parametrize("speed", [0.5, 4, 10])
def test_open_bevelled_and_raked_stairs_are_stairs(stair, speed):
    course = Course(ground(), *map(stair, range(8)), block((2.24, 9), (0, 1.44), WIDE)).stand((-1, 0, 0))
    for sign, end in ((1, (3, 1.45, 0)), (-1, (-1, 0.01, 0))):
        trail = course.walk(sign * speed, seconds=4 / speed)
        assert trail.grounded.all() and trail.end == pytest.approx(end, abs=0.01)


def test_a_spiral_staircase_is_climbed_round_its_post():
    def tread(i):
        ends = [towards(22.5 * i + turn, reach) for turn, reach in ((0, 0.1), (0, 1.6), (24, 1.6), (24, 0.1))]
        top = np.array([(x, 0.19 * (i + 1), z) for x, z in ends])
        return np.concatenate([top[[[0, 1, 2], [0, 2, 3]]], fence(ends[:2], (0.19 * i, 0.19 * (i + 1)))])

    wall = fence([towards(15 * i, 1.5) for i in range(25)], (0, 9))
    course = Course(ground(), wall, block((-0.15, 0.15), (0, 9), (-0.15, 0.15)), *map(tread, range(30)))
    x, _, z = course.stand((0.5, 0, -0.7)).walk(seconds=0.1).end
    for _ in range(200):
        trail = course.walk(*towards(np.degrees(np.arctan2(z, x)) + 85, 3), seconds=1 / 60)
        x, y, z = trail.end
        assert trail.grounded.all()
    assert y > 3.9


def test_stairs_are_climbed_while_leaning_on_a_battered_wall():
    wall = fence([(-5, 0.4), (30, 0.4)], (0, 6))
    wall[..., 2] += 0.1 * wall[..., 1]
    trail = Course(ground(), flight(0.18, 0.28, 10), wall).stand((-1, 0, 0)).walk(3, 2, seconds=2)
    assert trail.grounded.all() and trail.end[0] > 4.9


@pytest.mark.parametrize("degrees", [50, 65, 80])
def test_a_steep_bank_is_a_step_when_it_is_low_enough(degrees):
    for height, climbs in ((0.28, True), (0.34, False)):
        top = (height / np.tan(np.radians(degrees)), height)
        course = Course(ground(), ribbon([(0, 0), top, (20, height)]))
        for speed in (0.3, 6):
            trail = course.stand((-1, 0, 0)).walk(speed, seconds=3 / speed)
            assert trail.grounded.all() and (
                trail.end[0] > 1.95 if climbs else trail.ends_still and trail.climb < 0.003
            )
            if climbs:
                assert course.walk(-speed, seconds=3 / speed).grounded.all()


CLIFFS = {
    "narrow ledges": flight(0.2, 0.06, 20),
    "tilted ledges": ribbon(
        [(0.06 * (i + up), 0.25 * i + 0.22 * (1 - up) + 0.25 * up) for i in range(20) for up in (0, 1)]
    ),
    "a leaning ladder": np.concatenate(
        [block((0.07 * i, 0.07 * i + 0.03), (0.22 * i + 0.2, 0.22 * i + 0.23), WIDE) for i in range(20)]
    ),
}


@pytest.mark.parametrize("name", CLIFFS)
def test_footholds_narrower_than_a_tread_make_a_cliff(name):
    course = Course(ground(), CLIFFS[name])
    for speed in (1, 10):
        assert course.stand((-1, 0, 0)).walk(speed, seconds=3).climb < 0.01
    assert course.walk(4, seconds=5, jumps=99).climb < JUMP_HEIGHT + 0.01


def test_a_doorway_with_a_sill_needs_only_its_own_headroom():
    course = Course(ground(), block((0, 0.3), (0, 0.2), WIDE), block((0, 0.3), (2.03, 4), WIDE))
    for speed, hz in ((0.5, 240), (5, 60), (12, 20)):
        assert course.stand((-1, 0, 0), hz).walk(speed, seconds=3 / speed).end[0] > 1.97


def test_a_step_under_a_low_roof_stops_the_character_dead():
    course = Course(ground(), block((0, 9), (0, 0.25), WIDE), block((-3, 9), (1.95, 3), WIDE))
    trail = course.stand((-1, 0, 0)).walk(3, seconds=2)
    assert trail.ends_still and trail.grounded.all() and trail.end[0] < 0


def test_a_kerb_on_a_hill_is_measured_from_where_they_meet():
    for height, climbs in ((0.29, True), (0.33, False)):
        course = Course(ribbon([(-10, -7), (0, 0), (0, height), (9, height)])).stand((-2, -1.2, 0))
        assert (course.walk(3, seconds=1.5).end[0] > 2.4) == climbs
        assert course.walk(-3, seconds=1.5).grounded.all()


@pytest.mark.parametrize("speed", [0.4, 2.5, 6, 20])
def test_going_down_a_step_stays_grounded_and_a_drop_is_a_fall(speed):
    for height, steps in ((0.3, True), (0.36, False)):
        trail = Course(ground(), block((-9, 0), (0, height), WIDE)).stand((-0.5, height, 0)).walk(speed, seconds=2.5)
        assert trail.grounded.all() == steps and trail.end[1] < 0.011


def test_running_off_a_ledge_does_not_drag_the_foot_round_it():
    trail = Course(ground(-5), block((-9, 0), (-5, 0), WIDE)).stand((-1, 0, 0)).walk(6, seconds=0.5)
    assert trail.points[1:][trail.grounded, 1].min() > -0.09


def test_stopping_on_the_very_edge_holds():
    course = Course(ground(-5), block((-9, 0), (-5, 0), WIDE)).stand((-0.22, 0, 0))
    assert course.walk(0.5).grounded.all()
    assert course.walk(seconds=3).ends_still and course.body.grounded


def test_slats_and_cracks_narrower_than_the_foot_are_floor():
    planks = [block((x, x + 0.2), (-0.05, 0), WIDE) for x in np.arange(-1, 12, 0.65)]
    for speed in (1, 9):
        trail = Course(*planks).stand((-0.9, 0, 0)).walk(speed, seconds=9 / speed)
        assert trail.grounded.all() and trail.end[0] > 8.09

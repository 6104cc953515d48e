import numpy as np
import pytest

from tests.core.course import JUMP_HEIGHT, SKIN, Course, towards
from tests.core.geometry import block, fence, ground, hill, landscape, ribbon

RATES = (20, 60, 240)


@pytest.mark.parametrize("degrees", [0, 3, 25, 45])
def test_standing_on_a_walkable_slope_is_exactly_still(degrees):
    trail = Course(hill(degrees)).stand((5, 5 * np.tan(np.radians(degrees)) + 0.3, 0)).walk(seconds=5)
    assert (trail.points == trail.points[0]).all() and trail.grounded.all()


def test_a_resting_capsule_floats_one_skin_above_the_floor():
    assert Course(ground()).stand((0, 0.7, 0)).walk().end[1] == pytest.approx(SKIN, abs=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_rolling_ground_costs_no_speed_or_heading(seed):
    rng = np.random.default_rng(seed)
    spacing, radius = rng.choice([0.1, 0.4, 1.5]), rng.uniform(0.15, 0.6)
    cells = round(24 / spacing) if spacing > 0.1 else 130
    heights = rng.uniform(0, 0.65 * spacing, (cells, cells))  # no facet is steeper than 43 degrees
    course = Course(landscape(heights, spacing), seed=seed, radius=radius, step_height=rng.choice([0, 0.1, 0.3]))
    for hz in RATES:
        speed = rng.choice([1, 5, 12])
        wish = towards(rng.uniform(0, 360), speed)
        trail = course.stand((0, 1.2, 0), hz).walk(*wish, seconds=5 / speed)
        assert trail.grounded.all()
        assert np.abs(trail.strides[:, [0, 2]] * hz - wish).max() < 0.002 * speed


@pytest.mark.parametrize("limit", [10, 30, 45, 60, 80])
@pytest.mark.parametrize("hz", RATES)
def test_the_slope_limit_is_exact_from_any_side(limit, hz):
    gentle = Course(ground(), hill(limit), slope_limit=limit)
    steep = Course(ground(), hill(limit + 0.1), slope_limit=limit)
    for heading, speed in ((0, 0.5), (0, 20), (60, 5), (85, 5)):
        wish = towards(heading, speed)
        seconds = 1.5 / wish[0]
        trail = gentle.stand((-0.5, 0, 0), hz).walk(*wish, seconds=seconds)
        assert trail.end[0] > 0.45 and trail.grounded.all()
        trail = steep.stand((-0.5, 0, 0), hz).walk(*wish, seconds=seconds)
        assert trail.climb < 0.003 and trail.grounded.all()


@pytest.mark.parametrize("hz", RATES)
def test_running_over_a_ridge_and_down_never_hops(hz):
    course = Course(ribbon([(-40, 0), (-4, 0), (0, 3.9), (4, 0), (40, 0)]), step_height=0.05)
    for speed in (2, 10, 40):
        trail = course.stand((-6, 0, 0), hz).walk(speed, seconds=12 / speed)
        assert trail.grounded.all() and trail.end == pytest.approx((6, SKIN, 0), abs=0.003)


@pytest.mark.parametrize("seed", range(8))
def test_hopping_gains_nothing_on_a_rough_cliff(seed):
    rng = np.random.default_rng(seed)
    spacing = rng.choice([0.15, 0.5])
    run = (np.arange(41)[:, None] - 20) * spacing
    heights = np.maximum(1.9 * run + rng.uniform(-0.3, 0.3, (41, 41)) * spacing, 0)  # every facet is over 52 degrees
    course = Course(ground(), landscape(heights, spacing), seed=seed).stand((-1, 0, 0))
    trail = course.walk(*towards(rng.uniform(-10, 10), 4), seconds=4, jumps=99)
    assert trail.climb < JUMP_HEIGHT + 0.35


def test_a_steep_slope_sheds_a_character_who_runs_at_it():
    trail = Course(ground(), hill(50)).put((4, 5.1, 0)).walk(5, seconds=2.5)
    assert trail.end[1] < 0.011 and not trail.grounded[trail.points[1:, 1] > 0.02].any()


def test_a_wall_beside_a_steep_ramp_is_no_ladder():
    course = Course(ground(), hill(55), fence([(-8, -9), (8, 9)], (0, 20)))
    for heading in (0, 30, 60):
        assert course.stand((-1.5, 0, -2.5)).walk(*towards(heading, 5), seconds=3).climb < 0.003


def test_a_gully_holds_a_character_and_can_be_followed_uphill():
    crease = [(-10, 0), (2, 0), (12, 3)]
    banks = [ribbon(crease, (0, side)) for side in (-3, 3)]
    for bank in banks:
        bank[..., 1] += 1.8 * np.abs(bank[..., 2])
    course = Course(*banks).stand((0, 1, 0.2))
    assert course.walk().ends_still
    trail = course.walk(4, seconds=2)
    assert trail.grounded.all() and trail.end[0] > 7.9


def test_a_jump_up_a_hill_keeps_its_pace():
    trail = Course(hill(40)).stand((3, 2.8, 0)).walk(12, seconds=1, jumps=1)
    assert trail.end[0] - trail.points[0, 0] == pytest.approx(12, abs=0.02)


def test_a_sloping_tunnel_with_little_headroom_is_passable():
    floor = [(-9, 0), (0, 0), (4, 3), (20, 3)]
    roof = [(-9, 1.98), (0, 1.98), (4, 4.98), (20, 4.98)]
    for speed in (2, 12):
        course = Course(ribbon(floor), ribbon(roof)).stand((-2, 0, 0), hz=30)
        assert course.walk(speed, seconds=8 / speed).end[0] > 5.9
        assert course.walk(-speed, seconds=8 / speed).end[0] < -1.9


def test_a_hill_that_meets_a_roof_stops_the_character_dead():
    trail = Course(ground(), hill(20), block((-5, 20), (2.5, 3), (-9, 9))).stand((-1, 0, 0)).walk(5, seconds=2)
    assert trail.ends_still and trail.end[1] == pytest.approx(0.69, abs=0.003)
